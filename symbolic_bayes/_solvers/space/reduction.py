"""Find the few coordinates that hold all that tells normal classes apart."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._exact import matrices
from ..._exact.quantities import ZERO, Value, symbols_in
from ...distributions.multivariate.normal import MultivariateNormal
from ...distributions.multivariate.parameters import as_values, free_to_rounding


def by_support(classes: list[Any]) -> list[list[int]]:
    """Group the places of the classes by their flat. Classes on different flats are never confused."""
    groups: list[list[int]] = []
    for i, law in enumerate(classes):
        group = next((group for group in groups if _same_flat(classes[group[0]], law)), None)
        if group is None:
            groups.append(group := [])
        group.append(i)
    return groups


def _same_flat(first: Any, second: Any) -> bool:
    if not (first.is_singular and second.is_singular and first.free == second.free):
        return not (first.is_singular or second.is_singular)
    if (first.is_rounded or second.is_rounded) and not first.free_symbols | second.free_symbols:
        (near, own), (far, other) = first.arrays, second.arrays
        return free_to_rounding(near, own + other + np.outer(far - near, far - near)) == first.free
    gap = second.mean_values - first.mean_values
    along = first.slopes @ gap[list(first.free)] if first.free else ZERO * gap
    return matrices.equal(first.slopes, second.slopes) and matrices.equal(
        np.delete(gap, first.free), along
    )


def _differences(classes: list[MultivariateNormal]) -> Iterator[np.ndarray]:
    first = classes[0]
    for law in classes[1:]:
        yield law.mean_values - first.mean_values
    for law in classes[1:]:
        if not first.shares_covariance(law):
            yield from (row - own for row, own in zip(law.values[1], first.values[1]))


def coincide(classes: list[MultivariateNormal]) -> bool:
    """Whether the classes have one mean and one covariance, in the current case."""
    return matrices.is_zero_vector(np.array(list(_differences(classes))))


def span(classes: list[MultivariateNormal], limit: int) -> list[np.ndarray] | None:
    """Return a basis for the differences of means and covariances; None if longer than ``limit``."""
    basis: list[tuple[int, np.ndarray, np.ndarray]] = []
    for given in _differences(classes):
        rest = given
        for pivot, row, _ in basis:
            rest = rest - row * np.array(rest[pivot] / row[pivot], object)
        if (
            pivot := next((k for k, entry in enumerate(rest) if not matrices.vanishes(entry)), -1)
        ) >= 0:
            basis.append((pivot, rest, given))
        if len(basis) > limit:
            return None
    return [_unscaled(given) for _, _, given in basis]


def _unscaled(vector: np.ndarray) -> np.ndarray:
    """Divide out a common factor with symbols in it, which would clutter formulas and might be 0."""
    first = next(entry for entry in vector if not matrices.vanishes(entry))
    if not symbols_in(first):
        return vector
    plain = matrices.all_simplified(vector / np.array(first, object))
    return vector if any(map(symbols_in, plain)) else plain


def project(
    classes: list[MultivariateNormal], basis: list[np.ndarray], bits: int | None = None
) -> list[MultivariateNormal]:
    """Return the laws of P (x - first mean) for P = basis inv(covariance), which lose nothing.

    With ``bits``, P is right to only so many, and what is lost is of the order of the square of its error.
    """
    first, vectors = classes[0], np.array(basis).T
    rows = (first.solve(vectors) if bits is None else _nearly_solved(first, vectors, bits)).T

    def carried(law: MultivariateNormal) -> np.ndarray:
        exact = bits is None and law is first
        spread = matrices.times(rows, vectors if exact else matrices.times(law.values[1], rows.T))
        return matrices.all_simplified(np.where(np.tri(len(rows), dtype=bool), spread, spread.T))

    shared = carried(first)
    means = matrices.times(
        rows, np.array([law.mean_values - first.mean_values for law in classes]).T
    )
    return [
        MultivariateNormal(mean, shared if first.shares_covariance(law) else carried(law))
        for law, mean in zip(classes, matrices.all_simplified(means).T)
    ]


def _nearly_solved(law: MultivariateNormal, columns: np.ndarray, bits: int) -> np.ndarray:
    """Solve in doubles, and correct with exact residuals."""
    if law.whitening.inflation * law.dimension > 1e9 or bits > 500:
        return law.solve(columns)
    white, found = law.whitening.matrix, columns * 0
    for _ in range(math.ceil(bits / (48 - math.log2(law.whitening.inflation * law.dimension)))):
        rest = columns - matrices.times(law.values[1], found) if found.any() else columns
        found = found + as_values(white.T @ (white @ matrices.to_doubles(rest)))
    return found


def concentric(classes: list[MultivariateNormal]) -> list[Value] | None:
    """If the classes have one mean, and covariances that are multiples of the first, return the multiples."""
    first, factors = classes[0], []
    if not all(matrices.equal(first.mean_values, law.mean_values) for law in classes):
        return None
    for law in classes:
        own, other = first.values[1], law.values[1]
        factors.append(matrices.simplified(other[0, 0] / own[0, 0]))
        if not all(matrices.vanishes(a * factors[-1] - b) for a, b in zip(own.flat, other.flat)):
            return None
    return factors
