"""How well a number is known."""

from collections.abc import Iterable
from enum import StrEnum


class Status(StrEnum):
    """The standing of a number. Each member equals its own text, and they run from best to worst.

    ``PROVED`` digits are enclosed in ball arithmetic. ``CONVERGED`` ones stopped changing as a
    numerical method was refined. An ``ESTIMATED`` value is simulated, and has a standard error.
    """

    PROVED = "proved"
    CONVERGED = "converged"
    ESTIMATED = "estimated"

    def __repr__(self) -> str:
        return repr(self.value)


def weakest(statuses: Iterable[Status]) -> Status:
    """Return the standing of a result that rests on several numbers."""
    return max(statuses, key=list(Status).index, default=Status.PROVED)
