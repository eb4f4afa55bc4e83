"""Classes on the line that are made from another: moved and scaled, or cut to an interval."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import sympy
from sympy import Expr, S, Symbol

from .._exact.forms import substitute
from .._exact.quantities import (
    BASE_BITS,
    HALF,
    INFINITY,
    ONE,
    Value,
    ascending,
    from_expr,
    guarded,
    less,
    log,
    sign,
    symbols_in,
    to_double,
    to_expr,
)
from .._inputs.numbers import exact, exact_coordinates
from .._inputs.types import NumberLike
from .._numerics import precision
from .._numerics.caching import cached_property
from .._roots.terms import Term, X
from ..errors import InvalidInput
from .categorical import MAX_CATEGORIES, Categorical
from .distribution import Constraint, Distribution, between, on_support, register, restricted
from .univariate import Univariate, on_the_line

if TYPE_CHECKING:
    from .sampling.samplers import LogDensity


def moved(law: Distribution, scale: Expr, shift: Expr) -> Univariate:
    """Return the class of scale*X + shift, in the family of X if that is closed under the map."""
    on_line = on_the_line(law, "a*law + b")
    if scale.is_zero:
        raise InvalidInput("0 times a class is a constant, which has no density; use another scale")
    return on_line if scale == 1 and shift == 0 else on_line._moved(scale, shift)


def affine(law: Univariate, scale: Expr, shift: Expr) -> Univariate:
    """Return the class of scale*X + shift, for a class that has no form of its own for it."""
    if law.discrete and not (scale.is_integer and shift.is_integer):
        raise InvalidInput(
            f"a count must stay whole, but the scale is {scale} and the shift is {shift}; "
            "use whole numbers"
        )
    if law.discrete and (abs(scale) != 1 or isinstance(law, Categorical)):
        return _spread_out(law, scale, shift)
    return Affine(law, scale, shift)


def _spread_out(law: Univariate, scale: Expr, shift: Expr) -> Categorical:
    support = law.support
    if not support.is_finite_set or support.free_symbols or len(support) > MAX_CATEGORIES:
        raise InvalidInput(
            f"a count can be multiplied by {scale} only if it has at most {MAX_CATEGORIES} "
            "values; cut it with Truncated first"
        )
    return Categorical({scale * k + shift: law.density(k) for k in support})


class Affine(Univariate):
    """The class of scale*X + shift."""

    def __init__(self, law: Univariate, scale: Expr, shift: Expr) -> None:
        self.law, self.scale, self.shift = law, scale, shift

    def __repr__(self) -> str:
        return sympy.sstr(self.scale * Symbol(repr(self.law)) + self.shift)

    @property
    def _key(self) -> tuple[Univariate, Expr, Expr]:
        return self.law, self.scale, self.shift

    @property
    def discrete(self) -> bool:
        return self.law.discrete

    @property
    def free_symbols(self) -> set[Symbol]:
        return self.law.free_symbols | self.scale.free_symbols | self.shift.free_symbols

    def constraints(self) -> list[Constraint]:
        own = [Constraint(self.scale**2, False)] if self.scale.is_zero is None else []
        return [*self.law.constraints(), *own]

    def substituted(self, values: Mapping[Symbol, Expr]) -> Univariate:
        scale, shift = substitute(self.scale, values), substitute(self.shift, values)
        return moved(self.law.substituted(values), scale, shift)

    def _moved(self, scale: Expr, shift: Expr) -> Univariate:
        return moved(self.law, scale * self.scale, scale * self.shift + shift)

    def density(self, *point: Expr) -> Expr:
        (x,) = exact_coordinates(point)
        formula, inside = on_support(self.law.density((x - self.shift) / self.scale))
        return restricted(formula / abs(self.scale), inside)

    @property
    def _cover(self) -> LogDensity | None:
        cover = self.law._cover
        if cover is None:
            return None
        scale, shift = float(self.scale), float(self.shift)
        return lambda columns: cover((columns - shift) / scale) - math.log(abs(scale))

    def _inverse_cdf(self, p: Expr) -> Expr | None:
        if self.discrete or not (self.scale.is_positive or self.scale.is_negative):
            return None
        inner = self.law._inverse_cdf(p if self.scale.is_positive else 1 - p)
        return None if inner is None else self.scale * inner + self.shift

    def _terms(self) -> list[Term]:
        with precision(BASE_BITS):
            return [term for original in self.law.terms for term in self._mapped(original)]

    def _mapped(self, term: Term) -> list[Term]:
        """Write one term in the new variable. Its masses are still those of the original."""
        from .._roots.formulas import terms_of
        from .._roots.scanning import PointwiseDensity
        from .formulas.masses import give_masses

        scale, shift, original = from_expr(self.scale), from_expr(self.shift), term.kernel
        side = sign(scale)
        # Mirrored, the whole numbers of [a, b) become those of [1 - b, 1 - a).
        offset = shift + 1 if self.discrete and side < 0 else shift

        def forward(x: Value) -> Value:
            return side * x if isinstance(x, float) else scale * x + offset

        ends = [original.low, original.high] if side > 0 else [original.high, original.low]
        low, high = map(forward, ends)

        def backward(y: Value) -> Value:
            if y is low or y is high:  # a kernel knows its own ends by identity
                return ends[0] if y is low else ends[1]
            return side * y if isinstance(y, float) else (y - offset) * (ONE / scale)

        def mass(size: Value, start: Value, stop: Value) -> Value:
            first, last = (start, stop) if side > 0 else (stop, start)
            assert original.mass
            return original.mass(backward(first), backward(last)) * (ONE / size)

        formula = substitute(original.shown(), {X: (X - self.shift) / self.scale})
        if formula.has(PointwiseDensity):
            own = formula / (side * self.scale)
            kernel = replace(original, factor=own, low=low, high=high, shown=lambda: own)
            found = [Term(ONE, kernel)]
        else:
            inner = [
                y - HALF if self.discrete and not isinstance(y, float) else y for y in (low, high)
            ]
            found = terms_of(formula / (side * self.scale), *inner)
        if len(found) != 1 and not self.discrete:
            give_masses(found)
            return [Term(term.weight * weight, kernel) for weight, kernel in found]
        ((weight, kernel),) = found
        kernel.low, kernel.high, kernel.mass = low, high, partial(mass, weight)
        kernel.breakpoints = lambda: ascending(map(forward, original.breakpoints()))
        return [Term(term.weight * weight, kernel)]


@register
class Truncated(Univariate):
    """A distribution on the line, given that its value lies between two ends.

    The density is f(x)/P(low <= X <= high) between them, and 0 elsewhere.

    Parameters
    ----------
    law : Distribution, str or any class that a Problem takes
        The distribution before it is cut.
    low, high : number or symbol, default -oo and oo
        The ends. Both are included for a discrete class.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Truncated(sb.Binomial(3, 0.5), 1, 3).pdf(3)
    1/7
    >>> sb.Truncated(sb.Exponential(1), low=2).sf(3)
    exp(-1)
    """

    def __init__(
        self, law: object, low: NumberLike = -INFINITY, high: NumberLike = INFINITY
    ) -> None:
        from .reading import read_class

        self.law = on_the_line(read_class(law), "Truncated")
        self.low = exact(low, "the low end", infinite=True)
        self.high = exact(high, "the high end", infinite=True)
        if (self.low - self.high).is_extended_positive:
            raise InvalidInput(f"Truncated needs low < high, but got {self.low} and {self.high}")
        if not self.free_symbols:
            self._kept  # noqa: B018  (this refuses an interval with no mass)

    def __repr__(self) -> str:
        return f"Truncated({self.law!r}, {self.low}, {self.high})"

    @property
    def _key(self) -> tuple[Univariate, Expr, Expr]:
        return self.law, self.low, self.high

    @property
    def discrete(self) -> bool:
        return self.law.discrete

    @property
    def support(self) -> sympy.Set:
        if not self.free_symbols:
            return super().support
        return sympy.Intersection(self.law.support, sympy.Interval(self.low, self.high))

    @property
    def free_symbols(self) -> set[Symbol]:
        return self.law.free_symbols | self.low.free_symbols | self.high.free_symbols

    def constraints(self) -> list[Constraint]:
        width = self.high - self.low
        is_open = width.free_symbols and not (self.low.is_infinite or self.high.is_infinite)
        return [*self.law.constraints(), *([Constraint(width, self.discrete)] if is_open else [])]

    def substituted(self, values: Mapping[Symbol, Expr]) -> Truncated:
        ends = substitute(self.low, values), substitute(self.high, values)
        return Truncated(self.law.substituted(values), *ends)

    def density(self, *point: Expr) -> Expr:
        (x,) = exact_coordinates(point)
        within = between(x, self.low, self.high)
        if within is S.false:
            return S.Zero
        formula, inside = on_support(self.law.density(x))
        kept = self.law.mass(self.low, self.high) if self.free_symbols else to_expr(self._kept)
        return restricted(formula / kept, within & inside)

    @property
    def _cover(self) -> LogDensity | None:
        import numpy as np

        cover = self.law._cover
        if cover is None:
            return None
        low, high = float(self.low), float(self.high)
        log_kept = to_double(log(self._kept))
        return lambda x: np.where((low <= x[0]) & (x[0] <= high), cover(x) - log_kept, -np.inf)

    @cached_property
    def _ends(self) -> tuple[Value, Value]:
        """The ends of a half-open interval."""
        if self.discrete:
            return from_expr(sympy.ceiling(self.low)), from_expr(sympy.floor(self.high) + 1)
        return from_expr(self.low), from_expr(self.high)

    @cached_property
    def _kept(self) -> Value:
        with precision(BASE_BITS):
            if less(*self._ends):
                mass = self.law.mass_between(*self._ends)
                if symbols_in(mass) or sign(mass):
                    return guarded(mass)
        raise InvalidInput(
            f"{self.law!r:.200} has no mass between {self.low} and {self.high}; widen the interval"
        )

    def _terms(self) -> list[Term]:
        (low, high), terms = self._ends, []
        for weight, kernel in self.law.terms:
            start = low if less(kernel.low, low) else kernel.low
            stop = high if less(high, kernel.high) else kernel.high
            if less(start, stop):
                terms.append(Term(weight / self._kept, replace(kernel, low=start, high=stop)))
        return terms
