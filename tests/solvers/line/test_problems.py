"""One dimension, numeric parameters: reference values computed at 80 digits, and hard cases."""

import json
import pickle
from pathlib import Path

import mpmath
import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Interval, LambertW, Rational, exp, log, oo, pi, sqrt

import symbolic_bayes as sb
from tests.oracles.digits import assert_all_digits, assert_digits

CASES = json.loads((Path(__file__).parent / "line_problems.json").read_text())
PHI_MINUS_ONE = "0.15865525393145705141476745436796"
x = sympy.Symbol("x")


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_reference_values(case):
    problem = sb.Problem(case["classes"], case["priors"])
    assert_digits(problem.error_value(32), case["error"], 30)
    assert_digits(problem.error, case["error"], 30)
    assert_digits(problem.error_by_quadrature(14), case["error"], 12)
    assert [label for label in problem.winners if label is not None] == case["winners"]
    assert problem.proved
    if not case.get("gap"):
        assert_all_digits(problem.boundaries, case["boundaries"], 30)
    if case["form"] in ("elementary", "lambertw"):
        assert not problem.boundaries.has(sb.Root, sympy.Float)


@pytest.mark.parametrize(
    ("classes", "boundaries"),
    [
        (["Exponential(2)", "Exponential(1)"], [log(2)]),
        (["Normal(0, 1)", "Normal(0, 2)"], [-2 * sqrt(6 * log(2)) / 3, 2 * sqrt(6 * log(2)) / 3]),
        (
            ["Gamma(2, 2)", "Gamma(5, 1)"],
            [-6 * LambertW(-(6 ** Rational(1, 3)) / 6, k) for k in (0, -1)],
        ),
        (
            ["max(0, 1 - abs(x))", "piecewise(-1 < x and x < 1, 3/4*(1 - x^2))"],
            [Rational(-1, 3), Rational(1, 3)],
        ),
        (["Heaviside(x)*exp(-x)", "Heaviside(x - 1)*Heaviside(3 - x)/2"], [1, 3]),
        (["exp(-x^2/2)*(1 + erf(-x/2))/sqrt(2*Pi)", "Normal(0, 1)"], [0]),
        (["exp(-x)/(1 + exp(-x))^2", "Logistic(0, 1)"], []),
        (["StudentT(1)", "Cauchy(0, 1)"], []),
        (["Rice(0, 1)", "Rayleigh(1)"], []),
        (["Binomial(4, 0.25)", "Binomial(4, 0.75)"], [3]),
        (["Bernoulli(1)", "Bernoulli(0.5)"], [1]),
    ],
)
def test_boundaries_as_a_person_writes_them(classes, boundaries):
    assert [point.doit() for point in sb.Problem(classes).boundaries] == boundaries


def test_transcendental_tangency_is_no_boundary():
    share = 4 / (4 + sqrt(2 * pi))
    problem = sb.Problem([sb.Logistic(0, 1), sb.Normal(0, 1)], [share, 1 - share])
    assert (problem.winners, problem.proved) == ((0,), True)


def test_transcendental_triple_points():
    pair = [sb.Normal(0, 1), sb.Logistic(2, 1)]
    three = sb.Problem([*pair, sb.Mixture(pair)])
    assert three.winners == (1, 0, 1)
    assert_all_digits(three.boundaries, sb.Problem(pair).boundaries, 30)


def test_a_root_astronomically_near_an_end():
    problem = sb.Problem([sb.Normal(0, 1e-4), sb.Beta(3, 2)])
    assert problem.winners == (0, 1, 0)
    assert_digits(
        log(1 - problem.boundaries[-1]), -5 * 10**7 + log(10**4 / (12 * sqrt(2 * pi))), 25
    )
    assert_digits(problem.error, problem.error_by_quadrature(22), 20)


def test_a_vanishing_error_beside_such_a_root():
    problem = sb.Problem([sb.Beta(5.18, 2.03), sb.GammaInverse(4, 3e9)])
    assert_digits(problem.error_value(22), sb.GammaQ(4, 3 * 10**9) / 2, 20)


