"""Text that scales and moves a class, and text that could mean a class or a formula."""

import pytest
import sympy
from scipy import stats

import symbolic_bayes as sb


def read(text):
    return sb.Problem([text, text]).classes[0]


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("2*Normal(0, 1) + 1", stats.norm(1, 2).cdf(2)),
        ("(Laplace(0, 1) + 1)/2", stats.laplace(0.5, 0.5).cdf(2)),
        ("3 - Exponential(2)", stats.expon(scale=0.5).sf(1)),
        ("3*Exponential(1)", stats.expon(scale=3).cdf(2)),
        ("Poisson(2) + 1", stats.poisson(2).cdf(1)),
        ("Mixture([Normal(0, 1) + 2, 2*Normal(0, 1)])", (0.5 + stats.norm.cdf(1)) / 2),
    ],
)
def test_a_class_is_scaled_and_moved(text, truth):
    assert float(read(text).cdf(2)) == pytest.approx(truth, rel=1e-13)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Exp(2)", "a law or a power of e"),
        ("Exp(1/b)", "a law or a power of e"),
        ("0.3*Normal(0, 1)", "prior of the class or its scale"),
        ("q*Normal(0, 1)", "prior of the class or its scale"),
        ("0.3*Normal(0, 1) + 0.7*Normal(2, 1)", "Mixture"),
        ("Normal(0, 1)^2", "only be scaled and moved"),
        ("Normal(0, 1) > 1", "only be scaled and moved"),
        ("piecewise(x > 0, 2*Normal(0, 1))", "only be scaled and moved"),
    ],
)
def test_what_has_no_single_meaning_is_refused(text, cause):
    with pytest.raises(sb.InvalidInput, match=cause):
        read(text)


def test_exp_of_a_formula_is_still_a_density():
    assert read("Exp(-pi*x^2)").pdf(1) == sympy.exp(-sympy.pi)
