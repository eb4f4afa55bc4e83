"""The running bound on rounding holds, and lambdified formulas keep twelve digits."""

import itertools

import mpmath
import numpy as np
import pytest
import sympy
from sympy import exp, log, sqrt

import symbolic_bayes as sb
from symbolic_bayes._arrays import inexact
from symbolic_bayes._arrays.compiler import ArrayFunction
from symbolic_bayes._arrays.lambdified import BLOCK, ArrayFormula
from symbolic_bayes._arrays.points import PointFunction
from symbolic_bayes._exact.special import BetaI, GammaP, GammaQ, LambertW, Phi
from symbolic_bayes._exact.stand_ins import Floor, Power

x, y = sympy.symbols("x y")
FORMULAS = [
    (x**2 - y**2) / log(x / y),
    sqrt(x) - sqrt(y) + (x - y) ** 3,
    1 / (x - y) ** 5,
    exp(x) * exp(-y) - 1,
    Power(x / y, x / (x - y)) - Power(x / y, y / (x - y)),
    abs(x - y) ** sympy.Rational(1, 3),
    Phi(x / (y - x) / 100) + Phi(-x),
    GammaP(x, y) - GammaQ(y, x),
    GammaQ(Floor(x) + 1, y),
    BetaI(x, y, x / (x + y)),
    LambertW(-exp(-1 - (x - y) ** 2), -1),
    log(sympy.gamma(x) / sympy.gamma(y)),
]


def points(count=40):
    """Return pairs of many sizes, from far apart to nearly equal."""
    generator = np.random.default_rng(1)
    first = 10 ** generator.uniform(-3, 1.5, count)
    return first, first * (1 + generator.choice([-0.9, 3], count) * np.logspace(-13, 0, count))


@pytest.mark.parametrize("formula", FORMULAS, ids=str)
def test_the_bound_holds(formula):
    bounded, exactly = ArrayFunction(formula, [x, y]).bounded, PointFunction(formula, [x, y])
    for a, b in zip(*points()):
        (value,), (radius,) = bounded([np.array([a]), np.array([b])])
        assert not abs(value - exactly(a, b)) > radius + abs(value) * 2**-53


@pytest.mark.parametrize("formula", FORMULAS, ids=str)
def test_arrays_have_twelve_digits(formula):
    first, second = points()
    expected = list(map(PointFunction(formula, [x, y]), first, second))
    found = ArrayFormula(formula, [x, y])(first, second)
    assert found == pytest.approx(expected, rel=1e-12, abs=1e-300)


@pytest.mark.parametrize(
    ("formula", "point", "expected"),
    [
        (exp(-x) * sympy.cosh(y), (760, 700), mpmath.exp(-60) / 2),
        (sqrt(x**2 + y**2), (3e-200, 4e-200), 5e-200),
        (x / sqrt(x**2 + y**2), (3e200, 4e200), 0.6),
        (Phi(-x) * exp(y), (40, 700), mpmath.ncdf(-40) * mpmath.exp(700)),
    ],
    ids=str,
)
def test_a_step_beyond_the_range_of_doubles_is_noticed(formula, point, expected):
    (found,) = ArrayFormula(formula, [x, y])([point[0]], [point[1]])
    assert found == pytest.approx(float(expected), rel=1e-12, abs=0)


def test_each_point_of_each_block_gets_its_case():
    formula = sympy.Piecewise((x - y, x > y), (sympy.nan, x < 0), (x * y, True))
    column, row = np.arange(-5.0, BLOCK)[:, None], np.array([7.0, 9000.0])
    expected = np.select([column > row, column < 0], [column - row, np.nan], column * row)
    np.testing.assert_array_equal(ArrayFormula(formula, [x, y])(column, row), expected)


def assert_slopes_are_bounded(change_of, tails, arguments):
    """Compare each relative slope of the smaller tail with its bound."""
    step = 1e-7
    for index in range(len(arguments)):
        moved = [value * (1 + step * (k == index)) for k, value in enumerate(arguments)]
        before, after = min(zip(tails(*arguments), tails(*moved)))
        rows = [
            inexact.Inexact(np.array([value]), None, step * (k == index))
            for k, value in enumerate(arguments)
        ]
        assert before < 1e-250 or abs(after / before - 1) <= 1.01 * change_of(*rows)[0]


