"""Signs that follow from what is declared of the symbols, for work that cannot split into cases."""

from contextlib import AbstractContextManager

import sympy
from sympy import Expr

from ...errors import NoClosedForm
from ..quantities import ORACLE, Value, setting, sign, symbols_in, to_expr
from .assumptions import NO_FACTS
from .signs import Signs


def possible_signs(value: Value) -> Signs:
    """Return the signs that a value may have, with each symbol real and otherwise as declared."""
    if not symbols_in(value):
        return frozenset({sign(value)})
    return _declared_signs(to_expr(value))


def _declared_signs(expr: Expr) -> Signs:
    reals = {s: sympy.Dummy(s.name, real=True) for s in expr.free_symbols if s.is_real is None}
    return NO_FACTS.signs_of(expr.xreplace(reals))


def one_case(*, typical: bool = False) -> AbstractContextManager[None]:
    """Let ``sign`` answer from the declarations alone, unless a case split is already under way.

    A sign that they leave open raises ``NoClosedForm``. With ``typical`` it is taken to be the
    largest possible, which suits the description of a method, and never a result.
    """

    def answer(expr: Expr, zero_matters: bool) -> int:
        signs = _declared_signs(expr)
        if typical or len(signs) == 1 or (not zero_matters and 1 not in signs):
            return max(signs)
        names = ", ".join(sorted(symbol.name for symbol in expr.free_symbols))
        raise NoClosedForm(
            f"the answer depends on the sign of {sympy.factor(expr)}; give values to {names} "
            "with subs"
        )

    return setting(ORACLE, ORACLE.get() or answer)
