"""A few independent discrete coordinates, with symbols: decide each outcome in each case."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from typing import Self

import numpy as np
import sympy
from sympy import Expr

from ...._exact import matrices
from ...._exact.quantities import Value, accurate_ball, no_closed_form, to_expr, total
from ...._exact.tidying import factored, shortest
from ...._numerics import arb
from ...._numerics.caching import cached_property
from ...._numerics.status import Status
from ....distributions.distribution import Distribution
from ....distributions.independent import Independent
from ....distributions.univariate import Univariate
from ..discrete import lattice
from ..discrete.outcomes import tallies, tally_count
from ..rule import Rule
from .method import Method

MAX_OUTCOMES = 64  # each is a term of the formula
MAX_CASES = 16  # about outcomes**symbols; with more, the risk is written as a sum of minima


class SymbolicSum(Method):
    """Coordinates that have the same laws are counted together, as their order says nothing."""

    name = "sum over the points"
    status = Status.PROVED
    has_formula = True
    classes: Sequence[Independent]

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        if not all(isinstance(law, Independent) and law.discrete for law in classes):
            return None
        method, count = cls(classes, rule), 1
        if not method._symbols:
            return None
        for laws, copies in method._features.items():
            if (side := lattice.all_values(*laws)) is None:
                return None
            count *= tally_count(copies, len(side))
        return method if count <= MAX_OUTCOMES else None

    @cached_property
    def _features(self) -> Counter[tuple[Univariate, ...]]:
        return Counter(zip(*(law.components for law in self.classes)))

    @cached_property
    def _outcomes(self) -> list[np.ndarray]:
        """The probability of each outcome under each class."""
        features = (_counted(laws, copies) for laws, copies in self._features.items())
        return [np.prod(parts, axis=0) for parts in itertools.product(*features)]

    @cached_property
    def _decisions(self) -> list[int]:
        return list(map(self.rule.best, self._outcomes))

    def _total(self, weights: np.ndarray) -> Value:
        return total([own @ weights[:, j] for own, j in zip(self._outcomes, self._decisions)])

    def formula(self, weights: np.ndarray) -> Expr:
        if len(self._outcomes) ** len(self._symbols) <= MAX_CASES:
            expanded = sympy.expand(to_expr(self._total(weights)))
            return shortest(factored(expanded), expanded)
        if not matrices.equal(weights, self.rule.risks):
            raise no_closed_form(self._symbols, "the decisions have too many cases to list")
        risks = (map(to_expr, masses @ weights) for masses in self._outcomes)
        return sympy.Add(*(sympy.Min(*own, evaluate=False) for own in risks))

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        return accurate_ball(self._total(weights), bits)


def _counted(laws: Sequence[Univariate], copies: int) -> list[np.ndarray]:
    """Return the probabilities under each class of each tally of equal coordinates."""
    side = lattice.all_values(*laws)
    assert side is not None
    masses, found = [lattice.masses(law, side) for law in laws], []
    for tally in tallies(copies, len(side)).tolist():
        orders = math.factorial(copies) // math.prod(map(math.factorial, tally))
        own = [orders * math.prod(map(lattice.raised, row, tally)) for row in masses]
        found.append(np.array(own, object))
    return found
