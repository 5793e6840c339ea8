"""networkx and igraph, as input, as output and as oracles."""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import sparse

import clumps
from tests import reference, synthetic

TWO_PAIRS = np.array([[0, 100, 1, 1], [100, 0, 1, 1], [1, 1, 0, 100], [1, 1, 100, 0]])


@pytest.mark.parametrize(
    "graph",
    [
        clumps.from_adjacency(TWO_PAIRS),
        clumps.from_adjacency(sparse.coo_matrix(TWO_PAIRS)),
        clumps.from_adjacency(pd.DataFrame(TWO_PAIRS)),
        nx.from_numpy_array(TWO_PAIRS),
        nx.from_numpy_array(TWO_PAIRS, create_using=nx.MultiDiGraph),
        igraph.Graph.Weighted_Adjacency(TWO_PAIRS, mode="undirected"),
    ],
)
def test_weights_count_whatever_holds_them(graph):
    assert clumps.find(graph, clumps.Rule(50)) == [{0, 1}, {2, 3}]


@given(reference.matrices())
def test_round_trips_lose_nothing(matrix):
    names = [f"n{node}" for node in reversed(range(len(matrix)))]
    graph = clumps.RelevanceGraph(matrix, names, {"rank": range(len(matrix))})
    for back in clumps.from_networkx(graph.to_networkx()), clumps.from_igraph(graph.to_igraph()):
        assert (list(back.nodes), back.directed) == (names, graph.directed)
        assert np.array_equal(back.matrix.toarray(), matrix)
        assert not names or back.attributes == graph.attributes


def test_the_callers_labels_come_back():
    labels = [30, (1, "x"), "20", 2.5]
    assert clumps.find(nx.complete_graph(labels)) == [set(labels)]


def test_parallel_edges_are_summed_and_weights_can_be_ignored():
    g = nx.MultiGraph([("a", "b", {"Weight": 2}), ("b", "a", {"Weight": 2})])
    assert clumps.from_networkx(g).relevance("b", "a") == 4
    assert clumps.from_networkx(g, weight=None).relevance("a", "b") == 2


def test_bad_foreign_input_is_named():
    with pytest.raises(clumps.InputError, match="'a' to 'b' is 'high'"):
        clumps.from_networkx(nx.Graph([("a", "b", {"weight": "high"})]))
    with pytest.raises(clumps.InputError, match="from_adjacency"):
        clumps.find(TWO_PAIRS)


@pytest.mark.parametrize("directed", [False, True])
def test_the_search_at_chance_matches_louvains_modularity(directed):
    matrix = synthetic.planted(500, 5000, 0.4, directed=directed, weighted=True)[0]
    graph = clumps.from_adjacency(matrix)
    g = graph.to_networkx()
    ours = clumps.find(graph, clumps.Rule(1, "chance", "member", overlap=False)).partition()
    theirs = nx.community.louvain_communities(g, seed=0)
    assert nx.community.modularity(g, ours) > nx.community.modularity(g, theirs) - 0.005


def test_clumpiness_per_pair_is_igraphs_density():
    g = igraph.Graph.Famous("Zachary")
    assert clumps.clumpiness(g, range(10)) == pytest.approx(g.subgraph(range(10)).density())
