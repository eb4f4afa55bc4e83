"""Products of counts with too many outcomes to list exactly, against a meeting in the middle."""

import numpy as np
import pytest
import sympy
from scipy.stats import binom, norm, poisson

import symbolic_bayes as sb
from symbolic_bayes._solvers.space.hellinger.product import MAX_WORK, differing_pairs, ratio_of
from tests.oracles.digits import assert_digits

pytestmark = pytest.mark.slow


def products(family, parameters):
    return [sb.Independent(list(map(family, row))) for row in parameters.T.tolist()]


def outcomes(tables):
    """Return the masses under two classes by rising ratio, less those that neither can feel."""
    masses = np.ones((2, 1))
    for table in tables:
        parts = (masses * column[:, None] for column in table.T)
        masses = np.hstack([part[:, part[0] * part[1] > 1e-39] for part in parts])
    return masses[:, np.argsort(masses[1] / masses[0])]


def overlap(tables, odds=1):
    """Return the sum of min(f0, odds * f1)."""
    (a, b), (c, d) = outcomes(tables[::2]), outcomes(tables[1::2])
    places = (d / c).searchsorted(a / b / odds)
    below = np.r_[0, d.cumsum(dtype=np.longdouble)]
    above = np.r_[c[::-1].cumsum(dtype=np.longdouble)[::-1], 0]
    return float((odds * b * below[places] + a * above[places]).sum())


def poisson_tables(rates):
    return poisson.pmf(np.arange(55), rates[:, :, None])


@pytest.mark.parametrize(("decimals", "prior"), [(2, 0.5), (0, 0.2)])
def test_eight_poisson_features(decimals, prior):
    rates = np.random.default_rng(1).uniform(1, 10, (8, 2)).round(decimals)
    problem = sb.Problem(products(sb.Poisson, rates), [prior, 1 - prior])
    expected = prior * overlap(poisson_tables(rates), (1 - prior) / prior)
    assert_digits(problem.error_value(11), sympy.Float(expected), 10)


def test_the_error_bound_covers_rare_peaks_of_the_transform():
    rates = np.random.default_rng(3).uniform(1, 10, (9, 2)).round(2)
    found = ratio_of(differing_pairs(products(sb.Poisson, rates))).overlap(0.0, 1e-12, MAX_WORK)
    assert found.contains(overlap(poisson_tables(rates)))


@pytest.mark.parametrize(
    "chances",
    [
        np.random.default_rng(1).uniform(0.1, 0.9, (43, 2)).round(3),
        np.c_[0.3 + np.arange(43) / 1000, [0.6] * 43].round(3),
    ],
    ids=["scattered", "evenly spaced"],
)
def test_forty_three_binary_features(chances):
    found = ratio_of(differing_pairs(products(sb.Bernoulli, chances))).overlap(0.0, 1e-12, MAX_WORK)
    assert found.contains(overlap(np.stack([1 - chances, chances], axis=-1)))


def test_the_error_bound_covers_many_observations_of_three_categories():
    n, chances = 10_000, np.array([[0.2, 0.3, 0.5], [0.21, 0.28, 0.51]])
    (p, q), first = chances, np.arange(n + 1)
    logs = np.log(q / p)
    most = np.floor((first * logs[0] + (n - first) * logs[2]) / (logs[2] - logs[1]))
    above = binom.pmf(first, n, p[0]) @ binom.cdf(most, n - first, p[1] / (1 - p[0]))
    below = binom.pmf(first, n, q[0]) @ binom.sf(most, n - first, q[1] / (1 - q[0]))
    classes = sb.Problem(list(map(sb.Categorical, chances.tolist()))).repeated(n).spec.classes
    assert ratio_of(differing_pairs(classes)).overlap(0.0, 1e-12, MAX_WORK).contains(above + below)


@pytest.mark.slow
def test_a_feeble_continuous_coordinate_does_not_hide_the_atoms():
    rates, shift, values = ([2, 3, 5, 7], [3, 4, 6.5, 9]), 1e-5, np.arange(36)
    null, other = (
        sum(np.ix_(*(poisson.logpmf(values, rate) for rate in row))).ravel() for row in rates
    )
    z = (other - null) / shift
    mistakes = np.exp(null) @ norm.cdf(z - shift / 2)
    mistakes += np.exp(other) @ norm.cdf(-z - shift / 2)
    classes = [
        sb.Independent([*map(sb.Poisson, row), sb.Normal(mean, 1)])
        for row, mean in zip(rates, (0, shift))
    ]
    shown = str(sb.Problem(classes).error_value())
    assert len(shown) >= len("0.26439")
    assert abs(float(shown) - mistakes / 2) < 10.0 ** (2 - len(shown))
