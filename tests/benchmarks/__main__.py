"""Run benchmarks: `python -m tests.benchmarks --data FOLDER [SUITE[.CASE] ...]`.

A suite is a module `bench_SUITE.py`, and its cases are its functions `bench_CASE(data)`.
"""

import argparse
import importlib
from pathlib import Path

suites = sorted(path.stem[6:] for path in Path(__file__).parent.glob("bench_*.py"))
parser = argparse.ArgumentParser(prog="python -m tests.benchmarks")
parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
parser.add_argument("names", nargs="*", metavar="SUITE[.CASE]", help=", ".join(suites))
arguments = parser.parse_args()

for name in arguments.names or suites:
    suite, _, case = name.partition(".")
    module = vars(importlib.import_module(f"tests.benchmarks.bench_{suite}"))
    for key in [f"bench_{case}"] if case else [key for key in module if key.startswith("bench_")]:
        print(f"\n# {suite}.{key[6:]}", flush=True)
        module[key](arguments.data)
