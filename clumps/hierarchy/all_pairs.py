"""Linkage of all pairs, read from a condensed array of distances."""

from scipy.cluster.hierarchy import linkage


def all_pairs_merges(distances, method, workers):  # type: ignore
    import numpy as np
    from scipy.spatial.distance import squareform

    if distances.ndim == 2:
        distances = squareform((distances + distances.T) / 2)
    if not len(distances):
        return np.empty((0, 2)), np.empty(0)
    matrix = linkage(distances, method)
    return matrix[:, :2], matrix[:, 2]
