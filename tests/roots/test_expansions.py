"""Expansions towards an end: what cancels in them, and that their bounds hold."""

import itertools

import mpmath
import pytest
from sympy import log

import symbolic_bayes as sb
from symbolic_bayes._exact.quantities import INFINITY
from symbolic_bayes._numerics import arb, precision
from symbolic_bayes._roots.isolation.asymptotics import Asymptotics
from symbolic_bayes._roots.isolation.expansions import MonomialBounds, monomial_of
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
