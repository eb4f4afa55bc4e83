"""Raise the working precision until a result is good enough: the one ladder, and its budget."""

from collections.abc import Callable, Iterator

from flint import arb

from ..errors import Undecided
from .balls import MAX_BITS, has_bits, precision

GUARD_BITS = 27  # covers the rounding in a formula that does not cancel
LEAST_BITS = 80  # fewer would be no quicker
SPARE_BITS = 4  # beyond those asked for, so that the rounded result is right too
DOUBLE_BITS = 50  # a computation in doubles never keeps more, and is not tried
MAX_QUADRATURE_BITS = 4000  # an integral to more would take minutes
INTEGRAL_STEP = 96  # bits; an integral starts afresh at each precision, so it takes few


class Diverges(Undecided):
    """The integrand does not die away."""


class NotFinite(Undecided):
    """No precision gave a finite real value."""


def precisions(start: int, limit: int = MAX_BITS, growth: int = 2) -> Iterator[int]:
    """Yield numbers of bits from ``start``, each ``growth`` times the last, ending on ``limit``.

    >>> list(precisions(128, 3000, growth=4))
    [128, 512, 2048, 3000]
    """
    bits = start
    while bits < limit:
        yield bits
        bits *= growth
    yield max(start, limit)


def check_bits(bits: int) -> None:
    """Refuse more digits than quadrature gives in a reasonable time."""
    if bits > MAX_QUADRATURE_BITS:
        raise Undecided(
            "this number is an integral, and is found to 1,000 digits at most; ask for fewer"
        )


def converge(evaluate: Callable[[], arb], bits: int, what: object = "a number") -> arb:
    """Call ``evaluate`` at rising precision until its ball has ``bits`` of relative accuracy.

    >>> converge(lambda: arb(1e-100).exp() - 1, 53).str(10, radius=False)
    '1.000000000e-100'
    """
    needed = 0
    for guard in precisions(max(GUARD_BITS, LEAST_BITS - bits)):
        if guard < min(needed, MAX_BITS):
            continue
        with precision(bits + guard):
            ball = evaluate()
        accuracy = ball.rel_accuracy_bits()
        if accuracy >= bits + SPARE_BITS and ball.is_finite():
            return ball
        # A ball with any bits right shows how many are lost. Skip the rungs that lose as many.
        needed = guard + bits + 2 * SPARE_BITS - max(accuracy, 0)
    failure = Undecided if ball.is_finite() else NotFinite
    raise failure(
        f"{str(what)[:200]} did not settle to {bits} bits at a precision of {bits + guard}"
    )


def doubles_then_balls(
    in_doubles: Callable[[], arb] | None,
    in_balls: Callable[[], arb],
    bits: int,
    what: object = "a number",
) -> arb:
    """Return the result in doubles if it has ``bits`` of accuracy, and otherwise converge in balls.

    ``in_doubles`` returns a ball whose radius covers its rounding, or NaN. It is None where doubles
    cannot hold the input. An exact 0 from doubles may be an underflow, and is not believed.
    """
    if in_doubles is not None and bits <= DOUBLE_BITS:
        with precision(LEAST_BITS):
            ball = in_doubles()
        if has_bits(ball, bits) and not ball.is_zero():
            return ball
    return converge(in_balls, bits, what)
