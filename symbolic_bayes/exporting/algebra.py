"""Exact definitions for Maple and Mathematica."""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

import sympy
from sympy import Basic, Expr, Rational, S, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from .._documents.printers import one_line
from .._exact.constants import HeldRational, NumericIntegral, Root
from .._exact.functions import FUNCTIONS
from .._exact.owen import OwenT
from .._exact.prints_as import unguarded
from .._exact.special import BetaI, GammaP, GammaQ, Phi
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


class System(StrPrinter):
    """Writes definitions. A subclass gives its templates, and its spelling of each function."""

    printmethod = "_algebra"
    templates: ClassVar[dict[str, str]]
    spellings: ClassVar[dict[type, str]]  # a name, or a template with a field for each argument
    lacking: ClassVar[dict[type, str]]  # a definition of each function that the system lacks

    def __init__(self, names: Mapping[Symbol, str]) -> None:
        super().__init__({"full_prec": False, "order": "none"})  # sorting takes most of the time
        self.names = dict(names)
        self.used: set[type] = set()  # the functions printed so far
        self._texts: dict[Basic, str] = {}  # a boundary recurs in most definitions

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
        lacking = (text for kind, text in self.lacking.items() if kind in self.used)
        return "\n".join([*map(self.comment, notes), "", *lacking, body, ""])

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
            " + ".join(f"({_decimal(repr(w))})*{name}" for w, name in zip(row, names) if w)
            for row in squares.rows
        )
        return " +".join(f"\n    ({form})^2" for form in forms)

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
        kind = next((kind for kind in type(expr).__mro__ if kind in FUNCTIONS), None)
        if kind in self.spellings:
            is_reversed = isinstance(expr, sympy.LambertW)  # both systems put the branch first
            return self._call(kind, expr.args[::-1] if is_reversed else expr.args)
        if kind is not None and (rewrite := FUNCTIONS[kind].rewrite):
            return f"({self._print(rewrite(*expr.args))})"
        raise InvalidInput(
            f"{type(self).__name__} has no form for {one_line(expr):.80}; try another language"
        )

    def _call(self, kind: type, arguments: Sequence[Basic]) -> str:
        self.used.add(kind)
        word, parts = self.spellings[kind], list(map(self._print, arguments))
        return word.format(*parts) if "{" in word else self.form("call", word, ", ".join(parts))

    def _print_Maximum(self, expr: Expr) -> str:
        return self._call(sympy.Max, expr.args)

    def _print_OwenT(self, expr: Expr) -> str:
        h, *ends = expr.args
        if len(ends) == 1:
            return self._print_Function(expr)
        return f"({self._print(expr.func(h, ends[1]) - expr.func(h, ends[0]))})"

    _print_Max = _print_Min = _print_Heaviside = _print_Function

    def _as_ordered_terms(self, expr: Expr, order: str | None = None) -> list[Expr]:
        is_sorted = len(expr.args) <= LONGEST_SORTED and not expr.is_number
        return expr.as_ordered_terms() if is_sorted else list(expr.args)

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

    def _print_Relational(self, relation: sympy.Rel) -> str:
        mark = self.templates.get(relation.rel_op, relation.rel_op)
        return f"{self._print(relation.lhs)} {mark} {self._print(relation.rhs)}"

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
        inner.used = self.used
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
        bound = {limit[0]: f"unknown{k or ''}" for k, limit in enumerate(integral.limits)}
        inner = self._with_names(bound)
        text = inner._print(unguarded(integral.function))
        for limit in integral.limits:
            text = inner.form(type(integral).__name__, text, *limit)
        return text

    _print_Sum = _print_Integral


