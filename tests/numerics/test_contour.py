"""Tails of quadratic forms by a contour integral, in doubles and in balls."""

import mpmath
import numpy as np
import pytest

from symbolic_bayes._numerics import arb, precision
from symbolic_bayes._numerics.arithmetic import to_balls
from symbolic_bayes._numerics.contour import ChiSquaredForm, upper_tail


@pytest.mark.parametrize("in_balls", [False, True])
@pytest.mark.parametrize(("dof", "level"), [(1, 1e-6), (3, 2.5), (3, 900.0), (1000, 1500.0)])
def test_a_chi_square_tail(dof, level, in_balls):
    arrays = np.array([[1.0], [dof], [0.0]])
    with precision(100):
        form = (
            ChiSquaredForm(*to_balls(arrays), arb(-level))
            if in_balls
            else ChiSquaredForm(*arrays, -level)
        )
        tail = upper_tail(form)
    wanted = mpmath.gammainc(dof / 2, level / 2, mpmath.inf, regularized=True)
    assert float(tail) == pytest.approx(float(wanted), rel=1e-11, abs=0)


@pytest.mark.parametrize("noise", [-9.48243668e-18, -3e-17, arb(0, 1e-25)])
def test_a_weight_that_is_only_rounding_does_not_spoil_a_certain_event(noise):
    arrays = [noise, 6.5e-17, 5 / 18], [1.0, 1.0, 1.0], [1.2e-32, 4.9e-32, 64 / 81]
    with precision(100):
        if isinstance(noise, arb):
            form = ChiSquaredForm(*map(to_balls, arrays), arb(47.7))
        else:
            form = ChiSquaredForm(*map(np.array, arrays), 47.7, 50.0)
        assert abs(upper_tail(form) - 1) < 1e-15
