"""Points are matched with the variables by name, and nothing of them is lost."""

from collections import namedtuple
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy
from sympy import Rational

from symbolic_bayes import InvalidInput
from symbolic_bayes._inputs.tables import read_exact_point, read_points

h, w, x, y = sympy.symbols("h w x y")


@pytest.mark.parametrize(
    "point",
    [
        [3, 0],
        (3.0, 0.0),
        np.array([3.0, 0]),
        {"w": 0, "h": 3},
        pd.Series({"w": 0, "h": 3}),
        namedtuple("Row", "w h")(0, 3),
    ],
)
def test_one_point(point):
    points = read_points(point, [h, w])
    assert points.single
    assert points.values.tolist() == [[3, 0]]


@pytest.mark.parametrize(
    "rows",
    [
        [[3, 0]],
        np.array([[3.0, 0]]),
        {w: [0], h: [3]},
        [{"w": 0, "h": 3}],
        list(pd.DataFrame({"w": [0], "h": [3]}).itertuples()),
        pd.DataFrame({"w": [0], "note": ["a"], "h": [3]}),
        pl.DataFrame({"w": [0], "h": [3]}),
    ],
)
def test_rows(rows):
    points = read_points(rows, [h, w])
    assert not points.single
    assert points.values.tolist() == [[3, 0]]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, dict])
def test_other_names_are_refused(frame):
    with pytest.raises(InvalidInput, match="no column 'h'"):
        read_points(frame({"H": [3], "W": [0]}), [h, w])


def test_unnamed_variables_take_columns_in_order():
    assert read_points(pd.DataFrame({"b": [3], "a": [0]}), [x, y]).values.tolist() == [[3, 0]]


def test_names_that_match_in_part_are_refused():
    with pytest.raises(InvalidInput, match="no column 'x'"):
        read_points(pd.DataFrame({"y": [3], "a": [0]}), [x, y])


def test_a_series_on_the_line_is_a_column_or_a_named_point():
    assert read_points(pd.Series({"first": 1, "second": 2}), [h]).values.tolist() == [[1], [2]]
    assert read_points(pd.Series({"w": 1, "h": 2}), [h]).values.tolist() == [[2]]


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pl.Series])
def test_long_integers_keep_their_digits(container):
    points = read_points(container([1, 10**18 + 50]), [x])
    assert points.rounded == (1,)
    assert points.exact(1) == (10**18 + 50,)


def test_a_double_is_its_shortest_decimal():
    points = read_points([1700000000.002, Fraction(1, 3), "0.5"], [x])
    assert points.rounded == (1,)
    assert str(points.exact(0)[0]) == "850000000001/500"


def test_no_points():
    assert read_points([], [x, y]).values.shape == (0, 2)


def test_an_exact_point_is_matched_by_name():
    assert read_exact_point({"w": "1/3", "h": 2}, [h, w]) == (2, Rational(1, 3))
    assert read_exact_point({"w": ["1/3"], "h": [2]}, [h, w]) is None


@pytest.mark.parametrize(
    "points", [[[1, 2], [3]], [1, 2, 3], [[1, [2]], [3, 4]], None, [1, np.nan]]
)
def test_bad_points_are_refused(points):
    with pytest.raises(InvalidInput):
        read_exact_point(points, [x, y]) or read_points(points, [x, y])
