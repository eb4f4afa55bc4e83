"""Cases that no values reach are proved empty, and those that some values reach are kept."""

import itertools

import pytest
import sympy
from sympy import Rational, floor, log

import symbolic_bayes as sb
from symbolic_bayes._exact.cases.declared import possible_signs
from symbolic_bayes._exact.quantities import from_expr
from tests.oracles.digits import assert_digits
from tests.oracles.symbolic_survey import unreached

a, b = sympy.symbols("a b", positive=True)
GRID = [Rational(value) for value in ("1/20", "1/2", "9/10", "1", "11/10", "3/2", "3", "20")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("expr", "signs"),
    [
        (a - log(a), {1}),
        (a - 1 - log(a), {0, 1}),
        (a - log(2 * a), {1}),
        (a - log(3 * a), {-1, 0, 1}),
        (a * log(a / b) - a + b, {0, 1}),
        (log(1 + a) - a, {-1}),
        ((1 + b) * sympy.exp(a) - b, {1}),
        (b * sympy.exp(a) - b - 1, {-1, 0, 1}),
        (a**2 - 2 * a * b + 2 * b**2 - 6 * b + 9, {0, 1}),
        (a**2 - 2 * a * b + 2 * b**2 - 6 * b + 8, {-1, 0, 1}),
        (3 * sympy.beta(a, b) - sympy.beta(a + 1, b), {1}),
        (floor(a + b) - floor(a), {0, 1}),
        (floor(a + 2 * b + Rational(3, 2)) + floor(Rational(1, 2) - a), {1}),
        (floor(a + b) + floor(-a) + 1, {0, 1}),
        (floor(a + b + Rational(3, 2)) - floor(a), {1}),
    ],
    ids=str,
)
def test_signs_from_bounds(expr, signs):
    assert possible_signs(from_expr(expr)) == signs


@pytest.mark.slow
@pytest.mark.parametrize(
    ("classes", "priors"),
    [
        (["Uniform(0, a)", "Exponential(b)"], None),
        (["Uniform(-a, a)", "Cauchy(0, b)"], None),
        (["Normal(0, a)", "Laplace(0, b)"], None),
        (["Exponential(a)", "Gamma(2, b)"], None),
        (["Rayleigh(a)", "Maxwell(b)"], None),
        (["Uniform(0, 1)", "Beta(a, a)"], None),
        (["Uniform(0, a)", "Uniform(0, b)"], None),
        (["Exponential(a)", "Gamma(2, b)"], [0.75, 0.25]),
        (["Pareto(1, a)", "Pareto(b, 1)"], None),
        (["Cauchy(a, 1)", "Cauchy(1, b)"], None),
    ],
    ids=str,
)
def test_the_cases_are_those_that_values_reach(classes, priors):
    problem = sb.Problem(classes, priors)
    reached = set()
    for values in itertools.product(GRID, repeat=len(problem.parameters)):
        point = dict(zip(problem.parameters, values))
        (case,) = [case for case in problem.cases if case.condition.subs(point) == sympy.true]
        assert_digits(case.error.subs(point), problem.subs(point).error_value(20), 15)
        reached.add(case.condition)
    assert reached == {case.condition for case in problem.cases}


def test_the_class_with_the_larger_prior_may_win_everywhere():
    problem = sb.Problem([sb.Exponential(1), sb.Exponential(a)], [0.75, 0.25])
    assert (0,) in {case.winners for case in problem.cases}


@pytest.mark.slow
@pytest.mark.parametrize(
    "classes",
    [["Geometric(0.75)", "Geometric(0.05)"], ["Bernoulli(0.05)", "Bernoulli(0.85)"]],
    ids=str,
)
def test_counts_with_rejection_list_only_cases_that_are_reached(classes):
    problem = sb.Problem(classes, [a, 1 - a], reject=0.25)
    assert not unreached(problem, {a: "probability"})
