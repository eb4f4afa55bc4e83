"""The ordered list of methods, and the choice among them."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...._exact.quantities import no_closed_form
from ...._numerics import arb
from ....distributions.distribution import Distribution
from ....errors import NoClosedForm, TooFewDigits, Undecided
from ..rule import Rule
from .constant import ConstantDecision
from .discrete_sum import DiscreteSum
from .independent_coordinates import IndependentCoordinates
from .iterated.integral import IteratedIntegral
from .line import AlongLine, Radial
from .method import Method
from .pairs.pair import NormalPair
from .pairs.student import StudentPair
from .plane.conics import Conics
from .plane.polygons import Polygons
from .plane.regular_polygon import RegularPolygon
from .product import ProductOfProblems
from .projection import Projection
from .several_normals import SeveralNormals
from .shared_coordinates import ReducedObservations, SharedCoordinates
from .signals.coherent import CoherentSignals
from .signals.forced_choice import ForcedChoice
from .sorted_ratios import SortedRatios
from .sufficient_statistic import SufficientStatistic
from .symbolic_sum import SymbolicSum

# The first that applies gives the formula, so the shortest and quickest come first. If it has too
# few digits, the later ones are tried.
METHODS: tuple[type[Method], ...] = (
    ConstantDecision,
    # Normal and Student classes that come down to a quadratic form, or to fewer dimensions.
    NormalPair,
    Projection,
    AlongLine,
    Radial,
    StudentPair,
    # Patterns that leave a problem on the line, one integral, or smaller problems.
    SufficientStatistic,
    CoherentSignals,
    ReducedObservations,
    SharedCoordinates,
    ProductOfProblems,
    # Exact regions of normal classes in the plane.
    RegularPolygon,
    Polygons,
    Conics,
    # One integral for signals of any family; then normal classes with no pattern, in doubles.
    ForcedChoice,
    SeveralNormals,
    # Sums over discrete outcomes.
    SortedRatios,
    DiscreteSum,
    SymbolicSum,
    # Any family: any classes in the plane, and two products in any dimension.
    IteratedIntegral,
    IndependentCoordinates,
)


class Methods:
    """The methods that apply to some classes, in the order of ``METHODS``. Each is tried once."""

    def __init__(self, classes: Sequence[Distribution], rule: Rule) -> None:
        self.classes, self.rule = classes, rule
        self._attempts: dict[type[Method], Method | None] = {}

    def __iter__(self) -> Iterator[Method]:
        for kind in METHODS:
            if kind not in self._attempts:
                self._attempts[kind] = kind.attempt(self.classes, self.rule)
            if (method := self._attempts[kind]) is not None:
                yield method

    @property
    def quickest(self) -> Method:
        """The first method that applies."""
        method = next(iter(self), None)
        if method is None:
            raise self._refusal()
        return method

    def _refusal(self) -> NoClosedForm | Undecided:
        if symbols := set().union(*(law.free_symbols for law in self.classes)):
            return no_closed_form(symbols, "this error has no formula")
        return Undecided(
            f"no method gives digits for these {len(self.classes)} classes; "
            "use error_estimate, which gives a standard error"
        )

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        """Enclose a weighted sum of probabilities by the first method that reaches so many bits."""
        shortfalls = []
        for method in self:
            try:
                return method.enclose(weights, bits)
            except TooFewDigits as shortfall:
                shortfalls.append(shortfall)
        if not shortfalls:
            raise self._refusal()
        raise max(shortfalls, key=lambda shortfall: shortfall.digits)
