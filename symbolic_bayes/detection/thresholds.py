"""Find the level of the likelihood ratio at which a test on the line meets its goal."""

import contextlib
from collections.abc import Callable
from functools import cmp_to_key, lru_cache
from operator import attrgetter
from typing import Any

import sympy
from sympy import Expr

from .._exact.containers import Points, union
from .._exact.nodes import Constant, Root
from .._exact.quantities import (
    INFINITY,
    ONE,
    ZERO,
    Value,
    accurate_ball,
    compare,
    exp,
    from_expr,
    guarded,
    log,
    sign,
    to_ball,
    to_expr,
)
from .._numerics import arb, converge, enclose, fmpq, precision, to_fraction
from .._numerics.roots import Bracket
from .._solvers.line.rendering import point_expr, stretch_set
from .._solvers.spec import ProblemSpec
from ..errors import NoClosedForm
from .closed_forms import by_one_edge, in_symbols, signs_at, solved, with_value, written
from .goals import Goal, straddle
from .levels import Rule, Stretch, disagreement, flat_levels, levels_between

T = sympy.Symbol("t", real=True)  # the log of the level
MAX_CLIMB = 12


@lru_cache(maxsize=64)
def _rule(spec: ProblemSpec, t: fmpq) -> Rule:
    return Rule(spec, exp(t))


def find(spec: ProblemSpec, goal: Goal) -> dict[str, Any]:
    """Return the fields of the test that meets a goal."""
    if spec.free_symbols or goal.free_symbols:
        return in_symbols(spec, goal)
    if goal.weight:  # if the risks cannot be made equal, the greater is made least
        for level, side in ((ZERO, -1), (INFINITY, 1)):
            if side * sign(goal.excess(rule := Rule(spec, level))) >= 0:
                return _mixed(goal, level, rule, rule)
    discrete = spec.classes[0].discrete
    for level in [ZERO] if discrete else [*flat_levels(spec), ONE]:
        if fields := _at_level(spec, level, goal):
            return fields
    near = fmpq(1, 7)  # off the round numbers, where ties are
    low, high = straddle(lambda t: sign(goal.excess(_rule(spec, t))) > 0, near, ONE)
    return (_among_values if discrete else _between)(spec, goal, low, high)


