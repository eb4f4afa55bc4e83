"""Refuse a best point that is only on the way to infinity, to a pole or to an underflow."""

import math
from collections.abc import Sequence

import numpy as np
from sympy import Symbol

from .._numerics.doubles import Doubles
from ..errors import InvalidInput, Undecided
from .climbing import Candidate
from .objective import Objective

FAR_OUT = 1e9  # on an unbounded axis, a point beyond this is compared with one twice as far
OVERFLOWING = -1e300  # a lower value is at the end of the doubles, not at a minimum
# At a pole the value is vast, and is a hundred times smaller one part in a billion away.
POLE_VALUE, POLE_RATIO, POLE_PLACES = -1e6, 100, 9
PLATEAU_STEP = 1e-3  # relative; zeros this far apart are no isolated minimum


def describe(variables: Sequence[Symbol], point: Doubles) -> str:
    """Return a point as "x = 1, y = 2"."""
    return ", ".join(f"{symbol} = {x:.7g}" for symbol, x in zip(variables, point))


def require_attained(
    objective: Objective, found: Candidate, variables: Sequence[Symbol], kind: str
) -> None:
    """Raise unless the candidate may be a true "minimum" or "maximum", as ``kind`` says."""
    if math.isinf(found.value):
        raise InvalidInput(
            f"the objective is not finite and real at any of {objective.evaluations} points tried; "
            "check it, or narrow the bounds to where it is defined"
        )
    if _runs_away(objective, found):
        name = variables[int(np.argmax(abs(found.point)))]
        cause = f"keeps improving as |{name}| grows; bound it"
    elif found.value == 0 and _underflows(objective, found.point):
        cause = "underflows to 0; take its logarithm, or narrow the bounds"
    elif _is_at_pole(objective, found):
        pole = describe(variables, found.point.round(POLE_PLACES) + 0.0)  # + 0.0 turns -0 to 0
        cause = f"is unbounded near {pole}; exclude that point"
    else:
        return
    raise Undecided(f"no {kind} was found: the objective {cause}")


def _runs_away(objective: Objective, found: Candidate) -> bool:
    if found.value < OVERFLOWING:
        return True
    point = found.point
    is_far = np.isinf(np.where(point > 0, objective.high, objective.low)) & (abs(point) > FAR_OUT)
    further = np.where(is_far, 2 * point, point)
    return bool(is_far.any() and objective(further[None])[0] < found.value)


def _is_at_pole(objective: Objective, found: Candidate) -> bool:
    steps = 10.0**-POLE_PLACES * objective.scale(found.point)
    beside = abs(objective(objective.neighbours(found.point, steps)))
    if found.value < POLE_VALUE and beside.min() < -found.value / POLE_RATIO:
        return True
    rounded = objective.clip(found.point.round(POLE_PLACES))  # as log(x) near 0
    return bool(np.all(objective.function(rounded[None]) == -np.inf))


def _underflows(objective: Objective, point: Doubles) -> bool:
    """Whether the values round a point are 0 only because doubles cannot hold them."""
    near = objective.clip(point + np.diag(PLATEAU_STEP * objective.scale(point)))
    if objective(near).any():
        return False
    try:
        with np.errstate(under="raise"):
            return bool(objective(near).any())  # a callable's failure comes back as +inf
    except FloatingPointError:
        return True
