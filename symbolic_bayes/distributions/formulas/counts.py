"""A discrete class given by a formula."""

import math
from typing import Self

import sympy
from sympy import S

from ..._exact.compiling import value_function
from ..._exact.quantities import (
    BASE_BITS,
    HALF,
    INFINITY,
    ONE,
    ZERO,
    Value,
    as_fraction,
    from_expr,
    guarded,
    no_closed_form,
    symbols_in,
    to_double,
    to_expr,
    total,
)
from ..._inputs.numbers import exact_coordinates
from ..._inputs.probabilities import agrees_with_one, read_probabilities
from ..._numerics import arb, ball_function, precision
from ..._numerics.caching import cached_property
from ..._roots.formulas import signs_of, terms_of
from ..._roots.terms import Term, X
from ...errors import InvalidInput, Undecided
from ..categorical import MAX_CATEGORIES, Categorical
from ..evaluation.tails import Function
from ..univariate import Univariate
from .on_line import UnivariateDensity

MAX_LISTED = 100  # values of a known law; with more, it is quicker to keep its formula
SUM_BITS = 256  # for a running sum of up to MAX_CATEGORIES terms to keep 70 digits
SUM_ERROR = 1e-50  # a running sum this near to 1, whose last term is as small, is taken for 1
STALLED = 1e-70  # a term that is so small a part of the sum shows that it will not get there
OVERSHOT = 1.000001  # a sum of positive terms that has passed this is too large


def count_from_formula(density: UnivariateDensity) -> Univariate:
    """Return a table of probabilities if the support is finite, or else keep the formula."""
    support = density.domain
    assert support is not None
    if support.free_symbols:
        raise no_closed_form(support.free_symbols, "a discrete support must have numbers for ends")
    series = MassFunction(density.expr, density.coordinates, support)
    series.has_known_mass = density.has_known_mass
    is_range = isinstance(support, sympy.Range)
    if not (isinstance(support, sympy.FiniteSet) or (is_range and support.is_finite_set)):
        if not support.inf.is_Integer or (is_range and support.step != 1):
            raise InvalidInput(
                f"a discrete support must be finite or run upwards in steps of 1, not {support}"
            )
        return series
    if len(support) > MAX_CATEGORIES:
        raise InvalidInput(
            f"the support has {len(support)} values, and the limit is {MAX_CATEGORIES}"
        )
    is_long = len(support) > MAX_LISTED
    if density.has_known_mass and is_long and not density.expr.has(sympy.Piecewise):
        return series._changed(normalize=True)
    values = [density.formula(k) for k in support]
    what = f"values of {density.expr}"
    probabilities = read_probabilities(values, range(len(values)), what, density.normalize)
    return Categorical(dict(zip(support, probabilities)))


class MassFunction(UnivariateDensity):
    """A mass function on a run of integers. The mass of an endless tail is 1 less a finite sum."""

    is_checked = True
    domain: sympy.Set

    def _in_problem(self, variables: tuple[sympy.Symbol, ...], normalize: bool) -> Self:
        return self

    def density(self, *point: sympy.Expr) -> sympy.Expr:
        (x,) = exact_coordinates(point)
        inside, is_endless = x >= self.domain.inf, self._beyond is INFINITY
        if not is_endless:
            inside &= x <= self.domain.sup
        if inside is S.false:
            return S.Zero
        mass = S.One if is_endless else to_expr(self.formula_mass)
        return sympy.Piecewise((self.formula(x) / mass, inside), (0, True))

    @property
    def _beyond(self) -> Value:
        return INFINITY if self.domain.sup is S.Infinity else from_expr(self.domain.sup + 1)

    @cached_property
    def formula_mass(self) -> Value:
        if self._beyond is not INFINITY:
            with precision(BASE_BITS):
                mass = self._sum(-INFINITY, INFINITY)
                return ONE if agrees_with_one(mass) else mass
        if not self.has_known_mass:
            self._check_sum()
        return ONE

    def _check_sum(self) -> None:
        probability, least = ball_function(self.formula(X), [X]), int(self.domain.inf)
        with precision(SUM_BITS):
            running = arb(0)
            for k in range(least, least + MAX_CATEGORIES):
                last = probability(arb(k))
                running += last
                if abs(running - 1) < SUM_ERROR and last < SUM_ERROR:
                    return
                if not running < OVERSHOT or last < running * STALLED:
                    break
            else:
                if running < 1:
                    raise Undecided(
                        f"{self.expr} falls too slowly to be added up: its first {MAX_CATEGORIES} "
                        f"values make {running.str(12, radius=False)}; give it a finite support, "
                        "or use a SciPy law such as zipf or yulesimon"
                    )
        raise InvalidInput(
            f"the first {k + 1 - least} values of {self.expr} "
            f"add up to {running.str(12, radius=False)}, not 1; "
            "correct it, or use Categorical; normalize=True needs a finite support for a count"
        )

    @cached_property
    def _raw_terms(self) -> list[Term]:
        if self.free_symbols:
            raise no_closed_form(self.free_symbols, f"{self.expr} has no distribution function")
        least, last = from_expr(self.domain.inf), self._beyond - 1
        terms = terms_of(self.formula(X), least - HALF, last)
        if not self.has_known_mass and (
            list(signs_of(terms, least - HALF, last).signs) != [1]
            or any(k.high != last for _, k in terms)
        ):
            raise InvalidInput(
                f"{self.expr} must be one positive formula on its support; use Categorical"
            )
        for _, kernel in terms:
            kernel.low, kernel.high, kernel.mass = least, self._beyond, lambda *_: ZERO
        # Only the whole formula has a known sum, so the first term carries the mass of all.
        weight, first = terms[0]
        first.mass = lambda low, high: self._sum(low, high) / (ONE * weight)
        return terms

    @cached_property
    def _probability(self) -> Function:
        return value_function(self.formula(X), [X])

    def mass_between(self, low: Value, high: Value) -> Value:
        mass = self._sum(low, high)
        return mass if self.formula_mass is ONE else mass / self.formula_mass

    def _sum(self, low: Value, high: Value) -> Value:
        if symbols := symbols_in(low) | symbols_in(high):
            raise no_closed_form(symbols, f"{self.expr} has no distribution function")
        least, beyond = int(self.domain.inf), to_double(self._beyond)
        start = least if isinstance(low, float) else max(least, int(as_fraction(low).ceil()))
        end = beyond if isinstance(high, float) else min(beyond, int(as_fraction(high).ceil()))
        if end == math.inf:
            return guarded(1 - self._sum(least, start))
        if end - start > MAX_CATEGORIES:
            raise Undecided(
                f"{self.expr} would have to be added up to {end:.0f}; "
                f"the limit is {MAX_CATEGORIES} values"
            )
        return total([self._probability([ONE * k]) for k in range(start, int(end))])
