"""Estimate the error and the confusion matrix by importance sampling.

A point contributes its posterior probability of a mistake, and not a 0 or a 1.
"""

import math
import sys

import numpy as np
from numpy.typing import NDArray

from ...._exact import matrices
from ...._exact.quantities import less
from ...._numerics import bits_for
from ...._numerics.arithmetic import DOUBLES
from ...._numerics.doubles import Doubles
from ...._numerics.progress import progress
from ....distributions.multivariate.normal import all_regular
from ....errors import Undecided
from ..groups import Group
from ..rule import Rule, argmax_with_ties
from ..sobol import Goal, points_at_once, uniform_source
from .control_variates import ControlVariates
from .fitting import fitted
from .parts import Parts, charts_of, finite_log_densities
from .proposals import Numerator, Proposal, check_setup, cost_of_point, mixture
from .tilts import tilted

CONFUSION_POINTS = 1 << 16  # from each class, for standard errors of 0.002 at most
RARE = 0.005  # of the priors; the mixture would need over a million points for two digits of less
MAX_TILTED_MASS = 0.6  # of the priors; above it, the mixture is the better proposal
UNRESOLVED = 0.1  # a larger relative standard error leaves not even the first digit
EXACT_DIGITS = 12  # asked of a method that stands in for a simulation


def estimate_error(
    group: Group, wrong: NDArray[np.bool_], goal: Goal, rng: np.random.Generator
) -> tuple[float, float]:
    """Estimate the sum of prior[i] * wrong[i, j] * P(decide j | i), with its standard error.

    Where simulation falls short, a method that gives digits quickly stands in for it.
    """
    if not wrong[:, group.rule.choices].any():
        return 0.0, 0.0
    try:
        with np.errstate(all="ignore"):
            value, error = _simulated(group, wrong[:, group.rule.choices], goal, rng)
    except Undecided:
        if (found := _from_digits(group, wrong)) is None or not goal.is_met(*found):
            raise
        return found
    if error > UNRESOLVED * value and (found := _from_digits(group, wrong)) is not None:
        return found if found[1] <= error else (value, error)
    return value, error


def _from_digits(group: Group, wrong: NDArray[np.bool_]) -> tuple[float, float] | None:
    if not group.is_quick:
        return None
    weights = matrices.zero_unless(wrong, group.rule.priors[:, None])
    try:
        ball = group.method.enclose_quickly(weights, bits_for(EXACT_DIGITS))
    except Undecided:
        return None
    if ball.is_zero():
        return 0.0, 0.0
    return float(ball.mid()), float(ball.rad()) + math.ulp(float(ball.mid()))


def _simulated(
    group: Group, wrong: NDArray[np.bool_], goal: Goal, rng: np.random.Generator
) -> tuple[float, float]:
    rule, factors = group.rule, group.rule.factors(DOUBLES)

    def lost(logs: Doubles, weighted: Doubles) -> Doubles:
        choices = argmax_with_ties(rule.scores(logs, factors))
        return np.einsum("in,in->n", weighted, wrong[:, choices])

    proposal = _proposal(group, lost, rng)
    if proposal.mass < sys.float_info.min:
        if goal.relative is not None:
            raise Undecided("the error is below 1e-308, which no float can hold; use error_value")
        return 0.0, sys.float_info.min
    controls = ControlVariates.attempt(group, proposal)
    if controls is None:
        return proposal.average(lost, goal, rng)
    try:
        return proposal.average(lost, goal, rng, controls.work)
    except Undecided:  # the exact terms cost less than going on would
        return controls.estimate(goal, rng)


def _proposal(group: Group, lost: Numerator, rng: np.random.Generator) -> Proposal:
    """Return the mixture of the classes, unless few of its points would be mistaken."""
    check_setup(group.classes)
    plain = mixture(Parts.whole(group))
    if not _errs_only_in_overlaps(group.rule):
        return plain
    is_normal = all_regular(group.classes)  # their tilts cost less than a trial does
    if not is_normal and plain.trial(lost, rng) > RARE * plain.mass:
        return plain
    parts = plain.parts if is_normal else Parts.split(group)
    if (proposal := tilted(parts)) is not None:
        return proposal if proposal.mass < MAX_TILTED_MASS * plain.mass else plain
    return plain if is_normal else fitted(parts, rng) or fitted(plain.parts, rng) or plain


def _errs_only_in_overlaps(rule: Rule) -> bool:
    """Whether each class costs less to name than any other decision does, where it alone occurs."""
    return rule.gains is not None or all(
        less(row[own], row[other])
        for row, own in zip(rule.costs, rule.own)
        for other in range(rule.decision_count)
        if other != own
    )


def estimate_confusion(group: Group, rng: np.random.Generator) -> Doubles:
    """Estimate P(decide j | class i) by classifying points of each class."""
    rule, factors = group.rule, group.rule.factors(DOUBLES)
    counts = np.zeros(rule.costs.shape)
    block = min(points_at_once(cost_of_point(group.classes)), CONFUSION_POINTS)
    for i, classes in enumerate(progress(charts_of(group.classes), "confusion")):
        source = uniform_source(classes[i].dimension, rng)
        for _ in range(CONFUSION_POINTS // block):
            with np.errstate(all="ignore"):
                points, weights = classes[i].sampler.draw(source(block).T)
                choices = argmax_with_ties(
                    rule.scores(finite_log_densities(classes, points), factors)
                )
            np.add.at(counts[i], np.array(rule.choices)[choices], weights)
    return counts / counts.sum(axis=1, keepdims=True)
