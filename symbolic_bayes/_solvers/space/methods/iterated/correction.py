"""Give sums of densities in doubles a few more bits, from a sample of their nodes in pairs.

The rounding of one node averages out over the many. What stays is a bias, such as that of a rounded
parameter, and a few digits of it are enough. Nodes are drawn with probabilities in proportion to
their terms, so that the estimate of the bias is that of Horvitz and Thompson (1952).
"""

from functools import partial

import numpy as np

from ....._numerics.arithmetic import DOUBLE_DOUBLES, to_doubles
from ....._numerics.double_double import pairs
from ....._numerics.double_double.array import DoubleDouble
from .integrand import Integrand

USUAL_ROUNDING = 2.0**-50  # of a density in doubles; if it proves larger, more nodes are drawn
STANDARD_ERRORS = 5
# Each call may add to the variance in proportion to its share of the sum. If it adds more, by the
# factor OVERSHOOT, the sample is drawn again and larger.
LEAST_SHARE = 1 / 64  # the estimate from a smaller share is too noisy to act on
OVERSHOOT = 4
MAX_GROWTH = 256  # of the sample at one time


class SampledCorrection:
    """Corrects the weighted sum and the mass of each class, to a standard error of 2**-bits."""

    def __init__(self, integrand: Integrand, bits: int) -> None:
        self.integrand, self._allowed = integrand, 4.0**-bits
        self._draws = USUAL_ROUNDING**2 / self._allowed  # for a whole sum
        # The size of the weighted sum: from finished integrals, or until then from all terms.
        self._finished, self._running = 0.0, 0.0
        self._errors = np.zeros(1 + len(integrand.densities))  # standard errors
        self._start = 0.5  # of the systematic sample, which runs on from one call to the next

    def errors(self) -> np.ndarray:
        """Return the error of the weighted sum, and then that of each class's mass."""
        return STANDARD_ERRORS * self._errors

    def note(self, total: float) -> None:
        """Learn the weighted sum over some finished lines. Terms overstate it, as trials repeat."""
        self._finished = max(self._finished, total)

    def masses(
        self,
        terms: np.ndarray,
        nodes: tuple[np.ndarray, np.ndarray, np.ndarray],
        line_weights: np.ndarray,
        weights: np.ndarray,
    ) -> np.ndarray:
        """Return the sums of ``terms``, by class and row, in pairs. Drawn terms are put right.

        ``nodes`` are the x of each row, and the y and the step of each term, in pairs. A row counts
        by its entry in ``line_weights``, and in the weighted sum by its column of ``weights``.
        """
        x, y, steps = nodes
        rough = terms.sum(axis=-1, keepdims=True)
        sums = DoubleDouble.of(
            pairs.total(pairs.of_doubles(terms), rough, partial(np.sum, axis=-1))
        )
        self._running += float((rough[..., 0] * weights).sum(axis=0) @ line_weights)
        total = self._finished or self._running
        in_total = weights / total if total else weights
        sizes = np.maximum(np.einsum("cr,crn->rn", in_total, terms), terms.max(axis=0))
        sizes = np.nan_to_num(sizes * line_weights[:, None], copy=False)
        while True:
            chances = np.minimum(sizes * self._draws, 1)
            rows, columns = self._drawn(chances)
            if not len(rows):
                return sums
            fine = self.integrand.values(x[rows, 0], y[rows, columns], DOUBLE_DOUBLES)
            fine = fine * steps[rows, columns]
            chance = chances[rows, columns]
            changes = to_doubles(fine - terms[:, rows, columns]) / chance
            shares = np.vstack([(changes * in_total[:, rows]).sum(axis=0), changes])
            variances = (shares * line_weights[rows]) ** 2 @ (1 - chance)
            due = self._allowed * max(sizes.sum(), LEAST_SHARE)
            if not variances.max() > OVERSHOOT * due:
                break
            self._draws *= min(variances.max() / due, MAX_GROWTH)
        errors = np.sqrt(variances)
        errors[0] *= total
        self._errors = np.hypot(self._errors, errors)
        terms[:, rows, columns] = to_doubles(fine)
        return sums + np.stack([np.bincount(rows, row, len(sizes)) for row in changes])

    def _drawn(self, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows and the columns at which the running sum passes a whole number."""
        running = self._start + chances.cumsum()
        self._start = running[-1] % 1
        passed = np.flatnonzero(np.diff(np.floor(running), prepend=0))
        return np.divmod(passed, chances.shape[1])
