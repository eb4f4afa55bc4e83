"""Every lesson runs as a script, and one as a notebook."""

import runpy
from pathlib import Path

import jupytext
import nbclient
import pytest
from jupyter_client import KernelManager
from matplotlib import pyplot

FOLDER = Path(__file__).parents[1] / "worked_examples"
LESSONS = sorted(FOLDER.glob("*.py"))
PRINTED = {
    "seven_normals": "0.548143743943602",
    "first_steps_from_maple": "0.158655253931457",
    "two_normals": "overlap 0.317311  error 0.158655",
    "exponentials_and_betas": "(1, 2, 1) (2, 1, 2)",
    "conics": "parallel lines, error 0.3387\nintersecting lines",
    "fukunaga": "0.018006300657",
    "genetic_search": "hybrid 0.0",
    "regression": "fractions: 1\n",
    "least_squares_discriminants": "147 of 150",
}


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_lesson_runs_as_a_script_and_is_in_the_index(path, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(path), run_name="__main__")
    pyplot.close("all")
    assert PRINTED.get(path.stem, "") in capsys.readouterr().out
    assert jupytext.read(path).cells[0].cell_type == "markdown"
    assert f"({path.name})" in (FOLDER / "README.md").read_text(encoding="utf-8")


def test_lesson_runs_in_a_jupyter_kernel(monkeypatch, tmp_path):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    monkeypatch.chdir(tmp_path)
    notebook = jupytext.read(FOLDER / "gammas_and_lambert_w.py")
    kernel = KernelManager(transport="ipc")
    nbclient.NotebookClient(notebook, km=kernel, timeout=120).execute(cleanup_kc=True)
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert any(r"W_{-1}" in data.get("text/markdown", "") for data in shown)
    assert sum("image/png" in data for data in shown) == 1
