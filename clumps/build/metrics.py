"""Distances between rows, dense or sparse, a rectangle at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from clumps.model.arrays import Floats, Rows
from clumps.model.compiled import kernel
from clumps.model.errors import InputError

Metric = str | Callable[..., float]
Rectangles = Callable[[slice, slice], Floats]

_ALIASES = {"l1": "cityblock", "manhattan": "cityblock", "l2": "euclidean"}
# A column where both rows are zero adds nothing to these, so sparse rows need not be widened.
_BLIND_TO_ZEROS = frozenset(
    {"braycurtis", "canberra", "chebyshev", "cityblock", "jensenshannon", "minkowski"}
    | {"dice", "sokalsneath"}
)
_DENSE_CELLS = 1 << 22


def metric_name(metric: Metric, options: dict[str, Any]) -> Metric:
    """The metric as SciPy names it."""
    if callable(metric):
        return metric
    if not isinstance(metric, str):
        raise InputError(f"metric must be a SciPy metric's name or a function; got {metric!r}")
    name = _ALIASES.get(metric.lower(), metric.lower())
    if name == "precomputed":
        raise InputError("for a matrix of distances, use from_dissimilarity")
    return "euclidean" if name == "minkowski" and not options else name


def rectangles(points: Any, metric: Metric, options: dict[str, Any]) -> Rectangles:
    """A function from two ranges of rows to the distances between them."""
    is_sparse = sparse.issparse(points)
    if is_sparse and not options and metric in ("euclidean", "sqeuclidean", "cosine", "jaccard"):
        return _by_products(points, str(metric))

    def between(left: Floats, right: Floats) -> Floats:
        try:
            distances: Floats = cdist(left, right, metric, **options)
        except (TypeError, ValueError) as error:
            if callable(metric):
                raise
            raise InputError(
                f"cannot use the metric {metric!r} ({str(error).splitlines()[0]}); "
                "scipy.spatial.distance.cdist lists the metrics and their options"
            ) from None
        return distances

    def widened(rows: slice, columns: slice) -> Floats:
        left, right = points[rows], points[columns]
        if metric in _BLIND_TO_ZEROS and "w" not in options:
            used = np.unique(np.concatenate([[0], left.indices, right.indices]))
            left, right = left[:, used], right[:, used]
        step = max(1, _DENSE_CELLS // left.shape[1])
        lefts, rights = (
            [part[start : start + step] for start in range(0, part.shape[0], step)]
            for part in (left, right)
        )
        return np.block([[between(a.toarray(), b.toarray()) for b in rights] for a in lefts])

    return widened if is_sparse else lambda rows, columns: between(points[rows], points[columns])


def with_spread(points: Any, metric: Metric, options: dict[str, Any]) -> dict[str, Any]:
    """Take the spread from all the points, where SciPy would take it from each rectangle."""
    if options or metric not in ("seuclidean", "mahalanobis"):
        return options
    size, width = points.shape
    if not sparse.issparse(points):
        points = points - points.mean(axis=0)
    mean = points.mean(axis=0)
    if metric == "seuclidean":
        variances = ((points * points).sum(axis=0) - size * mean**2) / (size - 1)
        # A constant column adds nothing, whatever it is divided by.
        return {"V": np.where(variances > 0, variances, 1)}
    if size > width:
        covariance = np.asarray(points.T @ points - size * np.outer(mean, mean)) / (size - 1)
        spread = np.sqrt(np.abs(covariance.diagonal()))
        if spread.all() and np.linalg.matrix_rank(covariance / np.outer(spread, spread)) == width:
            return {"VI": np.linalg.inv(covariance)}
    raise InputError(
        "the Mahalanobis distance needs more points than columns, and no column that is constant "
        "or follows from the others; reduce them with components="
    )


def _by_products(points: sparse.csr_array, metric: str) -> Rectangles:
    if metric == "jaccard":
        points = (points != 0).astype(np.float64)
    elif metric == "cosine":
        points = sparse.diags_array(1 / np.sqrt((points * points).sum(axis=1))) @ points
        points.sort_indices()
    squares = (points * points).sum(axis=1)
    entries = Rows.of_matrix(points)

    def between(rows: slice, columns: slice) -> Floats:
        common = (points[rows] @ points[columns].T).toarray()
        both = squares[rows, None] + squares[columns]
        apart: Floats = both - 2 * common
        if metric == "jaccard":
            return apart / np.maximum(both - common, 1)
        _mend(entries, rows.start, columns.start, both, apart)
        if metric == "euclidean":
            return np.sqrt(apart)
        return apart / 2 if metric == "cosine" else apart

    return between


@kernel
def _mend(points: Rows, first_row: int, first_column: int, both: Floats, apart: Floats) -> None:
    """Measure again, entry by entry, the squared distances that lost their digits to cancelling."""
    for row in range(apart.shape[0]):
        for column in range(apart.shape[1]):
            if apart[row, column] > 1e-4 * both[row, column]:
                continue
            a, a_end = points.indptr[first_row + row], points.indptr[first_row + row + 1]
            b = points.indptr[first_column + column]
            b_end = points.indptr[first_column + column + 1]
            total = 0.0
            while a < a_end or b < b_end:
                in_a = b == b_end or (a < a_end and points.indices[a] <= points.indices[b])
                in_b = a == a_end or (b < b_end and points.indices[b] <= points.indices[a])
                total += ((points.data[a] if in_a else 0) - (points.data[b] if in_b else 0)) ** 2
                a += in_a
                b += in_b
            apart[row, column] = total
