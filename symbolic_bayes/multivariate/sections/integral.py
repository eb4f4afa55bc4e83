"""Any densities and any loss in the plane: integrate along vertical lines, then across them."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from sympy import S

from ...certified import arb, precision
from ...errors import Undecided
from ...symbolic.nodes import Literal
from .. import matrices
from ..arithmetic import DOUBLES, EXTENDED, Arithmetic, to_arb
from ..computed import has_bits
from ..rule import Route, Rule
from ..tanh_sinh import TanhSinh
from .contests import leaders
from .frame import Frame
from .layout import Layout

MAX_BITS = 80
CHUNK = 400  # lines at a time


class Integral:
    """One pass over the plane, for a weighted sum of the classes' masses in the regions, and each mass."""

    def __init__(
        self, layout: Layout, weights: np.ndarray, bits: int, arithmetic: Arithmetic, depth: int
    ) -> None:
        self.layout, self.arithmetic, self.weights = layout, arithmetic, arithmetic.array(weights)
        self.across, self.along = (
            TanhSinh(arithmetic, bits + 2, depth, marks[:, 2].max(), splits)
            for marks, splits in ((layout.columns, 10), (layout.ridges, 10))
        )

    def run(self, floor: float) -> tuple[arb, np.ndarray]:
        """Return the weighted sum, and the table of masses by class and by choice."""
        for _ in range(3):
            found = self._run(*self.layout.walls(floor, self.arithmetic))
            if has_bits(found[0], self.across.bits - 2) or not self.layout.learn(self.walls, floor):
                break
        return found

    def _run(self, rough: np.ndarray, fine: np.ndarray) -> tuple[arb, np.ndarray]:
        self.walls = np.concatenate([[-np.inf], rough, [np.inf]])
        ends = np.concatenate([self.arithmetic.array([-np.inf]), fine, self.arithmetic.array([np.inf])])
        judged = 1 + len(self.weights)
        values, errors = (
            p.sum(axis=0) for p in self.across.integrate(self._lines, ends[:-1], ends[1:], judged)
        )
        values, inner = np.split(values, 2)
        balls = [to_arb(v) + arb(0, to_arb(abs(a) + b)) for v, a, b in zip(values, inner, errors)]
        self.masses = balls[1:judged]
        return balls[0], np.array(balls[judged:]).reshape(self.weights.shape)

    def _lines(self, points: np.ndarray, strips: np.ndarray, worth: np.ndarray) -> np.ndarray:
        """Return for each line the weighted sum, the classes' masses, the table, and then their errors."""
        x = self.layout.floats.array(points)
        if self.arithmetic != self.layout.floats:  # rounding must not carry a line across a wall
            low, high = self.walls[strips], self.walls[strips + 1]
            margin = np.minimum(self.layout.nudge(x, 0), (high - low) / 2)
            x = np.clip(x, low + margin * (low != 0), high - margin * (high != 0))
        mixed = [np.arange(k, len(x), -(-len(x) // CHUNK)) for k in range(-(-len(x) // CHUNK))]
        rows = np.concatenate([self._chunk(x[chosen], points[chosen], worth[chosen]) for chosen in mixed])
        return rows[np.argsort(np.concatenate(mixed))]

    def _chunk(self, x: np.ndarray, exact: np.ndarray, worth: np.ndarray) -> np.ndarray:
        layout, arithmetic, (classes, choices) = self.layout, self.arithmetic, self.weights.shape
        rough, fine = layout.cuts(x, exact, arithmetic)
        far = np.full((len(x), 1), np.inf)
        fine = np.concatenate([arithmetic.array(-far), fine, arithmetic.array(far)], axis=1)
        rough = np.concatenate(
            [rough[:, :1] - layout.units[1], rough, rough[:, -1:] + layout.units[1]], axis=1
        )
        inside = (rough[:, :-1] * 0.5858 + rough[:, 1:] * 0.4142).ravel()
        lines = np.repeat(np.arange(len(x)), rough.shape[1] - 1)
        lows, highs = fine[:, :-1].ravel(), fine[:, 1:].ravel()
        used = (highs > lows) & (layout.logs(x[lines], inside).max(axis=0) > -np.inf)
        lines, winners = lines[used], leaders(layout.scores(x[lines[used]], inside[used]))
        found = arithmetic.zeros(len(x), 2, 1 + classes + classes * choices)
        if not len(lines):
            return found.reshape(len(x), -1)

        def integrand(y: np.ndarray, pieces: np.ndarray, _: np.ndarray) -> np.ndarray:
            values = layout.values(exact[lines[pieces]], y, arithmetic)
            return np.concatenate([(values * self.weights[:, winners[pieces]]).sum(axis=0)[None], values]).T

        for k, part in enumerate(
            self.along.integrate(integrand, lows[used], highs[used], worth=worth[lines])
        ):
            np.add.at(found[:, k, : 1 + classes], lines, part)
            columns = 1 + classes + np.arange(classes) * choices + winners[:, None]
            np.add.at(found[:, k], (lines[:, None], columns), part[:, 1:])
        return found.reshape(len(x), -1)


def integrate(
    classes: list[Any], rule: Rule | None, weights: np.ndarray, bits: int, normalised: bool = True
) -> tuple[arb, np.ndarray]:
    """Return the weighted sum and the table, from the cheapest arithmetic that gives the digits.

    The masses of ``normalised`` classes must come to 1, which shows that no peak or tail was missed.
    """
    if bits > MAX_BITS:
        raise Undecided(
            "in the plane, classes that are not normal, mixtures and general losses give 20 digits at most"
        )
    frame, work = Frame(classes), 0.0
    elementary = all(density.is_elementary for density in frame.densities)
    closeness = frame.closeness(rule) if rule else 1
    # The risk is least on the true boundaries, so it alone hardly moves with them.
    stationary = not rule or matrices.equal(weights, (rule.costs * rule.priors[:, None])[:, rule.choices])
    for floats, arithmetic, depth in _attempts(bits, EXTENDED if elementary else DOUBLES):
        polished = closeness > 2.0 ** (11 - floats.bits // 2)
        drift = 2.0 ** (4 - (arithmetic if polished else floats).bits) / closeness
        if (normalised and frame.blur > 2.0 ** (arithmetic.bits - bits + 1)) or (
            drift > 2.0 ** (1 - bits) and not stationary
        ):
            continue
        with precision(arithmetic.bits + 8), np.errstate(all="ignore"):
            layout = Layout(frame, rule, floats)
            layout.work, margin = work, frame.lowest - 0.7 * bits - 10
            integral = Integral(layout, matrices.to_balls(weights), bits, arithmetic, depth)
            total, table = integral.run(margin - 15)
            if 0 < total.mid() < math.exp(-15):  # what decides so small a sum lies further out
                total, table = integral.run(margin + float(total.mid().log()))
            missing = max(abs(mass - 1).lower() for mass in integral.masses) if normalised else arb(0)
            if missing > arb(2) ** max(6 - arithmetic.bits, -bits):
                total += arb(0, missing)
            underflow = (
                not arithmetic.in_balls
                and not total > to_arb(np.finfo(arithmetic.dtype).tiny) * 2**100
                and _overlap(integral, table)
            )
            if has_bits(total, bits) and not underflow:
                return total, table * arb(1, drift) + arb(0, missing * (missing > 2**-bits))
            work = layout.work
    raise Undecided("the integral did not settle; ask for fewer digits, or use error_estimate")


def _overlap(integral: Integral, table: np.ndarray) -> bool:
    """Whether a sum of 0 in floats may be underflow: some weighted class is positive in a weighted region."""
    layout = integral.layout
    x = layout.abscissae
    y = layout.heights(x, np.sinh(np.linspace(-20, 20, 200)))
    x, y = np.repeat(x, y.shape[1]), y.ravel()
    return bool(
        ((layout.logs(x, y) > -np.inf) & (integral.weights[:, leaders(layout.scores(x, y))] > 0)).any()
    )


def _attempts(bits: int, widest: Arithmetic) -> Iterator[tuple[Arithmetic, Arithmetic, int]]:
    """Yield the floats to search in, the arithmetic to integrate in, and how near the ends to go."""
    if bits <= DOUBLES.bits - 6:
        yield DOUBLES, DOUBLES, 2 * bits + 20
    if bits <= widest.bits - 5:
        if bits > DOUBLES.bits - 6:
            yield DOUBLES, widest, 2 * bits + 20
        yield widest, widest, 900
    for factor in (4, 16):  # a pole at an end other than 0 needs nodes, and so digits, very near it
        yield widest, Arithmetic(object, factor * bits + 30), factor * bits + 20


class Sections(Route):
    """The route for whatever has no better one."""

    name = "numerical sections"
    atom = "PlaneIntegral"

    def __init__(self, classes: list[Any], rule: Rule) -> None:
        super().__init__(classes, rule)
        self._needs_numbers("these regions have no formula in symbols")
        self._tables: list[np.ndarray] = []

    @property
    def is_quick(self) -> bool:  # type: ignore[override]
        return sum(len(law.bumps) for law in self.classes) <= 6

    def ball(self, weights: np.ndarray, bits: int) -> arb:
        weights = weights[:, self.rule.choices]
        if all(weight == 0 for weight in weights.flat):
            return arb(0)
        with precision(bits + 32):
            for table in self._tables:
                if has_bits(total := (table * matrices.to_balls(weights)).sum(), bits) and total > 0:
                    return total
        if bits > 60 and any(getattr(law, "whole", S.One).has(Literal) for law in self.classes):
            raise Undecided(
                "the mass of a formula is integrated to 17 digits; ask for no more, or divide the formula "
                "by its exact mass"
            )
        total, table = integrate(self.classes, self.rule, weights, bits)
        self._tables.append(table)
        return total
