"""A log density is written as a textbook writes it."""

import sympy
from sympy import Abs, log, pi

import symbolic_bayes as sb

x = sympy.Symbol("x", real=True)


def test_a_corner_is_an_absolute_value():
    assert sb.Laplace(1, 2).logpdf(x) == -Abs(x - 1) / 2 - log(4)


def test_a_normal_constant_has_no_roots():
    assert sb.Normal(0, 1).logpdf(x) == -(x**2) / 2 - log(2 * pi) / 2


def test_two_halves_leave_no_branch_off_the_support():
    law = sb.Density("piecewise(x <= 0, exp(x)/2, x >= 0, exp(-x^2)/sqrt(pi), 0)")
    assert law.logpdf(x) == sympy.Piecewise((x - log(2), x <= 0), (-(x**2) - log(pi) / 2, True))


def test_the_boundary_of_a_laplace_sample_has_no_cases():
    problem = sb.Problem([sb.Laplace(0, 1), sb.Laplace(1, 1)]).repeated("n")
    assert not problem.boundary_equation(0, 1).has(sympy.Piecewise)
