"""Clumpiness and completeness of one group, straight from the definitions."""

from collections.abc import Hashable, Iterable

import numpy as np

from clumps.model.arithmetic import Measures, admits, divisor_between, measure, meets
from clumps.model.arrays import Indices, spans
from clumps.model.foreign import GraphLike, as_graph
from clumps.model.graph import RelevanceGraph
from clumps.model.rule import Rule, as_rule


def clumpiness(graph: GraphLike, group: Iterable[Hashable], per: str = "pair") -> float:
    """W / D: the relevance among a group's members, over a divisor. It is 0 where D is 0.

    `per="node"` divides by the size, `"pair"` by the number of ordered pairs (the mean
    relevance), and `"chance"` by the relevance expected from the members' totals.

    >>> graph = RelevanceGraph([[0, 9, 0], [1, 0, 0], [0, 0, 0]])
    >>> clumpiness(graph, [0, 1]), clumpiness(graph, [0, 1, 2], per="node")
    (5.0, 3.3333333333333335)
    """
    graph = as_graph(graph)
    return float(measure_group(graph, graph.indices(group, "group"), per).clumpiness()[0])


def is_complete(
    graph: GraphLike,
    group: Iterable[Hashable],
    rule: Rule | float,
    among: Iterable[Hashable] | None = None,
) -> bool:
    """Whether a group meets the threshold, and the rule admits no other node (of `among`).

    >>> graph = RelevanceGraph([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    >>> is_complete(graph, [0, 1], 1), is_complete(graph, [0, 1], 0.5)
    (True, False)
    """
    graph, rule = as_graph(graph), as_rule(rule)
    members = graph.indices(group, "group")
    allowed = None if among is None else graph.indices(among, "among")
    measures = measure_group(graph, members, rule.per)
    within, divisor = float(measures.within[0]), float(measures.divisor[0])
    pairs, (out, into, unit) = graph.pairs, graph.masses(rule.per)
    arcs = spans(pairs.indptr[members], pairs.indptr[members + 1] - pairs.indptr[members])
    candidates, candidate_of_arc = np.unique(pairs.indices[arcs], return_inverse=True)
    gains = 2 * np.bincount(candidate_of_arc, pairs.data[arcs])
    eligible = ~np.isin(candidates, members)
    if allowed is not None:
        eligible &= np.isin(candidates, allowed)
    out_sum, into_sum = out[members].sum(), into[members].sum()
    by_member = rule.admit == "member"
    return meets(within, divisor, rule.threshold) and not any(
        admits(
            within,
            divisor,
            gain,
            unit + divisor_between(out_sum, into_sum, out[node], into[node]),
            rule.threshold,
            by_member,
        )
        for node, gain in zip(candidates[eligible], gains[eligible], strict=True)
    )


def measure_group(graph: RelevanceGraph, members: Indices, per: str) -> Measures:
    return measure(graph.pairs, graph.masses(per), np.array([0, len(members)], np.int64), members)
