"""The distributions of scipy.stats and sympy.stats, read as classes."""

import numpy as np
import pytest
import sympy
import sympy.stats
from scipy import stats
from scipy.stats._distr_params import distcont, distdiscrete
from sympy import Rational, pi

import symbolic_bayes as sb
from symbolic_bayes.distributions.adapters.scipy_formulas import FORMULAS, MASS_FUNCTIONS
from symbolic_bayes.distributions.adapters.scipy_laws import PLACED, SCALED, STANDARD
from tests.oracles.digits import assert_digits

PHI_MINUS_ONE = "0.15865525393145705141476745436796"
KNOWN = {*PLACED, *SCALED, *STANDARD, *FORMULAS, *MASS_FUNCTIONS}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "shapes"), [pair for pair in distcont + distdiscrete if pair[0] in KNOWN]
)
def test_scipy_families(name, shapes):
    discrete = isinstance(getattr(stats, name), stats.rv_discrete)
    law = getattr(stats, name)(
        *(round(shape, 2) for shape in shapes),
        **{"loc": 1} if discrete else {"loc": 0.25, "scale": 1.5},
    )
    if discrete:
        rival, wanted = (
            sb.Poisson(3),
            np.minimum(law.pmf(k := np.arange(60)), stats.poisson(3).pmf(k)).sum(),
        )
    else:
        grid = np.linspace(-9, 11, 200_001) + 1e-7
        inside = (
            abs(grid - 0.25) < 1.5 * np.pi if name == "vonmises" else True
        )  # SciPy's repeats for ever
        rival, wanted = (
            sb.Normal(1, 1),
            np.trapezoid(np.minimum(law.pdf(grid) * inside, stats.norm(1).pdf(grid)), grid),
        )
    assert float(sb.Problem([law, rival]).error_value(8)) == pytest.approx(wanted / 2, abs=3e-5)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (sympy.stats.Kumaraswamy("X", 2, 1), stats.beta(2, 1)),
        (sympy.stats.Frechet("X", 2, 1, 1), stats.invweibull(2, 1)),
        (sympy.stats.Gumbel("X", 2, 1, minimum=True), stats.gumbel_l(1, 2)),
        (sympy.stats.Lomax("X", 3, 2), stats.lomax(3, scale=2)),
        (sympy.stats.RaisedCosine("X", 0, pi), stats.cosine()),
    ],
)
def test_sympy_families_have_their_true_supports(ours, theirs):
    first, second = (sb.Problem([law, sb.Normal(1, 1)]).error_value(20) for law in (ours, theirs))
    assert_digits(first, second, 18)


@pytest.mark.slow
@pytest.mark.parametrize(
    "law",
    [
        *(
            family(shape, 1, 2)
            for family in (stats.genextreme, stats.genpareto, stats.pearson3)
            for shape in (-0.4, 0, 0.3)
        ),
        stats.johnsonsu(-1, 0.8, 3, 0.1),
        stats.jf_skew_t(0.7, 2.5),
        stats.crystalball(0.5, 1.7),
        stats.genhyperbolic(-1.2, 2, 1.5),
        stats.irwinhall(1),
        stats.irwinhall(3, -1, 2),
    ],
    ids=lambda law: f"{law.dist.name}{law.args}",
)
def test_scipy_shapes_of_each_sign(law):
    """With a tiny prior the law loses all of a flat rival's range, and nothing else."""
    low, high = np.round(law.ppf([0.3, 0.8]), 3)
    problem = sb.Problem([law, sb.Uniform(low, high)], [1e-6, 1 - 1e-6])
    assert float(problem.error_value()) == pytest.approx(
        1e-6 * (law.cdf(high) - law.cdf(low)), rel=1e-9
    )


def test_the_newer_scipy_classes():
    assert_digits(
        sb.Problem([stats.Normal(), stats.Normal(mu=2, sigma=1)]).error, PHI_MINUS_ONE, 28
    )
    assert sb.Problem([stats.Uniform(a=0, b=2), stats.Uniform(a=1, b=3)]).error == Rational(1, 4)
    with pytest.raises(sb.InvalidInput, match="frozen distribution"):
        sb.Problem([stats.norm, stats.Normal()])


def test_dice():
    assert sb.Problem([sympy.stats.Die("X", 6), sympy.stats.Die("Y", 4)]).error == Rational(1, 3)
