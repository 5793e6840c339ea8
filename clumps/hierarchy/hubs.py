"""Hubs in average linkage: groups whose long lists would be read again for every small merge.

A hub keeps its exact weight to each neighbour in a hash table that all hubs share. Its list becomes
a heap of upper bounds on weight / the neighbour's mass, which ranks the neighbours whatever the
hub's own mass. When two neighbours merge, their new ratio is at most the greater of the old two,
so the heap needs no update: a bound is made exact only when it comes to the top.
"""

from typing import Any

import numpy as np

from clumps.model.arrays import Indices
from clumps.model.compiled import kernel
from clumps.model.grouping import root_of

# A numpy record array.
Records = Any

# `bound` is the value of the one heap entry that stands for the pair, or 0. Others are dropped.
_CELL = np.dtype([("hub", "i4"), ("other", "i4"), ("weight", "f8"), ("bound", "f8")])
_EMPTY = -1


def new_table(pairs: int) -> Records:
    """A table that this many pairs fill to a third."""
    table = np.zeros(3 * pairs + 1, _CELL).view(np.recarray)
    table["hub"] = _EMPTY
    return table


def live_cells(table: Records, parent: Indices) -> Records:
    """The cells whose two groups both still exist."""
    cells = table[table["weight"] > 0]
    return cells[
        (parent[cells["hub"]] == cells["hub"]) & (parent[cells["other"]] == cells["other"])
    ]


@kernel
def fill_table(table: Records, cells: Records) -> None:
    for old in cells:
        cell = cell_of(table, old.hub, old.other)
        cell.weight, cell.bound = old.weight, old.bound


@kernel
def cell_of(table: Records, hub: int, other: int) -> Any:
    """The cell of a pair, made if there is none."""
    mixed = np.uint64((np.int64(hub) << 32) | other) * np.uint64(0x9E3779B97F4A7C15)
    place = np.int64(((mixed >> np.uint64(32)) * np.uint64(len(table))) >> np.uint64(32))
    while table[place].hub != _EMPTY and (table[place].hub != hub or table[place].other != other):
        place = place + 1 if place + 1 < len(table) else 0
    table[place].hub, table[place].other = hub, other
    return table[place]


@kernel
def make_heap(hub: int, links: Records, groups: Records, table: Records) -> None:
    """Turn a list that names each neighbour once, by its root, into a heap."""
    for link in links:
        cell = cell_of(table, hub, link.other)
        cell.weight = link.value
        cell.bound = link.value = link.value / groups[link.other].mass
    for place in range(len(links) // 2 - 1, -1, -1):
        _sink(links, place, links[place].other, links[place].value)


@kernel
def unmake_heap(hub: int, heap: Records, parent: Indices, table: Records) -> int:
    """Turn a heap back into a list of weights, and give its length."""
    length = 0
    for link in heap:
        other = root_of(parent, link.other)
        if other != hub:
            cell = cell_of(table, hub, other)
            if cell.weight > 0:
                heap[length].other, heap[length].value = other, cell.weight
                length += 1
            cell.weight = cell.bound = 0.0
    return length


@kernel
def settle_top(hub: int, heap: Records, parent: Indices, groups: Records, table: Records) -> int:
    """Bring the nearest neighbour to the top with its exact ratio, and give the heap's length."""
    length = len(heap)
    while length:
        top = heap[0]
        other = root_of(parent, top.other)
        if other != hub:
            cell = cell_of(table, hub, other)
            ratio = cell.weight / groups[other].mass
            if top.other == other and top.value == ratio:
                break
            if cell.bound < ratio or (top.other == other and top.value == cell.bound):
                cell.bound = ratio
                _sink(heap[:length], 0, other, ratio)
                continue
        length -= 1
        _sink(heap[:length], 0, heap[length].other, heap[length].value)
    return length


@kernel
def push(heap: Records, other: int, value: float) -> None:
    """Add an entry to a heap whose last place is free."""
    place = len(heap) - 1
    while place > 0:
        above = heap[(place - 1) // 2]
        if _outranks(above.value, above.other, value, other):
            break
        heap[place].other, heap[place].value = above.other, above.value
        place = (place - 1) // 2
    heap[place].other, heap[place].value = other, value


@kernel
def _sink(heap: Records, place: int, other: int, value: float) -> None:
    """Put an entry at `place` or below it."""
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        if child + 1 < len(heap):
            left, right = heap[child], heap[child + 1]
            child += _outranks(right.value, right.other, left.value, left.other)
        if _outranks(value, other, heap[child].value, heap[child].other):
            break
        heap[place].other, heap[place].value = heap[child].other, heap[child].value
        place = child
    if place < len(heap):
        heap[place].other, heap[place].value = other, value


@kernel
def _outranks(value: float, group: int, rival_value: float, rival: int) -> bool:
    return (value > rival_value) | ((value == rival_value) & (group < rival))
