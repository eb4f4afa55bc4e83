"""Results whose formulas cancel keep their digits, against mpmath at 700 digits."""

import mpmath
import pytest
import sympy
from sympy import Rational, S

import symbolic_bayes as sb
from symbolic_bayes import detection

mp = mpmath.mp.clone()
mp.dps = 700
TINY, E = Rational(1, 10**200), mp.mpf(10) ** -200
GAINS = [[-1, 1], [1, -1]]
IDENTITY = [[1, 0], [0, 1]]


def assert_digits(found, truth, digits=30):
    assert abs(mp.mpf(str(sympy.N(found, digits))) / truth - 1) < mp.mpf(10) ** (2 - digits)


def at_origin(problem, formula):
    return formula.subs(dict.fromkeys(problem.variables, 0))


def near_normals():
    return sb.Problem([sb.Normal(0, 1), sb.Normal(TINY, 1)], loss=GAINS)


@pytest.mark.parametrize(
    "classes",
    [
        [sb.Normal(-1, 1), sb.Normal(1, 1)],
        [sb.MultivariateNormal([mean, 0], IDENTITY) for mean in (-1, 1)],
    ],
)
def test_boundary_equation_of_nearly_equal_priors(classes):
    p = sb.Problem(classes, [S.Half + TINY, S.Half - TINY])
    assert_digits(at_origin(p, p.boundary_equation(0, 1).lhs), mp.log((0.5 + E) / (0.5 - E)))


def test_slope_of_a_boundary_equation():
    p = sb.Problem([sb.Geometric(TINY), sb.Geometric(2 * TINY)])
    assert_digits(p.boundary_equation(0, 1).lhs.diff(p.x), mp.log((1 - E) / (1 - 2 * E)))


def test_discriminant_of_a_nearly_certain_class():
    p = sb.Problem([sb.Exponential(1), sb.Exponential(2)], [1 - TINY, TINY])
    assert_digits(p.discriminant(0).subs(p.x, TINY), mp.log(1 - E) - E)


@pytest.mark.parametrize("size", [10**25, 10**130])
def test_density_of_vast_factors(size):
    truth = mp.exp(size * mp.log(size) - size - mp.loggamma(size + 1))
    assert_digits(sb.Gamma(size + 1, 1).pdf(size), truth, 15)


def test_an_ordinary_equation_stays_plain():
    p = sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)], [0.75, 0.25])
    assert p.boundary_equation(0, 1).lhs == 2 - 2 * p.x + sympy.log(3)


def test_boundary_of_a_test_near_zero():
    p = sb.Problem([sb.Logistic(0, 1), sb.Logistic(1, 1)])
    (boundary,) = detection.neyman_pearson(p, S.Half + TINY).boundaries
    assert_digits(boundary, mp.log((0.5 - E) / (0.5 + E)))


@pytest.mark.slow
def test_boundary_of_a_test_where_the_ratio_is_nearly_flat():
    p = sb.Problem([sb.Logistic(0, 1), sb.Logistic(1, 1)])
    (boundary,) = detection.neyman_pearson(p, TINY).boundaries
    assert_digits(boundary, mp.log(1 / E - 1))


@pytest.mark.parametrize(
    ("family", "target", "truth"),
    [
        (sb.Laplace, S.Half - TINY, -2 * mp.log(1 - 2 * E)),
        (sb.Logistic, S.Half - TINY, 2 * mp.log(1 / (0.5 - E) - 1)),
        (sb.Cauchy, TINY, 2 / mp.tan(mp.pi * E)),
    ],
)
def test_solve_for(family, target, truth):
    a = sympy.Symbol("a", positive=True)
    assert_digits(sb.solve_for(sb.Problem([family(0, 1), family(a, 1)]), a, error=target), truth)


def test_excess_between_nearly_equal_classes():
    rate = 1 + E
    boundary = mp.log(rate) / E
    least = mp.exp(-rate * boundary) - mp.expm1(-boundary)
    found = sb.Problem([sb.Exponential(1 + TINY), sb.Exponential(1)]).evaluate("x > 2")
    assert_digits(found.excess, (mp.exp(-2 * rate) - mp.expm1(-2) - least) / 2)


def test_a_small_excess_is_not_shown_as_nothing():
    found = sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)]).evaluate("x > 1.00001")
    step = mp.mpf("1e-5")
    truth = (mp.ncdf(-1 - step) + mp.ncdf(step - 1)) / 2 - mp.ncdf(-1)
    assert f"loses {float(truth):.6g}." in str(found)


def test_risk_of_a_rule_with_gains():
    assert_digits(near_normals().evaluate("x > 0").risk, 0.5 - mp.ncdf(E))


def test_risk_in_the_plane_with_gains():
    classes = [sb.MultivariateNormal([mean, 0], IDENTITY) for mean in (0, TINY)]
    assert_digits(sb.Problem(classes, loss=GAINS).risk, -mp.erf(E / mp.sqrt(8)))


def test_minimax_risk_with_gains():
    assert_digits(detection.minimax(near_normals()).risk, -mp.erf(E / mp.sqrt(8)))


@pytest.mark.parametrize("bound", [detection.bhattacharyya_bound, detection.chernoff_bound])
def test_bound_on_a_risk_with_gains(bound):
    assert_digits(bound(near_normals()), mp.expm1(-(E**2) / 8))


@pytest.mark.slow
def test_area_from_a_far_tail_of_the_null():
    area = detection.auc(sb.Problem([sb.Normal(150, 1), sb.Normal(0, 1)]), score="abs(x)")
    assert_digits(area, mp.erfc(75), 15)


@pytest.mark.slow
def test_area_under_a_very_narrow_class():
    p = sb.Problem([sb.Normal(0, 1), sb.Normal(0, Rational(1, 10**300))])
    assert_digits(detection.auc(p, score="abs(x)"), 2 * mp.atan(mp.mpf("1e-300")) / mp.pi, 15)


@pytest.mark.parametrize(
    ("text", "truth"),
    [("ln(1 + 10^(-200))", mp.log(1 + E)), ("1 - exp(-10^(-200))", -mp.expm1(-E))],
)
def test_evalf_in_a_worksheet(text, truth):
    assert_digits(sb.run_maple(f"evalf({text}, 30);")[0], truth)
