"""Exact definitions for Maple and Mathematica."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import sympy
from sympy import Expr, Function, S, Symbol
from sympy.core.function import AppliedUndef
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from .._documents.printers import one_line
from ..errors import InvalidInput
from .logarithms import unguarded
from .rule import Definition, Shifts

DIGITS = 15  # of a constant that has no formula
LONGEST_SORTED = 100  # terms of a sum
_TRIGONOMETRIC = [
    f"{name}{h}" for name in ("sin", "cos", "tan", "cot", "sec", "csc") for h in ("", "h")
]
# SymPy's name, then Maple's and Mathematica's. Without fields, the arguments follow in SymPy's order.
_FUNCTIONS = {
    **{
        name: (name, name.title())
        for name in [*_TRIGONOMETRIC, "exp", "erf", "erfc", "erfi", "floor"]
    },
    **{f"a{name}": (f"arc{name}", f"Arc{name.title()}") for name in _TRIGONOMETRIC},
    **{f"bessel{kind}": (f"Bessel{kind.upper()}",) * 2 for kind in "ijky"},
    **dict.fromkeys(["Max", "max"], ("max", "Max")),
    "Min": ("min", "Min"),
    "Exp": ("exp", "Exp"),
    "log": ("ln", "Log"),
    "sqrt": ("sqrt", "Sqrt"),
    "Abs": ("abs", "Abs"),
    "sign": ("signum", "Sign"),
    "ceiling": ("ceil", "Ceiling"),
    "atan2": ("arctan", "ArcTan[{1}, {0}]"),
    "sinc": ("piecewise({0} = 0, 1, sin({0})/({0}))", "Sinc"),
    "Heaviside": ("piecewise({0} >= 0, 1, 0)", "UnitStep[{0}]"),
    "factorial": ("factorial", "Factorial"),
    "binomial": ("binomial", "Binomial"),
    "gamma": ("GAMMA", "Gamma"),
    "uppergamma": ("GAMMA", "Gamma"),
    "lowergamma": ("(GAMMA({0}) - GAMMA({0}, {1}))", "Gamma[{0}, 0, {1}]"),
    "loggamma": ("lnGAMMA", "LogGamma"),
    "beta": ("Beta", "Beta"),
    "zeta": ("Zeta", "Zeta"),
    "LambertW": ("LambertW", "ProductLog"),
    "Phi": ("Phi", "Phi"),
    "OwenT": ("OwenT", "OwenT"),
    "GammaP": ("GammaP", "GammaRegularized[{0}, 0, {1}]"),
    "GammaQ": ("GammaQ", "GammaRegularized"),
    "BetaI": ("BetaI", "BetaRegularized[{2}, {0}, {1}]"),
}


class System(StrPrinter):
    """Writes definitions. A subclass gives its templates, and its column of ``_FUNCTIONS``."""

    printmethod = "_algebra"
    column: ClassVar[int]
    templates: ClassVar[dict[str, str]]
    lacking: ClassVar[
        dict[str, str]
    ]  # the definition of each function that the system does not have

    def __init__(self, names: Mapping[Symbol, str]) -> None:
        super().__init__({"full_prec": False})
        self.names = dict(names)

    @classmethod
    def is_free(cls, name: str) -> bool:
        """Whether a variable or a parameter may have this name."""
        ours = r"(score|kernel|density|log_?[gG])\d+|g_?[mM]ax|bayes_?[eE]rror|unknown\d*"
        return not re.fullmatch(f"{ours}|classify|boundaries|winners|risk", name)

    def text(self, definitions: Sequence[Definition], notes: Sequence[str]) -> str:
        """Return the whole file."""
        body = "\n".join(map(self.definition, definitions))
        lacking = (text for name, text in self.lacking.items() if re.search(rf"\b{name}\b", body))
        return "\n".join([*map(self.comment, notes), "", *lacking, body, ""])

    def comment(self, text: str) -> str:
        return self.form("comment", text)

    def definition(self, definition: Definition) -> str:
        name, arguments, value = definition
        names = [self.names[symbol] for symbol in arguments]
        text = (
            self._mean(value, names)
            if isinstance(value, Shifts)
            else self._print(unguarded(S(value)))
        )
        if not arguments:
            return self.form("constant", self.spelt(name), text)
        head = ", ".join(self.form("argument", x) for x in names)
        return self.form("function", self.spelt(name), head, text)

    def _mean(self, shifts: Shifts, names: Sequence[str]) -> str:
        gaps = (
            ", ".join(f"{x} {'+-'[c >= 0]} {abs(c)}" for x, c in zip(names, row))
            for row in shifts.rows
        )
        calls = " +\n    ".join(self.form("call", shifts.function, gap) for gap in gaps)
        return f"(\n    {calls})/{len(shifts.rows)}"

    def spelt(self, name: str) -> str:
        return name

    def form(self, template: str, *parts: Any) -> str:
        return self.templates[template].format(
            *(p if isinstance(p, str) else self._print(p) for p in parts)
        )

    def _print_Symbol(self, symbol: Symbol) -> str:
        return self.names[symbol]

    _print_Dummy = _print_Symbol

    def _print_Function(self, expr: Expr) -> str:
        kinds = (kind.__name__ for kind in type(expr).__mro__)
        word = next((_FUNCTIONS[kind][self.column] for kind in kinds if kind in _FUNCTIONS), None)
        if word is None and not isinstance(expr, AppliedUndef):
            raise InvalidInput(
                f"{type(self).__name__} has no form for {one_line(expr):.80}; try another language"
            )
        parts = list(map(self._print, expr.args[:: -1 if isinstance(expr, sympy.LambertW) else 1]))
        if word and "{" in word:
            return word.format(*parts)
        return self.form("call", word or self.spelt(expr.name), ", ".join(parts))

    def _print_OwenT(self, expr: Expr) -> str:
        h, *ends = expr.args
        if len(ends) == 1:
            return self._print_Function(expr)
        return f"({self._print(expr.func(h, ends[1]) - expr.func(h, ends[0]))})"

    _print_Max = _print_Min = _print_Heaviside = _print_Function

    def _as_ordered_terms(self, expr: Expr, order: Any = None) -> list[Expr]:
        return list(expr.args) if len(expr.args) > LONGEST_SORTED else expr.as_ordered_terms()

    def _print_Pow(self, expr: Expr, rational: bool = False) -> str:
        if abs(expr.exp) == S.Half:
            return "1/" * (expr.exp == -S.Half) + self._print(Function("sqrt")(expr.base))
        base, exponent = (
            self.parenthesize(part, PRECEDENCE["Pow"], strict=False) for part in expr.args
        )
        return f"1/{base}" if expr.exp == -1 else f"{base}^{exponent}"

    def _print_Literal(self, number: Any) -> str:
        return (
            self._print(number.value) if number.value.q == 1 else f"({self._print(number.value)})"
        )

    def _print_Constant(self, number: Expr) -> str:
        return self._print(number.evalf(DIGITS))

    def _print_Float(self, number: Any) -> str:
        digits, _, exponent = super()._print_Float(number).partition("e")
        return f"({digits}*10^({int(exponent)}))" if exponent else digits

    def _named(self, constant: Any) -> str:
        return self.form(type(constant).__name__)

    _print_Pi = _print_Exp1 = _print_EulerGamma = _print_Infinity = _print_NaN = _named
    _print_BooleanTrue = _print_BooleanFalse = _named

    def _print_NegativeInfinity(self, _: Any) -> str:
        return "-" + self.form("Infinity")

    def _print_Tuple(self, items: Any) -> str:
        return self.form("list", ", ".join(map(self._print, items)))

    def _print_Relational(self, relation: Any) -> str:
        mark = self.templates.get(relation.rel_op, relation.rel_op)
        return f"{self._print(relation.lhs)} {mark} {self._print(relation.rhs)}"

    def _logic(self, condition: Any) -> str:
        parts = sorted(map(self._print, condition.args), key=lambda text: (len(text), text))
        return self.form("call", type(condition).__name__, ", ".join(parts))

    _print_And = _print_Or = _print_Not = _logic

    def _print_ITE(self, condition: Any) -> str:
        return self._print(condition.to_nnf())

    def _print_Piecewise(self, expr: Any) -> str:
        pairs = list(expr.args)
        last = pairs.pop()[0] if pairs[-1][1] is S.true else S.NaN
        if not pairs:
            return self._print(last)
        branches = [self.form("branch", value, condition) for value, condition in pairs]
        gap = "\n    " if sum(map(len, branches)) > 70 else ""
        return self.form(
            "piecewise", gap + f",{gap or ' '}".join(branches), (gap or " ") + self._print(last)
        )

    _print_ByCase = _print_Piecewise

    def _bound(self, expr: Expr, variable: Symbol, name: str) -> str:
        return type(self)({**self.names, variable: name})._print(unguarded(expr))

    def _print_Root(self, root: Any) -> str:
        equation, variable, low, high = root.parts
        return self.form(
            "Root", self._bound(equation, variable, self.form("slot")), low, high, root.evalf(30)
        )

    def _print_ComplexRootOf(self, root: Any) -> str:
        polynomial = self._bound(root.expr, root.poly.gen, self.form("slot"))
        return self.form("algebraic", polynomial, str(root.index + 1))

    def _print_NumericIntegral(self, area: Any) -> str:
        return self._print(area.doit())

    def _print_Integral(self, integral: Any) -> str:
        inner = type(self)(
            self.names | {limit[0]: f"unknown{k or ''}" for k, limit in enumerate(integral.limits)}
        )
        text = inner._print(unguarded(integral.function))
        for limit in integral.limits:
            text = inner.form(type(integral).__name__, text, *limit)
        return text

    _print_Sum = _print_Integral


class Maple(System):
    """For Maple's ``read``."""

    column = 0
    templates = {
        "comment": "# {}",
        "constant": "{} := {}:",
        "function": "{} := ({}) -> {}:",
        "argument": "{}",
        "call": "{}({})",
        "list": "[{}]",
        "piecewise": "piecewise({},{})",
        "branch": "{1}, {0}",
        "slot": "_Z",
        "Root": "RootOf({}, {} .. {})",
        "Integral": "Int({}, {} = {} .. {})",
        "Sum": "Sum({}, {} = {} .. {})",
        **{"==": "=", "!=": "<>", "BooleanTrue": "true", "BooleanFalse": "false"},
        **{
            "Pi": "Pi",
            "Exp1": "exp(1)",
            "EulerGamma": "gamma",
            "Infinity": "infinity",
            "NaN": "undefined",
        },
    }
    lacking = {
        "Phi": "Phi := (z) -> erfc(-z/sqrt(2))/2:",
        "GammaQ": "GammaQ := (a, z) -> GAMMA(a, z)/GAMMA(a):",
        "GammaP": "GammaP := (a, z) -> z^a*exp(-z)*hypergeom([1], [a + 1], z)/GAMMA(a + 1):",
        "OwenT": "OwenT := (h, a) -> "
        "Int(exp(-h^2*(1 + unknown^2)/2)/(1 + unknown^2), unknown = 0 .. a)/(2*Pi):",
        "BetaI": "BetaI := (a, b, z) -> z^a*hypergeom([a, 1 - b], [a + 1], z)/(a*Beta(a, b)):",
    }
    _KEYWORDS = (
        "and assuming break by catch description do done elif else end error export fi finally for from "
        "global if implies in intersect local minus mod module next not od option options or proc quit "
        "read return save stop subset then to try union until use uses while xor I D Pi gamma Catalan "
        "FAIL Digits args nargs And Or Not hypergeom"
    )

    @classmethod
    def is_free(cls, name: str) -> bool:
        spelt = " ".join(
            [cls._KEYWORDS, *cls.templates.values(), *(words[0] for words in _FUNCTIONS.values())]
        )
        legal = re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)
        return bool(legal) and name not in re.findall(r"\w+", spelt) and super().is_free(name)

    def _print_ComplexRootOf(self, root: Any) -> str:
        """Maple numbers roots in another order, so this one is named by an interval that holds no other."""
        low, high = root.poly.intervals()[root.index][0]
        return self.form("Root", self._bound(root.expr, root.poly.gen, "_Z"), low, high)


