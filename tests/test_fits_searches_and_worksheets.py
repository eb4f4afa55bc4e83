"""Names, return values and classes that fits, searches and the paper's procedures could misread."""

import math

import numpy as np
import pytest
import sympy

import symbolic_bayes as sb

QUICK = {"population": 10, "generations": 2, "restarts": 0}


def test_a_squared_energy_is_a_parameter():
    fit = sb.regression.fit("E*x + E^2", {"x": [1, 2, 3], "y": [12, 15, 18]})
    assert float(fit.parameters["E"]) == pytest.approx(3)


def test_a_variable_power_of_capital_e_is_an_exponential():
    fit = sb.regression.fit("a*E^(2*x)", {"x": [0, 1], "y": [3, 3 * math.exp(2)]})
    assert float(fit.parameters["a"]) == pytest.approx(3)


def test_a_constant_response_has_no_r_squared_in_doubles():
    data = {"x": np.arange(40_000.0), "y": np.full(40_000, 0.1)}
    assert sb.regression.fit("a + b*x", data).r_squared is sympy.nan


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


def test_the_procedures_normalize_a_density_that_asks_for_it():
    law = sb.Density("exp(-x^2)", normalize=True)  # its peak is 0.56
    assert sb.Nhandang([law, "0.8*exp(-x^2)", 0]).lhs.indices == (2,)


def test_a_count_has_no_mass_between_the_integers():
    with pytest.raises(sb.InvalidInput, match="no density"):
        sb.Nhandang([sb.Poisson(2), sb.Poisson(3), 2.5])


def test_restart_may_follow_a_function_that_was_never_called():
    assert sb.run_maple("h := x -> x: g := x -> h(x): restart: 1;") == [1]


def test_an_eccentricity_is_a_parameter_in_its_square_too():
    angles = np.arange(6.0)
    data = {"x": angles, "y": 2 * 0.75 / (1 + 0.5 * np.cos(angles))}
    fit = sb.regression.fit("a*(1 - e^2)/(1 + e*cos(x))", data)
    assert float(fit.parameters["a"]) == pytest.approx(2)
