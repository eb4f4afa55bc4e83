"""Kernel problems, against SciPy and against the general solver on the same mixtures."""

import pickle

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import symbolic_bayes as sb
from symbolic_bayes import detection
from symbolic_bayes._numerics import arb, precision
from symbolic_bayes._roots.kde.roots import KernelCrossings
from symbolic_bayes.learning import KernelDensity, fit
from tests.oracles.digits import assert_all_digits, assert_digits

POINTS = st.lists(st.integers(-40, 40).map(lambda k: k / 4), min_size=1, max_size=5)
WIDTHS = st.sampled_from([0.1, 0.5, 0.51, 2])
NOISE = np.random.default_rng(0).normal(size=200)
HALVES = [0] * 200 + [1] * 200


def mixture(points, width):
    return sb.Mixture([sb.Normal(point, width) for point in points])


@pytest.mark.slow
@given(POINTS, WIDTHS, POINTS, WIDTHS, st.sampled_from([0.5, 0.1]))
def test_the_general_solver_agrees(first, h1, second, h2, prior):
    fast, general = (
        sb.Problem([kind(first, h1), kind(second, h2)], [prior, 1 - prior])
        for kind in (KernelDensity, mixture)
    )
    assert fast.winners == general.winners
    assert_all_digits(fast.boundaries, general.boundaries, 20)
    assert_digits(fast.error, general.error_value(25), 20)


@pytest.mark.slow
@pytest.mark.parametrize("bandwidth", [None, 0.02])
def test_every_crossing_on_a_fine_grid_is_found(bandwidth):
    rng = np.random.default_rng(1)
    parts = rng.gamma(2, 2, 300), rng.gamma(5, 1, 300)
    problem = fit(
        np.concatenate(parts),
        [0] * 300 + [1] * 300,
        "kde",
        **{"bandwidth": bandwidth} if bandwidth else {},
    )
    assert isinstance(
        problem.solution.partition.envelope.crossings[0].equation.rule, KernelCrossings
    )
    grid = np.linspace(-3, 25, 28_001)
    logs = [
        stats.gaussian_kde(x, bandwidth and bandwidth / x.std(ddof=1)).logpdf(grid) for x in parts
    ]
    assert (problem.classify(grid) == (logs[1] > logs[0])).all()
    assert problem.posterior(grid[::9])[:, 0] == pytest.approx(
        np.exp(logs[0] - np.logaddexp(*logs))[::9], abs=1e-8
    )
    assert float(problem.error) == pytest.approx(np.exp(np.minimum(*logs)).sum() / 2000, rel=1e-4)


@pytest.mark.parametrize(
    "other, count",
    [
        (NOISE, 0),
        (NOISE + 1, 1),
        (NOISE * 1.000001 + 1, 2),
        (NOISE + 1e7, 1),
        (np.append(NOISE[1:], 1e9), 2),
    ],
    ids=["the same", "shifted", "nearly one width", "far apart", "an outlier"],
)
def test_hard_shapes(other, count):
    problem = fit(np.concatenate([NOISE, other]), HALVES, "kde")
    assert len([point for point in problem.boundaries if abs(float(point)) < 1e12]) == count
    for point in problem.boundaries:
        assert_digits(problem.posterior(point)[0], "0.5", 12)
    assert 0 < problem.error_value() <= 0.5


def test_exact_roots():
    assert fit([1, 2, 3, 5, 6, 7], list("aaabbb"), "kde").boundaries == (4,)
    assert fit([-1, -2, -3, 1, 2, 3], list("aaabbb"), "kde").boundaries == (0,)


def test_with_other_classes_and_costs():
    points = [0, 0.5, 0.5, 3]
    for others, costs in (([sb.Normal(1, 2)], {}), ([KernelDensity([1, 4], 0.7)], {"reject": 0.3})):
        fast, general = (
            sb.Problem([kind(points, 0.6), *others], **costs) for kind in (KernelDensity, mixture)
        )
        assert_digits(fast.risk, general.risk, 20)


@pytest.mark.slow
def test_formulas():
    problem = fit(np.concatenate([NOISE[:15], 2 * NOISE[15:30]]), ["a_1"] * 15 + ["b"] * 15, "kde")
    assert_digits(problem.error_by_quadrature(10), problem.error, 9)
    assert_digits(problem.error.doit(), problem.error, 12)
    assert_digits(problem.g_max.doit().subs(problem.x, 1), problem.g_max.subs(problem.x, 1), 20)
    assert sympy.lambdify(problem.x, problem.g_max)(np.ones(2)) == pytest.approx(
        float(problem.g_max.subs(problem.x, 1))
    )
    assert pickle.loads(pickle.dumps(problem.g_max)) == pickle.loads(pickle.dumps(problem)).g_max
    assert problem.posterior([-1e4, 1e4]).tolist() == [[0, 1], [0, 1]]


