"""Groups in lists of nearest neighbours, judged against one shapeless cloud."""

import numpy as np

from clumps.model.arrays import Floats, Indices, Rows
from clumps.model.grouping import contract, renumbered
from clumps.model.nearest import Nearest
from clumps.neighbors.borders import mended
from clumps.neighbors.findings import Finding, typical_size, without_strays
from clumps.neighbors.gaps import FLAT, LINE, Gaps, gaps_in, split_at_gaps, with_islands
from clumps.neighbors.ladder import Ladder
from clumps.neighbors.lists import copies_in, pairs_of
from clumps.neighbors.outlines import best_outlined
from clumps.neighbors.peaks import dimension_of, log_density, split_at_peaks, without_background

# Lists shorter than this fall apart by chance.
_SHORT_LIST = 7
# A group is a stray if it is this many times smaller than the median node's, and also hardly
# larger than a list: a few outliers or duplicates that list only each other.
_STRAY_RATIO, _STRAY_LISTS = 30, 3


def find_clouds(nearest: Nearest, distances: Floats | None) -> Finding:
    """Clear gaps first, then peaks within the pieces; and weaker signs if the bulk is still whole.

    `distances` are those of all pairs, if they are known.
    """
    size, length = nearest.others.shape
    dimension, copies = dimension_of(nearest), copies_in(nearest)
    least, gaps = least_size(round(length * copies)), gaps_in(dimension)
    pairs, mutual, guarded = pairs_of(nearest)
    ladder, density = Ladder(guarded), log_density(nearest, mutual, dimension)

    def tidied(found: Finding) -> Finding:
        needed = min(typical_size(found.labels) / _STRAY_RATIO, _STRAY_LISTS * length * copies)
        return found._replace(labels=without_strays(found.labels, needed))

    apart = tidied(_at_gaps(ladder, pairs, least, gaps.clear, gaps))
    found = tidied(apart.refined(split_at_peaks(nearest, mutual, density, apart.labels, least)))
    if np.array_equal(found.labels, apart.labels) and typical_size(apart.labels) > size / 2:
        found = tidied(_at_gaps(ladder, pairs, least, gaps.round, gaps).with_rivals(found))
        is_faint = apart.is_one_group() and not found.is_one_group()
        if is_faint and dimension >= FLAT and distances is not None:
            found = best_outlined(found, ladder, least, pairs, distances)
    if dimension > LINE and length / copies >= _SHORT_LIST:
        found = tidied(found.refined(with_islands(ladder, found.labels, least)))
    if found.is_one_group() and dimension > LINE and length / copies > 1.5 * _SHORT_LIST:
        # Long lists reach across the gaps between sparse curves, such as the arms of a spiral.
        kept = np.s_[:, :_SHORT_LIST]
        short = pairs_of(Nearest(nearest.others[kept].copy(), nearest.distances[kept].copy()))
        curves = tidied(split_at_gaps(Ladder(short.guarded), least))
        if not curves.is_one_group():
            found, pairs = curves, short.both
    labels = mended(pairs, found.labels)
    # In many dimensions every loose group points at the tight ones, and so looks like background.
    if dimension < FLAT:
        labels = without_background(nearest, density, labels)
    return found._replace(labels=labels)


def least_size(neighbors: int) -> int:
    """A smaller group has most of its neighbours outside it."""
    return max(neighbors // 2, 2)


def _at_gaps(ladder: Ladder, pairs: Rows, least: int, gap: float, gaps: Gaps) -> Finding:
    """Split at this gap, unless the pieces lie in a row: a long cloud breaks more easily."""
    found = split_at_gaps(ladder, least, gap, gaps.clear)
    if gaps.long > gap and _is_chain(pairs, found.labels):
        return split_at_gaps(ladder, least, gaps.long, gaps.clear)
    return found


def _is_chain(pairs: Rows, labels: Indices) -> bool:
    """Whether no group touches more than two others."""
    between = contract(pairs, *renumbered(labels))
    return bool(np.diff(between.indptr).max(initial=0) <= 3)
