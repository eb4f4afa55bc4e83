"""Fit any elliptical family by maximum likelihood, from its generator h alone.

At the maximum, the location and the shape are the weighted mean and scatter of the rows, with the
weights -2 h'(q)/h(q) (Maronna 1976). They are found by iterating that. Any further parameters, such
as the degrees of freedom, are searched for around the iteration.
"""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from ..._inputs.tables import read_table
from ..._numerics.doubles import Doubles
from ..._numerics.progress import progress
from ..._numerics.roots import find_root
from ...errors import InvalidInput
from ..parametric.estimators import NoMaximum
from ..parametric.fitting import least_loss, read_known
from .elliptical import Elliptical
from .normal import MultivariateNormal
from .whitening import Whitening, by_cholesky

Member = TypeVar("Member", bound=Elliptical)
LogGenerator = Callable[[Doubles], Doubles]

LARGEST_SPREAD = 1e100  # squares and their sums then stay well inside the range of a double
MAX_STEPS = 500
SETTLED = 1e-8  # a step, in the units of the shape: far below any standard error
DIFFERENCE = 1e-5  # of q: balances the rounding and the curvature in the slope of log h
LEAST_SQUARE = 1e-2  # is added to q there, so that the difference is not 0 at the location
LIKELIHOOD_ROUNDING = 1e-13  # relative: a smaller fall in the likelihood is no overshoot
LOG_SCALE_REACH = 30.0  # how far one step may rescale the shape
SCALE_BITS = 36  # of the logarithm of that factor: it must be well within SETTLED
GUESSES = np.log([0.5, 2, 8])  # of a further parameter, which is taken to be positive
COLLAPSES = "its shape shrinks onto a point or a plane; add rows, or remove a dependent column"


class _Estimate(NamedTuple):
    """A location and a shape, with the q and the mean log likelihood that they give the rows."""

    location: Doubles
    shape: Doubles
    whitening: Whitening
    squares: Doubles
    likelihood: float


def most_likely(family: type[Member], data: object, known: Mapping[str, object]) -> Member:
    """Return the member of an elliptical family under which some rows are most likely."""
    name, further = family.__name__, family.WORDS[2:]
    if unknown := known.keys() - further:
        raise InvalidInput(
            f"a fit of {name} cannot hold {min(unknown)!r}; it holds {', '.join(further) or 'none'}"
        )
    table = read_table(data)
    count, size = table.values.shape
    if count <= size:
        raise InvalidInput(f"a shape of {size} columns needs {size + 1} rows; add rows")
    table.require_varying()
    centre = np.median(table.values, axis=0)  # one far row would drag the mean off the others
    rows = table.values - centre
    for column, reach in zip(table.names, np.abs(rows).max(axis=0)):
        if not 1 / LARGEST_SPREAD < reach < LARGEST_SPREAD:
            raise InvalidInput(
                f"the spread of column {column!r} is beyond 1e100 or below 1e-100; rescale it"
            )
    try:
        with np.errstate(all="ignore"):
            found, extras = _search(family, rows, read_known(known))
    except NoMaximum as reason:
        raise InvalidInput(f"no {name} fits best: {reason}") from None
    location = centre + found.location
    if not table.named:
        return family(location, found.shape, *extras)
    return family(dict(zip(table.names, location.tolist())), found.shape, *extras)


