"""A class given by any formula."""

from __future__ import annotations

import copy
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Self

import sympy
from sympy import Expr, Symbol

from .._exact.forms import substitute, without_floats
from .._exact.quantities import Value
from .._inputs.numbers import exact, exact_coordinates
from .._inputs.symbols import guess_variables, read_variables
from .._inputs.types import NumberLike, VariablesLike
from .._numerics.caching import cached_property
from ..errors import InvalidInput
from .distribution import Axes, Constraint, Distribution, domain_of

if TYPE_CHECKING:
    from .._numerics.doubles import Doubles
    from .sampling.samplers import Sampler


class Density(Distribution):
    """A class given by any formula, in one variable or several.

    A formula in one variable is also a ``Univariate``. A problem may name other variables than
    the formula would take on its own, and then holds it in the form that those call for.

    Parameters
    ----------
    expr : sympy.Expr or str
        The density, or on a support of integers the probability.
    variables : symbols or names, optional
        By default those of x, y and z that occur, or else the only symbol.
    support : sympy.Set or pair of ends, optional
        The formula is taken as 0 outside it. A set of integers makes the class discrete.
    normalize : bool, default False
        Whether to divide the formula by its mass, rather than require that to be 1.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Density("2*t", support=(0, 1)).cdf(0.5)
    1/4
    """

    expr: Expr
    variables: tuple[Symbol, ...] | None
    domain: sympy.Set | None
    normalize: bool
    is_periodic = False  # whether its domain is one period, which any other may replace

    def __new__(
        cls,
        expr: NumberLike,
        variables: VariablesLike | None = None,
        support: sympy.Set | Sequence[NumberLike] | None = None,
        normalize: bool = False,
    ) -> Self:
        from .formulas.on_line import UnivariateDensity

        formula, names = exact(expr, "a density"), read_variables(variables)
        is_on_line = len(_variables_of(formula, names) or ()) == 1
        form: type = UnivariateDensity if cls is Density and is_on_line else cls
        law: Self = object.__new__(form)
        law.expr, law.variables, law.normalize = formula, names, normalize
        law.domain = _read_support(support)
        return law

    def __repr__(self) -> str:
        return self._written(self.expr, ", normalize=True" if self.normalize else "")

    @property
    def _key(self) -> Hashable:
        return self.expr, self.variables, self.domain, self.normalize, self.is_periodic

    def _written(self, formula: Expr, options: str = "") -> str:
        support = "" if self.domain is None else f", support={self.domain}"
        return f"Density({formula}{support}{options})"

    @property
    def coordinates(self) -> tuple[Symbol, ...]:
        """The variables: those given, or else those guessed."""
        found = _variables_of(self.expr, self.variables)
        if found is None:
            names = ", ".join(sorted(symbol.name for symbol in self.expr.free_symbols))
            raise InvalidInput(
                f"which of {names} is the variable of {self.expr}? Name it with variables="
            )
        return found

    @property
    def coordinate_names(self) -> tuple[Hashable, ...] | None:
        return self.variables

    @property
    def dimension(self) -> int:
        return len(self.coordinates)

    @property
    def free_symbols(self) -> set[Symbol]:
        names = {symbol.name for symbol in self.coordinates}
        symbols = self.expr.free_symbols | (self.domain.free_symbols if self.domain else set())
        return {symbol for symbol in symbols if symbol.name not in names}

    def constraints(self) -> list[Constraint]:
        if self.expr.has(sympy.Piecewise):  # a branch that is never taken may be anything
            return []
        return [own for own in domain_of(self.expr) if own.expr.free_symbols <= self.free_symbols]

    def _changed(self, **attributes: object) -> Self:
        """Return a copy with some attributes replaced, but as many variables."""
        other = copy.copy(self)
        vars(other).update(attributes)
        return other

    def _in_problem(self, variables: tuple[Symbol, ...], normalize: bool) -> Density:
        """Return the formula in a problem's variables, unless it has its own."""
        normalize = normalize or self.normalize
        if self.variables:
            return self._changed(normalize=normalize)
        symbols = tuple(self.expr.free_symbols)
        if len(symbols) == len(variables) == 1:  # a lone symbol is the variable, by any name
            variables = symbols
        return Density(self.expr, variables, self.domain, normalize)

    def substituted(self, values: Mapping[Symbol, Expr]) -> Self:
        values = {symbol: value for symbol, value in values.items() if symbol in self.free_symbols}
        support = self.domain and substitute(self.domain, values)
        return self._changed(
            expr=substitute(self.expr, values), variables=self.coordinates, domain=support
        )

    def formula(self, *point: Expr) -> Expr:
        """Return the formula as given, whatever its support and its mass.

        Parameters
        ----------
        *point : sympy.Expr
            One for each variable.
        """
        pairs = zip(self.coordinates, exact_coordinates(point))
        by_name = {symbol.name: value for symbol, value in pairs}
        return substitute(
            self.expr, {s: by_name[s.name] for s in self.expr.free_symbols if s.name in by_name}
        )

    def marginal(self, axes: Axes) -> Distribution:
        chosen = self._changed(variables=self.coordinates)._read_axes(axes)
        return self if chosen == list(range(self.dimension)) else self._checked.marginal(chosen)

    # All else is asked of the class that the formula turns out to be.

    @cached_property
    def _checked(self) -> Distribution:
        return self._bound_alone()

    @property
    def support(self) -> sympy.Set:
        return self._checked.support

    @property
    def normalising_constant(self) -> Expr:
        return self._checked.normalising_constant

    def shifted(self, origin: Sequence[Value]) -> Distribution:
        return self._checked.shifted(origin)

    def density(self, *point: Expr) -> Expr:
        return self._checked.density(*point)

    def log_densities(self, columns: Doubles) -> Doubles:
        return self._checked.log_densities(columns)

    @property
    def sampler(self) -> Sampler:
        return self._checked.sampler


def _variables_of(formula: Expr, given: tuple[Symbol, ...] | None) -> tuple[Symbol, ...] | None:
    """Return the variables of a formula on its own; None if they cannot be told."""
    return given or guess_variables(formula.free_symbols or [Symbol("x")])


def _read_support(support: object) -> sympy.Set | None:
    if support is None:
        return None
    if isinstance(support, tuple | list) and len(support) == 2:
        ends = (exact(end, "an end of the support", infinite=True) for end in support)
        return sympy.Interval(*ends)
    if not isinstance(support, sympy.Set):
        raise InvalidInput(
            f"support must be a SymPy set such as Interval(0, oo), not {support!r:.80}"
        )
    return without_floats(support)
