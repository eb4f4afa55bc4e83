"""The decision on each cell of the line, and the masses that follow from it."""

from collections.abc import Callable, Iterator

from ..._exact.quantities import INFINITY, ZERO, Value, guarded, sign, size_bound, total
from ..._numerics import arb
from ..._numerics.caching import cached_property
from ..._roots.solver import DEPTH
from ..._roots.terms import Term
from ...distributions.distribution import mass_of
from ..spec import ProblemSpec
from .envelope import KEEP_ALL_UP_TO, Cell, Envelope, curve

Mass = Callable[[int, Value, Value], Value]


class Partition:
    """The rule of least risk for a spec. Build and use it at the base precision.

    ``edges`` run from -oo to oo, and ``owners[k]`` is the place in ``spec.decisions`` of the decision
    between ``edges[k]`` and ``edges[k + 1]``, or None off every support.
    """

    def __init__(self, spec: ProblemSpec, depth: int = DEPTH) -> None:
        self.spec, self.depth = spec, depth
        self.discrete = spec.classes[0].discrete
        pairs = zip(spec.classes, spec.priors)
        self.weighted: list[list[Term]] = [
            part.weighted(prior) if sign(prior) else [] for part, prior in pairs
        ]
        self.envelope = Envelope(self._scores(), self.discrete, depth)
        self.edges: list[Value] = [-INFINITY]
        self.owners: list[int | None] = []
        for piece, end, _ in self.envelope.cells:
            owner = piece.owner if piece else None
            if self.owners and self.owners[-1] == owner:
                self.edges[-1] = end
            else:
                self.owners.append(owner)
                self.edges.append(end)

    def _scores(self) -> list[list[Cell]]:
        """Return for each decision a curve that is highest where that decision has the least risk."""
        spec, weighted = self.spec, self.weighted
        if spec.loss is None:
            order = list(range(len(weighted)))
            if (
                len(order) > KEEP_ALL_UP_TO and not spec.free_symbols
            ):  # neighbours hide each other early
                order.sort(key=lambda place: spec.classes[place].typical_value())
            curves = [curve(place, weighted[place]) for place in order]
            if spec.reject is not None:
                gain = 1 - spec.cost(0, len(weighted))
                curves.append(
                    curve(
                        len(weighted), [Term(gain * w, k) for terms in weighted for w, k in terms]
                    )
                )
            return curves
        return [
            curve(
                j,
                [
                    Term(-spec.cost(i, j) * w, k)
                    for i, terms in enumerate(weighted)
                    for w, k in terms
                ],
            )
            for j in range(len(spec.decisions))
        ]

    @cached_property
    def top(self) -> list[Cell]:
        """The cells of g_max, which are those of the decisions unless costs move them."""
        if self.spec.loss is None and self.spec.reject is None:
            return self.envelope.cells
        return Envelope(
            [curve(*pair) for pair in enumerate(self.weighted)], self.discrete, self.depth
        ).cells

    @cached_property
    def span(self) -> slice:
        """The cells from the first support to the last."""
        return slice(self.owners[0] is None, len(self.owners) - (self.owners[-1] is None))

    @property
    def boundaries(self) -> list[Value]:
        """The edges within ``span``."""
        return self.edges[self.span.start + 1 : self.span.stop]

    @cached_property
    def cells_of(self) -> list[list[int]]:
        """The cells of each decision."""
        cells: list[list[int]] = [[] for _ in self.spec.decisions]
        for cell, owner in enumerate(self.owners):
            if owner is not None:
                cells[owner].append(cell)
        return cells

    def losing(self, place: int) -> Iterator[tuple[Value, Value]]:
        """Yield the longest intervals on which another class is named in place of this one."""
        spared = self.cells_of[place]
        if self.spec.reject is not None:
            spared = sorted(spared + self.cells_of[-1])
        span = self.span
        for before, after in zip((span.start - 1, *spared), (*spared, span.stop)):
            if after - before > 1:
                low = self.edges[before + 1] if before >= span.start else -INFINITY
                yield low, self.edges[after] if after < span.stop else INFINITY

    def mass(self, place: int, low: Value, high: Value) -> Value:
        """Return the probability of an interval under one class."""
        return self.spec.classes[place].mass(low, high)

    def error_by(self, mass: Mass) -> Value:
        """Return the chance of naming a wrong class, as a sum of losing masses."""
        return total(
            [
                prior * total([mass(place, low, high) for low, high in self.losing(place)])
                for place, prior in enumerate(self.spec.priors)
                if self.weighted[place]
            ]
        )

    @cached_property
    def error(self) -> Value:
        """The chance of naming a wrong class."""
        return self.error_by(self.mass)

    def probability(self, truth: int, decision: int) -> Value:
        """Return P(decision | class). Where no class has weight, the tie goes to the first."""
        cells = self.cells_of[decision]
        if decision == 0 and not self.weighted[truth]:
            cells = cells + [cell for cell, owner in enumerate(self.owners) if owner is None]
        return total([self.mass(truth, self.edges[cell], self.edges[cell + 1]) for cell in cells])

    @cached_property
    def risk(self) -> Value:
        """The expected loss."""
        spec = self.spec
        count = len(spec.labels)
        decisions = range(0 if spec.loss else count, len(spec.decisions))
        costs = [(i, j, spec.cost(i, j)) for i in range(count) for j in decisions]
        losses = [
            spec.priors[i] * cost * self.probability(i, j) for i, j, cost in costs if cost != ZERO
        ]
        return guarded(total(losses if spec.loss else [self.error, *losses]))

    @cached_property
    def doubt(self) -> arb:
        """A bound on the weighted mass that lies where the search for boundaries stopped; 0 if proved."""
        terms = [term for terms in self.weighted for term in terms]
        stretches = [
            s for crossing in self.envelope.unproved for s in crossing.equation.rule.unsearched
        ]  # type: ignore[attr-defined]
        return sum(
            (size_bound(mass_of(terms, *stretch), self.depth) for stretch in stretches), arb(0)
        )
