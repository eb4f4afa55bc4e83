"""What every class promises, in every dimension, against SciPy."""

import pickle

import numpy as np
import pytest
import sympy
from pytest import approx
from scipy import stats
from sympy import Rational

import symbolic_bayes as sb
from symbolic_bayes.distributions.continuous import NoncentralChiSquared
from symbolic_bayes.distributions.family import FAMILIES
from symbolic_bayes.distributions.reading import read_class
from symbolic_bayes.distributions.sampling.charts import in_common_chart
from symbolic_bayes.distributions.transformed import Truncated
from tests.oracles.digits import assert_digits

CONTINUOUS = [
    (sb.Normal(1, 2), stats.norm(1, 2)),
    (sb.Laplace(1, 2), stats.laplace(1, 2)),
    (sb.Logistic(1, 2), stats.logistic(1, 2)),
    (sb.Cauchy(1, 2), stats.cauchy(1, 2)),
    (sb.StudentT(4, 1, 2), stats.t(4, 1, 2)),
    (sb.Gumbel(2, 1), stats.gumbel_r(1, 2)),
    (sb.Exponential(2), stats.expon(scale=0.5)),
    (sb.Gamma(0.5, 2), stats.gamma(0.5, scale=2)),
    (sb.ChiSquared(3), stats.chi2(3)),
    (NoncentralChiSquared(0.7, 4), stats.ncx2(0.7, 4)),
    (sb.GammaInverse(3, 2), stats.invgamma(3, scale=2)),
    (sb.GaussianInverse(1, 2), stats.invgauss(0.5, scale=2)),
    (sb.LogNormal(0, 0.5), stats.lognorm(0.5)),
    (sb.Weibull(2, 300), stats.weibull_min(300, scale=2)),
    (sb.Rayleigh(2), stats.rayleigh(scale=2)),
    (sb.Maxwell(2), stats.maxwell(scale=2)),
    (sb.Nakagami(2, 4), stats.nakagami(2, scale=2)),
    (sb.Rice(2, 1), stats.rice(2)),
    (sb.FDistribution(3, 7), stats.f(3, 7)),
    (sb.Pareto(2, 3), stats.pareto(3, scale=2)),
    (sb.Beta(0.5, 3), stats.beta(0.5, 3)),
    (sb.Uniform(-1, 3), stats.uniform(-1, 4)),
    (sb.Triangular(0, 4, 1), stats.triang(0.25, scale=4)),
    (3 * sb.Beta(2, 5) - 1, stats.beta(2, 5, -1, 3)),
    (1 - sb.Gumbel(2, 0), stats.gumbel_l(1, 2)),
    (Truncated(sb.Normal(0, 1), 3, 9), stats.truncnorm(3, 9)),
    (sb.Density("2*x*exp(-x^2)", support=(0, "oo")), stats.weibull_min(2)),
    (sb.Mixture(["Exponential(1)", -sb.Exponential(1)]), stats.laplace()),
    (sb.GeneralizedChiSquared([2], [3], [4]), stats.ncx2(3, 4, scale=2)),
    (sb.GeneralizedChiSquared([1, -1], 2), stats.laplace(0, 2)),
    (read_class(stats.nct(5, 1)), stats.nct(5, 1)),
]
DISCRETE = [
    (sb.Bernoulli(0.35), stats.bernoulli(0.35)),
    (sb.Binomial(20, 0.3), stats.binom(20, 0.3)),
    (sb.Poisson(7), stats.poisson(7)),
    (sb.Geometric(0.2), stats.geom(0.2)),
    (sb.NegativeBinomial(2.5, 0.4), stats.nbinom(2.5, 0.4)),
    (sb.Categorical({1: 0.25, 5: 0.75}), stats.rv_discrete(values=([1, 5], [0.25, 0.75]))),
    (sb.Poisson(3) - 5, stats.poisson(3, loc=-5)),
    (read_class(stats.dlaplace(0.5)), stats.dlaplace(0.5)),
    (read_class(stats.skellam(3, 5)), stats.skellam(3, 5)),
    (sb.Density("2^(-x)", support=sympy.S.Naturals), stats.geom(0.5)),
]
SHAPE = [[2, 0.5], [0.5, 1]]
STANDARD = stats.multivariate_normal([0, 0])
IN_THE_PLANE = [
    (sb.MultivariateNormal([1, 0], SHAPE), stats.multivariate_normal([1, 0], SHAPE)),
    (sb.MultivariateT([1, 0], SHAPE, 7), stats.multivariate_t([1, 0], SHAPE, 7)),
    (sb.Independent(["Normal(0, 1)", "exp(-t^2/2)/sqrt(2*pi)"]), STANDARD),
    (sb.Mixture([STANDARD, "exp(-(x^2 + y^2)/2)/(2*pi)"]), STANDARD),
    (sb.Density("(1 + (x^2 + y^2)/4)^(-3)/(2*pi)"), stats.multivariate_t([0, 0], df=4)),
]
LEVELS = np.array([1e-4, 0.01, 0.3, 0.6, 0.999])


