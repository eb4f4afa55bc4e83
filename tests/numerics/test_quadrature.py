"""Integrals on the line have their digits, and claim a proof only when they have one."""

import random
import time

import mpmath
import pytest
import sympy
from sympy import Abs, E, Rational, S, besseli, cos, erf, exp, gamma, log, oo, pi, sin, sqrt

from symbolic_bayes import Problem, Root, Undecided
from symbolic_bayes._numerics import Diverges, ball_function, enclose, precision
from symbolic_bayes._numerics.quadrature import (
    FormulaIntegral,
    definite_integral,
    integrate_formula,
)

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
    with precision(4 * bits):
        assert ball.contains(enclose(truth))
    assert ball.rel_accuracy_bits() >= bits - 8


@pytest.mark.slow
@pytest.mark.parametrize("bits", [64, 200])
@pytest.mark.parametrize("name", CASES)
def test_a_formula(name, bits):
    density, points, truth = CASES[name]
    with precision(bits):
        ball, status = integrate_formula(density, x, ends(points))
    assert_holds(ball, truth, bits)
    assert status == ("proved" if name in ANALYTIC else "converged")


@pytest.mark.slow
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


def comb(envelope, sharpness):
    """The integral of envelope(x)*exp(sharpness*(cos(x) - 1)) over x > 0, by Fourier's series."""
    with mpmath.workdps(30):
        harmonics = (mpmath.besseli(k, sharpness) * envelope(k) for k in range(1, 300))
        total = mpmath.besseli(0, sharpness) * envelope(0) + 2 * mpmath.fsum(harmonics)
        return total / mpmath.exp(sharpness)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("envelope", "transform"),
    [
        (exp(-(x**2) / 100), lambda k: 5 * mpmath.sqrt(mpmath.pi) * mpmath.exp(-25 * k * k)),
        (exp(-x), lambda k: 1 / mpmath.mpf(1 + k * k)),
        (exp(-x) / sqrt(x), lambda k: mpmath.sqrt(mpmath.pi / mpmath.mpc(1, k)).real),
    ],
)
def test_a_tail_that_dies_and_rises_again_is_followed(envelope, transform):
    with precision(64):
        ball, _ = integrate_formula(envelope * exp(500 * cos(x) - 500), x, ends([0, oo]))
    assert float(ball) == pytest.approx(float(comb(transform, 500)), rel=1e-14)


@pytest.mark.slow
def test_a_far_peak_beside_a_bessel_function_is_found():
    formula = exp(sympy.expand(-(x**2) * (x - 300) ** 2 / 10**4)) * besseli(0, x / 300)
    law = Problem([formula, "Normal(0, 1)"], normalize=True).classes[0]
    function = sympy.lambdify(x, formula, "mpmath")
    with mpmath.workdps(25):
        whole = sum(mpmath.quad(function, [m - 3, m - 1, m, m + 1, m + 3]) for m in (0, 300))
    assert float(law.density(S.Zero)) == pytest.approx(float(1 / whole), rel=1e-13)


@pytest.mark.parametrize("bits", [64, 200])
def test_an_integral_up_to_a_root_holds_its_value(bits):
    integral = FormulaIntegral(exp(x), x, [S.Zero, Root(exp(x) - 3, x, 1, 2)])
    with precision(bits):
        ball = integral.found().ball
    assert_holds(ball, S(2), bits - 8)


def test_a_sliver_between_two_roots_is_bounded_and_then_found():
    gap = Rational(1, 10**40)
    roots = [Root(exp(x) - level, x, 1, 2) for level in (3, 3 + gap)]
    integral = FormulaIntegral(exp(x), x, roots)
    with precision(64):
        assert integral.found().ball.contains(enclose(gap))
    with precision(256):
        ball = integral.found().ball
    assert_holds(ball, gap, 100)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_a_cliff_is_seen_wherever_it_falls_in_a_panel(seed):
    place = Rational(random.Random(seed).randrange(1, 5000), 1000)
    density = exp(-x) * (1000 + erf(10**12 * (x - place)))
    with precision(64):
        ball, _ = definite_integral(ball_function(density, [x]), ends([0, oo]))
    assert_holds(ball, 999 + 2 * exp(Rational(1, 4 * 10**24) - place), 64)


def test_a_bessel_function_far_out_is_integrated_quickly():
    density = exp(-x) * besseli(Rational(9, 5), 2 * sqrt(x)) * x ** Rational(-9, 10)
    start = time.process_time()
    with precision(64):
        ball, _ = integrate_formula(density, x, ends([10**9, oo]))
        at_end = enclose(density.subs(x, 10**9))
    assert time.process_time() - start < 2
    assert float(ball / at_end) == pytest.approx(1 / (1 - 10**-4.5), rel=1e-8)
