"""Finding all the clumps of a graph: partition it into cores, then complete them."""

import numpy as np

from clumps.growth.choice import choose_rule
from clumps.growth.cover import Cover
from clumps.growth.search import partition
from clumps.model.arithmetic import divisors_of_groups, lowered, within_groups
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


def find(graph: GraphLike, rule: Rule | float | None = None, min_size: int = 2) -> Clumping:
    """All the clumps of a graph, under a rule or else under `choose_rule(graph)`.

    Each clump is connected, meets the threshold and is complete: against all nodes if the rule
    allows overlap, and otherwise against the unassigned ones. None lies inside another, and there
    are at most as many as nodes. With `min_size=2`, no two unassigned nodes would together meet
    the threshold. A lone node has a clumpiness of 0, so it is never a clump.

    >>> import networkx as nx
    >>> [sorted(clump) for clump in find(nx.barbell_graph(4, 0))]
    [[0, 1, 2, 3], [4, 5, 6, 7]]
    >>> [sorted(clump) for clump in find(nx.path_graph("abc"), 1)]
    [['a', 'b'], ['b', 'c']]
    """
    graph = as_graph(graph)
    min_size = max(whole_number("min_size", min_size), 2)
    rule = choose_rule(graph) if rule is None else as_rule(rule)
    labels, count = _cores(graph, rule, min_size)
    offsets, members = members_by_label(labels, count)
    out, into, _ = graph.strengths
    strengths = out + into
    free = np.flatnonzero((labels < 0) & (strengths > 0))
    if not (rule.overlap or len(free)):
        return Clumping(graph, offsets, members, rule)

    cover = Cover(graph, rule, min_size)
    cores = np.argsort(-np.diff(offsets), kind="stable")
    if not rule.overlap:
        # Only a core that touches a free node can grow.
        indptr, indices, _ = graph.pairs
        touched = np.isin(cores, labels[indices[spans(indptr[free], np.diff(indptr)[free])]])
        cover.keep(*_selected(offsets, members, cores[~touched]))
        cover.covered[members] = True
        cores = cores[touched]
    with progress("growing") as advance:
        cover.grow(*_selected(offsets, members, cores), _CORE_BORROWING, advance)
        for borrowing in (0.0, _BORROWING) if rule.overlap and _BORROWING else (0.0,):
            loose = np.flatnonzero(~cover.covered).astype(np.int32)
            # Rounded, so that the weights' unit does not order equal nodes.
            shares = (strengths[loose] / (strengths.max(initial=0) or 1)).astype(np.float32)
            seeds = loose[np.argsort(-shares, kind="stable")]
            cover.grow(np.arange(len(seeds) + 1), seeds, borrowing, advance)
    return Clumping(graph, *cover.clumps(), rule)


def _cores(graph: RelevanceGraph, rule: Rule, min_size: int) -> tuple[Indices, int]:
    """Labels of disjoint, connected groups that meet the threshold, and their count."""
    if rule.per == "node":
        # W - threshold x D would be greatest with everything in one group.
        return np.full(len(graph), -1, np.int32), 0
    parts = connected_parts(graph.pairs, partition(graph, rule.threshold, rule.per))
    labels, count = renumbered(parts)
    within = within_groups(graph.pairs, labels, count)
    divisors = divisors_of_groups(graph.masses(rule.per), labels, count)
    passes = (np.bincount(labels) >= min_size) & (within >= lowered(rule.threshold) * divisors)
    return renumbered(np.where(passes[labels], labels, -1))


def _selected(offsets: Longs, members: Indices, groups: Longs) -> tuple[Longs, Indices]:
    sizes = np.diff(offsets)[groups]
    return offsets_of(sizes), members[spans(offsets[groups], sizes)]
