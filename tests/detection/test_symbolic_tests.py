"""Tests in symbols, against the numeric tests and against textbook formulas."""

import pickle

import pytest
import sympy
from scipy import stats
from sympy import Rational as R
from sympy import S, atan, exp, pi, sqrt

import symbolic_bayes as sb
from symbolic_bayes import detection
from tests.oracles.digits import assert_digits

a, b, k, alpha = sympy.symbols("a b k alpha", positive=True)
POINTS = [{a: R(1, 5), b: R(7, 10), k: R(5, 2)}, {a: R(9, 10), b: R(2, 5), k: R(3, 2)}]


def at(problem, point):
    return problem.subs({name: point[name] for name in problem.parameters})


@pytest.mark.slow
@pytest.mark.parametrize(
    "classes",
    [
        [sb.Laplace(0, b), sb.Laplace(a, b)],
        [sb.Logistic(0, b), sb.Logistic(a, b)],
        [sb.Uniform(0, a), sb.Uniform(0, b)],
        [sb.Pareto(a, k), sb.Pareto(b, k)],
        [sb.Gamma(k, a), sb.Gamma(k, b)],
        [sb.Beta(a, b), sb.Beta(a + k, b)],
        [sb.Cauchy(0, a), sb.Cauchy(0, b)],
        [sb.Bernoulli(a), sb.Bernoulli(b)],
        [sb.Binomial(3, 0.5), sb.Binomial(3, b)],
    ],
    ids=str,
)
def test_neyman_pearson_in_symbols_agrees_with_numbers(classes):
    problem = sb.Problem(classes)
    general = detection.neyman_pearson(problem, alpha)
    for point in POINTS:
        for size in (R(1, 50), R(2, 5), R(9, 10)):
            special = detection.neyman_pearson(at(problem, point), size)
            assert_digits(general.detection.subs(point | {alpha: size}), special.detection, 20)
            assert_digits(general.miss.subs(point | {alpha: size}), special.miss, 20)


@pytest.mark.parametrize("rate", [1, 7])
def test_a_count_against_any_rate(rate):
    general = detection.neyman_pearson(sb.Problem([sb.Poisson(3), sb.Poisson(b)]), 0.1)
    special = detection.neyman_pearson(sb.Problem([sb.Poisson(3), sb.Poisson(rate)]), 0.1)
    assert_digits(general.detection.subs(b, rate), special.detection, 20)
    assert_digits(general.tie_probability.subs(b, rate), special.tie_probability, 20)
    assert general.tie_region.subs(b, rate) == special.tie_region


@pytest.mark.slow
@pytest.mark.parametrize(
    ("classes", "loss"),
    [
        ([sb.StudentT(k, 0, b), sb.StudentT(k, a, b)], None),
        ([sb.Beta(a, b), sb.Beta(b, a)], None),
        ([sb.Binomial(4, a), sb.Binomial(4, 1 - a)], None),
        ([sb.Bernoulli(a), sb.Bernoulli(b)], None),
        ([sb.Uniform(0, 1), sb.Uniform(a, a + 1)], None),
        ([sb.Uniform(0, 2), sb.Uniform(1, 3)], [[0, a], [b, 0]]),
        ([sb.Uniform(0, 2), sb.Uniform(1, 3)], [[4 * a, 4], [1, 0]]),
    ],
    ids=str,
)
def test_minimax_in_symbols_agrees_with_numbers(classes, loss):
    problem = sb.Problem(classes, loss=loss)
    general = detection.minimax(problem)
    for point in POINTS:
        assert_digits(general.risk.subs(point), detection.minimax(at(problem, point)).risk, 20)


@pytest.mark.parametrize(
    ("classes", "risk"),
    [
        ([sb.Cauchy(0, b), sb.Cauchy(a, b)], S.Half - atan(a / (2 * b)) / pi),
        ([sb.Laplace(0, b), sb.Laplace(a, b)], exp(-a / (2 * b)) / 2),
    ],
)
def test_minimax_by_symmetry(classes, risk):
    assert detection.minimax(sb.Problem(classes)).risk.doit() == risk


def test_the_energy_detector():
    n = sympy.Symbol("n", positive=True, integer=True)
    problem = sb.Problem([sb.Normal(0, a), sb.Normal(0, b)], assume=a < b).repeated(n)
    power = detection.neyman_pearson(problem, alpha).detection
    expected = stats.chi2.sf(stats.chi2.isf(1e-3, 200) / 1.44, 200)
    assert float(power.subs({a: 1, b: 1.2, n: 200, alpha: 1e-3})) == pytest.approx(expected)
    assert sympy.lambdify((a, b, n, alpha), power)(1, 1.2, 200, 1e-3) == pytest.approx(expected)


def test_regions_of_repeated_observations_are_conditions_on_them():
    problem = sb.Problem([sb.Normal(0, 1), sb.Normal(1, 1)]).repeated(4)
    test = detection.neyman_pearson(problem, 0.05)
    alarm = sympy.lambdify(problem.variables, test.regions[1])
    cut = stats.norm.isf(0.05) / 2
    assert alarm(cut, cut, cut, cut + 0.01)
    assert not alarm(cut, cut, cut, cut - 0.01)
    assert test.detection == sb.Phi(2 + sb.PhiInverse(R(1, 20)))


def test_a_parameter_named_alpha_is_not_the_false_alarm():
    problem = sb.Problem([sb.Normal(0, 1), sb.Normal(alpha, 1)])
    curve = detection.roc(problem)
    assert curve.formula == sb.Phi(alpha + sb.PhiInverse(curve.variable))
    assert detection.auc(problem) == sb.Phi(alpha / sqrt(2))


@pytest.mark.parametrize("size", [1e-6, alpha])
def test_a_refusal_gives_advice_that_works(size):
    problem = sb.Problem([sb.Rayleigh(1), sb.Rice(a, 1)])
    with pytest.raises(sb.NoClosedForm, match="give values to a with Problem.subs") as refusal:
        detection.neyman_pearson(problem, size)
    assert ("false_alarm" in str(refusal.value)) == (size is alpha)
    expected = stats.rice.sf(stats.rayleigh.isf(1e-6), 3)
    test = detection.neyman_pearson(problem.subs(a, 3), 1e-6)
    assert float(test.detection) == pytest.approx(expected, rel=1e-9)


def test_numbers_without_a_formula_survive_sympy():
    problem = sb.Problem([sb.Normal(0, 1), sb.Logistic(1, 1)])
    test = detection.neyman_pearson(problem, 0.05)
    formula = a * test.detection - test.boundaries[0] ** 2
    expected = 2 * float(test.detection) - float(test.boundaries[0]) ** 2
    assert sympy.lambdify(a, formula)(2) == pytest.approx(expected)
    assert float(pickle.loads(pickle.dumps(formula)).subs(a, 2)) == pytest.approx(expected)
    assert sympy.simplify(formula).diff(a) == test.detection


def test_a_tail_that_only_the_quantile_inverts():
    halved = "Piecewise((2/(1 + 4*x/3)^(5/2), x > 0), (0, True))"
    test = detection.neyman_pearson(sb.Problem([sb.FDistribution(2, 3), halved]), alpha)
    wanted = stats.f.cdf(2 * stats.f.ppf(0.1, 2, 3), 2, 3)
    assert float(test.detection.subs(alpha, R(1, 10))) == pytest.approx(wanted)
