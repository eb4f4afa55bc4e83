"""A problem in several dimensions: split the classes by support, and solve each group."""

import itertools
import math
from collections.abc import Hashable
from dataclasses import replace
from functools import partial

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Expr, Float
from sympy.logic.boolalg import Boolean

from ..._exact import matrices
from ..._exact.containers import with_stable_constants
from ..._exact.quadratic_forms import completed
from ..._exact.quantities import BASE_BITS
from ..._inputs.options import read_seed
from ..._inputs.tables import PointArray, read_points
from ..._numerics import arb, bits_for, precision, to_float
from ..._numerics.caching import cached_property
from ..._numerics.status import Status, weakest
from ...distributions.multivariate.normal import all_regular
from ...errors import InvalidInput, TooFewDigits, Undecided
from ..caching import at_base_precision
from ..costs import ZERO_ONE
from ..equations import boundary_equation
from ..estimates import Estimate
from ..solution import DEFAULT_DIGITS, InThePlane
from ..spec import ProblemSpec
from .conditions import Conditions
from .estimation import simulation
from .events.event import Event
from .events.probability import probability
from .groups import Group, groups_of
from .kinds import Kind, kind_of
from .methods.method import Method, settled_digits, signed_sum
from .methods.plane.arcs import Arc, TriplePoint
from .methods.plane.conics import Conics, exact_regions
from .methods.plane.polygons import Polygons
from .points.classifier import SpaceClassifier
from .rule import Rule, rule_of
from .sobol import Goal

LEADING_DIGITS = 0.01  # the relative standard error that a rare error gets unasked, if it is quick
MAX_RIVALS = 12  # with more classes, a region is written from its neighbours, if they are known


