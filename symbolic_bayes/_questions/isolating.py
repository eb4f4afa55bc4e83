"""Solve an equation in closed form by undoing its operations one at a time.

``sympy.solve`` may not return, and knows nothing of the inverses of our distribution functions.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import sympy
from sympy import Expr, S, Symbol

from .._exact.cancellation_safe import CancellationSafe
from .._exact.forms import Exp, exponential, logarithm, power, substitute
from .._exact.inverse_tails import INVERSE_OF
from .._exact.prints_as import unguarded
from .._exact.quantities import ORACLE, from_expr, sign
from .._exact.special import Phi, PhiInverse
from .._exact.tidying import tidy
from ..errors import NoClosedForm

MAX_FACTORED = 60  # operations; a longer formula will not collapse to one use of the unknown

# For each monotone function f, the z at which f(z) = w.
INVERSES: dict[type, Callable[[Expr], Expr]] = {
    Phi: PhiInverse,
    sympy.erf: lambda w: PhiInverse((1 + w) / 2) / sympy.sqrt(2),
    sympy.erfc: lambda w: -PhiInverse(w / 2) / sympy.sqrt(2),
    sympy.exp: logarithm,
    Exp: logarithm,
    sympy.log: exponential,
    sympy.atan: sympy.tan,
    sympy.tanh: sympy.atanh,
    CancellationSafe: lambda w: w,
}


@contextmanager
def signs_at(unknown: Expr, value: Expr) -> Iterator[None]:
    """While an equation is written, answer each question of sign at one value of its unknown."""
    outer = ORACLE.get()

    def answer(expr: Expr, zero_matters: bool) -> int:
        expr = substitute(expr, {unknown: value})
        token = ORACLE.set(outer)
        try:
            return sign(from_expr(expr), zero_matters)
        finally:
            ORACLE.reset(token)

    token = ORACLE.set(answer)
    try:
        yield
    finally:
        ORACLE.reset(token)


def only_solution(expr: Expr, value: Expr, unknown: Symbol) -> Expr | None:
    """Return the unknown in expr = value; None unless each step has just one inverse.

    The caller must know that there is a solution: sqrt(x) = -2 gives 4.
    """
    while expr != unknown:
        if (expr.is_Add or expr.is_Mul) and expr.count(unknown) > 1:
            expr = tidy(expr)
        step = _undone(expr, value, unknown)
        if step is None:  # a formula that is linear in the unknown may not look so
            line = sympy.expand_mul(expr).collect(unknown)
            if line == expr or line.count(unknown) != 1:
                return None
            expr = line
        elif len(step[1]) > 1:
            return None
        else:
            expr, (value,) = step
    return value


def candidates(formula: Expr, target: Expr, unknown: Symbol) -> list[Expr]:
    """Return values among which are all the isolated solutions of formula = target.

    Each branch of a ``Piecewise`` is solved wherever it may hold, so the caller must check them.
    """
    return list(dict.fromkeys(_candidates(unguarded(formula), target, unknown)))


def _candidates(expr: Expr, value: Expr, unknown: Symbol) -> list[Expr]:
    if expr == unknown:
        return [value]
    if not expr.has(unknown):
        if (expr - value).is_zero:  # a whole range of solutions
            raise NoClosedForm(f"it is {value} whatever {unknown} is")
        return []
    if expr.is_Piecewise:
        return [root for part, case in expr.args for root in _in_branch(part, case, value, unknown)]
    step = _undone(expr, value, unknown)
    if step is None:
        return _of_quadratics(expr, value, unknown)
    inner, values = step
    return [root for own in values for root in _candidates(inner, own, unknown)]


def _in_branch(expr: Expr, condition: sympy.Basic, value: Expr, unknown: Symbol) -> list[Expr]:
    """A branch that holds at one value of the unknown offers just that value."""
    for relation in sympy.And.make_args(condition):
        if isinstance(relation, sympy.Eq) and relation.has(unknown):
            return _candidates(relation.lhs - relation.rhs, S.Zero, unknown)
    return _candidates(expr, value, unknown)


def _undone(expr: Expr, value: Expr, unknown: Symbol) -> tuple[Expr, list[Expr]] | None:
    """Undo the last operation, if just one of its arguments holds the unknown.

    Return that argument, and the values that it may take.
    """
    if expr.is_Add or expr.is_Mul:
        constant, rest = expr.as_independent(unknown, as_Add=expr.is_Add)
        if rest == expr:
            return None
        return rest, [value - constant if expr.is_Add else value / constant]
    if expr.is_Pow and not expr.base.has(unknown):
        return expr.exp, [logarithm(value) / logarithm(expr.base)]
    if expr.is_Pow and not expr.exp.has(unknown):
        # The base of a power that is not whole is taken to be positive.
        if not expr.exp.is_Integer or expr.exp == -1 or expr.base.is_positive:
            return expr.base, [power(value, 1 / expr.exp)]
        root = power(abs(value), 1 / expr.exp)
        return expr.base, [root, -root]
    if isinstance(expr, sympy.Abs):
        return expr.args[0], [value, -value]
    if expr.func in INVERSE_OF and not sympy.Tuple(*expr.args[:-1]).has(unknown):
        return expr.args[-1], [INVERSE_OF[expr.func](*expr.args[:-1], value)]
    inverse = next((INVERSES[kind] for kind in type(expr).__mro__ if kind in INVERSES), None)
    return None if inverse is None else (expr.args[0], [inverse(value)])


def _of_quadratics(expr: Expr, value: Expr, unknown: Symbol) -> list[Expr]:
    """Solve a ratio of quadratics, or a product such as m*sqrt(n)/sqrt(m + 1) by squaring it."""
    if sympy.count_ops(expr) <= MAX_FACTORED:
        for left, right in ((expr, value), (expr**2, value**2)):
            level = sympy.Dummy()
            if left.is_rational_function(unknown):
                polynomial = sympy.Poly(sympy.cancel(left - level).as_numer_denom()[0], unknown)
                if polynomial.degree() <= 2:
                    return [root.xreplace({level: right}) for root in sympy.roots(polynomial)]
    raise NoClosedForm(f"{unknown} cannot be isolated")
