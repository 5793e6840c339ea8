"""Ants on the graph: they step along the arcs out of their loads, in proportion to relevance."""

from typing import NamedTuple

import numpy as np

from clumps.ants.loads import (
    DIVISOR,
    INTO,
    OUT,
    SIZE,
    WITHIN,
    Loads,
    Terms,
    add_sums,
    expected_between,
    may_merge,
    merge,
)
from clumps.ants.walking import LOOKUPS, STEPS, Walk, uniform
from clumps.model.arithmetic import Masses, divisor_between
from clumps.model.arrays import Floats, Indices, Rows
from clumps.model.compiled import kernel
from clumps.model.running import SLICE_ARCS


class Trails(NamedTuple):
    """Where an ant's arcs lead: the `hosts` at their ends, and by host the summed `relevance`."""

    hosts: Indices
    relevance: Floats
    # The running total of the relevance, in the order of `hosts`.
    reach: Floats

    @classmethod
    def of(cls, size: int) -> "Trails":
        return cls(np.empty(size + 1, np.int32), np.zeros(size), np.empty(size))


@kernel
def visit(
    pairs: Rows, loads: Loads, trails: Trails, terms: Terms, walk: Walk, outings: int, ant: int
) -> int:
    """Give ants their turns, from `ant` on for a slice of time, and return who is next."""
    stop = walk.tally[LOOKUPS] + SLICE_ARCS // 4
    while ant < len(loads.first) and walk.tally[LOOKUPS] < stop:
        if loads.sums[ant, SIZE] > 0:
            count, node = 0, loads.first[ant]
            for _ in range(int(loads.sums[ant, SIZE])):
                count = _scent(pairs, loads.carrier, node, trails, count, walk)
                node = loads.following[node]
            host = _best_host(loads.sums, ant, ant, trails, count, terms, walk, outings, 0.0)
            if host >= 0:
                merge(loads, ant, host, 2 * trails.relevance[host], walk)
            _forget(trails, count)
        ant += 1
    return ant


@kernel
def trade(
    pairs: Rows,
    masses: Masses,
    loads: Loads,
    trails: Trails,
    terms: Terms,
    walk: Walk,
    outings: int,
    node: int,
) -> int:
    """Take each node along its own arcs, and hand it to an ant whose load suits it better.

    It leaves the rings out of date. Like `visit`, it returns where to go on.
    """
    sums, offer = loads.sums, len(loads.first)
    stop = walk.tally[LOOKUPS] + SLICE_ARCS // 4
    while node < offer and walk.tally[LOOKUPS] < stop:
        ant, out, into = loads.carrier[node], masses.out[node], masses.into[node]
        count = _scent(pairs, loads.carrier, node, trails, np.int64(0), walk)
        sums[offer, SIZE], sums[offer, OUT], sums[offer, INTO] = 1.0, out, into
        loss = 2 * trails.relevance[ant]
        share = divisor_between(out, into, sums[ant, OUT] - out, sums[ant, INTO] - into)
        worth = loss - terms.level * share
        host = _best_host(sums, offer, ant, trails, count, terms, walk, outings, worth)
        if host >= 0:
            add_sums(sums, offer, host, 2 * trails.relevance[host])
            for column in range(WITHIN):
                sums[ant, column] -= sums[offer, column]
            sums[ant, WITHIN] -= loss
            sums[ant, DIVISOR] -= share
            loads.carrier[node] = host
        _forget(trails, count)
        node += 1
    return node


@kernel
def _scent(pairs: Rows, carrier: Indices, node: int, trails: Trails, count: int, walk: Walk) -> int:
    """Add a node's arcs to the `count` trails known, and return their new number."""
    for arc in range(np.uint32(pairs.indptr[node]), np.uint32(pairs.indptr[node + 1])):
        host = np.uint32(carrier[np.uint32(pairs.indices[arc])])
        trails.hosts[np.uint32(count)] = host
        count += trails.relevance[host] == 0
        trails.relevance[host] += pairs.data[arc]
    walk.tally[LOOKUPS] += pairs.indptr[node + 1] - pairs.indptr[node]
    return count


@kernel
def _forget(trails: Trails, count: int) -> None:
    for trail in range(count):
        trails.relevance[np.uint32(trails.hosts[trail])] = 0.0


@kernel
def _best_host(
    sums: Floats,
    parcel: int,
    home: int,
    trails: Trails,
    count: int,
    terms: Terms,
    walk: Walk,
    outings: int,
    worth: float,
) -> int:
    """Of the ants met on some outings, the one that most wants the parcel, or -1.

    A host must offer more than the parcel is `worth` at home.
    """
    total = 0.0
    for trail in range(count):
        host = trails.hosts[trail]
        total += trails.relevance[np.uint32(host)] * (host != home)
        trails.reach[trail] = total
    if total == 0:
        return -1
    best, best_appeal = -1, -np.inf
    for outing in range(min(outings, count, walk.max_steps - walk.tally[STEPS])):
        trail = outing
        if count > outings:
            trail, span, aim = 0, count, uniform(walk) * total
            while span > 1:
                half = span >> 1
                trail += half * (trails.reach[np.uint32(trail + half - 1)] <= aim)
                span -= half
        host = trails.hosts[np.uint32(trail)]
        if host == home:
            continue
        walk.tally[STEPS] += 1
        gain, expected = 2 * trails.relevance[np.uint32(host)], expected_between(sums, parcel, host)
        appeal = gain - terms.level * expected
        if appeal >= worth:
            if parcel == home:
                appeal = gain / expected
            if appeal > best_appeal and may_merge(sums, parcel, host, gain, terms):
                best, best_appeal = host, appeal
    return best
