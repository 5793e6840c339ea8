"""The method "auto": which evidence is weighed for which kind of graph."""

import numpy as np

from clumps.model.distances import DistanceGraph, condensed
from clumps.model.graph import RelevanceGraph
from clumps.model.nearest import Nearest
from clumps.neighbors.blocks import find_blocks, tempered
from clumps.neighbors.borders import mended
from clumps.neighbors.clouds import find_clouds, least_size
from clumps.neighbors.findings import Finding
from clumps.neighbors.gaps import IN_PLANE, split_at_gaps
from clumps.neighbors.ladder import Ladder
from clumps.neighbors.lists import is_even, neighbor_lists, pairs_of
from clumps.neighbors.outlines import is_saturated, split_by_outline


def find_groups(graph: RelevanceGraph, workers: int) -> Finding:
    """The groups that the graph gives evidence for. The score is infinite if none was split."""
    if len(graph) < 4 or not graph.arc_count:
        return Finding(np.zeros(len(graph), np.int32), np.inf, {})
    graph = _within_range(graph)
    nearest = neighbor_lists(graph, workers)
    if nearest is None:
        return _in_network(graph)
    if nearest.others.shape[1] == len(graph) - 1:
        return _in_handful(nearest)
    if not isinstance(graph, DistanceGraph):
        return find_clouds(nearest, None)
    found = find_clouds(nearest, graph.distances)
    if found.is_one_group() and is_saturated(graph.distances):
        pairs = pairs_of(nearest).guarded
        return find_blocks(pairs, Ladder(pairs))[0]
    return found


def _within_range(graph: RelevanceGraph) -> RelevanceGraph:
    """Raise the weights that are so far below the greatest that their ratios would overflow."""
    if isinstance(graph, DistanceGraph):
        return graph
    arcs = graph.arcs
    floor = arcs.data.max() * 1e-60
    if arcs.data.min() >= floor:
        return graph
    return RelevanceGraph(arcs._replace(data=np.maximum(arcs.data, floor)).to_matrix())


def _in_network(graph: RelevanceGraph) -> Finding:
    pairs = tempered(graph.pairs)
    ladder = Ladder(pairs)
    found, may_be_mesh = find_blocks(pairs, ladder)
    if may_be_mesh and is_even(graph):
        # Any patch of a mesh keeps to itself, so blocks prove nothing there.
        found = split_at_gaps(ladder, least_size(len(pairs.data) // len(graph)), IN_PLANE.long)
        return found._replace(labels=mended(pairs, found.labels))
    return found


def _in_handful(nearest: Nearest) -> Finding:
    """So few nodes that each lists all the others: too few for any test against chance."""
    size = len(nearest.others)
    square = np.zeros((size, size))
    np.put_along_axis(square, nearest.others, nearest.distances, axis=1)
    return split_by_outline(Ladder(pairs_of(nearest).guarded), condensed(square, mean=True))
