"""Split the coordinates into blocks that are independent of each other under every class."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...._exact.quantities import sqrt, to_expr
from ....distributions.distribution import Distribution
from ....distributions.independent import Independent
from ....distributions.multivariate.normal import MultivariateNormal, all_regular
from ....distributions.multivariate.parameters import as_values


class Block(NamedTuple):
    """Some coordinates. Classes with the same entry in ``levels`` have one law on them."""

    axes: list[int]
    levels: list[int]

    @property
    def is_shared(self) -> bool:
        """Whether all the classes have one law here."""
        return not any(self.levels)


def numbered(keys: Iterable[Hashable]) -> list[int]:
    """Number some keys from 0 in order of first appearance, with one number for equal keys."""
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]


def blocks_of(classes: Sequence[Distribution]) -> list[Block]:
    """Return the smallest independent blocks; none if the coordinates do not come apart."""
    if all_regular(classes):
        return _normal_blocks(classes)
    rows = list(map(independent_coordinates, classes))
    if not all(rows):
        return []
    return [Block([axis], numbered(laws)) for axis, laws in enumerate(zip(*rows))]


def independent_coordinates(law: Distribution) -> Sequence[Distribution]:
    """Return the laws of a class's coordinates if they are independent, and otherwise none."""
    if isinstance(law, Independent):
        return law.components
    if not isinstance(law, MultivariateNormal):
        return ()
    means, covariance = law.values
    if np.any(covariance[np.triu_indices(law.dimension, 1)] != 0) or law.is_singular:
        return ()
    return [
        law.on_line(mean, sqrt(variance)) for mean, variance in zip(means, covariance.diagonal())
    ]


def linked_to(first: int, links: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return which nodes of a graph can be reached from one of them."""
    reached = new = np.arange(len(links)) == first
    while (new := links[new].any(axis=0) & ~reached).any():
        reached = reached | new
    return reached


def _normal_blocks(classes: Sequence[MultivariateNormal]) -> list[Block]:
    first = classes[0]
    if (first.given[1][0] != 0).all():
        return []
    differing = not all(map(first.shares_shape, classes))
    shapes = [law.given[1] for law in (classes if differing else [first])]
    links = np.logical_or.reduce([shape != 0 for shape in shapes])
    means = np.array(_comparable([law.given[0] for law in classes]))
    shapes = _comparable(shapes) if differing else []
    blocks, pending = [], np.ones(first.dimension, bool)
    while pending.any():
        (axes,) = np.nonzero(linked_to(int(pending.argmax()), links))
        pending[axes] = False
        keys, square = means[:, axes], np.ix_(axes, axes)
        if differing:
            keys = np.hstack([keys, [shape[square].ravel() for shape in shapes]])
        blocks.append(Block(axes.tolist(), numbered(map(tuple, keys.tolist()))))
    return blocks if len(blocks) > 1 else []


def _comparable(arrays: list[np.ndarray]) -> list[np.ndarray]:
    """Return arrays whose entries are equal where their values are: all floats, or all formulas."""
    if all(array.dtype != object for array in arrays):
        return arrays
    return [np.frompyfunc(to_expr, 1, 1)(as_values(array)) for array in arrays]
