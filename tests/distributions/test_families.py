"""A family is one declaration; its keywords; fitting it; and classes made from others."""

import numpy as np
import pytest
import sympy
from pytest import approx
from scipy import stats
from sympy import exp, oo

import symbolic_bayes as sb
from symbolic_bayes.distributions.family import FAMILIES
from symbolic_bayes.distributions.transformed import Truncated
from tests.oracles.digits import assert_digits


class Frechet(sb.Family):
    shape: sb.Positive
    scale: sb.Positive = 1

    def law(self, x):
        z = (x / self.scale) ** -self.shape
        return sb.DensityPiece((0, oo), self.shape * z * exp(-z) / x, exp(-z), centre=self.scale)


class Logarithmic(sb.Family):
    p: sb.Positive
    discrete = True

    def conditions(self):
        return [self.p < 1]

    def law(self, x):
        return sb.DensityPiece((1, oo), self.p**x / (x * sympy.log(1 / (1 - self.p))))


class RaisedCosine(sb.Family):
    centre: sb.Real

    def law(self, x):
        height = (1 + sympy.cos(sympy.pi * (x - self.centre))) / 2
        return sb.DensityPiece((self.centre - 1, self.centre + 1), height, centre=self.centre)


def test_a_density_that_vanishes_at_its_ends():
    problem = sb.Problem([RaisedCosine(0), RaisedCosine(1)])
    assert_digits(problem.error, sympy.Rational(1, 4) - 1 / (2 * sympy.pi), 20)


def test_a_users_family_can_be_typed():
    assert sb.Problem(["Frechet(1)", "Frechet(shape=1, scale=2)"]).error == sympy.Rational(3, 8)


def test_a_users_family_is_fitted():
    sample = stats.invweibull(3, scale=200).rvs(300, random_state=0)
    shape, _, scale = stats.invweibull.fit(sample, 3, floc=0, scale=200)
    assert list(map(float, Frechet.fit(sample).parameters)) == approx([shape, scale], rel=1e-4)


def test_a_count_with_no_cdf_is_summed():
    k = np.arange(1, 500)
    expected = np.minimum(stats.logser(0.5).pmf(k), stats.logser(0.9).pmf(k)).sum() / 2
    assert float(sb.Problem([Logarithmic(0.5), Logarithmic(0.9)]).error) == approx(expected)


def test_a_subclass_keeps_its_parameters_and_its_estimator():
    class Noise(sb.Normal):
        pass

    assert Noise.fit([1, 3]) == Noise(2, 1)


def test_a_users_family_does_not_take_the_name_of_one_of_ours():
    type("Normal", (Frechet,), {})
    assert sb.Problem(["Normal(0, 1)", "Normal(2, 1)"]).error == sb.Phi(-1)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        (sb.Normal(mu=1, sigma=2), sb.Normal(1, 2)),
        (sb.Normal(loc=1, variance=4), sb.Normal(1, 2)),
        (sb.Exponential(scale=4), sb.Exponential(0.25)),
        (sb.Gamma(2, rate=4), sb.Gamma(2, 0.25)),
        (sb.StudentT(df=3, loc=1), sb.StudentT(3, 1, 1)),
        (sb.MultivariateNormal(mu=[0], cov=[[2]]), sb.MultivariateNormal([0], [[2]])),
        (2 * sb.Normal(1, 1) - 5, sb.Normal(-3, 2)),
        (np.float64(2) * sb.Gamma(3, 1), sb.Gamma(3, 2)),
        (sb.Normal("m", "s").subs({"m": 1}).subs("s", 2), sb.Normal(1, 2)),
    ],
)
def test_other_spellings(given, meant):
    assert given == meant


@pytest.mark.parametrize(
    "call",
    [
        lambda: sb.Normal(0, sd=1, variance=1),
        lambda: sb.Gamma(alpha=2, beta=3),  # a rate in some books, and a scale in others
        lambda: sb.LogNormal(loc=0, scale=1),  # not the logarithm's in SciPy
    ],
)
def test_doubtful_keywords_are_refused(call):
    with pytest.raises(sb.InvalidInput):
        call()


@pytest.mark.parametrize(
    ("family", "peer", "in_our_order"),
    [
        (sb.StudentT, stats.t(4, 100, 2), lambda fit: fit),
        (sb.Cauchy, stats.cauchy(-50, 3), lambda fit: fit),
        (sb.Logistic, stats.logistic(3, 2), lambda fit: fit),
        (sb.Gumbel, stats.gumbel_r(3, 2), lambda fit: fit[::-1]),
    ],
)
def test_fits_agree_with_scipy(family, peer, in_our_order):
    sample = peer.rvs(400, random_state=0)
    expected = in_our_order(
        peer.dist.fit(sample, *peer.args[:-2], loc=peer.args[-2], scale=peer.args[-1])
    )
    assert list(map(float, family.fit(sample).parameters)) == approx(expected, rel=1e-3)


def test_any_parameter_may_be_held():
    assert float(sb.Gamma.fit([1, 2, 6], shape=2).scale) == approx(1.5)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sb.StudentT.fit(np.linspace(0, 1, 50)), "dof grows"),
        (lambda: sb.Cauchy.fit([1, 1, 1, 2]), "scale shrinks"),
        (lambda: sb.Gamma.fit([1, -2]), "row 1 is -2"),
        (lambda: sb.Normal.fit([2, 2]), "all equal"),
        (lambda: sb.Normal.fit([1, 2], rate=1), "no parameter"),
    ],
)
def test_fits_that_do_not_exist(call, cause):
    with pytest.raises(sb.InvalidInput, match=cause):
        call()


def test_a_poisson_count_of_mean_zero():
    assert sb.Problem([sb.Poisson(0), sb.Poisson(2)]).error == exp(-2) / 2


def test_moving_both_classes_keeps_the_error():
    pair = [sb.Gamma(2.5, 1), sb.Rayleigh(2)]
    moved = sb.Problem([7 - 3 * law for law in pair])
    assert_digits(moved.error, sb.Problem(pair).error, 25)


def test_mirrored_counts_keep_the_error():
    pair = [sb.Poisson(3), sb.Binomial(12, 0.5)]
    assert_digits(sb.Problem([4 - law for law in pair]).error, sb.Problem(pair).error, 25)


def test_a_symbolic_shift():
    b = sympy.Symbol("b", positive=True)
    assert sb.Problem([sb.Exponential(1), sb.Exponential(1) + b]).error == exp(-b) / 2


def test_truncated_normals():
    problem = sb.Problem([Truncated(sb.Normal(mean, 1), 0) for mean in (0, 2)])
    assert_digits(problem.error, "0.208756103253181152794774223143", 25)


@pytest.mark.parametrize(
    "family", [family for family in FAMILIES.values() if family._scale_powers], ids=str
)
def test_a_multiple_stays_in_its_scale_family(family):
    law = family(*(2, 5)[: len(family.names)])
    assert type(3 * law) is family
    assert float(3 * (3 * law).pdf(9)) == approx(float(law.pdf(3)))
