"""Fourier sums of scattered masses, and windowed sums of slow series."""

import numpy as np
import pytest

from symbolic_bayes._numerics.fourier import (
    MAX_CORRECTION,
    LatticeSums,
    corrections,
    fourier_sums,
    phases,
    windowed_sum,
)


def test_the_first_half_of_the_sums_is_right_to_rounding():
    rng = np.random.default_rng(0)
    places, masses = 30 * rng.normal(size=200), rng.dirichlet(np.ones(200))
    exact = np.exp(1j * np.outer(0.1 * np.arange(50), places)) @ masses
    assert np.abs(fourier_sums(places, masses, 0.1, np.arange(100))[:50] - exact).max() < 1e-14


@pytest.mark.parametrize("count", [5, 200])
@pytest.mark.parametrize("stride", [2, 1000])
def test_sums_at_some_of_the_multiples(count, stride):
    rng = np.random.default_rng(0)
    places, masses = rng.normal(size=count), rng.dirichlet(np.ones(count))
    multiples = stride * np.arange(3, 100)
    exact = np.exp(1j * np.outer(0.01 * multiples[:40], places)) @ masses
    assert fourier_sums(places, masses, 0.01, multiples)[:40] == pytest.approx(exact, abs=1e-12)


ANGLES = np.linspace(0, 2 * np.pi, 4001)


def polynomial(coefficients):
    """Return the real trigonometric polynomial with these coefficients at t = 0, 1, 2, ..."""
    terms = np.exp(1j * np.outer(ANGLES, np.arange(len(coefficients)))) * coefficients
    return 2 * terms.real.sum(axis=1) - coefficients[0].real


@pytest.mark.slow
@pytest.mark.parametrize("reach", [1, 2, 7, 400])
def test_a_sawtooth_lies_between_its_polynomials(reach):
    t = np.arange(reach)
    middle, half_gap = np.array(corrections(t / reach).jump) / reach
    found = polynomial((np.r_[0, 1 / t[1:]] + middle) / 1j)
    assert (np.abs(found - (np.pi - ANGLES)) <= polynomial(half_gap) + 1e-11).all()


@pytest.mark.slow
@pytest.mark.parametrize("reach", [1, 2, 7, 400])
def test_a_kink_lies_between_its_polynomials(reach):
    t = np.arange(reach)
    middle, half_gap = np.array(corrections(t / reach).kink) / reach**2
    found = polynomial(np.r_[0, 1 / t[1:] ** 2] + middle)
    parabola = np.pi**2 / 3 - np.pi * ANGLES + ANGLES**2 / 2
    assert (np.abs(found - parabola) <= polynomial(half_gap) + 1e-13).all()


def test_the_corrections_are_bounded():
    for rows in corrections(np.arange(1000) / 1000):
        assert np.hypot(*rows).max() <= MAX_CORRECTION


@pytest.mark.parametrize("count", [17, 40, 100])
def test_sums_on_a_lattice_agree_with_direct_ones(count):
    masses = np.diff(np.tanh(np.linspace(-9, 12, count + 1))) / 2
    places, multiples = -1.3 + 0.37 * np.arange(count), np.arange(0, 9000, 7)
    lattice = LatticeSums(-1.3, 0.37, masses)
    found = lattice.about_origin(0.011, multiples) * phases(0.011 * lattice.origin, multiples)
    assert found == pytest.approx(np.exp(0.011j * np.outer(multiples, places)) @ masses, abs=1e-12)


def test_a_long_series_is_turned_and_condensed():
    terms = np.r_[0, 1 / np.arange(1, 100_000)] + 0j
    assert windowed_sum(terms, 1.0)[0] == pytest.approx(-np.log(2 * np.sin(0.5)), 1e-12)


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
