"""A handout reads as a textbook's page does."""

import re

import numpy as np
import pytest
import sympy
from sympy.core.function import AppliedUndef

import symbolic_bayes as sb
from symbolic_bayes._documents import Table, plain
from symbolic_bayes._solvers.space.methods.method import Method
from symbolic_bayes.teaching.methods import method_blocks

N, M, P = sb.Normal, sb.MultivariateNormal, sb.Problem
mu, mu1, mu2 = sympy.symbols("mu mu_1 mu_2", real=True)
a, b, c, q, s = sympy.symbols("a b c q s", positive=True)


def text(result):
    return " ".join(str(sb.explain(result)).split())


def step(result, title):
    return next(step for step in sb.explain(result).steps if step.title == title)


def table_of(step):
    return next(block for block in step.blocks if isinstance(block, Table))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("classes", "priors", "words"),
    [
        ([N(mu1, s), N(mu2, s)], [q, 1 - q], "swap mu₁ with mu₂ and replace q by 1 - q"),
        ([sb.Exponential(a), sb.Exponential(b)], None, "swap a with b"),
        ([N(0, 1), N(mu, 1)], [0.3, 0.7], "replace x by -x and mu by -mu"),
    ],
)
def test_a_mirror_case_is_not_worked_again(classes, priors, words):
    mirror = step(P(classes, priors), "Case 2")
    assert words in plain(mirror.blocks)
    assert not mirror.math.has(sympy.Integral)


@pytest.mark.slow
def test_cases_with_unequal_priors_are_no_mirror_images():
    assert "symmetry" not in text(P([sb.Exponential(a), sb.Exponential(b)], [0.3, 0.7]))


@pytest.mark.slow
@pytest.mark.parametrize("classes", [[N(mu1, s), N(mu2, s)], [sb.Pareto(c, a), sb.Pareto(c, b)]])
def test_cases_are_numbered_as_the_problem_has_them(classes):
    problem = P(classes, [q, 1 - q])
    for each in sb.explain(problem).steps:
        if number := re.fullmatch(r"Case (\d+)", each.title):
            assert plain(problem.cases[int(number[1]) - 1].condition) in plain(each.blocks[0])


def test_assumptions_are_stated_and_leave_one_case():
    shown = text(P([N(0, a), N(0, b)], assume=a < b))
    assert "Assume that 0 < a < b." in shown
    assert "Case" not in shown


def test_classes_count_from_one_when_their_means_do():
    assert "g₁(x) = exp(-(x - mu₁)**2" in text(P([N(mu1, 1), N(mu2, 1)]))


@pytest.mark.slow
def test_no_letter_of_the_user_gets_a_second_meaning():
    g, h, big_d, r = sympy.symbols("g h D R", positive=True)
    problem = P([N(g, 1), N(g + h, 1 + big_d)], loss=[[0, 1], [r, 0]], assume=r < 1)
    math = sympy.Tuple(*(each.math for each in sb.explain(problem).steps))
    names = {call.name for call in math.atoms(AppliedUndef)}
    names |= {symbol.name for symbol in math.free_symbols - set(problem.parameters)}
    assert {name.split("_")[0] for name in names}.isdisjoint({"g", "h", "D", "R"})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("classes", "words"),
    [
        ([N(1.3, 0.65), N(2.7, 1.2)], "exp(-(x - 1.3)**2/(2*0.65**2))"),
        ([N(1.3, 0.65), N(2.7, 1.2)], "Φ((x₂ - 2.7)/1.2) - Φ((x₁ - 2.7)/1.2)"),
        ([sb.Poisson(2), sb.Poisson(5)], "exp(-5)*(1 + 5 + 25/2 + 125/6)/2"),
        ([sb.Poisson(20), sb.Poisson(30)], "upper incomplete gamma function"),
        ([sb.Cauchy(-a, b), sb.Cauchy(a, b)], "b**2 + (x - a)**2 = b**2 + (x + a)**2"),
        ([M([3, 6], np.diag([0.5, 2])), M([3, -2], 2 * np.eye(2))], "y = 0.1875*x**2 - 1.125*x"),
        ([M([0, 0], np.eye(2)), M([1, 0], 4 * np.eye(2))], "a circle"),
    ],
)
def test_forms_are_the_textbooks(classes, words):
    assert words in text(P(classes))


def test_decimals_leave_no_long_fraction():
    assert not re.search(r"(?<![.\d])\d{3,}/|/\d{3,}", text(P([N(1.3, 0.65), N(2.7, 1.3)])))


