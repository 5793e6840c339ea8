"""The measures that "auto" is built from, against their definitions."""

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.metrics import silhouette_score

from clumps import from_adjacency, from_points
from clumps.neighbors.ladder import Ladder
from clumps.neighbors.lists import neighbor_lists
from clumps.neighbors.outlines import silhouette
from clumps.neighbors.peaks import dimension_of
from tests import synthetic


def test_local_scaling_is_undone_up_to_one_factor():
    points = np.random.default_rng(0).random((300, 2))
    true = neighbor_lists(from_points(points, neighbors=None), 1)
    recovered = neighbor_lists(from_points(points), 1)
    assert np.array_equal(recovered.others, true.others)
    ratios = recovered.distances / true.distances
    np.testing.assert_allclose(ratios, ratios[0, 0])


@pytest.mark.parametrize("width", [1, 2, 3])
def test_dimension(width):
    points = np.random.default_rng(0).random((3000, width)) @ np.eye(width, 9)
    assert dimension_of(neighbor_lists(from_points(points), 1)) == pytest.approx(width, rel=0.1)


def test_the_ladder_gives_the_modularity_of_each_level():
    graph = from_adjacency(synthetic.planted(40, 200, sizes=(8, 12), weighted=True)[0])
    ladder, network = Ladder(graph.pairs), graph.to_networkx()
    for count, figure in enumerate(ladder.totals(ladder.own_shares() - ladder.volumes**2)):
        labels = ladder.labels_after(count)
        groups = [np.flatnonzero(labels == label).tolist() for label in set(labels)]
        assert figure == pytest.approx(nx.community.modularity(network, groups), abs=1e-12)


def test_silhouette_is_that_of_scikit_learn():
    rng = np.random.default_rng(0)
    points, labels = rng.random((300, 2)), np.append(rng.integers(0, 3, 299), 3).astype(np.int32)
    assert silhouette(pdist(points), labels) == pytest.approx(silhouette_score(points, labels))
