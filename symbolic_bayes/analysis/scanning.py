"""Find where an error meets a target, by scanning the range of its one symbol."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np
import sympy
from sympy import Expr, Symbol

from .._numerics.progress import Progress
from .._numerics.status import Status
from ..errors import InvalidInput, Undecided
from .subjects import Subject

OFFSETS = [1 / 16, 1 / 4, 1, 2, 4, 16]  # from the finite end of a half-line
DIVISIONS = 12  # of a bounded range
STRIDES = [4.0**2**k for k in range(6)]  # factors towards an open end, which reach 1e38 in all
MAX_COINCIDENCES = 24
PEAK_STEPS = 12  # evaluations spent on a turning point that may hide two crossings
MAX_FAILURES = 3  # so many points without digits, and none with, end the scan
# A value within NEAR of the target is taken again to TIE_DIGITS, and equals it if all but 3 agree.
NEAR, TIE_DIGITS = 1e-12, 40
SIMULATED_SHARE = 0.005  # the standard error of an estimate, relative to its value
VAST_GAP = 1e100  # stands for the logarithm of an error of 0, or of one beyond all doubles


class Curve:
    """The gap log(value/target) along a subject's one symbol. It remembers its ``samples``.

    ``noise`` has the standard error of the gap at each point that had to be simulated. If the
    solution rests on such points, ``accuracy`` says how well it is known.
    """

    def __init__(self, subject: Subject, symbol: Symbol, target: Expr, is_whole: bool) -> None:
        self.subject, self.symbol, self.criterion = subject, symbol, subject.criterion
        self.target, self.is_whole = target, is_whole
        self.samples: dict[float, float] = {}
        self.noise: dict[float, float] = {}
        self.accuracy: str | None = None
        self.bar = Progress("solve_for")
        self._failures = 0

    def gap(self, point: float | Expr) -> float:
        """Return the gap; raise ``InvalidInput`` at an invalid point, or ``Undecided``."""
        numeric = self.subject.subs({self.symbol: point})
        self.bar.advance()
        if not numeric.is_quick and numeric.status is Status.ESTIMATED:
            value, standard_error = numeric.estimate(SIMULATED_SHARE)
            self.noise[float(point)] = standard_error / value if value > 0 else 0.0
            return self._log_ratio(sympy.Float(value))
        gap = self._log_ratio(numeric.digits())
        if abs(gap) < NEAR and numeric.is_quick:
            with suppress(Undecided):
                gap = self._log_ratio(numeric.digits(TIE_DIGITS))
        return 0.0 if abs(gap) < 10.0 ** (3 - TIE_DIGITS) else gap

    def _log_ratio(self, value: sympy.Float) -> float:
        if not value > 0:
            return -VAST_GAP
        return max(float(sympy.log(value / self.target.evalf(TIE_DIGITS + 5))), -VAST_GAP)

    def sample(self, point: float) -> float:
        """Return and remember the gap, or NaN where there is none."""
        point = round(point) if self.is_whole else float(point)
        if point not in self.samples:
            try:
                self.samples[point] = self.gap(point)
            except InvalidInput:
                return math.nan
            except Undecided as failure:
                self._failures += 1
                if self._failures >= MAX_FAILURES and not self.samples:
                    raise Undecided(
                        f"solve_for needs values of the {self.criterion}, but {failure}"
                    ) from None
                return math.nan
        return self.samples[point]

    def within(self, low: float, high: float) -> list[tuple[float, float]]:
        """Return the samples in a closed range, in ascending order."""
        return sorted(pair for pair in self.samples.items() if low <= pair[0] <= high)


def cells(curve: Curve, low: float, high: float) -> list[tuple[float, float]]:
    """Cut a range at 0 and wherever a constraint or an assumption changes sign."""
    margins = curve.subject.margins()
    cuts = {0.0, *(root for margin in margins for root in _real_roots(margin, curve.symbol))}
    return list(pairwise([low, *sorted(cut for cut in cuts if low < cut < high), high]))


def scan(curve: Curve, low: float, high: float) -> None:
    """Sample one cell: on a grid, onwards to its open ends, and round the turning points."""
    if math.isinf(low):
        grid = [high - offset * max(1, abs(high)) for offset in OFFSETS]
    elif math.isinf(high):
        grid = [low + offset * max(1, abs(low)) for offset in OFFSETS]
    else:
        grid = [float(f"{x:.15g}") for x in np.linspace(low, high, DIVISIONS + 1)]
    is_done = False  # of whole numbers only the least is wanted, and larger ones may be dear
    for point in sorted([low, high, *grid, *_coincidences(curve)]):
        if math.isfinite(point) and low <= point <= high and not is_done:
            is_done = curve.sample(point) <= 0 and curve.is_whole
    samples = curve.within(low, high)
    if samples:
        _approach(curve, low, *samples[0])
    if samples and not is_done:
        _approach(curve, high, *samples[-1])
    samples = curve.within(low, high)
    for (left, before), (_, gap), (right, after) in zip(samples, samples[1:], samples[2:]):
        if gap != 0 and min(before / gap, after / gap) > 1 + NEAR:
            _explore_turn(curve, left, right, math.copysign(1, gap))


def _approach(curve: Curve, end: float, point: float, gap: float) -> None:
    """Stride from a sample towards an open end, until the gap crosses 0 or moves away from it."""
    for stride in STRIDES:
        if point == end:
            return
        if math.isinf(end):
            point += math.copysign(max(1, abs(point)) * (stride - 1), end)
        else:
            point = end + (point - end) / stride
        last_gap, gap = gap, curve.sample(point)
        if gap == 0 and not curve.is_whole:  # the target is the limit, and is not reached
            del curve.samples[point]
        if not (gap * last_gap > 0 and abs(gap) <= abs(last_gap) * (1 + NEAR)):
            return


def _explore_turn(curve: Curve, low: float, high: float, side: float) -> None:
    from scipy.optimize import minimize_scalar

    def distance(point: float) -> float:
        return float(np.nan_to_num(side * curve.sample(point), nan=VAST_GAP))

    options = {"maxiter": PEAK_STEPS, "xatol": 0}
    minimize_scalar(distance, bounds=(low, high), method="bounded", options=options)


def _coincidences(curve: Curve) -> list[float]:
    """Return where a parameter equals the like one of another class; the error may peak there."""
    gaps = curve.subject.coincidences()
    roots = {root for gap in gaps for root in _real_roots(gap, curve.symbol)}
    return sorted(roots, key=abs)[:MAX_COINCIDENCES]


def _real_roots(expr: Expr, symbol: Symbol) -> Sequence[float]:
    """Return the real roots and poles of a rational function; none for any other formula."""
    if expr.free_symbols != {symbol} or not expr.is_rational_function(symbol):
        return []
    parts = (sympy.Poly(part, symbol).all_coeffs() for part in expr.as_numer_denom())
    roots = np.concatenate([np.roots(np.array(part, float)) for part in parts])
    return [float(f"{root.real:.15g}") for root in roots if root.imag == 0]
