"""The type of every class on the line."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import sympy
from sympy import Expr, S, Symbol

from .._exact.forms import piecewise
from .._exact.logarithms import with_short_logarithms
from .._exact.quantities import ONE, Value, to_expr
from .._inputs.numbers import exact_coordinates
from .._numerics import arb, ball_function
from .._numerics.caching import cached_property
from .._roots.terms import ExpTerm, Term, X
from ..errors import InvalidInput
from .distribution import Distribution
from .evaluation.tails import mass_of

if TYPE_CHECKING:
    from numpy.random import Generator

    from .._numerics.doubles import Doubles
    from .sampling.samplers import LogDensity, Sampler
    from .sampling.staircase import Staircase


class Univariate(Distribution):
    """A distribution on the line, or on the integers. ``a*law + b`` is the law of a*X + b.

    Every class of a problem in one variable is one, and no class of any other problem is.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> law = 2 * sb.Exponential(1) + 3
    >>> law.support, law.sf(5), law.quantile(0.5)
    (Interval(3, oo), exp(-1), 2*log(2) + 3)
    """

    @property
    def dimension(self) -> int:
        return 1

    @property
    def discrete(self) -> bool:
        return False

    @property
    def discrete_axes(self) -> tuple[int, ...]:
        return (0,) if self.discrete else ()

    @property
    def support(self) -> sympy.Set:
        ends = {(to_expr(kernel.low), to_expr(kernel.high)) for _, kernel in self.terms}
        if not self.discrete:
            return sympy.Union(*(sympy.Interval(*pair) for pair in ends))
        single = sympy.FiniteSet(*(low for low, high in ends if high - low == 1))
        return sympy.Union(
            single, *(integers(low, high - 1) for low, high in ends if high - low != 1)
        )

    @abstractmethod
    def substituted(self, values: Mapping[Symbol, Expr]) -> Univariate: ...

    @abstractmethod
    def _terms(self) -> list[Term]: ...

    @cached_property
    def terms(self) -> list[Term]:
        """The density as weighted kernels. A discrete kernel covers low <= x < high."""
        return self._terms()

    def weighted(self, weight: Value) -> list[Term]:
        """Return the terms of weight*density.

        Parameters
        ----------
        weight : exact value
        """
        return [Term(weight if own is ONE else weight * own, kernel) for own, kernel in self.terms]

    def mass_between(self, low: Value, high: Value) -> Value:
        """Return P(low <= X < high) as the solvers hold numbers. Users want ``mass``.

        Parameters
        ----------
        low, high : exact value
            In order, and whole for a discrete class.
        """
        return mass_of(self.terms, low, high)

    def shifted(self, origin: Sequence[Value]) -> Univariate:
        return self - to_expr(origin[0])

    def typical_value(self) -> float:
        """Return roughly where the class lies, if that is cheap to say."""
        return 0.0

    def log_density(self, *point: Expr) -> Expr:
        (x,) = exact_coordinates(point)
        return _as_in_books(super().log_density(x), x)

    def log_densities(self, columns: Doubles) -> Doubles:
        import numpy as np

        (row,) = columns
        logs = self._array_density.log([row])
        return np.where(np.isnan(logs) | (self.discrete & (row != np.round(row))), -np.inf, logs)

    @property
    def sampler(self) -> Sampler:
        return self._staircase

    @cached_property
    def _staircase(self) -> Staircase:
        from .sampling.staircase import Staircase, anchors_of

        return Staircase(self.log_densities, anchors_of(self), self.discrete, self._cover)

    @property
    def _cover(self) -> LogDensity | None:
        """A cheap log density that bounds this one up to a factor, if this one is dear."""
        return None

    def _draw(self, count: int, rng: Generator) -> Doubles:
        from .sampling.charts import draw_on_line

        return draw_on_line(self, count, rng)

    def _inverse_cdf(self, p: Expr) -> Expr | None:
        """Return the quantile of a probability strictly between 0 and 1, if it has a formula."""
        return None

    def _tail_in_doubles(self, points: Doubles, side: int) -> Doubles | None:
        """Return the cdf (side -1) or the sf (side 1), if that is cheaper than the density."""
        return None

    def _moved(self, scale: Expr, shift: Expr) -> Univariate:
        """Return the class of scale*X + shift, for a map that is not constant or the identity."""
        from .transformed import affine

        return affine(self, scale, shift)

    @cached_property
    def _ball_terms(self) -> list[tuple[Value, ExpTerm, Callable[..., arb]]]:
        return [(weight, own, ball_function(own.shown(), [X])) for weight, own in self.terms]


def on_the_line(law: Distribution, wanted: str) -> Univariate:
    """Return a class as one on the line, or refuse it."""
    checked = law._checked
    if isinstance(checked, Univariate):
        return checked
    if checked.dimension == 1:
        raise InvalidInput(f"{wanted} needs a density, and {law!r:.200} is constant")
    raise InvalidInput(
        f"{wanted} is for a class on the line, and this has {checked.dimension} coordinates; "
        "take a marginal first"
    )


def integers(first: Expr, last: Expr) -> sympy.Set:
    """Return the set of whole numbers between two ends, which are included if finite."""
    if first.is_infinite and last.is_infinite:
        return S.Integers
    if first.free_symbols | last.free_symbols:
        return sympy.Intersection(S.Integers, sympy.Interval(first, last), evaluate=False)
    return sympy.Range(first, last + 1)


def _as_in_books(log: Expr, x: Expr) -> Expr:
    """Shorten the constants of a log density at x, and join two lines that meet at a corner."""
    if not isinstance(log, sympy.Piecewise):
        return _without_roots(log)
    branches = [(_without_roots(value), condition) for value, condition in log.args]
    if len(branches) == 3 and _cover_the_line(branches[0][1], branches[1][1]):
        (first, condition), (second, _), _ = branches
        margin = condition.gts - condition.lts
        slope = sympy.cancel((first - second) / margin)
        if not slope.has(*x.free_symbols):
            return sympy.expand_mul((first + second) / 2) + slope * sympy.Abs(margin) / 2
        return piecewise([(first, condition), (second, S.true)])
    return piecewise(branches)


def _cover_the_line(first: sympy.Basic, second: sympy.Basic) -> bool:
    """Whether two conditions are a <= b and b <= a."""
    weak = sympy.LessThan | sympy.GreaterThan
    if not isinstance(first, weak) or not isinstance(second, weak):
        return False
    return bool(first.gts == second.lts and first.lts == second.gts)


def _without_roots(log: Expr) -> Expr:
    """Write log(sqrt(2)/(2*sqrt(pi))) as -log(2*pi)/2."""
    terms = []
    for term in sympy.Add.make_args(log):
        if isinstance(term, sympy.log) and term.is_number and term.has(1 / sympy.sqrt(S.Pi)):
            square = term.args[0] ** 2
            if (square * S.Pi).is_Rational:
                term = with_short_logarithms(-sympy.log(1 / square) / 2)
        terms.append(term)
    return sympy.Add(*terms)
