"""`find` and `grow` against the definitions, under all twelve kinds of rule."""

from itertools import combinations, permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clumps
from clumps import Rule
from tests import reference, synthetic

KINDS = list(product(["node", "pair", "chance"], ["group", "member"], [True, False]))
thresholds = reference.rules().map(lambda rule: rule.threshold)


def check_guarantees(matrix, found, min_size=2):
    rule = found.rule
    assert found.unassigned == set(range(len(matrix))).difference(*found)
    assert len(found) <= len(matrix)
    assert [len(clump) for clump in found] == sorted(map(len, found), reverse=True)
    for clump in found:
        assert len(clump) >= min_size
        assert reference.is_connected(matrix, clump)
        assert reference.is_complete(
            matrix, clump, rule, None if rule.overlap else found.unassigned
        )
    for a, b in permutations(found, 2):
        assert not a <= b
        assert rule.overlap or not a & b
    if min_size == 2:
        assert not any(reference.meets(matrix, p, rule) for p in combinations(found.unassigned, 2))


@pytest.mark.parametrize("kind", KINDS, ids=str)
@given(reference.matrices(), thresholds, st.sampled_from([2, 2, 3, 4]))
def test_find_keeps_its_guarantees(kind, matrix, threshold, min_size):
    found = clumps.find(clumps.from_adjacency(matrix), Rule(threshold, *kind), min_size)
    check_guarantees(matrix, found, min_size)


@pytest.mark.parametrize("kind", KINDS, ids=str)
@pytest.mark.parametrize("weighted", [False, True])
def test_clumps_at_hubs_are_complete(kind, weighted):
    matrix = synthetic.random_graph(400, 500, weighted=weighted, seed=1).toarray()
    rng = np.random.default_rng(0)
    for hub, degree in enumerate([300, 200, 150]):
        ends = rng.choice(400, degree, replace=False)
        matrix[hub, ends] = matrix[ends, hub] = rng.uniform(0.1, 1, degree) if weighted else 1
    graph = clumps.from_adjacency(matrix)
    for threshold in {"node": [1, 3], "pair": [0.2, 0.5], "chance": [1.5, 4]}[kind[0]]:
        found = clumps.find(graph, Rule(threshold, *kind))
        among = None if found.rule.overlap else found.unassigned
        assert found
        assert all(clumps.is_complete(graph, clump, found.rule, among) for clump in found)


@given(reference.matrices(), st.sampled_from(["node", "pair", "chance"]), st.booleans())
def test_a_chosen_rule_keeps_the_guarantees(matrix, per, overlap):
    graph = clumps.from_adjacency(matrix)
    rule = clumps.choose_rule(graph, per, overlap)
    assert (rule.per, rule.admit, rule.overlap) == (per, "member", overlap)
    check_guarantees(matrix, clumps.find(graph, rule))


@given(reference.matrices(), reference.rules(), st.data())
def test_grow_leaves_no_admitted_candidate(matrix, rule, data):
    seed = {node for node in range(len(matrix)) if data.draw(st.integers(0, 3)) == 0}
    grown = clumps.grow(clumps.from_adjacency(matrix), seed, rule)
    assert seed <= grown
    assert not any(reference.admitted(matrix, grown, node, rule) for node in range(len(matrix)))
    if reference.meets(matrix, seed, rule):
        assert reference.is_complete(matrix, grown, rule)


@given(reference.matrices().filter(len), thresholds, st.sampled_from(["group", "member"]))
def test_grow_adds_the_best_candidate_first(matrix, threshold, admit):
    rule, group = Rule(threshold, "pair", admit), {0}
    while admitted := [v for v in range(len(matrix)) if reference.admitted(matrix, group, v, rule)]:
        group.add(max(admitted, key=lambda node: reference.within(matrix, {*group, node})))
    assert clumps.grow(clumps.from_adjacency(matrix), [0], rule) == group


@given(reference.matrices(), reference.rules(), st.data())
def test_clumpiness_and_completeness_follow_the_definitions(matrix, rule, data):
    group, among = ({v for v in range(len(matrix)) if data.draw(st.booleans())} for _ in range(2))
    graph = clumps.from_adjacency(matrix)
    expected = reference.clumpiness(matrix, group, rule.per)
    assert clumps.clumpiness(graph, group, rule.per) == pytest.approx(expected)
    for others in (None, among):
        expected = reference.is_complete(matrix, group, rule, others)
        assert clumps.is_complete(graph, group, rule, others) == expected
