"""Derivations, pictures and exports of searches, regressions and discriminants."""

import shutil
import subprocess

import numpy as np
import pytest
import sympy
from matplotlib.figure import Figure
from sklearn import datasets

import symbolic_bayes as sb
from symbolic_bayes import genetic, regression
from symbolic_bayes.learning import linear_discriminant
from tests.oracles.running import LANGUAGES, run

IRIS, SPECIES = datasets.load_iris(return_X_y=True, as_frame=True)
DATA = {"x": [1, 2, 3, 4, 5], "z": [0, 1, 0, 3, 1], "y": [2.1, 3.9, 6.2, 7.8, 10.1]}
RESULTS = {
    "line": lambda: regression.fit("a + b*x", DATA),
    "plane": lambda: regression.fit("a + b*log(x) + c*z + x", DATA, solver="genetic"),
    "curve": lambda: regression.fit("a*abs(x)^b", DATA),
    "mean": lambda: regression.fit("a", DATA),
    "through": lambda: regression.fit("a + b*`$_%`", {"$_%": [0, 1], "y": [1, 3]}),
    "perfect": lambda: regression.fit("a + b*x", {"x": [0, 1, 2], "y": [1, 1, 1]}),
    "strip": lambda: linear_discriminant([1, 2, 4, 5], ["$a", "$a", "_b}", "_b}"]),
    "map": lambda: linear_discriminant(IRIS.iloc[:, 2:], SPECIES, "one-vs-rest"),
    "iris": lambda: linear_discriminant(IRIS, SPECIES),
    "wine": lambda: linear_discriminant(*datasets.load_wine(return_X_y=True)),
}


def drawn(result):
    ax = Figure().add_subplot()
    assert sb.plot(result, ax) is ax
    ax.figure.draw_without_rendering()
    return ax


@pytest.mark.slow
@pytest.mark.parametrize("name", RESULTS)
def test_every_result_is_explained_and_drawn(name):
    result = RESULTS[name]()
    lesson, sheet = sb.explain(result), sb.explain(result, answers=False)
    assert "normal equations" in str(lesson)
    assert "normal equations" in lesson.markdown()
    assert len(str(sheet)) < len(str(lesson))
    assert all(step.math for step in lesson.steps[:3])
    shown = sum(
        len(dots.get_offsets()) for dots in drawn(result).collections if hasattr(dots, "get_sizes")
    )
    assert shown >= len(result.table)


def test_the_printed_normal_equations_give_the_fit():
    fit = RESULTS["line"]()
    equations = [sympy.nsimplify(equation) for equation in sb.explain(fit).steps[1].math[-2:]]
    assert {str(key): value for key, value in sympy.solve(equations).items()} == fit.parameters


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("name", ["through", "curve", "strip"])
def test_the_document_compiles(name, tmp_path):
    (tmp_path / "lesson.tex").write_text(sb.explain(RESULTS[name]()).latex())
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "lesson.tex"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stdout[-500:]
    assert (tmp_path / "lesson.pdf").read_bytes().startswith(b"%PDF")
    assert "Missing character" not in (tmp_path / "lesson.log").read_text("latin-1")


def test_pictures_hold_the_residuals_and_the_history():
    fit = RESULTS["line"]()
    below = drawn(fit).figure.axes[1].collections[0].get_offsets()
    assert below[:, 1].tolist() == pytest.approx([0.06, -0.13, 0.18, -0.21, 0.1])
    best = genetic.minimize("x^2", {"x": (-1, 2)})
    assert drawn(best).lines[0].get_ydata().tolist() == best.history.tolist()


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(("scheme", "solver"), [("pairwise", "exact"), ("one-vs-rest", "genetic")])
def test_exported_discriminants_classify_alike(scheme, solver, language, tmp_path):
    rule = linear_discriminant(IRIS, SPECIES, scheme, solver)
    points = np.random.default_rng(0).normal(3, 3, (300, 4))
    assert run(rule, language, tmp_path, points) == [rule.classify(points).tolist()]
    assert "sepal width" in sb.export(rule, "latex")


def test_an_exported_point_on_the_plane_goes_to_the_first_class():
    code = {}
    exec(sb.export(linear_discriminant([0.1, 0.2, 0.4, 0.5], [0, 0, 1, 1]), "python"), code)
    assert [code["classify"](x) for x in (0.3, 0.3000001)] == [0, 1]
