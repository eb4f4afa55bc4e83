"""A problem in several dimensions: split the classes by support, and pick a method for each group."""

import itertools
import math
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Float

from ..._exact import matrices
from ..._exact.quadratic_forms import completed
from ..._exact.quantities import BASE_BITS, no_closed_form
from ..._numerics import arb, bits_for, precision, to_float
from ..._numerics.caching import cached_property
from ..._numerics.status import Status, weakest
from ...distributions.multivariate.normal import MultivariateNormal, all_regular
from ...errors import InvalidInput, TooFewDigits
from ..costs import ZERO_ONE
from ..estimates import Estimate
from ..line.solution import at_base_precision
from ..pointwise import boundary_equation
from ..solution import DEFAULT_DIGITS
from ..spec import ProblemSpec
from . import reduction, simulation
from .classifier import Classifier
from .conditions import Conditions
from .discriminants import log_ratio
from .groups import Group
from .kinds import Kind, kind_of
from .methods.method import Method, settled_digits, signed_ball
from .methods.plane.arcs import Arc, TriplePoint
from .methods.plane.conics import Conics
from .methods.plane.polygons import Polygons
from .rule import Rule, rule_of

ALL_RIVALS = (
    12  # with more classes, a region is written from its neighbours alone, if they are known
)


class SpaceSolution:
    """Answers each question about a spec, and keeps in ``groups`` the records of how."""

    def __init__(self, spec: ProblemSpec) -> None:
        self.spec = spec

    @cached_property
    def rule(self) -> Rule:
        return rule_of(self.spec)

    def _groups(self, members: list[int]) -> list[Group]:
        classes, groups = [self.spec.classes[i] for i in members], []
        for places in reduction.by_support(classes):
            laws = [classes[i] for i in places]
            if laws[0].is_singular:  # classes that are all one point are alike
                laws = [law.reduced if law.free else MultivariateNormal([0], [[1]]) for law in laws]
            chosen = [members[i] for i in places]
            groups.append(Group(chosen, laws, self.rule.among(chosen)))
        return groups

    @at_base_precision
    def groups(self) -> list[Group]:
        """The classes that can occur, by support. Unless some are singular, there is one group."""
        return self._groups([i for i, prior in enumerate(self.spec.priors) if prior != 0])

    @at_base_precision
    def method(self) -> Method:
        """The method of the largest group."""
        return max(self.groups, key=lambda group: len(group.members)).method

    @property
    def method_name(self) -> str:
        """The short name of the method that gives the error."""
        return "simulation" if self.status is Status.ESTIMATED else self.method.name

    @at_base_precision
    def status(self) -> Status:
        """How the error is known."""
        return weakest(group.status for group in self.groups)

    @at_base_precision
    def is_quick(self) -> bool:
        """Whether ten digits of the error usually take a few seconds at most."""
        return all(group.is_quick for group in self.groups)

    @at_base_precision
    def has_formula(self) -> bool:
        """Whether ``error`` is in named functions, such as Phi."""
        return all(group.formula_method.has_formula for group in self.groups)

    @at_base_precision
    def proved(self) -> bool:
        return all(group.proved for group in self.groups)

    @cached_property
    def _mistakes(self) -> np.ndarray:
        """Which decisions name a wrong class."""
        count = len(self.spec.labels)
        decisions = np.arange(len(self.spec.decisions))
        return (decisions < count) & (decisions != np.arange(count)[:, None])

    @cached_property
    def _error_weights(self) -> np.ndarray:
        return matrices.zero_unless(self._mistakes, self.rule.priors[:, None])

    def _formula(self, weights: np.ndarray) -> Expr:
        return sympy.Add(
            *(group.formula_method.formula(weights[group.members]) for group in self.groups)
        )

    @at_base_precision
    def error(self) -> Expr:
        return self._formula(self._error_weights)

    @at_base_precision
    def risk(self) -> Expr:
        return self._formula(self.rule.risks)

    @at_base_precision
    def confusion(self) -> sympy.ImmutableMatrix:
        count, rows = len(self.spec.labels), {}
        everyone = sum(len(group.members) for group in self.groups) == count
        for group in self.groups if everyone else self._groups(list(range(count))):
            for place, i in enumerate(group.members):
                rows[i] = [
                    group.formula_method.entry(place, j) for j in range(len(self.spec.decisions))
                ]
        return sympy.ImmutableMatrix([rows[i] for i in range(count)])

    def _needs_numbers(self) -> None:
        if self.spec.free_symbols:
            raise no_closed_form(self.spec.free_symbols, "this needs numbers")

    def error_value(self, digits: int | None) -> Float:
        self._needs_numbers()
        if digits is None:
            return self._settled_error()
        bits = bits_for(digits)
        with precision(BASE_BITS):
            parts = [
                (group.methods.enclose, self._error_weights[group.members]) for group in self.groups
            ]
            return to_float(signed_ball(parts, bits), bits)

    @at_base_precision
    def _quick_error(self) -> arb:
        bits = bits_for(DEFAULT_DIGITS)
        parts = [
            (group.method.enclose_quickly, self._error_weights[group.members])
            for group in self.groups
        ]
        return signed_ball(parts, bits)

    def _settled_error(self) -> Float:
        digits = settled_digits(self._quick_error, DEFAULT_DIGITS)
        if not digits:
            raise TooFewDigits("no digit of the error settles quickly; use error_estimate")
        return to_float(self._quick_error, bits_for(digits))

    def error_estimate(
        self, tolerance: float, seed: int, relative: float | None = None
    ) -> Estimate:
        self._needs_numbers()
        goal = simulation.Goal(float(tolerance) / math.sqrt(len(self.groups)), relative)
        streams = simulation.streams(seed, len(self.groups))
        found = [
            simulation.estimate(group.classes, group.rule, self._mistakes[group.members], goal, rng)
            for group, rng in zip(self.groups, streams)
        ]
        return Estimate(
            math.fsum(value for value, _ in found), math.hypot(*(error for _, error in found))
        )

    def _neighbours(self, i: int) -> list[int] | None:
        classes = self.spec.classes
        everyone = len(self.groups[0].members) == len(classes)
        if len(classes) <= ALL_RIVALS or self.spec.free_symbols or not everyone:
            return None
        plane: Any = self._plane
        known = isinstance(plane, Polygons) and len(plane.contenders) > 1
        return [side.beyond for side in plane.region(i)] if known else None

    @cached_property
    def _plane(self) -> Polygons | Conics | None:
        classes, rule = self.spec.classes, self.rule
        return Polygons.attempt(classes, rule) or Conics.attempt(classes, rule)

    @at_base_precision
    def regions(self) -> dict[Hashable, Any]:
        return dict(zip(self.spec.decisions, self._conditions.regions))

    @cached_property
    def _conditions(self) -> Conditions:
        return Conditions(self.spec.classes, self.rule, self.spec.variables, self._neighbours)

    @at_base_precision
    def g_max(self) -> Expr:
        if self.spec.costs.is_plain:
            return self._conditions.maximum()
        return SpaceSolution(self.spec.with_costs(ZERO_ONE)).g_max

    @at_base_precision
    def arcs(self) -> tuple[Arc, ...]:
        """The pieces of conic that separate two regions of the plane."""
        self._needs_numbers()
        if self._plane is None:
            raise InvalidInput(
                "arcs are for normal classes in the plane, none singular, with no reject and one cost "
                "for all the mistakes on a class; use regions or boundary_equation here"
            )
        labels: Any = self.spec.labels
        found = []
        for arc in self._plane.arcs():
            pair = labels[arc.labels[0]], labels[arc.labels[1]]
            ends = (
                end and replace(end, labels=tuple(labels[i] for i in end.labels))
                for end in arc.ends
            )
            equation = boundary_equation(self.spec, *pair)
            found.append(replace(arc, labels=pair, ends=tuple(ends), equation=equation))
        return tuple(found)

    @cached_property
    def triple_points(self) -> tuple[TriplePoint, ...]:
        """The points where arcs meet."""
        return tuple(dict.fromkeys(end for arc in self.arcs for end in arc.ends if end))

    @at_base_precision
    def touching_pairs(self) -> list[tuple[Hashable, Hashable]]:
        """The pairs of labels whose regions may share a boundary. In the plane, just those that do."""
        spec = self.spec
        possible = [label for label, prior in zip(spec.labels, spec.priors) if prior != 0]
        pairs = list(itertools.combinations(possible, 2))
        if len(spec.labels) == 2 or spec.free_symbols or self._plane is None:
            return pairs
        touching = {arc.labels for arc in self.arcs}
        return [pair for pair in pairs if pair in touching]

    @property
    def has_quadric_boundaries(self) -> bool:
        """Whether each boundary is the quadric between two normal classes."""
        return all_regular(self.spec.classes) and self.rule.gains is not None

    def boundary_kind(self, first: Hashable, second: Hashable) -> Kind | None:
        """Return the kind of the quadric between two classes; None if the boundary is no quadric."""
        classes, gains = self.spec.classes, self.rule.gains
        if gains is None or not all_regular(classes):
            return None
        i, j = self.spec.place(first), self.spec.place(second)
        with precision(BASE_BITS):
            return kind_of(completed(log_ratio(classes[i], classes[j], gains[i] / gains[j])))

    # OLD: these three go when _documents no longer calls them.
    has_digits = property(lambda self: self.is_quick)

    @property
    def has_short_formula(self) -> bool:
        return len(self.spec.variables) <= 12 and len(self.spec.labels) <= 64 and self.has_formula

    @property
    def outline(self) -> list[tuple[Hashable, Hashable, str, sympy.Eq]]:
        spec = self.spec
        if max(len(spec.labels), len(spec.variables)) > 8 or not self.has_quadric_boundaries:
            return []
        return [
            (*pair, str(self.boundary_kind(*pair) or ""), boundary_equation(spec, *pair))
            for pair in self.touching_pairs
        ]

    @cached_property
    def classifier(self) -> Classifier:
        self._needs_numbers()
        return Classifier(self.spec)

    def decide(self, points: np.ndarray) -> np.ndarray:
        return self.classifier.decide(points)

    def posteriors(self, points: np.ndarray) -> np.ndarray:
        return self.classifier.posteriors(points)


def solve(spec: ProblemSpec) -> SpaceSolution:
    """Return the engine for a spec in two dimensions or more."""
    from .parametric import ParametricSpaceSolution

    return ParametricSpaceSolution(spec) if spec.free_symbols else SpaceSolution(spec)
