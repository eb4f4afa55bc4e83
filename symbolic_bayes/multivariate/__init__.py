"""Classes in several dimensions: quadric boundaries, and errors to any precision.

Start at ``solution``, the engine behind ``Problem``. It takes the ``rule`` of least risk from the setting,
and splits the classes into ``groups`` by support. Each group picks a ``route`` to its probabilities:

    pairs/      two normal classes, in any dimension
    line        normal classes that one statistic tells apart, which ``reduction`` finds
    plane/      three or more normal classes, in or reduced to the plane
    sections/   any other continuous classes in the plane
    lattice     classes with only discrete coordinates

``simulation`` estimates any error, ``conditions`` writes the regions, ``quadrics`` names their boundaries,
and ``classifier`` decides on arrays. ``classes`` reads a user's class into one of ``laws/``. Beneath them
are exact ``matrices``, the ``arithmetic`` of floats and balls, ``quadrature``, and ``computed`` numbers.
"""

from .laws.joint import Independent
from .laws.normal import MultivariateNormal
from .pairs.chi_squared import GeneralizedChiSquared
from .plane.owen import OwenT
from .quadrics import Kind, Quadric, quadric

__all__ = [
    "GeneralizedChiSquared",
    "Independent",
    "Kind",
    "MultivariateNormal",
    "OwenT",
    "Quadric",
    "quadric",
]
