"""Classes in several dimensions that are not normal."""

import pickle

import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Interval, N, Rational, exp, eye, pi, sqrt

import symbolic_bayes as sb
from symbolic_bayes import Independent, MultivariateNormal, Phi
from tests.oracles.digits import assert_digits

x, y, z = sympy.symbols("x y z")


def agrees(problem, wanted, digits=10):
    assert_digits(problem.error_value(digits + 1), wanted, digits)
    estimate = problem.error_estimate(2e-4)
    assert abs(estimate.value - float(wanted)) < 4 * estimate.standard_error


def test_exponentials_reduce_to_their_sum():
    problem = sb.Problem([Independent([sb.Exponential(rate)] * 2) for rate in (2, 1)])
    line = sb.Problem([sb.Gamma(2, 0.5), sb.Gamma(2, 1)])
    agrees(problem, line.error, 14)
    assert_digits(problem.confusion[1, 0], line.confusion[1, 0], 10)
    assert (
        problem.g_max.subs({x: -1, y: 1}) == 0 and problem.g_max.subs({x: 3, y: 0}) == exp(-3) / 2
    )
    with pytest.raises(sb.InvalidInput, match="no density"):
        problem.classify([-1, 1])


def test_more_than_twenty_digits_are_refused():
    problem = sb.Problem([Independent([sb.Cauchy(k, 1), sb.Laplace(k, 2)]) for k in (0, 1)])
    with pytest.raises(sb.Undecided, match="20 digits"):
        problem.error_value(40)


@pytest.mark.parametrize(
    ("first", "second", "noise"),
    [
        (sb.Laplace(0, 1), sb.Normal(1, 2), sb.Cauchy(0, 1)),
        (sb.Gamma(0.5, 1), sb.Gamma(2, 1), sb.Uniform(3, 4)),
        (sb.Laplace(0, 1), sb.Laplace(100, 1), sb.Logistic(5, 0.001)),
    ],
)
def test_a_coordinate_of_noise_changes_nothing(first, second, noise):
    for order in (1, -1):
        problem = sb.Problem([Independent([law, noise][::order]) for law in (first, second)])
        assert_digits(problem.error_value(10), sb.Problem([first, second]).error, 9)


def test_mixtures_whose_boundaries_cross():
    classes = [
        sb.Mixture([MultivariateNormal([k, k * side], eye(2)) for k in (1, -1)]) for side in (1, -1)
    ]
    agrees(sb.Problem(classes), 2 * Phi(1) * Phi(-1))


@pytest.mark.slow
def test_discs():
    problem = sb.Problem(["piecewise(x^2 + y^2 < 1, 1/Pi)", "piecewise((x - 1)^2 + y^2 < 1, 1/Pi)"])
    agrees(problem, Rational(1, 3) - sqrt(3) / (4 * pi))


@pytest.mark.slow
def test_a_cone_against_heavy_tails():
    radius = sqrt((x - 1) ** 2 + y**2)
    problem = sb.Problem([exp(-radius) / (2 * pi), (1 + radius**2) ** Rational(-3, 2) / (2 * pi)])
    radial = [
        sb.Gamma(2, 1),
        sb.Density(x / (1 + x**2) ** Rational(3, 2), support=Interval(0, sympy.oo)),
    ]
    agrees(problem, sb.Problem(radial).error_value(15))


@pytest.mark.slow
def test_a_formula_on_a_square():
    square = Interval(0, 1) ** 2
    problem = sb.Problem([sb.Density(x + y, support=square), sb.Density(1, (x, y), square)])
    agrees(pickle.loads(pickle.dumps(problem)), Rational(5, 12))


def test_disjoint_supports():
    assert (
        sb.Problem([Independent([sb.Uniform(k, k + 1)] * 2) for k in (0, 2)]).error_value().is_zero
    )


@pytest.mark.slow
def test_a_fold_between_the_lines_first_looked_at():
    laws = [([0, 0], eye(2)), ([2, 0], [[2, 1], [1, 2]]), ([0, 3], [[3, 0], [0, 0.5]])]
    upright = sb.Problem([MultivariateNormal(*law) for law in laws], reject=0.2)
    turned = sb.Problem([MultivariateNormal(m[::-1], np.flip(s)) for m, s in laws], reject=0.2)
    agrees(upright, turned.error_value(11), 9)


