"""The Maple procedures of Võ Văn Tài and Tô Anh Dũng (2009)."""

import re
from collections.abc import Sequence
from typing import Any

import sympy
from sympy import Expr, Float, Symbol

from ._exact.forms import piecewise, substitute
from ._exact.quantities import BASE_BITS, INFINITY
from ._numerics import bits_for, precision
from ._roots.terms import X
from ._solvers.line.envelope import Envelope, curve
from ._solvers.line.rendering import envelope_formula
from ._solvers.pointwise import check_heights, largest
from .distributions.density import COORDINATES, Density, guess_variables
from .distributions.reading import read_class, read_text
from .distributions.typed import typed_terms
from .errors import InvalidInput, Undecided
from .problem import Problem


def _in_counting_order(name: str) -> list[str | int]:
    """A key that puts x2 before x10."""
    return [
        int(part) if place % 2 else part
        for place, part in enumerate(re.split(r"([0-9]{1,9})", name))
    ]


def _formulas(items: Any) -> tuple[list[Any], list[Expr], list[Symbol]]:
    """Return the items of a list, each as a formula, and their symbols: x, y, z first, then by name."""
    items = read_text(items) if isinstance(items, str) else items
    if not isinstance(items, list | tuple) or not items:
        raise InvalidInput(f"give a list of functions, such as [g1, g2], not {items!r:.80}")
    parts = [read_class(item) for item in items]
    formulas = [
        part.expr
        if isinstance(part, Density) and part.support is None
        else part.density(*map(Symbol, COORDINATES[: part.dimension]))
        for part in parts
    ]
    symbols = sorted(
        set().union(*(f.free_symbols for f in formulas)), key=lambda s: len(s.assumptions0)
    )
    by_name = {symbol.name: symbol for symbol in symbols}
    formulas = [formula.xreplace({s: by_name[s.name] for s in symbols}) for formula in formulas]
    return (
        list(items),
        formulas,
        [by_name[name] for name in sorted(by_name, key=_in_counting_order)],
    )


def Nhandang(items: Sequence[Any]) -> sympy.Eq:
    """Return f[j] = g_j for the largest of [g1, ..., gk, u, v] at x = u, y = v; j counts from 1.

    The list ends with one coordinate for each variable, in the order of their names.

    >>> Nhandang(["exp(-x^2-y^2)", "exp(-(x-3)^2-y^2)", 900, 0])
    Eq(f[2], exp(-y**2 - (x - 3)**2))
    """
    if isinstance(items, list | tuple) and items and isinstance(items[-1], list | tuple):
        items = [*items[:-1], *items[-1]]
    given, formulas, variables = _formulas(items)
    count = len(formulas) - len(variables)
    functions, point = formulas[:count], formulas[count:]
    if count < 1 or not variables or not all(coordinate.is_number for coordinate in point):
        raise InvalidInput(
            f"Nhandang takes the functions, then one number for each of {variables or 'x, y'}"
        )
    if len(variables) == 1 and functions[-1].is_number:
        raise InvalidInput(
            f"the functions have the one variable {variables[0]}, so is {functions[-1]} a coordinate or a "
            "function? Give one coordinate, and put a constant function earlier in the list"
        )
    try:
        heights = [substitute(function, dict(zip(variables, point))) for function in functions]
    except TypeError as error:
        raise InvalidInput(f"a function is not real at {tuple(point)}: {error}") from None
    check_heights(heights, point)
    best = largest(heights)
    winner = (
        given[best] if isinstance(given[best], Expr) and given[best].has(Float) else functions[best]
    )
    return sympy.Eq(sympy.IndexedBase("f")[best + 1], winner, evaluate=False)


def saiso(weighted: Sequence[Any], digits: int = 15, normalize: bool = False) -> Float:
    """Return the Bayes error of [g1, ..., gk], where g_i = q_i f_i.

    >>> saiso(["exp(-x^2/2)/sqrt(2*Pi)/2", "exp(-(x-2)^2/2)/sqrt(2*Pi)/2"])
    0.158655253931457
    """
    bits_for(digits)
    return Problem.from_weighted(weighted, normalize).error_value(digits)


def g_max(functions: Sequence[Any]) -> Expr:
    """Return the maximum of non-negative functions as a ``Piecewise``.

    >>> g_max(["exp(-x^2)", "exp(-(x-2)^2)"])
    Piecewise((exp(-x**2), x <= 1), (exp(-(x - 2)**2), True))
    """
    _, formulas, symbols = _formulas(functions)
    if len(symbols) <= 1:
        (x,) = guess_variables(symbols) or (Symbol("x"),)
        with precision(BASE_BITS):
            try:
                terms = [
                    typed_terms(formula.xreplace({x: X}), -INFINITY, INFINITY)
                    for formula in formulas
                ]
                envelope = Envelope([curve(*pair) for pair in enumerate(terms)], discrete=False)
                if not envelope.unproved:
                    return envelope_formula(envelope.cells, x)
            except Undecided:
                pass  # no finite list of boundaries, so the comparisons below are the exact answer
    rivals = (formulas[place + 1 :] for place in range(len(formulas)))
    return piecewise(
        (g, sympy.And(*(g >= other for other in later))) for g, later in zip(formulas, rivals)
    )
