"""Maximum likelihood for elliptical families, against SciPy's densities and optimiser."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import optimize, stats

import symbolic_bayes as sb

ROWS = stats.multivariate_t([1, -2], [[2, 1], [1, 3]], 3, seed=0).rvs(200)


class LightTailed(sb.MultivariateT):
    """Only its generator, exp(-q**4), bears on a fit."""

    def log_generator(self, squares):
        return -(squares**4)


def packed(law):
    location, shape = law.arrays
    return np.r_[location, np.linalg.cholesky(shape)[np.tril_indices(2)]]


def unpacked(point):
    root = np.array([[point[2], 0], [point[3], point[4]]])
    return point[:2], root @ root.T


@pytest.mark.parametrize("dof", [0.5, 3, 1000])
def test_no_student_of_that_dof_is_likelier(dof):
    def loss(point):
        return -stats.multivariate_t.logpdf(ROWS, *unpacked(point), dof).sum()

    ours = packed(sb.MultivariateT.fit(ROWS, dof=dof))
    assert optimize.minimize(loss, [0, 0, 1, 0, 1]).x == approx(ours, abs=1e-4)


@pytest.mark.slow
def test_the_dof_is_fitted_too():
    def loss(point):
        return -stats.multivariate_t.logpdf(ROWS, *unpacked(point), np.exp(point[5])).sum()

    law = sb.MultivariateT.fit(ROWS)
    ours = np.r_[packed(law), np.log(float(law.dof))]
    assert optimize.minimize(loss, [1, -2, 1, 0, 1, 1]).x == approx(ours, abs=1e-4)


def test_light_tails_do_not_overshoot():
    def loss(point):
        location, shape = unpacked(point)
        squares = ((ROWS - location) @ np.linalg.inv(shape) * (ROWS - location)).sum(axis=1)
        return np.mean(squares**4) + np.linalg.slogdet(shape)[1] / 2

    ours = packed(LightTailed.fit(ROWS, dof=1))
    assert optimize.minimize(loss, 1.1 * ours).x == approx(ours, abs=1e-2)


def test_a_normal_has_the_sample_moments():
    location, shape = sb.MultivariateNormal.fit(ROWS).arrays
    assert location == approx(ROWS.mean(axis=0), rel=1e-14)
    assert shape == approx(np.cov(ROWS.T, bias=True), rel=1e-14)


@pytest.mark.slow
def test_one_column_agrees_with_the_family_on_the_line():
    law, on_line = sb.MultivariateT.fit(ROWS[:, 0]), sb.StudentT.fit(ROWS[:, 0])
    assert float(law.dof) == approx(float(on_line.dof), rel=1e-5)


def test_a_far_row_moves_a_student_no_more_than_a_near_one():
    near, far = (sb.MultivariateT.fit(np.vstack([ROWS, [x, x]]), dof=3) for x in (1e5, 1e9))
    assert packed(far) == approx(packed(near), rel=1e-4)


def test_the_columns_name_the_coordinates():
    law = sb.MultivariateT.fit(pd.DataFrame(ROWS, columns=["u", "v"]), dof=3)
    assert law.coordinate_names == ("u", "v")


@pytest.mark.parametrize(
    ("rows", "known", "cause"),
    [
        (ROWS[:2], {}, "needs 3 rows"),
        (ROWS[:, [0, 0]], {"dof": 3}, "onto a point or a plane"),
        (np.vstack([ROWS[:20], np.zeros((80, 2))]), {"dof": 1}, "onto a point or a plane"),
        (np.random.default_rng(0).random((50, 2)), {}, "dof grows without end; pass dof="),
        (ROWS, {"shape": 1}, "cannot hold 'shape'"),
        (ROWS, {"dof": -1}, "needs dof > 0"),
        (ROWS, {"dof": "n"}, "holds a symbol"),
    ],
)
def test_a_refusal_names_its_cause(rows, known, cause):
    with pytest.raises(sb.InvalidInput, match=cause):
        sb.MultivariateT.fit(rows, **known)
