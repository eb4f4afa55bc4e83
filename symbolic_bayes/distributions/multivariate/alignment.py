"""Put singular classes on one affine subspace if only rounding keeps them off it."""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from ..._numerics import EPSILON
from ..._numerics.doubles import Doubles
from ...errors import InvalidInput
from ..distribution import Distribution
from .elliptical import Elliptical
from .parameters import SINGLE, as_values, independent_to_rounding

SUMMED = 512  # rounding errors that a mean of many numbers in single precision may gather
LEAST_DECIMALS = 3  # a mean with fewer places is taken as exact
LARGEST_SLACK = 0.05  # in standard deviations: a larger gap is never put down to rounding


def on_common_subspaces(classes: Sequence[Distribution]) -> list[Distribution]:
    """Put classes exactly on one subspace if only rounding keeps them off it.

    Classes on different subspaces are never confused, so a slip in the eighth digit of
    proportions that add up to 1 would otherwise make the error 0.
    """
    found = list(classes)
    rounded = {
        index: law
        for index, law in enumerate(classes)
        if isinstance(law, Elliptical) and not law.free_symbols and _is_in_floats(law)
    }
    independent = {index: _independent_axes(law) for index, law in rounded.items()}
    pending = sorted(rounded, key=lambda index: len(independent[index]))
    while pending and 0 < len(independent[pending[0]]) < rounded[pending[0]].dimension:
        if len(rounded) > 1 and any(np.float16 in law._float_types for law in rounded.values()):
            raise InvalidInput(
                "float16 is too coarse to tell whether singular classes share a subspace; "
                "use doubles, or drop the dependent coordinates"
            )
        subspace = _Subspace(rounded[pending[0]], independent[pending[0]])
        members = [pending[0], *(index for index in pending[1:] if subspace.holds(rounded[index]))]
        if not all(subspace.holds_as_it_is(rounded[index]) for index in members):
            for index in members:
                found[index] = subspace.projected(rounded[index], [rounded[k] for k in members])
        pending = [index for index in pending if index not in members]
    return found


def _is_in_floats(law: Elliptical) -> bool:
    return any(part.dtype != object for part in law.given)


def _noise(law: Elliptical) -> Doubles:
    """Return about how far single precision moves each coordinate of a point."""
    mean, shape = law.arrays
    return SINGLE * (np.abs(mean) + np.sqrt(shape.diagonal()))


def _independent_axes(law: Elliptical) -> tuple[int, ...]:
    """Return the coordinates that vary by more than the precision in which they were given."""
    if not any(law.in_single_precision):
        return law.independent_axes
    of_entries = SINGLE if law.in_single_precision[1] else EPSILON
    mean, shape = law.arrays
    found = independent_to_rounding(mean, shape, SINGLE, of_entries)
    return law.independent_axes if found is None else found


def _last_place(numbers: np.ndarray, least: int = LEAST_DECIMALS) -> float:
    """Return half a unit in the last decimal place of some floats that look rounded, or else 0."""
    if numbers.dtype == object:
        return 0.0
    places = max(
        -int(Decimal(repr(number)).as_tuple().exponent) for number in numbers.ravel().tolist()
    )
    return 10.0**-places / 2 if places >= least else 0.0


class _Subspace:
    """The affine subspace of one class: where ``normals @ (x - its mean)`` is 0."""

    def __init__(self, law: Elliptical, axes: tuple[int, ...]) -> None:
        self.law, self.independent = law, list(axes)
        self.dependent = [axis for axis in range(law.dimension) if axis not in axes]
        rows = law.arrays[1][self.independent]
        slopes = np.linalg.solve(rows[:, self.independent], rows[:, self.dependent]).T
        self.normals = np.eye(law.dimension)[self.dependent]
        self.normals[:, self.independent] = -slopes

    def slack(self, law: Elliptical) -> Doubles:
        """Return how far rounding may have moved a class across each equation of the subspace."""
        pair, sizes = (self.law, law), np.abs(self.normals)
        single = sizes @ (_noise(self.law) + _noise(law)) * SUMMED
        if any(any(own.in_single_precision) for own in pair):
            return single
        # Doubles may have been made from single precision, or have been rounded by hand.
        suspected = sum(sizes.sum(axis=1) * _last_place(own.given[0]) for own in pair)
        if any(own.is_rounded for own in pair):
            suspected = suspected + single
        deviations = np.sqrt(law.arrays[1].diagonal()[self.dependent])
        return np.minimum(suspected, LARGEST_SLACK * deviations)

    def holds(self, law: Elliptical) -> bool:
        """Whether a class lies on the subspace to within rounding."""
        mean, shape = law.arrays
        slack, sizes = self.slack(law), np.abs(self.normals)
        gaps = np.abs(self.normals @ (mean - self.law.arrays[0]))
        variances = np.einsum("ij,jk,ik->i", self.normals, shape, self.normals)
        unit = SINGLE if law.in_single_precision[1] else EPSILON
        rounding_variance = SUMMED * unit * (sizes @ np.sqrt(shape.diagonal())) ** 2
        if (variances <= slack**2 + rounding_variance).all():
            if (gaps <= slack).all():
                return True
            self._refuse_coarse_means(law, gaps)
        typed = _last_place(law.given[1]) + _last_place(self.law.given[1])
        is_thin = variances <= np.minimum(
            typed * sizes.sum(axis=1) ** 2, LARGEST_SLACK * shape.diagonal()[self.dependent]
        )
        if (gaps <= slack + rounding_variance**0.5).all() and is_thin.all() and typed:
            raise InvalidInput(
                "one class is singular, and another differs from that only by the rounding of "
                f"its {law.WORDS[1]}; drop the dependent coordinates {self.dependent}, "
                "or give exact fractions if the difference is meant"
            )
        return False

    def _refuse_coarse_means(self, law: Elliptical, gaps: Doubles) -> None:
        """Refuse a gap that is too wide to close, but that means such as 33.3 could explain."""
        pair = self.law, law
        means = (own.given[0] for own in pair if (own.arrays[0] % 1).any())  # not whole numbers
        places = sum(_last_place(mean, least=1) for mean in means)
        is_computed = all(own.is_rounded for own in pair)
        if is_computed and (gaps <= np.abs(self.normals).sum(axis=1) * places).all():
            raise InvalidInput(
                "singular classes miss a common subspace only by the rounding of their means; "
                f"give more places, drop the dependent coordinates {self.dependent}, or give exact "
                "fractions if the difference is meant"
            )

    def holds_as_it_is(self, law: Elliptical) -> bool:
        """Whether a class is on the subspace already, as nearly as doubles can say."""
        mean, shape = law.arrays
        gap = mean - self.law.arrays[0]
        pooled = shape + self.law.arrays[1] + np.outer(gap, gap)
        return (
            law.independent_axes == tuple(self.independent) == independent_to_rounding(mean, pooled)
        )

    def projected(self, law: Elliptical, members: Sequence[Elliptical]) -> Elliptical:
        """Return the class that has the same independent coordinates, exactly on the subspace."""
        lift = np.eye(law.dimension)[:, self.independent]
        lift[self.dependent] = -self.normals[:, self.independent]
        exact, origin = as_values(lift), self.law.mean_values
        mean = origin + exact @ (law.mean_values - origin)[self.independent]
        shape = exact @ law.values[1][np.ix_(self.independent, self.independent)] @ exact.T
        moved = law.with_parameters(mean, shape)
        moved._names = law.coordinate_names
        moved.support_slack = np.max([self.slack(member) for member in members], axis=0)
        return moved
