"""Tail probabilities of a quadratic form in normal variables, by one contour integral.

With K the cumulant function of X, P(X > 0) is the integral of exp(K(s))/(2 pi i s) up a line to the
right of 0. The line is bent into a hyperbola through the saddle point, where nothing cancels, so
the trapezoid rule keeps relative accuracy however small the tail. The same code runs on arrays of
doubles and of balls. The radius of a result comes from convergence, not from proof.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np
from flint import acb, arb

from ..errors import Undecided
from .arithmetic import DOUBLES, to_balls
from .balls import EPSILON, LN2, NAN, current_bits
from .progress import Progress
from .roots import NewtonSearch

Real = float | arb  # a double or a ball, whichever the arrays of the form hold
# Midway between the vertical and the edge of the sector in which a Gaussian decays.
BEND = math.tan(math.pi / 8)
MAX_NODES, MAX_NODES_IN_DOUBLES = 400_000, 4000
BITS_LOST = 12  # of the working precision, to rounding in the exponent
SLACK_BITS = 6  # by which the estimated error may miss the goal, rather than double the nodes
NODES_PER_BIT = 0.31  # in each unit of the path's parameter, at first
CONVERGENCE_POWER = 1.6  # halving the step squares the error; this lower power leaves a margin
OFFSET_ROUNDING = 8 * EPSILON  # of the size of the numbers that were added to make an offset
MAX_SADDLE_STEPS = 200
FURTHEST_SADDLE = 2.0**21  # in the log of its distance from an end; no precision reaches further
CHERNOFF_DOUBLINGS = 20  # of s from one over the deviation; rounding in K grows with s
BLOCK = 32  # nodes between two steps of the progress bar
# Where the path is first looked at, to see whether the integrand has died away.
_PROBES = np.array([1, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 10, 12, 15, 19, 24, 31, 40, 55, 80])
_REAL_MIDDLE = np.frompyfunc(lambda z: float(z.real.mid()), 1, 1)


class Cumulants(Protocol):
    """A random variable X, such as a mixture of forms, known by its cumulant function."""

    @property
    def approximation(self) -> "ChiSquaredForm":
        """A form with the same mean, arithmetic and poles nearest to 0, and a like spread."""

    def __neg__(self) -> "Cumulants": ...

    def cumulant(self, s: np.ndarray) -> np.ndarray:
        """Return log E exp(sX) at each complex s."""

    def derivatives(self, s: Real) -> tuple[Real, Real]:
        """Return the first two derivatives of the cumulant function at a real s."""


class ChiSquaredForm(NamedTuple):
    """X = offset + the sum over terms of weight * chi2(dof) + sqrt(variance) * z.

    z is one of the normal variables that the term's chi-square is made of, so a term of weight 0
    is normal. w * chi2(f, noncentrality) is the term (w, f, 4 w**2 noncentrality), and adds
    w * noncentrality to the offset. The three arrays hold doubles, or balls as objects; ``dof``
    need not be whole.
    """

    weights: np.ndarray
    dof: np.ndarray
    variances: np.ndarray
    offset: Real
    offset_size: float = (
        0.0  # in doubles: the size of the numbers that were added to make the offset
    )

    def __neg__(self) -> "ChiSquaredForm":
        return ChiSquaredForm(
            -self.weights, self.dof, self.variances, -self.offset, self.offset_size
        )

    @property
    def approximation(self) -> "ChiSquaredForm":
        return self

    @property
    def in_doubles(self) -> bool:
        return self.weights.dtype != object

    @property
    def mean(self) -> Real:
        return self.offset + self.weights @ self.dof

    @property
    def maximum(self) -> Real:
        """The largest value of a form that has no positive weight."""
        is_constant = self.variances == 0  # a ball that may not be 0 is unequal to nothing
        weights, variances = self.weights[~is_constant], self.variances[~is_constant]
        if not (weights < 0).all():
            return math.inf
        return self.offset - sum(variances / (4 * weights))

    def cumulant(self, s: np.ndarray) -> np.ndarray:
        """Return log E exp(sX) at each complex s."""
        factors = 1 - np.multiply.outer(s, 2 * self.weights)
        if self.in_doubles:  # much quicker than the complex logarithm
            logs = np.log(np.abs(factors)) @ self.dof + 1j * (np.angle(factors) @ self.dof)
        else:
            logs = np.log(factors) @ self.dof
        return (s * s * ((1 / factors) @ self.variances) - logs) / 2 + s * self.offset

    def derivatives(self, s: Real) -> tuple[Real, Real]:
        """Return the first two derivatives of the cumulant function at a real s."""
        inverse = 1 / (1 - self.weights * (2 * s))
        weights, variances = self.weights * inverse, self.variances * inverse
        first = self.offset + weights @ self.dof + s * (variances @ (1 + inverse)) / 2
        return first, 2 * (weights * weights) @ self.dof + variances @ (inverse * inverse)


def upper_tail(law: Cumulants) -> arb:
    """Return P(X > 0): at the working precision for balls, and to about 14 digits for doubles.

    The ball is wide or NaN if that precision is too low; try again with more.

    >>> one = np.ones(1)
    >>> upper_tail(ChiSquaredForm(one, 2 * one, 0 * one, -2000.0)).str(10, radius=False)
    '5.075958898e-435'
    """
    if not law.approximation.mean > 0:
        return _invert(law, capped=False)
    lower_tail = _invert(-law, capped=False)
    if lower_tail.rel_accuracy_bits() < 1 and not lower_tail.is_zero():
        bound = _chernoff_bound(-law)
        if not lower_tail.rad() < bound:
            lower_tail = bound.union(0)
    return 1 - lower_tail


def _chernoff_bound(law: Cumulants) -> arb:
    """Bound P(X > 0) by exp(K(s)), which serves where rounding spoils a distant saddle."""
    form, log_bound = law.approximation, arb(0)
    with np.errstate(all="ignore"):
        unit = 1 / law.derivatives(0)[1] ** 0.5
        for power in range(CHERNOFF_DOUBLINGS):
            s = unit * 2**power
            if not (4 * s * form.weights < 1).all():  # stay well clear of the poles
                break
            exponent = law.cumulant(np.array([s + 0j if form.in_doubles else acb(s)]))[0].real
            upper = arb(exponent + s * OFFSET_ROUNDING * form.offset_size).upper()
            if upper < log_bound:
                log_bound = upper
    return log_bound.exp().upper()


def capped_exponential(law: Cumulants) -> arb:
    """Return E min(1, exp(X)), for a form with no weight above 1/2.

    Its kernel is 1/(s (1 - s)). When X is a log likelihood ratio, this is both errors in one.
    """
    return _invert(law, capped=True)


def _invert(law: Cumulants, capped: bool) -> arb:
    form = law.approximation
    with np.errstate(all="ignore"), Progress("contour integral") as bar:
        largest = form.weights.max()
        if capped:
            pole = 1
        elif largest > 0:
            pole = 1 / (2 * largest)
        elif form.maximum < -OFFSET_ROUNDING * form.offset_size:
            return arb(0)
        else:
            pole = None
        saddle = _saddle(law, pole, capped)
        return NAN if saddle is None else _Hyperbola(law, *saddle, capped, bar).integral()


def _saddle(law: Cumulants, pole: Real | None, capped: bool) -> tuple[Real, Real] | None:
    """Return roughly where the integrand is least between 0 and the pole, and its width there.

    The search is in a variable v that sends both ends to infinity. It stops within half a width of
    the saddle, usually after one or two of Newton's steps.
    """
    in_doubles = law.approximation.in_doubles
    exp = np.exp if in_doubles else lambda v: arb(v).exp().mid()
    unit = 1 if capped else 1 / law.derivatives(0)[1] ** 0.5
    search, v = NewtonSearch(stride=2.0), 0.0
    for _ in range(MAX_SADDLE_STEPS):
        s = unit * exp(v) if pole is None else 1 / (exp(-v) / unit + 1 / pole)
        s = s if in_doubles else s.mid()
        slope, curvature = law.derivatives(s)
        slope, curvature = slope - 1 / s, curvature + 1 / (s * s)
        if capped:
            slope, curvature = slope + 1 / (1 - s), curvature + 1 / ((1 - s) * (1 - s))
        if slope * slope < curvature / 4:
            return s, 1 / curvature**0.5
        if slope > 0 or slope < 0:
            ds_by_dv = s if pole is None else s * (1 - s / pole)
            v = search.after(v, bool(slope > 0), float(-slope / (curvature * ds_by_dv)))
        elif 0 < abs(v) < FURTHEST_SADDLE:  # rounding has reached an end, so turn back
            v = search.after(v, v > 0, math.nan)
        else:
            break
    return None


class _Hyperbola:
    """The path s(u) = centre + width (i sinh u + bend (cosh u - 1)), and the integrand along it."""

    def __init__(
        self, law: Cumulants, centre: Real, width: Real, capped: bool, bar: Progress
    ) -> None:
        self.law, self.form, self.centre, self.capped = law, law.approximation, centre, capped
        self.in_doubles, self.bar = self.form.in_doubles, bar
        self.width = width.mid() if isinstance(width, arb) else width
        self.bits = DOUBLES.bits if self.in_doubles else current_bits() - BITS_LOST

    def at(self, u: np.ndarray, bend: float | np.ndarray) -> tuple[np.ndarray, ...]:
        """Return s, the cumulant function there, and the kernel times ds/(i du)."""
        i: complex | acb = 1j
        if not self.in_doubles:
            u, i = to_balls(u), acb(0, 1)
        sinh, cosh = np.sinh(u) * self.width, np.cosh(u) * self.width
        s = (cosh - self.width) * bend + self.centre + sinh * i
        kernel = (cosh - sinh * bend * i) / (s * (1 - s) if self.capped else s)
        return s, self.law.cumulant(s) if self.in_doubles else self._in_blocks(s), kernel

    def _in_blocks(self, s: np.ndarray) -> np.ndarray:
        """Return the cumulant function on balls, which can be slow enough to need the bar."""
        blocks = []
        for first in range(0, len(s), BLOCK):
            blocks.append(self.law.cumulant(s[first : first + BLOCK]))
            self.bar.advance(len(blocks[-1]))
        return np.concatenate(blocks)

    def bend_and_end(self) -> tuple[float, float] | None:
        """Return the bend on which the integrand dies sooner, not growing first, and that u."""
        depth = LN2 * self.bits + 2
        # An integrand that dies only as a power of s needs u up to some multiples of the depth.
        further_probes = 1.2 ** np.arange(1, 4 + math.log(20 * depth, 1.2))
        for probes in (_PROBES, further_probes):
            count = len(probes)
            u = np.concatenate([[0], probes, probes])
            _, exponents, kernel = self.at(u, np.repeat([BEND, -BEND], [count + 1, count]))
            logs = exponents - exponents[0] + np.log(kernel / kernel[0])
            heights = logs.real if self.in_doubles else _REAL_MIDDLE(logs).astype(float)
            choices = []
            for bend, row in ((BEND, heights[1 : count + 1]), (-BEND, heights[count + 1 :])):
                end = (row < -depth).argmax()
                if row[end] < -depth:
                    growth = max(0, row[: end + 1].max())
                    choices.append((probes[end] + growth, bend, probes[end]))
            if choices:
                return min(choices)[1:]
        return None

    def integral(self) -> arb:
        """Apply the trapezoid rule, halving its step until the sum settles."""
        if (path := self.bend_and_end()) is None:
            return NAN
        bend, end = path
        step = 2.0 ** -math.floor(math.log2(self.bits * NODES_PER_BIT))
        s, exponents, kernel = self.at(np.arange(0, end + step, step), bend)
        height = exponents[0].real if self.in_doubles else exponents[0].real.mid()
        values = np.exp(exponents - height) * kernel
        values[0] /= 2
        noise: Real = 0
        if self.in_doubles:
            noise = self.rounding(s, values) * step
        else:
            # Where the integrand dies only as a power of s, the offset's radius swamps it first.
            count = next((k for k, z in enumerate(exponents) if not z.rad() < 1), len(s))
            if not count:
                return NAN
            values, end = values[:count], (count - 1) * step
            if count < len(s):  # what is cut off falls like exp(-u dof/2)
                noise = abs(values[-1]).upper() * (1 + 2 / arb(self.form.dof.sum()).max(0.01))
        coarse, fine = values[::2].sum().real * 2 * step, values.sum().real * step
        while True:
            change = abs(arb(fine - coarse) / fine)
            error = change.upper() ** CONVERGENCE_POWER
            has_converged = not error > arb(2) ** (SLACK_BITS - self.bits)
            is_at_noise = not change.lower() * abs(fine) > 4 * noise
            if has_converged or is_at_noise:
                break
            if self.in_doubles and end / step > MAX_NODES_IN_DOUBLES:
                return NAN
            if end / step > MAX_NODES:
                raise Undecided(
                    f"the contour integral did not settle in {MAX_NODES} nodes; ask fewer digits"
                )
            _, exponents, kernel = self.at(np.arange(step / 2, end, step), bend)
            step /= 2
            coarse, fine = fine, fine / 2 + (np.exp(exponents - height) * kernel).sum().real * step
        relative_error = arb(0, error + arb(2) ** -self.bits)
        return (arb(fine) * (1 + relative_error) + arb(0, noise)) * arb(height).exp() / arb.pi()

    def rounding(self, s: np.ndarray, values: np.ndarray) -> float:
        """Estimate what rounding in the exponent adds to a sum of doubles."""
        form = self.form
        factors = 1 - 2 * self.centre * form.weights
        condition = 1 + np.abs(2 * self.centre * form.weights) / factors
        logs = form.dof * (condition + np.abs(np.log(factors))) / 2
        quadratic = self.centre**2 / 2 * (form.variances * condition) @ (1 / factors)
        linear = quadratic / self.centre + abs(form.offset) + form.offset_size
        errors = 2 + math.sqrt(logs @ logs) + np.abs(s) * linear
        return 2 * EPSILON * float(np.abs(values) @ errors)
