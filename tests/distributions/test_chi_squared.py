"""The generalised chi-square law, against closed forms and series."""

import pickle

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational, atan, exp, pi, sqrt

import symbolic_bayes as sb
from tests.oracles.digits import assert_digits

Law = sb.GeneralizedChiSquared


@pytest.mark.parametrize("x", ["1/1000", 3, 50, 20000])
def test_two_exponentials(x):
    x, law = Rational(x), Law([3, 1], [2, 2], [0, 0])
    above = (3 * exp(-x / 6) - exp(-x / 2)) / 2
    assert_digits(law.sf(x), above, 40)
    assert_digits(law.cdf(x), 1 - above, 40)
    assert_digits(law.sf(x), above, 8)


def test_weights_of_both_signs():
    law = Law([3, -1], 2)
    assert_digits(law.sf(900), 3 * exp(-150) / 4, 30)
    assert_digits(law.cdf(-900), exp(-450) / 4, 30)


def test_the_cusp_at_zero():
    assert_digits(Law([1, -2]).cdf(0), 2 * atan(sqrt(2)) / pi, 30)


def test_one_noncentral_square_and_a_huge_noncentrality():
    assert_digits(Law([2], 1, [9]).cdf(8), sb.Phi(-1) - sb.Phi(-5), 30)
    assert_digits(Law([1], 1, [10**20]).cdf((10**10 - 3) ** 2), sb.Phi(-3), 20)


def test_fractional_degrees_of_freedom():
    with mpmath.workdps(40):
        terms = (mpmath.exp(-2) * 2**k / mpmath.factorial(k) for k in range(80))
        wanted = sum(
            p * mpmath.gammainc(mpmath.mpf(3) / 8 + k, 0, 3, regularized=True)
            for k, p in enumerate(terms)
        )
        assert_digits(Law([1], [0.75], [4]).cdf(6), str(wanted), 30)


def test_a_normal_term():
    wanted = sb.Phi(-4) + exp(Rational(1, 8) - 2) * sb.Phi(Rational(7, 2))
    assert_digits(Law([1], [2], [0], sd=1, offset=1).sf(5), wanted, 30)


def test_exact_values():
    law = Law([1, 2], offset=3)
    assert list(law.cdf([3, -5, "oo"])) == [0, 0, 1]
    assert law.sf(3) == 1
    assert Law([], [], [], sd=2).cdf(2) == sb.Phi(1)
    assert list(Law([], [], [], offset=1).cdf([0, 1])) == [0, 1]
    assert Law([2, 2], [1, 2]).cdf(8) == sb.GammaP(Rational(3, 2), 2)


def test_a_tail_pickles():
    tail = Law([1, -2], [3, 1], [1, 1]).sf(2)
    assert pickle.loads(pickle.dumps(tail)) == tail
    assert sympy.N(pickle.loads(pickle.dumps(tail)), 25) == sympy.N(tail, 25)


terms = st.tuples(
    st.floats(-50, 50).filter(lambda w: abs(w) > 1e-6), st.integers(1, 9), st.floats(0, 99)
)


@pytest.mark.slow
@given(st.lists(terms, min_size=2, max_size=4), st.floats(-300, 300))
def test_doubles_agree_with_balls(rows, x):
    law = Law(*np.round(np.array(rows).T, 7))
    low, high = sympy.N(law.cdf(round(x, 3)), 11), sympy.N(law.cdf(round(x, 3)), 30)
    assert abs(low - high) <= high / 10**10


@pytest.mark.parametrize(
    "arguments", [([1, 2], [1]), ([1], [0]), ([1], 1, [-1]), ([1], 1, 0, -1), ([np.nan],)]
)
def test_bad_terms(arguments):
    with pytest.raises(sb.InvalidInput):
        Law(*arguments)


def test_limits():
    with pytest.raises(sb.NoClosedForm, match="w"):
        Law(["w", 1]).cdf(1)
    with pytest.raises(sb.Undecided, match="1,000 digits"):
        sympy.N(Law([1, 2]).cdf(1), 5000)


def test_the_density_of_two_exponentials():
    assert_digits(Law([3, 1], 2).pdf(1), (exp(-Rational(1, 6)) - exp(-Rational(1, 2))) / 4, 30)


@pytest.mark.slow
@pytest.mark.parametrize("rival", [sb.Normal(1, 2), sb.Uniform(-1, 6), sb.Normal(3, 0.001)])
def test_a_problem_agrees_with_the_same_law_as_a_family(rival):
    scanned, proved = (sb.Problem([law, rival]) for law in (Law([1, -1], 2), sb.Laplace(0, 2)))
    assert_digits(scanned.error, proved.error, 20)


@pytest.mark.slow
def test_a_scanned_problem_is_not_called_proved():
    assert sb.Problem([Law([1, 2], [1, 3], [1, 0], sd=1), sb.Normal(5, 3)]).status == "converged"


def test_posteriors_of_a_scanned_problem():
    scanned, proved = (
        sb.Problem([law, "Normal(1, 2)"]) for law in (Law([1, -1], 2), "Laplace(0, 2)")
    )
    assert scanned.posterior([-3.0, 0.0, 1.0]) == pytest.approx(proved.posterior([-3.0, 0.0, 1.0]))
