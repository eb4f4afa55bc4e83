"""Which decision is best where, and what every route to a probability has in common."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from ..caching import cached_property
from ..certified import arb, precision
from ..errors import Undecided
from ..setting import Setting
from ..symbolic.quantities import ONE, ZERO, Value, no_closed_form, symbols_in, to_ball, to_double, to_expr
from . import matrices
from .arithmetic import Arithmetic, log_sum
from .computed import Computed, fingerprint, has_bits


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
            if any(cost is not others[0] and matrices.known_sign(cost - others[0]) != 0 for cost in others):
                return None
            saved.append(others[0] - row[own] if len(others) else ONE)
        if any(matrices.known_sign(value) in (0, -1) for value in saved):
            return None
        return np.array([q if value == 1 else q * value for q, value in zip(self.priors, saved)], object)

    def contenders(self, classes: list[Any]) -> list[int]:
        """Return the classes that may win: not those of gain 0, nor the lesser copy of one law."""
        assert self.gains is not None
        best: dict[Any, int] = {}
        for i, law in enumerate(classes):
            if matrices.known_sign(self.gains[i] - (self.gains[best[law]] if law in best else ZERO)) not in (
                0,
                -1,
            ):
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
                scores[:, far] = -log_sum(np.log(factors)[:, :, None] + (logs[:, far] - top[far])[:, None])
            return np.minimum(scores, 1e300)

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
        signs = (matrices.required_sign(key[j] - key[best]) for key in keys)
        best = j if next(filter(None, signs), 0) < 0 else best
    return best


def rule_of(setting: Setting) -> Rule:
    """Return the rule of least risk."""
    count = len(setting.labels)
    costs = np.where(np.eye(count, dtype=bool), np.array(ZERO, object), np.array(ONE, object))
    if setting.loss is not None:
        costs = matrices.from_exprs(setting.loss)
    if setting.reject is not None:
        costs = np.concatenate([costs, matrices.from_exprs([[setting.reject]] * count)], axis=1)
    return Rule(np.array(setting.priors, object), costs, tuple(range(count)))


class Route:
    """A way to find sums of ``weights[i, j] * P(decide j | class i)``, for classes that share a support.

    A subclass gives ``ball``, and a ``formula`` of its own if it has one. It pickles as its ``recipe``.
    """

    name: str  # what the route is, in words
    atom = "Probability"
    is_quick = True  # whether ten digits usually take a few seconds at most

    def __init__(self, classes: list[Any], rule: Rule) -> None:
        self.classes, self.rule = classes, rule

    @property
    def _symbols(self) -> set[sympy.Symbol]:
        values = (*self.rule.priors, *self.rule.costs.flat)
        return set().union(*(law.free_symbols for law in self.classes), *map(symbols_in, values))

    def _needs_numbers(self, reason: str) -> None:
        if symbols := self._symbols:
            raise no_closed_form(symbols, reason)

    def ball(self, weights: np.ndarray, bits: int) -> arb:
        """Enclose the sum to so many bits, if no weight is negative."""
        raise NotImplementedError

    def vanishes(self, i: int, j: int) -> bool:
        """Whether P(decide j | class i) is known to be exactly 0."""
        return False

    def formula(self, weights: np.ndarray) -> Expr:
        """Return the sum as a SymPy expression."""
        weights, constant = weights.copy(), ZERO
        for i, row in enumerate(weights):
            possible = [j for j in range(len(row)) if row[j] != 0 and not self.vanishes(i, j)]
            if len(possible) == 1 and all(self.vanishes(i, j) for j in range(len(row)) if j != possible[0]):
                constant, possible = constant + row[possible[0]], []
            weights[i] = [weight if j in possible else ZERO for j, weight in enumerate(row)]
        if not (used := [(i, j, to_expr(w)) for (i, j), w in np.ndenumerate(weights) if w != 0]):
            return to_expr(constant)
        evaluate = partial(_sum_of, self, used)
        return sympy.Add(
            to_expr(constant), Computed(self.atom, fingerprint(self._fingerprint, used), evaluate)
        )

    def entry(self, i: int, j: int) -> Expr:
        """Return P(decide j | class i)."""
        return self.formula(self.rule.single(i, j))

    @cached_property
    def _fingerprint(self) -> str:
        return fingerprint([law.fingerprint for law in self.classes], self._recipe()[1:])

    def _recipe(self) -> tuple[Any, ...]:
        priors, costs = (matrices.to_matrix(part).tolist() for part in (self.rule.priors, self.rule.costs))
        return self.classes, priors, costs, self.rule.own

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), *self._recipe())


def _rebuild(kind: type, classes: list[Any], priors: Any, costs: Any, own: tuple[int, ...]) -> Route:
    return kind(classes, Rule(matrices.from_exprs(priors)[:, 0], matrices.from_exprs(costs), own))


def _sum_of(route: Route, used: list[tuple[int, int, Expr]], bits: int) -> arb:
    weights = np.full(route.rule.costs.shape, ZERO, object)
    for i, j, weight in used:
        weights[i, j] = matrices.from_expr(weight)
    return signed_ball([(route, weights)], bits)


def signed_ball(parts: list[tuple[Route, np.ndarray]], bits: int) -> arb:
    """Enclose the total of several routes' sums, with weights of either sign."""
    halves = []
    for route, weights in parts:
        signs = np.array([matrices.required_sign(w) for w in weights.flat]).reshape(weights.shape)
        for side in (1, -1):
            if (chosen := signs == side).any():
                halves.append(
                    (route, side, np.where(chosen, weights if side > 0 else -weights, np.array(ZERO, object)))
                )
    for extra in (0, 16, 64, 256):
        balls = [(side, route.ball(weights, bits + extra)) for route, side, weights in halves]
        with precision(bits + extra + 32):
            total = sum((side * ball for side, ball in balls), arb(0))
            if has_bits(total, bits) or all(side > 0 for side, _ in balls):
                return total
    raise Undecided("gains and losses cancel, so the risk cannot be told from 0; add a constant to the loss")


class Constant(Route):
    """The classes have one law, so one decision is best everywhere."""

    name = "one decision everywhere"

    @cached_property
    def decision(self) -> int:
        risks, best = self.rule.priors @ self.rule.costs, 0
        for j, risk in enumerate(risks):
            best = j if matrices.required_sign(risk - risks[best]) < 0 else best
        return best

    def _total(self, weights: np.ndarray) -> Value:
        return weights[:, self.decision].sum()

    def formula(self, weights: np.ndarray) -> Expr:
        return to_expr(self._total(weights))

    def ball(self, weights: np.ndarray, bits: int) -> arb:
        with precision(bits + 32):
            return to_ball(self._total(weights))
