"""Every renderer shows the same blocks, and keeps users' text as text."""

import io
import subprocess
import sys
from contextlib import redirect_stdout

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import symbolic_bayes as sb
from symbolic_bayes._documents import (
    Formula,
    Label,
    Section,
    Table,
    html_of,
    latex_of,
    markdown_of,
    rounded,
    significant,
    text_of,
)
from symbolic_bayes._documents.nodes import BracketedSum

a, x = sympy.symbols("a x")


def narrow(encoding, render, blocks):
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding)):
        return render(blocks)


@pytest.mark.parametrize(
    ("render", "wanted"),
    [
        (markdown_of, r"for $a \lt  x \le 1$, so"),
        (latex_of, r"for \(a < x \le 1\), so"),
        (html_of, r"for $\displaystyle a &lt; x \le 1$, so"),
        (text_of, "for a < x ≤ 1, so"),
    ],
)
def test_an_inequality_is_one_formula(render, wanted):
    assert wanted in render([["for ", a, " < ", x, " ≤ 1, so"]])


def test_columns_are_aligned_as_asked():
    table = Table(["name", "value"], [["a", "1"], ["long", "100"]], align="lr")
    assert text_of([table]).splitlines()[2:] == ["a         1", "long    100"]


def test_a_bracket_keeps_its_order_and_its_value():
    formula = Formula(x, "=", BracketedSum(sympy.S.One, -a, sympy.S.One) / 2)
    assert text_of([formula]) == "x = (1 - a + 1)/2"
    assert formula.statements()[0].rhs == 1 - a / 2


def test_a_narrow_stream_gets_words_for_signs_in_straight_columns():
    table = Table(["x₁ ≤ x", "Φ"], [["a", "é"]])
    assert narrow("cp1252", text_of, [table]).splitlines() == [
        "x1 <= x  Phi",
        "-------  ---",
        "a        é",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("render", [text_of, markdown_of])
@given(text=st.text(), encoding=st.sampled_from(["ascii", "cp1252", "cp437"]))
def test_any_label_can_be_printed_on_any_stream(render, text, encoding):
    blocks = [Label(text), Section("≈", [Formula(sympy.Symbol(text or "x"), "≤", sympy.oo)])]
    shown = narrow(encoding, render, blocks)
    assert shown.encode(encoding).decode(encoding) == shown


@given(st.text())
def test_no_label_opens_a_tag(text):
    assert html_of([Label(text)]).count("<") == 4


@pytest.mark.slow
def test_a_problem_and_its_derivation_print_in_cp1252():
    code = (
        "import sys, symbolic_bayes as sb; sys.stdout.reconfigure(encoding='cp1252')\n"
        "p = sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1.5)]); print(p, sb.explain(p))"
    )
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert b"Phi((x2 - 2)/1.5)" in output


@pytest.mark.parametrize(
    ("number", "text"),
    [(sympy.pi, "3.142"), (0, "0"), (sympy.exp(-2000), "2.577e-869"), (-1e20, "-1e+20")],
)
def test_significant_digits(number, text):
    assert significant(number, 4) == text


def test_rounding_keeps_brackets():
    formula = sympy.Mul(sympy.Float("0.123456789"), x - 1960, evaluate=False)
    assert text_of([rounded(formula, 3)]) == "0.123*(x - 1960)"


def test_computed_parameters_are_rounded_and_typed_ones_are_kept():
    text = repr(sb.Problem(["Normal(1507/31, sqrt(32274255)/2325)", "Normal(100/3, sqrt(2))"]))
    assert "Normal(mean=48.6129, sd=2.44346)" in text
    assert "Normal(mean=100/3, sd=sqrt(2))" in text
