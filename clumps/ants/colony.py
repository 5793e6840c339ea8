"""The life of one colony: choosy at first, then ever less so, until no merge is left."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from clumps.ants.loads import SIZE, Loads, Terms, sound_loads, thread_rings
from clumps.ants.result import Frame, Recorder, without_loners
from clumps.ants.torus import Torus, roam
from clumps.ants.trails import Trails, trade, visit
from clumps.ants.walking import MERGES, STEPS, Walk
from clumps.model.arrays import Floats, Indices
from clumps.model.graph import RelevanceGraph
from clumps.model.rule import Rule

LEVELS = 12
GRID_LEVELS = 32
HOLD = 2
OUTINGS = 4
TRADE_OUTINGS = 4
QUANTILE = 0.9
STAMINA = 16
ROOM = 2
PATIENCE = 4
LAST_ROUNDS = 64
SAMPLE = 1024


class Colony:
    """Ants on the graph, who start with the loads of `carrier`."""

    def __init__(
        self,
        graph: RelevanceGraph,
        rule: Rule,
        carrier: Indices,
        generator: np.random.Generator,
        *,
        grid: bool,
        trading: bool,
        max_steps: int | None,
        trace: bool | int,
    ) -> None:
        self.graph, self.rule, self.trading = graph, rule, trading
        self.walk = Walk.of(generator, max_steps)
        self.recorder = Recorder(trace)
        self.stopped = "round limit"
        # Per node there is no divisor between two loads, so chance says which merges come first.
        self.masses = graph.masses("chance" if rule.per == "node" else rule.per)
        self.trails = Trails.of(len(graph))
        self.torus = Torus.scattered(len(graph), ROOM, generator) if grid else None
        self._take_up(carrier)

    def frame(self) -> Frame:
        carrier = self.loads.carrier
        positions = self.torus.places[carrier] if self.torus else None
        return Frame(int(self.walk.tally[STEPS]), without_loners(carrier), positions)

    def live(self) -> Iterator[None]:
        """Run to the end, pausing after each slice of work."""
        for level in self._levels():
            self.recorder.offer(self.frame)
            terms = Terms.of(self.rule, level)
            yield from self._meet(terms, OUTINGS)
            if self.trading and not self.torus:
                state = self.graph.pairs, self.masses, self.loads, self.trails, terms, self.walk
                yield from self._round(partial(trade, *state, TRADE_OUTINGS))
                thread_rings(self.loads)
        carrier = sound_loads(self.graph, self.rule, self.loads.carrier)
        yield
        self._take_up(carrier)
        quiet = 0
        for _ in range(LAST_ROUNDS):
            self.recorder.offer(self.frame)
            merges = self.walk.tally[MERGES]
            level = (
                self.rule.threshold
                if self.rule.admit == "member" and self.rule.per != "node"
                else 0
            )
            yield from self._meet(Terms.of(self.rule, level), len(self.graph))
            quiet = quiet + 1 if self.walk.tally[MERGES] == merges else 0
            if self.walk.exhausted:
                self.stopped = "step limit"
                return
            if quiet == (PATIENCE if self.torus else 1):
                self.stopped = "no progress" if self.torus else "settled"
                return

    def _take_up(self, carrier: Indices) -> None:
        self.loads = Loads.of(self.graph.pairs, self.masses, carrier)
        if self.torus:
            self.torus.keep(np.flatnonzero(self.loads.sums[:, SIZE]))

    def _meet(self, terms: Terms, outings: int) -> Iterator[None]:
        pairs = self.graph.pairs
        if self.torus:
            size = pairs.size
            stamina = max(
                STAMINA,
                min(STAMINA * size * size // (len(pairs.data) + 1), (1 << 21) // max(size, 1)),
            )
            return self._round(
                partial(roam, pairs, self.loads, self.torus, terms, self.walk, stamina)
            )
        return self._round(
            partial(visit, pairs, self.loads, self.trails, terms, self.walk, outings)
        )

    def _round(self, turns: Callable[[int], int]) -> Iterator[None]:
        done = 0
        while done < len(self.graph) and not self.walk.exhausted:
            done = turns(done)
            yield

    def _levels(self) -> Floats:
        pairs, (out, into, _) = self.graph.pairs, self.masses
        if not len(pairs.data):
            return np.empty(0)
        arcs = np.linspace(0, len(pairs.data) - 1, SAMPLE).astype(np.int32)
        sources, targets = np.searchsorted(pairs.indptr, arcs, "right") - 1, pairs.indices[arcs]
        ratios = (
            2 * pairs.data[arcs] / (out[sources] * into[targets] + out[targets] * into[sources])
        )
        floor = 1.0 if self.rule.per == "node" else self.rule.threshold
        top = max(np.sort(ratios)[int(QUANTILE * (SAMPLE - 1))], floor)
        levels = np.geomspace(top, floor, GRID_LEVELS if self.torus else LEVELS)
        return np.append(levels, [floor] * HOLD)
