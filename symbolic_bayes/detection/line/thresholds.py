"""Find the level of the likelihood ratio at which a test between numeric classes meets its goal."""

from contextlib import suppress
from functools import cache, lru_cache, partial

import sympy
from sympy import Expr, S

from ..._exact.computed import NumericConstant, status_of
from ..._exact.constants import Root
from ..._exact.quantities import (
    INFINITY,
    ONE,
    ZERO,
    Value,
    accurate_ball,
    ascending,
    compare,
    exp,
    from_expr,
    log,
    sign,
    to_ball,
    to_expr,
)
from ..._numerics import NAN, arb, converge, enclose, fmpq, precision, to_fraction
from ..._numerics.balls import magnitude
from ..._numerics.ladder import LEAST_BITS, SPARE_BITS
from ..._numerics.roots import Bracket
from ..._questions.isolating import signs_at
from ..._solvers.line.common_cells import as_count, common_cells
from ..._solvers.line.rendering import point_expr
from ..._solvers.spec import ProblemSpec
from ...errors import NoClosedForm, Undecided
from ..goals import FIRST_LOG_LEVEL, Target, straddle
from ..results import Test
from .closed_forms import by_one_edge, solved, test_with
from .counts import by_ratio
from .following import EdgeFollower, Guess, squared
from .rules import QUIET, RatioRule, disagreement, mixed_test, tie_probability

T = sympy.Symbol("t", real=True)  # the log of the level
MAX_SORTED = 3000  # values of a count; more would take as long as a search by rules
TIE_SAMPLES = 24  # successive counts of a cell; a ratio that is the same at so many is flat
STRIDE_GROWTH = 4  # classes of unlike scales have log levels in the millions
MAX_CLIMBS = 12  # towards a peak of the ratio; each about squares the distance from it
# A bracket this narrow shows the shape of the regions: usually, and at worst. The first also holds
# the digits of a double, so that they need no further search.
SHAPE_BITS = 76, 400
# Where the ratio flattens towards a bound, a rate of 2**-n has its level that near the bound.
FLAT_SHAPE_BITS = 1200, 3600


def find_test(spec: ProblemSpec, goal: Target) -> Test:
    """Return the test that meets a goal."""
    if goal.is_minimax:  # if the risks cannot be made equal, the greater is made least
        for level, side in ((ZERO, -1), (INFINITY, 1)):
            rule = RatioRule.at(spec, level)
            if side * sign(rule.excess(goal)) >= 0:
                return mixed_test(level, rule, rule, ZERO)
    discrete = spec.classes[0].discrete
    for level in [ZERO] if discrete else [*_flat_levels(spec), ONE]:
        if (test := _at_level(spec, level, goal)) is not None:
            return test
    start = (discrete and _start_among_values(spec, goal)) or (FIRST_LOG_LEVEL, ONE)
    low, high = straddle(partial(_has_too_many, spec, goal), *start, STRIDE_GROWTH)
    return (_among_values if discrete else _between)(spec, goal, low, high)


@lru_cache(maxsize=64)
def _rule(spec: ProblemSpec, log_level: fmpq) -> RatioRule:
    return RatioRule.at(spec, exp(log_level))


def _has_too_many(spec: ProblemSpec, goal: Target, log_level: fmpq) -> bool:
    return sign(_rule(spec, log_level).excess(goal)) > 0


def _flat_levels(spec: ProblemSpec) -> list[Value]:
    """Return the finite levels at which the ratio is flat on some cell, ascending."""
    levels = (cell.flat_level() for cell in common_cells(spec) if cell.null)
    return ascending(level for level in levels if level is not None)


def _at_level(spec: ProblemSpec, level: Value, goal: Target) -> Test | None:
    """Return the test at an exact level, randomised on its ties, if the goal can be met there."""
    strict = RatioRule.at(spec, level)
    if sign(strict.excess(goal)) > 0:
        return None
    inclusive = RatioRule.at(spec, level, inclusive=True)
    if sign(inclusive.excess(goal)) < 0:
        return None
    return mixed_test(level, strict, inclusive, tie_probability(goal, strict, inclusive))


