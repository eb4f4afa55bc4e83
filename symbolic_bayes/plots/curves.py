"""The numbers behind a picture of densities on the line: where to look, and how high each curve is."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._exact.quantities import to_double
from ..distributions.mixtures import Mixture
from ..distributions.multivariate.joint import Independent

LEVELS = np.array([0.001, 0.1, 0.25, 0.75, 0.9, 0.999])
MAX_COMPONENTS = 12  # of a mixture, that are looked at for its range
POINTS = 900


def bulk(low: Any, first: Any, _: Any, __: Any, last: Any, high: Any) -> tuple[Any, Any]:
    """From the quantiles at ``LEVELS``, return a range that holds a light tail whole and cuts a heavy one."""
    return np.maximum(low, 2 * first - last), np.minimum(high, 2 * last - first)


def _quantiles(law: Any) -> list[np.ndarray]:
    """Return the quantiles of a law, or of each of a mixture's components."""
    if not isinstance(law, Mixture):
        return [Independent([law]).sampler.draw(LEVELS[None])[0][0]]
    parts = [part for part, weight in zip(law.components, law.weights) if weight != 0]
    if len(parts) > MAX_COMPONENTS:
        parts.sort(key=lambda part: [to_double(mark) for mark in part.terms[0].kernel.landmarks()])
        parts = [parts[k] for k in np.linspace(0, len(parts) - 1, MAX_COMPONENTS).astype(int)]
    return [row for part in parts for row in _quantiles(part)]


class Curves:
    """``heights`` has a row for each weighted law at the points ``x``, which run from ``low`` to ``high``.

    The range takes in the ``marks`` that lie near it, unless ``limits`` are given. ``top`` is a height
    that shows every peak but an infinite one.
    """

    def __init__(
        self, laws: Sequence[Any], weights: Sequence[float], marks: Sequence[float], limits: Any
    ) -> None:
        self.discrete = laws[0].discrete
        quantiles = np.array(
            [row for law, weight in zip(laws, weights) if weight for row in _quantiles(law)]
        )
        lows, highs = bulk(*quantiles.T)
        ends = [
            to_double(end)
            for law in laws
            for _, kernel in law.terms
            for end in (kernel.low, kernel.high)
        ]
        ends = np.unique([end for end in ends if np.isfinite(end)]).tolist()
        window: tuple[float, float] = limits or self._range(
            lows.min(), highs.max(), [*marks, *ends]
        )
        self.low, self.high = window
        x = [np.linspace(self.low, self.high, POINTS), np.linspace(lows, highs, 80).ravel()]
        if self.discrete:
            x = list(map(np.round, x))
        else:  # on both sides of each jump
            step = 1e-9 * (self.high - self.low)
            x += [np.add(points, side * step) for points in (marks, ends) for side in (-1, 1)]
        points = np.unique(np.concatenate(x))
        self.x = points[(points >= self.low) & (points <= self.high)]
        with np.errstate(all="ignore"):
            logs = [Independent([law]).log_densities(self.x[None]) for law in laws]
            self.heights = np.nan_to_num(np.exp(logs) * np.array(weights)[:, None], posinf=1e300)
        inner = ((self.x >= quantiles[:, 2:3]) & (self.x <= quantiles[:, 3:4])).any(axis=0)
        highest = self.heights.max(initial=0)
        usual = self.heights[:, inner].max(initial=0) or highest
        self.top = (highest if highest < 5 * usual or self.discrete else 2 * usual) or 1.0

    def _range(self, low: float, high: float, marks: Sequence[float]) -> tuple[float, float]:
        reach = (high - low) / 8
        near = [low, high, *(mark for mark in marks if low - reach <= mark <= high + reach)]
        margin = 0.02 * (max(near) - min(near)) + 0.6 * self.discrete
        return min(near) - margin, max(near) + margin
