"""Classes and formulas as saiso, Nhandang and g_max take them."""

import pytest
import sympy
from sympy import Rational, exp

import symbolic_bayes as sb
from tests.oracles.digits import assert_digits

x, y = sympy.symbols("x y")
PHI_MINUS_ONE = "0.15865525393145705141476745436796"


def test_saiso():
    assert_digits(
        sb.saiso(["1/2*piecewise(x < 0, 0, 2*exp(-2*x))", "0.5*piecewise(x >= 0, exp(-x))"]),
        "3/8",
        14,
    )
    assert_digits(
        sb.saiso("[0.1995*exp(-x^2/2), 0.1995*exp(-(x-2)^2/2)]", 30, normalize=True),
        PHI_MINUS_ONE,
        28,
    )
    gammas = [
        "piecewise(0 < x and x < infinity, x*exp(-x/2)/8)",
        "piecewise(x > 0, exp(4*ln(x) - x)/GAMMA(5))/2",
    ]
    assert_digits(sb.saiso(gammas), "0.365425531830103", 13)


@pytest.mark.parametrize(
    ("point", "winner"), [((0, 0.5), 1), ((2.5, 0), 2), ((0, 4), 3), ((9e5, 0), 2), ((1.5, 0), 1)]
)
def test_nhandang(point, winner):
    densities = [exp(-((x - a) ** 2) - (y - b) ** 2) for a, b in [(0, 0), (3, 0), (0, 3)]]
    answer = sb.Nhandang([*densities, *point])
    assert (answer.lhs.indices, answer.rhs) == ((winner,), densities[winner - 1])


@pytest.mark.parametrize("functions", [[x**2, 1, abs(x - 1)], [abs(sympy.sin(x)), Rational(1, 2)]])
def test_g_max(functions):
    envelope = sb.g_max(functions)
    for point in range(-9, 10):
        at = {x: Rational(point, 3)}
        assert envelope.subs(at) == max(sympy.S(f).subs(at) for f in functions)
