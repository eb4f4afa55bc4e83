"""Two classes with independent coordinates, by inversion of their transform."""

import pickle

import mpmath
import numpy as np
import pytest
import sympy
from sympy import N, Rational

import symbolic_bayes as sb
from symbolic_bayes import Independent, Problem, detection
from symbolic_bayes._numerics import arb, precision, to_float
from symbolic_bayes._numerics.fourier import fourier_sums
from symbolic_bayes._solvers.space.hellinger.coordinate import Coordinate
from symbolic_bayes._solvers.space.methods.independent_coordinates import IndependentCoordinates
from symbolic_bayes._solvers.space.methods.iterated.integral import integrate
from symbolic_bayes._solvers.space.rule import rule_of
from tests.oracles.digits import assert_digits

BITS = 38


def inverted(problem, entry=None):
    """Return the risk or an entry by inversion, even where another method would come first."""
    rule = rule_of(problem.spec)
    weights = rule.risks if entry is None else rule.single(*entry)
    return to_float(IndependentCoordinates(problem.spec.classes, rule).enclose(weights, BITS), BITS)


WITH_A_STATISTIC = {
    "scales": ([sb.Normal(0, 1), sb.Normal(0, 2)], 2),
    "nearly equal": ([sb.Normal(0, 1), sb.Normal(1e-3, 1)], 3),
    "far apart": ([sb.Normal(0, 1), sb.Normal(60, 1)], 3),
    "far from 0": ([sb.Normal(10**12, 1), sb.Normal(10**12 + 1, 1)], 4),
    "a pole": ([sb.Gamma(0.2, 1), sb.Gamma(0.2, 3)], 3),
    "nested": ([sb.Uniform(0, 1), sb.Uniform(0, 1.1)], 5),
    "counts": ([sb.Poisson(3), sb.Poisson(4)], 20),
    "ties": ([sb.Bernoulli(0.3), sb.Bernoulli(0.7)], 10),
    "very many": ([sb.Exponential(1), sb.Exponential(1.01)], 100_000),
}


@pytest.mark.parametrize("name", WITH_A_STATISTIC)
@pytest.mark.parametrize("priors", [None, [0.4, 0.6]])
def test_error_against_a_sufficient_statistic(name, priors):
    classes, count = WITH_A_STATISTIC[name]
    problem = Problem(classes, priors).repeated(count)
    assert_digits(inverted(problem), problem.error, 10)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["scales", "far apart", "a pole", "counts", "ties"])
@pytest.mark.parametrize("entry", [(0, 0), (0, 2), (1, 0), (1, 1)])
def test_confusion_with_reject_against_a_sufficient_statistic(name, entry):
    classes, count = WITH_A_STATISTIC[name]
    problem = Problem(classes, reject=0.25).repeated(count)
    assert_digits(inverted(problem, entry), problem.confusion[entry], 10)


def test_a_tie_goes_to_the_first_class():
    problem = Problem([sb.Bernoulli(0.3), sb.Bernoulli(0.7)]).repeated(2)
    assert_digits(inverted(problem, (0, 1)), Rational(9, 100), 10)


@pytest.mark.slow
@pytest.mark.parametrize(
    "laws",
    [
        (sb.Rayleigh(1), sb.Rice(2, 1)),
        (sb.Uniform(0, 1), sb.Exponential(1)),
        (sb.Normal(0, 1), sb.Cauchy(0, 1)),
        (sb.Beta(0.6, 2), sb.Beta(2, 3)),
        (sb.Normal(0, 1), sb.Mixture([sb.Normal(-1, 0.5), sb.Normal(2, 1)])),
    ],
    ids=str,
)
def test_error_against_the_integral_over_the_plane(laws):
    problem = Problem(laws).repeated(2)
    rule = rule_of(problem.spec)
    area, _ = integrate(problem.classes, rule, rule.risks, 42)
    assert_digits(inverted(problem), to_float(area, 42), 10)


@pytest.mark.slow
def test_the_plane_falls_back_on_the_transform():
    """The boundary is the line x + y = 1, but far out the two densities tie to rounding."""
    problem = Problem([sb.Logistic(0, 1), sb.Logistic(1, 1)]).repeated(2)
    assert_digits(problem.error_value(), 1 / (sympy.E - 1) ** 2, 11)


def test_atoms_at_the_threshold():
    problem = Problem([sb.Laplace(0, 1), sb.Laplace(1, 1)]).repeated(2)
    assert_digits(inverted(problem), 3 / (4 * sympy.E), 10)


def test_a_lattice_shows_through_a_weak_continuous_coordinate():
    counts, shift = (sb.Bernoulli(0.45), sb.Bernoulli(0.55)), 0.02
    rows = [[law] * 400 + [sb.Normal(k * shift, 1)] for k, law in enumerate(counts)]
    with mpmath.workdps(30):
        p, d = mpmath.mpf(45) / 100, mpmath.mpf(2) / 100
        exact = mpmath.fsum(
            mpmath.binomial(400, k)
            * p**k
            * (1 - p) ** (400 - k)
            * mpmath.ncdf((2 * k - 400) * mpmath.log((1 - p) / p) / d - d / 2)
            for k in range(401)
        )
    assert_digits(inverted(Problem([Independent(row) for row in rows])), sympy.Float(exact, 30), 10)


