"""A spike, dip, step or far bump at no obvious place is found, or else the integral is refused."""

import math

import mpmath
import numpy as np
import pytest
import sympy
from sympy import Rational, besselk, cosh, erf, erfc, exp, log, oo, sech, sin, sqrt, tanh

import symbolic_bayes as sb
from symbolic_bayes._numerics import arb, ball_function, precision
from symbolic_bayes._numerics.quadrature import integrate_formula

x = sympy.Symbol("x", real=True)
CUBIC, CUBE_ROOT = x**3 - 5, 5 ** (1 / 3)
WAVE, ARCSINE = sin(x) - Rational(3, 10), math.asin(0.3)
CAUCHY = 1 / (1 + x**2)
# A density on x > 0, its upper end, and where its feature lies and how wide that is.
HIDDEN = {
    "a spike on a heavy tail": (exp(3 * sech(10**5 * CUBIC)) * CAUCHY, oo, CUBE_ROOT, 1e-6),
    "a faint spike": (sqrt(1 + exp(-(10**8) * CUBIC**2) / 10**6) * CAUCHY, oo, CUBE_ROOT, 1e-5),
    "a dip": (erf(10**8 * CUBIC**2) * CAUCHY, oo, CUBE_ROOT, 1e-5),
    "two steps": (
        (3 + tanh(10**6 * CUBIC) - tanh(10**6 * CUBIC - 9)) * CAUCHY,
        oo,
        CUBE_ROOT,
        3e-7,
    ),
    "beside a singular end": (log(2 + exp(-(10**8) * WAVE**2)) / sqrt(x), 2, ARCSINE, 1e-4),
    "a far bump": (sech(x) + sech((x**3 - 10**27) / 10**18), oo, 10**9, 0.3),
    "a bump near the end": ((1 + 10**20 * sech(10**93 * x**3 - 1000)) / sqrt(x), 1, 1e-30, 3e-34),
    "a bump that dwarfs the rest": (sech(x + 800) + sech(x**3 - 10**6), oo, 100, 3e-5),
}


def integral(density, end):
    with precision(64):
        return integrate_formula(density, x, [arb, ball_function(sympy.S(end), [])]).ball


def by_mpmath(density, end, centre, width):
    """Integrate in the root of x, which is smooth at 0, cutting all round the feature."""
    function = sympy.lambdify(x, density, "mpmath")
    with mpmath.workdps(30):
        near = [centre + mpmath.mpf(width) * k for k in (-150, -30, -8, -2, 0, 2, 8, 30, 150)]
        cuts = sorted(cut for cut in [0, 1, 10, 200, *near] if cut < end)
        roots = map(mpmath.sqrt, [*cuts, float(end)])
        return mpmath.quad(lambda t: 2 * t * function(t * t), list(roots), maxdegree=5)


@pytest.mark.slow
@pytest.mark.parametrize("name", HIDDEN)
def test_a_hidden_feature_has_its_mass(name):
    density, end, *_ = HIDDEN[name]
    assert float(integral(density, end) / arb(str(by_mpmath(*HIDDEN[name])))) == pytest.approx(
        1, abs=1e-14
    )


@pytest.mark.slow
def test_a_spike_on_bessels_k_has_its_mass():
    spike = 100 * sech(10**6 * CUBIC) * 3 * x**2 / besselk(0, x)
    found = integral(besselk(0, x) * (1 + spike), oo)
    assert float(found) == pytest.approx(math.pi / 2 + math.pi / 10**4, rel=1e-14)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("density", "truth"),
    [
        ((log(1 + exp(x)) - log(1 + exp(-x))) * CAUCHY**2, 1 / 2),
        (exp(x**2) * erfc(x) / sqrt(x), math.gamma(1 / 4) / math.sqrt(2)),
    ],
)
def test_steep_parts_that_undo_each_other_are_no_peak(density, truth):
    assert float(integral(density, oo)) == pytest.approx(truth, rel=1e-14)


@pytest.mark.slow
def test_a_peak_that_bounds_cannot_rule_out_is_refused():
    with pytest.raises(sb.Undecided, match="narrow peak"):
        integral((1 + cosh(x) * sech(x + 1)) * CAUCHY, oo)


@pytest.mark.slow
def test_a_sample_falls_on_a_hidden_spike():
    law = sb.Density(sqrt(1 + 10**12 * sech(10**5 * CUBIC)) * CAUCHY, normalize=True)
    low, high = CUBE_ROOT - 1e-4, CUBE_ROOT + 1e-4
    points = law.sample(20_000)
    share = np.mean((low < points) & (points < high))
    assert share == pytest.approx(float(law.mass(low, high)), abs=0.015)


@pytest.mark.slow
def test_a_heavy_tail_skewed_by_a_logistic_keeps_half_its_mass():
    law = sb.Density(exp(x) / (1 + exp(x)) * CAUCHY, normalize=True)
    assert float(law.normalising_constant) == pytest.approx(math.pi / 2, rel=1e-14)


@pytest.mark.slow
def test_a_normalised_formula_in_pieces_is_sampled():
    spike = 3 * 10**5 * x**2 * sech(10**5 * CUBIC)
    text = f"exp(-x^2)*sqrt(1 + exp(x^2)*{spike})^2/(sqrt(pi) + pi)"
    points = sb.Density(text).sample(10_000)
    share = np.mean(abs(points - CUBE_ROOT) < 1e-4)
    assert share == pytest.approx(math.pi / (math.sqrt(math.pi) + math.pi), abs=0.02)
