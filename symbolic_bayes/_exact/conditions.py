"""What the conditions of a formula by cases say at a point, and beside it for limits."""

import sympy
from sympy import Basic, Dummy, Expr, PoleError, S, Symbol
from sympy.core.relational import Relational

from .._numerics import precision
from .._numerics.enclosure import can_enclose
from .forms import substitute
from .prints_as import unguarded
from .quantities import BASE_BITS, from_expr, sign

STEP = Dummy(positive=True)  # tends to 0
_CLOSED = {sympy.Lt: sympy.Le, sympy.Gt: sympy.Ge}


def is_thin(condition: Basic, x: Symbol) -> bool:
    """Whether a condition may hold at single values of x."""
    return any(equation.has(x) for equation in condition.atoms(sympy.Eq))


def closure(condition: Basic, x: Symbol) -> Basic:
    """Return a condition that also holds at the edge in x of where this one does."""
    relaxed: dict[Basic, Basic] = {}
    for relation in condition.atoms(Relational):
        if relation.has(x) and type(relation) in _CLOSED:
            relaxed[relation] = _CLOSED[type(relation)](*relation.args, evaluate=False)
        elif relation.has(x) and isinstance(relation, sympy.Ne):
            relaxed[relation] = S.true
    return condition.xreplace(relaxed)


def settled(condition: Basic) -> Basic:
    """Decide the relations between numbers that SymPy left open: those that are exactly equal."""
    decided = {}
    for relation in condition.atoms(Relational):
        if all(side.is_number and can_enclose(side) for side in relation.args):
            with precision(BASE_BITS):
                decided[relation] = relation.func(sign(from_expr(relation.lhs - relation.rhs)), 0)
    return condition.xreplace(decided)


def eventually(condition: Basic, x: Symbol, point: Expr) -> Basic:
    """Decide the relations in x, where x is ``point``, a formula in ``STEP``.

    A relation that cannot be decided is left in the result.
    """
    decided = {}
    for relation in condition.atoms(Relational):
        if relation.has(x):
            gap = substitute(relation.lhs - relation.rhs, {x: point})
            if (side := _sign_near_zero(gap)) is not None:
                decided[relation] = relation.func(side, 0)
    return condition.xreplace(decided)


def _sign_near_zero(expr: Expr) -> int | None:
    from .taylor import ordinary_value, sign_beside  # few results are ever expanded

    if side := sign_beside(expr, STEP, 1):
        return side
    try:
        leading = ordinary_value(expr, STEP) or unguarded(expr).as_leading_term(STEP)
    except (NotImplementedError, PoleError, ValueError):
        return None
    if leading.has(sympy.log(STEP)):
        tiny = Dummy(positive=True)
        leading = leading.subs(sympy.log(STEP), -1 / tiny).as_leading_term(tiny)
    if leading.is_positive:
        return 1
    return -1 if leading.is_negative else None
