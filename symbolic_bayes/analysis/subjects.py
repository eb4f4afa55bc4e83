"""What is swept or solved for: the error or the risk of a problem, or a formula such as a mean."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

import sympy
from sympy import Expr, Float, Symbol
from sympy.logic.boolalg import Boolean

from .._exact.computed import fingerprint, status_of
from .._exact.containers import HasOrigin
from .._exact.forms import substitute
from .._inputs.symbols import read_substitutions
from .._numerics.status import Status
from .._questions.averaging.mean import Average
from .._questions.coincidences import coincidences
from .._questions.criteria import Criterion
from .._solvers.cases import constraints_of
from .._solvers.solution import DEFAULT_DIGITS
from ..distributions.distribution import Distribution
from ..distributions.family import Count, Family
from ..distributions.independent import Independent
from ..distributions.mixtures import Mixture
from ..distributions.transformed import Affine, Truncated
from ..distributions.vectors.observations import Observations
from ..distributions.vectors.repeated import Repeated
from ..errors import InvalidInput, NoClosedForm, Undecided
from ..problem import Problem

FEW_PROBLEMS = 100  # on the line, where each takes a millisecond and a formula up to a second
FEW_EVALUATIONS = 10  # of a formula by SymPy, which take as long as to compile it


@dataclass(frozen=True)
class OfProblem:
    """The error or the risk of a problem. The members that give numbers need it to be numeric."""

    problem: Problem
    criterion: Criterion

    @property
    def parameters(self) -> tuple[Symbol, ...]:
        """Its symbols, in the order of their names."""
        return self.problem.parameters

    def subs(self, values: Mapping[Symbol, object]) -> "OfProblem":
        """Put in values, or raise ``InvalidInput``."""
        return OfProblem(self.problem.subs(values), self.criterion)

    def reduced(self) -> "OfProblem":
        """Return it in a sufficient statistic, if that spares listing many observations."""
        spec = self.problem.spec
        if spec.is_vector_form or all(isinstance(law, Independent) for law in spec.classes):
            with suppress(NoClosedForm):
                if self.problem.reduced.parameters == self.parameters:
                    return OfProblem(self.problem.reduced, self.criterion)
        return self

    def formula(self) -> Expr:
        """Return it in its symbols, or raise ``NoClosedForm``."""
        return self.criterion.formula(self.problem.solution)

    @property
    def few_points(self) -> int:
        """So many are solved one by one sooner than by a formula. In space each class costs."""
        spec = self.problem.spec
        return FEW_PROBLEMS if len(spec.variables) == 1 else FEW_PROBLEMS // len(spec.classes)

    def digits(self, digits: int | None = None) -> Float:
        """Return its digits, or raise ``Undecided``."""
        return self.criterion.digits(self.problem.solution, digits)

    def estimate(self, relative: float | None = None) -> tuple[float, float]:
        """Return a simulated value and its standard error."""
        return self.criterion.estimate(self.problem.solution, relative)

    @property
    def status(self) -> Status:
        """How its value is known."""
        return self.problem.status

    @property
    def is_quick(self) -> bool:
        """Whether its digits come quickly."""
        return self.problem.solution.is_quick

    @property
    def may_zigzag(self) -> bool:
        """More data never raise the risk, but they may raise the error of a rule with costs."""
        return self.criterion is Criterion.ERROR and not self.problem.spec.costs.is_plain

    def margins(self) -> list[Expr]:
        """Return expressions that change sign where the symbols stop being valid."""
        spec = self.problem.spec
        own = [expr for expr, _ in constraints_of(spec.classes, spec.priors)]
        return own + [expr for given in spec.assumptions for expr, _ in given.facts()]

    def coincidences(self) -> list[Expr]:
        """Return expressions that are 0 where it may peak."""
        return coincidences(self.problem.classes)

    def counts(self) -> set[Expr]:
        """Return the expressions that must be whole numbers."""
        return {count for law in self.problem.classes for count in _counts_in(law)}

    def strictly_admissible(self) -> Boolean:
        """Return the condition that the symbols are valid, and keep the assumptions."""
        problem, known = self.problem, set(self.parameters)
        constraints = constraints_of(problem.classes, problem.spec.priors)
        inside = [sympy.Gt(expr, 0, evaluate=False) for expr, _ in constraints]
        assumed = [relation for relation in problem.assumptions if relation.free_symbols <= known]
        counts = (count for count in self.counts() if not count.is_Atom)  # such as n/2
        whole = [sympy.Le(count, sympy.floor(count), evaluate=False) for count in counts]
        return sympy.And(*inside, *assumed, *whole)

    @property
    def fingerprint(self) -> str:
        """A short text that is equal for two only if they are."""
        return self.problem.spec.fingerprint(self.criterion)


@dataclass(frozen=True)
class OfFormula:
    """A formula for an error or a risk, with the same members. It is valid where it is real."""

    expr: Expr
    criterion: Criterion
    may_zigzag = False
    few_points = FEW_EVALUATIONS

    @property
    def parameters(self) -> tuple[Symbol, ...]:
        return tuple(sorted(self.expr.free_symbols, key=str))

    def subs(self, values: Mapping[Symbol, object]) -> "OfFormula":
        exact = read_substitutions(values, self.expr.free_symbols, owner="this formula")
        if isinstance(self.expr, HasOrigin):  # its own ``subs`` solves anew at degenerate values
            return OfFormula(self.expr.subs(exact, simultaneous=len(exact) > 1), self.criterion)
        return OfFormula(substitute(self.expr, exact), self.criterion)  # SymPy's may hang

    def reduced(self) -> "OfFormula":
        return self

    def formula(self) -> Expr:
        if self.expr.has(Average):
            raise NoClosedForm("this mean is an integral, and is worked out at each point")
        return self.expr

    def digits(self, digits: int | None = None) -> Float:
        value = self.expr.evalf(digits or DEFAULT_DIGITS)
        if not (value.is_Number and value.is_finite):
            raise InvalidInput(f"the formula is {value} at these values; give others")
        return Float(value)

    def estimate(self, relative: float | None = None) -> tuple[float, float]:
        raise Undecided("the formula has no digits at these values; give others")

    @property
    def status(self) -> Status:
        return status_of(self.expr)

    @property
    def is_quick(self) -> bool:
        return self.status is Status.PROVED

    def margins(self) -> list[Expr]:
        return []

    def coincidences(self) -> list[Expr]:
        return []

    def counts(self) -> set[Expr]:
        return set()

    def strictly_admissible(self) -> Boolean:
        return sympy.true

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.expr)


Subject = OfProblem | OfFormula


def _counts_in(law: Distribution) -> Iterator[Expr]:
    if isinstance(law, Repeated):
        yield law.count
    if isinstance(law, Repeated | Observations):
        yield from _counts_in(law.single)
    elif isinstance(law, Mixture | Independent):
        for component in law.components:
            yield from _counts_in(component)
    elif isinstance(law, Affine | Truncated):
        yield from _counts_in(law.law)
    elif isinstance(law, Family):
        named = zip(law.names, law.parameters)
        yield from (value for name, value in named if law.kinds[name] == Count)


def read_subject(given: object, criterion: Criterion, caller: str) -> Subject:
    """Return what a user gives to be swept or solved."""
    if isinstance(given, Problem):
        return OfProblem(given, criterion)
    if isinstance(given, Expr):
        return OfFormula(given, criterion)
    raise InvalidInput(
        f"{caller} takes a Problem, or a formula such as its average or the error of an "
        f"evaluated rule, not {type(given).__name__}"
    )
