"""What is drawn is measured against the densities themselves."""

import matplotlib
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from scipy import stats

import symbolic_bayes as sb
from symbolic_bayes import detection, learning
from symbolic_bayes.plots.style import INK

N, M, P = sb.Normal, sb.MultivariateNormal, sb.Problem
PAIR = P({"noise": N(0, 1), "signal": N(2, 1.5)}, [0.3, 0.7])
pytestmark = pytest.mark.filterwarnings("error")


def drawn(result, **options):
    ax = Figure().add_subplot()
    assert sb.plot(result, ax, **options) is ax
    ax.figure.draw_without_rendering()
    return ax


def line(ax, label):
    return next(line for line in ax.lines if line.get_label() == label).get_xydata().T


def shaded(ax):
    fills = [fill for fill in ax.collections if isinstance(fill, PolyCollection)]
    outlines = [path.vertices.T for fill in fills for path in fill.get_paths()]
    return sum(abs(np.trapezoid(y, x)) for x, y in outlines)


def texts(ax):
    return "\n".join(text.get_text() for text in ax.texts)


@pytest.mark.slow
def test_the_curves_are_the_weighted_densities():
    ax = drawn(PAIR)
    (x, noise), (_, signal), (_, top) = (
        line(ax, name) for name in ("noise", "signal", r"$g_{\max}$")
    )
    assert noise == pytest.approx(0.3 * stats.norm.pdf(x)) and signal == pytest.approx(
        0.7 * stats.norm.pdf(x, 2, 1.5)
    )
    assert (top == np.maximum(noise, signal)).all()
    assert (
        "−3.642" in texts(ax) and "0.4419" in texts(ax) and ax.get_title() == "Bayes error 0.2034"
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "problem",
    [
        P([sb.Gamma(2, 2), sb.Gamma(5, 1)]),
        P([sb.Uniform(0, 1), sb.Uniform(0.5, 3), sb.Uniform(4, 5)]),
        P([N(1e9, 1), N(1e9 + 3, 2)]),
        P([N(0, 1e-20), N(2e-20, 1e-20)]),
        P([sb.Mixture([N(k / 10, 0.4) for k in range(-20, 20)]), N(2, 1)]),
        P([N(0, 1), N(2, 1)], reject=0.2),
        P([N(100, 15), N(140, 15)], [0.9, 0.1], loss=[[0, 1], [20, 0]]),
        P([sb.Poisson(1000), sb.Poisson(1020)]),
    ],
)
def test_the_shaded_area_is_the_error(problem):
    assert shaded(drawn(problem)) == pytest.approx(float(problem.error), rel=0.03)


@pytest.mark.slow
@settings(max_examples=8)
@given(st.lists(st.tuples(st.integers(-4, 4), st.integers(1, 3)), min_size=2, max_size=5))
def test_the_shaded_area_is_the_error_of_random_normals(parameters):
    problem = P([N(*pair) for pair in parameters])
    assert shaded(drawn(problem)) == pytest.approx(float(problem.error), abs=2e-3)


@pytest.mark.slow
def test_the_range_suits_the_problem():
    far = drawn(P([N(0, 1), N(2, 1.01)]))
    assert -5 < far.get_xlim()[0] < -3 and "← $x_{1}$ = −200" in texts(far)
    assert drawn(P([sb.Cauchy(0, 1), sb.Cauchy(2, 1)])).get_xlim()[1] < 20
    assert drawn(P([sb.Beta(0.3, 0.3), sb.Beta(0.5, 0.2)])).get_ylim()[1] < 100
    assert drawn(PAIR, xlim=(0, 1), ylim=(0, 2)).axis() == (0, 1, 0, 2)


def test_counts_are_stems_and_the_lost_bars_add_up_to_the_error():
    problem = P([sb.Binomial(6, 0.3), sb.Binomial(6, 0.6)])
    ax = drawn(problem)
    x, heights = line(ax, "class 0")
    assert heights == pytest.approx(stats.binom.pmf(x.round(), 6, 0.3) / 2)
    assert sum(bar.get_height() for bars in ax.containers for bar in bars) == pytest.approx(
        float(problem.error)
    )


@pytest.mark.slow
def test_arcs_lie_where_the_two_best_classes_tie():
    laws = [([0, 0], np.eye(2)), ([3, 0], [[2, 1], [1, 2]]), ([0, 3], np.diag([1, 0.25]))]
    ax = drawn(P([M(*law) for law in laws]))
    points = np.concatenate([arc.get_xydata() for arc in ax.lines if arc.get_color() == INK])
    logs = np.sort([stats.multivariate_normal(*law).logpdf(points) for law in laws], axis=0)
    assert len(points) > 100 and logs[-1] == pytest.approx(logs[-2], abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("problem", "tints"),
    [
        (P([M([0, 0], np.eye(2)), M([2, 1], np.eye(2))], reject=0.2), 3),
        (P([sb.Independent([sb.Exponential(k), N(k, 1)]) for k in (1, 2)]), 2),
        (P([sb.Independent([sb.Poisson(k), N(k, 1)]) for k in (2, 4)]), 2),
        (P([M([0, 0], [[1, 1], [1, 1]]), M([2, 2], np.eye(2))]), 1),
    ],
)
def test_each_region_of_the_plane_has_its_tint(problem, tints):
    areas = [area for area in drawn(problem).collections if area.filled]
    assert len({tuple(area.get_facecolor()[0]) for area in areas}) == tints


