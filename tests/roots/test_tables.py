"""Sign tables and brackets, directly: what the word "proved" rests on."""

import math
from itertools import pairwise

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational, exp, log

from symbolic_bayes._exact.quantities import BASE_BITS, INFINITY, ZERO, to_double, to_expr
from symbolic_bayes._numerics import arb, fmpq, fmpq_poly, precision
from symbolic_bayes._roots.bisection import sign_changes
from symbolic_bayes._roots.formulas import signs_of, terms_of
from symbolic_bayes._roots.guessing import simple_numbers
from symbolic_bayes._roots.isolation.ends import SignedPoint
from symbolic_bayes._roots.isolation.unimodal import unimodal_rule
from symbolic_bayes._roots.polynomials import polynomial_rule
from symbolic_bayes._roots.tables import SignTable, join, joined, mapped, restrict
from symbolic_bayes._roots.terms import Exponent, X

GAP = math.sqrt(0.25 + 30 * math.log(10))
TABLE = SignTable([fmpq(1), fmpq(2), fmpq(4)], [1, -1, 1, -1])


@pytest.fixture(autouse=True)
def base_precision():
    with precision(BASE_BITS):
        yield


def test_restricting_leaves_out_the_ends():
    assert restrict(TABLE, fmpq(1), fmpq(4)) == ([2], [-1, 1])


def test_a_falling_map_turns_a_table_round():
    assert mapped(TABLE, lambda point: -point, rising=False) == ([-4, -2, -1], [-1, 1, -1, 1])


def test_joining_keeps_only_changes_of_sign():
    parts = [(ZERO, TABLE), (fmpq(5), SignTable([], [-1])), (fmpq(6), SignTable([], [1]))]
    assert join(parts) == ([1, 2, 4, 6], [1, -1, 1, -1, 1])


def test_intervals_that_touch_are_joined():
    a, b, c, d, e = map(fmpq, range(5))
    assert joined([(a, b), (b, c), (d, e)]) == [(a, c), (d, e)]


@given(st.lists(st.integers(-6, 6), min_size=1, max_size=7))
def test_a_polynomial_changes_sign_at_its_roots_of_odd_multiplicity(roots):
    polynomial = math.prod(fmpq_poly([-root, 1]) for root in roots)
    with precision(BASE_BITS):
        table = polynomial_rule(polynomial.coeffs())
    assert list(table.points) == sorted(root for root in set(roots) if roots.count(root) % 2)
    assert table.signs[-1] == 1


@pytest.mark.parametrize(
    ("formula", "points", "first"),
    [
        (exp(X) - 1 - X - X**2, [1.7932821329007610], -1),  # it only touches at 0
        (exp(X) - 1 - X - X**2 / 2, [0], -1),
        (exp(-X) - X, [0.5671432904097838], 1),
        (exp(-(X**2)) - exp(-X) / 10**30, [0.5 - GAP, 0.5 + GAP], -1),
        (exp(X) - 1 - X - Rational(1, 10**40), [-(2**0.5) * 1e-20, 2**0.5 * 1e-20], 1),
    ],
    ids=str,
)
def test_signs_of_formulas(formula, points, first):
    table = signs_of(terms_of(formula, -INFINITY, INFINITY), -INFINITY, INFINITY)
    assert list(map(to_double, table.points)) == pytest.approx(points, rel=1e-9, abs=0)
    assert table.signs[0] == first


SMALL = (
    st.fractions(-4, 4, max_denominator=10).filter(bool).map(lambda f: fmpq(*f.as_integer_ratio()))
)


@given(SMALL, SMALL, st.dictionaries(SMALL, SMALL, min_size=1, max_size=3))
def test_unimodal_brackets_hold_every_change_of_sign(constant, slope, powers):
    basis_functions = {log(X): slope} | {X ** to_expr(power): b for power, b in powers.items()}

    def sign_at(x):
        value = constant + slope * x.log() + sum(b * x ** arb(p) for p, b in powers.items())
        return (value > 0) - (value < 0)

    with precision(BASE_BITS):
        found = unimodal_rule([], Exponent([constant], basis_functions), fmpq(0), INFINITY)
        if found is None:
            return
        roots = [point.ball for point in found.points]
        for root, signs in zip(roots, pairwise(found.signs)):
            assert (sign_at(root.lower() * 0.999999), sign_at(root.upper() * 1.000001)) == signs
        for x in (arb(k / 4 + 0.01).exp() for k in range(-80, 80)):
            assert sign_at(x) == found.signs[sum(root < x for root in roots)]


def test_bisection_yields_brackets_from_left_to_right():
    def point(x):
        return SignedPoint(x, 1 if math.sin(x) > 0 else -1, 53)

    def split(left, right):
        return point((left.x + right.x) / 2) if right.x - left.x > 1 else None

    brackets = sign_changes(point(0.1), point(10), split)
    assert [int(right.x / math.pi) for _, right in brackets] == [1, 2, 3]


@pytest.mark.parametrize(
    ("number", "guesses"),
    [(1 / 7, [Rational(1, 7)]), (math.pi / 3, [sympy.pi / 3]), (math.e, []), (1e-17, [0])],
)
def test_simple_numbers(number, guesses):
    assert list(simple_numbers(arb(number), arb(1e-15))) == guesses
