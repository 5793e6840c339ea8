"""Building graphs from baskets, edges and matrices, in memory and on Dask."""

import gzip
import time

import igraph
import numpy as np
import pandas as pd
from scipy import sparse

import clumps
from tests.benchmarks.harness import peak_bytes, race, report


def bench_baskets(data):
    with gzip.open(data / "baskets" / "retail.dat.gz", "rt") as file:
        baskets = [line.split() for line in file]
    named = pd.DataFrame({"item": baskets}).explode("item").astype(str).reset_index(names="basket")
    retail = named.astype({"item": int})
    for title, table, target in [
        ("retail", retail, "2x"),
        ("retail, items as text", named, "2x"),
        ("retail, rows shuffled", retail.sample(frac=1, random_state=0), ""),
        ("1,000 made-up baskets", zipf_baskets(1_000), ""),
        ("100,000 made-up baskets", zipf_baskets(100_000), ""),
        ("1,000,000 made-up baskets", zipf_baskets(1_000_000), ""),
    ]:
        assert clumps.from_baskets(table, min_count=5).arc_count == product_by_hand(table).nnz
        race(
            f"from_baskets, min_count=5, {title}",
            lambda table=table: clumps.from_baskets(table, min_count=5),
            {"X.T @ X": lambda table=table: product_by_hand(table)},
            target,
        )
    race("from_baskets, retail, default floor", lambda: clumps.from_baskets(retail), {})
    race("from_baskets, retail as lists", lambda: clumps.from_baskets(baskets, min_count=5), {})
    ours = peak_bytes(lambda: clumps.from_baskets(retail, min_count=5))
    theirs = peak_bytes(lambda: product_by_hand(retail))
    figures = f"{ours / 1e6:.0f} MB; X.T @ X {theirs / 1e6:.0f} MB"
    report("peak memory, retail", figures, "follows the pairs kept")


def bench_edges(data):
    for rows in (1_000, 200_000, 2_000_000):
        numbers = random_edges(rows)
        names = numbers.astype({"source": str, "target": str})
        for title, table in (("numbered", numbers), ("named", names)):
            peers = {"pandas and SciPy": lambda table=table: edges_by_hand(table)}
            if rows <= 200_000:
                peers["igraph"] = lambda table=table: igraph.Graph.DataFrame(table, use_vids=False)
            race(f"from_edges, {rows:,} {title} rows", lambda t=table: clumps.from_edges(t), peers)
    matrix = clumps.from_edges(numbers).matrix
    race("from_adjacency, 2,000,000 arcs", lambda: clumps.from_adjacency(matrix), {})


def bench_bytes_per_arc(data):
    table = random_edges(2_000_000)
    graph = clumps.from_edges(table)
    clumps.find(graph.subgraph(graph.nodes[:20_000]))
    held = sum(array.nbytes for array in graph.rows)
    figures = {
        "the graph": held,
        "from_edges at its peak": peak_bytes(lambda: clumps.from_edges(table)),
        "find at its peak, with the graph": held + peak_bytes(lambda: clumps.find(graph)),
    }
    for title, size in figures.items():
        report(f"bytes per arc, {title}", f"{size / graph.arc_count:.0f}")


def bench_cluster(data):
    from distributed import Client, LocalCluster

    words = ["".join(row) for row in np.random.default_rng(0).choice(list("acgt"), (96, 90))]
    times = {}
    for workers in (1, 2):
        settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
        with LocalCluster(n_workers=workers, **settings) as cluster, Client(cluster) as client:
            for objects in (words[:8], words):
                started = time.perf_counter()
                clumps.from_function(
                    objects, dissimilarity=edit_distance, symmetric=True, executor=client
                )
                times[workers] = time.perf_counter() - started
    figures = f"{times[2]:.3g} s; one worker {times[1]:.3g} s ({times[1] / times[2]:.2f}x)"
    report("from_function, edit distance, two Dask workers", figures, "1.7x")


def product_by_hand(table, floor=5):
    """Association factors as a careful user of SciPy would write them."""
    rows, baskets = pd.factorize(table["basket"])
    columns, items = pd.factorize(table["item"])
    places = rows.astype(np.int32), columns.astype(np.int32)
    incidence = sparse.csr_array((np.ones(len(rows), np.int32), places), (len(baskets), len(items)))
    incidence.data[:] = 1
    counts = incidence.T @ incidence
    holding = counts.diagonal().astype(float)
    counts.data[counts.data < floor] = 0
    counts.eliminate_zeros()
    counts = counts.tocoo()
    apart = counts.row != counts.col
    a, b, both = counts.row[apart], counts.col[apart], counts.data[apart]
    factors = both / (holding[a] * holding[b]) * len(baskets)
    return sparse.csr_array((factors, (a, b)), counts.shape)


def edges_by_hand(table):
    codes, names = pd.factorize(pd.concat([table["source"], table["target"]]))
    return sparse.csr_array((table["weight"], tuple(np.split(codes, 2))), (len(names),) * 2)


def zipf_baskets(count):
    rng = np.random.default_rng(0)
    baskets = np.repeat(np.arange(count), rng.geometric(1 / 6, count))
    items = (count / 2) ** rng.random(len(baskets))
    return pd.DataFrame({"basket": baskets, "item": items.astype(int)})


def random_edges(rows):
    """Ten arcs a node, most of them inside groups of 50."""
    rng = np.random.default_rng(0)
    sources, anywhere = rng.integers(rows // 10, size=(2, rows))
    nearby = sources - sources % 50 + rng.integers(50, size=rows)
    targets = np.where(rng.random(rows) < 0.7, nearby, anywhere)
    return pd.DataFrame({"source": sources, "target": targets, "weight": rng.random(rows)})


def edit_distance(a, b):
    above = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        row = [i]
        for j, y in enumerate(b):
            row.append(min(above[j] + (x != y), above[j + 1] + 1, row[j] + 1))
        above = row
    return above[-1]
