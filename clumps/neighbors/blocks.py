"""Groups in a network of links: the level that describes the links most briefly.

The model is the degree-corrected planted partition. Knowing the groups saves some nats in writing
down the links, and writing down the groups costs some.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from clumps.model.arrays import Floats, Indices, Rows
from clumps.model.grouping import contract
from clumps.neighbors.borders import mended
from clumps.neighbors.findings import Finding, leading
from clumps.neighbors.ladder import Ladder

# A group this many times smaller than that of the median node is a stray.
_STRAY_RATIO = 10
_SWEEPS = 4
# Groups that do not pay for themselves are believed if they beat shuffled copies of the graph by
# this many standard deviations. That is tried where it is quick.
_DEVIATIONS = 4
_SHUFFLES = 12
_MOST_SHUFFLED_ARCS = 50_000
# Groups with this share of the weight, and of their possible links, need no statistics.
_EVIDENT = 0.8


class _Levels(NamedTuple):
    """Cells, their linkage, and four figures for each of its levels."""

    cells: Indices
    ladder: Ladder
    inside: Floats
    modularity: Floats
    saving: Floats
    cost: Floats


def tempered(pairs: Rows) -> Rows:
    """The square roots of the weights, so that a few heavy links do not decide alone."""
    if pairs.data.min() == pairs.data.max() == 1:
        return pairs
    return Rows.of(pairs.indptr, pairs.indices, np.sqrt(pairs.data) / np.sqrt(pairs.data.max()))


def find_blocks(pairs: Rows, ladder: Ladder) -> Finding:
    """The groups that save the most, or else those that chance does not explain, or else none."""
    levels = _mended_levels(pairs, ladder)
    ratios = levels.saving / np.maximum(levels.cost, 1)
    best = int(np.argmax(levels.saving - levels.cost))
    scores = ratios
    if ratios[best] <= 1 or levels.modularity[best] < levels.modularity.max() / 2:
        best = int(np.argmax(levels.modularity))
        scores = ratios * max(_surprise(pairs, levels, best) / max(ratios[best], 1e-9), 1)
    labels = mended(pairs, levels.ladder.labels_after(best)[levels.cells])
    sizes = np.bincount(labels)[labels]
    typical = np.median(sizes[np.diff(pairs.indptr) > 0])
    least = max(typical / _STRAY_RATIO, min(typical, 3))
    counts = levels.ladder.counts(least)
    # Against the chosen level, by what is left of its saving once the extra cost is paid.
    net = levels.saving - levels.cost
    shares = 1 - np.abs(net[best] - net) / max(levels.saving[best], 1e-9)
    rivals = leading(counts, scores[best] * shares, most=64)
    if scores[best] <= 1:
        return Finding(np.zeros_like(labels), np.inf, rivals)
    return Finding(np.where(sizes >= least, labels, np.int32(-1)), scores[best], rivals)


def _mended_levels(pairs: Rows, ladder: Ladder) -> _Levels:
    """Cut the tree a little too fine, mend the borders, and link the resulting cells afresh."""
    # Unequal weights hold less information than as many equal ones.
    total = pairs.data.sum()
    links = total**2 / np.einsum("i,i", pairs.data, pairs.data) / 2
    _, _, saving, cost = _figures(ladder, 0.0, links)
    # Unmended groups save less than they will, so they are charged half. Pairs and triples always
    # seem to save much, so at least half the merges are made; but none far below chance.
    last = int(np.count_nonzero(ladder.levels >= 0.5))
    first = min(int(0.7 * len(ladder.levels)), last)
    count = first + int(np.argmax((saving - cost / 2)[first : last + 1]))
    cells = mended(pairs, ladder.labels_after(count), _SWEEPS)
    sizes = np.bincount(cells, ladder.sizes[: ladder.leaves])
    between = contract(pairs, cells, len(sizes))
    upper = Ladder(between, sizes)
    inside = between.to_matrix().diagonal().sum() / total
    return _Levels(cells, upper, *_figures(upper, inside, links))


def _figures(ladder: Ladder, inside_leaves: float, links: float) -> tuple[Floats, ...]:
    """For each level: the share of weight inside groups, the modularity, the saving, the cost."""
    gained = 2 * ladder.levels * ladder.volume_products()
    inside = np.clip(np.cumsum(np.append(inside_leaves, gained)), 1e-12, 1 - 1e-12)
    chance = np.clip(ladder.totals(ladder.volumes**2), 1e-12, 1 - 1e-12)
    saving = inside * np.log(inside / chance) + (1 - inside) * np.log((1 - inside) / (1 - chance))
    sizes = ladder.sizes
    cost = ladder.totals(sizes * np.log(sizes[: ladder.leaves].sum() / np.maximum(sizes, 1)))
    return inside, inside - chance, links * saving * (inside > chance), cost


def _surprise(pairs: Rows, levels: _Levels, level: int) -> float:
    """How far a level is beyond chance, where 1 is just far enough."""
    sizes = levels.ladder.sizes
    possible = levels.ladder.totals(sizes * (sizes - 1))[level]
    inside = levels.inside[level]
    evident = min(inside, inside * len(pairs.data) / max(possible, 1)) / _EVIDENT
    if levels.modularity[level] < 1e-9:
        return 0.0
    if evident > 1 or len(pairs.data) > _MOST_SHUFFLED_ARCS:
        return float(evident)
    rng = np.random.default_rng(0)
    copies = (_shuffled(pairs, rng) for _ in range(_SHUFFLES))
    chance = [_mended_levels(c, Ladder(c)).modularity.max() for c in copies if len(c.data)]
    if len(chance) < 2:
        return 0.0
    return float(levels.modularity[level] / (np.mean(chance) + _DEVIATIONS * np.std(chance) + 1e-9))


def _shuffled(pairs: Rows, rng: np.random.Generator) -> Rows:
    """The same links and degrees, with the ends dealt out anew."""
    sources = pairs.sources()
    weights = pairs.data[sources < pairs.indices]
    a, b = rng.permutation(sources).reshape(2, -1)
    half = coo_array((weights * (a != b), (a, b)), shape=(pairs.size, pairs.size))
    return Rows.of_matrix((half + half.T).tocsr())
