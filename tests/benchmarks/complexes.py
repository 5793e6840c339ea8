"""The yeast interaction networks, their reference complexes, and the composite score."""

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

import clumps


def networks(data):
    """Name, graph, and the MIPS and SGD complexes cut down to the graph's proteins."""
    for name in ("collins", "krogan_core", "biogrid"):
        graph = clumps.read(data / "complexes" / f"{name}.abc.gz")
        files = [data / "complexes" / f"{reference}.txt" for reference in ("mips", "sgd")]
        yield name, graph, [_complexes(path, graph) for path in files]


def _complexes(path, graph):
    listed = [set(line.split()) for line in path.read_text().splitlines()]
    present = [({name for name in whole if name in graph}, whole) for whole in listed]
    kept = [part for part, whole in present if max(3, len(whole) / 2) <= len(part) <= 100]
    return clumps.Clumping.from_groups(graph, kept)


def _incidence(clumping):
    parts = np.ones(len(clumping.members)), clumping.members, clumping.offsets
    return sparse.csr_array(parts, shape=(len(clumping), len(clumping.graph)))


def composite(found, complexes):
    """Share matched + accuracy + maximum matching ratio (Nepusz, Yu and Paccanaro 2012)."""
    large = found.sizes >= 3
    common = (_incidence(complexes) @ _incidence(found)[large].T).toarray()
    overlap = common**2 / np.outer(complexes.sizes, found.sizes[large])
    sensitivity = common.max(axis=1).sum() / complexes.sizes.sum()
    precision = common.max(axis=0).sum() / common.sum()
    weights = np.where(overlap > 0.2, overlap, 0)
    matching = weights[linear_sum_assignment(weights, maximize=True)].sum() / len(complexes)
    return (overlap.max(axis=1) > 0.25).mean() + np.sqrt(sensitivity * precision) + matching
