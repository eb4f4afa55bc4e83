"""The summary of a problem whose point is one vector."""

from collections.abc import Iterator
from operator import attrgetter

from ..._solvers.reporting import reported_error
from ..._solvers.vector_solution import ReducedSolution, UnreducedSolution
from ..model import Block
from ..named_formula import named_error_of
from .answers import Summarised, answer_of, error_line, risk_line
from .cases import by_cases


@answer_of.register
def _with_a_statistic(solution: ReducedSolution, problem: Summarised) -> Iterator[Block]:
    reduction = solution.reduction
    yield ["statistic: ", reduction.name, " = ", reduction.statistic.formula]
    if not solution.spec.free_symbols:
        yield error_line(None, reported_error(solution).value)
    elif reduction.spec.is_on_line:
        yield from by_cases(problem, attrgetter("error"))
        return
    else:
        yield from named_error_of(solution)._blocks()
    yield from risk_line(problem)


@answer_of.register
def _with_no_statistic(solution: UnreducedSolution, problem: Summarised) -> Iterator[Block]:
    labels = solution.spec.labels
    if len(labels) == 2:
        yield ["boundary: ", problem.boundary_equation(*labels)]
    yield "No sufficient statistic has a known law, so the error has no formula."
    if solution.is_quick:
        yield error_line(None, reported_error(solution).value)
