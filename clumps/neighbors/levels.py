"""The level of a degree-weighted average linkage that stands out."""

import numpy as np

from clumps.hierarchy.average import average_merges
from clumps.model.arrays import Longs
from clumps.model.distances import DistanceGraph, nearest_in_rows
from clumps.model.graph import RelevanceGraph
from clumps.model.nearest import Nearest, locally_scaled
from clumps.model.tree import Tree


def ranked_levels(graph: RelevanceGraph, workers: int) -> tuple[Longs, list[tuple[int, float]]]:
    """The labels of the best level, and the k and score of the best few."""
    size = len(graph)
    if isinstance(graph, DistanceGraph):
        nearest = Nearest(*nearest_in_rows(graph.distances, graph.nodes, 15, workers))
        graph = RelevanceGraph(locally_scaled(nearest), directed=True)
    out, into, total = graph.strengths
    if size < 4 or not total:
        return np.zeros(size, np.int64), [(min(size, 1), 1.0)]
    tree = Tree(graph, "average", *average_merges(graph.pairs, (out + into) / (2 * total)))
    levels = np.append(tree.relevances / total, 0) + 0.01
    ratios = np.minimum(levels[:-1], 5) / levels[1:]
    counts = size - 1 - np.arange(len(ratios))
    ratios[counts == 1] = 1.5
    best = np.argsort(-ratios, kind="stable")[:5]
    labels = tree.cut(k=int(counts[best[0]]), min_size=1).labels
    return labels, [(int(counts[i]), float(ratios[i])) for i in best]
