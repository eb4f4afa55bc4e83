"""The precision ladder gives the bits asked for, or says that it cannot."""

import math

import mpmath
import pytest

from symbolic_bayes import Undecided
from symbolic_bayes._numerics import (
    MAX_BITS,
    NAN,
    NotFinite,
    arb,
    converge,
    current_bits,
    doubles_then_balls,
    precision,
    precisions,
)


def test_the_ladder_ends_on_its_budget():
    assert list(precisions(20_000)) == [20_000, 40_000, MAX_BITS]


def test_a_start_past_the_budget_is_tried_once():
    assert list(precisions(500, 100)) == [500]


@pytest.mark.parametrize("z", [1, 6, 30, 100])
def test_cancellation_is_overcome(z):
    ball = converge(lambda: 1 - arb(z).erf(), 100)
    with mpmath.workprec(200):
        assert abs(mpmath.mpf(ball.mid().str(40, radius=False)) / mpmath.erfc(z) - 1) < 2.0**-100


def test_a_small_loss_of_bits_does_not_double_a_high_precision():
    tried = []

    def loses_sixty_bits():
        tried.append(current_bits())
        return (arb.pi() + 2**60) - 2**60

    converge(loses_sixty_bits, 3000)
    assert max(tried) < 3200


def test_a_hidden_zero_is_undecided():
    with pytest.raises(Undecided, match="the gap did not settle"):
        converge(lambda: arb(2).sqrt() ** 2 - 2, 53, "the gap")


def test_a_value_that_is_never_finite_is_told_apart():
    with pytest.raises(NotFinite):
        converge(lambda: NAN, 53)


def test_the_precision_is_put_back_after_a_failure():
    before = current_bits()
    with pytest.raises(ZeroDivisionError), precision(999):
        converge(lambda: arb(1 / 0), 53)
    assert current_bits() == before


def test_doubles_serve_when_they_have_the_bits():
    assert doubles_then_balls(lambda: arb(math.pi, 1e-15), lambda: NAN, 40).mid() == math.pi


@pytest.mark.parametrize("rough", [arb(3, 0.5), arb(0), NAN])
def test_balls_replace_doubles_that_are_rough_or_underflow(rough):
    assert float(doubles_then_balls(lambda: rough, arb.pi, 40)) == math.pi
