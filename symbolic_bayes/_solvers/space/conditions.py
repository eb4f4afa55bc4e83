"""The regions and g_max, written out as SymPy conditions."""

from collections.abc import Callable, Sequence
from typing import Any

import sympy
from sympy import Add, And, Expr, Not, Or, S, Symbol

from ..._exact import forms
from ..._exact.quantities import sign, to_expr
from ..._numerics.caching import cached_property
from ...distributions.multivariate.joint import on_support
from ...distributions.multivariate.normal import MultivariateNormal, all_regular, scaled
from .discriminants import log_ratio_expr
from .rule import Rule


def _above(left: Expr, right: Any, strict: bool) -> Any:
    kind = sympy.Gt if strict else sympy.Ge
    return kind(left, right, evaluate=(left - right).is_number)


class Conditions:
    """``rivals(i)`` lists the classes that class i has to be compared with; None means all."""

    def __init__(
        self,
        classes: Sequence[Any],
        rule: Rule,
        variables: Sequence[Symbol],
        rivals: Callable[[int], Any],
    ) -> None:
        self.classes, self.rule, self.variables, self.rivals = classes, rule, variables, rivals
        self.densities = [law.density(*variables) for law in classes]
        self.formulas, self.supports = zip(*map(on_support, self.densities))
        self.ranks = [len(getattr(law, "free", variables)) for law in classes]
        self.active = [i for i, prior in enumerate(rule.priors) if prior != 0]

    def _beats(self, i: int, j: int) -> Any:
        """Return where class i, on its support, takes a point from class j."""
        gains, pair = self.rule.gains, (self.classes[i], self.classes[j])
        assert gains is not None
        if self.ranks[i] != self.ranks[j]:
            return S.true if self.ranks[i] < self.ranks[j] else Not(self.supports[j])
        if (
            all(isinstance(law, MultivariateNormal) for law in pair)
            and pair[0].free == pair[1].free != ()
        ):
            free = [self.variables[k] for k in pair[0].free]
            ahead = _above(
                log_ratio_expr(pair[0].reduced, pair[1].reduced, gains[i] / gains[j], free),
                0,
                j < i,
            )
        else:
            ahead = _above(*(to_expr(gains[k]) * self.formulas[k] for k in (i, j)), j < i)  # type: ignore[call-arg]
        return ahead if self.supports[j] == self.supports[i] else Or(Not(self.supports[j]), ahead)

    def _wins(self, i: int) -> Any:
        if i not in self.active or (rivals := self.rivals(i)) == []:
            return S.false
        parts = [self._beats(i, j) for j in rivals or self.active if j != i]
        is_alone = (
            len(parts) == 1 and self.supports[i] is S.true
        )  # And is slow on a long inequality
        return parts[0] if is_alone else And(self.supports[i], *parts)

    def _cheapest(self, j: int, rank: int) -> Any:
        """Return where a decision has the least risk, among the classes of one rank."""
        rule, members = self.rule, [i for i in self.active if self.ranks[i] == rank]
        inside = Or(*(self.supports[i] for i in members))
        alike = len({self.supports[i] for i in members}) == 1
        heights = self.formulas if alike else self.densities
        all_normal = all(isinstance(self.classes[i], MultivariateNormal) for i in members)

        def saving(other: int) -> Expr:
            """What is saved by not taking the other decision, or a quadric of the same sign."""
            gains = rule.priors * (rule.costs[:, other] - rule.costs[:, j])
            signs = {i: sign(gains[i]) for i in members if gains[i] != 0}
            if alike and all_normal and set(signs.values()) in ({1}, {-1}):
                return S(signs.popitem()[1])
            if all_regular(self.classes) and len(signs) == 2 and set(signs.values()) == {1, -1}:
                a, b = sorted(signs, key=lambda i: signs[i] == -1)
                return log_ratio_expr(
                    self.classes[a], self.classes[b], -gains[a] / gains[b], self.variables
                )
            return Add(*(to_expr(gains[i]) * heights[i] for i in members))

        thinner = (Not(self.supports[i]) for i in self.active if self.ranks[i] < rank)
        rivals = (k for k in range(rule.costs.shape[1]) if k != j)
        return And(inside, *thinner, *(_above(saving(k), 0, k < j) for k in rivals))

    @cached_property
    def regions(self) -> list[Any]:
        """The condition of each decision."""
        if self.rule.gains is not None:
            rejections = [S.false] * (self.rule.costs.shape[1] - len(self.classes))
            return [*map(self._wins, range(len(self.classes))), *rejections]
        ranks = {self.ranks[i] for i in self.active}
        return [
            Or(*(self._cheapest(j, rank) for rank in ranks))
            for j in range(self.rule.costs.shape[1])
        ]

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
