"""Formulas keep their digits beside a degenerate value, and are right or NaN at one.

The truth is the problem solved again with exact numbers.
"""

import pickle
from functools import cache

import numpy as np
import pytest
import sympy
from sympy import Rational, lambdify, oo

import symbolic_bayes as sb

pytestmark = pytest.mark.slow

a, q = sympy.symbols("a q")
# Two classes, and the value of a at which the formula for their error changes.
PAIRS = [
    ("Normal(0, 3)", "Normal(1.7, a)", 3),
    ("Normal(0, 0.3)", "Normal(a, 0.30000000000000004)", 0.5),
    ("LogNormal(0, 0.3)", "LogNormal(1, a)", 0.3),
    ("Exponential(3)", "Exponential(a)", 3),
    ("Rayleigh(0.3)", "Rayleigh(a)", 0.3),
    ("Gamma(2, 1)", "Gamma(a, 2)", 2),
    ("Gamma(2, 3)", "Gamma(5, a)", 3),
    ("Beta(2.5, 2.5)", "Beta(a, a)", 2.5),
    ("Cauchy(0, 3)", "Cauchy(1, a)", 3),
    ("Laplace(0, 3)", "Laplace(0, a)", 3),
    ("Pareto(1, 3)", "Pareto(2, a)", 3),
    ("Weibull(3, 2)", "Weibull(a, 2)", 3),
    ("Poisson(3)", "Poisson(a)", 3),
    ("Binomial(7, 0.3)", "Binomial(7, a)", 0.3),
    ("Geometric(0.3)", "Geometric(a)", 0.3),
]
each_pair = pytest.mark.parametrize(("first", "second", "edge"), PAIRS)


@cache
def problem_of(first, second):
    return sb.Problem([first, second])


def beside(edge):
    steps = [edge * (1 + step) for step in (-1e-3, -1e-9, 0, 1e-6, 1e-3, 0.3)]
    return [np.nextafter(edge, 0), np.nextafter(edge, 9), *steps]


def close(truth):
    return pytest.approx([float(value) for value in truth], rel=1e-11, abs=0)


@each_pair
def test_error(first, second, edge):
    problem, values = problem_of(first, second), beside(edge)
    error, function = problem.error, lambdify(a, problem.error)
    truth = close(problem.subs(a, value).error_value() for value in values)
    found = {
        "subs": [float(error.subs(a, value)) for value in values],
        "derived": [float((4 * error).subs(a, value)) / 4 for value in values],
        "scalars": [function(value) for value in values],
        "arrays": function(np.array(values)).tolist(),
    }
    assert found == dict.fromkeys(found, truth)


@pytest.mark.parametrize(("first", "second", "edge"), PAIRS[:5] + PAIRS[8:13])
def test_boundaries(first, second, edge):
    problem, value = problem_of(first, second), np.nextafter(edge, 9)
    truth = close(problem.subs(a, value).boundaries)
    found = {
        "subs": list(map(float, problem.boundaries.subs(a, value))),
        "lambdify": list(map(float, lambdify(a, problem.boundaries)(value))),
    }
    assert found == dict.fromkeys(found, truth)


def test_the_ends_of_a_region():
    region = problem_of(*PAIRS[0][:2]).regions[0].subs(a, np.nextafter(3, 0))
    assert float(region.evalf(5).args[0].sup) == pytest.approx(0.85, rel=1e-4)


def slope_by_difference(problem, value):
    step = Rational(1, 10**25)
    above, below = (problem.subs(a, value + h).error_value(50) for h in (step, -step))
    return (above - below) / (2 * step)


@pytest.mark.parametrize(("first", "second", "edge"), PAIRS[:5] + PAIRS[8:])
def test_derivative(first, second, edge):
    problem, value = problem_of(first, second), edge * 1.000000001
    slope = problem.error.diff(a)
    truth = slope_by_difference(problem, Rational(str(value)))
    found = [float(slope.subs(a, value)), lambdify(a, slope)(np.array([value]))[0]]
    assert found == close([truth, truth])


def test_a_case_that_holds_at_one_value_gives_no_false_slope():
    assert problem_of(*PAIRS[0][:2]).error.diff(a).subs(a, 3) is sympy.nan


def test_the_slope_in_another_symbol_stands_in_that_case():
    m = sympy.Symbol("m", positive=True)
    slope = sb.Problem([sb.Normal(0, 1), sb.Normal(m, a)]).error.diff(m)
    assert slope.subs({a: 1, m: 2}) == sb.Phi(-m / 2).diff(m).subs(m, 2)


@pytest.mark.parametrize(
    ("point", "side", "limit"), [(3, "+", Rational(1, 2)), (3, "-", Rational(1, 2)), (oo, "-", 0)]
)
def test_limits_take_the_right_case(point, side, limit):
    assert sympy.limit(problem_of(*PAIRS[3][:2]).error, a, point, side) == limit


def test_series_take_the_case_on_their_side():
    error = problem_of(*PAIRS[3][:2]).error
    slopes = [error.series(a, 3, 2, dir=side).removeO().diff(a) for side in "+-"]
    assert slopes == [-1 / (6 * sympy.E), 1 / (6 * sympy.E)]


@pytest.mark.parametrize("end", [0, 1])
@pytest.mark.parametrize(
    ("classes", "priors"),
    [
        (["Binomial(5, q)", "Binomial(5, 0.5)"], None),
        (["Geometric(0.25)", "Geometric(0.5)"], [q, 1 - q]),
        (["Poisson(1)", "Poisson(3)"], [q, 1 - q]),
        (["Normal(0, 1)", "Normal(2, 1)"], [q, 1 - q]),
        (["Normal(0, 1)", "Normal(2, 3)"], [q, 1 - q]),
        (["Uniform(0, 1)", "Uniform(0, 2)"], [q, 1 - q]),
    ],
)
class TestProbabilitiesOf0And1:
    def test_the_result_itself_is_right(self, classes, priors, end):
        problem = sb.Problem(classes, priors)
        function, truth = lambdify(q, problem.error), problem.subs(q, end).error
        found = [float(problem.error.subs(q, end)), function(end), function(np.array([end]))[0]]
        assert found == close([truth] * 3)

    def test_a_derived_or_pickled_one_is_right_or_nan(self, classes, priors, end):
        problem = sb.Problem(classes, priors)
        copy = pickle.loads(pickle.dumps(problem.error))
        found = {copy.subs(q, end), (100 * copy).subs(q, end) / 100}
        assert found <= {problem.subs(q, end).error, sympy.nan}
