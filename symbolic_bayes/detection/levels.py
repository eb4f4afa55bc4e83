"""The likelihood-ratio rule at one level of f1/f0, on the line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cmp_to_key
from itertools import pairwise

from sympy import S

from .._exact.quantities import (
    INFINITY,
    ONE,
    ZERO,
    Value,
    ascending,
    compare,
    exp,
    from_expr,
    sign,
    to_expr,
    total,
)
from .._numerics.caching import cached_property
from .._roots.solver import solve
from .._roots.terms import Term, overlay, size_ratio
from .._solvers.line.partition import Partition
from .._solvers.spec import ProblemSpec
from ..errors import Undecided

Stretch = tuple[Value, Value]


class Rule:
    """Decide for the second class where f1 > level*f0, and where they tie too if ``inclusive``.

    At an infinite level, that is wherever the null has no mass.
    """

    def __init__(self, spec: ProblemSpec, level: Value, inclusive: bool = False) -> None:
        self.spec, self.level = spec, level
        order = -1 if inclusive else 1
        everywhere, endless = inclusive and not sign(level), type(level) is float
        priors = (ONE, ONE) if everywhere else (ONE, ZERO) if endless else (level, ONE)[::order]
        self.partition = Partition(replace(spec, classes=spec.classes[::order], priors=priors))
        if self.partition.envelope.unproved:
            raise Undecided(
                "the likelihood ratio crosses its threshold for ever; give the classes a finite support"
            )
        self.edges = self.partition.edges
        self.alarms = [
            owner == (None if endless else 1 - inclusive) for owner in self.partition.owners
        ]
        if everywhere:
            self.edges, self.alarms = [-INFINITY, INFINITY], [True]

    def moved(self, place: int, edge: Value, level: Value) -> "Rule":
        """Return the rule with one edge elsewhere."""
        rule = object.__new__(Rule)
        rule.spec, rule.level, rule.alarms = self.spec, level, self.alarms
        rule.edges = [*self.edges[:place], edge, *self.edges[place + 1 :]]
        return rule

    def stretches(self, alarm: bool) -> list[Stretch]:
        """Return where there is an alarm, or where there is none."""
        return joined(
            [cell for cell, said in zip(pairwise(self.edges), self.alarms) if said == alarm]
        )

    def probability(self, place: int, alarm: bool) -> Value:
        """Return the probability, under one class, of an alarm or of none."""
        return total([self.spec.classes[place].mass(*cell) for cell in self.stretches(alarm)])

    @property
    def readings(self) -> list[Value]:
        """Every number of the rule. Each is monotone in the level."""
        return [self.level, self.false_alarm, self.detection, self.miss, *self.edges]

    @cached_property
    def false_alarm(self) -> Value:
        return self.probability(0, True)

    @cached_property
    def detection(self) -> Value:
        return self.probability(1, True)

    @cached_property
    def miss(self) -> Value:
        return self.probability(1, False)


def joined(stretches: Sequence[Stretch]) -> list[Stretch]:
    """Join ascending stretches that share an end."""
    found: list[Stretch] = []
    for low, high in stretches:
        found.append((found.pop()[0] if found and found[-1][1] is low else low, high))
    return found


def common_cells(spec: ProblemSpec) -> Iterator[tuple[Value, Value, list[Term], list[Term]]]:
    """Yield each stretch of a support on which both classes have one formula, with the terms of each."""
    first, second = (part.weighted(ONE) for part in spec.classes)
    ours = set(map(id, first))
    points, cells = overlay(first + second)
    for (low, high), cell in zip(pairwise(points), cells):
        if cell:
            yield (
                low,
                high,
                [t for t in cell if id(t) in ours],
                [t for t in cell if id(t) not in ours],
            )


def flat_level(low: Value, high: Value, null: list[Term], other: list[Term]) -> Value | None:
    """Return f1/f0 if it is one finite number on the whole stretch."""
    if not other or not null:
        return None if other else ZERO
    shape = null[0].kernel.exponent
    for term in other:
        if term.kernel.exponent.key() == shape.key():
            level = size_ratio(term, null[0]) * exp(
                term.kernel.exponent.polynomial[0] - shape.polynomial[0]
            )
            scaled = [Term(level * weight, kernel) for weight, kernel in null]
            if sign(level) > 0 and list(solve(other, scaled, low, high).rule.signs) == [0]:
                return from_expr(to_expr(level))
    return None


def flat_levels(spec: ProblemSpec) -> list[Value]:
    """Return, ascending, the levels at which the ratio of continuous classes is flat on some stretch."""
    levels = (flat_level(*cell) for cell in common_cells(spec))
    return ascending(level for level in levels if level is not None)


def disagreement(fewer: Rule, more: Rule) -> list[Stretch]:
    """Return where one rule gives an alarm and a stricter one does not, within the support of the null."""
    marks: list[tuple[Value, Rule | None, bool]] = [
        (edge, rule, said) for rule in (fewer, more) for edge, said in zip(rule.edges, rule.alarms)
    ]
    points, cells = overlay(fewer.spec.classes[0].terms)
    marks += [(point, None, bool(cell)) for point, cell in zip(points, cells)]
    marks.sort(key=lambda mark: cmp_to_key(compare)(mark[0]))
    state, found, start = {}, [], -INFINITY
    for (_, rule, said), (end, _, _) in pairwise([*marks, (INFINITY, None, False)]):
        state[rule] = said
        if compare(start, end):
            if state[None] and state[more] and not state[fewer]:
                found.append((start, end))
            start = end
    return joined(found)


def levels_between(fewer: Rule, more: Rule) -> list[Value]:
    """For discrete classes, return ratios at the ends and middles of where two rules disagree, ascending."""
    points = set()
    for low, high in disagreement(fewer, more):
        first, last = int(low), int(low + 2 * abs(low) + 8 if type(high) is float else high - 1)
        points |= {first, (first + last) // 2, (first + last + 1) // 2, last}
    null, other = fewer.spec.classes
    return ascending(from_expr(other.density(S(k)) / null.density(S(k))) for k in points)
