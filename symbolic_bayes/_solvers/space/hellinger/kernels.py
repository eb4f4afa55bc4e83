"""The kernels by which the transform of several classes is multiplied, before it is inverted.

With m exponents that move, the integral of H(s) times a kernel, over (2 pi)**(m - 1), is

- for 1/(s_1 ... s_m) with each c_i > 0, the integral of the least of the g_i;
- for the same with c_1 > 1 and the other c_i < 0, that of the excess of g_1 over all the others;
- for a kernel with no s_j, the mass of the set where g_l is above g_j for each c_l > 0, and below
  it for each c_l < 0. The mass is that of a further class, whose exponent is fixed at 1.

The mass may also be that of g_i, one of the m, if s_i - 1 stands for s_i. So the first two kernels,
times s_j s_i/(s_i - 1), give masses for every i and j from the same values of H.
"""

import math
from typing import NamedTuple

import numpy as np

from ...._numerics import arb
from ...._numerics.doubles import Complexes, Doubles


class Poles(NamedTuple):
    """One over the product of signs[i] * s_i, leaving out those of sign 0.

    The first ``fixed`` exponents, one or none, stay at 1. If ``winners`` is not 0, this stands for
    the kernels of the masses of each g_i, for each j below ``winners``, in the order of ``place``.
    """

    signs: tuple[int, ...]
    fixed: int = 0
    winners: int = 0

    @classmethod
    def of_minimum(cls, count: int) -> "Poles":
        """Return the kernel for the integral of the least of so many weighted densities."""
        return cls((1,) * count)

    @classmethod
    def of_excess(cls, rivals: int) -> "Poles":
        """Return the kernel for the integral of max(0, g_0 - the largest of so many rivals)."""
        return cls((1, *[-1] * rivals))

    @classmethod
    def of_region(cls, above: int, below: int) -> "Poles":
        """Return the kernel for a mass of class 0, where class 1 is beaten by some and beats some.

        The classes that beat it come next, and then those that it beats.
        """
        return cls((0, 0, *[1] * above, *[-1] * below), fixed=1)

    @classmethod
    def of_lowest_two(cls, count: int) -> "Poles":
        """Return the kernels for the mass of g_i where it is least, and g_j is next if j != i."""
        return cls.of_minimum(count)._replace(winners=count)

    @classmethod
    def of_highest(cls, rivals: int) -> "Poles":
        """Return the kernels for the mass of g_i where g_0 is the largest."""
        return cls.of_excess(rivals)._replace(winners=1)

    @property
    def size(self) -> int:
        """How many kernels there are."""
        return len(self.signs) * self.winners or 1

    def place(self, i: int, j: int) -> int:
        """Return the index of the kernel of a mass."""
        return i * self.winners + j

    def divisor(self, centre: Doubles, place: int) -> arb:
        """Return one over the modulus of a kernel at real exponents."""
        factors = centre.copy()
        if self.winners:
            i, j = divmod(place, self.winners)
            factors[i] = _less_one(centre)[i]
            factors[j] = 1
        return math.prod(map(arb, np.abs(factors[np.flatnonzero(self.signs)])), start=arb(1))

    def ratios(self, centre: Doubles, directions: Doubles, u: Complexes) -> Complexes:
        """Return each kernel at centre + u * direction, over its value at the centre.

        ``directions`` and ``u`` have a column for each line.
        """
        poles = np.flatnonzero(self.signs)
        growths = 1 + (directions[poles] / centre[poles, None])[:, None] * u
        plain = np.reciprocal(growths.prod(axis=0))
        if not self.winners:
            return plain[None]
        moved = growths / (1 + (directions / _less_one(centre)[:, None])[:, None] * u)
        of_winners = plain * growths[: self.winners]
        found = moved[:, None] * of_winners
        found[np.diag_indices(self.winners)] = of_winners
        return found.reshape(self.size, *u.shape)


def _less_one(exponents: Doubles) -> Doubles:
    """Return each exponent less 1, from the others, so that one near 1 keeps its digits."""
    return (np.eye(len(exponents)) - 1) @ exponents
