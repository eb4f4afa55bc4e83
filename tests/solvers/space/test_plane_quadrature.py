"""The last digits of integrals in the plane, where Gauss's nodes or doubles could lose them."""

import mpmath
import numpy as np
import pytest
import sympy
from sympy import Rational, pi

import symbolic_bayes as sb
from symbolic_bayes._numerics.arithmetic import DOUBLE_DOUBLES, DOUBLES, to_doubles
from symbolic_bayes._solvers.space.methods.iterated.correction import SampledCorrection
from symbolic_bayes._solvers.space.methods.iterated.integrand import Integrand
from symbolic_bayes._solvers.space.methods.iterated.singularities import is_positive

x, y = sympy.symbols("x y")


def cauchy_against_narrow_normal(centre, sd):
    """Integrate along rays from the normal's mean, in its standard deviations."""

    def on_ray(angle):
        def cauchy(r):
            u, v = (centre + sd * r * part(angle) for part in (mpmath.cos, mpmath.sin))
            return sd**2 / (mpmath.pi**2 * (1 + u * u) * (1 + v * v))

        edge = mpmath.findroot(lambda r: mpmath.log(2 * mpmath.pi * cauchy(r)) + r * r / 2, 7)
        inside = mpmath.quad(lambda r: cauchy(r) * r, [0, edge], method="gauss-legendre")
        return inside + mpmath.exp(-edge * edge / 2) / (2 * mpmath.pi)

    return mpmath.pi * sum(on_ray(mpmath.pi * k / 6) for k in range(12)) / 12


@pytest.mark.parametrize(("centre", "sd"), [(0, Rational(1, 10**4)), (3, Rational(1, 10**6))])
def test_a_narrow_normal_on_a_heavy_tail(centre, sd):
    normal = sb.MultivariateNormal([centre, centre], sympy.eye(2) * sd**2)
    found = sb.Problem([1 / (pi**2 * (1 + x**2) * (1 + y**2)), normal]).error_value(15)
    with mpmath.workdps(25):
        truth = cauchy_against_narrow_normal(centre, mpmath.mpf(sd))
        assert abs(mpmath.mpf(found) / truth - 1) < 1e-15


def test_lines_far_out_in_a_heavy_tail_keep_their_mass():
    """Two sheared Student laws, whose error is a Student tail at half their distance."""
    laws = [(1 + (y**2 + (x + y - m) ** 2) / 3) ** Rational(-5, 2) / (2 * pi) for m in (0, 2)]
    truth = Rational(1, 3) - sympy.sqrt(3) / (4 * pi)
    assert abs(sb.Problem(laws).error_value(15) / truth.evalf(30) - 1) < 1e-15


@pytest.mark.slow
def test_three_cauchy_laws_that_tie_far_out():
    """The twin is sheared, which changes no probability."""
    centres = [(0, -1), (2, -2), (0, 1)]
    found, sheared = (
        sb.Problem(
            [(1 + (u - a) ** 2 + (v - b) ** 2) ** Rational(-3, 2) / (2 * pi) for a, b in centres]
        ).error_value(15)
        for u, v in ((x, y), (y, x + y))
    )
    assert abs(found / sheared - 1) < 1e-15


AT_THE_EDGE = {
    "an endless score is no tie": [
        [sb.Exponential(Rational(100, 87)), sb.Gamma(3.08, 1.06)],
        [sb.Gamma(5.42, 1.4), sb.Cauchy(-1.6, 0.49)],
    ],
    "there is no tie where no class is": [
        [sb.Uniform(-0.54, 5.49), sb.Mixture([sb.Normal(-1.02, 2.24), sb.Normal(1.02, 0.448)])],
        [sb.Logistic(1.17, 1.56), sb.Gamma(4.84, 0.88)],
    ],
    "a boundary runs within 1e-14 of it": [
        [sb.Normal(-1.1, 1.47), sb.Cauchy(1.36, 1.47)],
        [sb.Cauchy(1.76, 1.76), sb.Beta(1.15, 2.65)],
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize("rows", AT_THE_EDGE.values(), ids=AT_THE_EDGE)
def test_a_reject_option_at_the_edge_of_a_support(rows):
    found, exchanged = (
        sb.Problem([sb.Independent(row[::order]) for row in rows], reject=0.3).error_value(15)
        for order in (1, -1)
    )
    assert abs(found / exchanged - 1) < 1e-15


@pytest.mark.parametrize("shape", [3.3, 330.3])
def test_a_sample_in_pairs_removes_the_bias_of_doubles(shape):
    law = sb.Independent([sb.Gamma(shape, 1 / Rational(str(shape)))] * 2)
    integrand, count = Integrand([law], None, lambda _: None), 400
    grid = 1 + np.linspace(-0.9, 0.9, count) * min(1, 4 / shape**0.5)
    across, along = grid[:, None], np.tile(grid, (count, 1))
    values = integrand.values(across, along, DOUBLES)
    steps = np.full(along.shape, 1 / values.sum())
    nodes = tuple(map(DOUBLE_DOUBLES.array, (across, along, steps)))
    correction = SampledCorrection(integrand, 56)
    with np.errstate(all="ignore"):
        found = correction.masses(values * steps, nodes, np.ones(count), np.ones((1, count))).sum()
        truth = (integrand.values(*nodes[:2], DOUBLE_DOUBLES) * nodes[2]).sum()
    assert abs(to_doubles(found - truth)) <= correction.errors()[0] < 2.0**-52


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (x**2 + 2 * x * y + 2 * y**2 + 1, True),
        ((x + 4) ** 2 + 2 * (x + 4) * (y - 2) + 2 * (y - 2) ** 2 + 3, True),
        (x**2 + 2 * x * y + 2 * y**2, False),
        (x**2 + 3 * x * y + 2 * y**2 + 1, False),
        (x**2 + x * y + y**2 + 3 * x + 1, False),
    ],
)
def test_positive_quadratics_are_no_break_curves(formula, expected):
    assert is_positive(formula) == expected


@pytest.mark.slow
def test_strips_that_crowd_beside_a_cusp():
    rows = [
        [sb.Normal(0.24, 1.76), sb.Normal(-1.83, 2.35)],
        [sb.Uniform(1.23, 5.4), sb.Gamma(5.04, 0.6)],
        [sb.Beta(1.18, 2.43), sb.Weibull(1.44, 1.21)],
    ]
    found, exchanged = (
        sb.Problem([sb.Independent(row[::order]) for row in rows]).error_value(15)
        for order in (1, -1)
    )
    assert abs(found / exchanged - 1) < 1e-15
