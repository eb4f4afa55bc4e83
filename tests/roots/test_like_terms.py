"""Terms of one degree that SymPy leaves apart must add up."""

import math

import pytest
from sympy import exp, log, sqrt

import symbolic_bayes as sb
from symbolic_bayes._exact.quantities import BASE_BITS, INFINITY, ONE, ZERO, to_expr
from symbolic_bayes._numerics import precision
from symbolic_bayes._roots.substitution import substitution_rule
from symbolic_bayes._roots.terms import Exponent, ExpTerm, Term, X, in_new_variable


def test_exponentials_of_one_rate_in_a_base():
    """The first class is the logistic law about log(1 + e), so they cross half way there."""
    moved = sb.Density(exp(-X) / (1 + exp(-X) + exp(1 - X)) ** 2, normalize=True)
    (boundary,) = sb.Problem([moved, sb.Logistic(0, 1)]).boundaries
    assert float(boundary) == pytest.approx(math.log(1 + math.e) / 2, rel=1e-14)


def test_one_power_in_the_polynomial_and_in_a_basis_function():
    with precision(BASE_BITS):
        (root,) = substitution_rule(Exponent([-8 * ONE, ZERO, ONE], {X**2: ONE})).points
    assert to_expr(root) == 2


def test_basis_functions_that_a_new_variable_makes_equal():
    exponent = Exponent([ZERO], {log(X**2) / 2: ONE, log(sqrt(X**2)): ONE})
    kernel = ExpTerm(ONE, ONE, exponent, X**0, ZERO, INFINITY, lambda: X**2)
    assert in_new_variable(Term(ONE, kernel), exp(X)).kernel.exponent.expr() == 2 * X
