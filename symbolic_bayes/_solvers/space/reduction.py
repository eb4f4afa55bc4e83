"""Find the few coordinates that hold all that tells elliptical classes apart."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeGuard

import numpy as np
import sympy

from ..._exact import matrices
from ..._exact.quantities import ZERO, symbols_in
from ...distributions.continuous.whole_line import is_normal
from ...distributions.distribution import Distribution
from ...distributions.independent import Independent
from ...distributions.mixtures import leaves, map_leaves
from ...distributions.multivariate.elliptical import Elliptical
from ...distributions.multivariate.normal import MultivariateNormal, all_regular
from ...distributions.multivariate.parameters import as_values, independent_to_rounding
from .rule import Rule

STEP_BITS = 48  # what one solve in doubles gains, less the log of the condition number
MAX_CONDITION = 1e9  # a step then still gains 18 bits
MAX_REFINED_BITS = 500  # for more, an exact solve is quicker, and residuals would underflow


def by_support(classes: Sequence[Distribution]) -> list[list[int]]:
    """Group the indices of the classes by their affine support."""
    groups: list[list[int]] = []
    for i, law in enumerate(classes):
        group = next((group for group in groups if _same_support(classes[group[0]], law)), None)
        if group is None:
            groups.append([i])
        else:
            group.append(i)
    return groups


def _same_support(first: Distribution, second: Distribution) -> bool:
    """Whether two classes have one affine support, in the current case."""
    if not (first.is_singular or second.is_singular):
        return True
    axes = first.independent_axes
    if axes != second.independent_axes:
        return False
    # No other class is singular.
    assert isinstance(first, Elliptical) and isinstance(second, Elliptical)
    if (first.is_rounded or second.is_rounded) and not first.free_symbols | second.free_symbols:
        (near, own), (far, other) = first.arrays, second.arrays
        return independent_to_rounding(near, own + other + np.outer(far - near, far - near)) == axes
    gap = second.mean_values - first.mean_values
    off_support = np.delete(gap, axes) - (first.slopes @ gap[list(axes)] if axes else ZERO)
    return matrices.is_zero_vector(np.append(off_support, first.slopes - second.slopes))


def are_elliptical(classes: Sequence[Distribution]) -> TypeGuard[Sequence[Elliptical]]:
    """Whether all the classes are elliptical, and none is singular."""
    return all(isinstance(law, Elliptical) and not law.is_singular for law in classes)


def as_elliptical(law: Distribution) -> Elliptical | None:
    """Return a class as an elliptical one if it is, as independent normal coordinates are."""
    if isinstance(law, Elliptical):
        return law
    parts = law.components if isinstance(law, Independent) else [law]
    normals = [part for part in parts if is_normal(part)]
    if len(normals) < len(parts):
        return None
    variances = sympy.diag(*(part.sd**2 for part in normals))
    return MultivariateNormal([part.mean for part in normals], variances)


def parts_of(classes: Sequence[Distribution]) -> list[Distribution]:
    """List the classes, with each mixture replaced by its components."""
    return [part for law in classes for part in leaves(law)]


def regrouped(classes: Sequence[Distribution], parts: Iterable[Distribution]) -> list[Distribution]:
    """Return the classes with other laws in the places of their ``parts_of``."""
    remaining = iter(parts)
    return [map_leaves(law, lambda _: next(remaining)) for law in classes]


def projectable_parts(classes: Sequence[Distribution], rule: Rule) -> Sequence[Elliptical] | None:
    """Return the ``parts_of`` classes whose rule looks only along the differences of those.

    For normal classes and their mixtures every rule does. For other elliptical classes the other
    directions bear on the likelihood ratio, but not on which location is nearest. That is the rule
    if they have one generator, one shape and equal gains.
    """
    parts = parts_of(classes)
    if all_regular(parts):
        return parts
    if not are_elliptical(classes) or rule.gains is None:
        return None
    first = classes[0]
    is_shifted = all(first.shares_generator(law) and first.shares_shape(law) for law in classes)
    gains = [gain for gain in rule.gains if gain != 0]
    is_nearest = is_shifted and all(matrices.vanishes(gain - gains[0]) for gain in gains)
    return classes if is_nearest else None


def _differences(classes: Sequence[Elliptical]) -> Iterator[np.ndarray]:
    first = classes[0]
    for law in classes[1:]:
        yield law.mean_values - first.mean_values
    for law in classes[1:]:
        if not first.shares_shape(law):
            yield from (row - own for row, own in zip(law.values[1], first.values[1]))


def coincide(classes: Sequence[Elliptical]) -> bool:
    """Whether the classes have one location and one shape, in the current case."""
    return matrices.is_zero_vector(np.array(list(_differences(classes))))


def span(classes: Sequence[Elliptical], limit: int) -> list[np.ndarray] | None:
    """Return a basis for the differences of locations and shapes; None if longer than ``limit``."""
    basis: list[np.ndarray] = []
    echelon: dict[int, np.ndarray] = {}  # the same span, with each row under its pivot
    for difference in _differences(classes):
        rest = difference
        for pivot, row in echelon.items():
            rest = rest - row * np.array(rest[pivot] / row[pivot], object)
        nonzero = (k for k, entry in enumerate(rest) if not matrices.vanishes(entry))
        if (new_pivot := next(nonzero, None)) is not None:
            echelon[new_pivot] = rest
            basis.append(difference)
        if len(basis) > limit:
            return None
    return list(map(_unscaled, basis))


def _unscaled(vector: np.ndarray) -> np.ndarray:
    """Divide out a common factor with symbols, which would clutter formulas and might be 0."""
    first = next(entry for entry in vector if not matrices.vanishes(entry))
    if not symbols_in(first):
        return vector
    plain = np.array([matrices.simplified(entry / first) for entry in vector], object)
    return vector if any(map(symbols_in, plain)) else plain


def project(
    classes: Sequence[Elliptical], basis: list[np.ndarray], bits: int | None = None
) -> list[Elliptical]:
    """Return the laws of P (x - first location) for P = basis inv(first shape), which lose nothing.

    With ``bits``, P is right to only so many, and the loss is about the square of its error.
    """
    first, vectors = classes[0], np.array(basis).T
    rows = (first.solve(vectors) if bits is None else _nearly_solved(first, vectors, bits)).T

    def projected_shape(law: Elliptical) -> np.ndarray:
        is_solved = bits is None and law is first
        shape = matrices.times(
            rows, vectors if is_solved else matrices.times(law.values[1], rows.T)
        )
        return matrices.all_simplified(np.where(np.tri(len(rows), dtype=bool), shape, shape.T))

    shared = projected_shape(first)
    gaps = np.array([law.mean_values - first.mean_values for law in classes])
    locations = matrices.all_simplified(matrices.times(rows, gaps.T)).T
    return [
        law.with_parameters(location, shared if first.shares_shape(law) else projected_shape(law))
        for law, location in zip(classes, locations)
    ]


def _nearly_solved(law: Elliptical, columns: np.ndarray, bits: int) -> np.ndarray:
    """Solve by iterative refinement: in doubles, with exact residuals."""
    condition = law.whitening.inflation * law.dimension
    if condition > MAX_CONDITION or bits > MAX_REFINED_BITS:
        return law.solve(columns)
    white, found = law.whitening.matrix, columns * 0
    for _ in range(math.ceil(bits / (STEP_BITS - math.log2(condition)))):
        residual = columns - matrices.times(law.values[1], found) if found.any() else columns
        found = found + as_values(white.T @ (white @ matrices.to_doubles(residual)))
    return found


def are_concentric(classes: Sequence[Elliptical]) -> bool:
    """Whether the classes have one location, and proportional shapes."""
    first, *others = classes
    if not all(matrices.equal(first.mean_values, law.mean_values) for law in others):
        return False
    return all(have_proportional_shapes(first, law) for law in others)


def have_proportional_shapes(first: Elliptical, second: Elliptical) -> bool:
    """Whether one shape is a multiple of the other, whatever their symbols stand for."""
    own, other = first.values[1], second.values[1]
    pairs = zip(own.flat, other.flat)
    return all(matrices.vanishes(a * other[0, 0] - b * own[0, 0]) for a, b in pairs)
