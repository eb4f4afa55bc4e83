"""Text means what its author meant, or is refused with the cause."""

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Abs, E, Rational, Symbol, exp, log, pi, sqrt

import symbolic_bayes as sb
from symbolic_bayes._inputs.numbers import exact
from symbolic_bayes._inputs.parsing import parse
from symbolic_bayes.distributions.reading import read_text

n, x, y = sympy.symbols("n x y")


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("√2", sqrt(2)),
        ("√2/2", sqrt(2) / 2),
        ("√2*x", sqrt(2) * x),
        ("-2√3", -2 * sqrt(3)),
        ("1/(x√(2π))", 1 / (x * sqrt(2 * pi))),
        ("½", Rational(1, 2)),
        ("1½", Rational(3, 2)),
        ("2 ¾", Rational(11, 4)),
        ("1/⅓", 3),
        ("1⁄8", Rational(1, 8)),
        ("2⁴", 16),
        ("x²³", x**23),
        ("2×10⁻³", Rational(1, 500)),
        ("2ⁿ⁺¹", 2 ** (n + 1)),
        ("e⁻ˣ", exp(-x)),
        ("E^(-x)", exp(-x)),
        ("E**-2", exp(-2)),
        ("math.e", E),
        ("np.e**2", E**2),
        ("sympy.E", E),
        ("math.tau", 2 * pi),
        ("e", Symbol("e")),
        ("2*𝜋*𝑥", 2 * pi * x),
        ("（１＋x）", 1 + x),
        ("π₁*π_a", Symbol("π₁") * Symbol("π_a")),
        ("log₂(x)", log(x) / log(2)),
        ("log[10](x)", log(x) / log(10)),
        ("exp(-|x - 1|)/2", exp(-Abs(x - 1)) / 2),
        ("30%", Rational(3, 10)),
        ("Γ(5)*Φ(0)", 12),
        ("GAMMA(1, x)", exp(-x)),
        ("Zeta(0, 2)", pi**2 / 6),
        ("Zeta(0, 2, x)", sympy.zeta(2, x)),
        ("arccot(-1)", 3 * pi / 4),
        ("acot(-1)", -pi / 4),
        ("arctan(1, -1)", 3 * pi / 4),
        ("np.cbrt(-8)", -2),
        ("x > 0 && y > 0 || ¬(x < 5)", ((x > 0) & (y > 0)) | (x >= 5)),
        ("> g := x → x²; # a square", x**2),
    ],
)
def test_text_is_read_as_meant(text, meant):
    assert parse(text) == meant


def test_sinc_is_its_owners():
    assert float(parse("np.sinc(0.3)")) == pytest.approx(np.sinc(0.3))
    assert float(parse("sinc(0.3)")) == pytest.approx(np.sin(0.3) / 0.3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sqrt(E)", "energy"),
        ("E^2", "energy"),
        ("E^(1/2)", "energy"),
        ("N(0, 4)", r"Normal\(mean, sd\)"),
        ("phi(x)", "density or its integral"),
        ("x*gamma(2, x)", "lowergamma"),
        ("Zeta(1, x)", "derivative"),
        ("1/2π", "operator is missing"),
        ("√2π", "operator is missing"),
        ("1/2√2", "operator is missing"),
        ("e^2π", "operator is missing"),
        ("e⁻ˣ²", "operator is missing"),
        ("√x²", "how far the root reaches"),
        ("2*πx", "one symbol"),
        ("np.golden", "not a known constant"),
        ("piecewise(x, x > 0)", "a condition, then its value"),
        ("①", "neither a number nor a name"),
        ("None", "neither a number nor a name"),
        ("X ~ N(0, 1)", r"Normal\(mean, sd\)"),
        ("5 % 2", "expected the end"),
    ],
)
def test_what_is_ambiguous_is_refused(text, cause):
    with pytest.raises(sb.InvalidInput, match=cause):
        parse(text)


@pytest.mark.parametrize("text", ["Normal(mean=0, mean=1, sd=1)", "Normal(sd=2, 1)"])
def test_muddled_keywords_are_refused(text):
    with pytest.raises(sb.InvalidInput, match="keyword"):
        read_text(text)


def test_a_known_symbol_goes_before_a_constant():
    energy = Symbol("E", positive=True)
    assert parse("sqrt(E^2) + E^x", symbols={"E": energy}) == energy + energy**x


def test_numbers_of_mpmath_are_their_shortest_decimals():
    assert exact(mpmath.mpf("0.1")) == Rational(1, 10)
    assert exact(mpmath.pi) == Rational("3.141592653589793")
    assert exact(mpmath.inf, infinite=True) == sympy.oo


PIECES = [
    *[
        "x",
        "E",
        "e",
        "2",
        "0",
        "(",
        ")",
        "[",
        "]",
        ",",
        "^",
        "/",
        "-",
        "!",
        "|",
        "<",
        "√",
        "½",
        "²",
        "⁻",
        "π",
        "%",
        "exp(",
        "piecewise(",
        "log(",
        "and",
        "not",
    ],
    " ",
]


@pytest.mark.slow
@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_is_a_real_formula_or_is_refused(text):
    try:
        found = exact(text)
    except sb.InvalidInput:
        return
    assert all(symbol.name.isidentifier() for symbol in found.free_symbols)


@pytest.mark.parametrize("printed", [sb.PhiInverse(x), sb.OwenT(x, 2)])
def test_our_own_functions_read_back(printed):
    assert parse(str(printed)) == printed
