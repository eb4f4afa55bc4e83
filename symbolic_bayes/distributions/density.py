"""A class given by any formula."""

from __future__ import annotations

import copy
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING

import sympy
from sympy import Expr, S, Symbol

from .._exact.forms import substitute, without_floats
from .._exact.quantities import (
    BASE_BITS,
    INFINITY,
    ONE,
    Quantity,
    Value,
    from_expr,
    rough_ball,
    sign,
    symbols_in,
    to_expr,
)
from .._inputs.numbers import exact
from .._inputs.probabilities import in_brief, is_nearly_one, simplest_mass
from .._inputs.symbols import guess_variables, read_variables
from .._inputs.types import NumberLike, VariablesLike
from .._numerics import precision
from .._numerics.caching import cached_property
from .._numerics.quadrature import Diverges
from .._roots.terms import Term, X
from ..errors import InvalidInput
from .distribution import Axes, Constraint, Distribution, domain_of
from .tails import mass_of
from .univariate import Univariate

if TYPE_CHECKING:
    from .samplers import Doubles, Sampler


class Density(Univariate):
    """A class given by any formula, in one variable or several.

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

    is_bound = False  # whether its variable is settled, and its formula checked
    trusted = False  # whether the mass is known to be 1, so that 15 digits are check enough

    def __init__(
        self,
        expr: NumberLike,
        variables: VariablesLike | None = None,
        support: sympy.Set | Sequence[NumberLike] | None = None,
        normalize: bool = False,
    ) -> None:
        self.expr = exact(expr, "a density")
        self.variables = read_variables(variables)
        self.normalize = normalize
        if isinstance(support, tuple | list) and len(support) == 2:
            support = sympy.Interval(
                *(exact(end, "an end of the support", infinite=True) for end in support)
            )
        if support is not None and not isinstance(support, sympy.Set):
            raise InvalidInput(
                f"support must be a SymPy set such as Interval(0, oo), not {support!r:.80}"
            )
        self.domain: sympy.Set | None = support if support is None else without_floats(support)

    @property
    def discrete(self) -> bool:
        integers = sympy.Range | sympy.FiniteSet | type(S.Naturals) | type(S.Integers)
        return isinstance(self.domain, integers)

    @property
    def support(self) -> sympy.Set:
        if self._checked is not self:
            return self._checked.support
        if self.free_symbols:
            return S.Reals if self.domain is None else self.domain
        return super().support

    @property
    def coordinate_names(self) -> tuple[Hashable, ...] | None:
        return self.variables

    @cached_property
    def _checked(self) -> Distribution:
        from .binding import on_its_own

        return self if self.is_bound else on_its_own(self)

    def __repr__(self) -> str:
        expr = self.expr / to_expr(self.whole) if self.normalize and self.is_bound else self.expr
        return f"Density({expr}{'' if self.domain is None else f', support={self.domain}'})"

    @property
    def coordinates(self) -> tuple[Symbol, ...]:
        """The variables: those given, or else those guessed."""
        found = self.variables or guess_variables(self.expr.free_symbols)
        if found is None and self.expr.free_symbols:
            names = ", ".join(sorted(symbol.name for symbol in self.expr.free_symbols))
            raise InvalidInput(
                f"which of {names} is the variable of {self.expr}? Name it with variables="
            )
        return found or (Symbol("x"),)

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
        return [pair for pair in domain_of(self.expr) if pair[0].free_symbols <= self.free_symbols]

    def changed(self, **changes: object) -> Density:
        """Return a copy with some attributes replaced.

        Parameters
        ----------
        **changes
            The new values, by name.
        """
        other = copy.copy(self)
        vars(other).update(changes)
        return other

    def substituted(self, values: Mapping[Symbol, Expr]) -> Density:
        values = {symbol: value for symbol, value in values.items() if symbol in self.free_symbols}
        support = self.domain and substitute(self.domain, values)
        return self.changed(
            expr=substitute(self.expr, values), variables=self.coordinates, domain=support
        )

    def formula(self, *point: Expr) -> Expr:
        """Return the formula as given, whatever its support and its mass.

        Parameters
        ----------
        *point : sympy.Expr
            One for each variable.
        """
        by_name = {symbol.name: value for symbol, value in zip(self.coordinates, point)}
        return substitute(
            self.expr, {s: by_name[s.name] for s in self.expr.free_symbols if s.name in by_name}
        )

    def density(self, *point: Expr) -> Expr:
        if self.dimension > 1:
            return self._checked.density(*point)
        (x,) = map(S, point)
        inside = (
            S.true
            if self.domain in (None, S.Reals)
            else self.domain.as_relational(X).xreplace({X: x})
        )
        if inside is S.false:
            return S.Zero
        whole = S.One if self.free_symbols and not self.normalize else to_expr(self.whole)
        return sympy.Piecewise((self.formula(x) / whole, inside), (0, True))

    def marginal(self, axes: Axes) -> Distribution:
        chosen = self.changed(variables=self.coordinates)._read_axes(axes)
        return self if chosen == list(range(self.dimension)) else self._checked.marginal(chosen)

    def log_densities(self, columns: Doubles) -> Doubles:
        if self.dimension > 1:
            return self._checked.log_densities(columns)
        return super().log_densities(columns)

    @property
    def sampler(self) -> Sampler:
        return self._checked.sampler if self.dimension > 1 else super().sampler

    @cached_property
    def raw_terms(self) -> list[Term]:
        """The terms of the formula as given."""
        from .typed import typed_terms

        parts = [S.Reals] if self.domain is None else sympy.Union.make_args(self.domain)
        if not all(isinstance(part, sympy.Interval) for part in parts):
            raise InvalidInput(
                f"the support must be an interval or a union of intervals, not {self.domain}"
            )
        formula = self.formula(X)
        with precision(BASE_BITS):
            return [
                t
                for part in parts
                for t in typed_terms(formula, from_expr(part.start), from_expr(part.end))
            ]

    @cached_property
    def whole(self) -> Value:
        """The mass of the formula as given."""
        with precision(BASE_BITS):
            try:
                mass = mass_of(self.raw_terms, -INFINITY, INFINITY)
            except Diverges as error:
                hint = ". For a family, write Gamma(...), Beta(...) or Exponential(...)"
                raise InvalidInput(
                    f"the mass of {self.expr} cannot be found: {error}. If it is 0 outside an "
                    "interval, say so with piecewise(...) or Density(..., support=...)"
                    + (hint if self.expr.is_number else "")
                ) from None
            return (
                ONE if self.trusted and abs(rough_ball(mass) - 1) < 1e-15 else simplest_mass(mass)
            )

    @property
    def normalising_constant(self) -> Expr:
        if self._checked is not self:
            return self._checked.normalising_constant
        return to_expr(self.whole) if self._divided_by == 1 else self._divided_by

    def _terms(self) -> list[Term]:
        whole = self.whole
        if type(whole) is not Quantity and whole == 1:
            return self.raw_terms
        if not symbols_in(whole) and not sign(whole):
            raise InvalidInput(f"{self.expr} has no mass; a density must be positive somewhere")
        if not (self.normalize or is_nearly_one(whole)):
            raise InvalidInput(
                f"{self.expr} has mass {in_brief(whole)}, not 1; "
                "correct it or its support, or pass normalize=True"
            )
        return [Term(weight / whole, kernel) for weight, kernel in self.raw_terms]

    def weighted(self, weight: Value) -> list[Term]:
        if self.terms is self.raw_terms:
            return super().weighted(weight)
        # In SymPy, a prior that is the mass cancels.
        share = from_expr(to_expr(weight) / to_expr(self.whole))
        return [Term(share * own, kernel) for own, kernel in self.raw_terms]
