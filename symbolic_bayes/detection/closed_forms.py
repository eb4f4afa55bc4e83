"""Write out a test whose level is an unknown, and solve for that unknown where a formula will do it."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter, methodcaller
from typing import Any

import sympy
from sympy import Expr, S

from .._exact.cases.merging import as_piecewise, by_case, leaves, mapped, polished
from .._exact.cases.splitting import Scope, Split, split_spec
from .._exact.forms import substitute
from .._exact.quantities import (
    ORACLE,
    Value,
    compare,
    exp,
    from_expr,
    no_closed_form,
    sign,
    symbols_in,
    to_expr,
)
from .._exact.special import PhiInverse
from .._exact.tidying import tidy
from .._roots.terms import X, is_plain, log_ratio
from .._solvers.line.rendering import boundaries_of, point_expr, regions_of
from .._solvers.spec import ProblemSpec
from ..errors import InvalidInput, NoClosedForm
from .goals import Goal
from .inverses import invert
from .levels import Rule, common_cells, flat_level

SAME: dict[Any, Any] = {}  # stands for the test of two equal classes
NUMBERS = "threshold", "false_alarm", "detection", "miss"


def solved(goal: Goal, rule: Rule, unknown: Expr) -> Expr | None:
    """Return the value of the unknown at which a rule in that unknown meets the goal, in closed form."""
    if goal.weight:
        return invert(polished(to_expr(goal.excess(rule))), S.Zero, unknown)
    return invert(polished(to_expr(rule.false_alarm)), goal.size, unknown)


def written(rule: Rule, write: Callable[[Value], Expr]) -> dict[str, Any]:
    """Return the fields of the test that a rule with no ties makes."""
    return dict(zip(NUMBERS, map(write, rule.readings))) | {
        "boundaries": boundaries_of(rule.partition, write),
        "regions": dict(zip(rule.spec.labels, regions_of(rule.partition, write))),
    }


def with_value(unknown: Expr, solution: Expr, size: Expr) -> Callable[[Value], Expr]:
    """Write a value in an unknown out, with the unknown's solution put in and the result shortened."""
    negative = PhiInverse(size / 2), PhiInverse((1 - size) / 2)
    masks = {
        z: sympy.Dummy(real=True, negative=z in negative or None)
        for z in solution.atoms(PhiInverse)
    }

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


def by_one_edge(goal: Goal, rule: Rule, moving: Sequence[int]) -> dict[str, Any] | None:
    """If just one edge moves with the level, solve for that edge. The formulas are then far shorter."""
    if len(moving) != 1:
        return None
    edge = rule.edges[moving[0]]
    low, _, null, other = next(
        cell for cell in common_cells(rule.spec) if compare(edge, cell[1]) <= 0
    )
    if not all(len(own) == 1 and is_plain(own[0]) for own in (null, other)):
        return None
    x = sympy.Dummy("x", real=True, positive=to_expr(low).is_nonnegative or None)
    with signs_at(x, to_expr(edge)), contextlib.suppress(NoClosedForm):
        gap = substitute(log_ratio(other[0], null[0]).expr(), {X: x})
        moved = rule.moved(moving[0], from_expr(x), exp(from_expr(gap)))
        if (solution := solved(goal, moved, x)) is not None:
            formulas = map(with_value(x, solution, goal.size), moved.readings)
            found = dict(zip(map(id, rule.readings), formulas))
            return written(
                rule, lambda value: found[id(value)] if id(value) in found else point_expr(value)
            )
    return None


def _without_same(tree: Any) -> Any:
    """Where the classes are the same, any test that meets the goal is best, so a neighbouring case serves."""
    if not isinstance(tree, Split):
        return tree
    branches = [(signs, _without_same(branch)) for signs, branch in tree.branches]
    (signs, first), *rest = [pair for pair in branches if pair[1] is not SAME] or branches[:1]
    signs = signs.union(*(others for others, branch in branches if branch is SAME))
    return Split(tree.question, [(signs, first), *rest]) if rest else first


def in_symbols(spec: ProblemSpec, goal: Goal) -> dict[str, Any]:
    """Return the test in closed form for every admissible value, if the false alarm can be inverted."""
    t = sympy.Dummy("t", real=True)
    failure = no_closed_form(spec.free_symbols | goal.free_symbols, "this test has no closed form")

    def job(special: ProblemSpec, scope: Scope) -> dict[Any, Any]:
        level = scope.values[t]
        cells = list(common_cells(special))
        if special.classes[0].discrete or any(not null or not other for *_, null, other in cells):
            raise failure
        if any(flat_level(*cell) is not None for cell in cells):
            if len(cells) > 1:
                raise failure
            return SAME
        rule = Rule(special, exp(from_expr(level)))
        if len(rule.partition.boundaries) == 0 or len(level.free_symbols) != 1:
            raise InvalidInput("the likelihood ratio does not reach this level")
        (unknown,) = level.free_symbols
        aim = Goal(*(part.xreplace(scope.values) for part in goal))
        moving = [place for place, edge in enumerate(rule.edges) if unknown in symbols_in(edge)]
        fields: Any = by_one_edge(aim, rule, moving)
        if fields is None:
            if (solution := solved(aim, rule, unknown)) is None:
                raise failure
            fields = written(rule, with_value(unknown, solution, aim.size))
        fields |= dict(enumerate(fields.pop("regions").values()))
        return {name: scope.restored(value) for name, value in fields.items()}

    whole = split_spec(spec, job, *goal.free_symbols, t)
    if (tree := _without_same(whole)) is SAME:
        raise InvalidInput("the two classes are the same, so no test is better than a coin")
    if any(condition.has(t) for _, condition in leaves(tree)):
        raise failure
    chance = (goal.size + goal.weight) / (1 + goal.weight)
    coin = zip(NUMBERS, (S.One, chance, chance, 1 - chance))
    fields = {
        name: as_piecewise(mapped(whole, methodcaller("get", name, value))) for name, value in coin
    }
    regions = {
        label: by_case(mapped(tree, itemgetter(place))) for place, label in enumerate(spec.labels)
    }
    return fields | {
        "boundaries": by_case(mapped(tree, itemgetter("boundaries"))),
        "regions": regions,
    }
