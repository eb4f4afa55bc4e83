"""Each use of SymPy's private API still does what we rely on."""

import sympy
from sympy.printing.pycode import PythonCodePrinter

from symbolic_bayes._exact import internals
from symbolic_bayes._exact.cancellation_safe import CancellationSafe
from symbolic_bayes._exact.containers import StableResult

x, y = sympy.symbols("x y")


def test_an_unchecked_node_equals_the_usual_one():
    assert internals.unchecked(sympy.exp, x) == sympy.exp(x)


def test_an_unchecked_union_equals_the_usual_one():
    parts = [sympy.Interval(0, 1), sympy.Interval(2, 3)]
    assert internals.unchecked_union(parts) == sympy.Union(*parts)


def test_an_unchecked_and_equals_the_usual_one():
    relations = [y > 2, x**2 + y >= 0, x < 1]
    assert internals.unchecked_and(relations) == sympy.And(*relations)


def test_one_substitution():
    assert internals.subs_within(x + 1, x, y) == y + 1


def test_binary_form():
    assert internals.binary_form(sympy.Float(-0.75)) == ((1, 3, -2, 2), 53)


def test_lambdify_is_told_from_other_printing():
    assert not internals.is_lambdifying(PythonCodePrinter())
    assert sympy.lambdify(x, StableResult((sympy.exp(x) - 1) / x))(1e-20) == 1


def test_xreplace_reads_a_float_as_its_decimal():
    assert (
        StableResult(sympy.log(x) / (x - 1)).xreplace({x: sympy.Float(0.1)})
        == 10 * sympy.log(10) / 9
    )


def test_latex_brackets_a_guarded_sum_after_a_minus():
    assert r"- \left(" in sympy.latex(y - CancellationSafe(sympy.exp(x) + x))
