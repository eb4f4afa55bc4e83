"""Decisions and posteriors for arrays of points, against exact arithmetic."""

from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from scipy import special, stats

import symbolic_bayes as sb
from symbolic_bayes._inputs.tables import read_points


def posteriors(problem, points):
    return problem.solution.posteriors(read_points(points, problem.variables))


def decisions(problem, points):
    return problem.solution.decide(read_points(points, problem.variables))


@pytest.mark.parametrize("count", [3, 400])
@pytest.mark.parametrize(("origin", "scale"), [("0", "1"), ("1.7e9", "0.001"), ("-1e12", "1")])
@pytest.mark.parametrize(
    ("family", "law"),
    [
        (sb.Normal, stats.norm),
        (sb.Laplace, stats.laplace),
        (sb.Logistic, stats.logistic),
        (sb.Cauchy, stats.cauchy),
    ],
)
def test_posteriors_at_large_offsets(family, law, origin, scale, count):
    origin, scale = Fraction(origin), Fraction(scale)
    problem = sb.Problem([family(origin, scale), family(origin + 2 * scale, scale)])
    x = float(origin) + float(scale) * np.random.default_rng(0).uniform(-4, 6, count)
    z = np.array([float((Fraction(repr(point)) - origin) / scale) for point in x.tolist()])
    expected = special.expit(law.logpdf(z) - law.logpdf(z - 2))
    assert posteriors(problem, x)[:, 0] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("base", [10**18, 10**30, -(2**60)])
def test_large_integers_are_not_rounded(base):
    problem = sb.Problem([sb.Normal(base, 10), sb.Normal(base + 50, 10)])
    steps = np.arange(-40, 90)
    points = [base + step for step in steps.tolist()]
    assert decisions(problem, points).tolist() == (steps > 25).tolist()
    expected = special.expit((steps - 25) / 2)
    assert posteriors(problem, points)[:, 1] == pytest.approx(expected, rel=1e-9)


def test_a_large_integer_just_off_a_support():
    base = 10**18
    problem = sb.Problem([sb.Uniform(base, base + 10), sb.Uniform(base + 5, base + 25)])
    found = posteriors(problem, [base + 4, base + 10, base + 11])
    assert found[:, 0] == pytest.approx([1, 2 / 3, 0])
    with pytest.raises(sb.InvalidInput, match="no density"):
        decisions(problem, [base - 1])


def test_posteriors_of_large_counts():
    problem = sb.Problem([sb.Poisson(10**12), sb.Poisson(10**12 + 10**6)])
    counts = 10**12 + np.arange(0, 10**6, 10**5)
    log_ratio = (counts - 10**12) * np.log1p(1e-6) - 0.5 + 1e-6 / 3
    assert posteriors(problem, counts)[:, 1] == pytest.approx(special.expit(log_ratio), rel=1e-9)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_jump_where_two_hidden_classes_cross_goes_to_the_highest(order):
    classes = [sb.Normal(-1, 1), sb.Normal(1, 1), sb.Uniform(0, 1)]
    problem = sb.Problem({k: classes[k] for k in order})
    assert problem.classify([0.0]).tolist() == [2]


def test_posteriors_at_the_very_end_of_a_support():
    with_pole = sb.Problem([sb.Gamma(0.5, 1), sb.Exponential(1)])
    assert posteriors(with_pole, [0.0]).tolist() == [[1, 0]]
    with_zero = sb.Problem([sb.Gamma(2, 1), sb.Exponential(1), sb.Weibull(2, 1)])
    assert posteriors(with_zero, [0.0])[0] == pytest.approx([0, 2 / 3, 1 / 3])
