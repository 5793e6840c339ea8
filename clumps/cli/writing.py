"""Where results go. Every output is checked before the work starts."""

from __future__ import annotations

import contextlib
import io
import os
import stat
import sys
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

import clumps
from clumps.cli.messages import on_terminal, printable, remark
from clumps.model.errors import InputError, import_extra

PICTURES = (".png", ".svg", ".pdf")
VIEWS = (*PICTURES, ".html")


class Output(NamedTuple):
    """A path or "-", its format (None for the default), and which kind of result it gets."""

    path: str
    format: str | None
    what: str

    def write(self, thing: Any) -> None:
        if self.what == "view":
            from clumps.views.export import save

            save(thing, self.path)
        elif self.path == "-" and on_terminal():
            text = io.StringIO()
            clumps.write(thing, text, self.format)
            click.echo(printable(text.getvalue(), lines=True), nl=False)
        else:
            clumps.write(thing, self.path, self.format)
        if self.path != "-":
            remark(f"wrote {self.path}")


def checked_output(path: str, to: str | None, kinds: Sequence[str]) -> Output:
    """The output for the first of the `kinds` of result that its format can hold."""
    from clumps.formats.registry import check_writable

    if is_view(path):
        if Path(path).suffix.lower() in PICTURES:
            import_extra("matplotlib", "notebook")
        _check_place(path)
        return Output(path, None, "view")
    if path == "-" and on_terminal() and format_named(to) in ("npz", "parquet"):
        raise InputError(f"{to} is binary, and this is a terminal; name a file with -o")
    _check_place(path)
    refusals = []
    for what in kinds:
        try:
            check_writable(path, to, what)
        except InputError as error:
            refusals.append(str(error).replace("format=", "--to"))
        else:
            return Output(path, to, what)
    raise InputError(refusals[0])


def checked_outputs(
    file: str, paths: Sequence[str], to: str | None, kinds: Sequence[str]
) -> list[Output]:
    """The outputs of a command on one file. --to serves those whose extension names no format."""
    from clumps.formats.registry import format_of

    if to and not paths:
        paths = ["-"]
    vague = [path for path in paths if not is_view(path) and format_of(path) in (None, "edgelist")]
    outputs = [checked_output(p, to if p in vague or not vague else None, kinds) for p in paths]
    check_distinct([file], paths)
    return outputs


def check_distinct(inputs: Sequence[str], outputs: Sequence[str]) -> None:
    """Refuse an output that is an input or an earlier output, under whatever name."""
    read = {_identity(path) for path in inputs}
    written = set()
    for path in outputs:
        identity = "-" if path == "-" else _identity(path)
        if identity is not None and identity in read:
            raise InputError(f"{path} is an input, and would be overwritten; choose another name")
        if identity is not None and identity in written:
            raise InputError(f"{path} would be written twice; give each output its own name")
        written.add(identity)


def is_view(path: str) -> bool:
    return Path(path).suffix.lower() in VIEWS


def format_named(word: str | None) -> str | None:
    """The format that --to names, by its name or its extension."""
    from clumps.formats.registry import format_of

    name = (word or "").lower().lstrip(".")
    return format_of(f"file.{name}") or name or None


def _check_place(path: str) -> None:
    place = Path(path).expanduser()
    if path == "-" or (place.exists() and not place.is_file() and not place.is_dir()):
        return
    if place.is_dir() or path.endswith(("/", os.sep)):
        raise InputError(f"{path or '.'} is a folder; give the name of a file")
    folder = place.resolve().parent
    if not folder.is_dir():
        raise InputError(f"{path}: there is no folder {place.parent}; make it first")
    if not all(os.access(part, os.W_OK) for part in (folder, place) if part.exists()):
        raise InputError(f"{path}: this place is read-only; choose another")


def _identity(path: str) -> Hashable:
    """What all names of one file have in common. None for a pipe or a device."""
    with contextlib.suppress(OSError, ValueError):
        status = os.fstat(sys.stdin.fileno()) if path == "-" else Path(path).expanduser().stat()
        return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
    # Folded, as the usual file systems of macOS and Windows do.
    return None if path == "-" else os.path.realpath(os.path.expanduser(path)).casefold()
