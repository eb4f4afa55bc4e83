"""Each rule for a typed density gives closed masses, whichever way its base and its power run."""

import mpmath
import pytest
import sympy
from sympy import Rational, oo

import symbolic_bayes as sb
from symbolic_bayes._exact.constants import NumericIntegral
from symbolic_bayes._exact.quantities import from_expr, to_double, to_expr
from symbolic_bayes._roots.terms import X
from symbolic_bayes.distributions.evaluation.tails import mass_of
from symbolic_bayes.distributions.formulas.masses import typed_terms

CLOSED = [
    ("x**(3/2)*exp(-2*x)", 0, oo),
    ("x**(-7/2)*exp(-2/x)", 0, oo),
    ("(3 - x)**(1/2)*exp(-(3 - x)**3)", -oo, 3),
    ("exp(2*x - exp(x))", -oo, oo),
    ("exp(-2*x - exp(-x))", -oo, oo),
    ("x*exp(-log(x)**2)", 0, oo),
    ("x**(-5/2)", 1, oo),
    ("(x - 1)**(1/2)*(4 - x)**(5/2)", 1, 4),
    ("x**(1/2)*(x + 2)**(-9/2)", 0, oo),
    ("(1 - x)**(1/2)*(3 - x)**(-9/2)", -oo, 1),
    ("x**2/(1 + x**3)**(7/2)", 0, oo),
    ("x**(-4)*(1 + x**-3)**(-7/2)", 0, oo),
    ("x**(1/2)*(8 - x**3)**(3/2)", 0, 2),
    ("exp(2*x)/(1 + exp(3*x))**2", -oo, oo),
    ("exp(-x)*(1 - exp(-2*x))**(3/2)", 0, oo),
    ("(x**2 + 2*x + 3)**(-5/2)", -oo, oo),
    ("(1 + x**4)*exp(-x**2)", -oo, oo),
    ("x*(2 + sin(x))*exp(-x)", 0, oo),
]


def terms_between(text, low, high):
    formula = sympy.sympify(text, {"x": X})
    ends = [from_expr(sympy.S(end)) for end in (low, high)]
    return formula, ends, typed_terms(formula, *ends)


@pytest.mark.slow
@pytest.mark.parametrize(("text", "low", "high"), CLOSED)
def test_both_tails_are_formulas_with_the_right_value(text, low, high):
    formula, (start, stop), terms = terms_between(text, low, high)
    cut = Rational(7, 5) if high > 1 else Rational(-1, 5)
    tails = mass_of(terms, start, from_expr(cut)), mass_of(terms, from_expr(cut), stop)
    assert not any(to_expr(tail).has(NumericIntegral) for tail in tails)
    density = sympy.lambdify(X, formula, "mpmath")
    far = 40 if formula.has(sympy.exp(X), sympy.exp(-X)) else mpmath.inf  # exp(exp(x)) overflows
    sides = [max(float(low), -far), float(cut)], [float(cut), min(float(high), far)]
    wanted = [float(mpmath.quad(density, ends)) for ends in sides]
    assert list(map(to_double, tails)) == pytest.approx(wanted, rel=1e-7)


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("exp(-x)/x", 0, oo),
        ("x*exp(x**2)", 0, oo),
        ("1/x", 0, 1),
        ("1/sqrt(1 + x**2)", -oo, oo),
        ("sqrt(x)/(1 - x)**(3/2)", 0, 1),
    ],
)
def test_an_infinite_mass_is_refused(text, low, high):
    _, ends, terms = terms_between(text, low, high)
    with pytest.raises(sb.Undecided, match="infinite"):
        mass_of(terms, *ends)
