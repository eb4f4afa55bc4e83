"""Exact reals that carry a ball now and give a formula later, and the one place that decides signs.

A ``Value`` is a flint fraction or a ``Quantity``. A quantity remembers the operation that made it,
so it can be enclosed again at any precision, or written out in SymPy. One that holds symbols has a
NaN ball, and its sign is put to the ``ORACLE`` of the current case split.
"""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cmp_to_key
from itertools import pairwise
from typing import NamedTuple, TypeAlias, TypeVar, cast

import sympy
from sympy import Expr, Rational, Symbol

from .._numerics import NAN, arb, converge, current_bits, enclose, fmpq, precision, precisions
from .._numerics.series import square_root
from ..errors import InvalidInput, NoClosedForm, Undecided
from . import forms
from .cancellation_safe import CancellationSafe
from .constants import HeldRational, NumericIntegral
from .powers import log_of_product
from .printing import in_brief
from .special import LambertW
from .tidying import tidy, without_cancellation

BASE_BITS = 80
FIRST_SIGN_BITS, ALGEBRA_BITS, LATE_ALGEBRA_BITS = 160, 640, 10240  # rungs of one ladder
ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
# Given an expression in symbols and whether 0 matters, the oracle answers with a sign.
ORACLE: ContextVar[Callable[[Expr, bool], int] | None] = ContextVar("oracle", default=None)
Item = TypeVar("Item")


class Operation(NamedTuple):
    """How to get a result from its arguments: as a ball, and as a formula."""

    ball: Callable[..., arb]
    expr: Callable[..., Expr]


def _arithmetic(function: Callable[..., arb], reflected: bool = False) -> Callable[..., "Quantity"]:
    operation = Operation(function, function)

    def forward(self: "Quantity", other: "Value") -> "Quantity":
        ball = function(self.ball, other.ball if isinstance(other, Quantity) else other)
        return Quantity(operation, (self, other), ball)

    def backward(self: "Quantity", other: "Value") -> "Quantity":
        return Quantity(operation, (other, self), function(other, self.ball))

    return backward if reflected else forward


class Quantity:
    """A real number or an expression in symbols, held as the operation that gives it."""

    __slots__ = ("operation", "arguments", "ball", "bits", "formula")

    def __init__(self, operation: Operation, arguments: tuple["Value", ...], ball: arb) -> None:
        self.operation, self.arguments, self.ball = operation, arguments, ball
        self.bits = 0  # the precision at which the ball was last refined
        self.formula: Expr | None = None

    __add__, __radd__ = _arithmetic(operator.add), _arithmetic(operator.add, True)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, True)
    __mul__, __rmul__ = _arithmetic(operator.mul), _arithmetic(operator.mul, True)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv), _arithmetic(operator.truediv, True)

    def __neg__(self) -> "Quantity":
        return Quantity(_NEGATE, (self,), -self.ball)

    def __repr__(self) -> str:
        return in_brief(to_expr(self))


Value: TypeAlias = fmpq | int | Quantity
# The end of an interval may also be a float infinity. It is compared, and never computed with.
INFINITY = cast(Value, math.inf)


def apply(operation: Operation, *arguments: Value) -> Quantity:
    """Return the result of an operation."""
    balls = []
    for part in arguments:  # a comprehension would cost a call, on the hottest path
        balls.append(part.ball if isinstance(part, Quantity) else arb(part))
    return Quantity(operation, arguments, operation.ball(*balls))


def to_ball(value: Value) -> arb:
    """Enclose a value at the working precision."""
    if not isinstance(value, Quantity):
        return arb(value)
    bits = current_bits()
    if value.bits < bits and value.ball.rel_accuracy_bits() < bits - 8:
        value.ball = value.operation.ball(*map(to_ball, value.arguments))
        value.bits = bits
    return value.ball


def rough_ball(value: Value) -> arb:
    """Return whatever ball a value has now."""
    return value.ball if isinstance(value, Quantity) else arb(value)


def size_bound(value: Value, bits: int) -> arb:
    """Return an upper bound on |value|, within about 2**-bits of it even if the value cancels."""
    with precision(bits + 64):
        ball = rough_ball(value)
        if ball.contains(0) and not abs(ball) < arb(2) ** -current_bits():
            ball = to_ball(value)
        return abs(ball).upper()


def accurate_ball(value: Value, bits: int) -> arb:
    """Enclose a number to so many bits of relative accuracy."""
    if type(value) is Quantity and value.ball.is_finite():
        if value.ball.rel_accuracy_bits() >= bits + 4:
            return value.ball
        if value.ball.contains(0) and sign(value) == 0:
            return arb(0)
    return converge(lambda: _best_ball(value), bits, value)


