"""Print formulas as on a blackboard: weights in front, √(2π) whole, and b − a for −a + b."""

import itertools
import re
from collections.abc import Iterable
from typing import ClassVar

import sympy
from sympy import Add, Basic, Expr, Mul, pi, sqrt
from sympy.core.relational import Relational
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.printer import Printer
from sympy.printing.str import StrPrinter

from .._exact.cancellation_safe import CancellationSafe
from .._exact.constants import Constant, HeldRational
from .._exact.internals import binary_form
from .._exact.printing import latex
from .._exact.special import Tail
from .._inputs.symbols import COORDINATES
from .._numerics import arb
from .nodes import DOT, BracketedSum, UnexpandedProduct

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class _RootTwoPi(Constant):
    """√(2π), which SymPy would split."""

    __slots__ = ()

    def _shown(self) -> Expr:
        return sympy.Pow(2 * pi, sympy.S.Half, evaluate=False)

    def _ball(self) -> arb:
        return (2 * arb.pi()).sqrt()


class _PositiveFirst(Printer):
    """Starts a difference, or a sum of probabilities, with a term that is added."""

    turns_numbers = False  # as it would -8/5 + sqrt(2)

    def _as_ordered_terms(self, expr: Add, order: str | None = None) -> list[Expr]:
        terms = list(expr.args) if isinstance(expr, sympy.MatAdd) else expr.as_ordered_terms()
        if expr.has(Tail) or (len(terms) == 2 and (self.turns_numbers or not expr.is_number)):
            first = next((term for term in terms if not term.could_extract_minus_sign()), None)
            terms.sort(key=lambda term: term is not first)
        return terms


class _VastExponents(Printer):
    """Writes a decimal whose exponent is too long to read as a power of 10."""

    def _print_Float(self, number: sympy.Float) -> str:
        if abs(bits := binary_form(number)[0][2]) < 10**100:
            return super()._print_Float(number)
        size = sympy.Pow(10, (bits * sympy.log(2, 10)).evalf(10), evaluate=False)
        return f"-{self._print(size)}" if number < 0 else self._print(size)


class _Joining(Printer):
    """Joins conditions, and factors that stay apart, with the signs of text unless told others."""

    at_most, conjunction, times = "≤", " and ", " × "

    def _print_And(self, condition: sympy.And) -> str:
        chain = _chained(self, condition, self.at_most)
        return chain or self.conjunction.join(_conjuncts(self, condition))

    def _print_UnexpandedProduct(self, product: UnexpandedProduct) -> str:
        factors = (self.parenthesize(factor, PRECEDENCE["Add"]) for factor in product.args)
        return self.times.join(factors)


class _Blackboard(_PositiveFirst):
    turns_numbers = True

    def _as_ordered_terms(self, expr: Add, order: str | None = None) -> list[Expr]:
        """Write x + a for a + x."""
        terms = super()._as_ordered_terms(expr, order)
        if len(terms) == 2 and terms[1].is_Symbol and terms[1].name in COORDINATES:
            return terms[::-1] if terms[0].is_Symbol and terms[0].name not in COORDINATES else terms
        return terms

    def _print_Mul(self, expr: Mul) -> str:
        if {sqrt(2), 1 / sqrt(pi)} <= set(expr.args):
            return self._print(expr * sqrt(2 * pi) / _RootTwoPi())
        return super()._print_Mul(expr)


class RelationPrinter(StrPrinter):
    """Writes a == b where SymPy has Eq(a, b), with ``marks`` for any sign that is not Python's."""

    marks: ClassVar[dict[str, str]] = {}

    def _print_Relational(self, relation: Relational) -> str:
        mark = self.marks.get(relation.rel_op, relation.rel_op)
        return f"{self._print(relation.lhs)} {mark} {self._print(relation.rhs)}"