@pytest.mark.slow
def test_the_maple_procedures():
    def bell(a, b):
        return exp(-((x - a) ** 2 + (y - b) ** 2) / 2) / (2 * pi)

    assert_digits(sb.saiso([bell(0, 0) / 2, bell(2, 0) / 2], 30), Phi(-1), 28)
    inside = (x > 0) & (x < y) & (y < 1)
    weighted = [sympy.Piecewise((height, inside), (0, True)) for height in (3 * x, 1)]
    assert sb.Problem.from_weighted(weighted).priors == (Rational(1, 2), Rational(1, 2))
    assert_digits(sb.saiso(weighted), Rational(19, 54), 14)


def test_parameters():
    rate = sympy.Symbol("k")
    formula = sb.Density(rate**2 * exp(-rate * (x + y)), (x, y), Interval(0, sympy.oo) ** 2)
    problem = sb.Problem([formula, Independent([sb.Exponential(1)] * 2)])
    with pytest.raises(sb.NoClosedForm, match="k"):
        N(problem.error)
    assert_digits(
        problem.subs({rate: 2}).error_value(10),
        sb.Problem([sb.Gamma(2, 0.5), sb.Gamma(2, 1)]).error,
        9,
    )


def test_estimates_beyond_the_plane():
    student = [
        (1 + ((x - m) ** 2 + y**2 + z**2) / 3) ** -3 * 4 / (3 * sqrt(3) * pi**2) for m in (0, 2)
    ]
    counts = [Independent([sb.Poisson(rate)] * 3 + [sb.Normal(0, 1)]) for rate in (1, 2)]
    for classes, wanted in (
        (student, stats.t.cdf(-1, 3)),
        (counts, sb.Problem([sb.Poisson(3), sb.Poisson(6)]).error),
        (
            [Independent([sb.Exponential(r)] * 5) for r in (1, 2)],
            sb.Problem([sb.Gamma(5, 1), sb.Gamma(5, 2)]).error,
        ),
    ):
        value, spread = sb.Problem(classes).error_estimate(2e-4)
        assert abs(value - float(wanted)) < 4 * spread


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (exp(-(x**2) - y**2), "has mass 3.14"),
        (x * y + x, "cannot be found"),
        ((x + y**2) * exp(-(x**2) - y**2), "negative"),
        (sb.Density(x + y, support=Interval(0, 1)), "not a region"),
        (Independent([sb.Poisson(1), sb.Normal(0, 1)]), "discrete"),
        (sb.Mixture([MultivariateNormal([0, 0], s) for s in (eye(2), sympy.ones(2))]), "singular"),
    ],
)
def test_bad_classes(other, cause):
    with pytest.raises(sb.InvalidInput, match=cause):
        sb.Problem([MultivariateNormal([0, 0], eye(2)), other])


def mass_of(formula):
    return (
        sb.Problem([formula, MultivariateNormal([0, 0], eye(2))], normalize=True)
        .classes[0]
        .normalising_constant
    )


@pytest.mark.slow
@pytest.mark.parametrize("height", [1000, -1])
def test_a_narrow_spike_or_dip_in_a_formula_counts(height):
    spike = exp(-(10**6) * ((x - Rational(13, 10)) ** 2 + (y - Rational(7, 10)) ** 2))
    extra = mass_of(exp(-sqrt(x**2 + y**2)) * (1 + height * spike)) - 2 * pi
    assert_digits(extra, height * pi * exp(-sqrt(218) / 10) / 10**6, 5)


def test_a_curved_ridge():
    assert mass_of(exp(-(x**2) / 2 - 200 * (y - x**2) ** 2)) == pi / 10


@pytest.mark.slow
def test_a_mass_that_is_a_fraction_is_exact():
    problem = sb.Problem.from_weighted(
        [exp(-sqrt(x**2 + y**2)) / (6 * pi), exp(-(x**2 + y**2) / 2) / (3 * pi)]
    )
    assert problem.priors == (Rational(1, 3), Rational(2, 3))
    cut = 1 + sqrt(1 + 2 * sympy.log(2))
    assert_digits(
        float(problem.error), (1 - (1 + cut) * exp(-cut) + 2 * exp(-(cut**2) / 2)) / 3, 15
    )


def test_binary_features_give_fractions():
    classes = [Independent([sb.Bernoulli(p)] * 2) for p in (0.3, 0.7)]
    assert sb.Problem(classes).confusion * 100 == sympy.Matrix(
        [[91, 9], [51, 49]]
    )  # ties go to the first
    assert sb.Problem(classes, reject=0.3).confusion * 100 == sympy.Matrix(
        [[49, 9, 42], [9, 49, 42]]
    )
    pairs = sb.Mixture([Independent([sb.Bernoulli(p)] * 2) for p in (0.1, 0.9)], [0.5, 0.5])
    assert sb.Problem([pairs, Independent([sb.Bernoulli(0.5)] * 2)]).error == Rational(17, 50)


