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
from clumps.neighbors.findings import Finding, leading, typical_size, without_strays
from clumps.neighbors.ladder import Ladder

# A group this many times smaller than that of the median node is a stray.
_STRAY_RATIO = 10
_SWEEPS = 4
# Between these ratios of saving to cost, real groups and very sparse random graphs are both found.
_DOUBTFUL = 0.75, 1.3
_TINY_ARCS, _SMALL_ARCS = 1000, 50_000
# The groups must beat the copies by this many standard deviations, and by this factor.
_SHUFFLES, _DEVIATIONS, _MARGIN = 12, 4, 1.04
# A network without hubs is a mesh if a cut through its middle takes under this share of the weight.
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

    Also tells whether they are so nearly cliques that they need no statistics.
    """
    levels = _mended_levels(pairs, ladder)
    net, modularity = levels.saving - levels.cost, levels.modularity
    best = int(np.argmax(net))
    if net[best] <= 0 or modularity[best] < modularity.max() / 2:
        best = int(np.argmax(modularity))
    score = levels.saving[best] / max(levels.cost[best], 1)
    evident = _cliquishness(levels, len(pairs.data)) * (modularity > 1e-9) / _EVIDENT
    if are_cliques := bool(evident.max() > 1):
        best = int(np.argmax(evident))
        score = max(score, evident[best])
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
    rivals = leading(levels.ladder.counts(least if score > 1 else 3), score * shares, most=64)
    found = Finding(without_strays(labels, least), score if score > 1 else np.inf, rivals)
    return found, are_cliques


def is_mesh(ladder: Ladder) -> bool:
    """Whether the largest connected part has a narrow waist."""
    smaller = np.minimum(ladder.volumes[ladder.merges[:, 0]], ladder.volumes[ladder.merges[:, 1]])
    waist = int(np.argmax(smaller))
    crossing = ladder.levels[waist] * ladder.volume_products()[waist]
    return bool(crossing < _MESH_LEAK * smaller[waist])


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


def _cliquishness(levels: _Levels, arcs: int) -> Floats:
    """For each level, the lesser of the share of links inside groups and the groups' density."""
    sizes = levels.ladder.sizes
    possible = np.maximum(levels.ladder.totals(sizes * (sizes - 1)), 1)
    return levels.inside * np.minimum(arcs / possible, 1)


def _is_doubtful(ratio: float, arcs: int) -> bool:
    """Whether shuffled copies should decide. In a small graph, real groups often fail to pay."""
    low = _DOUBTFUL[0] if arcs > _SMALL_ARCS else 0
    return low < ratio <= (_DOUBTFUL[1] if arcs > _TINY_ARCS else 1)


def _chance_modularity(pairs: Rows) -> float:
    """More than shuffled copies of the graph are likely to reach. Large ones vary little."""
    rng = np.random.default_rng(0)
    count = min(_SHUFFLES, 1 + _SMALL_ARCS // len(pairs.data))
    copies = (_shuffled(pairs, rng) for _ in range(count))
    reached = [_mended_levels(c, Ladder(c)).modularity.max() if len(c.data) else 1 for c in copies]
    mean = float(np.mean(reached))
    return max(mean + _DEVIATIONS * float(np.std(reached)), mean * _MARGIN, 1e-3)


def _shuffled(pairs: Rows, rng: np.random.Generator) -> Rows:
    """The same links and degrees, with the ends dealt out anew."""
    sources = pairs.sources()
    weights = pairs.data[sources < pairs.indices]
    a, b = rng.permutation(sources).reshape(2, -1)
    half = coo_array((weights * (a != b), (a, b)), shape=(pairs.size, pairs.size))
    return Rows.of_matrix((half + half.T).tocsr())