@pytest.mark.slow
def test_a_projection_says_so_and_loses_nothing_when_the_covariance_is_shared():
    spread = np.eye(5) + 0.5
    title = drawn(P([M(np.zeros(5), spread), M(np.arange(5) / 2, spread)])).get_title()
    error = stats.norm.cdf(-np.sqrt(np.arange(5) @ np.linalg.solve(spread, np.arange(5))) / 4)
    assert title.startswith("Projection from 5 dimensions") and title.count(f"{error:.4g}") == 2
    others = P([sb.Independent([sb.Exponential(k)] * 3) for k in (1, 2)])
    assert len(drawn(others).collections) == 2


@pytest.mark.slow
@pytest.mark.parametrize("size", [1, 2, 3])
def test_the_samples_of_a_fitted_problem_are_drawn(size):
    labels = np.repeat([0, 1], 15)
    problem = learning.fit(
        np.random.default_rng(0).normal(size=(30, size)) + labels[:, None], labels
    )
    assert [len(dots.get_offsets()) for dots in drawn(problem).collections][-2:] == [15, 15]


@pytest.mark.slow
def test_rocs_and_tests():
    problem = P([N(0, 1), N(2, 1)])
    alpha, power = line(drawn(detection.roc(problem), label="d' = 2"), "d' = 2")
    assert power == pytest.approx(stats.norm.cdf(stats.norm.ppf(alpha) + 2), abs=1e-6)
    miss = stats.norm.cdf(stats.norm.isf(0.05) - 2)
    assert shaded(drawn(detection.neyman_pearson(problem, 0.05))) == pytest.approx(
        0.05 + miss, abs=2e-3
    )
    coin = drawn(detection.neyman_pearson(P([sb.Poisson(3), sb.Poisson(7)]), 0.05))
    assert coin.lines[-1].get_xdata() == pytest.approx([0.05])


@pytest.mark.slow
def test_error_against_parameters():
    problem = P(["Normal(0, s)", "Normal(mu, s)"])
    ax = drawn(problem, over={"mu": [3, "1/2", 2], "s": [1, 2]})
    x, errors = line(ax, "s = 2")
    assert (
        x.tolist() == [0.5, 2, 3]
        and errors == pytest.approx(stats.norm.cdf(-x / 4))
        and ax.get_xlabel() == "μ"
    )
    assert drawn(problem, over={"mu": range(9), "s": range(1, 10)}).get_ylabel() == "s"


def test_users_text_is_not_read_as_mathematics():
    problem = P(
        {"$a^$ \\frac": N(0, 1), "_hidden": N(2, 1)}, variables=[sympy.Symbol("$ per \\kg $")]
    )
    names = [text.get_text().strip() for text in drawn(problem).get_legend().get_texts()]
    assert names[:2] == ["\\$a^\\$ \\frac", "_hidden"]


@pytest.mark.parametrize(
    ("result", "options", "words"),
    [
        (N(0, 1), {}, "but got Normal"),
        (P(["Normal(0, 1)", "Normal(m, 1)"]), {}, "numbers for m"),
        (PAIR, {"xlim": (1, 0)}, "the lower first"),
        (PAIR, {"over": [1, 2]}, "one or two parameters"),
        (PAIR, {"colour": "red"}, "xlim, ylim, over"),
        (PAIR, {"ax": (0, 1)}, "Matplotlib Axes"),
    ],
)
def test_bad_requests_are_refused_and_leave_no_figure(result, options, words):
    before = pyplot.get_fignums()
    with pytest.raises(sb.InvalidInput, match=words):
        sb.plot(result, **options)
    assert pyplot.get_fignums() == before


def test_settings_are_left_as_found():
    pyplot.close(pyplot.figure())
    before = dict(matplotlib.rcParams)
    pyplot.close(sb.plot(PAIR).figure)
    assert dict(matplotlib.rcParams) == before


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"reject": 0.2}, {"model": sb.Laplace}])
@pytest.mark.parametrize("size", [1, 3])
def test_a_fitted_error_is_called_optimistic_beside_the_real_rows(size, options):
    labels = np.repeat([0, 1], 15)
    rows = np.random.default_rng(0).normal(size=(30, size)) + labels[:, None]
    ax = drawn(learning.fit(rows, labels, **options))
    assert "optimistic" in ax.get_title() and len(ax.collections[-1].get_offsets()) == 15


@pytest.mark.slow
@pytest.mark.parametrize(("sd", "label"), [(0.999, "e+434"), (1.001, "e−435")])
def test_a_boundary_beyond_doubles_is_labelled_with_its_value(sd, label):
    assert any(
        label in text.get_text()
        for text in drawn(P([sb.LogNormal(0, 1), sb.LogNormal(1, sd)])).texts
    )


@pytest.mark.slow
def test_many_classes_in_the_plane_get_traced_boundaries():
    problem = P([M([k % 4, k // 4], np.eye(2) * (1 + k / 20)) for k in range(16)])
    edges = [edge for edge in drawn(problem).collections if not edge.filled]
    points = np.concatenate([path.vertices for edge in edges for path in edge.get_paths()])
    chances = np.sort(problem.posterior(points), axis=1)
    assert len(points) > 1000 and chances[:, -1] == pytest.approx(chances[:, -2], rel=0.06)


@pytest.mark.slow
def test_a_test_on_very_many_observations_is_drawn_on_its_roc():
    many = sb.Problem([sb.Logistic(0, 1), sb.Logistic(0.01, 1)]).repeated(100_000)
    assert sb.plot(sb.detection.minimax(many)).get_title().startswith("ROC")


def test_a_formula_is_swept():
    shift = sb.Problem(["Normal(0, 1)", "Normal(m, 1)"]).error
    (curve,) = sb.plot(shift, over={"m": [0, 2]}).lines
    assert curve.get_ydata() == pytest.approx([0.5, 0.158655254])
