"""Adaptive Gauss cubature over several unit cubes, in doubles, which can be refined step by step.

Several functions are integrated together, and many panels are evaluated in one call. The error of a
panel is judged from the last Legendre coefficients of the integrand along each axis, which also say
across which axis to halve it.
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from .doubles import Doubles, Indices
from .gauss import gauss_legendre

# From the index of the cube and the coordinates of each point, to values and their absolute errors,
# with a row for each function.
Integrand = Callable[[Indices, Doubles], tuple[Doubles, Doubles]]
WORST_SHARE = 1 / 8  # panels with at least this share of the largest error are halved together
MAX_HALVED = 6  # panels in one step, so that the caller can stop soon
LAST_PAIRS = 3  # of coefficients, which show how fast they fall
FAST_FALL = 1 / 10  # over those pairs; the coefficients of a kink or a cusp fall more slowly
CUSP_MARGIN = 2  # the error of a cusp sqrt(x) is up to 1.5 times the largest of those pairs
NOISE_IN_TAIL = 2  # noise of a given size puts about that size into each of the two coefficients
SMALLEST_SIDE = 2.0**-44  # the nodes of a narrower panel are not distinct enough in doubles
PROBE_INSET = 1e-6  # of a side, as the integrand may be infinite at the very end
TINY = np.finfo(float).tiny


class _Panels(NamedTuple):
    """Each has a row for each panel. From ``value`` on, the last axis is that of the functions."""

    cube: Indices
    corner: Doubles
    sides: Doubles
    value: Doubles
    errors: Doubles  # along each axis
    noise: Doubles


class Cubature:
    """The sums of the integrals of some functions over ``cubes`` unit cubes of one dimension.

    ``order`` is even and at least 12, unless the dimension is 0.

    Attributes
    ----------
    value, error : array
        Each function's integral, and an estimate of its error, the integrand's own included.
    reducible_error : array
        The part of each error that refining can remove.
    """

    def __init__(self, integrand: Integrand, cubes: int, dimension: int, order: int) -> None:
        self.integrand, self.dimension = integrand, dimension
        nodes, weights = np.array(gauss_legendre(order, 64), float)
        self._weights, self._first_node = weights / 2, (1 + nodes.min()) / 2
        self._grid = np.array(list(itertools.product((nodes + 1) / 2, repeat=dimension)))
        norms = np.sqrt(2 * np.arange(order) + 1)
        orthonormal = legendre.legvander(nodes, order - 1) * norms
        self._to_coefficients = orthonormal * self._weights[:, None]
        ends = np.array([PROBE_INSET, 1 - PROBE_INSET])
        at_ends = legendre.legvander(2 * ends - 1, order - 1) * norms
        self._to_ends = self._to_coefficients @ at_ends.T
        # Two points for each axis, at the ends of a central line of nodes.
        self._probes = np.full((2 * dimension, dimension), (nodes[order // 2] + 1) / 2)
        for axis in range(dimension):
            self._probes[2 * axis : 2 * axis + 2, axis] = ends
        shape = cubes, dimension
        self._keep(self._evaluated(np.arange(cubes), np.zeros(shape), np.ones(shape)))

    def refine(self) -> None:
        """Halve the worst panels."""
        panels, errors = self._panels, self._reducible.sum(axis=1)
        worst = np.argsort(-errors)[:MAX_HALVED]
        worst = worst[errors[worst] >= WORST_SHARE * errors.max()]
        across = np.eye(self.dimension)[panels.errors[worst].sum(axis=2).argmax(axis=1)]
        step, corner = panels.sides[worst] * across / 2, panels.corner[worst]
        halves = self._evaluated(
            np.tile(panels.cube[worst], 2),
            np.concatenate([corner, corner + step]),
            np.tile(panels.sides[worst] - step, (2, 1)),
        )
        parts = (
            np.concatenate([np.delete(old, worst, 0), new]) for old, new in zip(panels, halves)
        )
        self._keep(_Panels(*parts))

    def _keep(self, panels: _Panels) -> None:
        """Take these panels, and add up their values and their errors.

        On a line a few panels hold the error, and theirs are added. A crease in a surface crosses
        hundreds, whose errors have either sign and are each far overstated, so their squares are.
        """
        errors = panels.errors.sum(axis=1)
        is_wide = (panels.sides > SMALLEST_SIDE).all(axis=1, keepdims=True)
        self._panels = panels
        self._reducible = np.where(is_wide & (errors > NOISE_IN_TAIL * panels.noise), errors, 0)
        norm = 1 if self.dimension < 2 else 2
        self.value: Doubles = panels.value.sum(axis=0)
        self.error: Doubles = np.linalg.norm(errors, norm, axis=0) + panels.noise.sum(axis=0)
        self.reducible_error: Doubles = np.linalg.norm(self._reducible, norm, axis=0)

    def _evaluated(self, cube: Indices, corner: Doubles, sides: Doubles) -> _Panels:
        units = np.concatenate([self._grid, self._probes])
        points = np.concatenate(corner[:, None] + sides[:, None] * units)
        found = np.array(self.integrand(np.repeat(cube, len(units)), points))
        found = found.reshape(2, -1, len(cube), len(units)).swapaxes(1, 2)
        at_nodes, at_probes = np.split(found, [len(self._grid)], axis=-1)
        values, noise = at_nodes.reshape(*found.shape[:3], *[len(self._weights)] * self.dimension)
        volumes = sides.prod(axis=1, keepdims=True)
        errors = np.empty((*sides.shape, values.shape[1]))
        for axis in range(self.dimension):
            lines = np.moveaxis(values, axis + 2, -1)
            unseen = self._unseen_error(lines, *at_probes[..., 2 * axis : 2 * axis + 2])
            errors[:, axis] = volumes * (self._mean_error(lines) + unseen)
        value, noise = volumes * self._mean(values), volumes * self._mean(noise)
        return _Panels(cube, corner, sides, value, errors, noise)

    def _unseen_error(self, values: Doubles, probed: Doubles, noise: Doubles) -> Doubles:
        """Bound the error of a kink between an end of the last axis and its first node.

        The panel looks smooth, but its interpolant misses the value at that end.
        """
        while values.ndim > 3:
            values = values[:, :, len(self._weights) // 2]
        gaps = np.abs(values @ self._to_ends - probed) - noise
        return np.fmax(gaps, 0).sum(axis=-1) * self._first_node

    def _mean_error(self, values: Doubles) -> Doubles:
        """Estimate the error of each mean that comes from the rule along the last axis."""
        sizes = np.abs(values @ self._to_coefficients)
        # The coefficients count in pairs, as a function may be even.
        pairs = self._mean(np.moveaxis(sizes[..., ::2] + sizes[..., 1::2], -1, 0), kept=3)
        last = pairs[-LAST_PAIRS:]
        if self.dimension > 1:
            # Work is short, and the rule is exact for many more pairs. Allow for the fall over two.
            falls = last[1:] / np.maximum(last[:-1], TINY)
            return last[-1] * (CUSP_MARGIN * np.square(falls.max(axis=0).clip(max=1))).clip(max=1)
        # The coefficients of a kink swing slowly about 0, so the very last may be small by chance.
        peak, earlier_peak = last.max(axis=0), pairs[-2 * LAST_PAIRS : -LAST_PAIRS].max(axis=0)
        slowness = peak / np.maximum(FAST_FALL * earlier_peak, TINY)
        return np.maximum(last[-1], CUSP_MARGIN * peak * slowness.clip(max=1))

    def _mean(self, values: Doubles, kept: int = 2) -> Doubles:
        """Average over the nodes, along all but the first ``kept`` axes."""
        while values.ndim > kept:
            values = values @ self._weights
        return values
