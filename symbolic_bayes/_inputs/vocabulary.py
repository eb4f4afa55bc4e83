"""What the names in a text mean, in the spellings of Python, SymPy and Maple.

Special functions come from their one table. Here are the constants, the functions that are only
ways of writing others, and the names whose meaning depends on whose spelling they are.
"""

import unicodedata
from collections.abc import Callable
from functools import partial

import sympy
from sympy import Basic, Expr, S

from .._exact import functions
from .._exact.forms import build, power
from .._exact.special import Phi
from ..errors import InvalidInput
from .tokens import Token

Function = Callable[..., Basic]

CONSTANTS: dict[str, Basic] = {
    **dict.fromkeys(["pi", "Pi", "PI", "π"], S.Pi),
    "EulerGamma": S.EulerGamma,
    **dict.fromkeys(["oo", "inf", "Inf", "infinity", "Infinity"], S.Infinity),
    **dict.fromkeys(["nan", "NaN", "undefined"], S.NaN),
    **dict.fromkeys(["True", "true", "otherwise"], S.true),
    **dict.fromkeys(["False", "false"], S.false),
}
# After a module's name, as in math.e, these cannot be anyone's symbols.
MODULE_CONSTANTS = CONSTANTS | {
    "e": S.Exp1,
    "E": S.Exp1,
    "tau": 2 * S.Pi,
    "euler_gamma": S.EulerGamma,
}
AMBIGUOUS_E = (
    "E may be Euler's number or a symbol such as an energy; write exp(1) for the number, or give "
    "the symbol another name, such as Es"
)
_PHI = "may be the normal density or its integral; write exp(-x^2/2)/sqrt(2*pi), or Phi(x)"
AMBIGUOUS_CALLS = {
    **dict.fromkeys(["phi", "φ", "ϕ"], _PHI),
    "N": "may give a variance or a deviation; write Normal(mean, sd), with the standard deviation",
}


def _piecewise(*parts: Basic | tuple[Basic, ...]) -> Expr:
    """Take SymPy's (value, condition) pairs, or Maple's condition, value, ..., otherwise."""
    if isinstance(parts[0], tuple):
        return sympy.Piecewise(*parts)
    branches = [(value, condition) for condition, value in zip(parts[::2], parts[1::2])]
    if any(isinstance(condition, Expr) for _, condition in branches):
        raise InvalidInput("piecewise takes a condition, then its value, and so on in turn")
    return sympy.Piecewise(*branches, (parts[-1] if len(parts) % 2 else 0, True))


def _gamma(a: Expr, z: Expr | None = None) -> Expr:
    if z is None:
        return build(sympy.gamma, a)
    raise InvalidInput(
        "with two arguments this is ambiguous. For a family, write Gamma(shape, scale) on its "
        "own; for a function, uppergamma(a, z) or lowergamma(a, z)"
    )


def _upper_gamma(a: Expr, z: Expr | None = None) -> Expr:
    return build(sympy.gamma, a) if z is None else build(sympy.uppergamma, a, z)


def _exponential_integral(a: Expr, z: Expr | None = None) -> Expr:
    """Maple's Ei(a, z) is the integral of exp(-z*t)/t**a for t > 1."""
    return build(sympy.Ei, a) if z is None else power(z, a - 1) * build(sympy.uppergamma, 1 - a, z)


def _maple_zeta(*arguments: Expr) -> Expr:
    """Maple's Zeta(n, z) is the nth derivative, and Zeta(0, z, a) is Hurwitz's function."""
    if len(arguments) == 1:
        return build(sympy.zeta, *arguments)
    if arguments[0] != 0:
        raise InvalidInput(
            "Maple's Zeta(n, z) is a derivative, which cannot be used here; for Hurwitz's "
            "function write Zeta(0, s, a)"
        )
    return build(sympy.zeta, *arguments[1:])


def _arctan(y: Expr, x: Expr | None = None) -> Expr:
    return build(sympy.atan, y) if x is None else build(sympy.atan2, y, x)


def _lambert(*arguments: Expr) -> Expr:
    """Maple puts the branch first, and SymPy puts it last."""
    if len(arguments) == 2 and arguments[0] in (0, -1):
        arguments = arguments[::-1]
    return build(sympy.LambertW, *arguments)


def _log(z: Expr, base: Expr | int | None = None) -> Expr:
    return sympy.log(z) if base is None else sympy.log(z) / sympy.log(base)


def _real_root(z: Expr, n: Expr) -> Expr:
    return power(z, 1 / n) if n.is_even else sympy.sign(z) * power(abs(z), 1 / n)


_LOGIC = (sympy.And, sympy.Or, sympy.Not, sympy.Eq, sympy.Ne)
# Looked up in lower case, so that BesselI and Beta work too. These go before the table's.
_ANY_CASE: dict[str, Function] = {
    **{function.__name__.lower(): function for function in _LOGIC},
    **{"lt": sympy.Lt, "le": sympy.Le, "gt": sympy.Gt, "ge": sympy.Ge},
    **dict.fromkeys(["piecewise", "where", "ifelse"], _piecewise),
    **dict.fromkeys(["power", "pow"], power),
    **dict.fromkeys(["log", "ln"], _log),
    "gamma": _gamma,
    "arctan": _arctan,
    "arccot": lambda z: S.Pi / 2 - build(sympy.atan, z),  # Maple's runs from π down to 0
    "lambertw": _lambert,
    "sqrt": lambda z: power(z, S.Half),
    "cbrt": lambda z: power(z, S.One / 3),
    "square": lambda z: power(z, S(2)),
    "absolute": sympy.Abs,
    "log10": partial(_log, base=10),
    "log2": partial(_log, base=2),
    "log1p": lambda z: sympy.log(1 + z),
    "expm1": lambda z: sympy.exp(z) - 1,
    "surd": _real_root,
    "evalf": lambda z, digits=None: z,
    "unapply": lambda z, *variables: z,
    "rational": lambda p, q=1: p / q,
}
_AS_SPELT: dict[str, Function] = {
    "Ei": _exponential_integral,
    "GAMMA": _upper_gamma,
    "Γ": _upper_gamma,
    "Zeta": _maple_zeta,
    "Φ": Phi,
}
_BY_MODULE: dict[tuple[str, str], Function] = {
    ("numpy", "sinc"): lambda z: build(sympy.sinc, S.Pi * z),
    ("numpy", "cbrt"): partial(_real_root, n=S(3)),
    ("math", "cbrt"): partial(_real_root, n=S(3)),
}


def function_names() -> list[str]:
    """Return the name of every function, in lower case."""
    return [*_ANY_CASE, *functions.TYPED_NAMES]


def function_named(token: Token) -> Function | None:
    """Return the function that a name stands for, if there is one."""
    if (token.module, token.text) in _BY_MODULE:
        return _BY_MODULE[token.module, token.text]
    if token.text in _AS_SPELT:
        return _AS_SPELT[token.text]
    name = unicodedata.normalize("NFKC", token.text).lower()  # log₂ is log2
    if name in _ANY_CASE:
        return _ANY_CASE[name]
    entry = functions.TYPED_NAMES.get(name)
    return partial(build, entry.function) if entry else None
