"""The likelihood-ratio rule at one level of f1/f0, and the tests that such rules make."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cmp_to_key
from itertools import pairwise
from typing import NamedTuple, Self

import sympy
from sympy import Expr

from ..._exact.cases.polishing import polished
from ..._exact.containers import Points, union
from ..._exact.prints_as import unguarded
from ..._exact.quantities import (
    INFINITY,
    ONE,
    ZERO,
    Value,
    ascending,
    compare,
    from_expr,
    guarded,
    sign,
    symbols_in,
    to_expr,
    total,
)
from ..._numerics.caching import cached_property
from ..._roots.tables import Span, joined
from ..._roots.terms import overlay
from ..._solvers.line.partition import Partition, line_classes
from ..._solvers.line.rendering import interval_or_range, point_expr
from ..._solvers.spec import ProblemSpec
from ...distributions.distribution import Distribution
from ...errors import Undecided
from ..goals import Target
from ..results import Test

QUIET, ALARM = 0, 1


class Readings(NamedTuple):
    """The numbers of a rule. Each is monotone in the level."""

    threshold: Value
    false_alarm: Value
    detection: Value
    miss: Value


@dataclass(frozen=True, eq=False)
class RatioRule:
    """Raises the alarm where f1/f0 is above ``level``, and perhaps where it ties.

    ``edges`` run from -oo to oo. ``decisions[k]`` holds between ``edges[k]`` and ``edges[k + 1]``.
    It is None where there is nothing to decide, which counts as no alarm.
    """

    spec: ProblemSpec
    level: Value
    edges: Sequence[Value]
    decisions: Sequence[int | None]

    @classmethod
    def at(cls, spec: ProblemSpec, level: Value, inclusive: bool = False) -> Self:
        """Return the rule at a level. At an infinite one, it alarms where the null has no mass."""
        if type(level) is float:
            partition = _partition(spec, spec.classes, (ONE, ZERO))
            decisions = [ALARM if index is None else QUIET for index in partition.decision_indices]
            return cls(spec, level, partition.edges, decisions)
        if not inclusive:
            partition = _partition(spec, spec.classes, (level, ONE))
            return cls(spec, level, partition.edges, partition.decision_indices)
        if not sign(level):
            return cls(spec, level, [-INFINITY, INFINITY], [ALARM])
        partition = _partition(spec, spec.classes[::-1], (ONE, level))  # a tie goes to the first
        swapped = [None if index is None else 1 - index for index in partition.decision_indices]
        return cls(spec, level, partition.edges, swapped)

    @classmethod
    def from_spans(cls, spec: ProblemSpec, level: Value, spans: Iterable[tuple[Span, int]]) -> Self:
        """Return the rule that takes given decisions on ascending intervals."""
        edges: list[Value] = [-INFINITY]
        decisions: list[int | None] = []
        for (low, high), decision in spans:
            if compare(edges[-1], low):
                edges.append(low)
                decisions.append(None)
            if decisions and decisions[-1] == decision:
                edges[-1] = high
            else:
                edges.append(high)
                decisions.append(decision)
        if type(edges[-1]) is not float:
            edges.append(INFINITY)
            decisions.append(None)
        return cls(spec, level, edges, decisions)

    def moved(self, index: int, edge: Value, level: Value) -> Self:
        """Return the rule with one edge elsewhere."""
        return replace(
            self, level=level, edges=[*self.edges[:index], edge, *self.edges[index + 1 :]]
        )

    @property
    def alarms(self) -> list[bool]:
        """Whether there is an alarm between each two edges."""
        return [decision == ALARM for decision in self.decisions]

    def spans(self, alarm: bool) -> list[Span]:
        """Return where there is an alarm, or where there is none."""
        return joined(
            [span for span, own in zip(pairwise(self.edges), self.alarms) if own == alarm]
        )

    def probability(self, truth: int, alarm: bool) -> Value:
        """Return the probability, under one class, of an alarm or of none."""
        return total(
            [line_classes(self.spec)[truth].mass_between(*span) for span in self.spans(alarm)]
        )

    @cached_property
    def false_alarm(self) -> Value:
        """The probability of an alarm under the null."""
        return self.probability(0, True)

    @cached_property
    def miss(self) -> Value:
        """The probability of no alarm under the other class."""
        return self.probability(1, False)

    @cached_property
    def readings(self) -> Readings:
        """The level and the three probabilities."""
        return Readings(self.level, self.false_alarm, self.probability(1, True), self.miss)

    def excess(self, goal: Target) -> Value:
        """Return by how much the rule has too many alarms."""
        return goal.excess(self.false_alarm, lambda: self.miss)

    def as_test(self, write: Callable[[Value], Expr]) -> Test:
        """Return the test of a rule without ties, given a way to write out its numbers."""
        return self.with_formulas(map(write, self.readings), list(map(write, self.edges)))

    def with_formulas(self, readings: Iterable[Expr], edges: Sequence[Expr]) -> Test:
        """Return the test of a rule without ties, given its readings and its edges as formulas."""
        regions: tuple[list[sympy.Set], ...] = [], []
        before, after = [None, *self.decisions[:-1]], [*self.decisions[1:], None]
        for (low, high), decision, left, right in zip(
            pairwise(edges), self.decisions, before, after
        ):
            if decision is not None:  # the null keeps each point where the two meet
                opens = left == QUIET, right == QUIET
                regions[decision].append(
                    interval_or_range(low, high, *opens, self.spec.classes[0].discrete)
                )
        first = 2 if self.decisions[0] is None else 1
        last = -2 if self.decisions[-1] is None else -1
        threshold, false_alarm, detection, miss = readings
        by_label = dict(zip(self.spec.labels, map(union, regions)))
        return Test(
            self.spec, threshold, false_alarm, detection, miss, Points(*edges[first:last]), by_label
        )


def _partition(
    spec: ProblemSpec, classes: tuple[Distribution, ...], weights: tuple[Value, Value]
) -> Partition:
    partition = Partition(replace(spec, classes=classes, priors=weights))
    if partition.unsearched:
        raise Undecided(
            "the likelihood ratio crosses its threshold for ever; give the classes a finite support"
        )
    return partition


def disagreement(fewer: RatioRule, more: RatioRule) -> list[Span]:
    """Return where one rule alarms and a stricter one does not, within the support of the null."""
    points, groups = overlay(line_classes(fewer.spec)[0].terms)
    layers = [
        zip(points, map(bool, groups)),
        zip(more.edges, more.alarms),
        zip(fewer.edges, (not alarm for alarm in fewer.alarms)),
    ]
    changes = [(edge, layer, holds) for layer, own in enumerate(layers) for edge, holds in own]
    changes.sort(key=lambda change: cmp_to_key(compare)(change[0]))
    ends = [edge for edge, _, _ in changes[1:]] + [INFINITY]
    state, found, start = [False, False, False], [], -INFINITY
    for (_, layer, holds), end in zip(changes, ends):
        state[layer] = holds
        if compare(start, end):
            if all(state):
                found.append((start, end))
            start = end
    return joined(found)


def tie_probability(goal: Target, strict: RatioRule, inclusive: RatioRule) -> Value:
    """Return how often to follow the inclusive rule, and not the strict one, to meet a goal."""
    short, over = strict.excess(goal), inclusive.excess(goal)
    if not symbols_in(short) and not sign(short):
        return ZERO
    return from_expr(to_expr(ONE * short / (short - over)))


def mixed_test(level: Value, strict: RatioRule, inclusive: RatioRule, on_ties: Value) -> Test:
    """Return the test that is the inclusive rule with probability ``on_ties``, or the strict."""
    spec, discrete = strict.spec, strict.spec.classes[0].discrete
    alarms, ties = strict.spans(True), disagreement(strict, inclusive)
    quiet = disagreement(inclusive, RatioRule.at(spec, ZERO, inclusive=True))
    ends = ascending(end for span in (*alarms, *quiet, *ties) for end in span)
    if not any(type(low) is float for low, _ in (*alarms, *quiet, *ties)):
        ends = ends[1:]  # the start of the supports is no boundary, and -oo is not listed

    def as_set(spans: list[Span], is_open: bool) -> sympy.Set:
        written = (map(point_expr, span) for span in spans)
        return union(
            interval_or_range(low, high, is_open, is_open, discrete) for low, high in written
        )

    false_alarm, detection, miss = (
        as_formula(without * (1 - on_ties) + with_ties * on_ties)
        for without, with_ties in zip(strict.readings[1:], inclusive.readings[1:])
    )
    return Test(
        spec,
        as_formula(level),
        false_alarm,
        detection,
        miss,
        Points(*map(point_expr, ends[:-1])),
        dict(zip(spec.labels, (as_set(quiet, bool(ties)), as_set(alarms, True)))),
        as_set(ties, False),
        as_formula(on_ties),
    )


def as_formula(value: Value) -> Expr:
    """Write a value out: briefly if it holds symbols, and otherwise so that it keeps its digits."""
    return polished(unguarded(to_expr(value))) if symbols_in(value) else to_expr(guarded(value))
