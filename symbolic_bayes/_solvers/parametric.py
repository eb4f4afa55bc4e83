"""A one-dimensional problem with symbols among its parameters: the numeric solver, run once for each case."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from operator import attrgetter, itemgetter
from typing import Any, NoReturn

import sympy
from sympy import Expr

from .._exact.cases.merging import as_piecewise, by_case, leaves, mapped, merged, polished
from .._exact.cases.splitting import Scope, constraints_of, split_spec
from .._exact.containers import Piecewise
from .._exact.quantities import no_closed_form, to_expr
from .._exact.stand_ins import Compared, with_stand_ins
from .._numerics.caching import cached_property
from ..distributions.discrete import Bernoulli, Categorical
from ..errors import NoClosedForm
from .ends import with_ends
from .line.partition import Partition
from .line.rendering import envelope_formula, regions_of
from .line.solution import ERROR, RISK, Case, Solution, case_of
from .spec import ProblemSpec


def _with_safe_ends(envelope: Expr) -> Expr:
    """Keep ``subs`` from raising where the boundary of a case that does not hold is undefined."""
    envelope = with_stand_ins(envelope)
    if not isinstance(envelope, sympy.Piecewise):
        return envelope
    branches = (
        (value, end.func(end.lhs, Compared(end.rhs), evaluate=False) if end.is_Relational else end)
        for value, end in envelope.args
    )
    return Piecewise(*branches, evaluate=False)


class ParametricSolution:
    """Has the members of ``Solution``, each right for every admissible value of the symbols."""

    def __init__(self, spec: ProblemSpec) -> None:
        self.spec = spec

    def split(self, job: Callable[[Partition, Scope], Any]) -> Any:
        """Run a job on the partition of each case. ``scope.restored`` gives the user's symbols back."""

        def run(spec: ProblemSpec, scope: Scope) -> Any:
            partition = Partition(spec)
            if partition.envelope.unproved:
                raise no_closed_form(self.spec.free_symbols, "the boundaries go on for ever")
            return job(partition, scope)

        return split_spec(self.spec, run)

    def _with_ends(self, formula: Any, member: Callable[[Any], Any]) -> Any:
        def answer(spec: ProblemSpec) -> Any:
            return member(ParametricSolution(spec) if spec.free_symbols else Solution(spec))

        return with_ends(formula, self.spec, answer)

    def _formula(self, tree: Any, member: Callable[[Any], Any]) -> Expr:
        """Return a tree as one formula; NaN for a value out of range, where the conditions would mislead."""
        formula = as_piecewise(tree)
        constraints = constraints_of(self.spec.classes, self.spec.priors)
        if formula.has(Compared):
            invalid = sympy.Or(*(expr < 0 if closed else expr <= 0 for expr, closed in constraints))
            if invalid is not sympy.false:
                formula = Piecewise((sympy.nan, invalid), *formula.args, evaluate=False)
        return self._with_ends(formula, member)

    @cached_property
    def _tree(self) -> Any:
        def job(partition: Partition, scope: Scope) -> Case:
            case = case_of(partition, polished(to_expr(partition.error)))
            parts = {
                name: scope.restored(getattr(case, name))
                for name in ("boundaries", "error", "named_error")
            }
            return replace(case, **parts)

        return self.split(job)

    @cached_property
    def cases(self) -> tuple[Case, ...]:
        tree = merged(self._tree, lambda case: (tuple(case.boundaries), case.winners, case.error))
        return tuple(
            replace(
                case,
                condition=condition,
                boundaries=with_stand_ins(case.boundaries),
                error=with_stand_ins(case.error),
            )
            for case, condition in leaves(tree)
        )

    @property
    def proved(self) -> bool:
        return bool(self.cases)

    @cached_property
    def error(self) -> Expr:
        spec = self.spec
        tables = all(isinstance(part, Bernoulli | Categorical) for part in spec.classes)
        if tables and len(spec.classes) == 2 and spec.loss is None and spec.reject is None:
            first, second = (part.probabilities for part in spec.classes)
            q, r = map(to_expr, spec.priors)
            return sympy.Add(
                *(sympy.Min(q * first[k], r * second[k]) for k in first if k in second)
            )
        return self._formula(mapped(self._tree, ERROR), ERROR)

    @cached_property
    def boundaries(self) -> Any:
        member = attrgetter("boundaries")
        return self._with_ends(by_case(mapped(self._tree, member)), member)

    @property
    def winners(self) -> tuple[Hashable, ...]:
        if len({case.winners for case in self.cases}) > 1:
            raise NoClosedForm(
                "the winners differ from case to case; see Problem.cases, or use Problem.subs"
            )
        return self.cases[0].winners

    @cached_property
    def risk(self) -> Expr:
        tree = self.split(
            lambda partition, scope: scope.restored(polished(to_expr(partition.risk)))
        )
        return self._formula(tree, RISK)

    @cached_property
    def confusion(self) -> sympy.ImmutableMatrix:
        shape = len(self.spec.labels), len(self.spec.decisions)

        def job(partition: Partition, scope: Scope) -> Any:
            chance = lambda i, j: polished(to_expr(partition.probability(int(i), int(j))))  # noqa: E731
            return scope.restored(sympy.ImmutableMatrix(*shape, chance))

        def entry(*place: int) -> Expr:
            return self._formula(
                mapped(tree, itemgetter(place)), lambda solved: solved.confusion[place]
            )

        tree = self.split(job)
        return sympy.ImmutableMatrix(*shape, entry)

    @cached_property
    def regions(self) -> dict[Hashable, Any]:
        def region(place: int, label: Hashable) -> Any:
            cases = by_case(mapped(tree, itemgetter(place)))
            return self._with_ends(cases, lambda solved: solved.regions[label])

        tree = self.split(lambda partition, scope: list(map(scope.restored, regions_of(partition))))
        return {label: region(place, label) for place, label in enumerate(self.spec.decisions)}

    @cached_property
    def g_max(self) -> Expr:
        x = self.spec.variables[0]
        tree = self.split(
            lambda partition, scope: scope.restored(envelope_formula(partition.top, x, partition))
        )
        *branches, (last, _) = (
            (_with_safe_ends(value), case) for value, case in leaves(merged(tree))
        )
        formula = Piecewise(*branches, (last, sympy.true), evaluate=False) if branches else last
        return self._with_ends(formula, attrgetter("g_max"))

    def _needs_numbers(self, *arguments: Any) -> NoReturn:
        raise no_closed_form(self.spec.free_symbols, "this needs numbers")

    error_value = error_by_quadrature = error_estimate = decide = posteriors = _needs_numbers
