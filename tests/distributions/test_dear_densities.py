"""Classes made from one whose density is known only at points."""

import pytest
from scipy import stats

import symbolic_bayes as sb


def test_truncated_skellam_is_sampled():
    mean = stats.skellam(3, 2).expect(lb=-2, ub=5, conditional=True)
    points = sb.Truncated(stats.skellam(3, 2), -2, 5).sample(2000)
    assert points.mean() == pytest.approx(mean, abs=0.15)


def test_quantile_of_a_moved_skellam_in_a_mixture():
    law = sb.Mixture([stats.skellam(3, 2, loc=100), sb.Poisson(2)])
    assert law.quantile([0.25, 0.75]).tolist() == [2, 101]
