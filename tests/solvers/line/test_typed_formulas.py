"""Typed densities on the line: their boundaries and masses, against mpmath."""

import itertools

import mpmath
import pytest
import sympy
from scipy import stats
from sympy import E, Rational, exp, log, oo, pi, sqrt

import symbolic_bayes as sb
from symbolic_bayes._exact.constants import NumericIntegral
from tests.oracles.digits import assert_all_digits, assert_digits
from tests.oracles.random_formulas import check_against_sums

x, a, b, c, q = sympy.symbols("x a b c q")


def typed(first, second, low, high):
    return sb.Problem([sb.Density(f, support=(low, high)) for f in (first, second)], normalize=True)


def error_by_mpmath(formulas, cuts):
    """Half the integral of the smaller density, where the cuts include every crossing."""
    with mpmath.workdps(20):
        cuts = sorted({mpmath.mpf(float(cut)) for cut in cuts})
        functions = [sympy.lambdify(x, formula, "mpmath") for formula in formulas]
        masses = [[mpmath.quad(f, cell) for cell in itertools.pairwise(cuts)] for f in functions]
        return sum(map(min, *([mass / sum(row) for mass in row] for row in masses))) / 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second", "low", "high"),
    [
        (exp(-x) / (1 + exp(-x)) ** 2, exp(-abs(x)), -oo, oo),
        (exp(2 * x) / (3 + exp(3 * x)) ** 2, 1 / sympy.cosh(x), -oo, oo),
        (exp(-((x - 1) ** 4)), exp(-(abs(x) ** 3)), -oo, oo),
        (1 / (1 + x**4), abs(x) / (2 + x**2) ** 3, -oo, oo),
        (exp(-x) * (1 - exp(-x)) ** 3, x**2 / (1 + x**3) ** 3, 0, oo),
        (log(x) / x**3, 1 / x**2, 1, oo),
        (-x * log(x), sqrt(-log(x)), 0, 1),
        (sqrt(x**3 - 1) / x**6, 1 / x**2, 1, oo),
        (sqrt(x) * (1 - x**2) ** Rational(3, 2), sqrt(1 - sqrt(x)), 0, 1),
    ],
)
def test_typed_formulas_have_closed_masses(first, second, low, high):
    problem = typed(first, second, low, high)
    assert not problem.error.has(NumericIntegral)
    cuts = [low, high, *problem.boundaries, *([0] if low < 0 else [])]
    assert_digits(problem.error, error_by_mpmath([first, second], cuts), 14)


@pytest.mark.parametrize(
    ("first", "second", "low", "high", "boundaries"),
    [
        (-log(x), 1, 0, 1, [1 / E]),
        (x**2 * exp(-(x**3)), x**2 * exp(-(x**3) / 8), 0, oo, [(8 * log(8) / 7) ** Rational(1, 3)]),
        (sqrt(x) + x, 1, 0, 1, [(sqrt(51) - 3) ** 2 / 36]),
        (sqrt(1 - x**2), 1, 0, 1, [sqrt(16 - pi**2) / 4]),
        (1 / (2 + sympy.cos(x)), 1, 0, pi, [sympy.acos(sqrt(3) - 2)]),
        (
            exp(x - exp(x)),
            exp(-x),
            0,
            oo,
            [log(-2 * sympy.LambertW(-exp(-Rational(1, 2)) / 2, -1))],
        ),
        (
            exp(-((x - 1) ** 6)),
            exp(-2 * (x - 1) ** 6),
            -oo,
            oo,
            [1 + side * (log(2) / 6) ** Rational(1, 6) for side in (-1, 1)],
        ),
    ],
)
def test_typed_formulas_have_closed_boundaries(first, second, low, high, boundaries):
    found = typed(first, second, low, high).boundaries
    assert not found.has(sb.Root)
    assert_all_digits(found, boundaries, 25)


def test_a_symmetric_beta_meets_a_normal_in_lambert_w():
    problem = sb.Problem([sb.Beta(3, 3), sb.Normal(0.5, 0.2)])
    assert problem.boundaries.has(sympy.LambertW)
    assert not problem.boundaries.has(sb.Root)
    gap = 30 * x**2 * (1 - x) ** 2 - 5 * exp(-25 * (2 * x - 1) ** 2 / 8) / sqrt(2 * pi)
    assert_all_digits(
        problem.boundaries,
        [sympy.nsolve(gap, (t, t + 0.001), prec=30) for t in (0.12, 0.38, 0.62, 0.88)],
        25,
    )


@pytest.mark.slow
def test_a_bessel_function_of_a_negative_argument():
    plain, mirrored = ([side * sb.Rice(2, 1), side * sb.Gamma(2.5, 1)] for side in (1, -1))
    assert_digits(sb.Problem(mirrored).error_value(), sb.Problem(plain).error_value(), 14)


def test_a_logarithmic_tail():
    problem = sb.Problem([sb.Density(1 / (x * log(x) ** 2), support=(E, oo)), sb.Uniform(0, E**2)])
    point = sympy.nsolve(x * log(x) ** 2 - E**2, 4, prec=30)
    assert_digits(problem.error, ((point - E) / E**2 + 1 / log(point) - Rational(1, 2)) / 2, 25)