def each(pairs):
    names = [f"{type(law).__name__}-{index}" for index, (law, _) in enumerate(pairs)]
    return pytest.mark.parametrize(("law", "peer"), pairs, ids=names)


def test_every_family_is_under_contract():
    ours = {kind for kind in FAMILIES.values() if "distributions" in kind.__module__.split(".")[:2]}
    tested = {type(law) for law, _ in CONTINUOUS + DISCRETE}
    assert {kind for kind in ours if kind.__name__ in vars(sb)} <= tested


@pytest.mark.slow
@each(CONTINUOUS)
@pytest.mark.parametrize("member", ["pdf", "logpdf", "cdf", "sf"])
def test_an_array_gives_an_array(law, peer, member):
    points = peer.ppf(LEVELS)
    assert getattr(law, member)(points) == approx(getattr(peer, member)(points), rel=1e-9, abs=0)


@pytest.mark.slow
@each(CONTINUOUS + DISCRETE)
def test_quantiles(law, peer):
    assert law.quantile(LEVELS) == approx(peer.ppf(LEVELS), rel=1e-8)


@pytest.mark.slow
@each(CONTINUOUS)
def test_an_exact_quantile_inverts_the_cdf(law, peer):
    assert_digits(law.cdf(law.quantile(Rational(1, 3))), "1/3", 20)


@each(CONTINUOUS + DISCRETE)
def test_the_support(law, peer):
    assert [float(law.support.inf), float(law.support.sup)] == approx(list(peer.support()))


@pytest.mark.slow
@each(DISCRETE)
@pytest.mark.parametrize(("ours", "theirs"), [("pdf", "pmf"), ("cdf", "cdf"), ("sf", "sf")])
def test_counts_on_and_between_whole_numbers(law, peer, ours, theirs):
    points = np.array([-3, 0, 1, 1.5, 5, 12])
    assert getattr(law, ours)(points) == approx(getattr(peer, theirs)(points), rel=1e-9, abs=0)


@each(DISCRETE)
def test_the_mass_of_a_count_includes_both_ends(law, peer):
    assert float(law.mass(1, 5)) == approx(peer.cdf(5) - peer.cdf(0))


@each(DISCRETE)
def test_an_exact_quantile_of_a_count(law, peer):
    assert law.quantile("0.6") == int(peer.ppf(0.6))


@each(CONTINUOUS)
def test_samples_follow_the_law(law, peer):
    assert stats.kstest(law.sample(4000, seed=1), peer.cdf).pvalue > 1e-4


@each(DISCRETE)
def test_samples_of_counts(law, peer):
    assert law.sample(20_000).mean() == approx(peer.mean(), abs=peer.std() / 30)


@each(CONTINUOUS + DISCRETE)
def test_a_class_pickles(law, peer):
    x = float(peer.median())
    assert float(pickle.loads(pickle.dumps(law)).sf(x)) == approx(peer.sf(x))


@each(IN_THE_PLANE)
def test_rows_give_an_array(law, peer):
    rows = np.array([[0.0, 1], [3, -1], [40, 2]])
    assert law.logpdf(rows) == approx(peer.logpdf(rows))


@each(IN_THE_PLANE)
def test_one_point_gives_an_expression(law, peer):
    assert float(law.pdf([1, "1/2"]).evalf()) == approx(peer.pdf([1, 0.5]))


@each(IN_THE_PLANE)
def test_samples_in_the_plane(law, peer):
    ours, theirs = law.sample(4000) @ [1, -2], peer.rvs(4000, random_state=1) @ [1, -2]
    assert stats.ks_2samp(ours, theirs).pvalue > 1e-4


@pytest.mark.parametrize(
    "law", [sb.Cauchy(0, 1), sb.Gumbel(1, 0), sb.Exponential(1), sb.Rice(2, 1)]
)
@pytest.mark.parametrize("member", ["cdf", "sf"])
def test_many_points_keep_relative_accuracy_in_both_tails(law, member):
    points = np.concatenate([np.geomspace(1e-12, 25, 400), -np.geomspace(1, 6, 100)])
    exact = [float(getattr(law, member)(x).evalf(20)) for x in points[::50]]
    assert getattr(law, member)(points)[::50] == approx(exact, rel=1e-10, abs=0)


def test_a_narrow_peak_between_points_is_not_missed():
    law = sb.Mixture([sb.Normal(0, 1), sb.Normal(0.123456, 1e-9)])
    points = np.linspace(-3, 3, 200)
    assert law.cdf(points) == approx((stats.norm.cdf(points) + (points > 0.123456)) / 2)


