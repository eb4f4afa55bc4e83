"""Bring a score of several variables down to the line, where its area is found."""

from dataclasses import replace
from functools import partial

import numpy as np
from sympy import Expr, Piecewise

from .._exact import matrices
from .._exact.quantities import from_expr, sign, to_expr
from .._questions.marginals import marginal_spec
from .._solvers.space.reduction import as_elliptical
from .._solvers.spec import ProblemSpec
from ..distributions.distribution import Distribution
from ..distributions.mixtures import leaves, map_leaves
from ..errors import InvalidInput


def on_the_line(spec: ProblemSpec, score: Expr) -> tuple[ProblemSpec, Expr]:
    """Return classes on the line, and a score of their variable with the law of the given one."""
    if spec.is_on_line:
        return spec, score
    if spec.is_vector_form:
        raise InvalidInput(
            "a score cannot be given for so many observations, or a symbolic dimension; "
            "leave it out, or make a Problem of the score's own two laws"
        )
    used = [x for x in spec.variables if score.has(x)]
    slopes = [score.diff(x) for x in spec.variables]
    has_steps = any(part.has(*used) for part in score.atoms(Piecewise))  # no slope shows those
    is_linear = not has_steps and not any(slope.has(*used) for slope in slopes)
    if is_linear and all(as_elliptical(part) for law in spec.classes for part in leaves(law)):
        project = partial(_projected, score, np.array(list(map(from_expr, slopes)), object))
        classes = tuple(map_leaves(law, project) for law in spec.classes)
        return replace(spec, classes=classes, variables=(used[0],)), used[0]
    if len(used) == 1:
        return marginal_spec(spec, used), score
    raise InvalidInput(
        f"the law of the score {score} is not known; in several dimensions a score must use one "
        "variable, or be linear for normal or Student classes and their mixtures"
    )


def _projected(score: Expr, direction: np.ndarray, part: Distribution) -> Distribution:
    law = as_elliptical(part)
    assert law is not None
    variance = matrices.simplified(direction @ law.values[1] @ direction)
    if not sign(variance):
        raise InvalidInput(f"the score {score} is constant under one class; give one that varies")
    deviation = from_expr(matrices.real_root(to_expr(variance)))
    return law.on_line(matrices.simplified(direction @ law.mean_values), deviation)
