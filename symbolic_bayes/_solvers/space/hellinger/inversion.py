"""The one inversion integral: H(s) over a product of some of the exponents, up the plane c + i t.

With m exponents that move, and t adding to 0 over them, the integral over (2 pi)**(m - 1) is

- for the kernel 1/(s_1 ... s_m) with each c_i > 0, the integral of the least of the g_i;
- for the same with c_1 > 1 and the other c_i < 0, that of the excess of g_1 over all the others;
- for a kernel with no s_j, the mass of the set where g_l is above g_j for each c_l > 0, and below
  it for each c_l < 0. The mass is that of a further class, whose exponent is fixed at 1.

c is the saddle point, where nothing cancels, so the accuracy is relative however small the result.
t is taken in polar coordinates. The radial integral is that of ``rays``. The directions are split
by the signs of the t_i, which is where the radial integral is not smooth, into cells that are
products of two simplices, and are integrated adaptively.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from ...._numerics import arb
from ...._numerics.caching import cached_property
from ...._numerics.cubature import Cubature
from ...._numerics.doubles import Complexes, Doubles, Indices
from ....errors import TooFewDigits
from .normal import NormalTilt, NormalTransform
from .rays import integrate_rays

MAX_NEWTON_STEPS = 200
MAX_HALVINGS = 200  # of a step; a class may be thinner than another by any factor
SADDLE_TOLERANCE = 1e-3  # in the log of the integrand; any point near the saddle serves as well
RAYS_AT_ONCE = 1 << 11  # divided by the cost of a value, this keeps the arrays in the cache
WIDE_PEAK = 1.0  # a peak at the edge of a cell needs no crowding of the directions if it is so wide
LEAST_CROWDING, MAX_CROWDING = 0.01, 18.0  # from next to none, to the spacing of doubles
TILT_WORK = 4000
OVERHEAD = 12  # the kernel and the exponential, in the units of ``NormalTilt.cost``


class Effort(NamedTuple):
    """The points of a Gauss panel along each axis, and the relative accuracy of each ray."""

    order: int
    accuracy: float


# By the number of exponents that move. With four, the directions are a surface, and cost far more.
EFFORTS = {2: Effort(6, 1e-15), 3: Effort(20, 1e-15), 4: Effort(12, 1e-11)}
MAX_CLASSES = max(EFFORTS)


class Poles(NamedTuple):
    """One over the product of signs[i] * s_i, leaving out those of sign 0.

    The first ``fixed`` exponents, one or none, stay at 1.
    """

    signs: tuple[int, ...]
    fixed: int

    @classmethod
    def of_minimum(cls, count: int) -> "Poles":
        """Return the kernel for the integral of the least of so many weighted densities."""
        return cls((1,) * count, 0)

    @classmethod
    def of_excess(cls, rivals: int) -> "Poles":
        """Return the kernel for the integral of max(0, g_0 - the largest of so many rivals)."""
        return cls((1, *[-1] * rivals), 0)

    @classmethod
    def of_region(cls, above: int, below: int) -> "Poles":
        """Return the kernel for a mass of class 0, where class 1 is beaten by some and beats some.

        The classes that beat it come next, and then those that it beats.
        """
        return cls((0, 0, *[1] * above, *[-1] * below), 1)


class Inversion:
    """One such integral. It starts as a bound, and each ``refine`` narrows it."""

    def __init__(self, transform: NormalTransform, kernel: Poles) -> None:
        self.signs, self.fixed = np.array(kernel.signs), kernel.fixed
        self.poles = np.flatnonzero(self.signs)
        self.moving = len(self.signs) - kernel.fixed
        self.is_zero = False
        self.work = 0  # operations so far, in the units of ``NormalTilt.cost``
        with np.errstate(all="ignore"):
            self.centre, self.tilt = self._saddle(transform)
        self._cubature: Cubature | None = None

    def _log_height(self, exponents: Doubles, tilt: NormalTilt) -> float:
        return tilt.log_value - float(np.log(np.abs(exponents[self.poles])).sum())

    def _saddle(self, transform: NormalTransform) -> tuple[Doubles, NormalTilt]:
        """Minimise the integrand over real exponents, by Newton's method: its log is convex."""
        identity = np.eye(len(self.signs))
        basis = identity[self.fixed + 1 :] - identity[self.fixed]
        is_minimum = bool((self.signs > 0).all())
        if is_minimum:
            origin, step = np.zeros(self.moving), self.signs / self.moving
        else:
            origin, step = identity[0], self.signs[self.fixed + 1 :] @ basis / self.moving
        found = self._descend(transform, origin, step, math.inf)
        if found is None:
            raise TooFewDigits("doubles cannot hold these classes together; use error_estimate")
        if not is_minimum:  # that first point may be on the very edge of where H is finite
            found = self._descend(transform, origin, (found[0] - origin) / 2, math.inf) or found
        for _ in range(MAX_NEWTON_STEPS):
            centre, tilt = found
            if not is_minimum and tilt.is_negative(centre - origin):
                self.is_zero = True  # the log ratios cannot all have the signs that the region asks
                break
            inverses = np.where(self.signs != 0, 1 / centre, 0)
            gradient = basis @ (tilt.gradient - inverses)
            hessian = basis @ (tilt.hessian + np.diag(inverses**2)) @ basis.T
            if not (hessian.diagonal() > 0).all():  # rounding hides how these classes differ
                break
            scales = np.sqrt(hessian.diagonal())
            scaled = hessian / np.outer(scales, scales)
            newton = -np.linalg.pinv(scaled, hermitian=True) @ (gradient / scales) / scales
            if not -gradient @ newton > SADDLE_TOLERANCE:
                break
            height = self._log_height(centre, tilt)
            if (lower := self._descend(transform, centre, newton @ basis, height)) is None:
                break
            found = lower
        return found

    def _descend(
        self, transform: NormalTransform, start: Doubles, step: Doubles, height: float
    ) -> tuple[Doubles, NormalTilt] | None:
        """Halve a step until it crosses no pole and ends where the integrand is below a height."""
        for _ in range(MAX_HALVINGS):
            exponents, step = start + step, step / 2
            self.work += TILT_WORK
            if (exponents[self.poles] * self.signs[self.poles] > 0).all():
                tilt = transform.tilt(exponents)
                if tilt is not None and self._log_height(exponents, tilt) < height:
                    return exponents, tilt
        return None

    @property
    def bound(self) -> arb:
        """Chernoff's upper bound, H(c)."""
        if self.is_zero:
            return arb(0)
        rounding = float(np.abs(self.centre) @ self.tilt.rounding)
        return (arb(self.tilt.log_value) + rounding).exp().upper()

    @property
    def log_size(self) -> float:
        """Very roughly the log of the integral: that of the integrand at the saddle."""
        return self._log_height(self.centre, self.tilt)

    @property
    def depths(self) -> Doubles:
        """For a region, how far each condition pulls the saddle, in deviations of its log ratio.

        A condition that nearly always holds has a depth near 0.
        """
        covariance, winner = self.tilt.hessian, self.fixed
        variances = covariance.diagonal() - 2 * covariance[winner] + covariance[winner, winner]
        return (np.abs(self.centre) * np.sqrt(np.abs(variances)))[self.poles]

    @property
    def is_started(self) -> bool:
        """Whether ``ball`` rests on the integral, and not only on the bound."""
        return self._cubature is not None

    @property
    def ball(self) -> arb:
        """The integral. Once it is started, the radius is an estimate."""
        if self._cubature is None or not math.isfinite(self._cubature.error):
            return self.bound * arb(0.5, 0.5)
        return arb(self._cubature.value, self._cubature.error) * self._unit

    @property
    def reducible_error(self) -> arb:
        """The part of the radius that refining can remove."""
        if self._cubature is None:
            return self.bound if self.moving <= MAX_CLASSES else arb(0)
        if not math.isfinite(self._cubature.error):
            return arb(0)
        return self._cubature.reducible_error * self._unit

    def refine(self) -> None:
        """Start the integral, or halve its worst panels."""
        with np.errstate(all="ignore"):
            if self._cubature is None:
                order = EFFORTS[self.moving].order
                self._cubature = Cubature(self._integrand, len(self._cells), self.moving - 2, order)
            else:
                self._cubature.refine()

    @property
    def _unit(self) -> arb:
        """The integrand at the saddle over (2 pi)**(m - 1), doubled for the conjugate cells."""
        kernel = math.prod(arb(abs(float(c))) for c in self.centre[self.poles])
        return 2 * arb(self.tilt.log_value).exp() / kernel / (2 * arb.pi()) ** (self.moving - 1)

    @cached_property
    def _cells(self) -> list[tuple[list[int], list[int]]]:
        """The exponents with positive and with negative t, for one of each conjugate pair."""
        first, *others = range(self.fixed, len(self.signs))
        return [
            ([first, *chosen], [i for i in others if i not in chosen])
            for size in range(len(others))
            for chosen in itertools.combinations(others, size)
        ]

    @property
    def peak_width(self) -> float:
        """The width of the peak that the pole of an exponent makes at the edge of a cell.

        It is the distance to the pole times the deviation of the log ratios, which is small for
        the minimum of classes that are nearly equal.
        """
        covariance = self.tilt.hessian[self.fixed :, self.fixed :]
        variances = np.add.outer(covariance.diagonal(), covariance.diagonal()) - 2 * covariance
        return float(np.abs(self.centre[self.poles]).min() * np.sqrt(np.abs(variances).max()))

    @cached_property
    def _crowding(self) -> float:
        """How much to crowd the directions towards the edges of the cells."""
        crowding = -np.log(self.peak_width / WIDE_PEAK) / 2
        return float(np.clip(crowding, LEAST_CROWDING, MAX_CROWDING))

    def _integrand(self, cells: Indices, points: Doubles) -> tuple[Doubles, Doubles]:
        directions, jacobians = np.zeros((len(cells), len(self.signs))), np.empty(len(cells))
        for cell, (positive, negative) in enumerate(self._cells):
            rows = np.flatnonzero(cells == cell)
            up, up_jacobians = _on_simplex(points[rows, : len(positive) - 1], self._crowding)
            down, down_jacobians = _on_simplex(points[rows, len(positive) - 1 :], self._crowding)
            directions[np.ix_(rows, positive)], directions[np.ix_(rows, negative)] = up, -down
            jacobians[rows] = up_jacobians * down_jacobians
        batches = math.ceil(len(cells) * self.tilt.cost / RAYS_AT_ONCE)
        parts = np.array_split(directions, min(batches, len(cells)))
        values, errors = np.concatenate([self._radial(part) for part in parts], axis=1)
        return values * jacobians, errors * jacobians

    def _radial(self, directions: Doubles) -> Doubles:
        """Integrate along t = r * direction. Return a row of real parts, and one of errors."""
        tilt, power = self.tilt, self.moving - 2
        lines, rates = tilt.along(directions), directions[:, self.poles] / self.centre[self.poles]

        def log_integrand(rows: Indices, u: Complexes) -> Complexes:
            self.work += u.size * (tilt.cost + OVERHEAD)
            factors = (1 + rates[rows, :, None] * u[:, None]).prod(axis=1)
            return lines.log_ratio(rows, u) - np.log(np.abs(factors)) - 1j * np.angle(factors)

        variances = np.einsum("ni,ij,nj->n", directions, tilt.hessian, directions)
        widths = 1 / np.sqrt(np.abs(variances) + np.square(rates).sum(axis=1))
        found = integrate_rays(log_integrand, widths / 2, power, EFFORTS[self.moving].accuracy)
        rounding = found.sizes * (np.abs(self.centre) @ tilt.rounding)
        rounding += found.moments * (np.abs(directions) @ tilt.rounding)
        return np.array([(found.values / 1j ** (power + 1)).real, found.errors + rounding])


def _on_simplex(points: Doubles, crowding: float) -> tuple[Doubles, Doubles]:
    """Map a cube to the weights that add to 1, by breaking a stick. Also return the Jacobian.

    Near the faces the points are closer together, by about exp(-2 * crowding).
    """
    scale = math.sinh(crowding) * np.cosh(crowding * (2 * points - 1))
    breaks = np.sinh(2 * crowding * points) / (2 * scale)
    rests = np.sinh(2 * crowding * (1 - points)) / (2 * scale)
    slopes = crowding * math.sinh(crowding) * math.cosh(crowding) / np.square(scale)
    left = np.cumprod(np.c_[np.ones(len(points)), rests], axis=1)
    return left * np.c_[breaks, np.ones(len(points))], (left[:, :-1] * slopes).prod(axis=1)
