"""The error again, by integrating the densities themselves: a check that uses no distribution function."""

from dataclasses import replace
from functools import partial

from ..._exact.quantities import Operation, Value, apply, rough_ball, to_ball, to_double, total
from ..._numerics import arb, ball_function, current_bits
from ..._numerics.quadrature import integrate
from ..._roots.terms import Kernel, Term, X
from ...distributions.distribution import mass_of
from ...distributions.tails import landmarks_between
from ...errors import Undecided
from .partition import Partition

MAX_SUMMANDS = 500_000


def error_by_quadrature(partition: Partition) -> Value:
    """Integrate each class over the cells that it loses, and demand that with the rest they make 1."""
    method = _summed if partition.discrete else _integrated
    classes = [
        [
            Term(weight, replace(kernel, mass=partial(method, kernel)))
            for weight, kernel in part.terms
        ]
        if live
        else []
        for part, live in zip(partition.spec.classes, partition.weighted)
    ]
    known: dict[int, list[Value]] = {}

    def mass(place: int, low: Value, high: Value) -> Value:
        known.setdefault(place, []).append(mass_of(classes[place], low, high))
        return known[place][-1]

    error = partition.error_by(mass)
    rejected = partition.cells_of[-1] if partition.spec.reject is not None else []
    for place, losses in known.items():
        kept = [
            mass_of(classes[place], *partition.edges[k : k + 2])
            for k in partition.cells_of[place] + rejected
        ]
        if not abs(rough_ball(total(losses + kept)) - 1) < 1e-17:
            raise Undecided(f"quadrature missed part of class {partition.spec.labels[place]!r}")
    return error


def _integrated(kernel: Kernel, low: Value, high: Value) -> Value:
    points = [partial(to_ball, point) for point in landmarks_between(kernel, low, high)]
    integral = partial(integrate, ball_function(kernel.shown(), [X]), points)
    return apply(Operation(integral, kernel.shown))


def _summed(kernel: Kernel, low: Value, high: Value) -> Value:
    """Add up outwards from the peak, until what is left cannot matter."""
    chance = ball_function(kernel.shown(), [X])
    first, stop = int(low), high if type(high) is float else int(high)
    peak = int(min(max([first, *map(to_double, kernel.landmarks()[:1])]), stop))

    def outwards(start: int, step: int) -> arb:
        running, before, small = arb(0), arb(0), arb(2) ** -(current_bits() + 20)
        for k in range(start, start + step * MAX_SUMMANDS, step):
            if not first <= k < stop:
                return running
            running += (last := chance(arb(k)))
            if last < before and last * last / (before - last) < running * small:
                return running
            before = last
        raise Undecided(f"the check would need more than {MAX_SUMMANDS} terms; use error_value")

    return apply(Operation(lambda: outwards(peak, 1) + outwards(peak - 1, -1), kernel.shown))
