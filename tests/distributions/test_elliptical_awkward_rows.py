"""Elliptical fits to awkward rows: far outliers, dependent columns and extreme units."""

import numpy as np
import pytest

import symbolic_bayes as sb


def test_a_t_fit_does_not_mind_how_far_an_outlier_is():
    rows = np.random.default_rng(0).standard_t(3, (50, 2))
    near, far = (sb.MultivariateT.fit([*rows, [x, x]], dof=3) for x in (1e6, 1e15))
    assert np.array(far.shape, float) == pytest.approx(np.array(near.shape, float), rel=1e-4)


def test_a_dependent_column_is_the_reason_given_when_the_dof_is_free():
    rows = np.random.default_rng(0).standard_t(3, (50, 2))
    with pytest.raises(sb.InvalidInput, match="remove a dependent column"):
        sb.MultivariateT.fit(rows[:, [0, 1, 0]])


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_a_spread_whose_square_is_no_double_is_refused(unit):
    with pytest.raises(sb.InvalidInput, match="rescale it"):
        sb.MultivariateT.fit(unit * np.random.default_rng(0).normal(size=(20, 2)), dof=3)


def test_a_normal_fit_has_the_sample_covariance_to_the_last_digits():
    rows = np.random.default_rng(0).standard_t(3, (50, 2))
    found = np.array(sb.MultivariateNormal.fit(rows).covariance, float)
    assert found == pytest.approx(np.cov(rows.T, bias=True), rel=1e-14, abs=0)
