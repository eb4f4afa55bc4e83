"""Least squares weighted by known standard deviations, against SciPy and the textbook."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from sympy import Rational

from symbolic_bayes import InvalidInput
from symbolic_bayes.regression import fit

DATA = {
    "x": np.arange(1.0, 7),
    "y": np.array([6.1, 3.6, 2.3, 1.3, 0.9, 0.4]),
    "s": np.array([0.5, 0.3, 0.1, 0.1, 0.2, 0.05]),
}
MODELS = {
    "a + b*x": lambda x, a, b: a + b * x,
    "a + b*log(x)": lambda x, a, b: a + b * np.log(x),
    "a*exp(-b*x)": lambda x, a, b: a * np.exp(-b * x),
}


@pytest.mark.slow
@pytest.mark.parametrize("sigma", ["s", DATA["s"], list(DATA["s"]), "sqrt(s^2)"], ids=type)
@pytest.mark.parametrize("model", MODELS)
def test_estimates_and_covariance_are_curve_fits(model, sigma):
    values, covariance = optimize.curve_fit(
        MODELS[model], DATA["x"], DATA["y"], [10, 0.5], DATA["s"], True, xtol=1e-14, ftol=1e-14
    )
    found = fit(model, DATA, sigma=sigma)
    assert np.array(list(found.parameters.values()), float) == pytest.approx(values, rel=1e-6)
    assert np.array(found.covariance, float) == pytest.approx(covariance, rel=1e-5)
    errors = np.array(list(found.standard_errors.values()), float)
    assert errors**2 == pytest.approx(np.diag(covariance), rel=1e-5)


def test_the_weighted_mean_is_exact():
    found = fit("m", {"y": [10, 15], "s": [1, 2]}, sigma="s")
    assert (found.parameters["m"], found.covariance[0], found.rss) == (11, Rational(4, 5), 5)


@pytest.mark.parametrize("model", MODELS)
def test_statistics(model):
    found, weights = fit(model, DATA, sigma="s"), DATA["s"] ** -2
    chi_squared = weights @ found.residuals**2
    total = weights @ (DATA["y"] - np.average(DATA["y"], weights=weights)) ** 2
    z = float(found.t_values["b"])
    assert float(found.goodness_of_fit) == pytest.approx(stats.chi2.sf(chi_squared, 4))
    assert float(found.r_squared) == pytest.approx(1 - chi_squared / total)
    assert float(found.p_values["b"]) == pytest.approx(2 * stats.norm.sf(abs(z)), rel=1e-8, abs=0)


def test_as_many_rows_as_parameters_still_give_errors():
    found = fit("a + b*x", {"x": [0, 1], "y": [1, 3]}, sigma=0.5)
    assert found.confidence_intervals()["a"] == pytest.approx(stats.norm.interval(0.95, 1, 0.5))


@pytest.mark.parametrize(("rows", "solver"), [(30_000, "auto"), (50, "genetic")])
def test_the_other_solvers_are_weighted_too(rows, solver):
    rng = np.random.default_rng(0)
    x, s = rng.random(rows), rng.uniform(0.1, 2, rows)
    y = 1 + 2 * x + rng.normal(0, s)
    found = fit("a*x + b", {"x": x, "y": y}, solver=solver, sigma=s)
    estimates = np.array(list(found.parameters.values()), float)
    assert estimates == pytest.approx(np.polyfit(x, y, 1, w=1 / s), rel=1e-7)


def test_a_prediction_interval_adds_the_new_error_bar():
    found = fit("m", {"y": [10, 15], "s": [1, 2]}, sigma="s")
    expected = stats.norm.interval(0.95, 11, np.sqrt(0.8 + 9))
    assert np.ravel(found.interval({"s": 3})) == pytest.approx(expected)
    line = fit("a + b*x", DATA, sigma="s")
    assert line.interval({"x": 2, "s": 3}) == line.interval(2, sigma=3)
    with pytest.raises(InvalidInput, match="give sigma="):
        line.interval({"x": 2})


def test_it_prints_the_chi_squared():
    assert "chi^2(1) = 5, p = 0.0253" in repr(fit("m", {"y": [10, 15], "s": [1, 2]}, sigma="s"))


@pytest.mark.parametrize(
    ("sigma", "message"),
    [
        ("t", "sigma uses t"),
        ("a*s", "sigma uses a"),
        (0, "must be positive"),
        ([1, 1, 1, -1, 1, 1], "-1 in row 3"),
        ([1, 1], "2 values for 6 rows"),
        ([1, 1, None, 1, 1, 1], "missing"),
        (pd.Series(DATA["s"])[::-1], "two orders"),
    ],
)
def test_refusals(sigma, message):
    with pytest.raises(InvalidInput, match=message):
        fit("a + b*x", pd.DataFrame(DATA), sigma=sigma)
