"""Extreme parameters, poles and scales on the line."""

import mpmath
import pytest
import sympy
from sympy import Rational

import symbolic_bayes as sb
from tests.oracles.digits import assert_digits

x, a, b, c, q = sympy.symbols("x a b c q")


@pytest.mark.parametrize("loss", [None, [[0, 3], [2, 0]]])
def test_an_infinite_density_wins_the_end_of_its_support(loss):
    assert sb.Problem(["ChiSquared(1)", "StudentT(3)"], loss=loss).classify(0.0) == 0


@pytest.mark.parametrize(
    ("classes", "priors"),
    [
        (
            ["Maxwell(0.0024)", "Gumbel(0.0024, -600)"],
            None,
        ),  # two terms are within exp(-250000) of 1
        (
            ["StudentT(820)", "StudentT(819.99999999)"],
            ["10/11", "1/11"],
        ),  # a boundary of 10**8 digits
        (["Nakagami(41.2, 0.00010263024596319122)", "Maxwell(0.48)"] * 2, None),
        (
            [
                "Weibull(5.81408314931547, 0.18)",
                "Weibull(5.81408314925733, 0.18)",
                "Logistic(402, 6)",
            ],
            None,
        ),
        (["Exponential(1/9)", "ChiSquared(0.0317)", "Exponential(1/9)"], ["2/5", "1/5", "2/5"]),
    ],
)
def test_extreme_formulas_keep_their_digits(classes, priors):
    problem = sb.Problem(classes, priors)
    assert_digits(problem.error, problem.error_value(22), 20)


@pytest.mark.parametrize("shape", [100, Rational(4001, 2), 10**5])
@pytest.mark.parametrize("share", ["0.3", "0.97", "1.03"])
def test_incomplete_functions_of_large_shapes(shape, share):
    z, small = shape * Rational(share), min(shape, 1000)
    with mpmath.workdps(210):
        a, t = (mpmath.mpf(n.p) / n.q for n in map(Rational, (shape, z)))
        lower = (
            mpmath.hyp1f1(1, a + 1, t, maxterms=10**6) * t**a * mpmath.exp(-t) / mpmath.gamma(a + 1)
        )
        beta = mpmath.betainc(small, small, 0, mpmath.mpf(share) / 2, regularized=True)
    assert_digits(sb.GammaP(shape, z), sympy.Float(lower, 210), 200)
    assert_digits(sb.BetaI(small, small, Rational(share) / 2), sympy.Float(beta, 210), 200)


def test_a_boundary_at_a_long_decimal_is_exact():
    shape, scale = 241.808844556637, 30.8920287340774
    assert sb.Problem([sb.GammaInverse(shape, scale), sb.Gamma(shape, scale)]).classify(scale) == 0


@pytest.mark.slow
def test_quadrature_reaches_a_sharp_pole_away_from_zero():
    problem = sb.Problem([sb.Beta(1.3, 0.027), sb.Beta(1.3, 0.05)])
    assert_digits(problem.error_by_quadrature(), problem.error_value(), 14)


@pytest.mark.slow
@pytest.mark.parametrize(
    "classes",
    [
        ["Rice(2, 1)", "Rayleigh(1)"],
        ["Rice(0, 1)", "Rice(0.001, 1.5)"],
        ["Rice(25, 1.5)", "Rice(4, 0.7)"],
        ["Rice(6, 1)", "Uniform(5.5, 5.500001)", "Cauchy(7, 1)"],
        ["Rice(300, 1)", "Rice(302, 1)"],
    ],
)
def test_rice_series_agree_with_quadrature(classes):
    problem = sb.Problem(classes)
    assert_digits(problem.error_value(32), problem.error_by_quadrature(32), 30)


def test_a_beta_with_one_tiny_and_one_large_shape():
    assert_digits(
        sb.BetaI(5000, Rational(1, 1000), 1 - Rational(1, 10**7)), "0.00700048971363509", 14
    )


def test_a_boundary_with_a_vast_exponent_prints():
    assert "10**(-6.0957" in repr(sb.Problem([sb.Rayleigh(0.001), sb.Gumbel(0.001, 0.5)]))


def test_a_density_too_small_for_any_ball_still_beats_a_density_of_zero():
    problem = sb.Problem([sb.Gamma(56, 0.048), sb.Gumbel(scale=0.003, location=310)])
    assert problem.regions[1].contains(0)


def test_a_repeated_class_on_both_sides_of_a_far_rival_never_wins():
    # Its crossings with the rival are found twice, as roots of equations of opposite sign.
    problem = sb.Problem([sb.Maxwell(0.1), sb.Logistic(-309, 0.07), sb.Maxwell(0.1)])
    assert set(problem.winners) == {0, 1}
    assert float(problem.error_value(15)) == pytest.approx(1 / 3, rel=1e-14)


def test_a_logistic_tail_where_its_exponential_overflows():
    assert sympy.N(sb.Logistic(0, 1).cdf(sympy.exp(60000)), 15) == sympy.Float(1, 15)
