"""A class given by a formula in one variable."""

from collections.abc import Mapping
from typing import Self

import sympy
from sympy import Expr, S, Symbol

from ..._exact.quantities import (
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
from ..._inputs.numbers import exact_coordinates
from ..._inputs.probabilities import in_brief, is_nearly_one, simplest_mass
from ..._numerics import Diverges, precision
from ..._numerics.caching import cached_property
from ..._roots.terms import Term, X
from ...errors import InvalidInput
from ..density import Density
from ..evaluation.tails import mass_of
from ..univariate import Univariate
from .masses import typed_terms

KNOWN_MASS_ERROR = 1e-15  # a mass that is known to be 1 is checked only as far as doubles go


class UnivariateDensity(Univariate, Density):
    """A formula in one variable."""

    is_checked = False  # whether it is as a problem holds it
    has_known_mass = False  # whether its mass is known to be 1, as that of a library's law is

    @cached_property
    def _checked(self) -> Univariate:
        """The class as a problem holds it. Without symbols, its sign and its mass are checked."""
        if self.is_checked:
            return self
        law = self._changed(is_checked=True, variables=self.coordinates)
        if law.discrete:
            from .counts import count_from_formula

            checked = count_from_formula(law)
        else:
            checked = law._divided_by_cases() if law.free_symbols and law.normalize else law
        is_empty = law.expr == 0 and not law.discrete  # a class of prior 0, among weighted formulas
        if not (checked.free_symbols or is_empty):
            checked.terms  # noqa: B018
        return checked

    def _divided_by_cases(self) -> Self:
        """Return a formula with symbols over its mass, which may differ from case to case."""
        from ..._exact.cases.merging import as_piecewise
        from ..._exact.cases.splitting import split

        cases = split(
            self.free_symbols,
            [],
            lambda case: case.restored(to_expr(self.substituted(case.values).formula_mass)),
        )
        mass = as_piecewise(cases)
        return self._changed(expr=self.expr / mass, normalize=False, _divided_by=mass)

    def _in_problem(self, variables: tuple[Symbol, ...], normalize: bool) -> Density:
        return super()._in_problem(variables, normalize)._changed(is_checked=False)

    def substituted(self, values: Mapping[Symbol, Expr]) -> Self:
        return Density.substituted(self, values)

    def __repr__(self) -> str:
        if self.normalize and self.is_checked:
            return self._written(self.expr / to_expr(self.formula_mass))
        return super().__repr__()

    @property
    def discrete(self) -> bool:
        integers = sympy.Range | sympy.FiniteSet | type(S.Naturals) | type(S.Integers)
        return isinstance(self.domain, integers)

    @property
    def support(self) -> sympy.Set:
        if not self.is_checked:
            return self._checked.support
        if self.free_symbols:
            return S.Reals if self.domain is None else self.domain
        return super().support

    @property
    def normalising_constant(self) -> Expr:
        if not self.is_checked:
            return self._checked.normalising_constant
        return to_expr(self.formula_mass) if self._divided_by == 1 else self._divided_by

    def density(self, *point: Expr) -> Expr:
        (x,) = exact_coordinates(point)
        inside = S.true
        if self.domain is not None and self.domain != S.Reals:
            inside = self.domain.as_relational(X).xreplace({X: x})
        if inside is S.false:
            return S.Zero
        mass = S.One if self.free_symbols and not self.normalize else to_expr(self.formula_mass)
        return sympy.Piecewise((self.formula(x) / mass, inside), (0, True))

    @cached_property
    def _raw_terms(self) -> list[Term]:
        """The terms of the formula as given."""
        parts = [S.Reals] if self.domain is None else sympy.Union.make_args(self.domain)
        if not all(isinstance(part, sympy.Interval) for part in parts):
            raise InvalidInput(
                f"the support must be an interval or a union of intervals, not {self.domain}; "
                "if there are several variables, name them with variables="
            )
        formula = self.formula(X)
        with precision(BASE_BITS):
            ends = [(from_expr(part.start), from_expr(part.end)) for part in parts]
            return [term for low, high in ends for term in typed_terms(formula, low, high)]

    @cached_property
    def formula_mass(self) -> Value:
        """The mass of the formula as given."""
        with precision(BASE_BITS):
            try:
                mass = mass_of(self._raw_terms, -INFINITY, INFINITY)
            except Diverges as error:
                hint = ". For a family, write Gamma(...), Beta(...) or Exponential(...)"
                raise InvalidInput(
                    f"the mass of {self.expr} cannot be found: {error}. If it is 0 outside an "
                    "interval, say so with piecewise(...) or Density(..., support=...)"
                    + (hint if self.expr.is_number else "")
                ) from None
            if self.has_known_mass and abs(rough_ball(mass) - 1) < KNOWN_MASS_ERROR:
                return ONE
            return simplest_mass(mass)

    def _terms(self) -> list[Term]:
        mass = self.formula_mass
        if type(mass) is not Quantity and mass == 1:
            return self._raw_terms
        if not symbols_in(mass) and not sign(mass):
            raise InvalidInput(f"{self.expr} has no mass; a density must be positive somewhere")
        if not (self.normalize or is_nearly_one(mass)):
            raise InvalidInput(
                f"{self.expr} has mass {in_brief(mass)}, not 1; "
                "correct it or its support, or pass normalize=True"
            )
        return [Term(weight / mass, kernel) for weight, kernel in self._raw_terms]

    def weighted(self, weight: Value) -> list[Term]:
        if self.terms is self._raw_terms:
            return super().weighted(weight)
        # In SymPy, a prior that is the mass cancels.
        share = from_expr(to_expr(weight) / to_expr(self.formula_mass))
        return [Term(share * own, kernel) for own, kernel in self._raw_terms]
