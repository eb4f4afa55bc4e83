"""The summary of a problem on the line with symbols: the answer in each case."""

from collections.abc import Callable, Iterator

import sympy
from sympy import Expr

from ..._solvers.line.parametric import ParametricLineSolution
from ..._solvers.line.solution import Case
from ..model import Block, listed
from .answers import MAX_ROWS, Summarised, answer_of, risk_line, winner


@answer_of.register
def _with_symbols(solution: ParametricLineSolution, problem: Summarised) -> Iterator[Block]:
    return by_cases(problem, lambda case: min(case.error, case.named_error, key=sympy.count_ops))


def by_cases(problem: Summarised, error_of: Callable[[Case], Expr]) -> Iterator[Block]:
    """Yield the condition, the winners, the boundaries and the error of each case."""
    cases = problem.cases
    for number, case in enumerate(cases[:MAX_ROWS], 1):
        if len(cases) > 1:
            yield ""
            yield [f"Case {number}: ", case.condition]
        yield ["  winners, left to right: ", listed(list(map(winner, case.winners)), ", ")]
        yield from (["  ", name, " = ", point] for name, point in zip(case.names, case.boundaries))
        yield ["  error = ", error_of(case)]
    if len(cases) > MAX_ROWS:
        yield f"... and {len(cases) - MAX_ROWS} more in .cases"
    yield from risk_line(problem)
