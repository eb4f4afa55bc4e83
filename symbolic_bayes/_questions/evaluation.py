"""How a given rule does on a problem: the record of its rates."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Protocol, TypeVar

import sympy
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from .._documents import Block, Printable
from .._exact.cancellation_safe import CancellationSafe
from .._exact.cases.merging import as_piecewise, leaves, merged, polished
from .._exact.cases.splitting import CaseSplit, CaseSymbols
from .._exact.computed import NumericConstant, status_of
from .._exact.constants import HeldRational
from .._exact.containers import with_stable_constants
from .._exact.forms import height
from .._exact.prints_as import unguarded
from .._exact.quantities import BASE_BITS
from .._numerics import enclose, precision
from .._numerics.caching import cached_property
from .._numerics.status import Status
from .._solvers.cases import split_spec
from .._solvers.reporting import reported_error
from .._solvers.solution import Solution
from .._solvers.solve import solve
from .._solvers.space.events.event import put_in
from .._solvers.space.methods.plane.sides import TIE_BITS
from .._solvers.spec import REJECT, ProblemSpec
from ..errors import InvalidInput, NoClosedForm, Undecided
from .criteria import Criterion
from .decimals import shortened
from .rules import GivenRule
from .tally import Tally

Result = TypeVar("Result")
LONGEST_TYPED, LONGEST_ROOT = 10**14, 10**6  # the terms of a fraction, and of one under a root
GAP_ORDER = 4  # an excess is seldom below this power of the difference between two classes


class RuleByCase(Protocol):
    """A rule that may take another form in each case of the symbols."""

    def symbols(self, spec: ProblemSpec) -> set[Symbol]:
        """Return the parameters of the rule."""

    def within(self, spec: ProblemSpec, scope: CaseSymbols | None) -> GivenRule:
        """Return the rule for the spec of one case; without symbols there is no scope."""


class Evaluation(Printable):
    """How a rule does on the classes of a problem.

    ``Problem.evaluate`` and ``Problem.best_linear`` return one. Unless ``status`` is
    ``"estimated"``, each rate is an exact formula, and ``sympy.N`` gives its digits. Of two
    classes, the second is the positive one.

    Attributes
    ----------
    spec
        The classes, priors and costs.
    statistic : Expr or None
        If the rule was solved in a sufficient statistic, its formula. ``spec`` is then in that.
    standard_error : float
        That of ``error``; 0 unless it is estimated.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> p = sb.Problem({"well": sb.Normal(0, 1), "ill": sb.Normal(2, 1)}, [0.9, 0.1])
    >>> found = p.evaluate("x > 1.5")
    >>> found.sensitivity, found.specificity, round(found.ppv, 3)
    (Phi(1/2), Phi(3/2), 0.535)
    """

    def __init__(
        self,
        spec: ProblemSpec,
        given: RuleByCase,
        standard_error: float = 0.0,
        statistic: Expr | None = None,
    ) -> None:
        self.statistic = statistic
        self.spec, self.given, self.standard_error = spec, given, standard_error
        self.parameters = tuple(sorted(spec.free_symbols | given.symbols(spec), key=str))

    def __reduce__(self) -> tuple[object, ...]:
        return Evaluation, (self.spec, self.given, self.standard_error, self.statistic)

    @cached_property
    def tally(self) -> Tally:
        """The masses of the regions, if there are no symbols. For the package's own use."""
        with precision(BASE_BITS):
            return Tally(self.spec, self.given.within(self.spec, None))

    def in_each_case(
        self, job: Callable[[Tally, CaseSymbols | None], Result]
    ) -> Result | CaseSplit:
        """Run a job on the tally of each case. For the package's own use.

        Parameters
        ----------
        job : callable
            It also gets the scope of the case, or None if there are no symbols.
        """
        if not self.parameters:
            with precision(BASE_BITS):
                return job(self.tally, None)

        def in_case(spec: ProblemSpec, scope: CaseSymbols) -> Result:
            return job(Tally(spec, self.given.within(spec, scope)), scope)

        try:
            return split_spec(self.spec, in_case, *self.parameters)
        except (NoClosedForm, Undecided) as refusal:
            is_own = bool(self.given.symbols(self.spec) - self.spec.free_symbols)
            if not is_own and isinstance(refusal, NoClosedForm):
                raise
            names = ", ".join(map(str, self.parameters))
            cure = "write numbers in the rule" if is_own else "give values with Problem.subs"
            raise NoClosedForm(f"this rule's error has no formula in {names}; {cure}") from None

    def _formula(self, rate: Callable[[Tally], Expr]) -> Expr:
        def job(tally: Tally, scope: CaseSymbols | None) -> Expr:
            found = rate(tally)
            return scope.restored(polished(found)) if scope else found

        tree = self.in_each_case(job)
        if self.standard_error:
            return sympy.N(tree)
        return _legible(as_piecewise(tree) if self.parameters else tree)

    @cached_property
    def error(self) -> Expr:
        """The probability of naming a wrong class. A rejection is no error."""
        return self._formula(Tally.error)

    @cached_property
    def risk(self) -> Expr:
        """The expected loss. With the default costs it is the error."""
        if self.spec.costs.is_plain:
            return self.error
        return with_stable_constants(self._formula(Tally.risk))  # gains may cancel the losses

    def _rate(self, truth: int, decision: int) -> Expr:
        return self._formula(partial(Tally.rate, truth=int(truth), decision=int(decision)))

    @cached_property
    def confusion(self) -> sympy.ImmutableMatrix:
        """Entry i, j is P(decide j | class i). With ``reject``, a last column holds rejections."""
        return sympy.ImmutableMatrix(len(self.spec.labels), len(self.spec.decisions), self._rate)

    @cached_property
    def status(self) -> Status:
        """How the rates are known: ``"proved"``, ``"converged"`` or ``"estimated"``."""
        return Status.ESTIMATED if self.standard_error else status_of(self.error)

    def _require_two(self, member: str) -> None:
        if len(self.spec.labels) != 2:
            raise InvalidInput(
                f"{member} is for two classes, not {len(self.spec.labels)}; use confusion"
            )

    @property
    def sensitivity(self) -> Expr:
        """P(the second class is named | it is true)."""
        self._require_two("sensitivity")
        return self._rate(1, 1)

    @property
    def specificity(self) -> Expr:
        """P(the first class is named | it is true)."""
        self._require_two("specificity")
        return self._rate(0, 0)

    @property
    def ppv(self) -> Expr:
        """The positive predictive value, P(the second class is true | it is named), or NaN."""
        self._require_two("ppv")
        return self._formula(partial(Tally.predictive_value, decision=1))

    @property
    def npv(self) -> Expr:
        """The negative predictive value, P(the first class is true | it is named), or NaN."""
        self._require_two("npv")
        return self._formula(partial(Tally.predictive_value, decision=0))

    @cached_property
    def bayes(self) -> Solution:
        """The solution for the same classes. For the package's own use."""
        return solve(self.spec)

    @cached_property
    def excess(self) -> Expr:
        """What the rule loses against the Bayes rule: its risk less the least possible."""
        bayes, is_plain = self.bayes, self.spec.costs.is_plain
        if not self.spec.free_symbols and is_plain and bayes.status is Status.ESTIMATED:
            return sympy.N(self.risk - reported_error(bayes).value)
        least = Criterion.RISK.formula(bayes)
        if self.standard_error:
            return sympy.N(self.risk - least)
        gap = unguarded(self.risk) - unguarded(least)
        if gap.has(NumericConstant):
            return _legible(gap)
        return S.Zero if gap.is_number and _is_tie(gap) else _legible(CancellationSafe(gap))

    @cached_property
    def regions(self) -> dict[Hashable, Boolean]:
        """The condition under which each label is decided."""

        def job(tally: Tally, scope: CaseSymbols | None) -> tuple[Boolean, ...]:
            if not tally.rule.conditions:
                raise NoClosedForm("this rule has no formula; call it, or plot its evaluation")
            regions = tally.rule.regions(tally.spec).values()
            back = dict(scope.back) if scope else {}
            if self.statistic is not None:
                back[self.spec.variables[0]] = self.statistic
            return tuple(put_in(region, back) for region in regions)

        tree = self.in_each_case(job)
        return {
            label: _legible(
                sympy.Or(*(case & found[index] for found, case in leaves(merged(tree))))
            )
            for index, label in enumerate(self.spec.decisions)
        }

    @property
    def rule(self) -> Boolean | dict[Hashable, Boolean]:
        """The rule as ``evaluate`` takes it: where the second class is named, or ``regions``."""
        is_binary = len(self.spec.labels) == 2 and self.regions.get(REJECT, S.false) is S.false
        return self.regions[self.spec.labels[1]] if is_binary else self.regions

    def _blocks(self) -> Iterator[Block]:
        from .report import report

        return report(self)


def _is_tie(gap: Expr) -> bool:
    """Whether two risks agree, as do those of the Bayes rule written in two ways.

    A proof could take minutes. Classes that differ in their n-th bit leave a gap of a few times n
    bits, so the risks are compared well beyond the length of the numbers in them.
    """
    numbers = [gap, *(held.value for held in gap.atoms(HeldRational))]
    length = max(map(height, numbers)).bit_length()
    for bits in (BASE_BITS, TIE_BITS + GAP_ORDER * length):
        with precision(bits):
            ball = enclose(gap)
        if ball > 0 or ball < 0:
            return False
    return ball.is_finite()


def _legible(formula: sympy.Basic) -> sympy.Basic:
    """Round the numbers of a formula in print if they were computed, and so are long."""
    roots = (power.base for power in formula.atoms(sympy.Pow) if power.base.is_Rational)
    is_long = height(formula) > LONGEST_TYPED or any(height(base) > LONGEST_ROOT for base in roots)
    return shortened(formula) if is_long else formula
