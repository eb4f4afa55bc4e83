"""Means of two weighted densities, with weights s and 1 - s, and how to draw points from them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Protocol

import numpy as np

from ...._numerics.arithmetic import log_sum
from ...._numerics.caching import cached_property
from ...._numerics.doubles import Doubles
from ....distributions.multivariate.elliptical import Elliptical
from ....distributions.sampling.samplers import Gaussian, Product, Sampler, Student
from ....distributions.sampling.staircase import Staircase, anchors_of
from ....distributions.univariate import Univariate
from ....errors import Undecided
from .parts import finite_log_densities


class Mean(Protocol):
    """A mean of two weighted densities for each s, which is nowhere below the lesser of them."""

    def log_mass(self, s: float) -> float:
        """Return the log of its integral, at least roughly."""

    def sampler(self, s: float) -> Sampler:
        """Return a sampler whose weighted points follow it, over exp(``log_mass``)."""


@dataclass(frozen=True)
class NormalClasses:
    """The geometric mean of two normal densities is one too."""

    near: Elliptical
    far: Elliptical
    log_weights: Doubles

    def sampler(self, s: float) -> Gaussian:
        return Gaussian(*_blend(self.near, self.far, s, 1 - s))

    def log_mass(self, s: float) -> float:
        centre, root = _blend(self.near, self.far, s, 1 - s)
        logs = finite_log_densities([self.near, self.far], centre[:, None])[:, 0]
        return float((logs + self.log_weights) @ (s, 1 - s) - _log_peak(self.near, root))


@dataclass(frozen=True)
class Students:
    """The mean of ``log_power_mean`` of two Student densities is one too."""

    near: Elliptical
    far: Elliptical
    log_weights: Doubles

    def sampler(self, s: float) -> Student:
        laws, dof = (self.near, self.far), float(self.near.extra_parameters[0])
        log_peaks = self.log_weights - [law.whitening.log_determinant / 2 for law in laws]
        logs = np.log([s, 1 - s]) - log_peaks / _power(self.near)
        shares = np.exp(logs - np.logaddexp(*logs))
        centre, root = _blend(*laws, *shares)
        squares = [np.square(law.whitening.matrix @ (centre - law.arrays[0])).sum() for law in laws]
        return Student(centre, root * math.sqrt(1 + shares @ squares / dof), dof)

    def log_mass(self, s: float) -> float:
        law = self.sampler(s)
        logs = finite_log_densities([self.near, self.far], law.mean[:, None])[:, 0]
        height = log_power_mean(self.near, s, *(logs + self.log_weights))
        return float(height - _log_peak(self.near, law.root))


def _power(student: Elliptical) -> float:
    return (float(student.extra_parameters[0]) + student.dimension) / 2


def log_power_mean(student: Elliptical, s: float, first: Doubles, second: Doubles) -> Doubles:
    """Return the log of the mean of order -2/(dof + d), from the logs of two weighted densities."""
    power = _power(student)
    return -power * np.logaddexp(math.log(s) - first / power, math.log(1 - s) - second / power)


def _blend(near: Elliptical, far: Elliptical, own: float, other: float) -> tuple[Doubles, Doubles]:
    """Return the centre of a weighted sum of two squared distances, and a root of its shape."""
    lower = math.sqrt(other) * far.whitening.matrix
    orthogonal, triangle = np.linalg.qr(np.vstack([math.sqrt(own) * near.whitening.matrix, lower]))
    root, gap = np.linalg.inv(triangle), far.arrays[0] - near.arrays[0]
    return near.arrays[0] + root @ (orthogonal[len(root) :].T @ (lower @ gap)), root


def _log_peak(family: Elliptical, root: Doubles) -> float:
    """Return the log density at the centre of the law whose shape has a triangular root."""
    return float(family.log_generator(np.zeros(1))[0] - np.log(np.abs(root.diagonal())).sum())


class Axis:
    """The product of two laws on the line, followed by a staircase."""

    def __init__(self, first: Univariate, second: Univariate) -> None:
        self.laws, self.anchors = (first, second), np.union1d(*map(anchors_of, (first, second)))
        self.log_mass, self.sampler = cache(self._log_mass), cache(self._sampler)

    def _log_product(self, s: float, log_mass: float, points: Doubles) -> Doubles:
        first, second = finite_log_densities(self.laws, points)
        return s * first + (1 - s) * second - log_mass

    def _staircase(self, s: float, log_mass: float) -> Staircase:
        log_product = partial(self._log_product, s, log_mass)
        return Staircase(log_product, self.anchors, self.laws[0].discrete)

    @cached_property
    def _steps(self) -> tuple[Doubles, Doubles] | None:
        """The log mass of each step under each law; None if the laws never meet."""
        try:
            steps = self._staircase(0.5, 0.0)
        except Undecided:
            return None
        offsets = steps.widths // 2 if steps.discrete else steps.widths / 2
        middles = (steps.edges[:-1] + offsets)[None]
        first, second = finite_log_densities(self.laws, middles) + np.log(steps.widths)
        return first, second

    def _log_mass(self, s: float) -> float:
        if self.laws[0] == self.laws[1]:
            return 0.0
        if self._steps is None:
            return -math.inf
        first, second = self._steps
        return float(log_sum((s * first + (1 - s) * second)[:, None])[0])

    def _sampler(self, s: float) -> Sampler:
        if self.laws[0] == self.laws[1]:
            return self.laws[0].sampler
        return self._staircase(s, self.log_mass(s))


@dataclass(frozen=True)
class Products:
    """With independent coordinates, each has its own product."""

    axes: Sequence[Axis]
    log_weights: Doubles

    def log_mass(self, s: float) -> float:
        logs = (count * axis.log_mass(s) for axis, count in Counter(self.axes).items())
        return float(sum(logs) + self.log_weights @ (s, 1 - s))

    def sampler(self, s: float) -> Sampler:
        return Product([axis.sampler(s) for axis in self.axes])
