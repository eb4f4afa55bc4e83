"""What the solver needs from a class."""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy
from sympy import Expr, Symbol

from .._exact.forms import release, split_logarithm
from .._exact.nodes import NumericIntegral
from .._exact.printing import latex
from .._exact.quantities import (
    ONE,
    Quantity,
    Value,
    accurate_ball,
    from_expr,
    less,
    rough_ball,
    sign,
    symbols_in,
    to_expr,
    to_value,
    total,
)
from .._exact.special import Phi
from .._exact.tidying import tidy
from .._inputs.numbers import NEARLY_ONE
from .._numerics import arb
from .._numerics.caching import cached_property
from .._roots.formulas import REWRITES
from .._roots.terms import Term
from ..errors import InvalidInput

FIFTY_DIGITS = 170  # bits


class Distribution:
    """A density, or for a discrete class a mass function on the integers. Immutable."""

    dimension = 1
    discrete = False
    has_positive_factors = False  # whether each base in the density is positive on the support

    def density(self, x: Expr) -> Expr:
        """Return the density at ``x``; 0 off the support."""
        raise NotImplementedError

    @property
    def free_symbols(self) -> set[Symbol]:
        """The symbols among the parameters."""
        raise NotImplementedError

    def subs(self, values: Mapping[Symbol, Expr]) -> "Distribution":
        """Return the class with exact values or other expressions put in for symbols."""
        raise NotImplementedError

    def _terms(self) -> list[Term]:
        raise NotImplementedError

    @cached_property
    def terms(self) -> list[Term]:
        """The density as weighted kernels. A discrete kernel covers low <= x < high."""
        return self._terms()

    def weighted(self, weight: Value) -> list[Term]:
        """Return the terms of weight*density."""
        return [Term(weight if own is ONE else weight * own, kernel) for own, kernel in self.terms]

    def mass(self, low: Value, high: Value) -> Value:
        """Return P(low <= X < high)."""
        return mass_of(self.terms, low, high)

    def typical_value(self) -> float:
        """Return roughly where the class lies, if that is cheap to say."""
        return 0.0

    def constraints(self) -> list[tuple[Expr, bool]]:
        """Return expressions in the symbols that must be positive, each with whether 0 is allowed too."""
        return []

    def log_density(self, *point: Expr) -> Expr:
        """Return the log of the density; -oo off the support."""
        return split_logarithm(self.density(*point), self.has_positive_factors)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out what is cached, as balls do not pickle."""
        cached = (
            name
            for name in vars(self)
            if isinstance(getattr(type(self), name, None), cached_property)
        )
        return {name: vars(self)[name] for name in vars(self).keys() - cached}

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {latex(self.density(Symbol('x')))}$"


def domain_of(*formulas: Expr) -> list[tuple[Expr, bool]]:
    """Return what stands under a root or a logarithm in the formulas, as constraints."""
    parts = (part for formula in formulas for part in sympy.preorder_traversal(formula))
    return [
        (part.args[0], bool(part.is_Pow and part.exp.is_positive))
        for part in dict.fromkeys(parts)
        if isinstance(part, sympy.log)
        or (part.is_Pow and part.exp.is_Rational and not part.exp.is_Integer)
        if part.free_symbols and not part.args[0].is_positive
    ]


def mass_of(terms: Sequence[Term], low: Value, high: Value) -> Value:
    """Return the mass of some terms between two points, the lower first."""
    masses = []
    for weight, kernel in terms:
        start = low if less(kernel.low, low) else kernel.low
        stop = high if less(high, kernel.high) else kernel.high
        if (start is low and stop is high) or less(start, stop):
            assert kernel.mass
            mass = kernel.mass(start, stop)
            masses.append(mass if weight is ONE else weight * mass)
    return total(masses)


def shares(numbers: Any, count: int, what: str, normalize: bool = False) -> list[Value]:
    """Read ``count`` probabilities that add up to 1, and rescale them exactly if they nearly do."""
    if numbers is None:
        return [ONE / count] * count
    if isinstance(numbers, str | set) or not hasattr(numbers, "__len__") or len(numbers) != count:
        raise InvalidInput(f"the {what} must be a list of {count} numbers, not {numbers!r:.80}")
    values = [to_value(number, f"one of the {what}") for number in numbers]
    for value in values:
        if to_expr(value).is_negative if symbols_in(value) else sign(value) < 0:
            raise InvalidInput(f"the {what} must not be negative, but one is {to_expr(value)}")
    whole = simplest(total(values))
    if type(whole) is not Quantity and whole == 1:
        return values
    if not symbols_in(whole) and sign(whole) == 0:
        raise InvalidInput(f"the {what} are all 0; make at least one positive")
    if not (normalize or is_nearly_one(whole)):
        raise InvalidInput(
            f"the {what} add up to {short(whole)}, not 1; correct them (a third is '1/3')"
            + (", or pass normalize=True" if what in ("priors", "masses") else "")
        )
    return [value / whole for value in values]


def is_nearly_one(value: Value) -> bool:
    """Whether a value is a number close enough to 1 to be rescaled without being asked."""
    slack = from_expr(NEARLY_ONE)
    return not symbols_in(value) and not less(value, 1 - slack) and not less(1 + slack, value)


def short(value: Value) -> str:
    """Write a value for a message."""
    expr = to_expr(value)
    return (
        str(expr)
        if expr.free_symbols or expr.is_Integer
        else sympy.sstr(expr.evalf(12), full_prec=False)
    )


def agrees_with_one(mass: Value, bits: int = FIFTY_DIGITS) -> bool:
    """Whether a mass is 1 to so many bits."""
    return abs(rough_ball(mass) - 1) < 1e-12 and abs(accurate_ball(mass, bits) - 1) < arb(2) ** (
        3 - bits
    )


def simplest(mass: Value) -> Value:
    """Return a mass in its shortest form, and 1 if it has no closed form but agrees with 1 to 50 digits."""
    if type(mass) is not Quantity:
        return mass
    expr = to_expr(mass)
    if expr.free_symbols:
        return from_expr(
            tidy(sympy.powsimp(sympy.gammasimp(expr.replace(sympy.beta, REWRITES[sympy.beta]))))
        )
    if agrees_with_one(mass, FIFTY_DIGITS if expr.has(NumericIntegral) else 1000):
        return ONE
    tails = {tail: 1 - tail.complement() for tail in expr.atoms(Phi) if tail.args[0].is_positive}
    if tails and not (whole := sympy.expand_mul(expr.xreplace(tails))).has(Phi):
        expr = whole
    return from_expr(expr) if release(expr).is_Rational or not expr.has(NumericIntegral) else mass
