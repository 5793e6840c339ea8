"""Ants and refinement: quality beside Leiden, Infomap and linkage, then speed and growth."""

from functools import partial

import numpy as np
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.preprocessing import scale

import clumps
from tests import synthetic
from tests.benchmarks.harness import peak_bytes, race, report, seconds
from tests.benchmarks.labelled import (
    ami,
    infomap,
    labelled_graphs,
    leiden,
    undirected_igraph,
    with_singletons,
)

SEEDS = range(3)
# Nodes, arcs and the least and greatest group.
PLANTED = [(1000, 20_000, (20, 100)), (5000, 100_000, (10, 100)), (2000, 60_000, (100, 300))]


def bench_labelled(data):
    methods = {
        "1 colony": lambda graph, seed: clumps.ant_agglomeration(graph, rng=seed).labels,
        "16 colonies": lambda graph, seed: (
            clumps.ant_agglomeration(graph, colonies=16, rng=seed).labels
        ),
        "no trading": lambda graph, seed: (
            clumps.ant_agglomeration(graph, rng=seed, trading=False).labels
        ),
        "find": lambda graph, _: clumps.find(graph).labels,
        "refine, find": lambda graph, seed: clumps.find(clumps.refine(graph, rng=seed)).labels,
        "Leiden": lambda graph, seed: leiden(undirected_igraph(graph), seed),
        "Infomap": lambda graph, seed: infomap(undirected_igraph(graph), seed),
    }
    table = []
    for name, graph, groups in labelled_graphs(data):
        table.append(
            [np.mean([ami(groups, run(graph, seed)) for seed in SEEDS]) for run in methods.values()]
        )
        report(name, _listed(methods, table[-1]))
    target = "1 colony 0.54, 16 colonies 0.56, refine no less than find"
    report("mean AMI", _listed(methods, np.mean(table, axis=0)), target)


def bench_confidence(_):
    for nodes, arcs, sizes in PLANTED:
        for outside in 0.4, 0.5, 0.6, 0.7:
            matrix, groups = synthetic.planted(nodes, arcs, outside, sizes)
            found = clumps.ant_agglomeration(clumps.from_adjacency(matrix), colonies=16)
            placed = synthetic_placed(groups, found.labels)
            figure = f"{np.count_nonzero(~placed)} misplaced"
            if 0 < placed.sum() < nodes:
                figure = f"AUC {roc_auc_score(placed, found.confidence):.3f}, {figure}"
            report(f"{nodes:,} nodes, {outside:.0%} outside", figure, "0.85")


def synthetic_placed(groups, labels):
    """Whether each node is in a clump where its own group is the largest."""
    labels = with_singletons(labels)
    table = np.zeros((labels.max() + 1, groups.max() + 1), int)
    np.add.at(table, (labels, groups), 1)
    return (table.argmax(axis=1)[labels] == groups) & (table.sum(axis=1)[labels] > 1)


def _listed(names, figures):
    return "; ".join(f"{name} {figure:.3f}" for name, figure in zip(names, figures, strict=True))
