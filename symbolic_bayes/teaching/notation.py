"""The names in a derivation, and the pieces that all derivations of a problem share."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import sympy
from sympy import Expr, Function, Symbol

from .._documents import Cell, Formula, Label, Table, abridged, short
from .._documents.classes import described
from .._documents.model import parts_of
from .._documents.rounding import has_unknowns
from .._exact.constants import as_decimal
from .._exact.logarithms import with_short_logarithms
from .._exact.quantities import to_expr
from .._exact.tidying import length
from .._numerics.caching import cached_property
from .._solvers.spec import ProblemSpec
from .lesson import Step
from .letters import Alphabet, stem_of

if TYPE_CHECKING:
    import numpy as np

    from ..distributions.multivariate.normal import MultivariateNormal

ERROR = Symbol("P_e")
MAX_ROWS, MAX_COLUMNS = 12, 8
DIGITS = 8
ROUNDING = 1e-14  # what doubles leave of an exact 0
REJECTION = "rej"  # the subscript of the decision to reject


def _number_in(symbol: Symbol) -> int | None:
    """Return the 1 of mu_1 or of mu1."""
    found = re.fullmatch(r"[^\W\d_]+_?(\d+)", symbol.name)
    return int(found[1]) if found else None


class Notation:
    """Names for a spec, none of which is one of the user's.

    Classes keep labels that are whole numbers as their subscripts. They count from 1 if they
    have other labels, or if their own parameters do, as mu_1 and mu_2.
    """

    def __init__(self, spec: ProblemSpec) -> None:
        self.spec, self.has_costs = spec, not spec.costs.is_plain
        self.numbered = all(type(label) is int and label >= 0 for label in spec.labels)
        self._counts_from_one = not self.numbered or self._has_subscripts_from_one()
        symbols = [s for s in (*spec.variables, *spec.free_symbols) if not self._is_a_prior(s)]
        symbols = [symbol for symbol in symbols if not self._is_a_moment(symbol)]
        self.alphabet = Alphabet(symbol.name for symbol in symbols)
        self.i = self.letter("i")
        count = len(spec.variables)
        is_short = count == 1 or (count == 2 and len(str(spec.variables)) <= 12)
        self.point = spec.variables if is_short else (self.letter("X"),)

    def _has_subscripts_from_one(self) -> bool:
        spec = self.spec
        if not spec.free_symbols or spec.labels != tuple(range(len(spec.labels))):
            return False
        pairs = zip(spec.classes, spec.priors)
        own = [law.free_symbols | to_expr(prior).free_symbols for law, prior in pairs]
        gaps = {
            number - index
            for index, symbols in enumerate(own)
            for symbol in symbols
            if (number := _number_in(symbol)) is not None and sum(symbol in o for o in own) == 1
        }
        return gaps == {1}

    def _is_a_prior(self, symbol: Symbol) -> bool:
        """Whether a symbol q or q_1 means what the derivation's own q_i does."""
        spec = self.spec
        if stem_of(symbol.name) != "q":
            return False
        indices = [index for index, prior in enumerate(spec.priors) if to_expr(prior) == symbol]
        return any(_number_in(symbol) in (None, self.subscript(index)) for index in indices)

    def _is_a_moment(self, symbol: Symbol) -> bool:
        """Whether a matrix symbol, such as mu0, is the mean or covariance that it is named."""
        if not isinstance(symbol, sympy.MatrixSymbol) or symbol in self.spec.variables:
            return False
        from ..distributions.vectors.normal import NormalInMatrices

        return any(
            symbol == {"mu": law.mean, "Sigma": law.covariance}.get(stem_of(symbol.name))
            and _number_in(symbol) in (None, self.subscript(index))
            for index, law in enumerate(self.spec.classes)
            if isinstance(law, NormalInMatrices)
        )

    @cached_property
    def decimals(self) -> bool:
        """Whether the problem is given in decimals. Equal priors do not count."""
        spec, costs = self.spec, self.spec.costs
        numbers = [cost for row in costs.loss or () for cost in row]
        if costs.reject is not None:
            numbers.append(costs.reject)
        if len(priors := set(map(to_expr, spec.priors[:MAX_ROWS]))) > 1:
            numbers += priors
        cells = [as_decimal(number) for number in numbers if number.is_Rational]
        cells += [described(law, 10**4) for law in spec.classes[:MAX_ROWS]]
        return any(isinstance(part, sympy.Float) for part in parts_of(cells))

    def styled(self, steps: Iterable[Step]) -> list[Step]:
        """Return steps that show decimals if the problem does."""
        return [replace(step, decimals=self.decimals) for step in steps]

    @cached_property
    def normals(self) -> "list[MultivariateNormal]":
        """The classes, if all are normal in several dimensions, and else none."""
        if self.spec.is_on_line:
            return []
        from ..distributions.multivariate.normal import MultivariateNormal

        laws = [law for law in self.spec.classes if isinstance(law, MultivariateNormal)]
        return laws if len(laws) == len(self.spec.classes) else []

    def subscript(self, index: int) -> object:
        """Return the subscript under which a decision is shown."""
        if index == len(self.spec.labels):
            return REJECTION
        return index + 1 if self._counts_from_one else self.spec.labels[index]

    def numbering(self, smaller: ProblemSpec) -> ProblemSpec:
        """Return a reduced form of the spec, with its classes numbered as they are here."""
        if not self.numbered:
            return smaller
        return replace(smaller, labels=tuple(map(self.subscript, range(len(smaller.labels)))))

    def letter(self, usual: str, subscript: object = None) -> Symbol:
        """Return the symbol for what is usually called by a letter of ``letters.STAND_INS``."""
        return self.alphabet.symbol(usual, subscript)

    def function(self, usual: str, subscript: object = None) -> Expr:
        """Return a function of the point, such as g_max(x)."""
        return Function(self.alphabet.name(usual, subscript))(*self.point)

    def g(self, index: int) -> Expr:
        """Return the name of a weighted density."""
        return self.function("g", self.subscript(index))

    def f(self, index: int) -> Expr:
        """Return the name of a density."""
        return self.function("f", self.subscript(index))

    @cached_property
    def boundary_stem(self) -> str:
        """The letter of the boundaries x₁, x₂, ...: the variable's own, unless that is taken."""
        name = self.spec.variables[0].name
        stem = name if name.isalpha() and name.isascii() else "x"
        symbols = (*self.spec.variables, *self.spec.free_symbols)
        numbered = {stem_of(symbol.name) for symbol in symbols if _number_in(symbol) is not None}
        return next(letter for letter in (stem, "x", "y", "s", "xi") if letter not in numbered)

    def boundary(self, number: int) -> Symbol:
        """Return the name of a boundary, counted from 1."""
        return Symbol(f"{self.boundary_stem}_{number}")

    def decision(self, index: int | None) -> Cell:
        """Return a cell that names a decision."""
        if index is None:
            return "no class"
        if index == len(self.spec.labels):
            return "reject"
        return f"class {self.subscript(index)}" if self.numbered else Label(self.spec.labels[index])

    def heading(self, index: int) -> str:
        """Return a decision's name for a title, which holds no text of the user's."""
        return "reject" if index == len(self.spec.labels) else f"class {self.subscript(index)}"


