"""Rolle's brackets, against bisection and against roots found with mpmath alone."""

import math
import random

import mpmath
import pytest
import sympy
from dense_scan import random_problem
from digits import assert_digits
from hypothesis import given, settings
from hypothesis import strategies as st

import symbolic_bayes as sb
from symbolic_bayes.crossings import isolation
from symbolic_bayes.crossings.terms import X


def rules_of(problem):
    return [crossing.equation.rule for crossing in problem.solution.partition.envelope.crossings]


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from([1, 1e-6, 1e6]), st.sampled_from([0, 0, 0.5]))
def test_bisection_finds_the_same_boundaries(seed, scale, mixtures):
    arguments, _ = random_problem(random.Random(seed), scale=scale, mixtures=mixtures)
    quick, slow = sb.Problem(*arguments), sb.Problem(*arguments)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(isolation, "brackets_by_rolle", lambda *_: None)
        winners = slow.winners
    assert quick.winners == winners
    assert_digits(quick.error_value(25), slow.error_value(25), 23)


@pytest.mark.parametrize(
    "classes",
    [
        [sb.Normal(0, 1), sb.Cauchy(0.5, 0.7)],
        [sb.Weibull(2, 1.5), sb.Weibull(3, 2.6)],
        [sb.Weibull(2, 3), sb.LogNormal(1, 0.5)],
        [sb.Logistic(1, 2), sb.Weibull(2, 1.5)],
        [sb.Logistic(0, 1.3), sb.Logistic(1, 0.71)],
        [sb.Gumbel(2, 1), sb.StudentT(3.3)],
        [sb.Beta(2.1, 3.7), sb.Gamma(2.5, 0.2)],
        [sb.Mixture([sb.Normal(-2, 1), sb.Normal(2, 0.7)]), sb.Normal(0, 1.9)],
    ],
    ids=str,
)
def test_textbook_pairs_need_no_search(classes):
    problem = sb.Problem(classes)
    assert all(rule.by_rolle for rule in rules_of(problem))
    gap = sympy.lambdify(X, classes[0].density(X) - classes[1].density(X), "mpmath")
    grid = [sign * 1.03**k for sign in (-1, 1) for k in range(-300, 110)]
    signs = [mpmath.sign(gap(mpmath.mpf(point))) for point in sorted(grid)]
    assert sum(a != b for a, b in zip(signs, signs[1:]) if a * b) == len(problem.boundaries)
    with mpmath.workdps(40):
        for root in problem.boundaries.atoms(sb.Root):
            assert_digits(root, mpmath.findroot(gap, (float(root), float(root) * (1 + 1e-12))), 30)


def with_ratio(classes, point):
    """Return the problem whose priors make the two curves meet at a point."""
    first, second = (part.density(sympy.S(point)) for part in classes)
    return sb.Problem(classes, [second / (first + second), first / (first + second)])


def test_a_tangency_is_left_to_the_exact_test():
    problem = with_ratio([sb.Normal(0, 1), sb.Logistic(0, 1)], 0)
    assert problem.boundaries == () and problem.winners == (1,)
    assert not any(rule.by_rolle for rule in rules_of(problem))


def test_a_simple_root_is_still_written_as_a_number():
    problem = with_ratio([sb.Normal(0, 1), sb.Cauchy(1, 1)], 3)
    assert problem.boundaries[-1] == 3
    assert all(rule.by_rolle for rule in rules_of(problem))


def test_classes_far_from_the_origin():
    near = sb.Problem([sb.Normal(0, 1e-6), sb.Cauchy(1e-6, 2e-6)])
    far = sb.Problem([sb.Normal(10**9, 1e-6), sb.Cauchy("10^9 + 10^-6", 2e-6)])
    assert_digits(far.error_value(30), near.error_value(30), 28)
    assert math.isclose(float(far.boundaries[0] - 10**9), float(near.boundaries[0]), rel_tol=1e-9)
