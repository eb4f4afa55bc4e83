"""The one table of functions: an entry lets one be typed, enclosed, compiled and exported."""

from dataclasses import replace

import sympy
from sympy import exp, log

from ..._numerics import series
from ..._numerics.functions import FUNCTIONS, SpecialFunction, entry_of
from ..forms import Exp
from ..special import LambertW
from ..stand_ins import Ceiling, Floor, Log, Power, RealAbs
from . import elementary, special  # noqa: F401 (they fill the table)
from .entries import add

__all__ = ["FUNCTIONS", "TYPED_NAMES", "SpecialFunction", "entry_of"]

# Our stand-ins for SymPy's own

add(Power, names=(), ball=series.power, series=series.power, array="numpy.float_power")
_TWINS = {Exp: exp, Log: log, Floor: sympy.floor, RealAbs: sympy.Abs, LambertW: sympy.LambertW}
FUNCTIONS |= {
    ours: replace(FUNCTIONS[theirs], function=ours, names=(), meaning=None)
    for ours, theirs in _TWINS.items()
}
FUNCTIONS[Ceiling] = replace(
    FUNCTIONS[sympy.ceiling], function=Ceiling, names=(), meaning=None, rewrite=lambda z: -Floor(-z)
)

TYPED_NAMES = {name: entry for entry in FUNCTIONS.values() for name in entry.names}
