"""A product of classes on the line."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, cast

import sympy
from sympy import Expr, S, Symbol

from .._exact.forms import piecewise
from .._numerics.caching import cached_property
from ..errors import InvalidInput
from .density import Density
from .distribution import Bump, Constraint, Distribution, on_support, restricted
from .mixtures import Mixture
from .univariate import Univariate

if TYPE_CHECKING:
    from .samplers import Doubles, Sampler

MAX_COORDINATES = 10_000


class Independent(Distribution):
    """Independent coordinates, one for each component. Any one-dimensional class can be a component.

    >>> import symbolic_bayes as sb
    >>> law = sb.Independent([sb.Exponential(2), sb.Uniform(0, 1)])
    >>> law.density(*sympy.symbols("x y"))
    Piecewise((2*exp(-2*x), (x >= 0) & (y >= 0) & (y <= 1)), (0, True))
    """

    def __init__(self, components: Sequence[object]) -> None:
        from .reading import read_class

        if not isinstance(components, list | tuple) or not 0 < len(components) <= MAX_COORDINATES:
            raise InvalidInput(
                f"Independent takes a list of 1 to {MAX_COORDINATES} classes, one a coordinate"
            )
        parts = [read_class(component) for component in components]
        for part in parts:
            # Which symbols of a formula are variables is not settled yet.
            if not isinstance(part, Mixture | Density) and part.dimension != 1:
                raise InvalidInput(
                    f"each component of Independent is one coordinate, but {part} has several"
                )
        self.components = cast(tuple[Univariate, ...], tuple(parts))

    @property
    def dimension(self) -> int:
        return len(self.components)

    def __repr__(self) -> str:
        shown = list(self.components) if self.dimension <= 8 else f"{self.dimension} components"
        return f"Independent({shown})"

    def of(self, components: Sequence[object]) -> Independent:
        """Return the product of other components."""
        return Independent(components)

    @property
    def discrete_axes(self) -> tuple[int, ...]:
        return tuple(k for k, part in enumerate(self.components) if part.discrete)

    @property
    def free_symbols(self) -> set[Symbol]:
        return set().union(*(part.free_symbols for part in self.components))

    def substituted(self, values: Mapping[Symbol, Expr]) -> Independent:
        """Return the class with values put in for symbols."""
        return Independent([part.substituted(values) for part in self.components])

    def density(self, *point: Expr) -> Expr:
        """Return the product of the components' densities."""
        if any(S(point[k]).is_integer is False for k in self.discrete_axes):
            return S.Zero
        formulas, supports = zip(
            *(on_support(part.density(x)) for part, x in zip(self.components, point))
        )
        return restricted(sympy.Mul(*formulas), sympy.And(*supports))

    def log_density(self, *point: Expr) -> Expr:
        """Return the sum of the components' log densities."""
        if self.density(*point) == 0:
            return S.NegativeInfinity
        logs = (part.log_density(x) for part, x in zip(self.components, point))
        formulas, supports = zip(*(on_support(log, S.NegativeInfinity) for log in logs))
        total, support = sympy.Add(*formulas), sympy.And(*supports)
        return (
            total
            if support is S.true
            else piecewise([(total, support), (S.NegativeInfinity, S.true)])
        )

    def constraints(self) -> list[Constraint]:
        return [constraint for part in self.components for constraint in part.constraints()]

    @cached_property
    def _distinct(self) -> list[Univariate]:
        """The components, with equal ones as one object, which is then compiled once."""
        first: dict[Univariate, Univariate] = {}
        return [first.setdefault(part, part) for part in self.components]

    def log_densities(self, columns: Doubles) -> Doubles:
        first, *others = (
            part.log_densities(row[None]) for part, row in zip(self._distinct, columns)
        )
        return sum(others, first)

    @cached_property
    def sampler(self) -> Sampler:
        from .samplers import Product

        return Product([part.sampler for part in self._distinct])

    @property
    def bumps(self) -> list[Bump]:
        from .samplers import line_bumps

        across, up = (line_bumps(part.sampler) for part in self._distinct)
        pairs = zip(itertools.cycle(across), itertools.cycle(up))
        return [
            Bump(x, x_scale, y, 0.0, y_scale)
            for (x, x_scale), (y, y_scale) in itertools.islice(pairs, max(len(across), len(up)))
        ]
