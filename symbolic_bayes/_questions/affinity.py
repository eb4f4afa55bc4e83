"""Matusita's (1967) affinity: the integral of the geometric mean of the densities."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import pairwise
from operator import add

import numpy as np
import sympy
from sympy import Add, Expr, Mul, Rational, S

from .._exact import matrices
from .._exact.cases.merging import as_piecewise, polished
from .._exact.cases.splitting import Scope
from .._exact.computed import NumericConstant, fingerprint
from .._exact.forms import exponential, power, substitute
from .._exact.nodes import NumericIntegral
from .._exact.quantities import (
    BASE_BITS,
    ONE,
    Value,
    ascending,
    from_expr,
    guarded,
    no_closed_form,
    to_double,
    to_expr,
)
from .._numerics import arb, arb_mat, ball_function, converge, precision
from .._numerics.status import Status
from .._numerics.summation import sum_from_peak
from .._roots.terms import Term, X, is_plain, overlay, shown
from .._solvers.cases import split_spec
from .._solvers.space.reduction import by_support
from .._solvers.spec import ProblemSpec
from .._solvers.statistic import reduction_of
from ..distributions.blends import MAX_WRITTEN_TERMS, blended_mass
from ..distributions.distribution import Distribution
from ..distributions.independent import Independent
from ..distributions.multivariate.normal import MultivariateNormal
from ..distributions.tails import breakpoints_between
from ..distributions.univariate import on_the_line
from ..distributions.vectors.repeated import Repeated
from ..errors import NoClosedForm, Undecided
from .measures import densities_of

MAX_FORMULA_DIMENSION = 3  # the fractions of larger matrices say less than the value
Cell = Sequence[list[Term]]  # the terms of each class on one interval


def affinity(spec: ProblemSpec) -> Expr:
    """Return the integral of (f_1 f_2 ... f_k)**(1/k)."""
    spec = densities_of(spec)
    if spec.is_vector_form and not isinstance(spec.classes[0], Repeated):
        if (reduction := reduction_of(spec)) is None:
            raise no_closed_form(spec.free_symbols, "this affinity has no formula")
        return reduction.written_out(affinity(reduction.spec))
    if spec.free_symbols:
        return as_piecewise(split_spec(spec, _in_one_case))
    with precision(BASE_BITS):
        return to_expr(guarded(from_expr(_of_classes(spec.classes))))


def _in_one_case(spec: ProblemSpec, scope: Scope) -> Expr:
    return scope.restored(polished(sympy.powsimp(_of_classes(spec.classes), combine="exp")))


def _of_classes(classes: Sequence[Distribution]) -> Expr:
    repeated = [law for law in classes if isinstance(law, Repeated)]
    if repeated:
        return power(_of_classes([law.single for law in repeated]), repeated[0].count)
    if classes[0].dimension == 1:
        return _on_the_line(classes)
    normals = [law for law in classes if isinstance(law, MultivariateNormal)]
    if len(normals) == len(classes):
        return _of_normals(normals)
    products = [law.components for law in classes if isinstance(law, Independent)]
    if len(products) == len(classes):
        columns = list(zip(*products))
        return Mul(*(power(_on_the_line(c), S(columns.count(c))) for c in dict.fromkeys(columns)))
    raise Undecided(
        "in several dimensions the affinity is found for normal classes, and for classes with "
        "independent coordinates; write them all as one of those, or take a marginal"
    )


def _on_the_line(classes: Sequence[Distribution]) -> Expr:
    terms = [on_the_line(law, "affinity").weighted(ONE) for law in classes]
    owners = {id(term): index for index, own in enumerate(terms) for term in own}
    points, groups = overlay([term for own in terms for term in own])
    parts = []
    for (low, high), group in zip(pairwise(points), groups):
        cell: Cell = [[term for term in group if owners[id(term)] == k] for k in range(len(terms))]
        if all(cell):
            found = _in_closed_form(cell, low, high, classes[0].discrete)
            numerically = _summed if classes[0].discrete else _integrated
            parts.append(numerically(cell, low, high) if found is None else found)
    return Add(*parts)


def _in_closed_form(cell: Cell, low: Value, high: Value, discrete: bool) -> Expr | None:
    if not all(len(terms) == 1 and is_plain(terms[0]) for terms in cell):
        return None
    weights, kernels = zip(*(terms[0] for terms in cell))
    mass = None
    with suppress(NoClosedForm):
        mass = blended_mass(kernels, [ONE / len(cell)] * len(cell), low, high, discrete)
    if mass is None:
        return None
    size = Mul(*(to_expr(weight * own.scale * own.norm) for weight, own in zip(weights, kernels)))
    return mass * power(size, Rational(1, len(cell)))


def _geometric_mean(cell: Cell) -> Expr:
    return Mul(*(power(shown(terms), Rational(1, len(cell))) for terms in cell))


def _numeric_mean(cell: Cell, low: Value, high: Value) -> tuple[Expr, list[Value]]:
    """Return the geometric mean, and the ends of the cell with every class's peaks between."""
    mean = _geometric_mean(cell)
    if symbols := sympy.Tuple(mean, to_expr(low), to_expr(high)).free_symbols - {X}:
        raise no_closed_form(symbols, "this affinity has no formula")
    kernels = (kernel for terms in cell for _, kernel in terms)
    peaks = [peak for kernel in kernels for peak in breakpoints_between(kernel, low, high)[1:-1]]
    return mean, [low, *ascending(peaks), high]


