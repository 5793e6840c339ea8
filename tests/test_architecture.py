"""Which folder may import which, and what importing costs."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import clumps

PACKAGE = Path(clumps.__file__).parent
MAY_IMPORT = {
    "model": set(),
    "build": {"model"},
    "growth": {"model"},
    "hierarchy": {"model"},
    "neighbors": {"model", "hierarchy"},
    "ants": {"model", "growth"},
    "formats": {"model", "build"},
    "analysis": {"model", "growth"},
    "views": {"model", "analysis"},
}


def folders_imported(nodes):
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [a.name for node in nodes if isinstance(node, ast.Import) for a in node.names]
    return {module.split(".")[1] for module in modules if module.startswith("clumps.")}


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_follow_the_layers(folder):
    allowed = {folder, *MAY_IMPORT[folder]}
    for path in (PACKAGE / folder).glob("*.py"):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        assert folders_imported(tree.body) <= allowed, path
        # A result draws or exports itself by a call that imports on use.
        typing = [node for block in tree.body if isinstance(block, ast.If) for node in block.body]
        on_use = [node for node in ast.walk(tree) if node not in typing]
        assert folders_imported(on_use) <= {*allowed, "views", "formats"}, path


@pytest.mark.parametrize("use", ["", "clumps.find, clumps.read, clumps.linkage, clumps.explore"])
def test_importing_loads_no_heavy_library(use):
    script = f"import sys, clumps\n{use}\nprint(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numba", "igraph", "networkx", "pandas", "matplotlib", "sklearn"} & set(loaded)


def test_every_public_name_is_there_and_documented():
    assert all(getattr(clumps, name).__doc__ for name in clumps.__all__)
