"""Turn a sign change of the gap into a number that ``N`` can take to any digits."""

import math
from contextlib import suppress
from fractions import Fraction
from functools import partial

from sympy import Expr, Float, Rational, Symbol

from .._exact.computed import NumericConstant, fingerprint
from .._numerics import LN2, arb, current_bits, enclose, fmpq, precision, to_fraction
from .._numerics.roots import Bracket, find_root
from ..errors import Undecided
from ..problem import Problem
from .criteria import Criterion
from .scanning import TIE_DIGITS, Curve

ROOT_DIGITS = 11  # of the search in doubles; the error's own 15 leave room for a shallow slope
MAX_DENOMINATOR = 1000  # a root this simple is tried as a fraction
JUMP = 1e-4  # a gap that is still so large across the last bracket does not pass through 0
WIDE = 8  # ends in a larger ratio are bisected in their logarithms


def crossing(curve: Curve, low: float, high: float) -> Expr | None:
    """Return the root between two samples of opposite sign, or None if the gap jumps there."""
    rising = curve.samples[high] > 0
    while low * high > 0 and max(high / low, low / high) > WIDE:
        middle = math.copysign(math.sqrt(low * high), low)
        low, high = (low, middle) if (curve.gap(middle) > 0) == rising else (middle, high)
    bits = math.ceil(ROOT_DIGITS * math.log2(10)) + 2
    root = find_root(curve.gap, low, high, rising=rising, bits=bits)
    simple = Rational(Fraction(root).limit_denominator(MAX_DENOMINATOR))
    numeric = curve.problem.subs({curve.symbol: root})
    has_many_digits = _has_many_digits(numeric, curve.criterion)
    if has_many_digits and math.isclose(simple, root) and curve.gap(simple) == 0:
        return simple
    # A gap below the last digit of the error has no sign.
    noise = 0 if has_many_digits else 2.0 ** (4 - curve.criterion.digits(numeric)._prec)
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
    job = curve.problem, curve.symbol, curve.criterion, curve.target, ends, rising
    classes = [law.fingerprint for law in numeric.classes]
    name = fingerprint(classes, numeric.priors, numeric.spec.costs, *job[1:])
    return NumericConstant("Root", name, partial(_enclose_root, *job), numeric.status)


def _has_many_digits(numeric: Problem, criterion: Criterion) -> bool:
    with suppress(Undecided):
        return numeric.solution.is_quick and criterion.digits(numeric, TIE_DIGITS) is not None
    return False


def _jumps(curve: Curve, root: float, ends: tuple[float, float]) -> bool:
    """Tell a jump from a steep slope: over a wider bracket only the slope gives a larger change."""
    width = ends[1] - ends[0]
    narrow = abs(curve.gap(ends[1]) - curve.gap(ends[0]))
    wide = abs(curve.gap(root + 5 * width) - curve.gap(root - 5 * width))
    return wide < 2 * narrow


def _enclose_root(
    problem: Problem,
    symbol: Symbol,
    criterion: Criterion,
    target: Expr,
    ends: tuple[float, float],
    rising: bool,
    bits: int,
) -> arb:
    def difference(point: arb) -> arb:
        digits = math.ceil(current_bits() * LN2 / math.log(10))
        fraction = to_fraction(point)
        numeric = problem.subs({symbol: Rational(int(fraction.p), int(fraction.q))})
        value = enclose(criterion.digits(numeric, digits))
        return value * arb(1, arb(10) ** (1 - digits)) - enclose(target)

    low, high = (fmpq(*Fraction(repr(end)).as_integer_ratio()) for end in ends)
    with precision(bits + 8):
        return Bracket(difference, low, high, rising).ball()


def least_whole(curve: Curve, above: int, reached: int) -> int:
    """Bisect between a whole number whose gap is above 0 and a larger one that reaches it."""
    while reached - above > 1:
        middle = (above + reached) // 2
        above, reached = (above, middle) if curve.sample(middle) <= 0 else (middle, reached)
    return reached
