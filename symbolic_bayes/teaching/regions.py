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
from .notation import MAX_ROWS, is_closed, valued
from .sketch import Sketch

MAX_BRANCHES = 6  # of a maximum function that is written out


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

    def row(k: int) -> list[Cell]:
        point: Value = partition.edges[cells[k] + 1]
        cause, sides = causes[id(point)], partition.decision_indices[cells[k] : cells[k] + 2]
        root = sketch.end(point) if sketch.is_simple(point) else sympy.N(sketch.exact(point), 8)
        return [sketch.name(point), *map(sketch.decision, sides), _equation(cause, sketch), root]

    if len(sketch.spec.decisions) > 2:
        yield "The other pairs go alike. A root counts only if no third decision is better there."
    yield Table(["point", "left", "right", "equation", "root"], abridged(len(cells), row))


def _equation(cause: Crossing | None, sketch: Sketch) -> Cell:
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
        range(len(partition.decision_indices))[partition.span],
    )

    def row(number: int) -> list[Cell]:
        k = cells[number]
        signs = " < " if left[k] else " ≤ ", " ≤ " if left[k + 1] else " < "
        where = sketch.stretch(partition.edges[k], partition.edges[k + 1], signs)
        return [where, sketch.decision(partition.decision_indices[k])]

    table = Table(["region", "decision"], abridged(len(cells), row))
    yield table.transposed() if 1 < len(cells) <= 4 else table


def maximum(sketch: Sketch) -> Iterator[Block]:
    """Yield the maximum function, unless costs decide."""
    partition, name = sketch.partition, sketch.function("g", "max")
    if sketch.has_costs:
        return
    words = say(
        "On each region, the maximum %s is the weighted density of the class decided.", name
    )
    cells = partition.top
    if len(cells) > MAX_BRANCHES or any(c.piece and len(c.piece.terms) > 2 for c in cells):
        yield words
        return
    pairs = pairwise(cells)
    goes_left = [True, *(left_keeps_end(left, right, partition) for left, right in pairs), False]
    starts = [-INFINITY, *(cell.end for cell in cells)]
    branches = []
    for k, (branch, end, _) in enumerate(cells):
        if branch:
            value = sympy.Add(*sketch.summands(branch.owner, branch.terms))
            ends = sketch.end(starts[k]), sketch.end(end)
            branches.append((value, _between(sketch, *ends, not goes_left[k], goes_left[k + 1])))
    if len(branches) < len(cells):
        branches.append((sympy.S.Zero, sympy.true))
    yield words
    is_uniform = len(branches) == 1
    yield Formula(name, "=", branches[0][0] if is_uniform else piecewise(branches))


def _between(sketch: Sketch, low: Expr, high: Expr, has_low: bool, has_high: bool) -> Boolean:
    """Return the condition that the variable lies between two ends."""
    if sketch.partition.discrete:
        high, has_low, has_high = high - 1, True, True
    x, sides = sketch.x, []
    if low == high:
        return sympy.Eq(x, low, evaluate=False)
    if not low.is_infinite:
        sides.append((sympy.Ge if has_low else sympy.Gt)(x, low, evaluate=False))
    if not high.is_infinite:
        sides.append((sympy.Le if has_high else sympy.Lt)(x, high, evaluate=False))
    return sympy.And(*sides, evaluate=False) if len(sides) > 1 else sympy.And(*sides)
