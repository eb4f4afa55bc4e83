"""The letters of a derivation, and the pieces that all derivations of a problem share."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import sympy
from sympy import Expr, Function, Symbol

from ..display.tables import plain
from ..setting import Setting
from ..symbolic.forms import height
from ..symbolic.nodes import Area, Constant, Literal, as_decimal
from ..symbolic.special import BetaI, GammaP, GammaQ, Phi, PhiInverse
from .model import Block, Formula, Label

ERROR, RISK = Symbol("P_e"), Symbol("R")
MAX_ROWS = 12
DIGITS = 8
_GLOSSARY = {
    Phi: "Φ is the standard normal distribution function",
    PhiInverse: "Φ⁻¹ is the standard normal quantile function",
    GammaP: "P (GammaP) is the regularised lower incomplete gamma function",
    GammaQ: "Q (GammaQ) is the regularised upper incomplete gamma function",
    BetaI: "I (BetaI) is the regularised incomplete beta function",
}


class Notation:
    """Names for a setting. Classes keep labels such as 0 and 1 as their indices, and else count from 1."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.numbered = all(type(label) is int and label >= 0 for label in setting.labels)
        self.has_costs = setting.loss is not None or setting.reject is not None
        many = len(setting.variables) > 2 or (
            len(setting.variables) == 2 and len(str(setting.variables)) > 12
        )
        self.point = (Symbol("x"),) if many else setting.variables
        self.taken = {symbol.name for symbol in (*setting.variables, *setting.free_symbols)}

    def index(self, place: int) -> Any:
        """Return the index of a decision."""
        if place == len(self.setting.labels):
            return "reject"
        return self.setting.labels[place] if self.numbered else place + 1

    def function(self, letter: str, index: Any = None) -> Expr:
        """Return a function of the point, such as g_max(x)."""
        return Function(letter if index is None else f"{letter}_{index}")(*self.point)

    def g(self, place: int) -> Expr:
        """Return the name of a weighted density."""
        return self.function("g", self.index(place))

    def letter(self, name: str) -> Symbol:
        """Return a symbol that the user has not taken."""
        while name in self.taken:
            name = name.upper() if name.islower() and name.upper() not in self.taken else f"{name}_0"
        return Symbol(name)

    def decision(self, place: int | None) -> Any:
        """Return a cell that names a decision."""
        if place is None or place == len(self.setting.labels):
            return "no class" if place is None else "reject"
        return f"class {self.index(place)}" if self.numbered else Label(self.setting.labels[place])


def abridged(count: int, row: Callable[[int], list[Any]], most: int = MAX_ROWS) -> list[list[Any]]:
    """Return so many rows of a table, or the first and the last few."""
    if count <= most:
        return [row(k) for k in range(count)]
    first = [row(k) for k in range(most - 4)]
    return [
        *first,
        [f"({count - most + 2} more)", *[""] * (len(first[0]) - 1)],
        row(count - 2),
        row(count - 1),
    ]


def listed(cells: Sequence[Any], last: str = " and ") -> list[Any]:
    """Return cells with commas between them, and a word before the last."""
    parts = [part for cell in cells for part in (", ", cell)][1:]
    return [*parts[:-2], last, parts[-1]] if len(cells) > 1 else parts


def joined_logs(expr: Expr) -> Expr:
    """Write a sum such as log(3) - log(7) with one logarithm."""
    pairs = [term.as_coeff_Mul() for term in sympy.Add.make_args(expr) if term.is_number]
    logs = [(n, part) for n, part in pairs if isinstance(part, sympy.log) and n.is_Integer and abs(n) <= 20]
    inside = sympy.Mul(*(part.args[0] ** n for n, part in logs))
    if len(logs) < 2 or height(inside) > 10**6:
        return expr
    return (
        expr
        - sum(n * part for n, part in logs)
        + (-sympy.log(1 / inside) if sympy.numer(inside) == 1 else sympy.log(inside))
    )


def is_closed(expr: Expr, most: int = 160) -> bool:
    """Whether an expression is a closed form that is short enough to tell a reader something."""
    if expr.has(sympy.CRootOf) or any(not isinstance(atom, Literal) for atom in expr.atoms(Constant)):
        return False
    return sympy.count_ops(expr) <= most


def valued(
    name: Any, exact: Expr, form: Expr | None = None, where: Any = None, digits: int = DIGITS
) -> Formula:
    """Return name = exact ≈ decimal, with ``form`` in place of ``exact`` if given, unless it says nothing."""
    form = exact if form is None else form
    chain = ["=", form] if is_closed(form) or not exact.is_number else []
    if exact.is_number and not (exact.is_Rational and exact.q <= 2 and form == exact):
        typed = exact.is_Rational and exact.q <= 10**DIGITS and 10**DIGITS % exact.q == 0
        chain += ["=", as_decimal(exact)] if typed else ["≈", sympy.N(exact, digits)]
    return Formula(name, *chain, where=where)


def brief(number: Expr) -> Expr:
    """Return a number for a table: as it is if that is short, and else as a decimal."""
    return (
        number
        if not number.is_number or (is_closed(number, 4) and len(plain(number)) < 10)
        else number.evalf(6)
    )


def glossary(formulas: Sequence[Expr]) -> Iterator[Block]:
    """Yield a sentence on the distribution functions that occur."""
    kinds = {type(part) for formula in formulas for part in formula.atoms(Function)}
    if meanings := [meaning for kind, meaning in _GLOSSARY.items() if kind in kinds]:
        yield ["Here ", *listed(meanings, ", and "), "."]
    if any(formula.has(Area) for formula in formulas):
        yield (
            "Where a density has no distribution function in closed form, its integral is found by "
            "quadrature."
        )
