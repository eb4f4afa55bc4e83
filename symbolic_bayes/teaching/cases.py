"""The derivation of a problem on the line that has symbols: one step for each case."""

import random
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import sympy
from sympy import Expr, Rational, S

from .._documents import Block, Formula, Table, abridged, listed, typed
from .._exact.cases.merging import leaves, merged, polished
from .._exact.cases.splitting import Scope
from .._exact.quantities import to_expr
from .._solvers.cases import constraints_of
from .._solvers.line.partition import Partition
from ..errors import InvalidInput, Undecided
from ..problem import Problem
from .checks import CHECKED_DIGITS, agree
from .comparisons import Comparison, comparison
from .lesson import Step
from .line import weighted_step, worked
from .masses import losses, risk_step
from .notation import ERROR, Notation, glossary, is_closed
from .regions import other_boundaries, regions
from .sketch import Sketch
from .statement import costs_step

MAX_WORKED = 6  # cases told in full
TRIALS = tuple(map(Rational, ("2", "3/10", "7/10", "-1", "1", "3", "1/10", "5")))
MAX_TRIALS = 300


class Told(NamedTuple):
    """One case. ``generic`` says that it fixes no symbol's value."""

    generic: bool
    weighted: Step
    comparisons: list[Comparison]
    regions: list[Block]
    winners: list[Any]
    integrals: list[Expr]
    error: Expr


def case_steps(problem: Problem) -> Iterator[Step]:
    """Yield the steps after the statement."""
    names = Notation(problem.spec)

    def job(partition: Partition, scope: Scope) -> Told:
        sketch = Sketch(names, partition, scope.restored)
        comparisons = [comparison(crossing, sketch) for crossing in worked(sketch)]
        places = range(len(problem.labels))
        plain = sketch.written(polished(to_expr(partition.error)))
        return Told(
            all(scope.restored(value) == symbol for symbol, value in scope.values.items()),
            weighted_step(sketch),
            comparisons,
            [*other_boundaries(sketch), *regions(sketch)],
            [sketch.decision(owner) for owner in partition.owners[partition.span]],
            [sketch.integral(sketch.g(i), *ends) for i in places for ends in losses(sketch, i)],
            plain if is_closed(plain, 16) else sketch.in_names(partition.error),
        )

    cases = sorted(
        leaves(merged(problem.solution.split(job))), key=lambda case: len(case[0].winners) < 2
    )
    general = next((told for told, _ in cases if told.generic), cases[0][0])
    yield general.weighted
    yield from costs_step(names)
    seen: list[Any] = [
        [],
        [],
    ]  # the ratio and the logarithm that all cases share, then each reduction
    openings = [[part[:2] for part in told.comparisons] for told, _ in cases if told.generic]
    if openings and len(openings[0]) == 1 and all(opening == openings[0] for opening in openings):
        ratio, logarithm = seen = list(openings[0][0])
        yield Step("The ratio", ratio, "Write the ratio of the two sides of the comparison.")
        if logarithm:
            yield Step("Its logarithm", logarithm, "Take the logarithm, and collect the terms.")
    yield from _split(cases, seen, problem.classes[0].discrete)
    yield from _answer(problem)
    yield from _check(problem, [condition for _, condition in cases])
    yield from risk_step(problem)


def _split(cases: list[tuple[Told, Any]], seen: list[Any], discrete: bool) -> Iterator[Step]:
    """Yield the cases. For counts, one that fixes a symbol, as a chance of 0 does, is only listed."""
    task = "Find the boundaries and the regions. Say how they depend on the symbols, and find the error."
    if len(cases) == 1:
        yield Step("The boundaries", list(_case(cases[0][0], seen)), task)
        return
    blocks: list[Block] = [
        "The answer turns on signs that the symbols leave open, so there are cases."
    ]
    mixed = [(k, *case) for k, case in enumerate(cases, 1) if len(case[0].winners) > 1]
    told = [case for case in mixed if case[1].generic or not discrete][:MAX_WORKED]

    def row(k: int) -> list[Any]:
        case, condition = cases[k]
        kinds = dict.fromkeys(part.working.kind for part in case.comparisons)
        return [str(k + 1), ", ".join(kinds) or "none", listed(case.winners, ", ")]

    blocks += (
        Formula(condition, where=f"(case {k})") for k, (_, condition) in enumerate(cases[:12], 1)
    )
    blocks.append(
        Table(["case", "equation", "decisions, from left to right"], abridged(len(cases), row))
    )
    if any(len(case.winners) < 2 for case, _ in cases):
        blocks.append(
            "Where one class is always decided, the error is the sum of the other classes' priors."
        )
    yield Step("The cases", blocks, task)
    for number, case, condition in told:
        meanings = glossary([case.error] * (number == told[0][0]))
        yield Step(
            f"Case {number}", [["Suppose that ", condition, "."], *_case(case, seen), *meanings]
        )


def _case(case: Told, seen: list[Any]) -> Iterator[Block]:
    """Yield the working of a case, less what an earlier one has shown."""
    for ratio, logarithm, (_, reduction, outcome), roots, _ in case.comparisons:
        yield from [] if ratio in seen or (seen[1] and logarithm) else ratio
        yield from [] if logarithm in seen else logarithm
        yield from (
            ["The equation is the same as before."]
            if reduction and reduction in seen
            else reduction
        )
        seen.append(reduction)
        yield from (*outcome, *roots)
    yield from case.regions
    yield "The error is the mass of each class in the regions of the others."
    yield Formula(ERROR, *(["=", case.integrals] if case.integrals else []), "=", case.error)


def _answer(problem: Problem) -> Iterator[Step]:
    error = problem.error
    task = "Write the error in terms of distribution functions, for every case."
    if is_closed(error, 70):
        yield Step(
            "The error",
            ["In the parameters alone:", Formula(ERROR, "=", error), *glossary([error])],
            task,
        )


def _holds(condition: Any, point: dict[Any, Expr]) -> bool:
    """Try the simplest parts of a condition first, as the others may have no meaning without them."""
    parts = sorted(sympy.And.make_args(condition), key=sympy.count_ops)
    return all(part.xreplace(point) is S.true for part in parts)


def _check(problem: Problem, conditions: list[Any]) -> Iterator[Step]:
    """Try the formula at simple values, one set for each of the first few cases."""
    symbols, wanted = problem.parameters, conditions[:MAX_WORKED]
    rows: dict[int, list[Any]] = {}
    limits = constraints_of(problem.classes, problem.spec.priors)
    choose = random.Random(0).choice
    for values in dict.fromkeys(tuple(choose(TRIALS) for _ in symbols) for _ in range(MAX_TRIALS)):
        point = dict(zip(symbols, values))
        with suppress(
            InvalidInput, Undecided, TypeError
        ):  # TypeError: a condition is not real here
            if not all(limit.xreplace(point) > 0 for limit, _ in limits):
                continue
            for k in (k for k, case in enumerate(wanted) if k not in rows and _holds(case, point)):
                again = problem.subs(point).error_by_quadrature(CHECKED_DIGITS)
                formula = sympy.N(problem.error.subs(point), CHECKED_DIGITS)
                rows[k] = [str(k + 1), *map(typed, values), formula, again]
    if rows:
        verdict = (
            "They agree." if all(agree(*row[-2:]) for row in rows.values()) else "They DISAGREE."
        )
        table = Table(["case", *symbols, "formula", "numerically"], [rows[k] for k in sorted(rows)])
        words = "Put in values, and find the error again from the densities, with no distribution function."
        yield Step("A check", [words, table, verdict], "Check your formula at values of your own.")
