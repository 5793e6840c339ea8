"""A square table of flows, such as migration, to a list of the flows that are above chance.

Usage: python flows_to_edges.py migration.csv above_chance.csv
"""

import sys

import clumps

given, made = sys.argv[1:]
clumps.write(clumps.read(given).association().pruned(1), made)
