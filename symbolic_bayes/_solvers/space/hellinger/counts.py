"""The values of a count at which two laws are known, in doubles."""

from collections.abc import Sequence

import numpy as np

from ...._exact.quantities import log, sign, to_double
from ...._numerics.doubles import Doubles, Indices
from ....distributions.univariate import Univariate
from ....errors import TooFewDigits
from ..discrete.lattice import SHORT_SIDE, masses
from .nodes import NEGLIGIBLE, NodeMasses, fitted_line, masses_of

# Counts are listed until their log probabilities fall so far, if that takes at most so many.
DEPTHS = ((800.0, 1 << 13), (2 * NEGLIGIBLE, 1 << 19))
ON_A_LINE = 1e-10  # far more than rounding moves the levels of an exponential family


def listed_counts(
    laws: Sequence[Univariate], low: float, high: float
) -> tuple[NodeMasses, Indices]:
    """Return the counts that both laws can take, and the places at which the list is cut short."""
    centres = np.clip([round(law.typical_value()) for law in laws], low, high)
    for depth, most in DEPTHS:
        reach = 64
        while True:
            first, last = max(low, centres.min() - reach), min(high, centres.max() + reach)
            if last - first > most:
                break
            counts = np.arange(first, last + 1)
            logs = np.array([_log_masses(law, counts) for law in laws])
            is_shared = np.isfinite(logs).all(axis=0)
            cuts = [place for place, end in ((0, low), (-1, high)) if counts[place] != end]
            if is_shared.any() and (logs[:, cuts] < -depth).all():
                return masses_of(*logs[:, is_shared]), np.array(cuts, np.intp)
            if not cuts:
                break
            reach *= 2
    raise TooFewDigits("a count spreads over too many values to list; use error_estimate")


def _log_masses(law: Univariate, counts: Doubles) -> Doubles:
    if len(counts) > SHORT_SIDE:
        return law.log_densities(counts[None])
    exact = masses(law, range(int(counts[0]), int(counts[-1]) + 1))
    return np.array([to_double(log(mass)) if sign(mass) else -np.inf for mass in exact])


def evenly_spaced(atoms: NodeMasses) -> NodeMasses:
    """Take the rounding out of levels that lie on a line, so that their sums meet again."""
    if len(atoms.levels) < 3:
        return atoms
    levels, _ = fitted_line(atoms.levels, atoms.shares(0.5))
    if not np.allclose(levels, atoms.levels, rtol=ON_A_LINE, atol=ON_A_LINE):
        return atoms
    return NodeMasses(atoms.null, atoms.null + levels, levels)
