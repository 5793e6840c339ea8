"""The conversion scripts do what they say."""

import runpy
import sys
from pathlib import Path

import pytest

import clumps
from tests.formats.helpers import arcs, both_ways
from tests.formats.test_edge_lists import hit

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def convert(tmp_path, monkeypatch):
    def run(script, text, extension):
        given, made = tmp_path / "given.txt", tmp_path / f"made{extension}"
        given.write_text(text, encoding="utf-8")
        monkeypatch.setattr(sys, "argv", [script, str(given), str(made)])
        runpy.run_path(str(EXAMPLES / script), run_name="__main__")
        return clumps.read(made)

    return run


def test_to_gephi(convert):
    graph = convert("to_gephi.py", "a b\nb c\nc a\nd e\ne f\nf d\n", ".gexf")
    assert graph.attributes["clump"] == (0, 0, 0, 1, 1, 1)


@pytest.mark.filterwarnings("ignore:.*1 isolated node")
def test_blast_to_mcl(convert):
    hits = hit("a", "b", 200) + hit("a", "b", 55) + hit("b", "a", 190) + hit("a", "c", 300)
    assert arcs(convert("blast_to_mcl.py", hits, ".abc")) == both_ways({("a", "b"): 190})


def test_baskets_to_cytoscape(convert):
    graph = convert("baskets_to_cytoscape.py", "tea,whole milk\ntea\n", ".graphml")
    assert arcs(graph) == {("tea", "whole milk"): 0.5, ("whole milk", "tea"): 1}


def test_flows_to_edges(convert):
    graph = convert("flows_to_edges.py", ",a,b,c\na,-,8,1\nb,1,-,8\nc,8,1,-\n", ".csv")
    assert arcs(graph) == pytest.approx(dict.fromkeys([("a", "b"), ("b", "c"), ("c", "a")], 8 / 3))