class _Plain(_PositiveFirst, _VastExponents, _Joining, RelationPrinter):
    marks = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}

    def _print_Symbol(self, symbol: sympy.Symbol) -> str:
        return _name(symbol.name)

    def _print_MatrixBase(self, matrix: sympy.MatrixBase) -> str:
        rows = (f"[{self.stringify(row, ', ')}]" for row in matrix.tolist())
        return f"Matrix([{', '.join(rows)}])"

    def _print_BracketedSum(self, bracket: BracketedSum) -> str:
        return f"({added(map(self._print, bracket.args))})"


class _Text(_Blackboard, _Plain):
    def _print_Symbol(self, symbol: sympy.Symbol) -> str:
        is_one_word = symbol.name.isidentifier() or symbol == DOT
        return _name(symbol.name) if is_one_word else f"[{_name(symbol.name)}]"

    def _print_AppliedUndef(self, call: sympy.Function) -> str:
        return f"{_name(call.func.__name__)}({self.stringify(call.args, ', ')})"

    def _print_Determinant(self, expr: Basic) -> str:
        return f"det({self._print(expr.arg)})"

    def _print_Phi(self, call: sympy.Function) -> str:
        return f"Φ({self._print(call.args[0])})"

    def _print_PhiInverse(self, call: sympy.Function) -> str:
        return f"Φ⁻¹({self._print(call.args[0])})"

    def _print_Infinity(self, expr: Basic) -> str:
        return "∞"

    def _print_NegativeInfinity(self, expr: Basic) -> str:
        return "-∞"

    def _print_Integral(self, expr: Basic) -> str:
        if len(expr.limits) > 1 or len(expr.limits[0]) < 3:
            return super()._print_Integral(expr)
        x, low, high = map(self._print, expr.limits[0])
        return f"∫[{low}, {high}] {self.parenthesize(expr.function, PRECEDENCE['Add'])} d{x}"

    def _print_Sum(self, expr: Basic) -> str:
        k, first, last = map(self._print, expr.limits[0])
        return f"Σ[{k} = {first}..{last}] {self.parenthesize(expr.function, PRECEDENCE['Add'])}"

    def _print_MatrixBase(self, matrix: sympy.MatrixBase) -> str:
        return f"[{'; '.join(self.stringify(row, ', ') for row in matrix.tolist())}]"


class _Latex(_Blackboard, _VastExponents, _Joining, LatexPrinter):
    at_most, conjunction, times = r"\le", r" \text{ and } ", r" \times "

    def _print_Symbol(self, symbol: sympy.Symbol, style: str = "plain") -> str:
        if symbol == DOT:
            return r"\cdot"
        return latex(symbol) if symbol.name.isidentifier() else rf"\left[{latex(symbol)}\right]"

    def _print_Mul(self, expr: Mul) -> str:
        """Set a weight in front of a probability or an exponential, and not around it."""
        decimals = [factor for factor in expr.args if isinstance(factor, HeldRational)]
        if len(decimals) == 1 and any(map(_is_power_of_a_number, expr.args)):
            rest = expr / decimals[0]
            if not rest.could_extract_minus_sign():
                return rf"{self._print(decimals[0])} \cdot {self._print(rest)}"
        last = [
            f
            for f in expr.args
            if isinstance(f, Tail | CancellationSafe | BracketedSum)
            or (_is_tall(f) and f.free_symbols)
        ]
        front = Mul(*(factor for factor in expr.args if factor not in last))
        if expr.has(sympy.binomial):
            front, *last = expr.as_coeff_Mul()
        if len(last) != 1 or sympy.denom(front) == 1 or isinstance(expr, sympy.MatMul):
            return super()._print_Mul(expr)
        inner, weight = self._print(last[0]), self._print(front)
        if isinstance(last[0], CancellationSafe) and last[0].args[0].is_Add:
            inner = rf"\left[{inner}\right]"
        if inner[0].isdigit():
            weight += r" \cdot"
        return rf"\left({weight}\right) {inner}" if front.is_Add else f"{weight} {inner}"

    def _print_MatMul(self, expr: Basic) -> str:
        """SymPy would put a fraction that weighs a vector in brackets."""
        return re.sub(
            r"\\left\((\\frac\{\d+\}\{\d+\})\\right\)", r"\1", super()._print_MatMul(expr)
        )

    def _print_ExpBase(self, expr: Expr, exp: str | None = None) -> str:
        if exp is None and _is_tall(expr):
            return rf"\exp\left({self._print(expr.args[0])}\right)"
        return super()._print_ExpBase(expr, exp)

    def _print_Piecewise(self, expr: Basic) -> str:
        rows = (
            rf"\displaystyle {self._print(value)} & "
            + (r"\text{otherwise}" if case == sympy.true else rf"\text{{if }} {self._print(case)}")
            for value, case in expr.args
        )
        return r"\begin{cases} " + r" \\[2ex] ".join(rows) + r" \end{cases}"

    def _print_BracketedSum(self, bracket: BracketedSum) -> str:
        terms = added(map(self._print, bracket.args))
        return rf"\left[{terms}\right]" if r"\left(" in terms else rf"\left({terms}\right)"


