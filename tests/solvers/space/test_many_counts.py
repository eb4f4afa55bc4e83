"""Products of counts with too many outcomes to list exactly, against sums in long doubles."""

from unittest import mock

import numpy as np
import pytest
import sympy
from scipy.stats import binom

import symbolic_bayes as sb
from symbolic_bayes import detection
from symbolic_bayes._numerics import arb, precision
from symbolic_bayes._solvers.space.hellinger.atoms import Atoms
from symbolic_bayes._solvers.space.hellinger.product import QUICK_WORK, differing_pairs, ratio_of
from tests.oracles.counts import mistakes, outcomes, table
from tests.oracles.digits import assert_digits


def classes_of(family, parameters, extra=((), ())):
    rows = zip(np.transpose(parameters).tolist(), extra)
    return [sb.Independent([*map(getattr(sb, family), row), *more]) for row, more in rows]


def tables_of(family, parameters):
    return [table(family, [first], [second]) for first, second in parameters]


def rates(count, decimals=2):
    return np.random.default_rng(3).uniform(1, 10, (count, 2)).round(decimals)


@pytest.fixture
def unlisted():
    """Leave only the majorants, which must hold for any law."""
    with (
        mock.patch.object(Atoms, "whole", return_value=None),
        mock.patch.object(Atoms, "halves", return_value=None),
        precision(100),
    ):
        yield


FEW = {
    "scattered": ("Poisson", [[2, 3.1], [4.3, 2.9], [1.7, 2.2]]),
    "a lattice with ties": ("Bernoulli", [[0.3, 0.7]] * 40),
    "nearly a lattice": ("Bernoulli", [[0.3 + k / 2**30, 0.7] for k in range(10)]),
    "nearly equal": ("Bernoulli", [[0.3, 0.301], [0.5, 0.5004], [0.8, 0.7993]]),
    "long tails": ("Geometric", [[0.5, 0.7], [0.6, 0.45]]),
}


@pytest.mark.parametrize("name", FEW)
@pytest.mark.parametrize("odds", [1, 1.001])
def test_the_majorants_enclose_an_overlap(unlisted, name, odds):
    ratio = ratio_of(differing_pairs(classes_of(*FEW[name])))
    false_alarm, miss = mistakes(tables_of(*FEW[name]), odds)
    found = ratio.overlap(np.log(odds), 1e-6, 1e4)
    assert found.contains(false_alarm + miss / odds)
    assert found.rad() < 1e-3 * found


@pytest.mark.parametrize("name", FEW)
def test_the_majorants_enclose_a_tail(unlisted, name):
    ratio = ratio_of(differing_pairs(classes_of(*FEW[name])))
    found = ratio.split(0, 0.0, 1e-3, 1e4).above
    assert found.contains(mistakes(tables_of(*FEW[name])).false_alarm)
    assert found.rad() < found.mid()


@pytest.mark.slow
@pytest.mark.parametrize(("count", "decimals", "prior"), [(9, 2, 0.5), (10, 0, 0.2)])
def test_many_poisson_features(count, decimals, prior):
    problem = sb.Problem(classes_of("Poisson", rates(count, decimals)), [prior, 1 - prior])
    false_alarm, miss = mistakes(tables_of("Poisson", rates(count, decimals)), prior / (1 - prior))
    expected = prior * false_alarm + (1 - prior) * miss
    assert_digits(problem.error_value(11), sympy.Float(expected), 10)


@pytest.mark.slow
def test_a_risk_with_rejection_has_ten_digits(unlisted):
    """Rejecting at a cost of 1/4 cuts the ratio at 1/3 and at 3."""
    problem = sb.Problem(classes_of("Poisson", rates(7)), reject=0.25)
    low, high = (
        mistakes(tables_of("Poisson", rates(7)), odds) for odds in (np.longdouble(1) / 3, 3)
    )
    rejected = low.false_alarm - high.false_alarm + high.miss - low.miss
    expected = (high.false_alarm + low.miss + rejected / 4) / 2
    assert_digits(sympy.N(problem.risk, 10), sympy.Float(expected), 9)


@pytest.mark.slow
def test_the_confusion_matrix_from_two_lists():
    entry = sb.Problem(classes_of("Poisson", rates(8))).confusion[1, 0]
    assert_digits(
        sympy.N(entry, 11), sympy.Float(mistakes(tables_of("Poisson", rates(8))).miss), 10
    )


@pytest.mark.slow
def test_detection_has_more_digits_than_its_threshold(unlisted):
    chances = np.random.default_rng(1).uniform(0.1, 0.9, (18, 2)).round(3)
    masses, levels = (own[::-1] for own in outcomes(tables_of("Bernoulli", chances)))
    roc = (np.float64(own.cumsum()) for own in (masses, masses * np.exp(levels)))
    test = detection.neyman_pearson(sb.Problem(classes_of("Bernoulli", chances)), 0.01)
    assert_digits(sympy.N(test.detection, 10), sympy.Float(np.interp(0.01, *roc)), 8)


