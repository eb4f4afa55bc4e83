"""Decisions and posteriors where doubles alone would fail."""

import math

import numpy as np
import pytest
from scipy.special import expit
from sympy import Matrix, Rational, eye

import symbolic_bayes as sb
from symbolic_bayes import Independent, MultivariateNormal, Problem


@pytest.mark.parametrize("count", [1, 5000])
def test_posteriors_at_a_large_offset(count):
    problem = Problem([MultivariateNormal([m, 0], eye(2) / 10**6) for m in (1.7e9, 1700000000.002)])
    steps = np.arange(count) - count // 2
    x = np.array([float(f"{1700000000 * 10**6 + step}e-6") for step in steps.tolist()])
    found = problem.posterior(np.c_[x, np.zeros(count)])
    assert found[:, 0] == pytest.approx(expit(2 - steps / 500), rel=1e-10)


def test_two_clusters_of_classes_far_apart():
    means = [0, 1, "1700000000", "1700000000.002"]
    problem = Problem([MultivariateNormal([m, 0], eye(2) / 10**6) for m in means])
    assert problem.posterior([[1700000000.0015, 0]])[0, 3] == pytest.approx(expit(1), rel=1e-10)


@pytest.mark.parametrize("family", [sb.Normal, sb.Logistic, sb.Laplace])
def test_whole_numbers_past_doubles(family):
    big = 10**18
    problem = Problem([Independent([family(m, 10), sb.Normal(0, 1)]) for m in (big, big + 50)])
    points = np.array([[big + step, 0] for step in (0, 24, 25, 26, 50)])
    assert list(problem.classify(points)) == [0, 0, 0, 1, 1]


def test_posteriors_of_other_classes_at_a_large_offset():
    centres = 1.7e9, 1700000000.002
    problem = Problem([Independent([sb.Laplace(m, 0.001), sb.Normal(0, 1)]) for m in centres])
    assert problem.posterior([[1700000000.0005, 0]])[0, 0] == pytest.approx(expit(1), rel=1e-10)


def test_posteriors_of_thin_classes():
    turn = Matrix([[1, 0, 0], [10**6, 1, 0], [0, 10**6, 1]])
    problem = Problem([MultivariateNormal([0, 0, 0], k * turn * turn.T) for k in (1, 2)])
    point = np.array(turn * Matrix([Rational(1, 10), Rational(3, 10), 1]), float).T
    wanted = expit(1.5 * math.log(2) - 1.1 / 4)
    assert problem.posterior(point)[0, 0] == pytest.approx(wanted, rel=1e-10)


def test_a_region_of_ties_goes_to_the_first_class():
    problem = Problem([Independent([sb.Laplace(m, 1)] * 2) for m in (0, 1)])
    points = np.random.default_rng(0).uniform([-5, 1], [0, 5], (5000, 2))
    assert not problem.classify(points).any()


def test_ties_on_a_grid_go_to_the_first_class():
    problem = Problem([MultivariateNormal(m, [[3, 1], [1, 3]]) for m in ([0.1, 0.1], [0.7, 0.7])])
    i, j = np.mgrid[-20:20, -20:20].reshape(2, -1)
    assert list(problem.classify(np.c_[i / 10, j / 10])) == list(i + j > 8)


@pytest.mark.parametrize("member", ["classify", "posterior"])
def test_a_point_off_every_support_is_refused(member):
    problem = Problem([Independent([sb.Exponential(rate)] * 2) for rate in (1, 2)])
    with pytest.raises(sb.InvalidInput, match="point 1.*no density"):
        getattr(problem, member)(np.array([[1.0, 1], [-1, 1]]))


@pytest.mark.slow
@pytest.mark.parametrize(("size", "count"), [(5, 50_000), (150, 200)])
def test_many_points_of_thin_classes_are_not_done_one_by_one(size, count):
    rng = np.random.default_rng(0)
    root = np.linalg.qr(rng.normal(size=(size, size)))[0] * np.geomspace(1, 1e-5, size)
    shift, white = np.full(size, size**-0.5), rng.normal(size=(count, size))
    problem = Problem([MultivariateNormal(root @ m, root @ root.T) for m in (0 * shift, shift)])
    found = problem.posterior(white @ root.T)[:, 1]
    assert found == pytest.approx(expit(white @ shift - 0.5), abs=1e-4)


def test_near_ties_of_computed_covariances_in_many_dimensions():
    rng = np.random.default_rng(0)
    root, mean = rng.normal(size=(50, 100)), rng.normal(size=50)
    problem = Problem([MultivariateNormal(side * mean, root @ root.T) for side in (-1, 1)])
    assert list(problem.classify(np.outer([0, 1e-30, -1e-30], mean))) == [0, 1, 0]


@pytest.mark.slow
@pytest.mark.parametrize("gap", [Rational(1, 10**10), Rational(1, 10**14)])
def test_many_posteriors_of_very_thin_classes(gap):
    thin = Matrix([[1, 1 - gap], [1 - gap, 1]])
    problem = Problem([MultivariateNormal([m, m], thin) for m in (-1, 1)])
    points = np.random.default_rng(0).normal(size=(30_000, 2))
    wanted = expit(2 * points.sum(axis=1) / float(2 - gap))
    assert problem.posterior(points)[:, 1] == pytest.approx(wanted, rel=1e-9)


@pytest.mark.parametrize("offset", [10**9, 10**15])
def test_parallel_flats_at_a_large_offset(offset):
    problem = Problem([MultivariateNormal([offset + k, offset], [[1, 1], [1, 1]]) for k in (0, 1)])
    points = offset + np.array([[5.0, 5], [-4, -5]])
    assert problem.posterior(points).tolist() == [[1, 0], [0, 1]]


def test_many_points_beside_a_boundary_are_not_taken_for_a_tied_region():
    problem = Problem([Independent([sb.Laplace(k, 1)] * 2) for k in (0, 1)])
    assert problem.classify(np.c_[np.full(60, 0.5), 0.5 + np.arange(1, 61) * 2e-16]).all()
