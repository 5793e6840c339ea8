"""`find`: how right it is with no parameter, and how fast."""

import subprocess
import tempfile
from pathlib import Path

import networkit
import networkx as nx
import numpy as np
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import clumps
from tests import synthetic
from tests.benchmarks import complexes, labelled
from tests.benchmarks.harness import peak_bytes, race, report, seconds


def _score_beside_peers(graphs, target):
    scores = []
    for name, graph, groups in graphs:
        found, g = clumps.find(graph), labelled.undirected_igraph(graph)
        answers = found.labels, labelled.leiden(g), labelled.infomap(g)
        scores.append([labelled.ami(groups, labels) for labels in answers])
        figures = "{:.3f}; Leiden {:.3f}; Infomap {:.3f}".format(*scores[-1])
        report(name, f"{figures}; threshold {found.rule.threshold:g}")
    means = np.mean(scores, axis=0)
    report("mean AMI", "{:.3f}; Leiden {:.3f}; Infomap {:.3f}".format(*means), target)


def bench_labelled(data):
    _score_beside_peers(labelled.labelled_graphs(data), "0.06 above Leiden")


def _generated():
    for mixing in (0.2, 0.4):
        for largest in (50, 400):
            sizes = {"min_community": largest // 4, "max_community": largest}
            g = nx.LFR_benchmark_graph(2000, 2.5, 1.5, mixing, 15, None, 50, **sizes, seed=1)
            groups = np.array([min(g.nodes[node]["community"]) for node in g])
            yield f"LFR {mixing} up to {largest}", clumps.from_networkx(g), groups
    for outside in (0.4, 0.6):
        for sizes in ((10, 40), (200, 600)):
            for directed in (False, True):
                options = {"directed": directed, "weighted": directed, "seed": 7}
                matrix, groups = synthetic.planted(2000, 30_000, outside, sizes, **options)
                yield (
                    f"planted {outside} {sizes} {directed=}",
                    clumps.from_adjacency(matrix),
                    groups,
                )


def bench_generated(data):
    _score_beside_peers(_generated(), "0.03 above the better peer")


def bench_complexes(data):
    scores = []
    for name, graph, references in complexes.networks(data):
        found = clumps.find(graph, clumps.choose_rule(graph, per="pair", overlap=True))
        scores.append([complexes.composite(found, reference) for reference in references])
        count = np.count_nonzero(found.sizes >= 3)
        report(name, "{:.2f} / {:.2f}".format(*scores[-1]) + f"; {count} clumps of 3 or more")
    report("composite", f"{np.mean(scores):.3f}", "1.66, with at most 292, 783 and 709 clumps")


def bench_planted(data):
    for arcs in (1_000_000, 2_000_000):
        matrix, groups = synthetic.planted(100_000, arcs, seed=3)
        graph = clumps.from_adjacency(matrix)
        # A node that drew no arc cannot be placed by anyone.
        linked = np.diff(matrix.indptr) > 0
        answers = clumps.find(graph).labels, labelled.leiden(labelled.undirected_igraph(graph))
        scores = [
            adjusted_rand_score(groups[linked], labelled.with_singletons(labels)[linked])
            for labels in answers
        ]
        report(f"ARI, {arcs:,} arcs", "{:.3f}; Leiden {:.3f}".format(*scores), "0.97")


def _large(data):
    yield "planted", synthetic.planted(100_000, 1_000_000)[0]
    yield "planted, directed", synthetic.planted(100_000, 1_000_000, directed=True)[0]
    yield "dblp", labelled.load_graph(data / "graphs" / "dblp")[0].matrix


def _race_disjoint(name, matrix):
    graph = clumps.from_adjacency(matrix)
    g, rule = labelled.undirected_igraph(graph), clumps.choose_rule(graph)
    upper = sparse.triu(graph.pairs.to_matrix()).tocoo()
    ends = tuple(part.astype(np.uint64) for part in upper.coords)
    kit = networkit.GraphFromCoo((upper.data, ends), len(graph), weighted=True)
    race(
        f"{name}, no rule",
        lambda: clumps.find(clumps.from_adjacency(matrix)),
        {"Leiden": lambda: g.community_leiden("modularity", weights="weight")},
        "2x",
    )
    for title, given in (("the chosen rule", rule), ("chance", clumps.Rule(1, *_DISJOINT))):
        race(
            f"{name}, {title}",
            lambda given=given: clumps.find(clumps.from_adjacency(matrix), given),
            {"PLM": lambda gamma=given.threshold: networkit.community.PLM(kit, gamma=gamma).run()},
            "2x",
        )
    held = sum(part.nbytes for part in graph.rows)
    graph = clumps.from_adjacency(matrix)
    report(f"{name}, memory", f"{peak_bytes(lambda: clumps.find(graph)) / held:.1f} matrices", "4")


_DISJOINT = "chance", "member", False


def bench_disjoint(data):
    """Our time includes building the graph from a SciPy matrix; the peers' graphs are ready."""
    for name, matrix in _large(data):
        _race_disjoint(name, matrix)


def bench_overlap(data):
    matrix = synthetic.planted(20_000, 200_000)[0]
    with tempfile.TemporaryDirectory() as folder:
        edges = Path(folder, "edges.abc")
        np.savetxt(edges, np.transpose(sparse.triu(matrix).tocoo().coords), "%d", "\t")
        command = ["mcl", edges, "--abc", "-te", "2", "-o", Path(folder, "out")]
        race(
            "20,000 nodes",
            lambda: clumps.find(clumps.from_adjacency(matrix), 0.5),
            {"mcl": lambda: subprocess.run(command, check=True, capture_output=True)},
            "20x",
        )
    hubs = (
        ("star", synthetic.star(500_000)),
        ("power law", synthetic.random_graph(10**5, 10**6, 1.2)),
    )
    for name, matrix in (*_large(data), *hubs):
        graph = clumps.from_adjacency(matrix)
        taken = seconds(lambda graph=graph: clumps.find(graph, 0.5))
        report(name, f"{taken:.3g} s for {len(clumps.find(graph, 0.5).members):,} memberships")


def bench_small(data):
    matrix = synthetic.planted(100, 1000, sizes=(10, 30))[0]
    taken = seconds(lambda: clumps.find(clumps.from_adjacency(matrix)), runs=200)
    report("100 nodes", f"{1000 * taken:.2f} ms", "5 ms")
