"""True errors, self-learning, and the derivations and pictures of what was learned."""

import shutil
import subprocess

import numpy as np
import pytest
import sympy
from matplotlib import pyplot
from scipy import special

import symbolic_bayes as sb
from symbolic_bayes.learning import (
    AndersonStatistic,
    expected_error,
    fit,
    fit_unlabelled,
    learning_curve,
    linear_discriminant,
    true_error,
    true_error_estimate,
)
from tests.oracles.digits import assert_digits

MEANS, SPREADS = [[0, 0, 0], [1, 1, 0]], [np.eye(3), [[1, 0.5, 0], [0.5, 2, 0], [0, 0, 3]]]
TRUTH = sb.Problem(list(map(sb.MultivariateNormal, MEANS, SPREADS)), [0.4, 0.6])


def drawn(size, seed=0):
    rng = np.random.default_rng(seed)
    X = np.vstack([rng.multivariate_normal(*pair, size) for pair in zip(MEANS, SPREADS)])
    return X, np.repeat([0, 1], size)


def test_the_bayes_rule_has_the_bayes_error():
    line = sb.Problem([sb.Gamma(2, 1), sb.Normal(3, 1), sb.Uniform(4, 6)])
    for problem in (TRUTH, line, sb.Problem([sb.Poisson(2), sb.Poisson(5)])):
        assert_digits(true_error(problem, problem), problem.error_value(25), 22)


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [{}, {"model": "shared"}, {"model": "equal-means"}, {"reject": 0.3}]
)
def test_true_error_counts_mistakes(options):
    rule, (X, y) = fit(*drawn(15), **options), drawn(100_000, seed=1)
    decisions = rule.classify(X)
    counted = sum(q * np.mean(decisions[y == k] == 1 - k) for k, q in enumerate((0.4, 0.6)))
    exact, estimate = float(true_error(rule, TRUTH)), true_error_estimate(rule, TRUTH, 3e-4)
    assert exact == pytest.approx(counted, abs=0.004)
    assert abs(estimate.value - exact) < 4 * estimate.standard_error < 12e-4


def test_true_error_under_mixtures_and_named_columns():
    X, y = drawn(15)
    rule = fit(dict(zip("abc", X.T)), y)
    mixed = sb.Problem(
        [sb.Mixture(list(TRUTH.classes), [0.9, 0.1]), TRUTH.classes[1]],
        variables=sympy.symbols("c a b"),
    )
    in_order = fit(X[:, [2, 0, 1]], y)
    assert_digits(true_error(rule, mixed), true_error(in_order, mixed), 12)
    assert true_error_estimate(rule, mixed, 5e-4).value == pytest.approx(
        float(true_error(rule, mixed)), abs=2e-3
    )


def test_true_error_on_the_line():
    truth = sb.Problem({"b": sb.Uniform(2, 8), "a": sb.Uniform(0, 4)})
    rule = fit(
        [1, 3, 5, 7], list("aabb"), sb.Uniform
    )  # it knows nothing of what is outside [1, 3] and [5, 7]
    assert true_error(rule, truth) == sympy.Rational(7, 12)
    counts = sb.Problem([sb.Binomial(4, 0.5), sb.Binomial(6, 0.5)])
    assert (
        true_error(fit([0, 2, 2, 4], [0, 0, 1, 1]), counts)
        == (sympy.Rational(5, 16) + sympy.Rational(22, 64)) / 2
    )


@pytest.mark.slow
def test_fitted_rules_average_to_the_expected_error():
    rng, truth = (
        np.random.default_rng(3),
        sb.Problem([sb.MultivariateNormal([a, 0], np.eye(2)) for a in (0, 2)], [0.4, 0.6]),
    )
    y = np.repeat([0, 1], [4, 6])
    rules = (fit(rng.normal(size=(10, 2)) + np.outer(y, [2, 0]), y, "shared") for _ in range(300))
    errors = np.array([float(true_error(rule, truth)) for rule in rules])
    wanted = expected_error(2, 4, 6, 2, priors=[0.4, 0.6], threshold="log(3/2)")
    assert abs(errors.mean() - float(wanted)) < 4 * errors.std() / len(errors) ** 0.5


def test_mismatches_are_refused():
    X, y = drawn(15)
    with pytest.raises(sb.InvalidInput, match="dimension"):
        true_error(fit(X[:, 0], y), TRUTH)
    with pytest.raises(sb.InvalidInput, match="labels"):
        true_error(fit(X, y), sb.Problem(dict(zip("ab", TRUTH.classes))))
    with pytest.raises(sb.Undecided, match="true_error_estimate"):
        true_error(fit(X, y, "kde"), TRUTH)


