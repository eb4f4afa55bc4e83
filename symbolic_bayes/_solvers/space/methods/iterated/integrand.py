"""The densities of some classes and the scores of the decisions, on arrays of points."""

import itertools
from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import NamedTuple

import numpy as np
import sympy

from ....._arrays.compiler import ArrayFunction
from ....._exact import matrices
from ....._exact.quantities import ONE, from_expr
from ....._numerics import arb, precision
from ....._numerics.arithmetic import DOUBLE_DOUBLES, DOUBLES, Arithmetic, Balls, to_doubles
from ....._numerics.caching import cached_property
from .....distributions.distribution import Distribution
from .....distributions.mixtures import leaves
from .....distributions.multivariate.formula import JointDensity
from .....distributions.multivariate.normal import all_regular
from ...rule import Rule
from ..plane.arrangement import Conditional
from .components import Components
from .scales import Scales, X, Y, origin_of, recentred
from .singularities import break_curves, has_stray_pole, poles

# Work is counted in operations on doubles.
WORK_OF_A_CALL = 4000  # Python's share of one operation on an array
OPERATIONS_AROUND_A_DENSITY = 50  # those of the search and of the quadrature, for each point
OPERATIONS_IN_PAIRS = 30  # for each component and class, to compare the decisions two at a time
BESSEL_K_IN_BALLS = 2000  # the operations on balls that this one function is worth

MAGNIFIED_BITS = 19  # what ``magnified_scores`` gains over doubles, within the bits of pairs
NEAR_TIE = 2.0**-20  # scores that are further apart need no more digits
EXACT_TIE_BITS = 300  # decisions that agree to so many bits are taken to be the same
THIN_BITS = 256  # may cancel in the conditional variance of a thin normal class
FAR_OUT = 1e4  # times the extent of the classes
HEAVY_TAIL = 36  # a log density that has fallen by less, so far out, leaves mass beyond rounding
TAIL_TIE = 0.01  # scores that are closer, so far out, are taken to tend to a tie


