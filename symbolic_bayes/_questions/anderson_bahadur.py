"""The best hyperplane between two normal classes (Anderson and Bahadur, 1962).

Its normal is inv(t0 K0 + t1 K1) (m1 - m0), for some t0 and t1 that make the matrix positive
definite. A search in doubles finds the best of that family, and Newton's method refines it.
"""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import sympy
from scipy.optimize import minimize_scalar
from scipy.special import log_ndtr
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from .._exact import matrices
from .._exact.computed import NumericConstant, fingerprint
from .._exact.quantities import Value, from_expr, log, to_ball, to_double, to_expr
from .._exact.special import Phi
from .._inputs.numbers import exact
from .._numerics import arb, arb_mat, bits_for, check_bits, precision
from .._numerics.arithmetic import to_balls
from .._numerics.doubles import Doubles
from .._solvers.space.methods.pairs import spectra
from ..distributions.multivariate.normal import MultivariateNormal
from ..errors import InvalidInput, Undecided

MAX_DIMENSION = 200  # each of Newton's steps takes about a second there
BLENDS = np.linspace(-30, 30, 1501)  # the logarithm of the ratio of two weights; see _directions
LEAST_GAP = 1e-9  # between the means on each axis, relative to the classes, so that none is missed
MAX_STEPS = 60
RULE_DIGITS = 15  # the risk is stationary, so rounding the rule moves only its thirtieth digit


def best_hyperplane(
    classes: Sequence[MultivariateNormal], odds: Value, variables: Sequence[Symbol]
) -> tuple[Boolean, sympy.ImmutableMatrix]:
    """Return where the second class is named, and the confusion matrix.

    ``odds`` is prior times regret for the second class, over the same for the first.
    """
    if len(variables) > MAX_DIMENSION:
        raise InvalidInput(f"best_linear takes up to {MAX_DIMENSION} variables; take a marginal")
    spectrum = spectra.in_doubles(*classes)
    if spectrum is None or spectrum.transform is None:
        raise Undecided("the covariances are beyond the range of doubles; rescale the variables")
    gap = matrices.to_doubles(classes[1].mean_values - classes[0].mean_values)
    log_odds = to_double(log(odds))
    start = _search(spectrum.transform @ gap, 1 + spectrum.variance_changes, log_odds)
    if start is None:
        column = int(log_odds > 0)
        return S(bool(column)), sympy.ImmutableMatrix([[1 - column, column]] * 2)
    plane = _Hyperplane(classes, to_expr(odds), spectrum.transform, start)
    name = fingerprint([law.fingerprint for law in classes], to_expr(odds))
    margins = [NumericConstant("Margin", f"{name}{i}", partial(plane.margin, i)) for i in (0, 1)]
    table = sympy.ImmutableMatrix([[Phi(-margin), Phi(margin)] for margin in margins])
    return plane.condition(variables), table


def _search(means: Doubles, variances: Doubles, log_odds: float) -> Doubles | None:
    """Return the weights and the constant of the best plane; None if naming one class is as good.

    The first class is standard normal, and the second has these means and variances.
    """
    least = LEAST_GAP * max(1.0, float(np.abs(means).max()))
    gaps = np.where(np.abs(means) < least, np.copysign(least, means), means)

    def tried(blends: Doubles) -> tuple[Doubles, Doubles]:
        directions = _directions(gaps, variances, blends)
        risks, cuts = _best_cuts(directions @ means, directions**2 @ variances, log_odds)
        return risks, np.column_stack([directions, -cuts])

    risks, _ = tried(BLENDS)
    best = int(risks.argmin())
    if not risks[best] < 0:
        return None
    step = BLENDS[1] - BLENDS[0]
    found = minimize_scalar(
        lambda move: tried(BLENDS[[best]] + move)[0][0],
        bounds=(-step, step),
        options={"xatol": 1e-10},
    )
    return np.asarray(tried(BLENDS[[best]] + found.x)[1][0])


def _directions(means: Doubles, variances: Doubles, blends: Doubles) -> Doubles:
    """Return a unit normal for each blend of the two matrices t0 + t1 K that are just singular."""
    least_gap = LEAST_GAP**2 * np.ptp(variances) or 1.0
    above, below = variances - variances.min() + least_gap, variances.max() - variances + least_gap
    normals = means / (np.exp(blends)[:, None] * above + below)
    return np.asarray(normals / np.linalg.norm(normals, axis=1, keepdims=True))


def _best_cuts(mean: Doubles, variance: Doubles, log_odds: float) -> tuple[Doubles, Doubles]:
    """Cut N(0, 1) from each N(mean, variance), where the mean is not negative.

    Return a measure of the risk, which is negative if the cut beats naming one class, and the cut.
    The second class is named above it.
    """
    sd, level = np.sqrt(variance), np.log(variance) - 2 * log_odds
    with np.errstate(all="ignore"):
        # The root at which the second density overtakes the first, in a form that does not cancel.
        root = sd * np.sqrt(mean**2 + (variance - 1) * level)
        cuts = (mean**2 + variance * level) / (mean + root)
        # Each mistake, and each right decision, over the risk of naming the weightier class.
        weights = np.array([[0], [log_odds]]) - min(log_odds, 0)
        distances = np.array([cuts, (mean - cuts) / sd])
        risks = np.logaddexp(*(weights + log_ndtr(-distances)))
        # Near 1 the risk has lost its digits, which what the cut gains and loses still have.
        light, heavy = (1, 0) if log_odds < 0 else (0, 1)
        loss = np.exp(abs(log_odds) + log_ndtr(-distances[heavy]))
        gain = np.exp(log_ndtr(distances[light])) - loss
        risks = np.where(risks > -1, np.log1p(-gain), risks)
    return np.nan_to_num(risks, nan=1.0), cuts


