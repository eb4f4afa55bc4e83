"""A weighted sum of classes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Self

import sympy
from sympy import Expr, Symbol

from .._exact.forms import substitute
from .._exact.quantities import ONE, Value, from_expr, sign, to_expr, total
from .._inputs.probabilities import read_probabilities
from .._inputs.types import Named, VectorLike
from .._numerics.caching import cached_property
from .._roots.terms import Term
from .distribution import Axes, Bump, Constraint, Distribution, register
from .parametric.keywords import with_synonyms
from .univariate import Univariate

if TYPE_CHECKING:
    from numpy.random import Generator

    from .._numerics.doubles import Doubles
    from .sampling.samplers import LogDensity, Sampler

MAX_COMPONENTS = 100_000


@register
class Mixture(Distribution):
    """A weighted sum of classes of one dimension: a draw picks a component by its weight.

    A mixture of classes on the line is also a ``Univariate``.

    Parameters
    ----------
    components : list or mapping
        Classes in any form that a Problem takes.
    weights : list, mapping or Series, optional
        They add up to 1, and are equal by default. Names are matched with the keys of the
        components, which for a list are 0, 1, 2, ...

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> law = sb.Mixture([sb.Uniform(0, 1), "Uniform(0, 4)"], [0.25, 0.75])
    >>> law.cdf(1)
    7/16
    """

    components: tuple[Distribution, ...]
    weights: tuple[Expr, ...]

    @with_synonyms(p="weights", probs="weights")
    def __new__(
        cls, components: Sequence[object] | Named[object], weights: VectorLike | None = None
    ) -> Mixture:
        from .reading import read_components

        names, parts = read_components(components, "Mixture", MAX_COMPONENTS)
        return _form_for(parts)._with(parts, _read_weights(weights, names or range(len(parts))))

    def __repr__(self) -> str:
        if len(self.components) > 8:
            return f"Mixture({len(self.components)} components)"
        return f"Mixture({list(self.components)}, {list(self.weights)})"

    @property
    def _key(self) -> Hashable:
        return self.weights, self.components

    def __hash__(self) -> int:
        return hash(self.components[0])  # there may be very many

    def of(self, components: Sequence[Distribution]) -> Mixture:
        """Return a mixture with the same weights and other components.

        Parameters
        ----------
        components : sequence of Distribution
        """
        return _form_for(components)._with(components, self.weights)

    @classmethod
    def _with(cls, components: Iterable[Distribution], weights: Iterable[Expr]) -> Self:
        law = object.__new__(cls)
        law.components, law.weights = tuple(components), tuple(weights)
        return law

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

    def substituted(self, values: Mapping[Symbol, Expr]) -> Self:
        parts = [part.substituted(values) for part in self.components]
        given = [substitute(weight, values) for weight in self.weights]
        return self._with(parts, _read_weights(given, range(len(parts))))

    def constraints(self) -> list[Constraint]:
        inner = [constraint for part in self.components for constraint in part.constraints()]
        return inner + [Constraint(weight, False) for weight in self.weights if weight.free_symbols]

    @cached_property
    def _aligned(self) -> tuple[Distribution, ...]:
        """The components, with coordinates that have names in one order."""
        orders = {part.coordinate_names or () for part in self.components}
        if sum(len(order) > 1 for order in orders) > 1 and isinstance(self._checked, Mixture):
            return self._checked.components
        return self.components

    def density(self, *point: Expr) -> Expr:
        parts = zip(self.weights, self._aligned)
        return sympy.Add(*(weight * part.density(*point) for weight, part in parts))

    @cached_property
    def _weight_array(self) -> Doubles:
        import numpy as np

        return np.array(self.weights, float)

    def log_densities(self, columns: Doubles) -> Doubles:
        import numpy as np

        from .._numerics.arithmetic import log_sum

        log_weights = np.log(self._weight_array[self._weight_array > 0])
        return log_sum(self._component_logs(columns) + log_weights[:, None])

    @cached_property
    def _component_logs(self) -> Callable[[Doubles], Doubles]:
        parts = [part for part, weight in zip(self.components, self._weight_array) if weight]
        return parts[0]._all_at_once(parts)

    @cached_property
    def sampler(self) -> Sampler:
        """Turns a d by n array of uniform numbers into n weighted points."""
        from .sampling.samplers import Choice

        return Choice(self._weight_array, [part.sampler for part in self.components])

    @property
    def bumps(self) -> list[Bump]:
        return [bump for part in self.components for bump in part.bumps]

    @property
    def coordinate_names(self) -> tuple[Hashable, ...] | None:
        names = (part.coordinate_names for part in (*self._aligned, *self.components))
        return next(filter(None, names), None)

    @property
    def support(self) -> sympy.Set:
        parts = zip(self.weights, self._aligned)
        return sympy.Union(*(part.support for weight, part in parts if weight != 0))

    def shifted(self, origin: Sequence[Value]) -> Self:
        return self._with([part.shifted(origin) for part in self.components], self.weights)

    def marginal(self, axes: Axes) -> Mixture:
        chosen = self._read_axes(axes) if self.coordinate_names else axes
        return self.of([part.marginal(chosen) for part in self._aligned])

    @cached_property
    def _checked(self) -> Distribution:
        return self._bound_alone()

    def _accurate_logs(self, columns: Doubles) -> Doubles:
        import numpy as np

        parts = zip(self._weight_array, self.components)
        logs = [part._accurate_logs(columns) + np.log(weight) for weight, part in parts if weight]
        return np.logaddexp.reduce(logs)

    def _draw(self, count: int, rng: Generator) -> Doubles:
        import numpy as np

        counts = rng.multinomial(count, self._weight_array)
        parts = [part._draw(own, rng) for part, own in zip(self.components, counts) if own]
        return rng.permutation(np.hstack([np.empty((self.dimension, 0)), *parts]), axis=1)


class UnivariateMixture(Mixture, Univariate):
    """A mixture whose components are all on the line."""

    components: tuple[Univariate, ...]

    def _parts(self) -> list[tuple[Value, Univariate]]:
        parts = zip(map(from_expr, self.weights), self.components)
        return [(weight, part) for weight, part in parts if sign(weight)]

    def _terms(self) -> list[Term]:
        return [term for weight, part in self._parts() for term in part.weighted(weight)]

    def mass_between(self, low: Value, high: Value) -> Value:
        return total([weight * part.mass_between(low, high) for weight, part in self._parts()])

    @property
    def _cover(self) -> LogDensity | None:
        import numpy as np

        if not any(part._cover for part in self.components):
            return None
        parts = [
            (np.log(weight), part._cover or part.log_densities)
            for weight, part in zip(self._weight_array, self.components)
            if weight
        ]
        return lambda columns: np.logaddexp.reduce([log + cover(columns) for log, cover in parts])

    def _moved(self, scale: Expr, shift: Expr) -> Univariate:
        return self._with([part._moved(scale, shift) for part in self.components], self.weights)


def _read_weights(given: object, names: Sequence[Hashable]) -> list[Expr]:
    return [to_expr(value) for value in read_probabilities(given, names, "weights of Mixture")]


def _form_for(components: Sequence[Distribution]) -> type[Mixture]:
    is_on_line = all(isinstance(part, Univariate) for part in components)
    return UnivariateMixture if is_on_line else Mixture


def leaves(law: Distribution) -> Iterator[Distribution]:
    """Yield what is left of a class when all mixtures are taken apart."""
    if isinstance(law, Mixture):
        for component in law.components:
            yield from leaves(component)
    else:
        yield law


def weighted_leaves(law: Distribution, weight: Value = ONE) -> Iterator[tuple[Value, Distribution]]:
    """Yield each of the ``leaves`` that has a share in a class, with ``weight`` times that."""
    if isinstance(law, Mixture):
        for share, component in zip(law.weights, law.components):
            if share != 0:
                yield from weighted_leaves(component, weight * from_expr(share))
    else:
        yield weight, law


def map_leaves(law: Distribution, change: Callable[[Distribution], Distribution]) -> Distribution:
    """Return a class with each of its ``leaves`` changed."""
    if isinstance(law, Mixture):
        return law.of([map_leaves(component, change) for component in law.components])
    return change(law)
