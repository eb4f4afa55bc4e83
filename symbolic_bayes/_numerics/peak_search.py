"""Show, by bounds on a formula, that no mass lies where quadrature has not looked."""

import math
from collections.abc import Iterator
from itertools import count

from flint import arb

from ..errors import Undecided
from .balls import EPSILON, NAN, current_bits, magnitude, precision
from .gauss import WORD
from .ranges import SHARP, Range
from .rays import BallFunction, Ray

# These five are lengths in u, the logarithm of the distance from the end of a ray.
NEAR = 12  # so far past the point where a tail dies, it must be shown to stay dead
HORIZON = 230  # and so far, or 1e100 times the distance, if FAR_BOUNDS are enough for that
SHORT = 0.25  # on such a stretch, three samples describe a smooth logarithm
NARROW = 0.04  # as fine as the steps that a sampler takes unless it is told of a peak
SLIVER = 2.0**-20  # a search that has come down to this is closing in on something
FAR_BOUNDS, MAX_BOUNDS = 200, 4000  # some hundredths of a second, and some tenths
MAX_LOST_BITS = 1000  # to cancellation, far out or beside an end
FURTHEST = 2.0**MAX_LOST_BITS  # nodes further out, or that much nearer to an end, are not checked
FINER = 16  # nodes in a gap, at each step of closing in on a narrow feature
LOOSENESS = 4  # allowed to a bound, so that the search ends where a mass is barely negligible


def unresolved_gaps(
    ray: Ray, distance: BallFunction, low: arb, high: arb, nodes: int, negligible: arb
) -> Iterator[tuple[arb, arb]]:
    """Yield the gaps in which so many even nodes could miss some mass, in ascending order.

    ``distance`` turns the variable of the nodes into the distance along the ray.
    """
    if ray.ranges is None:
        return
    pending = [(low, high, 1)]
    while pending:
        low, high, parts = pending.pop()
        near, far = distance(low), distance(high)
        if near > FURTHEST or far < 1 / FURTHEST:
            continue
        found = _range(ray, near, far)
        if found.hidden.min(found.size) * (far - near) < negligible:
            continue
        if parts < nodes:
            middle = ((low + high) / 2).mid()
            pending += [(middle, high, 2 * parts), (low, middle, 2 * parts)]
            continue
        height, bend = _height_and_bend(ray, near, far)
        if not (bend < math.log(SHARP) or height * (far - near) < negligible):
            yield low, high


def narrow_places(ray: Ray, negligible: arb) -> Iterator[arb]:
    """Yield a point on each spike, dip or step that is far narrower than its distance."""
    low, high = (_end_of_mass(ray, side, negligible) for side in (-1, 1))
    nodes = math.ceil(float(high - low) / NARROW)
    pending = list(unresolved_gaps(ray, arb.exp, low, high, nodes, negligible))
    last = arb.pos_inf()
    while pending:
        low, high = pending.pop()
        is_last_try = high - low < EPSILON  # doubles can tell nothing narrower
        finer = (
            [] if is_last_try else list(unresolved_gaps(ray, arb.exp, low, high, FINER, negligible))
        )
        pending += finer
        if not finer and abs(last - low) * NARROW > high - low:
            last = low
            yield ray.end() + ray.direction * low.exp()


def _end_of_mass(ray: Ray, side: int, negligible: arb) -> arb:
    """Return a value of u beyond which, on that side of the peak, the ray has no more mass."""
    if side > 0 and ray.reach is not None:
        return ray.reach
    for length in (1, 2, 4, 8, 16, 32, 64, HORIZON):
        u = arb(ray.peak.place + side * length)
        if ray.has_died(u, negligible) and not revives(ray, u, side, negligible):
            break
    return u


def revives(ray: Ray, u: arb | float, side: int, negligible: arb) -> bool:
    """Whether an integrand that has died at u rises again, above u or below it as ``side`` says."""
    if ray.ranges is None:
        return False
    negligible *= LOOSENESS
    start, checked, horizon = (arb(u) + side * length for length in (0, NEAR, HORIZON))
    pending = [(checked, horizon), (start, checked)]
    for bounds in count():
        if not pending:
            break
        start, stop = pending.pop()
        length = abs(stop - start)
        if bounds > FAR_BOUNDS and side * (start - checked) >= 0 and length > SLIVER:
            break
        if bounds > MAX_BOUNDS:
            raise unresolved(ray, start.exp())
        near, far = start.min(stop).exp(), start.max(stop).exp()
        found = _range(ray, near, far)
        if found.size * (far - near) < negligible:
            continue
        centre = ((near + far) / 2).mid()
        sample = _range(ray, centre, centre)
        mass = sample.low.max(-sample.high) * (far - near)
        if mass > negligible:
            return True
        middle = ((start + stop) / 2).mid()
        if not mass.is_finite():  # so far out, exponentials overflow even in balls
            pending = [(start, middle)] if length > SHORT else []
        elif found.hidden * (far - near) < negligible:
            continue
        elif length > SHORT or not _height_and_bend(ray, near, far)[0] * (far - near) < negligible:
            pending += [(middle, stop), (start, middle)]
    return False


def unresolved(ray: Ray, distance: arb) -> Undecided:
    """Return the failure for a place where bounds can neither find a peak nor rule one out."""
    x = ray.end() + ray.direction * distance
    return Undecided(
        f"an integral could miss a narrow peak near {float(x):.8g}, where parts of the density "
        "change too fast; simplify its formula, or shorten its support"
    )


def _interval(end: arb, direction: int, near: arb, far: arb) -> Range:
    return Range(end + near, end + far) if direction > 0 else Range(end - far, end - near)


def _range(ray: Ray, near: arb, far: arb) -> Range:
    """Return the density's range between two distances.

    Formulas cancel far out, and close to an end, so there it is found with more bits.
    """
    assert ray.ranges
    end = ray.end()
    lost = max(0, magnitude(far), max(0, magnitude(end)) - magnitude(far if near == 0 else near))
    extra = 2 * min(lost, MAX_LOST_BITS)  # twice, as in 1 - cos(x)
    with precision(current_bits() + WORD * (extra // WORD)):
        found = ray.ranges(_interval(end, ray.direction, near, far))
        if found.size.is_finite() or end.is_exact() or near > abs(end):
            return found
        return ray.ranges(_interval(ray.end(), ray.direction, near, far))  # this may be dear


def _height_and_bend(ray: Ray, near: arb, far: arb) -> tuple[arb, arb]:
    """Return how high the density may rise, and the second difference of its logarithm.

    This serves steep factors that nearly cancel, where bounds are loose. Both are NaN unless the
    logarithm is smooth.
    """
    assert ray.ranges
    if near == 0 or not ray.ranges.has_smooth_log(_interval(ray.end(), ray.direction, near, far)):
        return NAN, NAN
    short_of_far = far - (far - near) * arb(2) ** -(current_bits() // 2)  # an end may be 0/0
    distances = near, (near + far) / 2, short_of_far
    first, middle, last = (abs(ray.at(distance.mid())).log() for distance in distances)
    bend = abs(first - 2 * middle + last)
    return (first.max(middle).max(last) + bend).exp(), bend
