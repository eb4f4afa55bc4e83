"""The derivation of a problem on the line: densities, comparisons, regions, the error and a check."""

from collections.abc import Iterator
from typing import Any

import sympy
from sympy import Expr

from ..crossings.terms import overlay, shown
from ..problem import Problem
from ..symbolic.forms import height, piecewise
from ..symbolic.quantities import Quantity, Value, to_double, to_expr
from ..univariate.envelope import Crossing
from ..univariate.rendering import closed_on_left, envelope_formula
from .comparisons import MAX_TERMS, comparison_steps, log_terms
from .masses import check_step, error_steps, risk_step
from .model import Block, Formula, Step, Table, say
from .notation import MAX_ROWS, Notation, abridged, brief, is_closed, listed, valued
from .sketch import Sketch
from .statement import costs_step, typed

MAX_WORKED = 4  # comparisons told in full, among up to three decisions; with more, one stands for all
MAX_CLASSES = 4  # weighted densities written out


def line_steps(problem: Problem) -> Iterator[Step]:
    """Yield the steps after the statement, for a problem without symbols."""
    sketch = Sketch(Notation(problem.setting), problem.solution.partition)
    yield weighted_step(sketch)
    yield from costs_step(sketch)
    yield from _values_step(sketch)
    yield from comparison_steps(worked(sketch), sketch)
    title = "The other boundaries" if sketch.defined else "The boundaries"
    if others := list(other_boundaries(sketch)):
        yield Step(title, others, "Find every point where the best decision changes.")
    task = "Give the region of each decision" + ("." if sketch.has_costs else ", and the maximum function.")
    yield Step("The regions", [*regions(sketch), *_maximum(sketch), *_doubt(problem)], task)
    yield from error_steps(problem, sketch)
    yield check_step(problem)
    yield from risk_step(problem)


def weighted_step(sketch: Sketch) -> Step:
    """Return the step that multiplies each density by its prior."""
    g, count = sketch.function("g", "i"), len(sketch.setting.labels)
    aim = (
        ""
        if sketch.has_costs
        else " The rule of least error gives a point to the class whose curve is highest there."
    )
    blocks: list[Block] = [
        say(f"Weigh each law by its prior: %s = %s.{aim}", g, sympy.Symbol("q_i") * sketch.function("f", "i"))
    ]
    pair = {piece.owner for crossing in worked(sketch) for piece in crossing[:2]} - {count}
    places = range(count) if count <= MAX_CLASSES else sorted(pair or {0, 1})
    for place, terms in ((place, sketch.partition.weighted[place]) for place in places):
        ends, groups = overlay(terms)
        pieces = [(group, low, high) for group, low, high in zip(groups, ends, ends[1:]) if group]
        if len(terms) > MAX_TERMS or (_is_tabled(sketch) and not worked(sketch)):
            blocks += [] if _is_tabled(sketch) else [[sketch.g(place), f" is a sum of {len(terms)} terms."]]
            continue
        for group, low, high in pieces or [([], ends[0], ends[-1])]:
            where = None if type(low) is float is type(high) else ["for ", sketch.stretch(low, high)]
            blocks.append(
                Formula(sketch.g(place), "=", [sketch.written(shown([t])) for t in group], where=where)
            )
    if any(getattr(block, "where", None) for block in blocks):
        blocks.append("Each is 0 elsewhere.")
    if count > len(places):
        blocks.append(f"The other {count - len(places)} are formed in the same way.")
    return Step(
        "The weighted densities", blocks, "Multiply each law by its prior, and say where it is positive."
    )


def _is_single(crossing: Crossing) -> bool:
    width = crossing.high - crossing.low if float not in (type(crossing.low), type(crossing.high)) else 0
    return type(width) is not Quantity and width == 1


def _is_tabled(sketch: Sketch) -> bool:
    """Whether the classes take so few values that a table of them is the plainest derivation."""
    partition = sketch.partition
    if not partition.discrete or sketch.symbolic or len(partition.weighted) > 6:
        return False
    span = partition.span
    return to_double(partition.edges[span.stop]) - to_double(partition.edges[span.start]) <= MAX_ROWS


def _values_step(sketch: Sketch) -> Iterator[Step]:
    if not _is_tabled(sketch):
        return
    partition, setting = sketch.partition, sketch.setting
    classes, decisions = range(len(setting.labels)), range(len(setting.decisions) * sketch.has_costs)

    def row(k: Expr, owner: int | None) -> list[Any]:
        heights = [to_expr(q) * part.density(k) for q, part in zip(setting.priors, setting.classes)]
        costs = [sum(to_expr(setting.cost(i, j)) * heights[i] for i in classes) for j in decisions]
        return [k, *(brief(typed(value)) for value in heights + costs), sketch.decision(owner)]

    cells = list(zip(partition.owners, partition.edges, partition.edges[1:]))[partition.span]
    rows = [row(k, owner) for owner, low, high in cells for k in sympy.Range(to_expr(low), to_expr(high))]
    header = [*map(sketch.g, classes), *(sketch.function("r", sketch.index(j)) for j in decisions)]
    table = Table([sketch.x, *header, "best"], rows)
    yield Step(
        "Value by value",
        ["There are few values, so compare at each. A tie goes to the earlier class.", table],
        "Tabulate the weighted probabilities, and mark the best decision at each value.",
    )