class SpaceSolution:
    """The ``Solution`` in two dimensions or more. ``groups`` holds the records of how it is found.

    With symbols it must run inside a case split, as ``ParametricSpaceSolution`` runs it.
    """

    line = None

    def __init__(self, spec: ProblemSpec) -> None:
        self.spec = spec

    @property
    def plane(self) -> InThePlane:
        return self

    @cached_property
    def rule(self) -> Rule:
        """The priors and the costs."""
        return rule_of(self.spec)

    @at_base_precision
    def groups(self) -> list[Group]:
        """The classes that can occur, by support. Unless some are singular, there is one group."""
        possible = [i for i, prior in enumerate(self.spec.priors) if prior != 0]
        return groups_of(self.spec.classes, self.rule, possible)

    @at_base_precision
    def _all_groups(self) -> list[Group]:
        """The same with the classes of prior 0, which have rows in the confusion matrix."""
        everyone = list(range(len(self.spec.classes)))
        if sum(len(group.members) for group in self.groups) == len(everyone):
            return self.groups
        return groups_of(self.spec.classes, self.rule, everyone)

    @at_base_precision
    def method(self) -> Method:
        """The method of the largest group."""
        return max(self.groups, key=lambda group: len(group.members)).method

    @property
    def method_name(self) -> str:
        return "simulation" if self.status is Status.ESTIMATED else self.method.name

    @at_base_precision
    def status(self) -> Status:
        return weakest(group.status for group in self.groups)

    @at_base_precision
    def is_quick(self) -> bool:
        return all(group.is_quick for group in self.groups)

    @property
    def has_short_regions(self) -> bool:
        return self.is_quick

    @at_base_precision
    def has_formula(self) -> bool:
        """Whether ``error`` is in named functions, such as Phi."""
        return all(group.formula_method.has_formula for group in self.groups)

    @at_base_precision
    def proved(self) -> bool:
        return all(group.proved for group in self.groups)

    @cached_property
    def _mistakes(self) -> NDArray[np.bool_]:
        """Which decisions name a wrong class, with a row for each true class."""
        count = len(self.spec.labels)
        decisions = np.arange(len(self.spec.decisions))
        return (decisions < count) & (decisions != np.arange(count)[:, None])

    @cached_property
    def _error_weights(self) -> np.ndarray:
        return matrices.zero_unless(self._mistakes, self.rule.priors[:, None])

    def _formula(self, weights: np.ndarray) -> Expr:
        terms = (group.formula_method.formula(weights[group.members]) for group in self.groups)
        return sympy.Add(*terms)

    @at_base_precision
    def error(self) -> Expr:
        return self._formula(self._error_weights)

    @at_base_precision
    def risk(self) -> Expr:
        risk = self._formula(self.rule.risks)
        return risk if self.spec.costs.is_plain else with_stable_constants(risk)  # gains may cancel

    @at_base_precision
    def confusion(self) -> sympy.ImmutableMatrix:
        decisions = range(len(self.spec.decisions))
        rows = {}
        for group in self._all_groups:
            for i, member in enumerate(group.members):
                if self._is_decided_by_others(group):
                    rows[member] = self._masses_of_regions(member)
                else:
                    rows[member] = [group.formula_method.entry(i, j) for j in decisions]
        return sympy.ImmutableMatrix([rows[member] for member in sorted(rows)])

    def _is_decided_by_others(self, group: Group) -> bool:
        """Whether all its priors are 0, so that classes of higher rank decide on its support."""
        if any(prior != 0 for prior in group.rule.priors):
            return False
        rank = self.spec.classes[group.members[0]].rank
        return any(self.spec.classes[other.members[0]].rank > rank for other in self.groups)

    def _masses_of_regions(self, truth: int) -> list[Expr]:
        """Return a row of the confusion matrix. Where no class can occur, all decisions tie."""
        _, *later = self._conditions.regions
        law, variables = self.spec.classes[truth], tuple(self.spec.variables)
        regions = [~sympy.Or(*later), *later]
        return [probability(Event(region, variables), law) for region in regions]

    def error_value(self, digits: int | None) -> Float:
        if digits is None:
            digits = settled_digits(self._quick_error, DEFAULT_DIGITS)
            if not digits:
                raise TooFewDigits("no digit of the error settles quickly; use error_estimate")
            return to_float(self._quick_error, bits_for(digits))
        bits, weights = bits_for(digits), self._error_weights
        parts = [(group.methods.enclose, weights[group.members]) for group in self.groups]
        with precision(BASE_BITS):
            return to_float(signed_sum(parts, bits), bits)

    @at_base_precision
    def _quick_error(self) -> arb:
        weights = self._error_weights
        parts = [(group.method.enclose_quickly, weights[group.members]) for group in self.groups]
        return signed_sum(parts, bits_for(DEFAULT_DIGITS))

    def error_estimate(self, tolerance: float, seed: int, relative: float | None) -> Estimate:
        goal = Goal(tolerance / math.sqrt(len(self.groups)), relative, wish=LEADING_DIGITS)
        confusion_stream, *streams = read_seed(seed).spawn(1 + len(self.groups))
        with precision(BASE_BITS):
            found = [
                simulation.estimate_error(group, self._mistakes[group.members], goal, stream)
                for group, stream in zip(self.groups, streams)
            ]
        values, errors = zip(*found)
        confusion = partial(_estimate_confusion, self.spec, int(confusion_stream.integers(2**63)))
        return Estimate(math.fsum(values), math.hypot(*errors), confusion)

    @cached_property
    def _plane(self) -> Polygons | Conics | None:
        """The exact regions of normal classes in the plane, if that is what the classes are."""
        return None if self.spec.free_symbols else exact_regions(self.spec.classes, self.rule)

    def _neighbours(self, i: int) -> list[int] | None:
        count = len(self.spec.classes)
        if count <= MAX_RIVALS or len(self.groups[0].members) < count:
            return None
        if not isinstance(self._plane, Polygons) or len(self._plane.contenders) == 1:
            return None
        return [side.beyond for side in self._plane.diagram.region(i)]

    @cached_property
    def _conditions(self) -> Conditions:
        return Conditions(self.spec.classes, self.rule, self.spec.variables, self._neighbours)

    @at_base_precision
    def regions(self) -> dict[Hashable, Boolean]:
        return dict(zip(self.spec.decisions, self._conditions.regions))

    @at_base_precision
    def g_max(self) -> Expr:
        if self.spec.costs.is_plain:
            return self._conditions.maximum()
        return SpaceSolution(self.spec.with_costs(ZERO_ONE)).g_max

    @at_base_precision
    def arcs(self) -> tuple[Arc, ...]:
        """The pieces of conic that separate two regions of the plane."""
        if self._plane is None:
            raise InvalidInput(
                "arcs are for up to 100 normal classes in the plane, none singular, with no reject "
                "and one cost for all the mistakes on a class; use regions or boundary_equation"
            )
        return tuple(map(self._labelled, self._plane.arcs()))

    def _labelled(self, arc: Arc) -> Arc:
        """Return an arc with the user's labels in place of indices, and with its equation."""
        label: dict[Hashable, Hashable] = dict(enumerate(self.spec.labels))
        first, second = (label[i] for i in arc.labels)
        ends = (
            end and replace(end, labels=tuple(label[i] for i in end.labels)) for end in arc.ends
        )
        equation = boundary_equation(self.spec, first, second)
        return replace(arc, labels=(first, second), ends=tuple(ends), equation=equation)

    @cached_property
    def triple_points(self) -> tuple[TriplePoint, ...]:
        """The points where arcs meet."""
        return tuple(dict.fromkeys(end for arc in self.arcs for end in arc.ends if end))

    @at_base_precision
    def touching_pairs(self) -> list[tuple[Hashable, Hashable]]:
        """The pairs of labels whose regions may touch. In the plane, just those that do."""
        spec = self.spec
        possible = [label for label, prior in zip(spec.labels, spec.priors) if prior != 0]
        pairs = list(itertools.combinations(possible, 2))
        if len(spec.labels) == 2 or self._plane is None:
            return pairs
        touching = {arc.labels for arc in self.arcs}
        return [pair for pair in pairs if pair in touching]

    @property
    def has_quadric_boundaries(self) -> bool:
        """Whether each boundary is the quadric between two normal classes."""
        return all_regular(self.spec.classes) and self.rule.gains is not None

    def boundary_kind(self, first: Hashable, second: Hashable) -> Kind | None:
        """Return the kind of the quadric between two classes; None if the boundary is none."""
        classes, gains = self.spec.classes, self.rule.gains
        if gains is None or not all_regular(classes):
            return None
        i, j = self.spec.index_of(first), self.spec.index_of(second)
        if gains[i] == 0 or gains[j] == 0:  # such a class is never decided
            return None
        with precision(BASE_BITS):
            return kind_of(completed(classes[i].log_ratio(classes[j], gains[i] / gains[j])))

    @at_base_precision
    def classifier(self) -> SpaceClassifier:
        """Decides arrays of points."""
        return SpaceClassifier(self.spec, self.rule)

    def decide(self, points: PointArray) -> NDArray[np.intp]:
        return self.classifier.decide(points)

    def posteriors(self, points: PointArray) -> NDArray[np.float64]:
        return self.classifier.posteriors(points)


def _estimate_confusion(spec: ProblemSpec, seed: int) -> NDArray[np.float64]:
    solution = SpaceSolution(spec)
    groups = solution._all_groups
    confusion = np.zeros((len(spec.labels), len(spec.decisions)))
    with precision(BASE_BITS):
        for group, stream in zip(groups, read_seed(seed).spawn(len(groups))):
            if not solution._is_decided_by_others(group):
                confusion[group.members] = simulation.estimate_confusion(group, stream)
                continue
            for member in group.members:
                confusion[member] = _row_from_regions(solution, member, stream)
    return confusion


def _row_from_regions(
    solution: SpaceSolution, truth: int, rng: np.random.Generator
) -> NDArray[np.float64]:
    """Sampling comes second, as rounding decides the points of a class that lies on a boundary."""
    spec = solution.spec
    try:
        return np.array([float(mass) for mass in solution._masses_of_regions(truth)])
    except Undecided:
        points = spec.classes[truth].sample(simulation.CONFUSION_POINTS, seed=rng)
        decisions = solution.decide(read_points(points, spec.variables))
        return np.bincount(decisions, minlength=len(spec.decisions)) / len(points)
