"""From a list of arcs to a matrix: repeats, and edges listed from both ends."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from clumps.model.arrays import Floats
from clumps.model.errors import check_choice

REPEATS = ("sum", "max", "min", "mean")


def matrix_of_arcs(
    sources: NDArray[Any],
    targets: NDArray[Any],
    weights: Floats | None,
    size: int,
    *,
    directed: bool = True,
    repeats: str = "sum",
) -> csr_array:
    """The matrix of arcs between numbered nodes. It does not depend on their order, to the bit.

    Undirected, each edge becomes two arcs (a loop, one), and a-b and b-a at the same weight are
    one edge listed from both ends.
    """
    check_choice("repeats", repeats, REPEATS)
    weights = np.ones(len(sources)) if weights is None else weights
    backward = None
    if not directed:
        backward = sources > targets
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    matrix = _summed(sources, targets, weights, size)
    # Sums of whole numbers are exact in any order.
    exact = directed and repeats == "sum" and _are_small_whole_numbers(weights)
    if matrix.nnz < len(sources) and not exact:
        keys = sources.astype(np.int64) * size + targets
        matrix.data = _combined(keys, weights, backward, repeats)
    if directed:
        return matrix
    mirror = matrix.T.tocsr()
    mirror.data[mirror.indices == np.repeat(np.arange(size), np.diff(mirror.indptr))] = 0
    return matrix + mirror


def _summed(sources: NDArray[Any], targets: NDArray[Any], weights: Floats, size: int) -> csr_array:
    ends = sources.astype(np.int32, copy=False), targets.astype(np.int32, copy=False)
    return coo_array((weights, ends), shape=(size, size)).tocsr()


def _are_small_whole_numbers(weights: Floats) -> bool:
    return bool(np.abs(weights).sum() < 2**53 and (weights == np.rint(weights)).all())


def _combined(
    keys: NDArray[Any], weights: Floats, backward: NDArray[Any] | None, repeats: str
) -> Floats:
    """One weight for each distinct key, in the order of the keys."""
    order = np.argsort(keys)
    keys = keys[order]
    same = keys[1:] == keys[:-1]
    repeated = np.flatnonzero(np.append(same, False) | np.append(False, same))
    order[repeated] = order[repeated[np.lexsort((weights[order[repeated]], keys[repeated]))]]
    weights = weights[order]
    if backward is not None:
        # Each a-b cancels one b-a of the same weight.
        starts = np.flatnonzero(np.append(True, ~same | (weights[1:] != weights[:-1])))
        reverse = np.add.reduceat(backward[order], starts, dtype=np.int64)
        edges = np.maximum(reverse, np.diff(starts, append=len(keys)) - reverse)
        keys, weights = np.repeat(keys[starts], edges), np.repeat(weights[starts], edges)
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    combine: Any = {"max": np.maximum, "min": np.minimum}.get(repeats, np.add)
    combined: Floats = combine.reduceat(weights, starts)
    if repeats == "mean":
        combined /= np.diff(starts, append=len(keys))
    return combined
