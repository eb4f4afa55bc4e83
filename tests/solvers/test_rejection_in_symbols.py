"""Two classes with symbols and a reject option, against the same problem in numbers."""

import pytest
import sympy
from sympy import Rational

import symbolic_bayes as sb
from tests.oracles.digits import assert_all_digits, assert_digits

a, c, d, q = sympy.symbols("a c d q", positive=True)
QUARTER = Rational(1, 4)
VALUES = [Rational(value) for value in ("1/20", "1/2", "1", "2", "3", "9", "30")]


@pytest.mark.slow
@pytest.mark.parametrize(
    "classes",
    [
        ["Normal(0, 1)", "Normal(1, a)"],
        ["Cauchy(0, 1)", "Cauchy(a - 2, 1)"],
        ["Cauchy(0, 1)", "Cauchy(3, a)"],
        ["Gamma(3, 1)", "Exponential(a)"],
        ["Uniform(0, a)", "Exponential(1)"],
        ["Laplace(0, 1)", "Laplace(a, 1)"],
        ["Poisson(3)", "Poisson(a)"],
    ],
    ids=str,
)
def test_formulas_agree_with_numbers(classes):
    problem = sb.Problem(classes, reject=QUARTER)
    for value in VALUES:
        point = dict.fromkeys(problem.parameters, value)
        numbers = problem.subs(point)
        (case,) = [case for case in problem.cases if case.condition.subs(point) == sympy.true]
        assert case.winners == numbers.winners
        assert_all_digits(problem.boundaries.subs(point), numbers.boundaries, 20)
        assert_digits(problem.risk.subs(point), numbers.risk, 20)


def test_nested_roots_need_no_case_for_their_order():
    problem = sb.Problem([sb.Gamma(3, 1), sb.Gamma(6, 1 / 4)], [q, 1 - q], reject=QUARTER)
    assert sorted(len(case.winners) for case in problem.cases) == [1, 3, 5]


def test_the_risk_of_two_normals_is_chows():
    problem = sb.Problem([sb.Normal(-d, 1), sb.Normal(d, 1)], reject=c, assume=c < 0.5)
    band = sympy.log((1 - c) / c) / (2 * d)
    assert str(problem.risk) == str(c * sb.Phi(band - d) + (1 - c) * sb.Phi(-band - d))