class Normals(NamedTuple):
    """A row for each normal law: its ``Conditional``, and the log of the top of its law of x."""

    x: np.ndarray
    x_scale: np.ndarray
    y: np.ndarray
    slope: np.ndarray
    y_scale: np.ndarray
    log_peak: np.ndarray

    def along(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the log of each law's mass along each line, and its mean there."""
        across = (x - self.x) / self.x_scale
        return self.log_peak - across * across * 0.5, (x - self.x) * self.slope + self.y


class Integrand:
    """Classes as functions of X and Y, which are shifted to suit doubles.

    Decisions are made by ``rule``; with none, there is one decision. The work of every evaluation
    is reported to ``spend``.

    Attributes
    ----------
    curves
        Functions that change sign where a density is not smooth.
    pole_order
        The highest order of a pole along an axis, or 0.
    has_stray_pole
        Whether a pole may lie away from 0, where doubles cannot reach all of its mass.
    has_cusp_at_x_zero
        Whether the densities are finite there and a slope is not, so that edges crowd beside it.
    normals
        If the classes are mixtures of normals, gives their ``components`` in any arithmetic.
    is_typed
        Whether some class is a bare formula, whose mass may lie where ``scales`` does not say.
    """

    def __init__(
        self, classes: Sequence[Distribution], rule: Rule | None, spend: Callable[[float], None]
    ) -> None:
        formulas = [law.density(X, Y) for law in classes]
        orders = (pole.order for f in formulas for axis in (X, Y) for pole in poles(f, axis))
        self.pole_order = max([0.0, *orders])
        self.has_stray_pole = has_stray_pole(formulas, (X, Y))
        bumps = [bump for law in classes for bump in law.bumps]
        self._origin = np.array([from_expr(origin_of(bumps, axis)) for axis in (X, Y)], object)
        self.components = Components(classes, rule or Rule.plain([ONE]))
        self.normals = cache(self._normals)
        if self.components.may_cancel:
            formulas += [law.density(X, Y) for law in self.components.laws]
        for axis in (X, Y):
            formulas, bumps = recentred(formulas, bumps, axis)
        self.scales = Scales(bumps)
        at_zero = [pole.order for f in formulas for pole in poles(f, X) if pole.place == 0]
        self.has_cusp_at_x_zero = max(at_zero, default=0) < 0
        functions = [ArrayFunction(formula, (X, Y)) for formula in formulas]
        self.densities, self._parts = functions[: len(classes)], functions[len(classes) :]
        curves = (curve for f in self.densities for curve in break_curves(f.expr, (X, Y)))
        self.curves = [ArrayFunction(curve, (X, Y)) for curve in dict.fromkeys(curves)]
        self.is_typed = any(
            isinstance(part, JointDensity) for law in classes for part in leaves(law)
        )
        self.is_elementary = all(density.is_elementary for density in self.densities)
        self.rule, self.spend = rule, spend
        self.factors = cache(rule.factors if rule else lambda arithmetic: arithmetic.array([1]))
        self._size = sum(len(list(sympy.preorder_traversal(f.expr))) for f in self.densities)
        self._bessels = sum(len(f.expr.atoms(sympy.besselk)) for f in self.densities)

    def _normals(self, arithmetic: Arithmetic) -> Normals:
        laws, rows = self.components.laws, []
        assert all_regular(laws)
        with precision(arithmetic.bits + THIN_BITS):
            for law in laws:
                mean = matrices.to_ball_matrix((law.mean_values - self._origin)[:, None])
                part = Conditional.of(mean, matrices.to_ball_matrix(law.values[1]))
                rows.append([*part, -(part.x_scale * (2 * arb.pi()).sqrt()).log()])
            return Normals(*arithmetic.array(np.array(rows, object)).T[:, :, None])

    def _counted(self, rows: list[np.ndarray], arithmetic: Arithmetic) -> np.ndarray:
        operations = self._size + OPERATIONS_AROUND_A_DENSITY
        if arithmetic.in_balls:
            operations += BESSEL_K_IN_BALLS * self._bessels
        self.spend(_work(rows[0].size, arithmetic) * operations)
        return np.stack(rows)

    def logs(self, x: np.ndarray, y: np.ndarray, floats: Arithmetic = DOUBLES) -> np.ndarray:
        """Return the log density of each class; -inf where rounding has put a point on a pole."""
        return self._logs(self.densities, x, y, floats)

    def _logs(
        self, densities: list[ArrayFunction], x: np.ndarray, y: np.ndarray, floats: Arithmetic
    ) -> np.ndarray:
        found = self._counted([f.log((x, y), floats) for f in densities], floats)
        found[~(found < np.inf)] = -np.inf
        return found

    def values(self, x: np.ndarray, y: np.ndarray, arithmetic: Arithmetic) -> np.ndarray:
        """Return the density of each class."""
        if arithmetic == DOUBLES:
            return np.exp(self.logs(x, y))
        found = self._counted([f.value((x, y), arithmetic) for f in self.densities], arithmetic)
        if arithmetic.in_balls:
            found = arithmetic.middle(found)
            return np.where(found > 0, found, arithmetic.zeros(1))
        rough = to_doubles(found)
        is_doubtful = ~((rough > 0) & (rough < np.inf))  # 0 may also be a factor that overflowed
        if is_doubtful.any():
            found[is_doubtful] = 0
            is_lost = is_doubtful & (self.values(to_doubles(x), to_doubles(y), DOUBLES) > 0)
            at = is_lost.any(axis=0)
            if at.any():
                x, y = (np.broadcast_to(part, at.shape)[at] for part in (x, y))
                found[:, at] = np.exp(self.logs(x, y, arithmetic))
        return found

    def on_curve(
        self, curve: ArrayFunction, x: np.ndarray, y: np.ndarray, arithmetic: Arithmetic = DOUBLES
    ) -> np.ndarray:
        """Return the function of one of the ``curves``."""
        found = curve.value((x, y), arithmetic)
        self.spend(_work(found.size, arithmetic) * OPERATIONS_AROUND_A_DENSITY)
        return found

    def payoffs(self, values: np.ndarray, arithmetic: Arithmetic) -> np.ndarray:
        """Return, from the densities, what each decision gains, or minus what it risks."""
        factors = self.factors(arithmetic)
        if factors.ndim == 1:
            return (values.T * factors).T
        risks = (row.reshape(-1, *[1] * f.ndim) * f for row, f in zip(factors, values))
        return -reduce(np.add, risks)

    def scores(self, x: np.ndarray, y: np.ndarray, arithmetic: Arithmetic = DOUBLES) -> np.ndarray:
        """Return a score for each decision, on a logarithmic scale. The largest is the best."""
        if self._parts and arithmetic.in_balls:
            values = self._counted([f.value((x, y), arithmetic) for f in self._parts], arithmetic)
            return self.components.scores(arithmetic.middle(values), arithmetic)
        if self._parts:
            logs = self._logs(self._parts, x, y, arithmetic)
            self.spend(_work(logs.size, arithmetic) * len(self.densities) * OPERATIONS_IN_PAIRS)
            # The level shows how far rounding goes, which sets the margin for ties.
            return self.components.scores(logs, arithmetic) + to_doubles(logs).max(axis=0)
        if arithmetic == DOUBLES:
            logs = self.logs(x, y)
            scores = Rule.scores(logs.reshape(len(logs), -1), self.factors(DOUBLES))
            return scores.reshape(-1, *logs.shape[1:])
        payoffs = self.payoffs(self.values(x, y, arithmetic), arithmetic)
        return np.log(payoffs) if self.factors(arithmetic).ndim == 1 else -np.log(-payoffs)

    def magnified_scores(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return scores in doubles whose differences are magnified, and still right to rounding.

        Near a tie the differences come from double-doubles. A search in doubles can then tell
        apart decisions that are nearly equal.
        """
        scores = self.scores(x, y)
        top = scores.max(axis=0)
        behind = np.where(scores == top, 0, scores - top)
        is_near = (-behind < NEAR_TIE * (1 + np.abs(top))).sum(axis=0) > 1
        magnified = behind * 2.0**MAGNIFIED_BITS
        if is_near.any():
            x, y = (DOUBLE_DOUBLES.array(np.broadcast_to(a, top.shape)[is_near]) for a in (x, y))
            fine = self.scores(x, y, DOUBLE_DOUBLES)
            gaps = to_doubles(fine - fine.max(axis=0)) * 2.0**MAGNIFIED_BITS
            magnified[:, is_near] = np.where(np.isnan(gaps).any(axis=0), behind[:, is_near], gaps)
        return top + magnified

    @cached_property
    def ties_in_heavy_tails(self) -> bool:
        """Whether the two best decisions tend to a tie where rounding would then move much mass."""
        angles = np.arange(0.3, 2 * np.pi, 0.5)  # none along an axis or a diagonal
        x, y = (FAR_OUT * np.abs(part).max() for part in self.scales.sample_points())
        x, y = x * np.cos(angles), y * np.sin(angles)
        is_heavy = self.logs(x, y).max(axis=0) > self.scales.log_height - HEAVY_TAIL
        best_two = np.sort(self.scores(x, y)[:, is_heavy], axis=0)[-2:]
        return bool((np.diff(best_two, axis=0) < TAIL_TIE).any())

    @cached_property
    def contrast(self) -> float:
        """The share by which the two most similar decisions differ, at its largest.

        Rounding moves the boundary between them by about its own size over this.
        """
        balls, contrasts = Balls(EXACT_TIE_BITS + 100), [1.0]
        with precision(balls.bits):
            x, y = map(balls.array, self.scales.sample_points())
            payoffs = np.abs(self.payoffs(self.values(x, y, balls), balls))
            for pair in itertools.combinations(payoffs, 2):
                shares = (float(abs(a / b - 1)) for a, b in zip(*pair) if a > 0 and b > 0)
                contrasts.append(max(shares, default=0))
        return min(contrast for contrast in contrasts if contrast > 2.0**-EXACT_TIE_BITS)


def _work(size: int, arithmetic: Arithmetic) -> float:
    """Return the worth of one operation on an array. One on pairs takes many calls of NumPy."""
    calls = arithmetic.cost if arithmetic == DOUBLE_DOUBLES else 1
    return size * arithmetic.cost + calls * WORK_OF_A_CALL


def search_bits(magnified: bool) -> int:
    """Return the bits to which a search tells scores apart."""
    return DOUBLES.bits + (MAGNIFIED_BITS if magnified else 0)
