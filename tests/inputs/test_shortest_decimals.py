from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbolic_bayes._inputs.shortest import decimal_remainders, shortest_decimals

RNG = np.random.default_rng(0)
EDGES = np.concatenate([2.0 ** np.arange(-30, 60), [float(f"1e{k}") for k in range(-9, 20)]])


def check(values):
    whole, unit = shortest_decimals(np.array(values, float))
    assert [Fraction(n, unit) for n in whole] == [Fraction(repr(float(x))) for x in values]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False)))
def test_any_doubles(values):
    check(values)


@pytest.mark.slow
@pytest.mark.parametrize(
    "values",
    [
        RNG.normal(size=9000) * 10 ** RNG.uniform(-7, 17, 9000),
        RNG.normal(0, 100, 3000).round(3),
        RNG.normal(size=3000).astype(np.float32),
        RNG.integers(1, 2**40, 3000) / 2.0 ** RNG.integers(0, 30, 3000),
        np.concatenate([EDGES * (1 + k * 2.0**-53) for k in range(-40, 41)]),
    ],
    ids=["all sizes", "short", "single precision", "ties", "beside powers of 2 and 10"],
)
def test_they_are_those_of_repr(values):
    check(values)


@given(st.lists(st.floats(-1e300, 1e300), max_size=20))
def test_a_remainder_is_the_decimal_less_the_double(values):
    wanted = [float(Fraction(repr(value)) - Fraction(value)) for value in values]
    misses = abs(decimal_remainders(np.array(values)) - wanted)
    assert (misses <= 1e-30 * np.abs(values)).all()
