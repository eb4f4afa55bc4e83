"""Classes at the limits of doubles, and coordinates with names."""

import numpy as np
import pytest

import symbolic_bayes as sb
from symbolic_bayes import MultivariateNormal
from symbolic_bayes.distributions.sampling.charts import in_common_chart

PROPORTIONS = [np.random.default_rng(0).dirichlet(k, 200) for k in ([2, 3, 4], [4, 3, 2])]


@pytest.mark.parametrize("law", [sb.Pareto(1, 0.001), sb.LogNormal(0, 1000)], ids=str)
def test_mass_beyond_the_doubles_is_not_simulated(law):
    with pytest.raises(sb.Undecided, match="beyond the largest doubles"):
        in_common_chart([sb.Independent([law, sb.Normal(0, 1)])])


def test_single_precision_points_lie_on_a_computed_flat():
    problem = sb.Problem([MultivariateNormal(X.mean(0), np.cov(X.T)) for X in PROPORTIONS])
    points = PROPORTIONS[0]
    assert (problem.classify(points.astype("f4")) == problem.classify(points)).all()


def test_half_precision_cannot_place_a_flat():
    with pytest.raises(sb.InvalidInput, match="float16"):
        sb.Problem([MultivariateNormal(X.astype("f2").mean(0), np.cov(X.T)) for X in PROPORTIONS])


def test_a_flat_at_a_large_offset_does_not_hold_a_parallel_one():
    law = MultivariateNormal([1.7e9, 1.7e9], [[1, 1], [1, 1]])
    assert law.pdf(np.array([[1.7e9, 1.7e9 + 1]]))[0] == 0


def test_a_marginal_by_name():
    law = MultivariateNormal({"h": 0, "w": 4}, [[1, 0], [0, 9]])
    assert law.marginal("w") == law.marginal([1])


def test_a_formula_takes_its_variables_from_the_names():
    law = MultivariateNormal({"h": 0, "w": 4}, [[1, 0], [0, 9]])
    assert sb.Problem([law, "exp(-h^2/2-(w+2)^2/18)/(6*pi)"]).error == sb.Phi(-1)


def test_classes_in_a_row_keep_their_own_covariances():
    shape = np.eye(20)
    first = MultivariateNormal(np.zeros(20), shape)
    shape[0, 0] = 4
    second = MultivariateNormal(np.zeros(20), shape)
    assert first.pdf(np.zeros((1, 20))) == pytest.approx(2 * second.pdf(np.zeros((1, 20))))


def test_coarsely_rounded_proportions_are_not_taken_for_another_flat():
    shape = 100 * (np.eye(3) - 1 / 3)
    with pytest.raises(sb.InvalidInput):
        sb.Problem([MultivariateNormal(mean, shape) for mean in ([33.3] * 3, [30, 30, 40])])
