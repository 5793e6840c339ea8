from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

EXAMPLES = Path(__file__).parents[2] / "examples"
# What each notebook hands on, and what must be true of it when the last cell has run.
ENDINGS = {
    "baskets": (
        {"shelf_plan.csv", "shelf_plan.html"},
        "clumps.compare(shelves, reasons).f1 > 0.9 and 'milk' in shelves.unassigned",
    ),
    "sequences": (
        {"families.csv", "families.nwk", "families.svg"},
        "clumps.compare(families, truth).ari == 1",
    ),
    "flows": ({"regions.csv", "regions.gexf", "regions.html"}, "set(names) == set(towns[:4])"),
}


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_is_stored_clean_and_runs(path, tmp_path, monkeypatch):
    files, claim = ENDINGS[path.stem]
    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    notebook.cells.append(nbformat.v4.new_code_cell(f"assert {claim}"))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert {file.name for file in tmp_path.iterdir()} == files