def worked(sketch: Sketch) -> list[Crossing]:
    """Return the comparisons to tell in full: all if they are few, and else some that give boundaries."""
    envelope, few = sketch.partition.envelope, len(sketch.setting.decisions) <= 3
    crossings = [
        c for c in envelope.crossings if not (envelope.discrete and _is_single(c) and not sketch.symbolic)
    ]
    if _is_tabled(sketch) and to_double(sketch.partition.edges[sketch.partition.span.stop]) <= 2:
        return []
    if few and len(crossings) <= MAX_WORKED:
        return crossings
    causes = {
        id(cell.cause): cell.cause for cell in envelope.cells if cell.cause and id(cell.end) in sketch.names
    }
    return list(causes.values())[:MAX_WORKED] if few else list(causes.values())[len(causes) // 2 :][:1]


def other_boundaries(sketch: Sketch) -> Iterator[Block]:
    """Yield the boundaries that no worked comparison has given."""
    partition = sketch.partition
    causes = {id(cell.end): cell.cause for cell in partition.envelope.cells}
    cells = [
        k
        for k, point in enumerate(partition.boundaries, partition.span.start)
        if id(point) not in sketch.defined
    ]
    if partition.discrete:
        cells = [k for k in cells if not sketch.is_simple(partition.edges[k + 1])]
    points = [partition.edges[k + 1] for k in cells]
    if sketch.symbolic or not any(causes[id(point)] for point in points):
        jumps = [sketch.end(point) for point in points[:MAX_ROWS] if not causes[id(point)]]
        if jumps:
            yield [
                "A density jumps at ",
                *listed(jumps),
                ". The winner changes there, though no curves need meet.",
            ]
        yield from (
            valued(sketch.name(p), sketch.exact(p)) for p in points[:MAX_ROWS] if not sketch.is_simple(p)
        )
        return

    def row(k: int) -> list[Any]:
        point: Value = partition.edges[cells[k] + 1]
        cause, sides = causes[id(point)], partition.owners[cells[k] : cells[k] + 2]
        return [
            sketch.name(point),
            sketch.decision(sides[0]),
            sketch.decision(sides[1]),
            _equation(cause, sketch),
            sketch.end(point) if sketch.is_simple(point) else sympy.N(sketch.exact(point), 8),
        ]

    if len(sketch.setting.decisions) > 2:
        yield (
            "The other pairs are compared in the same way. A root counts only if no third decision "
            "is better there."
        )
    yield Table(["point", "left", "right", "equation", "root"], abridged(len(cells), row))


def _equation(cause: Crossing | None, sketch: Sketch) -> Any:
    if cause is None:
        return "a density jumps"
    if cause.equation.ratio is None or not is_closed(
        h := sympy.Add(*log_terms(cause.equation.ratio, sketch)), 30
    ):
        return "the curves cross"
    return [h if height(h) < 100 else h.evalf(5), " = 0"]


def regions(sketch: Sketch) -> Iterator[Block]:
    """Yield the table of the decision on each stretch of the line."""
    partition = sketch.partition
    left, cells = [True, *closed_on_left(partition), False], range(len(partition.owners))[partition.span]

    def row(number: int) -> list[Any]:
        k = cells[number]
        signs = " < " if left[k] else " ≤ ", " ≤ " if left[k + 1] else " < "
        return [
            sketch.stretch(partition.edges[k], partition.edges[k + 1], signs),
            sketch.decision(partition.owners[k]),
        ]

    columns = [["region", "decision"], *abridged(len(cells), row)]
    header, *rows = zip(*columns) if 1 < len(cells) <= 4 else columns
    yield Table(header, rows)


def _maximum(sketch: Sketch) -> Iterator[Block]:
    partition, name = sketch.partition, sketch.function("g", "max")
    if sketch.has_costs:
        return
    if len(partition.top) > 6 or any(cell.piece and len(cell.piece.terms) > 2 for cell in partition.top):
        yield ["On each region, the maximum ", name, " is the weighted density of the class decided there."]
        return
    names: dict[Expr, Expr] = {sketch.exact(point): sketch.end(point) for point in partition.boundaries}
    formula = envelope_formula(partition.top, sketch.x, partition)
    branches = formula.args if formula.is_Piecewise else ()
    named = [
        (g, c.func(c.lhs, names.get(c.rhs, c.rhs), evaluate=False) if c.is_Relational else c)
        for g, c in branches
    ]
    yield "The maximum function follows the winner." + " The first line that applies gives its value." * bool(
        named
    )
    yield Formula(name, "=", piecewise(named) if named else formula)


def _doubt(problem: Problem) -> Iterator[Block]:
    if not problem.proved:
        yield (
            "This list is not proved complete. Any other boundaries lie where there is too little "
            "mass to matter."
        )