def test_classes_that_one_coordinate_tells_apart():
    rows = [[sb.Uniform(2 * k, 2 * k + 1), sb.Cauchy(k, 1), sb.Laplace(k, 1)] for k in (0, 1)]
    assert Problem([Independent(row) for row in rows]).error_value().is_zero


def test_more_observations_than_can_be_listed():
    problem = Problem([sb.Logistic(0, 1), sb.Logistic(0.01, 1)]).repeated(100_000)
    error = pickle.loads(pickle.dumps(problem.error))
    assert_digits(N(error, 10), N(problem.confusion[0, 1], 10), 9)
    # The central limit theorem, with Fisher's information of 1/3.
    assert_digits(problem.error_value(10), sb.Phi(-sympy.sqrt(Rational(10, 3)) / 2), 5)


def test_a_density_with_no_formula_is_declined():
    laws = sb.GeneralizedChiSquared([1, 2], [1, 1], [0, 0]), sb.Gamma(2, 1)
    spec = Problem(laws).repeated(3).spec
    assert IndependentCoordinates.attempt(spec.classes, rule_of(spec)) is None


def test_a_demand_says_how_many_digits_there_are():
    problem = Problem([sb.Logistic(0, 1), sb.Logistic(1, 1)]).repeated(5)
    with pytest.raises(sb.Undecided, match=r"only 1\d digits settle"):
        problem.error_value(30)


@pytest.mark.slow
def test_the_lesson_names_the_transform():
    problem = Problem([sb.Logistic(0, 1), sb.Logistic(1, 1)]).repeated(5)
    assert "Fourier inversion" in str(sb.explain(problem))


def test_far_in_a_tail_the_rounding_of_a_coefficient_is_allowed_for():
    problem = Problem([sb.Normal(0, 1), sb.Normal(0, 1.00095)], [0.95, 0.05]).repeated(10)
    rule = rule_of(problem.spec)
    found = IndependentCoordinates(problem.classes, rule).enclose(rule.single(0, 1), 30)
    with precision(100):
        assert found.contains(arb(str(N(problem.confusion[0, 1], 20))))


@pytest.mark.slow
def test_a_test_on_laplace_features_has_ten_digits():
    """The truth is from convolving the laws of the log ratios as B-splines."""
    shifts = [0.71, 0.42, 0.23, 0.21, 0.85, 0.93, 0.69, 0.78, 0.63, 0.95]
    classes = [Independent([sb.Laplace(shift * k, 1) for shift in shifts]) for k in (0, 1)]
    found = detection.neyman_pearson(Problem(classes), 0.01).detection
    assert_digits(N(found, 11), sympy.Float("0.34454024728485"), 10)


@pytest.mark.parametrize(
    "laws",
    [(sb.Normal(0, 1), sb.Normal(0, 1.3)), (sb.Gamma(0.4, 1), sb.Gamma(0.4, 9))],
    ids=["normals", "gammas"],
)
def test_a_million_observations_of_classes_far_apart_keep_eleven_digits(laws):
    problem = sb.Problem(laws).repeated(10**6)
    rule = rule_of(problem.spec)
    with precision(100):
        found = IndependentCoordinates(problem.spec.classes, rule).enclose(rule.risks, 37)
        assert found.overlaps(arb(str(problem.error_value(25))) * arb(1, 1e-22))


@pytest.mark.parametrize(
    "laws",
    [
        (sb.Cauchy(0.7, 1.1), sb.Logistic(-0.4, 2.3)),
        (sb.Beta(1.1, 2.1), sb.Uniform(-1, 3)),
        (sb.Laplace(0, 1), sb.Laplace(1, 1.01)),
        (sb.Normal(0, 1), sb.Mixture([sb.Normal(1, 1), sb.Normal(-1, 0.2)])),
    ],
    ids=["stationary", "ends", "kinks", "mixture"],
)
@pytest.mark.slow
def test_tapered_nodes_give_the_transform_that_all_nodes_give(laws):
    with np.errstate(all="ignore"):
        part = Coordinate(*laws, 1)
        part.moments(0.4)
        reach, multiples = 1e4 * 4e5 / part.work(0.4, 1e4), np.arange(2000)
        whole = fourier_sums(*part.nodes(0.4, reach), reach / 2000, multiples)
        found = part.transform(0.4, reach / 2000, 2000)
    assert part.transform_work(0.4, 100 * reach) < part.work(0.4, 100 * reach) / 20
    assert found[:1000] == pytest.approx(whole[:1000], abs=1e-11)


@pytest.mark.slow
def test_the_confusion_of_counts_beside_few_smooth_coordinates_has_ten_digits():
    pairs = [(sb.Cauchy(-0.55, 1.56), sb.Cauchy(0.73, 2.38)), (sb.Normal(0, 1), sb.Laplace(1, 1))]
    pairs += [(sb.Poisson(5.98), sb.Poisson(5.12)), (sb.Poisson(5.16), sb.Poisson(3.97))]
    problem = sb.Problem(list(map(sb.Independent, zip(*pairs))))
    mistakes = N(problem.confusion[0, 1], 10) + N(problem.confusion[1, 0], 10)
    assert_digits(mistakes / 2, problem.error_value(11), 10)
