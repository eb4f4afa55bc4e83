"""Factors that are usually positive, in problems where they are negative or 0."""

import math

import pytest
import sympy

import symbolic_bayes as sb
from symbolic_bayes.cli import main


@pytest.mark.parametrize(
    ("mean", "values", "gap"),
    [
        ("(-1)^k", {"k": 3}, 1),
        ("m^k", {"m": -2, "k": 3}, 8),
        ("m^k", {"m": -2, "k": 2}, 4),
        ("gamma(m)", {"m": sympy.Rational(-1, 2)}, 2 * math.sqrt(math.pi)),
    ],
)
def test_a_mean_that_may_be_negative(mean, values, gap):
    error = sb.Problem(["Normal(0, 1)", f"Normal({mean}, 1)"]).error
    assert float(error.subs(values)) == pytest.approx(math.erfc(gap / math.sqrt(8)) / 2)


def test_posterior_formulas_at_priors_of_zero():
    problem = sb.Problem([sb.Normal(m, 1) for m in range(3)], ["a", "b", "1 - a - b"])
    assert tuple(problem.posterior("0").subs({"a": 0, "b": 0})) == (0, 0, 1)


def test_posterior_where_a_factor_of_a_term_is_negative():
    problem = sb.Problem(["(1 + sin(x))*exp(-x^2)/sqrt(pi)", "Normal(0, 1)"])
    odds = (1 + math.sin(-1)) * math.exp(-1 / 2) * math.sqrt(2)
    assert problem.posterior([-1.0])[0, 0] == pytest.approx(odds / (1 + odds))


def test_negative_digits_are_refused_with_symbols(capsys):
    with pytest.raises(SystemExit):
        main(["Normal(0, 1)", "Normal(m, 1)", "--json", "--digits", "-3"])
    assert "digits must be" in capsys.readouterr().err
