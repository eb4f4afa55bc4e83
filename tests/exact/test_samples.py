"""Sample values meet the declarations and the facts, and show only signs that occur."""

import pytest
import sympy
from sympy import floor, log

from symbolic_bayes._exact.cases.samples import samples_within, signs_at
from symbolic_bayes._exact.cases.signs import NEGATIVE, POSITIVE

a, b = sympy.symbols("a b", positive=True)
m, n = sympy.Symbol("m", real=True), sympy.Symbol("n", positive=True, integer=True)


@pytest.mark.parametrize(
    ("expr", "facts", "signs"),
    [
        (m, {}, {-1, 1}),
        (n - 1, {}, {0, 1}),
        (floor(a), {}, {0, 1}),
        (a - b, {}, {-1, 1}),
        (log(a / b), {a - b: POSITIVE}, {1}),
        (log(a * b) - log(a) - log(b), {}, set()),
        (sympy.Function("f")(a), {}, set()),
    ],
    ids=str,
)
def test_signs_at_samples(expr, facts, signs):
    assert signs_at(expr, samples_within(facts)) == signs


def test_no_sample_meets_facts_that_conflict():
    assert not samples_within({a - b: POSITIVE, log(a / b): NEGATIVE})


def test_no_sample_meets_a_fact_where_it_is_undefined():
    assert signs_at(m, samples_within({log(m): NEGATIVE})) == POSITIVE
