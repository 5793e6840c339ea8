"""The several groups that one node belongs to."""

from collections.abc import Hashable

from clumps.growth.finding import find
from clumps.model.clumping import Clumping
from clumps.model.foreign import GraphLike, as_graph
from clumps.model.rule import Rule

# At chance the clumps are broad topics. Finer ones would split a sense.
TOPICS = Rule(1, "chance", "member", overlap=False)


def senses(graph: GraphLike, node: Hashable, rule: Rule | float = TOPICS) -> Clumping:
    """A node's neighbours in groups, with the node in each: a word's senses, a person's circles.

    `find` puts a node only where the rule admits it, so its strongest ties hide the rest. Here
    the node is taken out, and `find` is run on the rest with `rule`, by default at chance.
    Neighbours that clump together are one sense, and a neighbour in no clump is one alone.
    The result is on the graph of the node and its neighbours, and has no rule.

    >>> import networkx as nx
    >>> words = nx.Graph([("money", "loan"), ("river", "water"), ("shore", "water")])
    >>> words.add_edges_from(("bank", word) for word in ("money", "loan", "river", "shore"))
    >>> [sorted(sense) for sense in senses(words, "bank")]
    [['bank', 'loan', 'money'], ['bank', 'river', 'shore']]
    """
    graph = as_graph(graph)
    row, pairs = graph.index(node), graph.pairs
    near = pairs.indices[pairs.indptr[row] : pairs.indptr[row + 1]]
    neighbors = frozenset(graph.nodes[other] for other in near.tolist())
    found = find(graph.subgraph([*graph.nodes[:row], *graph.nodes[row + 1 :]]), rule)
    groups = [*(clump & neighbors for clump in found), *([n] for n in found.unassigned & neighbors)]
    distinct = sorted({tuple(graph.indices(group).tolist()) for group in groups if group})
    with_node = ([node, *(graph.nodes[other] for other in group)] for group in distinct)
    return Clumping.from_groups(graph.subgraph([node, *neighbors]), with_node)
