"""Turn a SymPy expression into a function on balls, or on Taylor series of balls.

Functions are looked up in the table ``FUNCTIONS``. Any other node must be ``Enclosable``.
"""

import operator
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial, reduce

import sympy
from flint import arb, arb_series, ctx, fmpq, fmpz_poly
from sympy import Expr, S, Symbol

from ..errors import InvalidInput
from .balls import NAN
from .functions import FUNCTIONS, SpecialFunction
from .series import Ball, divide, integer_power, log_sum_exp, power, square_root, value_of

Compiled = Callable[[Sequence[Ball]], Ball]
Call = tuple[Callable[..., Ball], Sequence[Expr]]

CONSTANTS = {
    sympy.pi: arb.pi,
    sympy.E: arb.const_e,
    sympy.EulerGamma: arb.const_euler,
    sympy.Catalan: arb.const_catalan,
    sympy.GoldenRatio: lambda: (1 + arb(5).sqrt()) / 2,
    sympy.oo: arb.pos_inf,
    -sympy.oo: arb.neg_inf,
    sympy.nan: arb.nan,
    sympy.zoo: arb.nan,
    sympy.I: arb.nan,
}


class Enclosable:
    """A node outside the table of functions that knows its own enclosure."""

    __slots__ = ()
    _ball: Callable[..., Ball]  # takes a ball for each of the node's arguments

    def _own_ball(self: Expr) -> arb:
        """Enclose the node, which is a number. Override this to see the arguments as formulas."""
        return self._ball(*map(enclose, self.args))


def enclose(constant: Expr) -> arb:
    """Return a ball that holds a real constant, at the working precision; NaN if it cannot."""
    return _compile(constant, ())(())


def can_enclose(constant: Expr) -> bool:
    """Whether every function in a constant has a form on balls. An ``Integral`` has none."""
    if not constant.args or isinstance(constant, sympy.CRootOf):
        return True
    is_arithmetic = constant.is_Add or constant.is_Mul or constant.is_Pow
    is_known = is_arithmetic or constant.func in FUNCTIONS or isinstance(constant, Enclosable)
    return is_known and all(map(can_enclose, constant.args))


def ball_function(expr: Expr, variables: Sequence[Symbol]) -> Callable[..., Ball]:
    """Return ``expr`` as a function that takes one ball or series for each variable."""
    compiled = _compile(expr, tuple(variables))
    return lambda *values: compiled(values)


@lru_cache(maxsize=4096)
def _compile(expr: Expr, variables: tuple[Symbol, ...]) -> Compiled:
    if expr in variables:
        return operator.itemgetter(variables.index(expr))
    if expr.is_Rational or expr.is_Float:
        fraction = sympy.Rational(expr)
        exact = fmpq(fraction.p, fraction.q)
        return lambda _: arb(exact)
    if variables and not expr.has(*variables):
        return _compile(expr, ())
    compiled = _node(expr, variables)
    return compiled if variables else _remembered(compiled)


def _remembered(constant: Compiled) -> Compiled:
    """Evaluate a constant again only when the precision has changed."""
    last = [(0, NAN)]

    def recall(_: Sequence[Ball]) -> arb:
        if last[0][0] != ctx.prec:
            last[0] = ctx.prec, constant(())
        return last[0][1]

    return recall


def _node(expr: Expr, variables: tuple[Symbol, ...]) -> Compiled:
    def apply(function: Callable[..., Ball], *arguments: Expr) -> Compiled:
        parts = [_compile(argument, variables) for argument in arguments]
        if len(parts) == 1:
            (only,) = parts
            return lambda values: function(only(values))
        if len(parts) == 2:
            left, right = parts
            return lambda values: function(left(values), right(values))
        return lambda values: function(*[part(values) for part in parts])

    if special_case := _tighter_form(expr, variables):
        function, arguments = special_case
        return apply(function, *arguments)
    if expr.is_Add or expr.is_Mul:
        join = operator.add if expr.is_Add else operator.mul
        if len(expr.args) == 2:
            return apply(join, *expr.args)
        return apply(lambda *parts: reduce(join, parts), *expr.args)
    if expr.is_Pow:
        base, exponent = expr.args
        if exponent.is_Integer:
            return apply(partial(integer_power, n=int(exponent)), base)
        return apply(square_root, base) if exponent is S.Half else apply(power, base, exponent)
    if isinstance(expr, sympy.CRootOf):
        return lambda _: _polynomial_root(expr)
    arguments = expr.args
    if entry := FUNCTIONS.get(expr.func):
        return apply(_on_balls_or_series(entry, expr, variables), *arguments)
    if isinstance(expr, Enclosable):
        return apply(expr._ball, *arguments) if variables else lambda _: expr._own_ball()
    if expr in CONSTANTS:
        return apply(CONSTANTS[expr])
    if expr.is_Symbol:
        raise InvalidInput(f"{expr} has no value; give it one")
    raise InvalidInput(
        f"{expr.func.__name__} is not supported; write the formula with other functions"
    )


