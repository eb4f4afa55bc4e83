"""The law of a weighted sum of chi-squares and a normal variable."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import TypeGuard

import numpy as np
import sympy
from sympy import Expr, S, Symbol

from .._exact.computed import NumericConstant, fingerprint
from .._exact.forms import substitute
from .._exact.quantities import (
    INFINITY,
    ONE,
    Value,
    from_expr,
    no_closed_form,
    rough_ball,
    sign,
    to_double,
    to_expr,
)
from .._exact.special import GammaP, GammaQ, Phi
from .._inputs.named import read_vector, vector_names
from .._inputs.numbers import exact, exact_coordinates
from .._inputs.types import NumberLike, VectorLike
from .._numerics.caching import cached_property
from .._numerics.doubles import Doubles
from .._roots.terms import Term, X, opaque_kernel
from ..errors import InvalidInput
from .continuous import ChiSquared, NoncentralChiSquared, Normal
from .distribution import Constraint, on_support, register, restricted
from .parametric.keywords import with_synonyms
from .pointwise.base import Pointwise
from .pointwise.chi_squared_sums import (
    ChiSquaredSumPDF,
    ChiSquaredTerm,
    tail_in_doubles,
    tail_to_bits,
)
from .sampling.samplers import LogDensity
from .univariate import Univariate

MANY_POINTS = 100  # for more, it is quicker to integrate a density that has a formula


@register
class GeneralizedChiSquared(Pointwise):
    """The distribution of offset + sd*Z + the sum of weights[j]*chi2(dof[j], noncentrality[j]).

    The terms are independent, Z is standard normal, and chi2(f, c) has mean f + c. Both tails
    keep their relative accuracy. With several distinct weights, or a weight and an ``sd``, the
    density has no formula, and a problem's boundaries are converged but not proved.

    Parameters
    ----------
    weights : list of numbers
        Of either sign.
    dof : number or list, default 1
        The degrees of freedom of each term, above 0. They need not be whole.
    noncentrality : number or list, default 0
        That of each term, 0 or more.
    sd : number, default 0
        The standard deviation of the normal term.
    offset : number, default 0
        The constant term.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> law = sb.GeneralizedChiSquared([2, -1], [1, 3], [4, 0])
    >>> law.mean, law.variance
    (7, 78)
    >>> law.cdf(0).evalf(20), law.sf(10000).evalf(10)
    (0.21284119679622012724, 2.086907948e-1028)
    """

    @with_synonyms(sigma="sd")
    def __init__(
        self,
        weights: VectorLike | NumberLike,
        dof: VectorLike | NumberLike = 1,
        noncentrality: VectorLike | NumberLike = 0,
        sd: NumberLike = 0,
        offset: NumberLike = 0,
    ) -> None:
        listed = weights if _is_list(weights) else [weights]
        names = vector_names(listed) or range(len(list(listed)))
        self.weights = _numbers(listed, names, "weights")
        self.dof = _numbers(dof, names, "dof")
        self.noncentrality = _numbers(noncentrality, names, "noncentrality")
        self.sd, self.offset = exact(sd, "sd"), exact(offset, "offset")
        if any(f.is_positive is False for f in self.dof):
            raise InvalidInput(
                f"every dof must be above 0, but got {self.dof}; leave such a term out"
            )
        if any(value.is_negative for value in (*self.noncentrality, self.sd)):
            raise InvalidInput(
                "noncentrality and sd cannot be negative, "
                f"but got {self.noncentrality} and {self.sd}"
            )

    @property
    def _key(self) -> sympy.Tuple:
        return sympy.Tuple(self.weights, self.dof, self.noncentrality, self.sd, self.offset)

    def __repr__(self) -> str:
        return (
            f"GeneralizedChiSquared(weights={self.weights}, dof={self.dof}, "
            f"noncentrality={self.noncentrality}, sd={self.sd}, offset={self.offset})"
        )

    def _repr_latex_(self) -> None:
        return None

    @property
    def fingerprint(self) -> str:
        return fingerprint(self._key)

    @property
    def free_symbols(self) -> set[Symbol]:
        return self._key.free_symbols

    def constraints(self) -> list[Constraint]:
        positive = [Constraint(f, False) for f in self.dof]
        others = [Constraint(value, True) for value in (*self.noncentrality, self.sd)]
        return [constraint for constraint in positive + others if constraint.expr.free_symbols]

    def substituted(self, values: Mapping[Symbol, Expr]) -> "GeneralizedChiSquared":
        return GeneralizedChiSquared(*substitute(self._key, values))

    def _moved(self, scale: Expr, shift: Expr) -> Univariate:
        weights = [scale * weight for weight in self.weights]
        sd, offset = abs(scale) * self.sd, scale * self.offset + shift
        return GeneralizedChiSquared(weights, self.dof, self.noncentrality, sd, offset)

    @cached_property
    def _squares(self) -> list[ChiSquaredTerm]:
        """One term for each distinct weight other than 0."""
        sums: dict[Expr, tuple[Expr, Expr]] = {}
        for weight, dof, noncentrality in zip(self.weights, self.dof, self.noncentrality):
            if weight != 0:
                earlier = sums.get(weight, (S.Zero, S.Zero))
                sums[weight] = earlier[0] + dof, earlier[1] + noncentrality
        weights = sorted(sums, key=sympy.default_sort_key)
        return [ChiSquaredTerm(weight, *sums[weight]) for weight in weights]

    @property
    def mean(self) -> Expr:
        """The expected value."""
        return sympy.Add(self.offset, *(w * (f + c) for w, f, c in self._squares))

    @property
    def variance(self) -> Expr:
        """The variance."""
        return sympy.Add(self.sd**2, *(2 * w**2 * (f + 2 * c) for w, f, c in self._squares))

    def _location_and_scale(self) -> tuple[Expr, Expr]:
        return self.mean, sympy.sqrt(self.variance)

    @cached_property
    def _simpler(self) -> Univariate | None:
        """The same distribution as a family with a formula, if it is one."""
        if not self._squares and self.sd == 0:
            raise InvalidInput(f"{self} is a constant, which has no density; give it a term")
        if not self._squares:
            return Normal(self.offset, self.sd)
        if len(self._squares) > 1 or self.sd != 0:
            return None
        ((weight, dof, noncentrality),) = self._squares
        square = ChiSquared(dof) if noncentrality == 0 else NoncentralChiSquared(dof, noncentrality)
        return weight * square + self.offset

    def density(self, *point: Expr) -> Expr:
        if self._simpler:
            return self._simpler.density(*point)
        (x,) = exact_coordinates(point)
        gap, numbers = x - self.offset, [number for own in self._squares for number in own]
        side = self._side
        is_corner = gap == 0 and self.sd == 0 and not (side or self.free_symbols)
        if is_corner and sum(term.dof for term in self._squares) <= 2:
            return S.Infinity  # squares of both signs make a pole
        inside = side * gap > 0 if side else S.true
        return restricted(ChiSquaredSumPDF(gap, self.sd, *numbers), inside)

    @property
    def _side(self) -> int:
        """1 or -1 if all the mass is on that side of the offset, and otherwise 0."""
        if self.sd == 0 and all(term.weight.is_positive for term in self._squares):
            return 1
        if self.sd == 0 and all(term.weight.is_negative for term in self._squares):
            return -1
        return 0

    def _terms(self) -> list[Term]:
        if self._simpler:
            return self._simpler.terms
        if self.free_symbols:
            raise no_closed_form(self.free_symbols, "a sum of chi-squares has no formula")
        formula, offset = on_support(self.density(X))[0], from_expr(self.offset)
        spans = [(-INFINITY, INFINITY)]
        if self.sd == 0:  # the density has a corner or a pole at the offset
            sides = {-1: (-INFINITY, offset), 1: (offset, INFINITY)}
            spans = [span for side, span in sides.items() if side != -self._side]
        return [
            Term(ONE, opaque_kernel(formula, *span, self.mass_between, self._breakpoints))
            for span in spans
        ]

    def mass_between(self, low: Value, high: Value) -> Value:
        start, stop = to_expr(low), to_expr(high)
        if stop.is_infinite or (rough_ball(low) > rough_ball(from_expr(self.mean))):
            return from_expr(self._tail(start, 1) - self._tail(stop, 1))
        return from_expr(self._tail(stop, -1) - self._tail(start, -1))

    def _tail(self, x: Expr, side: int) -> Expr:
        """Return P(X > x) for side 1, and P(X <= x) for side -1."""
        if x.is_infinite:
            return S.One if side * x < 0 else S.Zero
        gap = side * (self.offset - x)
        squares = [term._replace(weight=side * term.weight) for term in self._squares]
        if not squares and self.sd != 0:
            return Phi(gap / self.sd)
        if symbols := self.free_symbols | x.free_symbols:
            if self._simpler:
                ends = (from_expr(x), INFINITY) if side > 0 else (-INFINITY, from_expr(x))
                return to_expr(self._simpler.mass_between(*ends))
            raise no_closed_form(symbols, "a sum of chi-squares has no formula")
        signs = {sign(from_expr(part)) for part in (gap, *(term.weight for term in squares))} - {0}
        if self.sd == 0 and len(signs) < 2:
            return S.One if signs == {1} or (not signs and side < 0) else S.Zero
        if self.sd == 0 and len(squares) == 1 and squares[0].noncentrality == 0:
            weight, dof, _ = squares[0]
            return (GammaQ if weight > 0 else GammaP)(dof / 2, -gap / (2 * weight))
        evaluate = partial(tail_to_bits, squares, self.sd, gap)
        return NumericConstant("ChiSquaredTail", fingerprint(squares, self.sd, gap), evaluate)

    def _tail_in_doubles(self, points: Doubles, side: int) -> Doubles | None:
        if len(self._squares) + (self.sd != 0) == 1 and len(points) > MANY_POINTS:
            return None  # the density has a formula
        squares = [(side * float(w), float(f), float(c)) for w, f, c in self._squares]
        sd, offset = float(self.sd), float(self.offset)
        tails = [tail_in_doubles(squares, sd, side * offset, side * x) for x in points.tolist()]
        for index in np.flatnonzero(np.isnan(tails)):
            x = exact(points[index], infinite=True)
            tails[index] = to_double(from_expr(self._tail(x, side)))
        return np.array(tails)

    def log_densities(self, columns: Doubles) -> Doubles:
        if self._simpler:
            return self._simpler.log_densities(columns)
        return super().log_densities(columns)

    def _accurate_logs(self, columns: Doubles) -> Doubles:
        if self._simpler:
            return self._simpler._accurate_logs(columns)
        return super()._accurate_logs(columns)

    @property
    def _cover(self) -> LogDensity | None:
        dof = sum(term.dof for term in self._squares)
        has_pole = self.sd == 0 and (dof < 2 or (dof == 2 and not self._side))
        return None if self._simpler or has_pole else super()._cover

    def _inverse_cdf(self, p: Expr) -> Expr | None:
        return None if self._squares or not self._simpler else self._simpler._inverse_cdf(p)

    def _draw(self, count: int, rng: np.random.Generator) -> Doubles:
        points = rng.normal(float(self.offset), float(self.sd), (1, count))
        for weight, dof, noncentrality in self._squares:
            points += float(weight) * rng.noncentral_chisquare(
                float(dof), float(noncentrality), count
            )
        return points


def _is_list(value: object) -> TypeGuard[Iterable[object]]:
    return np.iterable(value) and not isinstance(value, str)


def _numbers(given: object, names: Sequence[Hashable], what: str) -> tuple[Expr, ...]:
    """Read one number for each term, or one that stands for all."""
    entries = read_vector(given, names, what) if _is_list(given) else [given] * len(names)
    return tuple(exact(entry, what) for entry in entries)
