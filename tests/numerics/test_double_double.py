"""Double-doubles have the bits that they claim, against Arb."""

from pathlib import Path

import numpy as np
import pytest
import sympy

import symbolic_bayes
from symbolic_bayes._arrays.compiler import ArrayFunction
from symbolic_bayes._exact.functions import FUNCTIONS
from symbolic_bayes._numerics import arb, precision
from symbolic_bayes._numerics.arithmetic import DOUBLE_DOUBLES, to_balls, to_doubles


def spread(low, high, count=300):
    """Return numbers that use both of their doubles."""
    rng = np.random.default_rng(0)
    return DOUBLE_DOUBLES.array(rng.uniform(3 * low, 3 * high, count)) / 3


def assert_close(found, truth, *arguments, floor=0):
    with precision(300):
        for value, *row in zip(to_balls(found), *map(to_balls, arguments), strict=True):
            wanted = truth(*row)
            assert abs(value - wanted) < abs(wanted).max(floor) * 2.0**-DOUBLE_DOUBLES.bits


RELATIVE = {
    "exp": (np.exp, arb.exp, -600, 700),
    "log": (np.log, arb.log, 2, 1e9),
    "sqrt": (np.sqrt, arb.sqrt, 0, 1e300),
    "reciprocal": (lambda a: 1 / a, lambda a: 1 / a, -5, 5),
    "odd power": (lambda a: a**11, lambda a: a**11, -2, 2),
    "cosh": (np.cosh, arb.cosh, -30, 30),
    "float_power": (lambda a: np.float_power(a, a), lambda a: a**a, 0, 5),
    "arcsinh": (np.arcsinh, arb.asinh, -1, 1),
    "arcsinh near 0": (np.arcsinh, arb.asinh, -1e-20, 1e-20),
    "arcsinh far out": (np.arcsinh, arb.asinh, -1e200, 1e200),
    "arccosh": (np.arccosh, arb.acosh, 1, 3),
    "arccosh near 1": (np.arccosh, arb.acosh, 1, 1 + 1e-12),
    "arctanh": (np.arctanh, arb.atanh, -1, 1),
    "arctanh near 0": (np.arctanh, arb.atanh, -1e-20, 1e-20),
    "floor": (np.floor, arb.floor, 1, 1e20),
    "near tail": (DOUBLE_DOUBLES.normal_tail, lambda z: (z / arb(2).sqrt()).erfc() / 2, -8, 17),
    "far tail": (DOUBLE_DOUBLES.normal_tail, lambda z: (z / arb(2).sqrt()).erfc() / 2, 15, 35),
}
ABSOLUTE = {
    "log": (np.log, arb.log, 0, 2),
    "sin": (np.sin, arb.sin, -1000, 1000),
    "cos": (np.cos, arb.cos, -10, 10),
    "tan": (np.tan, arb.tan, -1, 1),
    "sinh": (np.sinh, arb.sinh, -3, 3),
    "tanh": (np.tanh, arb.tanh, -30, 30),
    "arctan": (np.arctan, arb.atan, -50, 50),
    "arcsin": (np.arcsin, arb.asin, -1, 1),
    "arccos": (np.arccos, arb.acos, -1, 1),
}


@pytest.mark.parametrize("name", RELATIVE)
def test_relative_accuracy(name):
    function, truth, *ends = RELATIVE[name]
    assert_close(function(spread(*ends)), truth, spread(*ends))


@pytest.mark.parametrize("name", ABSOLUTE)
def test_absolute_accuracy(name):
    function, truth, *ends = ABSOLUTE[name]
    assert_close(function(spread(*ends)), truth, spread(*ends), floor=1)


@pytest.mark.parametrize(
    "entry", [e for e in FUNCTIONS.values() if e.in_numpy], ids=lambda e: e.array
)
def test_every_entry_in_numpy_runs_on_pairs(entry):
    function = entry.on_arrays()
    doubles = [np.array([-0.375, 0.375, 1.375])] * function.nin
    with np.errstate(all="ignore"):
        wanted = function(*doubles)
    found = function(*map(DOUBLE_DOUBLES.array, doubles))
    np.testing.assert_allclose(to_doubles(found), wanted, rtol=1e-14)


def test_the_logarithm_of_gamma_is_not_taken_for_that_of_phi():
    x = sympy.Symbol("x")
    with pytest.raises(TypeError):
        ArrayFunction(sympy.gamma(x), [x]).log([DOUBLE_DOUBLES.array([0.5])], DOUBLE_DOUBLES)


def test_a_cancelling_polynomial():
    a, b = spread(1e3, 1e3 + 1), spread(1e3, 1e3 + 1)[::-1]
    assert_close(a * a - 2 * a * b + b * b + 1, lambda a, b: (a - b) ** 2 + 1, a, b)


def test_sums():
    rows = spread(-1, 2, 3000).reshape(-1, 3)
    assert_close(rows.sum(axis=0), lambda *column: sum(column), *rows)


def test_sums_by_group():
    rows = spread(0, 1, 40) * np.tile([1, 1e-40], 20)
    found = DOUBLE_DOUBLES.sum_by(np.arange(40) % 2, rows, 2)
    assert_close(found, lambda *column: sum(column), *rows.reshape(20, 2))


@pytest.mark.parametrize(
    "function",
    [
        *(np.exp, np.log, np.sqrt, np.arctan, np.arcsinh, np.arccosh, np.arctanh),
        *(lambda a: 1 / a, lambda a: a * 2 + 1, lambda a: a**0.0),
    ],
)
def test_special_values_are_those_of_doubles(function):
    special = np.array([0, np.inf, -np.inf, np.nan, -1, 1e308, 790, -790])
    with np.errstate(all="ignore"):
        wanted = function(special)
    np.testing.assert_allclose(to_doubles(function(DOUBLE_DOUBLES.array(special))), wanted)


def test_the_low_part_decides_a_comparison():
    one = DOUBLE_DOUBLES.array([1.0])
    assert (one + 1e-25 > 1).all()


def test_joining_and_indexing_keep_the_type():
    third = DOUBLE_DOUBLES.array([1.0, 1.0]) / 3
    joined = np.where([True, False, True], np.concatenate([third, [0.0]]), 0.0)
    assert abs(to_doubles(joined[0] * 3 - 1)) < 1e-30


def test_an_unknown_function_is_refused_rather_than_taken_as_complex():
    with pytest.raises(TypeError):
        np.log1p(DOUBLE_DOUBLES.array([1.0]))


def test_nothing_rests_on_the_platforms_long_double():
    sources = Path(symbolic_bayes.__file__).parent.rglob("*.py")
    assert not [path.name for path in sources if "np.longdouble" in path.read_text("utf-8")]
