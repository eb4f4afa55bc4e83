"""Ratios with Bessel functions, against the general search and against mpmath."""

import pickle

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import symbolic_bayes as sb
from symbolic_bayes import detection
from symbolic_bayes._numerics import arb, precision
from symbolic_bayes._numerics.bessel import scaled_bessel_i, series_and_slope
from symbolic_bayes._numerics.marcum import noncentral_chi_squared_mass
from symbolic_bayes._roots import rules
from tests.oracles.digits import assert_digits
from tests.oracles.mpmath_error import error_by_mpmath

sizes = st.integers(3, 60).map(lambda tenths: tenths / 10)
amplitudes = st.one_of(
    *[st.builds(sb.Rice, sizes, sizes)] * 2, st.builds(sb.Nakagami, sizes, sizes)
)
powers = st.one_of(
    *[st.builds(sb.NoncentralChiSquared, sizes, sizes)] * 2, st.builds(sb.Gamma, sizes, sizes)
)


@pytest.mark.slow
@settings(max_examples=40)
@given(st.tuples(amplitudes, amplitudes) | st.tuples(powers, powers), st.integers(1, 9))
def test_the_search_finds_the_same_boundaries(classes, tenths):
    quick, slow = (sb.Problem(classes, [f"{tenths}/10", f"{10 - tenths}/10"]) for _ in range(2))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rules, "unimodal_rule", lambda *_: None)
        winners = slow.winners
    assert quick.winners == winners
    assert_digits(quick.error_value(25), slow.error_value(25), 23)


@pytest.mark.parametrize(
    "classes",
    [
        [sb.Rice(1.3, 0.8), sb.Rice(2.1, 1.4)],
        [sb.Rayleigh(1), sb.Rice(2, 1)],
        [sb.NoncentralChiSquared(200.2, 110), sb.NoncentralChiSquared(200.201, 180)],
        [sb.ChiSquared(2000), sb.NoncentralChiSquared(2000, 100)],
    ],
    ids=str,
)
def test_radar_pairs_need_no_search(classes):
    crossings = sb.Problem(classes).solution.partition.envelope.crossings
    assert all(crossing.equation.rule.by_rolle for crossing in crossings)


@pytest.mark.slow
def test_the_error_of_two_rice_laws_agrees_with_mpmath():
    problem = sb.Problem([sb.Rice(1.3, 0.8), sb.Rice(2.1, 1.4)])
    assert_digits(problem.error, error_by_mpmath(problem), 25)


def test_a_root_far_below_doubles_is_where_the_first_terms_meet():
    k, j = mpmath.mpf("200.2") / 2, mpmath.mpf("200.201") / 2
    laws = [sb.NoncentralChiSquared(200.2, 180), sb.NoncentralChiSquared(200.201, 110)]
    wanted = mpmath.log(2) + (-35 + mpmath.loggamma(j) - mpmath.loggamma(k)) / (j - k)
    assert_digits(sympy.log(sb.Problem(laws).boundaries[0]), wanted, 8)


@pytest.mark.slow
def test_a_bessel_density_on_the_whole_line_has_roots_on_both_sides():
    problem = sb.Problem(["exp(-x^2)*besseli(0, 2*x)", "exp(-x^2)"], normalize=True)
    assert [float(point) > 0 for point in problem.boundaries] == [False, True]


@pytest.mark.slow
def test_a_thousand_pulses():
    problem = sb.Problem([sb.ChiSquared(2000), sb.NoncentralChiSquared(2000, 300)])
    wanted = stats.ncx2(2000, 300).sf(stats.chi2(2000).isf(1e-6))
    assert_digits(detection.neyman_pearson(problem, 1e-6).detection, wanted, 10)


def test_a_written_mass_survives_pickling():
    mass = sb.Rice(2, 1).sf(3)
    assert_digits(pickle.loads(pickle.dumps(mass)), stats.rice(2).sf(3), 12)


@pytest.mark.parametrize(
    ("order", "z"),
    [
        (0, 0.1),
        (0, 3),
        (0, 10),
        (0, 29.9),
        (0, 59.9),
        (2.5, 45),
        (2.5, 65),
        (99.25, 210),
        (999, 9e3),
    ],
)
def test_the_series_encloses_the_function(order, z):
    with mpmath.workdps(50):
        order, z = mpmath.mpf(order), mpmath.mpf(z)
        shapes = [mpmath.hyp0f1(order + k, z * z / 4, maxterms=10**5) for k in (1, 2)]
        scaled = shapes[0] * (z / 2) ** order / mpmath.factorial(order) / mpmath.exp(z)
        wanted = [str(part) for part in (shapes[0], shapes[1] * z * z / (2 * order + 2), scaled)]
    with precision(80):
        point = arb(float(order)), arb(float(z))
        found = [*series_and_slope(*point), scaled_bessel_i(*point)]
    with precision(160):
        assert all(ball.contains(arb(text)) for ball, text in zip(found, wanted))


@pytest.mark.parametrize(
    ("dof", "centrality", "x"),
    [(2, 9, 30), (2, 9, 3), (0.002, 1e-9, 3), (3.25, 1e-30, 1e-30), (7.5, 30, 20), (7.5, 0, 20)],
)
def test_marcums_series_encloses_the_poisson_mixture(dof, centrality, x):
    with mpmath.workdps(50):
        shape, mean, level = (mpmath.mpf(number) / 2 for number in (dof, centrality, x))
        tails = (mpmath.gammainc(shape + j, 0, level, regularized=True) for j in range(100))
        terms = (mean**j / mpmath.factorial(j) * tail for j, tail in enumerate(tails))
        wanted = str(mpmath.exp(-mean) * mpmath.fsum(terms))
    with precision(80):
        found = noncentral_chi_squared_mass(*map(arb, (0, x, dof, centrality)))
    with precision(160):
        assert found.contains(arb(wanted))
