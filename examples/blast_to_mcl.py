"""An all-against-all BLAST or DIAMOND table to MCL's input: mutual hits of 50 bits or more.

Usage: python blast_to_mcl.py hits.tsv proteins.abc
"""

import sys

import clumps

given, made = sys.argv[1:]
hits = clumps.read(given, "blast")
# The lower score of a pair is 0 unless each of the two finds the other.
clumps.write(hits.symmetrized("min").pruned(50), made)
