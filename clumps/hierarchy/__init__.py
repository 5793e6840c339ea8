"""Exact single, complete and average linkage."""
