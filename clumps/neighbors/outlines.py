"""Choosing among a few levels by silhouette, where the distances of all pairs are known."""

import numpy as np

from clumps.model.arrays import Floats, Indices
from clumps.model.distances import item_count, row_spans, square_rows

# Rows are read in this many spans at most, spread over the matrix.
_SPANS = 16


def silhouette(distances: Floats, labels: Indices) -> float:
    """Rousseeuw's mean silhouette. Labels are 0, 1, ..., and a node labelled -1 scores 0."""
    members = (labels[:, None] == np.arange(labels.max() + 1)).astype(np.float64)
    sizes = members.sum(axis=0)
    if len(sizes) < 2:
        return 0.0
    spans, widths = row_spans(item_count(distances)), []
    for span in spans[:: -(-len(spans) // _SPANS)]:
        own = members[span]
        means = square_rows(distances, span) @ members / np.maximum(sizes - own, 1)
        within, beyond = (means * own).sum(axis=1), np.where(own, np.inf, means).min(axis=1)
        counted = (own @ sizes > 1) & (within != beyond)
        widths.append((beyond - within) / np.where(counted, np.maximum(within, beyond), np.inf))
    return float(np.concatenate(widths).mean())