def _start_among_values(spec: ProblemSpec, goal: Target) -> tuple[fmpq, fmpq] | None:
    """Return a log level just above the tie, and a step past it, by sorting a mixture's values."""
    if all(cell.is_simple for cell in common_cells(spec) if cell.is_shared):
        return None  # each rule is then as quick as the sorting
    with suppress(Undecided), precision(LEAST_BITS):
        size, weight = enclose(goal.size), enclose(goal.weight)
        false_alarm, miss, levels, tie = arb(0), arb(1), [], NAN
        for null, other in by_ratio(spec, MAX_SORTED):
            levels.append((other / null).log())
            if false_alarm < size + weight * miss:
                tie = levels[-1]
            false_alarm, miss = false_alarm + null, miss - other
        if tie.is_finite():
            gaps = (abs(level - tie).lower() for level in levels if level < tie or level > tie)
            reach = min([arb(1), *gaps]) * 3 / 7
            return to_fraction(tie + reach), to_fraction(2 * reach)
    return None


def _among_values(spec: ProblemSpec, goal: Target, low: fmpq, high: fmpq) -> Test:
    """Cut between the ratios of counts, never at one, until two rules differ by a single level."""
    more, fewer = _rule(spec, low), _rule(spec, high)
    while len(levels := _levels_between(fewer, more)) > 1:
        middle = len(levels) // 2
        below, above = log(levels[middle - 1]), log(levels[middle])
        gap = accurate_ball(above - below, 8)
        with precision(80 + 2 * abs(magnitude(gap))):
            log_level = to_fraction(to_ball(below) + gap * 3 / 7)
        if _has_too_many(spec, goal, log_level):
            more = _rule(spec, log_level)
        else:
            fewer = _rule(spec, log_level)
    return mixed_test(levels[0], fewer, more, tie_probability(goal, fewer, more))


