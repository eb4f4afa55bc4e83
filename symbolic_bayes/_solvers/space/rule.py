"""Which decision is best where: the priors and the ``Costs`` of a problem, as arrays."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sympy import Expr

from ..._exact import matrices
from ..._exact.quantities import ONE, ZERO, Value, less, sign, to_double
from ..._numerics import precision
from ..._numerics.arithmetic import LARGEST, Arithmetic, log_sum
from ..._numerics.caching import cached_property
from ...distributions.distribution import Distribution
from ..spec import ProblemSpec

UNDERFLOW = 1e-280  # a smaller sum of products may have lost terms, and is redone in logs
TIE_ULPS = 16  # about the rounding of a log density, in units of its last place
Key = np.ndarray | Mapping[int, Value]


@dataclass(frozen=True)
class Band:
    """The decision taken where f1/f0 is between two exact values; None is 0 or infinity."""

    decision: int
    low: Value | None
    high: Value | None

    def tails(self, truth: int) -> list[tuple[Value, int]]:
        """Return a cut and a side for the tail that holds the band, and for any to take from it.

        They point away from where the class mostly lies, so that their difference keeps its digits.
        """
        is_lower = self.low is None or (truth == 1 and self.high is not None)
        cuts, side = ((self.high, self.low), -1) if is_lower else ((self.low, self.high), 1)
        return [(cut, side) for cut in cuts if cut is not None]


@dataclass(frozen=True, eq=False)
class Rule:
    """Decide j where the sum over classes i of ``priors[i] * costs[i, j] * density[i]`` is least.

    ``own[i]`` is the decision that names class i. Ties go to the earliest decision. The priors and
    costs are exact values. The priors of a rule ``among`` some classes add to less than 1.
    """

    priors: np.ndarray
    costs: np.ndarray
    own: tuple[int, ...]

    @classmethod
    def plain(cls, priors: Sequence[Value] | np.ndarray) -> "Rule":
        """Return the rule of least error: every mistake costs 1."""
        costs = matrices.zero_unless(~np.eye(len(priors), dtype=bool), ONE)
        return cls(np.array(priors, object), costs, tuple(range(len(priors))))

    @property
    def decision_count(self) -> int:
        """The number of decisions, rejection included."""
        return self.costs.shape[1]

    def written_out(self) -> tuple[list[list[Expr]], list[list[Expr]], tuple[int, ...]]:
        """Return the fields in SymPy, which unlike exact values can be pickled and printed."""
        priors, costs = (matrices.to_matrix(part).tolist() for part in (self.priors, self.costs))
        return priors, costs, self.own

    def __reduce__(self) -> tuple[Callable[..., "Rule"], tuple[object, ...]]:
        return _read_back, self.written_out()

    def among(self, members: list[int]) -> "Rule":
        """Return the rule where only these classes can occur."""
        return Rule(self.priors[members], self.costs[members], tuple(self.own[i] for i in members))

    @cached_property
    def gains(self) -> np.ndarray | None:
        """Weights w such that the rule takes the largest w[i] * density[i], if there are any.

        There are when all the mistakes on a class cost the same, and more than naming it does.
        """
        regrets = []
        for row, own in zip(self.costs, self.own):
            mistakes = np.delete(row, own)
            if not all(c is mistakes[0] or matrices.vanishes(c - mistakes[0]) for c in mistakes):
                return None
            regrets.append(mistakes[0] - row[own] if len(mistakes) else ONE)
        if not all(less(ZERO, regret) for regret in regrets):
            return None
        gains = [q if regret == 1 else q * regret for q, regret in zip(self.priors, regrets)]
        return np.array(gains, object)

    @cached_property
    def bands(self) -> list[Band]:
        """For two classes, the decisions in order of f1/f0: the lower envelope of their risks."""
        first, second = self.priors
        if first != 0 and second != 0 and self.gains is not None:
            cut = self.gains[0] / self.gains[1]
            return [Band(self.own[0], None, cut), Band(self.own[1], cut, None)]
        decisions = range(self.decision_count)
        intercepts, slopes = self.costs  # of the risk, against the posterior odds
        if first == 0 or second == 0:
            return [Band(least(decisions, slopes if first == 0 else intercepts), None, None)]
        bands, low, best = [], None, least(decisions, intercepts, slopes)
        while rivals := [j for j in decisions if less(slopes[j], slopes[best])]:
            odds = {
                j: (intercepts[j] - intercepts[best]) / (slopes[best] - slopes[j]) for j in rivals
            }
            following = least(rivals, odds, slopes)
            high = odds[following] * first / second
            bands.append(Band(best, low, high))
            best, low = following, high
        return [*bands, Band(best, low, None)]

    def best(self, densities: Sequence[Value] | np.ndarray) -> int:
        """Return the decision of least risk where the densities are in this exact proportion."""
        return least(range(self.decision_count), np.array(densities, object) @ self.risks)

    def best_alone(self, truth: int) -> int:
        """Return the decision of least risk where only one class has any density."""
        return least(range(self.decision_count), self.risks[truth])

    def contenders(self, classes: Sequence[Distribution]) -> list[int]:
        """Return the classes that may win: not those of gain 0, nor the lesser copy of one law."""
        assert self.gains is not None
        best: dict[Distribution, int] = {}
        for i, law in enumerate(classes):
            rival = self.gains[best[law]] if law in best else ZERO
            if less(rival, self.gains[i]):
                best[law] = i
        return sorted(best.values()) or [0]

    @cached_property
    def choices(self) -> list[int]:
        """The decisions that ``scores`` has rows for."""
        return list(range(self.decision_count) if self.gains is None else self.own)

    def factors(self, arithmetic: Arithmetic) -> np.ndarray:
        """Return the gains; without them, prior times cost, less the least in each row."""
        with precision(arithmetic.bits + 8):
            if self.gains is not None:
                return arithmetic.array(matrices.to_balls(self.gains))
            lowest = np.array([[min(row, key=to_double)] for row in self.costs], object)
            return arithmetic.array(matrices.to_balls((self.costs - lowest) * self.priors[:, None]))

    @staticmethod
    def scores(logs: np.ndarray, factors: np.ndarray) -> np.ndarray:
        """Turn a row of log densities a class into a row of scores a choice. Largest is best."""
        with np.errstate(all="ignore"):
            if factors.ndim == 1:
                return logs + np.log(factors)[:, None]
            top = logs.max(axis=0).clip(-LARGEST, LARGEST)
            risks = factors.T @ np.exp(logs - top)
            scores = -np.log(risks)
            far = np.flatnonzero((risks < UNDERFLOW).any(axis=0))
            if far.size:
                terms = np.log(factors)[:, :, None] + (logs[:, far] - top[far])[:, None]
                scores[:, far] = -log_sum(terms)
            return np.minimum(scores, LARGEST)

    @cached_property
    def risks(self) -> np.ndarray:
        """The weights whose sum over P(decide j | class i) is the risk."""
        return np.where(self.costs == 0, self.costs, self.costs * self.priors[:, None])

    def single(self, i: int, j: int) -> np.ndarray:
        """Return the weights that pick out P(decide j | class i)."""
        weights = np.full(self.costs.shape, ZERO, object)
        weights[i, j] = ONE
        return weights


def _read_back(priors: list[list[Expr]], costs: list[list[Expr]], own: tuple[int, ...]) -> Rule:
    return Rule(matrices.from_exprs(priors)[:, 0], matrices.from_exprs(costs), own)


def first_reaching(scores: np.ndarray, level: np.ndarray) -> np.ndarray:
    """Return the first row that is not below a level, in each column; the last if there is none."""
    rows = np.zeros(level.shape, np.min_scalar_type(len(scores)))
    all_below = np.ones(level.shape, bool)
    for row in scores[:-1]:  # much quicker than argmax down the columns
        all_below &= row < level
        rows += all_below
    return rows.astype(np.intp)


def argmax_with_ties(scores: np.ndarray) -> np.ndarray:
    """Return the first row that is within rounding of the largest, in each column."""
    top = scores.max(axis=0)
    return first_reaching(scores, top - TIE_ULPS * np.finfo(scores.dtype).eps * (np.abs(top) + 1))


def least(choices: Iterable[int], *keys: Key) -> int:
    """Return the earliest choice that is exactly least by the first key, and then by the next."""
    best, *others = choices
    for choice in others:
        orders = (sign(key[choice] - key[best]) for key in keys)
        if next(filter(None, orders), 0) < 0:
            best = choice
    return best


def rule_of(spec: ProblemSpec) -> Rule:
    """Return the rule of least risk."""
    if spec.costs.is_plain:  # much quicker for a thousand classes
        return Rule.plain(spec.priors)
    count = len(spec.labels)
    costs = np.array([spec.costs.row(truth, count) for truth in range(count)], object)
    return Rule(np.array(spec.priors, object), costs, tuple(range(count)))
