"""Gauss's rule on many intervals at once, as the first rule of a ``Quadrature``.

One set of nodes gives both the integral and its error. The error is read from the decay of the
last Legendre coefficients of the integrand: the null rules of Berntsen and Espelid (1991).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from flint import arb

from .arithmetic import DOUBLES, Arithmetic, to_doubles
from .array_quadrature import (
    AT_START,
    AT_STOP,
    LEAST_ERROR,
    Pieces,
    Quadrature,
    Sums,
    Trial,
    placed,
)
from .balls import precision
from .gauss import gauss_legendre

TAIL = 4  # coefficients are compared in groups of so many, since any one may vanish by chance
SLOW_DECAY = 0.2  # from one group to the next; a singularity is then within 3% of the length
STRETCH = 4  # on a long piece, half of the nodes lie within so many units of its start


class Terms(NamedTuple):
    """The weighted ``sums`` of each row of nodes, and their terms by integrand, row and node.

    The ``terms`` only judge convergence. Up to about 60 bits, they may be rounded to doubles.
    """

    sums: np.ndarray
    terms: np.ndarray


@dataclass(frozen=True)
class GaussRule:
    """Integrates by Gauss's rule, and leaves singular ends to the double exponential rule.

    No interval may hide a peak from the nodes, unless it is at an end and ``may_cling`` is set.

    Attributes
    ----------
    integrand
        Takes a row of nodes for each of some intervals, their numbers, and the nodes' weights.
    count
        The number of nodes.
    has_square_roots
        Set if the integrand may be a series in the square root of the distance from an end of an
        interval. A substitution then makes it smooth.
    may_cling
        Set if mass may lie in a thin layer at an end. Only the double exponential rule finds that.
    """

    quadrature: Quadrature
    integrand: Callable[[np.ndarray, np.ndarray, np.ndarray], Terms]
    count: int
    has_square_roots: bool = False
    may_cling: bool = False

    def integrate(
        self,
        lows: np.ndarray,
        highs: np.ndarray,
        judged: int | None = None,
        weights: np.ndarray | None = None,
        least_sizes: np.ndarray | float = 0.0,
    ) -> Sums:
        """Integrate on each interval; see ``Quadrature.integrate``."""
        return self.quadrature.integrate(
            lambda *nodes: self.integrand(*nodes).sums,
            lows,
            highs,
            judged,
            weights,
            least_sizes=least_sizes,
            first_rule=None if self.may_cling else self._trial,
        )

    def _trial(self, pieces: Pieces) -> Trial:
        blocks = map(self._on_block, pieces.blocks(self.count))
        values, errors, is_singular, is_rising = map(np.concatenate, zip(*blocks))
        # Terms that still rise at the end of a long piece say nothing of the mass beyond them.
        _, shares = pieces.spans(self.quadrature.arithmetic)
        kept = ~(is_rising & (shares < 1))
        return Trial(kept, Sums(values[kept], errors[kept]), is_singular[kept])

    def _on_block(self, pieces: Pieces) -> tuple[np.ndarray, ...]:
        """Return the integrals, their errors, which seem singular at an end, and which rise."""
        arithmetic, rough = self.quadrature.arithmetic, self.quadrature.arithmetic.rough
        ends = pieces.ends if self.has_square_roots else np.zeros_like(pieces.ends)
        rule = partial(_rule, arithmetic, self.count)
        points, weights = placed(arithmetic, pieces, rule, ends)
        sums, terms = self.integrand(points, pieces.intervals, weights)

        if terms.dtype == float:
            coefficients = terms @ _null_rules(DOUBLES, self.count).T
        else:
            null_rules = _null_rules(arithmetic, self.count)
            columns = [rough((terms * row).sum(axis=-1)) for row in null_rules]
            coefficients = np.stack(columns, axis=-1)
        size = rough(np.abs(rough(sums.T)))
        shares = np.nan_to_num(to_doubles(coefficients / size[..., None]), posinf=1, neginf=-1)
        earlier, last = (np.abs(group).max(axis=-1) for group in np.split(shares, 2, axis=-1))
        decay = np.where(last > self.quadrature.noise, np.fmin(last / earlier, 1), 0)
        errors = rough(size * (last * np.maximum(decay**2, LEAST_ERROR)))

        # A singularity at the stop gives coefficients of one sign; one at the start, alternating.
        at_stop = (shares[..., 1:] * shares[..., :-1] > 0).all(axis=-1)
        at_start = (shares[..., 1:] * shares[..., :-1] < 0).all(axis=-1)
        at_end = at_start & (pieces.ends & AT_START > 0) | at_stop & (pieces.ends & AT_STOP > 0)
        final = np.abs(rough(terms[..., -2:]))
        is_rising = (final[..., 1] > final[..., 0]).any(axis=0)
        return sums, errors.T, (at_end & (decay > SLOW_DECAY)).T, is_rising


def _ascending(arithmetic: Arithmetic, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return Gauss's nodes on (-1, 1) and their weights, as balls."""
    nodes, weights = gauss_legendre(count, arithmetic.bits)
    return np.array(nodes[::-1]), np.array(weights[::-1])


@lru_cache(maxsize=64)
def _null_rules(arithmetic: Arithmetic, count: int) -> np.ndarray:
    """Return a row for each of the last orthonormal Legendre polynomials: its values at nodes."""
    nodes, _ = _ascending(arithmetic, count)
    with precision(arithmetic.bits + 2 * count):
        rows = [
            [node.legendre_p(degree) * arb(2 * degree + 1).sqrt() for node in nodes]
            for degree in range(count - 2 * TAIL, count)
        ]
        return arithmetic.middle(arithmetic.array(np.array(rows)))


@lru_cache(maxsize=512)
def _rule(
    arithmetic: Arithmetic, count: int, share: float, ends: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return offsets and weights for ``placed``. The map from the nodes is flat at the ``ends``."""
    nodes, weights = _ascending(arithmetic, count)
    with precision(arithmetic.bits + 32):
        t, weights = (1 + nodes) / 2, weights / 2
        if not share:
            ends &= AT_START
        if ends == AT_START | AT_STOP:
            t, weights = t * t * (3 - 2 * t), weights * 6 * t * (1 - t)
        elif ends == AT_START:
            t, weights = t * t, weights * 2 * t
        elif ends == AT_STOP:
            t, weights = t * (2 - t), weights * 2 * (1 - t)
        if share < 1:  # the odds of t are multiplied, by a Moebius map
            factor = STRETCH * share if share else STRETCH
            divisor = 1 - t + t * factor if share else 1 - t
            t, weights = t * factor / divisor, weights * factor / (divisor * divisor)
        if share:
            t = np.where(t > 0.5, t - 1, t)
        return arithmetic.array(t), arithmetic.array(weights)
