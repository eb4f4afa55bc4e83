from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from symbolic_bayes import InvalidInput
from symbolic_bayes._inputs.tables import labelled, read_labels, read_samples, read_table

ROWS = [[1, 0.1], [2, 2.5]]


def fractions(table):
    return [
        [Fraction(int(cell.p), int(cell.q)) for cell in column.each()] for column in table.exact()
    ]


@pytest.mark.parametrize(
    "data",
    [
        ROWS,
        np.array(ROWS),
        sympy.Matrix(ROWS),
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS).convert_dtypes(),
        pl.DataFrame(np.array(ROWS)),
        pl.DataFrame({"x1": [1, 2], "x2": [0.1, 2.5]}),
        [pd.Series({"x1": 1, "x2": 0.1}), pd.Series({"x2": 2.5, "x1": 2})],
        zip([1, 2], [0.1, 2.5]),
        [[True, " .1"], [Decimal(2), "5/2"]],
        {"x1": ["1", "2E0"], "x2": [Fraction(1, 10), "+2.50"]},
        {"\ufeffx1": range(1, 3), " x2 ": np.array([0.1, 2.5], dtype=np.float32)},
        [{"x1": 1, "x2": 0.1}, {"x2": 2.5, "x1": 2}],
        np.array([(1, 0.1), (2, 2.5)], dtype=[("x1", int), ("x2", float)]),
    ],
)
def test_every_form_gives_one_table(data):
    table = read_table(data)
    assert table.names == ("x1", "x2")
    assert table.values == pytest.approx(np.array(ROWS))
    assert fractions(table) == [[1, 2], [Fraction(1, 10), Fraction(5, 2)]]


@given(st.lists(st.decimals(-(10**30), 10**30, places=25), min_size=1, max_size=5))
def test_decimal_text_is_exact(numbers):
    assert fractions(read_table([str(n) for n in numbers])) == [[Fraction(n) for n in numbers]]


def test_long_integers_beside_floats_keep_their_digits():
    assert fractions(read_table([2**53 + 1, 0.5]))[0][0] == 2**53 + 1


def test_columns_are_matched_by_name_and_others_ignored():
    frame = pd.DataFrame({"note": ["a", None], "v": [3, 4], "u": [1, 2]})
    assert read_table(frame, ["u", "v"]).values.tolist() == [[1, 3], [2, 4]]
    assert read_table(frame[["v", "u"]], ["x1", "x2"], by_name=False).values.tolist() == [
        [3, 1],
        [4, 2],
    ]
    for point in (frame.iloc[0], {"v": 3, "u": 1}, [1, 3]):
        table = read_table(point, ["u", "v"])
        assert table.single and table.values.tolist() == [[1, 3]]


def test_the_table_is_a_copy():
    data = np.array(ROWS)
    table = read_table(data)
    data[:] = 0
    assert fractions(table)[0] == [1, 2]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([[1, 2], [3, np.nan]], "row 1 of column 'x2' is missing"),
        (np.ma.masked_equal([1, 2, 3], 2), "row 1 of column 'x' is missing"),
        (
            pd.DataFrame({"a": pd.array([1, None])}, index=[7, 9]),
            r"row 1 \(index 9\) of column 'a' is missing",
        ),
        ({"a": ["1", "NA", ""]}, "first of 2 such rows.*missing"),
        ({"a": ["1,5", "2"]}, "comma"),
        ({"a": ["E", "pi"]}, "'E', which is not a finite number"),
        ({"a": [1, np.inf]}, "row 1 .* not a finite"),
        ({"a": ["1e999999999"]}, "not a finite"),
        ({"a": [sympy.Symbol("t")]}, "not a finite"),
        ({"a": [1j]}, "real number"),
        ({"a": pd.date_range("2020", periods=2)}, "real number"),
        ({"a": [1, 2], "b": [1, 2], "c": [1]}, "column 'c' has 1 rows"),
        ([[1, 2], [3]], "row 1 has 1 values"),
        (pd.DataFrame(ROWS, columns=["a", "a"]), "2 columns are named 'a'"),
        (np.zeros((2, 2, 2)), "shape"),
        ([], "empty"),
        ("data.csv", "a table is"),
        (None, "a table is"),
    ],
)
def test_bad_tables_are_refused(data, message):
    with pytest.raises(InvalidInput, match=message):
        read_table(data)


@pytest.mark.parametrize(
    "y",
    [
        ["b", "a", "b"],
        [2, "two", 2],
        [(1, 2), (0, 0), (1, 2)],
        pl.Series(["b", "a", "b"]),
        pd.Categorical([5, 1, 5]),
        np.array([True, False, True]),
    ],
)
def test_any_labels_come_back(y):
    labels = read_labels(y, 3)
    assert labelled(labels.codes, labels.classes).tolist() == list(y)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([1, 2, 3], [0, None, 1], "label of row 1 is missing"),
        ([1, 2, 3], np.array([0, 1, np.nan]), "label of row 2 is missing"),
        ([1, 2, 3], [0, 1], "3 rows but 2 labels"),
        ([1, 2, 3], [0, 0, 0], "two classes"),
        ([1, 2, 3], ["a", "a ", "b"], "look alike"),
        ([1, 2, 3], np.eye(3), "shape"),
        ({"a": [1, 2]}, "kind", "no column 'kind'"),
        ([[1, 5], [2, 5]], [0, 1], "column 'x2' is constant"),
        ([2**60, 2**60 + 1], [0, 1], "subtract an offset"),
        ([2**60, 2**60], [0, 1], "is constant"),
        (pd.DataFrame({"a": [1, 2]}), pd.Series([0, 1], index=[1, 0]), "two orders"),
    ],
)
def test_bad_samples_are_refused(X, y, message):
    with pytest.raises(InvalidInput, match=message):
        read_samples(X, y)


def test_checks_by_class():
    table, labels = read_samples([1, 1, 3], ["a", "a", "b"])
    with pytest.raises(InvalidInput, match="class 'b' has 1 row, but a variance needs at least 2"):
        labels.require_rows(2, "a variance")
    with pytest.raises(InvalidInput, match="constant in class 'a'"):
        table.require_varying(labels.codes == 0, " in class 'a'")


def test_columns_with_one_index_in_two_orders_are_refused():
    column = pd.Series([1.0, 2.0, 4.0])
    with pytest.raises(InvalidInput, match="u and v have one index in two orders"):
        read_table({"u": column, "v": column[::-1]})
