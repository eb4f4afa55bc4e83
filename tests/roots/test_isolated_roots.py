"""Isolated roots, by each method against another, and against mpmath or SciPy alone."""

import math
import random

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import symbolic_bayes as sb
from symbolic_bayes._roots import isolation, rules
from symbolic_bayes._roots.periodic import periodic_rule
from symbolic_bayes._roots.terms import X
from tests.oracles.dense_scan import random_problem
from tests.oracles.digits import assert_digits


def rules_of(problem):
    return [crossing.equation.rule for crossing in problem.solution.partition.envelope.crossings]


@pytest.mark.slow
@settings(max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from([1, 1e-6, 1e6]), st.sampled_from([0, 0, 0.5]))
def test_bisection_finds_the_same_boundaries(seed, scale, mixtures):
    arguments, _ = random_problem(random.Random(seed), scale=scale, mixtures=mixtures)
    quick, slow = sb.Problem(*arguments), sb.Problem(*arguments)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(isolation, "brackets_by_rolle", lambda *_: None)
        patch.setattr(rules, "unimodal_rule", lambda *_: None)
        winners = slow.winners
    assert quick.winners == winners
    assert_digits(quick.error_value(25), slow.error_value(25), 23)


@pytest.mark.slow
@pytest.mark.parametrize(
    "classes",
    [
        [sb.Normal(0, 1), sb.Cauchy(0.5, 0.7)],
        [sb.Weibull(2, 1.5), sb.Weibull(3, 2.6)],
        [sb.Weibull(2, 3), sb.LogNormal(1, 0.5)],
        [sb.Logistic(1, 2), sb.Weibull(2, 1.5)],
        [sb.Logistic(0, 1.3), sb.Logistic(1, 0.71)],
        [sb.Gumbel(2, 1), sb.StudentT(3.3)],
        [sb.Beta(2.1, 3.7), sb.Gamma(2.5, 0.2)],
        [sb.Mixture([sb.Normal(-2, 1), sb.Normal(2, 0.7)]), sb.Normal(0, 1.9)],
    ],
    ids=str,
)
def test_textbook_pairs_have_every_boundary_and_need_no_search(classes):
    problem = sb.Problem(classes)
    assert problem.proved
    assert all(rule.by_rolle for rule in rules_of(problem))
    gap = sympy.lambdify(X, classes[0].density(X) - classes[1].density(X), "mpmath")
    grid = [sign * 1.03**k for sign in (-1, 1) for k in range(-300, 110)]
    signs = [mpmath.sign(gap(mpmath.mpf(point))) for point in sorted(grid)]
    assert sum(a != b for a, b in zip(signs, signs[1:]) if a * b) == len(problem.boundaries)
    with mpmath.workdps(40):
        for root in problem.boundaries.atoms(sb.Root):
            assert_digits(root, mpmath.findroot(gap, (float(root), float(root) * (1 + 1e-12))), 30)


def with_ratio(classes, point):
    """Return the problem whose priors make the two curves meet at a point."""
    first, second = (part.density(sympy.S(point)) for part in classes)
    return sb.Problem(classes, [second / (first + second), first / (first + second)])


def test_a_tangency_is_left_to_the_exact_test():
    problem = with_ratio([sb.Normal(0, 1), sb.Logistic(0, 1)], 0)
    assert problem.boundaries == () and problem.winners == (1,)
    assert not any(rule.by_rolle for rule in rules_of(problem))


def test_a_simple_root_is_still_written_as_a_number():
    problem = with_ratio([sb.Normal(0, 1), sb.Cauchy(1, 1)], 3)
    assert problem.boundaries[-1] == 3
    assert all(rule.by_rolle for rule in rules_of(problem))


@pytest.mark.parametrize(
    "family", [sb.StudentT, lambda k: sb.FDistribution(4, k), lambda k: sb.Logistic(0, k)]
)
def test_nearly_equal_classes_cross_where_the_score_is_zero(family):
    k, step = sympy.Symbol("k", positive=True), sympy.Rational(1, 10**40)
    problem = sb.Problem([family(5), family(5 + step)])
    assert problem.proved
    assert len(problem.boundaries) == 2
    x = sympy.Symbol("x", positive=True)
    score = sympy.lambdify(x, family(k).logpdf(x).diff(k).subs(k, 5), "mpmath")
    last = problem.boundaries[-1]
    with mpmath.workdps(40):
        assert_digits(last, mpmath.findroot(score, float(last)), 30)


def test_a_corner_at_the_root_of_a_polynomial_with_long_coefficients():
    law = sb.Density("abs(x^3 - 1234567*x - 7654321)", support=(-10, 0), normalize=True)
    with mpmath.workdps(40):
        corner = mpmath.findroot(lambda x: x**3 - 1234567 * x - 7654321, -6)
        mass = mpmath.quad(lambda x: abs(x**3 - 1234567 * x - 7654321), [-10, corner, 0])
        assert_digits(law.normalising_constant, mass, 30)


