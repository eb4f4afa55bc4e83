"""What the package must know of a function. The entries are in ``_exact/functions``."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from flint import acb, arb, arb_series
from sympy import Expr

ArrayForm = Callable[..., Any]  # on NumPy arrays, which this layer does not import


@dataclass(frozen=True)
class SpecialFunction:
    """One function in all its forms. Each form takes the arguments in SymPy's order.

    Attributes
    ----------
    function
        The SymPy class.
    ball
        The function on real balls.
    names
        What a user may type for it, in lower case.
    series
        The function on Taylor series of balls. Without it, SymPy's derivative is used.
    parameters
        The positions of arguments, such as an order, that must not depend on the variable.
    monotone
        Whether it is monotone in its last argument on each side of 0, up to and including 0.
        Proofs rest on this.
    complex
        The function on complex balls, if it has such a form.
    analytic
        Whether complex arguments are clear of its branch cuts. Poles need no test.
    array
        The dotted name of its form on arrays, or a function whose first argument is
        ``scipy.special``. NumPy's own, ``"numpy.exp"``, work in any width of float.
    log
        The logarithm of a positive function, as a formula in which nothing overflows, provided
        that ``log(f(...))`` is evaluated by the ``log_array`` or ``log_ball`` of f.
    log_ball, log_array
        The logarithm on balls and series, and of the absolute value on arrays.
    rewrite
        The same function in terms of more basic ones.
    largest_exact
        Beyond this argument SymPy must not work the value out, as it would be too long.
    maple, mathematica
        Its name in each system, or a template such as ``"ArcTan[{1}, {0}]"``.
    maple_definition, mathematica_definition
        The statement that defines that name, if the system lacks it.
    code, log_code
        The function, and the logarithm of its absolute value, in exported Python, C, Octave and R:
        a name that they all have, or a function written as those of ``portable`` are, which is
        translated with all that it calls. Without these, ``log`` or ``rewrite`` is exported.
    meaning
        How many arguments a derivation shows it with, and the words that explain it there.
    """

    function: type[Expr]
    ball: Callable[..., arb]
    names: tuple[str, ...] = ()
    series: Callable[..., arb_series] | None = None
    parameters: tuple[int, ...] = ()
    monotone: bool = False
    complex: Callable[..., acb] | None = None
    analytic: Callable[..., bool] | None = None
    array: str | ArrayForm | None = None
    log: Callable[..., Expr] | None = None
    log_ball: Callable[..., arb | arb_series] | None = None
    log_array: str | ArrayForm | None = None
    rewrite: Callable[..., Expr] | None = None
    largest_exact: int | None = None
    maple: str | None = None
    mathematica: str | None = None
    maple_definition: str | None = None
    mathematica_definition: str | None = None
    code: str | Callable[..., float] | None = None
    log_code: Callable[..., float] | None = None
    meaning: tuple[int, str] | None = None

    @property
    def in_numpy(self) -> bool:
        """Whether NumPy alone evaluates it."""
        return isinstance(self.array, str) and self.array.startswith("numpy.")

    def on_arrays(self) -> ArrayForm | None:
        """Import and return the function on arrays, if there is one."""
        return _imported(self.array)

    def log_on_arrays(self) -> ArrayForm | None:
        """Import and return its stable logarithm on arrays of doubles, if there is one."""
        return _imported(self.log_array)


def _imported(form: str | ArrayForm | None) -> ArrayForm | None:
    if form is None:
        return None
    if isinstance(form, str):
        return pkgutil.resolve_name(form)
    special = pkgutil.resolve_name("scipy.special")
    return lambda *arguments: form(special, *arguments)


FUNCTIONS: dict[type, SpecialFunction] = {}


def entry_of(call: Expr) -> SpecialFunction | None:
    """Return the entry of a call's function, or else of the nearest that it derives from."""
    return next((FUNCTIONS[kind] for kind in type(call).__mro__ if kind in FUNCTIONS), None)
