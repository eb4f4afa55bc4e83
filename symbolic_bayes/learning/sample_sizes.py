"""What learning from samples costs, and how many samples are enough."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np
from sympy import Expr

from .._documents import Block, Printable, Table
from .._exact.special import Phi
from .._inputs.numbers import exact
from .._inputs.types import NumberLike, VectorLike
from .._numerics.progress import Progress, progress
from .._numerics.roots import first_whole, widen
from ..errors import InvalidInput, Undecided
from .anderson import AndersonStatistic
from .arguments import MAX_COUNT, read_count, read_distance, require_numbers

MAX_SIZES = 10_000
CURVE_DIGITS = 12  # about the most that can be had in doubles
COMPARISON_DIGITS = 11, 25, 50  # the first can be had in doubles, and nearly always decides


def expected_error(
    dimension: NumberLike,
    n1: NumberLike,
    n2: NumberLike,
    distance: NumberLike,
    covariance: str = "estimated",
    priors: VectorLike | None = None,
    threshold: NumberLike = 0,
) -> Expr:
    """Return the exact error of the linear plug-in rule, averaged over the training samples.

    The rule chooses the first class where W = (x - (m1 + m2)/2)' inv(S) (m1 - m2) is at least the
    threshold. Any number may be a symbol.

    Parameters
    ----------
    dimension : int
        The number of columns.
    n1, n2 : int
        The number of samples of each class.
    distance : number
        The Mahalanobis distance between the two normal classes, which share a covariance.
    covariance : {"estimated", "known"}, default "estimated"
        Whether the rule uses the pooled covariance or the true one.
    priors : list of two numbers, optional
        Equal by default. ``[1, 0]`` gives the error of the first class alone.
    threshold : number, default 0
        The rule of ``fit`` has log(p2/p1).

    Returns
    -------
    Expr
        A closed form where there is one, and otherwise a number for ``sympy.N``.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.learning.expected_error(5, 10, 10, 2).n(20)
    0.21830174402899145788
    >>> sb.learning.expected_error(1, 2, 2, "d")
    Phi(-d)*Phi(sqrt(5)*d/5) + Phi(d)*Phi(-sqrt(5)*d/5)
    """
    return AndersonStatistic(dimension, n1, n2, distance, covariance).error(priors, threshold)


def _read_setting(dimension: object, distance: object, covariance: str) -> tuple[Expr, Expr, int]:
    """Return the dimension, the distance, and the least size of a class that gives a rule."""
    size, gap = read_count(dimension, "dimension"), read_distance(distance)
    require_numbers(size, gap)
    return size, gap, 1 if covariance == "known" else (int(size) + 3) // 2


def sample_size(
    dimension: NumberLike, distance: NumberLike, excess: NumberLike, covariance: str = "estimated"
) -> int:
    """Return the fewest samples a class that bring the mean error close to the Bayes error.

    Parameters
    ----------
    dimension : int
        The number of columns.
    distance : number
        The Mahalanobis distance between the two normal classes, which share a covariance.
    excess : number
        How far the mean error of the linear plug-in rule, at equal priors, may exceed the Bayes
        error. It is a difference of probabilities.
    covariance : {"estimated", "known"}, default "estimated"
        Whether the rule uses the pooled covariance or the true one.

    Returns
    -------
    int
        The number of samples of each class.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.learning.sample_size(5, 2, 0.01)
    56
    """
    allowed = exact(excess, "the excess")
    size, gap, least = _read_setting(dimension, distance, covariance)
    require_numbers(allowed)
    if not 0 < allowed < 1:
        raise InvalidInput(f"the excess must be between 0 and 1, not {excess}; write 1% as 0.01")
    target = Phi(-gap / 2) + allowed
    bar = Progress("sample sizes")

    @cache
    def is_enough(n: int) -> bool:
        bar.advance()
        error = expected_error(size, n, n, gap, covariance)
        for digits in COMPARISON_DIGITS:
            ours, theirs = error.evalf(digits), target.evalf(digits)
            if abs(ours - theirs) > theirs / 10 ** (digits - 1):
                return bool(ours < theirs)
        raise Undecided(
            f"the mean error at n = {n} cannot be told from the target; change the excess a little"
        )

    with bar:
        bracket = widen(lambda n: n >= MAX_COUNT or is_enough(n), least - 1, 1, growth=4)
        assert bracket is not None  # the strides soon pass MAX_COUNT
        low, high = bracket[0], min(bracket[1], MAX_COUNT)
        if not is_enough(high):
            raise InvalidInput(
                f"more than {MAX_COUNT:,} samples would be needed; allow a larger excess"
            )
        return first_whole(is_enough, low, high)


@dataclass(frozen=True, eq=False, repr=False)
class LearningCurve(Printable):
    """The mean error of the linear plug-in rule against the number of samples, at equal priors.

    ``learning_curve`` returns one, and ``sb.plot`` draws it.

    Attributes
    ----------
    sizes : ndarray
        The numbers of samples a class.
    errors : ndarray
        The exact mean error at each.
    okamoto, deev_raudys : ndarray
        Its approximations for many samples, and for many dimensions too.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.learning.learning_curve(5, 2, [10, 100]).bayes_error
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

    def _blocks(self) -> list[Block]:
        columns = self.errors, self.okamoto, self.deev_raudys
        rows = [
            [str(n), *(f"{value:.6g}" for value in values)]
            for n, *values in zip(self.sizes, *columns)
        ]
        table = Table(["n a class", "mean error", "Okamoto", "Deev-Raudys"], rows)
        return [table, ["Bayes error = ", self.bayes_error, " ≈ ", self.bayes_error.evalf(6)]]


