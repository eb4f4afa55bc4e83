"""The rates of a given rule, with numbers for parameters or within one case of the symbols."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import sympy
from sympy import Expr, S
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from .._exact.computed import NumericConstant
from .._exact.quantities import from_expr, sign, to_expr
from .._numerics.caching import cached_property
from .._solvers.space.events.probability import probability
from .._solvers.spec import ProblemSpec
from ..distributions.distribution import domain_of
from ..distributions.family import Family
from ..distributions.univariate import Univariate
from ..errors import NoClosedForm, Undecided
from .rules import GivenRule

TRIAL_POINTS = 20_000  # of each class, on which regions that have no exact mass are checked


class FlawedRule(Exception):
    """Regions overlap or leave a gap. A case split would take ``InvalidInput`` for no case."""


class Tally:
    """Sums of P(region | class). Use it at the base precision."""

    def __init__(self, spec: ProblemSpec, rule: GivenRule) -> None:
        self.spec, self.rule = spec, rule
        self.priors = [to_expr(prior) for prior in spec.priors]
        self._masses: dict[tuple[int, Boolean], Expr] = {}

    def _probability(self, truth: int, condition: Boolean) -> Expr:
        if (truth, condition) not in self._masses:
            event = self.rule.event(condition, self.spec)
            self._masses[truth, condition] = probability(event, self.spec.classes[truth])
        return self._masses[truth, condition]

    def mass(self, truth: int, regions: Sequence[int]) -> Expr:
        """Return the mass of some regions together."""
        if self.rule.mass is not None:
            return self.rule.mass(truth, regions)
        conditions = self.rule.conditions
        if not conditions:
            raise Undecided("this rule can only be tried on points")
        others = [part for region, part in enumerate(conditions) if region not in regions]
        if len(others) < len(regions):
            return self._probability(truth, ~sympy.Or(*others))
        return self._probability(truth, sympy.Or(*(conditions[region] for region in regions)))

    def _mean(self, truth: int, values: Sequence[Expr]) -> Expr:
        """Return the mean under one class of something that has a value on each region."""
        regions: dict[Expr, list[int]] = {}
        for region, value in enumerate(values):
            regions.setdefault(value, []).append(region)
        terms = (value * self.mass(truth, own) for value, own in regions.items() if value != 0)
        return sympy.Add(*terms)

    def rate(self, truth: int, decision: int) -> Expr:
        """Return P(decision | class)."""
        return self._mean(truth, [outcome.get(decision, S.Zero) for outcome in self.rule.outcomes])

    def mistakes(self, truth: int) -> Expr:
        """Return the probability that a class is neither named nor rejected."""
        spared = truth, len(self.spec.labels)
        outcomes = self.rule.outcomes
        return self._mean(truth, [S.One - sum(o.get(j, 0) for j in spared) for o in outcomes])

    def error(self) -> Expr:
        """Return the probability of a mistake."""
        return sympy.Add(*(q * self.mistakes(i) for i, q in enumerate(self.priors) if q != 0))

    def risk(self) -> Expr:
        """Return the expected loss. Where the rule has no answer, that of the worst mistake."""
        count, terms = len(self.spec.labels), []
        for truth, prior in enumerate(self.priors):
            costs = [to_expr(cost) for cost in self.spec.costs.row(truth, count)]
            losses = [
                sympy.Add(*(costs[j] * p for j, p in outcome.items()))
                if outcome
                else sympy.Max(*costs[:count])
                for outcome in self.rule.outcomes
            ]
            terms.append(prior * self._mean(truth, losses))
        return sympy.Add(*terms)

    def predictive_value(self, decision: int) -> Expr:
        """Return P(class | it is named); NaN if it never is."""
        odds = self.priors
        if all(prior.is_Rational for prior in odds):
            odds = [prior * self.priors[0].q for prior in odds]
        joint = [weight * self.rate(truth, decision) for truth, weight in enumerate(odds)]
        return joint[decision] / sympy.Add(*joint)

    def check_regions(self) -> None:
        """Refuse regions that are undefined, overlap or leave a gap, where some class has mass."""
        conditions = self.rule.conditions
        labels = [self.spec.decisions[next(iter(outcome))] for outcome in self.rule.outcomes]
        for part, _ in domain_of(*conditions):
            if where := self._where(part < 0):
                raise FlawedRule(
                    f"the rule takes a root or a logarithm of {part}, though {where} can occur; "
                    "write it without"
                )
        for (a, first), (b, second) in combinations(zip(labels, conditions), 2):
            if where := self._where(first & second):
                raise FlawedRule(
                    f"the regions of {a!r} and {b!r} overlap, on {where}; make them exclusive"
                )
        if where := self._where(~sympy.Or(*conditions)):
            raise FlawedRule(f"the regions leave a gap, on {where}; give it to one of the labels")

    def _where(self, condition: Boolean) -> str:
        """Return a condition in words if it can occur, and otherwise none."""
        if not sympy.satisfiable(_as_propositions(condition)):
            return ""
        if not any(self._occurs_under(truth, condition) for truth in self._unlike_supports):
            return ""
        return "every point" if condition is S.true else f"{condition.to_nnf(False)!s:.200}"

    @cached_property
    def _unlike_supports(self) -> list[int]:
        """The classes, but only one of the families on the line that share a support."""
        supports = {
            law.support if isinstance(law, Family) and not law.free_symbols else truth: truth
            for truth, law in enumerate(self.spec.classes)
        }
        return list(supports.values())

    def _occurs_under(self, truth: int, condition: Boolean) -> bool:
        law = self.spec.classes[truth]
        has_symbols = law.free_symbols or self.rule.symbols(self.spec)
        try:
            mass = self._probability(truth, condition)
        except (NoClosedForm, Undecided):
            if has_symbols:
                raise
        else:
            if has_symbols:
                return bool(mass != 0)
            if not mass.has(NumericConstant) or isinstance(law, Univariate):
                return sign(from_expr(mass)) > 0
        holds = GivenRule([], [condition]).memberships(self.spec)
        points = np.asarray(law.sample(TRIAL_POINTS), float).reshape(TRIAL_POINTS, -1)
        return bool(holds(points.T).any())


def _as_propositions(condition: Boolean) -> Boolean:
    """Put a letter for each comparison, and its negation for the opposite one."""
    letters: dict[Boolean, Boolean] = {}
    for relation in condition.atoms(Relational):
        if relation not in letters:
            letters[relation] = sympy.Dummy()
            letters[relation.negated] = ~letters[relation]
    return condition.xreplace(letters)
