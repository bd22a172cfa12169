import doctest

import nbformat
import pytest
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


def test_the_manuals_first_example_runs_and_beats_right_branching(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    monkeypatch.chdir(ROOT)
    block = (ROOT / "docs/python.md").read_text().split("```pycon\n")[1].split("```")[0]
    *steps, score = doctest.DocTestParser().get_examples(block)
    names: dict[str, object] = {}
    for step in steps:
        exec(step.source, names)  # noqa: S102 - the source is our own manual
    right_branching_f1 = 0.557
    assert eval(score.source, names) > right_branching_f1
