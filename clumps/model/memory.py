"""Whether an allocation will fit, asked before it is made."""

import os
from pathlib import Path

import numpy as np

from clumps.model.errors import InputError

# Anything smaller is not worth the asking.
_SMALL_BYTES = 1 << 24


def check_memory(needed: int, work: str, remedy: str) -> None:
    """Refuse work that needs more bytes than this process can have."""
    if needed > _SMALL_BYTES and not (needed <= _installed_bytes() and _can_reserve(needed)):
        raise InputError(
            f"{work} would take {needed / 1e9:,.1f} GB of memory, "
            f"more than this process can have; {remedy}"
        )


def _can_reserve(needed: int) -> bool:
    """Ask for pages and touch none. That meets `ulimit`, less what is already in use."""
    try:
        np.empty(needed, np.uint8)
    except MemoryError:
        return False
    return True


def _installed_bytes() -> int:
    """The machine's memory, or the cap of a container or a batch job if that is lower."""
    caps = [int(text) for text in map(_text_of, _cap_files()) if text.isdigit()]
    if hasattr(os, "sysconf"):
        caps.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    return min(caps, default=np.iinfo(np.intp).max)


def _cap_files() -> list[Path]:
    """Where Linux states the caps of this process's control group and of those above it."""
    files = []
    for line in _text_of(Path("/proc/self/cgroup")).splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers in ("", "memory"):
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            own = Path(group.lstrip("/"))
            files += [Path("/sys/fs/cgroup", controllers, up, name) for up in (own, *own.parents)]
    return files


def _text_of(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""
