"""Spellings and number types that come from other tools."""

import numpy as np
import pytest

import symbolic_bayes as sb
from symbolic_bayes._inputs.parsing import parse


def test_grouped_digits_and_cube_roots():
    assert parse("1_000 + ∛8") == 1002


@pytest.mark.parametrize(
    ("text", "cure"),
    [("sin²(x)", "power after"), ("Sqrt[2]", "round brackets"), ("x if x > 0 else 0", "piecewise")],
)
def test_the_cure_is_named(text, cure):
    with pytest.raises(sb.InvalidInput, match=cure):
        parse(text)


def test_single_precision_priors_are_rescaled():
    priors = np.array([1 / 3, 2 / 3], "f4")
    assert sum(sb.Problem([sb.Normal(0, 1), sb.Normal(1, 1)], priors).priors) == 1
