"""What several colonies agree on, and how sure that makes each assignment."""

import numpy as np

from clumps.model.arrays import Floats, Indices, Rows


def agreed_pairs(pairs: Rows, outcomes: list[Indices]) -> Rows:
    """Each relevance times the share of the outcomes that give its two ends one label."""
    together = np.zeros(len(pairs.data), np.min_scalar_type(len(outcomes)))
    degrees = np.diff(pairs.indptr)
    for labels in outcomes:
        together += np.repeat(labels, degrees) == labels[pairs.indices]
    weights = pairs.data * (together / len(outcomes))
    return pairs._replace(data=weights).where(weights > 0)


def confidence(consensus: Indices, outcomes: list[Indices]) -> Floats:
    """The share of a node's fellows in the consensus that are with it in an outcome, on average.

    For a node that has no fellows, it is the share of the outcomes that also leave it alone.
    """
    size = len(consensus)
    fellows = np.bincount(consensus)[consensus] - 1
    total = np.zeros(size)
    for labels in outcomes:
        both = consensus.astype(np.int64) * size + labels
        _, overlap, counts = np.unique(both, return_inverse=True, return_counts=True)
        total += np.where(fellows > 0, counts[overlap] - 1, np.bincount(labels)[labels] == 1)
    shares: Floats = total / (np.maximum(fellows, 1) * len(outcomes))
    return shares
