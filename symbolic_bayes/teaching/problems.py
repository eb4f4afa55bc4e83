"""The derivation of a problem: picks the steps by the kind of its solution."""

from .._exact.quantities import BASE_BITS
from .._numerics import precision
from .._solvers.line.parametric import ParametricLineSolution
from .._solvers.line.solution import LineSolution
from ..problem import Problem
from .cases import case_steps
from .lesson import Lesson, lesson_of
from .line import line_steps
from .notation import Notation
from .statement import statement


@lesson_of.register
def lesson(problem: Problem) -> Lesson:
    """Return the derivation of the best rule and its error."""
    solution = problem.solution
    with precision(BASE_BITS):
        if isinstance(solution, LineSolution):
            working = line_steps(problem, solution.partition)
        elif isinstance(solution, ParametricLineSolution):
            working = case_steps(problem, solution)
        else:
            from .space import space_steps  # loads NumPy

            working = space_steps(problem)
        steps = Notation(problem.spec).styled([statement(problem.spec), *working])
    return Lesson("The Bayes rule and its error", steps)
