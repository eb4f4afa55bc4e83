"""What a problem says about itself: its classes, its regions, its boundaries and its error."""

from collections.abc import Iterator
from typing import Any

import sympy
from sympy import Expr

from .._exact.quantities import BASE_BITS, accurate_ball
from .._numerics import precision, to_float
from .._solvers.line.rendering import closed_on_left, names_for, point_expr
from ..errors import NoClosedForm, Undecided
from .model import Block, Label, Table, abridged, listed
from .rounding import MAX_FORMULA, has_unknowns, readable, short
from .terminal import plain

MAX_ROWS = 24


def summary(problem: Any) -> list[Block]:
    """Return the blocks that a problem prints as. What cannot be solved is said, not raised."""
    labels, classes, priors = problem.labels, problem.classes, problem.priors
    describe = getattr(problem, "describe", repr)
    rows = abridged(
        len(labels),
        lambda k: [Label(labels[k]), short(priors[k]), _cut(describe(classes[k]))],
        MAX_ROWS,
    )
    blocks: list[Block] = [Table(["class", "prior", "density"], rows)]
    try:
        if len(problem.variables) > 1:
            blocks += _in_several_dimensions(problem)
        else:
            blocks += _by_cases(problem) if problem.parameters else _on_the_line(problem)
    except (NoClosedForm, Undecided) as error:
        blocks.append(Label(f"Not solved: {error}"))
    return [*blocks, *getattr(problem, "notes", ())]


def _cut(text: str) -> Label:
    return Label(text if len(text) <= 90 else f"{text[:86]} ...")


def has_digits(problem: Any) -> bool:
    """Whether the digits of the error come quickly enough to show. If not, it is estimated."""
    if len(problem.variables) == 1:
        return True
    return getattr(problem, "model", None) != "kde" and problem.solution.has_digits


def _error(formula: Any, value: Expr) -> list[Any]:
    exact = [" = ", formula] if formula is not None and readable(formula) else []
    return ["error", *exact] if exact and formula.is_Integer else ["error", *exact, " ≈ ", value]


def _winner(label: Any) -> Any:
    return "(no class)" if label is None else Label(label)


def _whole_numbers(x: Expr, first: Expr, beyond: Expr) -> list[Any]:
    if beyond.is_infinite:
        return [x, " ≥ ", short(first)]
    return (
        [x, " = ", first]
        if beyond == first + 1
        else [short(first), " ≤ ", x, " ≤ ", short(beyond - 1)]
    )


def _on_the_line(problem: Any) -> Iterator[Block]:
    partition, x = problem.solution.partition, problem.x
    with precision(BASE_BITS):
        names, left = names_for(partition.boundaries, x), [True, *closed_on_left(partition), False]
        edges, first, winners = partition.edges, partition.span.start, problem.winners

        def end(k: int) -> Expr:
            return names.get(id(edges[k])) or short(point_expr(edges[k]))

        def region(cell: int) -> list[Any]:
            k = cell + first
            if partition.discrete:
                return [
                    _whole_numbers(x, *map(point_expr, edges[k : k + 2])),
                    _winner(winners[cell]),
                ]
            low = [] if type(edges[k]) is float else [end(k), " < " if left[k] else " ≤ "]
            high = (
                [] if type(edges[k + 1]) is float else [" ≤ " if left[k + 1] else " < ", end(k + 1)]
            )
            return [[*low, x, *high] if low or high else "everywhere", _winner(winners[cell])]

        def boundary(k: int) -> list[Any]:
            point = partition.boundaries[k]
            exact = point_expr(point)
            if has_unknowns(exact):
                exact = "an isolated root"
            elif not readable(exact):
                exact = f"boundaries[{k}]"
            return [names[id(point)], to_float(accurate_ball(point, 53), 53), exact]

        yield Table(["region", "winner"], abridged(len(winners), region, MAX_ROWS))
        if names and not partition.discrete:
            yield Table(["boundary", "decimal", "exact"], abridged(len(names), boundary, MAX_ROWS))
    formula = None
    if (
        len(winners) <= 5
        and problem.proved
        and sum(len(terms) for terms in partition.weighted) <= 8
    ):
        brief = readable(problem.error) and len(plain(problem.error)) < 60
        formula = problem.error if brief else problem.cases[0].named_error
    yield _error(formula, problem.error_value())
    yield from _risk(problem)
    if not problem.proved:
        yield "The boundaries are not proved complete. Any others lie where too little mass is left."


def _risk(problem: Any, digits: int = 15) -> Iterator[Block]:
    if not problem.spec.costs.is_plain:
        yield (
            "The expected loss is in .risk."
            if problem.parameters
            else ["risk ≈ ", problem.risk.n(digits)]
        )


def _by_cases(problem: Any) -> Iterator[Block]:
    cases = problem.cases
    for number, case in enumerate(cases[:MAX_ROWS], 1):
        if len(cases) > 1:
            yield ""
            yield [f"Case {number}: ", case.condition]
        yield ["  winners, left to right: ", listed(list(map(_winner, case.winners)), ", ")]
        yield from (["  ", name, " = ", point] for name, point in zip(case.names, case.boundaries))
        yield ["  error = ", min(case.error, case.named_error, key=sympy.count_ops)]
    if len(cases) > MAX_ROWS:
        yield f"... and {len(cases) - MAX_ROWS} more in .cases"
    yield from _risk(problem)


def _in_several_dimensions(problem: Any) -> Iterator[Block]:
    variables, solution = problem.variables, problem.solution
    few = variables if len(variables) <= 12 else [*variables[:3], "...", variables[-1]]
    yield ["variables: ", listed(few, ", ")]
    if edges := solution.outline:

        def row(k: int) -> list[Any]:
            first, second, kind, equation = edges[k]
            sides = (
                equation.lhs
                if readable(equation.lhs) or problem.parameters
                else equation.lhs.evalf(4)
            )
            shown = [sides, " = 0"] if len(plain(sides)) <= MAX_FORMULA else "boundary_equation"
            return [[Label(first), " | ", Label(second)], kind, shown]

        yield Table(["between", "kind", "boundary"], abridged(len(edges), row, MAX_ROWS))
    if problem.parameters:
        yield ["error = ", problem.error]
    elif (value := _ten_digits(problem)) is None:
        value, spread = problem.error_estimate(
            2e-3 if getattr(problem, "model", None) == "kde" else 3e-4
        )
        yield f"error ≈ {value:.4g} with a standard error of {spread:.1g}, from error_estimate"
        return
    else:
        closed = solution.has_short_formula and not has_unknowns(problem.error)
        yield _error(problem.error if closed else None, value)
    yield from _risk(problem, 8)


def _ten_digits(problem: Any) -> Any:
    try:
        return problem.error_value(10) if has_digits(problem) else None
    except Undecided:
        return None
