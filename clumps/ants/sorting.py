"""Sorting ants: they pick nodes up where they fit badly, and drop them where they fit well."""

from typing import NamedTuple

import numpy as np

from clumps.ants.result import AntClumping, Frame, Recorder, without_loners
from clumps.ants.torus import Torus, wrapped
from clumps.ants.walking import LOOKUPS, STEPS, Seed, Walk, generators, look_up, uniform
from clumps.model.arrays import Floats, Indices, Rows
from clumps.model.compiled import kernel
from clumps.model.foreign import GraphLike, as_graph
from clumps.model.grouping import root_of, roots_of
from clumps.model.running import SLICE_ARCS, progress

K1, K2 = 0.1, 0.3
ROOM = 8
ANTS = 10
STEPS_PER_NODE = 4000
STAGES = 50
RADII = (1, 3)
BASE = 0.3
STRIDE = 0.5
JOIN = 1


class Likeness(NamedTuple):
    """How a node judges another: (relevance - `neutral`) x `scale`, which is 1 for a close one."""

    neutral: Floats
    scale: Floats


class Habits(NamedTuple):
    k1: float
    k2: float
    radius: int
    stride: int
    complexity_seeking: bool


def ant_sorting(
    graph: GraphLike,
    complexity_seeking: bool = False,
    rng: Seed = 0,
    *,
    max_steps: int | None = None,
    trace: bool | int = False,
) -> AntClumping:
    """Clump by ants that pick up and drop nodes on a grid."""
    graph = as_graph(graph)
    pairs, size = graph.pairs, len(graph)
    generator = generators(rng, 1)[0]
    walk = Walk.of(generator, STEPS_PER_NODE * size if max_steps is None else max_steps)
    recorder = Recorder(trace)
    torus = Torus.scattered(size, ROOM, generator)
    side = len(torus.cells)
    likeness = _likeness(pairs)
    ants = generator.integers(side, size=(min(ANTS, size // 10 + 1), 3), dtype=np.int32)
    ants[:, 2] = -1

    def frame() -> Frame:
        parent = np.arange(size, dtype=np.int32)
        _join_heaps(pairs, likeness, torus, JOIN, parent)
        return Frame(int(walk.tally[STEPS]), without_loners(roots_of(parent)), torus.places.copy())

    with progress("sorting", walk.max_steps) as advance:
        for stage in range(STAGES):
            recorder.offer(frame)
            radius = min(RADII[0] + (RADII[1] - RADII[0] + 1) * stage // STAGES, (side - 1) // 2)
            habits = Habits(K1, K2, radius, max(1, int(side * STRIDE)), bool(complexity_seeking))
            end = walk.max_steps * (stage + 1) // STAGES
            while (steps := min(end - int(walk.tally[STEPS]), SLICE_ARCS // 8)) > 0:
                _sort(pairs, likeness, torus, ants, habits, walk, steps)
                advance(steps)
    for node in ants[ants[:, 2] >= 0, 2]:
        free = np.argwhere(torus.cells < 0)
        torus.places[node] = free[np.abs(free - torus.places[node]).sum(axis=1).argmin()]
        torus.cells[tuple(torus.places[node])] = node
    last = frame()
    return AntClumping(
        graph,
        last.labels,
        steps=last.step,
        lookups=int(walk.tally[LOOKUPS]),
        stopped="step limit",
        positions=last.positions,
        grid_size=side,
        trace=recorder.ending_with(last),
    )


def _likeness(pairs: Rows) -> Likeness:
    size, sources = pairs.size, pairs.sources()
    mean = np.bincount(sources, pairs.data, size) / max(size - 1, 1)
    top = np.zeros(size)
    np.maximum.at(top, sources, pairs.data)
    neutral = mean + BASE * (top - mean)
    return Likeness(neutral, 1 / np.maximum(top - neutral, 1e-300))


@kernel
def _sort(
    pairs: Rows,
    likeness: Likeness,
    torus: Torus,
    ants: Indices,
    habits: Habits,
    walk: Walk,
    steps: int,
) -> None:
    cells, side = torus.cells, len(torus.cells)
    span = 2 * habits.stride + 1
    ant = 0
    for _ in range(steps):
        ant = ant + 1 if ant + 1 < len(ants) else 0
        x = wrapped(ants[ant, 0] + int(span * uniform(walk)) - habits.stride, side)
        y = wrapped(ants[ant, 1] + int(span * uniform(walk)) - habits.stride, side)
        ants[ant, 0], ants[ant, 1] = x, y
        held, lying = ants[ant, 2], cells[x, y]
        if (held >= 0) == (lying >= 0):
            continue
        if habits.complexity_seeking and _is_uniform(cells, x, y):
            continue
        node = max(held, lying)
        fit = _fit(pairs, likeness, cells, node, x, y, habits.radius, walk)
        odds = fit / (habits.k2 + fit) if held >= 0 else habits.k1 / (habits.k1 + fit)
        if uniform(walk) < odds * odds:
            ants[ant, 2], cells[x, y] = lying, held
            torus.places[node, 0], torus.places[node, 1] = x, y
    walk.tally[STEPS] += steps


@kernel
def _is_uniform(cells: Indices, x: int, y: int) -> bool:
    full = 0
    for across in range(-1, 2):
        for down in range(-1, 2):
            full += cells[wrapped(x + across, len(cells)), wrapped(y + down, len(cells))] >= 0
    return full == 0 or full == 9


@kernel
def _fit(
    pairs: Rows,
    likeness: Likeness,
    cells: Indices,
    node: int,
    x: int,
    y: int,
    radius: int,
    walk: Walk,
) -> float:
    total, seen = 0.0, 0
    for across in range(-radius, radius + 1):
        column = wrapped(x + across, len(cells))
        for down in range(-radius, radius + 1):
            other = cells[column, wrapped(y + down, len(cells))]
            if other >= 0 and other != node:
                total += look_up(pairs, node, other)
                seen += 1
    walk.tally[LOOKUPS] += seen
    alike = (total - seen * likeness.neutral[node]) * likeness.scale[node]
    return max(0.0, float(alike) / ((2 * radius + 1) ** 2 - 1))


@kernel
def _join_heaps(pairs: Rows, likeness: Likeness, torus: Torus, reach: int, parent: Indices) -> None:
    side = len(torus.cells)
    for node in range(len(parent)):
        x, y = torus.places[node, 0], torus.places[node, 1]
        for across in range(-reach, reach + 1):
            for down in range(-reach, reach + 1):
                other = torus.cells[wrapped(x + across, side), wrapped(y + down, side)]
                if 0 <= other < node and look_up(pairs, node, other) > max(
                    likeness.neutral[node], likeness.neutral[other]
                ):
                    parent[root_of(parent, other)] = root_of(parent, node)
