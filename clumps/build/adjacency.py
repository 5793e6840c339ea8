"""A graph from an adjacency matrix."""

from collections.abc import Hashable, Iterable
from typing import Any

from clumps.model.graph import RelevanceGraph


def from_adjacency(matrix: Any, nodes: Iterable[Hashable] | None = None) -> RelevanceGraph:
    """A graph from a dense or sparse matrix, with row = source."""
    return RelevanceGraph(matrix, nodes)
