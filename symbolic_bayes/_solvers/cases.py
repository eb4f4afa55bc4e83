"""Split a problem with symbols into cases, within its constraints and its assumptions."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from sympy import Expr, Symbol

from .._exact.cases.splitting import Scope, Split, split
from .._exact.quantities import Value, symbols_in, to_expr
from ..distributions.distribution import Distribution
from ..errors import InvalidInput
from .spec import ProblemSpec

Result = TypeVar("Result")


def constraints_of(
    classes: Iterable[Distribution], priors: Iterable[Value] = ()
) -> list[tuple[Expr, bool]]:
    """Return what must be positive in valid classes and priors, each with whether 0 will do."""
    own = [constraint for part in classes for constraint in getattr(part, "constraints", list)()]
    return own + [(to_expr(prior), False) for prior in priors if symbols_in(prior)]


def split_spec(
    spec: ProblemSpec, job: Callable[[ProblemSpec, Scope], Result], *others: Symbol
) -> Result | Split:
    """Run a job on the spec of each case. ``scope.restored`` gives the user's symbols back.

    ``others`` are further symbols that the job may ask about.
    """
    symbols = spec.free_symbols.union(others, *(given.free_symbols for given in spec.assumptions))
    bare = spec.assuming(())  # within a case, the scope knows the assumptions
    return split(
        sorted(symbols, key=str),
        constraints_of(spec.classes, spec.priors),
        lambda scope: job(bare.subs(scope.values), scope),
        [fact for assumption in spec.assumptions for fact in assumption.facts()],
    )


def check_assumptions(spec: ProblemSpec) -> None:
    """Refuse assumptions that contradict each other, or the classes' own constraints."""
    try:
        split_spec(spec, lambda case, scope: True)
    except InvalidInput:
        listed = ", ".join(str(assumption.relation) for assumption in spec.assumptions)
        raise InvalidInput(
            f"no values of the symbols meet the assumptions {listed} and keep every class and "
            "prior valid; drop or correct one of them"
        ) from None
