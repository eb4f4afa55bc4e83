"""Neyman-Pearson and minimax tests on the line, against mpmath and SciPy."""

import random

import mpmath
import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Interval, Rational, exp

import symbolic_bayes as sb
from symbolic_bayes import detection
from tests.detection.conftest import as_float
from tests.oracles.digits import assert_all_digits, assert_digits
from tests.oracles.sorted_ratios import check_detection, random_pair

pytestmark = pytest.mark.usefixtures("thirty_digits")


def test_neyman_pearson_at_a_tiny_size():
    test = detection.neyman_pearson(sb.Problem([sb.Normal(0, 1), sb.Normal(3, 1)]), 1e-20)
    cut = mpmath.findroot(lambda t: mpmath.log(mpmath.ncdf(-t)) + 20 * mpmath.log(10), 9)
    assert_all_digits(
        [*test.boundaries, test.detection], [as_float(cut), as_float(mpmath.ncdf(3 - cut))], 28
    )


@pytest.mark.parametrize(
    ("classes", "density", "tail"),
    [
        (
            ["Normal(0, 1)", "Normal(2, 1.5)"],
            lambda t: mpmath.npdf(t, 2, 1.5),
            lambda t: mpmath.ncdf(t, 2, 1.5),
        ),
        (
            ["Normal(0, 1)", "Logistic(1, 1)"],
            lambda t: mpmath.sech((t - 1) / 2) ** 2 / 4,
            lambda t: 1 / (1 + mpmath.exp(1 - t)),
        ),
    ],
)
def test_tests_with_two_thresholds(classes, density, tail):
    problem = sb.Problem(classes)
    for test in (detection.neyman_pearson(problem, 0.05), detection.minimax(problem)):
        low, high = (mpmath.mpf(sympy.N(point, 35)) for point in test.boundaries)
        assert_digits(test.false_alarm, as_float(mpmath.ncdf(low) + mpmath.ncdf(-high)), 25)
        assert_digits(test.detection, as_float(tail(low) + 1 - tail(high)), 25)
        for point in (low, high):
            assert_digits(test.threshold, as_float(density(point) / mpmath.npdf(point)), 25)
    assert_digits(test.error, 1 - test.detection, 25)
    assert_digits(
        sb.Problem(classes, [sympy.N(prior, 30) for prior in test.priors]).error, test.error, 25
    )


def test_flat_ratios_are_randomised():
    test = detection.neyman_pearson(sb.Problem([sb.Laplace(0, 1), sb.Laplace(2, 1)]), 0.05)
    assert test.tie_region == Interval(2, sympy.oo)
    assert_all_digits([test.tie_probability, test.detection], [exp(2) / 10, exp(2) / 20], 25)
    test = detection.minimax(sb.Problem([sb.Uniform(0, 1), sb.Uniform(0.5, 1.5)]))
    assert (test.error, test.tie_probability) == (Rational(1, 4), Rational(1, 2))
    assert "with chance 0.5" in repr(test)


@pytest.mark.slow
@pytest.mark.parametrize("size", [1e-6, 0.05, 0.5, 0.999])
@pytest.mark.parametrize(
    "laws", [(stats.poisson(3), stats.poisson(7)), (stats.binom(20, 0.25), stats.poisson(5))]
)
def test_discrete_classes_against_sorted_ratios(laws, size):
    null, other = (law.pmf(np.arange(80)) for law in laws)
    order = np.argsort(null / other)
    alarms, hits = (np.cumsum([0, *chances[order]]) for chances in (null, other))
    problem = sb.Problem(list(laws))
    assert float(detection.neyman_pearson(problem, size).detection) == pytest.approx(
        np.interp(size, alarms, hits)
    )
    assert float(detection.auc(problem)) == pytest.approx(np.trapezoid(hits, alarms))


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 5, 19, 37, 42])
@pytest.mark.slow
def test_random_pairs_against_scipy(seed):
    rng = random.Random(seed)
    check_detection(*random_pair(rng), rng)


@pytest.mark.slow
def test_a_tiny_size_just_below_the_peak_of_the_ratio():
    """The alarms shrink onto the peak, where detection/false alarm is the ratio itself."""
    test = detection.neyman_pearson(sb.Problem([sb.StudentT(3), sb.Normal(1, 1)]), 1e-20)
    peak = mpmath.findroot(lambda t: 1 - t + 4 * t / (3 + t * t), 2)
    ratio = mpmath.npdf(peak, 1) * mpmath.pi * (3 + peak**2) ** 2 / (6 * mpmath.sqrt(3))
    assert_digits(test.detection, as_float(ratio / 10**20), 28)


