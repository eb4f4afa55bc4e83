"""Our own forms of functions on balls enclose the true values."""

import mpmath
import pytest

from symbolic_bayes._numerics import arb, converge, precision
from symbolic_bayes._numerics.series import bessel_k, polygamma


@pytest.mark.slow
@pytest.mark.parametrize("radius", [0, 1e-14, 0.25])
@pytest.mark.parametrize("z", [0.5, 1.5, 20.0, 49.0, 300.0])
@pytest.mark.parametrize("order", [1, -2.5, 0.3, 40])
def test_bessel_k_holds_its_values_across_a_ball(order, z, radius):
    with precision(100):
        ball = bessel_k(arb(order), arb(z, radius))
    with mpmath.workdps(40), precision(200):
        ends = [mpmath.besselk(order, mpmath.mpf(z) + step) for step in (-radius, radius)]
        assert all(ball.contains(arb(str(end))) for end in ends)
    assert radius or ball.rel_accuracy_bits() > 85


@pytest.mark.parametrize("order", [40, 300])
def test_a_polygamma_of_high_order_is_not_cut_off(order):
    found = converge(lambda: polygamma(arb(order), arb(100)), 53)
    assert float(found) == pytest.approx(float(mpmath.polygamma(order, 100)), rel=1e-14, abs=0)
