"""Keywords that are not parameters, and SciPy's laws at the ends of their ranges."""

import math

import pytest
import sympy
from scipy import stats

import symbolic_bayes as sb
from tests.oracles.digits import assert_digits


def test_an_unknown_keyword_is_named():
    with pytest.raises(sb.InvalidInput, match=r"no parameter sd; write Logistic\(location"):
        sb.Logistic(0, sd=2)


def test_a_uniform_takes_a_location_and_a_width():
    assert sb.Uniform(loc=1, scale=2) == sb.Uniform(1, 3)


def test_a_width_needs_its_location():
    with pytest.raises(sb.InvalidInput, match="needs low= or loc="):
        sb.Uniform(1, scale=2)


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("Normal(μ=0, σ=2)", sb.Normal(0, 2)),
        (stats.binom(0, 0.5), sb.Categorical({0: 1})),
        (stats.f(4, math.inf), sb.Gamma(2, 0.5)),
        (stats.f(math.inf, 4), sb.GammaInverse(2, 2)),
    ],
)
def test_a_class_is_read_as(given, wanted):
    assert sb.Problem([given]).classes == (wanted,)


def test_wrapped_cauchy_laws_share_a_period():
    def error(*places):
        return sb.Problem([stats.wrapcauchy(0.5, loc=place) for place in places]).error_value()

    assert_digits(error(0.5, 5.8), error(0, 2 * math.pi - 5.3), 12)


def test_the_noncentral_t_has_a_mass_below_zero():
    assert_digits(sb.Problem([stats.nct(5, 1)]).classes[0].cdf(0), stats.norm.cdf(-1), 13)


def test_a_symbolic_quantile_keeps_its_digits():
    p = sympy.Symbol("p", positive=True)
    assert_digits(sb.Exponential(1).quantile(p).subs(p, 1e-17), 1e-17, 13)
