"""Split a problem with symbols into cases, within its constraints and its assumptions."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from .._exact.cases.relations import SIGNS_OF, Assumption
from .._exact.cases.splitting import CaseSplit, CaseSymbols, split
from .._exact.quantities import Value, symbols_in, to_expr
from .._inputs.symbols import read_conditions
from ..distributions.distribution import Constraint, Distribution
from ..distributions.family import Count, Family
from ..errors import InvalidInput
from .spec import ProblemSpec

Result = TypeVar("Result")


def constraints_of(
    classes: Iterable[Distribution], priors: Iterable[Value] = ()
) -> list[Constraint]:
    """Return what must be positive in valid classes and priors, each with whether 0 will do."""
    own = [constraint for part in classes for constraint in part.constraints()]
    return own + [Constraint(to_expr(prior), False) for prior in priors if symbols_in(prior)]


def split_spec(
    spec: ProblemSpec, job: Callable[[ProblemSpec, CaseSymbols], Result], *others: Symbol
) -> Result | CaseSplit:
    """Run a job on the spec of each case. ``scope.restored`` gives the user's symbols back.

    ``others`` are further symbols that the job may ask about.
    """
    symbols = spec.all_symbols.union(others)
    return _split(spec, symbols, lambda scope: job(spec_in_case(spec, scope), scope))


def spec_in_case(spec: ProblemSpec, scope: CaseSymbols) -> ProblemSpec:
    """Return a spec in the working symbols of a case, whose scope knows the assumptions."""
    return spec.assuming(()).subs(scope.values)


def _split(
    spec: ProblemSpec, symbols: Iterable[Symbol], job: Callable[[CaseSymbols], Result]
) -> Result | CaseSplit:
    constraints = constraints_of(spec.classes, spec.priors)
    assumed = [fact for assumption in spec.assumptions for fact in assumption.facts()]
    return split(sorted(symbols, key=str), constraints, job, assumed, counts_in(spec))


def counts_in(spec: ProblemSpec) -> set[Expr]:
    """Return the parameters that must be whole numbers, such as a binomial's n."""
    families = (law for law in spec.classes if isinstance(law, Family))
    return {
        value
        for law in families
        for name, value in zip(law.names, law.parameters)
        if law.kinds[name] == Count
    }


def with_assumptions(spec: ProblemSpec, assume: object) -> ProblemSpec:
    """Return a spec under the relations that a user gives, once they are known to be consistent."""
    assumed = spec.assuming(read_assumptions(assume, spec.free_symbols))
    check_assumptions(assumed)
    return assumed


def read_assumptions(assume: object, parameters: set[Symbol]) -> list[Assumption]:
    """Return the relations that a user gives, each checked to be one between the parameters."""
    relations = read_conditions(assume, parameters, "an assumption")
    return [_assumption(one, parameters) for one in relations if one is not sympy.true]


def _assumption(relation: Boolean, parameters: set[Symbol]) -> Assumption:
    if relation is sympy.false:
        raise InvalidInput(
            "an assumption is false whatever the symbols stand for; correct it, and write an "
            "equation as sympy.Eq(a, b) or as text, since Python's a == b is just False"
        )
    if type(relation) not in SIGNS_OF:
        raise InvalidInput(
            f"an assumption must be one relation such as a < b, not {relation}; give a list of "
            "those that all hold, and make a problem for each side of an 'or'"
        )
    if unknown := relation.free_symbols - parameters:
        names = sorted(symbol.name for symbol in parameters)
        raise InvalidInput(
            f"the assumption {relation} speaks of {min(map(str, unknown))}, which is not a "
            f"parameter; this problem has {names or 'none'}"
        )
    return Assumption(relation.lhs, relation.rhs, type(relation))


def check_assumptions(spec: ProblemSpec) -> None:
    """Refuse assumptions that contradict each other, or the classes' own constraints."""
    if not spec.assumptions:
        return
    symbols = (symbol for symbol in spec.all_symbols if isinstance(symbol, Symbol))
    try:
        _split(spec, symbols, lambda scope: True)
    except InvalidInput:
        listed = ", ".join(str(assumption.relation) for assumption in spec.assumptions)
        raise InvalidInput(
            f"no values of the symbols meet the assumptions {listed} and keep every class and "
            "prior valid; drop or correct one of them"
        ) from None
