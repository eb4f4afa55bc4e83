"""Fourier sums of scattered masses, and windowed sums of slow series."""

import numpy as np
import pytest

from symbolic_bayes._numerics.fourier import fourier_sums, windowed_sum


def test_the_first_half_of_the_sums_is_right_to_rounding():
    rng = np.random.default_rng(0)
    places, masses = 30 * rng.normal(size=200), rng.dirichlet(np.ones(200))
    exact = np.exp(1j * np.outer(0.1 * np.arange(50), places)) @ masses
    assert np.abs(fourier_sums(places, masses, 0.1, 100)[:50] - exact).max() < 1e-14


def test_an_oscillating_series():
    k = np.arange(1, 1000)
    assert windowed_sum(np.exp(1j * k) / k)[0] == pytest.approx(-np.log(2 * np.sin(0.5)), 1e-12)


def test_a_series_that_does_not_oscillate():
    k = np.arange(1, 20_000)
    assert windowed_sum(1 / k**2 + 0j)[0] == pytest.approx(np.pi**2 / 6, 1e-11)


@pytest.mark.parametrize("angle", [1e-9, 1e-7, 1e-5, 1e-3])
def test_a_slow_oscillation_is_not_extrapolated_away(angle):
    k = np.arange(1, 20_000)
    value, error = windowed_sum(np.exp(1j * angle * k) / k**2)
    assert abs(value - (np.pi**2 / 6 - np.pi * angle / 2 + angle**2 / 4)) <= error
