"""The decision on each cell of the line, and the masses that follow from it."""

from collections.abc import Mapping
from itertools import starmap

from ..._exact.quantities import (
    INFINITY,
    ONE,
    ZERO,
    Value,
    from_expr,
    guarded,
    sign,
    size_bound,
    total,
)
from ..._numerics import NAN, arb
from ..._numerics.caching import cached_property
from ..._roots.heights import box_bound
from ..._roots.solver import DEPTH
from ..._roots.tables import Span
from ..._roots.terms import Term
from ...distributions.evaluation.tails import mass_of
from ...distributions.univariate import Univariate
from ..spec import ProblemSpec
from .envelope import Envelope, Segment, curve
from .rejection import RejectEnvelope, has_reject_band
from .succession import SuccessionEnvelope

FEW_DECISIONS = 3  # a derivation tells every comparison among so many


def line_classes(spec: ProblemSpec) -> list[Univariate]:
    """Return the classes of a spec that is known to be on the line."""
    return [law for law in spec.classes if isinstance(law, Univariate)]


class Partition:
    """The rule of least risk for a spec. Build and use it at the base precision.

    ``edges`` run from -oo to oo. ``spec.decisions[decision_indices[k]]`` is the decision
    between ``edges[k]`` and ``edges[k + 1]``, or None off every support. ``cells_of`` lists the
    cells of each decision, and ``span`` is those from the first support to the last. The
    ``unsearched`` intervals have next to no mass, and may hold boundaries that are not listed.
    """

    def __init__(self, spec: ProblemSpec, depth: int = DEPTH) -> None:
        self.spec, self.depth = spec, depth
        self.classes = line_classes(spec)
        self.discrete = self.classes[0].discrete
        self.weighted: list[list[Term]] = []
        for law, prior in zip(self.classes, spec.priors):
            self.weighted.append(law.weighted(prior) if sign(prior) else [])
        decision_count = len(spec.decisions)
        # With symbols, the tests that spare a comparison would themselves split cases.
        self._prunes = decision_count > FEW_DECISIONS and not spec.free_symbols
        kind = RejectEnvelope if has_reject_band(spec) else self._envelope_of(decision_count)
        self.envelope = kind(self._scores(), self.discrete, depth, self._prunes)
        self._probabilities: dict[tuple[int, int], Value] = {}
        self.unsearched = self.envelope.unsearched
        self.edges: list[Value] = [-INFINITY]
        self.decision_indices: list[int | None] = []
        self.cells_of: list[list[int]] = [[] for _ in range(decision_count)]
        for cell in self.envelope.cells:
            decision, end = cell.decision, cell.end
            if self.decision_indices and self.decision_indices[-1] == decision:
                self.edges[-1] = end
                continue
            if decision is not None:
                self.cells_of[decision].append(len(self.decision_indices))
            self.decision_indices.append(decision)
            self.edges.append(end)
        first, last = self.decision_indices[0], self.decision_indices[-1]
        self.span = slice(int(first is None), len(self.decision_indices) - (last is None))

    def _envelope_of(self, count: int) -> type[Envelope]:
        """Return the way to find the top of so many curves."""
        return SuccessionEnvelope if count > 2 and self.spec.free_symbols else Envelope

    def _scores(self) -> list[list[Segment]]:
        """Return for each decision a curve that is highest where it has the least risk."""
        costs, count = self.spec.costs, len(self.weighted)
        order = list(range(count))
        if self._prunes and costs.loss is None:
            # Neighbours hide each other early, which keeps the partial envelopes short.
            order.sort(key=lambda index: self.classes[index].typical_value())
        if costs.is_plain:
            return [curve(index, self.weighted[index]) for index in order]
        scores = costs.scores(count)
        order += range(count, len(scores))
        return [curve(decision, self._combined(scores[decision])) for decision in order]

    def _combined(self, weights: Mapping[int, Value]) -> list[Term]:
        """Return the terms of a linear combination of the weighted densities."""
        terms = []
        for index, weight in weights.items():
            own = self.weighted[index]
            terms += own if weight is ONE else [Term(weight * w, kernel) for w, kernel in own]
        return terms

    @cached_property
    def top(self) -> list[Segment]:
        """The cells of g_max, which are those of the decisions unless costs move them."""
        if self.spec.costs.is_plain:
            return self.envelope.cells
        curves = [curve(index, terms) for index, terms in enumerate(self.weighted)]
        return self._envelope_of(len(curves))(curves, self.discrete, self.depth, self._prunes).cells

    @property
    def boundaries(self) -> list[Value]:
        """The edges within ``span``."""
        return self.edges[self.span.start + 1 : self.span.stop]

    def losing(self, index: int) -> list[Span]:
        """Return the longest intervals on which another class is named in place of this one."""
        spared = self.cells_of[index]
        if self.spec.costs.reject is not None:
            spared = sorted(spared + self.cells_of[-1])
        spans, first, low = [], self.span.start, -INFINITY
        for cell in spared:
            if first < cell:
                spans.append((low, self.edges[cell]))
            first, low = cell + 1, self.edges[cell + 1]
        if first < self.span.stop:
            spans.append((low, INFINITY))
        return spans

    def mass(self, index: int, low: Value, high: Value) -> Value:
        """Return the probability of an interval under one class."""
        return self.classes[index].mass_between(low, high)

    @cached_property
    def error(self) -> Value:
        """The chance of naming a wrong class, as a sum of losing masses."""
        losses = []
        for index, (law, prior) in enumerate(zip(self.classes, self.spec.priors)):
            if self.weighted[index]:
                losses.append(prior * total(list(starmap(law.mass_between, self.losing(index)))))
        return total(losses)

    def probability(self, truth: int, decision: int) -> Value:
        """Return P(decision | class). Where no class has weight, the tie goes to the first."""
        if (truth, decision) not in self._probabilities:
            cells = list(self.cells_of[decision])
            if decision == 0 and not self.weighted[truth]:
                cells += [cell for cell, made in enumerate(self.decision_indices) if made is None]
            masses = [self.mass(truth, self.edges[cell], self.edges[cell + 1]) for cell in cells]
            self._probabilities[truth, decision] = total(masses)
        return self._probabilities[truth, decision]

    @cached_property
    def risk(self) -> Value:
        """The expected loss."""
        spec, count = self.spec, len(self.spec.labels)
        if spec.costs.loss is None:
            losses = [self.error]
            if spec.costs.reject is not None:
                cost = from_expr(spec.costs.reject)
                losses += [
                    prior * cost * self.probability(truth, count)
                    for truth, prior in enumerate(spec.priors)
                    if cost != ZERO
                ]
        else:
            losses = [
                prior * cost * self.probability(truth, decision)
                for truth, prior in enumerate(spec.priors)
                for decision, cost in enumerate(spec.costs.row(truth, count))
                if cost != ZERO
            ]
        return guarded(total(losses))

    @cached_property
    def unsearched_mass(self) -> arb:
        """An upper bound on the weighted mass that ``unsearched`` intervals could misplace.

        Without costs, a point is misplaced only if the highest class there is one of the two that
        were being compared. So a third class with a heavier tail does not count.
        """
        bound = arb(0)
        for crossing in self.envelope.crossings:
            compared = crossing.first.terms, crossing.second.terms
            curves = compared if self.spec.costs.is_plain else self.weighted
            for low, high in crossing.equation.unsearched:
                bound += self._mass_bound([term for terms in curves for term in terms], low, high)
        return bound

    def _mass_bound(self, terms: list[Term], low: Value, high: Value) -> arb:
        box = NAN if self.discrete else box_bound(terms, low, high, self.depth)
        if box < arb(2) ** -self.depth:  # which spares the quadratures
            return box
        return sum((size_bound(mass_of([term], low, high), self.depth) for term in terms), arb(0))
