"""Make classes in several dimensions agree on the order of their coordinates, and on their flat."""

from collections.abc import Hashable, Sequence
from decimal import Decimal

import numpy as np
from sympy import Symbol

from ..._inputs.named import match_names
from ..._numerics.arithmetic import EPSILON
from ...errors import InvalidInput
from ..distribution import Distribution
from ..samplers import Doubles
from .elliptical import Elliptical
from .parameters import SINGLE, as_values, free_to_rounding

Names = tuple[Hashable, ...]
SUMMED = 512  # rounding errors that a mean of many numbers in single precision may gather
LEAST_DECIMALS = 3  # a mean with fewer places is taken as exact
LARGEST_SLACK = 0.05  # in standard deviations: a larger gap is never put down to rounding


def common_names(
    classes: Sequence[Distribution], variables: Sequence[Symbol] | None
) -> Names | None:
    """Return the order into which the classes with named coordinates are put."""
    named = [names for law in classes if (names := law.coordinate_names) is not None]
    if not named:
        return None
    first = named[0]
    for names in named:
        if match_names(names, first) is None:
            raise InvalidInput(
                f"one class has the coordinates {list(first)!r:.100}, and another "
                f"{list(names)!r:.100}; give them the same names"
            )
    if variables and {str(name) for name in first} & {variable.name for variable in variables}:
        places = match_names(first, variables)
        if places is None:
            raise InvalidInput(
                f"the classes have the coordinates {list(first)!r:.100}, but the variables are "
                f"{list(variables)!r:.100}; give them the same names"
            )
        return tuple(first[place] for place in places)
    if len(set(named)) > 1 and (variables or len(named) < len(classes)):
        raise InvalidInput(
            f"the classes list the coordinates {list(first)!r:.100} in different orders, so what "
            "has no such names cannot be matched; name everything alike, or pass them as variables="
        )
    return first


def on_common_flats(classes: Sequence[Distribution]) -> list[Distribution]:
    """Put classes exactly on one flat if only rounding keeps them off it.

    Classes on different flats are never confused, so a slip in the eighth digit of proportions
    that add up to 1 would otherwise make the error 0.
    """
    found = list(classes)
    rounded = {
        index: law
        for index, law in enumerate(classes)
        if isinstance(law, Elliptical) and not law.free_symbols and _is_in_floats(law)
    }
    free = {index: _independent_axes(law) for index, law in rounded.items()}
    pending = sorted(rounded, key=lambda index: len(free[index]))
    while pending and 0 < len(free[pending[0]]) < rounded[pending[0]].dimension:
        if len(rounded) > 1 and any(law.in_half_precision for law in rounded.values()):
            raise InvalidInput(
                "float16 is too coarse to tell whether singular classes share a subspace; "
                "use doubles, or drop the dependent coordinates"
            )
        flat = _Flat(rounded[pending[0]], free[pending[0]])
        members = [pending[0], *(index for index in pending[1:] if flat.holds(rounded[index]))]
        if not all(flat.holds_as_it_is(rounded[index]) for index in members):
            for index in members:
                found[index] = flat.projected(rounded[index], [rounded[k] for k in members])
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
    found = free_to_rounding(mean, shape, SINGLE, of_entries)
    return law.independent_axes if found is None else found


def _last_place(numbers: np.ndarray, least: int = LEAST_DECIMALS) -> float:
    """Return half a unit in the last decimal place of some floats that look rounded, or else 0."""
    if numbers.dtype == object:
        return 0.0
    places = max(
        -int(Decimal(repr(number)).as_tuple().exponent) for number in numbers.ravel().tolist()
    )
    return 10.0**-places / 2 if places >= least else 0.0


class _Flat:
    """The affine subspace of one class: where ``normals @ (x - its mean)`` is 0."""

    def __init__(self, law: Elliptical, free: tuple[int, ...]) -> None:
        self.law, self.free = law, list(free)
        self.others = [axis for axis in range(law.dimension) if axis not in free]
        shape = law.arrays[1]
        slopes = np.linalg.solve(shape[np.ix_(free, free)], shape[np.ix_(free, self.others)]).T
        self.normals = np.zeros((len(self.others), law.dimension))
        self.normals[:, self.others], self.normals[:, self.free] = np.eye(len(slopes)), -slopes

    def slack(self, law: Elliptical) -> Doubles:
        """Return how far rounding may have moved a class across each equation of the flat."""
        pair, sizes = (self.law, law), np.abs(self.normals)
        single = sizes @ (_noise(self.law) + _noise(law)) * SUMMED
        if any(any(own.in_single_precision) for own in pair):
            return single
        # Doubles may have been made from single precision, or have been rounded by hand.
        suspected = sum(sizes.sum(axis=1) * _last_place(own.given[0]) for own in pair)
        if any(own.is_rounded for own in pair):
            suspected = suspected + single
        return np.minimum(suspected, LARGEST_SLACK * np.sqrt(law.arrays[1].diagonal()[self.others]))

    def holds(self, law: Elliptical) -> bool:
        """Whether a class lies on the flat to within rounding."""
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
            typed * sizes.sum(axis=1) ** 2, LARGEST_SLACK * shape.diagonal()[self.others]
        )
        if (gaps <= slack + rounding_variance**0.5).all() and is_thin.all() and typed:
            raise InvalidInput(
                "one class is singular, and another differs from that only by the rounding of "
                f"its {law.WORDS[1]}; drop the dependent coordinates {self.others}, "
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
                f"give more places, drop the dependent coordinates {self.others}, or give exact "
                "fractions if the difference is meant"
            )

    def holds_as_it_is(self, law: Elliptical) -> bool:
        """Whether a class is on the flat already, as nearly as doubles can say."""
        mean, shape = law.arrays
        gap = mean - self.law.arrays[0]
        pooled = shape + self.law.arrays[1] + np.outer(gap, gap)
        return law.independent_axes == tuple(self.free) == free_to_rounding(mean, pooled)

    def projected(self, law: Elliptical, members: Sequence[Elliptical]) -> Elliptical:
        """Return the class that has the same independent coordinates, exactly on the flat."""
        lift = np.zeros((law.dimension, len(self.free)))
        lift[self.free], lift[self.others] = np.eye(len(self.free)), -self.normals[:, self.free]
        exact, origin = as_values(lift), self.law.mean_values
        mean = origin + exact @ (law.mean_values - origin)[self.free]
        shape = exact @ law.values[1][np.ix_(self.free, self.free)] @ exact.T
        moved = law.with_parameters(mean, shape)
        moved._names = law.coordinate_names
        moved.flat_slack = np.max([self.slack(member) for member in members], axis=0)
        return moved
