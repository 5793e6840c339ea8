import shlex
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from clumps.cli.main import run

EXAMPLE = Path(__file__).parents[2] / "examples" / "les_miserables.csv"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Work in an empty folder that holds the example as novel.csv."""
    shutil.copy(EXAMPLE, tmp_path / "novel.csv")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command(capsys):
    """Run a command line, and check that it ends with the status expected."""

    def run_line(line, status=0):
        outcome = Outcome(run(shlex.split(line)), *capsys.readouterr())
        assert outcome.status == status, outcome.err
        return outcome

    return run_line


@pytest.fixture
def refusal(command):
    """Run a bad command line, and give its one line of complaint."""

    def run_line(line):
        _, out, err = command(line, status=2)
        assert out == ""
        assert err.startswith("clumps: ") and err.count("\n") == 1
        return err

    return run_line
