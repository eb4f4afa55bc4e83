"""The table, the picture and the lesson of an evaluation."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx
from sympy import eye

import symbolic_bayes as sb
from symbolic_bayes.cli import main

LINE = sb.Problem({"well": sb.Normal(0, 1), "ill": sb.Normal(2, 1.5)}, [0.7, 0.3])
PLANE = sb.Problem([sb.MultivariateNormal([k, 0], k * eye(2)) for k in (1, 2)])


def test_the_table_states_the_rule():
    assert repr(LINE.evaluate("x > 1")).startswith("Decide ill where x > 1.")


def test_an_estimate_says_so():
    assert "standard error" in repr(LINE.evaluate(lambda x: x > 1))


def test_the_shaded_area_is_the_excess():
    found = LINE.evaluate("x > 0.5")
    axes = sb.plot(found, Figure().add_subplot())
    (shade,) = (part for part in axes.collections if part.get_label() == "excess")
    x, y = shade.get_paths()[0].vertices.T
    assert abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 == approx(float(found.excess), rel=0.02)


def test_the_plane_names_both_rules():
    legend = sb.plot(PLANE.best_linear(), Figure().add_subplot()).get_legend()
    assert {"Bayes rule", "given rule"} <= {text.get_text() for text in legend.get_texts()}


def test_a_picture_needs_numbers():
    with pytest.raises(sb.InvalidInput, match="numbers for t"):
        sb.plot(LINE.evaluate("x > t"), Figure().add_subplot())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("found", "words"),
    [
        (lambda: LINE.evaluate("x > 0.5"), "P_e = 0.7*P₁₂ + 0.3*P₂₁ ≈ 0.263573"),
        (lambda: LINE.evaluate("x > t"), "specificity = P₁₁ = Φ(t)"),
        (PLANE.best_linear, "Bahadur"),
    ],
)
def test_lessons(found, words):
    assert words in str(sb.explain(found()))


@pytest.mark.parametrize("option", [["--rule", "x > 1"], ["--best-linear"]])
def test_the_command_judges_a_rule(option, capsys):
    main(["Normal(0,1)", "Normal(2,1)", *option])
    assert "sensitivity  0.84134475" in capsys.readouterr().out


def test_a_simulation_without_a_mistake_claims_no_exact_zero():
    problem = sb.Problem([sb.Uniform(0, 1), sb.Uniform(2, 3)])
    text = str(problem.evaluate(lambda rows: rows[:, 0] > 1.5))
    assert "found no mistake" in text
    assert "exact" not in text
