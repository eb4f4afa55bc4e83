"""Densities as they are typed in a Maple worksheet."""

import sympy

import symbolic_bayes as sb
from tests.oracles.digits import assert_digits

x, a, b, c, q = sympy.symbols("x a b c q")


def test_text_from_a_maple_worksheet():
    lines = [
        "> g1 := unapply(`if`(x > 0, exp(-2*x), 0), x); # fast",
        "ifelse(x > 0, evalf(exp(-surd(x^3, 3))/2), 0):",
    ]
    assert_digits(sb.saiso(lines), "3/8", 14)


def test_nhandang_counts_its_variables_and_takes_a_point():
    functions = ["exp(-x1^2-x2^2-x10^2)", "exp(-x1^2-x2^2-(x10-5)^2)"]
    assert sb.Nhandang([*functions, 0, 0, 9]).lhs.indices == (2,)
    assert sb.Nhandang([*functions, (0, 9, 0)]).lhs.indices == (1,)
