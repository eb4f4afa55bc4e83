"""Drawing from a problem, and dropping some of its variables."""

import numpy as np
import pytest
from pytest import approx
from sympy import Rational, eye

import symbolic_bayes as sb
from symbolic_bayes import MultivariateNormal, Normal, Phi, Problem
from tests.oracles.digits import assert_digits

THREE = Problem({"a": sb.Poisson(1), "b": sb.Poisson(4), "c": sb.Poisson(9)}, [0.7, 0, 0.3])
SPACE = Problem([MultivariateNormal(m, eye(3)) for m in ([0, 0, 0], [3, 4, 12])], reject=0.4)


def test_labels_follow_the_priors():
    assert np.mean(THREE.sample(20000)[1] == "a") == approx(0.7, abs=0.015)


def test_points_follow_their_labels():
    X, y = THREE.sample(20000)
    assert X[y == "c"].mean() == approx(9, abs=0.15)


@pytest.mark.parametrize("size", [0, 1, 5])
def test_the_shape_of_a_sample(size):
    assert [part.shape for part in SPACE.sample(size)] == [(size, 3), (size,)]


def test_a_sample_needs_numbers():
    with pytest.raises(sb.NoClosedForm, match="subs"):
        Problem([Normal(0, 1), Normal("m", 1)]).sample(5)


def test_a_marginal_keeps_the_order_given():
    assert list(SPACE.marginal("y x").classes[1].mean) == [4, 3]


def test_a_marginal_keeps_the_costs():
    assert SPACE.marginal("x").risk == Problem([Normal(0, 1), Normal(3, 1)], reject=0.4).risk


@pytest.mark.slow
@pytest.mark.parametrize(
    ("classes", "wanted"),
    [
        ([MultivariateNormal([m, m], [[1, 1], [1, 1]]) for m in (0, 2)], Phi(-1)),
        (
            [sb.Mixture([MultivariateNormal([m, k], eye(2)) for k in (0, 5)]) for m in (0, 2)],
            Phi(-1),
        ),
        (
            [
                f"piecewise(0 < x < 1 and 0 < y < 1, {formula})"
                for formula in ("x + y", "2 - x - y")
            ],
            Rational(3, 8),
        ),
    ],
)
def test_the_error_of_a_marginal(classes, wanted):
    assert_digits(Problem(classes).marginal("x").error, wanted, 20)


@pytest.mark.parametrize("model", ["normal", "kde"])
def test_the_marginal_of_a_fitted_problem_is_fitted(model):
    X, y = SPACE.sample(40)
    assert sb.learning.fit(X, y, model).marginal("x2").samples.values[:, 0] == approx(X[:, 1])


def test_kernels_have_an_error_once_they_are_on_the_line():
    # Each class is two kernels about its centre, so the boundary is midway, at 3.
    X = [[5, 0], [1, 2], [2, 4], [7, 6]]
    marginal = sb.learning.fit(X, list("aabb"), "kde", bandwidth=1).marginal("x2")
    assert_digits(marginal.error_value(20), (Phi(-1) + Phi(-3)) / 2, 18)


@pytest.mark.parametrize("variables", ["w", [], ["x", "x"], None, 0])
def test_bad_variables_are_refused(variables):
    with pytest.raises(sb.InvalidInput, match="variable"):
        SPACE.marginal(variables)


def test_a_name_with_a_space_is_one_variable():
    problem = sb.learning.fit(
        {"arm span": [1, 2, 4, 5], "age": [1, 3, 2, 5]}, list("aabb"), "shared"
    )
    assert problem.marginal("arm span").boundaries == (3,)


def test_a_rule_in_text_cannot_name_it():
    problem = sb.learning.fit({"arm span": [1, 2, 4, 5]}, list("aabb"))
    with pytest.raises(sb.InvalidInput, match=r"variables\[0\] > 0"):
        problem.evaluate("arm span > 3")
