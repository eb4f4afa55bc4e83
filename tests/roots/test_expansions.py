"""Expansions towards an end: what cancels in them, and that their bounds hold."""

import itertools
import math

import mpmath
import pytest
from scipy import stats
from sympy import S, besseli, besselj, besselk, log

import symbolic_bayes as sb
from symbolic_bayes._exact.quantities import INFINITY
from symbolic_bayes._numerics import arb, ball_function, precision
from symbolic_bayes._roots.isolation.asymptotics import Asymptotics
from symbolic_bayes._roots.isolation.expansions import MonomialBounds, as_ball, monomial_of
from symbolic_bayes._roots.terms import X
from tests.oracles.digits import assert_digits


@pytest.mark.parametrize("far", [None, 40])
def test_the_bound_on_a_monomial_holds_its_values(far):
    with precision(80):
        bounds = MonomialBounds(arb(3), far and arb(far))
        for k, p, q, r in itertools.product((-1, 0, 2), repeat=4):
            size = bounds.size(monomial_of(k, p, q, r))
            for t in map(arb, (3.01, 3.5, 5, 12, 39)):
                value = (k * t).exp() * t**p * t.log() ** q * t.log().log() ** r
                assert not size.is_finite() or size.overlaps(value)


def test_iterated_logarithms_cancel():
    with precision(80):
        far = Asymptotics(INFINITY, 1, arb(10**6))
        gap = far.range(far.expand(log(log(2 + (X + 1) ** 2)) - log(log(2 + (X - 1) ** 2))))
    assert abs(gap) < 1e-5


@pytest.mark.slow
def test_mirror_images_with_a_logarithmic_factor():
    def density(z):
        return mpmath.sech(z) ** 2 * mpmath.log(2 + z * z)

    classes = [f"sech(x - {m})^2*log(2 + (x - {m})^2)" for m in (2, -2)]
    with mpmath.workdps(25):
        tail, half = (mpmath.quad(density, [start, 5, 20, 60]) for start in (2, 0))
        assert_digits(sb.Problem(classes, normalize=True).error_value(20), tail / half / 2, 18)


@pytest.mark.parametrize("bessel", [besseli, besselk])
@pytest.mark.parametrize("order", [S(0), S(1) / 2, S(9) / 5, S(12)])
def test_the_expansion_of_a_bessel_function_holds_its_value(bessel, order):
    for t in (9, 11, 33, 1200, 10**6):
        with precision(120):
            far = Asymptotics(INFINITY, 1, arb(t))
            logarithm = log(bessel(order, X, evaluate=False), evaluate=False)
            terms = far.expand(logarithm).items()
            bound = sum(as_ball(c) * arb(t) ** m[1] * arb(t).log() ** m[2] for m, c in terms)
            assert bound.overlaps(ball_function(logarithm, [X])(arb(t)))


@pytest.mark.slow
@pytest.mark.parametrize("dofs", [(5.6, 5.9), (1, 1.1)])
def test_two_bessel_functions_that_cancel_far_out(dofs):
    problem = sb.Problem([sb.NoncentralChiSquared(dof, 3) for dof in dofs], [0.8, 0.2])
    # Far out, the ratio of the densities is (x/3)**(the gap in dof/4).
    assert_digits(problem.boundaries[-1], 3 * 4 ** (4 / (dofs[1] - dofs[0])), 2)


@pytest.mark.slow
def test_an_extreme_value_law_that_is_nearly_gumbel():
    nearly, gumbel = (
        sb.Problem([law, sb.Normal(0, 1)]).error_value()
        for law in (stats.genextreme(1e-9), sb.Gumbel(1, 0))
    )
    assert_digits(nearly, gumbel, 8)


@pytest.mark.slow
def test_a_narrow_peak_is_found_beside_a_vast_length():
    narrow = sb.Mixture([sb.Cauchy(0, 1), sb.Cauchy(5, 2)])
    problem = sb.Problem([narrow, sb.Normal(0, 10**250)])
    assert problem.winners == (0, 1, 0, 1, 0)


@pytest.mark.slow
def test_two_heavy_tails_cross_where_a_gumbel_exponent_overflows():
    heavy = sb.Mixture([sb.StudentT(1.2), sb.Gumbel(1e-9, 0)])
    problem = sb.Problem([heavy, sb.Cauchy(0, 1e-12)])
    # Far out the densities are level*|x|**-2.2 and 1e-12/(pi*x**2).
    level = stats.t(1.2).pdf(1e20) * 1e44 / 2
    assert_digits(problem.boundaries[0], -((level * math.pi * 1e12) ** 5), 9)


def test_a_root_of_two_heavy_tails_beside_a_gumbel_term_that_has_died():
    parts = [sb.Cauchy(1e-6, 2e-6), sb.Gumbel(4.3e-7, 4.43e-7), sb.StudentT(6.468)]
    problem = sb.Problem([sb.Cauchy(-2.435e-6, 2.894e-6), sb.Mixture(parts)])
    point = float(problem.boundaries[0])
    mixture = (stats.cauchy(1e-6, 2e-6).pdf(point) + stats.t(6.468).pdf(point)) / 3
    assert stats.cauchy(-2.435e-6, 2.894e-6).pdf(point) == pytest.approx(mixture, rel=1e-10, abs=0)


def test_a_bessel_function_that_is_infinite_at_0_crosses_a_high_level():
    third = mpmath.mpf(1) / 3
    peaked = sb.Density(besselj(-S(1) / 3, X), support=(0, 1), normalize=True)
    (boundary,) = sb.Problem([peaked, sb.Uniform(0, 1)], [0.01, 0.99]).boundaries
    mass = mpmath.quad(lambda u: 3 * u * u * mpmath.besselj(-third, u**3), [0, 1])
    assert float(mpmath.besselj(-third, float(boundary)) / mass) == pytest.approx(99)


@pytest.mark.parametrize("order", [-S(1) / 3, -S(21) / 2])
def test_the_bound_on_j_of_a_negative_order_holds_far_out(order):
    with precision(80):
        far = Asymptotics(INFINITY, 1, arb(3))
        bound = far.range(far.expand(besselj(order, X)))
    assert all(bound.contains(float(mpmath.besselj(float(order), t))) for t in (3, 4, 9, 50))
