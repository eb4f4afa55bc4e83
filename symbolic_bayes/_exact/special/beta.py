"""The regularised incomplete beta function."""

import math

import sympy
from sympy import Expr, S
from sympy.printing.printer import Printer

from ..._numerics import tails
from ..._numerics.status import Status
from ..internals import imported_name
from .base import Tail, is_undefined

SHORT_FRACTION = 15  # digits; a beta function whose value is longer stays as it is


class BetaI(Tail):
    r"""The regularised incomplete beta function: the distribution function of a beta law.

    .. math:: I_z(a, b) = \frac{1}{B(a, b)} \int_0^z t^{a - 1} (1 - t)^{b - 1} \, dt

    Parameters
    ----------
    a, b : Expr
        The shapes, which are positive.
    z : Expr
        The upper limit, from 0 to 1.

    Examples
    --------
    >>> import sympy, symbolic_bayes as sb
    >>> sb.BetaI(2, 3, sympy.Rational(1, 2))
    11/16
    """

    _scipy_name, _template = "betainc", r"I_{{{2}}}\left({0}, {1}\right)"
    _ball = staticmethod(tails.beta_cdf)

    @classmethod
    def eval(cls, a: Expr, b: Expr, z: Expr) -> Expr | None:
        if is_undefined(a, b, z) or S.Infinity in (a, b):
            return S.NaN
        if z is S.Zero or z is S.One or (a == b and z is S.Half):
            return z
        has_whole_shapes = a.is_Integer and b.is_Integer and min(a, b) > 0
        if has_whole_shapes and z.is_Rational and math.log10(z.q) * (a.p + b.p) < SHORT_FRACTION:
            n = a + b - 1
            return sum(sympy.binomial(n, k) * z**k * (1 - z) ** (n - k) for k in range(a, n + 1))
        return None

    @property
    def status(self) -> Status:
        """Whether the digits are proved. With large shapes they come from quadrature."""
        a, b, _ = self.args
        is_large = a.is_number and b.is_number and a + b > tails.LARGE_BETA_SHAPES and min(a, b) > 1
        return Status.CONVERGED if is_large else Status.PROVED

    def complement(self) -> Expr:
        a, b, z = self.args
        return BetaI(b, a, 1 - z)

    def _standard(self) -> Expr:
        a, b, z = self.args
        # SymPy's betainc_regularized loses its denominator under lambdify with mpmath.
        return sympy.betainc(a, b, 0, z) / sympy.beta(a, b)

    def _is_regular_at(self, a: Expr, b: Expr, z: Expr) -> bool:
        return z not in (0, 1)

    def fdiff(self, argindex: int = 3) -> Expr:
        a, b, z = self.args
        t = sympy.Dummy("t")
        density = t ** (a - 1) * (1 - t) ** (b - 1) / sympy.beta(a, b)
        if argindex == 3:
            return density.xreplace({t: z})
        score = sympy.log(t if argindex == 1 else 1 - t) - sympy.digamma(self.args[argindex - 1])
        return sympy.Integral((score + sympy.digamma(a + b)) * density, (t, 0, z))

    def _mpmath(self, printer: Printer) -> str:
        a, b, z = map(printer._print, self.args)
        return f"{imported_name(printer, 'mpmath.betainc')}({a}, {b}, 0, {z}, regularized=True)"
