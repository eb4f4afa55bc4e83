"""Find the level of the likelihood ratio at which a test meets its goal.

A goal is a function of (false alarm, miss) that rises with the false alarm and is 0 at the test sought.
"""

import contextlib
from collections.abc import Callable, Iterator
from functools import cmp_to_key, lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

import sympy
from sympy import Expr, S

from ..certified import arb, converge, fmpq, precision, to_fraction
from ..certified.roots import Bracket
from ..errors import InvalidInput, NoClosedForm, Undecided
from ..setting import Setting
from ..symbolic.containers import Points, interval, union
from ..symbolic.forms import substitute
from ..symbolic.nodes import Constant, Root
from ..symbolic.quantities import (
    ONE,
    ORACLE,
    Value,
    compare,
    exp,
    from_expr,
    guarded,
    no_closed_form,
    sign,
    symbols_in,
    to_ball,
    to_expr,
)
from ..symbolic.special import PhiInverse
from ..symbolic.tidying import tidy
from ..univariate.merging import as_piecewise, by_case, leaves, mapped, polished
from ..univariate.rendering import point_expr
from ..univariate.splitting import Scope, constraints_of, split
from .inverses import invert
from .levels import Rule, Stretch, common_cells, disagreement, flat_level, flat_levels, joined, level_between
from .results import MinimaxTest, Test

T = sympy.Symbol("t", real=True)  # the log of the level
MAX_LOG_LEVEL = 2**200


class Goal(NamedTuple):
    """A false alarm of ``size``, or if that is None, a false alarm equal to the miss."""

    size: Expr | None

    def excess(self, rule: Rule) -> Value:
        """How far a rule has too many alarms."""
        return rule.false_alarm - (rule.miss if self.size is None else from_expr(self.size))

    def solve(self, rule: Rule, unknown: Expr) -> Expr | None:
        """Return the value of the unknown at which a rule in that unknown meets the goal, in closed form."""
        if self.size is None:
            return invert(polished(to_expr(self.excess(rule))), S.Zero, unknown)
        return invert(polished(to_expr(rule.false_alarm)), self.size, unknown)


def neyman_pearson(setting: Setting, size: Expr) -> Test:
    """Return the most powerful test of a given size."""
    return Test(setting, **find(setting, Goal(size)) | {"false_alarm": size})


def minimax(setting: Setting) -> MinimaxTest:
    """Return the test whose false alarm equals its miss."""
    return MinimaxTest(setting, **find(setting, Goal(None)))


def find(setting: Setting, goal: Goal) -> dict[str, Any]:
    """Return the fields of the test that meets a goal."""
    if setting.free_symbols or (goal.size is not None and goal.size.free_symbols):
        return in_symbols(setting, goal)
    discrete = setting.classes[0].discrete
    for level in [] if discrete else [*flat_levels(setting), *([ONE] * (goal.size is None))]:
        if fields := _at_level(setting, level, goal):
            return fields
    low, high = _bracket(setting, goal)
    if not discrete:
        return _between(setting, goal, low, high)
    more, fewer = Rule(setting, exp(low) if low is not None else 0 * ONE, True), Rule(setting, exp(high))
    while (level := level_between(fewer, more)) is not None:
        if fields := _at_level(setting, level, goal):
            return fields
        if sign(goal.excess(strict := Rule(setting, level))) > 0:
            more = strict
        else:
            fewer = Rule(setting, level, True)
    return _at_level(setting, fewer.level, goal)  # type: ignore[return-value]


def _bracket(setting: Setting, goal: Goal) -> tuple[Any, fmpq]:
    """Return log levels on either side of the goal; the lower is None if even level 0 is too high."""
    near = fmpq(1, 7)  # off the round numbers, where ties are
    side = 1 if sign(goal.excess(Rule(setting, exp(near)))) > 0 else -1
    if side < 0 and sign(goal.excess(Rule(setting, 0 * ONE))) <= 0:
        return None, near
    step = 1
    while (sign(goal.excess(Rule(setting, exp(near + side * step)))) > 0) == (side > 0):
        near, step = near + side * step, 2 * step
        if step > MAX_LOG_LEVEL:
            raise Undecided("the threshold of this test is beyond reach")
    return (near, near + side * step)[::side]


