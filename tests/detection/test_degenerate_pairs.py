"""Classes that are the same, that are never confused, or of which one outweighs the other."""

import numpy as np
import pytest
from scipy import stats
from sympy import Rational

import symbolic_bayes as sb
from symbolic_bayes import Independent, MultivariateNormal, Problem, detection

SHIFTED = [MultivariateNormal([a, 0], np.eye(2)) for a in (0, 1)]
LINE_IN_PLANE = Problem([MultivariateNormal([0, 0], [[1, 0], [0, 0]]), SHIFTED[0]])


@pytest.mark.parametrize(
    ("classes", "priors"),
    [
        (SHIFTED, [0.01, 0.99]),
        (SHIFTED, [0.99, 0.01]),
        (SHIFTED, [0, 1]),
        ([Independent([sb.Laplace(0, 1)] * 2)] * 2, [0.3, 0.7]),
    ],
)
def test_chernoffs_bound_may_be_the_lesser_prior(classes, priors):
    assert detection.chernoff_bound(Problem(classes, priors)) == Rational(str(min(priors)))


def test_classes_on_different_supports_have_a_bound_of_0():
    assert detection.chernoff_bound(LINE_IN_PLANE) == 0


def test_their_false_alarms_are_made_by_chance():
    test = detection.neyman_pearson(LINE_IN_PLANE, 0.1)
    assert (test.detection, test.tie_probability) == (1, Rational(1, 10))


def test_their_curve_is_a_corner():
    assert detection.roc(LINE_IN_PLANE).detection.tolist() == [0, 1, 1]


def test_classes_on_one_line_are_tested_along_it():
    problem = Problem([MultivariateNormal([a, a], np.ones((2, 2))) for a in (0, 1)])
    found = detection.neyman_pearson(problem, 0.1).detection
    assert float(found) == pytest.approx(stats.norm.cdf(1 + stats.norm.ppf(0.1)))


def test_a_minimax_test_may_need_only_some_of_the_certain_alarms():
    classes = [Independent([sb.Uniform(a, a + 1), sb.Laplace(2 * a, 1)]) for a in (0, 0.5)]
    test = detection.minimax(Problem(classes, loss=[[0.8, 4], [1, 0]]))
    assert (float(test.miss), float(test.tie_probability)) == pytest.approx((0.8, 0.4))


def test_a_constant_coordinate_against_a_product():
    flat = MultivariateNormal([0, 0], [[0, 0], [0, 1]])
    p = Problem([flat, Independent([sb.Laplace(0, 1), sb.Normal(0, 1)])])
    assert (p.affinity, detection.chernoff_bound(p), detection.auc(p)) == (0, 0, 1)


def test_a_constant_coordinate_that_two_families_share():
    shape = [[0, 0], [0, 1]]
    plane = Problem([MultivariateNormal([0, 0], shape), sb.MultivariateT([0, 1], shape, 3)])
    line = Problem([sb.Normal(0, 1), sb.StudentT(3, 1, 1)])
    assert float(plane.affinity) == pytest.approx(float(line.affinity), rel=1e-14)
