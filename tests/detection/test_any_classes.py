"""Detection through the Bayes rule, for classes in space that are neither normal nor products."""

import pickle

import mpmath
import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import N, Rational, diag, eye

import symbolic_bayes as sb
from symbolic_bayes import detection
from symbolic_bayes._exact.quantities import BASE_BITS
from symbolic_bayes._numerics import precision
from symbolic_bayes.detection.bayes_rules import BayesRuleHypotheses
from symbolic_bayes.detection.goals import Target

DOF = 5
STUDENTS = sb.Problem([sb.MultivariateT([0, 0], scale * eye(2), DOF) for scale in (1, 4)])
MIXED = sb.Problem(
    [
        sb.MultivariateNormal([0, 0], eye(2)),
        sb.Mixture(
            [sb.MultivariateNormal([2, 0], eye(2)), sb.MultivariateNormal([0, 2], diag(1, 2))],
            [0.5, 0.5],
        ),
    ]
)


def box(left, right, top):
    return sb.Independent([sb.Uniform(left, right), sb.Uniform(0, top)])


# The ratio is 2 on a quarter of the null, 1/2 on half of it, and 0 on the rest.
BOXES = sb.Problem([box(0, 2, 2), sb.Mixture([box(0, 1, 1), box(1, 3, 2)], [0.5, 0.5])])


def student_roc(size):
    """The squared radius exceeds r with probability (1 + r/(dof*scale))**(-dof/2)."""
    return (1 + (size ** (-2 / DOF) - 1) / 4) ** (-DOF / 2)


def mixed_roc():
    """Sort the cells of a fine grid by their ratio."""
    x, y = np.meshgrid(*2 * [np.arange(-8, 11, 0.02)])
    bell = stats.norm.pdf
    null = (bell(x) * bell(y)).ravel()
    other = (bell(x, 2) * bell(y) + bell(x) * bell(y, 2, 2**0.5)).ravel()
    order = np.argsort(null / other)
    return [np.r_[0, row[order].cumsum() / row.sum()] for row in (null, other)]


@pytest.mark.slow
@pytest.mark.parametrize("size", [1e-9, 0.05, 0.9])
def test_the_power_against_spherical_students(size):
    found = detection.neyman_pearson(STUDENTS, size).detection
    assert float(found) == pytest.approx(student_roc(size), rel=1e-11, abs=0)


def test_the_threshold_is_the_slope_of_the_curve():
    found = detection.neyman_pearson(STUDENTS, 0.05).threshold
    assert float(found) == pytest.approx(float(mpmath.diff(student_roc, 0.05)), rel=1e-9)


def test_equal_errors_for_spherical_students():
    error = float(detection.minimax(STUDENTS).error)
    assert student_roc(error) == pytest.approx(1 - error, rel=1e-11)


def test_the_curve_of_spherical_students():
    curve = detection.roc(STUDENTS)
    assert curve.detection[1:] == pytest.approx(student_roc(curve.false_alarm[1:]), abs=5e-4)


@pytest.mark.slow
@pytest.mark.parametrize("limit", [1, 0.01])
def test_every_digit_shown_of_an_area_is_right(limit):
    area = detection.auc(STUDENTS, max_false_alarm=limit)
    assert float(area) == pytest.approx(float(mpmath.quad(student_roc, [0, limit])), rel=1e-6)


@pytest.mark.slow
def test_a_mixture_against_a_grid():
    alarms, hits = mixed_roc()
    found = detection.neyman_pearson(MIXED, 0.1).detection, detection.auc(MIXED)
    expected = np.interp(0.1, alarms, hits), np.trapezoid(hits, alarms)
    assert list(map(float, found)) == pytest.approx(expected, abs=1e-5)


def test_an_embedded_problem_has_the_test_of_the_line():
    line = [sb.Normal(0, 1), sb.Normal(1, 2)]
    classes = [sb.Independent([law, sb.Logistic(0, 1)]) for law in line]
    with precision(BASE_BITS):
        found = BayesRuleHypotheses(sb.Problem(classes).spec).test(Target(Rational(1, 20)))
    expected = detection.neyman_pearson(sb.Problem(line), 0.05)
    assert float(found.detection) == pytest.approx(float(expected.detection), rel=1e-11)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "expected"),
    [(0.1, (2, 0.45, 0.4)), (0.375, (0.5, 0.8125, 0.25)), (0.9, (0, 1, 0.6))],
)
def test_a_flat_ratio_is_decided_at_random(size, expected):
    test = detection.neyman_pearson(BOXES, size)
    found = test.threshold, test.detection, test.tie_probability
    assert list(map(float, found)) == pytest.approx(expected, abs=1e-8)


def test_the_area_of_a_polygon():
    assert float(detection.auc(BOXES)) == pytest.approx(13 / 16, abs=1e-8)


