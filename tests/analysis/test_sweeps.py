"""The error on a grid: by formula, and point by point on executors."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from distributed import Client
from scipy import stats

import symbolic_bayes as sb

NEAR_ONE = [*np.arange(0.5, 1.5, 0.1), 1, 1 + 2**-52, 1 + 1e-9, 1 - 1e-5]


@pytest.fixture(autouse=True)
def formulas_for_small_grids_too(monkeypatch):
    monkeypatch.setattr("symbolic_bayes.analysis.subjects.FEW_PROBLEMS", 8)


def one_by_one(problem, first, second):
    return np.array(
        [[float(problem.subs({"a": a, "b": b}).error_value(17)) for b in second] for a in first]
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("classes", "first"),
    [
        (["Normal(0, 1)", "Normal(a, b)"], [-40, -1.7, 0, 1e-9, 1.7, 40]),
        (["Gamma(1, 1)", "Gamma(a, b)"], NEAR_ONE),
        (["Exponential(a)", "Exponential(b)"], [1, 1e-9, 1e9]),
        (["Cauchy(0, 1)", "Cauchy(a, b)"], [0, 1, 1e9]),
        (["Beta(a, a)", "Beta(b, b)"], [1, 3]),
        (["Poisson(a)", "Poisson(b)"], [1, 30]),
        (["Binomial(4, 1/4)", "Binomial(4, a*b/2)"], [0, 0.5, 1.25]),
    ],
)
def test_formula_stays_accurate_beside_degenerate_values(classes, first):
    problem = sb.Problem(classes)
    assert sb.sweep(problem, {"a": first, "b": NEAR_ONE}) == pytest.approx(
        one_by_one(problem, first, NEAR_ONE), rel=1e-12, abs=0
    )


@pytest.mark.slow
def test_a_large_grid():
    means, deviations = np.linspace(-30, 30, 1001), np.linspace(0.5, 3, 100)
    errors = sb.sweep(sb.Problem(["Normal(0, s)", "Normal(m, s)"]), {"s": deviations, "m": means})
    assert errors == pytest.approx(
        stats.norm.sf(np.abs(means) / deviations[:, None] / 2), rel=1e-11, abs=0
    )


def dask_executor():
    return Client(n_workers=1, threads_per_worker=2, dashboard_address=None, host="127.0.0.1")


@pytest.mark.slow
@pytest.mark.parametrize(
    "pool",
    [
        ThreadPoolExecutor,
        lambda: ProcessPoolExecutor(2, multiprocessing.get_context("spawn")),
        dask_executor,
    ],
)
def test_executors(pool):
    problem, first, second = (
        sb.Problem(["Normal(a, 1)", "Logistic(0, b)"]),
        [0, 1, 2],
        [0.5, 1, 2, 3],
    )
    with pool() as running:
        executor = running.get_executor() if isinstance(running, Client) else running
        errors = sb.sweep(problem, {"a": first, "b": second}, executor)
    assert errors == pytest.approx(one_by_one(problem, first, second), rel=1e-14)


def test_values_from_a_generator():
    errors = sb.sweep(
        sb.Problem(["Normal(0, 1)", "Normal(a, 1)"]), {"a": (2 * k for k in range(2))}
    )
    assert errors == pytest.approx([0.5, 0.158655253931457])


def test_other_things_than_problems_and_pools():
    with pytest.raises(sb.InvalidInput, match="takes a Problem"):
        sb.sweep(["Normal(0, 1)", "Normal(a, 1)"], {"a": [1]})
    with pytest.raises(sb.InvalidInput, match="must be a pool"):
        sb.sweep(sb.Problem(["Normal(0, 1)", "Normal(a, 1)"]), {"a": [1]}, executor=4)


@pytest.mark.parametrize(
    "values",
    [
        {"a": [0]},
        {"a": range(9), "b": [1, -1]},
        {"a": [np.nan] * 9, "b": [1]},
        [1],
        {"a": [0, [1]], "b": 1},
    ],
)
def test_refusals(values):
    with pytest.raises(sb.InvalidInput):
        sb.sweep(sb.Problem(["Normal(0, 1)", "Normal(a, b)"]), values)


@pytest.mark.parametrize("count", [3, 30])
def test_the_risk(count):
    means = np.linspace(0.5, 4, count)
    cut = means / 2 - np.log(5) / means
    problem = sb.Problem(["Normal(0, 1)", "Normal(m, 1)"], loss=[[0, 1], [5, 0]])
    expected = (stats.norm.sf(cut) + 5 * stats.norm.cdf(cut - means)) / 2
    assert sb.sweep(problem, {"m": means}, of="risk") == pytest.approx(expected, rel=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize(("of", "factor"), [("error", 1), ("risk", 3)])
def test_a_problem_without_digits_is_estimated_and_says_so(of, factor):
    noise, moved = (sb.Independent([sb.Logistic(shift, 1)] * 4) for shift in (0, "m"))
    problem = sb.Problem([noise, sb.Mixture([noise, moved])], loss=[[0, 3], [3, 0]])
    points = np.random.default_rng(0).logistic(size=(200_000, 4))
    ratio = (stats.logistic.logpdf(points, 1) - stats.logistic.logpdf(points)).sum(axis=1)
    with pytest.warns(UserWarning, match="estimates by simulation"):
        (found,) = sb.sweep(problem, {"m": [1]}, of=of)
    assert found / factor == pytest.approx(np.mean(ratio > 0) / 2 + 1 / 4, abs=5e-3)


def test_values_that_break_an_assumption_are_refused():
    problem = sb.Problem(["Normal(a, 1)", "Normal(b, 1)"], assume="a < b")
    with pytest.raises(sb.InvalidInput, match="assumption"):
        sb.sweep(problem, {"a": range(5), "b": range(3, 8)})


def test_axes_follow_the_names_and_not_their_order():
    problem = sb.Problem(["Normal(0, b)", "Normal(a, b)"])
    errors = sb.sweep(problem, pd.Series({"b": [1, 2], "a": [4]}))
    assert errors == pytest.approx(stats.norm.sf([[2], [1]]))


def test_a_table_could_mean_rows_or_a_grid():
    problem = sb.Problem(["Normal(0, s)", "Normal(m, 1)"])
    with pytest.raises(sb.InvalidInput, match="not the rows of a table"):
        sb.sweep(problem, pd.DataFrame({"m": [1, 2], "s": [1, 2]}))


def test_a_formula_that_holds_an_integral_is_solved_point_by_point():
    means = [["a" if i == j else 0 for j in range(4)] for i in range(4)]
    problem = sb.Problem([sb.MultivariateNormal(mean, np.eye(4)) for mean in means])
    found = sb.sweep(problem, {"a": [1, 1.5, 2]})
    assert found[-1] == pytest.approx(float(problem.subs("a", 2).error_value()))