def _tighter_form(expr: Expr, variables: Sequence[Symbol]) -> Call | None:
    """Return a function and its arguments that enclose an expression better or more quickly."""
    if expr.is_Mul:
        below, above = sympy.sift(expr.args, lambda f: f.is_Pow and f.exp == -1, binary=True)
        sides = above, [factor.base for factor in below]
        if below:
            return divide, [sympy.Mul(*side, evaluate=False) for side in sides]
        return (operator.neg, [expr.args[1]]) if _is_negated(expr) else None
    if expr.is_Add and len(expr.args) == 2 and expr.args[0] == 1:
        coefficient, rest = expr.args[1].as_coeff_Mul()
        if coefficient == -1 and isinstance(rest, sympy.exp):
            return _one_less_exp, [rest.exp]
    if expr.is_Add and len(expr.args) == 2:
        first, second = sorted(expr.args, key=_is_negated)
        return (operator.sub, [first, second.args[1]]) if _is_negated(second) else None
    return _tighter_logarithm(expr.args[0], variables) if isinstance(expr, sympy.log) else None


def _is_negated(expr: Expr) -> bool:
    return expr.is_Mul and len(expr.args) == 2 and expr.args[0] is S.NegativeOne


def _one_less_exp(z: Ball) -> Ball:
    return -z.expm1() if isinstance(z, arb) else 1 - z.exp()


def _tighter_logarithm(inner: Expr, variables: Sequence[Symbol]) -> Call | None:
    if not variables:
        return (arb.log1p, [inner - 1]) if S.One in sympy.Add.make_args(inner) else None
    entry = FUNCTIONS.get(inner.func)
    if entry and entry.log_ball and not _has_varying_parameter(entry, inner, variables):
        return entry.log_ball, inner.args
    if inner.is_Add and inner.has(sympy.exp):
        logs = [_log_of(term) for term in inner.args]
        if None not in logs:
            return lambda *parts: log_sum_exp(parts), logs
    return None


def _log_of(term: Expr) -> Expr | None:
    """Return the logarithm of a positive constant times an exponential; None for anything else."""
    constant, rest = term.as_independent(*term.free_symbols, as_Add=False)
    if constant.is_positive and (rest == 1 or isinstance(rest, sympy.exp)):
        return sympy.log(constant) + (0 if rest == 1 else rest.exp)
    return None


def _has_varying_parameter(entry: SpecialFunction, call: Expr, variables: Sequence[Symbol]) -> bool:
    return any(part.has(*variables) for k, part in enumerate(call.args) if k in entry.parameters)


def _on_balls_or_series(
    entry: SpecialFunction, call: Expr, variables: tuple[Symbol, ...]
) -> Callable[..., Ball]:
    """Return a function of the table that takes balls and series alike."""
    if not variables:
        return entry.ball

    def evaluate(*parts: Ball) -> Ball:
        if arb_series not in map(type, parts):
            return entry.ball(*parts)
        if any(type(part) is arb_series for k, part in enumerate(parts) if k in entry.parameters):
            raise InvalidInput(
                f"{call.func.__name__} cannot have the variable in its order or shape; "
                "write the formula with other functions"
            )
        return entry.series(*parts) if entry.series else _by_derivatives(entry, parts)

    return evaluate


def _by_derivatives(entry: SpecialFunction, parts: Sequence[Ball]) -> arb_series:
    """Return the series of a function by integrating that of its derivative."""
    length = min(part.prec for part in parts if type(part) is arb_series)
    total = arb_series([entry.ball(*map(value_of, parts))], prec=length)
    if length == 1:
        return total
    shorter = [
        arb_series(part.coeffs(), prec=length - 1) if type(part) is arb_series else part
        for part in parts
    ]
    for position, part in enumerate(parts):
        if type(part) is arb_series:
            slope = _derivative(entry, len(parts), position)(shorter)
            total += (slope * part.derivative()).integral()
    return total


@cache
def _derivative(entry: SpecialFunction, count: int, position: int) -> Compiled:
    arguments = tuple(sympy.Dummy(real=True) for _ in range(count))
    return _compile(entry.function(*arguments).diff(arguments[position]), arguments)


def _polynomial_root(root: sympy.CRootOf) -> arb:
    """SymPy and flint both list the real roots first, in ascending order."""
    polynomial = fmpz_poly([int(coefficient) for coefficient in reversed(root.poly.all_coeffs())])
    found = polynomial.complex_roots()[root.index][0]
    return found.real if found.imag.is_zero() else NAN
