"""A one-dimensional problem with numbers for parameters."""

import gc
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from operator import attrgetter, methodcaller
from typing import Any, NamedTuple

import sympy
from sympy import Expr, Float, S

from ..._exact.containers import Points
from ..._exact.nodes import Constant
from ..._exact.quantities import BASE_BITS, Value, accurate_ball, guarded, named_expr, to_expr
from ..._numerics import arb, bits_for, current_bits, precision, to_float
from ..._numerics.caching import cached_property
from ...errors import Undecided
from ..spec import ProblemSpec
from .checking import error_by_quadrature
from .partition import Partition
from .rendering import boundaries_of, envelope_formula, names_for, regions_of, winners_of

MANY_CLASSES = 500
MAX_DEPTH = 6000
Job = Callable[[Partition], Value]
ERROR, RISK = attrgetter("error"), attrgetter("risk")


@dataclass(frozen=True)
class Case:
    """The answer where ``condition`` holds. ``named_error`` is in the ``names`` of the boundaries."""

    condition: Any
    boundaries: Points
    winners: tuple[Hashable, ...]
    error: Expr
    names: tuple[sympy.Symbol, ...] = field(default=(), repr=False, compare=False)
    named_error: Expr | None = field(default=None, repr=False, compare=False)


class Estimate(NamedTuple):
    """A value with its standard error, which is 0 where the value is not simulated."""

    value: float
    standard_error: float


def case_of(partition: Partition, error: Expr) -> Case:
    """Return the one case of a partition."""
    names = names_for(partition.boundaries, partition.spec.variables[0])
    named = named_expr(partition.error, names) if not partition.envelope.unproved else error
    return Case(
        S.true, boundaries_of(partition), winners_of(partition), error, tuple(names.values()), named
    )


@contextmanager
def _without_collector() -> Iterator[None]:
    """Many classes make millions of objects and no cycles; searching them for cycles doubles the time."""
    with precision(BASE_BITS):
        running = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if running:
                gc.enable()


def _working(spec: ProblemSpec) -> Any:
    return _without_collector() if len(spec.labels) > MANY_CLASSES else precision(BASE_BITS)


def at_base_precision(method: Callable[[Any], Any]) -> Any:
    """Make a method a cached property that runs at the base precision."""

    def run(self: Any) -> Any:
        with _working(self.spec):
            return method(self)

    run.__doc__ = method.__doc__
    return cached_property(run)


class Solution:
    """Answers each question about a spec from its partition, building formulas only on demand."""

    def __init__(self, spec: ProblemSpec) -> None:
        self.spec = spec
        self.deepest: Partition | None = None  # where the boundaries go on for ever

    def __reduce__(self) -> tuple[Any, ...]:
        return Solution, (self.spec,)

    @at_base_precision
    def partition(self) -> Partition:
        return Partition(self.spec)

    @property
    def proved(self) -> bool:
        return not self.partition.envelope.unproved

    def enclose(self, job: Job, bits: int) -> arb:
        """Return a number to so many bits, searching further while what is unsearched could touch them."""
        with _working(self.spec):
            partition = self.deepest or self.partition
            if self.proved:
                return accurate_ball(job(partition), bits)
            cost = max([1.0, *(abs(float(cost)) for row in self.spec.loss or () for cost in row)])
            while True:
                value = job(partition)
                if partition.doubt * cost < abs(accurate_ball(value, 8)) * arb(2) ** -(bits + 6):
                    with precision(bits + 32):
                        return accurate_ball(value, bits + 4) * arb(1, arb(2) ** -(bits + 6))
                if partition.depth > MAX_DEPTH:
                    raise Undecided(
                        "the boundaries go on for ever, and too many matter for this many digits"
                    )
                partition = self.deepest = Partition(self.spec, max(2 * partition.depth, bits + 64))

    def formula(self, job: Job) -> Expr:
        """Return a number as a SymPy expression."""
        with precision(BASE_BITS):
            return to_expr(guarded(job(self.partition))) if self.proved else Searched(self, job)

    def error_value(self, digits: int) -> Float:
        bits = bits_for(digits)
        return to_float(self.enclose(ERROR, bits), bits)

    def error_by_quadrature(self, digits: int) -> Float:
        bits = bits_for(digits)
        return to_float(self.enclose(error_by_quadrature, bits), bits)

    def error_estimate(self, tolerance: float, seed: int) -> Estimate:
        return Estimate(float(self.error_value(17)), 0.0)

    @cached_property
    def error(self) -> Expr:
        return self.formula(ERROR)

    @cached_property
    def risk(self) -> Expr:
        return self.formula(RISK)

    @cached_property
    def confusion(self) -> sympy.ImmutableMatrix:
        shape = len(self.spec.labels), len(self.spec.decisions)
        return sympy.ImmutableMatrix(
            *shape, lambda i, j: self.formula(methodcaller("probability", int(i), int(j)))
        )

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
    def classifier(self) -> Any:
        from .classifier import Classifier

        return Classifier(self.partition)

    def decide(self, points: Any) -> Any:
        return self.classifier.decide(points[:, 0])

    def posteriors(self, points: Any) -> Any:
        return self.classifier.posteriors(points[:, 0])


class Searched(Constant):
    """A mass of a problem whose boundaries go on for ever. More digits search further out."""

    __slots__ = ()

    def _hashable_content(self) -> tuple[Any, ...]:
        return id(self.parts[0]), repr(self.parts[1])

    def _ball(self) -> arb:
        solution, job = self.parts
        return solution.enclose(job, current_bits() - 16)

    def _shown(self) -> Expr:
        return sympy.Function("Mass")(self.evalf(8))
