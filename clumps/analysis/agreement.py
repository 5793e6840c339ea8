"""Scores of agreement between two partitions, given as labels from 0 up."""

import math

import numpy as np
from scipy.special import gammaln

from clumps.model.arrays import Floats, Longs, spans
from clumps.model.grouping import entropy_of

# A hypergeometric count lies within this many times (1 + the root of its mean) of the mean, but
# for a chance far below rounding.
_TAIL = 12


def adjusted_scores(a: Longs, b: Longs) -> tuple[float, float]:
    """The adjusted Rand index, and the mutual information adjusted over the mean entropy."""
    size = len(a)
    cells = np.unique(a * size + b, return_counts=True)[1]
    rows, columns = (np.unique(labels, return_counts=True)[1] for labels in (a, b))
    if len(cells) == len(rows) == len(columns):
        return 1.0, 1.0
    both, in_a, in_b = (int((counts * (counts - 1)).sum()) for counts in (cells, rows, columns))
    chance = in_a * in_b / (size * (size - 1))
    rand = (both - chance) / ((in_a + in_b) / 2 - chance)
    mean = (entropy_of(rows) + entropy_of(columns)) / 2
    expected = _expected_information(rows, columns)
    return rand, (2 * mean - entropy_of(cells) - expected) / (mean - expected)


def _expected_information(rows: Longs, columns: Longs) -> float:
    """Of random partitions with these group sizes (Vinh, Epps and Bailey 2010).

    Groups of one size count alike, and n nodes have at most sqrt(2n) different sizes.
    """
    size = int(rows.sum())
    log_factorial: Floats = gammaln(np.arange(size + 1) + 1.0)

    def log_choose(n: Longs | int, k: Longs | int) -> Floats:
        return log_factorial[n] - log_factorial[k] - log_factorial[n - k]

    sizes, repeats = np.unique(columns, return_counts=True)
    terms = []
    for row, times in zip(*np.unique(rows, return_counts=True), strict=True):
        means = row * sizes / size
        reach = _TAIL * (1 + np.sqrt(means))
        low = np.maximum(np.maximum(row + sizes - size, 1), (means - reach).astype(np.int64))
        high = np.minimum(np.minimum(row, sizes), (means + reach).astype(np.int64))
        lengths = high - low + 1
        shared, column = spans(low, lengths), np.repeat(sizes, lengths)
        ways = log_choose(row, shared) + log_choose(size - row, column - shared)
        chances = np.exp(ways - log_choose(size, column))
        information = shared / size * np.log(shared / np.repeat(means, lengths))
        terms.append(times * (np.repeat(repeats, lengths) * chances * information).sum())
    return math.fsum(terms)
