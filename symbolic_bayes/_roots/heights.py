"""Bound terms by their heights, which shows without quadrature that a mass is next to nothing."""

from collections.abc import Sequence

from .._exact.quantities import Value, less, rough_ball
from .._numerics import NAN, arb, ball_function, precision
from .terms import Term, X


def heights(terms: Sequence[Term], x: arb) -> list[arb]:
    """Enclose each term on a ball."""
    return [rough_ball(weight) * ball_function(kernel.shown(), [X])(x) for weight, kernel in terms]


def height_bound(terms: Sequence[Term], x: arb) -> arb:
    """Return an upper bound on the sum of the sizes of some terms on a ball; it may be NaN."""
    return sum(map(abs, heights(terms, x)), arb(0)).upper()


def box_bound(terms: Sequence[Term], low: Value, high: Value, bits: int) -> arb:
    """Bound the mass of continuous terms between two points by height times width, or give NaN."""
    if float in (type(low), type(high)):
        return NAN
    present = [
        term for term in terms if less(term.kernel.low, high) and less(low, term.kernel.high)
    ]
    with precision(bits):
        span = rough_ball(low).union(rough_ball(high))
        return (height_bound(present, span) * 2 * span.rad()).upper()
