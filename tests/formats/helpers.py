"""Reading strings as files, and graphs as plain values to compare."""

import io
import warnings

import clumps
from clumps.formats.registry import LossWarning


def read(content, name="", **options):
    """Read text or bytes as if from a file of this name."""
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = name
    return clumps.read(file, **options)


def written(thing, format, **options):
    """The bytes of a file, whatever it leaves out."""
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=LossWarning):
        clumps.write(thing, file, format, **options)
    return file.getvalue()


def arcs(graph):
    entries = graph.matrix.tocoo()
    triples = zip(entries.row, entries.col, entries.data.tolist(), strict=True)
    return {(graph.nodes[i], graph.nodes[j]): weight for i, j, weight in triples}


def both_ways(edges):
    return edges | {(b, a): weight for (a, b), weight in edges.items()}


def attributes(graph):
    """The values that are given, by attribute and node."""
    return {
        (name, node): value
        for name, values in graph.attributes.items()
        for node, value in zip(graph.nodes, values, strict=True)
        if value is not None
    }
