"""The regions and g_max, written out as SymPy conditions."""

from collections.abc import Callable, Sequence

import sympy
from sympy import Add, And, Expr, Not, Or, S, Symbol
from sympy.logic.boolalg import Boolean

from ..._exact import forms, matrices
from ..._exact.internals import unchecked_and
from ..._exact.quantities import sign, to_expr
from ..._numerics.caching import cached_property
from ..._numerics.progress import progress
from ...distributions.distribution import Distribution, on_support
from ...distributions.mixtures import leaves
from ...distributions.multivariate.elliptical import Elliptical
from ...distributions.multivariate.normal import MultivariateNormal, all_regular, scaled
from .rule import Rule
from .statistics import differing_axes, marginals

FEW_CLASSES = 6  # up to here each log ratio is shortened afresh, not taken as minus its reverse


def _above(left: Expr, right: Expr, strict: bool) -> Boolean:
    relation = sympy.Gt if strict else sympy.Ge
    return relation(left, right, evaluate=(left - right).is_number)


class Conditions:
    """``rivals(i)`` lists the classes that class i has to be compared with; None means all.

    A tie goes to the earlier decision, so a comparison with an earlier one is strict.
    """

    def __init__(
        self,
        classes: Sequence[Distribution],
        rule: Rule,
        variables: Sequence[Symbol],
        rivals: Callable[[int], list[int] | None],
    ) -> None:
        self.classes, self.rule, self.variables, self.rivals = classes, rule, variables, rivals
        self.ranks = [law.rank for law in classes]
        self.active = [i for i, prior in enumerate(rule.priors) if prior != 0]
        self._log_ratios: dict[tuple[int, int], Expr] = {}

    @cached_property
    def densities(self) -> list[Expr]:
        return [law.density(*self.variables) for law in self.classes]

    @cached_property
    def formulas(self) -> list[Expr]:
        """Each density on its support."""
        return [on_support(density)[0] for density in self.densities]

    @cached_property
    def supports(self) -> list[Boolean]:
        if all_regular(self.classes):  # their regions need no densities, which are slow to build
            return [S.true] * len(self.classes)
        return [on_support(density)[1] for density in self.densities]

    def _beats(self, i: int, j: int) -> Boolean:
        """Return where class i, on its support, takes a point from class j."""
        if self.ranks[i] != self.ranks[j]:
            return S.true if self.ranks[i] < self.ranks[j] else Not(self.supports[j])
        ahead = _above(*self._sides(i, j), strict=j < i)
        return ahead if self.supports[j] == self.supports[i] else Or(Not(self.supports[j]), ahead)

    def _sides(self, i: int, j: int) -> tuple[Expr, Expr]:
        """Return two formulas that compare as the weighted densities of two classes do."""
        gains, ours, theirs = self.rule.gains, self.classes[i], self.classes[j]
        assert gains is not None
        if (
            isinstance(ours, MultivariateNormal)
            and isinstance(theirs, MultivariateNormal)
            and ours.independent_axes == theirs.independent_axes != ()
        ):
            if (j, i) in self._log_ratios and len(self.classes) > FEW_CLASSES:
                return -self._log_ratios[j, i], S.Zero
            point = [self.variables[k] for k in ours.independent_axes]
            ratio = ours.reduced.log_ratio_expr(theirs.reduced, gains[i] / gains[j], point)
            self._log_ratios[i, j] = ratio
            return ratio, S.Zero
        return to_expr(gains[i]) * self.formulas[i], to_expr(gains[j]) * self.formulas[j]

    def _wins(self, i: int) -> Boolean:
        rivals = self.rivals(i) if i in self.active else []
        if rivals == []:
            return S.false
        parts = [self._beats(i, j) for j in rivals or self.active if j != i]
        if len(parts) == 1 and self.supports[i] is S.true:
            return parts[0]  # And is slow on a long inequality
        is_plain = self.supports[i] is S.true and all(part.is_Relational for part in parts)
        if is_plain and len(set(parts)) == len(parts) > FEW_CLASSES:
            return unchecked_and(parts)
        return And(self.supports[i], *parts)

    def _saving(self, decision: int, other: int, members: list[int]) -> Expr:
        """Return the risk that a decision saves over another, or a quadric of the same sign."""
        gains = self.rule.priors * (self.rule.costs[:, other] - self.rule.costs[:, decision])
        involved = [i for i in members if not matrices.vanishes(gains[i])]
        share_support = len({self.supports[i] for i in members}) == 1
        if share_support and all(isinstance(self.classes[i], MultivariateNormal) for i in members):
            ahead = [i for i in involved if sign(gains[i]) > 0]
            behind = [i for i in involved if sign(gains[i]) < 0]
            if not ahead or not behind:
                return S(len(ahead) - len(behind))
            laws = [self.classes[i] for i in ahead + behind]
            if len(laws) == 2 and all_regular(laws):
                odds = matrices.simplified(gains[ahead[0]] / -gains[behind[0]])
                return laws[0].log_ratio_expr(laws[1], odds, self.variables)
        densities = self.formulas if share_support else self.densities
        return Add(*(to_expr(gains[i]) * densities[i] for i in involved))

    def _cheapest(self, decision: int, rank: int) -> Boolean:
        """Return where a decision has the least risk, among the classes of one rank."""
        members = [i for i in self.active if self.ranks[i] == rank]
        inside = Or(*(self.supports[i] for i in members))
        off_lower_ranks = (Not(self.supports[i]) for i in self.active if self.ranks[i] < rank)
        comparisons = (
            _above(self._saving(decision, other, members), S.Zero, strict=other < decision)
            for other in range(self.rule.decision_count)
            if other != decision
        )
        return And(inside, *off_lower_ranks, *comparisons)

    def _without_shared_coordinates(self) -> list[Boolean] | None:
        """Return the regions with the shared factor cancelled, as it does in normal log ratios."""
        if all(isinstance(law, Elliptical) for law in self.classes):
            return None
        axes = differing_axes(self.classes)
        shared = sorted(set(range(len(self.variables))).difference(axes))
        if not axes or not shared:
            return None
        noise = next(leaves(self.classes[0])).marginal(shared)
        _, support = on_support(noise.density(*(self.variables[axis] for axis in shared)))
        point = [self.variables[axis] for axis in axes]
        smaller = Conditions(marginals(self.classes, axes), self.rule, point, self.rivals)
        return [And(support, region) for region in smaller.regions]

    @cached_property
    def regions(self) -> list[Boolean]:
        """The condition of each decision."""
        if (regions := self._without_shared_coordinates()) is not None:
            return regions
        decisions = range(self.rule.decision_count)
        if self.rule.gains is not None:
            return [self._wins(decision) for decision in progress(decisions, "regions")]
        ranks = {self.ranks[i] for i in self.active}
        return [Or(*(self._cheapest(decision, rank) for rank in ranks)) for decision in decisions]

    def maximum(self) -> Expr:
        """Return the largest prior times density, for a rule with no costs."""
        weighted = (
            scaled(to_expr(prior), formula)
            for prior, formula in zip(self.rule.priors, self.formulas)
        )
        branches = [pair for pair in zip(weighted, self.regions) if pair[1] is not S.false]
        if any(self.supports[i] is S.true for i in self.active):
            *others, (last, _) = branches
            return forms.piecewise([*others, (last, S.true)]) if others else last
        return forms.piecewise([*branches, (S.Zero, S.true)])
