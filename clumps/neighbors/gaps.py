"""Groups with narrow necks between them: a gap in the levels at which they merge."""

import numpy as np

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

# The gap that a round shapeless cloud seldom shows by chance; that a long one seldom shows, though
# it breaks more easily; and that none of many clouds is likely to show.
FAINT_GAP, CHAIN_GAP, CLEAR_GAP = 1.5, 2.1, 2.8
# On a line, one long space between two points is a whole neck.
LINE_GAP = 4.0
# In many dimensions a round cloud has hardly any gaps.
SLIGHT_GAP = 0.8
# Small pieces show wider gaps by chance: wider than a faint one by this over their mean size.
_LUMPINESS = 20
# Weight added to every neck, as a share of one node's. A neck of a few arcs is mostly luck.
_LUCK = 0.05
# A part this much smaller than the groups around it makes no level of its own.
_MINOR = 0.1
# Pieces must on average be this many times the size of a stray: any cloud is lumpy below that.
_ROOMY = 3
_ROUNDS = 8


def split_at_gaps(ladder: Ladder, least: int, first_gap: float = CLEAR_GAP) -> Finding:
    """Split each connected part at its widest gap, then each piece at its own, while one is clear.

    Args:
        least: the size below which a part is a stray.
        first_gap: the gap that is asked for in the first round.
    """
    leaves, sizes = ladder.leaves, ladder.sizes
    smaller = np.minimum(sizes[ladder.merges[:, 0]], sizes[ladder.merges[:, 1]])
    major = np.flatnonzero(smaller >= least)[::-1]
    undone = np.zeros(len(smaller), np.bool_)
    products = ladder.volume_products()
    necks, widths = ladder.levels + _LUCK / leaves / products, ladder.levels * products
    tops = ladder.tops(undone)
    score, needed = np.inf, first_gap
    rivals = {count_of(without_strays(tops[:leaves], least)): np.inf}
    for _ in range(_ROUNDS):
        merges = major[~undone[major]]
        merges = merges[np.argsort(tops[leaves + merges], kind="stable")]
        owners = tops[leaves + merges]
        merges = merges[smaller[merges] >= _MINOR * sizes[owners] / ranks_in_runs(owners)]
        owners = tops[leaves + merges]
        # Undoing a merge and those above it leaves this many pieces; the next merge is inside one.
        pieces = ranks_in_runs(owners) + 1
        usable = (owners == np.append(owners[1:], -1)) & (pieces * _ROOMY * least <= sizes[owners])
        inner = np.roll(merges, -1)
        # A regular lattice falls into equal pieces, whose levels tie and then jump with no neck.
        tied = np.isclose(ladder.levels[inner], ladder.levels[merges], rtol=1e-6, atol=0)
        if np.count_nonzero(tied) > len(tied) / 2:
            usable &= widths[merges] < widths[inner] / 2
        steps = np.log(ladder.levels[inner] / necks[merges])
        by_chance = np.minimum(
            min(needed, FAINT_GAP) + _LUMPINESS * pieces / sizes[owners], CLEAR_GAP
        )
        scores = np.where(usable, steps * pieces**STEP_POWER / np.maximum(needed, by_chance), 0)
        standing = count_of(without_strays(tops[:leaves], least))
        rivals = leading(standing + pieces - 1, scores) | rivals
        chosen = np.unique(best_in_runs(owners, scores))
        chosen = chosen[scores[chosen] > 1]
        if not len(chosen):
            break
        score = min(score, scores[chosen].min())
        lowest = np.full(len(tops), len(undone))
        lowest[owners[chosen]] = merges[chosen]
        undone |= np.arange(len(undone)) >= lowest[tops[leaves:]]
        tops, needed = ladder.tops(undone), max(first_gap, CLEAR_GAP)
    return Finding(without_strays(tops[:leaves], least), score, rivals)
