"""Classes in the plane that agree to rounding on a region, or exactly."""

import mpmath
import pytest
import sympy
from sympy import N, Piecewise, Rational, exp, sqrt

import symbolic_bayes as sb
from symbolic_bayes._solvers.space.methods import choice
from symbolic_bayes._solvers.space.methods.iterated.integral import IteratedIntegral
from tests.oracles.digits import assert_digits

x, y = sympy.symbols("x y")
BELL = exp(-(x**2 + y**2) / 2)
pytestmark = pytest.mark.slow


def bump(side):
    return exp(-8 * ((x - side) ** 2 + y**2))


def on_a_square(steepness):
    """Return classes that are mirror images, with the boundary y = 0, and the chance of a miss."""
    shapes = (sqrt(1 + exp(-steepness * (y - side) ** 2)) for side in (1, -1))
    classes = [Piecewise((shape, (abs(x) < 1) & (abs(y) < 1)), (0, True)) for shape in shapes]
    with mpmath.workdps(30):
        below, above = (
            mpmath.quad(lambda t: mpmath.sqrt(1 + mpmath.exp(-steepness * (t - 1) ** 2)), ends)
            for ends in ([-1, 0], [0, 0.5, 1])
        )
        return sb.Problem(classes, normalize=True), sympy.Float(below / (below + above), 30)


def test_a_shared_factor_is_multiplied_out():
    problem = sb.Problem([BELL * (1 + bump(side)) for side in (1, -1)], normalize=True)
    peak = exp(-Rational(8, 17)) / 17  # the mass of the second term, a normal, over the first's
    wanted = (Rational(1, 2) + peak * sb.Phi(-16 / sqrt(17))) / (1 + peak)
    assert_digits(N(problem.confusion[0, 1], 10), wanted, 9)


@pytest.mark.parametrize("steepness", [12, 24, 40])
def test_an_entry_shows_only_the_digits_that_ties_leave(steepness, monkeypatch):
    monkeypatch.setattr(choice, "METHODS", (IteratedIntegral,))  # or x would be left out
    problem, wanted = on_a_square(steepness)
    assert_digits(problem.error_value(12), wanted, 11)
    try:
        ball = problem.confusion[0, 1].ball(40)
    except sb.Undecided as refusal:
        assert "agree to rounding" in str(refusal)
    else:
        assert abs(float(ball.mid()) - wanted) <= float(ball.rad()) + 1e-15


def test_a_refusal_names_the_ties():
    problem = sb.Problem([BELL * sqrt(1 + bump(side)) for side in (1, -1)], normalize=True)
    with pytest.raises(sb.Undecided, match=r"agree to rounding.*Mixture"):
        N(problem.confusion[0, 1], 10)


def test_exact_ties_go_to_the_earlier_class():
    """The classes are equal where one of x and y is below 0 and the other is above 1."""
    classes = [exp(-abs(x - k) - abs(y - k)) / 4 for k in (0, 1)]
    assert_digits(N(sb.Problem(classes).confusion[0, 1], 12), exp(-1) / 2, 11)


def test_the_edge_of_a_region_of_exact_ties_spoils_no_digit():
    # The densities are equal where x < 0 and y > 1, or the reverse, and class 0 takes those ties.
    problem = sb.Problem([sb.Independent([sb.Laplace(m, 1)] * 2) for m in (0, 1)])
    shown = str(N(problem.confusion[0, 1], 15))
    digits = len(shown.removeprefix("0."))
    assert digits >= 12
    assert shown == str(N(exp(-1) / 2, digits))
