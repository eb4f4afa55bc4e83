"""The regularised incomplete gamma functions."""

import sympy
from sympy import Expr, S
from sympy.printing.printer import Printer

from ..._numerics import arb, tails
from ..._numerics.status import Status
from ..expansions import far_gamma
from ..forms import build, exponential, power, safe_exp
from ..internals import imported_name
from .base import Tail, is_undefined

LONGEST_SUM = 200  # SymPy writes a gamma function of a whole shape with that many terms
LARGE_SHAPE = 10**5  # above this, SciPy cuts the series of the lower tail short


class GammaP(Tail):
    r"""The regularised lower incomplete gamma function: the distribution function of a gamma law.

    .. math:: P(a, z) = \frac{1}{\Gamma(a)} \int_0^z t^{a - 1} e^{-t} \, dt

    Parameters
    ----------
    a : Expr
        The shape, which is positive.
    z : Expr
        The upper limit, which is not negative.

    Examples
    --------
    >>> import sympy, symbolic_bayes as sb
    >>> sympy.N(sb.GammaP(2, 1), 10)
    0.2642411177
    """

    _scipy_name, _template = "gammainc", r"P\left({}, {}\right)"
    _is_upper = False

    @classmethod
    def eval(cls, a: Expr, z: Expr) -> Expr | None:
        if is_undefined(a, z) or (a is S.Infinity and z is S.Infinity):
            return S.NaN
        if a is S.Infinity:
            return S.One if cls._is_upper else S.Zero
        if a is S.One or z is S.Zero or z is S.Infinity:
            return exponential(-z) if cls._is_upper else 1 - exponential(-z)
        return None

    @classmethod
    def _ball(cls, a: arb, z: arb) -> arb:
        return tails.gamma_tail(a, z, cls._is_upper)

    @property
    def status(self) -> Status:
        """Whether the digits are proved. With a very large shape they come from quadrature."""
        a = self.args[0]
        return Status.CONVERGED if a.is_number and a > tails.LARGE_GAMMA_SHAPE else Status.PROVED

    @property
    def _may_lose_digits(self) -> bool:
        a = self.args[0]
        return not (a.is_number and a <= LARGE_SHAPE)

    def complement(self) -> Expr:
        return GammaP(*self.args) if self._is_upper else GammaQ(*self.args)

    def _standard(self) -> Expr:
        incomplete = sympy.uppergamma if self._is_upper else sympy.lowergamma
        return incomplete(*self.args) / sympy.gamma(self.args[0])

    def _standard_keeps_digits(self) -> bool:
        a = self.args[0]
        return not (a.is_Number and a > LONGEST_SUM) and super()._standard_keeps_digits()

    def _is_regular_at(self, a: Expr, z: Expr) -> bool:
        return z != 0

    def _asymptotic(self, a: Expr, z: Expr) -> Expr | None:
        return far_gamma(self.args[0], self.args[1], a, self._is_upper) if z is S.Infinity else None

    def fdiff(self, argindex: int = 2) -> Expr:
        a, z = self.args

        def density(t: Expr) -> Expr:
            return power(t, a - 1) * safe_exp(-t) / build(sympy.gamma, a)

        if argindex == 2:
            return -density(z) if self._is_upper else density(z)
        t = sympy.Dummy("t")
        limits = (t, z, S.Infinity) if self._is_upper else (t, 0, z)
        return sympy.Integral((sympy.log(t) - sympy.digamma(a)) * density(t), limits)

    def _mpmath(self, printer: Printer) -> str:
        a, z = map(printer._print, self.args)
        ends = z if self._is_upper else f"0, {z}"
        return f"{imported_name(printer, 'mpmath.gammainc')}({a}, {ends}, regularized=True)"


class GammaQ(GammaP):
    """The regularised upper incomplete gamma function, Q(a, z) = 1 - P(a, z).

    Parameters
    ----------
    a : Expr
        The shape, which is positive.
    z : Expr
        The lower limit, which is not negative.

    Examples
    --------
    >>> import sympy, symbolic_bayes as sb
    >>> sympy.N(sb.GammaQ(2, 1000), 10)
    5.081034856e-432
    """

    _scipy_name, _template = "gammaincc", r"Q\left({}, {}\right)"
    _is_upper = True