@pytest.mark.slow
@pytest.mark.parametrize(
    "chances",
    [
        np.random.default_rng(1).uniform(0.1, 0.9, (43, 2)).round(3),
        np.c_[0.3 + np.arange(43) / 1000, [0.6] * 43].round(3),
    ],
    ids=["scattered", "evenly spaced"],
)
def test_forty_three_binary_features(chances):
    expected = sum(mistakes(tables_of("Bernoulli", chances))) / 2
    found = sb.Problem(classes_of("Bernoulli", chances)).error_value(11)
    assert_digits(found, sympy.Float(expected), 10)


@pytest.mark.slow
def test_many_observations_of_three_categories():
    n, chances = 10_000, np.array([[0.2, 0.3, 0.5], [0.21, 0.28, 0.51]])
    (p, q), first = chances, np.arange(n + 1)
    logs = np.log(q / p)
    most = np.floor((first * logs[0] + (n - first) * logs[2]) / (logs[2] - logs[1]))
    above = binom.pmf(first, n, p[0]) @ binom.cdf(most, n - first, p[1] / (1 - p[0]))
    below = binom.pmf(first, n, q[0]) @ binom.sf(most, n - first, q[1] / (1 - q[0]))
    problem = sb.Problem(list(map(sb.Categorical, chances.tolist()))).repeated(n)
    assert_digits(problem.error_value(11), sympy.Float((above + below) / 2), 10)


def test_very_many_observations_on_a_lattice():
    """The ratio depends on the first count less the last, and ties where they are equal."""
    n, (p, q) = 100_000, (0.33, 0.34)
    laws = sb.Categorical([p, p, q]), sb.Categorical([q, p, p])
    ends = np.arange(65_000, 69_000)
    wrong = binom.sf(ends // 2, ends, p / (p + q)) + binom.pmf(ends / 2, ends, p / (p + q)) / 2
    expected = binom.pmf(ends, n, p + q) @ wrong
    assert_digits(sb.Problem(laws).repeated(n).error_value(10), sympy.Float(expected), 9)


def test_a_high_power_does_not_magnify_rounding():
    problem = sb.Problem([sb.Poisson(3), sb.Poisson(3.0059)]).repeated(10**5)
    with precision(100):
        found = ratio_of(differing_pairs(problem.spec.classes)).split(0, 0.0, 1e-12, QUICK_WORK)
        assert found.above.contains(arb(str(sympy.N(problem.confusion[0, 1], 20))))
        assert found.above.rad() < 2e-11 * found.above


@pytest.mark.slow
@pytest.mark.parametrize("shift", [1e-3, 1e-5, 1e-8])
def test_a_weak_continuous_coordinate_does_not_hide_the_atoms(shift):
    counts = [[2, 3], [3, 4], [5, 6.5], [7, 9], [1.3, 1.1]]
    classes = classes_of("Poisson", counts, ([sb.Normal(0, 1)], [sb.Normal(shift, 1)]))
    expected = sum(mistakes(tables_of("Poisson", counts), shift=shift)) / 2
    assert_digits(sb.Problem(classes).error_value(10), sympy.Float(expected), 9)


@pytest.mark.parametrize("shift", [1e-4, 1e-6])
def test_a_weak_coordinate_breaks_the_ties_of_a_lattice(shift):
    chances = [[0.3, 0.7]] * 10
    classes = classes_of("Bernoulli", chances, ([sb.Normal(0, 1)], [sb.Normal(shift, 1)]))
    false_alarm, miss = map(sympy.Float, mistakes(tables_of("Bernoulli", chances), shift=shift))
    assert_digits(sb.Problem(classes).error_value(12), (false_alarm + miss) / 2, 11)
    assert_digits(sympy.N(sb.Problem(classes).confusion[1, 0], 7), miss, 6)


@pytest.mark.slow
def test_recurrences_of_counts_outlast_a_transform_that_dies_slowly():
    classes = classes_of("Poisson", rates(8), ([sb.Exponential(1)], [sb.Exponential(1.1)]))
    expected = sum(mistakes(tables_of("Poisson", rates(8)), rate=1.1)) / 2
    with precision(100):
        found = ratio_of(differing_pairs(classes)).overlap(0.0, 1e-12, QUICK_WORK) / 2
        assert found.overlaps(expected * arb(1, 1e-15))


def test_a_demand_past_the_majorants_says_how_many_digits_there_are():
    with pytest.raises(sb.Undecided, match=r"only 1\d digits settle"):
        sb.Problem(classes_of("Poisson", rates(12))).error_value(14)


def test_a_large_exponent_does_not_magnify_the_rounding_of_a_lattice():
    """Nearly equal classes put the saddle far out."""
    problem = sb.Problem([sb.Poisson(3), sb.Poisson(3.000065)]).repeated(3)
    with precision(100):
        found = ratio_of(differing_pairs(problem.spec.classes)).split(0, 0.0, 1e-12, QUICK_WORK)
        assert found.above.contains(arb(str(sympy.N(problem.confusion[0, 1], 20))))
