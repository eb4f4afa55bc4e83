"""Likelihood-ratio tests, ROC curves and bounds on the line, against mpmath and closed forms."""

import random

import mpmath
import numpy as np
import pytest
import sympy
from scipy import optimize, stats
from sympy import Interval, Rational, exp, sqrt

import symbolic_bayes as sb
from symbolic_bayes import detection, learning
from tests.oracles.digits import assert_all_digits, assert_digits
from tests.oracles.sorted_ratios import check_detection, random_pair


@pytest.fixture(autouse=True)
def thirty_digits():
    with mpmath.workdps(35):
        yield


def as_float(value):
    return sympy.Float(value, 35)


def test_neyman_pearson_at_a_tiny_size():
    test = detection.neyman_pearson(sb.Problem([sb.Normal(0, 1), sb.Normal(3, 1)]), 1e-20)
    cut = mpmath.findroot(lambda t: mpmath.log(mpmath.ncdf(-t)) + 20 * mpmath.log(10), 9)
    assert_all_digits(
        [*test.boundaries, test.detection], [as_float(cut), as_float(mpmath.ncdf(3 - cut))], 28
    )


@pytest.mark.parametrize(
    ("classes", "density", "tail"),
    [
        (
            ["Normal(0, 1)", "Normal(2, 1.5)"],
            lambda t: mpmath.npdf(t, 2, 1.5),
            lambda t: mpmath.ncdf(t, 2, 1.5),
        ),
        (
            ["Normal(0, 1)", "Logistic(1, 1)"],
            lambda t: mpmath.sech((t - 1) / 2) ** 2 / 4,
            lambda t: 1 / (1 + mpmath.exp(1 - t)),
        ),
    ],
)
def test_tests_with_two_thresholds(classes, density, tail):
    problem = sb.Problem(classes)
    for test in (detection.neyman_pearson(problem, 0.05), detection.minimax(problem)):
        low, high = (mpmath.mpf(sympy.N(point, 35)) for point in test.boundaries)
        assert_digits(test.false_alarm, as_float(mpmath.ncdf(low) + mpmath.ncdf(-high)), 25)
        assert_digits(test.detection, as_float(tail(low) + 1 - tail(high)), 25)
        for point in (low, high):
            assert_digits(test.threshold, as_float(density(point) / mpmath.npdf(point)), 25)
    assert_digits(test.error, 1 - test.detection, 25)
    assert_digits(
        sb.Problem(classes, [sympy.N(prior, 30) for prior in test.priors]).error, test.error, 25
    )


def test_flat_ratios_are_randomised():
    test = detection.neyman_pearson(sb.Problem([sb.Laplace(0, 1), sb.Laplace(2, 1)]), 0.05)
    assert test.tie_region == Interval(2, sympy.oo)
    assert_all_digits([test.tie_probability, test.detection], [exp(2) / 10, exp(2) / 20], 25)
    test = detection.minimax(sb.Problem([sb.Uniform(0, 1), sb.Uniform(0.5, 1.5)]))
    assert (test.error, test.tie_probability) == (Rational(1, 4), Rational(1, 2))
    assert "with chance 0.5" in repr(test)


@pytest.mark.parametrize("size", [1e-6, 0.05, 0.5, 0.999])
@pytest.mark.parametrize(
    "laws", [(stats.poisson(3), stats.poisson(7)), (stats.binom(20, 0.25), stats.poisson(5))]
)
def test_discrete_classes_against_sorted_ratios(laws, size):
    null, other = (law.pmf(np.arange(80)) for law in laws)
    order = np.argsort(null / other)
    alarms, hits = (np.cumsum([0, *chances[order]]) for chances in (null, other))
    problem = sb.Problem(list(laws))
    assert float(detection.neyman_pearson(problem, size).detection) == pytest.approx(
        np.interp(size, alarms, hits)
    )
    assert float(detection.auc(problem)) == pytest.approx(np.trapezoid(hits, alarms))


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


@pytest.mark.parametrize(
    ("classes", "cuts"),
    [
        (["Normal(0, 1)", "Normal(2, 1.5)"], [-40, 0, 2, 40]),
        (["Gamma(2, 2)", "Gamma(5, 1)"], [0, 5, 200]),
        (["Laplace(0, 1)", "Laplace(2, 1)"], [-90, 0, 2, 90]),
        (["Normal(0, 1)", "Logistic(1, 1)"], [-90, -9, 0, 9, 90]),
    ],
)
def test_bounds(classes, cuts):
    problem = sb.Problem(classes, [0.45, 0.55])
    first, second = (sympy.lambdify(problem.x, problem.discriminant(k), "mpmath") for k in (0, 1))

    def integral(s, power=0):
        return mpmath.quad(
            lambda t: (
                (first(t) - second(t)) ** power * mpmath.exp(s * first(t) + (1 - s) * second(t))
            ),
            cuts,
        )

    assert_digits(detection.bhattacharyya_bound(problem), as_float(integral(0.5)), 20)
    with mpmath.workdps(20):
        best = mpmath.findroot(lambda s: integral(s, 1), (0.05, 0.95), solver="anderson")
    assert_digits(detection.chernoff_bound(problem), as_float(integral(best)), 20)


