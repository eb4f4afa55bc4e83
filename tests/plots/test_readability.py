"""Costs, cuts, means and legends are drawn where a reader looks for them."""

import numpy as np
import pytest
from scipy import stats

import symbolic_bayes as sb
from tests.plots.test_pictures import drawn, line

N, M, P = sb.Normal, sb.MultivariateNormal, sb.Problem


@pytest.mark.slow
@pytest.mark.parametrize(
    ("problem", "first", "second"),
    [
        (P([N(0, 1), N(2, 1)], [0.9, 0.1], loss=[[0, 1], [20, 0]]), "class 0", "20 × class 1"),
        (P([N(0, 1), N(2, 1)], reject=0.2), "class 0", "0.8 × their sum"),
        (
            P([N(0, 1), N(2, 1), N(4, 1)], loss=[[0, 1, 4], [1, 0, 1], [4, 1, 0]]),
            "4 × class 0",
            "gain of class 1",
        ),
    ],
)
def test_with_costs_two_curves_cross_in_view_at_the_boundary(problem, first, second):
    ax, boundary = drawn(problem), float(problem.boundaries[0])
    ours, theirs = (np.interp(boundary, *line(ax, name)) for name in (first, second))
    assert ours == pytest.approx(theirs, rel=1e-6)
    assert ours < ax.get_ylim()[1]
    assert f"risk {float(problem.risk):.4g}" in ax.get_title()


@pytest.mark.slow
def test_the_cut_of_a_count_is_labelled_where_it_is_drawn():
    label = drawn(P([sb.Poisson(2), sb.Poisson(5)])).texts[-1]
    assert (label.get_position()[0], label.get_text()) == (3.5, "≤ 3  |  ≥ 4")


@pytest.mark.slow
def test_a_plane_in_like_units_has_equal_axes_and_its_means_marked():
    ax = drawn(P([M([3, 6], np.diag([0.5, 2])), M([3, -2], 2 * np.eye(2))]))
    means = [mark.get_xydata()[0].tolist() for mark in ax.lines if mark.get_gid() == "mean"]
    assert means == [[3, 6], [3, -2]]
    assert ax.get_aspect() == 1


@pytest.mark.slow
def test_a_plane_in_unlike_units_is_stretched():
    covariance = np.diag([1, 1e4])
    assert drawn(P([M([0, 0], covariance), M([1, 50], covariance)])).get_aspect() == "auto"


@pytest.mark.slow
def test_the_legend_stands_between_the_axes_and_the_edge_of_the_figure():
    ax = drawn(P({"a long name for noise": N(0, 1), "signal": N(2, 1)}))
    box = ax.get_legend().get_window_extent()
    assert ax.bbox.x1 <= box.x0 < box.x1 <= ax.figure.bbox.x1


@pytest.mark.slow
def test_the_result_of_g_max_is_drawn():
    ax = drawn(sb.g_max(["exp(-x^2/2)", "exp(-(x - 2)^2/2)"]))
    x, heights = line(ax, r"$g_{\max}$")
    assert heights == pytest.approx(np.exp(-np.minimum(x**2, (x - 2) ** 2) / 2))
    assert -5 < x[0] < -3


def test_g_max_with_parameters_asks_for_their_values():
    with pytest.raises(sb.InvalidInput, match="subs"):
        sb.plot(sb.g_max(["exp(-x^2)", "exp(-(x - m)^2)"]))


@pytest.mark.slow
def test_repeated_observations_are_drawn_in_their_statistic():
    x, heights = line(drawn(P([sb.Exponential(2), sb.Exponential(1)]).repeated(5)), "class 1")
    assert heights == pytest.approx(stats.gamma.pdf(x, 5) / 2)


@pytest.mark.slow
def test_a_maximum_in_the_plane_is_drawn_with_its_boundary():
    ax = drawn(sb.g_max(["exp(-x^2 - y^2)", "exp(-(x - 2)^2 - y^2)"]))
    boundary = ax.collections[-1].get_paths()[0].vertices
    assert boundary[:, 0] == pytest.approx(1, abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("with_pole", "other", "peak"),
    [
        (sb.Gamma(0.05, 1), sb.Exponential(1), 1 / 2),
        (sb.Beta(0.01, 0.01), sb.Beta(50, 50), stats.beta(50, 50).pdf(0.5) / 2),
    ],
)
def test_a_pole_that_holds_most_of_the_mass_does_not_flatten_the_other_class(
    with_pole, other, peak
):
    assert peak < drawn(P([with_pole, other])).get_ylim()[1] < 4 * peak
