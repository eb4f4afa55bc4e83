"""Owen's T function: the standard normal mass that one side of a polygon hides from the origin."""

from typing import Any

import sympy
from sympy import Expr, S

from .._numerics import NAN, acb, arb, current_bits
from .computed import check_bits
from .special import Phi, Tail


def wedge(h: arb, low: arb, high: arb) -> arb:
    """Enclose T(h, high) - T(h, low) for low < high, with no cancellation. Either may be infinite."""
    if not h.is_finite() or low.is_nan() or high.is_nan():
        return NAN
    if h.is_zero():
        return (high.atan() - low.atan()) / (2 * arb.pi())
    if not high > 0:
        low, high = -high, -low
    if low < 0:
        return wedge(h, arb(0), -low) + wedge(h, arb(0), high)
    if not high.is_finite() and low.is_zero():
        return Phi._ball(-abs(h)) / 2
    bits, square = current_bits(), h * h / 2
    check_bits(bits // 2)
    far = (
        (low * low + (0.7 * bits + 10) / square).sqrt().upper()
    )  # the integrand has died away by here
    cut = not high < far

    def integrand(t: acb, _: bool) -> acb:  # it has only poles, which Arb sees for itself
        return (square * (low - t) * (low + t)).exp() / (1 + t * t)

    area = acb.integral(
        integrand, low, far if cut else high, abs_tol=arb(0), rel_tol=arb(2) ** -bits
    ).real
    return area * arb(1, arb(2) ** -bits) * (-square * (1 + low * low)).exp() / (2 * arb.pi())


def _size(h: Expr) -> Expr:
    """Return |h|, where a real square root needs no bars."""
    parts = sympy.Mul.make_args(h)
    return sympy.Mul(
        *(part if part.is_Pow and abs(part.exp) == S.Half else abs(part) for part in parts)
    )


class OwenT(Tail):
    """Owen's T(h, a), the integral from 0 to a of exp(-h**2 (1 + t**2)/2)/(2 pi (1 + t**2)).

    With three arguments it is T(h, b) - T(h, a), which prints so and is evaluated as one integral.

    >>> OwenT(2, sympy.oo), sympy.N(OwenT(2, 3), 15)
    (Phi(-2)/2, 0.0113750659...)
    """

    nargs = (2, 3)

    @classmethod
    def eval(cls, h: Expr, *ends: Expr) -> Expr | None:
        if len(ends) == 2:
            closed = (
                all(end in (0, 1, -1) or end.is_infinite for end in ends)
                and h.is_number
                and abs(h) < 3
            )
            return cls(h, ends[1]) - cls(h, ends[0]) if closed or 0 in ends else None
        (a,) = ends
        if a.could_extract_minus_sign():
            return -cls(h, -a)
        if a is S.Zero or h is S.Zero:
            return sympy.atan(a) / (2 * sympy.pi)
        if a is S.Infinity:
            return Phi(-_size(h)) / 2
        return Phi(h) * Phi(-h) / 2 if a == 1 else None

    @property
    def _limits(self) -> tuple[Expr, ...]:
        return (S.Zero, *self.args[1:])[-2:]

    @staticmethod
    def _ball(h: arb, *ends: arb) -> arb:
        low, high = (arb(0), *ends)[-2:]
        return -wedge(h, high, low) if high < low else wedge(h, low, high)

    def standard(self) -> Expr:
        t = sympy.Dummy("t")
        density = sympy.exp(-(self.args[0] ** 2) * (1 + t**2) / 2) / (2 * sympy.pi * (1 + t**2))
        return sympy.Integral(density, (t, *self._limits))

    def complement(self) -> Expr:
        return 1 - self

    def _eval_derivative(self, symbol: sympy.Symbol) -> Expr:
        h, total = self.args[0], S.Zero
        for side, a in zip((-1, 1), self._limits):
            total -= side * Phi(h).fdiff() * (Phi(a * h) - S.Half) * h.diff(symbol)
            if a.has(symbol):
                density = sympy.exp(-(h**2) * (1 + a**2) / 2) / (2 * sympy.pi * (1 + a**2))
                total += side * density * a.diff(symbol)
        return total

    def _written(self, printer: Any, template: str, brackets: str = "({})") -> str:
        h, *ends = map(printer._print, self.args)
        text = " - ".join(template.format(h, end) for end in reversed(ends))
        return brackets.format(text) if len(ends) > 1 else text

    def _sympystr(self, printer: Any) -> str:
        return self._written(printer, "OwenT({}, {})")

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = self._written(printer, r"T\left({}, {}\right)", r"\left[{}\right]")
        return text if exp is None else f"{text}^{{{exp}}}"

    def _pythoncode(self, printer: Any) -> str:
        return self._written(printer, printer._module_format("scipy.special.owens_t") + "({}, {})")

    _numpycode = _pythoncode

    def _mpmathcode(self, printer: Any) -> str:
        return printer._print(self.standard())