@pytest.mark.slow
@pytest.mark.parametrize(("rates", "factor"), [((1, 2), 2), ((1, 2, 3), 2), ((1, 1), 100)])
def test_counts_reduce_to_their_sum(rates, factor):
    problem = sb.Problem(
        [Independent([sb.Poisson(k * rate) for rate in rates]) for k in (1, factor)]
    )
    summed = sb.Problem([sb.Poisson(k * sum(rates)) for k in (1, factor)])
    assert_digits(pickle.loads(pickle.dumps(problem.error)), summed.error_value(30), 17)


@pytest.mark.parametrize("shift", [Rational(10**7, 3), 10**10])
def test_classes_far_from_the_origin(shift):
    pair = [(sb.Laplace(shift, 1), sb.Normal(shift + 1, 1)), (sb.Laplace(0, 1), sb.Normal(1, 1))]
    noise = sb.Uniform(-shift, 1 - shift)
    problem = sb.Problem([Independent([noise, law]) for law in pair[0]])
    assert_digits(problem.error_value(), sb.Problem(pair[1]).error, 14)


@pytest.mark.parametrize(("gap", "digits"), [(1e-7, 8), (1e-9, 6), (1e-15, 6)])
def test_confusion_of_nearly_equal_classes(gap, digits):
    laws = sb.Exponential(3), sb.Exponential(3 + gap)
    problem = sb.Problem([Independent([sb.Logistic(0, 1), law]) for law in laws])
    assert_digits(problem.error_value(10), sb.Problem(laws).error, 9)
    assert_digits(N(problem.confusion[0, 1], digits), sb.Problem(laws).confusion[0, 1], digits)


def test_printing_estimates_what_would_be_slow():
    def blobs(y):
        return sb.Mixture([MultivariateNormal([k, y], eye(2)) for k in range(10)], [0.1] * 10)

    problem = sb.Problem([blobs(0), blobs(2)])
    assert "standard error" in str(problem)
    assert_digits(problem.error_value(10), Phi(-1), 9)


@pytest.mark.slow
def test_confusion_near_the_folds_of_a_hyperbola():
    first, second = (
        MultivariateNormal([0, 0], [[a / 10**7, b / 10**7], [b / 10**7, c / 10**7]])
        for a, b, c in ((7.6, 0.1, 8.2), (7.9, -1.7, 6.4))
    )
    twice = sb.Mixture([first, first], [0.5, 0.5])  # the same class, by numerical sections
    found, wanted = (
        sb.Problem([law, second], [0.6, 0.4]).confusion[0, 1] for law in (twice, first)
    )
    assert abs(found.ball(57).mid() - wanted.ball(80)) < 3e-18


@pytest.mark.slow
def test_heavy_tails_that_agree_to_rounding():
    cauchy = [1 / (2 * pi * (1 + (x - m) ** 2 + y**2) ** Rational(3, 2)) for m in (0, 2)]
    assert_digits(sb.Problem(cauchy).error_value(12), Rational(1, 4), 11)
    near = sb.Problem([cauchy[0], cauchy[0].subs({x: x - Rational(3, 50), y: y - Rational(2, 25)})])
    assert_digits(N(near.confusion[0, 1], 30), sympy.acot(Rational(1, 20)) / pi, 28)


@pytest.mark.slow
def test_far_ties_leave_a_confusion_entry_some_digits():
    """Each class is one Cauchy law, written as a mixture so that it is integrated."""
    laws = [sb.MultivariateT(centre, eye(2), 1) for centre in ([0, 0], [1, 2])]
    entry = sb.Problem([sb.Mixture([law, law]) for law in laws]).confusion[0, 1]
    assert_digits(N(entry), sympy.acot(sympy.sqrt(5) / 2) / pi, 7)


@pytest.mark.slow
@pytest.mark.parametrize("turned", [False, True])
def test_a_straight_boundary_that_meets_a_vanishing_edge(turned):
    across, up = (y, x) if turned else (x, y)
    fading = sympy.Heaviside(up) * 2 * up * exp(-(up**2)) / sqrt(2 * pi)
    classes = [fading * exp(-((across + side * up) ** 2) / 2) for side in (1, -1)]
    assert_digits(sb.Problem(classes).error_value(10), (1 - 1 / sqrt(3)) / 2, 9)


@pytest.mark.slow
def test_twenty_digits_where_lines_touch_the_support():
    problem = sb.Problem(["piecewise(x^2 + y^2 < 1, 1/Pi)", "piecewise((x - 1)^2 + y^2 < 1, 1/Pi)"])
    assert_digits(problem.error_value(20), Rational(1, 3) - sqrt(3) / (4 * pi), 19)


