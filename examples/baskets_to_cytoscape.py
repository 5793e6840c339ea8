"""Shopping baskets to GraphML: from each item to the five most likely to be bought with it.

Usage: python baskets_to_cytoscape.py baskets.txt items.graphml
"""

import sys

import clumps

given, made = sys.argv[1:]
clumps.write(clumps.read(given, kind="baskets", measure="conditional", neighbors=5), made)
