"""The overlap, the L1 distance, the affinity and the bounds, against sums over a grid."""

import itertools

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.sparse.csgraph import minimum_spanning_tree

import symbolic_bayes as sb
from symbolic_bayes import Independent, MultivariateNormal, Normal, Problem

a, b = sympy.symbols("a b")
MEASURES = {
    "overlap": lambda f: f.min(axis=0),
    "l1_distance": lambda f: f.max(axis=0) - f.min(axis=0),
    "affinity": lambda f: f.prod(axis=0) ** (1 / len(f)),
}
each_measure = pytest.mark.parametrize("measure", MEASURES)
ON_THE_LINE = [
    [stats.norm(0, 1), stats.norm(1, 2), stats.norm(3, 1), stats.norm(2, 3)],
    [stats.expon(), stats.uniform(0, 2), stats.gamma(2)],
    [stats.logistic(), stats.laplace(1, 1), stats.norm(0, 1)],
    [stats.uniform(0, 1), stats.uniform(2, 1), stats.norm(1, 1)],
]
COUNTS = [
    [stats.poisson(1), stats.poisson(3), stats.poisson(7)],
    [stats.poisson(3), stats.binom(10, 0.3), stats.geom(0.3)],
    [stats.poisson(3), stats.nbinom(3, 0.3), stats.geom(0.3)],
]
IN_THE_PLANE = [
    [([0, 0], np.eye(2)), ([1, 0], np.eye(2)), ([0, 1], np.eye(2))],
    [([0, 0], np.eye(2)), ([1, 0], 2 * np.eye(2)), ([0, 1], [[2, 1], [1, 1]])],
]


@pytest.mark.slow
@each_measure
@pytest.mark.parametrize("laws", ON_THE_LINE)
def test_on_the_line(laws, measure):
    x = (np.arange(-30_000, 30_000) + 0.5) / 1000
    truth = MEASURES[measure](np.array([law.pdf(x) for law in laws])).sum() / 1000
    assert float(getattr(Problem(laws), measure)) == pytest.approx(truth, abs=1e-5)


@pytest.mark.slow
@each_measure
@pytest.mark.parametrize("laws", COUNTS)
def test_counts(laws, measure):
    truth = MEASURES[measure](np.array([law.pmf(np.arange(200)) for law in laws])).sum()
    assert float(getattr(Problem(laws), measure)) == pytest.approx(truth, rel=1e-13)


@pytest.mark.slow
@each_measure
@pytest.mark.parametrize("parameters", IN_THE_PLANE)
def test_in_the_plane_and_beside_shared_noise(parameters, measure):
    axis = np.arange(-9, 9, 0.04) + 0.013
    grid = np.stack(np.meshgrid(axis, axis), axis=-1)
    densities = np.array([stats.multivariate_normal(*pair).pdf(grid) for pair in parameters])
    truth = MEASURES[measure](densities).sum() * 0.04**2
    plane = Problem([MultivariateNormal(*pair) for pair in parameters])
    assert float(getattr(plane, measure)) == pytest.approx(truth, abs=2e-4)
    wider = [([*mean, 0, 0], sympy.diag(sympy.Matrix(cov), 1, 1)) for mean, cov in parameters]
    space = Problem([MultivariateNormal(*pair) for pair in wider])
    assert float(getattr(space, measure)) == pytest.approx(float(getattr(plane, measure)))


@pytest.mark.slow
@each_measure
def test_in_five_dimensions(measure):
    rng = np.random.default_rng(0)
    roots = rng.normal(size=(3, 5, 5))
    laws = [stats.multivariate_normal(rng.normal(size=5), A @ A.T + np.eye(5)) for A in roots]
    points = np.concatenate([law.rvs(30_000, rng) for law in laws])
    densities = np.array([law.pdf(points) for law in laws])
    truth = np.mean(MEASURES[measure](densities) / densities.mean(axis=0))
    assert float(getattr(Problem(laws), measure)) == pytest.approx(truth, abs=0.01)


@pytest.mark.slow
@each_measure
@pytest.mark.parametrize("value", [-1, 0, 1, 2, 5])
def test_formulas_hold_in_every_case(measure, value):
    problem = Problem([Normal(0, 1), Normal(a, 1), Normal(2, 1)], [b, b, 1 - 2 * b], reject=0.2)
    numeric = Problem([Normal(0, 1), Normal(value, 1), Normal(2, 1)])
    found = getattr(problem, measure).subs(a, value)
    assert float(found) == pytest.approx(float(getattr(numeric, measure)), rel=1e-14)


def test_affinity_of_products_and_of_repeated_observations():
    single = Problem([sb.Gamma(k, 1) for k in (1, 2, 4)])
    expected = pytest.approx(float(single.affinity) ** 5, rel=1e-14)
    assert float(single.repeated(5).affinity) == expected
    assert float(single.repeated("n").affinity.subs("n", 5)) == expected


