"""A problem with symbols, in any dimension: the numeric solver, run once for each case."""

from collections.abc import Callable, Hashable
from operator import attrgetter, itemgetter
from typing import Generic, NoReturn, TypeVar, cast

import sympy
from sympy import Expr

from .._exact.cases.merging import as_piecewise, envelope_by_case, leaves, mapped, merged
from .._exact.cases.polishing import polished
from .._exact.cases.splitting import CaseSplit, CaseSymbols, split_further
from .._exact.computed import status_of
from .._exact.containers import Piecewise
from .._exact.quantities import no_closed_form
from .._exact.stand_ins import ConditionSide
from .._numerics.caching import cached_property
from .._numerics.status import Status
from .cases import constraints_of, spec_in_case, split_spec
from .degenerate import at_degenerate_values
from .solution import InThePlane, OnTheLine, Solution
from .spec import ProblemSpec

Solved = TypeVar("Solved", bound=Solution)
Result = TypeVar("Result")
Member = Callable[[Solution], sympy.Basic]


class ParametricSolution(Generic[Solved]):
    """A ``Solution`` whose formulas are right for every admissible value of the symbols.

    ``solver`` is the solution for numbers. It takes each sign from ``quantities.sign``, so it runs
    unchanged on symbols, as long as the current case can answer.
    """

    has_short_regions = True

    def __init__(self, spec: ProblemSpec, solver: Callable[[ProblemSpec], Solved]) -> None:
        self.spec, self.solver = spec, solver
        self._solved: dict[CaseSymbols, Solved] = {}

    @property
    def line(self) -> OnTheLine | None:
        return None

    @property
    def plane(self) -> InThePlane | None:
        return None

    def in_each_case(self, job: Callable[[Solved, CaseSymbols], Result]) -> Result | CaseSplit:
        """Run a job on the solution of each case. ``scope.restored`` gives the symbols back."""

        def in_case(scope: CaseSymbols) -> Result:
            # A job that splits its case leaves the solution half done, so that is not put back.
            solved = self._solved.pop(scope, None)
            if solved is None:
                return job(self._solve_case(spec_in_case(self.spec, scope)), scope)
            result = job(solved, scope)
            self._solved[scope] = solved
            return result

        return split_further(self._scopes, in_case)

    @cached_property
    def _scopes(self) -> CaseSymbols | CaseSplit:
        """The cases of the solver alone. All are found, or refused, before any formula is built."""

        def solve(spec: ProblemSpec, scope: CaseSymbols) -> CaseSymbols:
            self._solved[scope] = self._solve_case(spec)
            return scope

        return split_spec(self.spec, solve)

    def _solve_case(self, spec: ProblemSpec) -> Solved:
        return self.solver(spec)

    def _at_degenerate_values(
        self, formula: sympy.Basic, member: Callable[[Solved], sympy.Basic]
    ) -> sympy.Basic:
        def answer(spec: ProblemSpec) -> sympy.Basic:
            if spec.free_symbols:  # it then has the same members, as formulas over its cases
                return member(cast(Solved, type(self)(spec, self.solver)))
            return member(self.solver(spec))

        return at_degenerate_values(formula, self.spec, answer)

    def _as_formula(self, tree: Expr | CaseSplit, member: Member) -> Expr:
        """Return a tree as one formula; NaN for a value out of range, where conditions mislead."""
        formula = as_piecewise(tree)
        if formula.has(ConditionSide):
            constraints = constraints_of(self.spec.classes, self.spec.priors)
            invalid = sympy.Or(*(expr < 0 if closed else expr <= 0 for expr, closed in constraints))
            if invalid is not sympy.false:
                formula = Piecewise((sympy.nan, invalid), *formula.args, evaluate=False)
        return self._at_degenerate_values(formula, member)

    def formula(self, member: Member) -> Expr:
        """Return a number that each case's solution gives, as one formula over all the cases."""
        tree = self.in_each_case(lambda solved, scope: scope.restored(polished(member(solved))))
        return self._as_formula(tree, member)

    @cached_property
    def error(self) -> Expr:
        return self.formula(attrgetter("error"))

    @cached_property
    def risk(self) -> Expr:
        return self.formula(attrgetter("risk"))

    @cached_property
    def confusion(self) -> sympy.ImmutableMatrix:
        tree = self.in_each_case(
            lambda solved, scope: scope.restored(solved.confusion.applyfunc(polished))
        )

        def entry(truth: int, decision: int) -> Expr:
            entries = mapped(tree, itemgetter((truth, decision)))
            return self._as_formula(entries, lambda solved: solved.confusion[truth, decision])

        return sympy.ImmutableMatrix(len(self.spec.labels), len(self.spec.decisions), entry)

    @cached_property
    def regions(self) -> dict[Hashable, sympy.Basic]:
        tree = self.in_each_case(
            lambda solved, scope: tuple(map(scope.restored, solved.regions.values()))
        )
        return {
            label: self._as_region(mapped(tree, itemgetter(index)), label)
            for index, label in enumerate(self.spec.decisions)
        }

    def _as_region(self, tree: sympy.Basic | CaseSplit, label: Hashable) -> sympy.Basic:
        """Return the condition that one of the cases holds, and the point is in its region."""
        return sympy.Or(*(sympy.And(case, region) for region, case in leaves(merged(tree))))

    @cached_property
    def g_max(self) -> Expr:
        tree = self.in_each_case(lambda solved, scope: scope.restored(solved.g_max))
        return self._at_degenerate_values(envelope_by_case(tree), attrgetter("g_max"))

    @cached_property
    def proved(self) -> bool:
        tree = self.in_each_case(lambda solved, scope: solved.proved)
        return all(proved for proved, _ in leaves(tree))

    @property
    def status(self) -> Status:
        return status_of(self.error)

    @cached_property
    def method_name(self) -> str:
        """The method of the most general case, which is the first that the split reaches."""
        tree = self.in_each_case(lambda solved, scope: solved.method_name)
        return next(name for name, _ in leaves(tree))

    @property
    def is_quick(self) -> bool:
        return False

    def _needs_numbers(self, *arguments: object, **options: object) -> NoReturn:
        raise no_closed_form(self.spec.free_symbols, "this needs numbers")

    error_value = error_estimate = decide = posteriors = _needs_numbers
