"""Groups with narrow necks between them: a gap in the levels at which they merge.

A gap is the logarithm of the ratio of two successive levels, times the number of pieces to the
power `STEP_POWER`.
"""

from typing import NamedTuple

import numpy as np

from clumps.model.arrays import Indices
from clumps.neighbors.findings import (
    STEP_POWER,
    Finding,
    best_in_runs,
    count_of,
    leading,
    ranks_in_runs,
    without_strays,
)
from clumps.neighbors.ladder import Ladder

# The dimension below which data lies on a line, and below which it has wide gaps by chance.
LINE, FLAT = 1.2, 3.5
# Small pieces show wider gaps by chance: by this over their mean size.
_LUMPINESS = 20
# Weight added to every neck, as a share of one node's. A neck of a few arcs is mostly luck.
_LUCK = 0.05
# A part this much smaller than the groups around it makes no level of its own.
_MINOR = 0.1
# Pieces must on average be this many times the size of a stray: any cloud is lumpy below that.
_ROOMY = 3
# An island's halves share this many times the weight that it shares with all the rest.
_ISOLATION = 5
_ROUNDS = 8


class Gaps(NamedTuple):
    """The gaps that chance seldom gives a round cloud, a long one, and any of many clouds."""

    round: float
    long: float
    clear: float


IN_PLANE = Gaps(1.5, 2.1, 2.8)


def gaps_in(dimension: float) -> Gaps:
    """On a line, one long space is a whole neck. In many dimensions, chance makes hardly any."""
    if dimension < LINE:
        return IN_PLANE._replace(long=4.0)
    return IN_PLANE if dimension < FLAT else Gaps(0.8, 1.5, 2.1)


def split_at_gaps(
    ladder: Ladder, least: int, gap: float = IN_PLANE.clear, clear: float = IN_PLANE.clear
) -> Finding:
    """Split each connected part at its widest gap, then each piece at its own, while one will do.

    Args:
        least: the size below which a part is a stray.
        gap: what is asked of a part that holds most of the nodes.
        clear: what is asked of the others, at the least.
    """
    leaves, sizes, levels = ladder.leaves, ladder.sizes, ladder.levels
    smaller = np.minimum(sizes[ladder.merges[:, 0]], sizes[ladder.merges[:, 1]])
    major = np.flatnonzero(smaller >= least)[::-1]
    products = ladder.volume_products()
    necks, widths = levels + _LUCK / leaves / products, levels * products
    undone = np.zeros(len(levels), np.bool_)
    tops = ladder.tops(undone)
    labels = without_strays(tops[:leaves], least)
    score, rivals = np.inf, {count_of(labels): np.inf}
    for _ in range(_ROUNDS):
        merges = major[~undone[major]]
        merges = merges[np.argsort(tops[leaves + merges], kind="stable")]
        owners = tops[leaves + merges]
        merges = merges[smaller[merges] >= _MINOR * sizes[owners] / ranks_in_runs(owners)]
        owners = tops[leaves + merges]
        # Undoing a merge and those above it leaves this many pieces; the next merge is inside one.
        pieces, inner = ranks_in_runs(owners) + 1, np.roll(merges, -1)
        piece_sizes = sizes[owners] / pieces
        usable = (owners == np.append(owners[1:], -1)) & (piece_sizes >= _ROOMY * least)
        # A regular lattice falls into equal pieces, whose levels tie and then jump with no neck.
        if np.isclose(levels[inner], levels[merges], rtol=1e-6, atol=0).sum() > len(merges) / 2:
            usable &= widths[merges] < widths[inner] / 2
        needed = np.where(sizes[owners] > leaves / 2, gap, max(gap, clear))
        lumpy = np.minimum(needed, IN_PLANE.round) + _LUMPINESS / piece_sizes
        needed = np.maximum(needed, np.minimum(lumpy, IN_PLANE.clear))
        scores = usable * np.log(levels[inner] / necks[merges]) * pieces**STEP_POWER / needed
        rivals = leading(count_of(labels) + pieces - 1, scores) | rivals
        chosen = np.unique(best_in_runs(owners, scores))
        chosen = chosen[scores[chosen] > 1]
        if not len(chosen):
            break
        score = min(score, scores[chosen].min())
        lowest = np.full(len(tops), len(undone))
        lowest[owners[chosen]] = merges[chosen]
        undone |= np.arange(len(undone)) >= lowest[tops[leaves:]]
        tops = ladder.tops(undone)
        labels = without_strays(tops[:leaves], least)
    return Finding(labels, score, rivals)


def with_islands(ladder: Ladder, labels: Indices, least: int) -> Finding:
    """Set apart the small groups that keep to themselves.

    These merge at the levels at which a large group's own parts do, and so leave no gap.
    """
    leaves, sizes = ladder.leaves, ladder.sizes
    leaks = (ladder.volumes - ladder.own_shares())[leaves:] + 2 * _LUCK / leaves
    scores = np.append(np.zeros(leaves), ladder.levels * ladder.volume_products() / leaks)
    scores /= _ISOLATION
    islands = ladder.holders((scores > 1) & (sizes >= 2 * least))[:leaves]
    is_minor = 2 * sizes[islands] <= np.bincount(labels + 1)[labels + 1]
    moved = (scores[islands] > 1) & is_minor & (labels >= 0)
    if not moved.any():
        return Finding(labels, np.inf, {})
    keys = (labels + 1) * np.int64(len(sizes)) + islands * moved
    parts = np.where(labels < 0, -1, np.unique(keys, return_inverse=True)[1]).astype(np.int32)
    return Finding(without_strays(parts, least), scores[islands[moved]].min(), {})
