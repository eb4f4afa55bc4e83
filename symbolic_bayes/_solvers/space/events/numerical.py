"""Events with no formula: integrated over the plane, or summed over the values of a count."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import sympy
from sympy import Dummy, Expr, S, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from ...._exact.computed import NumericConstant, fingerprint
from ...._exact.quantities import (
    BASE_BITS,
    INFINITY,
    ONE,
    accurate_ball,
    from_expr,
    to_expr,
)
from ...._numerics import arb, bits_for, fmpq, has_bits, precision, to_fraction
from ....distributions.distribution import Bump, Distribution, on_support, restricted
from ....distributions.independent import Independent
from ....distributions.multivariate.formula import JointDensity
from ....errors import InvalidInput, TooFewDigits, Undecided
from ..methods.iterated.integral import (
    MASS_DIGITS,
    MAX_QUICK_BUMPS,
    integrate,
)
from ..methods.method import GUARD_BITS, settled
from .event import Event, put_in

Probability = Callable[[Event, Distribution], Expr]
DIGITS_IN_DOUBLES = 13  # along a curve, more would take seconds
MAX_OUTCOMES = 300  # of the counts that are summed in a formula
MAX_TERMS = 4000  # of a sum that is found as a number; each takes a millisecond or so


class _Within(JointDensity):
    """The density of a class where an event holds, and 0 elsewhere."""

    def __init__(self, event: Event, law: Distribution) -> None:
        formula, support = on_support(law.density(*event.variables))
        super().__init__(restricted(formula, support & event.condition), event.variables)
        self.event, self.law = event, law

    @property
    def bumps(self) -> list[Bump]:
        from .islands import islands_of  # it loads SciPy

        return [*self.law.bumps, *islands_of(self.event, self.law.bumps)]


def require_integrable(event: Event, law: Distribution) -> None:
    """Refuse an event that the iterated integral cannot take, or would be slow on."""
    is_plane = law.dimension == 2 and not law.discrete_axes
    if _has_symbols(event, law) or not is_plane or len(law.bumps) > MAX_QUICK_BUMPS:
        raise Undecided("no method gives the digits of this probability")


def _has_symbols(event: Event, law: Distribution) -> bool:
    return bool(law.free_symbols or event.condition.free_symbols.difference(event.variables))


def integrated(event: Event, law: Distribution) -> Expr:
    """Return the mass of an event in the plane, by the iterated integral."""
    require_integrable(event, law)
    name = fingerprint(event.fingerprint, law.fingerprint)
    return NumericConstant("PlaneIntegral", name, partial(_integral, event, law))


def _integral(event: Event, law: Distribution, bits: int) -> arb:
    """Allow for numbers with few digits, such as a threshold, by moving each across its ball."""
    mass = _of_exact_event(event, law, bits)
    centre, wanted = mass.mid(), bits + GUARD_BITS
    for number in event.condition.atoms(NumericConstant):
        if has_bits(ball := number.ball(wanted), wanted):
            continue
        with precision(wanted):
            moved = put_in(event.condition, {number: to_expr(to_fraction(ball.upper()))})
            change = _of_exact_event(Event(moved, event.variables), law, bits).mid() - centre
            mass = settled(mass + arb(0, abs(change).upper()), bits, "this region of the plane")
    return mass


def _of_exact_event(event: Event, law: Distribution, bits: int) -> arb:
    event = event.without_corners()
    most = MASS_DIGITS if all(map(event.is_linear, event.relations)) else DIGITS_IN_DOUBLES
    words = "this region of the plane is integrated to {} digits at most"
    if bits > bits_for(most):
        raise TooFewDigits(words.format(most), most)
    try:
        with precision(BASE_BITS):
            return integrate([_Within(event, law)], None, np.array([[ONE]]), bits)[0]
    except TooFewDigits:
        if bits <= bits_for(DIGITS_IN_DOUBLES):
            raise
        raise TooFewDigits(words.format(DIGITS_IN_DOUBLES), DIGITS_IN_DOUBLES) from None


def summed(event: Event, law: Independent, probability: Probability) -> Expr:
    """Return the mass of an event by summing over the values of a count, given how to go on."""
    ranges = {axis: law.components[axis].support for axis in law.discrete_axes}
    sizes = {axis: _size(values) for axis, values in ranges.items()}
    axis = min(sizes, key=sizes.__getitem__)
    # All but one of the coordinates may have to be summed over.
    outcomes = math.prod(sorted(sizes.values())[: law.dimension - 1])
    if outcomes <= MAX_OUTCOMES:
        return sympy.Add(*(_term(event, law, axis, probability, k) for k in ranges[axis]))
    if _has_symbols(event, law) or law.dimension != 2:
        raise Undecided("the counts have too many values to be summed")
    name = fingerprint(event.fingerprint, law.fingerprint)
    return NumericConstant("Mass", name, partial(_long_sum, event, law, axis, probability))


def _size(values: sympy.Set) -> float:
    is_listed = isinstance(values, sympy.Range | sympy.FiniteSet) and not values.free_symbols
    return len(values) if is_listed and values.is_finite_set else math.inf


def _term(event: Event, law: Independent, axis: int, probability: Probability, value: int) -> Expr:
    """Return the chance of the event together with one value of a count."""
    chance = to_expr(law.components[axis].mass_between(fmpq(int(value)), fmpq(int(value) + 1)))
    if chance == 0:
        return S.Zero
    others = [k for k in range(law.dimension) if k != axis]
    condition = _at_count(event, event.variables[axis], value)
    rest = Event(condition, tuple(event.variables[k] for k in others))
    return chance * probability(rest, law.marginal(others))


def _at_count(event: Event, x: Symbol, value: int) -> Boolean:
    """Put a value in. Refuse an undefined comparison, unless the others make it needless."""
    values = {x: S(value)}
    undefined = {
        relation: Dummy()
        for relation in event.condition.atoms(Relational)
        if any(side.xreplace(values).has(S.NaN, S.ComplexInfinity) for side in relation.args)
    }
    condition = put_in(event.condition.xreplace(undefined), values)
    if undefined:
        condition = Event(condition, event.variables).settled().condition
    for relation, stand_in in undefined.items():
        if condition.has(stand_in):
            raise InvalidInput(
                f"{relation} is not defined at {x} = {value}; clear its fractions and logarithms"
            )
    return condition


def _long_sum(
    event: Event, law: Independent, axis: int, probability: Probability, bits: int
) -> arb:
    """Sum outwards from the median, until the count's own tails bound the rest."""
    count = law.components[axis]
    with precision(max(bits + GUARD_BITS, BASE_BITS)):
        middle, total = int(count.quantile(S.Half)), arb(0)
        for reach in range(MAX_TERMS // 2):
            low, high = middle - reach - 1, middle + reach
            terms = (_term(event, law, axis, probability, value) for value in (low, high))
            total += sum(accurate_ball(from_expr(term), bits + 8) for term in terms)
            tails = (-INFINITY, fmpq(low)), (fmpq(high + 1), INFINITY)
            rest = sum((accurate_ball(count.mass_between(*tail), 8) for tail in tails), arb(0))
            if rest <= total * arb(2) ** -(bits + 6):
                return total + arb(0, rest.upper())
    raise Undecided("the counts have too many values to be summed")
