"""Phase-shift keying, against Craig's integral."""

import mpmath
import numpy as np
import pytest
import sympy
from sympy import Matrix, Rational, cos, pi, sin

import symbolic_bayes as sb
from tests.oracles.digits import assert_digits

a = sympy.Symbol("a", positive=True)
SHEAR = Matrix([[2, 1], [0, 1]])


def corners(count, radius):
    return [
        radius * Matrix([cos(2 * pi * k / count), sin(2 * pi * k / count)]) for k in range(count)
    ]


def keyed(means, covariance=((1, 0), (0, 1)), **options):
    return sb.Problem([sb.MultivariateNormal(mean, covariance) for mean in means], **options)


def craig(count, radius):
    with mpmath.workdps(30):
        h = radius * mpmath.sin(mpmath.pi / count)
        ends = mpmath.linspace(0, mpmath.pi * (count - 1) / count, 5)
        integral = mpmath.quad(lambda t: mpmath.exp(-((h / mpmath.sin(t)) ** 2) / 2), ends)
        return sympy.Float(integral / mpmath.pi, 30)


@pytest.mark.slow
@pytest.mark.parametrize("count", [5, 6, 7, 16])
def test_the_formula_in_the_radius(count):
    assert_digits(keyed(corners(count, a)).error.subs(a, 3), craig(count, 3), 20)


def test_the_formula_has_two_terms():
    assert str(keyed(corners(7, a)).error) == "2*OwenT(a*sin(pi/7), cot(pi/7)) + Phi(-a*sin(pi/7))"


def test_a_shear_a_shift_and_another_order_change_nothing():
    means = [SHEAR * mean + Matrix([5, 1]) for mean in corners(8, 3)]
    problem = keyed(means[::2] + means[1::2], SHEAR * SHEAR.T)
    assert_digits(problem.error_value(22), craig(8, 3), 20)


def test_a_polygon_that_is_nearly_regular_is_not_taken_for_one():
    first, *others = corners(6, 3)
    problem = keyed([first * (1 + Rational(1, 10**9)), *others])
    assert 1e-12 < abs(problem.error_value(20) - craig(6, 3)) < 1e-9


def test_the_risk_under_a_loss_that_is_the_same_for_all():
    loss = 1 + 2 * (1 - np.eye(6, dtype=int))
    assert_digits(keyed(corners(6, 3), loss=loss).risk, 1 + 2 * craig(6, 3), 20)


def test_a_short_sweep_uses_the_formula(monkeypatch):
    monkeypatch.delattr("symbolic_bayes.analysis.sweeps._digits_or_estimate")
    found = sb.sweep(keyed(corners(16, a)), {a: np.linspace(1, 3, 20)})
    assert found[-1] == pytest.approx(float(craig(16, 3)), rel=1e-13)
