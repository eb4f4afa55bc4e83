"""The best cut-off and the best hyperplane, against a plain search."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sympy import eye

import symbolic_bayes as sb
from symbolic_bayes import MultivariateNormal, Normal, Phi, Problem
from tests.oracles.digits import assert_digits

PLANE = Problem(
    [MultivariateNormal([0, 0], eye(2)), MultivariateNormal([2, 1], [[4, 1.5], [1.5, 1]])]
)
tenths = st.integers(1, 9).map(lambda k: k / 10)


@pytest.mark.slow
@given(st.integers(-3, 3), st.sampled_from([0.3, 1, 3]), tenths, st.integers(1, 4))
def test_no_cut_off_is_better(mean, sd, prior, cost):
    problem = Problem(
        [sb.Laplace(0, 1), Normal(mean, sd)], [prior, round(1 - prior, 1)], loss=[[0, 1], [cost, 0]]
    )
    cuts = np.linspace(-30, 30, 60001)
    risks = prior * stats.laplace.sf(cuts) + (1 - prior) * cost * stats.norm(mean, sd).cdf(cuts)
    wanted = min(risks.min(), (prior + (1 - prior) * cost - risks).min())
    assert float(problem.best_linear().risk) == approx(wanted, abs=1e-6)


@pytest.mark.slow
@given(st.integers(0, 3), st.integers(0, 2), st.sampled_from([0.1, 1, 5]), tenths, st.booleans())
def test_no_line_is_better(across, up, variance, prior, leans):
    shape = np.array([[0.6, 0.2 * leans], [0.2 * leans, variance]])
    mean = np.array([across, up]) / 2
    classes = [MultivariateNormal([0, 0], eye(2)), MultivariateNormal(mean, shape)]
    angles, cuts = np.linspace(0, 2 * np.pi, 361), np.linspace(-9, 9, 901)[:, None]
    normals = np.array([np.cos(angles), np.sin(angles)])
    sds = np.sqrt((normals * (shape @ normals)).sum(axis=0))
    errors = prior * stats.norm.sf(cuts) + (1 - prior) * stats.norm.cdf(cuts, mean @ normals, sds)
    found = float(Problem(classes, [prior, round(1 - prior, 1)]).best_linear().error)
    assert errors.min() - 2e-4 < found < errors.min() + 1e-12


def test_the_written_rule_has_the_error():
    best = PLANE.best_linear()
    assert_digits(PLANE.evaluate(best.rule).error, best.error, 26)


def test_digits_beyond_doubles():
    classes = [MultivariateNormal([0, 0], eye(2)), MultivariateNormal([3, 0], [[2, 0], [0, 1]])]
    wanted = Problem(classes).marginal("x").best_linear().error
    assert_digits(Problem(classes).best_linear().error, wanted, 60)


def test_a_far_origin_changes_nothing():
    far = Problem(
        [
            MultivariateNormal(law.mean + 10**12 * eye(2)[:, 0], law.covariance)
            for law in PLANE.classes
        ]
    )
    assert_digits(far.evaluate(far.best_linear().rule).error, PLANE.best_linear().error, 24)


def test_one_covariance_loses_nothing():
    problem = Problem(
        [MultivariateNormal(m, [[2, 1], [1, 2]]) for m in ([0, 0], [1, 3])], [0.3, 0.7]
    )
    assert problem.best_linear().excess == 0


def test_a_record_stands_for_its_rule():
    best = PLANE.best_linear()
    assert_digits(PLANE.evaluate(best).error, best.error, 20)


def test_symbols():
    assert Problem(["Normal(0, 1)", "Normal(m, 1)"]).best_linear().error.subs("m", -2) == Phi(-1)


def test_counts():
    problem = Problem([sb.Poisson(5), sb.Poisson(2)])
    assert problem.best_linear().rule == (problem.x < 4)


def test_three_classes_are_refused():
    with pytest.raises(sb.InvalidInput, match="two"):
        Problem([Normal(m, 1) for m in range(3)]).best_linear()


def test_classes_whose_statistic_is_curved_are_refused():
    with pytest.raises(sb.InvalidInput, match="local minima"):
        Problem([sb.Rayleigh(1), sb.Rayleigh(2)]).repeated(2).best_linear()


def test_a_sum_of_observations_is_cut_at_the_bayes_boundary():
    problem = Problem([sb.Poisson(1), sb.Poisson(2)]).repeated(3)
    assert problem.best_linear().rule == (sum(problem.variables) >= 5)


def test_a_sum_of_observations_loses_nothing():
    assert Problem([sb.Gamma(2, 1), sb.Gamma(2, 3)]).repeated(4).best_linear().excess == 0
