"""The error of a fixed rule when the points come from another problem."""

import math
from functools import partial
from itertools import groupby

import numpy as np
import sympy
from sympy import Expr, S

from .._exact import matrices
from .._exact.computed import NumericConstant, fingerprint
from .._exact.forms import power
from .._exact.guards import Guarded
from .._exact.quantities import (
    BASE_BITS,
    INFINITY,
    Value,
    from_expr,
    log,
    no_closed_form,
    to_ball,
    to_expr,
    total,
)
from .._exact.special import Phi
from .._inputs.numbers import exact
from .._inputs.options import read_seed, read_tolerance
from .._inputs.tables import Points
from .._inputs.types import SeedLike
from .._numerics import arb, converge, precision
from .._numerics.contour import Form, upper_tail
from .._solvers.estimates import Estimate
from .._solvers.line.classifier import LineClassifier
from .._solvers.line.partition import Partition
from .._solvers.space import sobol
from .._solvers.space.methods.constant import Constant
from .._solvers.space.methods.pairs import spectra
from .._solvers.space.methods.pairs.pair import LogRatio, Pair
from ..distributions.distribution import Distribution
from ..distributions.mixtures import Mixture
from ..distributions.multivariate.normal import MultivariateNormal
from ..distributions.univariate import Univariate
from ..errors import InvalidInput, Undecided
from ..problem import Problem
from .decimals import shortened
from .discriminants import LinearDiscriminant


def _as_problem(rule: Problem | LinearDiscriminant) -> Problem:
    """Return a plane between two classes as the Bayes rule of two normals that it parts."""
    if not isinstance(rule, LinearDiscriminant):
        return rule
    if len(rule.labels) > 2:
        raise InvalidInput(
            "the true error of a linear discriminant is for two classes; fit it to a pair"
        )
    constant, *slopes = map(exact, map(str, rule.plane(*rule.labels)))
    normal, unit = sympy.Matrix(slopes), sympy.eye(len(slopes))
    foot = -constant * normal / (normal.dot(normal) or 1)
    classes = [MultivariateNormal(foot + side * normal, unit) for side in (1, -1)]
    priors = None if any(slopes) else [int(bool(constant >= 0)), int(bool(constant < 0))]
    return Problem(dict(zip(rule.labels, classes)), priors, variables=rule.variables)


def _matched(rule: Problem, truth: Problem) -> tuple[list[int], list[int]]:
    """Return the rule's index of each true class, and the true axis of each of the rule's."""
    if not (isinstance(rule, Problem) and isinstance(truth, Problem)):
        raise InvalidInput("give the trained rule and then the truth, each as a Problem")
    if symbols := rule.spec.free_symbols | truth.spec.free_symbols:
        raise no_closed_form(symbols, "the true error needs numbers")
    ours, theirs = ([x.name for x in problem.variables] for problem in (rule, truth))
    if len(ours) != len(theirs) or (
        len(ours) == 1 and rule.classes[0].discrete > truth.classes[0].discrete
    ):
        raise InvalidInput(
            f"a rule on {ours} cannot classify the true points; give it their dimension and kind"
        )
    order = (
        [theirs.index(name) for name in ours]
        if set(ours) == set(theirs)
        else list(range(len(ours)))
    )
    if set(rule.labels) == set(truth.labels):
        return list(map(rule.labels.index, truth.labels)), order
    if truth.labels != tuple(range(len(rule.labels))):
        raise InvalidInput(
            f"the rule has the labels {rule.labels!r:.100}, but the truth has "
            f"{truth.labels!r:.100}; make them equal"
        )
    return list(range(len(rule.labels))), order


def true_error(rule: Problem | LinearDiscriminant, truth: Problem) -> Expr:
    """Return the probability that a rule names a wrong class for a point drawn from the truth.

    A point that no fitted class could have produced is a mistake, and a rejection is not.

    Parameters
    ----------
    rule : Problem or LinearDiscriminant
        The rule, such as one that was learned from samples.
    truth : Problem
        Where the points come from. Classes are matched by label, or in order if it is a list.

    Returns
    -------
    Expr
        The exact error: on the line, and for a rule of two normal classes under normal classes or
        their mixtures. ``true_error_estimate`` covers the rest.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> rule = sb.learning.fit([-1, 1, 2, 4], [0, 0, 1, 1])
    >>> sb.learning.true_error(rule, sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)]))
    Phi(-3/2)/2 + Phi(-1/2)/2
    """
    places, order = _matched(judged := _as_problem(rule), truth)
    with precision(BASE_BITS):
        lost = (
            partial(_on_the_line, judged) if len(order) == 1 else partial(_in_space, judged, order)
        )
        parts = zip(truth.priors, places, truth.classes)
        return shortened(
            sympy.Add(*(prior * lost(place, law) for prior, place, law in parts if prior != 0))
        )


def _on_the_line(rule: Problem, place: int, law: Univariate) -> Expr:
    partition, spared = rule.solution.partition, (place, len(rule.labels))
    if not rule.proved:
        raise Undecided(
            "the rule's list of boundaries is not proved complete, so its true error has no formula"
        )
    edges = _whole_edges(partition) if law.discrete and not partition.discrete else partition.edges
    runs = groupby(range(len(partition.owners)), lambda cell: partition.owners[cell] not in spared)
    stretches = [list(cells) for wrong, cells in runs if wrong]
    return to_expr(
        total([law.mass_between(edges[cells[0]], edges[cells[-1] + 1]) for cells in stretches])
    )


def _whole_edges(partition: Partition) -> list[Value]:
    """Return the first whole number in each cell of a continuous rule."""
    inner = (from_expr(S(math.ceil(edge))) for edge in LineClassifier(partition).thresholds)
    return [-INFINITY, *inner, INFINITY]


