"""The derivation of a problem on the line: densities, comparisons, regions, error and a check."""

from collections.abc import Iterator

import sympy
from sympy import Expr

from .._documents import Block, Cell, Formula, Table, say, typed
from .._documents.summary.line import incomplete
from .._exact.quantities import to_double, to_expr
from .._roots.terms import overlay
from .._solvers.line.envelope import Crossing
from .._solvers.line.partition import Partition
from ..problem import Problem
from .checks import check_step
from .comparisons import MAX_TERMS, comparison_steps
from .lesson import Step
from .line_notation import LineNotation
from .masses import error_steps, risk_step
from .notation import MAX_ROWS, brief
from .pictures import picture_of
from .regions import maximum, other_boundaries, regions
from .statement import costs_step

MAX_WORKED = 4  # comparisons told in full, among up to three decisions; with more, one is
MAX_CLASSES = 4  # weighted densities written out


def line_steps(problem: Problem, partition: Partition) -> Iterator[Step]:
    """Yield the steps after the statement, for a problem without symbols."""
    notation = LineNotation(problem.spec, partition)
    yield weighted_step(notation)
    yield from costs_step(notation)
    yield from _values_step(notation)
    yield from comparison_steps(worked(notation), notation)
    title = "The other boundaries" if notation.defined else "The boundaries"
    if others := list(other_boundaries(notation)):
        yield Step(title, others, "Find every point where the best decision changes.")
    task = "Give the region of each decision"
    task += "." if notation.has_costs else ", and the maximum function."
    blocks = [
        *regions(notation),
        *maximum(notation),
        *([] if problem.proved else [incomplete(partition)]),
    ]
    yield Step("The regions", [*blocks, *picture_of(problem, notation)], task)
    yield from error_steps(problem, notation)
    yield from risk_step(problem, notation)
    yield check_step(problem, partition)


def weighted_step(notation: LineNotation) -> Step:
    """Return the step that multiplies each density by its prior."""
    i, count = notation.i, len(notation.spec.labels)
    words = "Weigh each class by its prior: %s = %s."
    if not notation.has_costs:
        words += " The rule of least error gives a point to the class whose curve is highest there."
    product = notation.letter("q", i) * notation.function("f", i)
    blocks: list[Block] = [say(words, notation.function("g", i), product)]
    crossings = worked(notation)
    pair = {branch.decision for crossing in crossings for branch in crossing[:2]} - {count}
    indices = range(count) if count <= MAX_CLASSES else sorted(pair or {0, 1})
    has_gaps = False
    for index in indices if crossings or not _is_tabled(notation) else ():
        terms = notation.partition.weighted[index]
        if len(terms) > MAX_TERMS:
            blocks.append([notation.g(index), f" is a sum of {len(terms)} terms."])
            continue
        ends, groups = overlay(terms)
        pieces = [(group, low, high) for group, low, high in zip(groups, ends, ends[1:]) if group]
        is_whole_line = all(groups) and type(ends[0]) is float is type(ends[-1])
        has_gaps |= bool(pieces) and not is_whole_line
        for group, low, high in pieces or [([], ends[0], ends[-1])]:
            is_everywhere = type(low) is float is type(high)
            where = None if is_everywhere else ["for ", notation.interval(low, high)]
            blocks.append(
                Formula(notation.g(index), "=", notation.summands(index, group), where=where)
            )
    if has_gaps:
        blocks.append("Each is 0 elsewhere.")
    if count > len(indices):
        blocks.append(f"The other {count - len(indices)} are formed in the same way.")
    task = "Multiply each class by its prior, and give its support."
    return Step("The weighted densities", blocks, task)


def _is_single(crossing: Crossing) -> bool:
    """Whether a comparison of counts covers just one value."""
    return to_double(crossing.high) - to_double(crossing.low) == 1


def _is_tabled(notation: LineNotation) -> bool:
    """Whether the classes take so few values that a table of them is the plainest derivation."""
    partition = notation.partition
    if not partition.discrete or notation.symbolic or len(partition.weighted) > 6:
        return False
    span = partition.span
    return (
        to_double(partition.edges[span.stop]) - to_double(partition.edges[span.start]) <= MAX_ROWS
    )


def _values_step(notation: LineNotation) -> Iterator[Step]:
    if not _is_tabled(notation):
        return
    partition, spec = notation.partition, notation.spec
    classes = range(len(spec.labels))
    decisions = range(len(spec.decisions) if notation.has_costs else 0)
    losses = [spec.costs.row(i, len(classes)) for i in classes]

    def row(k: Expr, owner: int | None) -> list[Cell]:
        weighted = [to_expr(q) * law.density(k) for q, law in zip(spec.priors, spec.classes)]
        costs = [sum(to_expr(losses[i][j]) * weighted[i] for i in classes) for j in decisions]
        return [k, *(brief(typed(value)) for value in weighted + costs), notation.decision(owner)]

    cells = list(zip(partition.decision_indices, partition.edges, partition.edges[1:]))
    rows = [
        row(k, owner)
        for owner, low, high in cells[partition.span]
        for k in sympy.Range(to_expr(low), to_expr(high))
    ]
    header = [
        *map(notation.g, classes),
        *(notation.function("r", notation.subscript(j)) for j in decisions),
    ]
    table = Table([notation.x, *header, "best"], rows)
    words = "There are few values, so compare at each. A tie goes to the earlier class."
    yield Step(
        "Value by value",
        [words, table],
        "Tabulate these, and mark the best decision at each value.",
    )


def worked(notation: LineNotation) -> list[Crossing]:
    """Return the comparisons to tell in full: all if few, and else some that give boundaries."""
    envelope, few = notation.partition.envelope, len(notation.spec.decisions) <= 3
    counted = envelope.discrete and not notation.symbolic
    crossings = [
        crossing for crossing in envelope.crossings if not (counted and _is_single(crossing))
    ]
    if (
        _is_tabled(notation)
        and to_double(notation.partition.edges[notation.partition.span.stop]) <= 2
    ):
        return []
    if few and len(crossings) <= MAX_WORKED:
        return crossings
    cells = (cell for cell in envelope.cells if id(cell.end) in notation.names)
    causes = list({id(cell.cause): cell.cause for cell in cells if cell.cause}.values())
    return causes[:MAX_WORKED] if few else causes[len(causes) // 2 :][:1]
