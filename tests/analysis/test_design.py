"""Solving for a parameter, against closed forms and SciPy."""

import pickle

import mpmath
import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import N, Rational, Symbol, log

import symbolic_bayes as sb
from symbolic_bayes.analysis import solve_for

SHIFT = ["Normal(0, 1)", "Normal(m, 1)"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("classes", "between", "expected"),
    [
        (SHIFT, (0, None), 2 * stats.norm.isf(0.01)),
        (SHIFT, (None, 0), -2 * stats.norm.isf(0.01)),
        (["Normal(0, m)", "Normal(1, m)"], None, 0.5 / stats.norm.isf(0.01)),
        (["Laplace(0, 1)", "Laplace(m, 1)"], (0, None), 2 * np.log(50)),
        (["Cauchy(0, 1)", "Cauchy(m, 1)"], (0, None), 2 * stats.cauchy.isf(0.01)),
        (["Logistic(0, 1)", "Logistic(m, 1)"], (0, None), 2 * np.log(99)),
        (["Uniform(0, 1)", "Uniform(m, m + 1)"], (0, None), 0.98),
        (["Uniform(0, 1)", "Uniform(0, m)"], (1, None), 50),
    ],
)
def test_known_answers(classes, between, expected):
    found = solve_for(sb.Problem(classes), "m", error=0.01, between=between)
    assert float(found) == pytest.approx(expected, rel=1e-13)


def test_a_formula_in_the_other_symbols_and_the_target():
    m, s, e = sympy.symbols("m s e", positive=True)
    problem = sb.Problem([sb.Normal(0, s), sb.Normal(m, s)])
    assert solve_for(problem, m, error=e) == -2 * s * sb.PhiInverse(e)


def test_a_root_without_a_formula_has_any_digits():
    problem = sb.Problem(["Exponential(1)", "Exponential(r)"], assume="r > 1")
    found = pickle.loads(pickle.dumps(solve_for(problem, "r", error=1e-6)))
    with mpmath.workdps(50):

        def error(r):
            return (1 - r ** (-1 / (r - 1)) + r ** (-r / (r - 1))) / 2

        truth = mpmath.findroot(lambda r: error(r) * 10**6 - 1, (8e6, 9e6), solver="anderson")
        assert abs(N(found, 30) / truth - 1) < 1e-29


def test_a_simple_root_is_a_fraction():
    problem = sb.Problem(["Exponential(1)", "Exponential(r)"])
    assert solve_for(problem, "r", error="3/8", between=(1.1, 7)) == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "classes",
    [SHIFT, ["Normal(1000, 1)", "Normal(m, 1.5)"], ["Normal(0, 1)", "Normal(0, m)"]],
)
def test_several_solutions_are_refused(classes):
    with pytest.raises(sb.InvalidInput, match="between"):
        solve_for(sb.Problem(classes), "m", error=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("loss", [None, [[0, 1], [20, 0]]])
def test_the_least_whole_number(loss):
    problem = sb.Problem(["Binomial(n, 0.3)", "Binomial(n, 0.6)"], loss=loss)
    errors = sb.sweep(problem, {"n": range(1, 100)})
    assert solve_for(problem, "n", error=0.05) == 1 + np.argmax(errors <= 0.05)


def test_a_whole_number_that_meets_the_target_exactly():
    problem = sb.Problem(["Binomial(n, 1/4)", "Binomial(n, 3/4)"])
    assert solve_for(problem, "n", error=Rational(5, 32)) == 3


@pytest.mark.slow
def test_a_whole_number_as_a_formula():
    n, m = Symbol("n", positive=True, integer=True), Symbol("m", positive=True)
    problem = sb.Problem([sb.Normal(0, 1 / sympy.sqrt(n)), sb.Normal(m, 1 / sympy.sqrt(n))])
    assert solve_for(problem, n, error=1e-3).subs(m, Rational(1, 2)) == 153


def test_the_risk():
    problem = sb.Problem(["Laplace(0, 1)", "Laplace(m, 1)"], loss=[[0, 4], [4, 0]], assume="m > 0")
    assert N(solve_for(problem, "m", risk=0.2) - 2 * log(10), 20, chop=True) == 0


@pytest.mark.parametrize(
    ("classes", "options", "message"),
    [
        (SHIFT, {"error": 0.6}, "nearest found is 0.5"),
        (SHIFT, {"error": 0.01, "between": (0, 1)}, "nearest found is 0.308538"),
        (SHIFT, {"error": 2}, "between 0 and 1"),
        (SHIFT, {}, "one target"),
        (SHIFT, {"error": 0.1, "between": (1, 0)}, "reversed"),
        (["Normal(0, 1)", "Normal(k, 1)"], {"error": 0.1}, "not a parameter"),
        (["Normal(0, m)", "Normal(1, m)"], {"error": 0.5}, "no value of m"),
    ],
)
def test_refusals(classes, options, message):
    with pytest.raises(sb.InvalidInput, match=message):
        solve_for(sb.Problem(classes), "m", **options)


@pytest.mark.slow
def test_a_jump_past_the_target_is_no_solution():
    problem = sb.Problem(["Bernoulli(0.2)", "Bernoulli(0.7)"], loss=[[0, 1], ["c", 0]])
    with pytest.raises(sb.InvalidInput, match="jumps"):
        solve_for(problem, "c", error=0.4, between=(1, 9))


@pytest.mark.slow
def test_further_symbols_need_a_formula():
    with pytest.raises(sb.NoClosedForm, match="Problem.subs"):
        solve_for(sb.Problem(["Normal(0, 1)", "Normal(m, s)"]), "m", error=0.1)


@pytest.mark.slow
def test_two_crossings_that_lie_close_beside_a_turn():
    problem = sb.Problem(["Normal(0, 1)", "Logistic(exp(m) - 3*m + 1, 1/2)"])
    with pytest.raises(sb.InvalidInput, match="several values"):  # the peak is 0.343998
        sb.solve_for(problem, "m", 0.3439, (0, 4))
