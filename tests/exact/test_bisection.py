"""Facts about one symbol that no value meets are found out, and no others."""

import pytest
import sympy
from sympy import Rational, exp, log

from symbolic_bayes._exact.cases.bisection import is_contradictory
from symbolic_bayes._exact.cases.signs import NEGATIVE, POSITIVE, ZERO

p = sympy.Symbol("p", positive=True)


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({p - 1: NEGATIVE, p**3 - p - 1: POSITIVE}, True),
        ({p - 2: NEGATIVE, p**3 - p - 1: POSITIVE}, False),
        ({p - 3: NEGATIVE, p - 2: POSITIVE, exp(p) - 3 * p: NEGATIVE | ZERO}, True),
        ({p - 3: NEGATIVE, p**2 - 2: ZERO}, False),
        ({p - 1: NEGATIVE, log(p) + 100: NEGATIVE}, False),
        ({p - 1: NEGATIVE, (3 * p - 1) ** 2 - Rational(1, 10**30): NEGATIVE}, False),
        ({p - 1: POSITIVE, log(p) - 100: POSITIVE}, False),
    ],
    ids=str,
)
def test_a_contradiction(facts, expected):
    assert is_contradictory(facts) is expected
