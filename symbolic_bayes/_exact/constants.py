"""SymPy nodes that evaluate through balls, so that ``N`` gets every digit."""

from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import sympy
from mpmath.libmp import to_str
from sympy import AtomicExpr, Expr, Float, Rational, Symbol
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.printer import Printer

from .._numerics import (
    NotFinite,
    arb,
    ball_function,
    converge,
    enclose,
    fmpq,
    precision,
    to_float,
)
from .._numerics.enclosure import Enclosable, can_enclose
from .._numerics.ladder import GUARD_BITS, LEAST_BITS
from .._numerics.roots import Bracket
from .._numerics.status import Status, weakest
from ..errors import InvalidInput
from .code import PrintsAsCode
from .internals import binary_form

if TYPE_CHECKING:
    from .._numerics.quadrature import FormulaIntegral


REAL_BITS = 2000  # a number whose ball is still not finite is taken not to be real


def is_unreal(expr: Expr) -> bool:
    """Whether an expression is undefined or not real. SymPy also says so of a log of nearly 1."""
    if expr.has(sympy.nan, sympy.zoo):
        return True
    if expr.is_extended_real is not False:
        return False
    with precision(REAL_BITS):
        return not expr.is_number or not can_enclose(expr) or not enclose(expr).is_finite()


def _or_zero(ball: arb) -> arb:
    """Count as 0 a term whose exponent alone has 15,000 digits, so that its sum can be found."""
    return arb(0) if ball.contains(0) and ball.rad().log() < -(arb(10) ** 15_000) else ball


class Certified(Enclosable, PrintsAsCode):
    """Makes ``N`` of a node enclose it at rising precision."""

    __slots__ = ()

    def _eval_evalf(self: Expr, prec: int) -> Float | None:
        if not self.is_number or not can_enclose(self):
            return None
        bits = max(prec + GUARD_BITS, LEAST_BITS)  # where converge starts: the ball is remembered
        with precision(bits):
            if not enclose(self).is_finite() and any(map(is_unreal, self.args)):
                return None
        try:
            return to_float(converge(lambda: _or_zero(enclose(self)), prec, self), prec)
        except NotFinite:
            return None

    @property
    def status(self) -> Status:
        """How well its digits are known."""
        return Status.PROVED


def status_of_formula(formula: sympy.Basic) -> Status:
    """Return the weakest standing of the numbers and functions in a formula."""
    return weakest(part.status for part in formula.atoms(Certified))


class Constant(Certified, AtomicExpr):
    """A real number that SymPy treats as one atom.

    A subclass is built from hashable, picklable ``parts``. It defines ``_ball()``, which encloses
    it at the working precision, and ``_shown()``, the expression that it prints as.
    """

    __slots__ = ("parts",)
    is_real = is_number = is_commutative = True
    parts: tuple[Any, ...]

    def __new__(cls, *parts: object) -> Self:
        self = super().__new__(cls)
        self.parts = parts
        return self

    def __getnewargs__(self) -> tuple[object, ...]:
        return self.parts

    def _hashable_content(self) -> tuple[object, ...]:
        return self.parts

    @property
    def free_symbols(self) -> set[Symbol]:
        return set()

    def _shown(self) -> Expr:
        raise NotImplementedError

    def _sympystr(self, printer: Printer) -> str:
        return printer._print(self._shown())

    _latex = _pretty = _sympystr

    def _sympyrepr(self, printer: Printer) -> str:
        return f"{type(self).__name__}({', '.join(map(printer._print, self.parts))})"


class HeldRational(Constant):
    """A positive rational that SymPy leaves alone.

    SymPy would expand ``gamma(325)`` to 675 digits, and factor the base of ``12**0.123456789``
    until it hangs. ``gamma(HeldRational(325))`` stays as written.
    """

    __slots__ = ()
    is_positive = True

    @property
    def value(self) -> Rational:
        return self.parts[0]

    @property
    def precedence(self) -> int:
        return PRECEDENCE["Mul" if self._shown().is_Rational and self.value.q > 1 else "Atom"]

    def _ball(self) -> arb:
        return enclose(self.value)

    def _shown(self) -> Expr:
        return as_decimal(self.value)

    def _sympystr(self, printer: Printer) -> str:
        return sympy.sstr(self._shown(), full_prec=False)

    def _mpmathcode(self, printer: Printer) -> str:
        return f"({printer._print(self.value)})"

    def doit(self, **hints: object) -> Expr:
        """Let go of a number that SymPy can compute with quickly."""
        value = self.value
        is_small = value.q <= 10**4 and value.p <= 10**7 and value <= 10**4
        return value if is_small else self


