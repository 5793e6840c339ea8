"""Other tools' answers in, and clumps referred to by index."""

import copy
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import clumps
from clumps import Clumping, InputError, Rule

GRAPH = clumps.from_networkx(nx.path_graph("abcdef"))


@pytest.fixture
def found():
    return Clumping.from_groups(GRAPH, [["a", "b", "c"], ["c", "d"]], 0.5)


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_a_membership_table_gives_its_clumps_back(found, make):
    table = make(found.to_columns())
    assert Clumping.from_labels(GRAPH, table) == found
    comparison = clumps.compare(table, found)
    assert (comparison.f1, comparison.common_nodes) == (1, 6)


def test_nodes_may_be_named_like_the_columns():
    graph = nx.path_graph(["node", "clump"])
    assert Clumping.from_labels(graph, {"node": 0, "clump": 0}) == [{"node", "clump"}]


@pytest.mark.parametrize(
    "other",
    [
        pl.DataFrame({"name": ["a", "b"], "group": ["c", "c"]}),
        np.zeros((6, 1), int),
        {"x": ["a", "b"]},
        [["a", ["b"]]],
        {"node": ["a"], "clump": [0, 1]},
    ],
)
def test_other_shapes_are_not_read_as_groups(found, other):
    with pytest.raises(InputError, match=r"; (give|sets of nodes)"):
        clumps.compare(found, other)


@pytest.mark.parametrize("given", [None, "abcdef", set(range(6)), {"x": ["a"]}])
@pytest.mark.parametrize("wrap", [Clumping.from_labels, Clumping.from_groups])
def test_what_cannot_be_wrapped(wrap, given):
    with pytest.raises(InputError):
        wrap(GRAPH, given)


def test_every_missing_value_is_no_clump():
    assert Clumping.from_labels(GRAPH, [None, np.nan, pd.NA, pd.NaT, -1, "x"]) == [{"f"}]


def test_a_bare_number_is_a_rule(found):
    assert found.rule == Rule(0.5)


@pytest.mark.parametrize("clump", [-1, 2, "a", True, 0.0])
def test_a_bad_index_is_refused_everywhere(found, clump):
    for ask in (found.leaders, lambda c: found.explain("a", c), lambda c: found.plot(clumps=[c])):
        with pytest.raises(InputError, match=r"numbered 0 to 1|by its index"):
            ask(clump)


def test_it_is_still_a_sequence(found):
    assert found[-1] == {"c", "d"} and found.index({"c", "d"}) == 1
    with pytest.raises(IndexError, match="no clump -3"):
        found[-3]
    with pytest.raises(InputError, match="clumps_of"):
        found["a"]
    with pytest.raises(InputError, match="count"):
        found.leaders(0, -1)


def test_a_copy_is_read_only(found):
    assert found.labels.tolist() == [0, 0, 1, 1, -1, -1]
    for twin in (pickle.loads(pickle.dumps(found)), copy.deepcopy(found)):
        assert twin == found
        assert not twin.labels.flags.writeable and not twin.members.flags.writeable
