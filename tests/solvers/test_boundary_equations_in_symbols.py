"""The coefficients of a boundary equation face the way that the parameters make positive."""

from itertools import permutations
from math import exp

import pytest
import sympy
from sympy import log

import symbolic_bayes as sb

a, b, q, rho, x, y = sympy.symbols("a b q rho x y")


@pytest.mark.parametrize(
    ("classes", "book"),
    [
        ([sb.Poisson(a), sb.Poisson(b)], b - a - x * log(b / a)),
        (
            [sb.MultivariateNormal(mean, [[1, rho], [rho, 1]]) for mean in ([0, 0], [1, -1])],
            1 / (1 - rho) - x / (1 - rho) + y / (1 - rho),
        ),
    ],
)
def test_as_a_book_writes_it(classes, book):
    assume = [a < b] if book.has(a) else []
    equation = sb.Problem(classes, [q, 1 - q], assume=assume).boundary_equation(0, 1)
    assert str(equation.lhs) == str(book + log(q / (1 - q)))


def test_logarithms_of_the_point_cancel():
    equation = sb.Problem(["Weibull(a, q)", "Weibull(b, q)"]).boundary_equation(0, 1)
    assert not any(part.has(x) for part in equation.atoms(log))


def test_the_discriminant_of_a_class_with_no_prior_is_minus_infinity():
    problem = sb.Problem([sb.Normal(k, 1) for k in range(3)], [0, 0.5, 0.5])
    assert problem.discriminant(0) == -sympy.oo


@pytest.mark.slow
@pytest.mark.parametrize(
    "costs",
    [
        {"loss": [[0, 1], [5, 0]]},
        {"loss": [[0, "a"], ["b", 0]]},
        {"loss": [["c", "a"], ["b", "c/2"]]},
        {"loss": [[1, 0], [0, 1]]},
        {"loss": [[0, "a"], [0, "a"]]},
        {"reject": "c"},
        {"loss": [[0, "a"], ["b", 0]], "reject": "c"},
    ],
    ids=str,
)
def test_the_side_is_positive_where_the_first_decision_costs_less(costs):
    problem = sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)], [q, 1 - q], **costs)
    values = {"q": 0.25, "a": 2, "b": 3, "c": 0.25}
    loss = sympy.Matrix(costs.get("loss", [[0, 1], [1, 0]])).subs(values)
    columns = {0: loss[:, 0], 1: loss[:, 1]}
    if "reject" in costs:
        columns[sb.REJECT] = sympy.Matrix([values["c"]] * 2)
    for first, second in permutations(columns, 2):
        side = problem.boundary_equation(first, second).lhs
        for point in (-3, 5):
            weighted = [0.25 * exp(-(point**2) / 2), 0.75 * exp(-((point - 2) ** 2) / 2)]
            saving = (columns[second] - columns[first]).dot(weighted)
            assert side.subs({**values, "x": point}) * saving > 0, (first, second, point)
