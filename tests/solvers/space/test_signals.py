"""Signal sets, against mpmath, the exact plane and sums over the points."""

import pickle

import mpmath
import numpy as np
import pytest
import sympy
from pytest import approx
from scipy.linalg import hadamard
from scipy.stats import ortho_group
from sympy import Matrix, N, Rational, exp, eye

import symbolic_bayes as sb
from symbolic_bayes import Independent, Problem
from symbolic_bayes import MultivariateNormal as MVN
from symbolic_bayes._solvers.space.methods.signals.forced_choice import ForcedChoice

A, s = sympy.symbols("A s", positive=True)


def agree(found, expected, digits=20):
    found, expected = (N(value, digits + 5) for value in (found, expected))
    return abs(found - expected) <= expected / 10**digits


def normals(means, **options):
    return Problem([MVN(mean, np.eye(len(mean))) for mean in means], **options)


def one_of(count, signal, noise, **options):
    rows = ([signal if i == j else noise for i in range(count)] for j in range(count))
    return Problem(list(map(Independent, rows)), **options)


def orthogonal_error(count, height):
    def lost(x):
        return -mpmath.npdf(x - height) * mpmath.expm1((count - 1) * mpmath.log1p(-mpmath.ncdf(-x)))

    with mpmath.workdps(26):
        scale = lost(height / 2)  # as mpmath's tolerance is absolute
        points = [height / 2 + k for k in (-9, -4, -1, 1, 4, 9, 14)]
        return sympy.Float(scale * mpmath.quad(lambda x: lost(x) / scale, points), 26)


@pytest.mark.slow
@pytest.mark.parametrize(("count", "height"), [(4, 1e-6), (5, 2), (16, 60), (256, 6)])
def test_orthogonal_signals(count, height):
    error = normals(height * np.eye(count)).error_value(20)
    assert agree(error, orthogonal_error(count, height), 15)


def test_a_simplex_is_an_orthogonal_set_moved():
    corners = [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]
    assert normals(corners).error == normals(2 * np.eye(4)).error


def test_walsh_codes_in_symbols_give_an_integral_that_keeps_its_digits():
    error = Problem([MVN(A * Matrix(row), s**2 * eye(4)) for row in hadamard(4)]).error
    assert agree(error.subs({A: 60, s: 2}), normals(60 * np.eye(4)).error)


@pytest.mark.slow
def test_a_rotation_in_floats_limits_the_digits():
    problem = normals(4 * ortho_group.rvs(12, random_state=0) + 3)
    assert agree(problem.error_value(), normals(4 * np.eye(12)).error, 10)
    with pytest.raises(sb.Undecided, match="rounding"):
        problem.error_value(18)


def test_digits_that_are_given_hold_for_the_means_as_rounded():
    means = (2 * ortho_group.rvs(4, random_state=0)).round(7)
    problem = normals(means)
    assert problem.method == "orthogonal signals"
    assert float(problem.error_value()) == approx(float(problem.error_value(7)), rel=1e-4)


def test_biorthogonal_signals():
    problem = normals([sign * 5 * row for row in np.eye(8) for sign in (1, -1)])
    assert agree(problem.error, Rational("0.00247758864588313698476121"))
    assert agree(sum(problem.confusion[3, :]), 1)


def test_unequal_priors_break_the_symmetry():
    assert "signals" not in normals(np.eye(4), priors=[0.1, 0.2, 0.3, 0.4]).method
    assert (
        one_of(3, sb.Poisson(2), sb.Poisson(0), priors=[0.2, 0.3, 0.5]).method != ForcedChoice.name
    )


def test_noncoherent_signals_in_symbols():
    assert one_of(2, sb.Rice(A, s), sb.Rayleigh(s)).error == exp(-(A**2) / (4 * s**2)) / 2


@pytest.mark.slow
def test_the_finite_sum_for_noncoherent_signals_agrees_with_the_integral():
    by_energy = one_of(64, sb.NoncentralChiSquared(2, 36), sb.ChiSquared(2))
    assert agree(one_of(64, sb.Rice(6, 1), sb.Rayleigh(1)).error, by_energy.error_value(), 13)


@pytest.mark.parametrize(("scale", "error"), [(2, Rational(13, 45)), (0.5, Rational(1, 3))])
def test_fading_signals(scale, error):
    assert one_of(3, sb.Rayleigh(scale), sb.Rayleigh(1)).error == error


def test_pulse_positions_without_background():
    assert one_of(16, sb.Poisson(A), sb.Poisson(0)).error == 15 * exp(-A) / 16


@pytest.mark.parametrize(
    ("signal", "noise"),
    [
        (sb.Poisson(1), sb.Poisson(0.1)),
        (sb.Poisson(1), sb.Poisson(0)),
        (sb.Poisson(0), sb.Poisson(1)),
        (sb.Bernoulli(0.5), sb.Poisson(0.1)),
        (sb.Binomial(3, 0.2), sb.Binomial(2, 0.5)),
        (sb.Categorical([0.1, 0.6, 0.2, 0.1]), sb.Categorical([0.2, 0.3, 0.4, 0.1])),
    ],
    ids=str,
)
def test_ties_among_counts_go_to_the_earliest_class(signal, noise):
    problem = one_of(3, signal, noise)
    points = np.array(list(np.ndindex(18, 18, 18)))
    masses = np.array([law.pdf(points) for law in problem.classes])
    named = (masses >= masses.max(axis=0) * (1 - 1e-9)).argmax(axis=0)
    expected = masses @ (named[:, None] == np.arange(3))
    assert np.array(N(problem.confusion), float) == approx(expected, abs=1e-12)
    assert agree(problem.error, 1 - problem.confusion.trace() / 3)


@pytest.mark.slow
def test_a_ratio_that_is_flat_in_its_tails():
    problem = one_of(5, sb.Laplace(14, 1), sb.Laplace(0, 1))
    assert agree(problem.error_value(), 1.19393668708e-5, 11)
    assert agree(problem.error, 1 - problem.confusion.trace() / 5, 8)


def test_uniform_signals():
    assert one_of(4, sb.Uniform(0.5, 1.5), sb.Uniform(0, 1)).error == Rational(17, 64)


@pytest.mark.slow
def test_a_ratio_that_turns_agrees_with_the_exact_plane():
    problem = one_of(2, sb.Normal(1, 2), sb.Normal(0, 1))
    rule = problem.solution.rule
    method = ForcedChoice.attempt(problem.spec.classes, rule)
    assert agree(method.formula(rule.risks), problem.error, 10)


@pytest.mark.slow
@pytest.mark.parametrize(
    "laws", [(sb.Poisson(4), sb.Poisson(1)), (sb.Logistic(1, 1), sb.Logistic(0, 1))]
)
def test_errors_pickle(laws):
    error = one_of(3, *laws).error
    assert N(pickle.loads(pickle.dumps(error))) == N(error)


@pytest.mark.slow
def test_a_tiny_error_of_an_energy_detector():
    by_energy = one_of(2, sb.NoncentralChiSquared(2, 400), sb.ChiSquared(2))
    assert agree(by_energy.error_value(), exp(-100) / 2, 13)
