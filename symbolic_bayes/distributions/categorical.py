"""A discrete class given by a table of probabilities."""

from __future__ import annotations

import bisect
from collections import Counter
from collections.abc import Mapping, Sized
from fractions import Fraction
from itertools import accumulate
from typing import TYPE_CHECKING

from sympy import Eq, Expr, FiniteSet, S, Symbol

from .._exact.forms import piecewise, substitute
from .._exact.quantities import (
    ONE,
    ZERO,
    Quantity,
    Value,
    as_fraction,
    from_expr,
    log,
    sign,
    to_double,
    to_expr,
)
from .._inputs.named import vector_names
from .._inputs.numbers import exact, exact_coordinates
from .._inputs.probabilities import read_probabilities
from .._inputs.types import VectorLike
from .._numerics.caching import cached_property
from .._roots.terms import Term
from ..errors import InvalidInput
from .distribution import Constraint, register
from .family import point_kernel
from .parametric.keywords import with_synonyms
from .univariate import Univariate

if TYPE_CHECKING:
    from .._numerics.doubles import Doubles

MAX_CATEGORIES = 100_000


@register
class Categorical(Univariate):
    """A distribution on a few whole numbers, with a probability for each.

    Parameters
    ----------
    probabilities : list, mapping or Series
        The probabilities of 0, 1, 2, ..., or a mapping from whole numbers to theirs.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Categorical({1: 0.25, 5: 0.75}).pdf(5)
    3/4
    """

    discrete = True

    @with_synonyms(p="probabilities", probs="probabilities")
    def __init__(self, probabilities: VectorLike) -> None:
        if not isinstance(probabilities, Sized) or not 0 < len(probabilities) <= MAX_CATEGORIES:
            raise InvalidInput(
                f"Categorical takes a list or mapping of 1 to {MAX_CATEGORIES} probabilities"
            )
        keys = vector_names(probabilities) or range(len(probabilities))
        outcomes = [S.NaN if isinstance(key, str) else exact(key, "a category") for key in keys]
        if not all(outcome.is_Integer for outcome in outcomes):
            raise InvalidInput(
                f"categories must be whole numbers, not {list(keys)!r:.80}; number them"
            )
        values = read_probabilities(probabilities, keys, "probabilities of Categorical")
        self.probabilities = dict(sorted(zip(map(int, outcomes), map(to_expr, values))))

    @classmethod
    def fit(cls, values: VectorLike) -> Categorical:
        """Return the relative frequencies of a sample.

        Parameters
        ----------
        values : array_like
            Whole numbers.

        Returns
        -------
        Categorical

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Categorical.fit([2, 7, 7, 7])
        Categorical({2: 1/4, 7: 3/4})
        """
        from .parametric.fitting import read_sample

        counts = Counter(map(int, read_sample(cls, values).tolist()))
        return cls({outcome: Fraction(count, counts.total()) for outcome, count in counts.items()})

    @property
    def _key(self) -> tuple[tuple[int, Expr], ...]:
        return tuple(self.probabilities.items())

    def __repr__(self) -> str:
        return f"Categorical({self.probabilities})"

    def density(self, *point: Expr) -> Expr:
        (x,) = exact_coordinates(point)
        if x.is_number:
            return self.probabilities.get(x, S.Zero)
        branches = [(probability, Eq(x, k)) for k, probability in self.probabilities.items()]
        return piecewise([*branches, (S.Zero, True)])

    @property
    def free_symbols(self) -> set[Symbol]:
        return set().union(*(p.free_symbols for p in self.probabilities.values()))

    def substituted(self, values: Mapping[Symbol, Expr]) -> Categorical:
        return Categorical({k: substitute(p, values) for k, p in self.probabilities.items()})

    def constraints(self) -> list[Constraint]:
        return [Constraint(p, True) for p in self.probabilities.values() if p.free_symbols]

    def _terms(self) -> list[Term]:
        terms = (
            Term(from_expr(probability), point_kernel(ONE * k))
            for k, probability in self.probabilities.items()
        )
        return [term for term in terms if sign(term.weight)]

    @cached_property
    def _running_totals(self) -> tuple[list[int], list[Value]] | None:
        weights = [weight for weight, _ in self.terms]
        if Quantity in map(type, weights):
            return None
        outcomes = [int(as_fraction(kernel.low)) for _, kernel in self.terms]
        return outcomes, list(accumulate(weights, initial=ZERO))

    def mass_between(self, low: Value, high: Value) -> Value:
        if self._running_totals is None or Quantity in (type(low), type(high)):
            return super().mass_between(low, high)
        outcomes, totals = self._running_totals
        start, stop = (
            bisect.bisect_left(outcomes, end if type(end) is float else int(as_fraction(end)))
            for end in (low, high)
        )
        return totals[stop] - totals[start]

    @property
    def support(self) -> FiniteSet:
        return FiniteSet(*(k for k, probability in self.probabilities.items() if probability != 0))

    @cached_property
    def _table(self) -> tuple[Doubles, Doubles]:
        """The outcomes that can occur, and their log probabilities."""
        import numpy as np

        rows = [(to_double(kernel.low), to_double(log(weight))) for weight, kernel in self.terms]
        outcomes, logs = np.array(rows).T
        return outcomes, logs

    def log_densities(self, columns: Doubles) -> Doubles:
        import numpy as np

        (row,), (outcomes, logs) = columns, self._table
        nearest = np.searchsorted(outcomes, row).clip(max=len(outcomes) - 1)
        return np.where(outcomes[nearest] == row, logs[nearest], -np.inf)

    _accurate_logs = log_densities
