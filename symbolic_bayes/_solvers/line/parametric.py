"""A problem on the line with symbols: its cases, each with its boundaries and winners."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from operator import attrgetter
from typing import NoReturn

import sympy
from sympy import Expr, Symbol

from ..._exact.cases.assumptions import ASSUMED
from ..._exact.cases.merging import by_case, leaves, merged
from ..._exact.cases.polishing import polished
from ..._exact.cases.signs import ImpossibleCase
from ..._exact.cases.splitting import CaseSplit, CaseSymbols
from ..._exact.containers import Points, stable
from ..._exact.naming import numbered, unused_stem
from ..._exact.quantities import no_closed_form, to_expr
from ..._exact.stand_ins import with_stand_ins
from ..._numerics.caching import cached_property
from ...errors import NoClosedForm
from ..parametric import ParametricSolution, Result
from ..solution import OnTheLine
from ..spec import ProblemSpec
from .partition import Partition
from .probability_tables import sum_of_choices, sum_of_minima
from .rendering import boundaries_of, boundary_stem
from .solution import Case, LineSolution, case_of


class ParametricLineSolution(ParametricSolution[LineSolution]):
    """Adds what only the line has: boundaries, winners and the list of cases."""

    @property
    def line(self) -> OnTheLine:
        return self

    def _solve_case(self, spec: ProblemSpec) -> LineSolution:
        solved = self.solver(spec)
        if not solved.proved:
            raise no_closed_form(self.spec.free_symbols, "the boundaries go on for ever")
        if _breaks_total_mass(solved.partition):
            raise ImpossibleCase
        return solved

    def split(self, job: Callable[[Partition, CaseSymbols], Result]) -> Result | CaseSplit:
        """Run a job on the partition of each case."""
        return self.in_each_case(lambda solved, scope: job(solved.partition, scope))

    @cached_property
    def _case_tree(self) -> Case | CaseSplit:
        def job(partition: Partition, scope: CaseSymbols) -> Case:
            case = case_of(partition, polished(to_expr(partition.error)))
            named = polished(case.named_error)
            names = self._unlike_the_parameters(case.names)
            return replace(
                case,
                boundaries=_boundaries_in_case(partition, scope),
                error=scope.restored(case.error),
                names=names,
                named_error=scope.restored(named.xreplace(dict(zip(case.names, names)))),
            )

        return self.split(job)

    def _unlike_the_parameters(self, names: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
        """Return other names for the boundaries, if a parameter is called x_1 or the like."""
        stem = unused_stem((boundary_stem(self.spec.variables[0]), *"tuc"), self.spec.free_symbols)
        return tuple(numbered(stem, len(names)))

    @cached_property
    def cases(self) -> tuple[Case, ...]:
        def answer(case: Case) -> Hashable:
            return tuple(case.boundaries), case.winners, case.error

        tree = merged(self._case_tree, answer)
        return tuple(
            replace(
                case,
                condition=condition,
                boundaries=stable(with_stand_ins(case.boundaries)),
                error=stable(with_stand_ins(case.error)),
            )
            for case, condition in leaves(tree)
        )

    @cached_property
    def proved(self) -> bool:
        return bool(self.cases)

    @cached_property
    def error(self) -> Expr:
        summed = (sum_of_minima if self.spec.costs.is_plain else sum_of_choices)(self.spec)
        return self.formula(attrgetter("error")) if summed is None else summed

    @cached_property
    def risk(self) -> Expr:
        summed = sum_of_minima(self.spec)
        return self.formula(attrgetter("risk")) if summed is None else summed

    @cached_property
    def boundaries(self) -> sympy.Basic:
        tree = self.split(_boundaries_in_case)
        return self._at_degenerate_values(by_case(tree), attrgetter("boundaries"))

    @property
    def winners(self) -> tuple[Hashable, ...]:
        if len({case.winners for case in self.cases}) > 1:
            raise NoClosedForm(
                "the winners differ from case to case; see Problem.cases, or pick a case with "
                "assume= or Problem.subs"
            )
        return self.cases[0].winners

    def _as_region(self, tree: sympy.Set | CaseSplit, label: Hashable) -> sympy.Basic:
        return self._at_degenerate_values(by_case(tree), lambda solved: solved.regions[label])

    def error_by_quadrature(self, digits: int) -> NoReturn:
        self._needs_numbers()


def _boundaries_in_case(partition: Partition, scope: CaseSymbols) -> Points:
    return scope.restored(Points(*map(polished, boundaries_of(partition))))


def _breaks_total_mass(partition: Partition) -> bool:
    """Whether one of two classes wins everywhere, though its prior is too small for that.

    If q*f >= p*g everywhere, then q >= p, since f and g have mass 1. Two densities with q = p
    must therefore cross, unless they are the same.
    """
    spec, winners = partition.spec, set(partition.decision_indices) - {None}
    if len(spec.classes) != 2 or not spec.costs.is_plain or len(winners) != 1:
        return False
    first, second = map(to_expr, spec.priors)
    lead = ASSUMED.get().possible_signs(first - second if 0 in winners else second - first).signs
    crossings = partition.envelope.crossings
    are_different = not partition.discrete and any(any(one.table.signs) for one in crossings)
    return 1 not in lead and (are_different or 0 not in lead)
