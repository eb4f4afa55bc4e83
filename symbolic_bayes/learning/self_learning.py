"""Two classes from rows that have no labels. They are normal, with the covariance sd**2 I."""

import math
from bisect import bisect_left
from functools import partial
from typing import Any

import numpy as np
import sympy
from sympy import Expr, S

from .._exact.computed import NumericConstant, fingerprint
from .._exact.special import Phi
from .._inputs.numbers import exact
from .._inputs.tables import read_table
from .._numerics import arb, converge, current_bits, enclose
from ..distributions.multivariate.normal import MultivariateNormal
from ..errors import InvalidInput
from ..problem import Problem
from .arguments import read_count, read_distance
from .fitted import FittedProblem
from .mean_error import Evaluated
from .separation import separate

MAX_ROWS = 10**9
WRITTEN_OUT = 6  # a sum for more rows than this is one atom


def fit_unlabelled(
    X: Any, sd: Any = None, *, direction: Any = None, significance: float = 0.01
) -> FittedProblem:
    """Return the rule that cuts the rows in two, across the axis along which they vary most.

    The cut is at their mean, as for classes of equal size, unless fitted shares suit the rows far better.
    ``sd`` is that of each coordinate within a class, and is estimated if it is not given. The labels 0 and 1
    are found only up to a swap: class 1 lies towards ``direction``, by default that of the first coordinate.
    ``NoSeparation`` is raised unless one class would look so divided with a chance below ``significance``.

    >>> rule = fit_unlabelled([1, 2, 3, 9, 10, 11], sd=1)
    >>> rule.boundaries, rule.classify([0, 12]).tolist()
    ((6,), [0, 1])
    """
    table, level = read_table(X), exact(significance, "the significance")
    (count, size), known = table.values.shape, sd if sd is None else exact(sd, "sd")
    if known is not None and not (known.is_number and 1e-100 < known < 1e100):
        raise InvalidInput(
            f"sd must be one positive number, not {sd}; scale the columns so that they share it"
        )
    if not (level.is_number and 0 < level <= 1):
        raise InvalidInput(f"the significance must be above 0 and at most 1, not {significance}")
    if count < (least := 2 if known is not None else 4):
        raise InvalidInput(f"self-learning needs at least {least} rows, but got {count}; add rows")
    table.require_resolved()
    table.require_varying()
    centre = np.array([math.fsum(column) / count for column in table.values.T])
    gaps = table.values - centre
    if not 1e-100 < np.abs(gaps).max() < 1e100:
        raise InvalidInput("the spread of the data is beyond 1e100 or below 1e-100; rescale them")
    _, lengths, axes = np.linalg.svd(gaps, full_matrices=False)
    axis = axes[0] * _side(axes[0], direction, table)
    along, variances = gaps @ axis, lengths**2 / (count - 1)
    split = separate(along, variances, size, known and float(known), float(level))
    if known is None and not split.variance > 1e-24 * variances[0]:
        raise InvalidInput(
            "the rows lie on one line or on two points, so sd cannot be estimated; pass sd"
        )
    spread = (known or exact(split.variance**0.5)) ** 2
    covariance = np.eye(size) * float(spread) if size > 1 else [[spread]]
    means = ([exact(a) + exact(b) for a, b in zip(centre, axis * end)] for end in split[:2])
    classes, share = (
        [MultivariateNormal(mean, covariance) for mean in means],
        exact(round(split.share, len(str(count)) + 1)),
    )
    problem = Problem(classes, [1 - share, share], variables=table.symbols)
    places = (split.log_odds(along) > 0).astype(np.intp)
    note = (
        f"Learned from {count:,} rows without labels. The names 0 and 1 may be the other way round. The "
        f"classes {'have fitted shares' if split.free else 'are taken as equally likely'}; "
        f"{places.mean():.0%} of the rows fall in class 1."
    )
    model = "mixture" if split.free else "unlabelled"
    return FittedProblem.of(problem, model, (table.values, places), table.named, note)


