"""What a derivation is made of.

A *cell* is our own text (``str``), a user's text (``Label``), a SymPy object, or a list of cells to be
run together. Text is plain, never markup: write mathematics as SymPy objects, or with signs such as ≤.
A *block* is a cell standing as a paragraph, a ``Formula`` on its own line, or a ``Table`` of cells.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sympy
from sympy.core.relational import Relational

from .._documents.tables import Block, Label, Table, abridged, listed

__all__ = ["Block", "Formula", "Label", "Step", "Table", "abridged", "listed", "say"]

RELATIONS = {
    "=": sympy.Eq,
    "≈": sympy.Eq,
    "≠": sympy.Ne,
    "<": sympy.Lt,
    "≤": sympy.Le,
    ">": sympy.Gt,
    "≥": sympy.Ge,
}
_SIGNS = {kind: sign for sign, kind in RELATIONS.items() if sign != "≈"}


def say(sentence: str, *cells: Any) -> list[Any]:
    """Return a sentence as a cell, with these cells in place of each %s."""
    first, *rest = sentence.split("%s")
    return [first, *(part for pair in zip(cells, rest, strict=True) for part in pair)]


class Formula:
    """A displayed object, or a chain such as ``Formula(a, "=", b, "≈", c)``.

    A side may be a list of terms, to be added in that order. ``where`` is a cell beside the formula.
    """

    def __init__(self, *chain: Any, where: Any = None) -> None:
        if len(chain) == 1 and isinstance(chain[0], Relational):
            chain = chain[0].lhs, _SIGNS[type(chain[0])], chain[0].rhs
        self.terms = [_terms(side) for side in chain[::2]]
        self.signs: Sequence[str] = chain[1::2]
        self.where = where

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"Formula({self.statements()})"

    def statements(self) -> list[sympy.Basic]:
        """Return the relation of the first side to each of the others."""
        first, *others = (sympy.Add(*terms) if len(terms) > 1 else terms[0] for terms in self.terms)
        return [
            RELATIONS[s](first, side, evaluate=False) for s, side in zip(self.signs, others)
        ] or [first]


@dataclass(frozen=True)
class Step:
    """One step of a derivation.

    ``task`` is the cell that stands in its place on the exercise sheet; with None it is left off.

    >>> x = sympy.Symbol("x")
    >>> Step("Solve", ["Halve both sides.", Formula(x, "=", 3)]).math
    (Eq(x, 3),)
    """

    title: str
    blocks: Sequence[Block]
    task: Any = None

    @property
    def math(self) -> sympy.Tuple:
        """The exact SymPy objects in the step's formulas and tables, in the order shown."""
        found: list[sympy.Basic] = []
        for block in self.blocks:
            if isinstance(block, Formula):
                found += block.statements()
            elif isinstance(block, Table):
                found += _objects([list(row) for row in block.rows])
        return sympy.Tuple(*(found or _objects(list(self.blocks))))


def _objects(cell: Any) -> Iterator[sympy.Basic]:
    if isinstance(cell, list):
        for part in cell:
            yield from _objects(part)
    elif isinstance(cell, sympy.Basic):
        yield cell


def _terms(side: Any) -> list[sympy.Basic]:
    parts = side if isinstance(side, list) else [side]
    terms = (
        p.as_immutable() if isinstance(p, sympy.MatrixBase) else sympy.sympify(p, strict=True)
        for p in parts
    )
    return [term for term in terms if term != 0] or [sympy.S.Zero]
