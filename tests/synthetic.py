"""Seeded graphs of any size, as SciPy matrices, for tests and benchmarks."""

import numpy as np
from scipy import sparse


def _matrix(sources, targets, size, directed, rng=None):
    """A simple graph: unweighted, or given `rng` with weights from 0.1 to 1."""
    apart = sources != targets
    ends = sources[apart].astype(np.int32), targets[apart].astype(np.int32)
    if not directed:
        ends = np.minimum(*ends), np.maximum(*ends)
    matrix = sparse.coo_array((np.ones(len(ends[0])), ends), shape=(size, size)).tocsr()
    matrix.data = np.ones(matrix.nnz) if rng is None else rng.uniform(0.1, 1, matrix.nnz)
    return matrix if directed else matrix + matrix.T


def planted(
    nodes, arcs, outside=0.3, sizes=(10, 100), tail=2.5, directed=False, weighted=False, seed=0
):
    """Planted groups with Pareto degrees (`tail=None`: Poisson), in shuffled node order.

    Returns the matrix and each node's group. Repeats are dropped, so it has a few arcs fewer.
    """
    rng = np.random.default_rng(seed)
    bounds = np.cumsum(rng.integers(sizes[0], sizes[1] + 1, nodes // sizes[0] + 1))
    bounds = np.concatenate([[0], bounds[bounds <= nodes - sizes[0]], [nodes]])
    groups = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    pull = np.ones(nodes) if tail is None else 1 + rng.pareto(tail, nodes)
    reach = np.concatenate([[0], np.cumsum(pull)])
    count = arcs if directed else arcs // 2
    shares = np.floor(reach * (count / reach[-1])).astype(np.int64)
    sources = np.repeat(np.arange(nodes), np.diff(shares))
    leaves = rng.random(len(sources)) < outside
    low = np.where(leaves, 0, reach[bounds[groups]][sources])
    high = np.where(leaves, reach[-1], reach[bounds[groups + 1]][sources])
    targets = np.searchsorted(reach, rng.uniform(low, high), side="right") - 1
    place = rng.permutation(nodes)
    matrix = _matrix(place[sources], place[targets], nodes, directed, rng if weighted else None)
    return matrix, groups[np.argsort(place)]


def random_graph(nodes, arcs, tail=None, weighted=False, seed=0):
    """No groups at all. With `tail` near 1.2 the degrees follow a power law."""
    return planted(nodes, arcs, 1.0, (nodes, nodes), tail, weighted=weighted, seed=seed)[0]


def star(nodes, weighted=False, seed=0):
    rng = np.random.default_rng(seed) if weighted else None
    return _matrix(np.zeros(nodes - 1, int), np.arange(1, nodes), nodes, False, rng)


def ring(nodes, weighted=False, seed=0):
    rng = np.random.default_rng(seed) if weighted else None
    return _matrix(np.arange(nodes), (np.arange(nodes) + 1) % nodes, nodes, False, rng)


def triangles(nodes, weighted=False, seed=0):
    """Many tiny components."""
    rng = np.random.default_rng(seed) if weighted else None
    sources = np.arange(nodes - nodes % 3)
    return _matrix(sources, sources - sources % 3 + (sources + 1) % 3, nodes, False, rng)