@pytest.mark.parametrize(
    ("shape", "wanted"),
    [
        (exp(-(x**2) / 18 - y**2 * exp(-x) / 2 - x / 2), stats.norm.cdf(-1 / 6)),
        (
            sympy.Piecewise((y ** Rational(5, 2) * exp(-4 * y - y * x**2), y > 0), (0, True)),
            0.2813822480208832,
        ),
    ],
)
@pytest.mark.slow
def test_funnels(shape, wanted):
    moved = shape.subs(x, x - 1) if shape.is_Piecewise else shape * exp(x / 9)
    assert abs(sb.Problem([shape, moved], normalize=True).error_value(12) - wanted) < 1e-12


def test_a_tiny_error_beside_an_upright_edge():
    laws = [sb.Uniform(1.36, 7.33), sb.Normal(-1.93, 0.43)]
    problem = sb.Problem([Independent([law, sb.Weibull(1.89, 3.84)]) for law in laws], reject=0.3)
    assert_digits(problem.error_value(12), sb.Problem(laws, reject=0.3).error, 11)


def test_the_boundary_of_products_is_short():
    pairs = [(sb.Bernoulli(0.2), sb.Beta(2, 5)), (sb.Bernoulli(0.4), sb.Beta(3, 2))]
    found = sb.Problem(list(map(Independent, pairs))).boundary_equation(0, 1).lhs
    assert str(found) == "x*log(3/8) - log(y) + 3*log(1 - y) + log(10/3)"


def test_a_dirichlet_variable_is_refused():
    from sympy.stats import MultivariateBeta

    with pytest.raises(sb.InvalidInput, match="simplex"):
        sb.Problem([MultivariateBeta("a", [1, 2]), MultivariateBeta("b", [2, 1])])


@pytest.mark.slow
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("law", [sb.Beta(0.5, 0.5), sb.Beta(3, 0.4)])
def test_poles_away_from_zero(law, order):
    laws = [law, sb.Beta(2, 5)]
    problem = sb.Problem([Independent([own, sb.Normal(0, 1)][::order]) for own in laws])
    assert_digits(problem.error_value(12), sb.Problem(laws).error, 11)


@pytest.mark.slow
def test_many_normals_refuse_many_digits():
    laws = [MultivariateNormal([k % 4, k // 4], [[1 + k / 7, 0], [0, 1]]) for k in range(20)]
    with pytest.raises(sb.Undecided, match="work limit"):
        sb.Problem(laws).error_value(300)


@pytest.mark.slow
def test_twenty_digits_of_confusion_where_lines_touch_a_boundary():
    first, second = (
        MultivariateNormal([0, 0], eye(2)),
        MultivariateNormal([1, 0.5], [[3, 1], [1, 2]]),
    )
    found, wanted = (
        sb.Problem([law, second], [0.6, 0.4]).confusion[0, 1]
        for law in (sb.Mixture([first, first]), first)
    )
    assert abs(found.ball(70).mid() - wanted.ball(100)) < 1e-22


@pytest.mark.slow
@pytest.mark.parametrize("order", [1, -1])
def test_a_boundary_that_hugs_a_cusp(order):
    pairs = (
        [sb.Exponential(Rational(25, 36)), sb.Gamma(2.86, 1.73)],
        [sb.Laplace(0.51, 1.51), sb.Beta(1.085, 1.08)],
    )
    problem = sb.Problem([sb.Independent(pair[::order]) for pair in pairs])
    assert str(problem.error_value(15)) == "0.0135553497581783"


@pytest.mark.slow
def test_a_shared_term_does_not_hide_which_class_wins():
    """The boundary is x + y = 0, which halves the shared term."""
    shared = (1 + x**2 + y**2) ** Rational(-3, 2) / (4 * pi)
    classes = [shared + 4 / pi * exp(-8 * (x - k) ** 2 - 8 * (y - k) ** 2) for k in (-1, 1)]
    assert_digits(N(sb.Problem(classes).confusion[0, 1], 10), (1 + sympy.erfc(4)) / 4, 9)


@pytest.mark.slow
def test_creases_written_with_abs():
    classes = [exp(-abs(x + y - shift) - abs(x - y)) / 2 for shift in (0, 2)]
    assert_digits(sb.Problem(classes).error_value(10), exp(-1) / 2, 9)


@pytest.mark.slow
def test_creases_written_with_max():
    classes = [exp(-2 * sympy.Max(abs(x - k), abs(y - k))) / 2 for k in (0, 1)]
    assert_digits(sb.Problem(classes).error_value(10), exp(-1) / 2, 9)
