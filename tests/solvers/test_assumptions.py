"""Problems under ``assume=`` have one case, and agree with the same problems in numbers."""

import pickle

import pytest
import sympy

import symbolic_bayes as sb
from tests.oracles.digits import assert_all_digits

a, b, q = sympy.symbols("a b q")
RATES = [sb.Exponential(a), sb.Exponential(b)]


@pytest.mark.parametrize("assume", [a < b, "a < b", ["b > a"], "0 < a < b", (a < b) & (a > 0)])
def test_one_case_is_left(assume):
    problem = sb.Problem(RATES, assume=assume)
    assert [case.winners for case in problem.cases] == [(1, 0)]
    assert problem.error.subs({a: 1, b: 2}) == sympy.Rational(3, 8)


def test_an_equation():
    assert sb.Problem(RATES, assume="b == 2*a").error == sympy.Rational(3, 8)


def test_a_bound_on_an_absolute_value():
    problem = sb.Problem([sb.Uniform(0, 1), sb.Uniform(a, a + 1)], assume="abs(a - 1/2) < 1/2")
    assert len(problem.cases) == 1
    assert problem.error.equals((1 - a) / 2)


def test_a_sign_that_only_follows_from_the_assumptions():
    typed = [f"exp(-x^2/(2*{sd}^2))/({sd}*sqrt(2*Pi))" for sd in "ab"]
    problem = sb.Problem(typed, assume="0 < a < b")
    assert not problem.error.has(sympy.Abs, sympy.Piecewise)
    assert_all_digits([problem.error.subs({a: 1, b: 2})], [problem.subs({a: 1, b: 2}).error], 25)


def test_tables_of_probabilities():
    problem = sb.Problem([sb.Bernoulli(q), sb.Bernoulli(1 - q)], assume="q < 1/2")
    assert problem.error == q


def test_assumptions_follow_subs_and_pickling():
    problem = sb.Problem(RATES, assume=a < b).subs({a: 1})
    assert len(pickle.loads(pickle.dumps(problem)).cases) == 1
    with pytest.raises(sb.InvalidInput, match="assumption"):
        problem.subs({b: 1})
    with pytest.raises(sb.InvalidInput, match="assumption"):
        sb.Problem(RATES, assume=a < b).subs({a: b + 1})


@pytest.mark.parametrize(
    ("assume", "cause"),
    [
        ([a < b, b < a], "no values"),
        ("a < 0", "no values"),
        ("c > 0", "not a parameter"),
        ((a < b) | (a > 2), "one relation"),
        (a == b, "sympy.Eq"),
    ],
)
def test_bad_assumptions_are_refused(assume, cause):
    with pytest.raises(sb.InvalidInput, match=cause):
        sb.Problem(RATES, assume=assume)
