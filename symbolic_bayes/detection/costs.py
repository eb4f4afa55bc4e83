"""What a loss comes to for two classes: a risk that no rule avoids, and a weight on each mistake."""

from dataclasses import replace

from sympy import Add, Expr

from ..errors import InvalidInput
from ..setting import Setting
from ..symbolic.numbers import exact
from ..symbolic.quantities import ORACLE, from_expr, sign, to_expr

ZERO_ONE = (0, 1), (1, 0)


def regrets(setting: Setting) -> tuple[Expr, Expr]:
    """Return how much more a false alarm and a miss cost than the right decision."""
    (right, alarm), (missed, found) = loss = setting.loss or ZERO_ONE
    both = exact(alarm - right), exact(missed - found)
    if any(r.is_positive is False or (ORACLE.get() and sign(from_expr(r)) <= 0) for r in both):
        raise InvalidInput(f"a mistake must cost more than a right decision, but the loss is {loss}")
    return both


def without_loss(setting: Setting) -> tuple[Expr, Setting]:
    """Return the risk of always being right, and priors whose error is the rest. Their sum need not be 1."""
    loss = setting.loss or ZERO_ONE
    floor = Add(*(to_expr(prior) * loss[k][k] for k, prior in enumerate(setting.priors)))
    weights = tuple(prior * from_expr(regret) for prior, regret in zip(setting.priors, regrets(setting)))
    return floor, replace(setting, priors=weights, loss=None)
