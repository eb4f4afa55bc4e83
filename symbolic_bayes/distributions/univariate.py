"""The type of every class on the line."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING

from .._exact.quantities import ONE, Value
from .._numerics.caching import cached_property
from .._roots.terms import Term, X
from .distribution import Distribution
from .tails import mass_of

if TYPE_CHECKING:
    from .._arrays.compiler import ArrayFunction
    from .samplers import Doubles, Sampler


class Univariate(Distribution):
    """A density on the line, or a mass function on the integers."""

    @property
    def dimension(self) -> int:
        return 1

    @property
    def discrete(self) -> bool:
        return False

    @property
    def discrete_axes(self) -> tuple[int, ...]:
        return (0,) if self.discrete else ()

    @abstractmethod
    def _terms(self) -> list[Term]: ...

    @cached_property
    def terms(self) -> list[Term]:
        """The density as weighted kernels. A discrete kernel covers low <= x < high."""
        return self._terms()

    def weighted(self, weight: Value) -> list[Term]:
        """Return the terms of weight*density."""
        return [Term(weight if own is ONE else weight * own, kernel) for own, kernel in self.terms]

    def mass_between(self, low: Value, high: Value) -> Value:
        """Return P(low <= X < high) for exact ends in order, which for a count are whole."""
        return mass_of(self.terms, low, high)

    def mass(self, low: Value, high: Value) -> Value:
        """Return P(low <= X < high)."""
        return self.mass_between(low, high)

    def typical_value(self) -> float:
        """Return roughly where the class lies, if that is cheap to say."""
        return 0.0

    @cached_property
    def _array_density(self) -> ArrayFunction:
        from .._arrays.compiler import ArrayFunction

        return ArrayFunction(self.density(X), [X])

    def log_densities(self, columns: Doubles) -> Doubles:
        import numpy as np

        from .._numerics.arithmetic import DOUBLES

        (row,) = columns
        logs = self._array_density.log([row], DOUBLES)
        return np.where(np.isnan(logs) | (self.discrete & (row != np.round(row))), -np.inf, logs)

    @cached_property
    def sampler(self) -> Sampler:
        from .samplers import Table

        return Table(self)
