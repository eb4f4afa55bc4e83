"""Sufficient statistics of the families, each with its law for any number of observations."""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import NamedTuple

import sympy
from sympy import Abs, Dummy, Expr, S, exp, log, sqrt

from ..continuous import (
    Beta,
    ChiSquared,
    Exponential,
    Gamma,
    GammaInverse,
    GaussianInverse,
    Gumbel,
    Laplace,
    LogNormal,
    Maxwell,
    Nakagami,
    Normal,
    Pareto,
    Rayleigh,
    Uniform,
    Weibull,
)
from ..density import Density
from ..discrete import Bernoulli, Binomial, Geometric, NegativeBinomial, Poisson
from ..distribution import Distribution
from ..family import Family, Positive
from ..parametric.pieces import DensityPiece
from ..transformed import Affine
from .recognition import as_family, formula_of, gamma_terms

OBSERVATION = Dummy("x", real=True)
# Where the observations lie. A term such as x**2 does not say.
WHOLE_LINE, HALF_LINE, LEFT_HALF_LINE = "whole line", "half line", "left half line"


class Combination(Enum):
    """How the observations' terms are put together."""

    SUM = "the sum"
    MEAN = "the mean"
    MAX = "the largest"
    MIN = "the smallest"


class Summary(NamedTuple):
    """A combination of ``term`` over n observations, and ``law(n)``, the law of the result.

    It is sufficient for classes that agree in all but ``law``: what they have left to differ in
    does not change the law of the observations given the statistic.
    """

    combination: Combination
    term: Expr
    shared: tuple[object, ...]
    law: Callable[[Expr], Distribution]


class UniformMaximum(Family):
    """The largest of ``count`` independent uniforms between 0 and ``width``."""

    width: Positive
    count: Positive

    def law(self, x: Expr) -> DensityPiece:
        cdf = (x / self.width) ** self.count
        density = self.count * x ** (self.count - 1) / self.width**self.count
        return DensityPiece((0, self.width), density, cdf, 1 - cdf, self.width)


def _gamma_sum(term: Expr, shape: Expr, scale: Expr, support: str = HALF_LINE) -> Summary:
    """Return the sum of a term that has a gamma law."""
    return Summary(
        Combination.SUM, term, (Gamma, shape, support), lambda n: Gamma(n * shape, scale)
    )


def _normal(term: Expr, mean: Expr, sd: Expr) -> list[Summary]:
    return [
        Summary(Combination.MEAN, term, (Normal, sd), lambda n: Normal(mean, sd / sqrt(n))),
        _gamma_sum((term - mean) ** 2, S.Half, 2 * sd**2, WHOLE_LINE),
    ]


def _inverse_gaussian(x: Expr, mean: Expr, shape: Expr) -> list[Summary]:
    shared = GaussianInverse, shape
    return [
        Summary(Combination.MEAN, x, shared, lambda n: GaussianInverse(mean, n * shape)),
        _gamma_sum((x - mean) ** 2 / x, S.Half, 2 * mean**2 / shape),
    ]


def _pareto(x: Expr, minimum: Expr, shape: Expr) -> list[Summary]:
    return [
        _gamma_sum(log(x / minimum), S.One, 1 / shape),
        Summary(Combination.MIN, x, (Pareto, shape), lambda n: Pareto(minimum, n * shape)),
    ]


def _beta(x: Expr, alpha: Expr, beta: Expr) -> list[Summary]:
    found = []
    if beta == 1:
        found.append(_gamma_sum(-log(x), S.One, 1 / alpha))
    if alpha == 1:
        found.append(_gamma_sum(-log(1 - x), S.One, 1 / beta))
    return found


def _uniform(x: Expr, low: Expr, high: Expr) -> list[Summary]:
    def reach(term: Expr, width: Expr) -> Summary:
        return Summary(Combination.MAX, term, (Uniform,), lambda n: UniformMaximum(width, n))

    width = high - low
    found = [reach(x - low, width), reach(high - x, width)]
    found.append(reach(Abs(x - (low + high) / 2), width / 2))
    return found + _beta(x, S.One, S.One) if (low, high) == (0, 1) else found


def _binomial(x: Expr, trials: Expr, p: Expr) -> list[Summary]:
    return [Summary(Combination.SUM, x, (Binomial, trials), lambda n: Binomial(n * trials, p))]


def _failures(term: Expr, successes: Expr, p: Expr) -> list[Summary]:
    shared = NegativeBinomial, successes
    return [Summary(Combination.SUM, term, shared, lambda n: NegativeBinomial(n * successes, p))]


