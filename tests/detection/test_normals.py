"""Detection for two multivariate normals."""

import numpy as np
import pytest
import sympy
from sympy import Matrix, N, Rational, diag, eye, sqrt

import symbolic_bayes as sb
from symbolic_bayes import MultivariateNormal, Phi, detection
from tests.oracles.digits import assert_all_digits, assert_digits

TURN = Matrix([[2, 1, 0], [0, 1, 1], [1, 0, 3]])
READINGS = [
    lambda p: detection.neyman_pearson(p, 1e-6).detection,
    lambda p: detection.neyman_pearson(p, 0.3).threshold,
    lambda p: detection.minimax(p).error,
    lambda p: detection.minimax(p).priors[0],
    detection.auc,
    detection.chernoff_bound,
    detection.bhattacharyya_bound,
    detection.d_prime,
]


def pair(mean, first, second, priors=(0.3, 0.7)):
    laws = ([0, 0, 0], first), (TURN * Matrix(mean), second)
    return sb.Problem([MultivariateNormal(m, TURN * s * TURN.T) for m, s in laws], priors)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("problem", "line"),
    [
        (pair([0, 0, 0], 4 * eye(3), eye(3)), [sb.Gamma(1.5, 4), sb.Gamma(1.5, 1)]),
        (pair([2, 0, 0], eye(3), diag(2.25, 1, 1)), [sb.Normal(0, 1), sb.Normal(2, 1.5)]),
        (pair([2, 2, 1], eye(3), eye(3)), [sb.Normal(0, 1), sb.Normal(3, 1)]),
    ],
    ids=["concentric", "one axis", "shared"],
)
def test_it_agrees_with_the_sufficient_statistic(problem, line):
    for reading in READINGS:
        assert_digits(reading(problem), reading(sb.Problem(line, [0.3, 0.7])), 13)
    curve = detection.roc(problem)
    assert np.trapezoid(curve.detection, curve.false_alarm) == pytest.approx(
        float(detection.auc(problem)), abs=1e-3
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "loss", [[[0, 1], [5, 0]], [[-1, 2], [3, 1]], [[4, 5], [3, 0]], [[0, 1], [3, 2]]]
)
@pytest.mark.parametrize("sd", [1, Rational(3, 2)])
def test_a_loss_counts_as_on_the_line(loss, sd):
    problem = sb.Problem(pair([2, 0, 0], eye(3), diag(sd**2, 1, 1)).classes, loss=loss)
    line = sb.Problem([sb.Normal(0, 1), sb.Normal(2, sd)], loss=loss)
    found, wanted = detection.minimax(problem), detection.minimax(line)
    assert_all_digits([*found.risks, *found.priors], [*wanted.risks, *wanted.priors], 13)
    assert_digits(detection.chernoff_bound(problem), detection.chernoff_bound(line), 13)


def test_the_regions_have_the_size_asked_for():
    problem = pair([1, 0, 1], eye(3), diag(2, Rational(1, 2), 3))
    test = detection.neyman_pearson(problem, 0.1)
    alarm = sympy.lambdify(problem.variables, test.regions[1])
    for law, chance in zip(problem.classes, (0.1, test.detection)):
        points = np.random.default_rng(0).multivariate_normal(*law.arrays, 100_000)
        assert alarm(*points.T).mean() == pytest.approx(float(chance), abs=0.006)


def test_symbols():
    d, size = sympy.symbols("d alpha", positive=True)
    problem = sb.Problem([MultivariateNormal([k * d, k * d], 2 * eye(2)) for k in (0, 1)])
    assert detection.minimax(problem).error == Phi(-d / 2) and detection.auc(problem) == Phi(
        d / sqrt(2)
    )
    assert (
        detection.chernoff_bound(problem)
        == detection.bhattacharyya_bound(problem)
        == sympy.exp(-(d**2) / 8) / 2
    )
    assert_digits(
        detection.neyman_pearson(problem, size).detection.subs({d: 3, size: Rational(1, 2)}),
        Phi(3),
        20,
    )


def test_degenerate_pairs():
    same, apart = pair([0, 0, 0], eye(3), eye(3)), pair([0, 0, 0], eye(3), diag(1, 1, 0))
    assert detection.neyman_pearson(same, 0.1).tie_probability == Rational(1, 10)
    assert (detection.auc(same), detection.auc(apart), detection.minimax(apart).error) == (
        Rational(1, 2),
        1,
        0,
    )
    assert N(
        detection.chernoff_bound(pair([0, 0, 0], eye(3), 1.01 * eye(3), [0.1, 0.9]))
    ) == pytest.approx(0.1)


@pytest.mark.slow
@pytest.mark.parametrize("sd", [2, Rational(1, 2)])
def test_a_slanted_pair_whose_ratio_is_bounded(sd):
    turn, mean = Matrix([[1, 0], [2, 3]]), Rational(3, 2)
    null = MultivariateNormal([0, 0], turn * turn.T)
    other = MultivariateNormal(turn * Matrix([mean, 0]), turn * diag(sd**2, 1) * turn.T)
    line = detection.minimax(sb.Problem([sb.Normal(0, 1), sb.Normal(mean, sd)]))
    found = detection.minimax(sb.Problem([null, other]))
    assert float(found.error) == pytest.approx(float(line.error), rel=1e-14)
