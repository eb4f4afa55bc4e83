"""The error of a trained rule when the points come from another problem."""

from dataclasses import replace

from sympy import Expr, S

from .._exact.quantities import BASE_BITS, no_closed_form
from .._inputs.options import read_seed, read_tolerance
from .._inputs.types import SeedLike
from .._numerics import precision
from .._questions.bayes_rules import RuleOfProblem, on_points
from .._questions.decimals import Rounded, shortened
from .._questions.evaluating import NotExact, evaluate, evaluate_exactly, simulated
from .._questions.reading import read_rule
from .._solvers.estimates import Estimate
from .._solvers.spec import ProblemSpec
from ..errors import InvalidInput, Undecided
from ..problem import Problem
from .discriminants import LinearDiscriminant


def _read(rule: Problem | LinearDiscriminant, truth: Problem) -> tuple[ProblemSpec, object]:
    """Return the truth, in which rejecting is free, and the rule."""
    if not (isinstance(rule, Problem | LinearDiscriminant) and isinstance(truth, Problem)):
        raise InvalidInput(
            "give the trained rule and then the truth, each as a Problem; for any other rule, "
            "use truth.evaluate(rule)"
        )
    own = rule.parameters if isinstance(rule, Problem) else ()
    if symbols := {*own, *truth.parameters}:
        raise no_closed_form(symbols, "the true error needs numbers")
    spec = truth.spec.with_costs(replace(truth.spec.costs, reject=S.Zero))
    return spec, RuleOfProblem(rule.solution, is_shown=False) if isinstance(rule, Problem) else rule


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
    try:
        error = evaluate_exactly(*_read(rule, truth)).error
    except NotExact as refusal:
        raise Undecided(
            f"{refusal}; use true_error_estimate, which gives a standard error"
        ) from None
    return error if error.has(Rounded) else shortened(error)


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
        The largest standard error that will do.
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
    spec, given = _read(rule, truth)
    if spec.dimension == 1:  # exact masses then cost less than a simulation
        found = evaluate(spec, given, None, tolerance, seed)
    else:
        with precision(BASE_BITS):
            if isinstance(rule, Problem):  # its exact quadrics would go unused
                tried = on_points(rule.solution, spec)
            else:
                tried = read_rule(rule, spec)
        found = simulated(spec, tried, read_tolerance(tolerance), read_seed(seed))
    return Estimate(float(found.error), found.standard_error)
