"""The probabilities of the likelihood-ratio test at one threshold, from the solvers of the error.

The test at a threshold t is the Bayes rule for priors in the ratio t : 1.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np
import sympy

from .._exact.quantities import ONE, ZERO
from .._numerics import arb, enclose, precision, to_fraction
from .._numerics.status import Status
from .._solvers.space.events.event import Event
from .._solvers.space.events.probability import probability
from .._solvers.space.hellinger.product import differing_pairs, ratio_of
from .._solvers.space.methods.method import Method
from .._solvers.space.observations import ManyObservations
from .._solvers.space.solution import SpaceSolution
from .._solvers.spec import ProblemSpec
from ..distributions.distribution import on_support
from ..distributions.mixtures import leaves
from ..errors import Undecided
from .tangents import Tangent

RATE_BITS = 43  # twelve digits, which most methods reach in doubles
CURVE_BITS = 34  # of absolute accuracy, in the points that give an area
THRESHOLD_BITS = 60
MAX_LOG_LEVEL = 600  # a prior of less than exp(-600) is lost in doubles


@lru_cache(maxsize=256)
def method_at(spec: ProblemSpec, log_level: float) -> Method:
    """Return the method for the test at a log level, or refuse classes that have only estimates."""
    if abs(log_level) > MAX_LOG_LEVEL:
        raise Undecided(
            f"the log of this test's threshold is beyond {MAX_LOG_LEVEL} in size; ask for a false "
            "alarm nearer to that of the Bayes rule"
        )
    with precision(THRESHOLD_BITS):
        level = to_fraction(arb(log_level).exp())
    weighted = replace(spec, priors=(level / (1 + level), 1 / (1 + level)))
    solution = (ManyObservations.attempt if spec.is_vector_form else SpaceSolution)(weighted)
    if solution is None or solution.status is Status.ESTIMATED:
        raise Undecided(
            "the errors of these classes have only estimates, too rough to place a threshold; "
            "take a marginal in two variables, or simulate a rule with Problem.evaluate"
        )
    return solution.method


@lru_cache(maxsize=512)
def rate(spec: ProblemSpec, log_level: float, truth: int, decision: int) -> arb:
    """Return P(decision | truth), to relative accuracy."""
    method = method_at(spec, log_level)
    return method.enclose_quickly(method.rule.single(truth, decision), RATE_BITS)


@lru_cache(maxsize=512)
def tangent(spec: ProblemSpec, log_level: float) -> Tangent:
    """Return a point of the ROC. With 1 added to each rate, the work of a tiny one is spared."""
    rates = []
    for truth in (0, 1):
        weights = np.full((2, 2), ZERO, object)
        weights[truth] = ONE, 2 * ONE
        rates.append(method_at(spec, log_level).enclose_quickly(weights, CURVE_BITS) - 1)
    false_alarm, detection = rates
    error = float(false_alarm.rad() + detection.rad())
    return Tangent(float(false_alarm), float(detection), log_level, error)


def shared_masses(spec: ProblemSpec) -> tuple[arb, arb]:
    """Return the probability, under each class, of the support of the other."""
    if product := ratio_of(differing_pairs(spec.classes)):
        return product.shared_mass(0), product.shared_mass(1)
    masses = []
    for law, rival in (spec.classes, spec.classes[::-1]):
        parts = (on_support(part.density(*spec.variables))[1] for part in leaves(rival))
        masses.append(enclose(probability(Event(sympy.Or(*parts), spec.variables), law)))
    return masses[0], masses[1]