@pytest.mark.parametrize(
    "make, words",
    [
        (lambda X, y: fit(X, y, "shared"), "would have the mean error"),
        (lambda X, y: fit(X[:, :2], y, "equal-means"), "Two covariances at once"),
        (lambda X, y: fit({"5% a_b": X[:, 0]}, np.array(["$", "#"])[y], "kde"), "Scott"),
        (lambda X, y: fit(np.exp(X[:, 0]), y, sb.Gamma), "most likely"),
        (lambda X, y: fit_unlabelled(X[:, 0] + 5 * y, 1), "without labels"),
        (lambda X, y: fit_unlabelled([1, 2, 2, 2, 3, 2, 1, 3, 9, 11], 1), "Only rows with labels"),
        (lambda X, y: AndersonStatistic(), "beta law"),
        (lambda X, y: AndersonStatistic(1, 2, 2, 2, "known"), "quadrants"),
        (lambda X, y: expected_error(5, 4, 4, 2, priors=[0.3, 0.7], threshold=1), "does not exist"),
    ],
)
@pytest.mark.slow
def test_derivations(make, words, tmp_path):
    result = make(*drawn(15))
    lesson = sb.explain(result)
    assert words in " ".join(str(lesson).split())
    assert len(str(sb.explain(result, answers=False))) < len(str(lesson))
    if shutil.which("pdflatex"):
        (tmp_path / "lesson.tex").write_text(lesson.latex())
        run = subprocess.run(
            ["pdflatex", "-halt-on-error", "lesson.tex"], cwd=tmp_path, capture_output=True
        )
        assert run.returncode == 0 and b"Overfull" not in run.stdout


def test_the_derivation_gives_the_error():
    steps = {step.title: step for step in sb.explain(expected_error(5, 10, 10, 2)).steps}
    assert any("0.21830174" in str(formula) for formula in steps["The mean error"].math)
    assert float(steps["A check"].math[0].rhs) == pytest.approx(0.2183, abs=0.003)


@pytest.mark.slow
def test_pictures_and_exports():
    curve, (X, y) = learning_curve(5, 2), drawn(15)
    assert sb.plot(curve).lines[0].get_ydata().tolist() == curve.errors.tolist()
    for model in ("normal", "kde"):
        problem, code = fit(X[:, 0], y, model), {}
        assert sb.plot(problem).get_title().startswith(f"Bayes error {float(problem.error):.4g}\n")
        exec(sb.export(problem, "python"), code)
        assert list(map(code["classify"], X[:, 0])) == problem.classify(X[:, 0]).tolist()
        assert "exp(" in sb.export(problem, "maple")
    pyplot.close("all")


def test_the_true_error_of_a_linear_discriminant():
    line = linear_discriminant([-1, 1, 2, 4], [0, 0, 1, 1])
    wanted = special.ndtr([-1.5, -0.5]).mean()
    assert float(true_error(line, sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)]))) == pytest.approx(
        wanted
    )
    plane = linear_discriminant([[0, 1], [0, -1], [3, 1], [3, -1]], [0, 0, 1, 1])
    truth = sb.Problem([sb.MultivariateNormal([a, 5], np.eye(2)) for a in (0, 2)])
    assert float(true_error(plane, truth)) == pytest.approx(wanted)
    assert true_error_estimate(plane, truth, 1e-3).value == pytest.approx(wanted, abs=5e-3)


@pytest.mark.parametrize("member", ["error", "risk", "confusion", "overlap"])
def test_kernels_in_the_plane_point_to_the_estimate(member):
    problem = fit(np.random.default_rng(0).normal(size=(100, 2)), np.arange(100) % 2, "kde")
    with pytest.raises(sb.Undecided, match="error_estimate"):
        getattr(problem, member)


def test_the_true_error_on_the_line_has_two_tails_a_class():
    rule = fit([3 * k + side for k in range(6) for side in (-1, 1)], np.arange(12) // 2)
    error = true_error(rule, sb.Problem([sb.Normal(3 * k, 1) for k in range(6)]))
    assert error == 5 * sb.Phi(-sympy.Rational(3, 2)) / 3


def test_a_fine_tolerance_finds_a_tiny_error():
    truth = sb.Problem([sb.MultivariateNormal([a, 0], np.eye(2)) for a in (0, 12)])
    found = true_error_estimate(truth, truth, 1e-5)
    assert found.value / float(truth.error) == pytest.approx(1, abs=0.05)
