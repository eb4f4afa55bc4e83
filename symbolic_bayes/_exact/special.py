"""Distribution functions that keep both tails, where SymPy's own rewrite themselves and cancel."""

import math
from collections.abc import Callable
from typing import ClassVar

import sympy
from sympy import Expr, Function, S
from sympy.printing.printer import Printer

from .._numerics import arb, enclose, precision, tails
from .code import checked_call
from .expansions import Expandable, smaller_gamma_tail, upper_gamma_tail
from .forms import build, exponential, power, safe_exp
from .internals import imported_name, uses_unicode
from .nodes import Certified

# ``doit`` keeps a smaller probability as it is, if SymPy would write it as a difference.
SMALLEST_DIFFERENCE = 1e-12
LONGEST_SUM = 200  # SymPy writes a gamma function of a whole shape with that many terms
SHORT_FRACTION = 15  # digits; a beta function whose value is longer stays as it is
STANDARD_FORMS = (
    *(sympy.erf, sympy.erfc, sympy.erfinv, sympy.erfcinv, sympy.Integral),
    *(sympy.gamma, sympy.uppergamma, sympy.lowergamma, sympy.betainc, sympy.betainc_regularized),
)


class Special(Expandable, Certified, Function):
    """A function that SymPy can also write in its own terms, by ``doit`` or ``rewrite``."""

    _scipy_name: ClassVar[str]
    _template: ClassVar[str]

    def _standard(self) -> Expr:
        """Return the same in SymPy's own functions."""
        raise NotImplementedError

    def _standard_keeps_digits(self) -> bool:
        return True

    def _eval_is_real(self) -> bool | None:
        return all(part.is_extended_real for part in self.args) or None

    def doit(self, **hints: object) -> Expr:
        """Write the function in SymPy's own terms, unless it is a number that would lose digits.

        Parameters
        ----------
        **hints
            Passed on to the arguments.
        """
        call = self.func(*(part.doit(**hints) for part in self.args))
        if isinstance(call, Special) and call._standard_keeps_digits():
            return call._standard()
        return call

    def _eval_rewrite(self, rule: object, args: list[Expr], **hints: object) -> Expr | None:
        call = self.func(*args)
        if rule in STANDARD_FORMS and isinstance(call, Special):
            return call._standard().rewrite(rule) if rule is sympy.erf else call._standard()
        return call

    def _python(self, printer: Printer) -> str:
        name = imported_name(printer, f"scipy.special.{self._scipy_name}")
        return f"{name}({', '.join(map(printer._print, self.args))})"

    def _code(self, printer: Printer) -> str:
        return f"({printer._print(self._standard())})"

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        text = self._template.format(*map(printer._print, self.args))
        return text if exp is None else f"{text}^{{{exp}}}"


class Tail(Special):
    """A probability."""

    def complement(self) -> Expr:
        """Return 1 less this probability, in a form that does not cancel."""
        raise NotImplementedError

    def _standard_keeps_digits(self) -> bool:
        if not self.is_number:
            return True
        with precision(80):
            is_small = not enclose(self) > SMALLEST_DIFFERENCE
        return not (is_small and self._standard().has(sympy.Add))


def is_undefined(*arguments: Expr) -> bool:
    """Whether any argument is NaN, or infinite in no direction, as log(0) is."""
    return any(part is S.NaN or part is S.ComplexInfinity for part in arguments)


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
        (z,) = self.args
        # Q(1/2, z**2/2)/2, with the root of z**2 taken by hand
        scaled = upper_gamma_tail(S.Half, z**2 / 2) * sympy.sqrt(z**2 / 2) / (z * sympy.sqrt(2))
        return {S.NegativeInfinity: -scaled, S.Infinity: 1 - scaled}.get(end)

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
        with precision(80):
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

    def _mpmath(self, printer: Printer) -> str:
        return checked_call(self, printer) or self._code(printer)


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
        if a is S.Infinity and z is S.Infinity:
            return self._of_large_shape()
        if a != self.args[0] or z is not S.Infinity:
            return None
        tail = upper_gamma_tail(*self.args)
        return tail if self._is_upper else 1 - tail

    def _of_large_shape(self) -> Expr | None:
        """Return the form for a large shape with z a fixed multiple of it, as in n observations."""
        a, z = self.args
        ratio = sympy.cancel(z / a)
        is_beyond, is_before = (ratio - 1).is_positive, (ratio - 1).is_negative
        if ratio.free_symbols & a.free_symbols or not (is_beyond or is_before):
            return None
        tail = smaller_gamma_tail(a, ratio) * (1 if is_beyond else -1)
        return tail if self._is_upper == bool(is_beyond) else 1 - tail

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


class LambertW(Expandable, Certified, sympy.LambertW):
    """SymPy's Lambert W, right next to its branch point, and real under ``lambdify``."""

    _ball = staticmethod(tails.lambert_w)

    def doit(self, **hints: object) -> Expr:
        call = self.func(*(part.doit(**hints) for part in self.args))
        if not isinstance(call, LambertW):
            return call
        with precision(80):  # SymPy's own loses digits as W nears -1, and may turn complex
            near_branch_point = call.is_number and not abs(enclose(call) + 1) > 0.125
        return call if near_branch_point else sympy.LambertW(*call.args)

    def fdiff(self, argindex: int = 1) -> Expr:
        if argindex != 1:
            raise sympy.core.function.ArgumentIndexError(self, argindex)
        return safe_exp(-self) / (1 + self)

    def _python(self, printer: Printer) -> str:
        function = imported_name(printer, "scipy.special.lambertw")
        where = imported_name(printer, "numpy.where")
        value = f"{function}({', '.join(map(printer._print, self.args))})"
        return f"(lambda w: {where}(w.imag == 0, w.real, float('nan'))[()])({value})"

    def _code(self, printer: Printer) -> str:
        return printer._print(sympy.LambertW(*self.args, evaluate=False))

    def _maple(self, printer: Printer) -> str:
        return f"LambertW({', '.join(map(printer._print, reversed(self.args)))})"
