"""Rules about signs hold only under their conditions."""

import numpy as np
import pytest
import sympy
from scipy import special, stats
from sympy import Rational, log, sqrt

import symbolic_bayes as sb
from symbolic_bayes._exact.cases.linear import linear_form

a = sympy.Symbol("a", positive=True)
x = sympy.Symbol("x", real=True)


@pytest.mark.parametrize("value", [1, 100])
def test_a_root_that_is_also_inside_a_function(value: int) -> None:
    mean = sqrt(a + 1) - 3 * log(1 + sqrt(a + 1))
    error = sb.Problem([sb.Normal(0, 1), sb.Normal(mean, 1)]).error
    expected = stats.norm.sf(abs(float(mean.subs(a, value))) / 2)
    assert float(error.subs(a, value)) == pytest.approx(expected)


def test_terms_that_prove_alike_are_added() -> None:
    assert linear_form((sqrt(a) + 1) ** 2 - 3 * a) == {1: 1, a: -2, sqrt(a): 2}


@pytest.mark.parametrize("assumption", ["1/abs(m) > 2", "sqrt(abs(m)) < 2"])
def test_an_assumption_that_is_not_linear_in_an_absolute_value(assumption: str) -> None:
    error = sb.Problem([sb.Normal(0, 1), sb.Normal("m", 1)], assume=assumption).error
    (m,) = error.free_symbols
    assert float(error.subs(m, Rational(-1, 4))) == pytest.approx(stats.norm.sf(1 / 8))


def test_a_bessel_function_of_odd_order_keeps_its_sign() -> None:
    law = sb.Density((1 + sympy.besseli(1, x)) / 2, support=(-1, 1))
    points = np.array([-0.5, 0.5])
    assert law.pdf(points) == pytest.approx((1 + special.i1(points)) / 2)


def test_the_ends_of_a_root_come_in_either_order() -> None:
    assert float(sb.Root(x**2 - 2, x, 2, 0)) == pytest.approx(2**0.5)


@pytest.mark.parametrize("arguments", [("x - 1", x, 0, 2), (sympy.cos(x), x, 0, sympy.pi)])
def test_a_root_refuses_text_and_irrational_ends(arguments: tuple[object, ...]) -> None:
    with pytest.raises(sb.InvalidInput, match="Root"):
        sb.Root(*arguments)
