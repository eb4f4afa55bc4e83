"""Simulated errors agree with known ones, wherever the classes lie."""

import pickle

import numpy as np
import pytest
from sympy import Matrix, Rational, diag, eye, ones

import symbolic_bayes as sb
from symbolic_bayes import MultivariateNormal, MultivariateT, Problem
from symbolic_bayes._solvers.space import sobol
from symbolic_bayes._solvers.space.estimation import simulation
from tests.distributions.test_new_elliptical import SpatialCauchy

MEANS = [Matrix([0, 0, 0]), Matrix([1, 1, 1])]
SHAPES = [eye(3), diag(2, 3, Rational(1, 2))]
MAPS = {
    "thin": (Matrix([[1, 0, 0], [10**6, 1, 0], [0, 10**6, 1]]), 0),
    "thinner": (Matrix([[1, 0, 0], [7**30, 3, 0], [5, 7**30, 11]]) / 7, 0),
    "far": (eye(3), 10**18),
    "tiny": (eye(3) / 10**200, 1),
    "vast": (eye(3) * 10**200, 0),
}


def moved(family, matrix, shift, *extra):
    pairs = zip(MEANS, SHAPES)
    return [
        family(matrix * m + shift * ones(3, 1), matrix * s * matrix.T, *extra) for m, s in pairs
    ]


def assert_agrees(estimate, wanted):
    assert abs(estimate.value - float(wanted)) <= 5 * estimate.standard_error


@pytest.mark.parametrize("name", MAPS)
def test_an_affine_map_changes_nothing(name):
    wanted = Problem(moved(MultivariateNormal, eye(3), 0)).error_value()
    assert_agrees(Problem(moved(MultivariateNormal, *MAPS[name])).error_estimate(1e-3), wanted)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["thinner", "far"])
def test_nor_does_it_for_student_classes(name):
    wanted = Problem(moved(MultivariateT, eye(3), 0, 4)).error_estimate(2e-4).value
    assert_agrees(Problem(moved(MultivariateT, *MAPS[name], 4)).error_estimate(1e-3), wanted)


def test_classes_that_no_one_set_of_coordinates_holds():
    maps = [(eye(3), 0), MAPS["thinner"], MAPS["far"]]
    classes = [law for pair in maps for law in moved(MultivariateNormal, *pair)]
    assert_agrees(Problem(classes).error_estimate(1e-3), Problem(classes[:2]).error_value())


def test_a_rare_error_to_a_relative_tolerance():
    problem = Problem([MultivariateNormal(40 * m, s) for m, s in zip(MEANS, SHAPES)])
    estimate = problem.error_estimate(relative=0.01)
    assert estimate.standard_error <= 0.01 * estimate.value
    assert_agrees(estimate, problem.error_value())


def test_the_confusion_matrix_of_an_estimate():
    problem = Problem(moved(MultivariateNormal, eye(3), 0), [0.3, 0.7], reject=0.3)
    estimate = pickle.loads(pickle.dumps(problem.error_estimate(1e-3)))
    assert estimate.confusion == pytest.approx(np.array(problem.confusion, float), abs=5e-3)


def test_a_class_alone_on_its_support_is_never_mistaken():
    flat = [[1, 1], [1, 1]]
    problem = Problem([sb.MultivariateNormal([m, 0], flat) for m in (0, 1)])
    assert problem.error_estimate(relative=0.01) == (0, 0)


@pytest.mark.slow
def test_control_variates_reach_a_millionth():
    rng = np.random.default_rng(0)
    classes = [
        MultivariateNormal(2 * rng.normal(size=4), np.diag(rng.uniform(0.5, 2, 4)))
        for _ in range(4)
    ]
    estimate = Problem(classes).error_estimate(1e-6)
    assert estimate.standard_error <= 1e-6
    assert_agrees(estimate, Problem(classes).error_value(8))


def signals(count, present, absent):
    axes = range(count)
    return Problem([sb.Independent([present if i == j else absent for i in axes]) for j in axes])


