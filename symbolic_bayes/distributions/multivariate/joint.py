"""Classes in several dimensions that are not normal: products and mixtures.

Beside its formula, each gives what the numerical methods need: ``log_densities`` in doubles, a ``sampler``,
and in the plane its ``bumps``, which say where the mass lies.
"""

import itertools
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import sympy
from sympy import Expr, S, Symbol

from ..._arrays.compiler import ArrayFunction
from ..._exact.computed import fingerprint
from ..._exact.forms import piecewise, split_logarithm
from ..._exact.printing import latex
from ..._numerics.arithmetic import DOUBLES, log_sum
from ..._numerics.caching import cached_property
from ..._roots.terms import X
from ...errors import InvalidInput
from ..density import Density
from ..mixtures import Mixture
from .samplers import Choice, Product, Table

MAX_COORDINATES = 10_000


class Joint:
    """What products, mixtures and formulas have in common."""

    dimension: int
    normalising_constant: Expr  # of the formula that the class was read from, if any
    is_singular = False
    discrete_axes: tuple[int, ...] = ()  # the coordinates that are discrete

    def density(self, *point: Expr) -> Expr:
        raise NotImplementedError

    def log_density(self, *point: Expr) -> Expr:
        """Return the log of the density; -oo off the support."""
        return split_logarithm(self.density(*point))

    @property
    def fingerprint(self) -> str:
        """A short text that stands for the density."""
        return fingerprint(str(self.density(*sympy.symbols(f"x:{self.dimension}"))))

    def __getstate__(self) -> dict[str, Any]:
        kind = type(self)
        return {
            k: v
            for k, v in vars(self).items()
            if not isinstance(getattr(kind, k, None), cached_property)
        }

    def _repr_latex_(self) -> str | None:
        is_read = all(hasattr(part, "density") for part in getattr(self, "components", ()))
        if self.dimension > 3 or not is_read:
            return None
        return f"$\\displaystyle {latex(self.density(*sympy.symbols('x y z')[: self.dimension]))}$"


def on_support(density: Expr, outside: Expr = S.Zero) -> tuple[Expr, Any]:
    """Split a density that is one formula on one set into the two; any other comes back whole."""
    if density.is_Piecewise and len(density.args) == 2 and density.args[1].args == (outside, True):
        return density.args[0].args
    return density, S.true


def restricted(formula: Expr, support: Any) -> Expr:
    """Join the two again."""
    return formula if support is S.true else piecewise([(formula, support), (S.Zero, S.true)])


class Independent(Joint):
    """Independent coordinates, one for each component. Any one-dimensional class can be a component.

    >>> import symbolic_bayes as sb
    >>> law = sb.Independent([sb.Exponential(2), sb.Uniform(0, 1)])
    >>> law.density(*sympy.symbols("x y"))
    Piecewise((2*exp(-2*x), (x >= 0) & (y >= 0) & (y <= 1)), (0, True))
    """

    def __init__(self, components: Sequence[Any]) -> None:
        if not isinstance(components, list | tuple) or not 0 < len(components) <= MAX_COORDINATES:
            raise InvalidInput(
                f"Independent takes a list of 1 to {MAX_COORDINATES} classes, one a coordinate"
            )
        self.components = tuple(components)  # as given; a Problem reads them along with its classes
        self.dimension = len(components)
        for part in components:
            if not isinstance(part, Mixture | Density) and getattr(part, "dimension", 1) != 1:
                raise InvalidInput(
                    f"each component of Independent is one coordinate, but {part} has several"
                )

    def __repr__(self) -> str:
        shown = list(self.components) if self.dimension <= 8 else f"{self.dimension} components"
        return f"Independent({shown})"

    def of(self, components: Sequence[Any]) -> "Independent":
        """Return the product of other components."""
        return Independent(components)

    @property
    def discrete_axes(self) -> tuple[int, ...]:  # type: ignore[override]
        return tuple(k for k, part in enumerate(self.components) if part.discrete)

    @property
    def free_symbols(self) -> set[Symbol]:
        return set().union(*(part.free_symbols for part in self.components))

    def subs(self, values: Mapping[Symbol, Expr]) -> "Independent":
        """Return the class with values put in for symbols."""
        return Independent([part.subs(values) for part in self.components])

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

    @cached_property
    def _logs(self) -> list[Any]:
        return list(map(cache(_log_function), self.components))

    def log_densities(self, columns: np.ndarray) -> np.ndarray:
        """Return the log density, in doubles, at each column of a d by n array."""
        return sum(logs(row) for logs, row in zip(self._logs, columns))  # type: ignore[return-value]

    @cached_property
    def sampler(self) -> Product:
        return Product(list(map(cache(_line_sampler), self.components)))

    @property
    def bumps(self) -> list[tuple[float, ...]]:
        across, up = (_line_bumps(part) for part in self.sampler.parts)
        pairs = zip(itertools.cycle(across), itertools.cycle(up), range(max(len(across), len(up))))
        return [
            (centre, width, height, 0.0, depth) for (centre, width), (height, depth), _ in pairs
        ]


def _log_function(law: Any) -> Any:
    return partial(_line_log, ArrayFunction(law.density(X), [X]), law.discrete)


def _line_log(function: ArrayFunction, discrete: bool, row: np.ndarray) -> np.ndarray:
    logs = function.log([row], DOUBLES)
    return np.where(np.isnan(logs) | (discrete & (row != np.round(row))), -np.inf, logs)


def _line_sampler(law: Any) -> Any:
    if isinstance(law, Mixture):
        return Choice(
            np.array(law.weights, float), [_line_sampler(part) for part in law.components]
        )
    return Table(law, _log_function(law))


def _line_bumps(sampler: Any) -> list[tuple[float, float]]:
    if isinstance(sampler, Table):
        return [sampler.bump]
    return [bump for part in sampler.parts for bump in _line_bumps(part)]


class JointMixture(Joint, Mixture):  # type: ignore[misc]
    """A ``Mixture`` of classes in several dimensions, once read."""

    dimension = Mixture.dimension
    density = Mixture.density

    @property
    def discrete_axes(self) -> tuple[int, ...]:  # type: ignore[override]
        return self.components[0].discrete_axes

    def subs(self, values: Mapping[Symbol, Expr]) -> "JointMixture":
        plain = super().subs(values)
        return JointMixture(plain.components, plain.weights)

    @cached_property
    def _shares(self) -> np.ndarray:
        return np.array(self.weights, float)

    def log_densities(self, columns: np.ndarray) -> np.ndarray:
        """Return the log density, in doubles, at each column of a d by n array."""
        parts = zip(self._shares, self.components)
        return log_sum(
            np.stack([part.log_densities(columns) + np.log(q) for q, part in parts if q])
        )

    @cached_property
    def sampler(self) -> Choice:
        return Choice(self._shares, [part.sampler for part in self.components])

    @property
    def bumps(self) -> list[tuple[float, ...]]:
        return [bump for part in self.components for bump in part.bumps]
