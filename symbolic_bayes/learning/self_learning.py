"""The mean error of the textbook rule for rows without labels: a cut at their mean."""

from functools import partial

import sympy
from sympy import Expr, S
from sympy.printing.latex import LatexPrinter

from .._exact.computed import NumericConstant, fingerprint
from .._exact.printing import raised
from .._exact.special import Phi
from .._inputs.numbers import exact
from .._inputs.types import NumberLike
from .._numerics import arb, converge, enclose
from .._numerics.roots import first_whole
from .._numerics.status import Status
from .._numerics.summation import sum_from_peak
from ..errors import InvalidInput
from .arguments import read_count, read_distance
from .mean_error import Evaluated

MAX_ROWS = 10**9  # the sum has some multiple of sqrt(n) terms that count
WRITTEN_OUT = 6  # a sum for more rows than this is one atom


class SelfLearningError(Evaluated):
    """``SelfLearningError(n, distance)``. It prints in LaTeX as its sum, which ``doit`` returns.

    >>> SelfLearningError(sympy.Symbol("n"), 2).doit()
    Sum(Phi(-2*j/sqrt(n*(n + 1)))*binomial(n, j), (j, 0, n))/2**n
    """

    nargs = 2

    @classmethod
    def eval(cls, n: Expr, distance: Expr) -> Expr | None:
        if distance is S.Infinity:  # as a limit asks; only the rows of one class alone mislead
            return 1 / 2 ** (n + 1)
        n, distance = read_count(n, "n", MAX_ROWS), read_distance(distance)
        if distance == 0:
            return S.Half
        if n.is_number and n <= WRITTEN_OUT:
            return sympy.Add(*(_term(n, j, distance) / 2**n for j in range(n + 1)))
        if n.is_number and distance.is_number:
            name, total = fingerprint(n, distance), partial(_sum, int(n), distance)
            evaluate = partial(converge, total, what="the error of self-learning")
            return NumericConstant("SelfLearningError", name, evaluate, Status.PROVED)
        return None

    def doit(self, **hints: object) -> Expr:
        n, distance = self.args
        j = sympy.Symbol("k" if "j" in map(str, self.free_symbols) else "j", integer=True)
        share = sympy.Pow(2, -n, evaluate=not n.is_number)
        return sympy.Sum(_term(n, j, distance), (j, 0, n)) * share

    def _latex(self, printer: LatexPrinter, exp: str | None = None) -> str:
        return raised(printer._print(self.doit()), exp)


def _term(n: Expr, j: Expr | int, distance: Expr) -> Expr:
    return sympy.binomial(n, j) * Phi(-j * distance / sympy.sqrt(n * (n + 1)))


def _sum(n: int, distance: Expr) -> arb:
    """Add the terms, which are log-concave."""
    step = enclose(distance) / arb(n * (n + 1)).sqrt()
    log_front = arb(n + 1).lgamma() - n * arb(2).log()

    def term(j: int) -> arb:
        binomial_mass = (log_front - arb(j + 1).lgamma() - arb(n - j + 1).lgamma()).exp()
        return binomial_mass * Phi._ball(-j * step)

    peak = first_whole(lambda j: not term(j + 1) > term(j), -1, n)
    return sum_from_peak(term, peak, 0, n + 1)


def self_learning_error(n: NumberLike, distance: NumberLike) -> Expr:
    """Return the exact mean error of cutting the line at the mean of n unlabelled values.

    The two normal classes are equally likely and have one variance, and it is taken as known
    which has the larger mean. The error is the sum over j of C(n, j) Φ(-j d/√(n(n + 1)))/2ⁿ.

    Parameters
    ----------
    n : int or Symbol
        The number of values.
    distance : number or Symbol
        The gap d between the means, in standard deviations.

    Returns
    -------
    Expr
        The error, which ``sympy.N`` gives to any digits.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.learning.self_learning_error(1, 2)
    Phi(-sqrt(2))/2 + 1/4
    >>> sb.learning.self_learning_error(100, 2).n(10)
    0.1610510432
    """
    return SelfLearningError(exact(n, "n"), read_distance(distance))


def self_learning_approximation(dimension: NumberLike, n: NumberLike, distance: NumberLike) -> Expr:
    """Return the mean error of the textbook rule for unlabelled rows, to first order in 1/n.

    With s = d²/4 it is Φ(-d/2) + φ(d/2) d (1 + s)(1 + (N - 1)/s²)/(4n). No exact mean is known
    beyond the line.

    Parameters
    ----------
    dimension : int or Symbol
        The number N of columns.
    n : int or Symbol
        The number of rows.
    distance : number or Symbol
        The gap d between the means, in standard deviations.

    Returns
    -------
    Expr
        The approximation.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.learning.self_learning_approximation(1, 100, 2).n(5)
    0.16107
    """
    size, count, d = read_count(dimension, "dimension"), read_count(n, "n"), read_distance(distance)
    if d == 0:
        raise InvalidInput("the approximation needs a distance above 0; at 0 the error is 1/2")
    density, signal = sympy.exp(-(d**2) / 8) / sympy.sqrt(2 * sympy.pi), d**2 / 4
    return Phi(-d / 2) + density * d * (1 + signal) * (1 + (size - 1) / signal**2) / (4 * count)
