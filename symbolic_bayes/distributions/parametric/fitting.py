"""Fit any family to a sample by maximum likelihood."""

import inspect
import itertools
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TypeVar

import numpy as np
import sympy
from scipy import optimize
from sympy import Expr, S, Symbol

from ..._arrays.compiler import ArrayFunction
from ..._inputs.numbers import exact
from ..._inputs.tables import read_points
from ..._numerics.doubles import Doubles
from ...errors import InvalidInput
from ..categorical import Categorical
from ..distribution import between
from ..family import Count, Family, Real
from .estimators import ESTIMATORS, REACH, NoMaximum
from .keywords import standard_keywords

Member = TypeVar("Member", bound=Family)
MAX_STARTS = 300  # combinations of first guesses whose likelihoods are compared
FLAT = 1e-7  # a mean log likelihood that falls by less on the way to a limit has no peak there
LIMIT_STEP = 2.0  # in the log of a parameter: how far towards 0 and infinity that is tested


def most_likely(family: type[Member], values: object, known: Mapping[str, object]) -> Member:
    """Return the member of a family under which a sample is most likely."""
    name = family.__name__
    known = standard_keywords(known, family.names, family.synonyms, name)
    sample = read_sample(family, values)
    if len(family.names) - len(known) > 1 and not family.discrete and np.ptp(sample) == 0:
        raise InvalidInput(f"no {name} fits best: the values are all equal; add others")
    is_alike = family._declared_by.names == family.names
    estimator = ESTIMATORS.get(family._declared_by) if is_alike else None
    try:
        with np.errstate(all="ignore"):
            if estimator and all(key in inspect.signature(estimator).parameters for key in known):
                return family(*estimator(sample, **read_known(known)))
            return family(**known, **_search(family, sample, known))
    except NoMaximum as reason:
        raise InvalidInput(f"no {name} fits best: {reason}") from None


def read_sample(family: type[Family] | type[Categorical], values: object) -> Doubles:
    """Return a sample as doubles, refusing a value that no member of the family could give."""
    sample = read_points(values, [Symbol("x")], by_name=False).values[:, 0]
    if not len(sample):
        raise InvalidInput(f"no {family.__name__} can be fitted to no values; give some")
    words, allowed = _allowed(family, sample)
    if not allowed.all():
        row = int(allowed.argmin())
        raise InvalidInput(
            f"row {row} is {sample[row]:g}, but {family.__name__} is fitted to values that are "
            f"{words}; correct the row, or choose another model"
        )
    return sample


def _allowed(family: type[Family] | type[Categorical], sample: Doubles) -> tuple[str, np.ndarray]:
    """Say which values are within the ends of the support that no parameter moves."""
    if issubclass(family, Categorical):
        return "whole numbers", sample % 1 == 0
    pieces = family._compiled().pieces
    first, last = S(pieces[0].law.support[0]), S(pieces[-1].law.support[1])
    least = 0.0 if first.is_positive else -np.inf
    low = float(first) if first.is_number else least
    high = float(last) if last.is_number else np.inf
    if family.discrete:
        ends = [
            f" {word} {end:g}" for word, end in (("from", low), ("to", high)) if np.isfinite(end)
        ]
        allowed = (sample % 1 == 0) & (low <= sample) & (sample <= high)
        return "whole numbers" + "".join(ends), allowed
    takes_low, takes_high = _ordinary_ends(family)
    words = (
        f"{low:g} or more" if takes_low else f"above {low:g}",
        f"{high:g} or less" if takes_high else f"below {high:g}",
    )
    above = sample >= low if takes_low else sample > low
    below = sample <= high if takes_high else sample < high
    return " and ".join(itertools.compress(words, np.isfinite([low, high]))), above & below


@cache
def _ordinary_ends(family: type[Family]) -> tuple[bool, bool]:
    """Whether each end of the support is fixed, and every member is finite and positive there."""
    compiled = family._compiled()
    x, first, last = compiled.symbols[0], compiled.pieces[0].law, compiled.pieces[-1].law

    def is_ordinary(density: Expr, end: Expr) -> bool:
        return bool(end.is_number and end.is_finite and density.xreplace({x: end}).is_positive)

    low, high = S(first.support[0]), S(last.support[1])
    return is_ordinary(first.density, low), is_ordinary(last.density, high)


