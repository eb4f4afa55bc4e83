"""What a document is made of.

A *cell* is our own text (``str``), a user's text (``Label``), a SymPy object, or a list of cells to
be run together. Text is plain, never markup: write mathematics as SymPy objects, or with signs such
as ≤. A *block* is a cell standing as a paragraph, a ``Formula``, a ``Table``, a ``Picture``, a
``Title`` or a ``Section`` of further blocks. A document is a sequence of blocks.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import sympy
from sympy import Basic, MatrixBase
from sympy.core.relational import Relational

from .nodes import opened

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


@dataclass(frozen=True)
class Label:
    """A user's own text, which no renderer reads as markup."""

    value: object


Cell: TypeAlias = str | Label | Basic | MatrixBase | Sequence[object]  # a sequence of cells


@dataclass(frozen=True)
class Table:
    """Rows of cells under a header. ``align`` has an l or an r for each column; by default, l."""

    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    align: str = ""

    @property
    def alignments(self) -> str:
        """An l or an r for every column."""
        return self.align.ljust(len(self.header), "l")

    def transposed(self) -> "Table":
        """Return the table with its header as its first column."""
        header, *rows = zip(self.header, *self.rows)
        return Table(header, rows)


class Formula:
    """A displayed object, or a chain such as ``Formula(a, "=", b, "≈", c)``.

    A side may be a list of terms, to be added in that order, or words that stand in for it.
    ``where`` is a cell beside the formula.
    """

    def __init__(self, *chain: object, where: Cell | None = None) -> None:
        if len(chain) == 1 and isinstance(relation := chain[0], Relational):
            chain = relation.lhs, _SIGNS[type(relation)], relation.rhs
        self.sides = [_terms(side) for side in chain[::2]]
        self.signs = [str(sign) for sign in chain[1::2]]
        self.where = where

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"Formula({self.statements()})"

    def statements(self) -> list[Basic]:
        """Return the relation of the first side to each of the others."""
        sums = (sympy.Add(*terms) if len(terms) > 1 else terms[0] for terms in self.sides)
        first, *others = map(opened, sums)
        pairs = zip(self.signs, others)
        return [RELATIONS[sign](first, side, evaluate=False) for sign, side in pairs] or [first]


def _terms(side: object) -> list[Basic]:
    terms = []
    for part in side if isinstance(side, list) else [side]:
        if isinstance(part, MatrixBase):
            terms.append(part.as_immutable())
        elif isinstance(part, str):
            terms.append(part)
        elif part != 0:
            terms.append(sympy.sympify(part, strict=True))
    return terms or [sympy.S.Zero]


class Picture(ABC):
    """A drawing, made only when a renderer asks for it. A terminal shows none."""

    @abstractmethod
    def png(self) -> bytes:
        """Return the drawing as a PNG file."""

    @abstractmethod
    def tikz(self) -> str:
        """Return the drawing as a ``tikzpicture`` environment."""


@dataclass(frozen=True)
class Title:
    """The heading of a whole document."""

    text: str


@dataclass(frozen=True)
class Section:
    """Blocks under a heading. A terminal indents them, and writes Φ and ∫ for Phi and Integral."""

    heading: str
    blocks: "Sequence[Block]"


Block: TypeAlias = Cell | Formula | Table | Picture | Title | Section


def say(sentence: str, *cells: Cell) -> list[Cell]:
    """Return a sentence as a cell, with these cells in place of each %s."""
    first, *rest = sentence.split("%s")
    return [first, *(part for pair in zip(cells, rest, strict=True) for part in pair)]


def listed(cells: Sequence[Cell], last: str = " and ") -> list[Cell]:
    """Return cells with commas between them, and ``last`` before the last."""
    parts = [part for cell in cells for part in (", ", cell)][1:]
    return [*parts[:-2], last, parts[-1]] if len(cells) > 1 else parts


def abridged(count: int, row: Callable[[int], list[Cell]], most: int = 12) -> list[list[Cell]]:
    """Return so many rows of a table, or if they are more than ``most``, the first and last few."""
    if count <= most:
        return [row(k) for k in range(count)]
    first = [row(k) for k in range(most // 2)]
    last = [row(k) for k in range(count - most // 6, count)]
    gap: list[Cell] = [f"... {count - len(first + last)} more", *("" for _ in first[0][1:])]
    return [*first, gap, *last]


def parts_of(cell: object) -> Iterator[str | Label | Basic]:
    """Yield the texts and the formulas of a cell, in order."""
    if isinstance(cell, list | tuple):
        for part in cell:
            yield from parts_of(part)
    elif isinstance(cell, MatrixBase):
        yield cell.as_immutable()
    else:
        yield cell if isinstance(cell, Label | Basic) else str(cell)
