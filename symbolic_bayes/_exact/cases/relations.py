"""Assumptions such as ``s0 < s1``, held as the signs that a difference may have."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import sympy
from sympy import Expr, Symbol

from ..._numerics import precision
from ...errors import InvalidInput
from ..forms import substitute
from ..quantities import BASE_BITS, from_expr, sign
from .signs import NEGATIVE, POSITIVE, RELATIONS, ZERO, Fact, Signs, opposite

SIGNS_OF = {relation: signs for signs, relation in RELATIONS.items()}


@dataclass(frozen=True)
class Assumption:
    """A relation between the parameters that the user takes for granted."""

    left: Expr
    right: Expr
    kind: type[sympy.Rel]

    @property
    def relation(self) -> sympy.Rel:
        """The assumption as SymPy writes it."""
        return self.kind(self.left, self.right, evaluate=False)

    @property
    def free_symbols(self) -> set[Symbol]:
        """The symbols that it speaks of."""
        return self.left.free_symbols | self.right.free_symbols

    def facts(self) -> Iterator[Fact]:
        """Yield what it says of signs. |u| < c gives c - u > 0 and c + u > 0."""
        yield from _without_absolute_values(self.left - self.right, SIGNS_OF[self.kind])

    def subs(self, values: Mapping[Symbol, Expr]) -> "Assumption":
        """Return the assumption with values put in, and refuse numbers that break it."""
        left, right = substitute(self.left, values), substitute(self.right, values)
        difference = left - right
        if difference.is_number and not _has_sign(difference, SIGNS_OF[self.kind]):
            given = ", ".join(
                f"{symbol.name} = {values[symbol]}"
                for symbol in sorted(self.free_symbols & values.keys(), key=str)
            )
            raise InvalidInput(
                f"the assumption {self.relation} fails at {given}; give values that keep it, "
                "or make the problem without it"
            )
        return Assumption(left, right, self.kind)


def _has_sign(number: Expr, signs: Signs) -> bool:
    """Whether a number is real and has one of the signs."""
    if number.is_infinite:
        return number.is_extended_real and int(sympy.sign(number)) in signs
    if number.has(sympy.nan, sympy.I):
        return False
    with precision(BASE_BITS):
        return sign(from_expr(number)) in signs


def _without_absolute_values(difference: Expr, signs: Signs) -> Iterator[Fact]:
    """Open each absolute value that an inequality bounds from above, as it then says two things."""
    if signs - ZERO == NEGATIVE:
        difference, signs = -difference, opposite(signs)
    if signs - ZERO == POSITIVE:
        for size in sorted(difference.atoms(sympy.Abs), key=sympy.default_sort_key):
            unknown = sympy.Dummy(positive=True)
            slope = difference.xreplace({size: unknown}).diff(unknown)
            if slope.is_negative and not slope.has(unknown):  # 1/|u| > c says nothing of 1/u
                for inside in (size.args[0], -size.args[0]):
                    yield from _without_absolute_values(difference.xreplace({size: inside}), signs)
                return
    yield difference, signs
