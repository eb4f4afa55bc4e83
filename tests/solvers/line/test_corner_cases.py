"""Typed formulas, degenerate parameters and pasted text, each against an independent value."""

import itertools
import pickle

import mpmath
import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import E, Rational, exp, log, oo, pi, sqrt

import symbolic_bayes as sb
from symbolic_bayes import detection
from symbolic_bayes._exact.nodes import NumericIntegral
from tests.oracles.digits import assert_all_digits, assert_digits
from tests.oracles.random_formulas import check_against_sums

x, a, b, c, q = sympy.symbols("x a b c q")


def typed(first, second, low, high):
    return sb.Problem([sb.Density(f, support=(low, high)) for f in (first, second)], normalize=True)


def error_by_mpmath(formulas, cuts):
    """Half the integral of the smaller density, where the cuts include every crossing."""
    with mpmath.workdps(20):
        cuts = sorted({mpmath.mpf(float(cut)) for cut in cuts})
        functions = [sympy.lambdify(x, formula, "mpmath") for formula in formulas]
        masses = [[mpmath.quad(f, cell) for cell in itertools.pairwise(cuts)] for f in functions]
        return sum(map(min, *([mass / sum(row) for mass in row] for row in masses))) / 2


@pytest.mark.parametrize(
    ("first", "second", "low", "high"),
    [
        (exp(-x) / (1 + exp(-x)) ** 2, exp(-abs(x)), -oo, oo),
        (exp(2 * x) / (3 + exp(3 * x)) ** 2, 1 / sympy.cosh(x), -oo, oo),
        (exp(-((x - 1) ** 4)), exp(-(abs(x) ** 3)), -oo, oo),
        (1 / (1 + x**4), abs(x) / (2 + x**2) ** 3, -oo, oo),
        (exp(-x) * (1 - exp(-x)) ** 3, x**2 / (1 + x**3) ** 3, 0, oo),
        (log(x) / x**3, 1 / x**2, 1, oo),
        (-x * log(x), sqrt(-log(x)), 0, 1),
        (sqrt(x**3 - 1) / x**6, 1 / x**2, 1, oo),
        (sqrt(x) * (1 - x**2) ** Rational(3, 2), sqrt(1 - sqrt(x)), 0, 1),
    ],
)
def test_typed_formulas_have_closed_masses(first, second, low, high):
    problem = typed(first, second, low, high)
    assert not problem.error.has(NumericIntegral)
    cuts = [low, high, *problem.boundaries, *([0] if low < 0 else [])]
    assert_digits(problem.error, error_by_mpmath([first, second], cuts), 14)


@pytest.mark.parametrize(
    ("first", "second", "low", "high", "boundaries"),
    [
        (-log(x), 1, 0, 1, [1 / E]),
        (x**2 * exp(-(x**3)), x**2 * exp(-(x**3) / 8), 0, oo, [(8 * log(8) / 7) ** Rational(1, 3)]),
        (sqrt(x) + x, 1, 0, 1, [(sqrt(51) - 3) ** 2 / 36]),
        (sqrt(1 - x**2), 1, 0, 1, [sqrt(16 - pi**2) / 4]),
        (1 / (2 + sympy.cos(x)), 1, 0, pi, [sympy.acos(sqrt(3) - 2)]),
        (
            exp(x - exp(x)),
            exp(-x),
            0,
            oo,
            [log(-2 * sympy.LambertW(-exp(-Rational(1, 2)) / 2, -1))],
        ),
        (
            exp(-((x - 1) ** 6)),
            exp(-2 * (x - 1) ** 6),
            -oo,
            oo,
            [1 + side * (log(2) / 6) ** Rational(1, 6) for side in (-1, 1)],
        ),
    ],
)
def test_typed_formulas_have_closed_boundaries(first, second, low, high, boundaries):
    found = typed(first, second, low, high).boundaries
    assert not found.has(sb.Root)
    assert_all_digits(found, boundaries, 25)


def test_a_symmetric_beta_meets_a_normal_in_lambert_w():
    problem = sb.Problem([sb.Beta(3, 3), sb.Normal(0.5, 0.2)])
    assert problem.boundaries.has(sympy.LambertW)
    assert not problem.boundaries.has(sb.Root)
    gap = 30 * x**2 * (1 - x) ** 2 - 5 * exp(-25 * (2 * x - 1) ** 2 / 8) / sqrt(2 * pi)
    assert_all_digits(
        problem.boundaries,
        [sympy.nsolve(gap, (t, t + 0.001), prec=30) for t in (0.12, 0.38, 0.62, 0.88)],
        25,
    )


def test_a_logarithmic_tail():
    problem = sb.Problem([sb.Density(1 / (x * log(x) ** 2), support=(E, oo)), sb.Uniform(0, E**2)])
    point = sympy.nsolve(x * log(x) ** 2 - E**2, 4, prec=30)
    assert_digits(problem.error, ((point - E) / E**2 + 1 / log(point) - Rational(1, 2)) / 2, 25)