class Mathematica(System):
    """For Mathematica's ``Get``."""

    column = 1
    templates = {
        "comment": "(* {} *)",
        "constant": "{} = {};",
        "function": "{}[{}] := {};",
        "argument": "{}_",
        "call": "{}[{}]",
        "list": "{{{}}}",
        "piecewise": "Piecewise[{{{}}},{}]",
        "branch": "{{{}, {}}}",
        "slot": "#1",
        "Root": "Root[{{({0}) &, {3}}}]",
        "algebraic": "Root[({}) &, {}]",
        "Integral": "Integrate[{}, {{{}, {}, {}}}]",
        "Sum": "Sum[{}, {{{}, {}, {}}}]",
        **{"BooleanTrue": "True", "BooleanFalse": "False", "NaN": "Indeterminate"},
        **{"Pi": "Pi", "Exp1": "E", "EulerGamma": "EulerGamma", "Infinity": "Infinity"},
    }
    lacking = {"Phi": "Phi[z_] := Erfc[-z/Sqrt[2]]/2;"}

    @classmethod
    def is_free(cls, name: str) -> bool:
        """Every name of Mathematica's own begins with a capital, and ``_`` makes a pattern."""
        return bool(re.fullmatch(r"[a-z][A-Za-z0-9]*", name)) and super().is_free(name)

    def comment(self, text: str) -> str:
        return super().comment(text.replace("(*", "( *").replace("*)", "* )"))

    def spelt(self, name: str) -> str:
        return re.sub(r"_(.)", lambda found: found[1].upper(), name)


SYSTEMS: dict[str, type[System]] = {"maple": Maple, "mathematica": Mathematica}