def _best_ball(value: Value) -> arb:
    """Enclose a value; from its formula if that helps, as algebra cancels what a ball cannot."""
    ball = to_ball(value)
    if current_bits() >= ALGEBRA_BITS and ball.contains(0):
        of_formula = enclose(to_expr(value))
        if of_formula.contains(0):
            of_formula = enclose(without_cancellation(to_expr(value)))
        if not of_formula.contains(0):
            return of_formula
    return ball


def to_double(value: Value) -> float:
    """Return the double nearest a number, or an infinity."""
    if type(value) is fmpq and value.height_bits() < 1000:  # Python's division rounds correctly
        return int(value.p) / int(value.q)
    return value if type(value) is float else float(accurate_ball(value, 64).mid())


def to_expr(value: Value) -> Expr:
    """Write a value out in SymPy."""
    if type(value) is fmpq:
        return Rational.from_coprime_ints(int(value.p), int(value.q))
    if not isinstance(value, Quantity):
        try:
            return sympy.sympify(value, strict=True)  # otherwise text would be run as code
        except sympy.SympifyError:
            raise InvalidInput(f"{value!r:.80} is not a number; give a number") from None
    if value.formula is None:
        value.formula = value.operation.expr(*map(to_expr, value.arguments))
    return value.formula


def named_expr(value: Value, names: dict[int, Symbol]) -> Expr:
    """Write a value out with some of its parts, given by their ``id``, replaced by names."""
    if not isinstance(value, Quantity):
        return to_expr(value)
    if id(value) in names:
        return names[id(value)]
    parts = [named_expr(part, names) for part in value.arguments]
    has_name = any(part.free_symbols for part in parts)
    return value.operation.expr(*parts) if has_name else to_expr(value)


def from_expr(expr: Expr) -> Value:
    """Return an exact SymPy expression as a value."""
    if not expr.is_Rational and expr.has(HeldRational):
        coefficient, rest = expr.as_coeff_Mul()
        expr = coefficient * rest.value if isinstance(rest, HeldRational) else expr
    if expr.is_Rational:
        return fmpq(expr.p, expr.q)
    if expr.is_Number:
        return cast(Value, float(expr))
    ball = (lambda: enclose(expr)) if expr.is_number else (lambda: NAN)
    with precision(BASE_BITS):
        return apply(Operation(ball, lambda: expr))


def as_fraction(value: Value) -> fmpq:
    """Return a value that is known to be rational, such as a count, as a fraction."""
    if isinstance(value, Quantity):
        raise TypeError(f"{value} is not held as a fraction")
    return fmpq(value)


def symbols_in(value: Value) -> set[Symbol]:
    """Return the symbols that a value depends on."""
    return to_expr(value).free_symbols if _has_no_ball(value) else set()


def _has_no_ball(value: Value) -> bool:
    return type(value) is Quantity and not value.ball.is_finite()


def settle(value: Value) -> Value:
    """Return a fraction if the value's formula is one, and the value itself otherwise."""
    if type(value) is Quantity and (expr := forms.release(to_expr(value))).is_Rational:
        return from_expr(expr)
    return value


