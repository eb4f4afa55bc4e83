"""The probability that Anderson's statistic falls below a threshold, to any precision.

Let k be the cosine of the angle between the estimated direction and the one that the true
covariance would give. Given k, the event is the sign of a generalised chi-square (Bowker 1961;
John 1961), and k**2 has a beta law. The moment generating functions are averaged over k first, so
that one contour integral does the rest. The radius of a result comes from convergence, not proof.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from mpmath.libmp import dps_to_prec
from sympy import Expr

from .._exact.quantities import Value, from_expr, to_ball, to_double
from .._numerics import LN2, NAN, arb, check_bits, current_bits, doubles_then_balls, has_bits
from .._numerics.contour import upper_tail
from .._numerics.gauss import gauss_legendre
from .._numerics.ladder import SPARE_BITS
from .._numerics.progress import progress
from ..errors import Undecided
from .beta_series import ratio_cdf
from .shortfall import MixedShortfall, Real, Shortfall

# The work of an average over the angle grows as the cube of the digits. These take half a minute.
MAX_DIGITS, MAX_DIGITS_BY_SERIES = 100, 300
MAX_ANGLES, MAX_ANGLES_IN_DOUBLES = 3000, 300
GROWTH = 1.4  # of the number of angles. The error falls geometrically, so it takes this power
SAFE_GROWTH = 1.25  # and is credited with a lower one
MAX_DISTANCE_IN_DOUBLES = 1000  # beyond it, rounding in the exponent leaves too few digits
BELOW_RIGHT_ANGLE = 1.57  # a range of angles that passes this ends at pi/2 exactly
# A depth is minus the log of a probability. The angles left out have a mass deeper, by the margin,
# than the last bit of the guessed result. So a guess too shallow by the slack still costs no bit.
DEPTH_MARGIN, DEPTH_SLACK = 8, 3
# The series is quicker than the contour while its Poisson mixtures are short.
SERIES_DIMENSION, SERIES_NONCENTRALITY = 1000, 400


class Training(NamedTuple):
    """A point of the class with ``own`` samples is misclassified if W is below ``threshold``."""

    dimension: int
    own: int
    other: int
    distance: Expr
    threshold: Expr
    known: bool

    @property
    def has_angle(self) -> bool:
        """Whether the estimate of the covariance can turn the rule."""
        return not self.known and self.dimension > 1

    @property
    def suits_series(self) -> bool:
        """Whether the threshold is 0, and the Poisson mixtures are short."""
        noncentrality = self.distance**2 * min(self.own, self.other)
        is_short = self.dimension <= SERIES_DIMENSION and bool(noncentrality < SERIES_NONCENTRALITY)
        return self.threshold == 0 and is_short


def misclassification_probability(training: Training, bits: int) -> arb:
    """Return P(W < threshold) for a point of the first class, to so many bits of accuracy."""
    most = MAX_DIGITS_BY_SERIES if training.suits_series else MAX_DIGITS
    if training.has_angle and bits > dps_to_prec(most) + SPARE_BITS:
        raise Undecided(
            f"this mean error is found to {most} digits at most, and a few less inside a longer "
            "formula; ask for fewer"
        )
    if not training.suits_series:
        check_bits(bits)
    fits_doubles = training.distance < MAX_DISTANCE_IN_DOUBLES
    with np.errstate(all="ignore"):
        return doubles_then_balls(
            partial(_averaged, training, bits, in_doubles=True) if fits_doubles else None,
            partial(_averaged, training, bits + SPARE_BITS, in_doubles=False),
            bits,
            "the mean error of the plug-in rule",
        )


def _averaged(training: Training, bits: int, in_doubles: bool) -> arb:
    """Refine the quadrature over the angle until the probability settles."""
    convert = to_double if in_doubles else to_ball
    if not training.has_angle:
        one = np.array([convert(1)])
        return _probability(training, one, 0 * one, convert)
    counts = [8 + bits // 2]
    while GROWTH * counts[-1] < (MAX_ANGLES_IN_DOUBLES if in_doubles else MAX_ANGLES):
        counts.append(int(GROWTH * counts[-1]))
    tolerance, before = arb(2) ** -(bits + 2), NAN
    depth = float(training.distance) ** 2 / 8 + 2  # minus the log of the probability, roughly
    for count in progress(counts, "mean error"):
        depth_left_out = depth + LN2 * bits + DEPTH_MARGIN
        cosines, log_weights = _cosines(training, count, depth_left_out, in_doubles)
        probability = _probability(training, cosines, log_weights, convert)
        if not (probability > 0 and has_bits(probability, bits)):
            return NAN if in_doubles else probability
        error = abs(probability.mid() / before.mid() - 1).upper() ** SAFE_GROWTH
        true_depth = -float(probability.log())
        if true_depth < depth + DEPTH_SLACK and error < tolerance:
            return probability * arb(1, tolerance)
        before, depth = probability, max(depth, true_depth)
    if in_doubles:
        return NAN
    raise Undecided(f"the mean error did not settle with {MAX_ANGLES} angles; ask for fewer digits")


def _cosines(
    training: Training, count: int, depth: float, in_doubles: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return nodes and log weights for the average, which leaves out a mass of about exp(-depth).

    The angle has a density proportional to sin**sines cos**cosines.
    """
    sines, cosines = training.dimension - 2, training.own + training.other - training.dimension - 1
    mode, reach = math.atan2(sines**0.5, cosines**0.5), math.sqrt(2 * depth / (sines + cosines))
    right_angle = math.pi / 2 if in_doubles else arb.pi() / 2
    low = max(mode - reach, 0)
    high = mode + reach if mode + reach < BELOW_RIGHT_ANGLE else right_angle
    rule = gauss_legendre(count, 53 if in_doubles else current_bits())
    nodes, weights = np.array(rule, float if in_doubles else object)
    angles = (nodes + 1) * ((high - low) / 2) + low
    sine, cosine = np.sin(angles), np.cos(angles)
    log_cosine = np.log1p(-sine * sine) / 2 if high < 1 else np.log(cosine)
    logs = np.log(weights) + sines * np.log(sine) + cosines * log_cosine
    logs = logs - logs.max()
    return cosine, logs - np.log(np.exp(logs).sum(keepdims=True))


