"""Boundaries and turning points such as exp(-10**12), which no fraction in memory could hold."""

import mpmath
import sympy

import symbolic_bayes as sb
from tests.oracles.digits import assert_digits


def test_a_boundary_next_to_zero_ends_a_cell_among_four_classes():
    """The third class wins over the fourth only before that boundary, and so loses its prior."""
    others = ["Mixture([Gamma(1/2, 1/9), Gamma(1/2, 1/7)])", "Gamma(2, 1/3)"]
    last = "Gamma(1 + 10^(-12), 1)"
    four = sb.Problem([*others, "Gamma(1, 1)", last], ["1/4", "1/4", "1/5", "3/10"])
    three = sb.Problem([*others, last], ["5/16", "5/16", "3/8"])
    assert_digits(four.error, (1 + 4 * three.error) / 5, 25)


def test_a_density_turns_next_to_zero():
    law = sb.Density("x^(-1/2)*exp(-log(x)^2/10^12)/(1 + x)", support=(0, 1), normalize=True)
    with mpmath.workdps(32):
        mass = mpmath.quad(
            lambda u: mpmath.exp(-u / 2 - u**2 / 10**12) / (1 + mpmath.exp(-u)), [0, 5, 30, 200]
        )
    assert_digits(law.normalising_constant, sympy.Float(mass, 32), 25)


def test_a_boundary_next_to_zero_is_kept_where_two_masses_cancel():
    """The log ratio is 4e-60 - 12*x - 8*x**3, to first order in the priors."""
    classes = ["exp(-(x + 1)^4 - (x + 1)^2)", "exp(-(x - 1)^4 - (x - 1)^2)"]
    problem = sb.Problem(classes, ["1/2 + 10^(-60)", "1/2 - 10^(-60)"], normalize=True)
    assert_digits(problem.boundaries[0], sympy.Rational(1, 3 * 10**60), 25)
