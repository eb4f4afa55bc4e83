"""Shared coordinates, and classes that are a product of smaller problems."""

import itertools
import pickle

import numpy as np
import pytest
import sympy
from scipy.linalg import block_diag
from scipy.stats import ortho_group
from sympy import Matrix, N, Rational, diag, eye

import symbolic_bayes as sb
from symbolic_bayes import Independent, Phi, Problem
from symbolic_bayes import MultivariateNormal as MVN
from symbolic_bayes._solvers.space.methods.discrete_sum import DiscreteSum
from symbolic_bayes._solvers.space.methods.plane.polygons import Polygons
from symbolic_bayes._solvers.space.methods.product import ProductOfProblems

A, s = sympy.symbols("A s", positive=True)
TURN = Matrix([[1, 2, 2], [2, 1, -2], [2, -2, 1]]) / 3
CUBE = list(itertools.product((-1, 1), repeat=3))


def agree(found, expected, digits=25):
    return abs(N(found, digits + 5) - N(expected, digits + 5)) <= N(expected) / 10**digits


def confusion_by(kind, problem):
    method, count = kind.attempt(problem.spec.classes, problem.solution.rule), len(problem.labels)
    return Matrix(count, count, lambda i, j: method.entry(int(i), int(j)))


def test_shared_components_are_dropped_under_any_costs():
    kept = [[sb.Poisson(1), sb.Bernoulli(0.2)], [sb.Poisson(3), sb.Bernoulli(0.6)]]
    whole = [Independent([sb.Cauchy(0, 1), a, sb.Gamma(2, 1), b]) for a, b in kept]
    expected = Problem(list(map(Independent, kept)), reject=0.2).risk
    assert agree(Problem(whole, reject=0.2).risk, expected)


def test_a_shared_block_of_normal_coordinates_is_dropped():
    shapes = eye(3), diag(2, 1, 3), Matrix([[2, 1, 0], [1, 2, 0], [0, 0, 1]])
    small = [MVN([k, 1 - k, k * k], shape) for k, shape in enumerate(shapes)]
    noise = np.eye(250) + 0.5
    large = [MVN([*law.mean, *[7] * 250], block_diag(law.arrays[1], noise)) for law in small]
    assert Problem(large).error_value(10) == Problem(small).error_value(10)


def test_corners_of_a_cube():
    assert Problem([MVN(corner, eye(3) / 4) for corner in CUBE]).error == 1 - Phi(2) ** 3


def test_a_cube_that_is_turned_moved_and_shuffled():
    means = [TURN * Matrix(CUBE[k]) * A + Matrix([5, 0, s]) for k in (3, 5, 0, 7, 1, 2, 6, 4)]
    error = Problem([MVN(mean, s**2 * eye(3)) for mean in means]).error
    assert sympy.expand(error) == 1 - Phi(A / s) ** 3


@pytest.mark.slow
def test_a_cube_turned_in_floats_has_the_digits_that_rounding_spares():
    turn = ortho_group.rvs(3, random_state=1)
    problem = Problem([MVN(turn @ corner, np.eye(3) / 4) for corner in CUBE])
    assert agree(problem.error_value(), 1 - Phi(2) ** 3, 10)
    with pytest.raises(sb.Undecided, match="rounding"):
        problem.error_value(20)


def test_sixteen_qam_is_as_in_the_book():
    levels = [-3 * A, -A, A, 3 * A]
    error = Problem([MVN([a, b], s**2 * eye(2)) for a in levels for b in levels]).error
    book = 1 - (1 - 3 * Phi(-A / s) / 2) ** 2
    assert sympy.expand(error - book) == 0
    assert len(str(error)) <= len(str(book))


@pytest.mark.parametrize("distance", [Rational(1, 10**20), 10, 40, 10**4])
def test_errors_keep_their_digits(distance):
    problem = Problem([MVN([distance * x for x in corner], eye(3)) for corner in CUBE])
    lost = Phi(-distance)
    expected = N(3 * lost - 3 * lost**2 + lost**3, 30)
    assert agree(problem.error, expected)
    assert agree(problem.error_value(28), expected)


def test_a_skewed_box_with_unequal_priors_agrees_with_the_polygons():
    skew = Matrix([[2, 1], [0, 1]])
    order = [4, 0, 3, 5, 1, 2]
    points = np.array(list(itertools.product((0, 1, 3), (0, 2))))[order]
    priors = np.outer([1, 2, 3], [1, 4]).ravel()[order]
    classes = [MVN(skew * Matrix(point), skew * skew.T) for point in points]
    problem = Problem(classes, priors, normalize=True)
    assert problem.method == ProductOfProblems.name
    assert all(map(agree, problem.confusion, confusion_by(Polygons, problem)))


def test_priors_that_do_not_multiply_are_declined():
    classes = [MVN([a, b], eye(2)) for a in (0, 1) for b in (0, 1)]
    assert Problem(classes, [0.1, 0.2, 0.3, 0.4]).method == Polygons.name


def test_a_parallelogram_is_declined():
    classes = [MVN([a + b / 10**9, b], eye(2)) for a in (0, 1) for b in (0, 1)]
    assert Problem(classes).method == Polygons.name


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 3, 1, 2), (2, 1, 3, 0)])
def test_ties_go_to_the_earliest_class_in_any_order(order):
    pairs = list(itertools.product([sb.Binomial(2, 0.3), sb.Binomial(2, 0.7)], repeat=2))
    problem = Problem([Independent(pairs[k]) for k in order])
    assert problem.confusion == confusion_by(DiscreteSum, problem)


def test_a_loss_that_multiplies_leaves_a_product():
    pairs = itertools.product(
        [sb.Exponential(1), sb.Exponential(3)], [sb.Normal(0, 1), sb.Normal(2, 1)]
    )
    loss = [[cost * (i != j) for j in range(4)] for i, cost in enumerate([1, 2, 3, 6])]
    problem = Problem(list(map(Independent, pairs)), loss=loss)
    first = Problem([sb.Exponential(1), sb.Exponential(3)], [0.25, 0.75])
    second = Problem([sb.Normal(0, 1), sb.Normal(2, 1)], [1, 2], normalize=True)
    assert agree(problem.risk, 3 * (1 - (1 - first.error) * (1 - second.error)))
    assert agree(problem.error, 1 - first.confusion.trace() * second.confusion.trace() / 4)


def test_a_rounded_error_pickles():
    turn = ortho_group.rvs(3, random_state=2)
    error = Problem([MVN(turn @ corner, np.eye(3)) for corner in CUBE]).error
    assert N(pickle.loads(pickle.dumps(error)), 8) == N(error, 8)
