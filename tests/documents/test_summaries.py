"""What each kind of problem prints as."""

import numpy as np
import pytest
import sympy
from scipy import stats

import symbolic_bayes as sb

MANY = 20_000  # observations; too many to list as coordinates


def lines_of(result):
    return [line.strip() for line in repr(result).splitlines()]


def printed_error(problem):
    line = next(line for line in lines_of(problem) if line.startswith("error ≈ "))
    return float(line.removeprefix("error ≈ "))


def test_each_case_has_its_condition_winners_boundary_and_error():
    lines = lines_of(sb.Problem(["Normal(0, 1)", "Normal(m, 1)"]))
    start = next(k for k, line in enumerate(lines) if line.endswith(": m > 0"))
    assert lines[start + 1 : start + 4] == [
        "winners, left to right: 0, 1",
        "x₁ = m/2",
        "error = Phi(-m/2)",
    ]


def test_a_risk_in_symbols_is_pointed_to():
    problem = sb.Problem(["Normal(0, 1)", "Normal(m, 1)"], loss=[[0, 2], [1, 0]], assume="m > 0")
    assert lines_of(problem)[-1] == "The expected loss is in .risk."


def test_observations_in_symbols_show_their_statistic():
    problem = sb.Problem(["Normal(0, 1)", "Normal(2, 1)"]).repeated("n")
    assert lines_of(problem)[-4:] == [
        "statistic: T = Sum(x[i], (i, 1, n))/n",
        "winners, left to right: 0, 1",
        "T₁ = 1",
        "error = Phi(-sqrt(n))",
    ]


def test_many_observations_show_the_error_of_their_statistic():
    problem = sb.Problem(["Normal(0, 1)", "Normal(0.01, 1)"]).repeated(MANY)
    assert printed_error(problem) == pytest.approx(stats.norm.sf(MANY**0.5 / 200), rel=1e-13)


def test_many_observations_with_no_statistic_show_the_inverted_error():
    problem = sb.Problem(["Logistic(0, 1)", "Logistic(0.01, 1)"]).repeated(MANY)
    normal_limit = stats.norm.sf((MANY / 3) ** 0.5 / 200)
    assert printed_error(problem) == pytest.approx(normal_limit, rel=1e-4)


def test_observations_in_symbols_with_no_statistic_say_so():
    problem = sb.Problem(["Logistic(0, 1)", "Logistic(1, 1)"]).repeated("n")
    assert lines_of(problem)[-1].startswith("No sufficient statistic has a known law")


def test_symbols_in_the_plane_show_the_error():
    problem = sb.Problem(
        [sb.MultivariateNormal([m, 0], [[1, 0], [0, 1]]) for m in (0, "d")], assume="d > 0"
    )
    assert lines_of(problem)[-1] == "error = Phi(-d/2)"


def test_a_named_error_prints_its_definitions():
    named = sb.Problem(["Gamma(k, a)", "Gamma(k, b)"], assume="a > b").named_error
    assert lines_of(named)[1:] == ["where", "x₁ = a*b*k*log(a/b)/(a - b)"]


def test_a_matrix_stays_within_its_row_of_the_table():
    mean, covariance = sympy.MatrixSymbol("m", 2, 1), sympy.Matrix([[2, 1], [1, 2]])
    problem = sb.Problem([sb.MultivariateNormal(side * mean, covariance) for side in (1, -1)])
    assert lines_of(problem)[2].endswith("covariance=Matrix([[2, 1], [1, 2]]))")


def test_a_simulated_error_in_a_statistic_is_shown_as_an_estimate():
    means = np.random.default_rng(0).integers(-9, 10, (12, 6)) / 1000
    problem = sb.Problem([sb.MultivariateNormal(mean, np.eye(6)) for mean in means])
    assert lines_of(problem.repeated(MANY))[-1].endswith("from error_estimate")


@pytest.mark.parametrize(("size", "end"), [(12, "0]"), (13, "0, ...]"), (20, "0, ...]")])
def test_a_long_mean_ends_in_dots(size, end):
    law = sb.MultivariateNormal(np.zeros(size), np.eye(size))
    assert f"mean=[{'0, ' * 11}{end}" in repr(sb.Problem([law, law]))
