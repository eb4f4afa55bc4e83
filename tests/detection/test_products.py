"""Tests, areas and bounds for two classes with independent coordinates."""

import numpy as np
import pytest
import sympy
from scipy import optimize, stats
from sympy import N, Rational

import symbolic_bayes as sb
from symbolic_bayes import Independent, Problem, detection
from tests.oracles.digits import assert_digits

# The log ratio is linear in a weighted sum of two exponentials.
WAITS = Problem([Independent([sb.Exponential(r) for r in rates]) for rates in ((2, 3), (1, 1))])
BITS = Problem(
    [Independent([sb.Bernoulli(p) for p in row]) for row in ((0.2, 0.3, 0.5), (0.6, 0.5, 0.1))]
)
NESTED = Problem([sb.Exponential(1), sb.Uniform(0, 1)]).repeated(3)


def beyond(level, first, second):
    """Return P(A + B > level) for exponentials of two different rates."""
    return (first * np.exp(-second * level) - second * np.exp(-first * level)) / (first - second)


@pytest.mark.slow
@pytest.mark.parametrize("size", [1e-12, 0.05])
def test_neyman_pearson(size):
    level = optimize.brentq(lambda t: beyond(t, 2, 1.5) / size - 1, 0, 50, xtol=1e-14)
    test = detection.neyman_pearson(WAITS, size)
    assert float(test.detection) == pytest.approx(beyond(level, 1, 0.5), rel=1e-10)
    assert float(test.threshold) == pytest.approx(np.exp(level) / 6, rel=1e-9)


@pytest.mark.slow
def test_minimax():
    level = optimize.brentq(lambda t: beyond(t, 2, 1.5) + beyond(t, 1, 0.5) - 1, 0, 9, xtol=1e-14)
    assert float(detection.minimax(WAITS).error) == pytest.approx(beyond(level, 2, 1.5), rel=1e-10)


def test_a_tie_between_counts_is_randomised():
    test = detection.neyman_pearson(BITS, 0.05)
    assert_digits(N(test.tie_probability), Rational(2, 7), 10)
    assert_digits(N(test.detection), Rational(243, 700), 10)


def test_an_atom_of_continuous_classes_is_randomised():
    problem = Problem([sb.Laplace(0, 1), sb.Laplace(1, 1)]).repeated(3)
    test = detection.neyman_pearson(problem, 0.001)
    assert_digits(N(test.tie_probability), 8 * sympy.exp(3) / 1000, 10)


def test_false_alarms_to_spare_fall_where_the_null_is_alone():
    shared = (1 - sympy.exp(-1)) ** 3
    test = detection.neyman_pearson(NESTED, 0.6)
    assert test.miss == 0
    assert_digits(N(test.tie_probability), (Rational(3, 5) - shared) / (1 - shared), 10)


