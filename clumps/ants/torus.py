"""The grid, and agglomerating ants on it: they meet by walking into each other."""

import math
from typing import NamedTuple

import numpy as np

from clumps.ants.loads import SIZE, Loads, Terms, expected_between, may_merge, merge
from clumps.ants.walking import LOOKUPS, STEPS, Walk, look_up, uniform
from clumps.model.arrays import Indices, Rows
from clumps.model.compiled import kernel
from clumps.model.running import SLICE_ARCS

# An ant that turned at every step would keep meeting the same few others.
_TURNING = 0.25
# The pairs that two ants sample, to see whether their loads are worth comparing in full.
_GLANCE = 8


class Torus(NamedTuple):
    """A square grid whose edges wrap round, with at most one thing in a cell."""

    # By column and row, the thing there, or -1.
    cells: Indices
    # Each thing's column and row.
    places: Indices

    @classmethod
    def scattered(cls, count: int, room: float, generator: np.random.Generator) -> "Torus":
        """Things at random, with `room` cells for each."""
        side = max(math.ceil(math.sqrt(room * count)), 3)
        places = np.stack(np.divmod(generator.permutation(side * side)[:count], side), axis=1)
        torus = cls(np.empty((side, side), np.int32), places.astype(np.int32))
        torus.keep(np.arange(count))
        return torus

    def keep(self, things: Indices) -> None:
        """Clear the grid of all but these."""
        self.cells.fill(-1)
        self.cells[tuple(self.places[things].T)] = things


@kernel
def wrapped(coordinate: int, side: int) -> int:
    """Back onto the torus, from at most one side's length off it."""
    return coordinate + side * (int(coordinate < 0) - int(coordinate >= side))


@kernel
def roam(
    pairs: Rows, loads: Loads, torus: Torus, terms: Terms, walk: Walk, stamina: int, ant: int
) -> int:
    """Give ants their turns, from `ant` on for a slice of time, and return who is next.

    An ant walks until it merges, or has spent `stamina` for each node that it carries.
    """
    cells, places, side = torus.cells, torus.places, len(torus.cells)
    stop = walk.tally[STEPS] + walk.tally[LOOKUPS] + SLICE_ARCS // 4
    while ant < len(places) and walk.tally[STEPS] + walk.tally[LOOKUPS] < stop:
        tired = walk.tally[STEPS] + walk.tally[LOOKUPS] + stamina * int(loads.sums[ant, SIZE])
        across = down = 0
        while (
            loads.sums[ant, SIZE] > 0
            and walk.tally[STEPS] + walk.tally[LOOKUPS] < tired
            and walk.tally[STEPS] < walk.max_steps
        ):
            while across == down == 0 or uniform(walk) < _TURNING:
                across, down = int(3 * uniform(walk)) - 1, int(3 * uniform(walk)) - 1
            x, y = places[ant, 0], places[ant, 1]
            next_x, next_y = wrapped(x + across, side), wrapped(y + down, side)
            host = cells[next_x, next_y]
            walk.tally[STEPS] += 1
            if host >= 0:
                gain = _compare(pairs, loads, ant, host, terms, walk)
                if may_merge(loads.sums, ant, host, gain, terms):
                    merge(loads, ant, host, gain, walk)
                    cells[x, y] = -1
                    break
                # They pass each other.
                places[host, 0], places[host, 1] = x, y
            cells[x, y], cells[next_x, next_y] = host, ant
            places[ant, 0], places[ant, 1] = next_x, next_y
        ant += 1
    return ant


@kernel
def _compare(pairs: Rows, loads: Loads, ant: int, host: int, terms: Terms, walk: Walk) -> float:
    """The W between two loads, or 0 if a glance shows it to be too little."""
    if loads.sums[ant, SIZE] > loads.sums[host, SIZE]:
        ant, host = host, ant
    few, many = int(loads.sums[ant, SIZE]), int(loads.sums[host, SIZE])
    node, other = loads.first[ant], loads.first[host]
    size = len(loads.first)
    total = 0.0
    if few * many > _GLANCE and len(pairs.data) == size * (size - 1):
        for _ in range(_GLANCE):
            total += look_up(pairs, node, other)
            node, other = loads.following[node], loads.following[other]
        loads.first[ant], loads.first[host] = node, other
        walk.tally[LOOKUPS] += _GLANCE
        if 2 * total / _GLANCE * few * many < terms.level * expected_between(loads.sums, ant, host):
            return 0.0
        total = 0.0
    for _ in range(few):
        start, end = pairs.indptr[node], pairs.indptr[node + 1]
        if end - start < many:
            for arc in range(start, end):
                total += pairs.data[arc] * (loads.carrier[pairs.indices[arc]] == host)
        else:
            for _ in range(many):
                total += look_up(pairs, node, other)
                other = loads.following[other]
        walk.tally[LOOKUPS] += min(end - start, many)
        node = loads.following[node]
    return 2 * total
