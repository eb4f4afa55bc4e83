"""The type of every class, in every dimension."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import sympy
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from .._exact.computed import fingerprint
from .._exact.forms import piecewise, split_logarithm
from .._exact.printing import latex
from .._inputs.probabilities import read_probabilities
from .._inputs.symbols import COORDINATES
from .._numerics.caching import cached_property
from .tails import mass_of  # noqa: F401

if TYPE_CHECKING:
    from .samplers import Doubles, Sampler


def shares(numbers, count, what, normalize=None):  # type: ignore[no-untyped-def]
    return read_probabilities(numbers, range(count), what, normalize)


class Constraint(NamedTuple):
    """An expression in the parameters that must be positive, or may also be 0."""

    expr: Expr
    allows_zero: bool


class Bump(NamedTuple):
    """Where a part of the mass lies in the plane: the spread of x, and that of y given x."""

    x: float
    x_scale: float
    y: float
    slope: float  # of the centre of y against x
    y_scale: float


class Distribution(ABC):
    """A probability distribution in any dimension. Immutable."""

    has_positive_factors = False  # whether each base in the density is positive on the support
    _divided_by: Expr = S.One

    @property
    @abstractmethod
    def dimension(self) -> int:
        """The number of coordinates."""

    @property
    def discrete_axes(self) -> tuple[int, ...]:
        """The coordinates that take only whole values."""
        return ()

    @property
    def discrete(self) -> bool:
        """Whether every coordinate takes only whole values."""
        return len(self.discrete_axes) == self.dimension

    @property
    def independent_axes(self) -> tuple[int, ...]:
        """The coordinates of which any others are affine functions: all, unless it is singular."""
        return tuple(range(self.dimension))

    @property
    def rank(self) -> int:
        """The dimension of the smallest affine subspace that holds all the mass."""
        return len(self.independent_axes)

    @property
    def is_singular(self) -> bool:
        """Whether all the mass lies in an affine subspace of lower dimension."""
        return self.rank < self.dimension

    def affine_support(self, *point: Expr) -> Boolean:
        """Return the equations of the subspace that holds the mass; true, unless it is singular."""
        return S.true

    @property
    @abstractmethod
    def free_symbols(self) -> set[Symbol]:
        """The symbols among the parameters."""

    def constraints(self) -> list[Constraint]:
        """Return what the symbols among the parameters must satisfy."""
        return []

    @property
    def normalising_constant(self) -> Expr:
        """The mass of the formula that the class was read from; 1 for any other class."""
        return self._divided_by

    def subs(self, values: Mapping[Symbol, Expr]) -> Distribution:
        return self.substituted(values)

    @abstractmethod
    def substituted(self, values: Mapping[Symbol, Expr]) -> Distribution:
        """Return the class with exact values or other expressions put in for symbols."""

    @abstractmethod
    def density(self, *point: Expr) -> Expr:
        """Return the density at a point of exact coordinates; 0 off the support."""

    def log_density(self, *point: Expr) -> Expr:
        """Return the log of the density at a point of exact coordinates; -oo off the support."""
        return split_logarithm(self.density(*point), self.has_positive_factors)

    @abstractmethod
    def log_densities(self, columns: Doubles) -> Doubles:
        """Return the log density, in doubles, at each column of a d by n array."""

    @property
    @abstractmethod
    def sampler(self) -> Sampler:
        """Turns a d by n array of uniform numbers into n weighted points."""

    @property
    def bumps(self) -> list[Bump]:
        """Where the mass lies, for a class in the plane."""
        return []

    @property
    def fingerprint(self) -> str:
        """A short text that is equal for two classes only if they are."""
        return fingerprint(str(self.density(*sympy.symbols(f"x:{self.dimension}"))))

    def __getstate__(self) -> dict[str, object]:
        """Leave out what is cached, as balls do not pickle."""
        cached = {
            name
            for base in type(self).__mro__
            for name, member in vars(base).items()
            if isinstance(member, cached_property)
        }
        return {name: value for name, value in vars(self).items() if name not in cached}

    def _repr_latex_(self) -> str | None:
        if self.dimension > len(COORDINATES):
            return None
        point = map(Symbol, COORDINATES[: self.dimension])
        return f"$\\displaystyle {latex(self.density(*point))}$"


def domain_of(*formulas: Expr) -> list[Constraint]:
    """Return what stands under a root or a logarithm in the formulas, as constraints."""
    parts = (part for formula in formulas for part in sympy.preorder_traversal(formula))
    return [
        Constraint(part.args[0], bool(part.is_Pow and part.exp.is_positive))
        for part in dict.fromkeys(parts)
        if isinstance(part, sympy.log)
        or (part.is_Pow and part.exp.is_Rational and not part.exp.is_Integer)
        if part.free_symbols and not part.args[0].is_positive
    ]


def on_support(density: Expr, outside: Expr = S.Zero) -> tuple[Expr, Boolean]:
    """Split a density that is one formula on one set into the two; any other comes back whole."""
    if density.is_Piecewise and len(density.args) == 2 and density.args[1].args == (outside, True):
        return density.args[0].args
    return density, S.true


def restricted(formula: Expr, support: Boolean) -> Expr:
    """Join the two again."""
    return formula if support is S.true else piecewise([(formula, support), (S.Zero, S.true)])
