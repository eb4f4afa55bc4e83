"""The function with which each kind of solution registers its summary, and what they share."""

from collections.abc import Hashable, Iterator, Sequence
from functools import singledispatch
from typing import Protocol

import sympy
from sympy import Expr

from ..._solvers.line.solution import Case
from ..._solvers.reporting import ReportedError
from ..._solvers.solution import Solution
from ..._solvers.spec import ProblemSpec
from ..model import Block, Cell, Label
from ..rounding import readable

MAX_ROWS = 24
# Past these sizes an error's formula is slow to build, and would be too long to print anyway.
MAX_VARIABLES, MAX_CLASSES = 12, 64


class Summarised(Protocol):
    """What is read of a ``Problem``, which lies in a higher layer."""

    @property
    def spec(self) -> ProblemSpec: ...
    @property
    def solution(self) -> Solution: ...
    @property
    def cases(self) -> Sequence[Case]: ...
    @property
    def error(self) -> Expr: ...
    @property
    def risk(self) -> Expr: ...
    def boundary_equation(self, first: Hashable, second: Hashable) -> sympy.Eq: ...


@singledispatch
def answer_of(solution: object, problem: Summarised) -> Iterator[Block]:
    """Yield what follows the table of classes. A fitted ``problem`` shortens its numbers."""
    raise NotImplementedError


def has_short_formula(spec: ProblemSpec, solution: Solution) -> bool:
    """Whether the error in several dimensions has a formula that is quick to write out."""
    from ..._solvers.space.solution import SpaceSolution

    is_small = spec.dimension <= MAX_VARIABLES and len(spec.labels) <= MAX_CLASSES
    return is_small and isinstance(solution, SpaceSolution) and solution.has_formula


def error_line(formula: Expr | None, value: Expr) -> Cell:
    """Return the error as a number, after its formula if that is short."""
    if formula is None or not readable(formula):
        return ["error ≈ ", value]
    return ["error = ", formula] if formula.is_Integer else ["error = ", formula, " ≈ ", value]


def estimate_line(error: ReportedError) -> Cell:
    """Return a simulated error with its standard error."""
    value = f"{float(error.value):.4g} with a standard error of {error.standard_error:.1g}"
    return f"error ≈ {value}, from error_estimate"


def risk_line(problem: Summarised, digits: int = 15) -> Iterator[Block]:
    """Yield the risk, unless it is just the error."""
    if problem.spec.costs.is_plain:
        return
    if problem.spec.free_symbols:
        yield "The expected loss is in .risk."
    else:
        yield ["risk ≈ ", problem.risk.evalf(digits)]


def winner(label: Hashable) -> Cell:
    """Return a decision, where None marks a gap between the supports."""
    return "(no class)" if label is None else Label(label)
