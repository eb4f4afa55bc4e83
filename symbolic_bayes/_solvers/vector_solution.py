"""A problem whose point is one vector: it is solved in a sufficient statistic."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, NoReturn

import sympy
from sympy import Expr, Float

from .._exact.containers import ByCase
from .._exact.quantities import no_closed_form, to_expr
from .._numerics.caching import cached_property
from .._numerics.status import Status
from ..distributions.vectors.vector_form import VectorForm
from ..errors import InvalidInput, Undecided
from .equations import boundary_equation
from .estimates import Estimate
from .line.solution import Case
from .solution import OnTheLine, Solution
from .spec import ProblemSpec
from .statistic import Reduction, reduction_of

if TYPE_CHECKING:
    from .space.observations import ManyObservations


class VectorSolution:
    """The ``Solution`` for a symbolic or vast number of observations, and for matrix symbols.

    Its boundaries, winners and cases are those in the statistic. ``form`` is any of the classes.
    """

    has_short_regions = True
    plane = None

    def __init__(
        self, spec: ProblemSpec, form: VectorForm, solve: Callable[[ProblemSpec], Solution]
    ) -> None:
        self.spec, self._form, self._solve = spec, form, solve

    @property
    def line(self) -> OnTheLine:
        return self

    @cached_property
    def reduction(self) -> Reduction | None:
        """The smaller problem, if there is one."""
        return reduction_of(self.spec)

    @cached_property
    def inversion(self) -> "ManyObservations | None":
        """The solution by the Hellinger transform, where there is no smaller problem."""
        if self.reduction is not None:
            return None
        from .space.observations import ManyObservations

        return ManyObservations.attempt(self.spec)

    @property
    def found(self) -> Reduction:
        """The smaller problem, or else the error that says why there is none."""
        if self.reduction is not None:
            return self.reduction
        reason = "these classes have no sufficient statistic with a known law"
        if unknown := self._form.size.free_symbols:
            raise no_closed_form(unknown, reason)
        if self.spec.free_symbols:
            raise no_closed_form(self.spec.free_symbols, reason)
        raise Undecided(f"{reason}; take fewer observations, or use detection.chernoff_bound")

    @cached_property
    def reduced(self) -> Solution:
        """The solution of the smaller problem."""
        return self._solve(self.found.spec)

    @property
    def _reduced_line(self) -> OnTheLine:
        line = self.reduced.line
        if line is None:
            raise InvalidInput("the statistic has several coordinates; use regions here")
        return line

    @cached_property
    def error(self) -> Expr:
        if self.inversion is not None:
            return self.inversion.error
        return self.found.written_out(self.reduced.error)

    @cached_property
    def risk(self) -> Expr:
        if self.inversion is not None:
            return self.inversion.risk
        return self.found.written_out(self.reduced.risk)

    @cached_property
    def confusion(self) -> sympy.ImmutableMatrix:
        if self.inversion is not None:
            return self.inversion.confusion
        return self.reduced.confusion.applyfunc(self.found.written_out)

    @cached_property
    def boundaries(self) -> sympy.Basic:
        return self.found.written_out(self._reduced_line.boundaries)

    @property
    def winners(self) -> tuple[Hashable, ...]:
        return self._reduced_line.winners

    @cached_property
    def cases(self) -> tuple[Case, ...]:
        write = self.found.written_out
        return tuple(
            replace(
                case,
                condition=write(case.condition),
                boundaries=write(case.boundaries),
                error=write(case.error),
            )
            for case in self._reduced_line.cases
        )

    @cached_property
    def regions(self) -> dict[Hashable, sympy.Basic]:
        decisions = self.spec.decisions
        if self.reduction is None:
            return {label: self._beats_the_rest(index) for index, label in enumerate(decisions)}
        statistic = self.reduction.spec.variables[0]
        return {
            label: self.reduction.at_the_point(_as_condition(region, statistic))
            for label, region in self.reduced.regions.items()
        }

    def _beats_the_rest(self, index: int) -> sympy.Basic:
        """Return where a decision is better than each earlier one, and as good as each later."""
        decisions, conditions = self.spec.decisions, []
        for other, rival in enumerate(decisions):
            if other != index:
                lead = boundary_equation(self.spec, decisions[index], rival).lhs
                relation = sympy.Gt if other < index else sympy.Ge
                conditions.append(relation(lead, 0, evaluate=False))
        return sympy.And(*conditions)

    @cached_property
    def g_max(self) -> Expr:
        spec = self.spec
        weighted = (
            to_expr(prior) * law.density(*spec.variables)
            for prior, law in zip(spec.priors, spec.classes)
        )
        return sympy.Max(*weighted, evaluate=False)

    @property
    def proved(self) -> bool:
        return self.reduction is None or self.reduced.proved

    @property
    def status(self) -> Status:
        return (self.inversion or self.reduced).status

    @property
    def method_name(self) -> str:
        return "sufficient statistic" if self.inversion is None else self.inversion.method_name

    @property
    def is_quick(self) -> bool:
        if self.inversion is not None:
            return self.inversion.is_quick
        return self.reduction is not None and self.reduced.is_quick

    @property
    def _numeric(self) -> Solution:
        if self.spec.free_symbols:
            raise no_closed_form(self.spec.free_symbols, "this needs numbers")
        return self.reduced

    def error_value(self, digits: int | None) -> Float:
        return (self.inversion or self._numeric).error_value(digits)

    def error_by_quadrature(self, digits: int) -> Float:
        self._numeric  # noqa: B018 (refuses symbols in the user's own terms)
        return self._reduced_line.error_by_quadrature(digits)

    def error_estimate(self, tolerance: float, seed: int, relative: float | None) -> Estimate:
        return self._numeric.error_estimate(tolerance, seed, relative)

    def decide(self, points: object) -> NoReturn:
        self._form.needs_coordinates()

    posteriors = decide


def _as_condition(region: sympy.Basic, statistic: sympy.Symbol) -> sympy.Basic:
    """Return a set, or a set for each case, as a condition on the statistic."""
    if isinstance(region, ByCase):
        return sympy.Or(*(case & _as_condition(part, statistic) for part, case in region.args))
    if isinstance(region, sympy.Intersection):  # with the integers, where a count lies anyway
        parts = (part for part in region.args if part is not sympy.S.Integers)
        return sympy.And(*(_as_condition(part, statistic) for part in parts))
    if isinstance(region, sympy.Union):
        return sympy.Or(*(_as_condition(part, statistic) for part in region.args))
    if isinstance(region, sympy.Range):
        region = sympy.Interval(region.inf, region.sup)
    if not isinstance(region, sympy.Interval):
        return region.as_relational(statistic) if isinstance(region, sympy.Set) else region
    ends = []
    if region.start.is_infinite is not True:
        above = sympy.Gt if region.left_open else sympy.Ge
        ends.append(above(statistic, region.start, evaluate=False))
    if region.end.is_infinite is not True:
        below = sympy.Lt if region.right_open else sympy.Le
        ends.append(below(statistic, region.end, evaluate=False))
    return sympy.And(*ends)
