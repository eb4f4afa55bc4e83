"""Shortening a formula never changes its value."""

import pytest
import sympy
from sympy import Rational, S, atan, exp, gamma, log, sqrt

from symbolic_bayes import BetaI, Phi
from symbolic_bayes._exact.cases.polishing import polished
from symbolic_bayes._exact.stand_ins import Floor
from symbolic_bayes._exact.tidying import factored
from tests.oracles.digits import assert_digits

a, b, k = sympy.symbols("a b k", positive=True)
m = sympy.Symbol("m", real=True)
POINTS = [
    {a: Rational(1, 3), b: 2, k: Rational(5, 2), m: -3},
    {a: Rational(7, 2), b: Rational(1, 5), k: Rational(1, 3), m: Rational(1, 2)},
]
FORMULAS = [
    log(m**2 / a**2),
    log((a - b) ** 2 / (m - 1) ** 2),
    log(a**k * b ** (1 - k) * exp(m)) / (1 / a - 1 / b),
    log(gamma(k + 2) / gamma(k) * sympy.beta(a, b) / sympy.beta(b, a + 1)),
    ((a / b) ** (1 / m) * k) ** (a - b),
    sqrt((a - b) / log(a / b)) * sqrt(m**2 / (1 + a)),
    (sqrt(a / b) - 1) / (1 - sqrt(b / a)),
    log((exp(a) - exp((a + b) / 2)) / (exp((a - b) / 2) - 1)),
    atan(a / b) - atan(b / a) + atan(m) + atan(1 / m),
    Phi(m / a) - Phi(-m / a),
    BetaI(k, 1, a / (a + b)) + BetaI(1, k, b / (a + b)) + BetaI(k, k, S.Half - a / (2 * a + 2)),
    -Floor(-log(a * k / b) / log(k / b)),
    log(sqrt(a**2 + 1) + a) - 3 * log(sqrt(a**2 + 1) - a),
]


@pytest.mark.slow
@pytest.mark.parametrize("formula", FORMULAS, ids=str)
def test_the_value_is_kept(formula):
    short = polished(formula)
    for point in POINTS:
        assert_digits(short.subs(point), formula.subs(point), 25)


def test_factors_with_long_coefficients():
    a, b = sympy.symbols("a b")
    product = -6 * a * (10**30 * a - b) * (10**31 * a + b)
    assert factored(sympy.expand(product)) == product


def test_a_symbol_named_like_a_mask_is_not_taken_for_one():
    named, other = sympy.Symbol("~0"), sympy.Symbol("a")
    assert factored(named + sympy.log(other)) == named + sympy.log(other)
