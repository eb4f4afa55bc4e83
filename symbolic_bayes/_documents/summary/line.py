"""The summary of a numeric problem on the line: its regions, its boundaries and its error."""

from collections.abc import Iterator

from sympy import Expr, Symbol

from ..._exact.quantities import BASE_BITS, accurate_ball
from ..._numerics import precision, to_float
from ..._solvers.line.partition import Partition
from ..._solvers.line.rendering import closed_on_left, names_for, point_expr
from ..._solvers.line.solution import LineSolution
from ..intervals import interval
from ..model import Block, Cell, Table, abridged
from ..rounding import has_unknowns, readable, short
from ..terminal import plain
from .answers import MAX_ROWS, Summarised, answer_of, error_line, risk_line, winner

# Past these sizes an error's formula is slow to build, and would be too long to print anyway.
MAX_CELLS, MAX_TERMS = 5, 8
MAX_BRIEF = 60  # characters; a longer formula is written in the names of the boundaries


@answer_of.register
def _on_the_line(solution: LineSolution, problem: Summarised) -> Iterator[Block]:
    partition = solution.partition
    with precision(BASE_BITS):
        names = names_for(partition.boundaries, problem.spec.variables[0])
        tables = [_regions(partition, names)]
        if names and not partition.discrete:
            tables.append(_boundaries(partition, names))
    yield from tables
    formula, proved = None, solution.proved
    terms = sum(map(len, partition.weighted))
    if proved and len(names) < MAX_CELLS and terms <= MAX_TERMS:
        is_brief = readable(problem.error) and len(plain(problem.error)) < MAX_BRIEF
        formula = problem.error if is_brief else problem.cases[0].named_error
    yield error_line(formula, solution.error_value(None))
    yield from risk_line(problem)
    if not proved:
        yield incomplete(partition)


def incomplete(partition: Partition) -> str:
    """Return the sentences that say why a list of boundaries is not proved complete."""
    if partition.envelope.is_scanned:
        return "The boundaries are not proved complete. They were found by a fine scan."
    return "The boundaries are not proved complete. Any others lie where too little mass is left."


def _regions(partition: Partition, names: dict[int, Symbol]) -> Table:
    spec, edges = partition.spec, partition.edges
    x, goes_left = spec.variables[0], [True, *closed_on_left(partition), False]
    cells = range(len(partition.decision_indices))[partition.span]

    def end(k: int) -> Expr:
        return names.get(id(edges[k])) or short(point_expr(edges[k]))

    def region(k: int) -> Cell:
        if partition.discrete:
            first, last = point_expr(edges[k]), point_expr(edges[k + 1]) - 1
            return interval(x, short(first), short(last), (" ≤ ", " ≤ "))
        is_above, is_below = isinstance(edges[k + 1], float), isinstance(edges[k], float)
        if is_above and is_below:
            return "everywhere"
        signs = " < " if goes_left[k] else " ≤ ", " ≤ " if goes_left[k + 1] else " < "
        # A last region reads from its end, as 1 < x, to line up with the rows above it.
        return [end(k), signs[0], x] if is_above else interval(x, end(k), end(k + 1), signs)

    def row(number: int) -> list[Cell]:
        index = partition.decision_indices[cells[number]]
        return [region(cells[number]), winner(None if index is None else spec.decisions[index])]

    return Table(["region", "winner"], abridged(len(cells), row, MAX_ROWS))


def _boundaries(partition: Partition, names: dict[int, Symbol]) -> Table:
    points = partition.boundaries

    def row(k: int) -> list[Cell]:
        exact = point_expr(points[k])
        if has_unknowns(exact):
            exact = "an isolated root"
        elif not readable(exact):
            exact = f"boundaries[{k}]"
        return [names[id(points[k])], to_float(accurate_ball(points[k], 53), 53), exact]

    return Table(["boundary", "decimal", "exact"], abridged(len(points), row, MAX_ROWS))