def _integrated(cell: Cell, low: Value, high: Value) -> Expr:
    mean, points = _numeric_mean(cell, low, high)
    return NumericIntegral(mean, X, *map(to_expr, points))


def _summed(cell: Cell, low: Value, high: Value) -> Expr:
    count = to_expr(high) - to_expr(low)
    if count.is_Integer and count <= MAX_WRITTEN_TERMS:
        mean = _geometric_mean(cell)
        return Add(*(substitute(mean, {X: to_expr(low) + k}) for k in range(count)))
    mean, points = _numeric_mean(cell, low, high)
    evaluate = partial(_sum_to_bits, mean, list(map(to_double, points)))
    return NumericConstant("Sum", fingerprint(mean, to_expr(low), to_expr(high)), evaluate)


def _sum_to_bits(mean: Expr, points: Sequence[float], bits: int) -> arb:
    """Add every term between the outermost peaks, as there may be dips; beyond, they only fall."""
    term = ball_function(mean, [X])
    low, *peaks, high = points
    inner = peaks or [point for point in (low, high - 1) if math.isfinite(point)][:1] or [0]
    first, last = math.floor(inner[0]), math.floor(inner[-1])

    def whole() -> arb:
        below = sum_from_peak(lambda k: term(arb(k)), first - 1, low, first)
        above = sum_from_peak(lambda k: term(arb(k)), last, last, high)
        return below + sum(term(arb(k)) for k in range(first, last)) + above

    return converge(whole, bits, "the affinity")


def _of_normals(classes: Sequence[MultivariateNormal]) -> Expr:
    """With P and b the means of the precisions P_i and of P_i m_i, the logarithm is half of

    b' inv(P) b - mean(m_i' P_i m_i) - log det P - mean(log det inv(P_i)).
    """
    if len(by_support(classes)) > 1:
        return S.Zero
    if classes[0].is_singular:
        return _of_classes([law.marginal(classes[0].independent_axes) for law in classes])
    count, symbols = len(classes), set().union(*(law.free_symbols for law in classes))
    if not symbols and (
        classes[0].dimension > MAX_FORMULA_DIMENSION or any(law.is_rounded for law in classes)
    ):
        evaluate = partial(converge, partial(_normals_in_balls, classes), what="the affinity")
        key = fingerprint([law.fingerprint for law in classes])
        return NumericConstant("Affinity", key, evaluate, Status.PROVED)
    means = [law.mean_values - classes[0].mean_values for law in classes]
    pulls = [law.precision_values @ mean for law, mean in zip(classes, means)]
    middle = reduce(add, (law.precision_values for law in classes)) / count
    pull = reduce(add, pulls) / count
    square = pull @ matrices.solve(middle, pull[:, None])[:, 0]
    exponent = (square - sum(map(np.dot, means, pulls)) / count) / 2
    volumes = math.prod(law.determinant * matrices.determinant(middle) for law in classes)
    front = power(matrices.short_expr(ONE / volumes), Rational(1, 2 * count))
    return front * exponential(matrices.short_expr(exponent))


def _normals_in_balls(classes: Sequence[MultivariateNormal]) -> arb:
    """The same at the working precision, as exact inverses of large matrices are dear."""
    shapes = [arb_mat(matrices.to_balls(law.values[1]).tolist()) for law in classes]
    means = [arb_mat(matrices.to_balls(law.mean_values[:, None]).tolist()) for law in classes]
    precisions, count = [shape.inv(nonstop=True) for shape in shapes], len(classes)
    pulls = [own * mean for own, mean in zip(precisions, means)]
    middle, pull = reduce(add, precisions) / count, reduce(add, pulls) / count
    square = (pull.transpose() * middle.solve(pull, nonstop=True))[0, 0]
    own_terms = (
        (mean.transpose() * own)[0, 0] + shape.det().log()
        for mean, own, shape in zip(means, pulls, shapes)
    )
    return ((square - sum(own_terms) / count - middle.det().log()) / 2).exp()
