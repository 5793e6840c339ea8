"""Whole processes: importing the library, and the command on a small file."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.harness import report

EXAMPLE = Path(__file__).parents[2] / "examples" / "les_miserables.csv"
ROUNDS = 7


def bench_import(data):
    side_by_side("import clumps", python("import clumps"), python("import scipy.sparse"), "1")
    first_use = python("import clumps; clumps.from_edges([(1, 2)])")
    side_by_side("import clumps and build a graph", first_use, python("import scipy.sparse"))
    side_by_side("clumps --help", command("--help"), python("import click"))


def bench_warm(data):
    peer = python("import numba, scipy.sparse, networkx")
    for name, target in (("find", "1.5"), ("tree", ""), ("k", ""), ("ants", ""), ("info", "")):
        side_by_side(f"clumps {name}, warm", command(name, EXAMPLE), peer, target)


def bench_first_run(data):
    for name, target in (("find", "at most 10 s"), ("tree", ""), ("k", ""), ("ants", "")):
        with tempfile.TemporaryDirectory() as cache:
            taken = duration(command(name, EXAMPLE), NUMBA_CACHE_DIR=cache)
        report(f"clumps {name}, the first run ever", f"{taken:.3g} s", target)


def bench_convert(data):
    with tempfile.TemporaryDirectory() as folder:
        for source, target in (("graphml", "gexf"), ("gexf", "gml"), ("gml", "graphml")):
            given, made = (f"{folder}/{name}" for name in (f"in.{source}", f"out.{target}"))
            duration(command("convert", EXAMPLE, given))
            script = f"nx.write_{target}(nx.read_{source}({given!r}), {made!r})"
            peer = python(f"import scipy.sparse, networkx as nx; {script}")
            ours = command("convert", given, made)
            side_by_side(f"clumps convert, {source} to {target}", ours, peer, "1")


def side_by_side(title, ours, peer, target=""):
    """The best time of each, run in turns so that both meet the same load."""
    times = [(duration(ours), duration(peer)) for _ in range(ROUNDS)]
    mine, theirs = map(min, zip(*times, strict=True))
    name = peer[-1].partition(";")[0]
    figures = f"{mine:.3g} s; `{name}` {theirs:.3g} s; {mine / theirs:.2f} times as long"
    report(title, figures, target and f"at most {target}")


def duration(line, **environment):
    started = time.perf_counter()
    # An installed package has its bytecode, as the peers do, so a checkout may write its own.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **environment}
    subprocess.run(line, env=environment, check=True, capture_output=True)
    return time.perf_counter() - started


def python(script):
    return [sys.executable, "-c", script]


def command(*arguments):
    return [sys.executable, "-m", "clumps", *arguments]
