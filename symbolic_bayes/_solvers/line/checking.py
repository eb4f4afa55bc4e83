"""The error again, by integrating the densities: a check that uses no distribution function."""

from dataclasses import replace
from functools import partial

from ..._exact.quantities import (
    Operation,
    Value,
    apply,
    as_fraction,
    rough_ball,
    to_ball,
    to_double,
    total,
)
from ..._numerics import arb, ball_function
from ..._numerics.quadrature import integrate_formula
from ..._numerics.summation import sum_from_peak
from ..._roots.terms import ExpTerm, Term, X
from ...distributions.evaluation.tails import breakpoints_between, mass_of
from ...errors import Undecided
from .partition import Partition

MAX_SUMMANDS = 500_000  # a few seconds of work
MASS_TOLERANCE = 1e-17  # a class's masses miss 1 by less than this, unless a peak was overlooked


def error_by_quadrature(partition: Partition) -> Value:
    """Integrate each class where it loses, and demand that with the rest those masses make 1."""
    spec = partition.spec
    method = _summed if partition.discrete else _integrated
    rejected = [] if spec.costs.reject is None else partition.cells_of[-1]
    losses = []
    for index, (law, prior) in enumerate(zip(partition.classes, spec.priors)):
        if not (partition.weighted[index] and partition.losing(index)):
            continue
        terms = [Term(w, replace(kernel, mass=partial(method, kernel))) for w, kernel in law.terms]
        lost = total([mass_of(terms, *span) for span in partition.losing(index)])
        cells = partition.cells_of[index] + rejected
        kept = total([mass_of(terms, *partition.edges[cell : cell + 2]) for cell in cells])
        if not abs(rough_ball(lost + kept) - 1) < MASS_TOLERANCE:
            raise Undecided(
                f"quadrature missed part of class {spec.labels[index]!r}; use error_value"
            )
        losses.append(prior * lost)
    return total(losses)


def _integrated(kernel: ExpTerm, low: Value, high: Value) -> Value:
    points = [partial(to_ball, point) for point in breakpoints_between(kernel, low, high)]
    return apply(Operation(lambda: integrate_formula(kernel.shown(), X, points).ball, kernel.shown))


def _summed(kernel: ExpTerm, low: Value, high: Value) -> Value:
    """Add up outwards from the peak, until what is left cannot matter."""
    probability = ball_function(kernel.shown(), [X])
    start, stop = (end if type(end) is float else int(as_fraction(end)) for end in (low, high))
    peak = next(map(to_double, kernel.breakpoints()), 0.0)
    peak = int(min(max(start, peak), stop))
    add_up = partial(sum_from_peak, lambda k: probability(arb(k)), peak, start, stop, MAX_SUMMANDS)
    return apply(Operation(add_up, kernel.shown))