def _side(axis: np.ndarray, direction: Any, table: Any) -> float:
    """Return the sign that turns the axis towards class 1."""
    if direction is None:
        return np.sign(axis[np.abs(axis) > 1e-12][0])
    given = read_table(direction, table.names, table.named).values
    if len(given) != 1 or not given[0] @ axis:
        raise InvalidInput(
            "direction must be one vector that points from class 0 to class 1, not across them"
        )
    return np.sign(given[0] @ axis)


class SelfLearningError(Evaluated):
    """``SelfLearningError(n, distance)``. It prints in LaTeX as its sum, which ``doit`` returns.

    >>> SelfLearningError(sympy.Symbol("n"), 2).doit()
    Sum(Phi(-2*j/sqrt(n*(n + 1)))*binomial(n, j), (j, 0, n))/2**n
    """

    nargs = 2

    @classmethod
    def eval(cls, n: Expr, distance: Expr) -> Expr | None:
        n, distance = read_count(n, "n", MAX_ROWS), read_distance(distance)
        if distance == 0:
            return S.Half
        if n.is_number and n <= WRITTEN_OUT:
            return sympy.Add(*(_term(n, j, distance) / 2**n for j in range(n + 1)))
        if n.is_number and distance.is_number:
            name = fingerprint(n, sympy.srepr(distance))
            return NumericConstant("SelfLearningError", name, partial(_converged, int(n), distance))
        return None

    def doit(self, **hints: Any) -> Expr:
        n, distance = self.args
        j = sympy.Symbol("k" if "j" in map(str, self.free_symbols) else "j", integer=True)
        return sympy.Sum(_term(n, j, distance), (j, 0, n)) * sympy.Pow(
            2, -n, evaluate=not n.is_number
        )

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = printer._print(self.doit())
        return text if exp is None else rf"\left({text}\right)^{{{exp}}}"


def _term(n: Expr, j: Any, distance: Expr) -> Expr:
    return sympy.binomial(n, j) * Phi(-j * distance / sympy.sqrt(n * (n + 1)))


def _converged(n: int, distance: Expr, bits: int) -> arb:
    return converge(partial(_sum, n, distance), bits, "the error of self-learning")


def _sum(n: int, distance: Expr) -> arb:
    """The terms are log-concave: add them from the peak out, until a geometric series bounds the rest."""
    step, whole = (
        enclose(distance) / arb(n * (n + 1)).sqrt(),
        arb(n + 1).lgamma() - n * arb(2).log(),
    )

    def term(j: int) -> arb:
        return (whole - arb(j + 1).lgamma() - arb(n - j + 1).lgamma()).exp() * Phi._ball(-j * step)

    peak = bisect_left(range(n), True, key=lambda j: not term(j + 1) > term(j))
    total, small = term(peak), arb(2) ** -current_bits()
    for way, end in ((-1, -1), (1, n + 1)):
        last = term(peak)
        for j in range(peak + way, end, way):
            before, last = last, term(j)
            total += last
            if last < before and (rest := last * last / (before - last)) < total * small:
                total += arb(0, rest.upper())
                break
    return total


def self_learning_error(n: Any, distance: Any) -> Expr:
    """Return the exact mean error of cutting the line at the mean of n unlabelled values.

    Which class has the larger mean is taken as known.

    >>> self_learning_error(1, 2), sympy.N(self_learning_error(100, 2), 10)
    (Phi(-sqrt(2))/2 + 1/4, 0.1610510432)
    """
    return SelfLearningError(exact(n, "n"), read_distance(distance))


def self_learning_approximation(dimension: Any, n: Any, distance: Any) -> Expr:
    """Return the same in any dimension, to first order in 1/n. No exact mean is known beyond the line.

    >>> sympy.N(self_learning_approximation(1, 100, 2), 5)
    0.16107
    """
    size, count, d = read_count(dimension, "dimension"), read_count(n, "n"), read_distance(distance)
    if d == 0:
        raise InvalidInput("the approximation needs a distance above 0; at 0 the error is 1/2")
    height, signal = sympy.exp(-(d**2) / 8) / sympy.sqrt(2 * sympy.pi), d**2 / 4
    return Phi(-d / 2) + height * d * (1 + signal) * (1 + (size - 1) / signal**2) / (4 * count)
