"""Average linkage of a sparse graph, by a chain of nearest neighbours.

Follow nearest neighbours until two groups are each other's, and merge those. No merge brings a
group nearer to a third than the nearer of its parts was, so sorting these merges gives the tree
that always merging the best pair would.

Each group has a list of links, (neighbour, summed weight), in one shared pool. A merge joins the
two lists and tells no neighbour: a list is brought up to date when it is next read. A group whose
list is read too often becomes a hub; see `hubs`.
"""

from typing import Any, NamedTuple

import numpy as np

from clumps.hierarchy.hubs import (
    Records,
    cell_of,
    fill_table,
    live_cells,
    make_heap,
    new_table,
    push,
    settle_top,
    unmake_heap,
)
from clumps.hierarchy.merges import descending_order, numbered
from clumps.model.arrays import Floats, Indices, Rows
from clumps.model.compiled import kernel
from clumps.model.grouping import root_of
from clumps.model.running import SLICE_ARCS, progress

# A list this long becomes a heap once it has been read this often, which costs about as much as
# making the heap. A merge with a list of at least a quarter its length pays for those reads.
HUB_LENGTH = 64
HUB_READS = 12
_PAYING_SHARE = 4
# Besides its links, a step of the chain costs about as much as reading this many.
_STEP_COST = 32

_LINK = np.dtype([("other", "i4"), ("value", "f8")])
# All that is read of a neighbour, side by side so that it costs one cache miss.
_GROUP = np.dtype([("parent", "i4"), ("place", "i4"), ("mass", "f8")])
_LIST = np.dtype(
    [
        ("start", "i8"),
        ("level", "f8"),
        ("length", "i4"),
        ("room", "i4"),
        ("reads", "i4"),
        ("is_hub", "?"),
        ("in_chain", "?"),
    ],
    align=True,
)
_COUNTERS = np.dtype(
    [
        (name, "i8")
        for name in ("seed", "depth", "made", "pool_used", "pool_wanted", "cells", "cells_wanted")
    ]
)


class _Chain(NamedTuple):
    stack: Indices
    joins: Indices
    relevances: Floats


def average_merges(pairs: Rows, masses: Floats | None = None) -> tuple[Indices, Floats]:
    """The merges in SciPy's numbering, strongest first, and their relevances.

    The relevance of two groups is the weight between them over the product of their masses. A
    node's mass is 1 by default, and must be above 0 if it has an arc. `pairs` is symmetric.
    """
    size = pairs.size
    groups, lists = _records(size, _GROUP), _records(size, _LIST)
    groups["parent"], groups["place"] = np.arange(size), -1
    groups["mass"] = 1 if masses is None else masses
    lists["start"], lists["level"] = pairs.indptr[:-1], np.inf
    lists["length"] = lists["room"] = np.diff(pairs.indptr)
    arcs = len(pairs.data)
    pool, table = _records(2 * arcs, _LINK), new_table(0)
    pool["other"][:arcs], pool["value"][:arcs] = pairs.indices, pairs.data
    counters = _records(1, _COUNTERS)
    state = counters[0]
    state["pool_used"] = arcs
    chain = _Chain(np.empty(size, np.int32), np.empty((size, 2), np.int32), np.empty(size))
    with progress("linking", size) as advance:
        while state["seed"] < size:
            advance(_follow(groups["parent"], groups, lists, pool, table, counters, chain))
            if state["pool_wanted"]:
                pool = _renewed_pool(pool, lists, state)
            if state["cells_wanted"]:
                table = _renewed_table(table, groups["parent"], state)
    order = descending_order(chain.relevances[: state["made"]])
    return numbered(chain.joins.take(order, axis=0), size), chain.relevances[order]


def _records(size: int, dtype: np.dtype[Any]) -> Records:
    return np.zeros(size, dtype).view(np.recarray)


def _renewed_pool(pool: Records, lists: Records, state: Any) -> Records:
    """A pool without the space that merged lists left behind."""
    renewed = _records(2 * int(lists["room"].sum() + state["pool_wanted"]) + len(lists), _LINK)
    state["pool_used"], state["pool_wanted"] = _move_lists(pool, renewed, lists), 0
    return renewed


def _renewed_table(table: Records, parent: Indices, state: Any) -> Records:
    cells = live_cells(table, parent)
    renewed = new_table(len(cells) + int(state["cells_wanted"]))
    fill_table(renewed, cells)
    state["cells"], state["cells_wanted"] = len(cells), 0
    return renewed


@kernel
def _move_lists(pool: Records, renewed: Records, lists: Records) -> int:
    used = 0
    for own in lists:
        _copy(pool[own.start : own.start + own.length], renewed[used:])
        own.start = used
        used += own.room
    return used


@kernel
def _copy(links: Records, destination: Records) -> None:
    for place in range(len(links)):
        destination[place].other, destination[place].value = links[place].other, links[place].value


