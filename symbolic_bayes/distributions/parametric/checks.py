"""Check that what a user's family declares is a distribution.

A missing constant, or a cdf that is not the density's, would silently give a wrong error. The
tails are compared with the density at one point of each piece, so a pass is no proof.
"""

from collections.abc import Sequence

from ..._exact.quantities import INFINITY, ONE, ZERO, Value, less, to_ball, to_double, total
from ..._numerics import Diverges, ball_function, fmpq, precision
from ..._roots.terms import ExpTerm, Term, X
from ...errors import InvalidInput, Undecided
from ..evaluation.tails import mass_of

TAIL_BITS = 192  # so that digits are left in the difference of two tails a step apart
SUM_BITS = 64  # enough for TOLERANCE, as these masses may be integrals
STEP = fmpq(1, 2**60)  # of the length of a piece: over it the density hardly changes
TOLERANCE = 1e-12  # relative: a constant that was typed as a double is right to this
OFF_CENTRE = fmpq(3, 7)  # a wrong formula often agrees with the right one at 0, 1/2 or 1


def check_declaration(law: object, terms: Sequence[Term], discrete: bool, has_tails: bool) -> None:
    """Refuse a class whose tails are not those of its density, or whose mass is not 1."""
    masses = []
    try:
        for term in terms:
            start, stop = _short_step(term.kernel, discrete)
            if has_tails:
                _check_tails(law, term, start, stop, discrete)
            # In two parts, as the mass of a whole support is taken to be 1.
            with precision(SUM_BITS):
                masses.append(mass_of([term], -INFINITY, stop))
                masses.append(mass_of([term], stop, INFINITY))
        _check_masses(law, masses)
    except Diverges as reason:
        raise InvalidInput(f"the density of {law} has no finite mass: {reason}") from None
    except Undecided:
        pass  # a mass that cannot be found is reported where it is needed


def _short_step(kernel: ExpTerm, discrete: bool) -> tuple[Value, Value]:
    """Return two near points of a piece, past its centre if that is inside; whole for a count."""
    low, high, (centre,) = kernel.low, kernel.high, kernel.breakpoints()
    if discrete:
        if isinstance(low, float):
            low = ZERO if isinstance(high, float) else high - 1
        return low, low + 1
    if less(low, centre) and less(centre, high):
        low = centre
    elif isinstance(low, float):
        low = high - 1
    room = ONE if isinstance(high, float) else high - low
    return low + OFF_CENTRE * room, low + (OFF_CENTRE + STEP) * room


def _check_tails(law: object, term: Term, start: Value, stop: Value, discrete: bool) -> None:
    """By the mean value theorem, the slope of the cdf over a step is a value of the density."""
    with precision(TAIL_BITS):
        slope = to_ball(mass_of([term], start, stop)) / to_ball(stop - start)
        step = to_ball(start) if discrete else to_ball(start).union(to_ball(stop))
        density = ball_function(term.kernel.shown(), [X])(step)
        if abs(slope - density) > TOLERANCE * abs(density):
            raise InvalidInput(
                f"the tails of {law} do not match its density: at {to_double(start):.4g} they give "
                f"{float(slope):.6g}, and it is {float(density):.6g}; declare cdf as P(X <= x) "
                "and sf as P(X > x)"
            )


def _check_masses(law: object, masses: Sequence[Value]) -> None:
    with precision(SUM_BITS):
        if any(to_ball(mass) < -TOLERANCE for mass in masses):
            raise InvalidInput(f"{law} declares a negative probability; correct its formulas")
        whole = to_ball(total(masses))
        if abs(whole - 1) > TOLERANCE:
            raise InvalidInput(
                f"{law} has mass {float(whole):.13g}, not 1; correct its formulas or its support, "
                "or declare a centre near its peak"
            )