def test_a_tiny_size_near_the_end_of_a_bounded_ratio():
    test = detection.neyman_pearson(Problem(NESTED.classes[::-1]), 1e-9)
    total = 6e-9 ** (1 / 3)  # of the three uniform observations
    alone = 1 - (1 - np.exp(-1)) ** 3
    assert float(test.detection) == pytest.approx(alone + stats.gamma.cdf(total, 3), rel=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("other", [sb.Logistic(1, 1), sb.Uniform(0, 3)])
@pytest.mark.parametrize(("x", "is_alarm"), [(2.9, True), (-1, False)])
def test_the_regions_of_many_observations(other, x, is_alarm):
    problem = Problem([sb.Logistic(0, 1), other]).repeated(8)
    alarm = detection.neyman_pearson(problem, 1e-4).regions[1]
    assert bool(alarm.subs(dict.fromkeys(problem.variables, x))) == is_alarm


def test_auc_of_counts():
    assert_digits(N(detection.auc(BITS)), Rational(33, 40), 10)


@pytest.mark.slow
@pytest.mark.parametrize("problem", [BITS, NESTED])
def test_the_curve_holds_the_area(problem):
    curve = detection.roc(problem)
    area = np.trapezoid(curve.detection, curve.false_alarm)
    assert area == pytest.approx(float(detection.auc(problem)), abs=2e-4)


def test_bhattacharyya_bound_is_a_formula():
    assert_digits(detection.bhattacharyya_bound(WAITS), sympy.sqrt(6) / 6, 30)


def test_chernoff_bound():
    def bound(s):
        return 6 ** (1 - s) / ((2 - s) * (3 - 2 * s)) / 2

    least = optimize.minimize_scalar(bound, bounds=(0, 1), options={"xatol": 1e-9}).fun
    assert float(detection.chernoff_bound(WAITS)) == pytest.approx(least, rel=1e-12)


def test_chernoff_bound_in_a_symbolic_count():
    problem = Problem([sb.Laplace(0, 1), sb.Laplace(1, 1)]).repeated("n")
    (n,) = problem.parameters
    assert_digits(detection.chernoff_bound(problem).subs(n, 2), 9 / (8 * sympy.E), 20)


@pytest.mark.slow
def test_the_curve_of_a_million_observations_is_binormal():
    curve = detection.roc(Problem([sb.Logistic(0, 1), sb.Logistic(0.002, 1)]).repeated(10**6))
    expected = stats.norm.cdf(stats.norm.ppf(curve.false_alarm) + 2 / np.sqrt(3))
    assert curve.detection == pytest.approx(expected, abs=5e-4)


def test_the_points_of_a_curve_are_the_best_tests():
    curve = detection.roc(WAITS)
    levels = np.linspace(0.1, 8, 40)
    found = np.interp(beyond(levels, 2, 1.5), curve.false_alarm, curve.detection)
    assert found == pytest.approx(beyond(levels, 1, 0.5), abs=3e-4)


def test_equal_products_leave_only_chance():
    problem = Problem([Independent([sb.Logistic(0, 1), sb.Poisson(2)])] * 2)
    assert float(detection.neyman_pearson(problem, 0.1).detection) == pytest.approx(0.1)


@pytest.mark.slow
def test_bhattacharyya_bound_of_many_unlike_coordinates():
    rows = [[sb.Logistic(0, 1 + k / 9) for k in range(9)], [sb.Normal(0, 2)] * 9]
    x = np.linspace(-60, 60, 6001)
    means = np.sqrt(stats.logistic.pdf(x, 0, 1 + np.c_[:9] / 9) * stats.norm.pdf(x, 0, 2))
    bound = detection.bhattacharyya_bound(Problem([Independent(row) for row in rows]))
    assert float(bound) == pytest.approx(np.trapezoid(means, x).prod() / 2, rel=1e-11)


def count_and_measurement():
    """Return a problem, the two laws of its count, and the log ratio at each count."""
    rows = [sb.Poisson(3), sb.Normal(0, 1)], [sb.NegativeBinomial(4, 0.5), sb.Normal(1, 1)]
    null, other = stats.poisson.pmf(np.arange(90), 3), stats.nbinom.pmf(np.arange(90), 4, 0.5)
    return Problem([Independent(row) for row in rows]), null, other, np.log(other / null)


@pytest.mark.slow
def test_neyman_pearson_for_a_count_and_a_measurement():
    problem, null, other, logs = count_and_measurement()
    level = optimize.brentq(lambda t: null @ stats.norm.sf(t - logs + 0.5) - 0.01, 0, 9, xtol=1e-14)
    found = float(detection.neyman_pearson(problem, 0.01).detection)
    assert found == pytest.approx(other @ stats.norm.sf(level - logs - 0.5), rel=1e-10)


def test_auc_for_a_count_and_a_measurement():
    problem, null, other, logs = count_and_measurement()
    expected = null @ stats.norm.cdf((logs - logs[:, None] + 1) / np.sqrt(2)) @ other
    assert float(detection.auc(problem)) == pytest.approx(expected, rel=1e-10)
