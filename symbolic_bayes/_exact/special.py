"""Distribution functions that keep both tails, where SymPy's own rewrite themselves and cancel."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy import Expr, Function, S

from .._numerics import NAN, arb, arb_series, current_bits, precision
from .._numerics.balls import magnitude
from .._numerics.quadrature import integrate
from .._numerics.series import at_ends, compose, falling_sum
from .forms import exponential
from .nodes import Certified

LARGE_GAMMA, LARGE_BETA = 10**6, 3000  # shapes beyond which a series costs more than quadrature


class Tail(Certified, Function):
    """A probability. A subclass gives its ``complement()``, its ``standard()`` form and its ``_ball``."""

    scipy_name: str
    complement: Callable[[], Expr]
    standard: Callable[[], Expr]

    def _eval_is_real(self) -> bool | None:
        return all(part.is_extended_real for part in self.args) or None

    def doit(self, **hints: Any) -> Expr:
        inner = self.func(*(part.doit(**hints) for part in self.args))
        return inner.standard() if isinstance(inner, Tail) else inner

    def _eval_rewrite(self, rule: Any, args: Any, **hints: Any) -> Expr:
        return self.func(*args).doit()

    def _pythoncode(self, printer: Any) -> str:
        name = printer._module_format(f"scipy.special.{self.scipy_name}")
        return f"{name}({', '.join(map(printer._print, self.args))})"

    _numpycode = _pythoncode

    def _mpmathcode(self, printer: Any) -> str:
        name = printer._module_format(
            "mpmath.betainc" if len(self.args) == 3 else "mpmath.gammainc"
        )
        *shapes, z = map(printer._print, self.args)
        ends = z if isinstance(self, GammaQ) else f"0, {z}"
        return f"{name}({', '.join(shapes)}, {ends}, regularized=True)"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = self._template.format(*map(printer._print, self.args))
        return text if exp is None else f"{text}^{{{exp}}}"


class Phi(Tail):
    """The standard normal distribution function.

    >>> sympy.N(Phi(-40), 10)
    3.655893541e-350
    """

    scipy_name, _template = "ndtr", r"\Phi\left({}\right)"

    @classmethod
    def eval(cls, z: Expr) -> Expr | None:
        if isinstance(z, PhiInverse):
            return z.args[0]
        return {S.Zero: S.Half, S.Infinity: S.One, S.NegativeInfinity: S.Zero, S.NaN: S.NaN}.get(z)

    @staticmethod
    def _ball(z: Any) -> Any:
        if type(z) is arb and z < -1000:  # Arb's erfc gives only a bound this far out
            return GammaQ._ball(arb(0.5), z * z / 2) / 2
        return (z / -arb(2).sqrt()).erfc() / 2

    @staticmethod
    def _log_ball(z: Any) -> Any:
        """log Phi and its first two derivatives are monotone (Sampford, 1953), so the ends bound them."""
        if type(z) is arb or not z[0].is_finite():
            return Phi._ball(z).log()

        def slopes(t: arb, count: int) -> list[arb]:  # the slope r solves r' = -r*(t + r)
            found = [(-t * t / 2).exp() / ((2 * arb.pi()).sqrt() * Phi._ball(t))]
            for k in range(1, count):
                r = arb_series(found, prec=k)
                found.append(-(r * (r + arb_series([t, 1], prec=k)))[k - 1] / k)
            return found

        with precision(current_bits() + 4 * max(0, magnitude(z[0]))):
            first, last = (slopes(end, 2) for end in (z[0].lower(), z[0].upper()))
            bounds = [*map(arb.union, first, last), *slopes(z[0], z.prec - 1)[2:]]
        value = at_ends(Phi._log_ball, z[0])
        return compose([value, *(term / k for k, term in enumerate(bounds, 1))], z)

    def complement(self) -> Expr:
        return Phi(-self.args[0])

    def standard(self) -> Expr:
        return sympy.erfc(-self.args[0] / sympy.sqrt(2)) / 2

    def fdiff(self, argindex: int = 1) -> Expr:
        return sympy.exp(-(self.args[0] ** 2) / 2) / sympy.sqrt(2 * sympy.pi)

    def _eval_is_positive(self) -> bool | None:
        return self.args[0].is_real or None

    def _mpmathcode(self, printer: Any) -> str:
        return f"{printer._module_format('mpmath.ncdf')}({printer._print(self.args[0])})"

    def _pretty(self, printer: Any) -> Any:
        return printer._print(Function("Φ" if printer._use_unicode else "Phi")(*self.args))


class PhiInverse(Certified, Function):
    """The standard normal quantile.

    >>> sympy.N(PhiInverse(sympy.Rational(1, 10**20)), 10)
    -9.262340090
    """

    @classmethod
    def eval(cls, p: Expr) -> Expr | None:
        return (
            p.args[0]
            if isinstance(p, Phi)
            else {S.Half: S.Zero, S.Zero: -S.Infinity, S.One: S.Infinity}.get(p)
        )

    @staticmethod
    def _ball(p: arb) -> arb:
        return -arb(2).sqrt() * (2 * p).erfcinv()

    def _eval_is_real(self) -> bool:
        return True

    def fdiff(self, argindex: int = 1) -> Expr:
        return sympy.sqrt(2 * sympy.pi) * sympy.exp(self**2 / 2)

    def doit(self, **hints: Any) -> Expr:
        return sympy.sqrt(2) * sympy.erfinv(2 * self.args[0].doit(**hints) - 1)

    def _pythoncode(self, printer: Any) -> str:
        return f"{printer._module_format('scipy.special.ndtri')}({printer._print(self.args[0])})"

    _numpycode = _pythoncode

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = rf"\Phi^{{-1}}\left({printer._print(self.args[0])}\right)"
        return text if exp is None else f"{text}^{{{exp}}}"


def _far_tail(log_density: Callable[[arb], arb], z: arb, mode: arb, top: arb, upper: bool) -> arb:
    """Integrate a one-peaked density on (0, top) from z away from its mode; 1 minus that is the rest."""
    start, outward = z.mid(), z.mid() > mode.mid()
    points = [lambda: start, lambda: top] if outward else [arb, lambda: start]
    tail = integrate(lambda t: log_density(t).exp(), points) + log_density(z).exp() * (z - start)
    return tail if outward == upper else 1 - tail


class GammaP(Tail):
    """The regularised lower incomplete gamma function P(a, z).

    >>> sympy.N(GammaP(2, 1), 10)
    0.2642411177
    """

    scipy_name, _template, upper = "gammainc", r"P\left({}, {}\right)", False

    @classmethod
    def eval(cls, a: Expr, z: Expr) -> Expr | None:
        if a is S.One or z is S.Zero or z is S.Infinity:
            return exponential(-z) if cls.upper else 1 - exponential(-z)
        return None

    @classmethod
    def _ball(cls, a: arb, z: arb) -> arb:
        if a < 30 and 0 < z < a + 10:  # Kummer's series, which is twice as quick here
            lower = z.hypgeom_1f1(1, a + 1, True) * (a * z.log() - z).exp()
            return 1 - lower if cls.upper else lower
        if a > LARGE_GAMMA and z > 0:
            return _far_tail(
                lambda t: (a - 1) * t.log() - t - a.lgamma(), z, a - 1, arb.pos_inf(), cls.upper
            )
        if 0 < z < a + 1:  # Arb turns to quadrature here, which can take many seconds
            series = falling_sum(lambda k: z / (a + (k + 1)), arb(0))
            lower = series * (a * z.log() - z - (a + 1).lgamma()).exp()
            return 1 - lower if cls.upper else lower
        if (
            z > 10**5 + 30 * a and z.is_finite()
        ):  # Arb stalls on an inexact z; z**(1 - a)*U is nearly flat
            drift = arb(0, (z.rad() * (abs(a) + 2) / z.lower()).upper()).exp()
            tail = (-z).exp() * z.mid().hypgeom_u(1 - a, 1 - a) * drift * a.rgamma()
            return tail if cls.upper else 1 - tail
        if cls.upper or z > a:
            return (
                z.gamma_upper(a, regularized=1)
                if cls.upper
                else 1 - z.gamma_upper(a, regularized=1)
            )
        return z.gamma_lower(a, regularized=1)

    def complement(self) -> Expr:
        return (GammaP if self.upper else GammaQ)(*self.args)

    def standard(self) -> Expr:
        return (sympy.uppergamma if self.upper else sympy.lowergamma)(*self.args) / sympy.gamma(
            self.args[0]
        )

    def fdiff(self, argindex: int = 2) -> Expr:
        a, z = self.args
        if argindex == 1:
            t = sympy.Dummy("t")
            slope = (
                (sympy.log(t) - sympy.digamma(a)) * t ** (a - 1) * sympy.exp(-t) / sympy.gamma(a)
            )
            return sympy.Integral(slope, (t, z, S.Infinity) if self.upper else (t, 0, z))
        return (-1 if self.upper else 1) * z ** (a - 1) * sympy.exp(-z) / sympy.gamma(a)


class GammaQ(GammaP):
    """The regularised upper incomplete gamma function Q(a, z) = 1 - P(a, z).

    >>> sympy.N(GammaQ(2, 1000), 10)
    5.081034856e-432
    """

    scipy_name, _template, upper = "gammaincc", r"Q\left({}, {}\right)", True


class BetaI(Tail):
    """The regularised incomplete beta function I_z(a, b), written ``BetaI(a, b, z)``.

    >>> BetaI(2, 3, sympy.Rational(1, 2))
    11/16
    """

    scipy_name, _template = "betainc", r"I_{{{2}}}\left({0}, {1}\right)"

    @classmethod
    def eval(cls, a: Expr, b: Expr, z: Expr) -> Expr | None:
        if z is S.Zero or z is S.One:
            return z
        if a == b and z is S.Half:
            return z
        if (
            a.is_Integer
            and b.is_Integer
            and z.is_Rational
            and min(a, b) > 0
            and z.q < 10 ** (15 / (a + b))
        ):
            n = a + b - 1
            return sum(sympy.binomial(n, k) * z**k * (1 - z) ** (n - k) for k in range(a, n + 1))
        return None

    @staticmethod
    def _ball(a: arb, b: arb, z: arb) -> arb:
        def log_density(t: arb) -> arb:
            return (
                (a - 1) * t.log()
                + (b - 1) * (-t).log1p()
                + (a + b).lgamma()
                - a.lgamma()
                - b.lgamma()
            )

        if z.is_zero() or z == 1:
            return z
        if z.contains(0) and z < 1:
            return BetaI._ball(a, b, z.upper()).union(0)
        if z.contains(1) and z > 0:
            return 1 - BetaI._ball(b, a, 1 - z)
        if not 0 < z < 1:
            return NAN
        if a + b > LARGE_BETA and a > 1 and b > 1:
            return _far_tail(log_density, z, a / (a + b), arb(1), False)
        if z > (a + 1) / (a + b + 2) and (z > 0.5 or a + b > 100):
            return 1 - BetaI._ball(b, a, 1 - z)
        if a + b > 100 and (1 - z) * 10**4 > current_bits() and z * (a + b) < a + 1:  # as in GammaP
            series = falling_sum(lambda k: z * (a + b + k) / (a + (k + 1)), z)
            return series * log_density(z).exp() * z * (1 - z) / a
        return z.beta_lower(a, b, regularized=1)

    def complement(self) -> Expr:
        a, b, z = self.args
        return BetaI(b, a, 1 - z)

    def standard(self) -> Expr:
        a, b, z = self.args
        return sympy.betainc(a, b, 0, z) / sympy.beta(a, b)  # lambdify drops "regularized"

    def fdiff(self, argindex: int = 3) -> Expr:
        a, b, z = self.args
        t = sympy.Dummy("t")
        density = t ** (a - 1) * (1 - t) ** (b - 1) / sympy.beta(a, b)
        if argindex == 3:
            return density.subs(t, z)
        score = sympy.log(t if argindex == 1 else 1 - t) - sympy.digamma(self.args[argindex - 1])
        return sympy.Integral((score + sympy.digamma(a + b)) * density, (t, 0, z))


class LambertW(Certified, sympy.LambertW):
    """SymPy's Lambert W, right next to its branch point, and real under ``lambdify``."""

    @staticmethod
    def _ball(z: Any, branch: Any = 0) -> Any:
        return z.lambertw(-1) if branch != 0 else z.lambertw()

    def doit(self, **hints: Any) -> Expr:
        return sympy.LambertW(*(part.doit(**hints) for part in self.args))

    def _pythoncode(self, printer: Any) -> str:
        name = printer._module_format("scipy.special.lambertw")
        return f"{name}({', '.join(map(printer._print, self.args))}).real"

    _numpycode = _pythoncode
