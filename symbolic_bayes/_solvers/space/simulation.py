"""Estimate the error and the confusion matrix by importance sampling.

A point contributes its posterior probability of a mistake, and not a 0 or a 1.
"""

import numpy as np
from numpy.typing import NDArray

from ..._numerics.arithmetic import DOUBLES
from ...distributions.samplers import Doubles
from ...errors import Undecided
from .control_variates import ControlVariates
from .groups import Group
from .proposals import Proposal, charts_of, finite_log_densities
from .rule import argmax_with_ties
from .sobol import HALF_CELL, Goal

CONFUSION_POINTS = 1 << 16  # from each class, for standard errors of 0.002 at most
BLOCK = 1 << 12


def estimate_error(
    group: Group, wrong: NDArray[np.bool_], goal: Goal, rng: np.random.Generator
) -> tuple[float, float]:
    """Estimate the sum of prior[i] * wrong[i, j] * P(decide j | i), with its standard error."""
    rule, wrong = group.rule, wrong[:, group.rule.choices]
    if not wrong.any():
        return 0.0, 0.0
    proposal, factors = Proposal(group), rule.factors(DOUBLES)
    if proposal.mass == 0:  # the Bhattacharyya bound is below the smallest double
        return 0.0, 0.0

    def lost(logs: Doubles, weighted: Doubles) -> Doubles:
        choices = argmax_with_ties(rule.scores(logs, factors))
        return np.einsum("in,in->n", weighted, wrong[:, choices])

    with np.errstate(all="ignore"):
        controls = ControlVariates.attempt(group, proposal) if proposal.is_plain_normal else None
        if controls is None:
            return proposal.average(lost, goal, rng)
        try:
            return proposal.average(lost, goal, rng, controls.work)
        except Undecided:  # the exact terms cost less than going on would
            return controls.estimate(goal, rng)


def estimate_confusion(group: Group, rng: np.random.Generator) -> Doubles:
    """Estimate P(decide j | class i) by classifying points of each class."""
    from scipy.stats import qmc

    rule, factors = group.rule, group.rule.factors(DOUBLES)
    counts = np.zeros(rule.costs.shape)
    for i, classes in enumerate(charts_of(group.classes)):
        engine = qmc.Sobol(classes[i].dimension, rng=rng)
        for _ in range(CONFUSION_POINTS // BLOCK):
            with np.errstate(all="ignore"):
                points, weights = classes[i].sampler.draw(engine.random(BLOCK).T + HALF_CELL)
                choices = argmax_with_ties(
                    rule.scores(finite_log_densities(classes, points), factors)
                )
            np.add.at(counts[i], np.array(rule.choices)[choices], weights)
    return counts / counts.sum(axis=1, keepdims=True)
