"""The mean error of the plug-in rule in SymPy: a closed form if there is one, or else an atom."""

from functools import partial

import numpy as np
import sympy
from numpy.typing import ArrayLike
from sympy import Expr, S, sqrt

from .._exact.computed import NumericConstant, fingerprint
from .._exact.forms import power
from .._exact.owen import OwenT
from .._exact.special import BetaI, Phi
from .._inputs.numbers import exact
from .._numerics import arb, enclose, precision
from .._numerics.ladder import GUARD_BITS
from ..errors import InvalidInput
from .arguments import read_count, read_distance, read_prior
from .plug_in_law import Training, misclassification_probability

SLOPE_SPARE_BITS = 8  # claimed beyond those asked for, so that a formula may lose a few
CURVATURE_BITS = 8  # room for the third derivative, which multiplies the square of the step
CANCELLED_BITS = 40  # room for a slope far smaller than the function, whose difference cancels more


class MeanError(NumericConstant):
    """A mean error with numbers for all its arguments, and no closed form."""

    __slots__ = ()

    @property
    def arguments(self) -> tuple[Expr, ...]:
        """Whether the covariance is known, and then the arguments of ``ExpectedError``."""
        known, arguments = self.parts[2].args
        return known, *arguments


class Evaluated(sympy.Function):
    """A probability that stays as it is written until all its arguments are numbers."""

    is_real = True

    def _eval_evalf(self, prec: int) -> None:
        return None

    def _eval_derivative(self, symbol: sympy.Symbol) -> Expr:
        moving = sympy.Dummy(symbol.name, **symbol.assumptions0)
        return Slope(sympy.Lambda(moving, self.xreplace({symbol: moving})), symbol)

    @classmethod
    def _imp_(cls, *arguments: ArrayLike) -> np.ndarray | float:
        """Evaluate under ``lambdify``."""
        each = np.vectorize(lambda *numbers: float(cls(*map(exact, numbers)).evalf(12)), [float])
        return each(*arguments)[()]


class Slope(Evaluated):
    """``Slope(function, point)``: a derivative that has no formula, and is found by differences."""

    @classmethod
    def eval(cls, function: sympy.Lambda, point: Expr) -> Expr | None:
        if function.free_symbols or point.free_symbols:
            return None
        name = fingerprint(function(sympy.Symbol("_")), point)
        return NumericConstant("Slope", name, partial(_central_difference, function, exact(point)))


def _central_difference(function: sympy.Lambda, point: Expr, bits: int) -> arb:
    """Its error is about the square of the step, and the step's own bits are lost to rounding."""
    claimed_bits = bits + SLOPE_SPARE_BITS
    step_bits = (claimed_bits + CURVATURE_BITS) // 2
    step = (abs(point) or S.One) / 2**step_bits
    with precision(bits + step_bits + CANCELLED_BITS):
        rise = enclose(function(point + step)) - enclose(function(point - step))
        return rise / enclose(2 * step) * arb(1, arb(2) ** -claimed_bits)


class ExpectedError(Evaluated):
    """``ExpectedError(dimension, n1, n2, distance, threshold, first prior)``.

    The covariance in the rule is estimated.

    >>> n = sympy.Symbol("n")
    >>> ExpectedError(5, n, n, 2, 0, S.Half).subs(n, 10)
    ExpectedError(0.21830174)
    """

    nargs, known = 6, False

    @classmethod
    def check(cls, dimension: Expr, n1: Expr, n2: Expr) -> None:
        """Refuse samples too few to give a covariance that can be inverted."""
        if not cls.known and (n1 + n2 - 2 - dimension).is_negative:
            raise InvalidInput(
                f"a covariance in {dimension} dimensions needs n1 + n2 - 2 >= {dimension}, but "
                f"n1 = {n1} and n2 = {n2}; add samples, drop dimensions, or pass covariance='known'"
            )

    @classmethod
    def eval(
        cls, size: Expr, n1: Expr, n2: Expr, distance: Expr, threshold: Expr, prior: Expr
    ) -> Expr | None:
        if distance is S.Infinity:  # as a limit asks
            return S.Zero
        size, n1, n2 = map(read_count, (size, n1, n2), ("dimension", "n1", "n2"))
        distance, threshold = read_distance(distance), exact(threshold)
        prior = read_prior([prior, 1 - prior])
        cls.check(size, n1, n2)
        if threshold == 0 and n1 == n2 and prior != 1:  # the two classes fare alike
            return cls(size, n1, n2, distance, threshold, S.One)
        if distance == 0 and (prior == S.Half or (threshold == 0 and n1 == n2)):
            return S.Half
        if threshold == 0 and (size == 1 or (distance == 0 and cls.known)):
            first, second = (_closed_form(size, *pair, distance) for pair in ((n1, n2), (n2, n1)))
            return prior * first + (1 - prior) * second
        arguments = size, n1, n2, distance, threshold, prior
        if all(part.is_number for part in arguments):
            name = fingerprint(cls.known, arguments)
            return MeanError("ExpectedError", name, partial(_mean_error, cls.known, arguments))
        if prior.free_symbols:
            first, second = (cls(*arguments[:5], share) for share in (S.One, S.Zero))
            return prior * first + (1 - prior) * second
        return None


class KnownCovarianceError(ExpectedError):
    """The same, with the true covariance in the rule."""

    known = True


def _closed_form(size: Expr, own: Expr, other: Expr, distance: Expr) -> Expr:
    """Return one class's error at threshold 0: on the line, or at distance 0 with a known K."""
    h, volume = 1 / own + 1 / other, (own + other + 1) / (own * other)
    if size != 1:
        correlation = (own - other) / sqrt((own + other) * (own + other + 4 * own * other))
        return BetaI(size / 2, size / 2, (1 - correlation) / 2)
    alpha, beta = (distance * power(sympy.cancel(1 / variance), S.Half) for variance in (h, 4 + h))
    if own == other:
        return Phi(alpha) * Phi(-beta) + Phi(-alpha) * Phi(beta)
    root = sqrt(volume)
    return 2 * OwenT(alpha, 1 / (own * root)) + 2 * OwenT(beta, (2 + 1 / own) / root)


def _mean_error(known: bool, arguments: tuple[Expr, ...], bits: int) -> arb:
    size, n1, n2, distance, threshold, prior = arguments
    total = arb(0)
    for share, own, other, cut in ((prior, n1, n2, threshold), (1 - prior, n2, n1, -threshold)):
        if share != 0:
            training = Training(int(size), int(own), int(other), distance, cut, known)
            error = misclassification_probability(training, bits)
            with precision(bits + GUARD_BITS):
                total += enclose(share) * error
    return total
