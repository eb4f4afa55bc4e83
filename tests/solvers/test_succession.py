"""Three or more classes with symbols: the cases are few, and agree with the problem in numbers."""

import itertools

import pytest
import sympy
from sympy import Rational

import symbolic_bayes as sb
from tests.oracles.digits import assert_all_digits

GRID = [Rational(value) for value in ("1/20", "1/2", "1", "3/2", "2", "3", "7")]


def test_a_middle_class_wins_somewhere_or_nowhere():
    q = sympy.Symbol("q")
    problem = sb.Problem([sb.Normal(k, 1) for k in (-1, 0, 1)], [q, 1 - 2 * q, q])
    assert sorted(case.winners for case in problem.cases) == [(0, 1, 2), (0, 2)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("classes", "priors"),
    [
        (["Normal(0, 1)", "Normal(a, 1)", "Normal(2, 1)", "Normal(3, 1)"], None),
        (["Normal(0, 1)", "Normal(0, a)", "Normal(0, 2)"], [0.5, 0.25, 0.25]),
        (["Exponential(a)", "Exponential(1)", "Exponential(b)"], [0.5, 0.25, 0.25]),
        (["Poisson(2)", "Poisson(a)", "Poisson(1)"], [0.25, 0.25, 0.5]),
        (["Cauchy(0, 1)", "Cauchy(2, 2)", "Cauchy(a, 1)"], None),
        (["Uniform(0, a)", "Exponential(1)", "Uniform(1, 2)"], None),
    ],
    ids=str,
)
def test_each_case_agrees_with_the_numbers(classes, priors):
    problem = sb.Problem(classes, priors)
    for values in itertools.product(GRID, repeat=len(problem.parameters)):
        point = dict(zip(problem.parameters, values))
        special = problem.subs(point)
        (case,) = [case for case in problem.cases if case.condition.subs(point) == sympy.true]
        assert case.winners == special.winners
        assert_all_digits(case.boundaries.subs(point), special.boundaries, 15)
        assert_all_digits([problem.error.subs(point)], [special.error_value(20)], 15)


@pytest.mark.slow
def test_no_class_wins_twice_where_likelihood_ratios_are_monotone():
    problem = sb.Problem(["Poisson(a)", "Poisson(b)", "Poisson(2)"], [0.5, 0.25, 0.25])
    assert all(len(set(case.winners)) == len(case.winners) for case in problem.cases)


def test_a_triple_point_at_an_irrational_prior_picks_its_case():
    q = sympy.Symbol("q")
    problem = sb.Problem([sb.Normal(k, 1) for k in (-1, 0, 1)], [q / 2, 1 - q, q / 2])
    edge = {q: 2 / (2 + sympy.exp(-Rational(1, 2)))}
    assert problem.boundaries.subs(edge) == (0,)
    assert problem.confusion[1, 1].subs(edge) == 0
