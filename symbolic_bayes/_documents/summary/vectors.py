"""The summary of a problem whose point is one vector."""

from collections.abc import Iterator
from operator import attrgetter

from ..._solvers.reporting import reported_error
from ..._solvers.vector_solution import ReducedSolution, UnreducedSolution
from ..model import Block
from ..named_formula import named_error_of
from .answers import Summarised, answer_of, error_line, estimate_line, risk_line
from .cases import by_cases


@answer_of.register
def _with_a_statistic(solution: ReducedSolution, problem: Summarised) -> Iterator[Block]:
    reduction = solution.reduction
    yield ["statistic: ", reduction.name, " = ", reduction.statistic.formula]
    if not solution.spec.free_symbols:
        error = reported_error(solution)
        if error.is_estimate:
            yield estimate_line(error)
            return
        yield error_line(None, error.value)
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
        error = reported_error(solution)
        yield estimate_line(error) if error.is_estimate else error_line(None, error.value)
