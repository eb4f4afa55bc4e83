"""A simulated error with its standard error."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Self

from .._exact.code import DOUBLE_DIGITS
from ..errors import InvalidInput

if TYPE_CHECKING:
    from .._numerics.doubles import Doubles
    from .solution import Solution


class _ValueAndError(NamedTuple):
    value: float
    standard_error: float


class Estimate(_ValueAndError):
    """An error with its standard error. It unpacks as that pair.

    Parameters
    ----------
    value : float
        The estimate.
    standard_error : float
        Its standard error, which is 0 where the value is not simulated.
    find_confusion : callable, optional
        Returns the confusion matrix, and is called only if that is asked for. It must pickle.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> value, standard_error = sb.Problem([sb.Exponential(2), sb.Exponential(1)]).error_estimate()
    >>> value, standard_error
    (0.375, 0.0)
    """

    _find_confusion: "Callable[[], Doubles] | None"

    def __new__(
        cls,
        value: float,
        standard_error: float,
        find_confusion: "Callable[[], Doubles] | None" = None,
    ) -> Self:
        estimate = super().__new__(cls, value, standard_error)
        estimate._find_confusion = find_confusion
        return estimate

    @property
    def confusion(self) -> "Doubles":
        """P(decision | class) in doubles, with a row for each class."""
        if self._find_confusion is None:
            raise InvalidInput("this estimate has no confusion matrix; use Problem.error_estimate")
        return self._find_confusion()


def estimate_from_digits(solution: "Solution", digits: int | None = DOUBLE_DIGITS) -> Estimate:
    """Return an error that needs no simulation, as an estimate whose standard error is 0."""
    return Estimate(float(solution.error_value(digits)), 0.0, partial(_confusion_of, solution))


def _confusion_of(solution: "Solution") -> "Doubles":
    import numpy as np

    return np.array(solution.confusion.evalf(DOUBLE_DIGITS).tolist(), float)
