"""The law of a polynomial of degree two in a normal point: a generalised chi-square."""

from dataclasses import replace
from functools import partial

import numpy as np
import sympy
from sympy import Expr, S

from ...._exact import matrices
from ...._exact.cancellation_safe import CancellationSafe
from ...._exact.computed import NumericConstant, fingerprint
from ...._exact.quadratic_forms import QuadraticForm
from ...._exact.quantities import (
    BASE_BITS,
    INFINITY,
    ZERO,
    Value,
    guarded,
    less,
    sign,
    symbols_in,
    to_ball,
    to_expr,
    total,
)
from ...._numerics import arb, check_bits, converge, precision
from ...._numerics.contour import ChiSquaredForm, upper_tail
from ....distributions.continuous import Normal
from ....distributions.generalized_chi_squared import GeneralizedChiSquared
from ....distributions.multivariate.normal import MultivariateNormal
from ....errors import Undecided
from ...line.events import spans_of
from ..kinds import never_has_sign
from ..methods.pairs import spectra
from .event import Event, QuadraticFunction

MAX_EXACT_DIMENSION = 8  # beyond it, completing the squares in fractions is slow
CLEARLY_SIGNED = 1e-9  # an eigenvalue, relative to the largest, that rounding cannot explain


def quadric_probability(event: Event, quadric: QuadraticFunction, law: MultivariateNormal) -> Expr:
    """Return the probability of an event in one variable: the value of the quadric."""
    centred = quadric.shifted(law.mean_values)
    spans = spans_of(event.condition, Normal(0, 1), event.variables[0])  # on the whole line
    if known := _chi_squares(centred, law):
        return to_expr(guarded(total([known.mass_between(*span) for span in spans])))
    values = (centred.constant, *centred.coefficients, *(end for span in spans for end in span))
    if law.free_symbols or any(map(symbols_in, values)):
        raise Undecided("the mass on one side of this quadric has no formula")
    return sympy.Add(*(_between(centred, law, *span) for span in spans))


def _chi_squares(
    centred: QuadraticFunction, law: MultivariateNormal
) -> GeneralizedChiSquared | None:
    """Return the law if its weights need no eigenvalues, as that of a Mahalanobis distance."""
    if law.dimension > MAX_EXACT_DIMENSION:
        return None
    variances, basis = matrices.complete_squares(law.values[1])
    # The columns that give the point from its independent parts.
    parts = centred.composed(law.values[1] @ basis.T / np.array(variances, object))
    assert parts.matrix is not None
    if not all(map(matrices.vanishes, parts.matrix[np.triu_indices(law.dimension, 1)])):
        return None
    weights, noncentralities, linear_variance, offset = [], [], ZERO, parts.constant
    for square, slope, variance in zip(parts.matrix.diagonal(), parts.slopes, variances):
        if sign(square):
            weights.append(matrices.short_expr(square * variance))
            noncentralities.append(
                matrices.short_expr(slope * slope / (4 * square * square * variance))
            )
            offset -= slope * slope / (4 * square)
        else:
            linear_variance += slope * slope * variance
    sd = matrices.real_root(matrices.short_expr(linear_variance))
    return GeneralizedChiSquared(weights, 1, noncentralities, sd, matrices.short_expr(offset))


def _between(centred: QuadraticFunction, law: MultivariateNormal, low: Value, high: Value) -> Expr:
    """Return the mass of an interval, from the tails that point away from the middle."""
    is_above = high == INFINITY or (low != -INFINITY and less(centred.constant, low))
    near, far, side = (low, high, 1) if is_above else (high, low, -1)
    return CancellationSafe(_tail(centred, law, near, side) - _tail(centred, law, far, side))


def _tail(centred: QuadraticFunction, law: MultivariateNormal, level: Value, side: int) -> Expr:
    """Return the chance that side * (quadric - level) is positive."""
    if level in (INFINITY, -INFINITY):
        return S.Zero if level == side * INFINITY else S.One
    gap = replace(centred, constant=centred.constant - level)
    if _never(gap, side):
        return S.Zero
    if _never(gap, -side):
        return S.One
    name = fingerprint(gap.fingerprint, law.fingerprint, side)
    return NumericConstant("ChiSquaredTail", name, partial(_tail_ball, gap, law, side))


def _never(quadric: QuadraticFunction, side: int) -> bool:
    """Whether side * quadric is nowhere positive. This is decided exactly."""
    assert quadric.matrix is not None
    if sign(quadric.constant) == side:
        return False
    curvatures = side * np.linalg.eigvalsh(matrices.to_doubles(quadric.matrix))
    steepest = curvatures.max() / np.abs(curvatures).max()
    if steepest > CLEARLY_SIGNED:
        return False
    vector = quadric.slopes / 2
    if steepest < -CLEARLY_SIGNED:
        extreme = quadric.constant - vector @ matrices.solve(quadric.matrix, vector[:, None])[:, 0]
        return sign(extreme) != side
    return never_has_sign(QuadraticForm(quadric.matrix, vector, quadric.constant), side)


def _tail_ball(centred: QuadraticFunction, law: MultivariateNormal, side: int, bits: int) -> arb:
    """With K the covariance, the weights are the eigenvalues of K A.

    They come from diagonalising inv(K) and inv(K) + A/scale at once, as for two classes.
    """
    check_bits(bits)
    assert centred.matrix is not None
    with precision(BASE_BITS):
        scale = centred.curvature_bound(law.arrays[1])
        base = MultivariateNormal(np.zeros(law.dimension), law.precision_values)
        moved = MultivariateNormal(centred.slopes, law.precision_values + centred.matrix / scale)

    def tail() -> arb:
        changes, variances = spectra.in_balls(base, moved)[:2]
        dof = np.ones(len(changes), object)
        form = ChiSquaredForm(changes * to_ball(scale), dof, variances, to_ball(centred.constant))
        return upper_tail(form if side > 0 else -form)

    return converge(tail, bits, "the mass on one side of a quadric")
