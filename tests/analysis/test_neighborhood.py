from itertools import combinations

import networkx as nx

import clumps


def test_a_strong_sense_does_not_hide_a_weak_one():
    words = nx.DiGraph()
    for topic in (["money", "loan", "cash"], ["river", "water", "shore", "boat"]):
        words.add_edges_from(combinations(topic, 2), weight=1)
    words.add_edges_from([("bank", "money"), ("loan", "bank")], weight=9)
    words.add_edges_from([("river", "bank"), ("shore", "bank"), ("data", "bank")], weight=0.01)
    found = clumps.senses(words, "bank")
    assert found == [{"bank", "money", "loan"}, {"bank", "river", "shore"}, {"bank", "data"}]
    assert "bank" not in found.representatives


def test_a_node_without_neighbours_has_no_sense():
    assert clumps.senses(nx.empty_graph(1), 0) == []
