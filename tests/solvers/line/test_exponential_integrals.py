"""Densities typed with Maple's Ei(a, z)."""

import mpmath
import numpy as np
import pytest
import sympy

import symbolic_bayes as sb
from tests.oracles.digits import assert_digits


@pytest.mark.slow
@pytest.mark.parametrize("formula", ["Ei(1, x)", "GAMMA(0, x)", "-Ei(-x)"])
def test_the_error_against_an_exponential_law(formula):
    problem = sb.Problem([sb.Density(formula, support=(0, sympy.oo)), "Exponential(1)"])
    with mpmath.workdps(32):
        cut = mpmath.findroot(lambda t: mpmath.e1(t) - mpmath.exp(-t), 0.4)
        error = (1 - mpmath.exp(-cut) + mpmath.expint(2, cut)) / 2
    assert_digits(problem.error, sympy.Float(error, 32), 25)


@pytest.mark.slow
def test_an_order_that_scipy_lacks_is_not_rounded():
    x = sympy.Symbol("x")
    law = sb.Density(sympy.expint(sympy.Rational(4, 3), x) * 4 / 3, support=(0, sympy.oo))
    wanted = float(mpmath.expint(mpmath.mpf(4) / 3, 1)) * 4 / 3
    assert law.pdf(np.array([1.0])) == pytest.approx([wanted], rel=1e-12)
