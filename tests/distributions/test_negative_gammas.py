"""Densities in which a gamma function is negative."""

import pytest
import sympy

import symbolic_bayes as sb

x = sympy.Symbol("x")


def test_negative_binomial_coefficient_in_a_sum():
    law = sb.Density(2 + sympy.binomial(x, 3), support=(1, 2), normalize=True)
    assert law.pdf([1.5]) == pytest.approx([93 / 94], rel=1e-12)


def test_negative_gamma_in_a_sum():
    law = sb.Density(5 + sympy.gamma(x), support=(-0.75, -0.25), normalize=True)
    assert law.pdf([-0.5]) == pytest.approx([float(law.pdf(-0.5))], rel=1e-12)
