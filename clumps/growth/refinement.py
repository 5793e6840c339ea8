"""Iterative refinement: relevance redefined by success in clumping."""

import numpy as np

from clumps.growth.choice import choose_rule
from clumps.growth.search import partition
from clumps.model.errors import InputError
from clumps.model.foreign import GraphLike, as_graph
from clumps.model.graph import RelevanceGraph

Seed = int | np.random.Generator | np.random.SeedSequence | None


def generators(rng: Seed, count: int) -> list[np.random.Generator]:
    """Independent streams, of which the first few do not depend on the count."""
    try:
        entropy = np.random.default_rng(rng).integers(1 << 63, size=2).tolist()
    except (TypeError, ValueError):
        raise InputError(
            f"rng must be a whole number of at least 0, a numpy Generator or None; got {rng!r}"
        ) from None
    return [np.random.default_rng([*entropy, stream]) for stream in range(count)]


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
