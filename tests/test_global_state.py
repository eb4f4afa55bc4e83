"""Calls leave the process as they found it, even when interrupted, and agree across threads."""

import gc
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import flint
import mpmath
import numpy as np
import pytest
import sympy

import symbolic_bayes as sb
from symbolic_bayes import detection, learning

JOBS = [
    lambda: sb.Problem([sb.Normal(0, 1), sb.Logistic(1, 1), sb.Rice(2, 1)]).error_value(40),
    lambda: sympy.N(sb.Problem([sb.Gamma(2, 2), sb.Gamma(5, 1)]).error, 200),
    lambda: sb.Problem(["Normal(0, 1)", "Normal(a, b)"]).error,
    lambda: sb.Problem([sb.Normal(k, 1 + k % 3) for k in range(600)]).error_value(),
    lambda: sb.Problem(
        [sb.MultivariateNormal([k, 0], [[1 + k, 0], [0, 1]]) for k in range(3)]
    ).error_value(20),
    lambda: sympy.N(detection.minimax(sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1.5)])).error, 30),
    lambda: sympy.N(learning.expected_error(3, 5, 6, 2), 20),
]


def state():
    return (
        flint.ctx.prec,
        flint.ctx.cap,
        mpmath.mp.prec,
        gc.isenabled(),
        random.getstate(),
        np.geterr(),
    )


@pytest.mark.slow
def test_settings_are_left_as_found():
    wanted = [job() for job in JOBS]
    with flint.ctx.workprec(20), mpmath.workprec(20):
        before = state()
        found = [job() for job in JOBS]
        assert state() == before
    assert found == wanted


@pytest.mark.slow
def test_threads_agree():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda job: job(), JOBS * 3)) == [job() for job in JOBS] * 3


@pytest.mark.slow
@pytest.mark.parametrize("calls", [5, 50, 500, 2000, 9000])
def test_an_interrupt_leaves_the_problem_usable(calls):
    centre = (
        90 + calls / 10**4
    )  # far enough to need quadrature, and new, so that no integral is remembered
    classes = [sb.Normal(90, 1), sb.Logistic(91, 1), sb.Rice(centre, 1.2)]
    problem = sb.Problem(classes)
    before, left = state(), iter(range(calls, -1, -1))

    def interrupt(frame, event, argument):
        if (
            frame.f_code.co_name != "__exit__"
            and "symbolic_bayes" in frame.f_code.co_filename
            and not next(left)
        ):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sys.settrace(interrupt)
        try:
            problem.error_value(40)
        finally:
            sys.settrace(None)
    assert state() == before
    assert problem.error_value(40) == sb.Problem(classes).error_value(40)


def test_an_emptied_sympy_cache_changes_nothing():
    def answers():
        x = sympy.Symbol("x", real=True)
        problem = sb.Problem(
            [sb.Triangular(-1, 0, -0.5), sympy.exp(-(x**4) - 1 / x**2)], normalize=True
        )
        return (
            problem.g_max,
            problem.boundaries,
            sb.Problem([sb.Gamma(2, 1), sb.Gamma(3, 2)]).boundaries,
        )

    before = answers()
    sympy.core.cache.clear_cache()
    assert answers() == before
