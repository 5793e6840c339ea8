"""Plots, HTML and the notebook explorer."""
