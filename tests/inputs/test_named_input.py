"""Whatever carries names is matched by them, or refused."""

from collections import namedtuple

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational

import symbolic_bayes as sb
from symbolic_bayes._inputs.named import matrix_names, read_matrix, read_vector, vector_names

PAIR = {"a": sb.Normal(0, 1), "b": sb.Normal(2, 1)}


@pytest.mark.parametrize(
    "priors",
    [
        [0.3, 0.7],
        "[3/10, 0.7]",
        namedtuple("Priors", "b a")(0.7, 0.3),
        np.array([0.3, 0.7], dtype="f4"),
        sympy.Matrix([0.3, 0.7]),
        {"a": 0.3, "b": 0.7}.values(),
        {"b": "70%", "a": "30%"},
        pd.Series([0.3, 0.7]),
        pd.Series({"b": 0.7, "a": 0.3}, dtype="f4"),
        pd.Series(list("bbbbbbbaaa")).value_counts(normalize=True),
        pd.DataFrame({"b": [0.7], "a": [0.3]}),
        pd.DataFrame({"prior": {"b": 0.7, "a": 0.3}}),
        pl.Series([0.3, 0.7]),
        pl.DataFrame({"b": [0.7], "a": [0.3]}),
        pl.Series("kind", list("bbbbbbbaaa")).value_counts(normalize=True, sort=True),
    ],
)
def test_priors_in_any_form(priors):
    assert sb.Problem(PAIR, priors).priors == (Rational(3, 10), Rational(7, 10))


@pytest.mark.parametrize(
    "priors",
    [
        {0: 0.3, 1: 0.7},
        {"a": 1},
        {"a": 0.3, "b": 0.7, "c": 0},
        pd.Series({"b": 0.3, "a ": 0.7}),
        pd.Series([0.3, 0.7], ["a", "a"]),
        pd.Series([0.3, 0.7], [1, 0]),
        pl.DataFrame({"A": [0.3], "B": [0.7]}),
    ],
)
def test_other_names_are_refused(priors):
    with pytest.raises(sb.InvalidInput, match=r"must be \['a', 'b'\]"):
        sb.Problem(PAIR, priors)


@pytest.mark.parametrize("priors", [{0.3, 0.7}, "0.3", 0.3, [1], np.eye(2) / 2])
def test_what_is_no_list_of_two_is_refused(priors):
    with pytest.raises(sb.InvalidInput, match="list of 2 numbers"):
        sb.Problem(PAIR, priors)


@pytest.mark.parametrize(
    "loss",
    [
        [[0, 1], [5, 2]],
        np.array([[0, 1], [5, 2]]),
        sympy.Matrix([[0, 1], [5, 2]]),
        {"b": {"b": 2, "a": 5}, "a": [0, 1]},
        {"b": pd.Series({"b": 2, "a": 5}), "a": pd.Series({"b": 1, "a": 0})},
        pd.DataFrame([[0, 1], [5, 2]]),
        pd.DataFrame([[5, 2], [0, 1]], list("ba"), list("ab")),
        pd.DataFrame([[2, 5], [1, 0]], columns=list("ba")),
        pl.DataFrame({"b": [2, 1], "a": [5, 0]}),
        pl.DataFrame({"truth": ["b", "a"], "a": [5, 0], "b": [2, 1]}),
        pl.DataFrame(np.array([[0, 1], [5, 2]])),
    ],
)
def test_a_loss_in_any_form(loss):
    assert sb.Problem(PAIR, loss=loss).spec.costs.loss == ((0, 1), (5, 2))


@pytest.mark.parametrize("index", ["ab", "uv"])
def test_a_loss_with_other_names_is_refused(index):
    with pytest.raises(sb.InvalidInput, match="names of the (rows|columns) of the loss"):
        sb.Problem(PAIR, loss=pd.DataFrame([[0, 1], [5, 0]], list(index), list("uv")))


def test_whole_numbers_as_labels_are_matched_too():
    assert read_vector(pd.Series([0.3, 0.7]), [1, 0], "the priors") == [0.7, 0.3]
    assert read_vector({"1": 0.7, "0": 0.3}, [0, 1], "the priors") == [0.3, 0.7]


def test_a_made_up_index_does_not_name_true_and_false():
    assert read_vector(pd.Series([0.3, 0.7]), [True, False], "the priors") == [0.3, 0.7]


def test_a_masked_prior_is_refused():
    with pytest.raises(sb.InvalidInput, match="undefined"):
        sb.Problem(PAIR, np.ma.masked_equal([0.3, 0.7], 0.7))


def test_a_series_of_classes_gives_its_labels():
    assert sb.Problem(pd.Series({"u": "Normal(0, 1)", "v": "Normal(1, 1)"})).labels == ("u", "v")


def test_the_names_that_input_carries():
    assert vector_names(pd.Series({"w": 1, "h": 2})) == ("w", "h")
    assert vector_names(pd.Series([1, 2])) is None
    assert matrix_names(pl.DataFrame({"w": [1, 0], "h": [0, 1]})) == ("w", "h")


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.permutations("abc"), st.permutations("abc"))
def test_no_order_of_rows_or_columns_changes_a_matrix(rows, columns):
    frame = pd.DataFrame(np.arange(9).reshape(3, 3), list("abc"), list("abc"))
    assert read_matrix(frame.loc[rows, columns], "abc", "abc", "it") == frame.to_numpy().tolist()
