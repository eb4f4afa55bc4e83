"""Several observations of mixtures and Student classes in space."""

import numpy as np
import pytest
import sympy
from scipy import stats

import symbolic_bayes as sb
from tests.oracles.digits import assert_digits

ROUND, TILTED = [[1, 0], [0, 1]], [[2, 1], [1, 1]]
STUDENT, NORMAL = stats.multivariate_t([0, 0], ROUND, 3), stats.multivariate_normal([1, 0], TILTED)
ONCE = sb.Problem([sb.MultivariateT([0, 0], ROUND, 3), sb.MultivariateNormal([1, 0], TILTED)])
THRICE = ONCE.repeated(3)


def log_ratio(points):
    each = points.reshape(len(points), 3, 2)
    return (NORMAL.logpdf(each) - STUDENT.logpdf(each)).reshape(-1, 3).sum(axis=1)


def test_the_posterior_multiplies_the_likelihoods():
    points, _ = THRICE.sample(50)
    assert THRICE.posterior(points)[:, 0] == pytest.approx(1 / (1 + np.exp(log_ratio(points))))


def test_the_exact_posterior_agrees():
    point = [1, 0, 2, 1, 0, -1]
    exact = THRICE.posterior(sympy.Tuple(*point))[0]
    assert float(exact) == pytest.approx(1 / (1 + np.exp(log_ratio(np.array([point]))[0])))


def test_the_error_is_estimated():
    null, other = (law.rvs(120_000, random_state=0).reshape(-1, 6) for law in (STUDENT, NORMAL))
    expected = (np.mean(log_ratio(null) > 0) + np.mean(log_ratio(other) <= 0)) / 2
    assert THRICE.error_estimate(1e-3).value == pytest.approx(expected, abs=6e-3)


def test_a_sample_has_independent_observations_of_the_class():
    points, labels = THRICE.sample(20_000)
    assert points[labels == 0].mean(axis=0) == pytest.approx(np.zeros(6), abs=0.1)


def test_the_marginal_of_one_observation():
    assert THRICE.marginal(["x3", "x4"]).classes == ONCE.classes


def test_the_affinity_is_a_power():
    assert THRICE.affinity == ONCE.affinity**3


def test_a_count_put_in_later_lists_the_coordinates():
    assert ONCE.repeated("n").subs("n", 3).classes == THRICE.classes


def test_forms_that_differ_are_joined():
    noise = sb.Independent([sb.Laplace(0, 1)] * 2)
    problem = sb.Problem([ONCE.classes[0], noise]).repeated(500)
    assert str(problem.classes[1]).startswith("500 observations of Independent")


def test_a_shared_coordinate_does_not_hide_the_statistic():
    noisy = sb.Problem([sb.Independent([sb.Exponential(k), sb.Cauchy(0, 1)]) for k in (1, 2)])
    plain = sb.Problem([sb.Exponential(k) for k in (1, 2)])
    assert noisy.repeated("n").boundaries == plain.repeated("n").boundaries


@pytest.mark.slow
def test_students_on_one_line_with_unlike_tails():
    flat = sb.Problem([sb.MultivariateT([0, 0], [[1, 2], [2, 4]], dof) for dof in (3, 5)])
    line = sb.Problem([sb.StudentT(dof) for dof in (3, 5)])
    assert_digits(flat.repeated(2).error_value(10), line.repeated(2).error_value(10), 9)
