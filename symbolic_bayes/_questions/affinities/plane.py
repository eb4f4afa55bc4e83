"""The Hellinger transform of any continuous classes in the plane, by the iterated integral."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
import sympy

from ..._exact.quantities import BASE_BITS, ONE, to_expr
from ..._numerics import arb, bits_for, fmpq, precision
from ..._solvers.space.methods.iterated.integral import MASS_DIGITS, integrate
from ..._solvers.space.methods.method import settled
from ...distributions.distribution import Bump, Distribution, on_support, restricted
from ...distributions.multivariate.formula import JointDensity
from ...errors import TooFewDigits, Undecided
from .transform import HellingerTransform, Weights

POINT = sympy.symbols("x y", cls=sympy.Dummy)
# Chernoff's exponent is placed by differences. Together these are the bits that doubles give.
VALUE_BITS, STEP_BITS = 24, 21
NEAR_ZERO = fmpq(1, 2**100)  # stands for the exponent 0, which must still keep to the support
SMALL_LOG = 8  # the rounding of a log density up to this size is allowed for by the quadrature
MAX_OVERLAPS = 1000  # choices of one component from each class; more would take minutes


class PlaneTransform(HellingerTransform):
    """It has no formula, and at most as many digits as the mass of a typed density."""

    def __init__(self, classes: Sequence[Distribution]) -> None:
        super().__init__(classes)
        self._least: dict[Weights, arb] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return PlaneTransform, (self.classes,)

    def affinity_formula(self) -> None:
        return None

    def least_formula(self, weights: Weights) -> None:
        return None

    def enclose(self, exponents: Sequence[fmpq], bits: int) -> arb:
        if bits > bits_for(MASS_DIGITS):
            words = f"in the plane this is integrated to {MASS_DIGITS} digits at most"
            raise TooFewDigits(words, MASS_DIGITS)
        integrand = _GeometricMean(self.classes, [max(s, NEAR_ZERO) for s in exponents])
        lost_bits = (abs(integrand.log_unit) // SMALL_LOG).bit_length()
        with precision(BASE_BITS):
            mass, _ = integrate([integrand], None, np.array([[ONE]]), bits + lost_bits)
            return mass * arb(integrand.log_unit).exp()

    def _enclose_least(self, weights: Weights, bits: int) -> arb:
        if weights not in self._least:
            self._least[weights] = self._least_in_doubles(weights)
        return settled(self._least[weights], bits, "Chernoff's bound in the plane")

    def _least_in_doubles(self, weights: Weights) -> arb:
        with precision(BASE_BITS):
            if self.enclose([ONE / 2] * 2, VALUE_BITS).is_zero():  # the supports do not meet
                return arb(0)
            return self._least_by_differences(weights, VALUE_BITS, STEP_BITS, None)


class _GeometricMean(JointDensity):
    """The product of some densities, each to its exponent, in units of exp(``log_unit``).

    The unit is about its mass, which may be far too small for a double.
    """

    def __init__(self, classes: Sequence[Distribution], exponents: Sequence[fmpq]) -> None:
        shares = np.array([float(s) for s in exponents])
        self._bumps = _with_overlaps([law.bumps for law in classes], shares)
        x, x_scale, y, _, y_scale = np.array(self._bumps).T
        with np.errstate(all="ignore"):
            logs = shares @ [law.log_densities(np.array([x, y])) for law in classes]
        log_masses = (logs + np.log(2 * np.pi * x_scale * y_scale))[np.isfinite(logs)]
        self.log_unit = min(0, round(max(log_masses, default=0)))

        formulas, supports = zip(*(on_support(law.density(*POINT)) for law in classes))
        powers = (sympy.Pow(f, to_expr(s), evaluate=False) for f, s in zip(formulas, exponents))
        product = sympy.Mul(sympy.exp(-self.log_unit), *powers, evaluate=False)
        super().__init__(restricted(product, sympy.And(*supports)), POINT)

    @property
    def bumps(self) -> list[Bump]:
        return self._bumps


def _with_overlaps(by_class: list[list[Bump]], shares: np.ndarray) -> list[Bump]:
    """Return where each class has mass, and where they overlap, which may be far from those."""
    if math.prod(map(len, by_class)) > MAX_OVERLAPS:
        raise Undecided(
            f"these mixtures overlap in more than {MAX_OVERLAPS} places, too many to integrate; "
            "give them fewer components, or use error_estimate"
        )
    overlaps = (_overlap(chosen, shares) for chosen in itertools.product(*by_class))
    return [*itertools.chain(*by_class), *overlaps]


def _overlap(bumps: Sequence[Bump], shares: np.ndarray) -> Bump:
    """Return where the geometric mean of some normal laws lies, by weighted least squares."""
    x, x_scale, y, slope, y_scale = np.array(bumps).T
    # Given x, the means of y are averaged by their precisions. What they disagree by bears on x.
    y_weights, intercepts = shares / y_scale**2, y - slope * x
    mean_slope, mean_intercept = np.average([slope, intercepts], axis=1, weights=y_weights)
    tilts, offsets = slope - mean_slope, intercepts - mean_intercept
    x_weights = shares / x_scale**2
    x_precision = x_weights.sum() + y_weights @ tilts**2
    centre = (x_weights @ x - y_weights @ (tilts * offsets)) / x_precision
    height = mean_intercept + mean_slope * centre
    return Bump(centre, x_precision**-0.5, height, mean_slope, y_weights.sum() ** -0.5)
