"""A shared covariance in the plane: each region is a polygon, and its mass a sum of Owen's T."""

import math
from collections import Counter
from functools import partial
from typing import Any

import numpy as np
import sympy
from sympy import Expr, S

from ....._exact import forms, matrices
from ....._exact.containers import Points
from ....._exact.guards import Guarded
from ....._exact.owen import OwenT, wedge
from ....._exact.quantities import (
    ONE,
    ZERO,
    Value,
    from_expr,
    log,
    no_closed_form,
    sqrt,
    symbols_in,
    to_ball,
    to_double,
    to_expr,
)
from ....._exact.special import Phi
from ....._numerics import arb, converge, current_bits, precision
from ....._numerics.caching import cached_property
from ...rule import Rule
from ..method import Method
from .arcs import Arc, TriplePoint
from .sides import TIE_BITS, Side, dot, settled_sign


class Polygons(Method):
    """With equal gains the covariance may be a symbol times a matrix of numbers: it only sets a scale."""

    name = "polygons"

    def __init__(self, classes: list[Any], rule: Rule) -> None:
        super().__init__(classes, rule)
        spread, self.gains = classes[0].values[1], rule.gains
        assert self.gains is not None
        self.contenders = rule.contenders(classes)
        self.scale: Value = ONE
        gains = self.gains[self.contenders]
        if classes[0].free_symbols and all(gain == gains[0] for gain in gains):
            self.scale = spread[0, 0]
            spread = matrices.all_simplified(spread / np.array(self.scale, object))
        self.means = np.array([law.mean_values for law in classes])
        if symbols := set().union(*map(symbols_in, (*spread.flat, *self.means.flat, *self.gains))):
            raise no_closed_form(symbols, "which regions touch depends on the symbols")
        self.spread, self.volume = spread, matrices.determinant(spread)
        self.pulls = matrices.solve(spread, self.means.T).T
        self._regions: dict[int, list[Side]] = {}
        self._wedges: dict[Any, arb] = {}
        self._roots: dict[str, Expr] = {}

    @cached_property
    def _white(self) -> tuple[np.ndarray, np.ndarray]:
        """In doubles: a whitening matrix, and the contenders' log gains."""
        matrix = type(self.classes[0])([0, 0], self.spread).whitening.matrix
        return matrix, np.array([to_double(log(self.gains[i])) for i in self.contenders])

    def _side(self, j: int, beyond: int) -> Side:
        normal, middle = (
            tuple(self.pulls[j] - self.pulls[beyond]),
            (self.means[j] + self.means[beyond]) / 2,
        )
        gap, tilt = self.means[j] - self.means[beyond], log(self.gains[j] / self.gains[beyond])
        origin = middle if tilt == 0 else middle - gap * np.array(tilt / dot(normal, gap), object)
        return Side(beyond, normal, tilt - dot(normal, middle), tuple(origin))

    def region(self, j: int) -> list[Side]:
        """Return the sides of the region of a class; none if it never wins."""
        if j not in self._regions:
            self._regions[j] = self._clip(j) if j in self.contenders else []
        return self._regions[j]

    @cached_property
    def _places(self) -> np.ndarray:
        return matrices.to_doubles(self.means[self.contenders] - self.means[0]) @ self._white[0].T

    def _clip(self, j: int) -> list[Side]:
        """Cut the plane by each rival's half-plane, nearest first, until the rest are out of reach."""
        (matrix, logs), place = self._white, self.contenders.index(j)
        gaps = np.hypot(*(self._places - self._places[place]).T)
        with np.errstate(all="ignore"):
            distances = gaps / 2 + (logs[place] - logs) / gaps
        trusted = np.delete(gaps, place).min(initial=math.inf) > 1e-6 * np.abs(self._places).max()
        sides: list[Side] = []
        reach = math.inf
        for rival in np.argsort(distances):
            if rival == place or distances[rival] > reach * 1.001:
                continue
            fresh = self._side(j, self.contenders[rival])
            part: Side | None = fresh
            for side in sides:
                part = part and part.within(side)
            kept = [piece for side in sides if (piece := side.within(fresh))] + (
                [part] if part else []
            )
            if not kept:
                return []
            if (
                part
                and trusted
                and all(side.low is not None and side.high is not None for side in kept)
            ):
                corners = np.array([side.at(side.low) for side in kept], object) - self.means[j]
                reach = np.hypot(*matrix @ matrices.to_balls(corners).astype(float).T).max()
            sides = kept
        return sides

    def _terms(self, weights: np.ndarray) -> tuple[Value, list[tuple[Value, Value, Any, Any]]]:
        """Return the sum as a constant plus terms (factor, h**2, a, b), each factor * (T(h, b) - T(h, a)).

        A slope a is None if infinite, and is given times the root of the covariance's determinant.
        """
        constant, terms = ZERO, []
        for i, row in enumerate(weights):
            used = {j: row[self.rule.own[j]] for j in self.contenders}
            usual = Counter(used.values()).most_common(1)[0][0] if len(used) > 2 else ZERO
            constant += usual
            for j, weight in used.items():
                if weight is not usual and weight != usual:
                    inside, hidden = self._seen_from(i, j)
                    constant += (weight - usual) * inside
                    terms += [((usual - weight) * side, *rest) for side, *rest in hidden]
        return constant, terms

    def _seen_from(self, i: int, j: int) -> tuple[Value, list[Any]]:
        """Return the share of directions from mean i that start in region j, and each side's wedge."""
        mean, wedges, touching, inside = self.means[i], [], [], bool(self.region(j))
        for side in self.region(j):
            height, gap = (
                dot(side.normal, mean) + side.level,
                self.means[j] - self.means[side.beyond],
            )
            if i == j:  # the same number, with a shorter formula
                height = dot(side.normal, gap) / 2 + log(self.gains[j] / self.gains[side.beyond])
            if not (facing := settled_sign(height)):
                touching.append((side.normal, gap))
                continue
            inside = inside and facing > 0
            across = gap[1], -gap[0]
            ends = (
                None if t is None else dot(across, side.at(t) - mean) / (height * facing)
                for t in (side.low, side.high)
            )
            wedges.append((facing, height * height / dot(side.normal, gap), *ends))
        if not inside or len(touching) < 2:
            return ONE * int(inside) / (1 + len(touching)), wedges
        (normal, gap), (other, far) = touching
        cosine = -to_expr(dot(normal, far)) / forms.power(
            to_expr(dot(normal, gap) * dot(other, far)), S.Half
        )
        return from_expr(sympy.acos(cosine) / (2 * sympy.pi)), wedges

    def ball(self, weights: np.ndarray, bits: int) -> arb:
        constant, terms = self._terms(weights)

        def total() -> arb:
            root, found = to_ball(self.volume).sqrt(), to_ball(constant)
            for factor, square, low, high in terms:
                ends = [
                    arb(side * math.inf) if a is None else to_ball(a) / root
                    for side, a in ((-1, low), (1, high))
                ]
                found += to_ball(factor) * self._wedge(to_ball(square).sqrt(), *ends)
            return found

        return converge(total, bits, "the mass of a polygon")

    def _wedge(self, *arguments: arb) -> arb:
        key = current_bits(), *(part.str(current_bits()) for part in arguments)
        if key not in self._wedges:
            self._wedges[key] = wedge(*arguments)
        return self._wedges[key]

    def formula(self, weights: np.ndarray) -> Expr:
        constant, terms = self._terms(weights)
        parts = [to_expr(constant)]
        for factor, square, low, high in terms:
            h = self._distance(square)
            a, b = (
                side * S.Infinity if t is None else self._slope(t)
                for side, t in ((-1, low), (1, high))
            )
            straddles = (low is None or settled_sign(low) < 0) and (
                high is None or settled_sign(high) > 0
            )
            pieces = [OwenT(h, -a), OwenT(h, b)] if straddles else [OwenT(h, a, b)]
            parts += [to_expr(factor) * piece for piece in pieces]
        return Guarded(sympy.Add(*parts))

    def _slope(self, value: Value) -> Expr:
        side = settled_sign(value)
        if not side:
            return S.Zero
        return side * self._root(value * value / self.volume, side * value / sqrt(self.volume))

    def _root(self, square: Value, root: Value | None = None) -> Expr:
        """Return a square root. Numbers that tie share one formula, so that equal terms collect."""
        with precision(TIE_BITS):
            key = to_ball(square).str(250, radius=False)
        if key not in self._roots:
            short = matrices.short_expr(square)
            if not short.has(sympy.Function) and 0 < sympy.count_ops(short) < 60:
                short = min(sympy.expand(sympy.radsimp(short)), short, key=sympy.count_ops)
            known = [] if root is None else [to_expr(root)]
            self._roots[key] = min([forms.power(short, S.Half), *known], key=sympy.count_ops)
        return self._roots[key]

    def entry(self, i: int, j: int) -> Expr:
        if len(self.contenders) == 1:
            return S(int(j == self.rule.own[self.contenders[0]]))
        sides = self.region(self.rule.own.index(j)) if j in self.rule.own else []
        return (
            self._rectangle(i, self.rule.own.index(j), sides) or super().entry(i, j)
            if sides
            else S.Zero
        )

    def _rectangle(self, i: int, j: int, sides: list[Side]) -> Expr | None:
        """Return the mass of a region with square corners as a product; None for any other region."""
        limits: list[dict[int, Expr]] = [{}, {}]
        gaps = [self.means[j] - self.means[side.beyond] for side in sides]
        for side, gap in zip(sides, gaps):
            along = settled_sign(dot(side.normal, gaps[0]))
            across = settled_sign(gap[0] * gaps[0][1] - gap[1] * gaps[0][0])
            if along and across:
                return None
            height = dot(side.normal, self.means[i]) + side.level
            facing = settled_sign(height)
            depth = facing and facing * self._distance(height * height / dot(side.normal, gap))
            limits[bool(along)][along or across] = S(depth)
        factors = []
        for pair in limits:
            depths = sorted(pair.values(), key=lambda depth: not depth.could_extract_minus_sign())
            factors += (
                [Guarded(Phi(depths[0]) - sum(Phi(-depth) for depth in depths[1:]))]
                if depths
                else []
            )
        return sympy.Mul(*factors)

    def _distance(self, square: Value) -> Expr:
        return self._root(square) / self._deviation

    @cached_property
    def _deviation(self) -> Expr:
        return matrices.real_root(to_expr(self.scale))

    def arcs(self) -> list[Arc]:
        """Return the segments, rays and lines between regions, with classes by position."""
        sides = [(j, side) for j in self.contenders for side in self.region(j) if j < side.beyond]
        meetings: dict[Any, tuple[set[int], Any]] = {}
        keys = [
            [t if t is None else self._meet(meetings, j, s, t) for t in (s.low, s.high)]
            for j, s in sides
        ]
        points = {
            key: TriplePoint(tuple(sorted(labels)), Points(*place))
            for key, (labels, place) in meetings.items()
        }
        return [
            Arc((j, side.beyond), tuple(map(points.get, ends)), partial(self._sample, side))
            for (j, side), ends in zip(sides, keys)
        ]

    def _meet(self, meetings: dict[Any, Any], j: int, side: Side, t: Value) -> Any:
        place = side.at(t)
        with precision(TIE_BITS):
            key = tuple(to_ball(value).str(100, radius=False) for value in place)
        if key not in meetings:
            meetings[key] = set(), list(map(matrices.short_expr, place))
        meetings[key][0].update((j, side.beyond))
        return key

    def _sample(self, side: Side, count: int, reach: float) -> np.ndarray:
        origin, direction = matrices.to_balls(
            np.array([side.origin, side.direction], object)
        ).astype(float)
        low, high = (t if t is None else float(to_ball(t)) for t in (side.low, side.high))
        step = self._white[0] @ direction
        means = matrices.to_balls(self.means).astype(float)
        feet = (means - origin) @ self._white[0].T @ step / (step @ step)
        known, margin = [*feet, *(t for t in (low, high) if t is not None)], reach / np.hypot(*step)
        low, high = (
            min(known) - margin if low is None else low,
            max(known) + margin if high is None else high,
        )
        t = np.linspace(low, high, count)
        return origin + np.outer(t, direction)
