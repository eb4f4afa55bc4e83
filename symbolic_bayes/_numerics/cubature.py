"""Adaptive Gauss cubature over several unit cubes, in doubles, which can be refined step by step.

Many panels are evaluated in one call. The error of a panel is judged from the last Legendre
coefficients of the integrand along each axis, which also say across which axis to halve it.
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from .doubles import Doubles, Indices
from .gauss import gauss_legendre

# From the index of the cube and the coordinates of each point, to values and their absolute errors.
Integrand = Callable[[Indices, Doubles], tuple[Doubles, Doubles]]
WORST_SHARE = 1 / 8  # panels with at least this share of the largest error are halved together
MAX_HALVED = 32  # panels in one step, so that the caller can stop soon
LAST_PAIRS = 3  # of coefficients, which show how fast they fall
NOISE_IN_TAIL = 2  # noise of a given size puts about that size into each of the two coefficients
SMALLEST_SIDE = 2.0**-44  # the nodes of a narrower panel are not distinct enough in doubles


class _Panels(NamedTuple):
    cube: Indices
    corner: Doubles
    sides: Doubles
    value: Doubles
    errors: Doubles  # along each axis
    noise: Doubles


class Cubature:
    """The sum of the integrals of a function over ``cubes`` unit cubes of one dimension."""

    def __init__(self, integrand: Integrand, cubes: int, dimension: int, order: int) -> None:
        self.integrand, self.dimension = integrand, dimension
        nodes, weights = np.array(gauss_legendre(order, 64), float)
        self._weights = weights / 2
        self._grid = np.array(list(itertools.product((nodes + 1) / 2, repeat=dimension)))
        # These columns give the last coefficients. They count in pairs, as a function may be even.
        degrees = np.arange(order - 2 * LAST_PAIRS, order)
        last = legendre.legvander(nodes, order - 1)[:, degrees]
        self._tail = last * np.sqrt(2 * degrees + 1) * self._weights[:, None]
        shape = cubes, dimension
        self._panels = self._evaluated(np.arange(cubes), np.zeros(shape), np.ones(shape))

    @property
    def value(self) -> float:
        """The integral."""
        return float(self._panels.value.sum())

    @property
    def error(self) -> float:
        """An estimate of its error, the integrand's own included."""
        return self._combined(self._panels.errors.sum(axis=1)) + float(self._panels.noise.sum())

    @property
    def reducible_error(self) -> float:
        """The part of the error that refining can remove."""
        return self._combined(self._reducible())

    def _combined(self, errors: Doubles) -> float:
        """Return the error of a sum of panels, from their own errors.

        On a line a few panels hold the error, and theirs are added. A crease in a surface crosses
        hundreds, whose errors have either sign and are each far overstated, so their squares are.
        """
        return float(np.linalg.norm(errors, 1 if self.dimension < 2 else 2))

    def _reducible(self) -> Doubles:
        panels = self._panels
        errors = panels.errors.sum(axis=1)
        is_wide = (panels.sides > SMALLEST_SIDE).all(axis=1)
        return np.where(is_wide & (errors > NOISE_IN_TAIL * panels.noise), errors, 0)

    def refine(self) -> None:
        """Halve the worst panels."""
        panels, errors = self._panels, self._reducible()
        worst = np.argsort(-errors)[:MAX_HALVED]
        worst = worst[errors[worst] >= WORST_SHARE * errors.max()]
        across = np.eye(self.dimension)[panels.errors[worst].argmax(axis=1)]
        step, corner = panels.sides[worst] * across / 2, panels.corner[worst]
        halves = self._evaluated(
            np.tile(panels.cube[worst], 2),
            np.concatenate([corner, corner + step]),
            np.tile(panels.sides[worst] - step, (2, 1)),
        )
        self._panels = _Panels(
            *(np.concatenate([np.delete(old, worst, 0), new]) for old, new in zip(panels, halves))
        )

    def _evaluated(self, cube: Indices, corner: Doubles, sides: Doubles) -> _Panels:
        points = np.concatenate(corner[:, None] + sides[:, None] * self._grid)
        shape = len(cube), *[len(self._weights)] * self.dimension
        found = self.integrand(np.repeat(cube, len(self._grid)), points)
        values, noise = (part.reshape(shape) for part in found)
        volumes, errors = sides.prod(axis=1), np.empty(sides.shape)
        for axis in range(self.dimension):
            coefficients = np.moveaxis(values, axis + 1, -1) @ self._tail
            sizes = np.abs(coefficients).reshape(*coefficients.shape[:-1], LAST_PAIRS, 2).sum(-1)
            pairs = np.array([self._mean(sizes[..., k]) for k in range(LAST_PAIRS)])
            errors[:, axis] = volumes * pairs[-1]
            if self.dimension > 1:  # where work is short; the rule is exact far past these degrees
                falls = pairs[1:] / np.maximum(pairs[:-1], np.finfo(float).tiny)
                errors[:, axis] *= falls.max(axis=0).clip(max=1)
        value, noise = volumes * self._mean(values), volumes * self._mean(noise)
        return _Panels(cube, corner, sides, value, errors, noise)

    def _mean(self, values: Doubles) -> Doubles:
        while values.ndim > 1:
            values = values @ self._weights
        return values
