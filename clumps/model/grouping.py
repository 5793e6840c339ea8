"""Groups as label arrays: union-find, renumbering, listing members and contracting."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from clumps.model.arrays import Indices, Longs, Rows, offsets_of
from clumps.model.compiled import kernel


@kernel
def root_of(parent: Indices, item: int) -> int:
    """Union-find's look-up, halving the path. A root is its own parent; to join, set a root's."""
    while parent[item] != item:
        parent[item] = parent[parent[item]]
        item = parent[item]
    return item


def roots_of(parent: NDArray[Any]) -> Indices:
    """The root of every item of a union-find forest."""
    while not np.array_equal(above := parent[parent], parent):
        parent = above
    return parent.astype(np.int32)


def renumbered(labels: NDArray[Any]) -> tuple[Indices, int]:
    """Small whole labels as 0, 1, ... in the same order, and their count. -1 stays."""
    used = np.zeros(labels.max(initial=-1) + 2, np.bool_)
    used[labels] = True
    numbers = np.cumsum(used, dtype=np.int32) - np.int32(1)
    numbers[-1] = -1
    return numbers[labels], int(np.count_nonzero(used[:-1]))


def members_by_label(labels: NDArray[Any], count: int) -> tuple[Longs, Indices]:
    """Offsets and members of the groups 0 to `count - 1`, in node order. -1 is in no group."""
    labelled = labels >= 0
    # SciPy's transpose is a counting sort.
    by_node = csr_array(
        (labelled[labelled], labels[labelled], offsets_of(labelled)), shape=(len(labels), count)
    )
    by_group = by_node.tocsc()
    return by_group.indptr.astype(np.int64), by_group.indices.astype(np.int32)


def contract(rows: Rows, labels: Indices, count: int) -> Rows:
    """Sum the entries between groups. Those inside a group make its loop."""
    offsets, members = members_by_label(labels, count)
    groups = csr_array((np.ones(len(members)), members, offsets), shape=(count, rows.size))
    return Rows.of_matrix(groups @ rows.to_matrix() @ groups.T)
