"""A problem on the line, with numbers for parameters or within one case of its symbols."""

import gc
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from itertools import product
from operator import attrgetter, methodcaller
from typing import TYPE_CHECKING

import sympy
from sympy import Expr, Float, S
from sympy.logic.boolalg import Boolean

from ..._exact.computed import NumericConstant, status_of
from ..._exact.containers import Points
from ..._exact.quantities import (
    BASE_BITS,
    Quantity,
    Value,
    accurate_ball,
    guarded,
    named_expr,
    to_expr,
)
from ..._numerics import arb, bits_for, precision, to_float
from ..._numerics.caching import cached_property
from ..._numerics.status import Status
from ...errors import Undecided
from ..caching import at_base_precision
from ..estimates import Estimate, estimate_from_digits
from ..solution import DEFAULT_DIGITS, OnTheLine
from ..spec import ProblemSpec
from .partition import Partition
from .rendering import boundaries_of, envelope_formula, names_for, regions_of, winners_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from ..._inputs.tables import PointArray
    from ..._numerics.doubles import Doubles
    from .classifier import LineClassifier

MANY_CLASSES = 500  # from here on, collecting garbage takes a noticeable share of the time
MAX_WRITTEN_ENTRIES = 400  # of a confusion matrix; SymPy takes a millisecond to write each
MAX_DEPTH = 6000  # bits; a search for endless boundaries that goes deeper takes minutes
GUARD_BITS = 6  # by which the unsearched mass must lie below the last bit that is asked for
Job = Callable[[Partition], Value]
ERROR, RISK = attrgetter("error"), attrgetter("risk")


@dataclass(frozen=True)
class Case:
    """The answer on the line where one condition on the symbols holds.

    Attributes
    ----------
    condition
        When this case applies.
    boundaries, winners, error
        As for a ``Problem``.
    names, named_error
        A symbol for each boundary, and the error written in those symbols.
    """

    condition: Boolean
    boundaries: Points
    winners: tuple[Hashable, ...]
    error: Expr
    names: tuple[sympy.Symbol, ...] = field(default=(), repr=False, compare=False)
    named_error: Expr | None = field(default=None, repr=False, compare=False)


def case_of(partition: Partition, error: Expr) -> Case:
    """Return the one case of a partition."""
    names = names_for(partition.boundaries, partition.spec.variables[0])
    named = error if partition.unsearched else named_expr(partition.error, names)
    return Case(
        S.true, boundaries_of(partition), winners_of(partition), error, tuple(names.values()), named
    )


@contextmanager
def _without_collector() -> Iterator[None]:
    """Pause the cycle collector: many classes make millions of objects, and no cycles."""
    with precision(BASE_BITS):
        running = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if running:
                gc.enable()


def _working(spec: ProblemSpec) -> AbstractContextManager[None]:
    return _without_collector() if len(spec.labels) > MANY_CLASSES else precision(BASE_BITS)


@dataclass(frozen=True)
class _Entry:
    """A number of a solution, as a function of the bits that are wanted."""

    solution: "LineSolution"
    job: Job

    def __call__(self, bits: int) -> arb:
        return self.solution.enclose(self.job, bits)


class UnwrittenMass(NumericConstant):
    """An entry of a large confusion matrix, whose formula is built only by ``doit``."""

    __slots__ = ()

    def doit(self, **hints: object) -> Expr:
        entry: _Entry = self.parts[2]
        return entry.solution.formula(entry.job)


