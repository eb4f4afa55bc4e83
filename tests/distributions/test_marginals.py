"""The marginals of every kind of class, and the members that need one coordinate."""

import numpy as np
import pytest
import sympy
from pytest import approx
from scipy import stats

import symbolic_bayes as sb

PLANE = sb.MultivariateNormal({"a": 0, "b": 5}, [[1, 0], [0, 4]])
SQUARE = sympy.Interval(0, 1) ** 2


@pytest.mark.parametrize(
    ("law", "peer"),
    [
        (PLANE, stats.norm(5, 2)),
        (sb.MultivariateT([0, 5], [[1, 1], [1, 4]], 3), stats.t(3, 5, 2)),
        (sb.Independent([sb.Normal(0, 1), sb.Gamma(2, 3)]), stats.gamma(2, scale=3)),
        (sb.Density("4*x*y", support=SQUARE), stats.beta(2, 1)),
        (sb.Density("exp(-x^2 - y^2 - x*y)", normalize=True), stats.norm(0, (2 / 3) ** 0.5)),
    ],
    ids=["normal", "student", "product", "typed product", "typed normal"],
)
def test_one_coordinate_has_tails_and_quantiles(law, peer):
    marginal, points = law.marginal(np.int64(1)), peer.ppf([0.1, 0.8])
    assert marginal.cdf(points) == approx([0.1, 0.8])
    assert marginal.sf(points) == approx([0.9, 0.2])
    assert marginal.quantile([0.1, 0.8]) == approx(points)
    assert float(marginal.mass(*points)) == approx(0.7)


def test_several_coordinates_have_no_cdf():
    with pytest.raises(sb.InvalidInput, match="take a marginal"):
        PLANE.cdf([0, 0])


@pytest.mark.parametrize("axes", [None, 0.5, "c", 2, [0, 0]])
def test_a_bad_axis_is_refused(axes):
    with pytest.raises(sb.InvalidInput):
        PLANE.marginal(axes)


@pytest.mark.parametrize("axis", [0, "a"])
def test_a_mixture_matches_coordinates_by_name(axis):
    swapped = sb.MultivariateNormal({"b": 5, "a": 0}, [[4, 0], [0, 1]])
    assert sb.Mixture([PLANE, swapped]).marginal(axis).cdf(1) == sb.Phi(1)


def test_the_support_of_a_mixture_matches_coordinates_by_name():
    a, b = sb.Uniform(0, 1), sb.Uniform(2, 3)
    law = sb.Mixture([sb.Independent({"a": a, "b": b}), sb.Independent({"b": b, "a": a})])
    assert law.support == a.support * b.support


def test_a_formula_has_its_variables_for_names():
    assert sb.Density("2*y", "x y", SQUARE).marginal("y").cdf(0.5) == sympy.Rational(1, 4)


def test_the_mass_of_a_formula_is_taken_over_all_its_variables():
    law = sb.Density("exp(-x^2 - y^2 - x*y)", normalize=True)
    assert float(law.normalising_constant) == approx(2 * np.pi / 3**0.5)


@pytest.mark.parametrize("x", [-1, 2.5])
def test_a_cdf_with_no_formula_is_an_integral_over_the_support(x):
    t = sympy.Symbol("t", real=True)
    found = sb.NoncentralChiSquared(4, 2).cdf(t).subs(t, sympy.Rational(x))
    assert float(found) == approx(stats.ncx2(4, 2).cdf(x), rel=1e-12)
