"""Formulas hold for chances strictly between 0 and 1. At those ends, ``subs`` solves the problem anew."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import sympy
from sympy import Expr, Symbol

from ..errors import InvalidInput
from ..setting import Setting
from ..symbolic.containers import Formula, Sourced
from ..symbolic.numbers import without_floats
from ..symbolic.quantities import to_expr


@dataclass(frozen=True)
class Source:
    """Where a formula came from: ``answer(setting)``, with ``values`` put in for the symbols since."""

    setting: Setting
    answer: Callable[[Setting], Any]
    values: dict[Symbol, Expr]

    def chances(self) -> list[Expr]:
        """Return the priors, weights and parameters of discrete classes, as the values leave them."""
        classes = self.setting.classes
        found = [*map(to_expr, self.setting.priors), *(w for c in classes for w in getattr(c, "weights", ()))]
        found += [expr for part in classes if part.discrete for expr, _ in part.constraints()]
        return [expr.xreplace(self.values) for expr in found if expr.free_symbols]

    def mark(self, formula: Any) -> Any:
        """Return a formula that knows its source, if it could fail at an end."""
        if not any(chance.free_symbols for chance in self.chances()):
            return formula
        if isinstance(formula, Sourced):
            return formula.with_source(self)
        fails = isinstance(formula, Expr) and formula.has(sympy.Function, sympy.Pow)
        return Formula(formula).with_source(self) if fails else formula

    def subs(self, plainly: Callable[[], Any], put: Callable[[Expr], Expr]) -> Any:
        """Return the result of a substitution, which ``put`` applies to any expression."""
        now = replace(self, values={name: without_floats(put(value)) for name, value in self.values.items()})
        if 0 in now.chances():
            (x,) = self.setting.variables
            with contextlib.suppress(InvalidInput):
                return self.answer(self.setting.subs(now.values)).subs(x, now.values[x])
        return now.mark(plainly())


def with_ends(formula: Any, setting: Setting, answer: Callable[[Setting], Any]) -> Any:
    """Return ``formula``, which is ``answer(setting)``, with a ``subs`` that is right at the ends too."""
    return Source(setting, answer, {s: s for s in (*setting.free_symbols, *setting.variables)}).mark(formula)
