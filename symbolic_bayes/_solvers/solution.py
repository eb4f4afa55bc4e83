"""What every solver gives: the interface that ``Problem`` and all its displays rest on."""

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Protocol

import sympy
from sympy import Expr, Float

from .._numerics.status import Status
from .estimates import Estimate
from .spec import ProblemSpec

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from .._inputs.tables import PointArray
    from .line.solution import Case
    from .space.methods.plane.arcs import Arc, TriplePoint

DEFAULT_DIGITS = 15  # what a double holds


class Solution(Protocol):
    """The Bayes rule for one spec. Nothing is worked out until it is asked for."""

    @property
    def spec(self) -> ProblemSpec:
        """The problem that is solved."""

    @property
    def error(self) -> Expr:
        """The probability of naming a wrong class."""

    @property
    def risk(self) -> Expr:
        """The expected loss."""

    @property
    def confusion(self) -> sympy.ImmutableMatrix:
        """P(decision | class), with a row for each class."""

    @property
    def regions(self) -> Mapping[Hashable, sympy.Basic]:
        """Where each decision is taken: a set on the line, and a condition in space."""

    @property
    def g_max(self) -> Expr:
        """The largest weighted density."""

    @property
    def proved(self) -> bool:
        """Whether the list of boundaries is proved complete."""

    @property
    def status(self) -> Status:
        """How the error is known; ``ESTIMATED`` if no method gives its digits."""

    @property
    def method_name(self) -> str:
        """The short name of the method that gives the error."""

    @property
    def is_quick(self) -> bool:
        """Whether ``error_value(None)`` is likely to answer in the time that a display can take."""

    @property
    def has_short_regions(self) -> bool:
        """Whether ``regions`` is complete and quick to write, so that it can stand for the rule."""

    @property
    def line(self) -> "OnTheLine | None":
        """The same solution with its boundary points; None if a point has several variables."""

    @property
    def plane(self) -> "InThePlane | None":
        """The same solution with its boundary curves; None if a point is one variable."""

    def error_value(self, digits: int | None) -> Float:
        """Return the error to so many digits, or raise ``Undecided``.

        None asks for as many of ``DEFAULT_DIGITS`` as settle in a few seconds of work.
        """

    def error_estimate(self, tolerance: float, seed: int, relative: float | None) -> Estimate:
        """Return the error with a standard error of at most ``tolerance``.

        If ``relative`` is given, the standard error is also at most that share of the value.
        """

    def decide(self, points: "PointArray") -> "NDArray[np.intp]":
        """Return the index in ``spec.decisions`` for each point."""

    def posteriors(self, points: "PointArray") -> "NDArray[np.float64]":
        """Return the n by k posterior probabilities."""


class OnTheLine(Solution, Protocol):
    """What a solution on the line gives besides."""

    @property
    def boundaries(self) -> sympy.Basic:
        """The ascending points where the decision changes."""

    @property
    def winners(self) -> tuple[Hashable, ...]:
        """The decision on each cell between the boundaries."""

    @property
    def cases(self) -> tuple["Case", ...]:
        """The answer in each case of the symbols."""

    def error_by_quadrature(self, digits: int) -> Float:
        """Return the error by integrating the losing densities."""


class InThePlane(Solution, Protocol):
    """What a solution in space gives besides. It refuses unless its classes lie in the plane."""

    @property
    def arcs(self) -> tuple["Arc", ...]:
        """The pieces of conic that separate two regions."""

    @property
    def triple_points(self) -> tuple["TriplePoint", ...]:
        """The points where arcs meet."""