def test_a_large_offset_keeps_its_digits():
    law = sb.Normal(1700000000.002, 0.001)
    assert law.logpdf([1.7e9]) == approx(stats.norm(2e-3, 1e-3).logpdf(0), rel=1e-12)


def test_the_quantile_at_a_gap_is_its_lower_end():
    assert sb.Mixture([sb.Uniform(0, 1), sb.Uniform(2, 3)]).quantile(0.5) == 1


@pytest.mark.parametrize("law", [sb.Gamma(2, 1), sb.Triangular(0, 4, 1), sb.Poisson(3)])
@pytest.mark.parametrize("value", [-1, Rational(5, 2), 7])
def test_a_symbol_gives_a_formula(law, value):
    assert float(law.cdf("t").subs("t", value)) == approx(law.cdf([float(value)])[0])


def test_a_formula_on_its_own_may_be_normalised():
    assert sb.Density("exp(-x^2)", normalize=True).pdf(0) == 1 / sympy.sqrt(sympy.pi)


def test_a_quantile_that_underflows_stays_on_the_support():
    assert sb.Gamma(0.001, 1).quantile([0.1]) >= 0


def test_the_density_at_a_pole():
    assert list(sb.Beta(0.5, 2).pdf([0, 1, 2])) == [np.inf, 0, 0]


def test_mass_that_doubles_round_to_an_end_is_sampled():
    beyond = stats.beta(0.05, 0.1).cdf(1e-12)
    assert (sb.Beta(0.1, 0.05).sample(50_000) > 1 - 1e-12).mean() == approx(beyond, abs=0.01)


def test_a_chart_keeps_the_overlap_of_classes_with_poles():
    classes = [sb.Independent([sb.Beta(0.1, b), sb.Normal(10**18, 1)]) for b in (0.1, 0.05)]
    first, second = in_common_chart(classes)
    points, weights = first.sampler.draw(np.random.default_rng(0).random((2, 100_000)))
    ratios = np.exp(np.minimum(0, second.log_densities(points) - first.log_densities(points)))
    assert (ratios * weights).mean() / 2 == approx(0.388836783639504, abs=2e-3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sb.Normal(0, 1).cdf([np.nan]), "NaN"),
        (lambda: sb.Normal(0, 1).quantile([0.5, 2]), "from 0 to 1"),
        (lambda: sb.Normal(0, 1).mass(2, 1), "swap"),
        (lambda: sb.Normal("m", 1).sample(3), "values to m"),
        (lambda: sb.Normal(0, 1).sample(-1), "size"),
        (lambda: sb.Normal(0, 1) + sb.Normal(0, 1), "Mixture"),
        (lambda: 0 * sb.Normal(0, 1), "constant"),
        (lambda: sb.Poisson(1) / 2, "whole"),
        (lambda: Truncated(sb.Uniform(0, 1), 2, 3), "no mass"),
        (lambda: sb.Density("piecewise(x > 0 and y > 0 and x + y < 1, 3)").pdf([0, 0]), "mass"),
        (lambda: sb.Mixture([STANDARD]).cdf(0), "2 coordinates"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(sb.InvalidInput, match=cause):
        call()


@pytest.mark.parametrize(("size", "count"), [(2, 0), (2, 3), (2, 30_000), (60, 5)])
def test_components_of_one_shape_are_evaluated_together(size, count):
    rng = np.random.default_rng(0)
    shape, centres = np.eye(size) + 0.5, rng.normal(size=(3, size))
    law = sb.Mixture([sb.MultivariateNormal(row, shape) for row in centres], [0.25, 0, 0.75])
    rows = rng.normal(size=(count, size))
    first, _, last = (stats.multivariate_normal(row, shape).pdf(rows) for row in centres)
    assert law.log_densities(rows.T) == approx(np.log(first / 4 + 3 * last / 4))


@each(CONTINUOUS + DISCRETE + IN_THE_PLANE)
@pytest.mark.parametrize("member", ["density", "log_density"])
def test_a_point_given_as_text_is_never_run(law, peer, member, monkeypatch):
    flags = []
    monkeypatch.setattr(sympy, "flags", flags, raising=False)
    with pytest.raises(sb.InvalidInput):
        getattr(law, member)(*["__import__('sympy').flags.append(1) or 1"] * law.dimension)
    assert not flags


def test_a_point_given_as_text_is_parsed():
    assert sb.Exponential(1).density("2^3") == sympy.exp(-8)


def test_a_count_typed_as_a_sum_has_its_mass_once():
    law = sb.Density("2^(-x)/2 + 3^(-x)", support=sympy.S.Naturals)
    assert (law + 1).cdf(2) == Rational(7, 12)
    assert Truncated(law, 2).cdf(2) == Rational(17, 30)


def test_a_quantile_beyond_doubles():
    quantile = Truncated(sb.Pareto(1, 0.01), 2).quantile(0.9999)
    assert_digits(quantile / 10**400, "2", 20)
