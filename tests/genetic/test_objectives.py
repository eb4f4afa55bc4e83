"""The names in an objective, and the kinds of value that it may return."""

import math

import pytest
import sympy

import symbolic_bayes as sb

QUICK = {"population": 10, "generations": 2, "restarts": 0}


def test_a_name_with_a_range_is_a_variable():
    assert sb.genetic.minimize("e^2 + 1", {"e": (2, 3)}, **QUICK).value == pytest.approx(5)


@pytest.mark.parametrize(
    "objective",
    [
        lambda x: (x - 1) ** 2 + 1 if x > 0 else math.inf,
        lambda x: x - math.log(x[0]),
        lambda x: (sympy.sqrt(x[0]) - 1) ** 2 + 1 if x < 0 else (x[0] - 1) ** 2 + 1,
    ],
)
def test_an_objective_may_return_values_of_several_kinds(objective):
    assert sb.genetic.minimize(objective, [(-1, 3)], **QUICK).value == pytest.approx(1)
