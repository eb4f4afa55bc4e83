"""The entries of the normal distribution, the gamma function and its kin, and Bessel functions."""

from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Any

import sympy
from sympy import gamma, log, loggamma, sqrt

from ..._numerics import acb, arb, arb_series, series, tails
from ..forms import beta_in_gammas
from ..inverse_tails import BetaIInverse, GammaPInverse, GammaQInverse
from ..owen import OwenT
from ..special import BetaI, GammaP, GammaQ, Phi, PhiInverse
from ..special.gamma import LARGE_SHAPE
from . import portable
from .entries import add, everywhere, off_negative_axis, off_outer_real_axis, usual

if TYPE_CHECKING:
    from numpy import ndarray

# The normal distribution


def _owens_t(special: ModuleType, h: "ndarray", *ends: "ndarray") -> "ndarray":
    """With two ends it is a difference, and NaN where that cancels more than four bits."""
    import numpy as np

    last = special.owens_t(h, ends[-1])
    gap = last - special.owens_t(h, ends[0]) if len(ends) == 2 else last
    return np.where(16 * np.abs(gap) >= np.abs(last), gap, np.nan)


usual(
    "erf",
    monotone=True,
    array="scipy.special.erf",
    code="erf",
    rewrite=lambda z: 2 * Phi(sqrt(2) * z) - 1,
    meaning=(1, "the error function"),
)
usual(
    "erfc",
    monotone=True,
    array="scipy.special.erfc",
    code="erfc",
    rewrite=lambda z: 2 * Phi(-sqrt(2) * z),
    log=lambda z: log(2) + log(Phi(-sqrt(2) * z)),
    meaning=(1, "the complementary error function"),
)
usual("erfi", monotone=True, array="scipy.special.erfi")
add(
    sympy.erfinv,
    flint="erfinv",
    monotone=True,
    array="scipy.special.erfinv",
    mathematica="InverseErf",
)
add(
    sympy.erfcinv,
    flint="erfcinv",
    monotone=True,
    array="scipy.special.erfcinv",
    mathematica="InverseErfc",
)
add(
    Phi,
    ball=Phi._ball,
    series=Phi._ball,
    monotone=True,
    complex=lambda z: (z / -arb(2).sqrt()).erfc() / 2,
    array="scipy.special.ndtr",
    log=lambda z: log(Phi(z)),
    log_ball=tails.log_normal_cdf,
    log_array="scipy.special.log_ndtr",
    log_code=portable.log_phi,
    maple="Phi",
    maple_definition="Phi := (z) -> erfc(-z/sqrt(2))/2:",
    mathematica="Phi",
    mathematica_definition="Phi[z_] := Erfc[-z/Sqrt[2]]/2;",
    meaning=(1, "the standard normal distribution function"),
)
add(
    PhiInverse,
    ball=PhiInverse._ball,
    monotone=True,
    array="scipy.special.ndtri",
    meaning=(1, "the standard normal quantile function"),
)
add(
    OwenT,
    ball=OwenT._ball,
    array=_owens_t,
    maple="OwenT",
    maple_definition="OwenT := (h, a) -> "
    "Int(exp(-h^2*(1 + unknown^2)/2)/(1 + unknown^2), unknown = 0 .. a)/(2*Pi):",
    mathematica="OwenT",
    meaning=(2, "Owen's T function"),
)

# The gamma function and its kin

_SHORT_GAMMA, _SHORT_SUM = 20, 200  # 20! has 19 digits; uppergamma(200, z) has 200 terms
_FAR_BELOW = 4  # deviations below the mean, from which SciPy is wrong for a large shape


def _gamma_tail(special: ModuleType, a: "ndarray", z: "ndarray", is_upper: bool) -> "ndarray":
    """Return P or Q; by two terms of Temme's expansion (DLMF 8.12) where SciPy's is wrong."""
    import numpy as np

    value = special.gammaincc(a, z) if is_upper else special.gammainc(a, z)
    if not np.any(a > LARGE_SHAPE):
        return value
    mu = (z - a) / a
    eta = -np.sqrt(2 * (mu - np.log1p(mu)))
    terms = 1 / mu - 1 / eta + (eta**-3 - mu**-3 - mu**-2 - 1 / (12 * mu)) / a
    density = np.exp(-a * eta**2 / 2) / np.sqrt(2 * np.pi * a)
    lower = special.ndtr(eta * np.sqrt(a)) - terms * density
    is_wrong = (a > LARGE_SHAPE) & (a - z > _FAR_BELOW * np.sqrt(a))
    return np.where(is_wrong, 1 - lower if is_upper else lower, value)