@contextmanager
def setting(variable: ContextVar[Item], value: Item) -> Iterator[None]:
    """Give a context variable, such as ``ORACLE``, a value for a while."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def sign(value: Value, zero_matters: bool = True) -> int:
    """Return the proved sign of a value: -1, 0 or 1.

    Unless ``zero_matters``, a symbolic 0 may be reported as -1, which saves a case.
    """
    if not isinstance(value, Quantity):
        if not value:
            return 0
        return 1 if (value.p if type(value) is fmpq else value) > 0 else -1
    ball = value.ball
    if ball > 0:
        return 1
    if ball < 0:
        return -1
    if ball.is_zero():
        return 0
    if symbols := symbols_in(value):
        if (oracle := ORACLE.get()) is None:
            raise no_closed_form(symbols, f"the sign of {in_brief(to_expr(value))} is not known")
        return oracle(to_expr(value), zero_matters)
    return _sign_by_refining(value)


def _sign_by_refining(value: Quantity) -> int:
    """Raise the precision until the ball leaves 0, and on the way try to show that it is 0."""
    from .zero import is_zero  # few problems need it

    for bits in precisions(FIRST_SIGN_BITS, growth=4):
        with precision(bits):
            ball = _best_ball(value)
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
        formula = to_expr(value)
        factors = sympy.Mul.make_args(formula)
        others = [factor for factor in factors if not isinstance(factor, sympy.exp | forms.Exp)]
        if len(others) < len(factors) and ball.is_finite():  # exp(-exp(1e5)) underflows any ball
            return sign(from_expr(sympy.Mul(*others)))
        is_costly = any(part.is_costly for part in formula.atoms(NumericIntegral))
        # Numbers held as literals make algebra slow, and are often tiny rather than 0.
        algebra_bits = LATE_ALGEBRA_BITS if formula.has(HeldRational) else ALGEBRA_BITS
        if is_costly:  # algebra is far quicker than the next quadrature
            algebra_bits = FIRST_SIGN_BITS
        if formula == 0 or (bits == algebra_bits and is_zero(formula)):
            value.ball = arb(0)
            return 0
        if is_costly and bits == ALGEBRA_BITS:
            break
    raise Undecided(f"{in_brief(formula)} cannot be told from 0, even at {bits} bits")


def compare(a: Value, b: Value, zero_matters: bool = True) -> int:
    """Return the sign of a - b. Either may be infinite."""
    if a is b:
        return 0
    if type(a) is float or type(b) is float:
        left, right = a if type(a) is float else 0.0, b if type(b) is float else 0.0
        return (left > right) - (left < right)
    first = a.ball if isinstance(a, Quantity) else arb(a)
    second = b.ball if isinstance(b, Quantity) else arb(b)
    if first < second:
        return -1
    if first > second:
        return 1
    return sign(a - b, zero_matters)


def less(a: Value, b: Value) -> bool:
    """Whether a < b."""
    return a is not b and compare(b, a, False) > 0


def ascending(values: Iterable[Value]) -> list[Value]:
    """Return the values in order, without repeats."""
    ordered = sorted(values, key=cmp_to_key(compare))
    return [value for last, value in pairwise([-INFINITY, *ordered]) if less(last, value)]


def no_closed_form(symbols: set[Symbol], reason: str) -> NoClosedForm:
    """Return the error that asks for values."""
    names = sorted({symbol.name.strip("|") for symbol in symbols})  # a case calls -m "|m|"
    wanted = f"values to {', '.join(names)}" if len(names) > 1 else f"a value to {''.join(names)}"
    return NoClosedForm(f"{reason}; give {wanted} with Problem.subs, or use sweep")


def total(values: Sequence[Value]) -> Value:
    """Add any number of values in one step."""
    if len(values) == 1:
        return values[0]
    return apply(_SUM, *values) if Quantity in map(type, values) else sum(values, ZERO)


def log(value: Value) -> Value:
    """Return the logarithm of a positive value."""
    return ZERO if type(value) is not Quantity and value == 1 else apply(_LOG, value)


def exp(value: Value) -> Value:
    """Return the exponential of a value."""
    return ONE if type(value) is not Quantity and value == 0 else apply(_EXP, value)


def sqrt(value: Value) -> Value:
    """Return the root of a value that is not negative."""
    if type(value) is fmpq and value.p.is_square() and value.q.is_square():
        return fmpq(value.p.isqrt(), value.q.isqrt())
    return apply(_SQRT, value)


def power(base: Value, exponent: Value) -> Value:
    """Return a power of a positive value."""
    if type(exponent) is not Quantity and exponent in (1, -1):
        return base if exponent == 1 else ONE / base
    return apply(_POWER, base, exponent)


def lambert_w(value: Value, branch: int) -> Value:
    """Return a real branch of Lambert W: 0 or -1."""
    return apply(_LAMBERT, value, branch)


def guarded(value: Value) -> Value:
    """Return the same value, with a formula that keeps its digits even if it cancels."""
    return Quantity(_GUARD, (value,), value.ball) if type(value) is Quantity else value


def tidied(value: Value) -> Value:
    """Return the same value, with its formula shortened if it holds symbols."""
    return Quantity(_TIDY, (value,), NAN) if _has_no_ball(value) else value


_TIDY = Operation(lambda ball: ball, tidy)
_NEGATE = Operation(operator.neg, operator.neg)
_SUM = Operation(lambda *balls: sum(balls[1:], balls[0]), sympy.Add)
_LOG = Operation(arb.log, log_of_product)
_EXP = Operation(arb.exp, forms.exponential)
_SQRT = Operation(square_root, forms.square_root)
_POWER = Operation(operator.pow, forms.power)
_LAMBERT = Operation(LambertW._ball, LambertW)
_GUARD = Operation(lambda ball: ball, CancellationSafe)
