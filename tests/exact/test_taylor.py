"""Limits and series of errors at ordinary points, against mpmath's numerical derivatives."""

import mpmath
import pytest
import sympy
from sympy import Rational

import symbolic_bayes as sb
from symbolic_bayes._exact.stand_ins import Floor, Power, RealAbs
from symbolic_bayes._exact.taylor import ordinary_value, taylor_series

s, t = sympy.symbols("s t", positive=True)
AWKWARD = Rational(243, 500)
ERRORS = [
    (["Rayleigh(s)", "Rayleigh(1)"], None, "0.486"),
    (["Exponential(s)", "Exponential(1)"], [0.4, 0.6], "1.2345"),
    (["Normal(0, s)", "Normal(0, 2)"], None, "0.486"),
    (["Normal(0, 1)", "Normal(1.7, s)"], None, "2.718"),
    (["Normal(0, 1)", "Normal(1.3, 1)"], ["s", "1 - s"], "0.3141"),
    (["Gamma(2.5, s)", "Gamma(2.5, 2)"], None, "0.777"),
    (["Gamma(2, s)", "Gamma(3, 1)"], None, "0.486"),
    (["Pareto(1, s)", "Pareto(1, 0.7)"], None, "3.007"),
    (["Weibull(s, 1.5)", "Weibull(1, 1.5)"], None, "0.486"),
    (["Poisson(s)", "Poisson(3)"], [0.25, 0.75], "0.911"),
    (["Geometric(s)", "Geometric(0.7)"], None, "0.1234"),
    (["Cauchy(2, 1)", "Cauchy(s, 1)"], None, "0.486"),
    (["Beta(s, 1)", "Beta(1, s)"], None, "1.999"),
]


def taylor_coefficients(problem, point):
    """Differentiate the errors of problems in numbers, which use no formula in symbols."""

    def error(value):
        near = Rational(mpmath.nstr(value, 30))
        return mpmath.mpf(problem.subs({problem.parameters[0]: near}).error_value(45))

    with mpmath.workdps(45):
        centre, step = mpmath.mpf(point), mpmath.mpf("1e-10")
        return [float(mpmath.diff(error, centre, k, h=step) / mpmath.fac(k)) for k in range(3)]


@pytest.mark.slow
@pytest.mark.parametrize(("classes", "priors", "point"), ERRORS, ids=str)
def test_limits_and_series_at_awkward_decimals(classes, priors, point):
    problem = sb.Problem(classes, priors)
    (x,), centre = problem.parameters, Rational(point)
    expected = taylor_coefficients(problem, point)
    for side in "+-":
        limit = sympy.limit(problem.error, x, centre, side)
        assert float(limit) == pytest.approx(expected[0], rel=1e-13)
    series = sympy.series(problem.error, x, centre, 3).removeO().subs(x, x + centre)
    assert [float(series.coeff(x, k)) for k in range(3)] == pytest.approx(expected, rel=1e-12)


def test_a_limit_keeps_the_other_symbols():
    error = sb.Problem([sb.Rayleigh(s), sb.Rayleigh(t)], assume=s < t).error
    found = sympy.limit(error, s, AWKWARD)
    assert float(found.subs(t, 1.0)) == pytest.approx(float(error.subs({s: AWKWARD, t: 1})))


@pytest.mark.slow
def test_a_difference_quotient_tends_to_the_derivative():
    error = sb.Problem([sb.Exponential(s), sb.Exponential(1)], [0.4, 0.6]).error
    slope = sympy.limit((error - error.subs(s, AWKWARD)) / (s - AWKWARD), s, AWKWARD)
    assert float(slope) == pytest.approx(float(error.diff(s).subs(s, AWKWARD)))


@pytest.mark.parametrize(
    "expr",
    [Power(s, s), 1 / s, sympy.log(s), Floor(1 - s), RealAbs(sympy.log(1 + s) - 2 * s)],
    ids=str,
)
def test_a_singular_point_is_left_to_sympy(expr):
    assert ordinary_value(expr, s) is None
    assert taylor_series(expr, s, 2) is None


def test_a_step_is_exactly_constant_between_its_jumps():
    assert taylor_series(Floor(s + Rational(7, 2)), s, 3) == 3


def test_a_minimum_is_its_smaller_argument():
    assert taylor_series(sympy.Min(1 + s, 2 - s), s, 3) == 1 + s


def test_a_limit_outside_the_range_of_a_parameter_is_no_number():
    problem = sb.Problem(["Geometric(s)", "Geometric(0.7)"])
    assert not sympy.limit(problem.error, problem.parameters[0], 2).is_finite


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"reject": 0.25}], ids=str)
@pytest.mark.parametrize(("end", "rate"), [(0, Rational(1, 10**9)), (sympy.oo, 10**9)])
def test_a_series_at_an_extreme_rate_keeps_the_term_of_a_power(options, end, rate):
    problem = sb.Problem([sb.Exponential(s), sb.Exponential(1)], **options)
    near = {s: rate}
    found = problem.error.series(s, end, 2).removeO().subs(near)
    assert float(found) == pytest.approx(float(problem.subs(near).error), rel=1e-6, abs=0)


@pytest.mark.slow
@pytest.mark.parametrize("tie", [0, 1])
@pytest.mark.parametrize(("side", "step"), [("+", 1), ("-", -1)])
def test_a_series_where_a_count_changes_hands_takes_its_own_side(tie, side, step):
    problem = sb.Problem([sb.Poisson(1), sb.Poisson(2)], [s, 1 - s])
    edge = 2**tie / (2**tie + sympy.E)
    near = {s: edge + Rational(step, 1000)}
    found = problem.error.series(s, edge, 2, dir=side).removeO().subs(near)
    assert float(found) == pytest.approx(float(problem.subs(near).error), rel=1e-12)
