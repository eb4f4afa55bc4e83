"""The one inversion integral: H(s) times one of the ``kernels``, up the plane c + i t.

c is the saddle point, where nothing cancels, so the accuracy is relative however small the result.
t adds to 0, and is taken in polar coordinates. The radial integral is that of ``rays``. The
directions are split by the signs of the t_i, which is where the radial integral is not smooth, into
cells that are products of two simplices, and are integrated adaptively.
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
from .kernels import Poles
from .normal import NormalTilt, NormalTransform
from .rays import integrate_rays

MAX_NEWTON_STEPS = 200
MAX_HALVINGS = 200  # of a step; a class may be thinner than another by any factor
SADDLE_TOLERANCE = 1e-3  # in the log of the integrand; any point near the saddle serves as well
RAYS_AT_ONCE = 144  # this keeps the arrays in the cache
MAX_ENTRIES = 1 << 20  # of the matrices that are diagonalised at once
WIDE_PEAK = 1.0  # a peak at the edge of a cell needs no crowding of the directions if it is so wide
LEAST_CROWDING, MAX_CROWDING = 0.01, 18.0  # from next to none, to the spacing of doubles
TILT_WORK = 6000
OVERHEAD, KERNEL_COST = 4, 0.6  # of a value and of each kernel, in the units of ``NormalTilt.cost``


class Effort(NamedTuple):
    """The points of a Gauss panel along each axis, and the relative accuracy of each ray."""

    order: int
    accuracy: float


# By the number of exponents that move. With four, the directions are a surface, and cost far more.
EFFORTS = {2: Effort(6, 1e-15), 3: Effort(20, 1e-15), 4: Effort(12, 1e-11)}
MAX_CLASSES = max(EFFORTS)
ROUGH_ACCURACY, ROUGH_BITS = 1e-9, 26  # of a ray that takes half the work, and what that gives


class Inversion:
    """Such an integral for each kernel. It starts as a bound, and each ``refine`` narrows it."""

    def __init__(self, transform: NormalTransform, kernel: Poles, is_rough: bool) -> None:
        self.kernel, self.is_rough = kernel, is_rough
        self.signs, self.fixed = np.array(kernel.signs), kernel.fixed
        self.poles = np.flatnonzero(self.signs)
        self.moving = len(self.signs) - kernel.fixed
        self.is_zero = False
        self.work = 0.0  # operations so far, in the units of ``NormalTilt.cost``
        with np.errstate(all="ignore"):
            self.centre, self.tilt = self._saddle(transform)
        self.cubature: Cubature | None = None

    def _log_height(self, exponents: Doubles, tilt: NormalTilt) -> float:
        return tilt.log_value - float(np.log(np.abs(exponents[self.poles])).sum())

    @property
    def _basis(self) -> Doubles:
        """Rows that span the directions in which the exponents move."""
        identity = np.eye(len(self.signs))
        return identity[self.fixed + 1 :] - identity[self.fixed]

    def _derivatives(self, exponents: Doubles, tilt: NormalTilt) -> tuple[Doubles, Doubles]:
        """Return the gradient and the Hessian of the log of the integrand, in that basis."""
        basis, inverses = self._basis, np.zeros(len(exponents))
        inverses[self.poles] = 1 / exponents[self.poles]
        hessian = basis @ (tilt.hessian + np.diag(inverses**2)) @ basis.T
        return basis @ (tilt.gradient - inverses), hessian

    def _saddle(self, transform: NormalTransform) -> tuple[Doubles, NormalTilt]:
        """Minimise the integrand over real exponents, by Newton's method: its log is convex."""
        identity, basis = np.eye(len(self.signs)), self._basis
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
            gradient, hessian = self._derivatives(centre, tilt)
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
        """Roughly the log of the integral, by Laplace's method."""
        if self.is_zero:
            return -math.inf
        _, hessian = self._derivatives(self.centre, self.tilt)
        log_volume = float(np.linalg.slogdet(math.tau * hessian).logabsdet) / 2
        return self._log_height(self.centre, self.tilt) - log_volume

    @property
    def depths(self) -> Doubles:
        """For a region, how far each condition pulls the saddle, in deviations of its log ratio.

        A condition that nearly always holds has a depth near 0.
        """
        covariance, winner = self.tilt.hessian, self.fixed
        variances = covariance.diagonal() - 2 * covariance[winner] + covariance[winner, winner]
        return (np.abs(self.centre) * np.sqrt(np.abs(variances)))[self.poles]

    def term(self, place: int = 0, factor: arb | int = 1) -> "InversionTerm":
        """Return a multiple of the integral for one of the kernels."""
        return InversionTerm(self, place, factor)

    def refine(self) -> None:
        """Start the integral, or halve its worst panels."""
        with np.errstate(all="ignore"):
            if self.cubature is None:
                shape = len(self._cells), self.moving - 2
                self.cubature = Cubature(self._integrand, *shape, EFFORTS[self.moving].order)
            else:
                self.cubature.refine()

    def unit(self, place: int) -> arb:
        """Return an integrand at the saddle over (2 pi)**(m - 1), doubled for conjugate cells."""
        height = arb(self.tilt.log_value).exp() / self.kernel.divisor(self.centre, place)
        return 2 * height / (2 * arb.pi()) ** (self.moving - 1)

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
        at_once = min(RAYS_AT_ONCE, MAX_ENTRIES / self.tilt.curvatures[0].size)
        parts = np.array_split(directions, math.ceil(len(cells) / at_once))
        values, errors = np.concatenate([self._radial(part) for part in parts], axis=-1)
        return values * jacobians, errors * jacobians

    def _radial(self, directions: Doubles) -> Doubles:
        """Integrate along t = r * direction. Return the real parts, and their errors."""
        tilt, power = self.tilt, self.moving - 2
        accuracy = ROUGH_ACCURACY if self.is_rough else EFFORTS[self.moving].accuracy
        lines, rates = tilt.along(directions), directions[:, self.poles] / self.centre[self.poles]

        def kernels(rows: Indices, u: Complexes) -> Complexes:
            self.work += u.size * (tilt.cost + OVERHEAD + KERNEL_COST * self.kernel.size)
            return self.kernel.ratios(self.centre, directions[rows].T, u)

        variances = np.einsum("ni,ij,nj->n", directions, tilt.hessian, directions)
        widths = 1 / np.sqrt(np.abs(variances) + np.square(rates).sum(axis=1))
        found = integrate_rays(lines.log_ratio, kernels, widths / 2, power, accuracy)
        rounding = found.sizes * (np.abs(self.centre) @ tilt.rounding)
        rounding += found.moments * (np.abs(directions) @ tilt.rounding)
        return np.array([(found.values / 1j ** (power + 1)).real, found.errors + rounding])


class InversionTerm(NamedTuple):
    """A multiple of the integral for one kernel, as a term of a ``series``."""

    inversion: Inversion
    place: int
    factor: arb | int

    @property
    def work(self) -> float:
        return self.inversion.work

    @property
    def is_started(self) -> bool:
        return self.inversion.cubature is not None

    @property
    def bound(self) -> arb:
        """Chernoff's upper bound."""
        return self.factor * self.inversion.bound

    @property
    def ball(self) -> arb:
        """Once the integral is started, the radius is an estimate."""
        cubature = self.inversion.cubature
        if cubature is None or not math.isfinite(cubature.error[self.place]):
            return self.bound * arb(0.5, 0.5)
        return arb(cubature.value[self.place], cubature.error[self.place]) * self._unit

    @property
    def reducible_error(self) -> arb:
        cubature = self.inversion.cubature
        if cubature is None and self.inversion.moving <= MAX_CLASSES:
            return self.bound
        if cubature is None or not math.isfinite(cubature.error[self.place]):
            return arb(0)
        return float(cubature.reducible_error[self.place]) * self._unit

    def refine(self) -> None:
        self.inversion.refine()

    @property
    def _unit(self) -> arb:
        return self.factor * self.inversion.unit(self.place)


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
