"""A user's family that is no distribution is refused, and one that is, is not."""

import pytest
import sympy
from sympy import exp, oo

import symbolic_bayes as sb
from symbolic_bayes import DensityPiece


def declared(piece, discrete=False, name="a"):
    members = {"law": lambda self, x: piece(self.a, x), "discrete": discrete}
    return type("Declared", (sb.Family,), {"__annotations__": {name: sb.Positive}, **members})


@pytest.mark.parametrize(
    ("piece", "words"),
    [
        (lambda a, x: DensityPiece((0, oo), exp(-a * x)), "mass 0.333"),
        (lambda a, x: DensityPiece((1, oo), a / x), "no finite mass"),
        (lambda a, x: DensityPiece((0, oo), a * exp(-a * x), exp(-a * x)), "do not match"),
        (lambda a, x: DensityPiece((0, oo), exp(-a * x), sf=exp(-a * x)), "do not match"),
        (lambda a, x: DensityPiece((0, oo), a * exp(-a * x), -exp(-a * x)), "negative"),
    ],
)
def test_a_wrong_declaration_is_refused(piece, words):
    with pytest.raises(sb.InvalidInput, match=words):
        sb.Problem([declared(piece)(3), sb.Exponential(2)]).error_value()


def test_the_tail_of_a_count_leaves_out_its_point():
    family = declared(lambda a, x: DensityPiece((0, oo), (1 - a) * a**x, sf=a**x), discrete=True)
    with pytest.raises(sb.InvalidInput, match="do not match"):
        family(0.25).cdf(2)


@pytest.mark.parametrize(
    "law",
    [
        sb.Normal(10**6, 1e-3),
        sb.Beta(0.5, 0.01),
        sb.Gamma(1000, 1e-9),
        sb.Laplace(1, 2),
        sb.Uniform(sympy.pi, 4),
        sb.Rice(2, 1),
        sb.Binomial(1, 0.3),
        sb.Poisson(500),
    ],
    ids=str,
)
def test_a_right_declaration_passes(law):
    own = type("Own", (type(law),), {"law": lambda self, x: type(law).law(self, x)})
    assert own(*law.parameters).cdf(3) == law.cdf(3)


def test_a_count_with_no_tails_must_add_up_to_1():
    family = declared(lambda a, x: DensityPiece((0, oo), a**x), discrete=True)
    with pytest.raises(sb.InvalidInput, match="mass 1.333"):
        family(0.25).cdf(2)


@pytest.mark.parametrize("name", ["mass", "rank", "values"])
def test_a_parameter_does_not_hide_a_member(name):
    with pytest.raises(sb.InvalidInput, match=name):
        declared(None, name=name)


def test_a_subclass_of_normal_with_its_own_law_is_not_taken_for_a_normal():
    class Wider(sb.Normal):
        def law(self, x):
            z = (x - self.mean) / (2 * self.sd)
            density = exp(-(z**2) / 2) / (2 * self.sd * sympy.sqrt(2 * sympy.pi))
            return DensityPiece((-oo, oo), density, cdf=sb.Phi(z), sf=sb.Phi(-z))

    problem = sb.Problem([sb.Independent([Wider(m, 1), sb.Normal(0, 1)]) for m in (0, 4)])
    assert float(problem.error_value()) == pytest.approx(float(sb.Phi(-1)), rel=1e-14)
