"""The plain chain rule against SymPy's own."""

import pytest
import sympy
from sympy import asinh, besseli, exp, log, sinh

from symbolic_bayes._exact.derivatives import derivative
from symbolic_bayes._exact.forms import power
from symbolic_bayes._exact.special import Phi
from tests.oracles.digits import assert_digits

x = sympy.Symbol("x", real=True)


@pytest.mark.parametrize(
    "formula",
    [
        sinh(3 * asinh(x) / 2 - 1) ** 2,
        x**3 * log(1 + exp(-x)) / (1 + x),
        power(1 + x**2, sympy.Rational(317, 123)),
        log(Phi(2 * x)),
        x**x + besseli(2, x),
    ],
    ids=str,
)
def test_the_derivative_is_sympys(formula):
    point = {x: sympy.Rational(7, 5)}
    assert_digits(derivative(formula, x).xreplace(point), formula.diff(x).xreplace(point), 25)