def test_weights_beyond_doubles():
    loss = [[0, sympy.Integer(10) ** 400], [1, 0]]
    fast, general = (
        sb.Problem([kind([0, 1], 1), kind([2, 5], 1)], loss=loss)
        for kind in (KernelDensity, mixture)
    )
    assert_all_digits(fast.boundaries, general.boundaries, 20)


@pytest.mark.parametrize("order", [1, 2, 3])
def test_slopes(order):
    x = sympy.Symbol("x")
    slope, truth = (
        kind([0, 1, 1], 0.5).density(x).diff(x, order) for kind in (KernelDensity, mixture)
    )
    assert str(slope) == "kde[f]" + "'" * order + "(x)"
    for form in (slope, slope.doit(), pickle.loads(pickle.dumps(slope))):
        assert_digits(form.subs(x, 2), truth.subs(x, 2), 20)
    assert sympy.lambdify(x, slope)(NOISE) == pytest.approx(sympy.lambdify(x, truth)(NOISE))


@pytest.mark.slow
@pytest.mark.parametrize("bits", [64, 128, 250, 400])
@pytest.mark.parametrize("x", [-30, -4.5, -2.9, 0, 0.123, 3.3, 12])
def test_the_balls_hold_the_sums_of_mpmath(bits, x):
    points = np.concatenate([NOISE, NOISE[:50].round(1)])
    kernels = KernelDensity(points, 0.3).kernels
    with precision(30):
        kernels.height(arb(x))  # what it keeps must not limit the digits of later calls
    with precision(bits):
        at, end = arb(str(x)), arb.pos_inf()
        balls = (
            kernels.height(at),
            kernels.mass(-end, at),
            kernels.mass(at, end),
            kernels.mass(at, at + 1),
        )
    with mpmath.workprec(700), precision(700):
        h = mpmath.mpf("0.3")
        gaps = [(mpmath.mpf(str(x)) - mpmath.mpf(str(point))) / h for point in points]
        side = 1 if x < 0 else -1
        formulas = (
            lambda z: mpmath.npdf(z) / h,
            mpmath.ncdf,
            lambda z: mpmath.ncdf(-z),
            lambda z: side * (mpmath.ncdf(side * (z + 1 / h)) - mpmath.ncdf(side * z)),
        )
        for ball, formula in zip(balls, formulas):
            truth = arb(str(mpmath.fsum(map(formula, gaps)) / len(gaps)))
            assert ball.overlaps(truth * arb(1, 1e-190)) and ball.rel_accuracy_bits() > bits - 24


def test_area_under_the_roc():
    x = np.linspace(-20, 20, 200_001)
    null = np.diff(stats.norm.cdf(x) + stats.norm.cdf(x - 1)).clip(0) / 2
    other = np.diff(stats.norm(1, 2).cdf(x)).clip(0)
    order = np.argsort(np.arctan2(null, other))
    area = np.trapezoid(np.r_[0, other[order].cumsum()], np.r_[0, null[order].cumsum()])
    found = detection.auc(sb.Problem([KernelDensity([0, 1], 1), sb.Normal(1, 2)]))
    assert float(found) == pytest.approx(area, abs=1e-9)


def test_in_the_plane():
    rng = np.random.default_rng(2)
    parts = rng.normal(size=(40, 2)), rng.normal(1, 2, (60, 2))
    problem, points = fit(np.vstack(parts), [0] * 40 + [1] * 60, "kde"), rng.normal(size=(50, 2))
    heights = np.array([len(part) * stats.gaussian_kde(part.T)(points.T) for part in parts])
    assert problem.posterior(points) == pytest.approx((heights / heights.sum(axis=0)).T)
    assert "standard error" in repr(problem)


@pytest.mark.slow
def test_estimates_on_the_logit_scale_cross_where_they_do_on_the_line():
    x = sympy.Symbol("x", real=True)
    logit = sympy.log(x / (1 - x))
    classes = [
        sb.Density(KernelDensity(points, 1).density(logit) / (x * (1 - x)), support=(0, 1))
        for points in ([-1, 0], [1, 2])
    ]
    (boundary,) = sb.Problem(classes).boundaries
    assert float(boundary) == pytest.approx(stats.logistic.cdf(0.5), rel=1e-14)
