"""The members of a solution that are worked out once, with exact values."""

from typing import Self, TypeVar, overload

from .._exact.quantities import BASE_BITS
from .._numerics import precision
from .._numerics.caching import cached_property

Result = TypeVar("Result")


class at_base_precision(cached_property[Result]):
    """A cached property that runs at the base precision, whatever the caller's is."""

    @overload
    def __get__(self, instance: None, owner: type | None = None) -> Self: ...

    @overload
    def __get__(self, instance: object, owner: type | None = None) -> Result: ...

    def __get__(self, instance: object, owner: type | None = None) -> Self | Result:
        with precision(BASE_BITS):
            return super().__get__(instance, owner)
