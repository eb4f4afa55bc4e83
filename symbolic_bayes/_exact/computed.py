"""A number that has no formula, as an atom that SymPy can evaluate."""

import hashlib
from collections.abc import Callable
from typing import Self

import sympy
from sympy import Expr, Float
from sympy.printing.printer import Printer
from sympy.printing.str import StrPrinter

from .._numerics import MAX_BITS, NAN, arb, bits_for, current_bits, to_float
from .._numerics.ladder import SPARE_BITS
from .._numerics.status import Status, weakest
from ..errors import TooFewDigits
from .constants import Constant, status_of_formula
from .internals import register_evalf
from .quantities import Quantity, Value, to_expr
from .special import Special

ROUNDING_BITS = 20  # of the working precision are there for rounding, and need not be settled
REPEAT_BITS = 12  # SymPy asks a factor twice, for up to so many more; the first ball may have them


class NumericConstant(Constant):
    """A number found by quadrature or root finding. It prints as its name around eight digits.

    If its method settles only so many digits, ``N`` gives those and no more.

    Parameters
    ----------
    name : str
        What it prints as.
    fingerprint : str
        Stands for the data that define it. Two with one name and one fingerprint are equal.
    evaluate : callable
        ``evaluate(bits)`` returns a ball with that relative accuracy. It must pickle.
    status : Status
        ``PROVED`` if those balls enclose the number, and ``CONVERGED`` if they estimate it.
    """

    __slots__ = ("best", "most_bits")
    best: tuple[int, arb]
    most_bits: int

    def __new__(
        cls,
        name: str,
        fingerprint: str,
        evaluate: Callable[[int], arb],
        status: Status = Status.CONVERGED,
    ) -> Self:
        self = super().__new__(cls, name, fingerprint, evaluate, status)
        self.best, self.most_bits = (0, NAN), MAX_BITS
        return self

    @property
    def status(self) -> Status:
        return self.parts[3]

    def __getstate__(self) -> None:
        return None

    def _hashable_content(self) -> tuple[object, ...]:
        return self.parts[:2]

    def ball(self, bits: int) -> arb:
        """Enclose the number to so many bits, or to as many as its method can settle."""
        _, _, evaluate, _ = self.parts
        bits = min(bits, self.most_bits)
        if self.best[0] < bits:
            try:
                ball = evaluate(bits)
            except TooFewDigits as shortfall:
                if shortfall.digits < 1 or bits_for(shortfall.digits) >= bits:
                    raise
                self.most_bits = bits_for(shortfall.digits)
                return self.ball(self.most_bits)
            surplus = ball.rel_accuracy_bits() - bits - SPARE_BITS
            self.best = bits + max(0, min(surplus, REPEAT_BITS)), ball
        return self.best[1]

    def _ball(self) -> arb:
        return self.ball(max(current_bits() - ROUNDING_BITS, ROUNDING_BITS))

    def _eval_evalf(self, prec: int) -> Float:
        return to_float(self.ball(prec), min(prec, self.most_bits))

    def _shown(self) -> Expr:
        return sympy.Function(self.parts[0])(self.evalf(8))

    def _sympyrepr(self, printer: Printer) -> str:
        return printer._print(self._shown())


register_evalf(NumericConstant, NumericConstant._eval_evalf)


def status_of(*results: Value | sympy.Basic) -> Status:
    """Return the standing of values or formulas: proved, unless a part rests on convergence."""
    formulas = (part if isinstance(part, sympy.Basic) else to_expr(part) for part in results)
    return weakest(map(status_of_formula, formulas))


def fingerprint(*data: object) -> str:
    """Return a short text that stands for the data that define a number."""
    return hashlib.sha256(_in_full(data).encode()).hexdigest()[:32]


def _in_full(data: object) -> str:
    """Write data out with nothing rounded, as ``repr`` rounds constants and exact values."""
    if isinstance(data, Quantity):
        data = to_expr(data)
    if isinstance(data, sympy.Basic):
        return _InFull().doprint(data)
    if isinstance(data, list | tuple):
        return f"({', '.join(map(_in_full, data))})"
    return repr(data)


class _InFull(StrPrinter):
    """Prints a constant by what defines it, rather than by its first digits."""

    def _print(self, expr: object, **options: object) -> str:
        if isinstance(expr, Constant):
            return type(expr).__name__ + _in_full(expr._hashable_content())
        if isinstance(expr, Special):  # a sum of kernels has its data in the name of its class
            return type(expr).__name__ + _in_full(expr.args)
        return super()._print(expr, **options)
