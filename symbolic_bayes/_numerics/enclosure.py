"""Turn a SymPy expression into a function on balls, or on Taylor series of balls.

Functions are looked up in the table ``FUNCTIONS``. Any other node must be ``Enclosable``.
"""

import operator
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial, reduce
from itertools import count
from operator import itemgetter
from typing import Any, Protocol, TypeVar, cast, overload

import sympy
from flint import arb, arb_series, fmpq, fmpz_poly
from sympy import Expr, S, Symbol

from ..errors import InvalidInput
from .balls import NAN, at_each_precision
from .functions import FUNCTIONS, SpecialFunction
from .series import Ball, divide, integer_power, log_sum_exp, power, square_root, value_of

Part = TypeVar("Part")  # what a formula is evaluated in: balls, series, complex balls or ranges
Call = tuple[Callable[..., Part], Sequence[Expr]]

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


class RealFunction(Protocol):
    """A formula on balls. It gives a Taylor series if any argument is one."""

    @overload
    def __call__(self, *values: arb) -> arb: ...
    @overload
    def __call__(self, x: arb_series, /) -> arb_series: ...
    @overload
    def __call__(self, *values: Ball) -> Ball: ...


class Enclosable:
    """A node outside the table of functions that knows its own enclosure."""

    __slots__ = ()
    _ball: Callable[..., Ball]  # takes a ball for each of the node's arguments

    def _own_ball(self: Expr) -> arb:
        """Enclose the node, which is a number. Override this to see the arguments as formulas."""
        return value_of(self._ball(*map(enclose, self.args)))


def enclose(constant: Expr) -> arb:
    """Return a ball that holds a real constant, at the working precision; NaN if it cannot."""
    return _constant(constant)()


def can_enclose(constant: Expr) -> bool:
    """Whether every function in a constant has a form on balls. An ``Integral`` has none."""
    if not constant.args or isinstance(constant, sympy.CRootOf):
        return True
    is_arithmetic = constant.is_Add or constant.is_Mul or constant.is_Pow
    is_known = is_arithmetic or constant.func in FUNCTIONS or isinstance(constant, Enclosable)
    return is_known and all(map(can_enclose, constant.args))


def ball_function(expr: Expr, variables: Sequence[Symbol]) -> RealFunction:
    """Return ``expr`` as a function that takes one ball or series for each variable."""
    return _ball_function(expr, tuple(variables))


@lru_cache(maxsize=4096)
def _ball_function(expr: Expr, variables: tuple[Symbol, ...]) -> RealFunction:
    function = compiled(expr, variables, _call, arb) if variables else _constant(expr)
    return cast(RealFunction, function)  # each step gives a series only if it is given one


def compiled(
    expr: Expr,
    variables: tuple[Symbol, ...],
    call_of: Callable[[Expr, tuple[Symbol, ...]], Call[Part]],
    convert: Callable[[arb], Part],
) -> Callable[..., Part]:
    """Return a function that computes each distinct part of ``expr`` once, in a slot of its own.

    ``call_of`` says how to compute a part from others. The constant parts are enclosed once at each
    precision, and passed through ``convert``.
    """
    slot_of = {variable: slot for slot, variable in enumerate(variables)}
    free_slots = count(len(variables))
    constants: dict[int, Callable[[], arb]] = {}
    steps: list[tuple[int, Callable[..., Part], Callable[[list[Part]], Sequence[Part]]]] = []

    def place(part: Expr) -> int:
        if part in slot_of:
            return slot_of[part]
        if part.has(*variables):
            function, arguments = call_of(part, variables)
            first, *rest = map(place, arguments)
            pick = itemgetter(first, *rest) if rest else itemgetter(slice(first, first + 1))
            slot_of[part] = next(free_slots)
            steps.append((slot_of[part], function, pick))
        else:
            slot_of[part] = next(free_slots)
            constants[slot_of[part]] = _constant(part)
        return slot_of[part]

    result = place(expr)
    others = range(len(variables), next(free_slots))
    with_constants = at_each_precision(
        lambda: [convert(constants[slot]() if slot in constants else NAN) for slot in others]
    )

    def evaluate(*values: Part) -> Part:
        slots = [*values, *with_constants()]
        for slot, function, pick in steps:
            slots[slot] = function(*pick(slots))
        return slots[result]

    return evaluate


@lru_cache(maxsize=4096)
def _constant(expr: Expr) -> Callable[[], arb]:
    if expr.is_Rational or expr.is_Float:
        fraction = sympy.Rational(expr)
        return partial(arb, fmpq(fraction.p, fraction.q))
    function, arguments = _call(expr, ())
    parts = [_constant(argument) for argument in arguments]
    return at_each_precision(lambda: value_of(function(*[part() for part in parts])))


