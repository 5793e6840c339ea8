"""What several colonies agree on, and how sure that makes each assignment."""

import numpy as np

from clumps.model.arrays import Floats, Indices, Rows
from clumps.model.grouping import connected_parts

AGREED = 0.75


def agreement(pairs: Rows, carriers: list[Indices]) -> Floats:
    """For each arc, the share of colonies in which one ant carries both its ends."""
    together, degrees = np.zeros(len(pairs.data), np.int32), np.diff(pairs.indptr)
    for carrier in carriers:
        together += np.repeat(carrier, degrees) == carrier.take(pairs.indices)
    return together / len(carriers)


def agreed_loads(pairs: Rows, carriers: list[Indices], shares: Floats) -> Indices:
    return connected_parts(pairs.where(shares >= AGREED), carriers[0])


def confidence(pairs: Rows, carrier: Indices, shares: Floats) -> Floats:
    sources = pairs.sources()
    kept = pairs.data * shares
    inside = np.bincount(sources, kept * (carrier[sources] == carrier[pairs.indices]), pairs.size)
    total = np.bincount(sources, kept, pairs.size)
    return np.divide(inside, total, out=np.ones(pairs.size), where=total > 0)
