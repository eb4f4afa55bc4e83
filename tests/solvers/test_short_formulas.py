"""Problems whose formulas are short only if the solver avoids needless cases."""

import pytest
import sympy
from sympy import Rational, acos, exp, pi, sqrt

import symbolic_bayes as sb
from symbolic_bayes._solvers.line.solution import LineSolution
from tests.oracles.digits import assert_all_digits, assert_digits

a, b, d, q = sympy.symbols("a b d q", positive=True)
m, r = sympy.symbols("m r", real=True)
POINT = {a: Rational(3, 10), b: Rational(4, 5), d: Rational(3, 2), q: Rational(2, 5)}


def test_lognormals_have_the_cases_of_normals():
    normals = sb.Problem([sb.Normal(0, 1), sb.Normal(m, b)])
    lognormals = sb.Problem([sb.LogNormal(0, 1), sb.LogNormal(m, b)])
    assert [case.condition for case in lognormals.cases] == [c.condition for c in normals.cases]


def test_logistics_with_a_prior():
    error = sb.Problem([sb.Logistic(0, 1), sb.Logistic(d, 1)], [q, 1 - q]).error
    assert str((2 * sqrt(q) * sqrt(1 - q) * exp(d / 2) - 1) / (exp(d) - 1)) in str(error)


def test_a_case_of_equality_in_a_logarithm_joins_its_neighbour():
    problem = sb.Problem([sb.Normal(k * d, 1) for k in (-1, 0, 1)], [q, 1 - 2 * q, q])
    assert not problem.error.has(sympy.Eq)


def test_a_value_where_two_corners_meet_needs_no_case():
    error = sb.Problem([sb.Triangular(-1, 1, 0), sb.Triangular(d - 1, d + 1, d)]).error
    assert str(error) == "Piecewise(((d - 2)**2/8, d <= 2), (0, True))"


def test_a_beta_integral_with_a_shape_of_1_is_a_power():
    assert str(sb.Problem([sb.Beta(a, 1), sb.Beta(1, a)], assume=a > 1).error) == "2**(-a)"


@pytest.mark.slow
@pytest.mark.parametrize(
    "costs", [{}, {"reject": 0.4}, {"loss": [[0, 1, 2], [3, 0, 1], [1, d, 0]]}], ids=str
)
def test_the_risk_of_tables_is_a_sum_of_minima(costs):
    problem = sb.Problem(list(map(sb.Bernoulli, (a, b, 0.5))), [q, q, 1 - 2 * q], **costs)
    point = {symbol: POINT[symbol] for symbol in problem.parameters}
    assert not problem.risk.has(sympy.Piecewise)
    assert problem.risk.subs(point) == problem.subs(point).risk


@pytest.fixture(scope="module")
def opposite_correlations():
    return sb.Problem([sb.MultivariateNormal([0, 0], [[1, k], [k, 1]]) for k in (r, -r)])


def test_opposite_correlations(opposite_correlations):
    assert str(opposite_correlations.error) == str(acos(abs(r)) / pi)


@pytest.mark.slow
@pytest.mark.parametrize("value", [Rational(-7, 10), 0, Rational(1, 3)])
def test_opposite_correlations_against_numbers(opposite_correlations, value):
    numbers = opposite_correlations.subs({r: value})
    assert_all_digits(opposite_correlations.confusion.subs(r, value), numbers.confusion, 15)


def test_exchanged_variances():
    problem = sb.Problem([sb.MultivariateNormal([0, 0], sympy.diag(*v)) for v in ((a, b), (b, a))])
    point = {a: POINT[a], b: POINT[b]}
    assert_digits(problem.error.subs(point), problem.subs(point).error, 15)


def test_later_questions_reuse_the_solution_of_each_case(monkeypatch):
    problem = sb.Problem([sb.Exponential(a), sb.Exponential(b)])
    assert len(problem.cases) == 3
    monkeypatch.delattr(LineSolution, "__init__")
    assert problem.error.subs({a: 2, b: 1}) == Rational(3, 8)


def test_opposite_correlations_keep_their_digits_next_to_1(opposite_correlations):
    near = {r: 1 - Rational(1, 10**20)}
    found = float(opposite_correlations.error.subs(near))
    assert found == pytest.approx(float(sqrt(2) / pi / 10**10), rel=1e-14, abs=0)
