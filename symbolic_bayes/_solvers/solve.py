"""Choose the solver for a spec: by its dimension, and by whether it has symbols."""

from ..distributions.vectors.vector_form import VectorForm
from .line.solution import LineSolution
from .solution import Solution
from .spec import ProblemSpec


def solve(spec: ProblemSpec) -> Solution:
    """Return the solution of a spec. Each solver but the plainest is imported when it is needed."""
    if spec.is_on_line:
        return _on_the_line(spec)
    first = spec.classes[0]
    if isinstance(first, VectorForm):
        return _for_a_vector(spec, first)
    return _in_space(spec)


def _on_the_line(spec: ProblemSpec) -> Solution:
    if not spec.free_symbols:
        return LineSolution(spec)
    from .line.parametric import ParametricLineSolution

    return ParametricLineSolution(spec, LineSolution)


def _in_space(spec: ProblemSpec) -> Solution:
    from .space.parametric import ParametricSpaceSolution
    from .space.solution import SpaceSolution

    return ParametricSpaceSolution(spec) if spec.free_symbols else SpaceSolution(spec)


def _for_a_vector(spec: ProblemSpec, form: VectorForm) -> Solution:
    from .statistic import reduction_of
    from .vector_solution import ReducedSolution, UnreducedSolution

    reduction = reduction_of(spec)
    if reduction is None:
        return UnreducedSolution(spec, form)
    return ReducedSolution(spec, form, reduction, solve(reduction.spec))
