"""Choosing a threshold from the data: sweep the thresholds, and take the clearest partition."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clumps.growth.moves import Level, move_nodes
from clumps.growth.search import (
    FEW_ARCS,
    coarsened,
    finest_level,
    merge_upward,
    partition,
    visiting_order,
)
from clumps.model.arithmetic import TOLERANCE, divisor_between, within_groups
from clumps.model.arrays import Floats, Indices
from clumps.model.compiled import kernel
from clumps.model.errors import check_choice
from clumps.model.foreign import GraphLike, as_graph
from clumps.model.graph import RelevanceGraph
from clumps.model.grouping import renumbered
from clumps.model.rule import DIVISORS, Rule
from clumps.model.running import progress

# The sweep runs from a threshold that suits groups of about this size ...
_SMALL_GROUP = 32
# ... to this many steps below chance, each step at most half an octave.
_STEPS_BELOW_CHANCE = 10
_STEP = math.sqrt(2)
# Thresholds far from chance must earn it: a score is divided by (the factor between the two) to
# this power. The factor stops counting at the cap, since large graphs need large thresholds.
_DOUBT, _DOUBT_CAP = 0.2, 8
# Overlapping clumps per pair must be this dense in fairly weak arcs (the lower quartile): a
# triangle of them passes, and a path, at 2/3, does not.
_DENSE = 0.75


class _Trial(NamedTuple):
    """A partition of the sweep."""

    threshold: float
    # The share of all relevance that lies inside its groups, less the share expected by chance.
    excess: float
    # The share of its gain in log-likelihood that is left after the cost of writing it down.
    profit: float
    # The variation of information from the partition before, in nats for each step between them.
    change: float


def choose_rule(graph: GraphLike, per: str = "chance", overlap: bool = False) -> Rule:
    """A member rule with a threshold taken from the data.

    The graph is partitioned at a range of thresholds. The one chosen keeps most relevance inside
    its groups, beyond chance, while changing least when the threshold does. If no partition is
    worth the cost of writing it down, the threshold is chance. Scaling the weights scales
    the threshold per pair or node, and leaves it as it is per chance.

    >>> import networkx as nx
    >>> choose_rule(nx.barbell_graph(5, 0))
    Rule(threshold=1.0, per='chance', admit='member', overlap=False)
    """
    graph = as_graph(graph)
    check_choice("per", per, DIVISORS)
    weights = graph.pairs.data
    if not len(weights):
        threshold = 1.0
    elif per == "node":
        # Per node there is no chance level: ask of each member what the default clumps have.
        labels = partition(graph, _clearest_threshold(graph, "chance"))
        within = within_groups(graph.pairs, labels, len(graph)).sum()
        threshold = (within or weights.sum()) / np.count_nonzero(np.diff(graph.pairs.indptr))
    else:
        threshold = _clearest_threshold(graph, per)
        if per == "pair" and overlap:
            threshold = max(threshold, _DENSE * float(np.quantile(weights, 0.25)))
    return Rule(threshold, per, "member", overlap)


def _clearest_threshold(graph: RelevanceGraph, per: str) -> float:
    sweep = _Sweep(graph, per)
    trials = list(sweep)
    changes = [trial.change for trial in trials]
    changes = [changes[min(1, len(trials) - 1)], *changes[1:], changes[-1]]
    best, best_score = sweep.chance, -math.inf
    for place, trial in enumerate(trials):
        if trial.profit > TOLERANCE:
            distance = min(abs(math.log(trial.threshold / sweep.chance)), math.log(_DOUBT_CAP))
            instability = changes[place] + changes[place + 1]
            score = (
                math.log(trial.excess * math.sqrt(trial.profit)) - instability - _DOUBT * distance
            )
            # A partition found twice must not win on the rounding of its logs.
            if score > best_score + math.sqrt(TOLERANCE):
                best, best_score = trial.threshold, score
    return best


class _Sweep:
    """Partitions from a high threshold to a low one.

    While the graph is large, each step contracts it, so the whole sweep costs a few searches.
    Once it is small, the searches are independent, and their disagreement counts as change.
    """

    def __init__(self, graph: RelevanceGraph, per: str) -> None:
        self._level = level = finest_level(graph, per)
        self._total = graph.strengths[2]
        # Each of the level's nodes holds this many of the graph's, leaving out those with no arc.
        self._held = (np.diff(level.rows.indptr) > 0).astype(np.float64)
        self._nodes = float(self._held.sum())
        self._own_divisor = float((level.out * level.into).sum())
        self._whole_divisor = float(level.out.sum() * level.into.sum()) - self._own_divisor
        self.chance = 1.0 if per == "chance" else self._total / self._whole_divisor
        # The variance of a pair's relevance as a multiple of chance: small if all pairs are linked.
        variance = max(_mean_association(level, self._total) / self.chance - 1, 1e-3)
        self._step = min(_STEP, 1 + math.sqrt(variance) / 4)
        self._top = min(max(self._nodes / _SMALL_GROUP, 4), (1 + math.sqrt(variance)) ** 2)
        # Weights with little noise are worth more than one observation each.
        self._observations = max(len(level.rows.data), self._nodes**2 / variance) / 2

    def __iter__(self) -> Iterator[_Trial]:
        rng = np.random.default_rng(0)
        level, held, before = self._level, self._held, None
        power = math.ceil(math.log(self._top, self._step) - 1e-7)
        stride = 1
        with progress("choosing a threshold", power + _STEPS_BELOW_CHANCE + 1) as advance:
            while power >= -_STEPS_BELOW_CHANCE:
                threshold = self._threshold(power)
                labels = np.arange(len(held), dtype=np.int32)
                is_large = len(level.rows.data) > FEW_ARCS
                if is_large:
                    move_nodes(level, labels, threshold, visiting_order(len(held), None))
                else:
                    labels = merge_upward(level, labels, threshold, rng, split=True)
                labels, count = renumbered(labels)
                shares = level.out / (2 * level.out.sum()) + level.into / (2 * level.into.sum())
                entropy = _entropy(np.bincount(labels, shares))
                change = 0.0
                if before is not None:
                    joint = shares if before[0] is None else _joint(shares, labels, before[0])
                    change = (2 * _entropy(joint) - entropy - before[1]) / stride
                inside = within_groups(level.rows, labels, count).sum() / self._total
                sizes = np.bincount(labels, held)
                trial = _Trial(threshold, *self._merit(level, labels, inside, sizes), change)
                yield trial
                if inside > 1 - TOLERANCE:
                    # The groups are the components, at every lower threshold too.
                    yield trial._replace(threshold=self._threshold(min(power - 1, 0)), change=0.0)
                    return
                before = (None if is_large else labels), entropy
                if is_large:
                    level, held = coarsened(level, labels, count), sizes
                stride = 2 if is_large and power > 1 else 1
                power -= stride
                advance(stride)

    def _threshold(self, power: int) -> float:
        return self.chance * float(f"{self._step**power:.3g}")

    def _merit(
        self, level: Level, labels: Indices, inside: float, sizes: Floats
    ) -> tuple[float, float]:
        divisor = (np.bincount(labels, level.out) * np.bincount(labels, level.into)).sum()
        expected = (divisor - self._own_divisor) / (self._whole_divisor or 1)
        if not TOLERANCE < expected < inside - TOLERANCE:
            return 0.0, 0.0
        outside = max(1 - inside, TOLERANCE)
        # The gain in log-likelihood of a planted partition, for each observation.
        gain = inside * math.log(inside / expected) + outside * math.log(outside / (1 - expected))
        cost = self._nodes * _entropy(sizes) / self._observations
        return inside - expected, 1 - cost / gain if gain > cost else 0.0


def _entropy(amounts: Floats) -> float:
    shares = amounts[amounts > 0] / amounts.sum()
    return float(-(shares * np.log(shares)).sum())


def _joint(shares: Floats, labels: Indices, others: Indices) -> Floats:
    """The share in each cell of two partitions laid over one another."""
    cells = labels.astype(np.int64) * len(labels) + others
    return np.bincount(np.searchsorted(np.sort(cells), cells), shares).astype(np.float64)


@kernel
def _mean_association(level: Level, total: float) -> float:
    """The clumpiness of a pair, averaged over the relevance."""
    indptr, indices, data = level.rows
    mean = 0.0
    for node in range(len(indptr) - 1):
        for arc in range(np.uint32(indptr[node]), np.uint32(indptr[node + 1])):
            other = np.uint32(indices[arc])
            divisor = divisor_between(
                level.out[node], level.into[node], level.out[other], level.into[other]
            )
            if divisor > 0:
                mean += (data[arc] / total) * (2 * data[arc] / divisor)
    return mean
