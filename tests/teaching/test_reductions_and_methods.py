"""Derivations in a statistic, in named parts, and by the methods beyond the plane."""

import numpy as np
import pytest
import sympy
from matplotlib.figure import Figure

import symbolic_bayes as sb
from symbolic_bayes import detection
from symbolic_bayes._documents.printers import as_latex, as_text
from symbolic_bayes._exact.constants import HeldRational


def in_matrices():
    d = sympy.Symbol("d", positive=True, integer=True)
    covariance = sympy.MatrixSymbol("Sigma", d, d)
    means = (sympy.MatrixSymbol(name, d, 1) for name in ("mu1", "mu2"))
    return sb.Problem([sb.MultivariateNormal(mean, covariance) for mean in means])


def step_of(problem, title):
    return next(step for step in sb.explain(problem).steps if step.title == title)


def unfolded(formula, definitions):
    for line in reversed(definitions):
        formula = formula.subs(line.lhs, line.rhs)
    return formula


def test_classes_keep_their_numbers_in_the_statistic():
    assert "class 0" not in str(sb.explain(in_matrices()))


def test_classes_keep_their_numbers_in_the_statistic_of_a_test():
    assert "class 0" not in str(sb.explain(detection.neyman_pearson(in_matrices(), 0.1)))


@pytest.mark.slow
def test_a_decimal_false_alarm_stays_a_decimal():
    test = detection.neyman_pearson(sb.Problem(["Normal(0, s)", "Normal(1, s)"]), 0.05)
    assert "1/20" not in str(sb.explain(test))


@pytest.mark.slow
def test_roots_in_named_parts_are_the_boundaries():
    problem = sb.Problem(["Normal(m0, s0)", "Normal(m1, s1)"], assume="s0 < s1")
    lines = step_of(problem, "The boundaries").math
    start = next(k for k, line in enumerate(lines) if str(line.lhs) == "x_1")
    roots, parts = lines[start : start + 2], lines[start + 2 :]
    assert parts
    values = dict(zip(problem.parameters, (0, 1, 2, 3)))
    shown = [float(unfolded(root.rhs, parts).subs(values)) for root in roots]
    assert shown == pytest.approx([float(point) for point in problem.subs(values).boundaries])


@pytest.mark.slow
def test_an_error_in_space_is_in_named_parts():
    a, b, q = sympy.symbols("a b q", positive=True)
    laws = [sb.MultivariateNormal(mean, sympy.eye(2)) for mean in ([0, 0], [a, b])]
    problem = sb.Problem(laws, priors=[q, 1 - q])
    error, *parts = step_of(problem, "The error").math
    assert parts
    values = {a: 1, b: 2, q: sympy.Rational(1, 3)}
    shown = float(unfolded(error.rhs, parts).subs(values))
    assert shown == pytest.approx(float(problem.subs(values).error_value()))


def test_a_boundary_of_student_classes_is_not_denied_to_be_a_quadric():
    laws = [sb.MultivariateT(centre, np.eye(2), 4) for centre in ([0, 0], [2, 1])]
    assert "not a quadric" not in str(sb.explain(sb.Problem(laws)))


def test_a_boundary_between_other_supports_says_where_it_holds():
    laws = [sb.Independent([sb.Poisson(5 * (i == j)) for j in range(3)]) for i in range(3)]
    assert "where both classes have mass" in str(sb.explain(sb.Problem(laws)))


@pytest.mark.slow
def test_computed_digits_are_not_called_a_simulation():
    problem = sb.Problem([sb.Logistic(0, 1), sb.Logistic(0.1, 1)]).repeated(5000)
    assert "simulation" not in str(sb.explain(problem))


@pytest.mark.slow
def test_a_picture_of_thousands_of_coordinates_projects_the_first():
    problem = sb.Problem([sb.Logistic(0, 1), sb.Logistic(0.1, 1)]).repeated(5000)
    assert "the first 64 of 5000" in sb.plot(problem, Figure().add_subplot()).get_title()


def test_a_lesson_on_dozens_of_signals_runs_no_simulation():
    signals = [sb.MultivariateNormal(6 * axis, np.eye(32)) for axis in np.eye(32)]
    assert sb.explain(sb.Problem(signals)).steps[-1].title == "The error"


def test_the_normal_constant_alone_prints_as_a_reciprocal():
    assert as_text(1 / sympy.sqrt(2 * sympy.pi)) == "1/sqrt(2*pi)"


def test_a_decimal_weight_stands_before_a_power():
    weighted = HeldRational(sympy.Rational(2, 5)) * 6 ** sympy.Symbol("x")
    assert as_latex(weighted) == r"0.4 \cdot 6^{x}"


def spheres(*variances):
    return sb.Problem([sb.MultivariateNormal([0, 0, 0], v * sympy.eye(3)) for v in variances])


def corners():
    means = [(0, 0), (2, 0), (0, 3)]
    return sb.Problem([sb.MultivariateNormal(mean, sympy.eye(2)) for mean in means])


def with_a_shared_coordinate():
    rows = [[sb.Logistic(m, 1), sb.Gamma(2 + m, 1), sb.Cauchy(0, 1)] for m in (0, 1, 2)]
    return sb.Problem([sb.Independent(row) for row in rows])


def counts():
    rates = [(1, 2), (3, 1), (2, 4)]
    return sb.Problem([sb.Independent([sb.Poisson(a), sb.Poisson(b)]) for a, b in rates])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("problem", "route"),
    [
        (lambda: spheres(1, 2, 4), "One statistic t holds all that tells the classes apart"),
        (corners, "each region is a polygon"),
        (with_a_shared_coordinate, "Keep only x and y."),
        (counts, "Add the probabilities of the points"),
    ],
)
def test_a_lesson_names_its_route_and_agrees_with_a_simulation(problem, route):
    text = " ".join(str(sb.explain(problem())).split())
    assert route in text
    assert "The two agree." in text


def test_the_lesson_of_very_many_observations_inverts_their_transform():
    problem = sb.Problem(["Logistic(0, 1)", "Logistic(0.01, 1)"]).repeated(20_000)
    value = step_of(problem, "The error").math[-1].rhs
    assert float(value) == pytest.approx(0.341546, rel=1e-5)  # the normal limit
