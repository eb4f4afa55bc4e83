"""Counts stay whole in sweeps and designs, wherever they stand in a class."""

import pytest

import symbolic_bayes as sb

PAIR = ["Normal(0, 1)", "Normal(1, 1)"]


def test_a_long_sweep_refuses_half_an_observation():
    with pytest.raises(sb.InvalidInput, match="number of observations"):
        sb.sweep(sb.Problem(PAIR).repeated("n/2"), {"n": range(2, 205)})


def test_a_long_sweep_takes_halves_that_are_whole():
    errors = sb.sweep(sb.Problem(PAIR).repeated("n/2"), {"n": range(2, 405, 2)})
    assert errors[3] == pytest.approx(0.158655253931457)


def test_a_design_refuses_a_count_that_is_not_always_whole():
    with pytest.raises(sb.InvalidInput, match="count itself"):
        sb.solve_for(sb.Problem(PAIR).repeated("n/2"), "n", error=1e-3)


@pytest.mark.parametrize(("between", "least"), [((30.5, 100), 31), ((21.2, 22.4), 22)])
def test_a_range_for_a_count_may_end_between_whole_numbers(between, least):
    assert sb.solve_for(sb.Problem(PAIR).repeated("n"), "n", 0.01, between) == least
