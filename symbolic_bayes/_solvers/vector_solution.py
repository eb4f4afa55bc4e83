"""A problem whose point is one vector: a symbolic or vast number of observations, or matrices."""

from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, NoReturn

import sympy
from sympy import Expr, Float, S

from .._exact.quantities import no_closed_form, to_expr
from .._numerics.caching import cached_property
from .._numerics.status import Status
from ..distributions.distribution import on_support
from ..distributions.vectors.repeated import Repeated
from ..distributions.vectors.vector_form import VectorForm
from ..errors import InvalidInput, Undecided
from .equations import boundary_equation
from .estimates import Estimate, estimate_from_digits
from .line.solution import Case
from .solution import OnTheLine, Solution
from .spec import ProblemSpec
from .statistic import Reduction

if TYPE_CHECKING:
    from .space.observations import ManyObservations


class VectorSolution:
    """What the solutions for a whole vector share. ``form`` is any of the classes."""

    has_short_regions = True
    plane = None

    def __init__(self, spec: ProblemSpec, form: VectorForm) -> None:
        self.spec, self.form = spec, form

    @cached_property
    def g_max(self) -> Expr:
        spec = self.spec
        weighted = (
            to_expr(prior) * law.density(*spec.variables)
            for prior, law in zip(spec.priors, spec.classes)
        )
        return sympy.Max(*weighted, evaluate=False)

    def decide(self, points: object) -> NoReturn:
        self.form.needs_coordinates()

    posteriors = decide

    def _require_numbers(self) -> None:
        """Refuse in the user's own symbols, which a smaller problem may have renamed."""
        if self.spec.free_symbols:
            raise no_closed_form(self.spec.free_symbols, "this needs numbers")


class ReducedSolution(VectorSolution):
    """The solution in a sufficient statistic, whose boundaries, winners and cases it gives."""

    method_name = "sufficient statistic"

    def __init__(
        self, spec: ProblemSpec, form: VectorForm, reduction: Reduction, reduced: Solution
    ) -> None:
        super().__init__(spec, form)
        self.reduction, self.reduced = reduction, reduced

    @property
    def line(self) -> OnTheLine:
        return self

    @property
    def _reduced_line(self) -> OnTheLine:
        line = self.reduced.line
        if line is None:
            raise InvalidInput("the statistic has several coordinates; use regions here")
        return line

    @cached_property
    def error(self) -> Expr:
        return self.reduction.written_out(self.reduced.error)

    @cached_property
    def risk(self) -> Expr:
        return self.reduction.written_out(self.reduced.risk)

    @cached_property
    def confusion(self) -> sympy.ImmutableMatrix:
        return self.reduced.confusion.applyfunc(self.reduction.written_out)

    @cached_property
    def boundaries(self) -> sympy.Basic:
        return self.reduction.written_out(self._reduced_line.boundaries)

    @property
    def winners(self) -> tuple[Hashable, ...]:
        return self._reduced_line.winners

    @cached_property
    def cases(self) -> tuple[Case, ...]:
        write = self.reduction.written_out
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
        from .conditions import as_condition  # it loads NumPy

        spec = self.reduction.spec
        return {
            label: self.reduction.at_the_point(as_condition(region, spec.variables, spec))
            for label, region in self.reduced.regions.items()
        }

    @property
    def proved(self) -> bool:
        return self.reduced.proved

    @property
    def status(self) -> Status:
        return self.reduced.status

    @property
    def is_quick(self) -> bool:
        return self.reduced.is_quick

    def error_value(self, digits: int | None) -> Float:
        self._require_numbers()
        return self.reduced.error_value(digits)

    def error_by_quadrature(self, digits: int) -> Float:
        self._require_numbers()
        return self._reduced_line.error_by_quadrature(digits)

    def error_estimate(self, tolerance: float, seed: int, relative: float | None) -> Estimate:
        self._require_numbers()
        return self.reduced.error_estimate(tolerance, seed, relative)


class UnreducedSolution(VectorSolution):
    """The solution with no sufficient statistic. Two numeric classes still have their error."""

    proved = True

    def __reduce__(self) -> tuple[type, tuple[ProblemSpec, VectorForm]]:
        return UnreducedSolution, (self.spec, self.form)

    @property
    def line(self) -> OnTheLine:
        return self

    @cached_property
    def inversion(self) -> "ManyObservations | None":
        """The solution by the Hellinger transform, if that applies."""
        from .space.observations import ManyObservations

        return ManyObservations.attempt(self.spec)

    def _needs_a_statistic(self, *arguments: object, **options: object) -> NoReturn:
        reason = "these classes have no sufficient statistic with a known law"
        if unknown := self.form.size.free_symbols or self.spec.free_symbols:
            raise no_closed_form(unknown, reason)
        raise Undecided(f"{reason}; take fewer observations, or use detection.chernoff_bound")

    @property
    def boundaries(self) -> NoReturn:
        self._needs_a_statistic()

    winners = cases = boundaries
    error_by_quadrature = _needs_a_statistic

    @property
    def _inverted(self) -> Solution:
        return self.inversion or self._needs_a_statistic()

    @property
    def error(self) -> Expr:
        return self._inverted.error

    @property
    def risk(self) -> Expr:
        return self._inverted.risk

    @property
    def confusion(self) -> sympy.ImmutableMatrix:
        return self._inverted.confusion

    @property
    def status(self) -> Status:
        return self._inverted.status

    @property
    def method_name(self) -> str:
        return self._inverted.method_name

    @property
    def is_quick(self) -> bool:
        return self.inversion is not None and self.inversion.is_quick

    def error_value(self, digits: int | None) -> Float:
        self._require_numbers()
        return self._inverted.error_value(digits)

    def error_estimate(self, tolerance: float, seed: int, relative: float | None) -> Estimate:
        return estimate_from_digits(self, None)

    @cached_property
    def regions(self) -> dict[Hashable, sympy.Basic]:
        return {label: self._beats_the_rest(k) for k, label in enumerate(self.spec.decisions)}

    def _beats_the_rest(self, index: int) -> sympy.Basic:
        """Return where a decision is better than each earlier one, and as good as each later."""
        conditions = []
        for other in range(len(self.spec.decisions)):
            if other != index:
                relation = sympy.Gt if other < index else sympy.Ge
                conditions.append(relation(self._lead(index, other), 0, evaluate=False))
        return sympy.And(*conditions)

    def _lead(self, chosen: int, rival: int) -> Expr:
        """Return what is positive where one decision is better. A log ratio needs one support."""
        spec = self.spec
        if self._has_one_support:
            return boundary_equation(spec, spec.decisions[chosen], spec.decisions[rival]).lhs
        terms = (
            to_expr(prior * (spec.cost(truth, rival) - spec.cost(truth, chosen)))
            * law.density(*spec.variables)
            for truth, (prior, law) in enumerate(zip(spec.priors, spec.classes))
        )
        return sympy.Add(*terms)

    @cached_property
    def _has_one_support(self) -> bool:
        if not isinstance(self.form, Repeated):
            return True
        observation = self.form.observation(self.spec.variables[0])
        logs = (self.form.alike(law).single.log_density(*observation) for law in self.spec.classes)
        return len({on_support(log, S.NegativeInfinity)[1] for log in logs}) == 1
