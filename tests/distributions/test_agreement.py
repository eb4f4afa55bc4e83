"""Classes agree on their coordinates, their flat and their period, and mean what was written."""

import numpy as np
import pandas as pd
import pytest
import sympy
import sympy.stats
from pytest import approx
from scipy import stats

import symbolic_bayes as sb
from symbolic_bayes.distributions.reading import read_class

COVARIANCE = pd.DataFrame([[1, 0], [0, 9]], ["h", "w"], ["h", "w"])
NAMED = sb.MultivariateNormal({"h": 0, "w": 4}, COVARIANCE)


@pytest.mark.parametrize(
    "same",
    [
        sb.MultivariateNormal(pd.Series({"w": 4, "h": 0}), COVARIANCE),
        sb.MultivariateNormal([4, 0], {"w": {"w": 9, "h": 0}, "h": {"w": 0, "h": 1}}),
        sb.Independent({"w": sb.Normal(4, 3), "h": sb.Normal(0, 1)}),
        sb.Density("exp(-h^2/2 - (w - 4)^2/18)/(6*pi)", "w h"),
    ],
)
def test_one_law_in_two_orders(same):
    assert sb.Problem([NAMED, same]).error == sympy.S.Half


def test_names_become_the_variables():
    assert sb.Problem([NAMED, NAMED]).variables == sympy.symbols("h w")


def test_a_point_is_matched_by_name():
    assert NAMED.pdf({"w": 4, "h": 0}) == 1 / (6 * sympy.pi)


def test_names_that_differ_are_refused():
    with pytest.raises(sb.InvalidInput, match="same names"):
        sb.Problem([NAMED, sb.MultivariateNormal({"h": 0, "depth": 4}, np.eye(2))])


def test_weights_are_matched_by_name():
    law = sb.Mixture({"low": "Uniform(0, 1)", "high": "Uniform(1, 2)"}, {"high": 0.9, "low": 0.1})
    assert law.cdf(1) == sympy.Rational(1, 10)


ESTIMATES = {
    "single": lambda X: (X.astype("f4").mean(0), np.cov(X.astype("f4").T)),
    "all single": lambda X: (X.astype("f4").mean(0), np.cov(X.T).astype("f4")),
    "widened": lambda X: (X.astype("f4").mean(0).astype(float), np.cov(X.T)),
    "four places": lambda X: (X.mean(0).round(4), np.cov(X.T)),
}


@pytest.mark.parametrize("rounding", ESTIMATES)
@pytest.mark.parametrize("seed", range(4))
def test_rounded_proportions_stay_on_one_flat(rounding, seed):
    rng = np.random.default_rng(seed)
    groups = [rng.dirichlet(shares, 200) for shares in ([2, 3, 4], [3, 3, 3])]
    full = sb.Problem([sb.MultivariateNormal(*ESTIMATES[rounding](X)) for X in groups])
    dropped = sb.Problem([sb.MultivariateNormal(X.mean(0)[:2], np.cov(X.T[:2])) for X in groups])
    assert float(full.error_value(6)) == approx(float(dropped.error_value(6)), abs=5e-4)


@pytest.mark.parametrize(
    ("mean", "covariance"), [([0, 0.0001], [[1, 0], [0, 0]]), ([0, 0.1], [[1, 1], [1, 1]])]
)
def test_flats_that_truly_differ_stay_apart(mean, covariance):
    assert sb.Problem([sb.MultivariateNormal(m, covariance) for m in ([0, 0], mean)]).error == 0


@pytest.mark.slow
@pytest.mark.parametrize("locations", [(0.5, 5.8), (-3, 3), (20, 1)])
def test_circular_laws_share_a_period(locations):
    laws, x = [stats.vonmises(2, loc=loc) for loc in locations], np.linspace(0, 2 * np.pi, 20_001)
    expected = np.minimum(laws[0].pdf(x), laws[1].pdf(x))[1:].mean() * np.pi
    assert float(sb.Problem(laws).error_value(8)) == approx(expected, rel=1e-6)


def test_a_circular_law_takes_the_period_of_its_rival():
    errors = [sb.Problem([stats.vonmises(2, m), "Uniform(0, 2*pi)"]).error for m in (0, 3)]
    assert float(errors[0]) == approx(float(errors[1]))


@pytest.mark.parametrize(
    "law",
    [
        stats.truncnorm(0, np.inf),
        stats.truncnorm(-np.inf, 1),
        stats.truncexpon(np.inf),
        stats.truncpareto(2, np.inf),
        stats.truncweibull_min(2, 0, np.inf),
        stats.trapezoid(0, 1),
        stats.trapezoid(1, 1),
        stats.ncx2(3, 0),
        stats.rice(0),
        stats.vonmises(0),
        stats.rv_histogram(([1, 3], [0, 1, 4]), density=False),
        stats.rv_histogram(([1, 3], [0, 1, 4]), density=True),
        stats.gaussian_kde([0, 1, 3], weights=[1, 2, 1]),
    ],
)
def test_limiting_parameters_and_tables(law):
    points = np.array([0.3, 0.9, 1.5, 2.5])
    assert read_class(law).pdf(points) == approx(law.pdf(points))


def test_a_law_is_known_by_its_type():
    class Impostor(type(stats.norm)):
        def _pdf(self, x):
            return np.exp(-abs(x)) / 2

    with pytest.raises(sb.InvalidInput, match="Impostor"):
        read_class(Impostor(name="norm")())


Z = sympy.stats.Normal("Z", 0, 1)


@pytest.mark.parametrize(
    "expression",
    [
        Z**2,
        sympy.floor(Z),
        Z + sympy.Piecewise((1, Z > 0), (0, True)),
        Z + sympy.stats.Normal("W", 0, 1),
        sympy.stats.given(Z, Z > 0),
        sympy.stats.Normal("V", Z, 1),
        sympy.stats.MultivariateNormal("M", [0, 0], [[1, 0], [0, 1]])[0],
    ],
)
def test_a_random_expression_is_not_read_as_a_simpler_one(expression):
    with pytest.raises(sb.InvalidInput):
        read_class(expression)


def test_a_tie_between_counts_over_all_integers_goes_to_the_first():
    problem = sb.Problem([stats.skellam(3, 4), stats.skellam(4, 3)])
    assert list(problem.classify([-1, 0, 1])) == [0, 0, 1]