def test_two_logistics_meet_half_way():
    problem = sb.Problem([sb.Logistic(0, 1), sb.Logistic(2, 1)])
    assert (problem.boundaries, problem.error) == ((1,), 1 / (1 + E))
    general = sb.Problem([sb.Logistic(0, b), sb.Logistic(a, b)]).error
    assert sympy.count_ops(general) < 10
    assert_digits(general.subs({a: -2, b: 1}), 1 / (1 + E), 25)


def test_weibull_formulas_hold_at_equal_scales():
    general = sb.Problem([sb.Weibull(a, c), sb.Weibull(b, c)], [q, 1 - q])
    point = {a: 3, b: 3, c: Rational(1, 2), q: Rational(1, 10)}
    assert_digits(general.g_max.subs(point).subs(x, 3), Rational(9, 60) / E, 25)
    assert general.error.subs(point) == Rational(1, 10)
    assert_digits(general.error.subs({a: sqrt(2), b: 1, c: 2, q: Rational(1, 2)}), "3/8", 25)


def test_bernoulli_formula_holds_at_certainty():
    error = sb.Problem([sb.Bernoulli(a), sb.Bernoulli(b)], [q, 1 - q]).error
    assert sympy.count_ops(error) < 15
    for p, r in itertools.product([0, Rational(1, 4), 1], repeat=2):
        expected = Rational(min(p, 2 * r) + min(1 - p, 2 * (1 - r)), 3)
        assert error.subs({a: p, b: r, q: Rational(1, 3)}) == expected


def test_text_from_a_maple_worksheet():
    lines = [
        "> g1 := unapply(`if`(x > 0, exp(-2*x), 0), x); # fast",
        "ifelse(x > 0, evalf(exp(-surd(x^3, 3))/2), 0):",
    ]
    assert_digits(sb.saiso(lines), "3/8", 14)


def test_nhandang_counts_its_variables_and_takes_a_point():
    functions = ["exp(-x1^2-x2^2-x10^2)", "exp(-x1^2-x2^2-(x10-5)^2)"]
    assert sb.Nhandang([*functions, 0, 0, 9]).lhs.indices == (2,)
    assert sb.Nhandang([*functions, (0, 9, 0)]).lhs.indices == (1,)


def test_auc_of_two_mixtures():
    means = [(-2, 0, 3), (-1, 1, 2.5)]
    classes = [sb.Mixture([sb.Normal(m, 0.75) for m in own], ["1/3"] * 3) for own in means]
    grid = np.linspace(-9, 10, 200_001)
    null, other = (sum(np.exp(-((grid - m) ** 2) / 1.125) for m in own) for own in means)
    order = np.argsort(null / other)
    alarms, hits = (np.cumsum(f[order]) / f.sum() for f in (null, other))
    assert_digits(
        detection.auc(sb.Problem(classes)), np.diff(alarms) @ (hits[1:] + hits[:-1]) / 2, 7
    )


def test_roots_of_undeclared_symbols():
    signalling = sb.Problem(
        [sb.Normal(side * sqrt(a), sqrt(b / 2)) for side in (-1, 1)], [q, 1 - q]
    )
    assert_digits(signalling.error.subs({a: 4, b: 1, q: Rational(1, 2)}), sympy.erfc(2) / 2, 25)
    silent = {a: 0, b: 1, q: Rational(1, 3)}
    assert (signalling.error.subs(silent), signalling.boundaries.subs(silent)) == (
        Rational(1, 3),
        (),
    )


@pytest.mark.parametrize(
    ("text", "family", "rival"),
    [
        ("piecewise(x > 0, x^(a-1)*exp(-x)/GAMMA(a))", sb.Gamma(a, 1), sb.Exponential(1)),
        ("piecewise(0 < x and x < 1, (x*(1-x))^(a-1)/Beta(a, a))", sb.Beta(a, a), sb.Uniform(0, 1)),
    ],
)
def test_a_typed_shape_needs_no_declaring(text, family, rival):
    expected = sb.Problem([family, rival]).subs({a: 3}).error_value(30)
    assert_digits(sb.Problem([text, rival]).error.subs(a, 3), expected, 25)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_formula_by_cases_takes_floats_and_arrays():
    error = sb.Problem([sb.Normal(0, 1), sb.Normal(a, b)], [q, 1 - q]).error
    expected = sympy.erfc(Rational(17, 20) / sqrt(2)) / 2
    assert_digits(error.subs({a: 1.7, b: 0.9999999999999999, q: 0.5}), expected, 14)
    values = sympy.lambdify((a, b, q), error)(np.array([0, 1.7]), 1.0, 0.5)
    assert values == pytest.approx([0.5, float(expected)])
    assert pickle.loads(pickle.dumps(error)) == error


def test_a_growing_bell_is_no_density():
    with pytest.raises(sb.InvalidInput, match="infinite"):
        sb.Problem(["piecewise(x > 0, exp(x^2))", sb.Normal(0, 1)])
    general = sb.Problem(["exp(-a*x^2)", "exp(-a*(x-1)^2)"], normalize=True)
    assert_digits(general.error.subs(a, 4), sympy.erfc(1) / 2, 25)