def test_a_growing_bell_is_no_density():
    with pytest.raises(sb.InvalidInput, match="infinite"):
        sb.Problem(["piecewise(x > 0, exp(x^2))", sb.Normal(0, 1)])
    general = sb.Problem(["exp(-a*x^2)", "exp(-a*(x-1)^2)"], normalize=True)
    assert_digits(general.error.subs(a, 4), sympy.erfc(1) / 2, 25)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second", "low", "high", "count"),
    [
        # powers of x left of 0
        (exp(-1 / x**2), sympy.S.One, -1, 1, 2),
        (exp(-1 / x**2), sympy.S.One, -2, -1, 1),
        (exp(1 / x), sympy.S.One, -2, 0, 1),
        (exp(-(x**26)), sympy.S.One, -1, 1, 2),
        # terms that cancel at an end of the support
        (exp(-x) - exp(-2 * x), x * exp(-(x**2)), 0, oo, 1),
        (exp(-x) - exp(-2 * x), exp(-(log(x) ** 2)) / x, 0, oo, 3),
        (exp(-x) - 2 * exp(-2 * x) + exp(-3 * x), x ** Rational(7, 2) * exp(-x), 0, oo, 1),
        (1 - sympy.cos(2 * pi * x), x**3 * (1 - x) ** 3, 0, 1, 2),
        (x**2 - x ** Rational(5, 2), (1 - x) ** Rational(3, 2), 0, 1, 1),
    ],
)
def test_every_boundary_is_proved(first, second, low, high, count):
    problem = typed(first, second, low, high)
    assert (problem.proved, len(problem.boundaries)) == (True, count)
    cuts = [low, high, *problem.boundaries, *([0] if low < 0 < high else [])]
    assert_digits(problem.error, error_by_mpmath([first, second], cuts), 14)


def test_masses_without_a_formula_cancel():
    formulas = [abs(sympy.erf(x)), 1 / (x + 3)]
    problem = typed(*formulas, -2, 3)
    assert_digits(
        problem.error_value(), error_by_mpmath(formulas, [-2, 0, 3, *problem.boundaries]), 14
    )


@pytest.mark.parametrize(
    ("first", "second", "scale"),
    [
        # one shape in two places, with tails that are ever closer
        ("(2 + atan(x - 1))/(1 + (x - 1)^2)^3", "(2 + atan(x + 1))/(1 + (x + 1)^2)^3", 1),
        ("erfc(abs(x))*log(2 + x^2)", "erfc(abs(x - 1))*log(2 + (x - 1)^2)", 1),
        ("sech(x - 1)^1.17*log(2 + (x - 1)^2)", "sech(x + 1)^1.17*log(2 + (x + 1)^2)", 1),
        (
            "exp(-abs(1e6*x)^2.6)*(2 + atan(1e6*x))",
            "exp(-abs(1e6*x - 3)^2.6)*(2 + atan(1e6*x - 3))",
            1e-6,
        ),
        ("sech(x/1e6 + 0.03)^1.7", "sech(x/1e6 - 0.03)^1.7", 1e6),
        # a shared exponent that is huge far out
        ("exp(-cosh(x/1e6))*(2 + atan(x/1e6))", "exp(-(x/1e6)^2)", 1e6),
        ("exp(-cosh(x/1e6))*(2 + atan(x/1e6))", "exp(-cosh(x/1e6 - 2))*(2 + atan(x/1e6 - 2))", 1e6),
        # quick waves
        ("exp(-(1e6*x)^2)*cos(1e6*x)^2", "exp(-(1e6*x - 1)^2)*cos(1e6*x - 1)^2", 1e-6),
        # a root far out in a skewed tail
        ("exp(-x^2/2)*(1 + erf(x))", "exp(-abs(x)^2.01)", 1),
    ],
)
@pytest.mark.slow
def test_formulas_with_no_distribution_function(first, second, scale):
    check_against_sums(sb.Problem([first, second], normalize=True), scale)


def test_one_shape_has_one_mass():
    assert sb.Problem(["exp(-cosh(x))", "exp(-cosh(x - 3))"], normalize=True).boundaries == (
        Rational(3, 2),
    )
    mirrored = sb.Problem(["exp(-x^4 + x)", "exp(-x^4 - x)"], normalize=True)
    assert mirrored.boundaries == (0,)


def test_irrational_coefficients_leave_short_boundaries():
    assert sb.Problem([stats.fisk(3), stats.fisk(3, 0, 2)]).boundaries == (sympy.sqrt(2),)
    hermite = sb.Problem(["exp(-x^2)*(4*x^2 - 2)^2", "exp(-x^2)*x^2"], normalize=True)
    assert hermite.boundaries[-1] == (1 + sympy.sqrt(3)) / 2
    first, second = stats.t(4), stats.t(4, 2, 1.5)
    for point in sb.Problem([first, second]).boundaries:
        assert len(str(point)) < 110
        assert first.pdf(float(point)) == pytest.approx(second.pdf(float(point)), rel=1e-12)


@pytest.mark.slow
def test_waves_that_cross_thousands_of_times_where_no_mass_is_left():
    shapes = [
        lambda z: mpmath.cos(z) ** 2 * mpmath.exp(-z * z / 16),
        lambda z: mpmath.exp(-(abs(z) ** mpmath.mpf("1.6"))),
    ]
    problem = sb.Problem(["cos(x)^2*exp(-x^2/16)", "exp(-abs(x)^1.6)"], normalize=True)
    points = [0, *(float(point) for point in problem.boundaries if 0 < point < 30), 30]
    first, second = (2 * mpmath.quad(shape, points) for shape in shapes)
    wanted = mpmath.quad(lambda z: min(shapes[0](z) / first, shapes[1](z) / second), points)
    assert_digits(problem.error_value(), wanted, 10)