def test_closed_forms_in_symbols():
    gap, sd = sympy.symbols("gap sd", positive=True)
    problem = sb.Problem([sb.Normal(0, sd), sb.Normal(gap, sd)])
    assert detection.d_prime(problem) == gap / sd
    assert detection.auc(problem) == sb.Phi(gap / (sqrt(2) * sd))
    assert detection.minimax(problem).error == sb.Phi(-gap / (2 * sd))
    assert detection.chernoff_bound(problem) == exp(-(gap**2) / (8 * sd**2)) / 2
    assert_digits(
        detection.neyman_pearson(problem, 1e-6).detection.subs({gap: 6, sd: 2}),
        "0.0397646007075719251595696566",
        25,
    )
    poissons = sb.Problem([sb.Poisson(gap), sb.Poisson(sd)])
    assert_digits(
        detection.bhattacharyya_bound(poissons).subs({gap: 4, sd: 9}), exp(-Rational(1, 2)) / 2, 25
    )


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 5, 19, 37, 42])
def test_random_pairs_against_scipy(seed):
    rng = random.Random(seed)
    check_detection(*random_pair(rng), rng)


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


def test_a_tiny_size_just_below_the_peak_of_the_ratio():
    """The alarms shrink onto the peak, where detection/false alarm is the ratio itself."""
    test = detection.neyman_pearson(sb.Problem([sb.StudentT(3), sb.Normal(1, 1)]), 1e-20)
    peak = mpmath.findroot(lambda t: 1 - t + 4 * t / (3 + t * t), 2)
    ratio = mpmath.npdf(peak, 1) * mpmath.pi * (3 + peak**2) ** 2 / (6 * mpmath.sqrt(3))
    assert_digits(test.detection, as_float(ratio / 10**20), 28)


def test_minimax_follows_the_loss():
    classes, loss = [sb.Normal(0, 1), sb.Normal(2, 1)], [[0, 1], [5, 0]]
    test = detection.minimax(sb.Problem(classes, loss=loss))
    cut = mpmath.findroot(lambda t: mpmath.ncdf(-t) - 5 * mpmath.ncdf(t - 2), 0.5)
    assert_all_digits(
        [*test.boundaries, test.risk], [as_float(cut), as_float(mpmath.ncdf(-cut))], 25
    )
    worst = sb.Problem(classes, [sympy.N(prior, 30) for prior in test.priors], loss=loss)
    assert_all_digits([test.risk, test.error], [worst.risk, worst.error], 25)
    assert "greatest risk" in repr(test)


@pytest.mark.parametrize(
    ("loss", "priors", "risks"),
    [
        ([[3, 4], [5, 0]], (1, 0), (3, Rational(5, 2))),
        ([[0, 1], [5, 2]], (0, 1), (Rational(1, 2), 2)),
    ],
)
def test_minimax_where_the_risks_cannot_be_equal(loss, priors, risks):
    test = detection.minimax(sb.Problem([sb.Uniform(0, 2), sb.Uniform(1, 3)], loss=loss))
    assert (test.priors, test.risks, test.risk) == (priors, risks, max(risks))


def test_priors_in_symbols_do_not_hinder_a_test():
    problem = sb.Problem([sb.Normal(0, 1), sb.Normal(0, 2)], ["q", "1 - q"])
    assert_digits(detection.auc(problem), 2 * sympy.atan(2) / sympy.pi, 20)


def test_only_minimax_minds_reject():
    plain, doubtful = (
        sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)], reject=cost) for cost in (None, 0.25)
    )
    for call in (
        detection.auc,
        detection.d_prime,
        detection.chernoff_bound,
        detection.bhattacharyya_bound,
    ):
        assert call(doubtful) == call(plain)
    assert detection.neyman_pearson(doubtful, 0.5).boundaries == (0,)
    with pytest.raises(sb.InvalidInput, match="without reject"):
        detection.minimax(doubtful)


@pytest.mark.parametrize("sd", [0.5, 1, 3])
def test_a_change_of_variance_in_symbols(sd):
    s, size = sympy.symbols("s size")
    test = detection.neyman_pearson(sb.Problem([sb.Normal(0, 1), sb.Normal(0, s)]), size)
    law = stats.chi2(1)
    expected = law.sf(law.isf(0.05) / sd**2) if sd >= 1 else law.cdf(law.ppf(0.05) / sd**2)
    assert float(test.detection.subs({s: sd, size: 0.05})) == pytest.approx(expected, rel=1e-12)
    assert isinstance(test.regions[1].subs({s: sd, size: 0.05}), sympy.Set)


