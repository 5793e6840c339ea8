"""Estimating the number of groups from nearest neighbours."""
