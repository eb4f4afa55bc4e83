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
    "conics": ["ellipse, error 0.2301", "parallel lines, error 0.3387\nintersecting lines"],
    "counts": ["5 parts: worn from 2 spoilt, error 0.133", "from 19 spoilt, error 0.000369"],
    "diagnostic_cutoff": ["cut at 3.09: finds 70%", "0.01: 19%", "weighted sum: risk 0.1775"],
    "exponentials_and_betas": ["log(2)  winners (1, 2)  error 3/8", "(1, 2, 1) (2, 1, 2)"],
    "fading_link": ["needs 33.98 dB", "2 antennas need 16.28 dB", "path needs 12.86 dB"],
    "first_steps_from_maple": ["0.158655253931457", "bayes_error := Phi(-1):"],
    "four_crossings": ["(-1.74055, -0.259448, 0.259448, 1.74055)", "proved found: True"],
    "fukunaga": ["0.100272567954", "0.090013271489", "0.018006300657"],
    "gammas_and_lambert_w": ["-6*LambertW(-6**(1/3)/6, -1)", "0.365425531830103"],
    "genetic_search": ["at u = 1, v = -2", "hybrid 0.0"],
    "ground_truth": ["computed  0.00173484458188"],
    "how_many_samples": ["mean error 0.218301744028991", "10 dimensions: 117 a class, or  60"],
    "iris": ["shared  boundary 4.906  error 0.104", "leave one out 0.03"],
    "least_squares_discriminants": ["147 of 150"],
    "matrix_form": ["formula: 0.2071080891", "numbers: 0.2071080891", "d = 10: 0.06616"],
    "medical_test": ["fewest mistakes: cut at 141.9, finds 45%", "cut at 119.9, finds 91%"],
    "regression": ["length at load 6: 21.99", "fractions: 1\n"],
    "repeated_observations": ["Phi(-A*sqrt(n)/(2*sigma))", "n = 16: 0.1587", "times: 0.139336"],
    "self_learning": ["10          0.0963       0.0763", "the Bayes rule 0.0668"],
    "seven_normals": ["0.548143743943602"],
    "signal_detection": ["d' = 2  area = Phi(sqrt(2))"],
    "signal_sets": ["0.177207044006770 0.177207044006770", "15*exp(-A)/16"],
    "two_normals": ["overlap 0.317311  error 0.158655"],
}
each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


@pytest.mark.slow
@each_lesson
def test_lesson_prints_its_results(path, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(path), run_name="__main__")
    pyplot.close("all")
    output = capsys.readouterr().out
    assert [text for text in PRINTED[path.stem] if text not in output] == []


@each_lesson
def test_lesson_opens_with_text(path):
    assert jupytext.read(path).cells[0].cell_type == "markdown"


@each_lesson
def test_lesson_is_in_the_index(path):
    assert f"({path.name})" in (FOLDER / "README.md").read_text(encoding="utf-8")


@pytest.mark.slow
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
    assert any("data:image/png" in data.get("text/markdown", "") for data in shown)
    assert sum("image/png" in data for data in shown) == 1