class Maple(System):
    """For Maple's ``read``."""

    templates = {
        "comment": "# {}",
        "constant": "{} := {}:",
        "function": "{} := ({}) -> {}:",
        "argument": "{}",
        "call": "{}({})",
        "list": "[{}]",
        "piecewise": "piecewise({},{})",
        "branch": "{1}, {0}",
        "sqrt": "sqrt({})",
        "slot": "_Z",
        "Root": "RootOf({}, {} .. {})",
        "Integral": "Int({}, {} = {} .. {})",
        "Sum": "Sum({}, {} = {} .. {})",
        "==": "=",
        "!=": "<>",
        "BooleanTrue": "true",
        "BooleanFalse": "false",
        "Pi": "Pi",
        "Exp1": "exp(1)",
        "EulerGamma": "gamma",
        "Infinity": "infinity",
        "NaN": "undefined",
    }
    spellings = {kind: entry.maple for kind, entry in FUNCTIONS.items() if entry.maple}
    lacking = {
        Phi: "Phi := (z) -> erfc(-z/sqrt(2))/2:",
        GammaQ: "GammaQ := (a, z) -> GAMMA(a, z)/GAMMA(a):",
        GammaP: "GammaP := (a, z) -> z^a*exp(-z)*hypergeom([1], [a + 1], z)/GAMMA(a + 1):",
        OwenT: "OwenT := (h, a) -> "
        "Int(exp(-h^2*(1 + unknown^2)/2)/(1 + unknown^2), unknown = 0 .. a)/(2*Pi):",
        BetaI: "BetaI := (a, b, z) -> z^a*hypergeom([a, 1 - b], [a + 1], z)/(a*Beta(a, b)):",
    }
    _KEYWORDS = (
        "and assuming break by catch description do done elif else end error export fi finally for "
        "from global if implies in intersect local minus mod module next not od option options or "
        "proc quit read return save stop subset then to try union until use uses while xor I D Pi "
        "gamma Catalan FAIL Digits args nargs And Or Not hypergeom"
    )

    @classmethod
    def is_free(cls, name: str) -> bool:
        spelt = " ".join([cls._KEYWORDS, *cls.templates.values(), *cls.spellings.values()])
        legal = re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)
        return bool(legal) and name not in re.findall(r"\w+", spelt) and super().is_free(name)

    def _print_ComplexRootOf(self, root: sympy.CRootOf) -> str:
        """Maple numbers roots in another order, so this one is named by an isolating interval."""
        low, high = root.poly.intervals()[root.index][0]
        return self.form("Root", self._in_slot(root.expr, root.poly.gen), low, high)


class Mathematica(System):
    """For Mathematica's ``Get``."""

    templates = {
        "comment": "(* {} *)",
        "constant": "{} = {};",
        "function": "{}[{}] := {};",
        "argument": "{}_",
        "call": "{}[{}]",
        "list": "{{{}}}",
        "piecewise": "Piecewise[{{{}}},{}]",
        "branch": "{{{}, {}}}",
        "sqrt": "Sqrt[{}]",
        "slot": "#1",
        "Root": "Root[{{({0}) &, {3}}}]",
        "algebraic": "Root[({}) &, {}]",
        "Integral": "Integrate[{}, {{{}, {}, {}}}]",
        "Sum": "Sum[{}, {{{}, {}, {}}}]",
        **{"BooleanTrue": "True", "BooleanFalse": "False", "NaN": "Indeterminate"},
        **{"Pi": "Pi", "Exp1": "E", "EulerGamma": "EulerGamma", "Infinity": "Infinity"},
    }
    spellings = {kind: entry.mathematica for kind, entry in FUNCTIONS.items() if entry.mathematica}
    lacking = {Phi: "Phi[z_] := Erfc[-z/Sqrt[2]]/2;"}

    @classmethod
    def is_free(cls, name: str) -> bool:
        """Every name of Mathematica's own begins with a capital, and ``_`` makes a pattern."""
        return bool(re.fullmatch(r"[a-z][A-Za-z0-9]*", name)) and super().is_free(name)

    def comment(self, text: str) -> str:
        return super().comment(text.replace("(*", "( *").replace("*)", "* )"))

    def spelt(self, name: str) -> str:
        return re.sub(r"_(.)", lambda found: found[1].upper(), name)


SYSTEMS: dict[str, type[System]] = {"maple": Maple, "mathematica": Mathematica}
