"""The bracketed solver keeps its root, in doubles and in balls."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbolic_bayes import Undecided
from symbolic_bayes._numerics import arb, fmpq, precision
from symbolic_bayes._numerics.roots import Bracket, NewtonSearch, find_root, first_whole, widen

HARD = {
    "smooth": (lambda x: x * x - 2, math.sqrt(2)),
    "triple root": (lambda x: (x - 0.3) ** 3, 0.3),
    "jump": (lambda x: math.copysign(1, x - 1.1), 1.1),
    "vertical tangent": (lambda x: math.cbrt(x - 0.7), 0.7),
    "tiny root": (lambda x: math.log(x) + 500, math.exp(-500)),
    "at the first point": (lambda x: x - 1, 1),
    "steep": (lambda x: math.expm1(300 * (x - 0.1)), 0.1),
}


@pytest.mark.parametrize("name", HARD)
def test_roots_in_doubles(name):
    function, root = HARD[name]
    assert find_root(function, 0.0, 2.0, rising=True) == pytest.approx(root, rel=1e-12, abs=0)


def test_newton_is_kept_inside_the_bracket():
    root = find_root(
        lambda x: -math.atan(x - 3),
        -50.0,
        50.0,
        rising=False,
        start=40.0,
        slope=lambda x: -1 / (1 + (x - 3) ** 2),
    )
    assert root == pytest.approx(3, rel=1e-14)


def test_a_root_at_zero_is_found_to_its_floor():
    assert abs(find_root(lambda x: x**3, -1.0, 2.0, rising=True, floor=1)) < 1e-14


def test_a_function_with_no_value_is_undecided():
    with pytest.raises(Undecided):
        find_root(lambda x: math.nan, 0.0, 1.0, rising=True)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(2, 10**6), st.integers(60, 600), st.booleans())
def test_a_ball_encloses_the_root(n, bits, with_slope):
    slope = (lambda x: x.exp()) if with_slope else None
    with precision(bits):
        root = find_root(lambda x: x.exp() - n, arb(0), arb(20), rising=True, slope=slope)
    with precision(2 * bits):
        assert root.contains(arb(n).log())
    assert root.rel_accuracy_bits() > bits - 10


def test_a_thousand_bits_take_few_steps():
    points = []
    with precision(1000):
        find_root(lambda x: points.append(x) or x.cos() - x, arb(0), arb(1), rising=False)
    assert len(points) < 25


def test_a_bracket_raises_the_precision_where_the_function_cancels():
    bracket = Bracket(lambda x: (x * x + 10**90) - 10**90 - 2, fmpq(1), fmpq(2), rising=True)
    with precision(100):
        root = bracket.ball()
    with precision(300):
        assert root.contains(arb(2).sqrt())
    assert root.rel_accuracy_bits() >= 96


def test_strides_go_downwards_too():
    assert widen(lambda x: x < -10, fmpq(0), fmpq(-1), growth=4) == (-5, -21)


def test_strides_run_out():
    assert widen(lambda x: False, 0.0, 1.0) is None


@pytest.mark.parametrize("answer", [1, 2, 10**30 + 7, 10**40])
def test_the_first_whole_number_may_be_of_any_size(answer):
    assert first_whole(lambda n: n >= answer, 0, 10**40) == answer


@pytest.mark.parametrize("root", [-1e6, -0.3, 40.0])
def test_a_search_reaches_a_root_where_plain_newton_steps_diverge(root):
    search, x = NewtonSearch(stride=2.0), 0.0
    for _ in range(80):
        x = search.after(x, x > root, -math.atan(x - root) * (1 + (x - root) ** 2))
    assert x == pytest.approx(root, rel=1e-12)
