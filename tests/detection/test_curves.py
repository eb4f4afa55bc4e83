"""The ROC of the likelihood ratio and its area, against closed forms and mpmath."""

import mpmath
import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Rational, exp, sqrt

import symbolic_bayes as sb
from symbolic_bayes import detection, learning
from tests.detection.conftest import as_float
from tests.oracles.digits import assert_digits

pytestmark = pytest.mark.usefixtures("thirty_digits")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("classes", "area"),
    [
        (["Normal(0, 1)", "Normal(3, 1)"], sb.Phi(3 / sqrt(2))),
        (["Normal(0, 1)", "Normal(0, 2)"], 2 * sympy.atan(2) / sympy.pi),
        (["Exponential(1)", "Exponential(2)"], Rational(2, 3)),
        (["Laplace(0, 1)", "Laplace(2, 1)"], 1 - exp(-2)),
        (["Uniform(0, 1)", "Uniform(0.5, 1.5)"], Rational(7, 8)),
        (["Rayleigh(1)", "Rice(2, 1)"], 1 - exp(-1) / 2),
    ],
)
def test_area_under_the_curve(classes, area):
    assert_digits(detection.auc(sb.Problem(classes)), area, 20)


@pytest.mark.slow
@pytest.mark.parametrize(
    "classes",
    [
        ["Gamma(2, 2)", "Gamma(5, 1)"],
        ["Laplace(0, 1)", "Laplace(2, 1)"],
        ["Poisson(3)", "Poisson(7)"],
        ["Beta(1, 3)", "Cauchy(0, 3)"],
    ],
)
def test_roc_points_enclose_the_area(classes):
    curve = detection.roc(problem := sb.Problem(classes))
    assert np.trapezoid(curve.detection, curve.false_alarm) == pytest.approx(
        float(detection.auc(problem)), abs=1e-4
    )


@pytest.mark.slow
def test_area_with_singular_densities():
    """The ratio x**(1/4)*exp(-x/2) takes each level at two points, whose quotient is exp(s)."""
    laws = (mpmath.mpf(1) / 20, 2), (mpmath.mpf(3) / 10, 1)

    def between(s, shape, scale):
        low = s / mpmath.expm1(s) / 2 / scale
        below = (
            mpmath.gammainc(shape, 0, end, regularized=True) for end in (low * mpmath.exp(s), low)
        )
        return next(below) - next(below)

    def rise(s):
        return between(s, *laws[0]) * mpmath.diff(lambda u: between(u, *laws[1]), s)

    with mpmath.workdps(22):
        area = 1 - mpmath.quad(rise, [0, 2, 8, 30, 90, 200], method="gauss-legendre")
    assert_digits(
        detection.auc(sb.Problem(["Gamma(0.05, 2)", "Gamma(0.3, 1)"])), as_float(area), 20
    )


@pytest.mark.slow
def test_area_for_kernel_densities():
    rng = np.random.default_rng(0)
    samples = rng.normal(0, 1, 30).round(2), rng.normal(1.5, 1.4, 30).round(2)
    problem = learning.fit(np.concatenate(samples)[:, None], [0] * 30 + [1] * 30, model="kde")
    x = np.linspace(-8, 12, 40001)[:, None]
    null, other = (
        stats.norm.pdf(x, points, float(law.bandwidth)).mean(axis=1) / 2000
        for points, law in zip(samples, problem.classes)
    )
    order = np.argsort(np.arctan2(null, other))
    area = np.trapezoid(np.r_[0, other[order].cumsum()], np.r_[0, null[order].cumsum()])
    assert float(detection.auc(problem)) == pytest.approx(area, abs=1e-7)


@pytest.mark.parametrize("scales", [(1, 6), (6, 1), (1000, 1001)])
def test_the_area_under_a_high_power(scales):
    small, large = sorted(scale**4 for scale in scales)
    assert detection.auc(sb.Problem([sb.Weibull(scale, 4) for scale in scales])) == Rational(
        large, small + large
    )


def test_auc_of_two_mixtures():
    means = [(-2, 0, 3), (-1, 1, 2.5)]
    classes = [sb.Mixture([sb.Normal(m, 0.75) for m in own], ["1/3"] * 3) for own in means]
    grid = np.linspace(-9, 10, 200_001)
    null, other = (sum(np.exp(-((grid - m) ** 2) / 1.125) for m in own) for own in means)
    order = np.argsort(null / other)
    alarms, hits = (np.cumsum(f[order]) / f.sum() for f in (null, other))
    assert_digits(
        detection.auc(sb.Problem(classes)), np.diff(alarms) @ (hits[1:] + hits[:-1]) / 2, 7
    )


@pytest.mark.slow
def test_counts_too_many_to_list_have_nearly_the_normal_curve():
    curve = detection.roc(sb.Problem([sb.Poisson(10**9), sb.Poisson(10**9 + 30_000)]))
    normal = stats.norm.cdf(stats.norm.ppf(curve.false_alarm) + 30_000 / 10**4.5)
    assert curve.detection == pytest.approx(normal, abs=1e-5)


def test_a_polygon_is_written_side_by_side():
    curve = detection.roc(sb.Problem([sb.Binomial(23, 0.55), sb.Binomial(14, 0.1)]))
    sizes = [0.001, 0.3, 0.99]
    found = [float(curve.formula.subs(curve.variable, size)) for size in sizes]
    assert found == pytest.approx(np.interp(sizes, curve.false_alarm, curve.detection), abs=1e-12)
