"""The worked example of "An algorithm to find the value of k in k-means clustering algorithm"."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from clumps import estimate_k, from_adjacency, from_edges, from_points

NAMES = list("ABCDEFGHIJ")
POINTS = [(2, 6), (3, 4), (3, 8), (4, 7), (6, 2), (6, 4), (7, 3), (7, 4), (8, 5), (7, 6)]
# The column of the 1 in each row of the matrix L, as printed.
PRINTED = dict(zip(NAMES, "BAACGHHFHI", strict=True))


def groups(estimate):
    assert estimate.k == len(estimate.clumping)
    return sorted("".join(sorted(group)) for group in estimate.clumping)


def test_the_printed_matrix_gives_seven_and_two():
    graph = from_edges(list(PRINTED.items()))
    assert groups(estimate_k(graph, "shared")) == ["A", "BC", "D", "E", "FGI", "H", "J"]
    assert groups(estimate_k(graph, "chain")) == ["ABCD", "EFGHIJ"]


@pytest.mark.parametrize("neighbors", [1, 15, None])
def test_the_points_give_eight_and_three(neighbors):
    graph = from_points(POINTS, NAMES, neighbors)
    assert groups(estimate_k(graph, "shared")) == ["A", "B", "C", "D", "E", "FGI", "H", "J"]
    assert groups(estimate_k(graph, "chain")) == ["AB", "CD", "EFGHIJ"]


def test_only_row_c_is_misprinted():
    sources, targets, _ = from_points(POINTS, NAMES).nearest(1).edges()
    nearest = {NAMES[a]: NAMES[b] for a, b in zip(sources, targets, strict=True)}
    assert nearest == PRINTED | {"C": "D"}


@pytest.mark.parametrize("neighbors", [15, None])
def test_auto_sees_the_left_and_the_right(neighbors):
    assert groups(estimate_k(from_points(POINTS, NAMES, neighbors))) == ["ABCD", "EFGHIJ"]


@given(st.integers(0, 9).flatmap(lambda n: arrays(int, (n, n), elements=st.integers(0, 2))))
def test_both_rules_follow_their_definitions(matrix):
    others = matrix * (1 - np.eye(len(matrix)))
    nearest = {row: int(line.argmax()) for row, line in enumerate(others) if line.any()}
    nodes = range(len(matrix))
    shared = {
        frozenset(b for b in nodes if nearest.get(b, -1 - b) == nearest.get(a, -1 - a))
        for a in nodes
    }
    chains = nx.empty_graph(nodes)
    chains.add_edges_from(nearest.items())
    graph = from_adjacency(matrix)
    assert set(estimate_k(graph, "shared").clumping) == shared
    assert set(estimate_k(graph, "chain").clumping) == set(
        map(frozenset, nx.connected_components(chains))
    )
