"""An elliptical family is one declaration, with no edit elsewhere."""

import pickle

import numpy as np
import pytest
import sympy
from pytest import approx
from scipy import special, stats

import symbolic_bayes as sb
from symbolic_bayes.distributions.sampling.samplers import Student


class SpatialCauchy(sb.Elliptical):
    def on_line(self, location, scale):
        return sb.Cauchy(location, scale)

    def _density(self, exponent, determinant):
        power = sympy.S.Half * (self.rank + 1)
        return (
            sympy.gamma(power) / (sympy.pi * (1 - 2 * exponent)) ** power / sympy.sqrt(determinant)
        )

    def log_generator(self, squares):
        power = (self.rank + 1) / 2
        return special.gammaln(power) - power * np.log(np.pi * (1 + squares))

    @property
    def sampler(self):
        return Student(self.arrays[0], self.root, 1.0)


SHAPE = [[2, 1], [1, 2]]
LAW = SpatialCauchy([1, 0], SHAPE)
PEER = stats.multivariate_t([1, 0], SHAPE, 1)


def test_it_can_be_typed():
    assert sb.Problem([repr(LAW), LAW]).classes[0] == LAW


def test_it_pickles():
    assert pickle.loads(pickle.dumps(LAW)) == LAW


@pytest.mark.parametrize("point", [[3, -1], np.array([3.0, -1])])
def test_its_log_density(point):
    assert float(LAW.logpdf(point)) == approx(PEER.logpdf([3, -1]))


def test_it_is_sampled():
    assert stats.kstest(LAW.sample(2000)[:, 0], stats.cauchy(1, 2**0.5).cdf).pvalue > 1e-4


def test_a_shift_has_the_error_of_its_law_on_a_line():
    classes = [SpatialCauchy([shift, 0], np.eye(2)) for shift in (0, 2)]
    assert sb.Problem(classes).error == sympy.Rational(1, 4)


def test_two_shapes_have_the_error_of_the_same_student_classes():
    ours, theirs = (
        sb.Problem([family([0, 0, 0], size * np.eye(3), *dof) for size in (1, 4)])
        for family, dof in ((SpatialCauchy, ()), (sb.MultivariateT, (1,)))
    )
    assert ours.error_estimate(2e-3).value == approx(float(theirs.error_value(5)), abs=1e-2)


def test_families_with_the_same_parameters_are_told_apart():
    families = SpatialCauchy, sb.MultivariateNormal
    first, second = (
        sb.Problem([one([0, 0], np.eye(2)), other([1, 0], np.eye(2))], [0.3, 0.7])
        for one, other in (families, families[::-1])
    )
    assert first.error != second.error


def test_it_is_fitted_as_the_same_student_class_is():
    rows = LAW.sample(200)
    ours, theirs = SpatialCauchy.fit(rows), sb.MultivariateT.fit(rows, dof=1)
    assert np.vstack(ours.arrays) == approx(np.vstack(theirs.arrays), rel=1e-6)


@pytest.mark.parametrize("model", [SpatialCauchy, "SpatialCauchy"])
def test_it_is_learned_from_labelled_rows(model):
    rows = np.vstack([LAW.sample(300, seed=1), LAW.sample(300, seed=2) + np.array([6, 0])])
    second = sb.learning.fit(rows, [0] * 300 + [1] * 300, model).classes[1]
    assert type(second) is SpatialCauchy
    assert second.arrays[0] == approx([7, 0], abs=0.3)
