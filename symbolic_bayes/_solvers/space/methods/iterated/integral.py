"""Any densities and any loss in the plane: integrate along vertical lines, then across them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from sympy import S

from ....._exact import matrices
from ....._exact.computed import has_bits
from ....._exact.nodes import Literal
from ....._numerics import arb, precision
from ....._numerics.arithmetic import DOUBLES, EXTENDED, Arithmetic, to_arb, with_errors
from ....._numerics.array_quadrature import Quadrature
from .....errors import Undecided
from ...rule import Rule, leaders
from ..method import Method
from .contests import nudge
from .edges import has_slanted_pole
from .frame import Frame, X, Y
from .layout import Layout
from .walls import Walls

MAX_BITS = 80
SMALL = 2.0**-28  # nodes that each add a smaller share to a sum need only doubles
BLOCK = 1 << 17  # places in the grids of the lines that are searched at a time


class _Missed(Exception):
    """An integral has met a new wall or, if the argument is true, finds the grid too coarse."""


class Integral:
    """One pass over the plane, for the ``total`` of the classes' weighted masses in the regions.

    ``table`` holds those masses by class and by choice, and ``masses`` each class's whole mass. Every node is
    also a check on the search: ``strays`` is each class's mass at those where another choice is the best.
    """

    def __init__(self, walls: Walls, weights: np.ndarray, rule: Quadrature) -> None:
        self.layout, self.frame, self.arithmetic = walls.layout, walls.frame, rule.arithmetic
        self.weights, self.strays = (
            self.arithmetic.array(weights),
            self.arithmetic.zeros(len(weights)),
        )
        self.walls = walls
        self.is_mixed = (
            self.layout.floats == DOUBLES and rule.arithmetic == EXTENDED and not rule.is_wary
        )
        self.size = 0.0  # the most that one call has added to the total
        across = replace(
            rule, unit=self.frame.columns[:, 2].max(), is_wary=True
        )  # for a neck nearby
        may_cling = self.layout.curves or (
            self.layout.graphs and self.frame.has_formula
        )  # mass, to an edge
        smooth = 0 if may_cling else 16 * self.layout.unit
        self.along = replace(rule, unit=self.frame.ridges[:, 2].max(), smooth=smooth)
        far, judged = self.arithmetic.array([np.inf]), 1 + len(weights)
        ends = np.concatenate([-far, walls.exactly(self.arithmetic), far])
        self.ends = self.layout.floats.array(ends)
        gaps = 0 if self.arithmetic.in_balls else np.nan_to_num(nudge(ends, 0) / 16, posinf=0)
        self.limits = (
            (ends + gaps)[:-1, None],
            (ends - gaps)[1:, None],
        )  # no node may round on to a jump
        values, errors = np.sum(across.integrate(self._lines, ends[:-1], ends[1:], judged), axis=1)
        values, inner = np.split(values, 2)
        balls = with_errors(values, np.abs(inner) + errors[: len(values)])
        strays = with_errors(0 * self.strays, self.strays)
        self.doubt = strays @ np.array([max(row) for row in weights])
        self.total, self.masses = balls[0] + self.doubt, balls[1:judged]
        self.table = balls[judged:].reshape(weights.shape) + strays[:, None]
        if self.is_mixed:
            self.table += np.frompyfunc(lambda mass: arb(0, abs(mass).min(2**-12) * 2**-46), 1, 1)(
                self.table
            )

    def _lines(self, points: np.ndarray, strips: np.ndarray, worth: np.ndarray) -> np.ndarray:
        """Return for each line the weighted sum, the classes' masses, the table, and then their errors."""
        # Rounding must not carry the search across a wall. An edge at 0 has none, and may hold a pole.
        x, low, high = (
            self.layout.floats.array(points),
            self.ends[strips, None],
            self.ends[strips + 1, None],
        )
        margin = np.minimum(32 * nudge(x, self.frame.units[0]), (high - low) / 2)
        above, below = (margin * ((end != 0) | (0 not in self.walls.edges)) for end in (low, high))
        x = np.clip(x, low + above, high - below)
        if not self.arithmetic.in_balls:
            points = np.clip(points, *(limit[strips] for limit in self.limits))
        count = 1 + x.size * len(self.layout.ladder) * len(self.frame.ridges) // BLOCK
        found = self.arithmetic.zeros(x.size, 2 * (1 + len(self.weights) + self.weights.size))
        for k in range(min(count, x.size)):
            found[k::count] = self._block(*(part.ravel()[k::count] for part in (x, points, worth)))
        return (found.reshape(*x.shape, -1) * worth[..., None]).sum(axis=1)

    def _block(self, x: np.ndarray, exact: np.ndarray, worth: np.ndarray) -> np.ndarray:
        arithmetic, (classes, choices) = self.arithmetic, self.weights.shape
        cuts, winners, signatures = self.layout.pieces(x, exact, arithmetic)
        far = np.full((len(x), 1), arithmetic.array(np.inf))
        lows, highs = np.hstack([-far, cuts]), np.hstack([cuts, far])
        used = (highs > lows) & (winners >= 0)
        lines, winners, lows, highs = np.nonzero(used)[0], winners[used], lows[used], highs[used]
        found = arithmetic.zeros(len(x), 2, 1 + classes + classes * choices)

        def integrand(y: np.ndarray, pieces: np.ndarray, steps: np.ndarray) -> np.ndarray:
            at, weights = lines[pieces, None], self.weights[:, winners[pieces]]
            if self.is_mixed:
                low, high = (end[pieces, None].astype(float) for end in (lows, highs))
                inside = np.fmin(
                    np.fmax(y.astype(float), low + nudge(low, 0)), high - nudge(high, 0)
                )
                rough = self.frame.values(x[at], inside, DOUBLES)
                values = self._sharpened(
                    rough, exact[at], y, (steps * worth[at]).astype(float), weights
                )
            else:
                rough = (values := self.frame.values(exact[at], y, arithmetic)).astype(float)
            worths = self.frame.worths(rough, DOUBLES)
            own = worths[winners[pieces], np.arange(len(y))]
            if (wrong := worths.max(axis=0) > own + np.abs(own) * 2.0**-30 + 1e-300).any():
                self.strays += values[:, wrong] @ (steps * worth[at])[wrong]
            masses = (values[:, :, None] @ steps[..., None])[..., 0, 0]
            return np.vstack([(masses * weights).sum(axis=0), masses]).T

        parts = (
            self.along.integrate(integrand, lows, highs, worth=worth[lines]) if used.any() else ()
        )
        for k, part in enumerate(parts):
            np.add.at(found[:, k, : 1 + classes], lines, part)
            columns = 1 + classes + np.arange(classes) * choices + winners[:, None]
            np.add.at(found[:, k], (lines[:, None], columns), part[:, 1:])
        if (coarse := self.strays.sum() > 1e-6) or self.walls.learn(x, signatures):
            raise _Missed(coarse)
        return found.reshape(len(x), -1)

    def _sharpened(
        self,
        rough: np.ndarray,
        x: np.ndarray,
        y: np.ndarray,
        areas: np.ndarray,
        weights: np.ndarray,
    ) -> np.ndarray:
        """Work densities out again in extended precision, but only round the nodes that count for much."""
        shares, values = rough * areas, rough.astype(y.dtype)
        weighted = (shares * weights.astype(float)[..., None]).sum(axis=0)
        self.size = max(self.size, weighted.sum())
        large = (shares.max(axis=0) > SMALL) | (weighted > self.size * SMALL - 1e-290)
        rows, columns = (np.flatnonzero(large.any(axis)) for axis in (1, 0))
        if len(rows):
            span = slice(columns[0], columns[-1] + 1)
            values[:, rows, span] = self.frame.values(x[rows], y[rows, span], self.arithmetic)
        return values

    def may_underflow(self) -> bool:
        """Whether the total is about 0, though a weighted class is positive in a weighted region."""
        layout = self.layout
        if (
            self.arithmetic.in_balls
            or self.total > to_arb(np.finfo(self.arithmetic.dtype).tiny) * 2**100
        ):
            return False
        x = np.concatenate([layout.abscissae, (self.ends[1:-2] + self.ends[2:-1]) / 2])
        logs = self.frame.logs(x[:, None], layout.heights(x, layout.ladder), layout.floats)
        weights = self.weights[:, leaders(self.frame.scores_of(logs, layout.floats))]
        return bool(((logs > -np.inf) & (weights > 0)).any())