def _probability(
    training: Training,
    cosines: np.ndarray,
    log_weights: np.ndarray,
    convert: Callable[[Value], Real],
) -> arb:
    """Return the weighted sum over the cosines of P(W < threshold | cosine)."""
    size, own, other = training.dimension, training.own, training.other
    square = convert(from_expr(training.distance**2))
    threshold = convert(from_expr(training.threshold))
    if isinstance(square, arb) and training.suits_series:
        pairs = progress(list(zip(cosines, np.exp(log_weights))), "angles")
        return sum((_by_series(training, square, k) * weight for k, weight in pairs), arb(0))
    zero, pooled = 0 * cosines[:1], own + other - 2
    studentised = not training.known and training.threshold != 0
    members = Shortfall(
        log_weights,
        size,
        trace=cosines * (own - other) / (own * other) if own != other else zero,
        determinant=(zero[0] + own + other + 1) / (own * other),
        linear=cosines * (-square / 2),
        quadratic=square + square / own,
        dof=pooled - size + 1 if studentised else 0,
        chi_scale=cosines * (threshold / pooled) if studentised else zero,
        offset=threshold if training.known else 0,
    )
    return upper_tail(MixedShortfall(members))


def _by_series(training: Training, square: arb, cosine: arb) -> arb:
    """At threshold 0, W < 0 when one noncentral chi-square is below a multiple of another."""
    own, other = training.own, training.other
    half_trace = cosine * (own - other) / (2 * own * other)
    root = (half_trace * half_trace + arb(own + other + 1) / (own * other)).sqrt()
    share = (1 - half_trace / root) / 2
    total, shift = square * (own + 1) * other / (own + other + 1), cosine * square / (2 * root)
    return ratio_cdf(training.dimension, share, share * total + shift, (1 - share) * total - shift)
