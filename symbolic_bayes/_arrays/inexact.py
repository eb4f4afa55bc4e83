"""Arithmetic on doubles with a running bound on the rounding error (Higham 2002, §3.3).

The bound has two parts. The relative part is one number for a whole array, and costs nothing to
carry through products, powers and sums of one sign. Only a step that can magnify an error, such as
a difference, makes an absolute part, which has an entry for each point.
"""

import math
import operator
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from .._numerics import EPSILON
from .._numerics.caching import cached_property
from .functions import Array, ArrayOperation, scalar

# The relative error of one call. NumPy's functions are good to an ulp or two, and SciPy documents
# peak errors of some tens of ulps for its incomplete gamma and beta functions.
ELEMENTARY_ERROR, SPECIAL_ERROR = 4 * EPSILON, 64 * EPSILON
GAMMA_TAIL_ERROR = 512 * EPSILON  # measured: SciPy's Q is 140 ulps off at shapes near 1/2
ARGUMENT_ERROR = 2 * EPSILON  # a function may round its argument again, as ndtr does in z/sqrt(2)
UNDERFLOW = 1e-305  # a smaller result may have lost its digits to the subnormals
SMALLEST_NORMAL = sys.float_info.min
LINEAR = 1e-4  # a relative change up to this follows from the slope, to as many parts in itself
NORMAL_HAZARD_AT_0 = 0.8  # sqrt(2/pi), rounded up
FAR_FROM_SHAPE = 0.4  # of the shape; further out, SciPy finds a gamma tail through logarithms
NO_ERROR = scalar(0)


@dataclass
class Inexact:
    """Values, each within ``absolute + relative*|value|`` of the truth, unless that is NaN.

    ``sign`` is 1 if no value is negative, -1 if none is positive, and 0 if that is not known.
    """

    value: Array
    absolute: Array | None = None
    relative: float = 0.0
    sign: int = 0

    @classmethod
    def of_decimals(cls, doubles: Array) -> "Inexact":
        """Return doubles that stand for their shortest decimals."""
        least, greatest = doubles.min(initial=np.inf), doubles.max(initial=-np.inf)
        if not -np.inf < least <= greatest < np.inf:
            return cls(doubles, EPSILON * np.abs(doubles) + _subnormal_error(doubles))
        sign = -1 if greatest <= 0 else 0
        found = cls(doubles, None, EPSILON, 1 if least >= 0 else sign)
        if least < SMALLEST_NORMAL and found.size.min() < SMALLEST_NORMAL:
            lost = _subnormal_error(doubles)
            found.absolute = lost if lost.any() else None
        return found

    @cached_property
    def size(self) -> Array:
        """The absolute values."""
        return self.value if self.sign > 0 else np.abs(self.value)

    @cached_property
    def radius(self) -> Array:
        """The whole bound."""
        return self.radius_with(0.0)

    def radius_with(self, rounding: float) -> Array:
        """Return the whole bound after a further relative error."""
        relative = self.relative + rounding
        radius = _total(self.absolute, relative * self.size if relative else None)
        return NO_ERROR if radius is None else radius

    def relative_radius(self, rounding: float = 0.0) -> Array:
        """Return the same as a share of each value."""
        relative = scalar(self.relative + rounding)
        return relative if self.absolute is None else relative + self.absolute / self.size

    def is_within(self, tolerance: float, negligible: float) -> Array:
        """Whether each value is finite, and has this relative accuracy or a negligible size."""
        absolute = 0.0 if self.absolute is None else self.absolute
        is_accurate = np.isfinite(self.value) & (
            (tolerance - self.relative) * self.size >= absolute
        )
        return (
            is_accurate if is_accurate.all() else is_accurate | (self.size + absolute < negligible)
        )


def _subnormal_error(doubles: Array) -> Array:
    """Return how far each subnormal may be from its decimal, and 0 for the other doubles."""
    return np.where((doubles != 0) & (np.abs(doubles) < SMALLEST_NORMAL), math.ulp(0.0), 0.0)


def _total(*parts: Array | None) -> Array | None:
    present = [part for part in parts if part is not None]
    return reduce(operator.add, present) if present else None


