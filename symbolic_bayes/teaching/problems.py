"""The derivation of a problem: picks the steps by the kind of its solution."""

from collections.abc import Iterator

from .._exact.quantities import BASE_BITS
from .._numerics import precision
from .._numerics.progress import progress
from .._solvers.line.parametric import ParametricLineSolution
from .._solvers.line.solution import LineSolution
from ..plots.scene import reduction_to_show
from ..problem import Problem
from .cases import case_steps
from .lesson import Lesson, Step, lesson_of
from .line import line_steps
from .notation import Notation
from .statement import statement


@lesson_of.register
def lesson(problem: Problem) -> Lesson:
    """Return the derivation of the best rule and its error."""
    with precision(BASE_BITS):
        steps = [statement(problem.spec), *progress(_working(problem), "steps")]
        return Lesson("The Bayes rule and its error", Notation(problem.spec).styled(steps))


def _working(problem: Problem) -> Iterator[Step]:
    """Return the steps after the statement. Those that load NumPy are imported only if needed."""
    solution = problem.solution
    if isinstance(solution, LineSolution):
        return line_steps(problem, solution.partition)
    if isinstance(solution, ParametricLineSolution):
        return case_steps(problem, solution)
    from .methods import InSpace
    from .space import space_steps
    from .vectors import vector_steps

    reduction = reduction_to_show(problem.spec)
    if reduction is None and isinstance(solution, InSpace):
        return space_steps(problem, solution)
    return vector_steps(problem, reduction, _working)
