"""The method "auto": which evidence is weighed for which kind of graph."""

import numpy as np

from clumps.model.arrays import Indices
from clumps.model.graph import RelevanceGraph
from clumps.model.nearest import Nearest
from clumps.neighbors import gaps
from clumps.neighbors.blocks import find_blocks, tempered
from clumps.neighbors.borders import mended
from clumps.neighbors.findings import Finding
from clumps.neighbors.gaps import split_at_gaps
from clumps.neighbors.ladder import Ladder
from clumps.neighbors.lists import is_even, mutual_pairs, neighbor_lists
from clumps.neighbors.peaks import log_density, split_at_peaks, dimension_of

# A network without hubs whose halves share less of their weight than this is a mesh.
_MESH_LEAK = 0.06
DM = 0.0
T1 = 1.0


def find_groups(graph: RelevanceGraph, workers: int) -> Finding:
    """The groups that the graph gives evidence for. The score is infinite if none was split."""
    if len(graph) < 4 or not graph.arc_count:
        return Finding(np.zeros(len(graph), np.int32), np.inf, {})
    nearest = neighbor_lists(graph, workers)
    if nearest is not None:
        return _among_neighbors(nearest)
    pairs = tempered(graph.pairs)
    ladder = Ladder(pairs)
    if is_even(graph) and _is_mesh(ladder):
        least = max(len(pairs.data) // len(graph) // 2, 2)
        found = split_at_gaps(ladder, least, gaps.FAINT_GAP)
        return found._replace(labels=mended(pairs, found.labels, 2))
    return find_blocks(pairs, ladder)


def _among_neighbors(nearest: Nearest) -> Finding:
    """Clear gaps first, then peaks within the pieces; and a faint gap if there is nothing else."""
    least = max(nearest.others.shape[1] // 2, 2)
    pairs, mutual = mutual_pairs(nearest)
    ladder = Ladder(pairs)
    apart = split_at_gaps(ladder, least, gaps.CLEAR_GAP * T1)
    found = split_at_peaks(mutual, log_density(nearest, mutual), apart.labels, least)
    found = Finding(found.labels, min(apart.score, found.score), found.rivals | apart.rivals)
    if _is_one_group(found.labels):
        found = split_at_gaps(ladder, least, gaps.FAINT_GAP+DM*max(1/dimension_of(nearest)-.6,0))
    return found._replace(labels=mended(pairs, found.labels, 2))


def _is_one_group(labels: Indices) -> bool:
    return bool(((labels < 0) | (labels == labels.max())).all())


def _is_mesh(ladder: Ladder) -> bool:
    """Whether one connected part is nearly everything, and has a narrow waist."""
    smaller = ladder.volumes[ladder.merges].min(axis=1)
    waist = int(np.argmax(smaller))
    leak = ladder.levels[waist] * ladder.volume_products()[waist] / smaller[waist]
    return bool(smaller[waist] > 0.2 and leak < _MESH_LEAK)