def within_range(rule: Callable[..., Inexact], *arguments: Inexact) -> Inexact:
    """Apply a rule, and widen its bound if the processor flags an overflow or an underflow."""
    try:
        with np.errstate(over="raise", under="raise", divide="raise"):
            return rule(*arguments)
    except FloatingPointError:
        found = rule(*arguments)
    lost = np.where(np.isinf(found.value), np.inf, UNDERFLOW)
    return Inexact(found.value, _total(found.absolute, lost), found.relative, found.sign)


def add(*terms: Inexact) -> Inexact:
    """Return a sum. Terms of one sign cannot cancel, so their relative errors stay so."""
    value = reduce(operator.add, [term.value for term in terms])
    partial_sums = (len(terms) - 2) * EPSILON
    sign = terms[0].sign
    if sign and all(term.sign == sign for term in terms):
        relative = max(term.relative for term in terms) + partial_sums + EPSILON
        return Inexact(value, _total(*(term.absolute for term in terms)), relative, sign)
    radii = (term.radius_with(partial_sums) if partial_sums else term.radius for term in terms)
    return Inexact(value, _total(*radii), EPSILON)


def multiply(a: Inexact, b: Inexact) -> Inexact:
    """Return a product. A constant, if there is one, comes first."""
    is_exact = a.absolute is None and not a.relative and not a.value.ndim
    if is_exact and a.value == -1:
        return Inexact(-b.value, b.absolute, b.relative, -b.sign)
    is_power_of_two = is_exact and abs(math.frexp(a.value)[0]) == 0.5
    relative = a.relative + b.relative + (0.0 if is_power_of_two else EPSILON)
    if a.absolute is None:
        absolute = None if b.absolute is None else a.size * b.absolute
    elif b.absolute is None:
        absolute = b.size * a.absolute
    else:
        absolute = a.size * b.absolute + (b.size + b.absolute) * a.absolute
    return Inexact(a.value * b.value, absolute, relative, a.sign * b.sign)


def square(base: Inexact, _: Inexact) -> Inexact:
    """Return a square. Unlike other powers, it has a short bound that holds across 0."""
    absolute = None if base.absolute is None else (2 * base.size + base.absolute) * base.absolute
    return Inexact(base.value * base.value, absolute, 2 * base.relative + EPSILON, 1)


def absolute_value(z: Inexact) -> Inexact:
    """Return |z|."""
    return Inexact(z.size, z.absolute, z.relative, 1)


def logarithm(function: ArrayOperation, z: Inexact) -> Inexact:
    """Return log(z) or log|z|. That of an exact 0 is -inf, within 0."""
    value, change = function(z.value), z.relative_radius()
    if not _is_linear(change):
        change = -np.log1p(-change)
    elif z.value.all():
        return Inexact(value, change, ELEMENTARY_ERROR)
    radius = change + ELEMENTARY_ERROR * np.abs(value)
    return Inexact(value, np.where((z.value == 0) & (z.radius == 0), 0.0, radius))


def _is_linear(change: Array) -> bool:
    return bool(change.max(initial=0.0) <= LINEAR)


def by_ends(function: ArrayOperation, error: float, *arguments: Inexact) -> Inexact:
    """Apply any function: move each argument to both ends of its range, and see how far it goes."""
    centres = [argument.value for argument in arguments]
    value = function(*centres)
    radius = error * np.abs(value)
    if error >= SPECIAL_ERROR:  # SciPy, unlike NumPy, does not flag an underflow
        radius = radius + UNDERFLOW
    for index, argument in enumerate(arguments):
        if argument.radius.any():
            step = argument.radius_with(ARGUMENT_ERROR)
            below, above = (
                function(*centres[:index], end, *centres[index + 1 :])
                for end in (argument.value - step, argument.value + step)
            )
            radius = radius + np.maximum(np.abs(below - value), np.abs(above - value))
    return Inexact(value, radius)


def ratio_of_gammas(function: ArrayOperation, a: Inexact, b: Inexact) -> Inexact:
    """Return a beta function or a binomial coefficient, for which SciPy subtracts log gammas."""
    found, total = by_ends(function, SPECIAL_ERROR, a, b), a.size + b.size + 1
    cancelled = ELEMENTARY_ERROR * total * np.log(total)
    return Inexact(found.value, found.radius + cancelled * found.size)


# Functions whose slopes are known, which saves evaluating them again at the ends.


def _changed(value: Array, change: Array, error: float, sign: int) -> Inexact:
    """Return values whose arguments move them by a relative ``change``."""
    if not change.ndim:
        return Inexact(value, None, float(change) + error, sign)
    return Inexact(value, change * (value if sign > 0 else np.abs(value)), error, sign)


