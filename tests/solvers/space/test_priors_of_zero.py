"""A class of prior 0 is never decided, and its points go where ``classify`` sends them."""

import numpy as np
import pytest
from scipy.stats import norm

import symbolic_bayes as sb
from symbolic_bayes._solvers.space.solution import SpaceSolution


def beside_two_normals(mean, covariance):
    classes = [sb.MultivariateNormal([centre, 0], np.eye(2)) for centre in (0, 2)]
    third = sb.MultivariateNormal(mean, covariance)
    return sb.Problem([*classes, third], priors=["1/2", "1/2", 0])


ROWS = [
    ([2, 0], [[1, 1], [1, 1]], [norm.cdf(-1), norm.cdf(1), 0]),
    ([2, 0], [[0, 0], [0, 0]], [0, 1, 0]),
    ([1, 0], [[0, 0], [0, 1]], [1, 0, 0]),  # on the boundary
]


@pytest.mark.parametrize(("mean", "covariance", "row"), ROWS)
def test_row_of_a_singular_class(mean, covariance, row):
    confusion = beside_two_normals(mean, covariance).confusion
    assert list(map(float, confusion[2, :])) == pytest.approx(row)


@pytest.mark.parametrize(("mean", "covariance", "row"), ROWS)
def test_estimated_row_of_a_singular_class(mean, covariance, row):
    assert beside_two_normals(mean, covariance).error_estimate().confusion[2] == pytest.approx(row)


def test_row_is_sampled_where_it_has_no_digits():
    classes = [sb.MultivariateNormal(2 * mean, np.eye(5)) for mean in np.eye(5)[:4]]
    flat = sb.MultivariateNormal([0] * 5, np.diag([1, 1, 1, 1, 0]))
    problem = sb.Problem([*classes, flat], priors=["1/4"] * 4 + [0])
    assert problem.error_estimate().confusion[4] == pytest.approx([0.25] * 4 + [0], abs=0.01)


def test_class_that_is_never_decided_has_no_boundary():
    problem = beside_two_normals([0, 3], np.eye(2))
    assert SpaceSolution(problem.spec).boundary_kind(0, 2) is None


def test_mass_where_no_other_class_lies_goes_to_the_first_decision():
    sides = [sb.Uniform(0, 1), sb.Uniform(2, 3), sb.Uniform(0, 4)]
    classes = [sb.Independent([side, sb.Uniform(0, 1)]) for side in sides]
    confusion = sb.Problem(classes, priors=["1/2", "1/2", 0]).confusion
    assert list(4 * confusion[2, :]) == [3, 1, 0]
