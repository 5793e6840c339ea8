"""Agglomerating ants against the definitions, on both workspaces and under every kind of rule."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clumps
from clumps import Rule
from tests import reference, synthetic

WORKSPACES = ["graph", "grid"]
KINDS = list(product(["node", "pair", "chance"], ["group", "member"]))
thresholds = reference.rules().map(lambda rule: rule.threshold)
seeds = st.integers(0, 99)


def check_loads(matrix, found):
    assert sum(map(len, found)) + len(found.unassigned) == len(matrix)
    for clump in found:
        assert len(clump) > 1
        assert reference.is_connected(matrix, clump)
        assert reference.meets(matrix, clump, found.rule)


def would_merge(matrix, a, b, rule):
    within = [reference.within(matrix, group) for group in (a | b, a, b)]
    divisor = [reference.divisor(matrix, group, rule.per) for group in (a | b, a, b)]
    gain = within[0] - within[1] - within[2]
    if not any(matrix[i, j] or matrix[j, i] for i in a for j in b):
        return False
    if not reference.meets(matrix, a | b, rule):
        return False
    added = min(len(a), len(b)) if rule.per == "node" else divisor[0] - divisor[1] - divisor[2]
    return rule.admit == "group" or reference.at_least(gain, rule.threshold * added)


@pytest.mark.parametrize("workspace", WORKSPACES)
@pytest.mark.parametrize("kind", KINDS, ids=str)
@given(reference.matrices(), thresholds, st.booleans(), st.sampled_from([1, 3]), seeds)
def test_loads_are_sound(workspace, kind, matrix, threshold, trading, colonies, seed):
    rule = Rule(threshold, *kind)
    graph = clumps.from_adjacency(matrix)
    found = clumps.ant_agglomeration(graph, rule, workspace, colonies, seed, trading=trading)
    check_loads(matrix, found)
    assert found.rule == rule
    if workspace == "graph":
        assert found.stopped == "settled"
    if found.stopped == "settled":
        loads = [*found, *({node} for node in found.unassigned)]
        assert not any(would_merge(matrix, a, b, rule) for a, b in combinations(loads, 2))


@pytest.mark.parametrize("workspace", WORKSPACES)
@given(reference.matrices(), st.none() | reference.rules(), st.integers(0, 60), st.integers(1, 2))
def test_a_run_cut_short_is_sound_too(workspace, matrix, rule, max_steps, colonies):
    graph = clumps.from_adjacency(matrix)
    found = clumps.ant_agglomeration(graph, rule, workspace, colonies, max_steps=max_steps)
    check_loads(matrix, found)
    assert found.steps <= max_steps * (colonies + (colonies > 1))


@pytest.mark.parametrize("workspace", WORKSPACES)
@pytest.mark.parametrize("kind", KINDS, ids=str)
@pytest.mark.parametrize("shape", ["sparse", "all pairs"])
def test_large_loads_are_sound(workspace, kind, shape):
    matrix, _ = synthetic.planted(120, 1200, 0.3, (15, 30), directed=True, weighted=True)
    matrix = matrix.toarray() + 0.01 * (shape == "all pairs")
    rule = Rule({"node": 2, "pair": 0.08, "chance": 1.5}[kind[0]], *kind)
    found = clumps.ant_agglomeration(clumps.from_adjacency(matrix), rule, workspace)
    assert found.sizes.max() > 8
    check_loads(matrix, found)
