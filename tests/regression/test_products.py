"""Exact sums of products of decimals, against Python's fractions."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from symbolic_bayes import regression
from symbolic_bayes.regression.products import BLOCK_ROWS, products_of_decimals

RNG = np.random.default_rng(0)


def by_fractions(columns):
    exact = np.array([[Fraction(repr(x)) for x in column] for column in columns.tolist()])
    return (exact @ exact.T).tolist()


def ours(columns):
    sums = products_of_decimals(columns).tolist()
    return [[Fraction(int(x.p), int(x.q)) for x in row] for row in sums]


@pytest.mark.parametrize(
    "columns",
    [
        RNG.normal(size=(3, 50)) * [[1e-100], [1], [1e12]],
        RNG.normal(size=(2, 50)).round(2) * [[1], [1e-3]],
        RNG.normal(size=(2, 200)) * 10.0 ** RNG.integers(-6, 6, (2, 200)),
        np.array([[0, 0, 0], [0.5, 1 / 3, 0], [-(2.0**53), 999.9999999999999, 1e15]]),
        np.array([[-9.999999999999998e13, 0.1234567890123456], [1e20, -3e19]]),
        np.full((1, BLOCK_ROWS + 5), -(1 - 2.0**-53)),
    ],
)
def test_the_sums_are_exact(columns):
    assert ours(columns) == by_fractions(columns)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(arrays(float, (2, 4), elements=st.floats(1e-7, 1e7) | st.floats(-1e7, -1e-7) | st.just(0)))
def test_the_sums_of_any_doubles_are_exact(columns):
    assert ours(columns) == by_fractions(columns)


def test_cells_of_vastly_different_sizes_are_fitted_exactly():
    values = [1e-40, 1 / 3, 1e40]
    mean = sum(Fraction(repr(x)) for x in values) / 3
    assert regression.fit("m", {"y": values}).parameters["m"] == mean
