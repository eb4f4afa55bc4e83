"""The screen passes no point that has lost its digits, and passes nearly all the others."""

import contextlib

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Piecewise, Rational, exp, log, sqrt

import symbolic_bayes as sb
from symbolic_bayes._arrays.lambdified import ArrayFormula
from symbolic_bayes._arrays.points import PointFunction
from symbolic_bayes._arrays.screen import Screen
from symbolic_bayes._arrays.tape import Tape
from symbolic_bayes._exact.special import GammaP, GammaQ, Phi
from symbolic_bayes._exact.stand_ins import Floor, Power

x, y = sympy.symbols("x y")
UNARY = [
    *(lambda a: exp(-abs(a)), lambda a: log(abs(a)), lambda a: sqrt(abs(a)), Phi),
    *(lambda a: a**2, lambda a: 1 / a, lambda a: a**-3, lambda a: 1 - a, lambda a: a / 3),
    *(lambda a: Floor(100 * a) + Rational(1, 2), lambda a: GammaP(Rational(5, 2), abs(a))),
]
BINARY = [
    *(lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a * b, lambda a, b: a / b),
    *(lambda a, b: a**2 + b**2 + 1, lambda a, b: Power(abs(a), b), lambda a, b: GammaQ(a**2, b**2)),
    lambda a, b: Piecewise((a, x / y < 1), (b, True), evaluate=False),
]


def random_formula(generator, depth):
    if not depth:
        return [x, y, x - y, x / y, x * y - Rational(1, 10)][generator.integers(5)]
    if generator.random() < 0.5:
        return UNARY[generator.integers(len(UNARY))](random_formula(generator, depth - 1))
    parts = (random_formula(generator, depth - 1) for _ in range(2))
    return BINARY[generator.integers(len(BINARY))](*parts)


def passed(screen, point, tolerance):
    """Return the value that the screen is sure of, on floats or else on arrays."""
    value = screen.at_point(point, tolerance)
    if value is None:
        with contextlib.suppress(FloatingPointError):
            values, is_doubtful = screen.on_arrays(np.array(point)[:, None], tolerance)
            return values.item() if is_doubtful is None else None
    return value


def lost_digits(seed, count=12):
    """Return the points of a random formula that the screen passes though they are off."""
    generator = np.random.default_rng(seed)
    formula = random_formula(generator, 3)
    screen = Screen.of(Tape(formula, [x, y])) if formula.free_symbols else None
    exactly, wrong = PointFunction(formula, [x, y]), []
    first = 10 ** generator.uniform(-2, 1, count)
    second = first * (1 + generator.choice([-0.9, 3], count) * np.logspace(-9, 0, count))
    for point in zip(first.tolist(), second.tolist()) if screen else ():
        for tolerance in (1e-15, 1e-14, 1e-13, 1e-12):
            value = passed(screen, point, tolerance)
            if value is not None:
                if not abs(value - exactly(*point)) <= (tolerance + 2**-53) * abs(value):
                    wrong.append((formula, point))
                break
    return wrong


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 10**6))
def test_the_bound_holds_for_random_formulas(seed):
    assert lost_digits(seed) == []


def test_the_slope_of_the_normal_distribution():
    for z in np.linspace(-30, 8, 200):
        assert mpmath.npdf(z) / mpmath.ncdf(z) < (abs(z) + 1.6) * mpmath.ncdf(-z)


@pytest.mark.parametrize(
    "formula",
    [
        1 / (1 + (1 - y) / y * exp(x**2 / 2) * exp(-((x - 1) ** 2) / 2)),
        y * Phi(-log(y / (1 - y)) - x) + (1 - y) * Phi(log(y / (1 - y)) - x),
        sqrt(x**2 + (y - 1) ** 2) + 1,
    ],
    ids=["posterior", "error", "distance"],
)
def test_one_bound_clears_an_ordinary_array(formula):
    columns = [np.linspace(-3, 3, 101), np.linspace(0.1, 0.9, 101)]
    assert Screen.of(Tape(formula, [x, y])).on_arrays(columns, 1e-12)[1] is None


def test_only_the_points_that_cancel_are_in_doubt():
    _, is_doubtful = Screen.of(Tape(log(x), [x])).on_arrays(
        [np.array([2, 1 + 1e-9, 1, 0.5])], 1e-12
    )
    assert is_doubtful.tolist() == [False, True, True, False]


@pytest.mark.parametrize(
    ("formula", "point", "expected"),
    [
        (sqrt(x**2 + y**2), (3e-200, 4e-200), 5e-200),
        (x / sqrt(x**2 + y**2), (3e200, 4e200), 0.6),
        (x * y, (2e-320, 1e300), 2e-20),
        (Phi(-x) * y, (30.0, 1e100), mpmath.ncdf(-30) * 1e100),
        (Piecewise((1, x > y), (0, True)), (2**60 + 1, 2**60), 1),
        (Floor(x / y), (0.3, 0.1), 3),
    ],
    ids=["underflow", "overflow", "subnormal", "far tail", "long integers", "step"],
)
def test_a_single_awkward_point(formula, point, expected):
    assert ArrayFormula(formula, [x, y])(*point) == pytest.approx(float(expected), rel=1e-14, abs=0)


def test_many_doubtful_points_among_sure_ones():
    z = np.linspace(0, 37, 200)
    expected = [float(mpmath.ncdf(-mpmath.mpf(repr(point))) / 3) for point in z.tolist()]
    assert ArrayFormula(Phi(-x) / 3, [x])(z) == pytest.approx(expected, rel=1e-12, abs=0)


def test_a_long_product():
    formula = sympy.Mul(*(1 + x / k for k in range(1, 400)))
    assert ArrayFormula(formula, [x])(np.array([1.0, 2.0])) == pytest.approx([400, 200 * 401])


def test_no_points():
    assert ArrayFormula(log(x) - 1, [x])(np.empty((0, 3))).shape == (0, 3)


def test_a_posterior_with_cases_inside_survives_far_out():
    problem = sb.Problem(["Normal(0, 1)", "Laplace(1, 2)", "Normal(3, 1)"])
    posterior = sympy.lambdify(problem.x, problem.posterior(problem.x)[2])
    laplace, normal = mpmath.exp(-mpmath.mpf(39) / 2) / 4, mpmath.npdf(37)
    assert posterior(np.array([40.0]))[0] == pytest.approx(
        float(normal / laplace), rel=1e-12, abs=0
    )
