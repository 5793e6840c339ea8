"""Choosing a threshold from the data."""

from clumps.model.foreign import GraphLike, as_graph
from clumps.model.rule import Rule


def choose_rule(
    graph: GraphLike, per: str = "chance", overlap: bool = False, *, workers: int | None = None
) -> Rule:
    """A member rule with a threshold taken from the data."""
    weights = as_graph(graph).pairs.data
    threshold = 1.0 if per == "chance" or not len(weights) else 0.3 * weights.mean()
    return Rule(threshold, per, "member", overlap)
