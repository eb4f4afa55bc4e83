"""The derivation of a problem: picks the steps by its dimension, and by whether it has symbols."""

from .._exact.quantities import BASE_BITS
from .._numerics import precision
from ..problem import Problem
from .cases import case_steps
from .lesson import Lesson, lesson_of
from .line import line_steps
from .statement import statement


@lesson_of.register
def lesson(problem: Problem) -> Lesson:
    """Return the derivation of the best rule and its error."""
    if len(problem.variables) > 1:
        from .space import space_steps as steps
    else:
        steps = case_steps if problem.parameters else line_steps
    with precision(BASE_BITS):
        return Lesson("The Bayes rule and its error", (statement(problem), *steps(problem)))
