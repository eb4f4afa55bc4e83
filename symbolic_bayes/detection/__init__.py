"""Likelihood-ratio tests between two classes, the first being the null, and bounds on their error.

The Neyman-Pearson test, the ROC, its area and d' depend on the two densities alone. The minimax
test also uses the loss, and the two bounds use the priors and the loss.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from sympy import Expr

from .._exact.containers import in_each_case
from .._exact.special import PhiInverse
from .._inputs.numbers import exact
from .._inputs.symbols import in_symbols
from .._inputs.types import NumberLike
from .._questions.measures import densities_of
from .._solvers.spec import ProblemSpec
from ..errors import InvalidInput, NoClosedForm
from ..problem import Problem
from . import questions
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


def neyman_pearson(problem: Problem, false_alarm: NumberLike) -> Test:
    """Return the test with the most detection at a given probability of a false alarm.

    It raises the alarm where f1/f0 exceeds a threshold (Neyman and Pearson, 1933), and decides at
    random where the ratio equals it.

    Parameters
    ----------
    problem : Problem
        Two classes, of which the first is the null.
    false_alarm : number, symbol or text
        The size of the test, strictly between 0 and 1.

    Returns
    -------
    Test

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> p = sb.Problem([sb.Normal(0, 1), sb.Normal(3, 1)])
    >>> sb.detection.neyman_pearson(p, 0.01).detection
    Phi(PhiInverse(1/100) + 3)
    """
    spec = _two_classes(problem)
    size = _read_false_alarm(false_alarm, "false_alarm", spec)
    if size.is_positive is False or (1 - size).is_positive is False:
        raise InvalidInput(
            f"false_alarm must be a probability strictly between 0 and 1, not {false_alarm}"
        )
    with _asking_for_values("this test", densities_of(spec), false_alarm=size):
        return questions.neyman_pearson(spec, size)


def minimax(problem: Problem) -> MinimaxTest:
    """Return the test whose greatest risk, over all priors, is least.

    Without a loss, its false alarm equals its miss.

    Parameters
    ----------
    problem : Problem
        Two classes, without ``reject``. In each row of its loss, the mistake must cost more.

    Returns
    -------
    MinimaxTest

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> test = sb.detection.minimax(sb.Problem([sb.Uniform(0, 1), sb.Uniform(0.5, 1.5)]))
    >>> test.error, test.tie_region, test.tie_probability
    (1/4, Interval(1/2, 1), 1/2)
    """
    spec = _two_classes(problem)
    if spec.costs.reject is not None:
        raise InvalidInput(
            "a minimax test always decides for a class; make the Problem without reject"
        )
    with _asking_for_values("this test", densities_of(spec).with_costs(spec.costs)):
        return questions.minimax(spec)


def roc(problem: Problem) -> Roc:
    """Return the receiver operating characteristic of the likelihood ratio.

    Parameters
    ----------
    problem : Problem
        Two classes, of which the first is the null.

    Returns
    -------
    Roc
        Points to draw, and a formula where there is one.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.detection.roc(sb.Problem([sb.Exponential(2), sb.Exponential(1)])).formula
    sqrt(alpha)
    """
    pair = densities_of(_two_classes(problem))
    with _asking_for_values("this ROC", pair):
        return questions.roc(pair)


def auc(problem: Problem, score: Expr | str | None = None, max_false_alarm: NumberLike = 1) -> Expr:
    """Return the area under the ROC of the likelihood ratio, or of a given score.

    The whole area is P(s(X1) > s(X0)) + P(s(X1) = s(X0))/2, for independent draws from the two
    classes. No score has a greater area than the likelihood ratio. The usual AUC of a measurement
    is that of ``score=problem.x``, and is less if the ratio does not rise with x.

    Parameters
    ----------
    problem : Problem
        Two classes, of which the first is the null.
    score : expression or text, optional
        A function of the problem's variables, high where the second class is suspected. In
        several dimensions it must use one variable, or be linear for normal or Student classes
        and their mixtures. By default it is the likelihood ratio f1/f0.
    max_false_alarm : number, symbol or text, default 1
        Take the area from a false alarm of 0 up to this. It is not rescaled.

    Returns
    -------
    Expr
        A closed form, or else an atom that ``N`` evaluates.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> p = sb.Problem([sb.Exponential(2), sb.Exponential(1)])
    >>> sb.detection.auc(p), sb.detection.auc(p, max_false_alarm=0.25)
    (2/3, 1/12)
    >>> p = sb.Problem([sb.Normal(0, 3), sb.Normal(5, 4)])
    >>> sb.detection.auc(p, score=p.x)
    Phi(1)
    """
    spec = _two_classes(problem)
    limit = _read_false_alarm(max_false_alarm, "max_false_alarm", spec)
    if limit.is_positive is False or (1 - limit).is_negative:
        raise InvalidInput(f"max_false_alarm must be above 0 and at most 1, not {max_false_alarm}")
    formula = None if score is None else _read_score(score, spec)
    pair = densities_of(spec)
    with _asking_for_values("this area", pair, score=formula, max_false_alarm=limit):
        return questions.auc(pair, formula, limit)


def chernoff_bound(problem: Problem) -> Expr:
    """Return Chernoff's (1952) upper bound on the Bayes error.

    It is the least, over 0 <= s <= 1, of the integral of (q0 f0)**s * (q1 f1)**(1 - s).

    Parameters
    ----------
    problem : Problem
        Two classes. If it has a loss, the bound is on the risk.

    Returns
    -------
    Expr
        A closed form, or else an atom that ``N`` evaluates.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.detection.chernoff_bound(sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)]))
    exp(-1/2)/2
    """
    spec = _two_classes(problem)
    with _asking_for_values("this bound", spec):
        return questions.bound(spec, least=True)


def bhattacharyya_bound(problem: Problem) -> Expr:
    """Return Bhattacharyya's (1943) upper bound on the Bayes error.

    It is the integral of sqrt(q0 f0 q1 f1).

    Parameters
    ----------
    problem : Problem
        Two classes. If it has a loss, the bound is on the risk.

    Returns
    -------
    Expr
        A closed form, or else an atom that ``N`` evaluates.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.detection.bhattacharyya_bound(sb.Problem([sb.Exponential(4), sb.Exponential(1)]))
    2/5
    """
    spec = _two_classes(problem)
    with _asking_for_values("this bound", spec):
        return questions.bound(spec, least=False)


def d_prime(problem: Problem) -> Expr:
    """Return the distance between two unit normals that have the same error at equal priors.

    That is -2 PhiInverse(error). For normals of one deviation it is |mean1 - mean0|/sd, and for one
    covariance the Mahalanobis distance.

    Parameters
    ----------
    problem : Problem
        Two classes.

    Returns
    -------
    Expr

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.detection.d_prime(sb.Problem([sb.Normal(0, 2), sb.Normal(3, 2)]))
    3/2
    """
    pair = densities_of(_two_classes(problem))
    with _asking_for_values("d'", pair):
        shared = Problem.from_spec(pair).overlap
    return in_each_case(lambda value: -2 * PhiInverse(value / 2), shared)


@contextmanager
def _asking_for_values(what: str, spec: ProblemSpec, **arguments: Expr | None) -> Iterator[None]:
    """Where there is no formula, name the user's own symbols, and the way to give each a value."""
    try:
        yield
    except NoClosedForm as error:
        cures = []
        if spec.free_symbols:
            names = ", ".join(sorted(symbol.name for symbol in spec.free_symbols))
            cures.append(f"give values to {names} with Problem.subs")
        for name, argument in arguments.items():
            if argument is not None and argument.free_symbols - set(spec.variables):
                cures.append(f"put numbers for the parameters in {name}")
        raise NoClosedForm(f"{what} has no formula in symbols; {', and '.join(cures)}") from error


def _two_classes(problem: object) -> ProblemSpec:
    if not isinstance(problem, Problem):
        raise InvalidInput(
            f"detection takes a Problem, not {type(problem).__name__}; wrap the two classes in one"
        )
    if len(problem.labels) != 2:
        raise InvalidInput(
            f"detection is for two classes, not {len(problem.labels)}; make a Problem of the pair"
        )
    return problem.spec


def _read_false_alarm(given: object, what: str, spec: ProblemSpec) -> Expr:
    size = in_symbols(exact(given, what), [*spec.free_symbols, *spec.variables])
    if size.has(*spec.variables):
        raise InvalidInput(f"{what} is {size}, which holds a variable; use another letter")
    return size


def _read_score(given: object, spec: ProblemSpec) -> Expr:
    score = in_symbols(exact(given, "the score"), [*spec.free_symbols, *spec.variables])
    if not score.has(*spec.variables):
        names = ", ".join(variable.name for variable in spec.variables)
        raise InvalidInput(f"the score {score} does not vary; write it as a formula in {names}")
    return score
