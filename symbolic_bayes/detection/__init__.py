"""Likelihood-ratio tests between two classes, the first being the null, and bounds on their error.

The tests and the ROC depend on the two densities alone. The two bounds also use the priors. None uses costs.
"""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any

from sympy import Expr

from ..certified import precision
from ..errors import InvalidInput
from ..problem import Problem
from ..symbolic.forms import piecewise
from ..symbolic.numbers import exact
from ..symbolic.quantities import BASE_BITS, HALF
from ..symbolic.special import PhiInverse
from .results import MinimaxTest, Roc, Test

__all__ = [
    "MinimaxTest",
    "Roc",
    "Test",
    "auc",
    "bhattacharyya_bound",
    "chernoff_bound",
    "d_prime",
    "minimax",
    "neyman_pearson",
    "roc",
]


def _check_pair(problem: Problem) -> None:
    if not isinstance(problem, Problem):
        raise InvalidInput(
            f"detection takes a Problem, not {type(problem).__name__}; wrap the two classes in one"
        )
    if len(problem.labels) != 2:
        raise InvalidInput(
            f"detection is for two classes, not {len(problem.labels)}; make a Problem of the pair"
        )


def _run(module: str, name: str, problem: Problem, *arguments: Any) -> Any:
    """Call ``name`` in one of this package's modules, or in ``normals`` for several dimensions."""
    _check_pair(problem)
    job: Callable[..., Any] = getattr(
        import_module(f".{module if len(problem.variables) == 1 else 'normals'}", __name__), name
    )
    with precision(BASE_BITS):
        return job(replace(problem.setting, loss=None, reject=None), *arguments)


def neyman_pearson(problem: Problem, false_alarm: Any) -> Test:
    """Return the test with the most detection at this false-alarm probability (Neyman and Pearson, 1933).

    >>> import symbolic_bayes as sb
    >>> neyman_pearson(sb.Problem([sb.Normal(0, 1), sb.Normal(3, 1)]), 0.01).detection
    Phi(PhiInverse(1/100) + 3)
    """
    size = exact(false_alarm, "false_alarm")
    if size.is_positive is False or (1 - size).is_positive is False:
        raise InvalidInput(f"false_alarm must be a probability strictly between 0 and 1, not {false_alarm}")
    return _run("thresholds", "neyman_pearson", problem, size)


def minimax(problem: Problem) -> MinimaxTest:
    """Return the test whose two errors are equal, which is the Bayes rule for the least favourable priors.

    Both errors cost the same, whatever the problem's ``loss``.

    >>> import symbolic_bayes as sb
    >>> test = minimax(sb.Problem([sb.Uniform(0, 1), sb.Uniform(0.5, 1.5)]))
    >>> test.error, test.tie_region, test.tie_probability
    (1/4, Interval(1/2, 1), 1/2)
    """
    return _run("thresholds", "minimax", problem)


def roc(problem: Problem) -> Roc:
    """Return the receiver operating characteristic: points to draw, and a formula where there is one.

    >>> import symbolic_bayes as sb
    >>> roc(sb.Problem([sb.Exponential(2), sb.Exponential(1)])).formula
    sqrt(alpha)
    """
    return _run("curves", "roc", problem)


def auc(problem: Problem) -> Expr:
    """Return the area under the ROC.

    >>> import symbolic_bayes as sb
    >>> auc(sb.Problem([sb.Exponential(2), sb.Exponential(1)]))
    2/3
    """
    return _run("curves", "auc", problem)


def chernoff_bound(problem: Problem) -> Expr:
    """Return the least over 0 <= s <= 1 of the integral of (q0 f0)**s * (q1 f1)**(1 - s) (Chernoff, 1952).

    >>> import symbolic_bayes as sb
    >>> chernoff_bound(sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)]))
    exp(-1/2)/2
    """
    return _run("bounds", "chernoff_bound", problem)


def bhattacharyya_bound(problem: Problem) -> Expr:
    """Return the integral of sqrt(q0 f0 q1 f1), which is at least the Bayes error (Bhattacharyya, 1943).

    >>> import symbolic_bayes as sb
    >>> bhattacharyya_bound(sb.Problem([sb.Exponential(4), sb.Exponential(1)]))
    2/5
    """
    return _run("bounds", "bhattacharyya_bound", problem)


def d_prime(problem: Problem) -> Expr:
    """Return the distance between two unit normals that would have the same error at equal priors.

    That is |mean1 - mean0|/sd for normals of one deviation, and the Mahalanobis distance for one covariance.

    >>> import symbolic_bayes as sb
    >>> d_prime(sb.Problem([sb.Normal(0, 2), sb.Normal(3, 2)]))
    3/2
    """
    _check_pair(problem)
    error = Problem.from_setting(replace(problem.setting, priors=(HALF, HALF), loss=None, reject=None)).error
    if error.is_Piecewise:
        return piecewise((-2 * PhiInverse(value), case) for value, case in error.args)
    return -2 * PhiInverse(error)
