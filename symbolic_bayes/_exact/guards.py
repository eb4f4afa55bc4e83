"""A wrapper that keeps the digits of an expression that cancels, and how such wrappers print."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy import Expr, Function, S
from sympy.printing.precedence import PRECEDENCE

from .._numerics import arb, enclose, precision
from .nodes import Certified
from .special import Tail
from .zero import is_zero


class Disguised:
    """Prints as the expression that ``plain()`` returns."""

    __slots__ = ()
    plain: Callable[[], Any]

    def _sympystr(self, printer: Any) -> Any:
        return printer._print(self.plain())

    _pretty = _sympystr

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = printer._print(self.plain())
        return text if exp is None else rf"\left({text}\right)^{{{exp}}}"


class Guarded(Disguised, Certified, Function):
    """An expression that may cancel, such as Phi(b) - Phi(a). It prints as itself, and keeps its digits.

    It steps aside once its symbols have values at which nothing cancels.
    """

    @classmethod
    def eval(cls, inner: Expr) -> Expr | None:
        if inner.is_Atom or isinstance(inner, Certified):
            return inner
        if inner.is_number:
            with precision(96):
                ball = enclose(inner)
                lost = inner.is_Add and any(enclose(term).contains(0) for term in inner.args)
            if ball.is_finite() and ball.contains(0) and not inner.has(Tail) and _vanishes(inner):
                return S.Zero
            return inner if ball.rel_accuracy_bits() > 72 and not lost else None
        return None if inner.is_Add and inner.has(Function) else inner

    @property
    def precedence(self) -> int:
        return PRECEDENCE["Add" if self.args[0].is_Add else "Mul"]

    def unguarded(self) -> Expr:
        """The expression inside."""
        return self.args[0]

    plain = unguarded

    def from_other_tail(self) -> Expr:
        """The same value, with each probability F at the top level written as 1 - (1 - F)."""
        terms = (term.as_coeff_Mul() for term in sympy.Add.make_args(self.args[0]))
        return sympy.Add(
            *(k * (1 - f.complement() if isinstance(f, Tail) else f) for k, f in terms)
        )

    def _own_ball(self) -> arb:
        """Write each term near 1 as 1 less a small number, so that the ones cancel exactly."""
        level, rest = S.Zero, arb(0)
        for weight, part in (term.as_coeff_Mul() for term in sympy.Add.make_args(self.args[0])):
            ball = enclose(part)
            if (part is S.One or isinstance(part, Tail | sympy.exp)) and 0.5 < ball < 2:
                level += weight
                ball = -enclose(part.complement() if isinstance(part, Tail) else 1 - part)
            rest += enclose(weight) * ball
        return rest + enclose(level)

    @staticmethod
    def _ball(inner: Any) -> Any:
        return inner

    def _eval_is_real(self) -> bool | None:
        return self.args[0].is_real

    def fdiff(self, argindex: int = 1) -> Expr:
        return S.One

    def doit(self, **hints: Any) -> Expr:
        return self.args[0].doit(**hints)

    def _eval_rewrite(self, rule: Any, args: Any, **hints: Any) -> Expr:
        return args[0]

    def _eval_expand_basic(self, **hints: Any) -> Expr:
        return self.args[0]

    def _pythoncode(self, printer: Any) -> str:
        inner = self.args[0]
        if tails := [-term for term in sympy.Add.make_args(inner) if isinstance(-term, Tail)]:
            inner = sympy.Piecewise(
                (self.from_other_tail(), tails[0] > S.Half), (inner, True), evaluate=False
            )
        return f"({printer._print(inner)})"

    _numpycode = _mpmathcode = _pythoncode


def _vanishes(constant: Expr) -> bool:
    with precision(1000):
        return enclose(constant).contains(0) and is_zero(constant)
