"""The discrete families, on the integers."""

import bisect
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from sympy import Eq, Expr, S, Symbol, binomial, exp, factorial, oo

from .._exact.forms import piecewise, substitute
from .._exact.quantities import ONE, ZERO, Quantity, Value, from_expr, sign, to_expr
from .._exact.special import BetaI, GammaP, GammaQ
from .._inputs.numbers import exact
from .._inputs.probabilities import read_probabilities
from .._numerics.caching import cached_property
from .._roots.terms import Term
from ..errors import InvalidInput
from .distribution import Constraint
from .family import Count, DensityPiece, Family, Positive, Real, point_kernel
from .univariate import Univariate

MAX_CATEGORIES = 100_000


class Bernoulli(Family):
    """1 with probability ``p``, and otherwise 0.

    >>> Bernoulli(0.3).density(S.One)
    3/10
    """

    p: Real
    discrete = True

    def conditions(self) -> list[Any]:
        return [self.p >= 0, self.p <= 1]

    def certain(self) -> dict[Expr, Any]:
        return {self.p: 0, 1 - self.p: 1}

    def law(self, x: Expr) -> DensityPiece:
        return DensityPiece((0, 1), self.p**x * (1 - self.p) ** (1 - x), 1 - self.p, self.p, 1)

    @property
    def probabilities(self) -> dict[int, Expr]:
        """The chance of each value."""
        return {0: 1 - self.p, 1: self.p}

    def constraints(self) -> list[Constraint]:
        return Categorical(self.probabilities).constraints()

    def _terms(self) -> list[Term]:
        """A symbol gets a term for each value, so that the formulas hold at p = 0 and p = 1 too."""
        return Categorical(self.probabilities).terms if self.free_symbols else super()._terms()


class Binomial(Family):
    """The number of successes in ``n`` trials.

    >>> Binomial(4, 0.5).density(S(2))
    3/8
    """

    n: Count
    p: Real
    discrete = True

    def conditions(self) -> list[Any]:
        return [self.p >= 0, self.p <= 1]

    def certain(self) -> dict[Expr, Any]:
        return {self.p: 0, 1 - self.p: self.n}

    def law(self, x: Expr) -> DensityPiece:
        n, p = self.n, self.p
        density = binomial(n, x) * p**x * (1 - p) ** (n - x)
        return DensityPiece(
            (0, n), density, BetaI(n - x + 1, x, 1 - p), BetaI(x, n - x + 1, p), n * p
        )


class Poisson(Family):
    """A count with mean ``rate``.

    >>> Poisson(3).density(S(2))
    9*exp(-3)/2
    """

    rate: Positive
    discrete = True

    def law(self, x: Expr) -> DensityPiece:
        rate = self.rate
        return DensityPiece(
            (0, oo), rate**x * exp(-rate) / factorial(x), GammaQ(x, rate), GammaP(x, rate), rate
        )


class Geometric(Family):
    """The number of trials up to and with the first success, from 1.

    >>> Geometric(0.5).density(S(3))
    1/8
    """

    p: Positive
    discrete = True

    def conditions(self) -> list[Any]:
        return [self.p <= 1]

    def certain(self) -> dict[Expr, Any]:
        return {1 - self.p: 1}

    def law(self, x: Expr) -> DensityPiece:
        above = (1 - self.p) ** (x - 1)
        return DensityPiece((1, oo), self.p * above, 1 - above, above, 0)


class NegativeBinomial(Family):
    """The number of failures before so many ``successes``, each of probability ``p``.

    >>> NegativeBinomial(2, 0.75).density(S.Zero)
    9/16
    """

    successes: Positive
    p: Positive
    discrete = True

    def conditions(self) -> list[Any]:
        return [self.p <= 1]

    def certain(self) -> dict[Expr, Any]:
        return {1 - self.p: 0}

    def law(self, x: Expr) -> DensityPiece:
        r, p = self.successes, self.p
        density = binomial(x + r - 1, x) * p**r * (1 - p) ** x
        return DensityPiece((0, oo), density, BetaI(r, x, p), BetaI(x, r, 1 - p), r * (1 - p) / p)


class Categorical(Univariate):
    """A list of the probabilities of 0, 1, 2, ..., or a mapping from whole numbers to theirs.

    >>> Categorical({1: 0.25, 5: 0.75}).density(S(5))
    3/4
    """

    discrete = True

    def __init__(self, probabilities: Any) -> None:
        if not hasattr(probabilities, "__len__") or not 0 < len(probabilities) <= MAX_CATEGORIES:
            raise InvalidInput(
                f"Categorical takes a list or mapping of 1 to {MAX_CATEGORIES} probabilities"
            )
        table = dict(
            probabilities.items() if hasattr(probabilities, "items") else enumerate(probabilities)
        )
        outcomes = [
            None if isinstance(outcome, str) else exact(outcome, "a category") for outcome in table
        ]
        if not all(outcome is not None and outcome.is_Integer for outcome in outcomes):
            raise InvalidInput(
                f"categories must be whole numbers, not {list(table)!r:.80}; number them"
            )
        chances = read_probabilities(
            list(table.values()), range(len(table)), "probabilities of Categorical"
        )
        self.probabilities = dict(sorted(zip(map(int, outcomes), map(to_expr, chances))))  # type: ignore[arg-type]

    def __repr__(self) -> str:
        return f"Categorical({self.probabilities})"

    def density(self, x: Expr) -> Expr:
        if x.is_number:
            return self.probabilities.get(x, S.Zero)
        return piecewise(
            [*((chance, Eq(x, k)) for k, chance in self.probabilities.items()), (S.Zero, True)]
        )

    @property
    def free_symbols(self) -> set[Symbol]:
        return set().union(*(chance.free_symbols for chance in self.probabilities.values()))

    def substituted(self, values: Mapping[Symbol, Expr]) -> "Categorical":
        return Categorical(
            {k: substitute(chance, values) for k, chance in self.probabilities.items()}
        )

    def constraints(self) -> list[Constraint]:
        return [
            Constraint(chance, True)
            for chance in self.probabilities.values()
            if chance.free_symbols
        ]

    def _terms(self) -> list[Term]:
        terms = (
            Term(from_expr(chance), point_kernel(ONE * k))
            for k, chance in self.probabilities.items()
        )
        return [term for term in terms if sign(term.weight)]

    @cached_property
    def _running_totals(self) -> tuple[list[int], list[Value]] | None:
        weights = [weight for weight, _ in self.terms]
        outcomes = [int(kernel.low) for _, kernel in self.terms]
        return (
            None
            if Quantity in map(type, weights)
            else (outcomes, list(accumulate(weights, initial=ZERO)))
        )

    def mass_between(self, low: Value, high: Value) -> Value:
        if self._running_totals is None or Quantity in (type(low), type(high)):
            return super().mass_between(low, high)
        outcomes, totals = self._running_totals
        start, stop = (
            bisect.bisect_left(outcomes, end if type(end) is float else int(end))
            for end in (low, high)
        )
        return totals[stop] - totals[start]
