"""Choose the solver for a spec: by its dimension, and by whether it has symbols."""

from ..distributions.vectors.vector_form import VectorForm
from .line.solution import LineSolution
from .solution import Solution
from .spec import ProblemSpec


def solve(spec: ProblemSpec) -> Solution:
    """Return the solution of a spec. The solvers that load NumPy are imported only if needed."""
    first = spec.classes[0]
    if isinstance(first, VectorForm):
        from .vector_solution import VectorSolution

        return VectorSolution(spec, first, solve)
    if spec.dimension > 1 and spec.free_symbols:
        from .space.parametric import ParametricSpaceSolution

        return ParametricSpaceSolution(spec)
    if spec.dimension > 1:
        from .space.solution import SpaceSolution

        return SpaceSolution(spec)
    if spec.free_symbols:
        from .line.parametric import ParametricLineSolution

        return ParametricLineSolution(spec, LineSolution)
    return LineSolution(spec)
