"""The life of one colony: choosy at first, then ever less so, until no merge is left."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from clumps.ants.loads import SIZE, Loads, Terms, sound_loads, thread_rings, yardstick
from clumps.ants.result import Frame, Recorder, without_loners
from clumps.ants.torus import Memory, Torus, roam, stamina_for
from clumps.ants.trails import Trails, trade, visit
from clumps.ants.walking import STEPS, Walk
from clumps.model.arithmetic import Masses, divisors_between
from clumps.model.arrays import Indices, Longs, Rows
from clumps.model.graph import RelevanceGraph
from clumps.model.rule import Rule

# Ants that trade can mend an early mistake, so they may lower the level in fewer rounds.
# Their count is odd, so that they trade at the last level before they merge at it.
_LEVELS_TRADING, _LEVELS_MERGING = 13, 16
# Trade goes on at the last level for these rounds, or until this share of the nodes or less move.
_LAST_TRADES, _CALM_SHARE = 11, 0.01
# The steps of an ant's turn on the graph. More gain next to nothing.
_OUTINGS = 8
# Cells for each ant on the grid: at the start, every other step is a meeting.
_ROOM = 2
# On the grid no ant is sure to meet any other, so a run ends after this many rounds in which
# at most this share of the ants merge.
_PATIENCE, _TRICKLE = 3, 0.001
# Enough to double every load until one holds all; only a load that creeps needs more.
_LAST_ROUNDS = 64
# Arcs looked at to find the first level.
_SAMPLE = 1024


class Setting(NamedTuple):
    """What all the colonies of a call have in common."""

    graph: RelevanceGraph
    rule: Rule
    grid: bool
    trading: bool
    max_steps: int | None


class Colony:
    """One run. While they are choosy its ants follow `pairs`: the graph's own, or weaker ones."""

    def __init__(
        self, setting: Setting, pairs: Rows, generator: np.random.Generator, trace: bool | int
    ) -> None:
        self.setting, self.pairs = setting, pairs
        graph = setting.graph
        self.walk = Walk.of(generator, setting.max_steps)
        self.recorder = Recorder(trace)
        self.stopped = "round limit"
        per, self.floor = yardstick(setting.rule)
        self.masses = graph.masses(per)
        self.torus = Torus.scattered(len(graph), _ROOM, generator) if setting.grid else None
        self._take_up(np.arange(len(graph), dtype=np.int32))

    def frame(self) -> Frame:
        carrier = self.loads.carrier
        positions = self.torus.places[carrier] if self.torus else None
        return Frame(int(self.walk.tally[STEPS]), without_loners(carrier), positions)

    def live(self) -> tuple[Indices, Longs, str]:
        """Run to the end. Gives each node's ant, the tally of the walk, and why it stopped."""
        graph, rule = self.setting.graph, self.setting.rule
        trading = self.setting.trading and not self.torus
        count = _LEVELS_TRADING if trading else _LEVELS_MERGING
        levels = _falling_levels(self.pairs, self.masses, self.floor, count)
        for turn, level in enumerate(levels + [self.floor] * _LAST_TRADES * trading):
            self.recorder.offer(self.frame)
            terms, changes = Terms.of(rule, level), self.walk.changes
            # A round of merging costs two of trading, and does less: at the end, far less.
            merging = not trading or turn % (2 if turn < count else 4) == 1
            if merging:
                self._merge(terms, _OUTINGS)
            if trading:
                self._trade(terms)
            calm = self.walk.changes - changes <= _CALM_SHARE * len(graph)
            if calm and turn >= count:
                break
        if trading or rule.per == "node" or self.pairs is not graph.pairs:
            self.pairs = graph.pairs
            self._take_up(sound_loads(graph, rule, self.loads.carrier))
        self._settle()
        return self.loads.carrier, self.walk.tally, self.stopped

    def _settle(self) -> None:
        """Merge by the rule alone, which keeps every load connected and at the threshold."""
        terms, quiet = Terms.of(self.setting.rule), 0
        for _ in range(_LAST_ROUNDS):
            self.recorder.offer(self.frame)
            changes, ants = self.walk.changes, np.count_nonzero(self.loads.sums[:-1, SIZE])
            self._merge(terms, self.pairs.size)
            merges = self.walk.changes - changes
            quiet = quiet + 1 if merges <= _TRICKLE * ants else 0
            if self.walk.exhausted:
                self.stopped = "step limit"
            elif merges == 0 and (not self.torus or ants == 1 or not len(self.pairs.data)):
                self.stopped = "settled"
            elif self.torus and quiet == _PATIENCE:
                self.stopped = "no progress"
            else:
                continue
            return

    def _take_up(self, carrier: Indices) -> None:
        self.loads = Loads.of(self.pairs, self.masses, carrier)
        if self.torus:
            self.torus.keep(np.flatnonzero(self.loads.sums[:, SIZE]))
            self.memory = Memory.blank()
        else:
            self.trails = Trails.of(self.pairs.size)

    def _merge(self, terms: Terms, outings: int) -> None:
        state = self.pairs, self.loads, terms, self.walk
        if self.torus:
            stamina = stamina_for(self.setting.graph)
            self._round(partial(roam, *state, self.torus, self.memory, stamina))
        else:
            self._round(partial(visit, *state, self.trails, outings))

    def _trade(self, terms: Terms) -> None:
        state = self.pairs, self.loads, terms, self.walk
        self._round(partial(trade, *state, self.trails, self.masses, _OUTINGS))
        thread_rings(self.loads)

    def _round(self, turns: Callable[[int], int]) -> None:
        done = 0
        while done < self.pairs.size and len(self.pairs.data) and not self.walk.exhausted:
            done = turns(done)


def _falling_levels(pairs: Rows, masses: Masses, floor: float, count: int) -> list[float]:
    """Equal ratios down to the floor, from a level that about one arc of each node reaches."""
    arc_count = len(pairs.data)
    if not arc_count:
        return []
    # The golden ratio spreads a sample without falling into step with rows of one length.
    arcs = (np.arange(_SAMPLE) * 0.6180339887498949 % 1 * arc_count).astype(np.int32)
    sources, targets = np.searchsorted(pairs.indptr, arcs, "right") - 1, pairs.indices[arcs]
    out, into, _ = masses
    with np.errstate(all="ignore"):
        divisors = divisors_between(out[sources], into[sources], out[targets], into[targets])
        ratios = 2 * pairs.data[arcs] / divisors
    top = np.sort(ratios)[-1 - _SAMPLE * pairs.size // (arc_count + pairs.size)]
    top, falls = float(np.clip(top, floor, np.finfo(float).max)), np.linspace(0, 1, count).tolist()
    return [max(top ** (1 - fall) * floor**fall, floor) for fall in falls]