def exponential(z: Inexact) -> Inexact:
    """Return exp(z)."""
    if not _is_linear(z.radius):
        return by_ends(np.exp, ELEMENTARY_ERROR, z)
    return _changed(np.exp(z.value), z.radius, ELEMENTARY_ERROR, 1)


def power(function: ArrayOperation, error: float, base: Inexact, exponent: Inexact) -> Inexact:
    """Return base**exponent, for a ``function`` that works it out to a relative ``error``."""
    change = exponent.size * base.relative_radius()
    if exponent.relative or exponent.absolute is not None:
        change = change + np.abs(np.log(base.value)) * exponent.radius
    if not _is_linear(change):
        found = by_ends(function, error, base, exponent)
        has_pole = (exponent.value < 0) & (base.radius >= base.size)  # between the ends
        return Inexact(found.value, np.where(has_pole, np.inf, found.radius))
    is_root = not exponent.value.ndim and exponent.value % 1 != 0
    sign = int(base.sign > 0 or is_root)
    return _changed(function(base.value, exponent.value), change, error, sign)


def lambert_w(function: ArrayOperation, z: Inexact, *branch: Inexact) -> Inexact:
    """Return W(z), for which dW/W = dz/(z*(1 + W))."""
    value = function(z.value, *(part.value for part in branch))
    change = z.relative_radius(ARGUMENT_ERROR) / np.abs(1 + value)
    if not _is_linear(change):
        return by_ends(function, SPECIAL_ERROR, z, *branch)
    return _changed(value, change, SPECIAL_ERROR, 0)


def probability(
    function: ArrayOperation, error: float, change_of: Callable[..., Array], *arguments: Inexact
) -> Inexact:
    """Return a distribution function, given a bound on the relative change of its smaller tail."""
    change = change_of(*arguments)
    if not _is_linear(change):
        return by_ends(function, error, *arguments)
    value = function(*(argument.value for argument in arguments))
    return Inexact(value, change * np.minimum(value, 1 - value) + UNDERFLOW, error, 1)


# Each density over its smaller tail is at most the slope of its logarithm, plus about its peak.


def change_of_normal_tail(z: Inexact) -> Array:
    """The hazard is below |z| plus its value at 0."""
    return (z.size + NORMAL_HAZARD_AT_0) * z.radius_with(ARGUMENT_ERROR)


def change_of_gamma_tail(a: Inexact, z: Inexact) -> Array:
    """Each argument moves the tail by its slope."""
    slope = gamma_slope_in_point(a.value, z.value)
    change = slope * z.relative_radius(ARGUMENT_ERROR) + _change_by_shape(a, z.value)
    return change + EPSILON * gamma_cancellation(a.value, z.value)


def change_of_beta_tail(a: Inexact, b: Inexact, z: Inexact) -> Array:
    """The hazard in log(z/(1 - z)) is below |(a + b)*z - a| + sqrt(min(a, b)) + 1."""
    total, rest = a.value + b.value, 1 - z.value
    hazard = np.abs(total * z.value - a.value) + (np.sqrt(np.minimum(a.value, b.value)) + 1)
    change = hazard * z.relative_radius(ARGUMENT_ERROR) / rest
    return change + _change_by_shape(a, total * z.value) + _change_by_shape(b, total * rest)


def _change_by_shape(a: Inexact, z: Array) -> Array:
    return gamma_slope_in_shape(a.value, z) * a.relative_radius(ARGUMENT_ERROR)


def gamma_cancellation(a: Array, z: Array) -> Array:
    """Bound the roundings that SciPy leaves in a*log(z) - z - log(gamma(a)): two for each term."""
    terms = a * abs(np.log(z)) + z + (a + 1) * abs(np.log(a))
    return np.where(abs(z - a) > FAR_FROM_SHAPE * a, 2 * terms, 0.0)


def gamma_slope_in_point(a: Array, z: Array) -> Array:
    """Bound the slope in log z of the logarithm of the smaller tail of a gamma law."""
    return abs(z - a) + (np.sqrt(a) + 1)


def gamma_slope_in_shape(a: Array, z: Array) -> Array:
    """Bound its slope in log a."""
    return a * abs(np.log(z / a)) + (np.sqrt(a) + 2)
