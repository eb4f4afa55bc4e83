"""Classes and priors that are the product of two smaller problems, as on the corners of a box."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import Self

import numpy as np
import sympy
from sympy import Expr

from ...._exact import matrices
from ...._exact.cancellation_safe import CancellationSafe
from ...._exact.computed import fingerprint
from ...._exact.quantities import ONE, ZERO, from_expr, to_ball, to_expr
from ...._exact.special import Tail
from ...._numerics import arb, bits_for, precision
from ...._numerics.caching import cached_property
from ...._numerics.status import Status, weakest
from ....distributions.distribution import Distribution
from ....distributions.multivariate.normal import all_regular
from ....errors import TooFewDigits, Undecided
from ..patterns.constellation import widened
from ..patterns.factoring import Factoring, factoring_of
from ..patterns.plain_error import as_multiple_of_error, plain_rule
from ..reduction import coincide
from ..rule import Rule
from .method import GUARD_BITS, Method, Structured, settled
from .smaller import SmallerProblem, applicable

PRODUCT_GUARD_BITS = 3  # a product of two balls is less accurate than either
TINY = arb(2) ** -10_000  # a smaller error is lost in 1 - (1 - error) at any usual precision
Enclose = Callable[[SmallerProblem, np.ndarray], arb]


class ProductOfProblems(Structured):
    """Each factor is decided by itself, so the probabilities of the decisions multiply.

    Class ``grid[a, b]`` is class a of ``factors[0]``, with class b of ``factors[1]``.
    """

    name = "product of smaller problems"
    atom = "ProductError"

    def __init__(
        self,
        classes: Sequence[Distribution],
        rule: Rule,
        factoring: Factoring,
        factors: Sequence[SmallerProblem],
    ) -> None:
        super().__init__(classes, rule)
        self.grid, self.misfit, self.factors = factoring.grid, factoring.misfit, factors
        self.is_quick = all(factor.method.is_quick for factor in factors)
        self._entries = [cache(factor.entry) for factor in factors]

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        if (factoring := factoring_of(classes)) is None or rule.gains is None:
            return None
        gains = rule.gains[factoring.grid]
        sides = gains[:, 0], gains[0]
        if (gains == 0).any() or not matrices.equal(gains * gains[:1, :1], np.outer(*sides)):
            return None
        factors = []
        for laws, side in zip(factoring.classes, sides):
            if (factor := SmallerProblem.solved(laws, plain_rule(side))) is None:
                return None
            factors.append(factor)
        method = cls(classes, rule, factoring, factors)
        return None if method.misfit and method._symbols else method

    @cached_property
    def status(self) -> Status:
        if self.misfit:
            return Status.CONVERGED
        return weakest(factor.method.status for factor in self.factors)

    @cached_property
    def has_formula(self) -> bool:
        return not self.misfit and all(own.method.for_formula.has_formula for own in self.factors)

    @cached_property
    def has_exact_boundaries(self) -> bool:
        return all(factor.method.has_exact_boundaries for factor in self.factors)

    @cached_property
    def _fingerprint(self) -> str:
        laws = [[law.fingerprint for law in own.classes] for own in self.factors]
        rules = [factor.rule.written_out() for factor in self.factors]
        return fingerprint(self.grid.tolist(), laws, rules, self.rule.own)

    @cached_property
    def _breaks_ties_alike(self) -> bool:
        """Whether the earliest of some tied classes is also the earliest in each factor."""
        if all((np.diff(self.grid, axis=axis) > 0).all() for axis in (0, 1)):
            return True
        if not all_regular(self.classes):
            return False
        sides = ([self.classes[i] for i in side] for side in (self.grid[:, 0], self.grid[0]))
        pairs = (pair for side in sides for pair in itertools.combinations(side, 2))
        return not (self._symbols and any(map(coincide, pairs)))  # distinct normals never tie

    @cached_property
    def _for_ties(self) -> Method:
        """A method for the sums that depend on which of some tied classes is named."""
        for method in applicable(self.classes, self.rule):
            if not isinstance(method, ProductOfProblems):
                return method
        raise Undecided(
            "this depends on how ties are broken; list the classes in the order of "
            "itertools.product, or use error_estimate"
        )

    def _terms(self, weights: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return weights for the two factors, such that the products of their sums add up right."""
        decisions = np.array(self.rule.own)[self.grid]
        places = defaultdict(list)
        for a, named in np.ndindex(len(self.grid), len(self.grid)):
            part = weights[np.ix_(self.grid[a], decisions[named])]
            if (part != 0).any():
                places[tuple(map(tuple, part))].append((a, named))
        terms = []
        for part, pairs in places.items():
            chosen = np.full((len(self.grid),) * 2, ZERO, object)
            chosen[tuple(zip(*pairs))] = ONE
            terms.append((chosen, np.array(part, object)))
        return terms

    def _enclosed(self, weights: np.ndarray, enclose: Enclose) -> arb:
        first, second = self.factors
        if (multiple := as_multiple_of_error(weights, self.rule)) is not None:
            a, b = (enclose(factor, factor.rule.risks) for factor in self.factors)
            return to_ball(multiple.constant) + to_ball(multiple.scale) * (a + b - a * b)
        products = (enclose(first, a) * enclose(second, b) for a, b in self._terms(weights))
        return sum(products, arb(0))

    def _holds_for(self, weights: np.ndarray) -> bool:
        return as_multiple_of_error(weights, self.rule) is not None or self._breaks_ties_alike

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        if not self._holds_for(weights):
            return self._for_ties.enclose(weights, bits)
        try:
            with precision(bits + GUARD_BITS):
                ball = self._enclosed(
                    weights, lambda own, w: own.enclose(w, bits + PRODUCT_GUARD_BITS)
                )
        except TooFewDigits:
            return settled(self.enclose_quickly(weights, bits), bits, "a factor of this product")
        return widened(ball, self.misfit, bits)

    def enclose_quickly(self, weights: np.ndarray, bits: int) -> arb:
        if not self._holds_for(weights):
            return self._for_ties.enclose_quickly(weights, bits)
        more = bits + PRODUCT_GUARD_BITS
        with precision(bits + GUARD_BITS):
            ball = self._enclosed(weights, lambda own, w: own.method.enclose_quickly(w, more))
        return widened(ball, self.misfit, bits_for(1))

    def formula(self, weights: np.ndarray) -> Expr:
        if not self._holds_for(weights):
            return self._for_ties.formula(weights)
        if self.misfit:
            return super().formula(weights)
        first, second = self.factors
        if (multiple := as_multiple_of_error(weights, self.rule)) is None:
            terms = (first.formula(a) * second.formula(b) for a, b in self._terms(weights))
            return sympy.Add(*terms)
        return to_expr(multiple.constant) + to_expr(multiple.scale) * self._error

    @cached_property
    def _error(self) -> Expr:
        a, b = (factor.formula(factor.rule.risks) for factor in self.factors)
        if a.is_number and b.is_number and to_ball(from_expr(a + b)) < TINY:
            return a + b - a * b
        return CancellationSafe(1 - _complement(a) * _complement(b))

    def entry(self, i: int, j: int) -> Expr:
        if j not in self.rule.own:
            return sympy.S.Zero
        if not self._breaks_ties_alike:
            return self._for_ties.entry(i, j)
        if self.misfit:
            return super().entry(i, j)
        truth, named = (np.argwhere(self.grid == k)[0] for k in (i, self.rule.own.index(j)))
        return sympy.Mul(*(entry(*pair) for entry, *pair in zip(self._entries, truth, named)))


def _complement(error: Expr) -> Expr:
    """Return 1 less an error, in its shorter form."""
    error = error.plain() if isinstance(error, CancellationSafe) else error
    return error.complement() if isinstance(error, Tail) else 1 - error