@kernel
def _follow(
    parent: Indices,
    groups: Records,
    lists: Records,
    pool: Records,
    table: Records,
    counters: Records,
    chain: _Chain,
) -> int:
    """Work for a while, or until the pool or the table is full. Gives the number of merges."""
    state, stack = counters[0], chain.stack
    made_before, work = state.made, 0
    while work < SLICE_ARCS and state.seed < len(groups):
        work += _STEP_COST
        if state.depth == 0:
            stack[0] = root_of(parent, state.seed)
            lists[stack[0]].in_chain = True
            state.depth = 1
        group = stack[state.depth - 1]
        own = lists[group]
        links = pool[own.start : own.start + own.length]
        if own.is_hub:
            own.length = settle_top(group, links, parent, groups, table)
            work += _STEP_COST * (1 + len(links) - own.length)
        else:
            own.length = own.room = _update(group, links, parent, groups)
            own.reads += 1
            work += len(links)
        links = links[: own.length]
        if own.length == 0:
            own.in_chain = False
            state.depth -= 1
            state.seed += state.depth == 0
            continue
        if own.is_hub:
            nearest, ratio = links[0].other, links[0].value
        else:
            best = links[_best_place(links, groups)]
            nearest, ratio = best.other, best.value / groups[best.other].mass
            if own.reads > HUB_READS and own.length >= HUB_LENGTH:
                if not _claim_cells(table, state, own.length):
                    break
                make_heap(group, links, groups, table)
                own.is_hub = True
        if not lists[nearest].in_chain:
            lists[nearest].in_chain = True
            stack[state.depth] = nearest
            state.depth += 1
            continue
        # Only a tie can lead back to a group other than the last, which is then as near.
        last = stack[state.depth - 2]
        # Rounding must not lift a merge above those that made its parts.
        level = min(ratio / groups[group].mass, min(own.level, lists[last].level))
        moved = _merge(group, last, parent, groups, lists, pool, table, state)
        if moved < 0:
            break
        work += moved
        own.level = lists[last].level = chain.relevances[state.made] = level
        own.in_chain = lists[last].in_chain = False
        chain.joins[state.made, 0], chain.joins[state.made, 1] = group, last
        state.made += 1
        state.depth -= 2
    return int(state.made - made_before)


@kernel
def _update(group: int, links: Records, parent: Indices, groups: Records) -> int:
    """Name each neighbour once, by its root, and give the list's new length."""
    # With no branch to wait for, this loop's cache misses overlap.
    for link in links:
        link.other = parent[parent[link.other]]
    length = 0
    for link in links:
        other = root_of(parent, link.other)
        if other == group:
            continue
        place = groups[other].place
        if place < 0:
            groups[other].place = length
            links[length].other, links[length].value = other, link.value
            length += 1
        else:
            links[place].value += link.value
    return length


@kernel
def _best_place(links: Records, groups: Records) -> int:
    """Where the nearest neighbour is in a list just updated. Clears the marks of `_update`."""
    best, best_ratio = 0, -1.0
    for place in range(len(links)):
        other = links[place].other
        groups[other].place = -1
        ratio = links[place].value / groups[other].mass
        if ratio > best_ratio or (ratio == best_ratio and other < links[best].other):
            best, best_ratio = place, ratio
    return best


@kernel
def _claim_cells(table: Records, state: Any, count: int) -> bool:
    """Count in some new cells, or ask for a larger table if they might fill it past two thirds."""
    if 3 * (state.cells + count) > 2 * len(table):
        state.cells_wanted = count
        return False
    state.cells += count
    return True


@kernel
def _merge(
    a: int,
    b: int,
    parent: Indices,
    groups: Records,
    lists: Records,
    pool: Records,
    table: Records,
    state: Any,
) -> int:
    """Merge two groups and give the work done, or do nothing and give -1 for want of space."""
    if lists[a].length < lists[b].length:
        a, b = b, a
    reads = lists[a].reads if lists[a].length > _PAYING_SHARE * lists[b].length else 0
    # The earlier node stays the root, to win later ties; but a hub's cells bear its name.
    if b < a and not lists[a].is_hub and not lists[b].is_hub:
        a, b = b, a
    kept, gone = lists[a], lists[b]
    length = np.int64(kept.length) + gone.length
    room = kept.room if length <= kept.room else length + kept.is_hub * (length // 2)
    if room > kept.room and state.pool_used + room > len(pool):
        state.pool_wanted = room
        return -1
    if state.cells and not _claim_cells(table, state, 2 * gone.length):
        return -1
    work = gone.length
    if room > kept.room:
        _copy(pool[kept.start : kept.start + kept.length], pool[state.pool_used :])
        kept.start, kept.room = state.pool_used, room
        state.pool_used += room
    links = pool[gone.start : gone.start + gone.length]
    if gone.is_hub:
        links = links[: unmake_heap(b, links, parent, table)]
    parent[b] = a
    groups[a].mass += groups[b].mass
    kept.reads = reads
    gone.length = gone.room = 0
    if state.cells:
        work *= _STEP_COST
        state.cells -= 2 * len(links) - _tell_hubs(a, links, parent, groups, lists, pool, table)
    if not kept.is_hub:
        _copy(links, pool[kept.start + kept.length :])
        kept.length += len(links)
    return int(work)


@kernel
def _tell_hubs(
    group: int,
    links: Records,
    parent: Indices,
    groups: Records,
    lists: Records,
    pool: Records,
    table: Records,
) -> int:
    """Add the links that a group has gained to the hubs at either end. Gives the cells touched."""
    own, touched = lists[group], 0
    for link in links:
        other = root_of(parent, link.other)
        if other == group:
            continue
        if lists[other].is_hub:
            cell_of(table, other, group).weight += link.value
            touched += 1
        if own.is_hub:
            cell = cell_of(table, group, other)
            cell.weight += link.value
            touched += 1
            ratio = cell.weight / groups[other].mass
            if ratio > cell.bound:
                cell.bound = ratio
                own.length += 1
                push(pool[own.start : own.start + own.length], other, ratio)
    return touched
