"""Tail probabilities of a quadratic form in normal variables, by one contour integral.

With K the cumulant function of X, P(X > 0) is the integral of exp(K(s))/(2 pi i s) up a line to the right
of 0. The line is bent into a hyperbola through the saddle point, where nothing cancels, so the trapezoid
rule keeps relative accuracy however small the tail. The same code runs on arrays of doubles and of balls.
The radius of a result comes from convergence, not from proof.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..errors import Undecided
from . import NAN, acb, arb, current_bits
from .arithmetic import EPSILON

BEND = math.tan(
    math.pi / 8
)  # midway between the vertical and the edge of the sector where a Gaussian decays
MAX_NODES = 400_000
_PROBES = np.array([1, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 10, 12, 15, 19, 24, 31, 40, 55, 80])
_MIDDLE = np.frompyfunc(lambda z: float(z.real.mid()), 1, 1)


class Form(NamedTuple):
    """X = offset + the sum over terms of weight * chi2(dof) + sqrt(variance) * z.

    z is one of the normal variables that the term's chi-square is made of; a term of weight 0 is normal.
    w * chi2(f, noncentrality) is the term (w, f, 4 w**2 noncentrality), and adds w * noncentrality to the
    offset. The three arrays hold doubles, or balls as objects; ``dof`` need not be whole.
    """

    weights: np.ndarray
    dof: np.ndarray
    variances: np.ndarray
    offset: Any
    bulk: float = 0.0  # in doubles: the size of the numbers that were added to make the offset

    def __neg__(self) -> "Form":
        return Form(-self.weights, self.dof, self.variances, -self.offset, self.bulk)

    @property
    def in_doubles(self) -> bool:
        return self.weights.dtype != object

    def cumulant(self, s: np.ndarray) -> np.ndarray:
        """Return log E exp(sX) at each complex s."""
        factors = 1 - np.multiply.outer(s, 2 * self.weights)
        if self.in_doubles:  # much quicker than the complex logarithm
            logs = np.log(np.abs(factors)) @ self.dof + 1j * (np.angle(factors) @ self.dof)
        else:
            logs = np.log(factors) @ self.dof
        return (s * s * ((1 / factors) @ self.variances) - logs) / 2 + s * self.offset

    def derivatives(self, s: Any) -> tuple[Any, Any]:
        """Return the first two derivatives of the cumulant function at a real s."""
        inverse = 1 / (1 - self.weights * (2 * s))
        pull, spread = self.weights * inverse, self.variances * inverse
        first = self.offset + pull @ self.dof + s * (spread @ (1 + inverse)) / 2
        return first, 2 * (pull * pull) @ self.dof + spread @ (inverse * inverse)


def upper_tail(form: Form) -> arb:
    """Return P(X > 0): at the working precision for balls, and to about 14 digits for doubles.

    The ball is wide or NaN if that precision is too low; try again with more.

    >>> one = np.ones(1)
    >>> upper_tail(Form(one, 2 * one, 0 * one, -2000.0)).str(10, radius=False)
    '5.075958898e-435'
    """
    if form.offset + form.weights @ form.dof > 0:
        return 1 - _invert(-form, capped=False)
    return _invert(form, capped=False)


def capped_exponential(form: Form) -> arb:
    """Return E min(1, exp(X)), for a form with no weight above 1/2.

    Its kernel is 1/(s (1 - s)). When X is a log likelihood ratio, this is both errors in one integral.
    """
    return _invert(form, capped=True)


def _invert(form: Form, capped: bool) -> arb:
    with np.errstate(all="ignore"):
        largest = form.weights.max()
        top = 1 if capped else 1 / (2 * largest) if largest > 0 else None
        if top is None and _maximum(form) < -8 * EPSILON * form.bulk:
            return arb(0)
        saddle = _saddle(form, top, capped)
        return NAN if saddle is None else _Hyperbola(form, *saddle, capped).integral()


def _maximum(form: Form) -> Any:
    """Return the largest value of a form that has no positive weight."""
    terms = [(w, v) for w, v in zip(form.weights, form.variances) if not v == 0]  # noqa: SIM201
    if not all(w < 0 for w, _ in terms):
        return math.inf
    return form.offset - sum(v / (4 * w) for w, v in terms)


def _saddle(form: Form, top: Any, capped: bool) -> tuple[Any, Any] | None:
    """Return roughly where the integrand is least between 0 and ``top``, and its width there.

    Newton's method, then bisection, in a variable v that sends both ends to infinity.
    """
    exp: Callable[[float], Any] = np.exp if form.in_doubles else lambda v: arb(v).exp().mid()
    unit = 1 if capped else 1 / form.derivatives(0)[1] ** 0.5
    v, low, high, stride = 0.0, -math.inf, math.inf, 2.0
    for count in range(200):
        s = unit * exp(v) if top is None else 1 / (exp(-v) / unit + 1 / top)
        s = s if form.in_doubles else s.mid()
        slope, curvature = form.derivatives(s)
        slope, curvature = slope - 1 / s, curvature + 1 / (s * s)
        if capped:
            slope, curvature = slope + 1 / (1 - s), curvature + 1 / ((1 - s) * (1 - s))
        if slope * slope < curvature / 4:
            return s, 1 / curvature**0.5
        if not (slope > 0 or slope < 0):
            if v == 0 or stride > 2**20:
                return None
            slope = v  # rounding has reached an end, so turn back
        low, high = (low, v) if slope > 0 else (v, high)
        step = float(-slope / (curvature * s * (1 if top is None else 1 - s / top)))
        if count < 4 and abs(step) < 2 and low < v + step < high:
            v += step
        elif high - low < math.inf:
            v = (low + high) / 2
        else:
            v, stride = v + (-stride if slope > 0 else stride), 2 * stride
    return None


class _Hyperbola:
    """The path s(u) = centre + width (i sinh u + bend (cosh u - 1)), and the integrand along it."""

    def __init__(self, form: Form, centre: Any, width: Any, capped: bool) -> None:
        self.form, self.centre, self.capped = form, centre, capped
        self.width = width if form.in_doubles else width.mid()
        self.bits = 53 if form.in_doubles else current_bits() - 12

    def at(self, u: np.ndarray, bend: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return s, the cumulant function there, and the kernel times ds/(i du)."""
        unit: Any = 1j
        if not self.form.in_doubles:
            u, unit = np.array([arb(value) for value in u.tolist()]), acb(0, 1)
        sinh, cosh = np.sinh(u) * self.width, np.cosh(u) * self.width
        s = (cosh - self.width) * bend + self.centre + sinh * unit
        return (
            s,
            self.form.cumulant(s),
            (cosh - sinh * bend * unit) / (s * (1 - s) if self.capped else s),
        )

    def course(self) -> tuple[float, float] | None:
        """Return the bend along which the integrand dies sooner without growing first, and where it does."""
        depth = 0.7 * self.bits + 2
        for probes in (_PROBES, 1.2 ** np.arange(1, 4 + 5.5 * math.log(20 * depth))):
            count = len(probes)
            u, bends = (
                np.concatenate([[0], probes, probes]),
                np.repeat([BEND, -BEND], [count + 1, count]),
            )
            _, exponents, kernel = self.at(u, bends)
            logs = exponents - exponents[0] + np.log(kernel / kernel[0])
            heights = logs.real if self.form.in_doubles else _MIDDLE(logs).astype(float)
            choices = []
            for bend, row in ((BEND, heights[1 : count + 1]), (-BEND, heights[count + 1 :])):
                if (dead := row < -depth)[end := dead.argmax()]:
                    choices.append((probes[end] + max(0, row[: end + 1].max()), bend, probes[end]))
            if choices:
                return min(choices)[1:]
        return None

    def integral(self) -> arb:
        if (course := self.course()) is None:
            return NAN
        bend, end = course
        step = 2.0 ** -math.floor(math.log2(self.bits * 0.31))
        s, exponents, kernel = self.at(np.arange(0, end + step, step), bend)
        height = exponents[0].real if self.form.in_doubles else exponents[0].real.mid()
        values = np.exp(exponents - height) * kernel
        values[0] /= 2
        noise: Any = self.rounding(s, values) * step if self.form.in_doubles else 0
        if not self.form.in_doubles:
            # Where the integrand dies only as a power of s, the offset's radius swamps it first.
            if not (count := next((k for k, z in enumerate(exponents) if not z.rad() < 1), len(s))):
                return NAN
            values, end = values[:count], (count - 1) * step
            noise = (
                abs(values[-1]).upper()
                * (1 + 2 / arb(self.form.dof.sum()).max(0.01))
                * (count < len(s))
            )
        coarse, fine = values[::2].sum().real * 2 * step, values.sum().real * step
        while True:
            # Halving the step squares the error; a lower power leaves a margin.
            change = abs(arb(fine - coarse) / fine)
            error = change.upper() ** 1.6
            if not error > arb(2) ** (6 - self.bits) or not change.lower() * abs(fine) > 4 * noise:
                break
            if end / step > (4000 if self.form.in_doubles else MAX_NODES):
                if self.form.in_doubles:
                    return NAN
                raise Undecided(
                    f"the contour integral did not settle in {MAX_NODES} nodes; ask fewer digits"
                )
            _, exponents, kernel = self.at(np.arange(step / 2, end, step), bend)
            step /= 2
            coarse, fine = fine, fine / 2 + (np.exp(exponents - height) * kernel).sum().real * step
        spread = arb(0, error + arb(2) ** -self.bits)
        return (arb(fine) * (1 + spread) + arb(0, noise)) * arb(height).exp() / arb.pi()

    def rounding(self, s: np.ndarray, values: np.ndarray) -> float:
        """Estimate what rounding in the exponent adds to a sum of doubles."""
        form, size = self.form, np.abs(s)
        factors = 1 - 2 * self.centre * form.weights
        blur = 1 + np.abs(2 * self.centre * form.weights) / factors
        logs = form.dof * (blur + np.abs(np.log(factors))) / 2
        quadratic = self.centre**2 / 2 * (form.variances * blur) @ (1 / factors)
        linear = quadratic / self.centre + abs(form.offset) + form.bulk
        return 2 * EPSILON * float(np.abs(values) @ (2 + math.sqrt(logs @ logs) + size * linear))
