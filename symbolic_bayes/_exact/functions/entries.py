"""Add an entry to the table of functions, with the forms that can be guessed from its name."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy import Expr

from ..._numerics import acb, arb, arb_series
from ..._numerics.functions import FUNCTIONS, SpecialFunction


def add(function: type[Expr], *aliases: str, flint: str = "", **forms: Any) -> None:
    """Add an entry. Unless a form is given, it is flint's method named ``flint``."""
    name = function.__name__
    if flint:
        for form, kind in (("ball", arb), ("series", arb_series), ("complex", acb)):
            forms.setdefault(form, vars(kind).get(flint))
    forms.setdefault("names", (name.lower(), *aliases))
    FUNCTIONS[function] = SpecialFunction(function, **forms)


def off_negative_axis(*arguments: acb) -> bool:
    """Whether the last argument misses the cut of the logarithm."""
    z = arguments[-1]
    return z.real > 0 or not z.imag.contains(0)


def off_outer_real_axis(z: acb) -> bool:
    """Whether z misses the real numbers beyond -1 and 1."""
    return abs(z.real) < 1 or not z.imag.contains(0)


def everywhere(form: Callable[..., Any]) -> dict[str, Any]:
    """Use one expression on real balls, on series and on complex balls."""
    return {"ball": form, "series": form, "complex": form}


def usual(name: str, **forms: Any) -> None:
    """Add a function that SymPy, flint, Maple and Mathematica all know by one name."""
    add(vars(sympy)[name], flint=name, maple=name, mathematica=name.title(), **forms)
