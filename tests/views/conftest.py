import networkx as nx
import pytest
from matplotlib import pyplot

import clumps


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="session")
def awkward():
    """Two cliques whose names a page or matplotlib could take for something else."""
    names = [
        "<b>tag</b>",
        "</script>",
        "a & 'b'",
        '"q"',
        r"$\oops$",
        "$5 or $6",
        "x\x00\ud800",
        (1, 2),
    ]
    return clumps.from_networkx(nx.relabel_nodes(nx.barbell_graph(4, 0), dict(enumerate(names))))
