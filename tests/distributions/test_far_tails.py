"""Tails and quantiles keep their digits far out, whatever other points are in the array."""

import mpmath
import numpy as np
import pytest
import sympy

import symbolic_bayes as sb

TINY = sympy.Rational(1, 10**200)


@pytest.mark.parametrize(
    "tail",
    [
        lambda: sb.Exponential(1).cdf(TINY),
        lambda: sb.Exponential(1).cdf("t").subs("t", TINY),
        lambda: sb.Weibull(1, 200).cdf(0.1),
        lambda: sb.Gumbel(1, 0).sf(200 * sympy.log(10)),
    ],
    ids=["exponential", "substituted", "weibull", "gumbel"],
)
def test_one_less_an_exponential_near_1(tail):
    assert float(tail()) == pytest.approx(1e-200, rel=1e-15, abs=0)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (lambda: sb.Exponential(2).quantile(TINY), 5e-201),
        (lambda: sb.Rayleigh(1).quantile(TINY), 2**0.5 * 1e-100),
        (lambda: sb.Logistic(0, 1).quantile(sympy.S.Half + TINY), 4e-200),
        (lambda: sb.Gumbel(1, 0).quantile(1 - TINY), 200 * np.log(10)),
        (lambda: sb.Binomial(5, TINY).logpdf(0), -5e-200),
        (lambda: sb.Density("piecewise(x > 0, 2*exp(-x) - 2*exp(-2*x))").pdf(TINY), 2e-200),
    ],
    ids=["exponential", "rayleigh", "logistic", "gumbel", "logpdf", "pdf"],
)
def test_a_quantile_or_a_density_that_cancels(value, expected):
    assert float(value()) == pytest.approx(expected, rel=1e-15, abs=0)


def test_a_peak_at_the_end_of_a_wide_cell():
    gaps = np.array([10**7, 530, *range(200, 0, -10)])
    points = [float(f"{10**6 - gap}e-7") for gap in gaps]
    expected = np.exp(-gaps.astype(float)) / 2
    assert sb.Laplace(0.1, 1e-7).cdf(points) == pytest.approx(expected, rel=1e-11, abs=0)


@pytest.mark.slow
def test_cells_whose_density_underflows():
    points = -(10.0 ** np.arange(10, 300, 14))
    assert sb.Cauchy(0, 1).cdf(points) == pytest.approx(-1 / (np.pi * points), rel=1e-12, abs=0)


def test_quantiles_of_a_heavy_tail():
    p = np.array([1e-200, 1e-100, 1e-20])
    assert sb.Cauchy(0, 1).quantile(p) == pytest.approx(-1 / (np.pi * p), rel=1e-12)


def test_a_gamma_tail_far_above_a_large_shape():
    shape, z = sympy.symbols("shape z", positive=True)
    tail = sympy.lambdify([shape, z], sb.GammaQ(shape, z))
    with mpmath.workdps(30):
        expected = mpmath.gammainc(2514, mpmath.mpf("3551.9784952550117"), regularized=True)
    (found,) = tail(2514, np.array([3551.9784952550117]))
    assert found == pytest.approx(float(expected), rel=1e-12, abs=0)


def test_an_array_of_quantiles_finds_the_middle_of_a_flat_valley():
    law = sb.Mixture([sb.Normal(0, 1), sb.Normal(30, 1)])
    assert law.quantile([0.25, 0.5]) == pytest.approx([0, 15], abs=1e-12)
