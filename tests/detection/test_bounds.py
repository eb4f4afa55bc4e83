"""The Chernoff and Bhattacharyya bounds, against mpmath and closed forms."""

import mpmath
import numpy as np
import pytest
import sympy
from scipy import optimize, stats
from sympy import Rational, exp, sqrt

import symbolic_bayes as sb
from symbolic_bayes import detection
from tests.detection.conftest import as_float
from tests.oracles.digits import assert_digits

pytestmark = pytest.mark.usefixtures("thirty_digits")


@pytest.mark.parametrize(
    ("classes", "cuts"),
    [
        (["Normal(0, 1)", "Normal(2, 1.5)"], [-40, 0, 2, 40]),
        (["Gamma(2, 2)", "Gamma(5, 1)"], [0, 5, 200]),
        (["Laplace(0, 1)", "Laplace(2, 1)"], [-90, 0, 2, 90]),
        (["Normal(0, 1)", "Logistic(1, 1)"], [-90, -9, 0, 9, 90]),
    ],
)
@pytest.mark.slow
def test_bounds(classes, cuts):
    problem = sb.Problem(classes, [0.45, 0.55])
    first, second = (sympy.lambdify(problem.x, problem.discriminant(k), "mpmath") for k in (0, 1))

    def integral(s, power=0):
        return mpmath.quad(
            lambda t: (
                (first(t) - second(t)) ** power * mpmath.exp(s * first(t) + (1 - s) * second(t))
            ),
            cuts,
        )

    assert_digits(detection.bhattacharyya_bound(problem), as_float(integral(0.5)), 20)
    with mpmath.workdps(20):
        best = mpmath.findroot(lambda s: integral(s, 1), (0.05, 0.95), solver="anderson")
    assert_digits(detection.chernoff_bound(problem), as_float(integral(best)), 20)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("classes", "laws", "value"),
    [
        (["Normal(0, 1)", "Normal(a, 1)"], lambda a: (stats.norm(), stats.norm(a)), value)
        for value in (0, 0.5, 3)
    ]
    + [
        (
            ["Exponential(1)", "Exponential(a)"],
            lambda a: (stats.expon(), stats.expon(0, 1 / a)),
            0.2,
        )
    ],
)
@pytest.mark.parametrize("prior", [0.2, 0.5, 0.9])
def test_chernoff_bound_in_symbols(classes, laws, value, prior):
    formula = detection.chernoff_bound(sb.Problem(classes, ["q", "1 - q"]))
    x = np.linspace(max(laws(value)[0].support()[0], -40), 150, 100_001)
    null, other = (np.log(q) + law.logpdf(x) for q, law in zip((prior, 1 - prior), laws(value)))

    def integral(s):
        return np.trapezoid(np.exp(s * null + (1 - s) * other), x)

    least = min(optimize.minimize_scalar(integral, bounds=(0, 1)).fun, prior, 1 - prior)
    assert float(formula.subs({"a": value, "q": prior})) == pytest.approx(least, rel=1e-6)


def test_short_formulas():
    a, q = sympy.symbols("a q")
    lopsided = sb.Problem(["Normal(0, 1)", "Normal(1, 1)"], [0.1, 0.9])
    assert detection.chernoff_bound(lopsided) == Rational(1, 10)
    costly = sb.Problem(["Normal(0, 1)", "Normal(2, 1)"], [q, 1 - q], loss=[[1, 2], [5, 0]])
    bound = detection.bhattacharyya_bound(costly).doit()
    assert bound == q + sqrt(5) * sqrt(q) * sqrt(1 - q) / exp(Rational(1, 2))
    cubes = detection.bhattacharyya_bound(sb.Problem([sb.Weibull(a, 3), sb.Weibull(q, 3)]))
    assert cubes.subs({a: 1, q: 4}) == Rational(8, 65)
    area = detection.auc(sb.Problem([sb.Uniform(0, 1), sb.Uniform(0, a)]))
    assert (area.subs(a, 2), area.subs(a, 0.25)) == (Rational(3, 4), Rational(7, 8))


@pytest.mark.slow
def test_chances_of_0_and_1():
    a, q = sympy.symbols("a q")
    counts = sb.Problem([sb.Geometric(a), sb.Geometric(0.25)])
    assert counts.overlap.subs(a, 1) == Rational(1, 4)
    assert detection.d_prime(counts).subs(a, 1) == -2 * sb.PhiInverse(Rational(1, 8))
    coins = sb.Problem([sb.Binomial(10, a), sb.Binomial(10, 0.5)])
    assert detection.bhattacharyya_bound(coins).subs(a, 1) == Rational(1, 64)
    plane = sb.Problem([sb.MultivariateNormal([k, k], np.eye(2)) for k in range(2)], [q, 1 - q])
    assert plane.error.subs(q, 0) == plane.risk.subs(q, 1) == 0
    assert plane.confusion.subs(q, 0) == sympy.Matrix([[0, 1], [0, 1]])


@pytest.mark.slow
def test_the_least_of_a_transform_that_is_nearly_flat():
    problem = sb.Problem([sb.Logistic(0, 1), sb.Logistic(1e-7, 1 + 1e-8)])
    assert_digits(detection.chernoff_bound(problem), detection.bhattacharyya_bound(problem), 25)


def test_chernoff_bound_of_counts_without_a_formula():
    problem = sb.Problem([sb.Poisson(3), sb.Geometric(0.2)])
    k = np.arange(1, 200)
    null, other = stats.poisson.logpmf(k, 3), stats.geom.logpmf(k, 0.2)

    def bound(s):
        return np.exp(s * null + (1 - s) * other).sum() / 2

    least = optimize.minimize_scalar(bound, bounds=(0, 1), options={"xatol": 1e-9}).fun
    assert float(detection.chernoff_bound(problem)) == pytest.approx(least, rel=1e-13)


def test_the_least_of_a_transform_that_is_very_sharp():
    thin = Rational(1, 10**9)
    planar = [sb.MultivariateNormal([m, 0], [[v, 0], [0, 1]]) for m, v in ((0, 1), (10**5, thin))]
    on_line = sb.Problem([sb.Normal(0, 1), sb.Normal(10**5, sqrt(thin))])
    assert_digits(
        detection.chernoff_bound(sb.Problem(planar)), detection.chernoff_bound(on_line), 15
    )


@pytest.mark.slow
def test_bhattacharyya_bound_where_a_density_touches_0():
    problem = sb.Problem(["exp(-x^2/2)*(1 + cos(3*x))", sb.Normal(0, 1)], normalize=True)
    zeros = [mpmath.pi * (2 * k + 1) / 3 for k in range(-6, 6)]
    area = mpmath.quad(lambda x: mpmath.npdf(x) * abs(mpmath.cos(3 * x / 2)), zeros)
    expected = area / mpmath.sqrt(2 + 2 * mpmath.exp(-4.5))
    assert_digits(detection.bhattacharyya_bound(problem), as_float(expected), 15)


@pytest.mark.slow
def test_a_small_power_of_a_sum_of_exponentials_against_a_heavy_tail():
    heavy, light = sb.StudentT(2.1), [sb.Exponential(1e6), sb.Laplace(2e-6, 1.4e-6)]
    classes = [sb.Mixture([heavy, sb.GammaInverse(1.9, 2e-6)]), sb.Mixture(light)]
    problem = sb.Problem(classes, [0.1, 0.9])
    assert float(problem.error) < float(detection.chernoff_bound(problem)) < 0.06
