"""What each way of looking at a graph reports, and how it picks a step in a ranked list."""

from typing import NamedTuple

import numpy as np

from clumps.model.arrays import Floats, Indices, Longs

# Among more groups, chance makes smaller steps from one to the next: about as k to this power.
STEP_POWER = 0.3
_ALIKE, _RIVALS = 1.08, 8


class Finding(NamedTuple):
    """Groups as labels (-1 for none), and the numbers of groups that were weighed.

    A score of 1 is just enough to be believed.
    """

    labels: Indices
    score: float
    rivals: dict[int, float]

    def refined(self, finer: "Finding") -> "Finding":
        """The finer groups, which are no surer than the ones that they were split from."""
        return Finding(finer.labels, min(self.score, finer.score), finer.rivals | self.rivals)

    def with_rivals(self, other: "Finding") -> "Finding":
        return self._replace(rivals=other.rivals | self.rivals)

    def is_one_group(self) -> bool:
        return count_of(self.labels) <= 1


def count_of(labels: Indices) -> int:
    return int(np.count_nonzero(np.bincount(labels + 1)[1:]))


def typical_size(labels: Indices) -> float:
    """The size of the median node's group, among the nodes that are not alone."""
    sizes = np.sort(np.bincount(labels + 1)[1:])
    sizes = sizes[sizes > 1]
    return float(sizes[np.searchsorted(sizes.cumsum(), sizes.sum() / 2)]) if len(sizes) else 1.0


def without_strays(labels: Indices, least: float) -> Indices:
    """Unassign the groups that are smaller than this."""
    return np.where(np.bincount(labels + 1)[labels + 1] >= least, labels, np.int32(-1))


def ranks_in_runs(owners: Indices) -> Longs:
    """1, 2, 3, ... along each run of equal owners. They are sorted."""
    return np.arange(1, len(owners) + 1) - np.searchsorted(owners, owners)


def best_in_runs(owners: Indices, scores: Floats) -> Longs:
    """For each entry, where the best score of its run is."""
    return np.lexsort((-scores, owners))[np.searchsorted(owners, owners)]


def leading(counts: Longs, scores: Floats) -> dict[int, float]:
    """The best few scores by their number of groups. Of numbers much alike, only the best."""
    order = np.argsort(-scores, kind="stable")
    bins = np.floor(np.log(np.maximum(counts[order], 1)) / np.log(_ALIKE))
    best = order[np.sort(np.unique(bins, return_index=True)[1])[:_RIVALS]]
    return dict(zip(counts[best].tolist(), scores[best].tolist(), strict=True))
