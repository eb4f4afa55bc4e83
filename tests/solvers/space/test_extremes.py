"""Features far finer, further apart or more numerous than a textbook's: right or refused."""

import mpmath
import numpy as np
import pytest
import sympy
from sympy import Rational, diag, exp, eye, log, pi, sin, sqrt

import symbolic_bayes as sb
from symbolic_bayes import Independent, MultivariateNormal, Phi
from symbolic_bayes._solvers.equations import discriminant
from tests.oracles.digits import assert_digits

x, y = sympy.symbols("x y")
BELL, UNIT = exp(-(x**2 + y**2) / 2) / (2 * pi), MultivariateNormal([0, 0], eye(2))


@pytest.mark.parametrize("phase", [40 * x, 40 * y, 3 * x + 4 * y])
@pytest.mark.slow
def test_a_ripple(phase):
    # The rippled class loses E max(-sin, 0)/2, and the mean of |sin| is 2/pi to within exp(-50).
    assert_digits(
        sb.Problem([BELL * (1 + sin(phase) / 2), UNIT]).error_value(6), (1 - 1 / (2 * pi)) / 2, 5
    )


@pytest.mark.slow
def test_too_fine_a_ripple_is_refused():
    with pytest.raises(sb.Undecided, match="too many pieces"):
        sb.Problem([BELL * (1 + sin(24 * x + 32 * y) / 2), UNIT]).error_value(6)


@pytest.mark.slow
def test_a_thin_ring():
    ring = exp(-200 * (sqrt(x**2 + y**2) - 1) ** 2) * 20 / (2 * pi) ** Rational(3, 2)
    with mpmath.workdps(25):  # by the radius, whose two laws cross at the roots of a quadratic
        laws = [lambda r: mpmath.npdf(r, 1, mpmath.mpf(1) / 20), lambda r: mpmath.exp(-r * r / 2)]
        cuts = [
            mpmath.findroot(lambda r: mpmath.log(laws[0](r) / laws[1](r)), (1 + k / 10, 1 + k / 8))
            for k in (-1, 1)
        ]
        wanted = mpmath.quad(lambda r: r * min(f(r) for f in laws), [0, 0.5, *cuts, 1.5, 3]) / 2
    assert_digits(sb.Problem([ring, UNIT]).error_value(11), wanted, 10)


@pytest.mark.parametrize("variance", [1e-6, 1e-12])
@pytest.mark.parametrize("share", [Rational(1, 100), Rational(1, 10**13)])
def test_a_narrow_spike_in_a_mixture(variance, share):
    spike = sb.Mixture([sb.Normal(0, 1), sb.Normal(1.3, variance**0.5)], [1 - share, share])
    problem = sb.Problem([Independent([sb.Normal(0, 1), law]) for law in (spike, sb.Normal(2, 1))])
    assert_digits(problem.error_value(), sb.Problem([spike, sb.Normal(2, 1)]).error_value(20), 14)


def cauchy_error(gap):
    """Along each line, the second class wins where a quadratic in y is positive."""

    def lost(x):
        near, far = 1 + x * x, 1 + (x - gap) ** 2
        a, b, c = near - far, gap * far, near - far * (1 + gap * gap)
        if b * b <= a * c:
            return int(a > 0) / near
        low, high = sorted((-b + side * mpmath.sqrt(b * b - a * c)) / a for side in (-1, 1))
        between = (mpmath.atan(high) - mpmath.atan(low)) / mpmath.pi
        return (1 - between if a > 0 else between) / near

    with mpmath.workdps(60):
        gap, root = mpmath.mpf(gap), mpmath.sqrt(gap * gap + 4)
        marks = [0, gap / 2, gap, (gap - root) / 2, (gap + root) / 2]
        return mpmath.quad(lost, [-mpmath.inf, *sorted(marks), mpmath.inf], maxdegree=7) / mpmath.pi


@pytest.mark.slow
@pytest.mark.parametrize("gap", [3, 1000])
def test_cauchy_products_apart(gap):
    problem = sb.Problem([Independent([sb.Cauchy(place, 1)] * 2) for place in (0, gap)])
    assert_digits(problem.error_value(10), cauchy_error(gap), 9)


def test_supports_that_only_touch():
    assert (
        sb.Problem([Independent([sb.Uniform(0, 1), sb.Uniform(k, k + 1)]) for k in (0.1, 1.1)])
        .error_value()
        .is_zero
    )


@pytest.mark.slow
def test_a_skew_normal():
    problem = sb.Problem([2 * BELL * Phi(3 * x + 4 * y), UNIT])
    assert_digits(problem.error_value(), (1 - sympy.atan(5) / pi) / 2, 14)


def test_only_exact_boundaries_are_proved():
    three = [UNIT, MultivariateNormal([2, 0], diag(1, 2)), MultivariateNormal([0, 2], diag(3, 1))]
    assert sb.Problem(three).proved and sb.Problem(three[:2], reject=0.2).proved
    assert sb.Problem([Independent([sb.Poisson(k)] * 2) for k in (1, 2)]).proved
    assert not sb.Problem(three, reject=0.2).proved
    assert not any(
        sb.Problem([Independent([sb.Laplace(k, 1)] * n) for k in range(n)]).proved for n in (2, 3)
    )


@pytest.mark.parametrize("gap", [100, 10**4, 10**6])
def test_normals_far_apart(gap):
    # Two equal pairs decide the error.
    laws = [MultivariateNormal([k * gap, 0], eye(2)) for k in (0, 1, -1)]
    problem = sb.Problem([*laws, MultivariateNormal([0, 9 * gap], diag(2, 3))])
    assert_digits(problem.error_value(20), Phi(-Rational(gap, 2)), 19)


@pytest.mark.parametrize("last", [[0.5, 2], [3, 0]])
def test_a_shared_covariance_in_many_dimensions(last):
    root = np.tril(np.random.default_rng(0).integers(-1, 2, (80, 80)), -1) + 7.0 * np.eye(80)
    means = np.array([[0, 0], [1, 0], last])
    problem = sb.Problem(
        [MultivariateNormal(root[:, [3, 50]] @ mean, root @ root.T) for mean in means]
    )
    wanted = sb.Problem([MultivariateNormal(mean, eye(2)) for mean in means]).error
    assert problem.solution.method.name == "projection"
    assert_digits(problem.error_value(40), wanted, 39)
    assert_digits(problem.error, wanted, 30)


def test_logarithms_are_short():
    shells = sb.Problem([MultivariateNormal(np.zeros(100), k * np.eye(100)) for k in (1, 3)])
    assert shells.error.atoms(log) == shells.boundary_equation(0, 1).atoms(log) == {log(3)}
    pair = sb.Problem([MultivariateNormal([0, 0], 4 * eye(2)), UNIT])
    assert discriminant(pair.spec, 0) == -(x**2) / 8 - y**2 / 8 - log(16 * pi)