class LineSolution:
    """The ``Solution`` on the line. It answers from its partition; formulas come on demand."""

    method_name = "masses between boundaries"
    is_quick = True
    plane = None

    def __init__(self, spec: ProblemSpec) -> None:
        self.spec = spec
        self._deepest: Partition | None = None  # where the boundaries go on for ever

    def __reduce__(self) -> tuple[type, tuple[ProblemSpec]]:
        return LineSolution, (self.spec,)

    @property
    def line(self) -> OnTheLine:
        return self

    @cached_property
    def partition(self) -> Partition:
        with _working(self.spec):
            return Partition(self.spec)

    @property
    def proved(self) -> bool:
        return not self.partition.envelope.unproved

    @property
    def has_short_regions(self) -> bool:
        return self.proved

    @at_base_precision
    def status(self) -> Status:
        if self.partition.envelope.is_scanned:
            return Status.CONVERGED
        return status_of(self.partition.error)

    def enclose(self, job: Job, bits: int) -> arb:
        """Return a number to so many bits, searching on while what is left out could touch them."""
        with _working(self.spec):
            partition = self._deepest or self.partition
            if not partition.unsearched:
                return accurate_ball(job(partition), bits)
            loss = self.spec.costs.loss or ()
            largest_cost = max([1.0, *(abs(float(cost)) for row in loss for cost in row)])
            tolerance = arb(2) ** -(bits + GUARD_BITS)
            while True:
                value = job(partition)
                neglected = partition.unsearched_mass * largest_cost
                if neglected < abs(accurate_ball(value, 8)) * tolerance:
                    with precision(bits + 32):
                        return accurate_ball(value, bits + 4) * arb(1, tolerance)
                if partition.depth > MAX_DEPTH:
                    raise Undecided(
                        "the boundaries go on for ever, and too many matter for this many digits; "
                        "ask for fewer, or give the classes a finite support"
                    )
                depth = max(2 * partition.depth, bits + 64)
                partition = self._deepest = Partition(self.spec, depth)

    def formula(self, job: Job) -> Expr:
        """Return a number as a SymPy expression; an atom if the boundaries go on for ever."""
        if self.partition.unsearched:
            key = self.spec.fingerprint(job)
            return NumericConstant("Mass", key, _Entry(self, job), self.status)
        with precision(BASE_BITS):
            return to_expr(guarded(job(self.partition)))

    def error_value(self, digits: int | None) -> Float:
        bits = bits_for(DEFAULT_DIGITS if digits is None else digits)
        return to_float(self.enclose(ERROR, bits), bits)

    def error_by_quadrature(self, digits: int) -> Float:
        from .checking import error_by_quadrature

        bits = bits_for(digits)
        return to_float(self.enclose(error_by_quadrature, bits), bits)

    def error_estimate(
        self, tolerance: float, seed: int, relative: float | None = None
    ) -> Estimate:
        return estimate_from_digits(self)

    @cached_property
    def error(self) -> Expr:
        return self.formula(ERROR)

    @cached_property
    def risk(self) -> Expr:
        return self.formula(RISK)

    @cached_property
    def confusion(self) -> sympy.ImmutableMatrix:
        shape = len(self.spec.labels), len(self.spec.decisions)
        jobs = [methodcaller("probability", *cell) for cell in product(*map(range, shape))]
        if len(jobs) <= MAX_WRITTEN_ENTRIES or self.spec.free_symbols or self.partition.unsearched:
            return sympy.ImmutableMatrix(*shape, list(map(self.formula, jobs)))
        key, entries = self.spec.fingerprint(), []
        with _working(self.spec):
            for job in jobs:
                value, evaluate = job(self.partition), _Entry(self, job)
                if isinstance(value, Quantity):
                    entries.append(UnwrittenMass("Mass", f"{key} {job}", evaluate, self.status))
                else:
                    entries.append(to_expr(value))
        return sympy.ImmutableMatrix(*shape, entries)

    @at_base_precision
    def boundaries(self) -> Points:
        return boundaries_of(self.partition)

    @cached_property
    def winners(self) -> tuple[Hashable, ...]:
        return winners_of(self.partition)

    @at_base_precision
    def regions(self) -> dict[Hashable, sympy.Set]:
        return dict(zip(self.spec.decisions, regions_of(self.partition)))

    @at_base_precision
    def g_max(self) -> Expr:
        return envelope_formula(self.partition.top, self.spec.variables[0], self.partition)

    @at_base_precision
    def cases(self) -> tuple[Case, ...]:
        return (case_of(self.partition, self.error),)

    @at_base_precision
    def classifier(self) -> "LineClassifier":
        from .classifier import LineClassifier  # it loads NumPy

        return LineClassifier(self.partition)

    def decide(self, points: "PointArray") -> "NDArray[np.intp]":
        return self.classifier.decide(points)

    def posteriors(self, points: "PointArray") -> "Doubles":
        return self.classifier.posteriors(points)