def _as_set(
    stretches: list[Stretch], discrete: bool, closed: bool, point: Callable[[Value], Expr]
) -> sympy.Set:
    ends = [(point(low), point(high)) for low, high in joined(stretches)]
    return union(sympy.Range(*pair) if discrete else interval(*pair, not closed, not closed) for pair in ends)


def _shape(rule: Rule, point: Callable[[Value], Expr] = point_expr) -> dict[str, Any]:
    """Return the boundaries and regions of a rule with no ties."""
    partition = rule.partition
    cells = [[(partition.edges[k], partition.edges[k + 1]) for k in own] for own in partition.cells_of]
    regions = (_as_set(own, partition.discrete, place == 0, point) for place, own in enumerate(cells))
    return {
        "boundaries": Points(*map(point, partition.boundaries)),
        "regions": dict(zip(rule.setting.labels, regions)),
    }


def _at_level(setting: Setting, level: Value, goal: Goal) -> dict[str, Any] | None:
    """Return the test at an exact level, randomised on its ties, if the goal can be met there."""
    strict = Rule(setting, level)
    if sign(short := goal.excess(strict)) > 0:
        return None
    inclusive = Rule(setting, level, True)
    if sign(over := goal.excess(inclusive)) < 0:
        return None
    chance = from_expr(to_expr(short / (short - over))) if sign(short) else 0 * ONE
    discrete, ties = strict.partition.discrete, disagreement(strict, inclusive)
    everywhere = Rule(setting, 0 * ONE, True)
    alarms = [cell for cell, said in zip(zip(strict.edges, strict.edges[1:]), strict.alarms) if said]
    quiet = disagreement(inclusive, everywhere)
    ends = sorted(
        (end for part in (alarms, quiet, ties) for pair in joined(part) for end in pair),
        key=cmp_to_key(compare),
    )
    inner = [end for last, end in zip(ends, ends[1:-1]) if compare(last, end)]

    def mixed(value: Callable[[Rule], Value]) -> Expr:
        return to_expr(guarded(value(strict) * (1 - chance) + value(inclusive) * chance))

    regions = (_as_set(part, discrete, part is quiet and not ties, point_expr) for part in (quiet, alarms))
    return {
        "threshold": to_expr(level),
        "false_alarm": mixed(lambda rule: rule.false_alarm),
        "detection": mixed(lambda rule: rule.detection),
        "miss": mixed(lambda rule: rule.miss),
        "boundaries": Points(*map(point_expr, inner)),
        "regions": dict(zip(setting.labels, regions)),
        "tie_region": _as_set(ties, discrete, True, point_expr),
        "tie_probability": to_expr(guarded(chance)),
    }


def _written(rule: Rule, write: Callable[[Value], Expr]) -> dict[str, Any]:
    chances = {"false_alarm": rule.false_alarm, "detection": rule.detection, "miss": rule.miss}
    return {name: write(value) for name, value in (chances | {"threshold": rule.level}).items()} | _shape(
        rule, write
    )


def _with_value(unknown: Expr, solution: Expr) -> Callable[[Value], Expr]:
    """Write a value in an unknown out, with the unknown's solution put in and the result shortened."""
    masks = {part: sympy.Dummy(real=True) for part in solution.atoms(PhiInverse)}

    def write(value: Value) -> Expr:
        if unknown not in symbols_in(value):
            return point_expr(value)
        filled = substitute(polished(to_expr(value)), {unknown: solution.xreplace(masks)})
        filled = polished(filled.replace(sympy.Pow, lambda b, e: sympy.Pow(tidy(b), e)))
        return filled.xreplace({mask: part for part, mask in masks.items()})

    return write


@contextlib.contextmanager
def signs_at(symbol: Expr, value: Expr) -> Iterator[None]:
    """Answer each question about a sign as it stands at one value of a symbol."""
    outer = ORACLE.get()

    def answer(expr: Expr, zero_matters: bool) -> int:
        expr = substitute(expr, {symbol: value})
        return outer(expr, zero_matters) if outer and expr.free_symbols else sign(from_expr(expr))

    token = ORACLE.set(answer)
    try:
        yield
    finally:
        ORACLE.reset(token)


