"""A number that has no formula, as an atom that SymPy can evaluate."""

import hashlib
from collections.abc import Callable
from typing import Any, Self

import sympy
from sympy import Expr, Float

from .._numerics import NAN, arb, current_bits, to_float
from .._numerics.quadrature import MAX_QUADRATURE_BITS
from .._numerics.status import Status, weakest
from ..errors import Undecided
from .nodes import Constant
from .quantities import Value, to_expr

DOUBLE_BITS = 50  # doubles are not tried for more than this


class NumericConstant(Constant):
    """A number found by quadrature or root finding. It prints as its name around eight of its digits.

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

    __slots__ = ("best",)
    best: tuple[int, arb]

    def __new__(
        cls,
        name: str,
        fingerprint: str,
        evaluate: Callable[[int], arb],
        status: Status = Status.CONVERGED,
    ) -> Self:
        self = super().__new__(cls, name, fingerprint, evaluate, status)
        self.best = (0, NAN)
        return self

    @property
    def status(self) -> Status:
        return self.parts[3]

    def __getstate__(self) -> None:
        return None

    def _hashable_content(self) -> tuple[Any, ...]:
        return self.parts[:2]

    def ball(self, bits: int) -> arb:
        """Enclose the number to so many bits."""
        if self.best[0] < bits:
            self.best = bits, self.parts[2](bits)
        return self.best[1]

    def _ball(self) -> arb:
        return self.ball(max(current_bits() - 20, 20))

    def _eval_evalf(self, prec: int) -> Float:
        return to_float(self.ball(prec), prec)

    def _shown(self) -> Expr:
        return sympy.Function(self.parts[0])(self.evalf(8))

    def _sympyrepr(self, printer: Any) -> str:
        return printer._print(self._shown())


def status_of(*results: Value | sympy.Basic) -> Status:
    """Return the standing of values or formulas: proved, unless a part rests on convergence."""
    formulas = (part if isinstance(part, sympy.Basic) else to_expr(part) for part in results)
    return weakest(number.status for formula in formulas for number in formula.atoms(Constant))


def fingerprint(*data: Any) -> str:
    """Return a short text that stands for the data that define a number."""
    return hashlib.sha256(repr(data).encode()).hexdigest()[:32]


def check_bits(bits: int) -> None:
    """Refuse more digits than quadrature gives in a reasonable time."""
    if bits > MAX_QUADRATURE_BITS:
        raise Undecided(
            "this number is an integral, and is found to 1,000 digits at most; ask for fewer"
        )


def has_bits(ball: arb, bits: int) -> bool:
    """Whether a ball is good to the digits that a ``Float`` of so many bits shows."""
    return ball.is_finite() and ball.rad() <= abs(ball.mid()) * arb(2) ** (2 - bits)
