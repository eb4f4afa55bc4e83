"""The standard normal distribution function, and its inverse."""

from collections.abc import Callable

import sympy
from sympy import Expr, Function, S
from sympy.printing.printer import Printer

from ..._numerics import arb, enclose, precision, tails
from ..._numerics.ladder import LEAST_BITS
from ..expansions import far_upper_gamma
from ..forms import safe_exp
from ..internals import imported_name, uses_unicode
from .base import Special, Tail, is_undefined


class Phi(Tail):
    r"""The standard normal distribution function.

    .. math:: \Phi(z) = \frac{1}{\sqrt{2\pi}} \int_{-\infty}^z e^{-t^2/2} \, dt

    ``N`` gives every digit in both tails, and ``doit`` writes it with ``erfc``.

    Parameters
    ----------
    z : Expr
        The upper limit.

    Examples
    --------
    >>> import sympy, symbolic_bayes as sb
    >>> sympy.N(sb.Phi(-40), 10)
    3.655893541e-350
    >>> sympy.solve(sb.Phi(sympy.Symbol("z")) - sympy.Rational(1, 40))
    [PhiInverse(1/40)]
    """

    _scipy_name, _template = "ndtr", r"\Phi\left({}\right)"
    _ball = staticmethod(tails.normal_cdf)

    @classmethod
    def eval(cls, z: Expr) -> Expr | None:
        if isinstance(z, PhiInverse):
            return z.args[0]
        if is_undefined(z):
            return S.NaN
        return {S.Zero: S.Half, S.Infinity: S.One, S.NegativeInfinity: S.Zero}.get(z)

    def complement(self) -> Expr:
        return Phi(-self.args[0])

    def _standard(self) -> Expr:
        return sympy.erfc(-self.args[0] / sympy.sqrt(2)) / 2

    def _asymptotic(self, end: Expr) -> Expr | None:
        """A tail is Q(1/2, z**2/2)/2, with the root of z**2 taken by hand."""
        (z,) = self.args
        tail = far_upper_gamma(S.Half, z**2 / 2) * sympy.sqrt(z**2 / 2) / (z * sympy.sqrt(2))
        return {S.NegativeInfinity: -tail, S.Infinity: 1 - tail}.get(end)

    def fdiff(self, argindex: int = 1) -> Expr:
        return safe_exp(-(self.args[0] ** 2) / 2) / sympy.sqrt(2 * sympy.pi)

    def inverse(self, argindex: int = 1) -> Callable[[Expr], Expr]:
        """Return the inverse function, with which ``solve`` works.

        Parameters
        ----------
        argindex : int
            The position of the unknown, from 1.
        """
        return PhiInverse

    def _eval_is_positive(self) -> bool | None:
        return self.args[0].is_real or None

    def _code(self, printer: Printer) -> str:
        unevaluated = sympy.erfc(-self.args[0] / sympy.sqrt(2), evaluate=False)  # or it may cancel
        return f"({printer._print(unevaluated / 2)})"

    def _rcode(self, printer: Printer) -> str:
        return f"pnorm({printer._print(self.args[0])})"

    def _mpmath(self, printer: Printer) -> str:
        return f"{imported_name(printer, 'mpmath.ncdf')}({printer._print(self.args[0])})"

    def _pretty(self, printer: Printer) -> object:
        return printer._print(Function("Φ" if uses_unicode(printer) else "Phi")(*self.args))


class PhiInverse(Special):
    """The standard normal quantile: the z at which ``Phi(z)`` is p.

    Parameters
    ----------
    p : Expr
        A probability. Outside [0, 1] the result is ``nan``.

    Examples
    --------
    >>> import sympy, symbolic_bayes as sb
    >>> sympy.N(sb.PhiInverse(sympy.Rational(1, 10**20)), 10)
    -9.262340090
    """

    _scipy_name, _template = "ndtri", r"\Phi^{{-1}}\left({}\right)"
    _ball = staticmethod(tails.normal_quantile)

    @classmethod
    def eval(cls, p: Expr) -> Expr | None:
        if isinstance(p, Phi):
            return p.args[0]
        if is_undefined(p) or (p.is_Number and not 0 <= p <= 1):
            return S.NaN
        return {S.Half: S.Zero, S.Zero: S.NegativeInfinity, S.One: S.Infinity}.get(p)

    def _standard(self) -> Expr:
        return sympy.sqrt(2) * sympy.erfinv(2 * self.args[0] - 1)

    def _standard_keeps_digits(self) -> bool:
        """SymPy gives erfinv's argument five guard bits, which a p below 1/32 would use up."""
        (p,) = self.args
        with precision(LEAST_BITS):
            return p.is_number and abs(2 * enclose(p) - 1) < 1 - arb(1) / 16

    def _eval_is_real(self) -> bool:
        return True

    def fdiff(self, argindex: int = 1) -> Expr:
        return sympy.sqrt(2 * sympy.pi) * safe_exp(self**2 / 2)

    def inverse(self, argindex: int = 1) -> Callable[[Expr], Expr]:
        """Return the inverse function, with which ``solve`` works.

        Parameters
        ----------
        argindex : int
            The position of the unknown, from 1.
        """
        return Phi