def confusion_table(confusion: sympy.MatrixBase, names: Notation) -> Table:
    """Return the table of the probability of each decision, with a row for each true class."""
    decisions = list(map(names.decision, range(len(names.spec.decisions))))
    return by_truth(decisions, (map(brief, row) for row in confusion.tolist()))


def by_truth(decisions: Sequence[Cell], rows: Iterable[Iterable[Cell]]) -> Table:
    """Return a table with a row for each true class, and a column for each decision."""
    header = ["truth", *(["decide ", name] for name in decisions)]
    return Table(header, [[name, *row] for name, row in zip(decisions, rows)])


def data_table(
    names: Sequence[object], values: "np.ndarray", label: Callable[[int], object] | None = None
) -> Table:
    """Return the first and last rows of some data, with the ``label`` of each if there is one."""
    more = ["..."] if len(names) > MAX_COLUMNS else []

    def number(value: float) -> str:
        as_typed = f"{value:.12g}"
        return as_typed if float(as_typed) == value else f"{value:.6g}"

    def row(k: int) -> list[Cell]:
        numbers = map(number, values[k, :MAX_COLUMNS])
        return [*numbers, *more, *([Label(label(k))] if label else [])]

    header = [*map(Label, names[:MAX_COLUMNS]), *more, *(["class"] if label else [])]
    return Table(header, abridged(len(values), row))


