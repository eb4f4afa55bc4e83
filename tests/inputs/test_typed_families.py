"""A typed normal, Laplace or gamma density is recognised, and nothing else is taken for one."""

import mpmath
import pytest
import sympy

from symbolic_bayes._exact.quantities import BASE_BITS, INFINITY, to_double
from symbolic_bayes._inputs.parsing import parse
from symbolic_bayes._numerics import precision
from symbolic_bayes._roots.terms import X, shown
from symbolic_bayes.distributions.evaluation.tails import mass_of
from symbolic_bayes.distributions.formulas.known_families import family_terms


def typed(text):
    return parse(text, symbols={"x": X})


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "exp(-(x - 1.2)^2/(2*0.7^2))/(0.7*sqrt(2*pi))/2",
        "3*exp(1 + 2*x - x^2)",
        "exp(-abs(3 - 2*x)/5)/7",
        "piecewise(x < 0, 0, 2*exp(-2*x))/3",
        "piecewise(0 <= x, x^1.5*exp(-x/3))",
        "Heaviside(x)*x*exp(-4*x)",
    ],
)
def test_the_mass_and_the_formula_are_kept(text):
    expr = typed(text)
    curve = sympy.lambdify(X, expr, "mpmath")
    with precision(BASE_BITS):
        terms = family_terms(expr)
        mass = to_double(mass_of(terms, -INFINITY, INFINITY))
    assert mass == pytest.approx(mpmath.quad(curve, [-mpmath.inf, 0, 1.5, mpmath.inf]), rel=1e-12)
    assert float(shown(terms[-1:]).subs(X, 2)) == pytest.approx(curve(2), rel=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        "exp(x^2)",
        "-exp(-x^2)",
        "x*exp(-x^2)",
        "exp(-x)",
        "exp(-a*x^2)",
        "exp(abs(x))",
        "piecewise(x > 0, exp(-x^2))",
        "piecewise(x < 0, exp(-x))",
        "piecewise(x > 1, exp(-x))",
        "piecewise(x > 0, exp(-x), 1)",
        "piecewise(x > 0, exp(-x)/x)",
        "piecewise(x <> 0, exp(-x))",
    ],
)
def test_others_are_left_to_the_general_path(text):
    with precision(BASE_BITS):
        assert family_terms(typed(text)) is None
