"""Long formulas in named parts, under letters that mean nothing else in the derivation."""

from collections.abc import Iterable, Iterator

import sympy
from sympy import Expr, Symbol

from .._documents import Block, Formula
from .._exact.forms import substitute
from .._exact.naming import NamedParts, with_repeats_named
from ..problem import Problem
from .letters import stem_of
from .notation import ERROR, Notation


def error_in_parts(problem: Problem, names: Notation) -> Iterator[Block]:
    """Yield the formula of ``Problem.named_error``, and what its names stand for."""
    named = problem.named_error
    definitions = {line.lhs: line.rhs for line in named.definitions}
    letters = _free_letters(definitions, names)
    yield Formula(ERROR, "=", substitute(named.formula, letters))
    yield from _where(definitions, letters)


def with_shared_parts_named(blocks: list[Block], names: Notation) -> list[Block]:
    """Return the lines that give roots, with a name for a long part that they repeat."""
    roots = {k: root for k, block in enumerate(blocks) if (root := _definition(block))}
    if len(roots) < 2:
        return blocks
    stand_ins = {k: sympy.Dummy() for k in roots}
    whole = NamedParts(sympy.S.Zero, {stand_ins[k]: value for k, (_, value) in roots.items()})
    parts = with_repeats_named(whole, names.spec.all_symbols).definitions
    shorter = {k: parts.pop(stand_in) for k, stand_in in stand_ins.items()}
    if not parts:
        return blocks
    letters, lines = _free_letters(parts, names), list(blocks)
    for k, (name, _) in roots.items():
        lines[k] = Formula(name, "=", substitute(shorter[k], letters))
    return [*lines, *_where(parts, letters)]


def _definition(block: Block) -> tuple[Symbol, Expr] | None:
    """Return the two sides of a line that is just ``name = formula``."""
    if not isinstance(block, Formula) or block.where is not None or list(block.signs) != ["="]:
        return None
    name, value = (sympy.Add(*terms) for terms in block.sides)
    return (name, value) if name.is_Symbol else None


def _free_letters(parts: Iterable[Symbol], names: Notation) -> dict[Expr, Expr]:
    """Return another letter for each part whose own the derivation has a use for."""
    kept = {"Delta"} if names.has_costs else {"Delta", "r"}  # the same distance; r is a cost
    clashing = [part for part in parts if stem_of(part.name) not in kept]
    stems = dict.fromkeys(stem_of(part.name) for part in clashing)
    spare = dict(zip(stems, names.alphabet.unused()))
    return {
        part: Symbol(part.name.replace(stem, spare[stem], 1))
        for part in clashing
        if (stem := stem_of(part.name)) in spare
    }


def _where(definitions: dict[Symbol, Expr], letters: dict[Expr, Expr]) -> Iterator[Block]:
    if definitions:
        yield "where"
    for name, part in definitions.items():
        yield Formula(letters.get(name, name), "=", substitute(part, letters))
