"""Finding all the clumps of a graph."""

import numpy as np

from clumps.growth.choice import choose_rule
from clumps.growth.cover import Cover
from clumps.growth.search import partition
from clumps.model.arithmetic import lowered, measure
from clumps.model.arrays import Indices, Longs, offsets_of, spans
from clumps.model.clumping import Clumping
from clumps.model.errors import whole_number
from clumps.model.foreign import GraphLike, as_graph
from clumps.model.graph import RelevanceGraph
from clumps.model.grouping import connected_parts, members_by_label, renumbered
from clumps.model.rule import Rule, as_rule
from clumps.model.running import progress

_BORROWING = 8.0
_CORE_BORROWING = 8.0


def find(
    graph: GraphLike,
    rule: Rule | float | None = None,
    min_size: int = 2,
    *,
    workers: int | None = None,
) -> Clumping:
    """All the clumps of a graph."""
    graph = as_graph(graph)
    min_size = max(whole_number("min_size", min_size), 2)
    rule = choose_rule(graph) if rule is None else as_rule(rule)
    offsets, members = _cores(graph, rule, min_size)
    cover = Cover(graph, rule, min_size)
    out, into, _ = graph.strengths
    with progress("growing") as advance:
        if not rule.overlap:
            cover.covered[members] = True
        cover.grow(offsets, members, _CORE_BORROWING, advance)
        for borrowing in (0.0, _BORROWING) if rule.overlap and _BORROWING else (0.0,):
            loose = np.flatnonzero(~cover.covered).astype(np.int32)
            loose = loose[np.argsort(-(out + into)[loose], kind="stable")]
            cover.grow(np.arange(len(loose) + 1), loose, borrowing, advance)
    return Clumping(graph, *cover.clumps(), rule)


def _cores(graph: RelevanceGraph, rule: Rule, min_size: int) -> tuple[Longs, Indices]:
    """Disjoint, connected groups that meet the threshold, largest first."""
    if rule.per == "node":
        return np.zeros(1, np.int64), np.empty(0, np.int32)
    labels = connected_parts(graph.pairs, partition(graph, rule.threshold, rule.per))
    offsets, members = members_by_label(*renumbered(labels))
    ratios = measure(graph.pairs, graph.masses(rule.per), offsets, members).clumpiness()
    sizes = np.diff(offsets)
    kept = np.flatnonzero((sizes >= min_size) & (ratios >= lowered(rule.threshold)))
    kept = kept[np.argsort(-sizes[kept], kind="stable")]
    return offsets_of(sizes[kept]), members[spans(offsets[kept], sizes[kept])]