@pytest.mark.parametrize(
    ("first", "second", "low", "high", "count"),
    [
        # powers of x left of 0
        (exp(-1 / x**2), sympy.S.One, -1, 1, 2),
        (exp(-1 / x**2), sympy.S.One, -2, -1, 1),
        (exp(1 / x), sympy.S.One, -2, 0, 1),
        (exp(-(x**26)), sympy.S.One, -1, 1, 2),
        # terms that cancel at an end of the support
        (exp(-x) - exp(-2 * x), x * exp(-(x**2)), 0, oo, 1),
        (exp(-x) - exp(-2 * x), exp(-(log(x) ** 2)) / x, 0, oo, 3),
        (exp(-x) - 2 * exp(-2 * x) + exp(-3 * x), x ** Rational(7, 2) * exp(-x), 0, oo, 1),
        (1 - sympy.cos(2 * pi * x), x**3 * (1 - x) ** 3, 0, 1, 2),
        (x**2 - x ** Rational(5, 2), (1 - x) ** Rational(3, 2), 0, 1, 1),
    ],
)
def test_every_boundary_is_proved(first, second, low, high, count):
    problem = typed(first, second, low, high)
    assert (problem.proved, len(problem.boundaries)) == (True, count)
    cuts = [low, high, *problem.boundaries, *([0] if low < 0 < high else [])]
    assert_digits(problem.error, error_by_mpmath([first, second], cuts), 14)


def test_masses_without_a_formula_cancel():
    formulas = [abs(sympy.erf(x)), 1 / (x + 3)]
    problem = typed(*formulas, -2, 3)
    assert_digits(
        problem.error_value(), error_by_mpmath(formulas, [-2, 0, 3, *problem.boundaries]), 14
    )


@pytest.mark.parametrize(
    ("first", "second", "scale"),
    [
        # one shape in two places, with tails that are ever closer
        ("(2 + atan(x - 1))/(1 + (x - 1)^2)^3", "(2 + atan(x + 1))/(1 + (x + 1)^2)^3", 1),
        ("erfc(abs(x))*log(2 + x^2)", "erfc(abs(x - 1))*log(2 + (x - 1)^2)", 1),
        ("sech(x - 1)^1.17*log(2 + (x - 1)^2)", "sech(x + 1)^1.17*log(2 + (x + 1)^2)", 1),
        (
            "exp(-abs(1e6*x)^2.6)*(2 + atan(1e6*x))",
            "exp(-abs(1e6*x - 3)^2.6)*(2 + atan(1e6*x - 3))",
            1e-6,
        ),
        ("sech(x/1e6 + 0.03)^1.7", "sech(x/1e6 - 0.03)^1.7", 1e6),
        # a shared exponent that is huge far out
        ("exp(-cosh(x/1e6))*(2 + atan(x/1e6))", "exp(-(x/1e6)^2)", 1e6),
        ("exp(-cosh(x/1e6))*(2 + atan(x/1e6))", "exp(-cosh(x/1e6 - 2))*(2 + atan(x/1e6 - 2))", 1e6),
        # quick waves
        ("exp(-(1e6*x)^2)*cos(1e6*x)^2", "exp(-(1e6*x - 1)^2)*cos(1e6*x - 1)^2", 1e-6),
        # a root far out in a skewed tail
        ("exp(-x^2/2)*(1 + erf(x))", "exp(-abs(x)^2.01)", 1),
    ],
)
def test_formulas_with_no_distribution_function(first, second, scale):
    check_against_sums(sb.Problem([first, second], normalize=True), scale)


def test_one_shape_has_one_mass():
    assert sb.Problem(["exp(-cosh(x))", "exp(-cosh(x - 3))"], normalize=True).boundaries == (
        Rational(3, 2),
    )
    mirrored = sb.Problem(["exp(-x^4 + x)", "exp(-x^4 - x)"], normalize=True)
    assert mirrored.boundaries == (0,)


@pytest.mark.parametrize("loss", [None, [[0, 3], [2, 0]]])
def test_an_infinite_density_wins_the_end_of_its_support(loss):
    assert sb.Problem(["ChiSquared(1)", "StudentT(3)"], loss=loss).classify(0.0) == 0


def test_irrational_coefficients_leave_short_boundaries():
    assert sb.Problem([stats.fisk(3), stats.fisk(3, 0, 2)]).boundaries == (sympy.sqrt(2),)
    hermite = sb.Problem(["exp(-x^2)*(4*x^2 - 2)^2", "exp(-x^2)*x^2"], normalize=True)
    assert hermite.boundaries[-1] == (1 + sympy.sqrt(3)) / 2
    first, second = stats.t(4), stats.t(4, 2, 1.5)
    for point in sb.Problem([first, second]).boundaries:
        assert len(str(point)) < 110
        assert first.pdf(float(point)) == pytest.approx(second.pdf(float(point)), rel=1e-12)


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


def test_quadrature_reaches_a_sharp_pole_away_from_zero():
    problem = sb.Problem([sb.Beta(1.3, 0.027), sb.Beta(1.3, 0.05)])
    assert_digits(problem.error_by_quadrature(), problem.error_value(), 14)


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
