"""Guess the level at which a goal is met, by following the edges of one rule as the level moves.

That is far cheaper than proving all the edges at each level. It misses any that appear on the way,
so the guess only tells the bracketed search where to look.
"""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ..._exact.quantities import rough_ball, to_ball
from ..._numerics import NAN, arb, ball_function, current_bits, fmpq, to_fraction
from ..._roots.terms import X, shown
from ..._solvers.line.common_cells import common_cells
from ..._solvers.spec import ProblemSpec
from ..goals import Target
from .rules import RatioRule

LEAST_SHARE = 8  # a guess that is no root must cut off one part in so many, lest the search creep
MAX_HALVINGS = 3  # of a step in which an edge is lost
MAX_STEPS = 16  # of Newton's method, which doubles its digits with each if it converges at all


def squared(log_excess: arb) -> arb:
    """Return an excess that is linear below a peak of the ratio, where alarms grow as a root."""
    return (2 * log_excess).expm1()


class Guess(NamedTuple):
    """The log level that meets the goal, or else one about where two edges meet."""

    log_level: arb
    is_root: bool

    def serves(self, low: fmpq, high: fmpq) -> bool:
        """Whether it is a better point to try than the secant's, within a bracket."""
        margin = 0 if self.is_root else (high - low) / LEAST_SHARE
        return low + margin < self.log_level < high - margin


class EdgeFollower:
    """Newton's method for the level, and within each of its steps for each edge."""

    def __init__(self, spec: ProblemSpec, goal: Target) -> None:
        self.goal = goal
        self.cells = [cell for cell in common_cells(spec) if cell.is_shared]
        self.ends = [(rough_ball(cell.low), rough_ball(cell.high)) for cell in self.cells]
        self.densities = [
            [ball_function(shown(terms), [X]) for terms in (cell.null, cell.other)]
            for cell in self.cells
        ]

    def guess(self, rule: RatioRule, log_level: arb) -> Guess:
        """Go from the rule at a log level towards the goal, for as long as its edges last."""
        small = arb(2) ** -(current_bits() // 2)
        moving = self._moving(rule, log_level, small)
        step, halvings, below_peak = arb(0), 0, False
        for _ in range(MAX_STEPS):
            trial = (log_level + step).mid()
            moved, fall = self._moved(rule, moving, trial, small)
            if not fall > 0:
                if step == 0 or halvings == MAX_HALVINGS:
                    break
                step, halvings, below_peak = step / 2, halvings + 1, step > 0
                continue
            rule, log_level, halvings = moved, trial, 0
            here, further = self._excesses(rule, fall * small, log_level)
            if below_peak:
                here, further = squared(here), squared(further)
            step = (small * here / (here - further)).mid()
            if not step.is_finite() or abs(step) < small:
                return Guess((log_level + step).mid(), is_root=True)
        return Guess(trial, is_root=False)

    def _moving(self, rule: RatioRule, log_level: arb, small: arb) -> list[int]:
        """Return the indices of the edges, but for ends of cells and those that pass no mass."""
        rates = {
            k: self._crossing(x.mid(), log_level, rule.alarms[k], small)[1]
            for k, x in enumerate(map(to_ball, rule.edges))
            if self._at(x)[0].is_finite()
        }
        highest = max((rate for rate in rates.values() if rate > 0), default=NAN)
        return [k for k, rate in rates.items() if rate > highest * small * small]

    def _moved(
        self, rule: RatioRule, moving: list[int], log_level: arb, small: arb
    ) -> tuple[RatioRule, arb]:
        """Return the rule at a level, and how fast its false alarm falls: NaN for a lost edge."""
        edges, fall = list(rule.edges), arb(0)
        for k in moving:
            x, rate = self._crossing(to_ball(edges[k]).mid(), log_level, rule.alarms[k], small)
            if not rate.is_finite():
                return rule, NAN
            edges[k], fall = to_fraction(x), fall + rate
        is_ordered = all(rough_ball(low) < rough_ball(high) for low, high in pairwise(edges))
        return replace(rule, edges=edges), fall if is_ordered else NAN

    def _excesses(self, rule: RatioRule, fall: arb, log_level: arb) -> tuple[arb, arb]:
        """Return the excess of a rule, and that after a small fall of its false alarm."""
        false_alarm, rise = to_ball(rule.false_alarm).mid(), fall * log_level.exp()
        here = self.goal.log_excess(false_alarm, lambda: to_ball(rule.miss).mid())
        further = self.goal.log_excess(false_alarm - fall, lambda: to_ball(rule.miss).mid() + rise)
        return here.mid(), further.mid()

    def _crossing(self, x: arb, log_level: arb, rising: bool, small: arb) -> tuple[arb, arb]:
        """Return the edge near a point, and the null's mass that it passes per unit of level."""
        for _ in range(MAX_STEPS):
            null, log_ratio = self._at(x)
            nudge = (small * abs(x) if x != 0 else small).mid()
            slope = ((self._at(x + nudge)[1] - log_ratio) / nudge).mid()
            if not (slope > 0 if rising else slope < 0):
                break
            x = (x + (log_level - log_ratio) / slope).mid()
            if abs(log_level - log_ratio) < small:
                return x, null / abs(slope)
        return NAN, NAN

    def _at(self, x: arb) -> tuple[arb, arb]:
        """Return the null's density and the log ratio; NaN unless x is inside a shared cell."""
        for (low, high), (null, other) in zip(self.ends, self.densities):
            if low < x < high:
                height = null(x)
                return height.mid(), (other(x) / height).log().mid()
        return NAN, NAN
