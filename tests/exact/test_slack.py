"""Signs that are proved through slack variables hold at every point that meets the facts."""

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from symbolic_bayes._exact.cases.signs import ANY, POSITIVE, ZERO
from symbolic_bayes._exact.cases.slack import signs_by_slack

a, b, q = sympy.symbols("a b q", positive=True)
m = sympy.Symbol("m", real=True)
MONOMIALS = [sympy.S.One, a, b, q, m, a * q, b * q, m * a, m**2]
polynomials = st.dictionaries(st.sampled_from(MONOMIALS), st.integers(-2, 2), max_size=3).map(
    lambda terms: sympy.Add(*(count * monomial for monomial, count in terms.items()))
)
halves = st.integers(1, 5).map(lambda count: sympy.Rational(count, 2))
points = st.fixed_dictionaries({a: halves, b: halves, q: halves, m: halves.map(lambda z: z - 1)})


def test_a_product_of_bounds_is_proved():
    facts = dict.fromkeys([b - a, 2 * q - 1, 1 - q], POSITIVE)
    assert signs_by_slack(q * (a + b) - a, facts) == POSITIVE


def test_an_open_sign_stays_open():
    assert signs_by_slack(q * (a + b) - b, dict.fromkeys([b - a, 2 * q - 1], POSITIVE)) == ANY


@pytest.mark.slow
@settings(max_examples=150, derandomize=True, deadline=None)
@given(points, st.lists(st.tuples(polynomials, st.booleans()), max_size=4), polynomials)
def test_the_true_sign_is_never_ruled_out(point, statements, other):
    def sign_of(expr):
        return frozenset({int(sympy.sign(expr.xreplace(point)))})

    facts = {expr: sign_of(expr) | (ZERO if weak else sign_of(expr)) for expr, weak in statements}
    for question in (other, *(other + expr for expr in facts)):
        assert sign_of(question) <= signs_by_slack(question, facts)
