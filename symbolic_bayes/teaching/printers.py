"""Print formulas as they stand on a blackboard: weights in front, √(2π) whole, and b − a for −a + b."""

import re
from typing import Any

import sympy
from sympy import Add, Expr, Mul, pi, sqrt
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from ..certified import arb
from ..display.tables import plain
from ..symbolic.guards import Guarded
from ..symbolic.nodes import Constant
from ..symbolic.printing import latex
from ..symbolic.special import Tail


class _RootTwoPi(Constant):
    """√(2π), which SymPy would split."""

    __slots__ = ()

    def _shown(self) -> Expr:
        return sympy.Pow(2 * pi, sympy.S.Half, evaluate=False)

    def _ball(self) -> arb:
        return (2 * arb.pi()).sqrt()


class _Blackboard:
    """What the two printers share."""

    def _as_ordered_terms(self, expr: Add, order: Any = None) -> list[Expr]:
        terms = list(expr.args) if isinstance(expr, sympy.MatAdd) else expr.as_ordered_terms()
        first = next((term for term in terms if not term.could_extract_minus_sign()), None)
        return (
            sorted(terms, key=lambda term: term is not first) if len(terms) == 2 or expr.has(Tail) else terms
        )

    def _print_Mul(self, expr: Mul) -> str:
        if {sqrt(2), 1 / sqrt(pi)} <= set(expr.args):
            expr = expr * sqrt(2 * pi) / _RootTwoPi()
        return super()._print_Mul(expr)  # type: ignore[misc]


class _Text(_Blackboard, StrPrinter):
    def _print_Symbol(self, symbol: sympy.Symbol) -> str:
        return plain(symbol) if symbol.name.isidentifier() else f"[{plain(symbol)}]"

    def _print_And(self, condition: Any) -> str:
        return plain(condition)

    _print_Relational = _print_And

    def _print_AppliedUndef(self, call: Any) -> str:
        return f"{plain(sympy.Symbol(call.func.__name__))}({self.stringify(call.args, ', ')})"

    def _print_Phi(self, call: Any) -> str:
        return f"Φ({self._print(call.args[0])})"

    def _print_PhiInverse(self, call: Any) -> str:
        return f"Φ⁻¹({self._print(call.args[0])})"

    def _print_Infinity(self, expr: Any) -> str:
        return "∞"

    def _print_NegativeInfinity(self, expr: Any) -> str:
        return "-∞"

    def _print_Integral(self, expr: Any) -> str:
        if len(expr.limits) > 1 or len(expr.limits[0]) < 3:
            return super()._print_Integral(expr)
        x, low, high = map(self._print, expr.limits[0])
        return f"∫[{low}, {high}] {self.parenthesize(expr.function, PRECEDENCE['Add'])} d{x}"

    def _print_MatrixBase(self, matrix: Any) -> str:
        return f"[{'; '.join(self.stringify(row, ', ') for row in matrix.tolist())}]"


class _Latex(_Blackboard, LatexPrinter):
    def _print_Symbol(self, symbol: sympy.Symbol, style: str = "plain") -> str:
        return latex(symbol) if symbol.name.isidentifier() else rf"\left[{latex(symbol)}\right]"

    def _print_Mul(self, expr: Mul) -> str:
        """Set a weight in front of a probability or an exponential, and not around it."""
        last = [f for f in expr.args if isinstance(f, Tail | Guarded) or (_is_tall(f) and f.free_symbols)]
        front = Mul(*(factor for factor in expr.args if factor not in last))
        if expr.has(sympy.binomial):
            front, *last = expr.as_coeff_Mul()
        if len(last) != 1 or sympy.denom(front) == 1 or isinstance(expr, sympy.MatMul):
            return super()._print_Mul(expr)
        inner, weight = self._print(last[0]), self._print(front)
        if isinstance(last[0], Guarded) and last[0].args[0].is_Add:
            inner = rf"\left[{inner}\right]"
        weight += r" \cdot" * inner[0].isdigit()
        return rf"\left({weight}\right) {inner}" if front.is_Add else f"{weight} {inner}"

    def _print_Transpose(self, expr: Any) -> str:
        """SymPy would put each weight of a sum of vectors in brackets."""
        return re.sub(r"\\left\((\\frac\{\d+\}\{\d+\})\\right\)", r"\1", super()._print_Transpose(expr))

    def _print_ExpBase(self, expr: Expr, exp: str | None = None) -> str:
        if exp is None and _is_tall(expr):
            return rf"\exp\left({self._print(expr.args[0])}\right)"
        return super()._print_ExpBase(expr, exp)

    def _print_Piecewise(self, expr: Any) -> str:
        rows = (
            rf"\displaystyle {self._print(value)} & "
            + (r"\text{otherwise}" if case == sympy.true else rf"\text{{if }} {self._print(case)}")
            for value, case in expr.args
        )
        return r"\begin{cases} " + r" \\[2ex] ".join(rows) + r" \end{cases}"

    def _print_And(self, condition: Any) -> str:
        parts = sorted(condition.args, key=lambda part: (sympy.count_ops(part), str(part)))
        return r" \text{ and } ".join(
            f"({self._print(p)})" if isinstance(p, sympy.Or) else self._print(p) for p in parts
        )


def _is_tall(expr: Expr) -> bool:
    """Whether an exponential has too much in it for a superscript."""
    return isinstance(expr, sympy.exp) and sympy.count_ops(expr.args[0]) > 2


def as_text(expr: Any) -> str:
    """Return a SymPy object as one line of text."""
    return _Text({"full_prec": False}).doprint(expr)


def as_latex(expr: Any) -> str:
    """Return a SymPy object as LaTeX in which users' names stay text."""
    settings = {"ln_notation": True, "full_prec": False, "inv_trig_style": "full", "mat_delim": "("}
    return _Latex(settings).doprint(expr).replace("g_{max}", r"g_{\max}").replace(r"\int\limits", r"\int")
