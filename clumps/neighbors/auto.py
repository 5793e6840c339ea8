"""The method "auto": which evidence is weighed for which kind of graph."""

import numpy as np

from clumps.model.arrays import Floats, Indices, Rows
from clumps.model.distances import DistanceGraph
from clumps.model.graph import RelevanceGraph
from clumps.model.grouping import contract, renumbered
from clumps.model.nearest import Nearest
from clumps.neighbors.blocks import find_blocks, tempered
from clumps.neighbors.borders import mended
from clumps.neighbors.findings import Finding
from clumps.neighbors.gaps import CHAIN_GAP, FAINT_GAP, split_at_gaps
from clumps.neighbors.ladder import Ladder
from clumps.neighbors.lists import is_even, mutual_pairs, neighbor_lists
from clumps.neighbors.outlines import silhouette
from clumps.neighbors.peaks import dimension_of, log_density, split_at_peaks, without_background

# A network without hubs is a mesh if a cut through its middle takes under this share of the weight.
_MESH_LEAK = 0.06
# The dimension below which data lies on a line, and below which it can be long and thin.
_LINE, _FLAT = 1.2, 3.5
# Shorter lists than this fall apart by chance.
_SHORT_LIST = 7


def find_groups(graph: RelevanceGraph, workers: int) -> Finding:
    """The groups that the graph gives evidence for. The score is infinite if none was split."""
    if len(graph) < 4 or not graph.arc_count:
        return Finding(np.zeros(len(graph), np.int32), np.inf, {})
    nearest = neighbor_lists(graph, workers)
    if nearest is not None:
        distances = graph.distances if isinstance(graph, DistanceGraph) else None
        return _among_neighbors(nearest, distances)
    pairs = tempered(graph.pairs)
    ladder = Ladder(pairs)
    if is_even(graph) and _is_mesh(ladder):
        found = split_at_gaps(ladder, _least_size(len(pairs.data) // len(graph)), CHAIN_GAP)
        return found._replace(labels=mended(pairs, found.labels))
    return find_blocks(pairs, ladder)


def _among_neighbors(nearest: Nearest, distances: Floats | None) -> Finding:
    """Clear gaps first, then peaks within the pieces; and weaker signs if there is nothing else."""
    length, dimension = nearest.others.shape[1], dimension_of(nearest)
    least = _least_size(length)
    pairs, mutual = mutual_pairs(nearest)
    ladder, density = Ladder(pairs), log_density(nearest, mutual, dimension)
    apart = split_at_gaps(ladder, least)
    found = split_at_peaks(mutual, density, apart.labels, least)
    found = Finding(found.labels, min(apart.score, found.score), found.rivals | apart.rivals)
    if _is_one_group(found):
        found = split_at_gaps(ladder, least, FAINT_GAP)
        if dimension < _FLAT and _is_chain(pairs, found.labels):
            found = split_at_gaps(ladder, least, CHAIN_GAP)
        elif dimension >= _FLAT and distances is not None and not _is_one_group(found):
            found = _best_outlined(found, ladder, least, pairs, distances)
    if _is_one_group(found) and dimension > _LINE and least >= _SHORT_LIST - 1:
        # Long lists reach across the gaps between sparse curves, such as the arms of a spiral.
        short = Nearest(*(part[:, :_SHORT_LIST].copy() for part in nearest))
        short_pairs = mutual_pairs(short)[0]
        if not _is_one_group(curves := split_at_gaps(Ladder(short_pairs), least)):
            found, pairs = curves, short_pairs
    labels = mended(pairs, found.labels)
    # In many dimensions every loose group points at the tight ones, and so looks like background.
    return found._replace(
        labels=without_background(nearest, density, labels) if dimension < _FLAT else labels
    )


def _least_size(neighbors: int) -> int:
    """A smaller group has most of its neighbours outside it."""
    return max(neighbors // 2, 2)


def _best_outlined(
    found: Finding, ladder: Ladder, least: int, pairs: Rows, distances: Floats
) -> Finding:
    """A faint gap shows that there are groups, but not how many. All the distances tell more."""
    counts = ladder.counts(least)
    best, widest = found, silhouette(distances, mended(pairs, found.labels))
    for count in found.rivals.keys() & set(counts[counts > 1].tolist()):
        labels = ladder.labels_after(int(np.flatnonzero(counts == count)[-1]))
        labels = np.where(ladder.sizes[labels] >= least, labels, np.int32(-1))
        if (width := silhouette(distances, mended(pairs, labels))) > widest:
            best, widest = found._replace(labels=labels), width
    return best


def _is_one_group(found: Finding) -> bool:
    return bool(((found.labels < 0) | (found.labels == found.labels.max())).all())


def _is_chain(pairs: Rows, labels: Indices) -> bool:
    """Whether no group touches more than two others."""
    between = contract(pairs, *renumbered(labels))
    return bool(np.diff(between.indptr).max(initial=0) <= 3)


def _is_mesh(ladder: Ladder) -> bool:
    """Whether one connected part is most of the graph, and has a narrow waist."""
    smaller = np.minimum(ladder.volumes[ladder.merges[:, 0]], ladder.volumes[ladder.merges[:, 1]])
    waist = int(np.argmax(smaller))
    leak = ladder.levels[waist] * ladder.volume_products()[waist] / smaller[waist]
    return bool(smaller[waist] > 0.2 and leak < _MESH_LEAK)
