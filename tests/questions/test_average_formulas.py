"""Closed forms of ``average``, against quadrature in mpmath."""

import mpmath as mp
import pytest
import sympy
from sympy import Rational, sqrt

import symbolic_bayes as sb
from symbolic_bayes import Laplace, MultivariateNormal, Normal, Problem, Uniform

g, h, m, t, u = sympy.symbols("g h m t u", positive=True)
a, b, q = sympy.symbols("a b q")
VALUES = {t: 3, m: Rational(3, 2), u: 5, b: -1}
LINK = Problem([Normal(-sqrt(2 * g), 1), Normal(sqrt(2 * g), 1)])
SHIFT = Problem([Normal(0, 1), Normal(a, 1)])
LAPLACES = Problem([Laplace(0, 1), Laplace(a, 1)])
BOXES = Problem([Uniform(0, 2), Uniform(1, 3)], [q, 1 - q])
PLANE = [MultivariateNormal([i * g, j * g], sympy.eye(2)) for i in (-1, 1) for j in (-1, 1)]
HALF_LINE, LINE = [0, 1, 4, 16, 64, mp.inf], [-mp.inf, -4, 0, 4, mp.inf]


def link(x):
    return mp.ncdf(-mp.sqrt(2 * x))


def shift(x):
    return mp.ncdf(-abs(x) / 2)


def laplaces(x):
    return mp.exp(-abs(x) / 2) / 2


def quadrature(x):
    return 1 - mp.ncdf(x) ** 2


def oblong(x):
    return 1 - mp.ncdf(x) * mp.ncdf(2 * x)


