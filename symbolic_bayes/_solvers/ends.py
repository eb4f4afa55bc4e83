"""Formulas hold for chances strictly between 0 and 1. At those ends, ``subs`` solves the problem anew."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import sympy
from sympy import Expr, Symbol

from .._exact.cases.splitting import constraints_of
from .._exact.containers import Formula, Sourced
from .._exact.forms import without_floats
from .._exact.quantities import to_expr
from ..errors import InvalidInput
from .spec import ProblemSpec


@dataclass(frozen=True)
class Source:
    """Where a formula came from: ``answer(spec)``, with ``values`` put in for the symbols since."""

    spec: ProblemSpec
    answer: Callable[[ProblemSpec], Any]
    values: dict[Symbol, Expr]

    def chances(self) -> list[Expr]:
        """Return the priors, weights and parameters of discrete classes, as the values leave them."""
        classes = self.spec.classes
        found = [
            *map(to_expr, self.spec.priors),
            *(w for c in classes for w in getattr(c, "weights", ())),
        ]
        counts = (part for part in classes if getattr(part, "discrete", False))
        found += [expr for expr, _ in constraints_of(counts)]
        return [expr.xreplace(self.values) for expr in found if expr.free_symbols]

    def mark(self, formula: Any) -> Any:
        """Return a formula that knows its source, if it could fail at an end."""
        if not (symbols := sympy.Tuple(*self.chances()).free_symbols):
            return formula
        if isinstance(formula, Sourced):
            return formula.with_source(self)
        parts = formula.atoms(sympy.Function, sympy.Pow) if isinstance(formula, Expr) else ()
        fails = any(part.free_symbols & symbols and not _is_continuous(part) for part in parts)
        return Formula(formula).with_source(self) if fails else formula

    def then(self, function: Callable[[Any], Any]) -> "Source":
        """Return the source of a function of the formula."""
        return replace(self, answer=lambda spec: function(self.answer(spec)))

    def subs(self, plainly: Callable[[], Any], put: Callable[[Expr], Expr]) -> Any:
        """Return the result of a substitution, which ``put`` applies to any expression."""
        now = replace(
            self, values={name: without_floats(put(value)) for name, value in self.values.items()}
        )
        if 0 in now.chances():
            point = {x: now.values[x] for x in self.spec.variables}
            with contextlib.suppress(InvalidInput):
                return self.answer(self.spec.subs(now.values)).subs(point, simultaneous=True)
        return now.mark(plainly())


def _is_continuous(part: Expr) -> bool:
    return isinstance(part, sympy.exp) or (part.is_Pow and part.exp.is_Rational and part.exp > 0)


def with_ends(formula: Any, spec: ProblemSpec, answer: Callable[[ProblemSpec], Any]) -> Any:
    """Return ``formula``, which is ``answer(spec)``, with a ``subs`` that is right at the ends too."""
    return Source(spec, answer, {s: s for s in (*spec.free_symbols, *spec.variables)}).mark(formula)