def _search(
    family: type[Elliptical], rows: Doubles, fixed: Mapping[str, object]
) -> tuple[_Estimate, list[object]]:
    """Return the best location and shape for centred rows, and the further parameters."""
    size, further = rows.shape[1], family.WORDS[2:]
    if issubclass(family, MultivariateNormal):  # the iteration would blur its last digits
        mean = rows.mean(axis=0)
        covariance = (rows - mean).T @ (rows - mean) / len(rows)
        return _estimate(lambda squares: -squares / 2, rows, mean, covariance), []
    free = [name for name in further if name not in fixed]
    median_squares = [np.median(column[column != 0] ** 2) for column in rows.T]
    start = np.zeros(size), np.diag(median_squares)  # one far row can make a covariance singular

    def fitted(logs: Doubles) -> tuple[_Estimate, list[object]]:
        values = {**fixed, **dict(zip(free, np.exp(logs).tolist()))}
        extras = [values[name] for name in further]
        standard = family(np.zeros(size), np.eye(size), *extras)
        return _reweighted(standard.log_generator, rows, *start), extras

    def loss(logs: Doubles) -> float:
        nonlocal start
        try:
            found, _ = fitted(logs)
        except (InvalidInput, NoMaximum):
            return math.inf
        start = found.location, found.shape  # the next values will be close to these
        return -found.likelihood

    if not free:
        return fitted(np.empty(0))
    try:
        best = least_loss(loss, [GUESSES] * len(free), free)
    except NoMaximum:
        fitted(np.full(len(free), GUESSES[-1]))  # if the shape collapses, this raises that reason
        raise
    return fitted(best)


def _estimate(
    log_generator: LogGenerator, rows: Doubles, location: Doubles, shape: Doubles
) -> _Estimate:
    whitening = by_cholesky(shape)
    if whitening is None:
        raise NoMaximum(COLLAPSES)
    squares = np.square((rows - location) @ whitening.matrix.T).sum(axis=1)
    likelihood = float(log_generator(squares).mean()) - whitening.log_determinant / 2
    return _Estimate(location, shape, whitening, squares, likelihood)


def _weights(log_generator: LogGenerator, squares: Doubles) -> Doubles:
    """Return -2 h'(q)/h(q), by central differences."""
    steps = DIFFERENCE * (squares + LEAST_SQUARE)
    low, high = np.maximum(squares - steps, 0), squares + steps
    return 2 * (log_generator(low) - log_generator(high)) / (high - low)


def _best_scale(log_generator: LogGenerator, squares: Doubles, size: int) -> float:
    """Return the likeliest multiple of the shape. Reweighting alone is slow to find it."""

    def score(log_scale: float) -> float:
        scaled = squares * math.exp(-log_scale)
        mean = float(scaled @ _weights(log_generator, scaled)) / len(scaled)
        if not math.isfinite(mean):  # some row is off the support
            return 1.0
        return math.log(mean / size) if mean > 0 else -1.0

    reach = LOG_SCALE_REACH
    return math.exp(
        find_root(score, -reach, reach, rising=False, bits=SCALE_BITS, floor=1.0, start=0.0)
    )


def _reweighted(
    log_generator: LogGenerator, rows: Doubles, location: Doubles, shape: Doubles
) -> _Estimate:
    """Iterate from a start. Tails lighter than the normal's overshoot, and get shorter steps."""
    found, length = _estimate(log_generator, rows, location, shape), 1.0
    for _ in progress(range(MAX_STEPS), "reweighting steps"):
        scale = _best_scale(log_generator, found.squares, len(location))
        weights = _weights(log_generator, found.squares / scale)
        gaps = rows - found.location
        move = weights @ gaps / weights.sum()
        gaps -= move
        scatter = (gaps.T * weights) @ gaps / len(rows)
        scatter = (scatter + scatter.T) / 2
        white = found.whitening.matrix
        changes = white @ move, white @ (scatter - found.shape) @ white.T
        if all(np.abs(change).max() < SETTLED for change in changes):
            return found
        shape = (1 - length) * scale * found.shape + length * scatter
        following = _estimate(log_generator, rows, found.location + length * move, shape)
        least = found.likelihood - LIKELIHOOD_ROUNDING * (1 + abs(found.likelihood))
        if math.isfinite(following.likelihood) and not following.likelihood < least:
            found = following
        else:
            length /= 2
    raise NoMaximum(f"the iteration does not settle, or {COLLAPSES}")