add(
    gamma,
    flint="gamma",
    array="scipy.special.gamma",
    log=loggamma,
    log_array="scipy.special.gammaln",
    log_code=portable.log_gamma,
    largest_exact=_SHORT_GAMMA,
    maple="GAMMA",
    mathematica="Gamma",
    meaning=(1, "the gamma function"),
)
add(
    loggamma,
    "lngamma",
    "lgamma",
    flint="lgamma",
    series=series.log_gamma,
    analytic=off_negative_axis,
    array="scipy.special.gammaln",
    largest_exact=_SHORT_GAMMA,
    code=portable.log_gamma,
    maple="lnGAMMA",
    mathematica="LogGamma",
    meaning=(1, "the logarithm of the gamma function"),
)
add(
    sympy.polygamma,
    names=(),
    ball=series.polygamma,
    series=series.polygamma,
    parameters=(0,),
    array="scipy.special.polygamma",
    maple="Psi",
    mathematica="PolyGamma",
)
add(
    sympy.factorial,
    **everywhere(lambda n: (n + 1).gamma()),
    array=lambda special, n: special.gamma(n + 1),
    log=lambda n: loggamma(n + 1),
    rewrite=lambda n: gamma(n + 1),
    largest_exact=_SHORT_GAMMA,
    maple="factorial",
    mathematica="Factorial",
)
add(
    sympy.binomial,
    **everywhere(lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()),
    array="scipy.special.binom",
    log=lambda n, k: loggamma(n + 1) - loggamma(k + 1) - loggamma(n - k + 1),
    rewrite=lambda n, k: gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1)),
    largest_exact=_SHORT_SUM,
    maple="binomial",
    mathematica="Binomial",
)
add(  # SymPy writes beta(n, n + 1) with a Catalan number
    sympy.catalan,
    names=(),
    **everywhere(lambda n: (2 * n + 1).gamma() * (n + 1).rgamma() * (n + 2).rgamma()),
    rewrite=lambda n: gamma(2 * n + 1) / (gamma(n + 1) * gamma(n + 2)),
)
add(
    sympy.beta,
    **everywhere(lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma()),
    array="scipy.special.beta",
    log=lambda a, b: loggamma(a) + loggamma(b) - loggamma(a + b),
    log_array="scipy.special.betaln",
    rewrite=beta_in_gammas,
    maple="Beta",
    mathematica="Beta",
    meaning=(2, "the beta function"),
)
_INCOMPLETE: dict[str, Any] = {"parameters": (0,), "monotone": True, "analytic": off_negative_axis}
add(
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
add(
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
add(
    GammaP,
    **_INCOMPLETE,
    ball=GammaP._ball,
    complex=lambda a, z: z.gamma_lower(a, regularized=1),
    array=partial(_gamma_tail, is_upper=False),
    maple="GammaP",
    maple_definition="GammaP := (a, z) -> z^a*exp(-z)*hypergeom([1], [a + 1], z)/GAMMA(a + 1):",
    mathematica="GammaRegularized[{0}, 0, {1}]",
    meaning=(2, "the regularised lower incomplete gamma function"),
)
add(
    GammaQ,
    **_INCOMPLETE,
    ball=GammaQ._ball,
    complex=lambda a, z: z.gamma_upper(a, regularized=1),
    array=partial(_gamma_tail, is_upper=True),
    maple="GammaQ",
    maple_definition="GammaQ := (a, z) -> GAMMA(a, z)/GAMMA(a):",
    mathematica="GammaRegularized",
    meaning=(2, "the regularised upper incomplete gamma function (not the normal tail)"),
)
add(
    BetaI,
    ball=BetaI._ball,
    parameters=(0, 1),
    monotone=True,
    complex=lambda a, b, z: z.beta_lower(a, b, regularized=1),
    analytic=lambda a, b, z: off_outer_real_axis(2 * z - 1),
    array="scipy.special.betainc",
    maple="BetaI",
    maple_definition="BetaI := (a, b, z) -> z^a*hypergeom([a, 1 - b], [a + 1], z)/(a*Beta(a, b)):",
    mathematica="BetaRegularized[{2}, {0}, {1}]",
    meaning=(3, "the regularised incomplete beta function"),
)
add(
    GammaPInverse,
    names=(),
    ball=GammaPInverse._ball,
    parameters=(0,),
    meaning=(2, "the quantile function of the gamma law of that shape and scale 1"),
)
add(
    GammaQInverse,
    names=(),
    ball=GammaQInverse._ball,
    parameters=(0,),
    meaning=(2, "the point that the gamma law of that shape and scale 1 exceeds so often"),
)
add(
    BetaIInverse,
    names=(),
    ball=BetaIInverse._ball,
    parameters=(0, 1),
    meaning=(3, "the quantile function of the beta law of those shapes"),
)

# Bessel functions, and others

_BESSEL_RANGE = 1e9  # SciPy gives NaN a little beyond this
_NEAR_UNDERFLOW = 1e-280
_NEAR_BRANCH_POINT = 1e-6  # of 2*(e*z + 1); closer in, SciPy's iteration for W stops too soon


def _bessel(
    kind: str, on_balls: Callable[..., Any], on_complex: Callable[..., acb], **forms: Any
) -> None:
    is_entire = kind in "ij"  # for a whole order
    add(
        vars(sympy)[f"bessel{kind}"],
        ball=on_balls,
        series=on_balls,
        parameters=(0,),
        complex=lambda order, z: on_complex(z, order),
        analytic=lambda order, z: (is_entire and order.real.is_integer()) or off_negative_axis(z),
        array=f"scipy.special.{kind}v",
        maple=f"Bessel{kind.upper()}",
        mathematica=f"Bessel{kind.upper()}",
        **forms,
    )


def _log_bessel_i(special: ModuleType, order: "ndarray", z: "ndarray") -> "ndarray":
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


def _log_bessel_k(special: ModuleType, order: "ndarray", z: "ndarray") -> "ndarray":
    import numpy as np

    far = np.log(np.pi / (2 * z)) / 2 + (4 * order**2 - 1) / (8 * z)  # DLMF 10.40.2
    return np.where(z > _BESSEL_RANGE, far, np.log(special.kve(order, z))) - z


def _real_lambert_w(special: ModuleType, z: "ndarray", branch: "ndarray | int" = 0) -> "ndarray":
    import numpy as np

    value = special.lambertw(z, np.asarray(branch, int))
    value = np.where(value.imag == 0, value.real, np.nan)
    square = 2 * (np.e * z + 1)
    if np.all(square > _NEAR_BRANCH_POINT):
        return value
    p = np.sqrt(square) * (1 + 2 * branch)
    series = np.polyval([-43 / 540, 11 / 72, -1 / 3, 1, -1], p)  # about the branch point
    return np.where(square > _NEAR_BRANCH_POINT, value, series)


def _exponential_integral(special: ModuleType, order: "ndarray", z: "ndarray") -> "ndarray":
    import numpy as np

    whole = np.asarray(order).astype(int)  # SciPy has no others
    return np.where(whole == order, special.expn(whole, z), np.nan)


_bessel(
    "i",
    series.bessel_i,
    acb.bessel_i,
    log=lambda order, z: log(sympy.besseli(order, z)),
    log_ball=series.log_bessel_i,
    log_array=_log_bessel_i,
    log_code=portable.log_bessel_i,
    meaning=(2, "the modified Bessel function of the first kind"),
)
_bessel(
    "k",
    series.bessel_k,
    acb.bessel_k,
    monotone=True,
    log_ball=series.log_bessel_k,
    log_array=_log_bessel_k,
    log_code=portable.log_bessel_k,
    meaning=(2, "the modified Bessel function of the second kind"),
)
_bessel(
    "j",
    partial(series.cylinder, arb.bessel_j),
    acb.bessel_j,
    meaning=(2, "the Bessel function of the first kind"),
)
_bessel("y", partial(series.cylinder, arb.bessel_y), acb.bessel_y)
add(
    sympy.LambertW,
    ball=tails.lambert_w,
    series=tails.lambert_w,
    parameters=(1,),
    array=_real_lambert_w,
    maple="LambertW",
    mathematica="ProductLog",
    meaning=(1, "Lambert's function; the index −1 marks its lower branch"),
)
add(
    sympy.zeta,
    ball=arb.zeta,
    series=series.zeta,
    array="scipy.special.zeta",
    largest_exact=_SHORT_GAMMA,
    maple="Zeta",
    mathematica="Zeta",
    meaning=(1, "Riemann's zeta function, or with a second argument Hurwitz's"),
)
add(sympy.Si, flint="si", array=lambda special, z: special.sici(z)[0], names=(), maple="Si")
add(sympy.Ci, flint="ci", analytic=off_negative_axis, names=(), maple="Ci")
add(
    sympy.Ei,
    flint="ei",
    complex=None,
    monotone=True,
    array="scipy.special.expi",
    names=(),
    maple="Ei",
)
add(
    sympy.expint,
    **_INCOMPLETE,
    ball=series.exponential_integral,
    complex=lambda order, z: z.expint(order),
    array=_exponential_integral,
    names=(),
    maple="Ei",
    mathematica="ExpIntegralE",
)
