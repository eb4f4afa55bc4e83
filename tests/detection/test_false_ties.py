"""Scores and ratios that only seem to tie, or to be linear."""

import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Piecewise, Rational

import symbolic_bayes as sb


def _area_of_counts(means, score):
    counts = np.arange(500)
    null, other = (stats.poisson.pmf(counts, mean) for mean in means)
    wins = (np.sign(score(counts)[:, None] - score(counts)) + 1) / 2
    return other @ wins @ null


@pytest.mark.parametrize(
    ("means", "score", "ranks"),
    [
        ((2, 3), "floor(x/3)", lambda k: k // 3),
        ((90, 100), "1/(1 + exp(-x))", lambda k: k),
        ((90, 100), "1 - exp(-x)", lambda k: k),
        ((200, 220), "erf(x)", lambda k: k),
        ((20, 25), "(x - 20)**2/3", lambda k: abs(k - 20)),
    ],
)
def test_counts_tie_only_where_their_scores_are_equal(means, score, ranks):
    area = sb.detection.auc(sb.Problem([sb.Poisson(mean) for mean in means]), score)
    assert float(area) == pytest.approx(_area_of_counts(means, ranks), rel=1e-11)


@pytest.mark.slow
def test_a_saturated_score_has_the_partial_area_of_its_argument():
    problem = sb.Problem([sb.Normal(40, 1), sb.Laplace(41, 1)])
    plain, saturated = (sb.detection.auc(problem, score, 0.3) for score in ("x", "2*tanh(x)"))
    assert float(sympy.N(saturated, 8)) == pytest.approx(float(sympy.N(plain, 8)), rel=1e-7)


def test_a_ratio_that_is_equal_at_the_ends_and_the_middle_is_no_tie():
    null = sb.Categorical([0.1, 0.1, 0.1, 0.1, 0.1, 0.5])
    other = sb.Categorical([0.15, 0.2, 0.15, 0.2, 0.15, 0.15])
    assert sb.detection.neyman_pearson(sb.Problem([null, other]), 0.1).detection == Rational(1, 5)


def test_a_score_with_a_step_is_not_linear():
    problem = sb.Problem([sb.MultivariateNormal([m, m], [[1, 0], [0, 1]]) for m in (0, 1)])
    x, y = problem.spec.variables
    with pytest.raises(sb.InvalidInput, match="is not known"):
        sb.detection.auc(problem, x + Piecewise((1, y > 0), (0, True)))


def test_a_score_of_a_whole_vector_is_refused():
    problem = sb.Problem([sb.Normal(0, 1), sb.Normal(1, 1)]).repeated(100_000)
    with pytest.raises(sb.InvalidInput, match="a score cannot be given"):
        sb.detection.auc(problem, "x")
