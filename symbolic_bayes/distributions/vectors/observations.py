"""A few independent observations of a class in space, with their coordinates listed in a row."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import sympy
from sympy import Expr, Symbol

from ..._exact.computed import fingerprint
from ..._numerics.caching import cached_property
from ..distribution import Axes, Constraint, Distribution, on_support, restricted

if TYPE_CHECKING:
    from numpy.random import Generator

    from ..._numerics.doubles import Doubles
    from ..sampling.samplers import Draw, Sampler


class Observations(Distribution):
    """``count`` observations of the class ``single``: all of the first, then the second, ..."""

    def __init__(self, single: Distribution, count: int) -> None:
        self.single, self.count = single, count

    def __repr__(self) -> str:
        return f"{self.count} observations of {self.single}"

    @property
    def _key(self) -> tuple[Distribution, int]:
        return self.single, self.count

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.single.fingerprint, self.count)

    @property
    def dimension(self) -> int:
        return self.count * self.single.dimension

    @property
    def discrete_axes(self) -> tuple[int, ...]:
        own, width = self.single.discrete_axes, self.single.dimension
        return tuple(axis for axis in range(self.dimension) if axis % width in own)

    @property
    def free_symbols(self) -> set[Symbol]:
        return self.single.free_symbols

    def constraints(self) -> list[Constraint]:
        return self.single.constraints()

    def substituted(self, values: Mapping[Symbol, Expr]) -> Observations:
        return Observations(self.single.substituted(values), self.count)

    def marginal(self, axes: Axes) -> Distribution:
        chosen, width = self._read_axes(axes), self.single.dimension
        if len({axis // width for axis in chosen}) > 1:
            return super().marginal(chosen)
        return self.single.marginal([axis % width for axis in chosen])

    def density(self, *point: Expr) -> Expr:
        parts = (on_support(self.single.density(*own)) for own in split(point, self.count))
        formulas, supports = zip(*parts)
        return restricted(sympy.Mul(*formulas), sympy.And(*supports))

    def log_densities(self, columns: Doubles) -> Doubles:
        logs = self.single.log_densities(_side_by_side(columns, self.count))
        return logs.reshape(self.count, -1).sum(axis=0)

    def _accurate_logs(self, columns: Doubles) -> Doubles:
        logs = self.single._accurate_logs(_side_by_side(columns, self.count))
        return logs.reshape(self.count, -1).sum(axis=0)

    @cached_property
    def sampler(self) -> Sampler:
        return _Repeatedly(self.single.sampler, self.count)

    def _draw(self, count: int, rng: Generator) -> Doubles:
        return _stacked(self.single._draw(count * self.count, rng), self.count)


class _Repeatedly(NamedTuple):
    sampler: Sampler
    times: int

    def draw(self, uniforms: Doubles) -> Draw:
        import numpy as np

        points, weights = self.sampler.draw(_side_by_side(uniforms, self.times))
        each = np.broadcast_to(weights, points.shape[1]).reshape(self.times, -1)
        return _stacked(points, self.times), each.prod(axis=0)


def split(point: Sequence[Expr], count: int) -> Iterator[Sequence[Expr]]:
    """Yield the coordinates of each observation."""
    width = len(point) // count
    return (point[start : start + width] for start in range(0, len(point), width))


def _side_by_side(columns: Doubles, count: int) -> Doubles:
    """Give each observation a column of its own: the first of every point, then the second, ..."""
    import numpy as np

    return np.hstack(np.vsplit(columns, count))


def _stacked(columns: Doubles, count: int) -> Doubles:
    """Undo ``_side_by_side``."""
    import numpy as np

    return np.vstack(np.hsplit(columns, count))