def test_the_distance_of_nearly_equal_classes():
    distance = Problem([Normal(0, 1), Normal(1e-20, 1)]).l1_distance
    assert float(distance) == pytest.approx(2e-20 * stats.norm.pdf(0), rel=1e-14, abs=0)


def test_classes_without_an_affinity():
    classes = [Independent([sb.Laplace(0, 1)] * 3), sb.MultivariateT([0] * 3, sympy.eye(3), 3)]
    with pytest.raises(sb.Undecided, match="not all normal, not products"):
        Problem(classes).affinity  # noqa: B018


@pytest.mark.slow
@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.tuples(*[st.integers(1, 6)] * 3), min_size=2, max_size=5))
def test_bounds_hold_the_error(rows):
    problem = Problem([Normal(m, s) for m, s, _ in rows], [w for *_, w in rows], normalize=True)
    lower, upper = map(float, problem.error_bounds())
    assert lower - 1e-14 <= float(problem.error) <= upper + 1e-14


def test_the_lower_bound_is_the_heaviest_tree():
    means = [[0, 0], [3, 0], [0, 1], [a, 2], [5, 5]]
    problem = Problem([MultivariateNormal(mean, sympy.eye(2)) for mean in means])
    points, terms = np.array(sympy.Matrix(means).subs(a, 2), float), np.zeros((5, 5))
    for i, j in itertools.combinations(range(5), 2):
        terms[i, j] = 0.4 * stats.norm.cdf(-np.linalg.norm(points[i] - points[j]) / 2)
    lower, upper = problem.error_bounds()
    heaviest = pytest.approx(-minimum_spanning_tree(-terms).sum(), rel=1e-13)
    assert float(lower.subs(a, 2)) == heaviest
    assert sympy.lambdify(a, lower)(2.0) == heaviest
    assert float(upper.subs(a, 2)) == pytest.approx(terms.sum(), rel=1e-13)


def test_bounds_with_costs_are_refused():
    with pytest.raises(sb.InvalidInput, match="default costs"):
        Problem([Normal(0, 1), Normal(1, 1)], reject=0.2).error_bounds()


def test_bounds_of_many_unlike_classes_are_numbers():
    means = np.arange(12.0) ** 2.5 / 4
    lower, upper = Problem([Normal(round(mean, 3), 1) for mean in means]).error_bounds()
    terms = np.triu(stats.norm.cdf(-np.abs(means.round(3) - np.c_[means.round(3)]) / 2), 1) / 6
    assert float(lower) == pytest.approx(terms.diagonal(1).sum(), rel=1e-13)
    assert float(upper) == pytest.approx(terms.sum(), rel=1e-13)


def test_the_affinity_of_any_number_of_observations():
    problem = Problem([sb.Exponential(4), sb.Exponential(1)]).repeated("n")
    assert problem.affinity.subs(problem.parameters[0], 3) == sympy.Rational(4, 5) ** 3


@pytest.mark.parametrize(("side", "wanted"), [(0, 7 / 24), (1, 3 / 8)])
def test_bounds_with_symbols_in_the_priors_and_the_supports(side, wanted):
    classes = [sb.Uniform(0, 1), sb.Uniform(0, a), sb.Uniform(0, 2)]
    bound = Problem(classes, [b, (1 - b) / 2, (1 - b) / 2]).error_bounds()[side]
    assert float(bound.subs({a: 3, b: sympy.S.Half})) == pytest.approx(wanted)


@pytest.mark.slow
def test_bounds_for_products_rest_on_pair_errors_that_have_few_digits():
    laws = [sb.Laplace(0, 1), sb.Laplace(0.1, 1.1), sb.Laplace(0.2, 0.9)]
    pairs = ([laws[i], laws[j]] for i, j in ((0, 1), (0, 2), (1, 2)))
    terms = sorted(2 / 3 * float(sb.Problem(pair).repeated(5).error_value(8)) for pair in pairs)
    lower, upper = sb.Problem(laws).repeated(5).error_bounds()
    assert float(sympy.N(lower, 8)) == pytest.approx(terms[1] + terms[2], rel=1e-7)
    assert upper == sympy.Rational(2, 3)


@pytest.mark.slow
def test_bounds_for_many_products_have_the_digits_that_their_pairs_have():
    laws = [sb.Logistic(k * k / 20 + 3 * k, 1 + k / 10) for k in range(11)]
    pairs = (sb.Problem([a, b]).repeated(3) for k, a in enumerate(laws) for b in laws[:k])
    total = sum(2 / 11 * float(pair.error_value(10)) for pair in pairs)
    _, upper = sb.Problem(laws).repeated(3).error_bounds()
    assert float(sympy.N(upper)) == pytest.approx(total, rel=1e-9)
