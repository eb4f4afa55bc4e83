"""Formulas hold for probabilities strictly between 0 and 1. At those ends they are NaN by
themselves, and a result's own ``subs`` solves the problem anew."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

import sympy
from sympy import Basic, Expr, S, Symbol

from .._exact.containers import HasOrigin, Piecewise, StableResult
from .._exact.forms import without_floats
from .._exact.quantities import to_expr
from ..distributions.distribution import Distribution
from ..distributions.independent import Independent
from ..distributions.mixtures import Mixture
from ..errors import InvalidInput
from .spec import ProblemSpec

Values = Mapping[Symbol, Expr]


@dataclass(frozen=True)
class Source:
    """Where a formula came from.

    Attributes
    ----------
    probabilities
        What the formula takes to be positive, in the problem's symbols.
    values
        What has been put in for those symbols since.
    solve
        Gives the result at some values, from the problem itself. Pickling drops it.
    """

    probabilities: tuple[Expr, ...]
    values: Values
    solve: Callable[[Values], Basic] | None

    def __reduce__(self) -> tuple[object, ...]:
        return Source, (self.probabilities, self.values, None)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def _now(self) -> list[Expr]:
        return [probability.xreplace(self.values) for probability in self.probabilities]

    def is_at_end(self, values: Values) -> bool:
        """Whether further values put a probability at 0 or 1."""
        return any(probability.xreplace(values) == 0 for probability in self._now())

    def mark(self, formula: Basic) -> Basic:
        """Return a formula that knows its source, if it could fail at an end."""
        if not (symbols := sympy.Tuple(*self._now()).free_symbols):
            return formula
        if isinstance(formula, HasOrigin):
            return formula.with_source(self)
        parts = formula.atoms(sympy.Function, sympy.Pow) if isinstance(formula, Expr) else ()
        fails = any(part.free_symbols & symbols and not _is_continuous(part) for part in parts)
        return StableResult(formula).with_source(self) if fails else formula

    def then(self, function: Callable[[Basic], Basic]) -> Self:
        """Return the source of a function of the formula."""
        solve = self.solve
        return replace(self, solve=solve and (lambda values: function(solve(values))))

    def subs(self, plainly: Callable[[], Basic], put: Callable[[Expr], Expr]) -> Basic:
        """Return the result of a substitution, which ``put`` applies to any expression."""
        values = {symbol: without_floats(put(value)) for symbol, value in self.values.items()}
        after = replace(self, values=values)
        if not after.is_at_end({}):
            return after.mark(plainly())
        with contextlib.suppress(InvalidInput):
            if self.solve:
                return self.solve(values)
        return S.NaN


def _is_continuous(part: Expr) -> bool:
    return isinstance(part, sympy.exp) or (part.is_Pow and part.exp.is_Rational and part.exp > 0)


def _probabilities(spec: ProblemSpec) -> tuple[Expr, ...]:
    """Return the symbolic priors, weights of mixtures and parameters of discrete classes."""

    def within(part: Distribution) -> Iterator[Expr]:
        if part.discrete:
            yield from (expr for expr, allows_zero in part.constraints() if not allows_zero)
            return
        if isinstance(part, Mixture):
            yield from part.weights
        if isinstance(part, Mixture | Independent):
            for component in part.components:
                yield from within(component)

    found = [*map(to_expr, spec.priors), *(expr for part in spec.classes for expr in within(part))]
    return tuple(dict.fromkeys(expr for expr in found if expr.free_symbols))


def _undefined_at_ends(formula: Basic, probabilities: tuple[Expr, ...]) -> Basic:
    """Add a case of NaN to a formula with cases, which could be finite and wrong there.

    It stays with the formula through arithmetic, derivatives and ``lambdify``.
    """
    if not isinstance(formula, Piecewise):
        return formula
    cases = list(formula.args)
    ends = [probability <= 0 for probability in probabilities]
    if cases[0][0] is S.NaN:
        ends.append(cases.pop(0)[1])
    outside = sympy.Or(*ends)
    return formula if outside is S.false else Piecewise((S.NaN, outside), *cases, evaluate=False)


def at_degenerate_values(
    formula: Basic, spec: ProblemSpec, answer: Callable[[ProblemSpec], Basic]
) -> Basic:
    """Return ``formula``, which is ``answer(spec)``, made right or NaN at the ends too."""

    def solve(values: Values) -> Basic:
        point = {x: values[x] for x in spec.variables}
        return answer(spec.subs(values)).subs(point, simultaneous=True)

    if not (probabilities := _probabilities(spec)):
        return formula
    unchanged = {symbol: symbol for symbol in (*spec.free_symbols, *spec.variables)}
    return Source(probabilities, unchanged, solve).mark(_undefined_at_ends(formula, probabilities))
