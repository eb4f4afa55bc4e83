"""Given conditions in several dimensions, against closed forms and SciPy."""

import math
import pickle

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats
from sympy import Rational, asin, exp, eye, pi, sqrt

import symbolic_bayes as sb
from symbolic_bayes import MultivariateNormal, Phi, Problem
from tests.oracles.digits import assert_digits

STANDARD = MultivariateNormal([0, 0], eye(2))
LEANING = MultivariateNormal([0, 0], [[1, 0.5], [0.5, 1]])
STUDENT = sb.MultivariateT([0, 0], eye(2), 3)
EXPONENTIALS = sb.Independent([sb.Exponential(1), sb.Exponential(1)])


def mass(law, condition):
    return Problem([law, law]).evaluate(condition).sensitivity


@pytest.mark.slow
@pytest.mark.parametrize(
    ("law", "condition", "wanted"),
    [
        (LEANING, "x + y > 3", Phi(-sqrt(3))),
        (LEANING, "1 < x + y < 3", Phi(-1 / sqrt(3)) - Phi(-sqrt(3))),
        (LEANING, "x > 0 and y > 0", Rational(1, 4) + asin(Rational(1, 2)) / (2 * pi)),
        (LEANING, "x*y > 0", Rational(2, 3)),
        (LEANING, "x^2 - x*y + y^2 > 3", exp(-2)),
        (LEANING, "x^2 + y^2 < -1", 0),
        (STANDARD, "abs(x) + abs(y) < sqrt(2)", (2 * Phi(1) - 1) ** 2),
        (STANDARD, "x^2 + y^2 > 2 and x > y", exp(-1) / 2),
        (STANDARD, "x + y > 20 and x - y > 20", Phi(-10 * sqrt(2)) ** 2),
        (STUDENT, "3*x + 4*y > 5", sb.StudentT(3).sf(1)),
        (EXPONENTIALS, "x > 1 or y > 2", exp(-1) + exp(-2) - exp(-3)),
        (sb.Mixture([STANDARD, LEANING]), "x - y > 1", (Phi(-1 / sqrt(2)) + Phi(-1)) / 2),
        (MultivariateNormal([0, 1], [[1, 1], [1, 1]]), "x + y > 3", Phi(-1)),
        (MultivariateNormal([0] * 4, eye(4)), "x1 + x2 > 0 and x3 + x4 > 0", Rational(1, 4)),
        (sb.Independent([sb.Bernoulli(0.5)] * 3), "x + y*z > 0", Rational(5, 8)),
        (sb.Independent([sb.Poisson(1), sb.Poisson(2)]), "x + y < 2", 4 * exp(-3)),
    ],
)
def test_exact_masses(law, condition, wanted):
    assert_digits(mass(law, condition), wanted, 25)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("law", "condition", "wanted"),
    [
        (STUDENT, "x^2 + y^2 > 2", Rational(5, 3) ** Rational(-3, 2)),
        (STUDENT, "x > 0 and y > x", Rational(1, 8)),
        (EXPONENTIALS, "x + 2*y > 2", 2 * exp(-1) - exp(-2)),
        (STANDARD, "y > sin(x)", Rational(1, 2)),
    ],
)
def test_integrated_masses(law, condition, wanted):
    assert_digits(mass(law, condition), wanted, 12)


@pytest.mark.slow
def test_a_small_island_is_found():
    area = 1e-6 * 4 * math.gamma(1.25) ** 2 / math.gamma(1.5)
    wanted = area * float(STUDENT.pdf([1, 0]))
    assert float(mass(STUDENT, "(x - 1)^4 + y^4 < 1e-12")) == approx(wanted, rel=1e-5)


@pytest.mark.slow
def test_a_quadric_with_unequal_weights():
    law = MultivariateNormal([0, 1], [[1, 0.5], [0.5, 1]])

    def section(x):
        return stats.norm.pdf(x) * stats.norm(1 + x / 2, math.sqrt(0.75)).sf(x * x)

    wanted = integrate.quad(section, -9, 9, epsabs=1e-14)[0]
    assert float(mass(law, "y > x^2")) == approx(wanted, rel=1e-11)


def test_a_quadric_pickles():
    found = mass(LEANING, "x^2 + 2*y^2 > 1")
    assert pickle.loads(pickle.dumps(found)).evalf(20) == found.evalf(20)


@pytest.mark.slow
@pytest.mark.parametrize("cut", [-1, 0, 1, 2, 3])
def test_a_polygon_with_a_symbol(cut):
    law = MultivariateNormal([2, 1], [[4, 1.5], [1.5, 1]])
    wanted = mass(law, f"x > {cut} and x + y > 0")
    assert_digits(mass(law, "x > t and x + y > 0").subs("t", cut), wanted, 20)


def test_a_hyperplane_with_symbols():
    found = mass(LEANING, "a*x + y > t").subs({"a": 1, "t": 3})
    assert_digits(found, Phi(-sqrt(3)), 25)


def test_a_rule_for_the_wrong_priors():
    classes = [sb.Independent([sb.Gamma(k, 1)] * 3) for k in (1, 2)]
    assumed = Problem(classes, [0.6, 0.4])
    wanted = (assumed.confusion[0, 1] + assumed.confusion[1, 0]) / 2
    assert_digits(Problem(classes).evaluate(assumed).error, wanted, 20)


@pytest.mark.slow
def test_the_regions_of_three_classes_give_the_bayes_error():
    problem = Problem([MultivariateNormal(m, eye(2)) for m in ([0, 0], [2, 0], [0, 3])])
    assert_digits(problem.evaluate(problem.regions).error, problem.error, 25)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({0: "x + y < 1", 1: "x + y > 1.000001"}, "gap"),
        ({0: "x^2 + y^2 < 1", 1: "x > 0"}, "overlap"),
        ("x + z > 0", "variables"),
        (Problem([sb.Normal(0, 1), sb.Normal(1, 1)]), "dimension"),
        (lambda points: np.ones_like(points), "shape"),
    ],
)
def test_bad_rules_are_refused(rule, cause):
    with pytest.raises(sb.InvalidInput, match=cause):
        Problem([STANDARD, LEANING]).evaluate(rule)


def test_symbols_with_no_formula_are_refused():
    with pytest.raises(sb.NoClosedForm, match="numbers in the rule"):
        mass(STUDENT, "y > sin(t*x)")


def test_a_symbol_in_the_constant_of_a_quadric_is_not_taken_for_a_number():
    shapes = [[1, 0], [0, 1]], [[4, 1.5], [1.5, 1]]
    problem = sb.Problem([sb.MultivariateNormal([0, 0], shape) for shape in shapes])
    with pytest.raises(sb.NoClosedForm, match="no formula in t"):
        problem.evaluate("x^2 + y^2 > t")


def test_a_condition_with_a_piecewise_formula():
    assert float(mass(STANDARD, "piecewise(x > 0, y, -y) > 1")) == approx(stats.norm.sf(1))


@pytest.mark.slow
def test_the_rule_of_a_slanted_mixture_with_a_symbolic_weight():
    parts = [STANDARD, MultivariateNormal([2, 2], eye(2))]
    p = Problem([sb.Mixture(parts, ["w", "1 - w"]), MultivariateNormal([1, 1], eye(2))])
    found = p.evaluate(p).error.subs("w", Rational(3, 10))
    assert float(found) == approx(float(p.subs("w", 0.3).error_value()), rel=1e-14)
