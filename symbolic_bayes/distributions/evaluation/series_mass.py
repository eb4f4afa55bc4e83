"""A mass that is written as an integral, but evaluated by a series of its family."""

from collections.abc import Callable, Sequence
from typing import Self

from sympy import Expr

from ..._exact.constants import NumericIntegral
from ..._numerics import arb, enclose, precision
from ..._numerics.status import Status

Series = Callable[..., arb | None]  # of the two ends and the parameters; None if it would be long
STATUS_BITS = 64  # enough to learn whether the series applies


class SeriesMass(NumericIntegral):
    """The integral of a density, with a ``series`` that encloses it, given these ``parameters``."""

    __slots__ = ("series", "parameters")
    is_costly = False
    series: Series | None
    parameters: Sequence[Expr]

    def __new__(
        cls, *parts: Expr, series: Series | None = None, parameters: Sequence[Expr] = ()
    ) -> Self:
        self = super().__new__(cls, *parts)
        self.series, self.parameters = series, parameters
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[object, ...], dict[str, object]]:
        return self.parts, {"series": self.series, "parameters": self.parameters}

    def __getstate__(self) -> None:
        return None

    @property
    def status(self) -> Status:
        with precision(STATUS_BITS):
            return super().status if self._by_series() is None else Status.PROVED

    def _by_series(self) -> arb | None:
        _, _, low, *_, high = self.parts
        return self.series(*map(enclose, (low, high, *self.parameters))) if self.series else None

    def _ball(self) -> arb:
        found = self._by_series()
        return super()._ball() if found is None else found
