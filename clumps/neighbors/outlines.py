"""Judging levels by silhouette, where the distances of all pairs are known."""

import numpy as np

from clumps.model.arrays import Floats, Indices, Rows
from clumps.model.distances import item_count, row_spans, square_rows
from clumps.model.grouping import renumbered
from clumps.neighbors.borders import mended
from clumps.neighbors.findings import Finding, without_strays
from clumps.neighbors.ladder import Ladder

# Rows are read in this many spans at most, spread over the matrix.
_SPANS = 16
# The silhouette from which, by the usual rule of thumb, groups are distinct.
_DISTINCT = 0.5


def split_by_outline(ladder: Ladder, distances: Floats) -> Finding:
    """The level of a very small graph that has the best silhouette, if that is a distinct one."""
    found = Finding(np.zeros(ladder.leaves, np.int32), 1.0, {})
    rivals: dict[int, float] = {}
    for count in range(len(ladder.merges) + 1):
        labels, k = renumbered(without_strays(ladder.labels_after(count), 2))
        score = silhouette(distances, labels) / _DISTINCT
        rivals[k] = max(score, rivals.get(k, 0.0))
        if score > found.score:
            found = Finding(labels, score, {})
    return found._replace(rivals=rivals)


def best_outlined(
    found: Finding, ladder: Ladder, least: int, pairs: Rows, distances: Floats
) -> Finding:
    """A faint gap shows that there are groups, but not how many. All the distances tell more."""
    counts = ladder.counts(least)
    best, widest = found, silhouette(distances, mended(pairs, found.labels))
    for k in sorted(found.rivals.keys() & set(counts[counts > 1].tolist())):
        labels = without_strays(ladder.labels_after(int(np.flatnonzero(counts == k)[-1])), least)
        if (width := silhouette(distances, mended(pairs, labels))) > widest:
            best, widest = found._replace(labels=labels), width
    return best


def is_saturated(distances: Floats) -> bool:
    """Whether most pairs are about as far apart as can be, as with confusions or shared items.

    Such dissimilarities tell which pairs are linked, and do not describe a cloud in a space.
    """
    sample = distances.ravel()[:: distances.size // 100_000 + 1]
    sample = sample[sample > 0]
    if not len(sample):
        return False
    near, middle, far = np.quantile(sample, [0.01, 0.5, 0.99])
    return bool(middle - near > 3 * (far - middle))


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
