"""Classes taken apart into the distinct components of their mixtures."""

import itertools
import math
from collections.abc import Hashable, Iterator, Sequence
from functools import cache

import numpy as np
from sympy import Add, Mul

from ....._exact import matrices
from ....._exact.quantities import ONE, ZERO, Value, from_expr, to_double
from ....._numerics import precision
from ....._numerics.arithmetic import DOUBLES, Arithmetic, log_sum
from .....distributions.distribution import Distribution, on_support, restricted
from .....distributions.independent import Independent
from .....distributions.mixtures import weighted_leaves
from .....distributions.multivariate.formula import JointDensity
from ...patterns.blocks import independent_coordinates
from ...rule import Rule
from .scales import X, Y
from .singularities import is_positive

MAX_PRODUCTS = 64  # of the terms of several sums or mixtures; more are too slow to compare
COST_BITS = 512  # so many that equal costs round alike in any arithmetic


class Components:
    """The distinct ``laws``, and their ``shares``: a row for each law, and a column a class.

    Attributes
    ----------
    costs
        Gives in any arithmetic a row for each law: its weight in the risk of each decision.
    may_cancel
        Whether two decisions may be the best where the laws that they differ on are faint, as
        where two classes share a wide background. Rounding then hides which risk is the less.
    """

    def __init__(self, classes: Sequence[Distribution], rule: Rule) -> None:
        laws: dict[Hashable, Distribution] = {}
        shares: dict[Hashable, np.ndarray] = {}
        costs: dict[Hashable, np.ndarray] = {}
        for truth, whole in enumerate(classes):
            for weight, law in _weighted_parts(whole):
                key = _key(law)
                laws[key] = law
                shares.setdefault(key, np.full(len(classes), ZERO, object))[truth] += weight
                costs[key] = rule.risks[truth, rule.choices] * weight + costs.get(key, ZERO)
        self.laws, self.shares = list(laws.values()), np.array(list(shares.values()))
        with precision(COST_BITS):
            balls = matrices.to_balls(np.array([r - min(r, key=to_double) for r in costs.values()]))
        self.costs = cache(lambda arithmetic: arithmetic.middle(arithmetic.array(balls)))

        ascending = np.sort(self.costs(DOUBLES), axis=1)
        ties = ascending[:, 1:] == ascending[:, :-1]
        is_shared = (self.shares != 0).sum(axis=1, keepdims=True) > 1
        ties_matter = (ascending[:, 1:] == 0) | (is_shared & (ascending[:, 1:] < ascending[:, -1:]))
        can_occur = (self.shares != 0) @ (rule.priors != 0)
        self.may_cancel = bool((ties & ties_matter)[can_occur].any())

    def scores(self, densities: np.ndarray, arithmetic: Arithmetic) -> np.ndarray:
        """Return how far each decision is behind a rival, on the laws alone that they differ on.

        ``densities`` has a row for each law: of balls, or else of logarithms.
        """
        costs, columns = self.costs(arithmetic), densities.reshape(len(densities), -1)
        scores = arithmetic.zeros(costs.shape[1], columns.shape[1])
        for a, b in itertools.combinations(range(len(scores)), 2):
            savings = costs[:, b] - costs[:, a]
            saved, lost = (_log_total(side, columns, arithmetic) for side in (savings, -savings))
            for decision, lead in ((a, saved - lost), (b, lost - saved)):
                scores[decision] = np.where(lead < scores[decision], lead, scores[decision])
        return scores.reshape(-1, *densities.shape[1:])


def _key(law: Distribution) -> Hashable:
    """Return what equal laws have in common, whatever their coordinates are called."""
    if isinstance(law, JointDensity):
        return law.density(X, Y)
    return law.components if isinstance(law, Independent) else law


def _weighted_parts(whole: Distribution) -> Iterator[tuple[Value, Distribution]]:
    """Yield the leaves of a mixture, with sums and products of small mixtures taken apart too."""
    for weight, law in weighted_leaves(whole):
        sides = [list(weighted_leaves(side)) for side in independent_coordinates(law)]
        if 1 < math.prod(map(len, sides)) <= MAX_PRODUCTS:
            for (a, first), (b, second) in itertools.product(*sides):
                yield weight * a * b, Independent([first, second])
        elif isinstance(law, JointDensity):
            yield from ((weight * share, term) for share, term in _terms(law))
        else:
            yield weight, law


def _terms(law: JointDensity) -> list[tuple[Value, JointDensity]]:
    """Return the terms of a formula that multiplies out to positive ones, or else the whole."""
    formula, support = on_support(law.density(X, Y))
    factor, rest = formula.as_independent(X, Y, as_Add=False)
    sums = [Add.make_args(part) for part in Mul.make_args(rest)]
    if len(sums) > 1 and math.prod(map(len, sums)) > MAX_PRODUCTS:
        return [(ONE, law)]
    products = (Mul(factor, *parts) for parts in itertools.product(*sums))
    terms = [product.as_independent(X, Y, as_Add=False) for product in products]
    if len(terms) == 1 or not all(is_positive(part) for term in terms for part in term):
        return [(ONE, law)]
    return [(from_expr(c), JointDensity(restricted(shape, support), (X, Y))) for c, shape in terms]


def _log_total(weights: np.ndarray, densities: np.ndarray, arithmetic: Arithmetic) -> np.ndarray:
    """Return the log of the weighted sum of the densities whose weights are positive."""
    used = weights > 0
    if not used.any():
        return arithmetic.array([-np.inf])
    if arithmetic.in_balls:
        return np.log(weights[used] @ densities[used])
    return log_sum(np.log(weights[used, None]) + densities[used])