def _in_space(rule: Problem, order: list[int], place: int, law: Distribution) -> Expr:
    if isinstance(law, Mixture):
        return sympy.Add(
            *(
                w * _in_space(rule, order, place, part)
                for w, part in zip(law.weights, law.components)
            )
        )
    regular = (
        isinstance(part, MultivariateNormal) and not part.is_singular
        for part in (law, *rule.classes)
    )
    if len(rule.labels) != 2 or not all(regular) or 0 in rule.priors:
        raise Undecided(
            "in several dimensions the true error is exact for two normal classes, under normal "
            "ones that are not singular; use true_error_estimate, which gives a standard error"
        )
    method, law = rule.solution.method, law.marginal(order)
    if isinstance(method, Constant):
        return S(int(method.decision == 1 - place))
    assert isinstance(method, Pair)
    assert isinstance(law, MultivariateNormal)
    tail = partial(_tail, method.ratio, law)
    band = next((band for band in method.bands if band.decision == 1 - place), None)
    if band is None:
        return S.Zero
    if band.low is None:
        return S.One if band.high is None else tail(band.high, -1)
    if band.high is None:
        return tail(band.low, 1)
    return Guarded(tail(band.low, 1) - tail(band.high, 1))


def _centred(
    ratio: LogRatio, law: MultivariateNormal, cut: Value
) -> tuple[np.ndarray, np.ndarray, Value]:
    """Return A, b and c with log(f1/f0) - log(cut) = u'Au + 2b'u + c, for u = x - true mean."""
    (matrix, vector, constant), mean = ratio.coefficients, law.mean_values
    slope = matrix @ mean + vector
    return matrix, slope, constant + mean @ (slope + vector) - log(cut)


def _tail(ratio: LogRatio, law: MultivariateNormal, cut: Value, side: int) -> Expr:
    """Return the chance under ``law`` that side * (f1/f0 - cut) is positive."""
    if ratio.shared:
        _, slope, constant = _centred(ratio, law, cut)
        return Phi(
            side * to_expr(constant) * power(to_expr(4 * (slope @ law.values[1] @ slope)), -S.Half)
        )
    if ratio.never(cut, side) or ratio.never(cut, -side):
        return S.Zero if ratio.never(cut, side) else S.One
    name = fingerprint(
        [part.fingerprint for part in (ratio.first, ratio.second, law)], to_expr(cut), side
    )
    return NumericConstant(
        "ChiSquaredTail", name, partial(_quadratic_tail, ratio, law, to_expr(cut), side)
    )


def _quadratic_tail(
    ratio: LogRatio, law: MultivariateNormal, cut: Expr, side: int, bits: int
) -> arb:
    """The eigenvalues of K A are those that diagonalise inv(K) and inv(K) + A/scale at once."""
    with precision(BASE_BITS):
        matrix, slope, constant = _centred(ratio, law, from_expr(cut))
        product = law.arrays[1] @ matrices.to_doubles(matrix)
        scale = from_expr(S(2) ** (math.frexp(abs(np.sum(product * product.T)) ** 0.5)[1] + 2))
        base = MultivariateNormal(np.zeros(law.dimension), law.precision_values)
        moved = MultivariateNormal(slope, law.precision_values + matrix / scale)

    def tail() -> arb:
        excess, shifts = spectra.in_balls(base, moved)[:2]
        form = Form(
            excess * to_ball(scale), np.ones(len(excess), object), 4 * shifts, to_ball(constant)
        )
        return upper_tail(form if side > 0 else -form)

    return converge(tail, bits, "the true error")


def true_error_estimate(
    rule: Problem | LinearDiscriminant, truth: Problem, tolerance: float = 1e-4, seed: SeedLike = 0
) -> Estimate:
    """Estimate the probability that a rule names a wrong class, for any classes.

    Parameters
    ----------
    rule : Problem or LinearDiscriminant
        The rule, such as one that was learned from samples.
    truth : Problem
        Where the points come from. Classes are matched by label, or in order if it is a list.
    tolerance : float, default 1e-4
        The largest standard error that will do.
    seed : int, default 0
        The seed of the simulation.

    Returns
    -------
    Estimate
        ``value`` and ``standard_error``.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> truth = sb.Problem([sb.MultivariateNormal([a, 0], [[1, 0], [0, 1]]) for a in (0, 2, 4)])
    >>> round(sb.learning.true_error_estimate(truth, truth).value, 2)
    0.21
    """
    places, order = _matched(judged := _as_problem(rule), truth)
    tolerance = read_tolerance(tolerance)
    if len(order) == 1:
        return Estimate(float(true_error(rule, truth)), 0.0)
    if any(law.is_singular for law in truth.classes):
        raise InvalidInput(
            "a true class has a singular covariance; drop the coordinates that others fix"
        )

    def mistakes(place: int, law: Distribution, uniforms: np.ndarray) -> np.ndarray:
        points, weights = law.sampler.draw(uniforms)
        decisions = judged.solution.decide(Points(points[order].T))
        return weights * ((decisions != place) & (decisions < len(places)))

    priors = np.array(truth.priors, float)
    each, cost = tolerance / math.hypot(*priors), (len(places) + 3) * len(order)
    found = np.array(
        [
            sobol.average(partial(mistakes, place, law), len(order), 1, cost, sobol.Goal(each), rng)
            for place, law, rng in zip(places, truth.classes, read_seed(seed).spawn(len(places)))
        ]
    )
    return Estimate(float(priors @ found[:, 0]), math.hypot(*priors * found[:, 1]))
