"""The variables of integration in Maple and Mathematica."""

from sympy import Integral, exp, symbols

from symbolic_bayes.exporting.systems import Maple

x, y = symbols("x y")


def test_an_inner_integral_keeps_the_outer_variable_apart():
    text = Maple({}).doprint(Integral(exp(Integral(x**y, (y, 0, 1))), (x, 1, 2)))
    assert text == "Int(exp(Int(unknown^unknown1, unknown1 = 0 .. 1)), unknown = 1 .. 2)"


def test_a_limit_is_outside_its_own_integral():
    text = Maple({x: "x"}).doprint(Integral(exp(x), (x, 0, x)))
    assert text == "Int(exp(unknown), unknown = 0 .. x)"
