"""A sum of terms as a function on balls, scaled so that it neither overflows nor loses its sign."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import sympy
from sympy import Expr

from ..._exact.constants import NumericIntegral
from ..._exact.quantities import (
    ZERO,
    Quantity,
    Value,
    compare,
    from_expr,
    log,
    rough_ball,
    sign,
    to_ball,
    to_expr,
)
from ..._numerics import arb, arb_poly, arb_series, ball_function, current_bits, enclose, precision
from ..._numerics.balls import magnitude
from ..._numerics.caching import cached_property
from ..._numerics.enclosure import RealFunction
from ..._numerics.ladder import INTEGRAL_STEP
from ..._numerics.ranges import Range, RangeFunction, polynomial_range
from ..._numerics.series import Ball, value_of
from ..polynomials import coefficients_of
from ..terms import (
    Exponent,
    Term,
    X,
    in_new_variable,
    is_plain,
    log_ratio_of,
    relative,
    shown,
    size_ratio,
)
from .tight_series import exp_below, on_balls, tightened

MANY_BITS = 400  # from here on formulas are enclosed, as masses may cancel in them exactly
# Most precision goes to place x, so to tell a sign a constant that needs quadrature is given this
# many times less. If that is too little, callers go higher.
SIGN_LAG = 4
MAX_UNIT_BITS = 40  # in a longer unit, a narrow peak that no rate shows might pass for a point
NEAR_ONE_BITS = 3  # a length this near 1 is no better a unit
LOOSE_EXPONENT = 20  # an exponent that is known no better is worth bounding by its ends
_ZERO, _ONE = arb(0), arb(1)


class _EnclosedTerm(NamedTuple):
    side: int
    polynomial: arb_poly
    basis_functions: dict[int, arb]
    factor: RealFunction | None


def _shared_basis_functions(terms: Sequence[Term]) -> dict[Expr, Value]:
    """Return what all the exponents hold alike. As balls, it would not cancel where it is huge."""
    first, *others = (term.kernel.exponent.basis_functions for term in terms)
    return {
        f: c for f, c in first.items() if all(f in own and not compare(own[f], c) for own in others)
    }


def _coefficient(value: Value) -> arb:
    return to_ball(value) if current_bits() < MANY_BITS else enclose(to_expr(value))


def _has_integral(value: Value) -> bool:
    return type(value) is Quantity and to_expr(value).has(NumericIntegral)


def _with_masses_cancelled(exponent: Exponent) -> Exponent:
    constant, *rest = exponent.polynomial
    cancelled = from_expr(sympy.factor_terms(to_expr(constant)))
    return Exponent([cancelled, *rest], exponent.basis_functions)


def _exponent_gap(part: _EnclosedTerm, unit: _EnclosedTerm) -> tuple[arb_poly, dict[int, arb]]:
    """Return the polynomial and the multiples of basis functions in log(part/unit)."""
    ours, theirs = part.basis_functions, unit.basis_functions
    multiples = {k: ours.get(k, _ZERO) - theirs.get(k, _ZERO) for k in ours | theirs}
    return part.polynomial - unit.polynomial, multiples


class ScaledDifference:
    """Has the sign of a sum: the log ratio of two terms, or else the sum over the largest."""

    def __init__(self, terms: Sequence[Term], ratio: Exponent | None = None) -> None:
        """``ratio`` is the log of the positive term over the negative, if there are just those."""
        self.terms, self.is_ratio = terms, ratio is not None
        self.sides = [sign(term.weight) for term in terms]
        if ratio is not None:
            self.exponents = [ratio]
        else:
            sizes = [Term(side * w, kernel) for side, (w, kernel) in zip(self.sides, terms)]
            shared = Exponent([ZERO], _shared_basis_functions(terms))
            self.exponents = [
                term.kernel.exponent.minus(shared, log(size_ratio(term, sizes[0])))
                for term in sizes
            ]
        self.needs_quadrature = any(_has_integral(term.weight) for term in terms)
        if self.needs_quadrature:
            self.exponents = list(map(_with_masses_cancelled, self.exponents))
            self.needs_quadrature = any(_has_integral(own.polynomial[0]) for own in self.exponents)
        self.enclosed: dict[tuple[int, int], list[_EnclosedTerm]] = {}

    def in_new_variable(self, x: Expr) -> "ScaledDifference":
        """Return the difference with an expression put in for ``X``."""
        terms = [in_new_variable(term, x) for term in self.terms]
        return ScaledDifference(terms, log_ratio_of(terms) if self.is_ratio else None)

    @cached_property
    def indices(self) -> dict[Expr, int]:
        """The index of each basis function of the exponents."""
        functions = dict.fromkeys(f for own in self.exponents for f in own.basis_functions)
        return {function: index for index, function in enumerate(functions)}

    @cached_property
    def basis_functions(self) -> list[Callable[..., Ball]]:
        """Those basis functions on balls."""
        return list(map(on_balls, self.indices))

    @cached_property
    def factors(self) -> list[RealFunction | None]:
        """The factor of each term on balls, if it has one."""
        return [None if is_plain(t) else ball_function(t.kernel.factor, [X]) for t in self.terms]

    @property
    def _shapes(self) -> tuple[Expr, ...]:
        return *self.indices, *(term.kernel.factor for term in self.terms)

    @cached_property
    def has_two_bessels(self) -> bool:
        """Whether more than one basis function holds a modified Bessel function."""
        return sum(f.has(sympy.besseli, sympy.besselk) for f in self.indices) > 1

    @cached_property
    def has_waves(self) -> bool:
        """Whether there is a sine or a cosine, and so perhaps no last root."""
        return any(shape.has(sympy.sin, sympy.cos) for shape in self._shapes)

    @cached_property
    def unit(self) -> arb:
        """A power of 2 to measure x in: about the shortest length in the formula, or else 1."""
        calls = (call for shape in self._shapes for call in shape.atoms(sympy.Function))
        lines = (coefficients_of(call.args[-1]) or () for call in calls if call.func != sympy.log)
        rates = [magnitude(rough_ball(line[1])) for line in lines if len(line) == 2]
        for _, kernel in self.terms:
            _, *rising = kernel.exponent.polynomial
            if rising and rough_ball(rising[-1]) != 0:
                rates.append(magnitude(rough_ball(rising[-1])) // len(rising))
        steepest = max(max(rates, default=0), -MAX_UNIT_BITS)
        return arb(2) ** -steepest if abs(steepest) > NEAR_ONE_BITS else _ONE

    @cached_property
    def equation(self) -> Expr:
        """An expression in ``X`` with the same sign."""
        if self.is_ratio:
            return self.exponents[0].expr()
        if len(self.terms) > 2:
            return shown(self.terms)
        unit = Term(self.sides[0] * self.terms[0].weight, self.terms[0].kernel)
        return sympy.Add(*(relative(term, unit) for term in self.terms))

    def _parts(self, lag: int = SIGN_LAG) -> list[_EnclosedTerm]:
        key = current_bits(), lag
        if key not in self.enclosed:
            parts = []
            for side, exponent, factor in zip(self.sides, self.exponents, self.factors):
                (constant, *rest), basis_functions = exponent
                polynomial = arb_poly([self.constant(constant, lag), *map(_coefficient, rest)])
                multiples = {self.indices[f]: to_ball(c) for f, c in basis_functions.items()}
                parts.append(_EnclosedTerm(side, polynomial, multiples, factor))
            self.enclosed[key] = parts
        return self.enclosed[key]

    def constant(self, constant: Value, lag: int = SIGN_LAG) -> arb:
        """Enclose the constant of an exponent, which is where the masses of classes stand."""
        if not self.needs_quadrature:
            return _coefficient(constant)
        with precision(max(INTEGRAL_STEP, current_bits() // lag)):
            return to_ball(constant)

    def _logs(self, x: arb, lag: int = SIGN_LAG) -> list[arb]:
        values, logs = [basis_function(x) for basis_function in self.basis_functions], []
        for _, polynomial, basis_functions, _ in self._parts(lag):
            total = polynomial(x)
            for index, coefficient in basis_functions.items():
                total += coefficient * values[index]
            logs.append(total)
        return logs

    def at(self, x: arb, lag: int = SIGN_LAG) -> arb:
        """Evaluate at a point, as a function that is smooth and close to linear near its roots."""
        logs = self._logs(x, lag)
        if self.is_ratio:
            return logs[0]
        top, signed, sizes = max(logs, key=arb.mid), arb(0), arb(0)
        if top.rad() > 1 and top.is_finite():  # too large for balls to cancel what two terms share
            unit, top = self.exponents[next(k for k, log in enumerate(logs) if log is top)], arb(0)
            logs = [
                ball_function(exponent.minus(unit).expr(), [X])(x) for exponent in self.exponents
            ]
        for (side, _, _, factor), exponent in zip(self._parts(lag), logs):
            size = _ONE if exponent is top else (exponent - top).exp()
            signed, sizes = signed + size * (side * factor(x) if factor else side), sizes + size
        return signed / sizes

    def pivot(self, x: arb) -> int:
        """Return the index of the term that is largest at a point."""
        if len(self.exponents) == 1:
            return 0
        sizes = (abs(factor(x)).upper().log() if factor else 0 for factor in self.factors)
        logs = [log + size for log, size in zip(self._logs(x), sizes)]
        # A logarithm that overflows, as -exp(x) does far out, is that of a density next to 0.
        finite = [index for index, log in enumerate(logs) if log.is_finite()]
        return max(finite, key=lambda index: logs[index].mid(), default=0)

    def around(
        self, centre: arb, radius: arb | int, length: int, pivot: int
    ) -> tuple[arb_series, bool]:
        """Return Taylor coefficients that hold on an interval, and whether the sign is settled."""
        shift, line = arb_poly([centre, 1]), arb_poly([arb(0, radius), 1])
        x = centre + arb_series(line, prec=length)
        values, parts = [function(x) for function in self.basis_functions], self._parts()

        def exponent(polynomial: arb_poly, basis_functions: dict[int, arb]) -> arb_series:
            total = arb_series(polynomial(shift)(line), prec=length)
            return sum((values[k] * c for k, c in basis_functions.items()), total)

        if self.is_ratio:
            ratio = exponent(parts[0].polynomial, parts[0].basis_functions)
            return ratio, ratio[0] != 0
        unit, logs = parts[pivot], self._logs(centre) if radius else None
        total, margin = arb_series([], prec=length), arb(0)
        for index, part in enumerate(parts):
            term = arb_series([part.side], prec=length)
            if part is not unit:
                gap = _exponent_gap(part, unit)
                power = exponent(*gap)
                if logs:
                    power = tightened(power, logs[index] - logs[pivot], radius)
                if logs and power[0].rad() > LOOSE_EXPONENT:
                    interval = Range((centre - radius).lower(), (centre + radius).upper())
                    term *= exp_below(power, self._ranges_on(interval)(*gap).high)
                else:
                    term *= power.exp()
            if part.factor:
                term *= part.factor(x)
            total += term
            if part is unit or part.factor or part.side != unit.side:
                margin += value_of(term)
        return total, margin * unit.side > 0 or total[0] != 0

    def is_dominated(self, low: arb, high: arb, pivot: int) -> bool:
        """Whether plain bounds show that one term outweighs all that oppose it on an interval."""
        interval, parts = Range(low, high), self._parts()
        range_of = self._ranges_on(interval)
        if self.is_ratio:
            ratio = range_of(parts[0].polynomial, parts[0].basis_functions)
            return ratio.low > 0 or ratio.high < 0
        factors = [RangeFunction(term.kernel.factor, X)(interval) for term in self.terms]
        least, most, _ = factors[pivot]
        if not (least > 0 or most < 0):
            return False
        side = parts[pivot].side * (1 if least > 0 else -1)
        margin = least if least > 0 else -most
        for part, factor in zip(parts, factors):
            against = factor.high if part.side != side else -factor.low
            if part is not parts[pivot] and not against <= 0:
                exponent = range_of(*_exponent_gap(part, parts[pivot]))
                margin -= against.upper() * exponent.high.upper().exp()
        return margin > 0

    def _ranges_on(self, interval: Range) -> Callable[[arb_poly, dict[int, arb]], Range]:
        """Return what bounds a polynomial plus multiples of basis functions on an interval."""
        functions = list(self.indices)
        ranges = cache(lambda index: RangeFunction(functions[index], X)(interval))

        def range_of(polynomial: arb_poly, multiples: dict[int, arb]) -> Range:
            total = polynomial_range(polynomial, interval)
            for index, multiple in multiples.items():
                if not multiple.is_zero():
                    total = total.plus(ranges(index).scaled(multiple))
            return total

        return range_of