def spherical(mean):
    return MultivariateNormal([mean, 0, 0], eye(3))


@pytest.fixture
def simulation_alone(monkeypatch):
    monkeypatch.setattr(simulation, "_from_digits", lambda *_: None)


RARE = {
    "noncoherent": lambda: (signals(4, sb.Rice(10, 1), sb.Rayleigh(1)), 2.0828590e-11),
    "laplace": lambda: (signals(5, sb.Laplace(14, 1), sb.Laplace(0, 1)), 1.1939367e-5),
    "mixture": lambda: (
        Problem([sb.Mixture([spherical(0), spherical(28)]), spherical(14)]),
        Problem([sb.Mixture([sb.Normal(0, 1), sb.Normal(28, 1)]), sb.Normal(14, 1)]).error_value(),
    ),
    "student": lambda: (
        Problem([MultivariateT([mean, 0, 0], eye(3), 8) for mean in (0, 100)]),
        sb.StudentT(8).cdf(-50),
    ),
    "student in many dimensions": lambda: (
        problem := Problem([MultivariateT([4 * k] * 30, (1 + k) * np.eye(30), 20) for k in (0, 1)]),
        problem.error_value(8),
    ),
    "formula": lambda: (
        Problem([sb.Density(f"exp(-sqrt((x-{m})^2+y^2+z^2))/(8*pi)", "x y z") for m in (0, 50)]),
        27 / 4 * np.exp(-25),
    ),
    "counts": lambda: (
        Problem([sb.Independent([sb.Poisson(mean)] * 6) for mean in (2, 20)]),
        Problem([sb.Poisson(12), sb.Poisson(120)]).error_value(),
    ),
    "thin and wide": lambda: (
        problem := Problem([MultivariateNormal([0] * 3, eye(3) / 900), spherical(20)]),
        problem.error_value(),
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", RARE)
def test_a_rare_error_keeps_its_leading_digits_unasked(name, simulation_alone):
    problem, wanted = RARE[name]()
    estimate = problem.error_estimate()
    assert estimate.standard_error <= 0.02 * estimate.value
    assert_agrees(estimate, wanted)


def test_an_error_below_every_float_is_not_called_zero():
    assert Problem([spherical(0), spherical(400)]).error_estimate().standard_error > 0


def test_nor_is_it_found_to_a_relative_tolerance():
    with pytest.raises(sb.Undecided, match="error_value"):
        Problem([spherical(0), spherical(400)]).error_estimate(relative=0.1)


def test_digits_stand_in_for_a_simulation_that_would_be_too_long():
    problem = Problem(moved(MultivariateNormal, eye(3), 0))
    estimate = problem.error_estimate(1e-11)
    assert estimate.standard_error <= 1e-11
    assert_agrees(estimate, problem.error_value())


def test_too_many_distinct_coordinates_are_refused():
    classes = [sb.Independent([sb.Logistic(k, s) for k in range(400)]) for s in (1, 2, 3)]
    with pytest.raises(sb.Undecided, match="too large to simulate"):
        Problem(classes).error_estimate()


def test_a_refusal_names_a_tolerance_that_can_be_had():
    def average(tolerance):
        goal, rng = sobol.Goal(tolerance), np.random.default_rng(0)
        return sobol.average(lambda u: 1.0 * (u.sum(axis=0) > 4), 8, 1.0, 1, goal, rng, 1e5)

    with pytest.raises(sb.Undecided, match="such as") as refusal:
        average(1e-7)
    suggested = float(str(refusal.value).split()[-1])
    assert average(suggested)[1] <= suggested


def test_a_rare_error_of_a_new_elliptical_family():
    ours, theirs = (
        sb.Problem([family([0, 0, 0], np.eye(3), *dof), family([500, 0, 0], 4 * np.eye(3), *dof)])
        for family, dof in ((SpatialCauchy, ()), (sb.MultivariateT, (1,)))
    )
    assert ours.error_estimate().value == pytest.approx(float(theirs.error_value(5)), rel=0.05)
