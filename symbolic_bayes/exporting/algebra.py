"""Exact definitions for Maple and Mathematica."""

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple, Self

import sympy
from sympy import Basic, Expr, Rational, S, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean
from sympy.printing.precedence import PRECEDENCE

from .._documents.printers import RelationPrinter, one_line
from .._exact.constants import HeldRational, NumericIntegral, Root
from .._exact.functions import FUNCTIONS, SpecialFunction, entry_of
from .._exact.prints_as import unguarded
from .._numerics import fmpq
from ..errors import InvalidInput
from .scores import Definition, MeanOfShifts, SumOfSquares

DIGITS = 15  # of a constant that has no formula
LONGEST_SORTED = 100  # terms of a sum
ROOT_DIGITS = 30  # of the number that tells Mathematica which root is meant
LONGEST_INLINE = 70  # characters of the branches of a piecewise function on one line


def _decimal(text: str) -> str:
    """Respell a decimal, since Mathematica reads the e of 1e-5 as a symbol."""
    digits, _, exponent = text.partition("e")
    return f"({digits}*10^({int(exponent)}))" if exponent else digits


def _multiple(factor: float | fmpq, text: str) -> str:
    return text if factor == 1 else f"({_decimal(str(factor))})*{text}"


class Spelling(NamedTuple):
    """A name or a template, if a system has a form for a function, and any definition it needs."""

    word: str
    definition: str | None


