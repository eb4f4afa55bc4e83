"""The exact terms of pairs and triples of normal classes, as control variates for their error.

Sort the weighted densities at a point, so that g_0 is the largest. The error is the integral of the
sum of g_r over r > 0. The sum of C(r, m - 1) g_r integrates to the terms of all the sets of m
classes. A fitted combination of those for pairs and for triples takes up most of the variance.
"""

import itertools
import math
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from ...._exact import matrices
from ...._numerics.doubles import Doubles
from ....distributions.sampling.samplers import open_uniforms
from ..groups import Group
from ..methods.several_normals import SeveralNormals
from ..sobol import MAX_WORK, Goal
from .proposals import Proposal

SIZES = 2, 3
PILOT_POINTS = 1 << 13  # that fit the coefficients; they are then discarded, so there is no bias
# In the units of ``sobol.MAX_WORK``. Less than a fifth of a second is not worth saving.
TRIPLE_WORK, LEAST_WORK = 3e5, 1e7
NORMAL_SPEED = 1.75  # normal classes do so many times the usual work in a minute
EXACT_TERM_BITS = 3  # the exact terms are found to a small part of the standard error


@dataclass(frozen=True)
class ControlVariates:
    """``work`` is about what the exact terms cost."""

    method: SeveralNormals
    proposal: Proposal
    work: float

    @classmethod
    def attempt(cls, group: Group, proposal: Proposal) -> Self | None:
        """Return the controls, if the classes are normal and the gains are the priors."""
        count, gains = len(group.classes), group.rule.gains
        if gains is None or not matrices.equal(gains, group.rule.priors):
            return None
        work = LEAST_WORK + TRIPLE_WORK * math.comb(count, 3)
        method = SeveralNormals.attempt(group.classes, group.rule)
        if method is None or work > MAX_WORK or _has_copies(group):
            return None
        return cls(method, proposal, work)

    def estimate(self, goal: Goal, rng: np.random.Generator) -> tuple[float, float]:
        """Return the error and its standard error."""
        ranks = range(len(self.method.classes))
        lost = np.array([rank > 0 for rank in ranks], float)
        controls = np.array([[math.comb(rank, size - 1) for rank in ranks] for size in SIZES])
        uniforms = open_uniforms((self.proposal.dimension, PILOT_POINTS), rng)
        pilot = np.array(
            [self.proposal.integrand(partial(_by_rank, row))(uniforms) for row in (lost, *controls)]
        )
        centred = pilot - pilot.mean(axis=1, keepdims=True)
        factors = np.linalg.lstsq(centred[1:].T, centred[0])[0]
        mass = self.proposal.mass
        bits = (
            math.ceil(math.log2(max(mass / goal.at(pilot[0].mean() or mass), 1))) + EXACT_TERM_BITS
        )
        known = self.method.sum_of_terms(dict(zip(SIZES, factors.tolist())), bits)
        offset, radius = float(known.mid()), float(known.rad())
        rest = partial(_by_rank, lost - factors @ controls)
        goal = goal._replace(offset=offset, spent=radius)
        value, error = self.proposal.average(rest, goal, rng, NORMAL_SPEED * MAX_WORK)
        return offset + value, error + radius


def _has_copies(group: Group) -> bool:
    return any(a == b for a, b in itertools.combinations(group.classes, 2))


def _by_rank(coefficients: Doubles, logs: Doubles, weighted: Doubles) -> Doubles:
    """Combine the weighted densities at each point, with the first coefficient for the largest."""
    return np.sort(weighted.T, axis=1) @ coefficients[::-1]
