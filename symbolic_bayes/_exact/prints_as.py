"""Nodes that print as something else, and nodes that stand in for one of SymPy's own."""

from typing import ClassVar

import sympy
from sympy import Basic, Expr, Symbol
from sympy.printing.precedence import precedence
from sympy.printing.printer import Printer

from .code import PrintsAsCode
from .internals import unevaluated
from .printing import raised


class PrintsAs:
    """Prints as the expression that ``plain()`` returns."""

    __slots__ = ()

    def plain(self) -> Basic:
        """Return the same thing in SymPy's own terms, unevaluated."""
        raise NotImplementedError

    @property
    def precedence(self) -> int:
        return precedence(self.plain())

    def _sympystr(self, printer: Printer) -> str:
        return printer._print(self.plain())

    _pretty = _sympystr

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        return raised(printer._print(self.plain()), exp)


class StandIn(PrintsAs, PrintsAsCode):
    """Differs from ``plain()`` only when its symbols get values. Algebra sees through it."""

    __slots__ = ()
    original: ClassVar[type[Expr]]  # the function of SymPy's that it stands in for

    def plain(self: Expr) -> Expr:
        return unevaluated(self.original, *self.args)

    @property
    def is_removable(self) -> bool:
        """Whether SymPy can be left to compute with ``plain()``."""
        return True

    def doit(self: Expr, **hints: object) -> Expr:
        return self.original(*(part.doit(**hints) for part in self.args))

    def _code(self, printer: Printer) -> str:
        return f"({printer._print(self.plain())})"

    def _eval_nseries(self, x: Symbol, n: int, logx: Expr | None, cdir: int = 0) -> Expr:
        from .taylor import series_at_singularity, taylor_series  # few results are ever expanded

        series = taylor_series(self, x, n)
        return series_at_singularity(self.plain(), x, n, logx, cdir) if series is None else series

    def _eval_as_leading_term(self, x: Symbol, logx: Expr | None, cdir: int) -> Expr:
        from .taylor import ordinary_value

        value = ordinary_value(self, x)
        return self.plain().as_leading_term(x, logx=logx, cdir=cdir) if value is None else value

    def _eval_rewrite(self: Expr, rule: object, args: list[Expr], **hints: object) -> Expr:
        rebuilt = self.func(*args)
        if rebuilt.is_number or not isinstance(rebuilt, StandIn):
            return rebuilt
        return rebuilt.plain()


def unguarded(expr: sympy.Basic) -> sympy.Basic:
    """Return an expression in SymPy's own terms, without the nodes that guard its evaluation."""
    return expr.replace(
        lambda part: isinstance(part, StandIn) and part.is_removable, lambda part: part.plain()
    )