@pytest.mark.parametrize(
    "costs",
    [{"reject": 0.2}, {"loss": [[0.5, 1], [4, 0]]}, {"loss": [[0, 1], [2, 0]], "reject": 0.3}],
)
def test_the_integrals_of_the_risk_add_up_to_it(costs):
    problem = P([N(0, 1), N(2, 1.5)], [0.3, 0.7], **costs)
    points = {sympy.Symbol(f"x_{k}"): float(x) for k, x in enumerate(problem.boundaries, 1)}
    integrals, terms = (line.rhs.xreplace(points) for line in step(problem, "The risk").math[:2])

    def mass(integrand, limits):
        place = int(integrand.name[-1])
        low, high = problem.classes[place].cdf(np.array(limits[1:], float).clip(-99, 99))
        return problem.priors[place] * (high - low)

    assert float(integrals.replace(sympy.Integral, mass)) == pytest.approx(float(problem.risk))
    assert float(terms) == pytest.approx(float(problem.risk))


def test_the_check_is_made_where_the_boundary_matters():
    (row,) = table_of(step(P([N(0, 1), N(a, 1)], loss=[[0, 1], [c, 0]]), "A check")).rows
    assert 0.1 < row[-1] < 0.4


@pytest.mark.parametrize(
    "second",
    [M([2, 1], [[4, 1], [1, 3]]), M([3, 0], [[2, 1], [1, 2]]), M([1, 1], [[2, 1], [1, 0.75]])],
    ids=["ellipse", "parabola", "hyperbola"],
)
def test_the_equation_on_the_rotated_axes_is_that_of_the_boundary(second):
    problem = P([M([0, 0], np.eye(2)), second])
    boundary, _, u, v, rotated = step(problem, "The boundary").math
    side = (rotated.lhs - rotated.rhs).subs({u.lhs: u.rhs, v.lhs: v.rhs})
    points = [dict(zip(problem.variables, point)) for point in [(3, 1), (-4, 2), (5, -6), (7, 9)]]
    ratios = [float((side / boundary.lhs).subs(point)) for point in points]
    assert ratios == pytest.approx([ratios[0]] * 4, rel=2e-3)


def test_repeated_observations_are_derived_by_their_statistic():
    n = sympy.Symbol("n", positive=True, integer=True)
    shown = text(P([N(0, s), N(a, s)]).repeated(n))
    assert "T = Σ[j = 1..n] x[j]/n" in shown
    assert "Φ(-a*sqrt(n)/(2*s))" in shown


def test_the_matrix_form_has_the_normal_and_the_midpoint():
    means = [sympy.MatrixSymbol(f"mu{k}", 2, 1) for k in (0, 1)]
    covariance = sympy.MatrixSymbol("Sigma", 2, 2)
    *_, normal, midpoint = step(P([M(mean, covariance) for mean in means]), "The boundary").math
    assert normal.rhs.doit().expand() == (covariance.I * (means[0] - means[1])).expand()
    assert midpoint.rhs.doit().expand() == ((means[0] + means[1]) / 2).expand()


def test_a_method_with_no_lesson_is_named():
    method = P([M([0, 0], np.eye(2)), M([1, 0], np.eye(2))]).solution.method
    (words,) = method_blocks.dispatch(Method)(method, [0, 1], None)
    assert method.name in words


@pytest.mark.slow
@pytest.mark.parametrize(
    ("form", "mark"),
    [("latex", "tikzpicture}"), ("markdown", "data:image/png"), ("html", "data:image/png")],
)
def test_the_picture_is_in_the_handout_but_not_on_the_exercise_sheet(form, mark):
    lesson = sb.explain(P([N(0, 1), N(2, 1)]))
    assert mark in getattr(lesson, form)()
    assert mark not in getattr(lesson.exercises(), form)()


def test_a_formula_in_the_plane_is_checked_by_simulation():
    classes = [M([i * a, j * a], s**2 * sympy.eye(2)) for i in (-1, 1) for j in (-1, 1)]
    assert "The two agree." in step(P(classes), "A check").blocks


@pytest.mark.slow
def test_a_symbolic_cost_in_the_plane_is_explained():
    problem = P([M([0, 0], np.eye(2)), M([a, 1], np.eye(2))], reject=c)
    assert step(problem, "The risk").math[-1].rhs == problem.risk
