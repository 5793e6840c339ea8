"""Groups with narrow necks between them: a gap in the levels at which they merge."""

import numpy as np

from clumps.neighbors.findings import STEP_POWER, Finding, best_in_runs, leading, ranks_in_runs
from clumps.neighbors.ladder import Ladder

# The gap that a round shapeless cloud seldom shows by chance; that a long one seldom shows, though
# it breaks more easily; and that none of many clouds is likely to show.
FAINT_GAP, CHAIN_GAP, CLEAR_GAP = 1.5, 2.1, 2.8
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
    necks = ladder.levels + _LUCK / leaves / ladder.volume_products()
    tops = ladder.tops(undone)
    score, needed = np.inf, first_gap
    rivals: dict[int, float] = {}
    for _ in range(_ROUNDS):
        merges = major[~undone[major]]
        merges = merges[np.argsort(tops[leaves + merges], kind="stable")]
        owners = tops[leaves + merges]
        merges = merges[smaller[merges] >= _MINOR * sizes[owners] / ranks_in_runs(owners)]
        owners = tops[leaves + merges]
        # Undoing a merge and those above it leaves this many pieces; the next merge is inside one.
        pieces = ranks_in_runs(owners) + 1
        usable = (owners == np.append(owners[1:], -1)) & (pieces * _ROOMY * least <= sizes[owners])
        steps = np.log(ladder.levels[np.roll(merges, -1)] / necks[merges])
        scores = np.where(usable, steps * pieces**STEP_POWER / needed, 0)
        standing = np.count_nonzero(np.bincount(tops[:leaves]) >= least)
        rivals = leading(standing + pieces - 1, scores) | rivals
        chosen = np.unique(best_in_runs(owners, scores))
        chosen = chosen[scores[chosen] > 1]
        if not len(chosen):
            break
        score = min(score, scores[chosen].min())
        lowest = np.full(len(tops), len(undone))
        lowest[owners[chosen]] = merges[chosen]
        undone |= np.arange(len(undone)) >= lowest[tops[leaves:]]
        tops, needed = ladder.tops(undone), CLEAR_GAP
    labels = tops[:leaves]
    return Finding(np.where(sizes[labels] >= least, labels, np.int32(-1)), score, rivals)
