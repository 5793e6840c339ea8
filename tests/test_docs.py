"""The examples in the README and the manual run, and their links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from clumps.cli.main import run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name_of(page):
    return page.name


@pytest.mark.parametrize(
    "page", [p for p in PAGES if FENCE.search(p.read_text("utf-8"))], ids=name_of
)
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    """A page's blocks run in order. Output shown below a command must be what it prints."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, block in FENCE.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(block, page.name, "exec"), names)
            continue
        for command, shown in re.findall(
            r"^\$ clumps (.*)\n((?:[^$].*\n|\n)*)", block, re.MULTILINE
        ):
            capsys.readouterr()
            assert not run(shlex.split(command, comments=True)), command
            printed = " ".join("".join(capsys.readouterr()).split())
            for line in shown.splitlines():
                assert " ".join(line.removesuffix("...").split()) in printed, command
    plt.close("all")


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_files(page):
    for target in re.findall(
        r"\]\((?!https?:|#)([^)#\s]+)", FENCE.sub("", page.read_text("utf-8"))
    ):
        assert (page.parent / target).exists(), target


def test_ci_runs_the_readmes_test_command():
    [command] = re.findall(r"^python3 .*pytest.*$", (ROOT / "README.md").read_text("utf-8"), re.M)
    assert command in (ROOT / ".ci" / "run").read_text("utf-8")
