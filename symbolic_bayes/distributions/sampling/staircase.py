"""Draw one coordinate from a fine staircase that follows its density, with a weight a point."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..._exact.quantities import to_double
from ..._numerics.doubles import Doubles
from ...errors import Undecided
from ..evaluation.tails import narrow_features
from .samplers import Draw, LogDensity

if TYPE_CHECKING:
    from ..univariate import Univariate

MANY_KERNELS = 200  # beyond this, their peaks are left for the refinement to find
MANY_ANCHORS = 50  # beyond this, each gets a coarser ladder
MAX_ANCHORS = 2000
HEAVY_STEP = 1 / 100  # a step of more probability is cut up, so that weights stay near 1
PARTS = 8  # into which such a step is cut
MAX_REFINEMENTS = 18  # enough to narrow a step to the spacing of doubles


def anchors_of(law: Univariate) -> Doubles:
    """Return 0, and the finite ends and peaks of the pieces of a class."""
    kernels = [kernel for _, kernel in law.terms]
    points = [end for kernel in kernels for end in (kernel.low, kernel.high)]
    if len(kernels) < MANY_KERNELS:
        points += [mark for kernel in kernels for mark in kernel.breakpoints()]
        if not law.discrete:
            points += narrow_features(law.terms)
    anchors = np.unique([0.0, *map(to_double, points)])
    return anchors[np.isfinite(anchors)]


class Staircase:
    """Steps that widen geometrically away from each anchor, so that every scale is covered."""

    def __init__(
        self,
        log_densities: LogDensity,
        anchors: Doubles,
        discrete: bool,
        outline: LogDensity | None = None,
    ) -> None:
        self.log_densities, self.discrete = log_densities, discrete
        self.outline = outline or log_densities  # what the steps follow, if not the density itself
        self._measure(np.add.outer(anchors, _ladder(len(anchors), discrete)))
        for _ in range(MAX_REFINEMENTS):
            heavy = np.convolve(self.probabilities > HEAVY_STEP, np.ones(3), "same") > 0
            cuts = np.outer(self.widths[heavy], np.arange(1, PARTS) / PARTS)
            count = len(self.edges)
            self._measure(np.append(self.edges, self.edges[:-1][heavy, None] + cuts))
            if len(self.edges) == count:
                break

    def _measure(self, edges: Doubles) -> None:
        """Give each step the probability that the density at its middle suggests."""
        self.edges = np.unique(np.floor(edges) if self.discrete else edges)
        self.widths = np.diff(self.edges)
        with np.errstate(all="ignore"):
            logs = self.outline(self._points(slice(None), 0.5)) + np.log(self.widths)
        logs = np.where(logs < np.inf, logs, -np.inf)
        if logs.max() == -np.inf:
            raise Undecided("doubles find no mass in this class; centre and rescale its variable")
        masses = np.exp(logs - logs.max())
        self.probabilities = masses / masses.sum()
        self.sums = np.cumsum(self.probabilities)

    def _points(self, cells: slice | np.ndarray, within: Doubles | float) -> Doubles:
        offsets = self.widths[cells] * within
        return (self.edges[:-1][cells] + (np.floor(offsets) if self.discrete else offsets))[None]

    def cells_of(self, levels: Doubles) -> np.ndarray:
        """Return the step in which each cumulative probability is reached."""
        return np.searchsorted(self.sums, np.maximum(levels * self.sums[-1], 1e-300))

    def draw(self, uniforms: Doubles) -> Draw:
        (levels,) = uniforms
        cells = self.cells_of(levels)
        probabilities = self.probabilities[cells]
        within = np.clip(1 - (self.sums[cells] - levels) / probabilities, 0, 1 - 2.0**-53)
        points = self._points(cells, within)
        with np.errstate(all="ignore"):
            weights = (
                np.exp(self.log_densities(points) + np.log(self.widths[cells])) / probabilities
            )
        return points, np.nan_to_num(weights, posinf=0)


def _ladder(anchors: int, discrete: bool) -> Doubles:
    """Return distances of both signs from an anchor: finely spaced at ordinary scales."""
    if discrete and anchors > MAX_ANCHORS:
        return np.array([0.0, 1.0])  # a table of probabilities, with an anchor for each
    steps_per_octave = 16 if anchors < MANY_ANCHORS else 2
    ordinary = np.arange(-60, 60, 1 / steps_per_octave)
    distances = np.exp2(np.concatenate([np.arange(-900, -60), ordinary, np.arange(60, 500)]))
    if discrete:
        distances = np.unique(np.ceil(distances))
    return np.concatenate([-distances, [0], distances])
