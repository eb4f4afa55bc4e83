"""The one table of functions. An entry here lets a function be typed, enclosed and compiled."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from operator import methodcaller
from typing import Any

import sympy
from sympy import Expr, S, cos, exp, gamma, log, loggamma, sin, sqrt

from .._numerics import acb, arb, arb_series, series, tails
from .._numerics.functions import FUNCTIONS, SpecialFunction
from .forms import Exp, piecewise
from .owen import OwenT
from .special import BetaI, GammaP, GammaQ, LambertW, Phi, PhiInverse
from .stand_ins import Ceiling, Floor, Log, Power, RealAbs

__all__ = ["FUNCTIONS", "TYPED_NAMES", "SpecialFunction"]


def _add(function: type[Expr], *aliases: str, flint: str = "", **forms: Any) -> None:
    """Add an entry. Unless a form is given, it is flint's method named ``flint``."""
    name = function.__name__
    if flint:
        for form, kind in (("ball", arb), ("series", arb_series), ("complex", acb)):
            forms.setdefault(form, vars(kind).get(flint))
    forms.setdefault("names", (name.lower(), *aliases))
    FUNCTIONS[function] = SpecialFunction(function, **forms)


def _off_negative_axis(*arguments: acb) -> bool:
    """Whether the last argument misses the cut of the logarithm."""
    z = arguments[-1]
    return z.real > 0 or not z.imag.contains(0)


def _off_outer_real_axis(z: acb) -> bool:
    return abs(z.real) < 1 or not z.imag.contains(0)


def _off_outer_imaginary_axis(z: acb) -> bool:
    return abs(z.imag) < 1 or not z.real.contains(0)


def _everywhere(form: Callable[..., Any]) -> dict[str, Any]:
    """Use one expression on real balls, on series and on complex balls."""
    return {"ball": form, "series": form, "complex": form}


def _usual(name: str, aliases: tuple[str, ...] = (), **forms: Any) -> None:
    """Add a function that SymPy, flint, Maple and Mathematica all know by one name."""
    _add(vars(sympy)[name], *aliases, flint=name, maple=name, mathematica=name.title(), **forms)


def _inverse(name: str, analytic: Callable[[acb], bool], **forms: Any) -> None:
    """Add the inverse of a circular or hyperbolic function."""
    forms = {"flint": f"a{name}", "array": f"numpy.arc{name}"} | forms
    spellings = {"maple": f"arc{name}", "mathematica": f"Arc{name.title()}"}
    _add(vars(sympy)[f"a{name}"], f"arc{name}", analytic=analytic, **spellings, **forms)


def _log_cosh(z: Expr) -> Expr:
    return log(exp(z) / 2 + exp(-z) / 2)


# Elementary functions

_usual("exp", array="numpy.exp", log=lambda z: z)
_add(
    log,
    "ln",
    flint="log",
    analytic=_off_negative_axis,
    array="numpy.log",
    maple="ln",
    mathematica="Log",
)
_usual("sin", array="numpy.sin")
_usual("cos", array="numpy.cos")
_usual("tan", array="numpy.tan")
_usual("cot", rewrite=lambda z: cos(z) / sin(z))
_usual("sec", rewrite=lambda z: 1 / cos(z))
_usual("csc", rewrite=lambda z: 1 / sin(z))
_usual("sinh", array="numpy.sinh", rewrite=lambda z: exp(z) * (1 - exp(-2 * z)) / 2)
_usual("cosh", array="numpy.cosh", rewrite=lambda z: exp(z) * (1 + exp(-2 * z)) / 2, log=_log_cosh)
_usual("tanh", array="numpy.tanh", rewrite=lambda z: 2 / (1 + exp(-2 * z)) - 1)
_usual("coth", rewrite=lambda z: 1 / sympy.tanh(z))
_usual("sech", rewrite=lambda z: 2 * exp(-z) / (1 + exp(-2 * z)), log=lambda z: -_log_cosh(z))
_usual("csch", rewrite=lambda z: 2 * exp(-z) / (1 - exp(-2 * z)))
_inverse("sin", _off_outer_real_axis)
_inverse("cos", _off_outer_real_axis)
_inverse("tan", _off_outer_imaginary_axis)
_inverse("sinh", _off_outer_imaginary_axis)
_inverse("cosh", lambda z: _off_negative_axis(z - 1))
_inverse("tanh", _off_outer_real_axis)
_inverse(
    "cot",
    lambda z: not z.real.contains(0),
    flint="",
    ball=series.arccotangent,
    complex=lambda z: (1 / z).atan(),
    array=None,
    rewrite=lambda z: sympy.atan(1 / z),
)
_add(
    sympy.atan2,
    "arctan2",
    ball=arb.atan2,
    array="numpy.arctan2",
    maple="arctan",
    mathematica="ArcTan[{1}, {0}]",
)
_add(
    sympy.sinc,
    flint="sinc",
    rewrite=lambda z: piecewise([(S.One, sympy.Eq(z, 0)), (sin(z) / z, True)]),
    maple="piecewise({0} = 0, 1, sin({0})/({0}))",
    mathematica="Sinc",
)