OBLONG = [MultivariateNormal([i * g, j * g], sympy.eye(2)) for i in (-1, 1) for j in (-2, 2)]
CASES = {
    "rayleigh power": (LINK, sb.Exponential(1 / t), link, HALF_LINE),
    "three branches": (LINK, sb.Gamma(3, t), link, HALF_LINE),
    "nakagami power": (LINK, sb.Gamma(m, t / m), link, HALF_LINE),
    "chi-square": (LINK, sb.ChiSquared(5), link, HALF_LINE),
    "uniform power": (LINK, Uniform(1, 4), link, [1, 4]),
    "rayleigh gain": (SHIFT, sb.Rayleigh(t), shift, HALF_LINE),
    "nakagami gain": (SHIFT, sb.Nakagami(2, t), shift, HALF_LINE),
    "maxwell gain": (SHIFT, sb.Maxwell(t), shift, HALF_LINE),
    "exponential gain": (SHIFT, sb.Exponential(t), shift, HALF_LINE),
    "gamma gain": (SHIFT, sb.Gamma(2, t), shift, HALF_LINE),
    "centred normal": (SHIFT, Normal(0, t), shift, LINE),
    "normal": (SHIFT, Normal(b, t), shift, LINE),
    "cut normal": (SHIFT, sb.Truncated(Normal(1, 2), 2, 5), shift, [2, 5]),
    "centred, cut": (SHIFT, sb.Truncated(Normal(0, 2), -1, 3), shift, [-1, 0, 3]),
    "cut at its mean": (SHIFT, sb.Truncated(Normal(1, 2), 1, sympy.oo), shift, [1, 4, mp.inf]),
    "below zero": (SHIFT, -sb.Rayleigh(t) - 1, shift, [-mp.inf, -8, -1]),
    "unknown variance": (
        SHIFT.subs(a, 1 / sqrt(g)),
        sb.GammaInverse(4, t),
        lambda x: shift(x**-0.5),
        HALF_LINE,
    ),
    "laplace": (SHIFT, Laplace(1, 2), shift, [-mp.inf, 0, 1, mp.inf]),
    "uniform": (SHIFT, Uniform(-1, t), shift, [-1, 0, 3]),
    "mixture": (LINK, sb.Mixture([sb.Exponential(1), sb.Gamma(2, t)], [0.3, 0.7]), link, HALF_LINE),
    "exponential over gamma": (LAPLACES, sb.Gamma(m, t), laplaces, HALF_LINE),
    "exponential over normal": (LAPLACES, Normal(b, t), laplaces, LINE),
    "rician power": (LAPLACES, t * sb.NoncentralChiSquared(2, m), laplaces, HALF_LINE),
    "rician branches": (LAPLACES, sb.NoncentralChiSquared(6, m), laplaces, HALF_LINE),
    "rician gain": (LAPLACES.subs(a, g**2), sb.Rice(m, t), lambda x: laplaces(x * x), HALF_LINE),
    "square": (Problem(PLANE), sb.Rayleigh(t), quadrature, HALF_LINE),
    "square, three branches": (Problem(PLANE), sb.Nakagami(3, t), quadrature, HALF_LINE),
    "oblong": (Problem(OBLONG), sb.Nakagami(2, t), oblong, HALF_LINE),
    "beta prior": (BOXES, sb.Beta(m, t), lambda x: min(x, 1 - x) / 2, [0, 0.5, 1]),
    "uniform prior": (BOXES, Uniform(0, 1), lambda x: min(x, 1 - x) / 2, [0, 0.5, 1]),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_closed_form(name):
    problem, law, error, points = CASES[name]
    mean = problem.average({problem.parameters[0]: law})
    assert "Integral" not in str(mean)
    x = sympy.Symbol("x", real=True)
    density = sympy.lambdify(x, law.subs(VALUES).pdf(x), "mpmath")
    with mp.workdps(20):
        truth = mp.quad(lambda x: error(x) * density(x), points)
    assert float(mean.subs(VALUES)) == pytest.approx(float(truth), rel=1e-13)


@pytest.mark.slow
def test_rayleigh_fading_is_as_short_as_in_the_book():
    mean = LINK.average({g: sb.Exponential(1 / t)})
    assert sympy.simplify(mean - (1 - sqrt(t / (1 + t))) / 2) == 0
    assert sympy.count_ops(mean) < 12


def test_a_tiny_mean_keeps_its_digits():
    mean = LINK.average({g: sb.Gamma(2, t)})
    assert float(mean.subs(t, 1e30)) == pytest.approx(3 / 16 * 1e-60, rel=1e-14, abs=0)
    assert sympy.lambdify(t, mean)(1e30) == pytest.approx(3 / 16 * 1e-60, rel=1e-12, abs=0)


@pytest.mark.slow
def test_branches_of_unequal_and_of_equal_power():
    both = LINK.subs(g, g + h).average({g: sb.Exponential(1 / t), h: sb.Exponential(1 / u)})
    single = LINK.average({g: sb.Exponential(1 / t)})
    by_the_book = (3 * single.subs(t, 3) - 5 * single.subs(t, 5)) / (3 - 5)
    assert float(both.subs(VALUES)) == pytest.approx(float(by_the_book), rel=1e-14)
    equal = LINK.average({g: sb.Gamma(2, 3)})
    assert float(both.subs({t: 3, u: 3})) == pytest.approx(float(equal), rel=1e-14)


def test_a_finite_law_gives_a_sum():
    mean = SHIFT.average({"a": sb.Categorical({0: q, 2: 1 - q})})
    assert mean == q / 2 + (1 - q) * sb.Phi(-1)


def test_a_table_of_values():
    mean = SHIFT.average({a: {0.5: 0.25, "2*t": 0.75}})
    assert float(mean.subs("t", 1)) == pytest.approx(float(shift(0.5) + 3 * shift(2)) / 4)


def test_the_risk_of_an_uncertain_cost():
    problem = Problem([Uniform(0, 2), Uniform(1, 3)], loss=[[0, 1], [g, 0]])
    assert problem.average({g: Uniform(0, 2)}, of="risk") == Rational(3, 16)


def test_the_support_decides_the_cases():
    boxes = Problem([Uniform(0, 1), Uniform(a, a + 1)]).average({a: Uniform(0, t)})
    assert [boxes.subs(t, value) for value in (Rational(1, 2), 4)] == [
        Rational(3, 8),
        Rational(1, 16),
    ]
