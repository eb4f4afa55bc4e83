"""Random text is read or refused, and what SymPy prints is read back."""

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, exp, pi

import symbolic_bayes as sb
from symbolic_bayes._inputs.numbers import exact
from tests.oracles.digits import assert_digits

x, y = sympy.symbols("x y")


WORDS = [
    "x",
    "y",
    "0",
    "1",
    "2.5",
    "9",
    "1e9",
    "Pi",
    "oo",
    "(",
    "(",
    ")",
    ")",
    ")",
    "[",
    "]",
    ",",
    "+",
    "-",
    "*",
    "/",
    "^",
    "**",
    "!",
    "<",
    "<=",
    "=",
    "and",
    "or",
    "not",
    ";",
    ":=",
    "'",
    ".",
    "_",
    "lambda",
]
CALLS = [
    f"{name}("
    for name in [
        "exp",
        "ln",
        "sqrt",
        "GAMMA",
        "Beta",
        "piecewise",
        "Piecewise",
        "abs",
        "max",
        "BesselI",
        "Heaviside",
        "binomial",
    ]
]


@pytest.mark.slow
@settings(max_examples=1500)
@given(st.lists(st.sampled_from(WORDS + CALLS), max_size=12).map(" ".join) | st.text(max_size=8))
def test_any_text_is_read_or_refused(text):
    try:
        found = exact(text)
    except sb.InvalidInput as error:
        assert str(error)
    else:
        assert isinstance(found, sympy.Expr)


@pytest.mark.slow
@given(
    st.recursive(
        st.sampled_from([x, y, Rational(3, 7), pi]),
        lambda parts: st.builds(
            lambda join, a, b: join(a, b),
            st.sampled_from(
                [sympy.Add, sympy.Mul, lambda a, b: a - exp(-b), lambda a, b: a / (1 + b**2)]
            ),
            parts,
            parts,
        ),
        max_leaves=8,
    )
)
def test_printed_formulas_read_back(expr):
    assert_digits(exact(str(expr)).subs({x: 2, y: 3}), expr.subs({x: 2, y: 3}), 20)
