"""Areas under the ROC of a given score, and in part, against mpmath and sums over pairs."""

import mpmath
import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Rational, sqrt

import symbolic_bayes as sb
from symbolic_bayes.detection import auc
from tests.oracles.digits import assert_digits

WIDER = sb.Problem([sb.Normal(0, 1), sb.Normal(0, 2)])


def area_of_points(null, other, score, limit):
    """Return the area for two lists of masses, by the polygon through the score's levels."""
    levels = np.unique(score)[::-1]
    alarms, hits = (np.cumsum([0, *(p[score == s].sum() for s in levels)]) for p in (null, other))
    grid = np.append(alarms[alarms < limit], limit)
    return np.trapezoid(np.append(hits[alarms < limit], np.interp(limit, alarms, hits)), grid)


@pytest.mark.slow
@pytest.mark.parametrize("limit", ["0.01", "0.5", "0.8", "1"])
@pytest.mark.parametrize(("mean", "sd"), [(1.5, 1), (-1, 2), (0, 0.5)])
def test_binormal_areas(mean, sd, limit):
    found = auc(sb.Problem([sb.Normal(0, 1), sb.Normal(mean, sd)]), "x", limit)
    with mpmath.workdps(25):
        cut = -mpmath.sqrt(2) * mpmath.erfinv(2 * mpmath.mpf(limit) - 1)
        area = mpmath.quad(
            lambda t: mpmath.npdf(t) * mpmath.ncdf((mean - t) / sd), [max(cut, -12), 3, 12]
        )
        assert_digits(found, sympy.Float(area, 25), 18)


@pytest.mark.slow
def test_areas_in_symbols():
    a, b, gap, k = sympy.symbols("a b gap k", positive=True)
    normals = sb.Problem([sb.Normal(0, a), sb.Normal(gap, b)])
    assert auc(normals, normals.x) == sb.Phi(gap / sqrt(a**2 + b**2))
    gammas = auc(sb.Problem([sb.Gamma(k, a), sb.Gamma(k, b)]))
    for scales in ({a: 1, b: 3}, {a: 3, b: 1}):
        assert float(gammas.subs(scales).subs(k, 2.5)) == pytest.approx(stats.f.cdf(3, 5, 5))


@pytest.mark.slow
def test_stress_and_strength():
    problem = sb.Problem([sb.Weibull(260, 3), sb.LogNormal(5, 1.5)])
    area = stats.weibull_min(3, scale=260).expect(stats.lognorm(1.5, scale=np.exp(5)).sf)
    assert float(auc(problem, problem.x)) == pytest.approx(area, rel=1e-9)
    assert_digits(auc(problem, "-log(x)"), 1 - auc(problem, "x"), 15)


@pytest.mark.slow
@pytest.mark.parametrize("score", ["abs(x)", "x^2", "-exp(-x^2)"])
def test_a_score_that_turns(score):
    assert_digits(auc(WIDER, score), 2 * sympy.atan(2) / sympy.pi, 15)


@pytest.mark.slow
@pytest.mark.parametrize("limit", [1e-6, 0.3])
def test_the_ratio_and_a_score_that_ranks_alike_agree_in_part(limit):
    assert_digits(auc(WIDER, max_false_alarm=limit), auc(WIDER, "abs(x)", limit), 15)


@pytest.mark.parametrize("limit", [0.2, 0.7, 1])
def test_a_score_with_ties(limit):
    problem = sb.Problem([sb.Normal(0, 1), sb.Logistic(1, 1)])
    edges = np.r_[-np.inf, np.linspace(0, 12, 4001), np.inf]
    masses = (np.diff(law.cdf(edges)) for law in (stats.norm(), stats.logistic(1)))
    expected = area_of_points(*masses, np.arange(len(edges) - 1), limit)
    assert float(auc(problem, "max(x, 0)", limit)) == pytest.approx(expected, rel=1e-6)


@pytest.mark.slow
def test_a_ratio_whose_range_is_bounded():
    problem = sb.Problem([sb.Cauchy(0, 1), sb.Cauchy(0, 2)])
    assert_digits(auc(problem), auc(problem, "-1/(1 + x^2)"), 15)


@pytest.mark.slow
def test_a_score_on_classes_with_no_distribution_function():
    problem = sb.Problem([sb.Rice(1, 1), sb.Rice(2, 1)])
    assert float(auc(problem, "x")) == pytest.approx(stats.rice(1).expect(stats.rice(2).sf))


@pytest.mark.slow
def test_a_large_offset_costs_no_digits():
    near, far = (sb.Problem([sb.Normal(c, 1), sb.Logistic(c + 1, 1)]) for c in (0, 10**12))
    assert_digits(auc(far, "x", 0.3), auc(near, "x", 0.3), 15)
    assert_digits(auc(far), auc(near), 15)


@pytest.mark.parametrize("limit", [0.05, 1])
@pytest.mark.parametrize(("text", "score"), [("x", np.abs), ("(x - 3)^2", lambda k: (k - 3) ** 2)])
@pytest.mark.parametrize("null", [stats.poisson(3), stats.binom(8, 0.4)])
def test_scores_of_counts(null, text, score, limit):
    other, counts = stats.binom(8, 0.7), np.arange(60)
    expected = area_of_points(null.pmf(counts), other.pmf(counts), score(counts), limit)
    assert float(auc(sb.Problem([null, other]), text, limit)) == pytest.approx(expected)


def test_a_linear_score_in_the_plane():
    shapes = [[1, 0], [0, 1]], [[2, 1], [1, 3]]
    problem = sb.Problem(list(map(sb.MultivariateNormal, ([0, 0], [1, 2]), shapes)))
    assert auc(problem, "x + y") == sb.Phi(1)


@pytest.mark.slow
def test_a_partial_area_in_the_plane():
    classes = [sb.MultivariateNormal([0, 0], [[variance, 0], [0, 1]]) for variance in (1, 4)]
    assert_digits(auc(sb.Problem(classes), None, 0.3), auc(WIDER, None, 0.3), 12)


def test_a_partial_area_under_a_polygon():
    problem = sb.Problem([sb.Uniform(0, 1), sb.Uniform(0.5, 1.5)])
    assert auc(problem, max_false_alarm=0.25) == Rational(5, 32)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"score": "y"}, "does not vary"),
        ({"score": "log(x)"}, "no real value"),
        ({"max_false_alarm": 0}, "above 0"),
        ({"max_false_alarm": 20}, "at most 1"),
        ({"max_false_alarm": "x"}, "holds a variable"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(sb.InvalidInput, match=cause):
        auc(WIDER, **options)


def test_a_score_of_two_values_has_a_curve_of_two_sides():
    area = auc(sb.Problem([sb.Normal(0, 1), sb.Normal(1, 1)]), "Heaviside(x)")
    assert float(area) == pytest.approx((0.5 + float(sb.Phi(1))) / 2)


def test_the_area_for_any_number_of_observations():
    area = auc(sb.Problem([sb.Exponential(4), sb.Exponential(1)]).repeated("n"))
    assert float(area.subs("n", 2)) == pytest.approx(112 / 125)  # P(F(4, 4) < 4)


@pytest.mark.slow
def test_the_measurement_of_two_kernel_estimates():
    rng = np.random.default_rng(1)
    null, other = rng.normal(size=300), rng.normal(1, 2, size=60)
    classes = [sb.learning.KernelDensity(null, 0.4), sb.learning.KernelDensity(other, 0.3)]
    expected = stats.norm.cdf(np.subtract.outer(other, null) / 0.5).mean()
    assert float(auc(sb.Problem(classes), "x")) == pytest.approx(expected, rel=1e-14)
