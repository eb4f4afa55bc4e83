"""The chance that Anderson's statistic falls below a threshold, to any precision.

Let k be the cosine of the angle between the estimated direction and the one that the true covariance would
give. Given k, the event is the sign of a generalised chi-square (Bowker 1961; John 1961), and k**2 has a beta
law. The moment generating functions are averaged over k first, so that one contour integral does the rest.
The radius of a result comes from convergence, not from proof.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from sympy import Expr

from .._exact.computed import DOUBLE_BITS, has_bits
from .._exact.quantities import from_expr, to_ball, to_double
from .._numerics import NAN, arb, converge, current_bits, precision
from .._numerics.contour import Form, upper_tail
from ..errors import Undecided
from .beta_series import below

MAX_ANGLES = 3000
MAX_DIGITS = {True: 300, False: 100}  # for an average over the angle, by whether the series serves


class Training(NamedTuple):
    """A point of the class with ``own`` samples is misjudged if W is below ``threshold``."""

    dimension: int
    own: int
    other: int
    distance: Expr
    threshold: Expr
    known: bool

    @property
    def has_angle(self) -> bool:
        """Whether the estimate of the covariance can turn the rule."""
        return not self.known and self.dimension > 1

    @property
    def suits_series(self) -> bool:
        """Whether the threshold is 0, and the Poisson mixtures are short."""
        return (
            self.threshold == 0
            and self.dimension <= 1000
            and bool(self.distance**2 * min(self[1:3]) < 400)
        )


class _Shortfall(NamedTuple):
    """A variable with the sign of threshold - W, for each of some cosines, which have the given shares.

    With R = 1 + lean s - volume s**2, its cumulant function is
    (drift s + spread s**2/2)/R - dimension/2 log R - dof/2 log(1 - 2 weight s) + offset s.
    """

    log_shares: np.ndarray
    dimension: int
    lean: np.ndarray
    volume: Any
    drift: np.ndarray
    spread: Any
    dof: int
    weight: np.ndarray
    offset: Any

    def negated(self) -> "_Shortfall":
        return self._replace(
            lean=-self.lean, drift=-self.drift, weight=-self.weight, offset=-self.offset
        )

    def logs(self, s: np.ndarray) -> np.ndarray:
        """Return log(share E exp(sX)): a row for each s, and a column for each cosine."""
        s = s[:, None]
        step = s * (self.lean - s * self.volume)
        ratio = s / (1 + step)
        common = (
            ratio * s * (self.spread / 2) - _log1p(step) * (self.dimension / 2) + s * self.offset
        )
        logs = ratio * self.drift + self.log_shares + common
        return logs - _log1p(s * (-2 * self.weight)) * (self.dof / 2) if self.dof else logs

    def derivatives(self, s: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return the first two derivatives of each cumulant function at a real s."""
        inverse = 1 / (1 + (self.lean - s * self.volume) * s)
        turn = (self.lean - 2 * s * self.volume) * inverse
        value = (self.drift + s * self.spread / 2) * s * inverse
        slope = (self.drift + s * self.spread) * inverse - value * turn
        pull = self.weight / (1 - self.weight * (2 * s))
        first = slope - turn * (self.dimension / 2) + pull * self.dof + self.offset
        second = (value * (2 * self.volume) + self.spread + self.dimension * self.volume) * inverse
        return first, second + turn * (turn * (self.dimension / 2) - 2 * slope) + pull * pull * (
            2 * self.dof
        )


class _Average(Form):
    """The mixture over the cosines. Its fields tell the contour where the poles and the mean are."""

    members: _Shortfall

    @classmethod
    def of(cls, members: _Shortfall) -> "_Average":
        root = np.sqrt(members.lean * members.lean + 4 * members.volume)
        poles = np.concatenate(
            [(root - members.lean) / 4, -(root + members.lean) / 4, members.weight]
        )
        ends = np.array([poles.max(), poles.min()])
        mean = members.derivatives(0)[0] @ np.exp(members.log_shares)
        bulk = members.dimension * abs(members.lean).max() + members.dof * abs(members.weight).max()
        ones = np.ones(2, ends.dtype)
        average = cls(ends, ones, ones * members.spread / 2, mean - ends.sum(), float(bulk))
        average.members = members
        return average

    def __neg__(self) -> "_Average":
        return self.of(self.members.negated())

    def cumulant(self, s: np.ndarray) -> np.ndarray:
        logs = self.members.logs(s)
        if logs.shape[1] == 1:
            return logs[:, 0]
        top = (
            logs.real.max(axis=1, keepdims=True) if self.in_doubles else np.zeros((len(s), 1), int)
        )
        return top[:, 0] + np.log(np.exp(logs - top if self.in_doubles else logs).sum(axis=1))

    def derivatives(self, s: Any) -> tuple[Any, Any]:
        logs = self.members.logs(np.array([s * self.dof[0] + 0 * self.offset]))[0]
        shares = np.exp(logs - logs.max())
        first, second = self.members.derivatives(s)
        mean = first @ shares / shares.sum()
        return mean, (second + (first - mean) * (first - mean)) @ shares / shares.sum()


