"""Turn a sign change of the gap into a number that ``N`` can take to any digits."""

import math
from contextlib import suppress
from fractions import Fraction
from functools import partial

from sympy import Expr, Float, Rational, Symbol

from .._exact.computed import NumericConstant, fingerprint
from .._exact.internals import binary_form
from .._exact.quantities import to_expr
from .._numerics import arb, current_bits, enclose, fmpq, precision, to_fraction
from .._numerics.roots import Bracket, find_root
from ..errors import Undecided
from .scanning import TIE_DIGITS, Curve
from .subjects import Subject

ROOT_DIGITS = 11  # of the search in doubles; the error's own 15 leave room for a shallow slope
MAX_DENOMINATOR = 1000  # a root this simple is tried as a fraction
JUMP = 1e-4  # a gap that is still so large across the last bracket does not pass through 0
SIMULATED_BITS = 10  # of a root that rests on estimates, which are rougher still
SLOPE_STEP = 0.05  # relative; wide enough for the slope of estimates to stand out from their noise
WIDE = 8  # ends in a larger ratio are bisected in their logarithms


def crossing(curve: Curve, low: float, high: float) -> Expr | None:
    """Return the root between two samples of opposite sign, or None if the gap jumps there."""
    rising = curve.samples[high] > 0
    while low * high > 0 and max(high / low, low / high) > WIDE:
        middle = math.copysign(math.sqrt(low * high), low)
        low, high = (low, middle) if (curve.gap(middle) > 0) == rising else (middle, high)
    if low in curve.noise or high in curve.noise:
        return _simulated_root(curve, low, high, rising)
    bits = math.ceil(ROOT_DIGITS * math.log2(10)) + 2
    root = find_root(curve.gap, low, high, rising=rising, bits=bits)
    simple = Rational(Fraction(root).limit_denominator(MAX_DENOMINATOR))
    numeric = curve.subject.subs({curve.symbol: root})
    has_many_digits = _has_many_digits(numeric)
    if has_many_digits and math.isclose(simple, root) and curve.gap(simple) == 0:
        return simple
    # A gap below the last digit of the error has no sign.
    noise = 0 if has_many_digits else 2.0 ** (4 - binary_form(numeric.digits())[1])
    for digits in range(ROOT_DIGITS, 0, -1):
        margin = abs(root) * 10.0**-digits
        ends = max(low, root - margin), min(high, root + margin)
        gaps = list(map(curve.gap, ends))
        if min(gaps) < -noise and max(gaps) > noise:
            break
    else:
        raise Undecided(f"the {curve.criterion} is too flat near {root:.3g} to solve for")
    if digits == ROOT_DIGITS and abs(gaps[1] - gaps[0]) > JUMP and _jumps(curve, root, ends):
        return None
    if not has_many_digits:
        return Float(root, digits)
    job = curve.subject, curve.symbol, curve.target, ends, rising
    name = fingerprint(numeric.fingerprint, *job[1:])
    return NumericConstant("Root", name, partial(_enclose_root, *job), numeric.status)


def _simulated_root(curve: Curve, low: float, high: float, rising: bool) -> Float:
    """Return the root of the estimates, to the digits that their standard error leaves."""
    root = find_root(curve.gap, low, high, rising=rising, bits=SIMULATED_BITS)
    left, right = max(low, root - abs(root) * SLOPE_STEP), min(high, root + abs(root) * SLOPE_STEP)
    change = abs(curve.gap(right) - curve.gap(left))
    noise = max(curve.noise.get(point, 0.0) for point in (left, right))
    standard_error = max(
        (right - left) * noise / max(change, noise), abs(root) * 2**-SIMULATED_BITS
    )
    curve.accuracy = f"its standard error is about {standard_error:.1g}"
    return Float(root, max(1, math.floor(math.log10(abs(root) / standard_error)) + 1))


def _has_many_digits(numeric: Subject) -> bool:
    with suppress(Undecided):
        return numeric.is_quick and numeric.digits(TIE_DIGITS) is not None
    return False


def _jumps(curve: Curve, root: float, ends: tuple[float, float]) -> bool:
    """Tell a jump from a steep slope: over a wider bracket only the slope gives a larger change."""
    width = ends[1] - ends[0]
    narrow = abs(curve.gap(ends[1]) - curve.gap(ends[0]))
    wide = abs(curve.gap(root + 5 * width) - curve.gap(root - 5 * width))
    return wide < 2 * narrow


def _enclose_root(
    subject: Subject,
    symbol: Symbol,
    target: Expr,
    ends: tuple[float, float],
    rising: bool,
    bits: int,
) -> arb:
    def difference(point: arb) -> arb:
        digits = math.ceil(current_bits() * math.log10(2))
        numeric = subject.subs({symbol: to_expr(to_fraction(point))})
        value = enclose(numeric.digits(digits))
        return value * arb(1, arb(10) ** (1 - digits)) - enclose(target)

    low, high = (fmpq(*Fraction(repr(end)).as_integer_ratio()) for end in ends)
    with precision(bits + 8):
        return Bracket(difference, low, high, rising).ball()
