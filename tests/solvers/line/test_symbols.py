"""Formulas in symbols on the line, at and beside their special values."""

import itertools
import pickle

import numpy as np
import pytest
import sympy
from sympy import E, Rational, sqrt

import symbolic_bayes as sb
from tests.oracles.digits import assert_digits

x, a, b, c, q = sympy.symbols("x a b c q")


def test_two_logistics_meet_half_way():
    problem = sb.Problem([sb.Logistic(0, 1), sb.Logistic(2, 1)])
    assert (problem.boundaries, problem.error) == ((1,), 1 / (1 + E))
    general = sb.Problem([sb.Logistic(0, b), sb.Logistic(a, b)]).error
    assert sympy.count_ops(general) < 10
    assert_digits(general.subs({a: -2, b: 1}), 1 / (1 + E), 25)


@pytest.mark.slow
def test_weibull_formulas_hold_at_equal_scales():
    general = sb.Problem([sb.Weibull(a, c), sb.Weibull(b, c)], [q, 1 - q])
    point = {a: 3, b: 3, c: Rational(1, 2), q: Rational(1, 10)}
    assert_digits(general.g_max.subs(point).subs(x, 3), Rational(9, 60) / E, 25)
    assert general.error.subs(point) == Rational(1, 10)
    assert_digits(general.error.subs({a: sqrt(2), b: 1, c: 2, q: Rational(1, 2)}), "3/8", 25)


def test_bernoulli_formula_holds_at_certainty():
    error = sb.Problem([sb.Bernoulli(a), sb.Bernoulli(b)], [q, 1 - q]).error
    assert sympy.count_ops(error) < 15
    for p, r in itertools.product([0, Rational(1, 4), 1], repeat=2):
        expected = Rational(min(p, 2 * r) + min(1 - p, 2 * (1 - r)), 3)
        assert error.subs({a: p, b: r, q: Rational(1, 3)}) == expected


def test_roots_of_undeclared_symbols():
    signalling = sb.Problem(
        [sb.Normal(side * sqrt(a), sqrt(b / 2)) for side in (-1, 1)], [q, 1 - q]
    )
    assert_digits(signalling.error.subs({a: 4, b: 1, q: Rational(1, 2)}), sympy.erfc(2) / 2, 25)
    silent = {a: 0, b: 1, q: Rational(1, 3)}
    assert (signalling.error.subs(silent), signalling.boundaries.subs(silent)) == (
        Rational(1, 3),
        (),
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "family", "rival"),
    [
        ("piecewise(x > 0, x^(a-1)*exp(-x)/GAMMA(a))", sb.Gamma(a, 1), sb.Exponential(1)),
        ("piecewise(0 < x and x < 1, (x*(1-x))^(a-1)/Beta(a, a))", sb.Beta(a, a), sb.Uniform(0, 1)),
    ],
)
def test_a_typed_shape_needs_no_declaring(text, family, rival):
    expected = sb.Problem([family, rival]).subs({a: 3}).error_value(30)
    assert_digits(sb.Problem([text, rival]).error.subs(a, 3), expected, 25)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_formula_by_cases_takes_floats_and_arrays():
    error = sb.Problem([sb.Normal(0, 1), sb.Normal(a, b)], [q, 1 - q]).error
    expected = sympy.erfc(Rational(17, 20) / sqrt(2)) / 2
    assert_digits(error.subs({a: 1.7, b: 0.9999999999999999, q: 0.5}), expected, 14)
    values = sympy.lambdify((a, b, q), error)(np.array([0, 1.7]), 1.0, 0.5)
    assert values == pytest.approx([0.5, float(expected)])
    assert pickle.loads(pickle.dumps(error)) == error
