"""Scores that come within rounding of a limit, and false alarms that do."""

import pytest
import sympy
from scipy import stats

import symbolic_bayes as sb

AREA_OF_UNIT_SHIFT = stats.norm.cdf(0.5**0.5)


def _mirrored(mean):
    pairs = ([sb.Normal(-m, 1), sb.Normal(m, 1)] for m in (mean, mean + 1))
    return sb.Problem([sb.Mixture(pair, [0.5, 0.5]) for pair in pairs])


@pytest.mark.slow
@pytest.mark.parametrize(("mean", "score"), [(40, "1 - exp(-x**2)"), (18, "(1 - exp(-x**2))**3")])
def test_a_score_that_saturates_on_both_sides_keeps_its_area(mean, score):
    area = sb.detection.auc(_mirrored(mean), score)
    assert float(sympy.N(area, 8)) == pytest.approx(AREA_OF_UNIT_SHIFT, rel=1e-7)


def test_a_score_that_saturates_past_all_digits_is_refused():
    with pytest.raises(sb.Undecided, match="saturates"):
        sympy.N(sb.detection.auc(_mirrored(400), "(1 - exp(-x**2))**3"), 8)


def test_a_negated_sigmoid_of_counts_reverses_the_area():
    problem = sb.Problem([sb.Poisson(30), sb.Poisson(35)])
    rising, falling = (float(sb.detection.auc(problem, s)) for s in ("x", "1 - tanh(x**2)"))
    assert rising + falling == pytest.approx(1, rel=1e-12)


def test_a_false_alarm_within_rounding_of_one_gives_no_miss_of_zero():
    null = sb.Independent([sb.Laplace(0, 1), sb.Logistic(0, 1)])
    other = sb.Independent([sb.Logistic(1, 1), sb.Laplace(1, 1)])
    with pytest.raises(sb.Undecided, match="within rounding of 1"):
        sb.detection.neyman_pearson(sb.Problem([null, other]), 1 - sympy.Rational(1, 10**50))