def _settle(
    frame: Frame, floats: Arithmetic, weights: np.ndarray, rule: Quadrature, tolerance: float
) -> Integral:
    """Integrate, and search again for as long as the integral shows that the search missed something."""
    floor, fineness, walls = frame.lowest - 0.7 * rule.bits - 24, 1, None
    lowest = floor
    for _ in range(16):
        walls = walls or Walls(Layout(frame, floats, lowest, fineness), tolerance)
        try:
            integral = Integral(walls, weights, rule)
        except _Missed as missed:
            if not missed.args[0]:
                continue
        else:
            size = integral.total.mid()
            if size > 0 and (needed := floor + float(size.log())) < lowest - 15:
                lowest, walls = needed, None  # what decides so small a sum lies further out
                continue
            if not integral.doubt.rad() > size * max(2.0**-rule.bits, 2.0 ** (20 - floats.bits)):
                return integral
        if (fineness := 4 * fineness) > 16:
            break
        walls = None
    raise Undecided(
        "the regions have too many pieces, or too fine ones, to be found; use error_estimate"
    )


def integrate(
    classes: list[Any], rule: Rule | None, weights: np.ndarray, bits: int
) -> tuple[arb, np.ndarray]:
    """Return the weighted sum and the table, from the cheapest arithmetic that gives the digits.

    With a rule, each class's mass must come to 1, which shows that no peak or tail was missed.
    """
    if bits > MAX_BITS:
        raise Undecided(
            "in the plane, classes that are not normal, mixtures and general losses give 20 digits at most"
        )
    frame = Frame(classes, rule)
    elementary = all(density.is_elementary for density in frame.densities)
    # The risk is least on the true boundaries, so it alone hardly moves with them.
    stationary = not rule or matrices.equal(weights, rule.risks[:, rule.choices])
    closeness, ties_far_out, spent = frame.closeness(), frame.ties_far_out(), 0.0
    for floats, arithmetic, depth in _attempts(
        bits, EXTENDED if elementary else DOUBLES, frame.pole
    ):
        polished = closeness > 2.0 ** (11 - floats.bits // 2)
        drift = 2.0 ** (4 - (arithmetic if polished else floats).bits) / closeness
        drift = max(drift, ties_far_out * 2.0 ** (18 - floats.bits) / closeness)
        is_blurred = rule and frame.blur > 2.0 ** (arithmetic.bits - bits + 1)
        if is_blurred or (drift > 2.0 ** (1 - bits) and not stationary):
            continue
        if (start := frame.work) + spent * arithmetic.cost > frame.limit:
            break  # the last attempt shows that this one would pass the limit
        # A later attempt aims higher, as the last may have only just missed.
        aim = max(bits + 2, min(bits + 8, floats.bits - 6) if spent else 0)
        tolerance = 2.0 ** -(aim * 2 // 3 + 1) if stationary and arithmetic == floats else 0
        with precision(arithmetic.bits + 8), np.errstate(all="ignore"):
            # Rounding at an edge spoils a pole there, and without a rule no check on the masses shows it.
            quadrature = Quadrature(arithmetic, aim, depth, is_wary=bool(frame.edges and not rule))
            integral = _settle(frame, floats, matrices.to_balls(weights), quadrature, tolerance)
            total = integral.total
            missing = max(abs(mass - 1).lower() for mass in integral.masses) if rule else arb(0)
            if missing > arb(2) ** max(6 - arithmetic.bits, -bits):
                total += arb(0, missing)
            if has_bits(total, bits) and not integral.may_underflow():
                table = integral.table * arb(1, drift + tolerance)
                return total, table + arb(0, missing * (missing > 2**-bits))
        spent = (frame.work - start) / arithmetic.cost / 2
    raise Undecided("the integral did not settle; ask for fewer digits, or use error_estimate")


def _attempts(
    bits: int, widest: Arithmetic, pole: float
) -> Iterator[tuple[Arithmetic, Arithmetic, int]]:
    """Yield the floats to search in, the arithmetic to integrate in, and how near the ends to go."""
    depth = min(900, max(2 * bits + 20, int((bits + 10) / (1 - pole))))
    if bits <= DOUBLES.bits - 6:
        yield DOUBLES, DOUBLES, depth
    if bits <= widest.bits - 5:
        if bits > DOUBLES.bits - 6:
            yield DOUBLES, widest, depth
        yield widest, widest, 900
    for factor in (4, 16):  # a pole at an end other than 0 needs nodes, and so digits, very near it
        yield widest, Arithmetic(object, factor * bits + 30), factor * bits + 20


class IteratedIntegral(Method):
    """The method for whatever has no better one."""

    name = "numerical sections"
    atom = "PlaneIntegral"

    def __init__(self, classes: list[Any], rule: Rule) -> None:
        super().__init__(classes, rule)
        self._needs_numbers("these regions have no formula in symbols")
        self._tables: list[np.ndarray] = []

    @property
    def is_quick(self) -> bool:  # type: ignore[override]
        is_small = sum(len(law.bumps) for law in self.classes) <= 6
        return is_small and not any(has_slanted_pole(law.density(X, Y)) for law in self.classes)

    def ball(self, weights: np.ndarray, bits: int) -> arb:
        weights = weights[:, self.rule.choices]
        if all(weight == 0 for weight in weights.flat):
            return arb(0)
        with precision(bits + 32):
            for table in self._tables:
                if (
                    has_bits(total := (table * matrices.to_balls(weights)).sum(), bits)
                    and total > 0
                ):
                    return total
        if bits > 60 and any(getattr(law, "whole", S.One).has(Literal) for law in self.classes):
            raise Undecided(
                "the mass of a formula is integrated to 17 digits; ask for no more, or divide the formula "
                "by its exact mass"
            )
        total, table = integrate(self.classes, self.rule, weights, bits)
        self._tables.append(table)
        return total