@cache
def _likelihood(family: type[Family]) -> ArrayFunction:
    """Return the density as a function of x and the parameters; 0 where they are not valid."""
    compiled = family._compiled()
    x, *parameters = compiled.symbols
    by_name = {Symbol(name, real=True): own for name, own in zip(family.names, parameters)}
    valid = sympy.And(*(check.condition.xreplace(by_name) for check in compiled.checks))
    branches = []
    for piece in compiled.pieces:
        low, high = map(S, piece.law.support)
        inside = sympy.And(valid, between(x, low, high))
        branches.append((piece.law.density, inside))
    return ArrayFunction(sympy.Piecewise(*branches, (0, True)), compiled.symbols)


def read_known(known: Mapping[str, object]) -> dict[str, Expr]:
    """Return the parameters that are to be held, as exact numbers."""
    fixed = {name: exact(value, name) for name, value in known.items()}
    if any(value.free_symbols for value in fixed.values()):
        raise NoMaximum("a known parameter holds a symbol; give a number")
    return fixed


def _search(family: type[Family], sample: Doubles, known: Mapping[str, object]) -> dict[str, float]:
    """Climb from the best of some guesses, in the logarithm of each positive parameter."""
    free = [name for name in family.names if name not in known]
    if counts := [name for name in free if family.kinds[name] == Count]:
        raise NoMaximum(f"the whole number {counts[0]} must be given; pass {counts[0]}=")
    fixed = read_known(known)
    if not free:
        return {}
    centre = float(np.median(sample))
    unit = float(np.median(abs(sample - centre)) or sample.std() or abs(centre) or 1)
    is_real = np.array([family.kinds[name] == Real for name in free])
    points, repeats = np.unique(sample, return_counts=True)

    def parameters(t: Doubles) -> dict[str, float]:
        return dict(zip(free, np.where(is_real, centre + unit * t, np.exp(t)).tolist()))

    def loss(t: Doubles) -> float:
        values = fixed | parameters(t)
        rows = [points, *(np.array([float(values[name])]) for name in family.names)]
        mean = float(np.asarray(_likelihood(family).log(rows), float) @ repeats) / len(sample)
        return -mean if np.isfinite(mean) else np.inf

    reals = np.array([centre, sample.min() - unit, sample.max() + unit, 0, 0.5])
    positives = np.array([1, unit, abs(centre), 0.5, 5, sample.min() / 2, 2 * sample.max()])
    guesses = [
        (reals - centre) / unit if real else np.log(positives[positives > 0]) for real in is_real
    ]
    positive = [None if real else name for name, real in zip(free, is_real)]
    return parameters(least_loss(loss, guesses, positive))


def least_loss(
    loss: Callable[[Doubles], float], guesses: Sequence[Doubles], positive: Sequence[str | None]
) -> Doubles:
    """Return where minus a mean log likelihood is least, given guesses for each coordinate.

    ``positive`` names the coordinates that are logarithms of parameters, and has None for others.
    """
    start = np.array(min(_some(guesses), key=lambda t: loss(np.array(t))))
    if loss(start) == np.inf:
        raise NoMaximum("no member was found that can give all the values; pass some parameters")
    best = _climb(loss, start)
    if len(start) > 1:
        best = _climb(loss, best)  # a second simplex mends a collapsed one
    _require_peak(loss, best, start, positive)
    return best


def _some(guesses: Sequence[Doubles]) -> list[tuple[float, ...]]:
    """Return all the combinations of guesses, or a fixed random choice if they are too many."""
    if np.prod([len(own) for own in guesses], dtype=float) <= MAX_STARTS:
        return list(itertools.product(*guesses))
    rng = np.random.default_rng(0)
    return list(zip(*(rng.choice(own, MAX_STARTS) for own in guesses)))


def _climb(loss: Callable[[Doubles], float], start: Doubles) -> Doubles:
    simplex = start + np.eye(len(start) + 1, len(start)) / 4
    options = {
        "xatol": 1e-9,
        "fatol": 1e-13,
        "maxfev": 600 * len(start),
        "initial_simplex": simplex,
    }
    return optimize.minimize(loss, start, method="Nelder-Mead", options=options).x


def _require_peak(
    loss: Callable[[Doubles], float], best: Doubles, start: Doubles, positive: Sequence[str | None]
) -> None:
    """Refuse a result that only approaches a limit, as the dof of a t fitted to normal data."""
    for axis, name in enumerate(positive):
        if name is None:
            continue
        side = np.sign(best[axis] - start[axis])
        further = best + LIMIT_STEP * side * np.eye(len(best))[axis]
        has_fled = abs(best[axis] - start[axis]) > REACH - 4
        if has_fled or (side > 0 and loss(further) < loss(best) + FLAT):
            limit = "grows without end" if side > 0 else "shrinks to 0"
            raise NoMaximum(f"its {name} {limit}; pass {name}=, or fit another family")
