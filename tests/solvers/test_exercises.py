"""Under a textbook's assumptions there is one case, and a formula about as short as the book's."""

import pytest
import sympy
from sympy import S, count_ops

import symbolic_bayes as sb
from tests.oracles.digits import assert_digits
from tests.oracles.exercises import EXERCISES, POINT


def assert_like_the_book(found, book):
    assert not found.has(sympy.Piecewise), found
    assert count_ops(found) <= 1.25 * count_ops(book) + 2, f"{found} is longer than {book}"
    assert_digits(found.subs(POINT), book.subs(POINT), 25)


@pytest.mark.slow
@pytest.mark.parametrize("name", EXERCISES)
def test_exercise(name):
    exercise = EXERCISES[name]
    problem = exercise.problem()
    assert_like_the_book(problem.error, exercise.error)
    if exercise.boundaries is not None:
        (case,) = problem.cases
        for found, book in zip(case.boundaries, exercise.boundaries, strict=True):
            assert_like_the_book(found, S(book))


@pytest.mark.slow
def test_a_number_of_trials_need_not_be_declared_whole():
    problem = sb.Problem(["Binomial(n, r)", "Binomial(n, p)"], assume="r < p")
    assert len(problem.cases) == 1
