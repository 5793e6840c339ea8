"""Threshold profiles and comparisons of results."""