# Functions with steps or corners

_add(
    sympy.Abs,
    "fabs",
    ball=abs,
    series=series.absolute,
    complex=methodcaller("real_abs"),
    analytic=lambda z: not z.real.contains(0),
    array="numpy.abs",
    maple="abs",
    mathematica="Abs",
)
_usual("floor", series=partial(series.stepwise, arb.floor), array="numpy.floor")
_add(
    sympy.ceiling,
    "ceil",
    ball=arb.ceil,
    series=partial(series.stepwise, arb.ceil),
    array="numpy.ceil",
    rewrite=lambda z: -sympy.floor(-z, evaluate=False),
    maple="ceil",
    mathematica="Ceiling",
)
_add(
    sympy.sign,
    "signum",
    ball=arb.sgn,
    series=partial(series.stepwise, arb.sgn),
    array="numpy.sign",
    rewrite=lambda z: piecewise([(S.One, z > 0), (S.NegativeOne, z < 0), (S.Zero, True)]),
    maple="signum",
    mathematica="Sign",
)
_add(
    sympy.Heaviside,
    ball=series.unit_step,
    series=lambda z, at_zero: series.stepwise(lambda t: series.unit_step(t, at_zero), z),
    array="numpy.heaviside",
    rewrite=lambda z, *_: piecewise([(S.One, z >= 0), (S.Zero, True)]),
    maple="piecewise({0} >= 0, 1, 0)",
    mathematica="UnitStep[{0}]",
)
_add(
    sympy.Max,
    "maximum",
    ball=lambda *values: reduce(arb.max, values),
    series=lambda *values: reduce(series.larger, values),
    maple="max",
    mathematica="Max",
)
_add(
    sympy.Min,
    "minimum",
    ball=lambda *values: reduce(arb.min, values),
    series=lambda *values: -reduce(series.larger, (-value for value in values)),
    maple="min",
    mathematica="Min",
)

# The normal distribution


def _owens_t(special: Any, h: Any, *ends: Any) -> Any:
    """With two ends it is a difference, and NaN where that cancels more than four bits."""
    import numpy as np

    last = special.owens_t(h, ends[-1])
    gap = last - special.owens_t(h, ends[0]) if len(ends) == 2 else last
    return np.where(16 * np.abs(gap) >= np.abs(last), gap, np.nan)


_usual("erf", array="scipy.special.erf", rewrite=lambda z: 2 * Phi(sqrt(2) * z) - 1)
_usual(
    "erfc",
    array="scipy.special.erfc",
    rewrite=lambda z: 2 * Phi(-sqrt(2) * z),
    log=lambda z: log(2) + log(Phi(-sqrt(2) * z)),
)
_usual("erfi", array="scipy.special.erfi")
_add(sympy.erfinv, flint="erfinv", array="scipy.special.erfinv", mathematica="InverseErf")
_add(sympy.erfcinv, flint="erfcinv", array="scipy.special.erfcinv", mathematica="InverseErfc")
_add(
    Phi,
    ball=Phi._ball,
    series=Phi._ball,
    complex=lambda z: (z / -arb(2).sqrt()).erfc() / 2,
    array="scipy.special.ndtr",
    log=lambda z: log(Phi(z)),
    log_ball=tails.log_normal_cdf,
    log_array="scipy.special.log_ndtr",
    maple="Phi",
    mathematica="Phi",
)
_add(PhiInverse, names=(), ball=PhiInverse._ball, array="scipy.special.ndtri")
_add(
    OwenT,
    names=(),
    ball=OwenT._ball,
    array=_owens_t,
    maple="OwenT",
    mathematica="OwenT",
)

