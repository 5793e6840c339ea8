"""The graph, the rule, the results, and the arithmetic that every method shares."""