@lru_cache(maxsize=64)
def _search(setting: Setting, goal: Goal, low: fmpq, high: fmpq) -> Bracket:
    return Bracket(lambda t: to_ball(goal.excess(Rule(setting, exp(to_fraction(t))))), low, high, False)


def _between(setting: Setting, goal: Goal, low: fmpq, high: fmpq) -> dict[str, Any]:
    """Return the test where the ratio is not flat: in formulas if a rule gives its boundaries."""
    search = _search(setting, goal, low, high)
    with precision(48):
        search.ball()
    ends = [Rule(setting, exp(end)) for end in (search.low, search.high)]
    if ends[0].alarms != ends[1].alarms:
        converge(search.ball, 400)
        ends = [Rule(setting, exp(end)) for end in (search.low, search.high)]
    with contextlib.suppress(NoClosedForm):
        equations = []
        for end in (search.low, search.high):
            with signs_at(T, to_expr(end)):
                rule = Rule(setting, exp(from_expr(T)))
                equations.append(to_expr(goal.excess(rule)))
        if equations[0] == equations[1]:
            with signs_at(T, to_expr(search.high)):
                root = Root(equations[0], T, to_expr(search.low), to_expr(search.high))
                solution = goal.solve(rule, T)
                return _written(rule, _with_value(T, root if solution is None else solution))
    rule = ends[1]
    readings = {id(value): place for place, value in enumerate(_readings(rule))}

    def write(value: Value) -> Expr:
        place = readings.get(id(value), 2)
        fixed = type(value) is float or (place > 3 and not compare(value, _readings(ends[0])[place]))
        return point_expr(value) if fixed else AtThreshold(setting, goal, low, high, place)

    return _written(rule, write)


def _readings(rule: Rule) -> list[Value]:
    return [rule.level, rule.false_alarm, rule.detection, rule.miss, *rule.edges]


class AtThreshold(Constant):
    """A number of a test whose threshold has no formula. It is monotone in the level, so enclosed."""

    __slots__ = ()

    def _ball(self) -> arb:
        setting, goal, low, high, place = self.parts
        search = _search(setting, goal, low, high)
        search.ball()
        first, last = (
            to_ball(_readings(Rule(setting, exp(end)))[place]) for end in (search.low, search.high)
        )
        return first.union(last)

    def _shown(self) -> Expr:
        return sympy.Function("AtThreshold")(self.evalf(8))


def in_symbols(setting: Setting, goal: Goal) -> dict[str, Any]:
    """Return the test in closed form for every admissible value, if the false alarm can be inverted."""
    t = sympy.Dummy("t", real=True)
    symbols = setting.free_symbols | (set() if goal.size is None else goal.size.free_symbols)
    failure = no_closed_form(symbols, "this test has no closed form")

    def job(scope: Scope) -> dict[Any, Any]:
        special, level = setting.subs(scope.values), scope.values[t]
        cells = list(common_cells(special))
        if special.classes[0].discrete or any(not null or not other for *_, null, other in cells):
            raise failure
        if any(flat_level(*cell) is not None for cell in cells) and len(cells) > 1:
            raise failure
        rule = Rule(special, exp(from_expr(level)))
        if len(rule.partition.boundaries) == 0 or len(level.free_symbols) != 1:
            raise InvalidInput("the two classes are the same, so no test is better than a coin")
        (unknown,) = level.free_symbols
        size = goal.size if goal.size is None else goal.size.xreplace(scope.values)
        if (solution := Goal(size).solve(rule, unknown)) is None:
            raise failure
        fields: dict[Any, Any] = _written(rule, _with_value(unknown, solution))
        fields |= dict(enumerate(fields.pop("regions").values()))
        return {name: scope.restored(value) for name, value in fields.items()}

    tree = split([*sorted(symbols, key=str), t], constraints_of(setting.classes), job)
    if any(condition.has(t) for _, condition in leaves(tree)):
        raise failure
    fields = {
        name: as_piecewise(mapped(tree, itemgetter(name)))
        for name in ("threshold", "false_alarm", "detection", "miss")
    }
    regions = {label: by_case(mapped(tree, itemgetter(place))) for place, label in enumerate(setting.labels)}
    return fields | {"boundaries": by_case(mapped(tree, itemgetter("boundaries"))), "regions": regions}
