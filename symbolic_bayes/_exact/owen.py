"""Owen's T function: the standard normal mass that one side of a polygon hides from the origin."""

import sympy
from sympy import Expr, S
from sympy.printing.printer import Printer

from .._numerics import LN2, NAN, acb, arb, check_bits, current_bits
from .code import checked_call
from .forms import safe_exp
from .internals import imported_name
from .special import Phi, Tail, is_undefined

SHALLOW = 3  # within this many deviations of the origin, a difference of tails keeps its digits


def wedge(h: arb, low: arb, high: arb) -> arb:
    """Enclose T(h, high) - T(h, low) with no cancellation; low < high may be infinite."""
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
    from .._numerics.analytic import complex_integral  # few problems need it

    bits, square = current_bits(), h * h / 2
    check_bits(bits // 2)
    # Beyond this the integrand is below the working precision, with ten nats to spare.
    far = (low * low + (LN2 * bits + 10) / square).sqrt().upper()
    cut = not high < far

    def integrand(t: acb, _: bool) -> acb:  # it has only poles, which Arb sees for itself
        return (square * (low - t) * (low + t)).exp() / (1 + t * t)

    area = complex_integral(integrand, low, far if cut else high, bits).real
    return area * arb(1, arb(2) ** -bits) * (-square * (1 + low * low)).exp() / (2 * arb.pi())


def _size(h: Expr) -> Expr:
    """Return |h|, where a real square root needs no bars."""
    parts = sympy.Mul.make_args(h)
    return sympy.Mul(
        *(part if part.is_Pow and abs(part.exp) == S.Half else abs(part) for part in parts)
    )


class OwenT(Tail):
    r"""Owen's T function (Owen, 1956), in which the normal mass of a polygon is written.

    .. math:: T(h, a) = \frac{1}{2\pi} \int_0^a \frac{e^{-h^2 (1 + t^2)/2}}{1 + t^2} \, dt

    Parameters
    ----------
    h : Expr
        The distance of a line from the origin.
    *ends : Expr
        The limit a. With two, a and b, it is T(h, b) - T(h, a): it prints so, and is evaluated
        as one integral, which does not cancel.

    Examples
    --------
    >>> import sympy, symbolic_bayes as sb
    >>> sb.OwenT(2, sympy.oo), sympy.N(sb.OwenT(2, 3), 9)
    (Phi(-2)/2, 0.0113750660)
    """

    nargs = (2, 3)

    @classmethod
    def eval(cls, h: Expr, *ends: Expr) -> Expr | None:
        if is_undefined(h, *ends):
            return S.NaN
        if h.is_infinite:
            return S.Zero
        if len(ends) == 2:
            has_closed_ends = all(end in (0, 1, -1) or end.is_infinite for end in ends)
            closed = has_closed_ends and h.is_number and abs(h) < SHALLOW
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

    def _standard(self) -> Expr:
        t = sympy.Dummy("t")
        density = sympy.exp(-(self.args[0] ** 2) * (1 + t**2) / 2) / (2 * sympy.pi * (1 + t**2))
        return sympy.Integral(density, (t, *self._limits))

    def _standard_keeps_digits(self) -> bool:
        return not self.is_number or abs(self.args[0]) < SHALLOW

    def complement(self) -> Expr:
        return 1 - self

    def _eval_derivative(self, symbol: sympy.Symbol) -> Expr:
        h, total = self.args[0], S.Zero
        height = safe_exp(-(h**2) / 2) / sympy.sqrt(2 * sympy.pi)
        for side, a in zip((-1, 1), self._limits):
            total -= side * height * (Phi(a * h) - S.Half) * h.diff(symbol)
            if a.has(symbol):
                density = safe_exp(-(h**2) * (1 + a**2) / 2) / (2 * sympy.pi * (1 + a**2))
                total += side * density * a.diff(symbol)
        return total

    def _written(self, printer: Printer, template: str, brackets: str = "({})") -> str:
        h, *ends = map(printer._print, self.args)
        text = " - ".join(template.format(h, end) for end in reversed(ends))
        return brackets.format(text) if len(ends) > 1 else text

    def _sympystr(self, printer: Printer) -> str:
        return self._written(printer, "OwenT({}, {})")

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        text = self._written(printer, r"T\left({}, {}\right)", r"\left[{}\right]")
        return text if exp is None else f"{text}^{{{exp}}}"

    def _pretty(self, printer: Printer) -> object:
        h, *ends = self.args
        terms = [sympy.Function("OwenT")(h, end) for end in ends]
        return printer._print(terms[1] - terms[0] if len(terms) == 2 else terms[0])

    def _python(self, printer: Printer) -> str:
        if len(self.args) == 3 and (call := checked_call(self, printer)):
            return call
        return self._written(printer, imported_name(printer, "scipy.special.owens_t") + "({}, {})")
