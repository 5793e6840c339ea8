"""Complete and average linkage of all pairs, by a chain of nearest neighbours.

Walking down a column of a large matrix costs a cache miss an entry, so all work here runs along
the rows of a square copy. A merge combines two rows and leaves the columns alone: each row replays
the merges that it has missed when it is next read. For average linkage the rows hold sums.
"""

from typing import NamedTuple

import numpy as np

from clumps.hierarchy.merges import numbered
from clumps.model.arrays import Flags, Floats, Indices, Longs
from clumps.model.compiled import kernel
from clumps.model.distances import full_square, item_count
from clumps.model.memory import check_memory
from clumps.model.running import progress

# Entries of rows to read before returning: some tens of milliseconds.
_SLICE_ENTRIES = 1 << 25
# Entries to search at once with vector instructions.
_RUN = 256
_DEPTH, _MADE = range(2)


class _Chain(NamedTuple):
    """Groups are named by their first item."""

    counters: Longs
    stack: Indices
    in_chain: Flags
    sizes: Floats
    # What makes a column's entries comparable with the others'; NaN once its group is gone.
    scales: Floats
    # How many merges each row has replayed.
    replayed: Indices
    levels: Floats
    joins: Indices
    heights: Floats


def chained_merges(distances: Floats, complete: bool, workers: int) -> tuple[Indices, Floats]:
    """The merges of a condensed array in SciPy's numbering, and their distances."""
    size = item_count(distances)
    check_memory(
        8 * size * size,
        f"complete or average linkage of all pairs of {size:,} nodes",
        "use single linkage, or build the graph with neighbors=15",
    )
    square = full_square(distances, workers)
    chain = _Chain(
        counters=np.zeros(2, np.int64),
        stack=np.empty(size, np.int32),
        in_chain=np.zeros(size, np.bool_),
        sizes=np.ones(size),
        scales=np.ones(size),
        replayed=np.zeros(size, np.int32),
        levels=np.zeros(size),
        joins=np.empty((size - 1, 2), np.int32),
        heights=np.empty(size - 1),
    )
    with progress("linking", size - 1) as advance:
        while chain.counters[_MADE] < size - 1:
            advance(_follow(square, complete, chain))
    order = np.argsort(chain.heights, kind="stable")
    return numbered(chain.joins[order], size), chain.heights[order]


@kernel
def _follow(square: Floats, complete: bool, chain: _Chain) -> int:
    """Work for a while, and give the number of merges made."""
    stack, in_chain, scales = chain.stack, chain.in_chain, chain.scales
    depth, made = chain.counters[_DEPTH], chain.counters[_MADE]
    for _ in range(_SLICE_ENTRIES // len(square) + 1):
        if made == len(square) - 1:
            break
        if depth == 0:
            stack[0], in_chain[0], depth = 0, True, 1
        group = stack[depth - 1]
        row = square[group]
        _replay(row, chain.joins[chain.replayed[group] : made], complete)
        chain.replayed[group] = made
        own_scale, scales[group] = scales[group], np.nan
        nearest = _first_least(row, scales)
        scales[group] = own_scale
        if not in_chain[nearest]:
            stack[depth], in_chain[nearest] = nearest, True
            depth += 1
            continue
        # Only a tie can lead back to a group other than the last, which is then as near.
        last = stack[depth - 2]
        _replay(square[last], chain.joins[chain.replayed[last] : made], complete)
        a, b = min(group, last), max(group, last)
        height = row[last] if complete else row[last] / (chain.sizes[a] * chain.sizes[b])
        # Rounding must not sink a merge below those that made its parts.
        chain.heights[made] = chain.levels[a] = max(height, max(chain.levels[a], chain.levels[b]))
        chain.joins[made, 0], chain.joins[made, 1] = a, b
        kept, gone = square[a], square[b]
        for column in range(len(kept)):
            kept[column] = _combined(kept[column], gone[column], complete)
        chain.replayed[a] = made
        chain.sizes[a] += chain.sizes[b]
        scales[a], scales[b] = 1 if complete else 1 / chain.sizes[a], np.nan
        in_chain[a] = in_chain[b] = False
        made += 1
        depth -= 2
    newly_made = made - chain.counters[_MADE]
    chain.counters[_DEPTH], chain.counters[_MADE] = depth, made
    return int(newly_made)


@kernel
def _combined(x: float, y: float, complete: bool) -> float:
    return max(x, y) if complete else x + y


@kernel
def _replay(row: Floats, joins: Indices, complete: bool) -> None:
    for step in range(len(joins)):
        a, b = np.uint32(joins[step, 0]), np.uint32(joins[step, 1])
        row[a] = _combined(row[a], row[b], complete)


@kernel
def _first_least(row: Floats, scales: Floats) -> int:
    """The first column of least `row * scales`.

    The bits of distances are in the same order as the distances, with NaN last, and only a search
    among integers is compiled to vector instructions.
    """
    best, column = np.uint64(0xFFFFFFFFFFFFFFFF), 0
    for start in range(0, len(row), _RUN):
        least = best
        for place in range(np.uint64(start), np.uint64(min(start + _RUN, len(row)))):
            least = min(least, np.float64(row[place] * scales[place]).view(np.uint64))
        if least < best:
            best, column = least, start
    while np.float64(row[column] * scales[column]).view(np.uint64) != best:
        column += 1
    return column
