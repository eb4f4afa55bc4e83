"""Two Student classes with one dof, against radial laws, the line, the plane and simulation."""

import pickle

import mpmath
import numpy as np
import pytest
import sympy
from sympy import Matrix, Rational, diag, eye

import symbolic_bayes as sb
from symbolic_bayes import MultivariateNormal, MultivariateT, Problem
from symbolic_bayes._numerics import precision
from symbolic_bayes._solvers.space.methods.iterated.integral import IteratedIntegral
from tests.oracles.digits import assert_digits

TILTED = Matrix([[2, 1, 0], [1, 3, 1], [0, 1, 1]])


def students(dof, gap=(1, 2, 0), shape=TILTED, **options):
    return Problem([MultivariateT([0] * 3, eye(3), dof), MultivariateT(gap, shape, dof)], **options)


@pytest.mark.parametrize(
    ("size", "dof", "factor"),
    [(3, 5, 4), (2, 1, 10**12), (40, 3, 2), (5, 0.25, 3), (4, 10**6, 9), (6, 30, 10**8)],
)
def test_concentric_classes_agree_with_their_radius(size, dof, factor):
    problem = Problem([MultivariateT([0] * size, s * np.eye(size), dof) for s in (1, factor)])
    with mpmath.workdps(50):
        a, b = mpmath.mpf(size) / 2, mpmath.mpf(dof) / 2
        k = mpmath.mpf(factor) ** (a / (a + b))
        ratio = (k - 1) / (1 - k / factor)  # the squared radius of the boundary, over dof
        outside = 1 - mpmath.betainc(a, b, 0, ratio / (1 + ratio), regularized=True)
        inside = mpmath.betainc(a, b, 0, ratio / (factor + ratio), regularized=True)
        wanted = mpmath.nstr((outside + inside) / 2, 25)
    assert_digits(problem.error_value(13), wanted, 12)
    assert_digits(problem.error_value(20), wanted, 19)


@pytest.mark.parametrize(("dof", "gap"), [(1, 2), (7, 10**5), (3, Rational(1, 10**9))])
def test_one_shape_agrees_with_the_line(dof, gap):
    priors = [Rational(1, 2) + Rational(1, 10**40), Rational(1, 2) - Rational(1, 10**40)]
    nearly_even = students(dof, (gap, 0, 0), eye(3), priors=priors)
    assert nearly_even.method == "Student quadratic form"
    assert_digits(nearly_even.error_value(), sb.StudentT(dof).cdf(-sympy.S(gap) / 2), 14)


@pytest.mark.slow
def test_agrees_with_sections_of_the_plane():
    classes = [MultivariateT([0, 0], eye(2), 4), MultivariateT([1, 2], diag(3, 0.5), 4)]
    solution = Problem(classes, [0.3, 0.7]).solution
    with precision(80):
        sections = IteratedIntegral(classes, solution.rule).enclose(solution.rule.risks, 36)
        assert sections.overlaps(solution.method.enclose(solution.rule.risks, 50))


def test_many_degrees_of_freedom_give_the_normal_error():
    normal = Problem([MultivariateNormal([0] * 3, eye(3)), MultivariateNormal([1, 2, 0], TILTED)])
    assert_digits(students(10**14).error_value(), normal.error_value(), 12)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"reject": 0.3}, {"loss": [[0, 1], [4, 0]]}])
def test_the_confusion_matrix_agrees_with_counting(options):
    problem = students(3, **options)
    confusion = np.array(sympy.N(problem.confusion, 13), float)
    assert confusion.sum(axis=1) == pytest.approx(1, abs=1e-12)
    assert confusion == pytest.approx(problem.error_estimate(1e-2).confusion, abs=6e-3)


@pytest.mark.parametrize("prior", [Rational(1, 33), Rational(1, 100)], ids=["touches", "never"])
def test_a_class_that_never_wins_is_the_whole_error(prior):
    assert students(5, (0, 0, 0), 4 * eye(3), priors=[1 - prior, prior]).error == prior


def test_the_error_pickles():
    problem = students(5)
    assert_digits(pickle.loads(pickle.dumps(problem.error)).evalf(15), problem.error_value(), 14)


def test_the_lesson_gives_the_likelihood_ratio():
    assert "A Student point is a normal point" in " ".join(str(sb.explain(students(5))).split())
