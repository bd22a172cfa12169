import nbformat
from conftest import ROOT
from nbclient import NotebookClient


def test_the_notebook_runs_from_top_to_bottom_and_draws_its_trees() -> None:
    folder = ROOT / "python"
    notebook = nbformat.read(folder / "tutorial.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.get("data", {}) for output in outputs]
    assert any("<svg" in data.get("text/html", "") for data in shown)
    assert "<svg" in shown[-1]["image/svg+xml"]
