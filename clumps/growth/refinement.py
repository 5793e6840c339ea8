"""Iterative refinement: relevance redefined by success in clumping."""

import numpy as np

from clumps.growth.choice import choose_rule
from clumps.growth.search import partition
from clumps.model.foreign import GraphLike, as_graph
from clumps.model.graph import RelevanceGraph


def refine(graph: GraphLike, rounds: int = 3, rng: int = 0) -> RelevanceGraph:
    """The graph with each arc reweighted by how reliably its ends clump together."""
    graph = refined = as_graph(graph)
    generator, rows = np.random.default_rng(rng), graph.rows
    threshold = choose_rule(graph).threshold
    for _ in range(rounds):
        runs = [partition(refined, threshold, rng=generator) for _ in range(8)]
        shares = np.mean([labels[rows.sources()] == labels[rows.indices] for labels in runs], 0)
        weights = rows.data * (0.1 + 0.9 * shares)
        refined = graph.with_matrix(rows._replace(data=weights).to_matrix(), graph.directed)
    return refined
