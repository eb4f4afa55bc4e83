"""The decision and the posterior at the points that a user gives: exactly, or on arrays."""

from collections.abc import Callable, Hashable

import numpy as np
import sympy

from .._inputs.tables import PointArray, labelled, read_exact_point
from .._inputs.types import PointsLike
from .._numerics.doubles import Doubles
from .._solvers.pointwise import decision_at, posterior_at
from .._solvers.solution import Solution

Reader = Callable[[PointsLike], PointArray]  # of any points but a single exact one


def classify(solution: Solution, points: PointsLike, read: Reader) -> Hashable | np.ndarray:
    """Return the decision at one point, or an array of them."""
    spec = solution.spec
    if point := read_exact_point(points, spec.variables):
        return spec.decisions[decision_at(spec, point)]
    table = read(points)
    indices = solution.decide(table)
    return spec.decisions[indices[0]] if table.single else labelled(indices, spec.decisions)


def posterior(solution: Solution, points: PointsLike, read: Reader) -> sympy.Basic | Doubles:
    """Return the probabilities of the classes at one point, or a row for each of many."""
    spec = solution.spec
    if point := read_exact_point(points, spec.variables):
        return posterior_at(spec, point)
    table = read(points)
    posteriors = solution.posteriors(table)
    return posteriors[0] if table.single else posteriors
