"""How long a reader waits: the explorer, reprs, pictures, the report in a browser, and compare."""

import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

import clumps
from tests import synthetic
from tests.benchmarks.harness import race, report, seconds

# Without these, chromium calls home as it starts.
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def _planted(nodes, arcs, **options):
    matrix = synthetic.planted(nodes, arcs, **options)[0]
    return clumps.from_adjacency(matrix, [f"item {i}" for i in range(nodes)])


def _words(data):
    path = data / "matrices/usf_word_association.tsv.gz"
    table = pd.read_csv(path, sep="\t", keep_default_na=False)
    return clumps.from_edges(table, source="cue", target="target", weight="forward_strength")


def _waits(widget, name, values):
    waits = []
    for value in values:
        started = time.perf_counter()
        setattr(widget, name, value)
        waits.append(time.perf_counter() - started)
    return f"median {np.median(waits):.2f} s, worst {max(waits):.2f} s"


def bench_explore(data):
    graphs = {"planted": _planted(10_000, 115_000, weighted=True), "words": _words(data)}
    for name, graph in graphs.items():
        rules = {
            "default rule": None,
            "with overlap": clumps.choose_rule(graph, overlap=True),
            "group rule": graph.pairs.data.mean() / 3,
        }
        for kind, rule in rules.items():
            box = clumps.explore(graph, rule)
            title = f"{name}, {graph.arc_count:,} arcs, {kind}"
            slides = _waits(box.slider, "index", range(0, len(box.slider.options), 3))
            report(f"{title}, slider", slides, "under 1 s")
            searches = _waits(box.search, "value", ["e", "item 77", "bank", "1", ""])
            report(f"{title}, search", searches, "under 1 s")


def bench_pictures(data):
    with tempfile.TemporaryDirectory() as folder:
        for nodes in (400, 30_000, 300_000):
            graph = _planted(nodes, 10 * nodes)
            found, tree = clumps.find(graph), clumps.linkage(graph)
            reprs = seconds(lambda shown=(graph, found, tree): [r._repr_html_() for r in shown])
            times = [f"three reprs {reprs:.3f} s"]
            for name, result in {
                "network.png": found,
                "tree.png": tree,
                "report.html": found,
            }.items():
                taken = seconds(lambda r=result, n=name: clumps.save(r, Path(folder, n)), runs=1)
                times.append(f"{name} {taken:.2f} s")
            report(f"{nodes:,} nodes", ", ".join(times))


def _two_scores(a, b):
    return adjusted_rand_score(a, b), adjusted_mutual_info_score(a, b)


def bench_compare(data):
    rng = np.random.default_rng(0)
    for nodes in (1000, 30_000):
        matrix, truth = synthetic.planted(nodes, 5 * nodes)
        noisy = np.where(rng.random(nodes) < 0.2, rng.permutation(truth), truth)
        found = clumps.Clumping.from_labels(clumps.from_adjacency(matrix), noisy)
        peers = {"scikit-learn's two scores": partial(_two_scores, noisy, truth)}
        race(f"compare, {nodes:,} nodes", partial(clumps.compare, found, truth), peers)


def bench_browser(data):
    """Open a large report in chromium, search it, and check that it asks for nothing else."""
    from playwright.sync_api import sync_playwright

    found = clumps.find(_planted(100_000, 1_000_000))
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        path = Path(folder, "report.html")
        clumps.save(found, path)
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page, requests = browser.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        started = time.perf_counter()
        page.goto(path.as_uri())
        opened = time.perf_counter()
        page.fill("#search", "ITEM 4242")
        first = page.locator("#members tbody tr").first
        assert first.locator("mark").first.inner_text() == "item 4242"
        searched = time.perf_counter()
        assert first.locator("td").first.inner_text().split()[1:] == [str(found.labels[4242])]
        assert requests == [path.as_uri()]
        times = f"opens in {opened - started:.2f} s, first search {searched - opened:.2f} s"
        report(f"report of 100,000 nodes, {path.stat().st_size / 1e6:.1f} MB", times)
