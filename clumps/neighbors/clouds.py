"""Groups in lists of nearest neighbours, judged against one shapeless cloud."""

import numpy as np

from clumps.model.arrays import Floats, Indices, Rows
from clumps.model.grouping import contract, renumbered
from clumps.model.nearest import Nearest
from clumps.neighbors.borders import mended
from clumps.neighbors.findings import Finding, typical_size, without_strays
from clumps.neighbors.gaps import (
    CHAIN_GAP,
    CLEAR_GAP,
    FAINT_GAP,
    LINE_GAP,
    SLIGHT_GAP,
    split_at_gaps,
)
from clumps.neighbors.ladder import Ladder
from clumps.neighbors.lists import copies_in, mutual_pairs
from clumps.neighbors.outlines import best_outlined
from clumps.neighbors.peaks import dimension_of, log_density, split_at_peaks, without_background

# The dimension below which data lies on a line, and below which it can be long and thin.
_LINE, _FLAT = 1.2, 3.5
# Lists shorter than this fall apart by chance.
_SHORT_LIST = 7
# A group is a stray if it is this many times smaller than the median node's, and also hardly
# larger than a list: a few outliers or duplicates that list only each other.
_STRAY_RATIO, _STRAY_LISTS = 30, 3


def find_clouds(nearest: Nearest, distances: Floats | None) -> Finding:
    """Clear gaps first, then peaks within the pieces; and weaker signs if there is nothing else.

    `distances` are those of all pairs, if they are known.
    """
    length, dimension = nearest.others.shape[1], dimension_of(nearest)
    copies = copies_in(nearest)
    least = least_size(round(length * copies))
    pairs, mutual = mutual_pairs(nearest)
    ladder, density = Ladder(pairs), log_density(nearest, mutual, dimension)
    round_gap, long_gap = (FAINT_GAP, CHAIN_GAP) if dimension < _FLAT else (SLIGHT_GAP, FAINT_GAP)
    if dimension < _LINE:
        long_gap = LINE_GAP

    def tidied(found: Finding) -> Finding:
        needed = min(typical_size(found.labels) / _STRAY_RATIO, _STRAY_LISTS * length * copies)
        return found._replace(labels=without_strays(found.labels, needed))

    def at_gaps(gap: float) -> Finding:
        pieces = split_at_gaps(ladder, least, gap)
        if long_gap > gap and _is_chain(pairs, pieces.labels):
            pieces = split_at_gaps(ladder, least, long_gap)
        return tidied(pieces)

    apart = at_gaps(CLEAR_GAP)
    found = split_at_peaks(nearest, mutual, density, apart.labels, least)
    found = tidied(
        Finding(found.labels, min(apart.score, found.score), found.rivals | apart.rivals)
    )
    if found.is_one_group():
        faint = at_gaps(round_gap)
        found = faint._replace(rivals=found.rivals | faint.rivals)
        if dimension >= _FLAT and distances is not None and not found.is_one_group():
            found = best_outlined(found, ladder, least, pairs, distances)
    if found.is_one_group() and dimension > _LINE and length / copies > 1.5 * _SHORT_LIST:
        # Long lists reach across the gaps between sparse curves, such as the arms of a spiral.
        short = Nearest(*(part[:, :_SHORT_LIST].copy() for part in nearest))
        short_pairs = mutual_pairs(short)[0]
        curves = tidied(split_at_gaps(Ladder(short_pairs), least))
        if not curves.is_one_group():
            found, pairs = curves, short_pairs
    labels = mended(pairs, found.labels)
    # In many dimensions every loose group points at the tight ones, and so looks like background.
    if dimension < _FLAT:
        labels = without_background(nearest, density, labels)
    return found._replace(labels=labels)


def least_size(neighbors: int) -> int:
    """A smaller group has most of its neighbours outside it."""
    return max(neighbors // 2, 2)


def _is_chain(pairs: Rows, labels: Indices) -> bool:
    """Whether no group touches more than two others."""
    between = contract(pairs, *renumbered(labels))
    return bool(np.diff(between.indptr).max(initial=0) <= 3)
