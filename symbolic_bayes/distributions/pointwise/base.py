"""The base of the classes whose density is evaluated only at points."""

from abc import abstractmethod

import numpy as np
from sympy import Expr

from ..._exact.quantities import Value, to_double
from ..._inputs.values import to_value
from ..._numerics import arb, has_bits, precision
from ..._numerics.caching import cached_property
from ..._numerics.doubles import Doubles
from ..._roots.scanning import SCAN_BITS
from ..continuous import StudentT
from ..sampling.samplers import LogDensity
from ..sampling.staircase import Staircase, anchors_of
from ..univariate import Univariate

ARRAY_BITS = 38  # a value on an array is kept if doubles give so many bits, about 11 digits


class Pointwise(Univariate):
    """A class whose density is one ``PointwiseDensity``."""

    @abstractmethod
    def _location_and_scale(self) -> tuple[Expr, Expr]: ...

    def _breakpoints(self) -> list[Value]:
        """Return points across the bulk of the mass, in order."""
        location, scale = (float(part) for part in self._location_and_scale())
        steps = (-6, -3, -1.5, 0, 1.5, 3, 6)
        return [to_value(location + step * scale) for step in steps]

    def log_densities(self, columns: Doubles) -> Doubles:
        logs = self._logs(columns[0], 1)
        return np.where(np.isnan(logs), -np.inf, logs)

    def _accurate_logs(self, columns: Doubles) -> Doubles:
        return self._logs(columns[0], ARRAY_BITS)

    def _logs(self, row: Doubles, bits: int) -> Doubles:
        """Return the log density where a quick evaluation has so many bits, and otherwise NaN."""
        points, indices = np.unique(row, return_inverse=True)
        logs = np.full(len(points), -np.inf)
        for _, kernel, density in self._ball_terms:
            low, high = to_double(kernel.low), to_double(kernel.high)
            logs[(points == low) | (points == high)] = np.nan  # as at a corner: it needs more care
            inside = (low < points) & (points < high)
            if self.discrete:
                inside &= points == np.round(points)
            with precision(SCAN_BITS):
                values = [density(arb(repr(x))) for x in points[inside].tolist()]
                logs[inside] = [float(h.log()) if has_bits(h, bits) else np.nan for h in values]
        return logs[indices]

    def _student(self, dof: float = 3) -> StudentT:
        location, scale = self._location_and_scale()
        return StudentT(dof, float(location), float(scale))

    @property
    def _cover(self) -> LogDensity | None:
        return self._student().log_densities

    @cached_property
    def _staircase(self) -> Staircase:
        """The steps of a Student's t that covers the class, whose own density is too dear."""
        cover = self._student()
        return Staircase(self.log_densities, anchors_of(cover), self.discrete, cover.log_densities)
