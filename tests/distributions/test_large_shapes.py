"""Arrays of tails and quantiles stay quick and right where a log density has lost its digits."""

import mpmath
import numpy as np
import pytest
from scipy import stats

import symbolic_bayes as sb

pytestmark = pytest.mark.timeout(30)
LEVELS = np.linspace(0.001, 0.999, 500)


@pytest.mark.parametrize(
    ("law", "peer"),
    [
        (sb.Gamma(10**4, 1), stats.gamma(1e4)),
        (sb.Gamma(10**9, 2), stats.gamma(1e9, scale=2)),
        (2 * sb.ChiSquared(10**5) + 3, stats.chi2(1e5, 3, 2)),
        (sb.Beta(10**4, 3 * 10**4), stats.beta(1e4, 3e4)),
        (sb.Poisson(10**6), stats.poisson(1e6)),
        (sb.Binomial(10**6, 0.3), stats.binom(10**6, 0.3)),
    ],
    ids=["gamma", "vast gamma", "moved", "beta", "poisson", "binomial"],
)
def test_quantiles(law, peer):
    assert law.quantile(LEVELS) == pytest.approx(peer.ppf(LEVELS), rel=1e-13)


@pytest.mark.parametrize("level", [1e-12, 1e-100])
def test_a_far_quantile_of_a_large_shape(level):
    shape = 10**7
    (x,) = sb.Gamma(shape, 1).quantile([level])
    with mpmath.workdps(40):
        front = mpmath.exp(shape * mpmath.log(x) - x - mpmath.loggamma(shape + 1))
        tail = front * mpmath.hyp1f1(1, shape + 1, x, maxterms=10**6)
    assert float(tail) == pytest.approx(level, rel=1e-10, abs=0)


def test_the_tails_of_a_large_shape():
    points = stats.gamma(1e4).ppf(LEVELS)
    assert sb.Gamma(10**4, 1).sf(points) == pytest.approx(1 - LEVELS, rel=1e-11)