def test_a_steep_curve_is_no_tie():
    close = sb.Problem([sb.MultivariateT([gap, 0], eye(2), DOF) for gap in (0, 1e-7)])
    assert detection.neyman_pearson(close, 0.1).tie_probability == 0


def test_students_on_different_subspaces_are_told_apart():
    apart = sb.Problem([sb.MultivariateT([0, 0], diag(1, last), DOF) for last in (1, 0)])
    assert (detection.auc(apart), detection.minimax(apart).error) == (1, 0)


def test_a_test_pickles():
    test = detection.neyman_pearson(STUDENTS, 0.05)
    assert N(pickle.loads(pickle.dumps(test)).detection) == N(test.detection)


@pytest.mark.parametrize("question", [detection.roc, detection.auc, detection.minimax])
def test_classes_that_have_only_estimates_are_refused(question):
    classes = [
        sb.MultivariateT([0, 0, 0], eye(3), 5),
        sb.MultivariateT([1, 1, 0], diag(1, 2, 3), 7),
    ]
    with pytest.raises(sb.Undecided, match="only estimates"):
        question(sb.Problem(classes))


def test_symbols_are_refused_with_their_names():
    with pytest.raises(sb.NoClosedForm, match="false_alarm"):
        detection.neyman_pearson(STUDENTS, "alpha")


def test_the_score_of_one_coordinate_is_that_of_its_marginal():
    problem = sb.Problem([sb.Independent([sb.Gamma(k, 1), sb.Gamma(3, 1)]) for k in (2, 4)])
    assert N(detection.auc(problem, problem.variables[0])) == pytest.approx(13 / 16)


@pytest.mark.slow
def test_a_linear_score_for_a_mixture():
    expected = (stats.norm.cdf(1) + stats.norm.cdf(2 / 5**0.5)) / 2
    assert float(detection.auc(MIXED, sympy.Add(*MIXED.variables))) == pytest.approx(expected)


def test_a_score_with_no_known_law_is_refused():
    with pytest.raises(sb.InvalidInput, match="must use one variable, or be linear"):
        detection.auc(MIXED, sympy.Mul(*MIXED.variables))


@pytest.mark.slow
def test_a_tie_has_its_exact_level():
    assert detection.neyman_pearson(BOXES, 0.1).threshold == 2


@pytest.mark.slow
def test_a_test_has_its_own_rates_on_its_own_classes():
    confusion = BOXES.evaluate(detection.neyman_pearson(BOXES, 0.1)).confusion
    assert list(map(float, confusion)) == pytest.approx([0.9, 0.1, 0.55, 0.45])


@pytest.mark.slow
def test_a_partial_area_of_classes_that_are_far_apart():
    far = sb.Problem([sb.Cauchy(0, 1), sb.Cauchy(1, 1)]).repeated(100_000)
    assert float(detection.auc(far, max_false_alarm=0.1)) == pytest.approx(0.1)


def box(left, right, bottom, top):
    return sb.Independent([sb.Uniform(left, right), sb.Uniform(bottom, top)])


@pytest.mark.slow
def test_a_randomised_test_on_other_classes():
    null = sb.Mixture([box(0, 2, 0, 2), box(1, 3, 1, 3)])
    other = sb.Mixture([box(0, 3, 0, 3), box(1, 2, 0, 3)])
    test = detection.neyman_pearson(sb.Problem([null, other]), 0.1)
    found = sb.Problem([box(0, 3, 0, 2), other]).evaluate(test)
    assert float(found.error) == pytest.approx(17 / 36, abs=2e-3)  # summed over unit squares


@pytest.mark.slow
def test_an_evaluated_test_has_only_the_digits_of_its_threshold():
    def gammas(*shapes):
        return sb.Independent([sb.Gamma(shape, 1) for shape in shapes])

    null, size = sb.Mixture([gammas(2, 1), gammas(1, 3)]), Rational(3, 1000)
    test = detection.neyman_pearson(sb.Problem([null, gammas(3, 2)]), size)
    found = N(sb.Problem([null, gammas(2, 2)]).evaluate(test).confusion[0, 1])
    assert str(found).rstrip("0") == "0.003"


@pytest.mark.slow
def test_the_straight_parts_of_a_curve_keep_their_error():
    def counts(n, p, q):
        return sb.Independent([sb.Binomial(n, p), sb.Binomial(4, q)])

    null = sb.Mixture([counts(3, 0.1, 0.9), counts(2, 0.7, 0.2)])
    other = sb.Mixture([counts(3, 0.1, 0.9), counts(3, 0.5, 0.9)], [0.875, 0.125])
    area = detection.auc(sb.Problem([null, other]), max_false_alarm=0.01)
    assert area.ball(53).contains(0.00038645021138741)  # from the outcomes, sorted by their ratio