def _among_values(spec: ProblemSpec, goal: Goal, low: fmpq, high: fmpq) -> dict[str, Any]:
    """Cut between the ratios of discrete values, never at one, until the two rules differ by one level."""
    more, fewer = _rule(spec, low), _rule(spec, high)
    while len(levels := levels_between(fewer, more)) > 1:
        below, above = map(log, levels[len(levels) // 2 - 1 :][:2])
        gap = accurate_ball(above - below, 8)
        with precision(80 + abs(int(float(gap.log()))) * 2):
            t = to_fraction(to_ball(below) + gap * 3 / 7)
        rule = _rule(spec, t)
        more, fewer = (rule, fewer) if sign(goal.excess(rule)) > 0 else (more, rule)
    return _mixed(goal, levels[0], fewer, more)


def _at_level(spec: ProblemSpec, level: Value, goal: Goal) -> dict[str, Any] | None:
    """Return the test at an exact level, randomised on its ties, if the goal can be met there."""
    strict = Rule(spec, level)
    if sign(goal.excess(strict)) > 0 or sign(goal.excess(inclusive := Rule(spec, level, True))) < 0:
        return None
    return _mixed(goal, level, strict, inclusive)


def _mixed(goal: Goal, level: Value, strict: Rule, inclusive: Rule) -> dict[str, Any]:
    """Return the test that follows the inclusive rule as often as the goal allows, or else the strict."""
    short, over = goal.excess(strict), goal.excess(inclusive)
    chance = (
        from_expr(to_expr(short / (short - over)))
        if strict is not inclusive and sign(short)
        else ZERO
    )
    spec, ties = strict.spec, disagreement(strict, inclusive)
    alarms, quiet = strict.stretches(True), disagreement(inclusive, Rule(spec, ZERO, True))
    ends = sorted(
        (end for pair in (*alarms, *quiet, *ties) for end in pair), key=cmp_to_key(compare)
    )

    def as_set(stretches: list[Stretch], closed: bool) -> sympy.Set:
        ends = ((point_expr(low), point_expr(high)) for low, high in stretches)
        return union(
            stretch_set(*pair, not closed, not closed, strict.partition.discrete) for pair in ends
        )

    def mean(chances: Callable[[Rule], Value]) -> Expr:
        return to_expr(guarded(chances(strict) * (1 - chance) + chances(inclusive) * chance))

    return {
        "threshold": to_expr(level),
        **{name: mean(attrgetter(name)) for name in ("false_alarm", "detection", "miss")},
        "boundaries": Points(
            *(point_expr(end) for last, end in zip(ends, ends[1:-1]) if compare(last, end))
        ),
        "regions": dict(zip(spec.labels, (as_set(quiet, not ties), as_set(alarms, False)))),
        "tie_region": as_set(ties, True),
        "tie_probability": to_expr(guarded(chance)),
    }


@lru_cache(maxsize=64)
def _search(spec: ProblemSpec, goal: Goal, low: fmpq, high: fmpq) -> Bracket:
    """Return a bracket of the log level, with a function that the secant method suits."""
    steep = False
    for _ in range(MAX_CLIMB):
        if (
            any(_rule(spec, high).alarms)
            or not low < (t := _near_peak(_rule(spec, low), low)) < high
        ):
            break
        low, high = (t, high) if sign(goal.excess(_rule(spec, t))) > 0 else (low, t)
        steep = high == t

    def excess(t: arb) -> arb:
        rule = _rule(spec, to_fraction(t))
        gap = goal.log_excess(to_ball(rule.false_alarm), lambda: to_ball(rule.miss))
        return (
            (2 * gap).expm1() if steep else gap
        )  # below a peak, the false alarm grows as a square root

    return Bracket(excess, low, high, False)


def _near_peak(rule: Rule, otherwise: fmpq) -> fmpq:
    """Return the log ratio near the middle of a rule's alarms, far nearer the peak than its level is."""
    low, high = rule.stretches(True)[0]
    if float in (type(low), type(high)):
        return otherwise
    share = accurate_ball(rule.false_alarm, 8).mid()
    with precision(80 - 6 * int(float(share.log()))):
        point = to_ball(low + high) / 2 + to_ball(high - low) * share / 4
        null, other = (part.density(to_expr(to_fraction(point))) for part in rule.spec.classes)
        return to_fraction(enclose(other / null).log())


def _between(spec: ProblemSpec, goal: Goal, low: fmpq, high: fmpq) -> dict[str, Any]:
    """Return the test where the ratio is not flat: in formulas if a rule gives its boundaries."""
    search = _search(spec, goal, low, high)
    with precision(48):
        search.ball()
    if _rule(spec, search.low).alarms != _rule(spec, search.high).alarms:
        converge(search.ball, 400)
    other, rule = _rule(spec, search.low), _rule(spec, search.high)
    moving = [place for place, pair in enumerate(zip(other.edges, rule.edges)) if compare(*pair)]
    if (fields := by_one_edge(goal, rule, moving)) and fields == by_one_edge(goal, other, moving):
        return fields
    with contextlib.suppress(NoClosedForm):
        equations = []
        for end in (search.low, search.high):
            with signs_at(T, to_expr(end)):
                rule = Rule(spec, exp(from_expr(T)))
                equations.append(to_expr(goal.excess(rule)))
        if equations[0] == equations[1]:
            with signs_at(T, to_expr(search.high)):
                root = Root(equations[0], T, to_expr(search.low), to_expr(search.high))
                solution = solved(goal, rule, T)
                return written(
                    rule, with_value(T, root if solution is None else solution, goal.size)
                )
    other, rule = _rule(spec, search.low), _rule(spec, search.high)
    places = {id(value): place for place, value in enumerate(rule.readings)}

    def write(value: Value) -> Expr:
        place = places.get(id(value), 2)
        fixed = type(value) is float or (place > 3 and not compare(value, other.readings[place]))
        return point_expr(value) if fixed else AtThreshold(spec, goal, low, high, place)

    return written(rule, write)


class AtThreshold(Constant):
    """A number of a test whose threshold has no formula. It is monotone in the level, so enclosed."""

    __slots__ = ()

    def _ball(self) -> arb:
        spec, goal, low, high, place = self.parts
        search = _search(spec, goal, low, high)
        search.ball()
        first, last = (
            to_ball(_rule(spec, end).readings[place]) for end in (search.low, search.high)
        )
        return first.union(last)

    def _shown(self) -> Expr:
        return sympy.Function("AtThreshold")(self.evalf(8))
