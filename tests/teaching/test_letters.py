"""A lesson says what its letters mean, and uses none of the user's for anything else."""

import pytest
import sympy

import symbolic_bayes as sb
from symbolic_bayes import learning, regression

VALUES = [1, 2, 4, 7, 8, 9.5]
LABELS = [0, 0, 0, 1, 1, 1]


def step(result, title):
    return next(step for step in sb.explain(result).steps if step.title == title)


def test_the_design_matrix_yields_to_a_parameter():
    fit = regression.fit("z = A + B*w", {"w": [1, 2, 3, 5], "z": [2, 3, 5, 6]})
    assert str(step(fit, "The normal equations").math[0]) == "Eq(X.T*X*beta, X.T*y)"


def test_the_noise_yields_to_a_column():
    fit = regression.fit("v = a + b*s", {"s": [1, 2, 3, 5], "v": [2, 3, 5, 6]})
    assert step(fit, "Standard errors").math[0].lhs == sympy.Symbol("sigma") ** 2


def test_a_discriminant_function_yields_to_a_column():
    rule = learning.linear_discriminant({"g": VALUES}, LABELS)
    assert step(rule, "The function").math[-1].lhs == sympy.Symbol("psi")


@pytest.mark.parametrize("column", ["n", "k", "S"])
def test_the_estimates_yield_to_a_column(column):
    estimates = step(learning.fit({column: VALUES}, LABELS, "shared"), "The estimates")
    assert column not in map(str, estimates.math.atoms(sympy.Symbol))


def test_a_dimension_called_d_is_not_the_distance():
    statistic = learning.AndersonStatistic("d", "N", "N", "Delta")
    mean = step(statistic, "The mean and the variance").math[0]
    assert str(mean.rhs) == "delta**2/2 + gamma*p"


def test_a_mean_error_in_symbols_is_explained():
    blocks = step(learning.AndersonStatistic(), "The mean error").blocks
    assert any(str(block).startswith("ExpectedError stands for") for block in blocks)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("assume", "stated"), [("s > 1", "Assume that s > 1."), ("s < 1", "Assume that 0 < s < 1.")]
)
def test_an_assumption_is_stated_once(assume, stated):
    problem = sb.Problem(["Normal(0, 1)", "Normal(0, s)"], assume=assume)
    assert stated in str(sb.explain(problem))
