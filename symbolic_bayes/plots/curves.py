"""The numbers behind a picture of densities on the line: where to look, and each curve's values."""

from collections.abc import Sequence

import numpy as np

from .._exact.quantities import to_double
from ..distributions.mixtures import UnivariateMixture
from ..distributions.univariate import Univariate

Range = tuple[float, float]

LEVELS = np.array([0.001, 0.1, 0.25, 0.75, 0.9, 0.999])  # of the quantiles that place a picture
MAX_COMPONENTS = 12  # of a mixture, that are looked at for its range
POINTS = 900  # across the picture: about one for each pixel
POINTS_A_CLASS = 80  # more within each class's own range, so that a narrow peak is not missed
JUMP = 1e-9  # of the width; a point this near each side of a jump makes it look vertical
NEAR = 1 / 8  # of the width; a boundary no further outside the classes' range is brought into view
BESIDE_POLE = 0.01  # of the width; heights this near a pole do not set the height of the picture
POLE_RISE = 1.1  # a density that rises so from ten JUMPs off a jump to one has a pole there
POLE = 5  # a peak this many times the height between the quartiles is a pole, and is cut off


def visible_range(quantiles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From a row for each of ``LEVELS``, return ends that cut only a heavy tail."""
    low, first_decile, _, _, last_decile, high = quantiles
    width = last_decile - first_decile
    return np.maximum(low, first_decile - width), np.minimum(high, last_decile + width)


def _quantiles(law: Univariate) -> list[np.ndarray]:
    """Return rough quantiles of a class, or of each of a mixture's components."""
    if not isinstance(law, UnivariateMixture):
        (points,), _ = law.sampler.draw(LEVELS[None])  # it inverts a staircase under the density
        return [points]
    pairs = zip(law.components, law.weights)
    parts = [part for part, weight in pairs if weight != 0]
    if len(parts) > MAX_COMPONENTS:
        parts.sort(key=lambda part: part.typical_value())
        parts = [parts[k] for k in np.linspace(0, len(parts) - 1, MAX_COMPONENTS).astype(int)]
    return [row for part in parts for row in _quantiles(part)]


def _jumps(laws: Sequence[Univariate]) -> list[float]:
    """Return the finite points where a density changes its formula."""
    kernels = [term.kernel for law in laws for term in law.terms]
    ends = {to_double(end) for kernel in kernels for end in (kernel.low, kernel.high)}
    return sorted(end for end in ends if np.isfinite(end))


class Curves:
    """``heights`` has a row for each weighted class at the points ``x``, from ``low`` to ``high``.

    The range takes in the ``boundaries`` that lie near it, unless ``limits`` are given. ``top`` is
    a height that shows every peak but an infinite one.
    """

    def __init__(
        self,
        laws: Sequence[Univariate],
        weights: Sequence[float],
        boundaries: Sequence[float],
        limits: Range | None,
    ) -> None:
        self.discrete = laws[0].discrete
        present = [law for law, weight in zip(laws, weights) if weight]
        quantiles = np.array([row for law in present for row in _quantiles(law)], float)
        lows, highs = visible_range(quantiles.T)
        breaks = [*boundaries, *_jumps(laws)]
        self.low, self.high = limits or self._range(lows.min(), highs.max(), breaks)
        self.x = self._grid(np.linspace(lows, highs, POINTS_A_CLASS).ravel(), breaks)
        with np.errstate(all="ignore"):
            densities = np.array([law.pdf(self.x) for law in laws])
            self.heights = np.nan_to_num(densities * np.array(weights)[:, None], posinf=1e300)
        self.top = self._top(laws, quantiles[:, 2:3], quantiles[:, 3:4])

    def _range(self, low: float, high: float, breaks: Sequence[float]) -> Range:
        reach = NEAR * (high - low)
        near = [low, high, *(point for point in breaks if low - reach <= point <= high + reach)]
        margin = 0.02 * (max(near) - min(near)) + (0.6 if self.discrete else 0)
        return min(near) - margin, max(near) + margin

    def _grid(self, own: np.ndarray, breaks: Sequence[float]) -> np.ndarray:
        points = np.concatenate([np.linspace(self.low, self.high, POINTS), own])
        if self.discrete:
            points = points.round()
        else:
            step = JUMP * (self.high - self.low)
            points = np.concatenate([points, np.subtract(breaks, step), np.add(breaks, step)])
        return np.unique(points[(points >= self.low) & (points <= self.high)])

    def _is_off_poles(self, law: Univariate) -> np.ndarray:
        """Whether each x is clear of the poles of a density, whose quartiles may hug them."""
        width, jumps = self.high - self.low, np.array(_jumps([law]))[:, None]
        steps = JUMP * width * np.array([-1, 1])
        with np.errstate(all="ignore"):
            is_pole = (law.pdf(jumps + steps) > POLE_RISE * law.pdf(jumps + 10 * steps)).any(axis=1)
        return (np.abs(self.x - jumps[is_pole]) > BESIDE_POLE * width).all(axis=0)

    def _top(
        self, laws: Sequence[Univariate], lower_quartiles: np.ndarray, upper_quartiles: np.ndarray
    ) -> float:
        inner = ((self.x >= lower_quartiles) & (self.x <= upper_quartiles)).any(axis=0)
        highest = self.heights.max(initial=0)
        if self.discrete:
            return float(highest) or 1.0
        is_usual = inner & np.array([self._is_off_poles(law) for law in laws])
        usual = self.heights[is_usual].max(initial=0) or highest
        return float(highest if highest < POLE * usual else 2 * usual) or 1.0
