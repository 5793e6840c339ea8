import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import sparse

import clumps
from clumps import Clumping, InputError, Rule
from tests import reference


@pytest.fixture(scope="module")
def found():
    return clumps.find(clumps.from_edges([("a", "b"), ("c", "d")], directed=False), 0.9)


@given(reference.matrices(), reference.rules(), st.data())
def test_a_node_given_as_a_new_item_goes_where_the_rule_admits_it(matrix, rule, data):
    assume(len(matrix) > 1)
    np.fill_diagonal(matrix, 0)
    labels = data.draw(st.lists(st.integers(-1, 2), min_size=len(matrix), max_size=len(matrix)))
    found = Clumping.from_labels(clumps.RelevanceGraph(matrix), [-1, *labels[1:]], rule)

    def merit(clump):
        old, new = found[clump], found[clump] | {0}
        gain = reference.within(matrix, new) - reference.within(matrix, old)
        added = reference.divisor(matrix, new, rule.per) - reference.divisor(matrix, old, rule.per)
        return gain / len(old) if rule.overlap else gain - rule.threshold * added

    open_to = [c for c in range(len(found)) if reference.admitted(matrix, found[c], 0, rule)]
    placed = found.assign(matrix[0], incoming=matrix[:, 0])
    assert placed in (open_to or [-1])
    assert not open_to or merit(placed) == pytest.approx(max(map(merit, open_to)))


def test_every_shape_of_input(found):
    rows = np.array([[0, 0, 1, 1], [1, 1, 0, 0], [0.1, 0, 0, 0], [0, 0, 0, 0]])
    columns = dict(zip("dcba", rows.T[::-1], strict=True))
    records = pd.DataFrame(columns).to_dict("records")
    frames = pd.DataFrame(columns), pl.DataFrame(columns), pa.table(columns)
    for items in (rows, rows.tolist(), sparse.csr_matrix(rows), records, *frames):
        assert found.assign(items).tolist() == [1, 0, -1, -1]
    for item in (rows[0], records[0], pd.Series(records[0])):
        assert found.assign(item) == 1
    assert found.assign({"x": records[0], "y": {}}) == {"x": 1, "y": -1}
    assert found.assign([]).tolist() == [] and found.assign({}) == -1


def test_incoming_is_matched_by_item(found):
    outgoing = {"x": {"a": 1, "b": 1}, "y": {"c": 1, "d": 1}}
    assert found.assign(outgoing, {"y": {"c": 1, "d": 1}}) == {"x": -1, "y": 1}


def test_text_columns_find_numbered_nodes():
    found = clumps.find(nx.barbell_graph(4, 0), Rule(0.5, admit="member"))
    assert found.assign(pl.DataFrame({"5": [1], "6": [1], "7": [1]})).tolist() == [1]


def test_without_a_rule_the_greatest_mean_wins():
    found = Clumping.from_groups(nx.path_graph(5), [[0, 1, 2], [3, 4]])
    assert found.assign({0: 1, 1: 1, 3: 1.5}) == 1


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ({"z": 1}, "no node 'z'"),
        ({"a": -1}, "to 'a' is -1"),
        ([{}, {"b": np.nan}], "item 1 to 'b' is nan"),
        ([1, 2], "2 relevances an item and 4 nodes"),
        (["a", "b"], "cannot read"),
        ({"a": "high"}, "cannot read"),
        (None, "cannot read"),
    ],
)
def test_bad_items(found, items, message):
    with pytest.raises(InputError, match=message):
        found.assign(items)


def test_incoming_frames_are_matched_by_item(found):
    outgoing = pd.DataFrame({"a": [1, 0], "b": [1, 0], "c": [0, 1], "d": [0, 1]}, index=["x", "y"])
    named = outgoing.reset_index()
    for incoming in (outgoing[::-1], named[::-1], pl.from_pandas(named[::-1])):
        assert found.assign(outgoing, incoming).tolist() == [0, 1]
        assert found.assign(outgoing.to_dict("index"), incoming) == {"x": 0, "y": 1}
    with pytest.raises(InputError, match="item 'z' that relevances lacks"):
        found.assign({"x": {"a": 1}}, {"z": {"a": 1}})
    with pytest.raises(InputError, match="two items have the same"):
        found.assign(outgoing, outgoing.set_axis(["x", "x"]))


def test_a_first_column_names_the_items(found):
    columns = {"id": ["x", "y"], "c": [1, 0], "d": [1, 0]}
    for make in (pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table):
        assert found.assign(make(columns)).tolist() == [1, -1]
    with pytest.raises(InputError, match="item 'y' to 'c' is nan"):
        found.assign(pl.DataFrame({"id": ["x", "y"], "c": [1, None]}))
