"""Any graph file to GEXF, with each node's clump for Gephi to colour by.

Usage: python to_gephi.py les_miserables.csv les_miserables.gexf
"""

import sys

import clumps

given, made = sys.argv[1:]
graph = clumps.read(given)
clumps.write(graph, made, clumping=clumps.find(graph))
