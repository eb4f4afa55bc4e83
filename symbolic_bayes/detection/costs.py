"""What a loss comes to for two classes: a risk that no rule avoids, and a weight on each mistake."""

from dataclasses import replace

from sympy import Add, Expr

from .._exact.quantities import ORACLE, from_expr, sign, to_expr
from .._inputs.numbers import exact
from .._solvers.spec import ProblemSpec
from ..errors import InvalidInput

ZERO_ONE = (0, 1), (1, 0)


def regrets(spec: ProblemSpec) -> tuple[Expr, Expr]:
    """Return how much more a false alarm and a miss cost than the right decision."""
    (right, alarm), (missed, found) = loss = spec.loss or ZERO_ONE
    both = exact(alarm - right), exact(missed - found)
    if any(r.is_positive is False or (ORACLE.get() and sign(from_expr(r)) <= 0) for r in both):
        raise InvalidInput(
            f"a mistake must cost more than a right decision, but the loss is {loss}"
        )
    return both


def without_loss(spec: ProblemSpec) -> tuple[Expr, ProblemSpec]:
    """Return the risk of always being right, and priors whose error is the rest. Their sum need not be 1."""
    loss = spec.loss or ZERO_ONE
    floor = Add(*(to_expr(prior) * loss[k][k] for k, prior in enumerate(spec.priors)))
    weights = tuple(prior * from_expr(regret) for prior, regret in zip(spec.priors, regrets(spec)))
    return floor, replace(spec, priors=weights, loss=None)
