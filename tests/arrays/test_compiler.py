"""Every back end of the array compiler against mpmath."""

import pickle

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Piecewise, Rational, besseli, erf, exp, gamma, log, sqrt, tanh

from symbolic_bayes import InvalidInput
from symbolic_bayes._arrays.compiler import ArrayFunction
from symbolic_bayes._arrays.fractions import exact_column
from symbolic_bayes._arrays.gradient import Differentiable
from symbolic_bayes._exact.special import Phi
from symbolic_bayes._numerics import arb, fmpq, precision
from symbolic_bayes._numerics.arithmetic import Balls

x, y = sympy.symbols("x y")
POSITIVE = [
    x**400 * exp(-x) / gamma(401),
    exp(-(x**2)) / 3 + exp(-((x - 1) ** 2)),
    exp(-x) - exp(-2 * x),
    3**x / sympy.factorial(x),
    (1 - erf(x)) * x,
    1 - tanh(x),
    besseli(2, x) * exp(-x * x),
    sympy.sech(x) ** 2,
    (1 - x) ** 2 / (1 + sqrt(x)) + 1,
    Piecewise((exp(-x), x > 2), (sympy.sec(x / 4), True)),
]
DECIMALS = ["0.1", "2.5", "40", "900.3"]


def true_log(formula, decimal):
    tails = {1 - erf(x): sympy.erfc(x), 1 - tanh(x): 2 / (1 + exp(2 * x))}
    return log(formula.xreplace(tails).evalf(40, subs={x: Rational(decimal)}))


@pytest.mark.parametrize("formula", POSITIVE, ids=str)
def test_logarithms_do_not_overflow(formula):
    found = ArrayFunction(formula, [x]).log([np.array(DECIMALS, float)])
    assert found == pytest.approx([float(true_log(formula, t)) for t in DECIMALS], rel=1e-12)


@pytest.mark.parametrize("formula", POSITIVE, ids=str)
def test_the_bound_of_a_logarithm_holds_and_is_tight(formula):
    values, radii = ArrayFunction(formula, [x]).bounded_log([np.array(DECIMALS, float)])
    for decimal, value, radius in zip(DECIMALS, values, radii):
        assert (
            abs(Rational(value) - true_log(formula, decimal)) <= radius < 1e-11 * (1 + abs(value))
        )


def test_a_zero_outweighs_a_factor_that_is_undefined_off_the_support():
    function = ArrayFunction(sqrt(x) * sympy.Heaviside(x) * exp(-x), [x])
    value, radius = function.bounded_log([np.array([-1.0])])
    assert (function.log([np.array([-1.0])])[0], value[0], radius[0]) == (-np.inf, -np.inf, 0)


def test_a_negative_value_has_no_logarithm():
    logs = ArrayFunction(exp(-x) - exp(-2 * x), [x]).log([np.array([-1.0, 0.0])])
    np.testing.assert_array_equal(logs, [np.nan, -np.inf])


@pytest.mark.slow
@given(st.floats(1e-3, 1e3), st.floats(-1e-6, 1e-6))
def test_the_bound_of_a_value_holds_where_it_cancels(a, gap):
    formula = (sqrt(x) - sqrt(y)) * exp(-x / 100) + log(x / y)
    (value,), (radius,) = ArrayFunction(formula, [x, y]).bounded(
        [np.array([a]), np.array([a + gap])]
    )
    truth = formula.subs({x: Rational(repr(a)), y: Rational(repr(a + gap))}).evalf(40)
    assert abs(Rational(value) - truth) <= radius


def test_a_condition_within_rounding_gives_no_value():
    function = ArrayFunction(Piecewise((1, 3 * x > y), (2, True)), [x, y])
    values = function.bounded([np.array([0.1, 1.0]), np.array([0.3, 0.3])]).value
    np.testing.assert_array_equal(values, [np.nan, 1])


def test_balls():
    formula = sympy.Max(x, 1) * Phi(x) + Piecewise((sqrt(x), x > 0), (besseli(1, x), True))
    balls = Balls(120)
    with precision(120):
        found = ArrayFunction(formula, [x]).value([balls.array([-2.0, 3.0])], balls)
        for ball, point in zip(found, (-2, 3)):
            assert abs(ball - arb(str(formula.subs(x, point).evalf(40)))) < 1e-30


@pytest.mark.slow
@given(st.floats(0.1, 2), st.floats(0.1, 2))
def test_the_gradient_is_sympys(a, b):
    f = (
        x**y * sympy.sin(x * y) * y**3
        + Phi(x - y) / sqrt(x)
        + Piecewise((x * y, x < 1), (x**4, True))
    )
    value, slopes = Differentiable(f, (x, y)).gradient([np.float64(a), np.float64(b)])
    expected = [float(part.subs({x: a, y: b})) for part in (f, f.diff(x), f.diff(y))]
    assert [value, *slopes] == pytest.approx(expected, rel=1e-10)


def test_a_branch_that_is_not_taken_does_not_spoil_the_gradient():
    function = Differentiable(Piecewise((sqrt(x), x > 0), (x**2, True)), [x])
    with np.errstate(all="ignore"):
        assert function.gradient([np.array([-3.0, 4.0])])[1][0].tolist() == [-6, 0.25]


def test_exact_columns_keep_fractions_at_a_jump():
    formula = sympy.floor(10 * x) + Piecewise((0, x <= 0), (1 / x, True))
    with precision(200):
        cells = exact_column(formula, [x], [np.array([fmpq(3, 10), fmpq(0)], object)])
    assert cells.tolist() == [fmpq(19, 3), 0]


def test_it_pickles():
    function = pickle.loads(pickle.dumps(ArrayFunction(x * y, [x, y])))
    assert function.value([np.array([2.0]), np.array([3.0, 4.0])]).tolist() == [6, 8]


@pytest.mark.parametrize("formula", [sympy.Function("f")(x), sympy.Integral(x * y, (y, 0, 1)), y])
def test_what_has_no_value_is_refused(formula):
    with pytest.raises(InvalidInput):
        ArrayFunction(formula, [x]).value([np.ones(1)])
