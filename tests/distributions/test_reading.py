"""Every way to give a class or a number, the Maple procedures, and refusals."""

import statistics
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
import sympy.stats
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.stats._distr_params import distcont, distdiscrete
from sympy import Rational, exp, pi, sqrt

import symbolic_bayes as sb
from symbolic_bayes._inputs.numbers import exact
from symbolic_bayes.distributions.adapters.scipy_formulas import FORMULAS, MASS_FUNCTIONS
from symbolic_bayes.distributions.adapters.scipy_laws import PLACED, SCALED, STANDARD
from tests.oracles.digits import assert_digits

x, y, t = sympy.symbols("x y t")
PHI_MINUS_ONE = "0.15865525393145705141476745436796"
KNOWN = {*PLACED, *SCALED, *STANDARD, *FORMULAS, *MASS_FUNCTIONS}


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


def test_saiso():
    assert_digits(
        sb.saiso(["1/2*piecewise(x < 0, 0, 2*exp(-2*x))", "0.5*piecewise(x >= 0, exp(-x))"]),
        "3/8",
        14,
    )
    assert_digits(
        sb.saiso("[0.1995*exp(-x^2/2), 0.1995*exp(-(x-2)^2/2)]", 30, normalize=True),
        PHI_MINUS_ONE,
        28,
    )
    gammas = [
        "piecewise(0 < x and x < infinity, x*exp(-x/2)/8)",
        "piecewise(x > 0, exp(4*ln(x) - x)/GAMMA(5))/2",
    ]
    assert_digits(sb.saiso(gammas), "0.365425531830103", 13)


@pytest.mark.parametrize(
    ("point", "winner"), [((0, 0.5), 1), ((2.5, 0), 2), ((0, 4), 3), ((9e5, 0), 2), ((1.5, 0), 1)]
)
def test_nhandang(point, winner):
    densities = [exp(-((x - a) ** 2) - (y - b) ** 2) for a, b in [(0, 0), (3, 0), (0, 3)]]
    answer = sb.Nhandang([*densities, *point])
    assert (answer.lhs.indices, answer.rhs) == ((winner,), densities[winner - 1])


@pytest.mark.parametrize("functions", [[x**2, 1, abs(x - 1)], [abs(sympy.sin(x)), Rational(1, 2)]])
def test_g_max(functions):
    envelope = sb.g_max(functions)
    for point in range(-9, 10):
        at = {x: Rational(point, 3)}
        assert envelope.subs(at) == max(sympy.S(f).subs(at) for f in functions)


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


WORDS = [
    "x",
    "y",
    "0",
    "1",
    "2.5",
    "9",
    "1e9",
    "Pi",
    "oo",
    "(",
    "(",
    ")",
    ")",
    ")",
    "[",
    "]",
    ",",
    "+",
    "-",
    "*",
    "/",
    "^",
    "**",
    "!",
    "<",
    "<=",
    "=",
    "and",
    "or",
    "not",
    ";",
    ":=",
    "'",
    ".",
    "_",
    "lambda",
]
CALLS = [
    f"{name}("
    for name in [
        "exp",
        "ln",
        "sqrt",
        "GAMMA",
        "Beta",
        "piecewise",
        "Piecewise",
        "abs",
        "max",
        "BesselI",
        "Heaviside",
        "binomial",
    ]
]


@pytest.mark.slow
@settings(max_examples=1500)
@given(st.lists(st.sampled_from(WORDS + CALLS), max_size=12).map(" ".join) | st.text(max_size=8))
def test_any_text_is_read_or_refused(text):
    try:
        found = exact(text)
    except sb.InvalidInput as error:
        assert str(error)
    else:
        assert isinstance(found, sympy.Expr)


@given(
    st.recursive(
        st.sampled_from([x, y, Rational(3, 7), pi]),
        lambda parts: st.builds(
            lambda join, a, b: join(a, b),
            st.sampled_from(
                [sympy.Add, sympy.Mul, lambda a, b: a - exp(-b), lambda a, b: a / (1 + b**2)]
            ),
            parts,
            parts,
        ),
        max_leaves=8,
    )
)
def test_printed_formulas_read_back(expr):
    assert_digits(exact(str(expr)).subs({x: 2, y: 3}), expr.subs({x: 2, y: 3}), 20)


def test_families_may_be_typed_in_lower_case():
    assert sb.Problem(["normal(0, 1)", "LOGNORMAL(0, 1)"]).classes == (
        sb.Normal(0, 1),
        sb.LogNormal(0, 1),
    )


def test_weighted_classes_print_without_their_priors():
    problem = sb.Problem.from_weighted(["3*exp(-abs(x))/20", "7*exp(-abs(x - 1))/20"])
    assert repr(problem.classes[0]) == "Density(exp(-Abs(x))/2)"
