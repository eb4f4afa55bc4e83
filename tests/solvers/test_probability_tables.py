"""The error of tables of probabilities under costs, against the problem in numbers."""

import itertools

import pytest
import sympy

import symbolic_bayes as sb

a, b, q = sympy.symbols("a b q")
GRID = [sympy.Rational(k, 4) for k in range(5)]  # with both ends, and with many ties


@pytest.mark.slow
@pytest.mark.parametrize(
    ("classes", "priors", "costs"),
    [
        ([sb.Bernoulli(a), sb.Bernoulli(b)], [q, 1 - q], {"reject": 0.25}),
        ([sb.Bernoulli(a), sb.Bernoulli(b)], None, {"reject": q}),
        ([sb.Bernoulli(a), sb.Bernoulli(b)], [q, 1 - q], {"loss": [[0, 2], [1, 0]]}),
        (
            [sb.Bernoulli(a), sb.Bernoulli(0.5), sb.Bernoulli(b)],
            [q, (1 - q) / 2, (1 - q) / 2],
            {"loss": [[0, 2, 2], [1, 0, 2], [1, 1, 0]]},
        ),
    ],
    ids=str,
)
def test_the_error_agrees_with_the_numbers(classes, priors, costs):
    problem = sb.Problem(classes, priors, **costs)
    for values in itertools.product(GRID, repeat=3):
        point = dict(zip((a, b, q), values))
        assert problem.error.subs(point) == problem.subs(point).error, point


def test_each_value_has_its_own_few_cases():
    problem = sb.Problem([sb.Bernoulli(a), sb.Bernoulli(b)], [q, 1 - q], reject=0.25)
    assert [len(term.args) for term in problem.error.args] == [3, 3]


@pytest.mark.parametrize("reject", [-1, q])
def test_a_reward_for_rejecting_counts_at_a_value_that_one_class_takes(reject):
    classes = [sb.Categorical({0: a, 1: 1 - a}), sb.Categorical({1: b, 2: 1 - b})]
    risk = sb.Problem(classes, reject=reject).risk
    assert risk.subs({a: GRID[1], b: GRID[2], q: -1}) == -1
