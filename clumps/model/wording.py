"""Phrases that messages, reprs and pictures share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clumps.model.clumping import Clumping


def shown(value: object) -> str:
    """A value as a message quotes it: on one line, and short."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def listed(names: Sequence[Any]) -> str:
    return ", ".join(map(shown, names[:12])) + (", ..." if len(names) > 12 else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def headline(clumping: Clumping) -> str:
    assigned = int((clumping.memberships > 0).sum())
    shared = int((clumping.memberships > 1).sum())
    holding = f"holding {assigned:,} of {counted(len(clumping.graph), 'node')}"
    overlap = f", {shared:,} in more than one" if shared else ""
    return f"{counted(len(clumping), 'clump')} {holding}{overlap}"