@lru_cache(maxsize=4096)
def _call(expr: Expr, variables: tuple[Symbol, ...]) -> Call[Ball]:
    """Return the function on balls and series at the head of an expression, and its arguments."""
    if call := _tighter_form(expr, variables) or arithmetic_call(expr):
        return call
    if expr.is_Pow:
        return (square_root, [expr.base]) if expr.exp is S.Half else (power, expr.args)
    if isinstance(expr, sympy.CRootOf):
        return partial(_polynomial_root, expr), []
    if entry := FUNCTIONS.get(expr.func):
        return _on_balls_or_series(entry) if variables else entry.ball, expr.args
    arguments = expr.args
    if isinstance(expr, Enclosable):
        return (expr._ball, arguments) if variables else (expr._own_ball, [])
    if expr in CONSTANTS:
        return CONSTANTS[expr], []
    if expr.is_Symbol:
        raise InvalidInput(f"{expr} has no value; give it one")
    raise InvalidInput(
        f"{expr.func.__name__} is not supported; write the formula with other functions"
    )


def arithmetic_call(expr: Expr) -> Call[Any] | None:
    """Return the call for a sum, a product or a whole power, on any kind of ball."""
    if expr.is_Pow and expr.exp.is_Integer:
        return partial(integer_power, n=int(expr.exp)), [expr.base]
    if expr.is_Mul:
        below, above = sympy.sift(expr.args, lambda f: f.is_Pow and f.exp == -1, binary=True)
        if below:
            sides = above, [factor.base for factor in below]
            return divide, [sympy.Mul(*side, evaluate=False) for side in sides]
        if _is_negated(expr):
            return operator.neg, [expr.args[1]]
    elif not expr.is_Add:
        return None
    join = operator.add if expr.is_Add else operator.mul
    if len(expr.args) > 2:
        return lambda *parts: reduce(join, parts), expr.args
    first, second = sorted(expr.args, key=_is_negated)
    if expr.is_Add and _is_negated(second):
        return operator.sub, [first, second.args[1]]
    return join, expr.args


def _tighter_form(expr: Expr, variables: Sequence[Symbol]) -> Call[Ball] | None:
    """Return a call that loses fewer digits than the expression as written."""
    exponent = one_less_exp_argument(expr)
    if exponent is not None:
        return _one_less_exp, [exponent]
    if expr.is_Pow and expr.exp == -1 and expr.base.is_Add:
        constant, rest = expr.base.as_coeff_Add()
        if constant == 1 and isinstance(rest, sympy.exp):
            return _logistic_tail, [rest.exp]
    return _tighter_logarithm(expr.args[0], variables) if isinstance(expr, sympy.log) else None


def one_less_exp_argument(expr: Expr) -> Expr | None:
    """Return z if an expression is 1 - exp(z)."""
    if expr.is_Add and len(expr.args) == 2 and expr.args[0] == 1:
        coefficient, rest = expr.args[1].as_coeff_Mul()
        if coefficient == -1 and isinstance(rest, sympy.exp):
            return rest.exp
    return None


def _is_negated(expr: Expr) -> bool:
    return expr.is_Mul and len(expr.args) == 2 and expr.args[0] is S.NegativeOne


def _one_less_exp(z: Ball) -> Ball:
    return -z.expm1() if isinstance(z, arb) else 1 - z.exp()


def _logistic_tail(z: Ball) -> Ball:
    """Return 1/(1 + exp(z)), also where that exponential is too large for a ball."""
    if isinstance(z, arb) and z > 0:
        return 1 / (1 + (-z).exp()) * (-z).exp()
    return divide(arb(1), 1 + z.exp())


def _tighter_logarithm(inner: Expr, variables: Sequence[Symbol]) -> Call[Ball] | None:
    if not variables:
        return (arb.log1p, [inner - 1]) if S.One in sympy.Add.make_args(inner) else None
    entry = FUNCTIONS.get(inner.func)
    if entry and entry.log_ball and not has_varying_parameter(entry, inner, variables):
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


def has_varying_parameter(entry: SpecialFunction, call: Expr, variables: Sequence[Symbol]) -> bool:
    return any(part.has(*variables) for k, part in enumerate(call.args) if k in entry.parameters)


def _on_balls_or_series(entry: SpecialFunction) -> Callable[..., Ball]:
    """Return a function of the table that takes balls and series alike."""

    def evaluate(*parts: Ball) -> Ball:
        if arb_series not in map(type, parts):
            return entry.ball(*parts)
        if any(type(part) is arb_series for k, part in enumerate(parts) if k in entry.parameters):
            raise InvalidInput(
                f"{entry.function.__name__} cannot have the variable in its order or shape; "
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
            slope = _derivative(entry, len(parts), position)(*shorter)
            total += (slope * part.derivative()).integral()
    return total


@cache
def _derivative(entry: SpecialFunction, arity: int, position: int) -> Callable[..., Ball]:
    arguments = tuple(sympy.Dummy(real=True) for _ in range(arity))
    return ball_function(entry.function(*arguments).diff(arguments[position]), arguments)


def _polynomial_root(root: sympy.CRootOf) -> arb:
    """SymPy and flint both list the real roots first, in ascending order."""
    polynomial = fmpz_poly([int(coefficient) for coefficient in reversed(root.poly.all_coeffs())])
    found = polynomial.complex_roots()[root.index][0]
    return found.real if found.imag.is_zero() else NAN
