"""The letters of a derivation, and the pieces that all derivations of a problem share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import sympy
from sympy import Expr, Function, S, Symbol

from .._documents import Block, Formula, Label, Table, abridged, listed, plain
from .._exact.forms import height
from .._exact.nodes import Constant, Literal, NumericIntegral, as_decimal
from .._exact.special import BetaI, GammaP, GammaQ, Phi, PhiInverse
from .._solvers.spec import ProblemSpec

ERROR, RISK = Symbol("P_e"), Symbol("R")
MAX_ROWS, MAX_COLUMNS = 12, 8
DIGITS = 8
_GLOSSARY = {
    Phi: "Φ is the standard normal distribution function",
    PhiInverse: "Φ⁻¹ is the standard normal quantile function",
    GammaP: "P (GammaP) is the regularised lower incomplete gamma function",
    GammaQ: "Q (GammaQ) is the regularised upper incomplete gamma function",
    BetaI: "I (BetaI) is the regularised incomplete beta function",
}


class Notation:
    """Names for a spec. Classes keep labels such as 0 and 1 as their indices, and else count from 1."""

    def __init__(self, spec: ProblemSpec) -> None:
        self.spec = spec
        self.numbered = all(type(label) is int and label >= 0 for label in spec.labels)
        self.has_costs = not spec.costs.is_plain
        many = len(spec.variables) > (2 if len(str(spec.variables)) <= 12 else 1)
        self.point = (Symbol("x"),) if many else spec.variables
        self.taken = {symbol.name for symbol in (*spec.variables, *spec.free_symbols)}

    def index(self, place: int) -> Any:
        """Return the index of a decision."""
        if place == len(self.spec.labels):
            return "reject"
        return self.spec.labels[place] if self.numbered else place + 1

    def function(self, letter: str, index: Any = None) -> Expr:
        """Return a function of the point, such as g_max(x)."""
        return Function(letter if index is None else f"{letter}_{index}")(*self.point)

    def g(self, place: int) -> Expr:
        """Return the name of a weighted density."""
        return self.function("g", self.index(place))

    def f(self, place: int) -> Expr:
        """Return the name of a density."""
        return self.function("f", self.index(place))

    def letter(self, name: str) -> Symbol:
        """Return a symbol that the user has not taken."""
        while name in self.taken:
            name = (
                name.upper() if name.islower() and name.upper() not in self.taken else f"{name}_0"
            )
        return Symbol(name)

    def decision(self, place: int | None) -> Any:
        """Return a cell that names a decision."""
        if place is None or place == len(self.spec.labels):
            return "no class" if place is None else "reject"
        return f"class {self.index(place)}" if self.numbered else Label(self.spec.labels[place])


def by_truth(decisions: Sequence[Any], rows: Iterable[Iterable[Any]]) -> Table:
    """Return a table with a row for each true class, and a column for each decision."""
    header = ["truth", *(["decide ", name] for name in decisions)]
    return Table(header, [[name, *row] for name, row in zip(decisions, rows)])


def data_table(
    names: Sequence[Any], values: Any, label: Callable[[int], Any] | None = None
) -> Table:
    """Return the first and the last rows of some data, with the ``label`` of each if there is one."""
    more = ["..."] * (len(names) > MAX_COLUMNS)

    def row(k: int) -> list[Any]:
        numbers = (f"{x:.{12 if float(f'{x:.12g}') == x else 6}g}" for x in values[k, :MAX_COLUMNS])
        return [*numbers, *more, *([Label(label(k))] if label else [])]

    header = [*map(Label, names[:MAX_COLUMNS]), *more, *["class"] * bool(label)]
    return Table(header, abridged(len(values), row))


def stretch(x: Symbol, low: Expr, high: Expr, signs: Sequence[str] = (" < ", " < ")) -> list[Any]:
    """Return a cell for the points between two ends."""
    if low == high:
        return [x, " = ", low]
    if high is S.Infinity:
        return (
            ["all ", x]
            if low is S.NegativeInfinity
            else [x, " > " if "<" in signs[0] else " ≥ ", low]
        )
    return [*([] if low is S.NegativeInfinity else [low, signs[0]]), x, signs[1], high]


def integral(integrand: Expr, x: Symbol, low: Expr, high: Expr, discrete: bool) -> Expr:
    """Return an integral between two ends, or a sum over the whole numbers from low to just below high."""
    if not discrete:
        return sympy.Integral(integrand, (x, low, high))
    return integrand.subs(x, low) if high - low == 1 else sympy.Sum(integrand, (x, low, high - 1))


def joined_logs(expr: Expr) -> Expr:
    """Write a sum such as log(3) - log(7) with one logarithm."""
    pairs = [term.as_coeff_Mul() for term in sympy.Add.make_args(expr) if term.is_number]
    logs = [
        (n, part)
        for n, part in pairs
        if isinstance(part, sympy.log) and n.is_Integer and abs(n) <= 20
    ]
    inside = sympy.Mul(*(part.args[0] ** n for n, part in logs))
    if len(logs) < 2 or height(inside) > 10**6:
        return expr
    joined = -sympy.log(1 / inside) if sympy.numer(inside) == 1 else sympy.log(inside)
    return expr - sum(n * part for n, part in logs) + joined


def by_degree(expr: Expr, variables: tuple[Symbol, ...]) -> list[Expr]:
    """Return the terms of a sum: polynomial ones from the highest degree, and the constant last."""
    constant, rest = expr.as_independent(*variables, as_Add=True)

    def degree(term: Expr) -> int:
        shape = term.as_independent(*variables, as_Add=False)[1]
        return sympy.total_degree(shape, *variables) if shape.is_polynomial(*variables) else 0

    terms = sorted(rest.as_ordered_terms(), key=degree, reverse=True)
    return [
        *(sympy.Mul(*map(joined_logs, t.args)) if t.is_Mul else t for t in terms),
        joined_logs(constant),
    ]


def is_closed(expr: Expr, most: int = 160) -> bool:
    """Whether an expression is a closed form that is short enough to tell a reader something."""
    if expr.has(sympy.CRootOf) or any(
        not isinstance(atom, Literal) for atom in expr.atoms(Constant)
    ):
        return False
    return sympy.count_ops(expr) <= most


def valued(
    name: Any, exact: Expr, form: Expr | None = None, where: Any = None, by: Sequence[Any] = ()
) -> Formula:
    """Return name = exact ≈ decimal, with ``form`` in place of ``exact`` if given, unless it says nothing.

    ``by`` is a chain to put after the name.
    """
    form = exact if form is None else form
    chain = ["=", form] if is_closed(form) or not exact.is_number else []
    if (
        exact.is_number
        and not exact.is_infinite
        and not (exact.is_Rational and exact.q <= 2 and form == exact)
    ):
        ends = exact.is_Rational and 10**DIGITS % exact.q == 0
        chain += ["=", as_decimal(exact)] if ends else ["≈", sympy.N(exact, DIGITS)]
    return Formula(name, *by, *chain, where=where)


def brief(number: Expr) -> Expr:
    """Return a number for a table: as it is if that is short, and else as a decimal."""
    stays = not number.is_number or (is_closed(number, 4) and len(plain(number)) < 10)
    return number if stays else number.evalf(6)


def glossary(formulas: Sequence[Expr], known: Sequence[Expr] = ()) -> Iterator[Block]:
    """Yield a sentence on the distribution functions that occur, other than those in ``known`` formulas."""
    kinds, told = (
        {type(part) for part in sympy.Tuple(*each).atoms(Function)} for each in (formulas, known)
    )
    if meanings := [meaning for kind, meaning in _GLOSSARY.items() if kind in kinds - told]:
        yield ["Here ", *listed(meanings, ", and "), "."]
    if any(formula.has(NumericIntegral) for formula in formulas):
        yield "Where a density has no distribution function in closed form, it is integrated numerically."
