"""Say what each special function is, where a derivation first uses it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import sympy

from .._documents import Block, Cell, Formula, Picture, Table, listed, say
from .._documents.model import parts_of
from .._documents.nodes import DOT
from .._exact.constants import NumericIntegral
from .._exact.functions import FUNCTIONS
from .._roots.scanning import PointwiseDensity
from .lesson import Step

NUMERICALLY = "A density with no distribution function in closed form is integrated numerically."


def with_glossary(steps: Iterable[Step]) -> Iterator[Step]:
    """Yield the steps, each ending with a sentence on the functions that it is the first to use."""
    explained: set[type] = set()
    for step in steps:
        formulas = sympy.Tuple(*(part for block in step.blocks for part in _formulas(block)))
        new = {type(part) for part in formulas.atoms(sympy.Function, NumericIntegral)} - explained
        explained |= new
        notes: list[Block] = []
        if meanings := _meanings(new):
            notes.append(["Here ", *listed(meanings, ", and "), "."])
        for name in sorted(kind.__name__ for kind in new if issubclass(kind, PointwiseDensity)):
            notes.append(f"{name} is a density that has no formula, at its first argument.")
        if NumericIntegral in new:
            notes.append(NUMERICALLY)
        yield replace(step, blocks=[*step.blocks, *notes]) if notes else step


def _meanings(kinds: set[type]) -> list[Cell]:
    clauses: list[Cell] = []
    for kind, entry in FUNCTIONS.items():
        if kind in kinds and entry.meaning:
            count, words = entry.meaning
            clauses.append(say(f"%s is {words}", kind(*[DOT] * count, evaluate=False)))
    return clauses


def _formulas(block: Block) -> list[sympy.Basic]:
    match block:
        case Picture():
            return []
        case Formula():
            cell = [block.sides, block.where or ""]
        case Table():
            cell = [block.header, block.rows]
        case _:
            cell = [block]
    return [part for part in parts_of(cell) if isinstance(part, sympy.Basic)]
