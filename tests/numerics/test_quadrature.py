"""Integrals on the line have their digits, and claim a proof only when they have one."""

import pytest
import sympy
from sympy import Abs, E, Rational, S, erf, exp, gamma, log, oo, pi, sin, sqrt

from symbolic_bayes import Undecided
from symbolic_bayes._numerics import ball_function, enclose, precision
from symbolic_bayes._numerics.quadrature import Diverges, definite_integral, integrate_formula

x = sympy.Symbol("x", real=True)
ANALYTIC = {
    "a branch cut nearby": (sqrt(x), [1, 4], Rational(14, 3)),
    "tiny": (exp(-x), [1000, 1001], exp(-1000) - exp(-1001)),
    "a narrow peak": (exp(-((1000 * x) ** 2)), [-5, 0, 3], sqrt(pi) / 1000),
    "irrational ends": (1 / x, [sqrt(2), E], 1 - log(2) / 2),
    "waves": (sin(x) ** 2, [0, 20 * pi], 10 * pi),
}
OTHERS = {
    "a pole at an end": (exp(-(x**2)) / sqrt(x), [0, oo], gamma(Rational(1, 4)) / 2),
    "poles at both ends": (1 / sqrt((x - 1) * (2 - x)), [1, Rational(3, 2), 2], pi),
    "a far peak": (exp(-((x - 1000) ** 2)), [-oo, 1000, oo], sqrt(pi)),
    "a heavy tail": (x ** -Rational(11, 10), [1, oo], S(10)),
    "a skew normal": (exp(-(x**2)) * (1 + erf(3 * x)), [-oo, oo], sqrt(pi)),
    "a kink at a point": (exp(-Abs(x)), [-oo, 0, oo], S(2)),
    "a vast scale": (exp(-x / 10**30), [0, oo], S(10**30)),
}
CASES = ANALYTIC | OTHERS


def ends(points):
    return [ball_function(S(point), []) for point in points]


def assert_holds(ball, truth, bits):
    with precision(2 * bits):
        assert ball.contains(enclose(truth))
    assert ball.rel_accuracy_bits() >= bits - 8


@pytest.mark.parametrize("bits", [64, 200])
@pytest.mark.parametrize("name", CASES)
def test_a_formula(name, bits):
    density, points, truth = CASES[name]
    with precision(bits):
        ball, status = integrate_formula(density, x, ends(points))
    assert_holds(ball, truth, bits)
    assert status == ("proved" if name in ANALYTIC else "converged")


@pytest.mark.parametrize("name", CASES)
def test_a_function_on_real_balls_only_converges(name):
    density, points, truth = CASES[name]
    with precision(64):
        ball, status = definite_integral(ball_function(density, [x]), ends(points))
    assert_holds(ball, truth, 64)
    assert status == "converged"


@pytest.mark.parametrize(("density", "points"), [(1 / x, [1, oo]), (1 / x**2, [0, 1])])
def test_an_infinite_integral_is_refused(density, points):
    with precision(64), pytest.raises(Diverges):
        integrate_formula(density, x, ends(points))


def test_too_many_digits_are_refused():
    with precision(5000), pytest.raises(Undecided, match="1,000 digits"):
        integrate_formula(x, x, ends([0, 1]))
