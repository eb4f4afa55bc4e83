"""The entries of the elementary functions, and of those with steps or corners."""

from collections.abc import Callable
from functools import partial, reduce
from operator import methodcaller
from typing import Any

import sympy
from sympy import Expr, S, cos, exp, log, sin

from ..._numerics import acb, arb, series
from ..forms import piecewise
from . import portable
from .entries import add, off_negative_axis, off_outer_real_axis, usual


def _off_outer_imaginary_axis(z: acb) -> bool:
    return abs(z.imag) < 1 or not z.real.contains(0)


def _complex_asinh(z: acb) -> acb:
    """Arb's formula cancels in the right half-plane, where a wide ball would give NaN."""
    return -(-z).asinh() if z.real.mid() > 0 else z.asinh()


def _inverse(name: str, analytic: Callable[[acb], bool], **forms: Any) -> None:
    """Add the inverse of a circular or hyperbolic function."""
    defaults: dict[str, Any] = {"monotone": True, "array": f"numpy.arc{name}"}
    defaults |= {"flint": f"a{name}", "code": f"a{name}"}
    defaults |= {"maple": f"arc{name}", "mathematica": f"Arc{name.title()}"}
    add(vars(sympy)[f"a{name}"], f"arc{name}", analytic=analytic, **(defaults | forms))


def _log_cosh(z: Expr) -> Expr:
    return log(exp(z) / 2 + exp(-z) / 2)


# Elementary functions

usual("exp", monotone=True, array="numpy.exp", code=portable.exponential, log=lambda z: z)
add(
    log,
    "ln",
    flint="log",
    monotone=True,
    analytic=off_negative_axis,
    array="numpy.log",
    code=portable.ln,
    maple="ln",
    mathematica="Log",
)
usual("sin", array="numpy.sin", code="sin")
usual("cos", array="numpy.cos", code="cos")
usual("tan", array="numpy.tan", code="tan")
usual("cot", rewrite=lambda z: cos(z) / sin(z))
usual("sec", rewrite=lambda z: 1 / cos(z))
usual("csc", rewrite=lambda z: 1 / sin(z))
usual("sinh", monotone=True, array="numpy.sinh", rewrite=lambda z: exp(z) * (1 - exp(-2 * z)) / 2)
usual(
    "cosh",
    monotone=True,
    array="numpy.cosh",
    rewrite=lambda z: exp(z) * (1 + exp(-2 * z)) / 2,
    log=_log_cosh,
)
usual(
    "tanh",
    monotone=True,
    array="numpy.tanh",
    code="tanh",
    rewrite=lambda z: 2 / (1 + exp(-2 * z)) - 1,
)
usual("coth", monotone=True, rewrite=lambda z: 1 / sympy.tanh(z))
usual(
    "sech",
    monotone=True,
    rewrite=lambda z: 2 * exp(-z) / (1 + exp(-2 * z)),
    log=lambda z: -_log_cosh(z),
)
usual("csch", monotone=True, rewrite=lambda z: 2 * exp(-z) / (1 - exp(-2 * z)))
_inverse("sin", off_outer_real_axis)
_inverse("cos", off_outer_real_axis)
_inverse("tan", _off_outer_imaginary_axis)
_inverse("sinh", _off_outer_imaginary_axis, complex=_complex_asinh)
_inverse("cosh", lambda z: off_negative_axis(z - 1))
_inverse("tanh", off_outer_real_axis)
_inverse(
    "cot",
    lambda z: not z.real.contains(0),
    flint="",
    monotone=False,  # it jumps at 0
    ball=series.arccotangent,
    complex=lambda z: (1 / z).atan(),
    array=None,
    code=None,
    maple=None,  # its arccot is greater by pi at a negative argument
    rewrite=lambda z: sympy.atan(1 / z),
)
add(
    sympy.atan2,
    "arctan2",
    ball=arb.atan2,
    array="numpy.arctan2",
    code="atan2",
    maple="arctan",
    mathematica="ArcTan[{1}, {0}]",
)
add(
    sympy.sinc,
    flint="sinc",
    rewrite=lambda z: piecewise([(S.One, sympy.Eq(z, 0)), (sin(z) / z, True)]),
    maple="piecewise({0} = 0, 1, sin({0})/({0}))",
    mathematica="Sinc",
)

# Functions with steps or corners

add(
    sympy.Abs,
    "fabs",
    ball=abs,
    monotone=True,
    series=series.absolute,
    complex=methodcaller("real_abs"),
    analytic=lambda z: not z.real.contains(0),
    array="numpy.abs",
    code="fabs",
    maple="abs",
    mathematica="Abs",
)
usual(
    "floor",
    monotone=True,
    series=partial(series.stepwise, arb.floor),
    array="numpy.floor",
    code=portable.floor_of,
    meaning=(1, "the greatest whole number not above its argument"),
)
add(
    sympy.ceiling,
    "ceil",
    ball=arb.ceil,
    monotone=True,
    series=partial(series.stepwise, arb.ceil),
    array="numpy.ceil",
    rewrite=lambda z: -sympy.floor(-z, evaluate=False),
    maple="ceil",
    mathematica="Ceiling",
    meaning=(1, "the least whole number not below its argument"),
)
add(
    sympy.sign,
    "signum",
    ball=arb.sgn,
    monotone=True,
    series=partial(series.stepwise, arb.sgn),
    array="numpy.sign",
    rewrite=lambda z: piecewise([(S.One, z > 0), (S.NegativeOne, z < 0), (S.Zero, True)]),
    maple="signum",
    mathematica="Sign",
)
add(
    sympy.Heaviside,
    ball=series.unit_step,
    series=lambda z, at_zero: series.stepwise(lambda t: series.unit_step(t, at_zero), z),
    array="numpy.heaviside",
    rewrite=lambda z, *_: piecewise([(S.One, z >= 0), (S.Zero, True)]),
    maple="piecewise({0} >= 0, 1, 0)",
    mathematica="UnitStep[{0}]",
)
add(
    sympy.Max,
    "maximum",
    ball=lambda *values: reduce(arb.max, values),
    series=lambda *values: reduce(series.larger, values),
    maple="max",
    mathematica="Max",
)
add(
    sympy.Min,
    "minimum",
    ball=lambda *values: reduce(arb.min, values),
    series=lambda *values: -reduce(series.larger, (-value for value in values)),
    maple="min",
    mathematica="Min",
)