def integral(integrand: Expr, x: Symbol, low: Expr, high: Expr, discrete: bool) -> Expr:
    """Return an integral between two ends, or a sum over the whole numbers low <= x < high."""
    if not discrete:
        return sympy.Integral(integrand, (x, low, high))
    return integrand.subs(x, low) if high - low == 1 else sympy.Sum(integrand, (x, low, high - 1))


def upright(expr: Expr) -> Expr:
    """Take a minus sign into the logarithm of a ratio: −3/log(2/5) becomes 3/log(5/2)."""

    def turned(product: Expr) -> Expr:
        for factor in product.args:
            base, power = factor.as_base_exp()
            if isinstance(base, sympy.log) and abs(power) == 1 and sympy.denom(base.args[0]) != 1:
                return -product / factor * sympy.log(1 / base.args[0]) ** power
        return product

    return expr.replace(lambda part: part.is_Mul and part.args[0].is_negative, turned)


def by_degree(expr: Expr, variables: tuple[Symbol, ...]) -> list[Expr]:
    """Return the terms of a sum: polynomial ones from the highest degree, and the constant last."""
    constant, rest = expr.as_independent(*variables, as_Add=True)

    def degree(term: Expr) -> int:
        shape = term.as_independent(*variables, as_Add=False)[1]
        return sympy.total_degree(shape, *variables) if shape.is_polynomial(*variables) else 0

    terms = sorted(rest.as_ordered_terms(), key=degree, reverse=True)
    return [with_short_logarithms(term) for term in (*terms, constant)]


def is_closed(expr: Expr, most: int = 160) -> bool:
    """Whether an expression is a closed form that is short enough to tell a reader something."""
    if expr.has(sympy.CRootOf) or has_unknowns(expr):
        return False
    return length(expr) <= most


def valued(
    name: Expr,
    exact: Expr,
    form: Expr | None = None,
    where: Cell | None = None,
    by: Sequence[object] = (),
) -> Formula:
    """Return name = exact ≈ decimal, less what says nothing.

    ``form`` stands in place of ``exact`` if it is given. ``by`` is a chain to put after the name.
    """
    form = exact if form is None else form
    chain = ["=", form] if is_closed(form) or not exact.is_number else []
    is_plain = exact.is_Rational and exact.q <= 2 and form == exact
    if exact.is_number and not exact.is_infinite and not is_plain:
        ends = exact.is_Rational and 10**DIGITS % exact.q == 0
        chain += ["=", as_decimal(exact)] if ends else ["≈", sympy.N(exact, DIGITS)]
    return Formula(name, *by, *chain, where=where)


def decimal(number: float, digits: int = 6) -> Expr:
    """Return a double as it is shown, and what rounding has left of 0 as 0."""
    return sympy.Float(number, digits) if abs(number) > ROUNDING else sympy.S.Zero


def brief(number: Expr) -> Expr:
    """Return a number for a table: as it is if that is short, and else to six digits."""
    return short(number, 6)
