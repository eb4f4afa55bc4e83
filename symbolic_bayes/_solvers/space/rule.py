"""Which decision is best where."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._exact import matrices
from ..._exact.quantities import ONE, ZERO, less, sign, to_double
from ..._numerics import precision
from ..._numerics.arithmetic import Arithmetic, log_sum
from ..._numerics.caching import cached_property
from ..spec import ProblemSpec

Law = Any


@dataclass(frozen=True, eq=False)
class Rule:
    """Decide j where the sum over classes i of ``priors[i] * costs[i, j] * density[i]`` is least.

    ``own[i]`` is the decision that names class i. Ties go to the earliest decision. All are exact values.
    """

    priors: np.ndarray
    costs: np.ndarray
    own: tuple[int, ...]

    def among(self, members: list[int]) -> "Rule":
        """Return the rule where only these classes can occur."""
        return Rule(self.priors[members], self.costs[members], tuple(self.own[i] for i in members))

    @cached_property
    def gains(self) -> np.ndarray | None:
        """Weights w such that the rule takes the largest w[i] * density[i]; None if there are none."""
        saved = []
        for row, own in zip(self.costs, self.own):
            others = np.delete(row, own)
            if any(
                cost is not others[0] and not matrices.vanishes(cost - others[0]) for cost in others
            ):
                return None
            saved.append(others[0] - row[own] if len(others) else ONE)
        if not all(less(ZERO, value) for value in saved):
            return None
        return np.array(
            [q if value == 1 else q * value for q, value in zip(self.priors, saved)], object
        )

    def contenders(self, classes: list[Any]) -> list[int]:
        """Return the classes that may win: not those of gain 0, nor the lesser copy of one law."""
        assert self.gains is not None
        best: dict[Any, int] = {}
        for i, law in enumerate(classes):
            rival = self.gains[best[law]] if law in best else ZERO
            if less(rival, self.gains[i]):
                best[law] = i
        return sorted(best.values()) or [0]

    @cached_property
    def choices(self) -> list[int]:
        """The decisions that ``scores`` has rows for."""
        return list(range(self.costs.shape[1]) if self.gains is None else self.own)

    def factors(self, arithmetic: Arithmetic) -> np.ndarray:
        """Return the gains; without them, prior times cost, less the least in each row."""
        with precision(arithmetic.bits + 8):
            if self.gains is not None:
                return arithmetic.array(matrices.to_balls(self.gains))
            least = np.array([[min(row, key=to_double)] for row in self.costs], object)
            return arithmetic.array(matrices.to_balls((self.costs - least) * self.priors[:, None]))

    @staticmethod
    def scores(logs: np.ndarray, factors: np.ndarray) -> np.ndarray:
        """From a row of log densities for each class, return a row for each choice; the largest is best."""
        with np.errstate(all="ignore"):
            if factors.ndim == 1:
                return logs + np.log(factors)[:, None]
            top = logs.max(axis=0).clip(-1e300, 1e300)
            risks = factors.T @ np.exp(logs - top)
            scores = -np.log(risks)
            if (far := np.flatnonzero((risks < 1e-280).any(axis=0))).size:
                scores[:, far] = -log_sum(
                    np.log(factors)[:, :, None] + (logs[:, far] - top[far])[:, None]
                )
            return np.minimum(scores, 1e300)

    @cached_property
    def risks(self) -> np.ndarray:
        """The weights whose sum over P(decide j | class i) is the risk."""
        return np.where(self.costs == 0, self.costs, self.costs * self.priors[:, None])

    def single(self, i: int, j: int) -> np.ndarray:
        """Return the weights that pick out P(decide j | class i)."""
        weights = np.full(self.costs.shape, ZERO, object)
        weights[i, j] = ONE
        return weights


def leaders(scores: np.ndarray) -> np.ndarray:
    """Return the first row that is within rounding of the largest, at each place."""
    top, slack = scores.max(axis=0), 16 * np.finfo(scores.dtype).eps
    least = top - slack * (np.abs(top) + 1)
    places, behind = np.zeros(top.shape, np.min_scalar_type(len(scores))), True
    for row in scores[:-1]:  # much quicker than argmax down the columns
        places += (behind := behind & (row < least))
    return places.astype(np.intp)


def least(choices: Any, *keys: Any) -> int:
    """Return the earliest choice that is least by the first key, and then by the next."""
    best, *others = choices
    for j in others:
        signs = (sign(key[j] - key[best]) for key in keys)
        best = j if next(filter(None, signs), 0) < 0 else best
    return best


def rule_of(spec: ProblemSpec) -> Rule:
    """Return the rule of least risk."""
    count = len(spec.labels)
    if spec.costs.is_plain:  # much quicker for a thousand classes
        costs = matrices.zero_unless(~np.eye(count, dtype=bool), ONE)
    else:
        costs = np.array([spec.costs.row(truth, count) for truth in range(count)], object)
    return Rule(np.array(spec.priors, object), costs, tuple(range(count)))
