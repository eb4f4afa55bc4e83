"""A product of classes on the line."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING

import sympy
from sympy import Expr, S, Symbol

from .._exact.forms import piecewise
from .._exact.quantities import Value
from .._inputs.numbers import exact_coordinates
from .._inputs.types import Named
from .._numerics.caching import cached_property
from ..errors import InvalidInput
from .distribution import Axes, Bump, Constraint, Distribution, on_support, register, restricted
from .univariate import Univariate, on_the_line

if TYPE_CHECKING:
    from numpy.random import Generator

    from .._numerics.doubles import Doubles
    from .sampling.samplers import Sampler

MAX_COORDINATES = 10_000


@register
class Independent(Distribution):
    """Independent coordinates, one for each component. The density is the product of theirs.

    Parameters
    ----------
    components : list or mapping
        Classes on the line, continuous or discrete, in any form that a Problem takes. The keys
        of a mapping name the coordinates.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Independent([sb.Exponential(2), sb.Uniform(0, 1)]).pdf(["x", "y"])
    Piecewise((2*exp(-2*x), (x >= 0) & (y >= 0) & (y <= 1)), (0, True))
    """

    def __init__(self, components: Sequence[object] | Named[object]) -> None:
        from .reading import read_components

        self._names, parts = read_components(components, "Independent", MAX_COORDINATES)
        self.components = tuple(map(_coordinate, parts))

    @property
    def dimension(self) -> int:
        return len(self.components)

    def __repr__(self) -> str:
        shown = list(self.components) if self.dimension <= 8 else f"{self.dimension} components"
        return f"Independent({shown})"

    @property
    def _key(self) -> Hashable:
        return self.components, self._names

    def of(self, components: Sequence[object]) -> Independent:
        """Return the product of other components, under the same names.

        Parameters
        ----------
        components : sequence of Distribution
        """
        return Independent(dict(zip(self._names, components)) if self._names else components)

    @property
    def coordinate_names(self) -> tuple[Hashable, ...] | None:
        return self._names

    @property
    def support(self) -> sympy.Set:
        return sympy.ProductSet(*(part._checked.support for part in self.components))

    def shifted(self, origin: Sequence[Value]) -> Independent:
        return self.of([part.shifted([own]) for part, own in zip(self.components, origin)])

    def marginal(self, axes: Axes) -> Distribution:
        chosen = self._read_axes(axes)
        if len(chosen) == 1:
            return self.components[chosen[0]]
        if self._names:
            return Independent({self._names[axis]: self.components[axis] for axis in chosen})
        return Independent([self.components[axis] for axis in chosen])

    @property
    def discrete_axes(self) -> tuple[int, ...]:
        return tuple(k for k, part in enumerate(self.components) if part.discrete)

    @property
    def free_symbols(self) -> set[Symbol]:
        return set().union(*(part.free_symbols for part in self.components))

    def substituted(self, values: Mapping[Symbol, Expr]) -> Independent:
        return self.of([part.substituted(values) for part in self.components])

    def density(self, *point: Expr) -> Expr:
        point = exact_coordinates(point)
        if any(point[k].is_integer is False for k in self.discrete_axes):
            return S.Zero
        formulas, supports = zip(
            *(on_support(part.density(x)) for part, x in zip(self.components, point))
        )
        return restricted(sympy.Mul(*formulas), sympy.And(*supports))

    def log_density(self, *point: Expr) -> Expr:
        if self.density(*point) == 0:
            return S.NegativeInfinity
        logs = (part.log_density(x) for part, x in zip(self.components, point))
        formulas, supports = zip(*(on_support(log, S.NegativeInfinity) for log in logs))
        total, support = sympy.Add(*formulas), sympy.And(*supports)
        if support is S.true:
            return total
        return piecewise([(total, support), (S.NegativeInfinity, S.true)])

    def constraints(self) -> list[Constraint]:
        return [constraint for part in self.components for constraint in part.constraints()]

    @cached_property
    def _distinct(self) -> list[Univariate]:
        """The components, with equal ones as one object, which is then compiled once."""
        first: dict[Univariate, Univariate] = {}
        return [first.setdefault(part, part) for part in self.components]

    def log_densities(self, columns: Doubles) -> Doubles:
        from .sampling.samplers import axes_by_object

        sums = []
        for axes in axes_by_object(self._distinct):
            logs = self._distinct[axes[0]].log_densities(columns[axes].reshape(1, -1))
            sums.append(logs.reshape(len(axes), -1).sum(axis=0))
        return sum(sums[1:], sums[0])

    @cached_property
    def sampler(self) -> Sampler:
        """Turns a d by n array of uniform numbers into n weighted points."""
        from .sampling.samplers import Product

        return Product([part.sampler for part in self._distinct])

    @property
    def bumps(self) -> list[Bump]:
        from .sampling.samplers import line_bumps

        across, up = (line_bumps(part.sampler) for part in self._distinct)
        pairs = zip(itertools.cycle(across), itertools.cycle(up))
        return [
            Bump(x, x_scale, y, 0.0, y_scale)
            for (x, x_scale), (y, y_scale) in itertools.islice(pairs, max(len(across), len(up)))
        ]

    @cached_property
    def _checked(self) -> Distribution:
        return self._bound_alone()

    def _accurate_logs(self, columns: Doubles) -> Doubles:
        first, *others = (
            part._accurate_logs(row[None]) for part, row in zip(self._distinct, columns)
        )
        return sum(others, first)

    def _draw(self, count: int, rng: Generator) -> Doubles:
        import numpy as np

        return np.concatenate([part._draw(count, rng) for part in self._distinct])


def _coordinate(part: Distribution) -> Univariate:
    """Return a component as a class on the line. A formula is checked only in its problem."""
    if isinstance(part, Univariate):
        return part
    if part.dimension > 1:
        raise InvalidInput(
            f"each component of Independent is one coordinate, but {part} has several"
        )
    return on_the_line(part, "Independent")
