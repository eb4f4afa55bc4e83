"""The answer on the line: the boundaries, the region of each decision, and the maximum function."""

from collections.abc import Iterator
from typing import Any

import sympy
from sympy import Expr

from .._documents import Block, Formula, Table, abridged, listed, say
from .._exact.forms import height, piecewise
from .._exact.quantities import Value
from .._solvers.line.envelope import Crossing
from .._solvers.line.rendering import closed_on_left, envelope_formula
from .comparisons import log_terms
from .notation import MAX_ROWS, is_closed, valued
from .sketch import Sketch


def other_boundaries(sketch: Sketch) -> Iterator[Block]:
    """Yield the boundaries that no worked comparison has given."""
    partition = sketch.partition
    causes = {id(cell.end): cell.cause for cell in partition.envelope.cells}
    inner = enumerate(partition.boundaries, partition.span.start)
    cells = [k for k, point in inner if id(point) not in sketch.defined]
    if partition.discrete:
        cells = [k for k in cells if not sketch.is_simple(partition.edges[k + 1])]
    points = [partition.edges[k + 1] for k in cells]
    if sketch.symbolic or not any(causes[id(point)] for point in points):
        jumps = [sketch.end(point) for point in points[:MAX_ROWS] if not causes[id(point)]]
        if jumps:
            yield say(
                "A density jumps at %s. The winner changes there without a tie.", listed(jumps)
            )
        yield from (
            valued(sketch.name(p), sketch.exact(p))
            for p in points[:MAX_ROWS]
            if not sketch.is_simple(p)
        )
        return

    def row(k: int) -> list[Any]:
        point: Value = partition.edges[cells[k] + 1]
        cause, sides = causes[id(point)], partition.owners[cells[k] : cells[k] + 2]
        root = sketch.end(point) if sketch.is_simple(point) else sympy.N(sketch.exact(point), 8)
        return [sketch.name(point), *map(sketch.decision, sides), _equation(cause, sketch), root]

    if len(sketch.spec.decisions) > 2:
        yield "The other pairs go in the same way. A root counts only if no third decision is better there."
    yield Table(["point", "left", "right", "equation", "root"], abridged(len(cells), row))


def _equation(cause: Crossing | None, sketch: Sketch) -> Any:
    if cause is None:
        return "a density jumps"
    ratio = cause.equation.ratio
    if ratio is None or not is_closed(h := sympy.Add(*log_terms(ratio, sketch)), 30):
        return "the curves cross"
    return [h if height(h) < 100 else h.evalf(5), " = 0"]


def regions(sketch: Sketch) -> Iterator[Block]:
    """Yield the table of the decision on each stretch of the line."""
    partition = sketch.partition
    left, cells = (
        [True, *closed_on_left(partition), False],
        range(len(partition.owners))[partition.span],
    )

    def row(number: int) -> list[Any]:
        k = cells[number]
        signs = " < " if left[k] else " ≤ ", " ≤ " if left[k + 1] else " < "
        where = sketch.stretch(partition.edges[k], partition.edges[k + 1], signs)
        return [where, sketch.decision(partition.owners[k])]

    columns = [["region", "decision"], *abridged(len(cells), row)]
    header, *rows = zip(*columns) if 1 < len(cells) <= 4 else columns
    yield Table(header, rows)


def maximum(sketch: Sketch) -> Iterator[Block]:
    """Yield the maximum function, unless costs decide."""
    partition, name = sketch.partition, sketch.function("g", "max")
    if sketch.has_costs:
        return
    if len(partition.top) > 6 or any(
        cell.piece and len(cell.piece.terms) > 2 for cell in partition.top
    ):
        yield [
            "On each region, the maximum ",
            name,
            " is the weighted density of the class decided there.",
        ]
        return
    names: dict[Expr, Expr] = {
        sketch.exact(point): sketch.end(point) for point in partition.boundaries
    }
    formula = envelope_formula(partition.top, sketch.x, partition)
    branches = formula.args if formula.is_Piecewise else ()
    named = [
        (g, c.func(c.lhs, names.get(c.rhs, c.rhs), evaluate=False) if c.is_Relational else c)
        for g, c in branches
    ]
    how = " The first line that applies gives its value." if named else ""
    yield f"The maximum function follows the winner.{how}"
    yield Formula(name, "=", piecewise(named) if named else formula)