def _levels_between(fewer: RatioRule, more: RatioRule) -> list[Value]:
    """Return some ratios where two rules disagree, ascending: only one if there is no other."""
    counts, long_spans = set(), []
    for low, high in disagreement(fewer, more):
        if type(low) is float:  # a tail is sampled at a point some way out
            low = -8 if type(high) is float else high - 2 * abs(high) - 8
        if type(high) is float:
            high = low + 2 * abs(low) + 9
        first, last = as_count(low), as_count(high) - 1
        counts |= {first, (first + last) // 2, (first + last + 1) // 2, last}
        if not counts.issuperset(range(first, last)):
            long_spans.append(range(first, last + 1))
    null, other = fewer.spec.classes
    levels = ascending(from_expr(other.density(S(k)) / null.density(S(k))) for k in counts)
    if len(levels) > 1 or not long_spans:
        return levels
    # The ends and middles agree, but the ratio may differ in a cell between them, or wave in one.
    for cell in common_cells(fewer.spec):
        for span in long_spans:
            start = span.start if type(cell.low) is float else max(span.start, as_count(cell.low))
            stop = span.stop if type(cell.high) is float else min(span.stop, as_count(cell.high))
            levels += [cell.ratio_at(S(k)) for k in range(start, stop)[:TIE_SAMPLES]]
    return ascending(levels)


@lru_cache(maxsize=64)
def _bracket(spec: ProblemSpec, goal: Target, low: fmpq, high: fmpq) -> Bracket:
    """Return a bracket of the log level, with a function that the secant method suits."""
    below_peak = False
    for _ in range(MAX_CLIMBS):
        if any(_rule(spec, high).alarms):
            break
        log_level = _near_peak(_rule(spec, low))
        if log_level is None or not low < log_level < high:
            break
        below_peak = not _has_too_many(spec, goal, log_level)
        low, high = (low, log_level) if below_peak else (log_level, high)

    def excess(log_level: arb) -> arb:
        rule = _rule(spec, to_fraction(log_level))
        gap = goal.log_excess(to_ball(rule.false_alarm), lambda: to_ball(rule.miss))
        return squared(gap) if below_peak else gap

    follower, ends = EdgeFollower(spec, goal), [low, high]

    @cache
    def guess_from(end: fmpq) -> Guess:
        return follower.guess(_rule(spec, end), arb(end))

    def slope_to_guess(log_level: arb) -> arb:
        """Follow the newest end of the bracket; if it lacks some edges, the other may serve."""
        value = excess(log_level).mid()
        newest = 0 if value > 0 else 1
        ends[newest] = to_fraction(log_level)
        for guess in map(guess_from, (ends[newest], ends[1 - newest])):
            if guess.serves(*ends):
                return value / (log_level - guess.log_level)
        return NAN

    return Bracket(excess, low, high, False, slope_to_guess)


def _near_peak(rule: RatioRule) -> fmpq | None:
    """Return the log ratio near the middle of a rule's alarms, if those are bounded."""
    low, high = rule.spans(True)[0]
    if float in (type(low), type(high)):
        return None
    size = accurate_ball(rule.false_alarm, 8).mid()
    with precision(80 - 4 * min(magnitude(size), 0)):
        point = to_expr(to_fraction(to_ball(low + high) / 2 + to_ball(high - low) * size / 4))
        null, other = (part.density(point) for part in rule.spec.classes)
        return to_fraction(enclose(other / null).log())


def _rules_of_one_shape(spec: ProblemSpec, bracket: Bracket) -> tuple[RatioRule, RatioRule]:
    """Narrow a bracket until the rules at its ends differ only in where their edges lie.

    If the shape changes at the very level, it is enough that both rules take both decisions.
    """
    for bits in (*SHAPE_BITS, *FLAT_SHAPE_BITS):
        with precision(bits):
            bracket.ball()
        more, fewer = _rule(spec, bracket.low), _rule(spec, bracket.high)
        take_both = any(fewer.alarms) and QUIET in more.decisions
        if more.alarms == fewer.alarms or (take_both and bits >= SHAPE_BITS[-1]):
            return more, fewer
    raise Undecided("the threshold lies too near a bound of the ratio; ask for a less extreme rate")


def _between(spec: ProblemSpec, goal: Target, low: fmpq, high: fmpq) -> Test:
    """Return the test where the ratio is not flat: in formulas if a rule gives its boundaries."""
    bracket = _bracket(spec, goal, low, high)
    more, fewer = _rules_of_one_shape(spec, bracket)
    moving = [k for k, edges in enumerate(zip(more.edges, fewer.edges)) if compare(*edges)]
    if len(moving) == 1:
        test = by_one_edge(goal, fewer, moving[0])
        if test is not None and test == by_one_edge(goal, more, moving[0]):
            return test
    with suppress(NoClosedForm):
        if test := _by_equation(spec, goal, to_expr(bracket.low), to_expr(bracket.high)):
            return test

    def number(index: int) -> Expr:
        evaluate = partial(_enclose_number, spec, goal, low, high, index)
        return NumericConstant("AtThreshold", f"{key}{index}", evaluate, status)

    key = spec.fingerprint(goal.size, goal.weight)
    status = status_of(fewer.false_alarm, fewer.miss)
    readings = [number(index) for index in range(len(fewer.readings))]
    edges = [
        number(len(readings) + index) if index in moving else point_expr(edge)
        for index, edge in enumerate(fewer.edges)
    ]
    return fewer.with_formulas(readings, edges)


def _by_equation(spec: ProblemSpec, goal: Target, low: Expr, high: Expr) -> Test | None:
    """Solve for the log level in one equation, if that holds at both ends of its bracket."""
    with signs_at(T, low):
        equation = to_expr(RatioRule.at(spec, exp(from_expr(T))).excess(goal))
    with signs_at(T, high):
        rule = RatioRule.at(spec, exp(from_expr(T)))
        if to_expr(rule.excess(goal)) != equation:
            return None
        solution = solved(goal, rule, T)
        if solution is None:
            solution = Root(equation, T, low, high)
        return test_with(rule, T, solution, goal.size)


def _enclose_number(
    spec: ProblemSpec, goal: Target, low: fmpq, high: fmpq, index: int, bits: int
) -> arb:
    """Enclose one of the readings or edges of a test by its values at both ends of the bracket."""
    bracket = _bracket(spec, goal, low, high)

    def between_the_ends() -> arb:
        rules = _rule(spec, bracket.low), _rule(spec, bracket.high)
        first, last = (to_ball([*rule.readings, *rule.edges][index]) for rule in rules)
        return first.union(last)

    def after_narrowing() -> arb:
        if between_the_ends().rel_accuracy_bits() < bits + SPARE_BITS:
            bracket.ball()
        return between_the_ends()

    return converge(after_narrowing, bits, "a number of this test")
