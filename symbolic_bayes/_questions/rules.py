"""A given rule: regions of the space of points, and what is decided on each."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations, product

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Dummy, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from .._arrays.compiler import ArrayFunction
from .._exact import matrices
from .._exact.cases.splitting import CaseSymbols
from .._inputs.symbols import are_default_variables
from .._numerics.doubles import Doubles
from .._solvers.space.events.event import Event, QuadraticFunction, put_in
from .._solvers.spec import REJECT, ProblemSpec
from ..distributions.multivariate.normal import MultivariateNormal
from ..errors import InvalidInput

# The probability of each decision, by its index. It is empty where the rule has no answer.
Outcome = Mapping[int, Expr]
Locator = Callable[[Doubles], NDArray[np.intp]]  # from points as columns to the index of a region
Mass = Callable[[int, Sequence[int]], Expr]  # of a class, in some regions together
ClassPair = tuple[int, int]  # a class, and a later one
MAX_VOTED_CLASSES = 4  # with more, the ways in which the votes can fall are too many to list


@dataclass(frozen=True, eq=False)
class GivenRule:
    """A rule for the points of one problem.

    Attributes
    ----------
    outcomes
        What is decided on each region.
    conditions
        The regions, in the problem's variables or in ``scores``; none if they are not known.
    scores
        The quadrics that symbols in the conditions stand for.
    locate
        Finds the regions of points. Without it, the conditions do.
    mass
        Gives P(some regions | class) from their indices, where the conditions need not be solved.
    needs_check
        Whether a user wrote the regions, so that they may overlap or leave gaps.
    """

    outcomes: Sequence[Outcome]
    conditions: Sequence[Boolean] = ()
    scores: Mapping[Symbol, QuadraticFunction] = field(default_factory=dict)
    locate: Locator | None = None
    mass: Mass | None = None
    needs_check: bool = False

    def symbols(self, spec: ProblemSpec) -> set[Symbol]:
        """Return the parameters of the rule."""
        parts = (*self.conditions, *(p for outcome in self.outcomes for p in outcome.values()))
        found = set().union(*(part.free_symbols for part in parts))
        return found.difference(spec.variables, self.scores)

    def within(self, spec: ProblemSpec, scope: CaseSymbols | None) -> "GivenRule":
        """Return the rule in one case of the symbols."""
        if scope is None:
            return self
        outcomes = [
            {decision: p.xreplace(scope.values) for decision, p in outcome.items()}
            for outcome in self.outcomes
        ]
        conditions = [put_in(condition, scope.values) for condition in self.conditions]
        return replace(self, outcomes=outcomes, conditions=conditions)

    def event(self, condition: Boolean, spec: ProblemSpec) -> Event:
        """Return a condition that is made of the rule's own, as an event."""
        return Event(condition, spec.variables, self.scores)

    def memberships(self, spec: ProblemSpec) -> Callable[[Doubles], NDArray[np.bool_]]:
        """Return a function of points as columns, with a row for whether each condition holds."""
        scores = [score.in_doubles() for score in self.scores.values()]
        tests = [ArrayFunction(c, (*spec.variables, *self.scores)) for c in self.conditions]

        def memberships(columns: Doubles) -> NDArray[np.bool_]:
            rows = [*columns, *(score(columns) for score in scores)]
            return np.array([test.value(rows) for test in tests], bool)

        return memberships

    def locator(self, spec: ProblemSpec) -> Locator:
        """Return the function that finds the regions of points."""
        if self.locate is not None:
            return self.locate
        memberships = self.memberships(spec)
        return lambda columns: memberships(columns).argmax(axis=0)

    def decision_probabilities(self, spec: ProblemSpec) -> Doubles:
        """Return the probability of each decision, with a row for each region."""
        decisions = range(len(spec.decisions))
        return np.array(
            [[outcome.get(j, 0) for j in decisions] for outcome in self.outcomes], float
        )

    def regions(self, spec: ProblemSpec) -> dict[Hashable, Boolean]:
        """Return where each decision is taken for certain, in the variables."""
        found: dict[Hashable, Boolean] = dict.fromkeys(spec.decisions, S.false)
        for outcome, condition in zip(self.outcomes, self.conditions):
            if len(outcome) == 1:
                label = spec.decisions[next(iter(outcome))]
                found[label] |= self.event(condition, spec).written_out().condition
        return found


