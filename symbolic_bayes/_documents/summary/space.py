"""The summary of a problem in several dimensions: its variables, boundaries and error."""

from collections.abc import Iterator

from ..._solvers.reporting import reported_error
from ..._solvers.space.parametric import ParametricSpaceSolution
from ..._solvers.space.solution import SpaceSolution
from ..model import Block, Cell, Label, Table, abridged, listed
from ..named_formula import named_error_of
from ..rounding import MAX_FORMULA, at_most, has_unknowns, readable
from ..terminal import plain
from .answers import (
    MAX_ROWS,
    MAX_VARIABLES,
    Summarised,
    answer_of,
    error_line,
    estimate_line,
    has_short_formula,
    risk_line,
)

InSpace = SpaceSolution | ParametricSpaceSolution
MAX_OUTLINED = 8  # classes, or variables, beyond which no boundary is written


@answer_of.register
def _in_space(solution: InSpace, problem: Summarised) -> Iterator[Block]:
    spec = problem.spec
    variables: list[Cell] = list(spec.variables)
    if len(variables) > MAX_VARIABLES:
        variables[3:-1] = ["..."]
    yield ["variables: ", listed(variables, ", ")]
    yield from _outline(solution, problem)
    if spec.free_symbols:
        yield from named_error_of(solution)._blocks()
    elif (error := reported_error(solution)).is_estimate:
        yield estimate_line(error)
        return
    else:
        closed = has_short_formula(spec, solution) and not has_unknowns(problem.error)
        yield error_line(problem.error if closed else None, at_most(error.value, 10))
    yield from risk_line(problem, 8)


def _outline(space: InSpace, problem: Summarised) -> Iterator[Table]:
    """Yield the kind and the equation of each boundary, if they are quadrics and few."""
    spec = problem.spec
    if max(len(spec.labels), spec.dimension) > MAX_OUTLINED or not space.has_quadric_boundaries:
        return
    pairs = space.touching_pairs

    def row(k: int) -> list[Cell]:
        first, second = pairs[k]
        side = problem.boundary_equation(first, second).lhs
        if not (readable(side) or spec.free_symbols):
            side = side.evalf(4)
        equation = [side, " = 0"] if len(plain(side)) <= MAX_FORMULA else "boundary_equation"
        kind = space.boundary_kind(first, second)
        return [[Label(first), " | ", Label(second)], str(kind or ""), equation]

    if pairs:
        yield Table(["between", "kind", "boundary"], abridged(len(pairs), row, MAX_ROWS))
