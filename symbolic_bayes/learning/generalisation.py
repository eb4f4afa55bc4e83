"""The error of a trained rule when the points come from another problem."""

from dataclasses import replace

from sympy import Expr, S

from .._exact.quantities import BASE_BITS, no_closed_form
from .._inputs.options import read_seed, read_tolerance
from .._inputs.types import SeedLike
from .._numerics import precision
from .._questions.bayes_rules import RuleOfProblem, on_points
from .._questions.decimals import Rounded, shortened
from .._questions.evaluating import evaluate_exactly
from .._questions.evaluation import Evaluation
from .._questions.reading import read_rule
from .._solvers.estimates import Estimate
from .._solvers.spec import ProblemSpec
from ..errors import InvalidInput, Undecided
from ..problem import Problem
from .discriminants import LinearDiscriminant

PLAIN_TOLERANCE = 1e-4  # down to it, plain draws are quicker than a search for rare mistakes


def _with_free_rejection(rule: Problem | LinearDiscriminant, truth: Problem) -> ProblemSpec:
    """Check the arguments, and return the truth, in which rejecting costs nothing."""
    if not (isinstance(rule, Problem | LinearDiscriminant) and isinstance(truth, Problem)):
        raise InvalidInput(
            "give the trained rule and then the truth, each as a Problem; for any other rule, "
            "use truth.evaluate(rule)"
        )
    own = rule.parameters if isinstance(rule, Problem) else ()
    if symbols := {*own, *truth.parameters}:
        raise no_closed_form(symbols, "the true error needs numbers")
    return truth.spec.with_costs(replace(truth.spec.costs, reject=S.Zero))


def _exactly(rule: Problem | LinearDiscriminant, spec: ProblemSpec) -> Evaluation | None:
    given = RuleOfProblem(rule.solution, is_shown=False) if isinstance(rule, Problem) else rule
    with precision(BASE_BITS):
        return evaluate_exactly(spec, read_rule(given, spec))


def true_error(rule: Problem | LinearDiscriminant, truth: Problem) -> Expr:
    """Return the probability that a rule names a wrong class for a point drawn from the truth.

    A point that no fitted class could have produced is a mistake, and a rejection is not.

    Parameters
    ----------
    rule : Problem or LinearDiscriminant
        The rule, such as one that was learned from samples.
    truth : Problem
        Where the points come from. Classes are matched by label, or in order if it is a list.

    Returns
    -------
    Expr
        ``truth.evaluate(rule).error``, if that is exact. ``true_error_estimate`` covers the rest.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> rule = sb.learning.fit([-1, 1, 2, 4], [0, 0, 1, 1])
    >>> sb.learning.true_error(rule, sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)]))
    Phi(-3/2)/2 + Phi(-1/2)/2
    """
    found = _exactly(rule, _with_free_rejection(rule, truth))
    if found is None:
        raise Undecided(
            "no method gives the digits of this rule's error; use true_error_estimate, which gives "
            "a standard error"
        )
    return found.error if found.error.has(Rounded) else shortened(found.error)


def true_error_estimate(
    rule: Problem | LinearDiscriminant, truth: Problem, tolerance: float = 1e-4, seed: SeedLike = 0
) -> Estimate:
    """Estimate the probability that a rule names a wrong class, for any classes.

    Parameters
    ----------
    rule : Problem or LinearDiscriminant
        The rule, such as one that was learned from samples.
    truth : Problem
        Where the points come from. Classes are matched by label, or in order if it is a list.
    tolerance : float, default 1e-4
        The largest standard error that will do. Below the default, rare mistakes are sought out,
        so that even a tiny error is found to about 1%.
    seed : int, default 0
        The seed of the simulation.

    Returns
    -------
    Estimate
        ``value`` and ``standard_error``.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> truth = sb.Problem([sb.MultivariateNormal([a, 0], [[1, 0], [0, 1]]) for a in (0, 2, 4)])
    >>> round(sb.learning.true_error_estimate(truth, truth).value, 2)
    0.21
    """
    spec = _with_free_rejection(rule, truth)
    largest_error, rng = read_tolerance(tolerance), read_seed(seed)
    if spec.is_on_line and (found := _exactly(rule, spec)):  # which costs less than a simulation
        return Estimate(float(found.error), 0.0)
    from .._questions.simulation import estimate_table  # it loads SciPy

    with precision(BASE_BITS):
        tried = (
            on_points(rule.solution, spec) if isinstance(rule, Problem) else read_rule(rule, spec)
        )
    return estimate_table(spec, tried, largest_error, rng, aimed=largest_error < PLAIN_TOLERANCE)[1]
