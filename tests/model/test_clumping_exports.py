import igraph
import networkx as nx
import numpy as np
import pytest

import clumps
from clumps import Clumping


def test_unassigned_nodes_do_not_land_in_igraphs_last_cluster():
    network = nx.barbell_graph(4, 0)
    network.add_nodes_from(["x", "y"])
    found = clumps.find(network)
    clustering = found.to_igraph()
    assert isinstance(clustering, igraph.VertexClustering)
    named = [set(clustering.graph.vs[part]["name"]) for part in clustering]
    assert named == [*found, {"x"}, {"y"}]


def test_igraph_and_networkx_agree_on_the_weighted_modularity():
    network = nx.les_miserables_graph()
    found = clumps.find(network)
    expected = nx.community.modularity(network, found.partition())
    assert found.to_igraph().modularity == pytest.approx(expected)


def test_overlap_gives_a_cover():
    network = nx.path_graph("abc")
    network.add_node("d")
    found = clumps.find(network, 1)
    cover = found.to_igraph()
    assert isinstance(cover, igraph.VertexCover)
    assert cover.membership == [[0], [0, 1], [1], []]
    assert found.to_matrix().toarray().tolist() == [[1, 0], [1, 1], [0, 1], [0, 0]]


def test_a_shared_node_does_not_name_its_clumps():
    graph = clumps.from_edges([("hub", "a", 2), ("hub", "b", 1), ("hub", "c", 1)], directed=False)
    summary = Clumping.from_groups(graph, [["hub", "a", "b"], ["hub", "c"]]).summary(members=2)
    assert summary.representative.tolist() == ["a", "c"]
    assert summary.members.tolist() == ["hub, a", "c, hub"]


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("groups", [[], [[0, 1, 4, 6], [1, 2, 3], [5]]])
def test_all_pairs_are_measured_without_building_their_arcs(symmetric, groups):
    distances = np.random.default_rng(0).random((8, 8)) * (1 - np.eye(8))
    graph = clumps.from_dissimilarity(distances + distances.T * symmetric)
    measures = Clumping.from_groups(graph, groups).measures
    assert "rows" not in vars(graph)
    expected = Clumping.from_groups(clumps.RelevanceGraph(graph.matrix), groups).measures
    for ours, theirs in zip(measures, expected, strict=True):
        assert ours == pytest.approx(theirs)
