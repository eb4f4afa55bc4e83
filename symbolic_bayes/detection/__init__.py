"""Likelihood-ratio tests between two classes, the first being the null, and bounds on their error.

The Neyman-Pearson test, the ROC, its area and d' depend on the two densities alone. The minimax test also
uses the loss, and the two bounds the priors and the loss.
"""

from dataclasses import replace
from importlib import import_module
from typing import Any

from sympy import Expr

from .._exact.containers import in_each_case
from .._exact.quantities import BASE_BITS, HALF
from .._exact.special import PhiInverse
from .._inputs.numbers import exact
from .._numerics import precision
from .._solvers.ends import with_ends
from .._solvers.spec import ProblemSpec
from ..errors import InvalidInput, NoClosedForm
from ..problem import Problem
from . import bounds, curves, thresholds
from .costs import ZERO_ONE, regrets
from .goals import Goal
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


def _pair(problem: Problem) -> ProblemSpec:
    """Return the two classes of a problem, with equal priors and no costs."""
    if not isinstance(problem, Problem):
        raise InvalidInput(
            f"detection takes a Problem, not {type(problem).__name__}; wrap the two classes in one"
        )
    if len(problem.labels) != 2:
        raise InvalidInput(
            f"detection is for two classes, not {len(problem.labels)}; make a Problem of the pair"
        )
    return replace(problem.spec, priors=(HALF, HALF), loss=None, reject=None)


def _run(job: Any, spec: ProblemSpec, *arguments: Any) -> Any:
    """Call a job for the line, or in several dimensions its namesake in ``normals``."""
    if len(spec.variables) > 1:
        job = getattr(import_module(".normals", __name__), job.__name__)
    try:
        with precision(BASE_BITS):
            return job(spec, *arguments)
    except (
        NoClosedForm
    ) as error:  # a sweep gives only the error, and false_alarm is no part of the problem
        raise NoClosedForm(str(error).removesuffix(" with Problem.subs, or use sweep")) from None


def _bound(problem: Problem, least: bool) -> Expr:
    spec = replace(_pair(problem), priors=problem.spec.priors, loss=problem.spec.loss)
    formula = _run(bounds.bound, spec, least)
    return with_ends(formula, spec, lambda special: _bound(Problem.from_spec(special), least))


def neyman_pearson(problem: Problem, false_alarm: Any) -> Test:
    """Return the test with the most detection at this false-alarm probability (Neyman and Pearson, 1933).

    >>> import symbolic_bayes as sb
    >>> neyman_pearson(sb.Problem([sb.Normal(0, 1), sb.Normal(3, 1)]), 0.01).detection
    Phi(PhiInverse(1/100) + 3)
    """
    size = exact(false_alarm, "false_alarm")
    if size.is_positive is False or (1 - size).is_positive is False:
        raise InvalidInput(
            f"false_alarm must be a probability strictly between 0 and 1, not {false_alarm}"
        )
    pair = _pair(problem)
    return Test(pair, **_run(thresholds.find, pair, Goal(size)) | {"false_alarm": size})


def minimax(problem: Problem) -> MinimaxTest:
    """Return the test whose greatest risk, over all priors, is least. Without a loss, its errors are equal.

    >>> import symbolic_bayes as sb
    >>> test = minimax(sb.Problem([sb.Uniform(0, 1), sb.Uniform(0.5, 1.5)]))
    >>> test.error, test.tie_region, test.tie_probability
    (1/4, Interval(1/2, 1), 1/2)
    """
    pair, (alarm, miss), loss = _pair(problem), regrets(problem.spec), problem.spec.loss or ZERO_ONE
    if problem.spec.reject is not None:
        raise InvalidInput(
            "a minimax test always decides for a class; make the Problem without reject"
        )
    goal = Goal((loss[1][1] - loss[0][0]) / alarm, miss / alarm)
    return MinimaxTest(pair, **_run(thresholds.find, pair, goal), loss=loss)


def roc(problem: Problem) -> Roc:
    """Return the receiver operating characteristic: points to draw, and a formula where there is one.

    >>> import symbolic_bayes as sb
    >>> roc(sb.Problem([sb.Exponential(2), sb.Exponential(1)])).formula
    sqrt(alpha)
    """
    return _run(curves.roc, _pair(problem))


def auc(problem: Problem) -> Expr:
    """Return the area under the ROC.

    >>> import symbolic_bayes as sb
    >>> auc(sb.Problem([sb.Exponential(2), sb.Exponential(1)]))
    2/3
    """
    return _run(curves.auc, _pair(problem))


def chernoff_bound(problem: Problem) -> Expr:
    """Return the least over 0 <= s <= 1 of the integral of (q0 f0)**s * (q1 f1)**(1 - s) (Chernoff, 1952).

    It is at least the Bayes error. With a loss it bounds the risk, as does ``bhattacharyya_bound``.

    >>> import symbolic_bayes as sb
    >>> chernoff_bound(sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)]))
    exp(-1/2)/2
    """
    return _bound(problem, True)


def bhattacharyya_bound(problem: Problem) -> Expr:
    """Return the integral of sqrt(q0 f0 q1 f1), which is at least the Bayes error (Bhattacharyya, 1943).

    >>> import symbolic_bayes as sb
    >>> bhattacharyya_bound(sb.Problem([sb.Exponential(4), sb.Exponential(1)]))
    2/5
    """
    return _bound(problem, False)


def d_prime(problem: Problem) -> Expr:
    """Return the distance between two unit normals that would have the same error at equal priors.

    That is |mean1 - mean0|/sd for normals of one deviation, and the Mahalanobis distance for one covariance.

    >>> import symbolic_bayes as sb
    >>> d_prime(sb.Problem([sb.Normal(0, 2), sb.Normal(3, 2)]))
    3/2
    """
    overlap = Problem.from_spec(_pair(problem)).overlap
    return in_each_case(lambda value: -2 * PhiInverse(value / 2), overlap)