# The gamma function and its kin

_SHORT_GAMMA, _SHORT_SUM = 20, 200  # 20! has 19 digits; uppergamma(200, z) has 200 terms
_add(
    gamma,
    flint="gamma",
    array="scipy.special.gamma",
    log=loggamma,
    log_array="scipy.special.gammaln",
    largest_exact=_SHORT_GAMMA,
    maple="GAMMA",
    mathematica="Gamma",
)
_add(
    loggamma,
    "lngamma",
    "lgamma",
    flint="lgamma",
    analytic=_off_negative_axis,
    array="scipy.special.gammaln",
    largest_exact=_SHORT_GAMMA,
    maple="lnGAMMA",
    mathematica="LogGamma",
)
_add(
    sympy.polygamma,
    names=(),
    ball=series.polygamma,
    series=series.polygamma,
    parameters=(0,),
    array="scipy.special.polygamma",
    maple="Psi",
    mathematica="PolyGamma",
)
_add(
    sympy.factorial,
    **_everywhere(lambda n: (n + 1).gamma()),
    array=lambda special, n: special.gamma(n + 1),
    log=lambda n: loggamma(n + 1),
    rewrite=lambda n: gamma(n + 1),
    largest_exact=_SHORT_GAMMA,
    maple="factorial",
    mathematica="Factorial",
)
_add(
    sympy.binomial,
    **_everywhere(lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()),
    array="scipy.special.binom",
    log=lambda n, k: loggamma(n + 1) - loggamma(k + 1) - loggamma(n - k + 1),
    rewrite=lambda n, k: gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1)),
    largest_exact=_SHORT_SUM,
    maple="binomial",
    mathematica="Binomial",
)
_add(  # SymPy writes beta(n, n + 1) with a Catalan number
    sympy.catalan,
    names=(),
    **_everywhere(lambda n: (2 * n + 1).gamma() * (n + 1).rgamma() * (n + 2).rgamma()),
    rewrite=lambda n: gamma(2 * n + 1) / (gamma(n + 1) * gamma(n + 2)),
)
_add(
    sympy.beta,
    **_everywhere(lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma()),
    array="scipy.special.beta",
    log=lambda a, b: loggamma(a) + loggamma(b) - loggamma(a + b),
    log_array="scipy.special.betaln",
    rewrite=lambda a, b: gamma(a) * gamma(b) / gamma(a + b),
    maple="Beta",
    mathematica="Beta",
)
_INCOMPLETE: dict[str, Any] = {"parameters": (0,), "analytic": _off_negative_axis}
_add(
    sympy.uppergamma,
    **_INCOMPLETE,
    ball=lambda a, z: z.gamma_upper(a),
    series=arb_series.gamma_upper,
    complex=lambda a, z: z.gamma_upper(a),
    array=lambda special, a, z: special.gamma(a) * special.gammaincc(a, z),
    largest_exact=_SHORT_SUM,
    maple="GAMMA",
    mathematica="Gamma",
)
_add(
    sympy.lowergamma,
    **_INCOMPLETE,
    ball=lambda a, z: z.gamma_lower(a),
    series=arb_series.gamma_lower,
    complex=lambda a, z: z.gamma_lower(a),
    array=lambda special, a, z: special.gamma(a) * special.gammainc(a, z),
    largest_exact=_SHORT_SUM,
    maple="(GAMMA({0}) - GAMMA({0}, {1}))",
    mathematica="Gamma[{0}, 0, {1}]",
)
_add(
    GammaP,
    **_INCOMPLETE,
    ball=GammaP._ball,
    complex=lambda a, z: z.gamma_lower(a, regularized=1),
    array="scipy.special.gammainc",
    maple="GammaP",
    mathematica="GammaRegularized[{0}, 0, {1}]",
)
_add(
    GammaQ,
    **_INCOMPLETE,
    ball=GammaQ._ball,
    complex=lambda a, z: z.gamma_upper(a, regularized=1),
    array="scipy.special.gammaincc",
    maple="GammaQ",
    mathematica="GammaRegularized",
)
_add(
    BetaI,
    ball=BetaI._ball,
    parameters=(0, 1),
    complex=lambda a, b, z: z.beta_lower(a, b, regularized=1),
    analytic=lambda a, b, z: _off_outer_real_axis(2 * z - 1),
    array="scipy.special.betainc",
    maple="BetaI",
    mathematica="BetaRegularized[{2}, {0}, {1}]",
)