@pytest.mark.parametrize(
    ("classes", "laws", "value"),
    [
        (["Normal(0, 1)", "Normal(a, 1)"], lambda a: (stats.norm(), stats.norm(a)), value)
        for value in (0, 0.5, 3)
    ]
    + [
        (
            ["Exponential(1)", "Exponential(a)"],
            lambda a: (stats.expon(), stats.expon(0, 1 / a)),
            0.2,
        )
    ],
)
@pytest.mark.parametrize("prior", [0.2, 0.5, 0.9])
def test_chernoff_bound_in_symbols(classes, laws, value, prior):
    formula = detection.chernoff_bound(sb.Problem(classes, ["q", "1 - q"]))
    x = np.linspace(max(laws(value)[0].support()[0], -40), 150, 100_001)
    null, other = (np.log(q) + law.logpdf(x) for q, law in zip((prior, 1 - prior), laws(value)))

    def integral(s):
        return np.trapezoid(np.exp(s * null + (1 - s) * other), x)

    least = min(optimize.minimize_scalar(integral, bounds=(0, 1)).fun, prior, 1 - prior)
    assert float(formula.subs({"a": value, "q": prior})) == pytest.approx(least, rel=1e-6)


def test_short_formulas():
    a, q = sympy.symbols("a q")
    lopsided = sb.Problem(["Normal(0, 1)", "Normal(1, 1)"], [0.1, 0.9])
    assert detection.chernoff_bound(lopsided) == Rational(1, 10)
    costly = sb.Problem(["Normal(0, 1)", "Normal(2, 1)"], [q, 1 - q], loss=[[1, 2], [5, 0]])
    assert detection.bhattacharyya_bound(costly) == q + sqrt(5) * sqrt(q) * sqrt(1 - q) / exp(
        Rational(1, 2)
    )
    cubes = detection.bhattacharyya_bound(sb.Problem([sb.Weibull(a, 3), sb.Weibull(q, 3)]))
    assert cubes.subs({a: 1, q: 4}) == Rational(8, 65)
    area = detection.auc(sb.Problem([sb.Uniform(0, 1), sb.Uniform(0, a)]))
    assert (area.subs(a, 2), area.subs(a, 0.25)) == (Rational(3, 4), Rational(7, 8))


def test_one_boundary_is_a_quantile_of_the_null():
    test = detection.neyman_pearson(sb.Problem([sb.Exponential(4.3), sb.Exponential(1.3)]), 0.05)
    assert str((*test.boundaries, test.detection)) == "(10*log(20)/43, 20**(-13/43))"
    assert_digits(test.threshold, Rational(13, 43) * exp(3 * test.boundaries[0]), 25)
    test = detection.neyman_pearson(sb.Problem([sb.Logistic(0, 1), sb.Logistic(1, 1)]), 0.05)
    assert test.boundaries == (sympy.log(19),)


@pytest.mark.parametrize("scales", [(1, 6), (6, 1), (1000, 1001)])
def test_the_area_under_a_high_power(scales):
    small, large = sorted(scale**4 for scale in scales)
    assert detection.auc(sb.Problem([sb.Weibull(scale, 4) for scale in scales])) == Rational(
        large, small + large
    )


def test_chances_of_0_and_1():
    a, q = sympy.symbols("a q")
    counts = sb.Problem([sb.Geometric(a), sb.Geometric(0.25)])
    assert counts.overlap.subs(a, 1) == Rational(1, 4)
    assert detection.d_prime(counts).subs(a, 1) == -2 * sb.PhiInverse(Rational(1, 8))
    coins = sb.Problem([sb.Binomial(10, a), sb.Binomial(10, 0.5)])
    assert detection.bhattacharyya_bound(coins).subs(a, 1) == Rational(1, 64)
    plane = sb.Problem([sb.MultivariateNormal([k, k], np.eye(2)) for k in range(2)], [q, 1 - q])
    assert plane.error.subs(q, 0) == plane.risk.subs(q, 1) == 0
    assert plane.confusion.subs(q, 0) == sympy.Matrix([[0, 1], [0, 1]])


def test_a_thin_region_is_printed():
    test = detection.neyman_pearson(sb.Problem([sb.Normal(0, 2), sb.Normal(1, 1)]), 1e-9)
    assert "decide 1 on Interval.open(1.3333333302" in repr(test)


def test_refusals():
    with pytest.raises(sb.InvalidInput, match="a mistake must cost more"):
        detection.minimax(sb.Problem([sb.Normal(k, 1) for k in range(2)], loss=[[1, 0], [1, 0]]))
    with pytest.raises(sb.InvalidInput, match="two classes, not 3"):
        detection.auc(sb.Problem([sb.Normal(k, 1) for k in range(3)]))
    with pytest.raises(sb.InvalidInput, match="between 0 and 1"):
        detection.neyman_pearson(sb.Problem([sb.Normal(k, 1) for k in range(2)]), 5)


def test_minimax_of_two_cauchys_has_equal_errors():
    test = detection.minimax(sb.Problem([sb.Cauchy(107, 2), sb.Cauchy(0, 3)]))
    assert_digits(test.false_alarm, 1 - test.detection, 20)
