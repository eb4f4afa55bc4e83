"""What "proved" rests on: the sign of a value, the test for zero, and enclosures."""

import mpmath
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sympy import Rational, atan, exp, gamma, log, pi, sqrt

import symbolic_bayes as sb
from symbolic_bayes._exact import quantities
from symbolic_bayes._exact.forms import build, power, product
from symbolic_bayes._exact.quantities import INFINITY, compare, from_expr, sign
from symbolic_bayes._exact.special import LambertW
from symbolic_bayes._exact.stand_ins import floor
from symbolic_bayes._exact.zero import is_easy, is_zero
from symbolic_bayes._numerics import arb, ball_function, enclose, fmpq, precision

x, y = sympy.symbols("x y")
TINY = Rational(1, 10**400)  # below the precision at which algebra is tried
ZEROS = [
    log(56 * log(Rational(28, 13)) / 39)
    + log(3 / (2 * log(Rational(28, 13))))
    - log(Rational(28, 13)),
    log(6) - log(2) - log(3),
    sqrt(5 + 2 * sqrt(6)) - sqrt(2) - sqrt(3),
    4 * atan(Rational(1, 5)) - atan(Rational(1, 239)) - pi / 4,
    LambertW(3 * exp(3) * log(4) / log(2) / 2) - 3,
    gamma(Rational(7, 3)) - 4 * gamma(Rational(1, 3)) / 9,
    build(gamma, sympy.Integer(5001)) - 5000 * build(gamma, sympy.Integer(5000)),
    sb.Root(x**3 - 2, x, 1, 2) - 2 ** Rational(1, 3),
    log(1 + exp(3)) - 3 - log(1 + exp(-3)),
]
each_zero = pytest.mark.parametrize("zero", ZEROS, ids=range(len(ZEROS)))


@each_zero
def test_a_zero_in_disguise_has_sign_0(zero):
    assert sign(from_expr(zero)) == 0


@each_zero
def test_algebra_does_not_take_a_tiny_number_for_0(zero):
    assert not is_zero(zero + TINY)


@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize("zero", ZEROS[:3])
def test_a_tiny_number_has_its_sign(zero, side):
    assert sign(from_expr(zero + side * TINY)) == side


def test_a_root_that_cancels_beyond_any_precision():
    tiny = power(Rational(1, 3), sympy.Integer(10**12))
    assert sign(from_expr(1 - sqrt(1 - tiny))) == 1


def test_a_zero_that_algebra_cannot_show_is_undecided():
    with pytest.raises(sb.Undecided, match="cannot be told from 0"):
        sign(
            from_expr(
                sb.Root(sympy.cos(x) - x, x, 0, 1) ** 2
                - sb.Root(sympy.cos(sqrt(x)) ** 2 - x, x, Rational(1, 4), 1)
            )
        )


def test_the_sign_of_a_symbol_needs_a_case():
    with pytest.raises(sb.NoClosedForm, match="a value to x"):
        sign(from_expr(x - 1))


@pytest.mark.parametrize(
    ("a", "b", "order"),
    [(-INFINITY, INFINITY, -1), (INFINITY, INFINITY, 0), (fmpq(9), -INFINITY, 1), (3, fmpq(3), 0)],
)
def test_compare(a, b, order):
    assert compare(a, b) == order


@pytest.mark.parametrize(
    ("shift", "whole"), [(0, 2), (-TINY, 1), (TINY, 2)], ids=["at", "below", "above"]
)
def test_floor_beside_a_whole_number(shift, whole):
    assert floor(from_expr(log(9) / log(3) + shift)) == whole


@given(st.fractions(0, 50, max_denominator=99), st.fractions(1, 50, max_denominator=99))
def test_a_value_and_its_formula_agree(a, b):
    a, b = (fmpq(*z.as_integer_ratio()) for z in (a, b))
    value = quantities.log(b) * quantities.sqrt(a) - quantities.exp(-a) / b
    with precision(200):
        assert quantities.to_ball(value).overlaps(enclose(quantities.to_expr(value)))


@pytest.mark.slow
@pytest.mark.parametrize(
    "formula",
    [
        x**2 - x,
        sqrt(abs(x)),
        1 - exp(-(x**2)),
        log(exp(x) + 2 * exp(-3 * x)),
        log(sb.Phi(x)),
        sb.GammaQ(Rational(7, 3), x**2 + 1),
        sb.BetaI(2, Rational(1, 3), 1 / (2 + x**2)),
        sympy.acot(x - Rational(1, 999)),
    ],
    ids=str,
)
@given(st.integers(-400, 400), st.integers(0, 64), st.sampled_from([-1, -0.5, 0, 0.25, 1]))
def test_a_ball_holds_every_value_over_its_argument(formula, middle, radius, share):
    with precision(64):
        ball = ball_function(formula, [x])(arb(middle / 64, radius / 64))
    with mpmath.workdps(60), precision(200):
        truth = sympy.lambdify(x, formula, "mpmath")(mpmath.mpf(middle + share * radius) / 64)
        assert not ball.is_finite() or ball.overlaps(arb(str(truth), "1e-55"))


@pytest.mark.parametrize(
    "hard", [gamma(Rational(1001, 1000)), x ** Rational(1000, 7), 10**9 * log(3)]
)
def test_simplify_is_not_trusted_with_a_high_degree(hard):
    assert not is_easy(hard - 1)


FACTORS = [
    x,
    1 / x,
    y + 1,
    sqrt(2),
    Rational(-2, 3),
    exp(x),
    exp(-x),
    exp(y) / 3,
    sympy.E,
    sympy.S.Zero,
]


@given(st.lists(st.sampled_from(FACTORS), max_size=5))
def test_the_quick_product_is_sympys(factors):
    assert product(*factors) == sympy.Mul(*factors)


@pytest.mark.parametrize("second", [1.001, 1.00001, 1 + 1e-12])
@pytest.mark.parametrize("priors", [[0.1, 0.9], [0.9, 0.1]])
@pytest.mark.parametrize("family", [sb.Beta, sb.FDistribution])
def test_close_shapes(family, second, priors):
    problem = sb.Problem([family(1, 1), family(second, second)], priors)
    assert float(problem.error_value()) == pytest.approx(0.1, rel=1e-13)


@pytest.mark.slow
def test_a_boundary_through_an_inverse_tangent_is_told_from_the_point_on_it():
    problem = sb.Problem([stats.vonmises(2, loc=0.5), stats.vonmises(2, loc=5.8)])
    assert list(problem.classify([0.5, 5.8, 3.15])) == [0, 1, 0]
