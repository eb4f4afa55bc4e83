"""Variables, substitutions, conditions, and the settings that many functions share."""

import numpy as np
import pandas as pd
import pytest
import sympy
from sympy import Rational

from symbolic_bayes import InvalidInput
from symbolic_bayes._inputs import options, symbols

a, b, x = sympy.symbols("a b x")
s = sympy.Symbol("s", positive=True)


def test_natural_order():
    assert sorted(["x10", "y", "x2"], key=symbols.natural_key) == ["x2", "x10", "y"]


@pytest.mark.parametrize("variables", ["x x", [], [x + 1], {a, b}, 3])
def test_bad_variables(variables):
    with pytest.raises(InvalidInput, match="variables"):
        symbols.read_variables(variables)


@pytest.mark.parametrize(
    "values", [{"s": 0.1}, {sympy.Symbol("s"): "1/10"}, [(s, 0.1)], pd.Series({"s": 0.1})]
)
def test_values_are_matched_by_name(values):
    assert symbols.read_substitutions(values, [s, a]) == {s: Rational(1, 10)}


@pytest.mark.parametrize(
    ("values", "cause"), [({"t": 1}, "not a parameter"), ({"s": -1}, "assumptions"), (3, "mapping")]
)
def test_bad_values(values, cause):
    with pytest.raises(InvalidInput, match=cause):
        symbols.read_substitutions(values, [s])


def test_a_condition_is_exact_and_in_the_given_symbols():
    assert symbols.read_condition(sympy.Symbol("s") < 0.1, [s]) == (s < Rational(1, 10))
    assert symbols.read_condition("not (a < 1 or s > a)", [s]) == ~((a < 1) | (s > a))


def test_chains_and_lists_of_conditions_are_split():
    assert set(symbols.read_conditions("a < b <= 1, x > 0")) == {a < b, b <= 1, x > 0}


@pytest.mark.parametrize("given", ["a + 1", a, 3])
def test_a_formula_is_no_condition(given):
    with pytest.raises(InvalidInput, match="comparison"):
        symbols.read_condition(given)


def test_a_seed_gives_numpys_stream():
    assert options.read_seed(np.int64(3)).random() == np.random.default_rng(3).random()


@pytest.mark.parametrize(
    ("read", "given"),
    [
        *((options.read_seed, seed) for seed in (-1, 0.5, "a")),
        *((options.read_tolerance, size) for size in (0, -1, np.nan, True, a, None)),
        *((options.read_digits, digits) for digits in (0, 2.5, True, 10**9, "3")),
    ],
)
def test_bad_settings(read, given):
    with pytest.raises(InvalidInput):
        read(given)
