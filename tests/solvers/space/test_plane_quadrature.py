"""The last digits of integrals in the plane, where Gauss's nodes or doubles could lose them."""

import mpmath
import numpy as np
import pytest
import sympy
from mpmath.libmp import prec_to_dps
from sympy import Rational, pi

import symbolic_bayes as sb
from symbolic_bayes._numerics import bits_for, precision
from symbolic_bayes._numerics.arithmetic import DOUBLE_DOUBLES, DOUBLES, to_doubles
from symbolic_bayes._solvers.space.methods.iterated.correction import SampledCorrection
from symbolic_bayes._solvers.space.methods.iterated.integral import integrate
from symbolic_bayes._solvers.space.methods.iterated.integrand import Integrand
from symbolic_bayes._solvers.space.methods.iterated.singularities import is_positive
from symbolic_bayes._solvers.space.rule import rule_of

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


@pytest.mark.slow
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


def entries_beside_a_tilted_boundary(tilt):
    """Return one probability by sections, and from the law of a quadratic form."""
    first = sb.MultivariateNormal([0, 0], sympy.eye(2))
    second = sb.MultivariateNormal([Rational(11, 4), tilt], sympy.diag(Rational(1, 2), 1))
    return (sb.Problem([law, second]).confusion[0, 1] for law in (sb.Mixture([first] * 2), first))


@pytest.mark.slow
@pytest.mark.parametrize("decimals", [11, 13, 15])
def test_a_boundary_that_is_vertical_to_rounding_gives_no_wrong_digit(decimals):
    found, truth = entries_beside_a_tilted_boundary(Rational(1, 10**decimals))
    shown = found.evalf(19)
    last_place = 10.0 ** -prec_to_dps(shown._prec)
    assert abs(sympy.Float(shown, 30) / truth.evalf(30) - 1) < last_place <= 1e-10


def test_an_exactly_vertical_boundary_keeps_all_its_digits():
    found, truth = entries_beside_a_tilted_boundary(0)
    assert abs(sympy.Float(found.evalf(19), 30) / truth.evalf(30) - 1) < 1e-19


@pytest.mark.slow
def test_a_thin_layer_at_an_upright_break_is_not_left_out_of_a_mass():
    layer = 10**7 * sympy.exp(-(10**9) * x - y)
    formula = sympy.Piecewise((sympy.exp(-x - y) + layer, (x > 0) & (y > 0)), (0, True))
    with pytest.raises(sb.Undecided, match="does not settle"):
        sb.Problem([formula, sb.MultivariateNormal([0, 0], sympy.eye(2))], normalize=True)


def pole(place, order):
    height = (1 - order) / 2 * abs(y - place) ** -order
    return sb.Density(sympy.Piecewise((height, abs(y - place) < 1), (0, True)), y)


@pytest.mark.slow
@pytest.mark.parametrize(("order", "digits"), [(Rational(1, 10), 15), (Rational(1, 4), 12)])
def test_a_rare_error_keeps_the_mass_beside_poles_that_are_not_at_zero(order, digits):
    """The classes share only the first pole, where the first class loses."""
    rare, poles = Rational(1, 10**6), [pole(place, order) for place in (Rational(4, 3), 4, 7)]
    laws = [
        sb.Mixture([sb.Uniform(10, 11), poles[0]], [1 - rare, rare]),
        sb.Mixture([sb.Uniform(20, 21), *poles], [1 - 6 * rare, *[2 * rare] * 3]),
    ]
    spec = sb.Problem([sb.Independent([sb.Uniform(0, 1), law]) for law in laws]).spec
    rule = rule_of(spec)
    found, _ = integrate(spec.classes, rule, rule.risks, bits_for(digits))
    assert abs(found * 2 * 10**6 - 1) < 10.0**-digits


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mean", "odds", "digits"),
    [([0, 0], 1 - Rational(2, 10**12), 15), ([-39e-12, -14e-11], 1 + Rational(1, 10**14), 14)],
)
def test_a_neck_that_is_as_narrow_as_rounding(mean, odds, digits):
    first = sb.MultivariateNormal([0, 0], sympy.eye(2))
    second = sb.MultivariateNormal(mean, sympy.diag(2, Rational(1, 2)))
    found, truth = (
        sb.Problem([law, second], [1, odds], normalize=True).solution.method
        for law in (sb.Mixture([first] * 2), first)
    )
    entry, bits = found.rule.single(0, 1), bits_for(digits)
    with precision(100):
        assert abs(found.enclose(entry, bits).mid() / truth.enclose(entry, 80) - 1) < 2.0**-bits


def test_a_boundary_that_crosses_a_faint_spike():
    """The truth is from the Hellinger transforms, which share no code with the sections."""
    spiked = sb.Mixture([sb.Normal(-1.28, 1), sb.Normal(1.28, 0.0063)], [0.999999, 0.000001])
    laws = (
        [sb.StudentT(5.77, 1.95, 0.0978), spiked],
        [sb.Logistic(-0.742, 3.29), sb.Gamma(9.44, 2.25)],
    )
    problem = sb.Problem(list(map(sb.Independent, laws)))
    rule = rule_of(problem.spec)
    found, _ = integrate(problem.spec.classes, rule, rule.single(1, 0), bits_for(9))
    assert abs(float(found) / float(problem.confusion[1, 0].evalf(11)) - 1) < 1e-9


@pytest.mark.slow
def test_a_rare_thin_class_dents_the_region_of_rejection():
    """With the coordinates exchanged, the thin class has breakpoints across the lines."""
    rare = Rational(1, 125000)
    rows = ([0, 0], [1, 1]), ([2, 1.46], [2, 1]), ([1, 0.105], [1, 0.00186**2])
    found, truth = (
        sb.Problem(
            [sb.MultivariateNormal(mean[::order], np.diag(own[::order])) for mean, own in rows],
            [(1 - rare) / 2, (1 - rare) / 2, rare],
            reject=0.3,
        ).confusion[0, 1]
        for order in (1, -1)
    )
    assert abs(found.evalf(7) / truth.evalf(12) - 1) < 1e-7


def test_the_top_of_a_region_just_crosses_a_thin_class_that_never_wins():
    """Class 0 wins in a disc. The plane is sheared, so that its top is on no edge of a strip."""
    shear, sd, height = sympy.Matrix([[1, Rational(13, 10)], [0, 1]]), Rational(1, 10**7), 1.92269
    rows = ([0, 0], [1, 1]), ([0, 0], [4, 4]), ([0, Rational(str(height))], [1, sd**2])
    first, *others = (
        sb.MultivariateNormal(list(shear * sympy.Matrix(mean)), shear * sympy.diag(*own) * shear.T)
        for mean, own in rows
    )
    problem = sb.Problem([sb.Mixture([first] * 2), *others], [1, 1, 1e-11], normalize=True)

    def inside(z):
        half_chord = mpmath.sqrt(8 * mpmath.log(4) / 3 - (height + z * float(sd)) ** 2)
        return mpmath.npdf(z) * mpmath.erf(half_chord / mpmath.sqrt(2))

    assert abs(problem.confusion[2, 1].evalf(8) - (1 - mpmath.quad(inside, [-8, 0, 8]))) < 1e-8
