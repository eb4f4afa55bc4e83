"""Sweeps and designs of means, of repeated observations, and of errors that are only estimated."""

import numpy as np
import pytest
import sympy
from scipy import stats

import symbolic_bayes as sb
from symbolic_bayes import Normal, Problem

g, t = sympy.symbols("g t", positive=True)
LINK = Problem([Normal(-sympy.sqrt(2 * g), 1), Normal(sympy.sqrt(2 * g), 1)])


def test_the_power_that_a_fading_link_needs():
    mean = LINK.average({g: sb.Exponential(1 / t)})
    assert sb.solve_for(mean, t, error=1e-3) == sympy.Rational(998**2, 1000**2 - 998**2)


@pytest.mark.slow
@pytest.mark.parametrize(
    "law", [sb.Gamma(2, t), pytest.param(sb.LogNormal(sympy.log(t), 1), marks=pytest.mark.slow)]
)
def test_a_mean_that_cannot_be_inverted(law):
    mean = LINK.average({g: law})
    power = sb.solve_for(mean, "t", error=1e-5)
    assert float(mean.subs(t, power.evalf(15))) == pytest.approx(1e-5, rel=1e-9)


@pytest.mark.parametrize("count", [3, 300])
def test_sweep_of_a_mean(count):
    powers = np.geomspace(1, 1e20, count)
    truth = -np.expm1(-np.log1p(1 / powers) / 2) / 2
    found = sb.sweep(LINK.average({g: sb.Exponential(1 / t)}), {t: powers})
    assert found == pytest.approx(truth, rel=1e-12, abs=0)


def test_the_least_number_of_counts():
    problem = Problem([sb.Poisson(1), sb.Poisson(2)]).repeated("n")
    cuts = {n: np.floor(n / np.log(2)) for n in range(1, 99)}
    errors = {n: stats.poisson.sf(k, n) + stats.poisson.cdf(k, 2 * n) for n, k in cuts.items()}
    assert sb.solve_for(problem, "n", error=0.01) == min(n for n in errors if errors[n] <= 0.02)


@pytest.mark.slow
def test_an_error_that_is_only_estimated():
    noises = [Normal(0, 1), sb.Logistic(0, 1), sb.Laplace(0, 1), sb.Gumbel(1, 0)]
    blobs = [
        sb.Mixture([sb.Independent([law + k * g for law in noises]), sb.Independent(noises)])
        for k in range(3)
    ]
    problem = Problem(blobs)
    with pytest.warns(UserWarning, match="g is an estimate") as caught:
        shift = sb.solve_for(problem, g, error=0.5)
    assert caught[0].filename == __file__
    assert problem.subs(g, shift).error_estimate(1e-3).value == pytest.approx(0.5, abs=0.01)


def test_a_target_below_the_limit_of_a_power_is_refused():
    with pytest.raises(sb.InvalidInput, match="no value of a reaches"):
        sb.solve_for(sympy.S.Half + 2 ** -sympy.Symbol("a", positive=True), "a", error=0.3)


def test_a_gamma_tail_is_inverted():
    found = sb.Problem([sb.Gamma(3, 1), sb.Gamma(3, 2)]).evaluate("x > t")
    cut = sb.solve_for(found.sensitivity, "t", error=0.9)
    assert cut == 2 * sb.GammaQInverse(3, sympy.Rational(9, 10))