def test_roots_astronomically_far_out():
    gammas = sb.Problem([sb.Gamma(2.000001, 1), sb.Gamma(2, 1)], [0.3, 0.7])
    assert_digits(
        log(gammas.boundaries[0]), 10**6 * log(7 * sympy.gamma(Rational("2.000001")) / 3), 20
    )
    assert_digits(gammas.error, "0.3", 30)
    assert sb.Problem([sb.Weibull(1, 2.000001), sb.Weibull(1.5, 2)]).winners == (1, 0, 1)


@pytest.mark.slow
@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_steep_tails_at_any_scale(scale):
    problem = sb.Problem([sb.Gumbel(2 * scale, -scale), sb.Cauchy(0, scale)])
    assert_digits(
        problem.error, sb.Problem([sb.Gumbel(2, -1), sb.Cauchy(0, 1)]).error_by_quadrature(22), 20
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "classes",
    [
        ["Gamma(10^9, 1)", "Gamma(10^9 + 10^5, 1)"],
        ["Beta(10^5, 10^5)", "Beta(10^5 + 500, 10^5)"],
        ["StudentT(10^6)", "Normal(0, 1)"],
        ["Rice(1000, 1)", "Rice(1002, 1.5)"],
        ["NegativeBinomial(0.01, 0.4)", "Poisson(3)"],
        ["Normal(0.123456789012345, 0.987654321098765)", "Exponential(1.23456789012345)"],
        ["besselk(0, abs(x))/Pi", "Normal(0, 1)"],
        ["Laplace(-2.6e-9, 1.2e-9)", "ChiSquared(2)"],
    ],
)
def test_large_and_long_parameters(classes):
    problem = sb.Problem(classes)
    assert_digits(problem.error, problem.error_by_quadrature(17), 15)


@pytest.mark.parametrize(
    "classes",
    [["Weibull(1.7e-9, 4.2)", "ChiSquared(1.4)"], ["Weibull(0.4, 6.7)", "Uniform(2.3, 3.1)"]],
)
def test_quadrature_on_steep_sides_and_fractional_powers(classes):
    problem = sb.Problem(classes)
    assert_digits(problem.error_by_quadrature(32), problem.error, 30)


def test_an_error_with_eleven_digits_in_its_exponent():
    with mpmath.workdps(40):
        assert_digits(
            sb.Problem([sb.Normal(0, 1), sb.Normal(10**6, 1)]).error,
            sympy.Float(mpmath.ncdf(-500_000), 40),
            25,
        )


@pytest.mark.slow
def test_endless_boundaries():
    problem = sb.Problem(["exp(-x^2/2)*(1 + sin(5*x))/sqrt(2*Pi)", "Normal(0, 1)"])
    # |sin| has the Fourier series 2/pi - (4/pi)*sum(cos(2*k*t)/(4*k**2 - 1)).
    mean = 2 / pi - 4 / pi * sum(exp(-50 * k**2) / (4 * k**2 - 1) for k in (1, 2))
    assert not problem.proved
    assert "not proved" in repr(problem)
    assert_digits(problem.error, Rational(1, 2) - mean / 4, 30)
    assert_digits(problem.error_value(42), Rational(1, 2) - mean / 4, 40)
    assert list(problem.classify([100.3, 100.9])) == [1, 0]


def test_narrow_peaks_with_no_distribution_function():
    peaks = sb.Problem(["exp(-10^6*(x^2 - 2)^2)", "Normal(0, 1)"], normalize=True)
    assert peaks.winners == (1, 0, 1, 0, 1)
    with mpmath.workdps(30):
        mass = 2 * mpmath.quad(
            lambda t: mpmath.exp(-(10**6) * (t**2 - 2) ** 2), mpmath.linspace(1.41, 1.4185, 18)
        )
        assert_digits(peaks.g_max.subs(x, sqrt(2)), sympy.Float(1 / (2 * mass), 30), 15)


