"""A weighted sum of classes."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

import sympy
from sympy import Expr, Symbol

from .._exact.forms import substitute
from .._exact.quantities import Value, from_expr, sign, to_expr, total
from .._inputs.probabilities import read_probabilities
from .._numerics.caching import cached_property
from .._roots.terms import Term
from ..errors import InvalidInput
from .distribution import Bump, Constraint
from .univariate import Univariate

if TYPE_CHECKING:
    from .samplers import Doubles, Sampler

MAX_COMPONENTS = 100_000


class Mixture(Univariate):
    """Draws from each component with its weight; equal weights by default. Any class can be a component.

    >>> import symbolic_bayes as sb
    >>> sb.Mixture([sb.Normal(-2, 1), sb.Normal(2, 1)], [0.25, 0.75])
    Mixture([Normal(mean=-2, sd=1), Normal(mean=2, sd=1)], [1/4, 3/4])
    """

    def __init__(self, components: Sequence[Any], weights: Any = None) -> None:
        from .reading import read_class

        if not isinstance(components, list | tuple) or not 0 < len(components) <= MAX_COMPONENTS:
            raise InvalidInput(
                f"Mixture takes a list of 1 to {MAX_COMPONENTS} components, then their weights"
            )
        self.components = tuple(map(read_class, components))
        self.weights = tuple(
            map(to_expr, read_probabilities(weights, range(len(components)), "weights of Mixture"))
        )

    def __repr__(self) -> str:
        if len(self.components) > 8:
            return f"Mixture({len(self.components)} components)"
        return f"Mixture({list(self.components)}, {list(self.weights)})"

    def of(self, components: Sequence[Any]) -> Mixture:
        """Return a mixture with the same weights and other components."""
        other = copy.copy(self)  # which leaves out what is cached
        other.components = tuple(components)
        return other

    @property
    def dimension(self) -> int:
        return self.components[0].dimension

    @property
    def discrete(self) -> bool:
        return self.components[0].discrete

    @property
    def discrete_axes(self) -> tuple[int, ...]:
        return self.components[0].discrete_axes

    @property
    def free_symbols(self) -> set[Symbol]:
        return set().union(*(part.free_symbols for part in (*self.components, *self.weights)))

    def substituted(self, values: Mapping[Symbol, Expr]) -> Mixture:
        return Mixture(
            [c.substituted(values) for c in self.components],
            [substitute(w, values) for w in self.weights],
        )

    def constraints(self) -> list[Constraint]:
        inner = (
            constraint for component in self.components for constraint in component.constraints()
        )
        return [
            *inner,
            *(Constraint(weight, False) for weight in self.weights if weight.free_symbols),
        ]

    def density(self, *point: Expr) -> Expr:
        return sympy.Add(
            *(weight * part.density(*point) for weight, part in zip(self.weights, self.components))
        )

    def _parts(self) -> list[tuple[Value, Univariate]]:
        return [
            (share, cast(Univariate, part))
            for share, part in zip(map(from_expr, self.weights), self.components)
            if sign(share)
        ]

    def _terms(self) -> list[Term]:
        return [term for share, part in self._parts() for term in part.weighted(share)]

    def mass_between(self, low: Value, high: Value) -> Value:
        return total([share * part.mass_between(low, high) for share, part in self._parts()])

    @cached_property
    def _weight_array(self) -> Doubles:
        import numpy as np

        return np.array(self.weights, float)

    def log_densities(self, columns: Doubles) -> Doubles:
        import numpy as np

        from .._numerics.arithmetic import log_sum

        parts = zip(self._weight_array, self.components)
        logs = [part.log_densities(columns) + np.log(weight) for weight, part in parts if weight]
        return log_sum(np.stack(logs))

    @cached_property
    def sampler(self) -> Sampler:
        from .samplers import Choice

        return Choice(self._weight_array, [part.sampler for part in self.components])

    @property
    def bumps(self) -> list[Bump]:
        return [bump for part in self.components for bump in part.bumps]