def _log1p(z: np.ndarray) -> np.ndarray:
    """NumPy's own loses the digits of a small complex number."""
    if z.dtype.kind != "c":
        return np.log1p(z)
    sizes = np.where(
        abs(z.real) < 0.5, np.log1p(z.real * (2 + z.real) + z.imag**2) / 2, np.log(abs(1 + z))
    )
    return sizes + 1j * np.arctan2(z.imag, 1 + z.real)


@lru_cache(maxsize=64)
def _gauss_legendre(count: int, bits: int) -> np.ndarray:
    """Return a row of nodes on [-1, 1] and a row of weights; in doubles for 53 bits."""
    with precision(bits + 8):
        pairs = [arb.legendre_p_root(count, k, weight=True) for k in range(count)]
    return np.array(pairs, float if bits == 53 else object).T


def _cosines(
    training: Training, count: int, depth: float, bits: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return a rule for the average over the angle, which leaves out a mass of about exp(-depth)."""
    sines, cosines = training.dimension - 2, training.own + training.other - training.dimension - 1
    mode, reach = math.atan2(sines**0.5, cosines**0.5), math.sqrt(2 * depth / (sines + cosines))
    right = math.pi / 2 if bits == 53 else arb.pi() / 2
    low, high = max(mode - reach, 0), mode + reach if mode + reach < 1.57 else right
    nodes, weights = _gauss_legendre(count, bits)
    angles = (nodes + 1) * ((high - low) / 2) + low
    sine, cosine = np.sin(angles), np.cos(angles)
    log_cosine = np.log1p(-sine * sine) / 2 if high < 1 else np.log(cosine)
    logs = np.log(weights) + sines * np.log(sine) + cosines * log_cosine
    logs = logs - logs.max()
    return cosine, logs - np.log(np.exp(logs).sum(keepdims=True))


def _by_series(training: Training, square: arb, cosine: arb) -> arb:
    size, own, other = training[:3]
    lean, whole = (
        cosine * (own - other) / (2 * own * other),
        square * (own + 1) * other / (own + other + 1),
    )
    root = (lean * lean + arb(own + other + 1) / (own * other)).sqrt()
    share, pull = (1 - lean / root) / 2, cosine * square / (2 * root)
    return below(size, share, share * whole + pull, (1 - share) * whole - pull)


def _chance(
    training: Training, cosines: np.ndarray, log_shares: np.ndarray, convert: Callable
) -> arb:
    size, own, other = training[:3]
    square, threshold = (
        convert(from_expr(training.distance**2)),
        convert(from_expr(training.threshold)),
    )
    if convert is to_ball and training.suits_series:
        return sum(
            _by_series(training, square, k) * share for k, share in zip(cosines, np.exp(log_shares))
        )
    zero, pooled = 0 * cosines[:1], own + other - 2
    studentised = not training.known and training.threshold != 0
    members = _Shortfall(
        log_shares,
        size,
        cosines * (own - other) / (own * other) if own != other else zero,
        (zero[0] + own + other + 1) / (own * other),
        cosines * (-square / 2),
        square + square / own,
        pooled - size + 1 if studentised else 0,
        cosines * (threshold / pooled) if studentised else zero,
        threshold if training.known else 0,
    )
    return upper_tail(_Average.of(members))


def _averaged(training: Training, bits: int, in_doubles: bool) -> arb:
    """Refine the rule for the angle until the chance settles."""
    convert, working = (to_double, 53) if in_doubles else (to_ball, current_bits())
    if not training.has_angle:
        one = np.array([convert(1)])
        return _chance(training, one, 0 * one, convert)
    count, before, depth = 8 + bits // 2, NAN, float(training.distance) ** 2 / 8 + 2
    while count < (300 if in_doubles else MAX_ANGLES):
        chance = _chance(
            training, *_cosines(training, count, depth + 0.7 * bits + 8, working), convert
        )
        if not (chance > 0 and has_bits(chance, bits)):
            return chance
        # The error falls geometrically, so 1.4 times the nodes raise it to that power at least.
        error = abs(chance.mid() / before.mid() - 1).upper() ** 1.25
        if (reached := -float(chance.log())) < depth + 3 and error < arb(2) ** -(bits + 2):
            return chance * arb(1, arb(2) ** -(bits + 2))
        count, before, depth = int(1.4 * count), chance, max(depth, reached)
    if in_doubles:
        return NAN
    raise Undecided(f"the mean error did not settle with {MAX_ANGLES} angles; ask for fewer digits")


def misjudged(training: Training, bits: int) -> arb:
    """Enclose P(W < threshold) for a point of the first class, to so many bits of relative accuracy."""
    if training.has_angle and bits > 3.33 * (most := MAX_DIGITS[training.suits_series]) + 60:
        raise Undecided(f"this mean error is found to {most} digits at most; ask for fewer")
    if bits <= DOUBLE_BITS and training.distance < 1000:
        with precision(64), np.errstate(all="ignore"):
            if has_bits(chance := _averaged(training, bits, True), bits) and chance > 0:
                return chance
    return converge(
        lambda: _averaged(training, bits + 4, False), bits, "the mean error of the plug-in rule"
    )