SHAPES = [1e-3, 0.1, 0.5, 1, 2, 7, 100, 1e4]


def test_the_slopes_of_the_gamma_tails():
    from scipy.special import gammainc, gammaincc

    for a, ratio in itertools.product(SHAPES, [1e-30, 1e-3, 0.3, 0.9, 0.99, 1, 1.01, 2, 30, 1e4]):
        assert_slopes_are_bounded(
            inexact.change_of_gamma_tail,
            lambda a, z: (gammainc(a, z), gammaincc(a, z)),
            (a, a * ratio),
        )


def test_the_slopes_of_the_beta_tails():
    from scipy.special import betainc

    for a, b in itertools.product(SHAPES, SHAPES):
        for z in (1e-6, 0.01, 0.3, 0.5, 0.9, 0.999, min(a / (a + b), 0.999)):
            assert_slopes_are_bounded(
                inexact.change_of_beta_tail,
                lambda a, b, z: (betainc(a, b, z), betainc(b, a, 1 - z)),
                (a, b, z),
            )


@pytest.mark.parametrize(
    ("formula", "point", "expected"),
    [
        (log(x) - y, (5e-324, 0.0), mpmath.log(5) - 324 * mpmath.log(10)),
        (x / y, (-2e-320, 1e-300), -2e-20),
        (x - y, (1.0000001e-289, 1e-289), 1e-296),
        (1 + y / (exp(x) - 1 - x), (1e-13, 1e-31), 1.00002),
        (sympy.beta(x, y), (365363.0, 2.0), 1 / (365363 * 365364)),
    ],
    ids=["subnormal", "negative subnormal", "tiny difference", "pole", "beta"],
)
def test_awkward_points_keep_their_digits(formula, point, expected):
    (found,) = ArrayFormula(formula, [x, y])([point[0]], [point[1]])
    assert found == pytest.approx(float(expected), rel=1e-12, abs=0)


def test_nan_gets_no_case():
    formula = sympy.Piecewise((x - y, x > y), (sympy.S.Half, True))
    np.testing.assert_array_equal(
        ArrayFormula(formula, [x, y])([np.nan, 3, 1], 2), [np.nan, 1, 0.5]
    )


@pytest.mark.slow
@pytest.mark.parametrize("shape", [2e5, 1e7, 1e9])
@pytest.mark.parametrize("deviations", [3, 4.6, 20])
def test_the_lower_gamma_tail_of_a_large_shape(shape, deviations):
    point = round(shape - deviations * shape**0.5)
    with mpmath.workdps(40):
        front = mpmath.exp(shape * mpmath.log(point) - point - mpmath.loggamma(shape + 1))
        expected = front * mpmath.hyp1f1(1, shape + 1, point, maxterms=10**6)
    rows = [np.array([shape]), np.array([float(point)])]
    (value,), (radius,) = ArrayFunction(GammaP(x, y), [x, y]).bounded(rows)
    assert abs(value - expected) <= radius < 1e-8 * expected


def test_a_lone_gamma_tail_of_a_large_shape_keeps_its_digits_under_lambdify():
    shape, z = sympy.symbols("shape z", positive=True)
    found = sympy.lambdify([shape, z], GammaP(shape, z))(np.array([1e6]), 995_000.0)
    with mpmath.workdps(30):
        density = mpmath.exp(10**6 * mpmath.log(995_000) - 995_000 - mpmath.loggamma(10**6 + 1))
        truth = density * mpmath.hyp1f1(1, 10**6 + 1, 995_000, maxterms=10**6)
    assert found[0] == pytest.approx(float(truth), rel=1e-11)


@pytest.mark.parametrize("mean", [1e118, 1.7e308])
def test_the_exponential_of_a_vast_square(mean):
    problem = sb.Problem(["Normal(0, 1)", "Normal(m, 2)"])
    posterior = sympy.lambdify([problem.x, *problem.parameters], problem.posterior(problem.x)[0])
    assert posterior(2.0, mean) == 1
