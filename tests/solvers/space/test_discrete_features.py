"""Two classes with many discrete features, against the sum over the points."""

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Matrix, N, Rational, S

import symbolic_bayes as sb
from symbolic_bayes import Bernoulli, Independent, Poisson, Problem
from symbolic_bayes._solvers.space.methods.discrete_sum import DiscreteSum
from symbolic_bayes._solvers.space.methods.sorted_ratios import SortedRatios

r, u = sympy.symbols("r u", positive=True)
CHANCES = st.sampled_from([0, 0.1, 0.2, 0.25, 0.5, 0.75, 0.8, 0.9, 1])


def binary(pairs, **options):
    return Problem([Independent(list(map(Bernoulli, row))) for row in zip(*pairs)], **options)


def confusion_by(kind, problem):
    rule = problem.solution.rule
    method = kind.attempt(problem.spec.classes, rule)
    return Matrix(2, rule.decision_count, lambda i, j: method.entry(int(i), int(j)))


@pytest.mark.slow
@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(CHANCES, CHANCES), min_size=2, max_size=8),
    st.sampled_from([{}, {"priors": [0.2, 0.8]}, {"reject": 0.25}, {"loss": [[1, 0], [0, 3]]}]),
)
def test_ties_and_impossible_values_are_decided_as_point_by_point(pairs, options):
    problem = binary(pairs, **options)
    assert confusion_by(SortedRatios, problem) == confusion_by(DiscreteSum, problem)


def test_ratios_that_doubles_cannot_tell_apart():
    nudges = [Rational(k, 10**25) for k in (0, 1, -2, 3, 5, -7, 1, 0)]
    problem = binary([(Rational(1, 4) + nudge, Rational(3, 4)) for nudge in nudges])
    assert problem.confusion == confusion_by(DiscreteSum, problem)


@pytest.mark.slow
@pytest.mark.parametrize(
    "rows",
    [
        [[Poisson(1), Poisson(2), Bernoulli(0.5)], [Poisson(2), Poisson(1), Bernoulli(0.25)]],
        [[Poisson(0), Poisson(1), sb.Binomial(3, 0.5)], [Poisson(1), Poisson(0.5), Bernoulli(0.5)]],
        [[sb.Categorical(p)] * 4 + [Poisson(1)] for p in ([0.2, 0.3, 0.5], [0.5, 0.3, 0.2])],
        [[sb.Binomial(2, p)] * 2 + [Poisson(p)] * 2 for p in (0.1, 0.3)],
    ],
)
def test_counts_and_categories(rows):
    problem = Problem(list(map(Independent, rows)))
    found, expected = (N(confusion_by(kind, problem), 12) for kind in (SortedRatios, DiscreteSum))
    assert (found - expected).norm() < 1e-11


@pytest.mark.slow
def test_thousands_of_equal_features_keep_a_tiny_error():
    error = binary([(0.25, 0.75)] * 3000 + [(0.75, 0.25)] * 2001).error_value(20)
    with mpmath.workdps(30):
        expected = mpmath.fsum(mpmath.binomial(5001, k) * 3**k for k in range(2501)) / 4**5001
        expected = sympy.Float(expected, 30)
    assert abs(error / expected - 1) < 1e-18


@pytest.mark.slow
def test_forty_features_agree_with_simulation():
    rng = np.random.default_rng(0)
    chances = rng.uniform(0.2, 0.8, (40, 2)).round(2)
    points = rng.random((200_000, 40, 1)) < chances[:, :1]
    ratios = np.where(points, chances, 1 - chances).prod(axis=1)
    lost = np.minimum(1, ratios[:, 1] / ratios[:, 0]) / 2
    error = binary(chances).error
    assert error.is_Rational
    assert abs(error - lost.mean()) < 5 * lost.std() / len(lost) ** 0.5


def test_three_features_in_symbols():
    problem = binary([(r, 1 - r), (1 - r, r), (r, 1 - r)], assume=r < S.Half)
    assert problem.error == r**2 * (3 - 2 * r)


@pytest.mark.slow
@pytest.mark.parametrize("values", [(1, 2), (4, 1), (3, 3), (9, 2), (5, 5)])
def test_features_in_symbols_hold_in_every_case(values):
    problem = binary([(r, 1 - r), (u, 1 - u)])
    point = {r: Rational(values[0], 10), u: Rational(values[1], 10)}
    assert problem.error.subs(point) == problem.subs(point).error


@pytest.mark.slow
def test_many_symbols_give_a_sum_of_minima():
    chances = sympy.symbols("a:3"), sympy.symbols("b:3")
    problem = binary(zip(*chances))
    point = {own: Rational(k * k % 7 + 1, 9) for k, own in enumerate(sum(chances, ()))}
    assert problem.error.subs(point) == problem.subs(point).error


@pytest.mark.parametrize("priors", [[0, 1], [0.01, 0.99]])
def test_a_decision_that_no_count_reaches_has_probability_zero(priors):
    classes = [Independent([Bernoulli(0.2 + k), Poisson(1 + k)]) for k in (0, 0.1)]
    assert Problem(classes, priors).confusion == Matrix([[0, 1], [0, 1]])


def mixtures_of_products():
    rows = [(0.1, 0.2), (0.7, 0.6)], [(0.3, 0.9), (0.8, 0.4)]
    parts = ([Independent(list(map(Bernoulli, chances))) for chances in row] for row in rows)
    return Problem([sb.Mixture(own, [0.25, 0.75]) for own in parts])


def test_two_observations_of_mixtures_of_products():
    problem = mixtures_of_products()
    points = [[0, 0], [0, 1], [1, 0], [1, 1]]
    masses = [[law.pdf(point) for law in problem.classes] for point in points]
    least = sum(min(a * c, b * d) for a, b in masses for c, d in masses)
    assert problem.repeated(2).error == least / 2


def test_many_observations_of_mixtures_of_products_are_left_to_simulation():
    assert mixtures_of_products().repeated(40).status == "estimated"
