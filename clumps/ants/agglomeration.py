"""Agglomerative ants: each starts with one node, and ants that meet may merge their loads."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np

from clumps.ants.colony import Colony
from clumps.ants.consensus import agreed_loads, agreement, confidence
from clumps.ants.result import AntClumping
from clumps.ants.walking import LOOKUPS, STEPS, Seed, generators
from clumps.model.errors import check_choice, whole_number
from clumps.model.foreign import GraphLike, as_graph
from clumps.model.rule import Rule, as_rule
from clumps.model.running import in_threads, progress, worker_count

WORKSPACES = ("graph", "grid")
# How long a colony keeps its thread, and so how long Ctrl-C may wait.
_SHIFT_SECONDS = 0.2


def ant_agglomeration(
    graph: GraphLike,
    rule: Rule | float | None = None,
    workspace: str = "graph",
    colonies: int = 1,
    rng: Seed = 0,
    *,
    trading: bool = True,
    max_steps: int | None = None,
    trace: bool | int = False,
    workers: int | None = None,
) -> AntClumping:
    """Clump by ants that meet and merge their loads."""
    graph = as_graph(graph)
    check_choice("workspace", workspace, WORKSPACES)
    colonies, threads = whole_number("colonies", colonies), worker_count(workers)
    streams = generators(rng, colonies + 1)
    if rule is None:
        from clumps.growth.choice import choose_rule

        rule = choose_rule(graph)
    rule = as_rule(rule)
    found = partial(
        Colony, graph, rule, grid=workspace == "grid", trading=trading, max_steps=max_steps
    )
    alone = np.arange(len(graph), dtype=np.int32)
    carriers, tally = [], np.zeros(3, np.int64)
    traced = found(alone, streams[0], trace=trace)
    with progress("colonies", colonies) as advance:
        for start in range(0, colonies, threads):
            batch = [
                found(alone, streams[i], trace=False) if i else traced
                for i in range(start, min(start + threads, colonies))
            ]
            _run(batch)
            carriers += [colony.loads.carrier for colony in batch]
            tally += sum(colony.walk.tally for colony in batch)
            advance(len(batch))
    last, sureness = traced, None
    if colonies > 1:
        shares = agreement(graph.pairs, carriers)
        last = found(agreed_loads(graph.pairs, carriers, shares), streams[-1], trace=False)
        _run([last])
        tally += last.walk.tally
        sureness = confidence(graph.pairs, last.loads.carrier, shares)
    end = last.frame()._replace(step=int(tally[STEPS]))
    return AntClumping(
        graph,
        end.labels,
        rule,
        steps=end.step,
        lookups=int(tally[LOOKUPS]),
        stopped=last.stopped,
        confidence=sureness,
        positions=end.positions,
        grid_size=len(last.torus.cells) if last.torus else None,
        trace=traced.recorder.ending_with(end),
    )


def _run(colonies: list[Colony]) -> None:
    """Run colonies side by side, a thread each."""
    lives = [colony.live() for colony in colonies]
    while lives:
        going = list(in_threads(_work_a_shift, lives, len(lives)))
        lives = [life for life, goes_on in zip(lives, going, strict=True) if goes_on]


def _work_a_shift(life: Iterator[None]) -> bool:
    """Whether there is more to do."""
    end = time.monotonic() + _SHIFT_SECONDS
    return any(time.monotonic() > end for _ in life)
