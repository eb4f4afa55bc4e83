"""Sentences, tables and pictures at the edges of their usual cases."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import symbolic_bayes as sb


def words(result):
    return " ".join(str(sb.explain(result)).split())


def test_the_threshold_is_not_the_ratio_at_a_jump():
    test = sb.detection.neyman_pearson(sb.Problem(["Uniform(0, 1)", "Exponential(1)"]), "a")
    assert "k = L(x₁) = exp(-x₁) = exp(-a)" in words(test)


def test_a_case_with_no_tie_is_not_randomised():
    test = sb.detection.neyman_pearson(sb.Problem(["Exponential(1)", "Uniform(0, 2)"]), "a")
    assert "at random" not in words(test)


def test_the_total_sum_of_squares_is_of_the_response_less_its_known_part():
    x, y = np.array([1, 2, 3, 4, 6]), np.array([1, 3, 4, 9, 11])
    text = words(sb.regression.fit("5*x + a + b*x**2", {"x": x, "y": y}))
    assert f"that of y - 5*x about its mean. RSS ≈ 8.066513 TSS = {5 * np.var(y - 5 * x):g}" in text


@pytest.mark.slow
def test_a_tiny_overlap_keeps_its_digits():
    means, variances = [[0, 0, 0], [20, 0, 1], [0, 25, 0]], [[1, 1, 1], [1, 2, 1], [2, 1, 3]]
    problem = sb.Problem([sb.MultivariateNormal(m, np.diag(v)) for m, v in zip(means, variances)])
    # The other two overlaps are below 1e-35, so this one is the error.
    assert f"0 and 1 {float(problem.error_value(8)):.6g}" in words(problem)


def test_a_class_of_prior_0_may_share_the_subspace():
    laws = [sb.MultivariateNormal([m, 0], np.eye(2)) for m in (0, 1)]
    assert "no other whose prior is positive" in words(sb.Problem(laws, [1, 0]))


def test_a_negative_risk_is_in_view():
    problem = sb.Problem(["Normal(0, 1)", "Normal(m, 1)"], loss=[[-1, 1], [1, -1]])
    ax = sb.plot(problem, Figure().add_subplot(), over={"m": [1, 2, 3]}, of="risk")
    low, high = ax.get_ylim()
    assert all(low < risk < high for risk in ax.lines[0].get_ydata())


@pytest.mark.slow
def test_an_overlap_below_the_doubles_keeps_its_digits():
    means, variances = [[0, 0, 0], [90, 0, 1], [0, 120, 0]], [[1, 1, 1], [1, 2, 1], [2, 1, 3]]
    problem = sb.Problem([sb.MultivariateNormal(m, np.diag(v)) for m, v in zip(means, variances)])
    assert f"0 and 1 {problem.error_value(6)!s}" in words(problem)
