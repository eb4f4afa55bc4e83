"""The type of every class, in every dimension."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Self, TypeAlias, TypeVar, cast

import sympy
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from .._encoding import encodable
from .._exact.computed import fingerprint
from .._exact.forms import piecewise, split_logarithm
from .._exact.printing import latex
from .._exact.quantities import BASE_BITS, Value
from .._inputs.options import read_whole_number
from .._inputs.symbols import COORDINATES, read_substitutions
from .._inputs.types import NumberLike, SubstitutionsLike
from .._numerics import precision
from .._numerics.caching import cached_property
from ..errors import InvalidInput, NoClosedForm
from .evaluation.interface import ProbabilityFunctions

if TYPE_CHECKING:
    from numpy.random import Generator

    from .._arrays.compiler import ArrayFunction
    from .._numerics.doubles import Doubles
    from .sampling.samplers import Sampler

MAX_SAMPLED = 10**9  # numbers in one sample: 8 GB
Axes: TypeAlias = Sequence[int | str | Symbol] | int | str | Symbol

Kind = TypeVar("Kind", bound="type[Distribution]")
BY_NAME: dict[str, type[Distribution]] = {}  # every class that a text may name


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


class Distribution(ProbabilityFunctions):
    """A probability distribution in any dimension: the type of every class of a problem.

    An array of points gives an array of doubles. A number or a symbol gives an exact SymPy
    expression. ``cdf``, ``sf``, ``quantile``, ``mass`` and ``a*law + b`` need one coordinate, as a
    ``marginal`` may have. Distributions are immutable.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> law = sb.Exponential(2)
    >>> isinstance(law, sb.Distribution), law.pdf(1), law.pdf([0, 1])
    (True, 2*exp(-2), array([2.        , 0.27067057]))
    """

    has_positive_factors = False  # whether each base in the density is positive on the support
    _divided_by: Expr = S.One

    def subs(
        self, values: SubstitutionsLike | Symbol | str, value: NumberLike | None = None
    ) -> Self:
        """Return the distribution with values put in for symbols, which are matched by name.

        Parameters
        ----------
        values : mapping, symbol or str
            A value for each of some symbols, or one symbol. As in SymPy, a symbol that does not
            occur is passed over.
        value : number or expression, optional
            The value of that one symbol.

        Returns
        -------
        Distribution

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Normal("m", 1).subs({"m": 2.5})
        Normal(mean=2.5, sd=1)
        """
        found = read_substitutions(values, self.free_symbols, value, ignore_others=True)
        by_name = {symbol.name: given for symbol, given in found.items()}
        own = {s: by_name[s.name] for s in self.free_symbols if s.name in by_name}
        return cast(Self, self.substituted(own))

    @property
    @abstractmethod
    def dimension(self) -> int:
        """The number of coordinates."""

    @property
    def coordinate_names(self) -> tuple[Hashable, ...] | None:
        """The names that the coordinates were given, as by a Series; None if they have none."""
        return None

    @property
    def support(self) -> sympy.Set:
        """The set outside which the density is 0."""
        point = sympy.symbols(f"x1:{self.dimension + 1}")
        _, inside = on_support(self.density(*point))
        return sympy.ConditionSet(sympy.Tuple(*point), inside, S.Reals**self.dimension)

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

    @property
    @abstractmethod
    def free_symbols(self) -> set[Symbol]:
        """The symbols among the parameters."""

    @property
    def normalising_constant(self) -> Expr:
        """The mass of the formula that the class was read from; 1 for any other class."""
        return self._divided_by

    def constraints(self) -> list[Constraint]:
        """Return what the symbols among the parameters must satisfy."""
        return []

    def affine_support(self, *point: Expr) -> Boolean:
        """Return the equations of the subspace that holds the mass; true, unless it is singular.

        Parameters
        ----------
        *point : sympy.Expr
            One for each coordinate.
        """
        return S.true

    def marginal(self, axes: Axes) -> Distribution:
        """Return the distribution of some of the coordinates.

        Parameters
        ----------
        axes : int, str or a sequence of them
            Their names, or their positions counted from 0, in the order wanted.
        """
        if self._read_axes(axes) == list(range(self.dimension)):
            return self
        raise NoClosedForm(
            f"the marginal of {self!r:.200} is an integral; Problem.marginal looks for its "
            "formula, or integrate the other variables out and give the result as a Density"
        )

    def shifted(self, origin: Sequence[Value]) -> Distribution:
        """Return the distribution of X - origin, exactly.

        Parameters
        ----------
        origin : sequence of exact values
            One for each coordinate; whole on a discrete axis.
        """
        raise NoClosedForm(f"{self!r:.200} cannot be moved; centre its parameters instead")

    @abstractmethod
    def substituted(self, values: Mapping[Symbol, Expr]) -> Distribution:
        """Return what ``subs`` does, for input that needs no reading.

        Parameters
        ----------
        values : mapping
            Exact expressions for these very symbols.
        """

    @abstractmethod
    def density(self, *point: Expr) -> Expr:
        """Return the formula of ``pdf``, which for a count is meant for whole numbers only.

        Parameters
        ----------
        *point : sympy.Expr
            One exact expression for each coordinate.
        """

    def log_density(self, *point: Expr) -> Expr:
        """Return the logarithm of ``density``; -oo off the support.

        Parameters
        ----------
        *point : sympy.Expr
            One exact expression for each coordinate.
        """
        return split_logarithm(self.density(*point), self.has_positive_factors)

    def log_ratio_expr(
        self, other: Distribution, odds: Value, variables: Sequence[Expr]
    ) -> Expr | None:
        """Return log(odds*f/g) for this density f and another g, if it has a quick closed form.

        Parameters
        ----------
        other : Distribution
            The class with density g.
        odds : exact value
            A positive factor.
        variables : sequence of sympy.Expr
            One for each coordinate.
        """
        return None

    @abstractmethod
    def log_densities(self, columns: Doubles) -> Doubles:
        """Return the log density in plain doubles, with no check of the input or the rounding.

        Parameters
        ----------
        columns : numpy.ndarray
            A d by n array, with a column for each point.
        """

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
        return fingerprint(self.density(*sympy.symbols(f"x:{self.dimension}")))

    @property
    def _checked(self) -> Distribution:
        """The class as a problem would hold it, with any formula in it checked."""
        return self

    def _bound_alone(self) -> Distribution:
        """Return the class that a problem with no other would hold."""
        from .reading.binding import read_classes

        with precision(BASE_BITS):
            (checked,), _ = read_classes([self], [0])
        return checked

    @cached_property
    def _array_density(self) -> ArrayFunction:
        from .._arrays.compiler import ArrayFunction

        point = sympy.symbols(f"x:{self.dimension}", real=True)
        return ArrayFunction(self.density(*point), point)

    def _accurate_logs(self, columns: Doubles) -> Doubles:
        """Return ``log_densities``, with NaN wherever doubles cannot hold the answer."""
        from .evaluation.densities import where_accurate

        return where_accurate(*self._array_density.bounded_log(list(columns)))

    def _all_at_once(self, classes: Sequence[Distribution]) -> Callable[[Doubles], Doubles]:
        """Return ``log_densities`` for some classes, this among them, with a row for each."""
        import numpy as np

        return lambda columns: np.stack([law.log_densities(columns) for law in classes])

    def _draw(self, count: int, rng: Generator) -> Doubles:
        """Return independent points as the columns of an array."""
        from .sampling.samplers import by_rejection

        return by_rejection(self.sampler, self.dimension, count, rng)

    def _require_numbers(self, wanted: str) -> None:
        if self.free_symbols:
            names = ", ".join(sorted(map(str, self.free_symbols)))
            raise InvalidInput(f"{wanted} needs numbers; give values to {names} with subs")

    def _read_axes(self, axes: Axes) -> list[int]:
        if isinstance(axes, str) or not isinstance(axes, Iterable):
            axes = [axes]
        by_name = {str(name): axis for axis, name in enumerate(self.coordinate_names or ())}
        found = []
        for axis in axes:
            if not isinstance(axis, str | Symbol) or not by_name:
                found.append(read_whole_number(axis, "an axis", most=self.dimension - 1))
            elif str(axis) in by_name:
                found.append(by_name[str(axis)])
            else:
                raise InvalidInput(f"{axis} is not a coordinate; give one of {[*by_name]!r:.200}")
        if not found or len(set(found)) < len(found):
            raise InvalidInput(f"give one or more distinct axes, not {found!r:.80}")
        return found

    @property
    def _key(self) -> Hashable:
        """What equal classes of one type have in common. By default a class equals only itself."""
        return id(self)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __str__(self) -> str:
        return encodable(repr(self))

    def __reduce__(self) -> tuple[object, ...]:
        """Leave out what is cached, as balls do not pickle."""
        cached = {
            name
            for base in type(self).__mro__
            for name, member in vars(base).items()
            if isinstance(member, cached_property)
        }
        state = {name: value for name, value in vars(self).items() if name not in cached}
        return object.__new__, (type(self),), state

    def _repr_latex_(self) -> str | None:
        if self.dimension > len(COORDINATES):
            return None
        point = map(Symbol, COORDINATES[: self.dimension])
        return f"$\\displaystyle {latex(self.density(*point))}$"


def register(kind: Kind) -> Kind:
    """Let a text name a class. A user's never takes the name of one of ours."""
    known = BY_NAME.get(kind.__name__)
    if known is None or not known.__module__.startswith(f"{__package__}."):
        BY_NAME[kind.__name__] = kind
    return kind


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


def between(x: Expr, low: Expr, high: Expr) -> Boolean:
    """Return low <= x <= high, in which an infinite end is left out."""
    return sympy.And(low.is_infinite or x >= low, high.is_infinite or x <= high)
