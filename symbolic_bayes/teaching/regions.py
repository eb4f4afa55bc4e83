"""The answer on the line: the boundaries, the region of each decision, and the maximum function."""

from collections.abc import Iterator
from itertools import pairwise

import sympy
from sympy import Expr
from sympy.logic.boolalg import Boolean

from .._documents import Block, Cell, Formula, Table, abridged, listed, say
from .._exact.forms import height, piecewise
from .._exact.quantities import INFINITY, Value
from .._solvers.line.envelope import Crossing
from .._solvers.line.rendering import closed_on_left, left_keeps_end
from .comparisons import log_terms
from .line_notation import LineNotation
from .notation import MAX_ROWS, is_closed, valued

MAX_BRANCHES = 6  # of a maximum function that is written out


def other_boundaries(notation: LineNotation) -> Iterator[Block]:
    """Yield the boundaries that no worked comparison has given."""
    partition = notation.partition
    causes = {id(cell.end): cell.cause for cell in partition.envelope.cells}
    inner = enumerate(partition.boundaries, partition.span.start)
    cells = [k for k, point in inner if id(point) not in notation.defined]
    if partition.discrete:
        cells = [k for k in cells if not notation.is_simple(partition.edges[k + 1])]
    points = [partition.edges[k + 1] for k in cells]
    if notation.symbolic or not any(causes[id(point)] for point in points):
        jumps = [notation.end(point) for point in points[:MAX_ROWS] if not causes[id(point)]]
        if jumps:
            yield say(
                "A density jumps at %s. The winner changes there without a tie.", listed(jumps)
            )
        yield from (
            valued(notation.name(p), notation.exact(p))
            for p in points[:MAX_ROWS]
            if not notation.is_simple(p)
        )
        return

    def row(k: int) -> list[Cell]:
        point: Value = partition.edges[cells[k] + 1]
        cause, sides = causes[id(point)], partition.decision_indices[cells[k] : cells[k] + 2]
        root = (
            notation.end(point) if notation.is_simple(point) else sympy.N(notation.exact(point), 8)
        )
        return [
            notation.name(point),
            *map(notation.decision, sides),
            _equation(cause, notation),
            root,
        ]

    if len(notation.spec.decisions) > 2:
        yield "The other pairs go alike. A root counts only if no third decision is better there."
    yield Table(["point", "left", "right", "equation", "root"], abridged(len(cells), row))


def _equation(cause: Crossing | None, notation: LineNotation) -> Cell:
    if cause is None:
        return "a density jumps"
    ratio = cause.equation.ratio
    if ratio is None or not is_closed(h := sympy.Add(*log_terms(ratio, notation)), 30):
        return "the curves cross"
    return [h if height(h) < 100 else h.evalf(5), " = 0"]


def regions(notation: LineNotation) -> Iterator[Block]:
    """Yield the table of the decision on each interval of the line."""
    partition = notation.partition
    left = [True, *closed_on_left(partition), False]
    cells = range(len(partition.decision_indices))[partition.span]

    def row(number: int) -> list[Cell]:
        k = cells[number]
        signs = " < " if left[k] else " ≤ ", " ≤ " if left[k + 1] else " < "
        where = notation.interval(partition.edges[k], partition.edges[k + 1], signs)
        return [where, notation.decision(partition.decision_indices[k])]

    table = Table(["region", "decision"], abridged(len(cells), row))
    yield table.transposed() if 1 < len(cells) <= 4 else table


def maximum(notation: LineNotation) -> Iterator[Block]:
    """Yield the maximum function, unless costs decide."""
    partition, name = notation.partition, notation.function("g", "max")
    if notation.has_costs:
        return
    words = say(
        "On each region, the maximum %s is the weighted density of the class decided.", name
    )
    cells = partition.top
    if len(cells) > MAX_BRANCHES or any(c.branch and len(c.branch.terms) > 2 for c in cells):
        yield words
        return
    pairs = pairwise(cells)
    goes_left = [True, *(left_keeps_end(left, right, partition) for left, right in pairs), False]
    starts = [-INFINITY, *(cell.end for cell in cells)]
    branches = []
    for k, (branch, end, _) in enumerate(cells):
        if branch:
            value = sympy.Add(*notation.summands(branch.decision, branch.terms))
            ends = notation.end(starts[k]), notation.end(end)
            branches.append((value, _between(notation, *ends, not goes_left[k], goes_left[k + 1])))
    if len(branches) < len(cells):
        branches.append((sympy.S.Zero, sympy.true))
    yield words
    is_uniform = len(branches) == 1
    yield Formula(name, "=", branches[0][0] if is_uniform else piecewise(branches))


def _between(
    notation: LineNotation, low: Expr, high: Expr, has_low: bool, has_high: bool
) -> Boolean:
    """Return the condition that the variable lies between two ends."""
    if notation.partition.discrete:
        high, has_low, has_high = high - 1, True, True
    x, sides = notation.x, []
    if low == high:
        return sympy.Eq(x, low, evaluate=False)
    if not low.is_infinite:
        sides.append((sympy.Ge if has_low else sympy.Gt)(x, low, evaluate=False))
    if not high.is_infinite:
        sides.append((sympy.Le if has_high else sympy.Lt)(x, high, evaluate=False))
    return sympy.And(*sides, evaluate=False) if len(sides) > 1 else sympy.And(*sides)