def tabulated(table: sympy.ImmutableMatrix) -> Mass:
    """Return the masses in a table, which has a row for each class and a column for each region."""
    return partial(_sum_of_entries, table)


def _sum_of_entries(table: sympy.ImmutableMatrix, truth: int, regions: Sequence[int]) -> Expr:
    return sympy.Add(*(table[truth, region] for region in regions))


def certain(decisions: Iterable[int]) -> list[Outcome]:
    """Return the outcomes of regions that have one decision each."""
    return [{decision: S.One} for decision in decisions]


def log_odds_of_pairs(
    classes: Sequence[MultivariateNormal], weights: np.ndarray
) -> dict[ClassPair, QuadraticFunction]:
    """Return the log of each weighted normal density over each later one."""
    return {
        (i, j): QuadraticFunction.of(classes[i].log_ratio(classes[j], weights[i] / weights[j]))
        for i, j in combinations(range(len(classes)), 2)
    }


def by_pairwise_margins(
    decisions: Sequence[int], margins: Mapping[ClassPair, QuadraticFunction], by_votes: bool = False
) -> GivenRule:
    """Return the rule in which class i beats a later class j where their margin is not negative.

    The class that beats all the others wins, or ``by_votes`` the earliest that beats the most.
    """
    count, names = len(decisions), {pair: Dummy("margin") for pair in margins}

    def beats(i: int, j: int) -> Boolean:
        return sympy.Ge(names[i, j], 0) if i < j else sympy.Lt(names[j, i], 0)

    conditions = [sympy.And(*(beats(i, j) for j in range(count) if j != i)) for i in range(count)]
    if by_votes:
        for results in product(*(((i, j), (j, i)) for i, j in combinations(range(count), 2))):
            votes = Counter(winner for winner, _ in results)
            winner = max(range(count), key=votes.__getitem__)
            if votes[winner] < count - 1:
                conditions[winner] |= sympy.And(*(beats(*result) for result in results))
    scores = {names[pair]: margin for pair, margin in margins.items()}
    return GivenRule(certain(decisions), conditions, scores)


def reordered(rule: GivenRule, axes: Sequence[int]) -> GivenRule:
    """Return a rule of scores whose coordinate k is the problem's coordinate ``axes[k]``."""
    if list(axes) == sorted(axes):
        return rule
    columns = matrices.identity(len(axes))[list(axes)]
    return replace(rule, scores={name: q.composed(columns) for name, q in rule.scores.items()})


def matched_decisions(labels: Sequence[Hashable], spec: ProblemSpec) -> list[int]:
    """Return the index of each of a trained rule's decisions: by label, or in order for a list."""
    named = [label for label in labels if label is not REJECT]
    if not set(named) <= set(spec.labels):
        if spec.labels != tuple(range(len(named))):
            raise InvalidInput(
                f"the rule has the labels {tuple(named)!r:.100}, but the problem has "
                f"{spec.labels!r:.100}; make them equal"
            )
        labels = [label if label is REJECT else named.index(label) for label in labels]
    return [spec.decision_index(label) for label in labels]


def matched_axes(variables: Sequence[Symbol], spec: ProblemSpec) -> list[int]:
    """Return the problem's axis for each of a trained rule's variables: by name, or in order."""
    ours, theirs = [x.name for x in variables], [x.name for x in spec.variables]
    if len(ours) != len(theirs):
        raise InvalidInput(
            f"a rule on {ours!r:.100} cannot classify points of {theirs!r:.100}; give it their "
            "dimension, or take the problem's marginal"
        )
    if set(ours) == set(theirs):
        return [theirs.index(name) for name in ours]
    are_named = not (are_default_variables(variables) or are_default_variables(spec.variables))
    if are_named and set(ours) & set(theirs):
        raise InvalidInput(
            f"the rule has the variables {ours!r:.100}, but the problem has {theirs!r:.100}; "
            "make them equal"
        )
    return list(range(len(ours)))
