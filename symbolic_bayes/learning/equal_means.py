"""Two normal classes that differ only in their covariances."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial

import numpy as np
import sympy
from sympy import Expr, Float, S

from .._exact.computed import NumericConstant, fingerprint
from .._inputs.numbers import exact
from .._inputs.types import NumberLike, VectorLike
from .._numerics import arb, converge, enclose
from .._numerics.quadrature import definite_integral
from .._questions.decimals import DIGITS
from ..distributions.multivariate.normal import MultivariateNormal
from ..errors import InvalidInput
from ..problem import Problem
from .arguments import read_count, read_prior, require_numbers
from .moments import as_normal

MAX_SAMPLES = 10**6


@dataclass(frozen=True, eq=False)
class Diagonalisation:
    """Axes F with F' K1 F = I and F' K2 F = diag(ratios), in doubles; the ratios ascend.

    ``coordinates`` gives each of v = F'(x - mean) in the problem's variables, and ``rule`` is the
    condition on v for the class ``label``. Those two are for reading, and have six digits.
    """

    label: Hashable
    ratios: np.ndarray
    axes: np.ndarray
    coordinates: dict[sympy.Symbol, Expr]
    rule: sympy.Le


def diagonalise(problem: Problem) -> Diagonalisation:
    """Return the axes on which two normal classes with one mean both have independent coordinates.

    Parameters
    ----------
    problem : Problem
        Two normal classes with one mean, such as ``fit`` gives with ``model="equal-means"``.

    Returns
    -------
    Diagonalisation
        The ``axes``, the ``ratios`` of the variances along them, the new ``coordinates``, and the
        ``rule`` in those for the class ``label``.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> problem = sb.Problem([sb.MultivariateNormal([0, 0], [[a, 0], [0, 1]]) for a in (1, 4)])
    >>> found = sb.learning.diagonalise(problem)
    >>> found.ratios.tolist(), found.rule
    ([1.0, 4.0], 0.75*v2**2 <= 1.38629)
    """
    classes = problem.classes if isinstance(problem, Problem) else ()
    normals = [law for law in map(as_normal, classes) if isinstance(law, MultivariateNormal)]
    if not len(classes) == len(normals) == 2 or any(law.is_singular for law in normals):
        raise InvalidInput(
            "diagonalise takes a Problem of two normal classes, neither of them singular"
        )
    first, second = normals
    if problem.parameters or first.mean != second.mean or 0 in problem.priors:
        raise InvalidInput(
            "diagonalise needs numbers, priors above 0 and one mean; fit with model='equal-means'"
        )
    if not problem.spec.costs.is_plain:
        raise InvalidInput("diagonalise writes the rule of least error; leave out loss and reject")
    white = first.whitening.matrix
    ratios, turn = np.linalg.eigh(white @ second.arrays[1] @ white.T)
    axes = white.T @ turn
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(axes))])
    names = sympy.symbols(f"v1:{len(axes) + 1}")
    gaps = [x - Float(centre, DIGITS) for x, centre in zip(problem.variables, first.arrays[0])]
    coordinates = {v: _combined(axis, gaps) for v, axis in zip(names, axes.T)}
    level = np.log(ratios).sum() + 2 * float(sympy.log(problem.priors[0] / problem.priors[1]))
    rule = sympy.Le(_combined(1 - 1 / ratios, [v**2 for v in names]), Float(level, DIGITS))
    return Diagonalisation(problem.labels[0], ratios, axes, coordinates, rule)


def _combined(weights: np.ndarray, terms: list[Expr]) -> Expr:
    return sympy.Add(*(Float(weight, DIGITS) * term for weight, term in zip(weights, terms)))


def equal_means_error(
    n1: NumberLike, n2: NumberLike, ratio: NumberLike, priors: VectorLike | None = None
) -> Expr:
    """Return the mean error on the line when the variances are estimated about one known mean.

    The rule takes the larger fitted normal density, and the error is averaged over the samples.

    Parameters
    ----------
    n1, n2 : int
        The number of samples of each class.
    ratio : number
        The second variance over the first.
    priors : list of two numbers, optional
        They only weigh the rule's two errors, and are equal by default.

    Returns
    -------
    Expr
        A number, which ``sympy.N`` gives to any digits.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.learning.equal_means_error(4, 9, 4, priors=[1, 0]).n(8)
    0.25865999
    """
    sizes = read_count(n1, "n1", MAX_SAMPLES), read_count(n2, "n2", MAX_SAMPLES)
    factor, first = exact(ratio, "the ratio"), read_prior(priors)
    require_numbers(*sizes, factor)
    if not factor > 0:
        raise InvalidInput(f"the ratio of the variances must be above 0, not {ratio}")
    if factor == 1 and first == S.Half:
        return S.Half
    forward = _first_error(int(sizes[0]), int(sizes[1]), factor)
    backward = _first_error(int(sizes[1]), int(sizes[0]), 1 / factor)
    return first * forward + (1 - first) * backward


def _first_error(own: int, other: int, ratio: Expr) -> Expr:
    """Return the mean error of the class with ``own`` samples."""
    integral = partial(_integral, own, other, ratio)
    evaluate = partial(converge, integral, what="the error of the rule for equal means")
    return NumericConstant("EqualMeansError", fingerprint(own, other, ratio), evaluate)


def _integral(own: int, other: int, ratio: Expr) -> arb:
    """Average over b, the first class's share of the standardised squares, which has a beta law.

    Given b, the point is lost when a variable with Fisher's (1, n) law falls on one side of a cut.
    """
    n = own + other

    def lost(b: arb) -> arb:
        a1, a2, half = arb(own) / 2, arb(other) / 2, arb(0.5)
        ours, theirs = b / own, enclose(ratio) * (1 - b) / other
        cut = ours * theirs * (theirs / ours).log() / (theirs - ours)  # over n
        below = (cut / (1 + cut)).beta_lower(half, a1 + a2, regularized=1)
        probability = 1 - below if theirs > ours else below
        scale = (a1 + a2).lgamma() - a1.lgamma() - a2.lgamma()
        return probability * (scale + (a1 - 1) * b.log() + (a2 - 1) * (-b).log1p()).exp()

    peak, equal_variances = S(own) / n, ratio * own / (ratio * own + other)
    marks = sorted({S.Zero, peak, equal_variances, S.One})
    return definite_integral(lost, [partial(enclose, mark) for mark in marks]).ball
