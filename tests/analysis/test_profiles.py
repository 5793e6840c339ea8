from collections import Counter
from dataclasses import replace

import networkx as nx
import pytest
from hypothesis import given, settings

import clumps
from tests import reference


@settings(max_examples=25)
@given(reference.matrices(), reference.rules())
def test_each_row_is_what_find_gives(matrix, rule):
    graph, size = clumps.RelevanceGraph(matrix), max(len(matrix), 1)
    profile = clumps.profile(graph, rule)
    thresholds = [level.threshold for level in profile.levels]
    assert thresholds == sorted(set(thresholds)) and rule.threshold in thresholds
    for level in profile.levels:
        found = clumps.find(graph, replace(rule, threshold=level.threshold))
        held = Counter(node for clump in found for node in clump)
        counts = len(held), max(map(len, found), default=0), sum(n > 1 for n in held.values())
        assert level[1:] == (len(found), *(count / size for count in counts))


def test_the_default_marks_the_chosen_rule_and_spans_the_range():
    network = nx.les_miserables_graph()
    frame = clumps.profile(network).to_frame()
    assert frame.threshold[frame.chosen].tolist() == [clumps.choose_rule(network).threshold]
    assert frame.largest.iloc[0] > 0.5 > frame.coverage.iloc[-1]


@pytest.mark.parametrize("thresholds", [0.5, "12", [1, -1]])
def test_bad_thresholds(thresholds):
    with pytest.raises(clumps.InputError, match="threshold"):
        clumps.profile(nx.path_graph(3), thresholds=thresholds)
