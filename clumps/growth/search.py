"""The search for a partition with a large sum of W - threshold x D."""

import numpy as np

from clumps.growth.moves import Level, move_nodes
from clumps.model.arrays import Indices, frozen
from clumps.model.graph import RelevanceGraph
from clumps.model.grouping import contract, renumbered


def finest_level(graph: RelevanceGraph, per: str) -> Level:
    out, into, _ = graph.masses(per)
    return Level(graph.pairs, out, into)


def coarsened(level: Level, labels: Indices, count: int) -> Level:
    out, into = (frozen(np.bincount(labels, mass, count)) for mass in (level.out, level.into))
    return Level(contract(level.rows, labels, count), out, into)


def _order(size: int, rng: np.random.Generator | None) -> Indices:
    order = np.arange(size, dtype=np.int32)
    if rng is not None:
        rng.shuffle(order)
    return order


def improve(level, labels, threshold, rng=None, split=True):
    node_of = np.arange(level.rows.size, dtype=np.int32)
    labels = labels.copy()
    while True:
        size = level.rows.size
        move_nodes(level, labels, threshold, _order(size, rng))
        labels, count = renumbered(labels)
        if count == size:
            return labels[node_of]
        parts, part_count = labels, count
        if split:
            parts = np.arange(size, dtype=np.int32)
            move_nodes(level, parts, threshold, _order(size, rng), labels)
            parts, part_count = renumbered(parts)
            if part_count == size:
                parts, part_count = labels, count
        level = coarsened(level, parts, part_count)
        node_of = parts[node_of]
        above = np.empty(part_count, np.int32)
        above[parts] = labels
        labels = above


def search(level, threshold, rounds=0, rng=None):
    labels = np.arange(level.rows.size, dtype=np.int32)
    for _ in range(max(rounds, 1)):
        labels = improve(level, labels, threshold, rng, rounds > 0)
    move_nodes(level, labels, threshold, _order(len(labels), rng))
    return labels


def partition(
    graph: RelevanceGraph,
    threshold: float,
    per: str = "chance",
    rng: np.random.Generator | None = None,
) -> Indices:
    """A label for each node, from 0 up. With `rng`, nodes are visited in a random order."""
    return renumbered(
        search(
            finest_level(graph, per), threshold, 2 if len(graph.pairs.data) < 200_000 else 0, rng
        )
    )[0]
