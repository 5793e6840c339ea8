"""Which writer takes a graph, a clumping or a tree, and the clumps as a node attribute."""

import sys
from collections.abc import Iterable
from typing import Any

from clumps.formats.catalog import FORMATS, function
from clumps.formats.names import name_texts
from clumps.model.clumping import Clumping
from clumps.model.errors import InputError
from clumps.model.foreign import as_graph
from clumps.model.graph import RelevanceGraph


def is_tree(thing: object) -> bool:
    module = sys.modules.get("clumps.model.tree")
    return module is not None and isinstance(thing, module.Tree)


def chunks_of(
    thing: Any, clumping: Clumping | None, format: str, losses: list[str]
) -> Iterable[str | bytes]:
    """The pieces of the file, in order. What it leaves out is added to `losses`."""
    entry, writer = FORMATS[format], None
    if clumping is not None and not isinstance(clumping, Clumping):
        clumping = Clumping.from_groups(thing, clumping)
    if is_tree(thing):
        if format == "newick":
            name_texts(thing.graph.nodes, [])
            return [thing.to_newick().rstrip("\n") + "\n"]
        if format != "npz":
            raise InputError("a tree is written as .nwk or .npz; cut it to write its clumps")
        writer = entry.writer
    elif clumping is None and not isinstance(thing, Clumping):
        thing, writer = as_graph(thing), entry.writer
        if writer is None:
            raise InputError(f"a graph cannot be written as {entry.title}; choose another format")
    else:
        thing = thing if clumping is None else _on_graph(clumping, as_graph(thing))
        writer = entry.clumping_writer
        if entry.attributes:
            thing, writer = _with_clumps(thing, losses), entry.writer
    if writer is None:
        raise InputError(
            f"{entry.title} cannot hold clumps; write .csv, .tsv, .mcl, .graphml, .gexf or .npz"
        )
    chunks: Iterable[str | bytes] = function(writer)(thing, losses)
    return chunks


def _on_graph(clumping: Clumping, graph: RelevanceGraph) -> Clumping:
    """The clumps on the graph that is to be written, which may not be the one they came from."""
    if clumping.graph is graph:
        return clumping
    return Clumping.from_groups(graph, clumping, clumping.rule)


def _with_clumps(clumping: Clumping, losses: list[str]) -> RelevanceGraph:
    """The graph with each node's `clump`, -1 for none, and under overlap all its `clumps`."""
    graph = clumping.graph
    added: dict[str, list[Any]] = {"clump": clumping.labels.tolist()}
    if clumping.overlapping:
        every: list[list[str]] = [[] for _ in graph.nodes]
        for row, clump in zip(clumping.members, clumping.clump_of_member, strict=True):
            every[row].append(str(clump))
        added["clumps"] = list(map(" ".join, every))
    losses += [f"the earlier attribute {name!r}" for name in added if name in graph.attributes]
    columns = {**graph.attributes, **added}
    return RelevanceGraph(graph.matrix, graph.nodes, columns, directed=graph.directed)