# Bessel functions, and others

_BESSEL_RANGE = 1e9  # SciPy gives NaN a little beyond this
_NEAR_UNDERFLOW = 1e-280


def _bessel(kind: str, **forms: Any) -> None:
    method = f"bessel_{kind}"
    is_entire = kind in "ij"  # for a whole order
    _add(
        vars(sympy)[f"bessel{kind}"],
        ball=partial(series.bessel, method),
        series=partial(series.bessel, method),
        parameters=(0,),
        complex=lambda order, z: vars(acb)[method](z, order),
        analytic=lambda order, z: (is_entire and order.real.is_integer()) or _off_negative_axis(z),
        array=f"scipy.special.{kind}v",
        maple=f"Bessel{kind.upper()}",
        mathematica=f"Bessel{kind.upper()}",
        **forms,
    )


def _log_bessel_i(special: Any, order: Any, z: Any) -> Any:
    import numpy as np

    size = np.abs(z)
    if not np.any(order):
        return np.log(special.i0e(z)) + size + order  # the quicker by far
    scaled = np.abs(special.ive(order, z))
    log = np.log(scaled) + size
    if np.all(scaled > _NEAR_UNDERFLOW):
        return log
    sum_near_0 = special.hyp0f1(order + 1, z * z / 4)  # DLMF 10.39.9
    near = order * np.log(size / 2) - special.gammaln(order + 1) + np.log(sum_near_0)
    far = size - np.log(2 * np.pi * size) / 2 - (4 * order**2 - 1) / (8 * size)  # DLMF 10.40.1
    return np.select([size > _BESSEL_RANGE, scaled > _NEAR_UNDERFLOW], [far, log], near)


def _log_bessel_k(special: Any, order: Any, z: Any) -> Any:
    import numpy as np

    far = np.log(np.pi / (2 * z)) / 2 + (4 * order**2 - 1) / (8 * z)  # DLMF 10.40.2
    return np.where(z > _BESSEL_RANGE, far, np.log(special.kve(order, z))) - z


def _real_lambert_w(special: Any, z: Any, branch: Any = 0) -> Any:
    import numpy as np

    value = special.lambertw(z, np.asarray(branch, int))
    return np.where(value.imag == 0, value.real, np.nan)


_bessel(
    "i",
    log=lambda order, z: log(sympy.besseli(order, z)),
    log_ball=partial(series.log_bessel, "bessel_i"),
    log_array=_log_bessel_i,
)
_bessel("k", log_ball=partial(series.log_bessel, "bessel_k"), log_array=_log_bessel_k)
_bessel("j")
_bessel("y")
_add(
    sympy.LambertW,
    ball=tails.lambert_w,
    series=tails.lambert_w,
    parameters=(1,),
    array=_real_lambert_w,
    maple="LambertW",
    mathematica="ProductLog",
)
_add(
    sympy.zeta,
    ball=arb.zeta,
    series=series.zeta,
    array="scipy.special.zeta",
    largest_exact=_SHORT_GAMMA,
    maple="Zeta",
    mathematica="Zeta",
)
_add(sympy.Si, flint="si", array=lambda special, z: special.sici(z)[0], names=(), maple="Si")
_add(sympy.Ci, flint="ci", analytic=_off_negative_axis, names=(), maple="Ci")
_add(sympy.Ei, flint="ei", complex=None, array="scipy.special.expi", names=(), maple="Ei")

# Our stand-ins for SymPy's own

_add(Power, names=(), ball=series.power, series=series.power, array="numpy.float_power")
_TWINS = {Exp: exp, Log: log, Floor: sympy.floor, RealAbs: sympy.Abs, LambertW: sympy.LambertW}
FUNCTIONS |= {
    ours: replace(FUNCTIONS[theirs], function=ours, names=()) for ours, theirs in _TWINS.items()
}
FUNCTIONS[Ceiling] = replace(
    FUNCTIONS[sympy.ceiling], function=Ceiling, names=(), rewrite=lambda z: -Floor(-z)
)

TYPED_NAMES = {name: entry for entry in FUNCTIONS.values() for name in entry.names}
