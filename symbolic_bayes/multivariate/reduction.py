"""Find the few coordinates that hold all that tells normal classes apart."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..symbolic.quantities import ZERO, Value
from . import matrices
from .laws.normal import MultivariateNormal
from .laws.parameters import free_to_rounding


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
    return matrices.equal(first.slopes, second.slopes) and matrices.equal(np.delete(gap, first.free), along)


def _differences(classes: list[MultivariateNormal]) -> Iterator[np.ndarray]:
    first = classes[0]
    for law in classes[1:]:
        yield law.mean_values - first.mean_values
    for law in classes[1:]:
        if not first.shares_covariance(law):
            yield from (row - own for row, own in zip(law.values[1], first.values[1]))


def span(classes: list[MultivariateNormal], limit: int) -> list[np.ndarray] | None:
    """Return a basis for the differences of means and covariances; None if longer than ``limit``."""
    basis: list[tuple[int, np.ndarray, np.ndarray]] = []
    for given in _differences(classes):
        rest = given
        for pivot, row, _ in basis:
            rest = rest - row * np.array(rest[pivot] / row[pivot], object)
        if (pivot := next((k for k, entry in enumerate(rest) if not matrices.is_zero(entry)), -1)) >= 0:
            basis.append((pivot, rest, given))
        if len(basis) > limit:
            return None
    return [given for _, _, given in basis]


def project(
    classes: list[MultivariateNormal], basis: list[np.ndarray]
) -> tuple[np.ndarray, list[MultivariateNormal]]:
    """Return P = basis inv(covariance), and the laws of P (x - first mean), which lose nothing."""
    first, vectors = classes[0], np.array(basis).T
    rows = first.solve(vectors).T
    shared, tidied = matrices.times(rows, vectors), np.frompyfunc(matrices.tidied, 1, 1)
    means = matrices.times(rows, np.array([law.mean_values - first.mean_values for law in classes]).T)
    laws = []
    for law, mean in zip(classes, means.T):
        spread = (
            shared
            if first.shares_covariance(law)
            else matrices.times(matrices.times(rows, law.values[1]), rows.T)
        )
        spread = np.where(np.tri(len(rows), dtype=bool), spread, spread.T)
        laws.append(MultivariateNormal(tidied(mean), tidied(spread)))
    return rows, laws


def concentric(classes: list[MultivariateNormal]) -> list[Value] | None:
    """If the classes have one mean, and covariances that are multiples of the first, return the multiples."""
    first, factors = classes[0], []
    if not all(matrices.equal(first.mean_values, law.mean_values) for law in classes):
        return None
    for law in classes:
        own, other = first.values[1], law.values[1]
        factors.append(matrices.tidied(other[0, 0] / own[0, 0]))
        if not all(matrices.is_zero(a * factors[-1] - b) for a, b in zip(own.flat, other.flat)):
            return None
    return factors
