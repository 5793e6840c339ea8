"""Groups in a network of links: the level that describes the links most briefly.

The model is the degree-corrected planted partition. Knowing the groups saves some nats in writing
down the links, and writing down the groups costs some.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from clumps.model.arrays import Floats, Indices, Rows
from clumps.model.grouping import contract, sums_by_label
from clumps.neighbors.borders import mended
from clumps.neighbors.findings import Finding, leading, typical_size, without_strays
from clumps.neighbors.ladder import Ladder

# A group this many times smaller than that of the median node is a stray.
_STRAY_RATIO = 10
# The briefest level is too coarse if it has under this share of the best modularity.
_COARSE_SHARE = 2 / 3
_SWEEPS = 4
_TRADES = 10
_TINY = 1e-12

# Between these ratios of saving to cost, real groups and very sparse random graphs are both found.
_DOUBTFUL = 0.75, 1.15
_TINY_ARCS, _SMALL_ARCS, _HUGE_ARCS = 1000, 50_000, 2_000_000
# The groups must beat the copies by this many standard deviations, and by this factor.
_SHUFFLES, _DEVIATIONS, _MARGIN = 12, 4, 1.04
# Joining patches by fours leaves half their border in a plane, while blocks keep nearly all theirs.
_MESH_FALL, _FEW_BLOCKS = 0.55, 8
# The patches of a mesh leak more than this share of their weight, and its two halves less.
_MESH_LEAK = 0.06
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


def find_blocks(pairs: Rows, ladder: Ladder) -> tuple[Finding, bool]:
    """The groups that save the most, or else those that chance does not explain.

    Also tells whether they may be only the patches of a mesh.
    """
    levels = _mended_levels(pairs, ladder)
    net, modularity = levels.saving - levels.cost, levels.modularity
    best = int(np.argmax(net))
    if net[best] <= 0 or modularity[best] < modularity.max() * _COARSE_SHARE:
        best = int(np.argmax(modularity))
    score = levels.saving[best] / max(levels.cost[best], 1)
    density = _density(levels, len(pairs.data))
    evident = np.minimum(levels.inside, density) * (modularity > 1e-9) / _EVIDENT
    if are_cliques := bool(evident.max() > 1):
        best = int(np.argmax((evident > 1) * levels.inside * density))
        score = max(score, evident[best])
    elif len(pairs.data) > _HUGE_ARCS:
        # Too large to shuffle, so it must be beyond doubt.
        score /= _DOUBTFUL[1]
    elif _is_doubtful(score, len(pairs.data)):
        score = modularity.max() / _chance_modularity(pairs)
    if score > 1:
        labels = mended(pairs, levels.ladder.labels_after(best)[levels.cells])
        typical = typical_size(labels)
        least = max(typical / _STRAY_RATIO, min(typical, 3))
    else:
        # What is left is the connected parts. A random graph has crumbs beside its giant one.
        labels = ladder.labels_after(len(ladder.merges))
        least = max(ladder.sizes.max() / 3, 2)
    # A rival loses score by the share of the chosen level's saving that lies between the two.
    shares = 1 - np.abs(net[best] - net) / max(levels.saving[best], 1e-9)
    rivals = leading(levels.ladder.counts(least if score > 1 else 3), score * shares)
    found = Finding(without_strays(labels, least), score if score > 1 else np.inf, rivals)
    return found, not are_cliques and _is_mesh(ladder, levels, best)


def _is_mesh(ladder: Ladder, levels: _Levels, best: int) -> bool:
    """Whether the blocks are mere patches: linked to those beside them, not to all alike."""
    counts = levels.ladder.counts(3)
    if counts[best] >= _FEW_BLOCKS:
        # Of what chance would leave between groups, the share that is, among fewer and among all.
        outside = 1 - levels.inside
        leaks = outside / (outside + levels.modularity)
        coarse = np.flatnonzero(counts >= counts[best] // 4)[-1]
        return bool(leaks[coarse] < _MESH_FALL * leaks[best] and leaks[best] > _MESH_LEAK)
    smaller = np.minimum(ladder.volumes[ladder.merges[:, 0]], ladder.volumes[ladder.merges[:, 1]])
    waist = int(np.argmax(smaller))
    crossing = ladder.levels[waist] * ladder.volume_products()[waist]
    return bool(crossing < _MESH_LEAK * smaller[waist])


def _mended_levels(pairs: Rows, ladder: Ladder) -> _Levels:
    """Cut the tree a little too fine, mend the borders, and link the resulting cells afresh."""
    # Unequal weights hold less information than as many equal ones.
    total = pairs.data.sum()
    links = total**2 / np.einsum("i,i", pairs.data, pairs.data) / 2
    _, _, saving, cost = _figures(ladder, links)
    # Unmended groups save less than they will, so they are charged half. Pairs and triples always
    # seem to save much, so most merges are made; but none below chance.
    last = int(np.count_nonzero(ladder.levels >= 1))
    first = min(int(0.7 * len(ladder.levels)), last)
    count = first + int(np.argmax((saving - cost / 2)[first : last + 1]))
    # Twice as many cells as that, since cells can merge again but never split.
    cells = mended(pairs, ladder.labels_after(2 * count - len(ladder.levels)), _SWEEPS)
    sizes = sums_by_label(cells, ladder.sizes[: ladder.leaves])
    upper = Ladder(contract(pairs, cells, len(sizes)), sizes)
    return _Levels(cells, upper, *_figures(upper, links))


def _figures(ladder: Ladder, links: float) -> tuple[Floats, ...]:
    """For each level: the share of weight inside groups, the modularity, the saving, the cost."""
    own, expected = ladder.own_shares(), ladder.volumes**2
    inside = np.clip(ladder.totals(own), 0, 1 - _TINY)
    chance = np.clip(ladder.totals(expected), 0, 1 - _TINY)
    # Each group has a density of its own. With one for all, small groups would merge for free.
    saving = ladder.totals(own * np.log(np.maximum(own, _TINY) / np.maximum(expected, _TINY**2)))
    saving += (1 - inside) * np.log((1 - inside) / (1 - chance))
    sizes = ladder.sizes
    cost = ladder.totals(sizes * np.log(sizes[: ladder.leaves].sum() / np.maximum(sizes, 1)))
    cost += (ladder.counts(2) - 1).clip(0) * np.log(links + 1) / 2
    return inside, inside - chance, links * saving * (inside > chance), cost


def _density(levels: _Levels, arcs: int) -> Floats:
    """For each level, about the share of the pairs inside groups that are linked."""
    sizes = levels.ladder.sizes
    possible = np.maximum(levels.ladder.totals(sizes * (sizes - 1)), 1)
    return np.minimum(levels.inside * arcs / possible, 1)


def _is_doubtful(ratio: float, arcs: int) -> bool:
    """Whether shuffled copies should decide. In a small graph, real groups often fail to pay."""
    low = _DOUBTFUL[0] if arcs > _SMALL_ARCS else 0
    return low < ratio <= (_DOUBTFUL[1] if arcs > _TINY_ARCS else 1)


def _chance_modularity(pairs: Rows) -> float:
    """More than shuffled copies of the graph are likely to reach. Large ones vary little."""
    rng = np.random.default_rng(0)
    count = min(_SHUFFLES, 1 + _SMALL_ARCS // len(pairs.data))
    copies = (_shuffled(pairs, rng) for _ in range(count))
    reached = [_mended_levels(c, Ladder(c)).modularity.max() for c in copies]
    mean = float(np.mean(reached))
    return max(mean + _DEVIATIONS * float(np.std(reached)), mean * _MARGIN, 1e-3)


def _shuffled(pairs: Rows, rng: np.random.Generator) -> Rows:
    """The same degrees and weights, after pairs of links have traded ends many times."""
    links = pairs.where(pairs.sources() < pairs.indices)
    ends = np.stack([links.sources(), links.indices]).astype(np.int64)
    half = ends.shape[1] // 2
    for _ in range(_TRADES):
        ends = np.where(rng.random(ends.shape[1]) < 0.5, ends, ends[::-1])
        chosen = rng.permutation(ends.shape[1])[: 2 * half]
        traded = np.stack([ends[0, chosen], ends[1, np.roll(chosen, half)]])
        both = np.hstack([traded, ends])
        keys = both.min(axis=0) * pairs.size + both.max(axis=0)
        _, kinds, counts = np.unique(keys, return_inverse=True, return_counts=True)
        is_new = (counts[kinds[: 2 * half]] == 1) & (traded[0] != traded[1])
        allowed = is_new & np.roll(is_new, half)
        ends[:, chosen[allowed]] = traded[:, allowed]
    matrix = coo_array((links.data, tuple(ends)), shape=(pairs.size, pairs.size))
    return Rows.of_matrix((matrix + matrix.T).tocsr())