def as_decimal(number: Rational) -> Expr:
    """Return a fraction as a person would write it: a ``Float`` if it is a terminating decimal."""
    if number.q == 1 or pow(10, number.q.bit_length(), number.q):
        return number
    digits = max(15, int(0.302 * number.p.bit_length() + 0.7 * sympy.multiplicity(2, number.q)) + 1)
    return Float(to_str(binary_form(Float(number, digits + 5))[0], digits), digits)


class Root(Constant):
    """The one point between two fractions where an expression changes sign.

    It stands for a boundary that has no formula, prints as eight of its digits, and gives any
    number of them to ``N``.

    Parameters
    ----------
    equation : Expr
        An expression in one variable, which is 0 at the root.
    variable : Symbol
        That variable.
    low, high : Rational
        The ends of an interval in which the sign changes once.

    Examples
    --------
    >>> import sympy, symbolic_bayes as sb
    >>> x = sympy.Symbol("x")
    >>> sympy.N(sb.Root(sympy.cos(x) - x, x, 0, 1), 30)
    0.739085133215160641655312087674
    """

    __slots__ = ("bracket",)
    bracket: Bracket | None

    def __new__(cls, equation: Expr, variable: Symbol, low: Rational, high: Rational) -> Self:
        if not (isinstance(equation, Expr) and isinstance(variable, Symbol)):
            raise InvalidInput("Root takes a SymPy expression that is to be 0, and then its symbol")
        try:
            ends = sorted([Rational(low), Rational(high)])
        except (TypeError, ValueError):
            raise InvalidInput(f"the ends of a Root are fractions, not {low} and {high}") from None
        self = super().__new__(cls, equation, variable, *ends)
        self.bracket = None
        return self

    @property
    def equation(self) -> sympy.Eq:
        """The equation that this root solves."""
        return sympy.Eq(self.parts[0], 0, evaluate=False)

    @property
    def status(self) -> Status:
        """Whether the digits are proved: as those of the equation are."""
        return status_of_formula(self.parts[0])

    def _ball(self) -> arb:
        if self.bracket is None:
            equation, variable, *ends = self.parts
            function = ball_function(equation, [variable])
            low, high = (fmpq(end.p, end.q) for end in ends)
            first = converge(lambda: function(arb(low)), 2, equation)
            last = converge(lambda: function(arb(high)), 2, equation)
            if not first * last < 0:
                raise InvalidInput(f"{equation} does not change sign between {low} and {high}")
            self.bracket = Bracket(function, low, high, last > 0)
        return self.bracket.ball()

    def __getstate__(self) -> None:
        return None

    def _shown(self) -> Expr:
        return sympy.Function("Root")(self.evalf(8))


class NumericIntegral(Constant):
    """The integral of a density that has no distribution function.

    ``NumericIntegral(density, variable, *points)`` runs from the first point to the last. Those
    between are the modes, and play no part in equality.
    """

    __slots__ = ()
    is_costly = True  # thousands of bits would take minutes

    def _hashable_content(self) -> tuple[object, ...]:
        return *self.parts[:3], self.parts[-1]

    @property
    def status(self) -> Status:
        with precision(LEAST_BITS):
            return weakest([_quadrature(self).found().status, status_of_formula(self.parts[0])])

    def _ball(self) -> arb:
        return _quadrature(self).found().ball

    def _shown(self) -> Expr:
        density, variable, *points = self.parts
        return sympy.Integral(density, (variable, points[0], points[-1]))

    def doit(self, **hints: object) -> Expr:
        """Return SymPy's integrals, cut at the modes, which its quadrature could miss."""
        density, variable, *points = self.parts
        return sympy.Add(*(sympy.Integral(density, (variable, *ends)) for ends in pairwise(points)))


@lru_cache(maxsize=4096)
def _quadrature(area: NumericIntegral) -> "FormulaIntegral":
    """Return what finds and keeps the value of an integral, shared by all equal ones."""
    from .._numerics.quadrature import FormulaIntegral

    density, variable, *points = area.parts
    return FormulaIntegral(density, variable, points)
