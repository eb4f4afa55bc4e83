"""Every way to give a class or a number, and the refusals."""

import statistics
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
import sympy.stats
from scipy import stats
from sympy import Rational, exp, pi, sqrt

import symbolic_bayes as sb
from tests.oracles.digits import assert_digits

t = sympy.Symbol("t")
PHI_MINUS_ONE = "0.15865525393145705141476745436796"


@pytest.mark.parametrize(
    "number",
    [
        0.3,
        "0.3",
        "3/10",
        " 3e-1",
        Decimal("0.30"),
        Fraction(3, 10),
        np.float32(0.3),
        mpmath.mpf("0.3"),
        sympy.Float(0.3),
    ],
)
def test_numbers_mean_their_decimals(number):
    assert sb.Normal(number, 1).mean == Rational(3, 10)


@pytest.mark.parametrize(
    "second",
    [
        "Normal(mean=2, sd=1)",
        "g2 := x -> e^(−(x−2)²/2)/sqrt(2*Pi);",
        "np.exp(-(x - 2)**2/2)/np.sqrt(2*np.pi)",
        exp(-((t - 2.0) ** 2) / 2) / sqrt(2 * pi),
        sb.Density("exp(-(u - 2)^2/2)/sqrt(2*Pi)", "u"),
        sb.Mixture(["Normal(2, 1)", stats.norm(2)]),
        sympy.stats.Normal("X", 2, 1),
        4 - 2 * sympy.stats.Normal("Z", 1, Rational(1, 2)),
        statistics.NormalDist(2, 1),
    ],
)
def test_ways_to_give_a_class(second):
    assert_digits(sb.Problem([sb.Normal(0, 1), second]).error, PHI_MINUS_ONE, 30)


PAIR = [sb.Normal(0, 1), sb.Normal(1, 1)]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sb.Normal(0, 0), "sd > 0"),
        (lambda: sb.Normal(float("nan"), 1), "NaN"),
        (lambda: sb.Normal(mu=0, spread=1), r"Normal\(mean, sd\)"),
        (lambda: sb.Binomial(2.5, 0.5), "whole n"),
        (lambda: sb.Triangular(0, 1, 2), "mode <= high"),
        (lambda: sb.Problem([]), "at least one"),
        (lambda: sb.Problem([sb.Normal(0, 1)] * 100_001), "100000"),
        (lambda: sb.Problem([sb.Normal, sb.Normal]), "call a family"),
        (lambda: sb.Problem(PAIR, [33, 67]), "add up to 100.*normalize=True"),
        (lambda: sb.Problem(PAIR, [1.5, -0.5]), "negative"),
        (lambda: sb.Problem(PAIR, {"a": 1}), "names"),
        (lambda: sb.Problem(PAIR, loss=[[0, 1]]), "2 by 2"),
        (lambda: sb.Problem([sb.Normal(0, 1), sb.Poisson(1)]), "discrete with continuous"),
        (lambda: sb.Problem([stats.levy_stable(1.5, 0), sb.Normal(0, 1)]), "no formula"),
        (lambda: sb.Problem(["exp(-x^2)", *PAIR]), "mass 1.772.*normalize=True"),
        (lambda: sb.Problem(["exp(-x)", *PAIR]), "support"),
        (lambda: sb.Problem(["sqrt(x)*exp(-x)", *PAIR]), "not real"),
        (lambda: sb.Problem(["x*exp(-x^2)", *PAIR]), "negative for -oo < x < 0"),
        (lambda: sb.Problem(PAIR).error_value(10**5), "10000"),
        (lambda: sb.Problem(PAIR).classify([0, float("nan")]), "row 1 .* is missing"),
        (lambda: sb.Problem([sb.Poisson(1), sb.Poisson(2)]).classify(1.5), "no density"),
        (lambda: sb.Problem(["norm(0, 1)"]), "write Normal if you mean that"),
        (lambda: sb.Problem(["gamma(2, 1)"]), "For a family, write Gamma"),
        (lambda: sb.Problem(["Normal(0, 1)/2 + Normal(1, 1)/2"]), "combine classes with Mixture"),
        (lambda: sb.saiso(["len('abc')"]), "len is not a known function"),
        (lambda: sb.saiso(["__import__('os')"]), "cannot read"),
        (lambda: sb.saiso(["x.real"]), "cannot read"),
        (lambda: sb.saiso(["2x"]), r"write a product with \*"),
        (lambda: sb.saiso(["0,5*exp(-x^2)"]), "decimals with a point"),
        (lambda: sb.saiso(["9^9^9^9"]), "exponent"),
        (lambda: sb.saiso(["exp(exp(exp(10)))*x"]), "too large"),
        (lambda: sb.saiso(["1e999999999*x"]), "places"),
        (lambda: sb.saiso(["(" * 60 + "x" + ")" * 60]), "nested"),
        (lambda: sb.saiso(["x+" * 200_000]), "characters"),
        (lambda: sb.Nhandang(["exp(-x^2)", "exp(-x^4)", 1, 2]), "coordinate or a function"),
    ],
)
def test_refusals_name_the_cause(call, cause):
    with pytest.raises(sb.InvalidInput, match=cause):
        call()


def test_families_may_be_typed_in_lower_case():
    assert sb.Problem(["normal(0, 1)", "LOGNORMAL(0, 1)"]).classes == (
        sb.Normal(0, 1),
        sb.LogNormal(0, 1),
    )


def test_weighted_classes_print_without_their_priors():
    problem = sb.Problem.from_weighted(["3*exp(-abs(x))/20", "7*exp(-abs(x - 1))/20"])
    assert repr(problem.classes[0]) == "Density(exp(-Abs(x))/2)"
