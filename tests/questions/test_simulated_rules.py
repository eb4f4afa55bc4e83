"""Rules that can only be called: their standard errors are honest, and rare errors keep digits."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import symbolic_bayes as sb
from symbolic_bayes import MultivariateNormal, Normal, Problem


def normals(size, gap, ratio=1):
    second = MultivariateNormal(np.full(size, gap), ratio * np.eye(size))
    return Problem([MultivariateNormal(np.zeros(size), np.eye(size)), second])


CASES = {
    "common": (normals(3, 1), lambda X: X.sum(axis=1) > 1.5, stats.norm.sf(3**0.5 / 2)),
    "far": (Problem([Normal(0, 1), Normal(20, 1)]), lambda x: x > 10, stats.norm.sf(10)),
    "wide": (normals(25, 2), lambda X: X.sum(axis=1) > 25, stats.norm.sf(5)),
    "sphere": (
        normals(5, 0, 10**4),
        lambda X: (X**2).sum(axis=1) > 40,
        (stats.chi2(5).sf(40) + stats.chi2(5).cdf(4e-3)) / 2,
    ),
    "island": (
        Problem([sb.Logistic(0, 1e-7), sb.Laplace(1, 1)]),
        lambda x: abs(x) > 2e-6,
        (2 * stats.logistic.sf(20) + 4e-6 * stats.laplace.pdf(1)) / 2,
    ),
    "counts": (
        Problem([sb.Poisson(2), sb.Poisson(50)]),
        lambda x: x > 15,
        (stats.poisson(2).sf(15) + stats.poisson(50).cdf(15)) / 2,
    ),
    "skewed": (
        Problem([sb.Exponential(1), sb.Gamma(60, 1)]),
        lambda x: x > 18,
        (np.exp(-18) + stats.gamma(60).cdf(18)) / 2,
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_errors_have_their_leading_digits(name):
    problem, rule, wanted = CASES[name]
    assert float(problem.evaluate(rule).error) == approx(wanted, rel=0.06, abs=0)


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_standard_errors_are_honest(name):
    problem, rule, wanted = CASES[name]
    runs = [problem.evaluate(rule, seed=seed) for seed in range(8)]
    assert np.mean([((float(r.error) - wanted) / r.standard_error) ** 2 for r in runs]) < 3


def test_a_rule_that_is_never_wrong_claims_no_certainty():
    found = Problem([sb.Uniform(0, 1), sb.Uniform(2, 3)]).evaluate(lambda x: x > 1.5)
    assert found.error == 0
    assert 0 < found.standard_error < 1e-3


def test_labels_and_rejections():
    problem = Problem({"low": Normal(0, 1), "high": Normal(2, 1)}, reject=0.2)

    def rule(x):
        return np.where(x < 0, "low", np.where(x > 2, "high", sb.REJECT))

    exact = problem.evaluate({"low": "x < 0", "high": "x > 2", sb.REJECT: "0 <= x <= 2"})
    found = np.array(problem.evaluate(rule).confusion, float)
    assert found == approx(np.array(exact.confusion, float), abs=5e-3)


def test_a_seed_repeats():
    problem, rule, _ = CASES["common"]
    assert problem.evaluate(rule, seed=3).error == problem.evaluate(rule, seed=3).error


def test_a_function_that_expects_a_data_frame_is_told_what_it_gets():
    problem = sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)])
    with pytest.raises(sb.InvalidInput, match="failed on an array"):
        problem.evaluate(lambda table: table.marker > 1)


def test_the_components_of_a_mixture_keep_their_weights():
    null = sb.Mixture([Normal(0, 1), Normal(3, 1)], [0.7, 0.3])
    found = Problem([null, Normal(2, 1)]).evaluate(lambda x: x > 1, tolerance=2e-3)
    expected = 0.7 * stats.norm.cdf(1) + 0.3 * stats.norm.cdf(-2)
    assert float(found.specificity) == approx(expected, abs=0.01)