def test_regions_ends_and_gaps():
    problem = sb.Problem({"a": sb.Uniform(0, 1), "b": sb.Uniform(2, 3), "c": sb.Uniform(2.5, 4)})
    assert problem.winners == ("a", None, "b", "c")
    assert problem.regions == {"a": Interval(0, 1), "b": Interval(2, 3), "c": Interval.Lopen(3, 4)}
    assert list(problem.classify([0, 1, 2, 3, np.nextafter(3, 4), 4])) == list("aabbcc")
    assert [problem.g_max.subs(x, at) for at in (-1, 1, 1.5, 3, 4, 5)] == [
        0,
        Rational(1, 3),
        0,
        Rational(1, 3),
        Rational(2, 9),
        0,
    ]
    assert sb.Problem([sb.Poisson(3), sb.Poisson(7)]).regions == {
        0: sympy.Range(5),
        1: sympy.Range(5, oo),
    }


def test_a_float_on_a_boundary_means_its_decimal():
    for classes, winner in (([0, 0.2], 0), ([0.2, 0], 0)):
        problem = sb.Problem([sb.Normal(mean, 1) for mean in classes])
        assert problem.classify(0.1) == problem.classify("1/10") == winner


def test_posteriors_far_out():
    problem = sb.Problem([sb.Normal(0, 1), sb.Normal(1e-9, 1)])
    wanted = [[1 / (1 + np.e), 1 / (1 + 1 / np.e)], [0, 1], [1, 0]]
    assert problem.posterior([1e9, 1e200, -1e200]) == pytest.approx(np.array(wanted), rel=1e-12)
    assert sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)]).posterior(sympy.S.Half)[1] == 1 / (
        1 + sympy.E
    )


def test_discriminants():
    problem = sb.Problem([sb.Gamma(2, 2), sb.Gamma(5, 1)])
    assert problem.boundary_equation(0, 1).lhs == x / 2 - 3 * log(x) + log(6)
    assert_digits(problem.discriminant(1).subs(x, 2), log(2**4 * exp(-2) / 48), 30)
    assert problem.discriminant(1).subs(x, -1) == -oo


def test_loss_and_reject():
    costly = sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)], [0.9, 0.1], loss=[[0, 1], [5, 0]])
    assert_digits(costly.risk, "0.20809647195767751070287840661438", 30)
    rewarded = sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)], loss=[[-1, 0], [0, -1]])
    assert_digits(rewarded.risk + 1, PHI_MINUS_ONE, 28)
    flat = sb.Problem([sb.Uniform(0, 2), sb.Uniform(1, 3)], loss=[[0, 1], [5, 0]], reject=0.25)
    assert (flat.winners, flat.risk, flat.error) == ((0, sb.REJECT, 1), Rational(1, 8), 0)
    assert flat.confusion == sympy.Matrix([[1, 0, 1], [0, 1, 1]]) / 2


def test_problems_and_their_formulas_pickle():
    problem = sb.Problem([sb.Mixture(["Normal(0, 1)", "exp(-abs(x))/2"]), sb.Rice(1, 1)])
    value = problem.error_value(20)
    assert pickle.loads(pickle.dumps(problem)).error_value(20) == value
    assert_digits(pickle.loads(pickle.dumps(problem.error)), value, 18)
    with pytest.raises(AttributeError):
        problem.spec = None


def test_tables():
    problem = sb.Problem({"<b>$1</b>": sb.Normal(0, 1), "signal": sb.Normal(2, 1)})
    assert "x ≤ x₁  <b>$1</b>" in repr(problem)
    assert "error = Phi(-1) ≈ 0.158655253931457" in repr(problem)
    assert "<code>&lt;b&gt;$1&lt;/b&gt;</code>" in problem._repr_html_()
    assert len(repr(sb.Problem([sb.Normal(k, 1) for k in range(300)])).splitlines()) < 70


@pytest.mark.slow
def test_a_large_confusion_matrix_writes_its_formulas_on_demand():
    problem = sb.Problem([sb.Normal(k, 1) for k in range(21)])
    entry, wanted = problem.confusion[3, 4], stats.norm.cdf(1.5) - stats.norm.cdf(0.5)
    assert_digits(entry, wanted, 14)
    assert entry.doit() == sb.Problem([sb.Normal(k, 1) for k in range(6)]).confusion[3, 4]
