"""What learning from samples costs, and how many samples are enough."""

import bisect
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from sympy import Expr

from .._documents.tables import Table, html_of, text_of
from .._exact.special import Phi
from .._inputs.numbers import exact
from ..errors import InvalidInput, Undecided
from .anderson import AndersonStatistic
from .arguments import MAX_COUNT, read_count, read_distance, require_numbers

MAX_SIZES = 10_000


def expected_error(
    dimension: Any,
    n1: Any,
    n2: Any,
    distance: Any,
    covariance: str = "estimated",
    priors: Any = None,
    threshold: Any = 0,
) -> Expr:
    """Return the exact error of the linear plug-in rule, averaged over training samples of sizes n1 and n2.

    The classes are normal, share a covariance, and lie a Mahalanobis ``distance`` apart. The first is chosen
    when Anderson's statistic is at least ``threshold``; log(p2/p1) is the threshold that ``fit`` uses.
    ``covariance`` is "estimated" or "known". ``priors=[1, 0]`` gives the error of the first class alone.

    >>> import sympy
    >>> sympy.N(expected_error(5, 10, 10, 2), 20)
    0.21830174402899145788
    >>> expected_error(1, 2, 2, sympy.Symbol("d"))
    Phi(-d)*Phi(sqrt(5)*d/5) + Phi(d)*Phi(-sqrt(5)*d/5)
    """
    return AndersonStatistic(dimension, n1, n2, distance, covariance).error(priors, threshold)


def _numeric(
    dimension: Any, distance: Any, covariance: str, *others: Expr
) -> tuple[Expr, Expr, int]:
    """Return the dimension, the distance, and the least size of a class that gives a rule."""
    size, gap = read_count(dimension, "dimension"), read_distance(distance)
    require_numbers(size, gap, *others)
    return size, gap, 1 if covariance == "known" else (int(size) + 3) // 2


def sample_size(dimension: Any, distance: Any, excess: Any, covariance: str = "estimated") -> int:
    """Return the fewest samples a class whose mean error is within ``excess`` of the Bayes error.

    The priors are equal, and ``excess`` is a difference of probabilities.

    >>> sample_size(5, 2, 0.01)
    56
    """
    allowed = exact(excess, "the excess")
    size, gap, least = _numeric(dimension, distance, covariance, allowed)
    if not 0 < allowed < 1:
        raise InvalidInput(f"the excess must be between 0 and 1, not {excess}; write 1% as 0.01")
    target = Phi(-gap / 2) + allowed

    @cache
    def enough(n: int) -> bool:
        error = expected_error(size, n, n, gap, covariance)
        for digits in (11, 25, 50):
            ours, theirs = error.evalf(digits), target.evalf(digits)
            if abs(ours - theirs) > theirs / 10 ** (digits - 1):
                return bool(ours < theirs)
        raise Undecided(
            f"the mean error at n = {n} cannot be told from the target; change the excess a little"
        )

    low = high = least
    while not enough(high):
        if high == MAX_COUNT:
            raise InvalidInput(
                f"more than {MAX_COUNT:,} samples would be needed; allow a larger excess"
            )
        low, high = high + 1, min(4 * high, MAX_COUNT)
    return low + bisect.bisect_left(range(low, high), True, key=enough)


@dataclass(frozen=True, eq=False, repr=False)
class LearningCurve:
    """Mean errors at equal priors, for each of ``sizes`` samples a class, and two approximations.

    >>> learning_curve(5, 2, [10, 100]).bayes_error
    Phi(-1)
    """

    dimension: int
    distance: Expr
    covariance: str
    sizes: np.ndarray
    errors: np.ndarray
    okamoto: np.ndarray
    deev_raudys: np.ndarray

    @property
    def bayes_error(self) -> Expr:
        """The limit of the curve."""
        return Phi(-self.distance / 2)

    def _blocks(self) -> list[Any]:
        columns = self.errors, self.okamoto, self.deev_raudys
        rows = [
            [str(n), *(f"{value:.6g}" for value in values)]
            for n, *values in zip(self.sizes, *columns)
        ]
        table = Table(["n a class", "mean error", "Okamoto", "Deev-Raudys"], rows)
        return [table, ["Bayes error = ", self.bayes_error, " ≈ ", self.bayes_error.evalf(6)]]

    def __repr__(self) -> str:
        return text_of(self._blocks())

    def _repr_html_(self) -> str:
        return html_of(self._blocks())


def learning_curve(
    dimension: Any, distance: Any, sizes: Iterable[Any] | None = None, covariance: str = "estimated"
) -> LearningCurve:
    """Return the mean error against the number of samples a class; ``sb.plot`` draws it.

    >>> learning_curve(5, 2, [10, 100])
    n a class  mean error  Okamoto   Deev-Raudys
    ---------  ----------  --------  -----------
    10         0.218302    0.215787  0.219289
    100        0.164158    0.164124  0.164705
    <BLANKLINE>
    Bayes error = Phi(-1) ≈ 0.158655
    """
    size, gap, least = _numeric(dimension, distance, covariance)
    if sizes is None:
        sizes = np.unique(np.geomspace(least, 50 * max(int(size), 4), 24).round())
    if not isinstance(sizes, Iterable) or isinstance(sizes, str):
        raise InvalidInput(f"give the sizes as a list of whole numbers, not {sizes!r}")
    counts = [read_count(n, "a size") for n, _ in zip(sizes, range(MAX_SIZES + 1))]
    if not 0 < len(counts) <= MAX_SIZES:
        raise InvalidInput(f"a learning curve takes from 1 to {MAX_SIZES:,} sizes; give that many")
    _numeric(size, gap, covariance, *counts)
    rules = [AndersonStatistic(size, n, n, gap, covariance) for n in counts]
    values = np.array(
        [[e.evalf(12) for e in (W.error(), W.okamoto(), W.deev_raudys())] for W in rules], float
    )
    return LearningCurve(int(size), gap, covariance, np.array(counts, int), *values.T)
