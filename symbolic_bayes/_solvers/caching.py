"""The members of a solution that are worked out once, with exact values."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar, cast

from .._exact.quantities import BASE_BITS
from .._numerics import precision
from .._numerics.caching import cached_property

Owner = TypeVar("Owner")
Result = TypeVar("Result")


def at_base_precision(method: Callable[[Owner], Result]) -> Result:
    """Make a method a cached property that runs at the base precision, whatever the caller's is.

    It is typed as what it gives, since mypy matches no descriptor of ours to ``Solution``.
    """

    @wraps(method)
    def run(owner: Owner) -> Result:
        with precision(BASE_BITS):
            return method(owner)

    return cast(Result, cached_property(run))