@pytest.mark.slow
def test_narrow_peaks_at_the_roots_of_a_polynomial_with_long_coefficients():
    law = sb.Density("exp(-10^20*(x^5 - 1234567*x - 7654321)^2)", normalize=True)
    with mpmath.workdps(40):  # by Laplace's method, whose error here is below 1e-30
        roots = [mpmath.findroot(lambda x: x**5 - 1234567 * x - 7654321, k) for k in (-32, -6, 35)]
        mass = sum(mpmath.sqrt(mpmath.pi) / 10**10 / abs(5 * x**4 - 1234567) for x in roots)
        assert_digits(law.normalising_constant, mass, 25)


def test_classes_far_from_the_origin():
    near = sb.Problem([sb.Normal(0, 1e-6), sb.Cauchy(1e-6, 2e-6)])
    far = sb.Problem([sb.Normal(10**9, 1e-6), sb.Cauchy("10^9 + 10^-6", 2e-6)])
    assert_digits(far.error_value(30), near.error_value(30), 28)
    assert math.isclose(float(far.boundaries[0] - 10**9), float(near.boundaries[0]), rel_tol=1e-9)


@pytest.mark.slow
@settings(max_examples=40)
@given(st.integers(0, 10**6))
def test_successive_ratios_agree_with_isolation(seed):
    arguments, _ = random_problem(random.Random(seed), discrete=True)
    found = sb.Problem(*arguments).regions
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rules, "step_rule", lambda *_: None)
        assert sb.Problem(*arguments).regions == found


@pytest.mark.slow
def test_successive_ratios_on_long_ranges():
    laws = stats.binom(62700, 0.009), stats.nbinom(13, 0.009)
    counts = np.arange(62701)
    changes = np.flatnonzero(np.diff(laws[0].logpmf(counts) > laws[1].logpmf(counts))) + 1
    problem = sb.Problem(laws)
    assert list(problem.boundaries) == changes.tolist()
    assert "between 475 and 476" in str(sb.explain(problem))


@pytest.mark.slow
def test_a_boundary_out_of_reach_is_left_out_with_its_tail():
    def problem(successes):
        return sb.Problem(
            [sb.NegativeBinomial(20, 0.9), sb.NegativeBinomial(successes, 0.9)], ["1/3", "2/3"]
        )

    with mpmath.workdps(30):  # far out, the ratio is (0.9*x)**0.001*gamma(19.999)/(2*gamma(20))
        wanted = (2 * mpmath.gamma(20) / mpmath.gamma(mpmath.mpf("19.999"))) ** 1000 * 10 / 9
    assert_digits(problem(19.999).boundaries[-1], sympy.Float(wanted, 30), 20)
    assert not problem(19.99999).proved
    assert_digits(problem(19.99999).error_value(40), sympy.Rational(1, 3), 39)


@pytest.mark.parametrize(
    "laws",
    [
        (stats.betabinom(300, 0.5, 2.5), stats.binom(300, 0.5)),
        (stats.betabinom(1000, 0.01, 0.01), stats.binom(1000, 0.4, loc=7)),
        (stats.hypergeom(20000, 5000, 2000), stats.binom(2000, 0.25)),
        (stats.nchypergeom_fisher(900, 400, 300, 1.5), stats.poisson(150)),
        (stats.zipfian(1.2, 500), stats.boltzmann(0.05, 300)),
        (stats.randint(5, 400), stats.nhypergeom(500, 300, 40)),
        (stats.binom(200, 0.5, loc=1), stats.binom(200, 0.5)),
    ],
    ids=lambda laws: laws[0].dist.name,
)
@pytest.mark.slow
def test_long_finite_counts(laws):
    counts = np.arange(2100)
    chances = np.array([law.pmf(counts) for law in laws])
    problem = sb.Problem(laws)
    assert float(problem.error_value()) == pytest.approx(chances.min(axis=0).sum() / 2, rel=1e-9)
    clear = (chances.max(axis=0) > 1e-200) & ~np.isclose(*chances, atol=0)
    assert (problem.classify(counts[clear]) == chances.argmax(axis=0)[clear]).all()


@pytest.mark.slow
def test_ties_at_large_counts():
    assert sb.Problem([sb.Binomial(10**6, 0.5), sb.Binomial(10**6 - 1, 0.5)]).boundaries == (
        500_000,
    )
    assert sb.Problem([sb.Poisson(10**6), stats.poisson(10**6, loc=1)]).boundaries == (1_000_001,)


def test_a_long_finite_count_is_rescaled_even_if_its_sum_is_nearly_one():
    problem = sb.Problem([stats.boltzmann(50, 200), sb.Categorical([1])])
    assert_digits(problem.error_value(32), (1 - sympy.exp(-50)) / 2, 30)


def test_a_high_power_of_a_wave_is_not_written_out_in_harmonics():
    assert periodic_rule(sympy.sin(X) + sympy.cos(X) ** 10**5, 0, 7) is None
