"""The names that text may use, in Python, SymPy and Maple spelling."""

from collections.abc import Callable
from functools import partial
from typing import Any

import sympy
from sympy import Expr, S

from .._exact.forms import build, power
from .._exact.special import BetaI, GammaP, GammaQ, Phi

CONSTANTS = {
    "pi": S.Pi,
    "Pi": S.Pi,
    "PI": S.Pi,
    "π": S.Pi,
    "E": S.Exp1,
    "EulerGamma": S.EulerGamma,
    **dict.fromkeys(["oo", "inf", "Inf", "infinity", "Infinity"], S.Infinity),
    **dict.fromkeys(["nan", "NaN", "undefined"], S.NaN),
    **dict.fromkeys(["True", "true", "otherwise"], S.true),
    **dict.fromkeys(["False", "false"], S.false),
}


def _piecewise(*parts: Any) -> Expr:
    """SymPy's (value, condition) pairs, or Maple's condition, value, ..., with 0 as the default."""
    if isinstance(parts[0], tuple):
        return sympy.Piecewise(*parts)
    branches = [(value, condition) for condition, value in zip(parts[::2], parts[1::2])]
    return sympy.Piecewise(*branches, (parts[-1] if len(parts) % 2 else 0, True))


def _gamma(a: Expr, *z: Expr) -> Expr:
    return build(sympy.uppergamma, a, *z) if z else build(sympy.gamma, a)


def _log(z: Expr, base: Any = None) -> Expr:
    return sympy.log(z) if base is None else sympy.log(z) / sympy.log(base)


_SYMPY_NAMES = (
    "exp sin cos tan cot sec csc asin acos atan acot atan2 sinh cosh tanh coth sech csch asinh acosh atanh "
    "erf erfc erfi Abs sign floor ceiling Max Min Heaviside factorial binomial beta loggamma uppergamma "
    "lowergamma besseli besselj besselk bessely LambertW zeta sinc And Or Not Eq Ne Lt Le Gt Ge"
)
_ALIASES = {
    "signum": "sign",
    "ceil": "ceiling",
    "maximum": "max",
    "minimum": "min",
    "fabs": "abs",
    "ln": "log",
    "lngamma": "loggamma",
    "lgamma": "loggamma",
    "pow": "power",
    "where": "piecewise",
    "ifelse": "piecewise",
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "cot", "sinh", "cosh", "tanh")},
}
# Looked up in lower case, so that GAMMA, BesselI and Beta all work.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name.lower(): partial(build, getattr(sympy, name)) for name in _SYMPY_NAMES.split()},
    **{function.__name__.lower(): function for function in (Phi, GammaP, GammaQ, BetaI)},
    "piecewise": _piecewise,
    "gamma": _gamma,
    "power": power,
    "sqrt": lambda z: power(z, S.Half),
    "cbrt": lambda z: power(z, S.One / 3),
    "log": _log,
    "log10": partial(_log, base=10),
    "log2": partial(_log, base=2),
    "log1p": lambda z: sympy.log(1 + z),
    "expm1": lambda z: sympy.exp(z) - 1,
    "surd": lambda z, n: power(z, 1 / n) if n.is_even else sympy.sign(z) * power(abs(z), 1 / n),
    "evalf": lambda z, digits=None: z,
    "unapply": lambda z, *variables: z,
    "rational": lambda p, q=1: p / q,
}
FUNCTIONS |= {alias: FUNCTIONS[name] for alias, name in _ALIASES.items()}
