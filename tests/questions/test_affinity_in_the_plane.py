"""The affinity and Chernoff's bound of classes that truly lie in the plane."""

import pickle

import numpy as np
import pytest
import sympy
from scipy import optimize, stats

import symbolic_bayes as sb
from symbolic_bayes import Independent, Mixture, MultivariateNormal, MultivariateT, Problem
from symbolic_bayes._numerics import precision
from symbolic_bayes._questions.affinities import transform_of
from symbolic_bayes._questions.affinities.plane import PlaneTransform
from tests.oracles.digits import assert_digits

ROUND, TILTED = [[1, 0], [0, 1]], [[2, 1], [1, 1]]
HALVES = (sympy.S.Half,) * 2


def hellinger_integral(first, second):
    """Return H as a function of s, by the trapezoid rule in asinh(x) and asinh(y)."""
    t, step = np.linspace(-13, 13, 521, retstep=True)
    points = np.stack(np.meshgrid(np.sinh(t), np.sinh(t)), axis=-1)
    weights = np.outer(np.cosh(t), np.cosh(t)) * step**2
    a, b = first(points), second(points)
    return lambda s: (a ** (1 - s) * b**s * weights).sum()


def normal(mean, covariance):
    return stats.multivariate_normal(mean, covariance).pdf


@pytest.mark.slow
def test_a_mixture_against_a_normal():
    mixture = Mixture([MultivariateNormal([0, 0], ROUND), MultivariateNormal([2, 1], TILTED)])
    expected = hellinger_integral(
        lambda x: (normal([0, 0], ROUND)(x) + normal([2, 1], TILTED)(x)) / 2, normal([1, -1], ROUND)
    )
    affinity = Problem([mixture, MultivariateNormal([1, -1], ROUND)]).affinity
    assert float(affinity.evalf(12)) == pytest.approx(expected(0.5), rel=1e-11)


@pytest.mark.slow
def test_chernoffs_bound_for_two_students():
    laws = ([0, 0], ROUND, 3), ([2, 1], TILTED, 5)
    integral = hellinger_integral(*(stats.multivariate_t(*law).pdf for law in laws))
    least = optimize.minimize_scalar(integral, bounds=(0, 1), options={"xatol": 1e-8}).fun
    with precision(128):
        bound = transform_of([MultivariateT(*law) for law in laws]).least(HALVES)
    assert float(bound.evalf(9)) == pytest.approx(least / 2, rel=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize(
    "classes",
    [
        [MultivariateNormal([0, 0], ROUND), MultivariateNormal([80, 30], ROUND)],
        [MultivariateNormal([0, 0], [[1, 0.999], [0.999, 1]]), MultivariateNormal([3, 30], TILTED)],
        [MultivariateNormal([k, k * k], TILTED) for k in range(3)],
        [Independent([sb.Gamma(k, 1), sb.Beta(k, 0.5)]) for k in (0.5, 3)],
        [Independent([sb.Uniform(k, k + 1), sb.Cauchy(k, 1)]) for k in (0, 0.999)],
    ],
    ids=["underflow", "far-overlap", "three", "poles", "sliver"],
)
def test_the_integral_agrees_with_the_closed_forms(classes):
    with precision(128):
        found = PlaneTransform(classes).affinity()
    assert_digits(found.evalf(15), Problem(classes).affinity, 14)


@pytest.mark.slow
def test_a_least_at_the_end_keeps_to_the_support():
    squares = [Independent([sb.Uniform(0, side)] * 2) for side in (1, 2)]
    with precision(128):
        bound = PlaneTransform(squares).least(HALVES)
    assert float(bound.evalf(10)) == pytest.approx(1 / 8, rel=1e-9)


def test_supports_that_do_not_meet():
    squares = [Independent([sb.Uniform(k, k + 1)] * 2) for k in (0, 2)]
    with precision(128):
        assert PlaneTransform(squares).least(HALVES).evalf(10) == 0


def test_students_on_different_lines_share_nothing():
    classes = [MultivariateT([0, k], [[1, 1], [1, 1]], 3) for k in (0, 1)]
    assert Problem(classes).affinity == 0


def test_mixtures_in_space_that_differ_in_a_plane():
    def problem(dimension):
        def part(*mean):
            return MultivariateNormal([*mean, *[0] * (dimension - 2)], sympy.eye(dimension))

        return Problem([Mixture([part(0, 0), part(2, 1)]), part(1, -1)])

    assert_digits(problem(5).affinity.evalf(12), problem(2).affinity.evalf(12), 11)


@pytest.mark.slow
def test_it_pickles():
    affinity = Problem([MultivariateT([k, 0], ROUND, 3) for k in (0, 1)]).affinity
    assert pickle.loads(pickle.dumps(affinity)).evalf(8) == affinity.evalf(8)
