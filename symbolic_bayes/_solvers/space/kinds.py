"""The kinds of quadric, told apart by the signs of their completed squares."""

from enum import StrEnum

from ..._exact.quadratic_forms import CompletedSquares, QuadraticForm, completed
from ..._exact.quantities import sign


class Kind(StrEnum):
    """What a quadric is as a set of real points. Each member equals its own text.

    A circle is an ellipse, and a double line is a line.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.quadric("x^2 + y^2 = 1").kind == "ellipse"
    True
    """

    EMPTY = "empty"
    EVERYTHING = "everything"
    POINT = "point"
    LINE = "line"
    PLANE = "plane"
    HYPERPLANE = "hyperplane"
    FLAT = "flat"
    TWO_POINTS = "two points"
    PARALLEL_LINES = "parallel lines"
    PARALLEL_PLANES = "parallel planes"
    PARALLEL_HYPERPLANES = "parallel hyperplanes"
    INTERSECTING_LINES = "intersecting lines"
    INTERSECTING_PLANES = "intersecting planes"
    INTERSECTING_HYPERPLANES = "intersecting hyperplanes"
    ELLIPSE = "ellipse"
    HYPERBOLA = "hyperbola"
    PARABOLA = "parabola"
    ELLIPSOID = "ellipsoid"
    HYPERBOLOID = "hyperboloid"  # with two or more squares of each sign
    HYPERBOLOID_OF_ONE_SHEET = "hyperboloid of one sheet"
    HYPERBOLOID_OF_TWO_SHEETS = "hyperboloid of two sheets"
    ELLIPTIC_PARABOLOID = "elliptic paraboloid"
    HYPERBOLIC_PARABOLOID = "hyperbolic paraboloid"
    CONE = "cone"
    ELLIPTIC_CYLINDER = "elliptic cylinder"
    HYPERBOLIC_CYLINDER = "hyperbolic cylinder"
    PARABOLIC_CYLINDER = "parabolic cylinder"
    CONICAL_CYLINDER = "conical cylinder"

    def __repr__(self) -> str:
        return repr(self.value)


def kind_of(squares: CompletedSquares) -> Kind:
    """Return the kind of the set on which a quadratic form is 0."""
    positive, negative, absent = map(squares.signs.count, (1, -1, 0))
    if squares.centre is None:
        return _without_centre(positive, negative, absent)
    level = sign(squares.remainder)
    if level == 0:
        return _through_centre(positive, negative, absent)
    if level > 0:
        return _around_centre(negative, positive, absent)
    return _around_centre(positive, negative, absent)


def never_has_sign(form: QuadraticForm, side: int) -> bool:
    """Whether a form is nowhere positive, for a ``side`` of 1, or nowhere negative, for -1."""
    signs, centre, extreme = completed(form)
    return side not in signs and centre is not None and sign(extreme) != side


def _hyperplane(dimension: int) -> Kind:
    return {1: Kind.POINT, 2: Kind.LINE, 3: Kind.PLANE}.get(dimension, Kind.HYPERPLANE)


def _without_centre(positive: int, negative: int, absent: int) -> Kind:
    """Return the kind of: squares = a linear term."""
    dimension = positive + negative + absent
    if absent == dimension:
        return _hyperplane(dimension)
    if dimension == 2:
        return Kind.PARABOLA
    if absent > 1:
        return Kind.PARABOLIC_CYLINDER
    return Kind.HYPERBOLIC_PARABOLOID if positive and negative else Kind.ELLIPTIC_PARABOLOID


def _through_centre(positive: int, negative: int, absent: int) -> Kind:
    """Return the kind of: squares = 0."""
    rank = positive + negative
    if rank == 0:
        return Kind.EVERYTHING
    if rank == 1:
        return _hyperplane(rank + absent)
    if not (positive and negative):
        return {0: Kind.POINT, 1: Kind.LINE, 2: Kind.PLANE}.get(absent, Kind.FLAT)
    if rank == 2:
        by_dimension = {2: Kind.INTERSECTING_LINES, 3: Kind.INTERSECTING_PLANES}
        return by_dimension.get(rank + absent, Kind.INTERSECTING_HYPERPLANES)
    return Kind.CONICAL_CYLINDER if absent else Kind.CONE


def _around_centre(positive: int, negative: int, absent: int) -> Kind:
    """Return the kind of: squares = 1."""
    rank = positive + negative
    if not positive:
        return Kind.EMPTY
    if rank == 1:
        by_dimension = {1: Kind.TWO_POINTS, 2: Kind.PARALLEL_LINES, 3: Kind.PARALLEL_PLANES}
        return by_dimension.get(rank + absent, Kind.PARALLEL_HYPERPLANES)
    if absent:
        return Kind.HYPERBOLIC_CYLINDER if negative else Kind.ELLIPTIC_CYLINDER
    if rank == 2:
        return Kind.HYPERBOLA if negative else Kind.ELLIPSE
    if not negative:
        return Kind.ELLIPSOID
    if positive == 1:
        return Kind.HYPERBOLOID_OF_TWO_SHEETS
    return Kind.HYPERBOLOID_OF_ONE_SHEET if negative == 1 else Kind.HYPERBOLOID