# Each entry takes an observation and the family's parameters.
SUMMARIES: dict[type, Callable[..., list[Summary]]] = {
    Normal: _normal,
    LogNormal: lambda x, mean, sd: _normal(log(x), mean, sd),
    Laplace: lambda x, centre, scale: [_gamma_sum(Abs(x - centre), S.One, scale, WHOLE_LINE)],
    Gumbel: lambda x, scale, mode: [_gamma_sum(exp(-x / scale), S.One, exp(-mode / scale))],
    Exponential: lambda x, rate: [_gamma_sum(x, S.One, 1 / rate)],
    Gamma: lambda x, shape, scale: [_gamma_sum(x, shape, scale)],
    ChiSquared: lambda x, dof: [_gamma_sum(x, dof / 2, S(2))],
    GammaInverse: lambda x, shape, scale: [_gamma_sum(1 / x, shape, 1 / scale)],
    GaussianInverse: _inverse_gaussian,
    Weibull: lambda x, scale, shape: [_gamma_sum(x**shape, S.One, scale**shape)],
    Rayleigh: lambda x, sigma: [_gamma_sum(x**2, S.One, 2 * sigma**2)],
    Maxwell: lambda x, scale: [_gamma_sum(x**2, S(3) / 2, 2 * scale**2)],
    Nakagami: lambda x, shape, spread: [_gamma_sum(x**2, shape, spread / shape)],
    Pareto: _pareto,
    Beta: _beta,
    Uniform: _uniform,
    Bernoulli: lambda x, p: _binomial(x, S.One, p),
    Binomial: _binomial,
    Poisson: lambda x, rate: [Summary(Combination.SUM, x, (Poisson,), lambda n: Poisson(n * rate))],
    Geometric: lambda x, p: _failures(x - 1, S.One, p),
    NegativeBinomial: _failures,
}


def _summaries(law: Distribution) -> list[Summary]:
    if isinstance(law, Affine):
        return [*_through_the_map(law), *_from_the_formula(law)]
    if isinstance(law, Density):
        return _from_the_formula(law)
    if isinstance(law, Family) and law._declared_by in SUMMARIES:
        return SUMMARIES[law._declared_by](OBSERVATION, *law.parameters)
    return []


def _through_the_map(law: Affine) -> list[Summary]:
    """Return the summaries of a moved class, for others that are moved in the same way."""
    original = {OBSERVATION: (OBSERVATION - law.shift) / law.scale}
    return [
        own._replace(term=own.term.xreplace(original), shared=(*own.shared, law.scale, law.shift))
        for own in _summaries(law.law)
    ]


def _from_the_formula(law: Distribution) -> list[Summary]:
    """Return the summaries of a class that was typed or moved."""
    if law.discrete or (formula := formula_of(law, OBSERVATION)) is None:
        return []
    if (family := as_family(formula)) is not None:
        return _summaries(family)
    side = LEFT_HALF_LINE if formula.low.is_infinite else HALF_LINE
    return [_gamma_sum(*found, side) for found in gamma_terms(formula)]


def common_summary(classes: Sequence[Distribution]) -> list[Summary] | None:
    """Return each class's form of a summary that is sufficient for all of them, if one is known."""

    def key(summary: Summary) -> tuple[object, ...]:
        return summary.combination, summary.term, summary.shared

    offers = []
    for law in classes:
        offers.append({key(summary): summary for summary in _summaries(law)})
        if not (candidates := [own for own in offers[0] if all(own in offer for offer in offers)]):
            return None
    return [offer[candidates[0]] for offer in offers]


def combined(summary: Summary, observations: Sequence[Expr]) -> Expr:
    """Return a summary of observations that are listed one by one."""
    terms = [summary.term.xreplace({OBSERVATION: x}) for x in observations]
    if summary.combination is Combination.MAX:
        return sympy.Max(*terms, evaluate=False)
    if summary.combination is Combination.MIN:
        return sympy.Min(*terms, evaluate=False)
    total = sympy.Add(*terms)
    return total / len(terms) if summary.combination is Combination.MEAN else total


def combined_over(summary: Summary, observation: Expr, limits: tuple[Expr, Expr, Expr]) -> Expr:
    """Return a summary of an indexed observation, as its index runs from 1 to a count."""
    term = summary.term.xreplace({OBSERVATION: observation})
    if summary.combination in (Combination.MAX, Combination.MIN):
        return sympy.Function(summary.combination.name.lower())(term)
    total = sympy.Sum(term, limits)
    return total / limits[2] if summary.combination is Combination.MEAN else total


def describe(summary: Summary) -> str:
    """Return what a summary is, in words."""
    parts = "the observations" if summary.term == OBSERVATION else "one term for each observation"
    return f"{summary.combination.value} of {parts}"