class System(RelationPrinter):
    """Writes definitions. A subclass gives its templates, and its spelling of each function."""

    printmethod = "_algebra"
    templates: ClassVar[dict[str, str]]

    def __init__(self, names: Mapping[Symbol, str]) -> None:
        super().__init__({"full_prec": False, "order": "none"})  # sorting takes most of the time
        self.names = dict(names)
        self.needed: set[str] = set()  # definitions of the functions printed so far
        self._texts: dict[Basic, str] = {}  # a boundary recurs in most definitions

    @staticmethod
    def spelling(entry: SpecialFunction) -> Spelling:
        """Return this system's part of a function's entry."""
        raise NotImplementedError

    @classmethod
    def is_free(cls, name: str) -> bool:
        """Whether a variable or a parameter may have this name."""
        numbered = r"(score|kernel|density|square|log_?[gG])\d+|unknown\d*"
        camel_or_snake = r"(log_?[gG]|g)_?[mM]ax|top_?[sS]core|bayes_?[eE]rror"
        return not re.fullmatch(
            f"{numbered}|{camel_or_snake}|classify|boundaries|winners|risk", name
        )

    def text(self, definitions: Sequence[Definition], notes: Sequence[str]) -> str:
        """Return the whole file."""
        body = "\n".join(map(self.definition, definitions))
        return "\n".join([*map(self.comment, notes), "", *sorted(self.needed), body, ""])

    def comment(self, text: str) -> str:
        return self.form("comment", text)

    def definition(self, definition: Definition) -> str:
        name, arguments, value = definition
        names = [self.names[symbol] for symbol in arguments]
        if isinstance(value, MeanOfShifts):
            text = self._mean(value, names)
        elif isinstance(value, SumOfSquares):
            text = self._squares(value, names)
        else:
            text = self._print(unguarded(value))
        if not arguments:
            return self.form("constant", self.spelt(name), text)
        head = ", ".join(self.form("argument", x) for x in names)
        return self.form("function", self.spelt(name), head, text)

    def _mean(self, shifts: MeanOfShifts, names: Sequence[str]) -> str:
        def moved(name: str, centre: Rational) -> str:
            return f"{name} - {centre}" if centre >= 0 else f"{name} + {-centre}"

        points = (", ".join(map(moved, names, centre)) for centre in shifts.centres)
        calls = " +\n    ".join(self.form("call", shifts.function, point) for point in points)
        return f"(\n    {calls})/{len(shifts.centres)}"

    def _squares(self, squares: SumOfSquares, names: Sequence[str]) -> str:
        forms = (
            " + ".join(_multiple(w, name) for w, name in zip(row, names) if w)
            for row in squares.rows
        )
        terms = (_multiple(w, f"({form})^2") for w, form in zip(squares.weights, forms))
        return " +".join(f"\n    {term}" for term in terms)

    def spelt(self, name: str) -> str:
        return name

    def form(self, template: str, *parts: str | Basic) -> str:
        return self.templates[template].format(
            *(p if isinstance(p, str) else self._print(p) for p in parts)
        )

    def _print(self, expr: Basic, **settings: object) -> str:
        if expr not in self._texts:
            self._texts[expr] = super()._print(expr, **settings)
        return self._texts[expr]

    def _print_Symbol(self, symbol: Symbol) -> str:
        return self.names[symbol]

    _print_Dummy = _print_Symbol

    def _print_Function(self, expr: Expr) -> str:
        if isinstance(expr, AppliedUndef):  # an earlier definition
            return self.form("call", self.spelt(expr.name), self.stringify(expr.args, ", "))
        entry = entry_of(expr)
        if entry and self.spelling(entry).word:
            is_reversed = isinstance(expr, sympy.LambertW)  # both systems put the branch first
            return self._call(entry, expr.args[::-1] if is_reversed else expr.args)
        if entry and entry.rewrite:
            return f"({self._print(entry.rewrite(*expr.args))})"
        raise InvalidInput(
            f"{type(self).__name__} has no form for {one_line(expr):.80}; try another language"
        )

    def _call(self, entry: SpecialFunction, arguments: Sequence[Basic]) -> str:
        word, definition = self.spelling(entry)
        if definition:
            self.needed.add(definition)
        parts = list(map(self._print, arguments))
        return word.format(*parts) if "{" in word else self.form("call", word, ", ".join(parts))

    def _print_Maximum(self, expr: Expr) -> str:
        return self._call(FUNCTIONS[sympy.Max], expr.args)

    def _print_OwenT(self, expr: Expr) -> str:
        h, *ends = expr.args
        if len(ends) == 1:
            return self._print_Function(expr)
        return f"({self._print(expr.func(h, ends[1]) - expr.func(h, ends[0]))})"

    _print_Max = _print_Min = _print_Heaviside = _print_Function

    def _as_ordered_terms(self, expr: Expr, order: str | None = None) -> list[Expr]:
        """SymPy is slow to sort, and evaluates the constants to do so. They go last in any case."""
        numbers, terms = sympy.sift(expr.args, lambda term: term.is_number, binary=True)
        if 1 < len(terms) <= LONGEST_SORTED:
            terms = sympy.Add(*terms, evaluate=False).as_ordered_terms()
        if len(terms) == len(numbers) == 1 and terms[0].could_extract_minus_sign():
            return numbers + terms  # as in 1 - q
        return terms + numbers

    def _print_Pow(self, expr: Expr, rational: bool = False) -> str:
        if abs(expr.exp) == S.Half:
            root = self.form("sqrt", expr.base)
            return root if expr.exp > 0 else f"1/{root}"
        base, exponent = (
            self.parenthesize(part, PRECEDENCE["Pow"], strict=False) for part in expr.args
        )
        return f"1/{base}" if expr.exp == -1 else f"{base}^{exponent}"

    def _print_HeldRational(self, number: HeldRational) -> str:
        text = self._print(number.value)
        return text if number.value.q == 1 else f"({text})"

    def _print_Constant(self, number: Expr) -> str:
        return self._print(number.evalf(DIGITS))

    def _print_Float(self, number: sympy.Float) -> str:
        return _decimal(super()._print_Float(number))

    def _named(self, constant: Basic) -> str:
        return self.form(type(constant).__name__)

    _print_Pi = _print_Exp1 = _print_EulerGamma = _print_Infinity = _print_NaN = _named
    _print_BooleanTrue = _print_BooleanFalse = _named

    def _print_NegativeInfinity(self, _: Expr) -> str:
        return "-" + self.form("Infinity")

    def _print_Tuple(self, items: sympy.Tuple) -> str:
        return self.form("list", ", ".join(map(self._print, items)))

    def _logic(self, condition: Boolean) -> str:
        parts = sorted(map(self._print, condition.args), key=lambda text: (len(text), text))
        return self.form("call", type(condition).__name__, ", ".join(parts))

    _print_And = _print_Or = _print_Not = _logic

    def _print_ITE(self, condition: Boolean) -> str:
        return self._print(condition.to_nnf())

    def _print_Piecewise(self, expr: sympy.Piecewise) -> str:
        pairs = list(expr.args)
        last = pairs.pop()[0] if pairs[-1][1] is S.true else S.NaN
        if not pairs:
            return self._print(last)
        branches = [self.form("branch", value, condition) for value, condition in pairs]
        gap = "\n    " if sum(map(len, branches)) > LONGEST_INLINE else ""
        return self.form(
            "piecewise", gap + f",{gap or ' '}".join(branches), (gap or " ") + self._print(last)
        )

    _print_ByCase = _print_Piecewise

    def _with_names(self, names: Mapping[Symbol, str]) -> Self:
        """Return a printer that also knows some bound variables."""
        inner = type(self)({**self.names, **names})
        inner.needed = self.needed
        return inner

    def _in_slot(self, expr: Expr, variable: Symbol) -> str:
        """Print the equation of a root, in the system's own name for the unknown."""
        return self._with_names({variable: self.form("slot")})._print(unguarded(expr))

    def _print_Root(self, root: Root) -> str:
        equation, variable, low, high = root.parts
        text = self._in_slot(equation, variable)
        return self.form("Root", text, low, high, root.evalf(ROOT_DIGITS))

    def _print_ComplexRootOf(self, root: sympy.CRootOf) -> str:
        polynomial = self._in_slot(root.expr, root.poly.gen)
        return self.form("algebraic", polynomial, str(root.index + 1))

    def _print_NumericIntegral(self, area: NumericIntegral) -> str:
        return self._print(area.doit())

    def _print_Integral(self, integral: sympy.Integral | sympy.Sum) -> str:
        """The names are new to any integral around this one, and are not bound in their limits."""
        names = (f"unknown{k or ''}" for k in itertools.count())
        unused = (name for name in names if name not in self.names.values())
        bound = [(limit[0], name) for limit, name in zip(integral.limits, unused)]
        text = self._with_names(dict(reversed(bound)))._print(unguarded(integral.function))
        for k, (_, *ends) in enumerate(integral.limits):
            outer = self._with_names(dict(reversed(bound[k + 1 :])))
            text = outer.form(type(integral).__name__, text, bound[k][1], *ends)
        return text

    _print_Sum = _print_Integral