def _chained(printer: Printer, condition: sympy.And, at_most: str) -> str | None:
    """Write a < x and x < b as a < x < b."""
    orders = sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge
    if len(condition.args) != 2 or not all(isinstance(part, orders) for part in condition.args):
        return None
    for lower, upper in itertools.permutations(condition.args):
        if lower.gts == upper.lts:
            first, second = (at_most if "=" in part.rel_op else "<" for part in (lower, upper))
            low, middle, high = map(printer._print, (lower.lts, lower.gts, upper.gts))
            return f"{low} {first} {middle} {second} {high}"
    return None


def _conjuncts(printer: Printer, condition: sympy.And) -> list[str]:
    parts = sorted(condition.args, key=lambda part: (sympy.count_ops(part), str(part)))
    return [
        f"({printer._print(p)})" if isinstance(p, sympy.Or) else printer._print(p) for p in parts
    ]


def _name(name: str) -> str:
    numbered = re.fullmatch(r"([A-Za-z]+)_([0-9,]+)", name)
    return numbered[1] + numbered[2].translate(SUBSCRIPTS) if numbered else one_line(name)


def one_line(value: object) -> str:
    """Return any text with its line breaks and control characters written as escapes."""
    return "".join(mark if mark.isprintable() else ascii(mark)[1:-1] for mark in str(value))


def added(terms: Iterable[str]) -> str:
    """Join printed terms into a sum."""
    first, *rest = terms
    signed = (f" - {term[1:].lstrip()}" if term[0] == "-" else f" + {term}" for term in rest)
    return first + "".join(signed)


def _is_power_of_a_number(expr: Expr) -> bool:
    """Whether a factor is such as 6^x, which SymPy would set before a decimal."""
    return bool(expr.is_Pow and expr.base.is_number and not expr.exp.is_number)


def _is_tall(expr: Expr) -> bool:
    """Whether an exponential has too much in it for a superscript."""
    if not isinstance(expr, sympy.exp):
        return False
    size = sympy.count_ops(expr.args[0])
    return size > 2 or (size == 2 and expr.args[0].has(Add) and sympy.denom(expr.args[0]) != 1)


def as_plain(expr: Basic) -> str:
    """Return a SymPy object as one line of text, with the functions' names in Python."""
    return _Plain({"full_prec": False}).doprint(expr)


def as_text(expr: Basic) -> str:
    """Return a SymPy object as one line of text, with signs such as Φ and ∫."""
    return _Text({"full_prec": False}).doprint(expr)


def as_latex(expr: Basic) -> str:
    """Return a SymPy object as LaTeX in which users' names stay text."""
    settings = {"ln_notation": True, "full_prec": False, "inv_trig_style": "full", "mat_delim": "("}
    return (
        _Latex(settings)
        .doprint(expr)
        .replace("g_{max}", r"g_{\max}")
        .replace(r"\int\limits", r"\int")
    )
