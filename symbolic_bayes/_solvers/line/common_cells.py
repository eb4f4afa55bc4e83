"""Intervals on which each of two classes has one formula, and their likelihood ratio there."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import sympy
from sympy import Expr

from ..._exact.forms import substitute
from ..._exact.quantities import (
    HALF,
    INFINITY,
    ONE,
    ZERO,
    Value,
    as_fraction,
    exp,
    from_expr,
    sign,
    to_expr,
)
from ..._numerics import fmpq
from ..._roots.formulas import constant_sign
from ..._roots.isolation.bessel_terms import is_log_bessel
from ..._roots.isolation.unimodal import trend_of
from ..._roots.solver import solve
from ..._roots.terms import Term, X, is_plain, log_ratio, overlay, shown, size_ratio
from ...distributions.evaluation.tails import breakpoints_inside, mass_of
from ...distributions.univariate import Univariate
from ...errors import NoClosedForm, Undecided
from ..spec import ProblemSpec
from .partition import line_classes


class CommonCell(NamedTuple):
    """An interval, and the terms of each class on it. A class has none off its support."""

    low: Value
    high: Value
    null: list[Term]
    other: list[Term]

    @property
    def is_shared(self) -> bool:
        """Whether both classes have mass here."""
        return bool(self.null and self.other)

    @property
    def is_simple(self) -> bool:
        """Whether each class is a single exponential here."""
        return all(len(terms) == 1 and is_plain(terms[0]) for terms in (self.null, self.other))

    def masses(self) -> tuple[Value, Value]:
        """Return the probability of the cell under each class."""
        return mass_of(self.null, self.low, self.high), mass_of(self.other, self.low, self.high)

    def inner_point(self) -> Value:
        """Return some point strictly inside."""
        if type(self.low) is float:
            return ZERO if type(self.high) is float else self.high - 1
        return self.low + 1 if type(self.high) is float else HALF * (self.low + self.high)

    def breakpoints(self) -> list[Value]:
        """Return the peaks of both classes inside the cell, in no order."""
        kernels = (kernel for _, kernel in (*self.null, *self.other))
        return breakpoints_inside(kernels, self.low, self.high)

    def log_ratio(self) -> Expr:
        """Return log(f1/f0) in ``X``, for a simple cell."""
        return log_ratio(self.other[0], self.null[0]).expr()

    def ratio_at(self, x: Expr) -> Value:
        """Return f1/f0 at a point of a shared cell."""
        if self.is_simple:
            return exp(from_expr(substitute(self.log_ratio(), {X: x})))
        null, other = (substitute(shown(terms), {X: x}) for terms in (self.null, self.other))
        return from_expr(other / null)

    def flat_level(self) -> Value | None:
        """Return f1/f0 if it is one number on the whole cell, which may be 0 or infinite."""
        if not self.is_shared:
            return INFINITY if self.other else ZERO
        unit = self.null[0]
        for term in self.other:
            if term.kernel.exponent.key() == unit.kernel.exponent.key():
                shift = term.kernel.exponent.polynomial[0] - unit.kernel.exponent.polynomial[0]
                level = size_ratio(term, unit) * exp(shift)
                scaled = [Term(level * weight, kernel) for weight, kernel in self.null]
                if sign(level) > 0 and self._equals(scaled):
                    return from_expr(to_expr(level))
        return None

    def _equals(self, terms: list[Term]) -> bool:
        """Whether the other class is the sum of these terms on the whole cell."""
        return list(solve(self.other, terms, self.low, self.high).rule.signs) == [0]

    def trend(self) -> int | None:
        """Return 1 if f1/f0 is shown to rise on the whole cell, -1 if to fall, and else None."""
        if not self.is_simple:
            return None
        ratio = log_ratio(self.other[0], self.null[0])
        if any(map(is_log_bessel, ratio.basis_functions)):  # a search of the slope would be endless
            return trend_of(ratio, self.low)
        slope = sympy.together(ratio.expr().diff(X))
        if slope.has(sympy.polygamma, sympy.sin, sympy.cos):
            return None
        with suppress(NoClosedForm, Undecided):
            return constant_sign(slope, self.low, self.high)
        return None


def terms_by_cell(laws: Sequence[Univariate]) -> Iterator[tuple[Value, Value, list[list[Term]]]]:
    """Yield the ends of each cell from left to right, and the terms of each class on it."""
    weighted = [law.weighted(ONE) for law in laws]
    # Tell the terms apart by identity: two classes may be one object, and so share their kernels.
    owners = {id(term): index for index, own in enumerate(weighted) for term in own}
    points, groups = overlay([term for own in weighted for term in own])
    for (low, high), group in zip(pairwise(points), groups):
        yield low, high, [[t for t in group if owners[id(t)] == k] for k in range(len(laws))]


def common_cells(spec: ProblemSpec) -> Iterator[CommonCell]:
    """Yield the cells of two classes from left to right, less those off both supports."""
    for low, high, (null, other) in terms_by_cell(line_classes(spec)):
        if null or other:
            yield CommonCell(low, high, null, other)


def as_count(count: Value) -> int:
    """Return a finite end of a discrete cell as an integer."""
    return int(as_fraction(count))


def single_values(cells: list[CommonCell], most: int) -> list[CommonCell] | None:
    """Return a cell for each value of two discrete classes, if they take only so many."""
    if not all(type(end) is fmpq for cell in cells for end in (cell.low, cell.high)):
        return None
    if sum(as_fraction(cell.high - cell.low) for cell in cells) > most:
        return None
    return [
        cell._replace(low=low, high=high)
        for cell in cells
        for low, high in pairwise(map(fmpq, range(as_count(cell.low), as_count(cell.high) + 1)))
    ]


def probabilities_of(cell: CommonCell) -> tuple[Value, Value]:
    """Return the probability of a single value under each class, from the mass functions."""
    null, other = (
        from_expr(substitute(shown(terms), {X: to_expr(cell.low)}))
        for terms in (cell.null, cell.other)
    )
    return null, other