def learning_curve(
    dimension: NumberLike,
    distance: NumberLike,
    sizes: Iterable[NumberLike] | None = None,
    covariance: str = "estimated",
) -> LearningCurve:
    """Return the mean error of the linear plug-in rule against the number of samples a class.

    Parameters
    ----------
    dimension : int
        The number of columns.
    distance : number
        The Mahalanobis distance between the two normal classes, which share a covariance.
    sizes : list of int, optional
        The numbers of samples a class. By default they run from the fewest that give a rule to
        50 times the dimension.
    covariance : {"estimated", "known"}, default "estimated"
        Whether the rule uses the pooled covariance or the true one.

    Returns
    -------
    LearningCurve
        The exact errors beside two approximations. ``sb.plot`` draws it.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.learning.learning_curve(5, 2, [10, 100])
    n a class  mean error  Okamoto   Deev-Raudys
    ---------  ----------  --------  -----------
    10         0.218302    0.215787  0.219289
    100        0.164158    0.164124  0.164705
    <BLANKLINE>
    Bayes error = Phi(-1) ≈ 0.158655
    """
    size, gap, least = _read_setting(dimension, distance, covariance)
    if gap == 0:
        raise InvalidInput("a learning curve needs a distance above 0; at 0 every error is 1/2")
    if sizes is None:
        sizes = np.unique(np.geomspace(least, 50 * max(int(size), 4), 24).round())
    if not isinstance(sizes, Iterable) or isinstance(sizes, str):
        raise InvalidInput(f"give the sizes as a list of whole numbers, not {sizes!r}")
    counts = [read_count(n, "a size") for n in islice(sizes, MAX_SIZES + 1)]
    if not 0 < len(counts) <= MAX_SIZES:
        raise InvalidInput(f"a learning curve takes from 1 to {MAX_SIZES:,} sizes; give that many")
    require_numbers(*counts)
    rows = []
    for n in progress(counts, "sample sizes"):
        W = AndersonStatistic(size, n, n, gap, covariance)
        rows.append(
            [error.evalf(CURVE_DIGITS) for error in (W.error(), W.okamoto(), W.deev_raudys())]
        )
    columns = np.array(rows, float).T
    return LearningCurve(int(size), gap, covariance, np.array(counts, int), *columns)
