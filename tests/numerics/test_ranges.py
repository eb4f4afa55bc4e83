"""The ends of a range are proved, since the search for boundaries rests on them."""

import pytest
import sympy
from flint import arb, arb_poly
from sympy import S, exp, log, sin

from symbolic_bayes._exact.functions import FUNCTIONS
from symbolic_bayes._exact.special import BetaI
from symbolic_bayes._numerics import ball_function, precision
from symbolic_bayes._numerics.ranges import Range, RangeFunction, polynomial_range

x = sympy.Symbol("x", real=True)
INTERVALS = [(-8, -2), (-3, 4), (-0.5, 0.75), (0.0625, 0.9375), (0.25, 3), (2.5, 50)]
FORMULAS = [
    (x - 1) ** 3 / (x + 9),
    log(1 + exp(x)) * sin(x),
    log(3 - sympy.cosh(x / 4)),
    sympy.sqrt(x + 9),
    x**x,
    sympy.Max(x, 1) - sympy.Heaviside(x),
    sympy.acot(x),
    sympy.acos(sympy.zeta(2 * x - 2)),
    sympy.besseli(-S.Half / 2, x),
    sympy.besseli(3, x),
    sympy.besseli(x, 2),
    sympy.binomial(10, x),
    sympy.beta(x, -S(7) / 2),
    sympy.beta(x, S(7) / 2),
    sympy.gamma(x),
    sympy.zeta(x),
    sympy.LambertW(x),
]


def monotone_calls():
    for function, entry in FUNCTIONS.items():
        if entry.monotone:
            yield function(*[S(7) / 3] * len(entry.parameters), x)


def escapes(function, found, low, high):
    """Return the points of a grid at which a function is proved to leave a range."""
    points = [arb(low) + arb(high - low) * k / 32 for k in range(33)]
    return [t for t in points if function(t) < found.low or function(t) > found.high]


@pytest.mark.slow
@pytest.mark.parametrize("formula", [*FORMULAS, *monotone_calls()], ids=str)
def test_a_range_holds_the_values(formula):
    with precision(80):
        for low, high in INTERVALS[3:4] if formula.has(BetaI) else INTERVALS:
            found = RangeFunction(formula, x)(Range(arb(low), arb(high)))
            assert not escapes(ball_function(formula, [x]), found, low, high)


@pytest.mark.parametrize(("low", "high"), INTERVALS)
def test_the_range_of_a_polynomial_holds_its_values(low, high):
    with precision(80):
        polynomial = arb_poly([1, -3, 0, 2, -1])
        found = polynomial_range(polynomial, Range(arb(low), arb(high)))
        assert found.width.is_finite()
        assert not escapes(polynomial, found, low, high)


def test_a_vast_power_is_bounded_by_its_ends():
    with precision(80):
        found = RangeFunction(exp(-x) - x**2, x)(Range(arb(-2000), arb(-1000)))
        assert arb(999).exp() < found.low < arb(1001).exp()
        assert arb(1999).exp() < found.high < arb(2001).exp()


def test_a_range_stays_positive_where_a_ball_would_not():
    with precision(64):
        found = RangeFunction(1 / (1 + exp(x)), x)(Range(arb(100), arb(1000)))
        assert 0 < found.low < found.high < 1e-43


def test_a_smooth_formula_hides_nothing():
    with precision(64):
        assert RangeFunction(exp(-x) / (1 + x**2), x)(Range(arb(1), arb(2))).hidden == 0