class _Hyperplane:
    """The plane near a given one at which the risk is stationary, to any precision.

    It is held in coordinates that nearly whiten the first class, with a last one that is always 1.
    """

    def __init__(
        self, classes: Sequence[MultivariateNormal], odds: Expr, transform: Doubles, start: Doubles
    ) -> None:
        self.classes, self.odds, self.transform, self.start = classes, odds, transform, start
        self._best: tuple[int, np.ndarray, list[arb]] | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return _Hyperplane, (self.classes, self.odds, self.transform, self.start)

    def margin(self, truth: int, bits: int) -> arb:
        """Enclose how far a class's mean lies on the second class's side, in its deviations."""
        check_bits(bits)
        margin = self._refined(bits + 24)[1][truth]
        with precision(bits + 32):
            return margin + arb(0, arb(2) ** -(bits + 24))

    def condition(self, variables: Sequence[Symbol]) -> Boolean:
        """Return the second class's side, in decimals. The largest weight is 1 or -1."""
        bits = 3 * bits_for(RULE_DIGITS)
        weights, _ = self._refined(bits_for(RULE_DIGITS))
        deviations = np.sqrt(self.classes[0].arrays[1].diagonal())
        with precision(bits):
            slopes = weights[:-1] @ to_balls(self.transform)
            largest = abs(max(slopes, key=lambda slope: abs(float(slope))))
            effects = np.abs(slopes.astype(float)) * deviations
            rounded = [
                _decimal(slope / largest, RULE_DIGITS) if effect > 10.0**-RULE_DIGITS else S.Zero
                for slope, effect in zip(slopes, effects)
            ]
            centre = sympy.Matrix(list(map(exact, rounded))).dot(self.classes[0].mean)
            cut = to_ball(from_expr(centre)) - weights[-1] / largest
            offset = abs(float(cut * largest))  # in deviations; its digits come on top
            level = _decimal(cut, RULE_DIGITS + int(math.log10(1 + offset)))
        return sympy.Gt(sympy.Add(*map(sympy.Mul, rounded, variables)), level, evaluate=False)

    def _refined(self, bits: int) -> tuple[np.ndarray, list[arb]]:
        """Return the weights, and the margin of each class.

        Scaling the weights changes nothing, and with symmetric classes nor does turning them. So
        Newton's step is damped by the size of the gradient (Yamashita and Fukushima, 2001).
        """
        if self._best and self._best[0] >= bits:
            return self._best[1:]
        with precision(2 * bits + 64):
            moments, odds = self._moments(), to_ball(from_expr(self.odds))
            weights = to_balls(self.start)
            for _ in range(MAX_STEPS):
                margins, gradient, hessian = _derivatives(weights, moments, odds)
                damping = arb_mat(*hessian.shape)
                size = sum(abs(slope.mid()) for slope in gradient)
                for k in range(len(weights)):
                    damping[k, k] = size + arb(2) ** -(bits + 32)
                system = (arb_mat(hessian.tolist()) + damping).mid()
                step = system.solve(arb_mat(gradient[:, None].tolist()).mid(), algorithm="approx")
                moves = np.array(step.entries(), object)
                if sum(map(abs, moves)) < arb(2) ** -(bits + 8):
                    self._best = bits, weights, [margin.mid() for margin in margins]
                    return self._best[1:]
                weights = np.array([weight.mid() for weight in weights - moves], object)
        raise Undecided("the best hyperplane did not settle; train a linear model, and evaluate it")

    def _moments(self) -> list[tuple[np.ndarray, np.ndarray]]:
        rows, origin = arb_mat(self.transform.tolist()), self.classes[0].mean_values
        moments = []
        for law in self.classes:
            mean = rows * matrices.to_ball_matrix((law.mean_values - origin)[:, None])
            covariance = rows * matrices.to_ball_matrix(law.values[1]) * rows.transpose()
            bordered = np.pad(np.array(covariance.tolist(), object), (0, 1), constant_values=0)
            moments.append((np.array([*mean.entries(), arb(1)], object), bordered))
        return moments


def _derivatives(
    weights: np.ndarray, moments: Sequence[tuple[np.ndarray, np.ndarray]], odds: arb
) -> tuple[list[arb], np.ndarray, np.ndarray]:
    """Return the margins h, and two derivatives of Phi(h0) + odds Phi(-h1) over a common factor."""
    margins, densities, gradients, hessians = [], [], [], []
    for (mean, covariance), stake in zip(moments, (arb(1), -odds)):
        product = covariance @ weights
        variance = weights @ product
        margin, log_sd_slope = weights @ mean / variance.sqrt(), product / variance
        slope = mean / variance.sqrt() - log_sd_slope * margin
        cross = np.outer(slope, log_sd_slope)
        squares = np.outer(log_sd_slope, log_sd_slope) - np.outer(slope, slope)
        margins.append(margin)
        densities.append(stake * (-margin * margin / 2).exp())
        gradients.append(slope)
        hessians.append((squares - covariance / variance) * margin - cross - cross.T)
    ratio = densities[1] / densities[0]
    return margins, gradients[0] + gradients[1] * ratio, hessians[0] + hessians[1] * ratio


def _decimal(ball: arb, digits: int) -> Expr:
    """Return a whole number if a ball rounds to one, and otherwise a decimal."""
    text = ball.mid().str(digits, radius=False)
    number = exact(text)
    return number if number.is_Integer else sympy.Float(text, digits)
