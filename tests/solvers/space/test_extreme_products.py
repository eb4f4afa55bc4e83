"""Products of moved counts, and of laws that hardly differ."""

import pytest
from sympy import Rational

import symbolic_bayes as sb


@pytest.mark.slow
@pytest.mark.parametrize("move", [lambda law: law + 5, lambda law: 5 - law])
def test_moving_a_count_keeps_a_decision_that_only_its_far_tail_reaches(move):
    def rare_mistake(counts):
        others = sb.Binomial(3, Rational(1, 3)), sb.Binomial(3, Rational(1, 2))
        classes = [sb.Independent(list(pair)) for pair in zip(counts, others)]
        prior = Rational(1, 10**15)
        return float(sb.Problem(classes, [1 - prior, prior]).confusion[0, 1])

    counts = sb.Poisson(1), sb.Poisson(2)
    assert rare_mistake(map(move, counts)) / rare_mistake(counts) == pytest.approx(1)


@pytest.fixture
def nearly_equal():
    families = sb.Normal, sb.Laplace, sb.Logistic
    shifts = 0, Rational(1, 10**13)
    return sb.Problem([sb.Independent([law(shift, 1) for law in families]) for shift in shifts])


def test_nearly_equal_classes_are_not_said_to_be_told_apart(nearly_equal):
    with pytest.raises(sb.Undecided):
        nearly_equal.confusion[0, 1].evalf(3)


def test_the_error_of_nearly_equal_classes_keeps_the_digits_that_are_known(nearly_equal):
    assert float(nearly_equal.error_value(10)) == pytest.approx(0.5, abs=1e-10)


def test_the_error_of_nearly_equal_classes_is_not_a_half_to_every_digit(nearly_equal):
    with pytest.raises(sb.Undecided):
        nearly_equal.error_value(15)