def test_minimax_follows_the_loss():
    classes, loss = [sb.Normal(0, 1), sb.Normal(2, 1)], [[0, 1], [5, 0]]
    test = detection.minimax(sb.Problem(classes, loss=loss))
    cut = mpmath.findroot(lambda t: mpmath.ncdf(-t) - 5 * mpmath.ncdf(t - 2), 0.5)
    assert_all_digits(
        [*test.boundaries, test.risk], [as_float(cut), as_float(mpmath.ncdf(-cut))], 25
    )
    worst = sb.Problem(classes, [sympy.N(prior, 30) for prior in test.priors], loss=loss)
    assert_all_digits([test.risk, test.error], [worst.risk, worst.error], 25)
    assert "greatest risk" in repr(test)


@pytest.mark.parametrize(
    ("loss", "priors", "risks"),
    [
        ([[3, 4], [5, 0]], (1, 0), (3, Rational(5, 2))),
        ([[0, 1], [5, 2]], (0, 1), (Rational(1, 2), 2)),
    ],
)
def test_minimax_where_the_risks_cannot_be_equal(loss, priors, risks):
    test = detection.minimax(sb.Problem([sb.Uniform(0, 2), sb.Uniform(1, 3)], loss=loss))
    assert (test.priors, test.risks, test.risk) == (priors, risks, max(risks))


@pytest.mark.slow
@pytest.mark.parametrize("sd", [0.5, 1, 3])
def test_a_change_of_variance_in_symbols(sd):
    s, size = sympy.symbols("s size")
    test = detection.neyman_pearson(sb.Problem([sb.Normal(0, 1), sb.Normal(0, s)]), size)
    law = stats.chi2(1)
    expected = law.sf(law.isf(0.05) / sd**2) if sd >= 1 else law.cdf(law.ppf(0.05) / sd**2)
    assert float(test.detection.subs({s: sd, size: 0.05})) == pytest.approx(expected, rel=1e-12)
    assert isinstance(test.regions[1].subs({s: sd, size: 0.05}), sympy.Set)


def test_one_boundary_is_a_quantile_of_the_null():
    test = detection.neyman_pearson(sb.Problem([sb.Exponential(4.3), sb.Exponential(1.3)]), 0.05)
    assert str((*test.boundaries, test.detection)) == "(10*log(20)/43, 20**(-13/43))"
    assert_digits(test.threshold, Rational(13, 43) * exp(3 * test.boundaries[0]), 25)
    test = detection.neyman_pearson(sb.Problem([sb.Logistic(0, 1), sb.Logistic(1, 1)]), 0.05)
    assert test.boundaries == (sympy.log(19),)


@pytest.mark.slow
def test_a_thin_region_is_printed():
    test = detection.neyman_pearson(sb.Problem([sb.Normal(0, 2), sb.Normal(1, 1)]), 1e-9)
    assert "decide 1 on Interval.open(1.3333333302" in repr(test)


def test_minimax_of_two_cauchys_has_equal_errors():
    test = detection.minimax(sb.Problem([sb.Cauchy(107, 2), sb.Cauchy(0, 3)]))
    assert_digits(test.false_alarm, 1 - test.detection, 20)


@pytest.mark.slow
def test_a_threshold_settles_at_each_number_of_digits():
    threshold = detection.minimax(sb.Problem([sb.Rayleigh(2.25), sb.Normal(-0.92, 1.54)])).threshold
    values = [threshold.evalf(digits) for digits in range(15, 26)]
    assert list(map(float, values)) == pytest.approx([float(values[-1])] * len(values), rel=1e-14)


def test_a_tiny_false_alarm_detects_in_proportion_to_the_peak_of_the_ratio():
    test = detection.neyman_pearson(sb.Problem([sb.Cauchy(0, 1), sb.Normal(1, 1)]), 1e-30)
    x = np.linspace(1, 3, 200_001)
    peak = (stats.norm.pdf(x, 1) / stats.cauchy.pdf(x)).max()
    assert float(test.detection) * 1e30 == pytest.approx(peak)
