"""The likelihood ratio of signal to noise in one coordinate, and how often a rival's is larger."""

from functools import partial
from typing import Self

import sympy
from sympy import Expr

from ....._exact import matrices
from ....._exact.quantities import HALF, Value, ascending, from_expr, less, to_ball, total
from ....._numerics import arb
from ....._roots.terms import X, shown
from .....distributions.continuous import Gamma, Rayleigh, Rice
from .....distributions.univariate import Univariate
from .....distributions.vectors.sufficiency import common_summary
from .....errors import InvalidInput, NoClosedForm, Undecided
from ....line.common_cells import CommonCell, common_cells
from ....line.score_pieces import NULL, OTHER, ScoreLaw, ScorePiece, pieces_in
from ....spec import ProblemSpec
from ... import lattice
from ...lattice import Atom
from .ties import Level

MAX_TERMS = 1024  # of an alternating sum, which loses a bit for each


def closed_form(noise: Univariate, signal: Univariate, count: int) -> Value | None:
    """Return the chance that one given rival wins, for the signals whose energy is detected."""
    if count > MAX_TERMS:
        return None
    if type(noise) is Rice and type(signal) is Rayleigh and count == 2:
        noise, signal = signal, noise
    if type(noise) is Rayleigh and type(signal) is Rice and noise.sigma == signal.sigma:
        snr = matrices.short_expr(from_expr(signal.nu**2 / (2 * signal.sigma**2)))
        if not less(0, from_expr(snr)):
            return None
        terms = (
            (-1) ** k * sympy.binomial(count, k) * sympy.exp(snr * (1 - k) / k)
            for k in range(2, count + 1)
        )
        return from_expr(sympy.Add(*terms) / (count * (count - 1)))
    noise, signal = _sufficient(noise, signal)
    if type(noise) is Gamma and type(signal) is Gamma and noise.shape == signal.shape == 1:
        ratio = matrices.short_expr(from_expr(signal.scale / noise.scale))
        if less(1, from_expr(ratio)):  # a fading signal: its energy is exponential too
            right = sympy.Mul(*(k * ratio / (1 + k * ratio) for k in range(1, count)))
            return from_expr((1 - right) / (count - 1))
        if less(from_expr(ratio), 1):
            return from_expr(ratio / (1 + (count - 1) * ratio))
    return None


def _sufficient(noise: Univariate, signal: Univariate) -> tuple[Univariate, Univariate]:
    """Return the laws of a statistic in which the ratio is monotone, if one is known."""
    summaries = common_summary([noise, signal])
    if summaries is None:
        return noise, signal
    first, second = (summary.law(sympy.S.One) for summary in summaries)
    assert isinstance(first, Univariate) and isinstance(second, Univariate)
    return first, second


def _cells(noise: Univariate, signal: Univariate) -> list[CommonCell]:
    return list(common_cells(ProblemSpec((NULL, OTHER), (noise, signal), (HALF, HALF), (X,))))


def flat_atoms(noise: Univariate, signal: Univariate) -> list[Atom] | None:
    """Return the masses of the parts on which the ratio is constant, if noise has no others."""
    if noise.discrete:
        is_finite = lattice.is_finite(noise) or lattice.is_finite(signal)
        listed = lattice.atoms_of(noise, signal, lattice.FIRST_DEPTH) if is_finite else None
        return listed and [atom for atom in listed[0] if atom.null != 0]
    cells = [cell for cell in _cells(noise, signal) if cell.null]
    if any(cell.flat_level() is None for cell in cells):
        return None
    return [Atom(*cell.masses()) for cell in cells]


class ContinuousRatio:
    """``law`` is that of log(noise/signal), where both have mass: it is high if the ratio is low.

    ``only_noise`` is the mass of noise where the signal has none.
    """

    def __init__(self, law: ScoreLaw, only_noise: Value) -> None:
        self.law, self.only_noise = law, only_noise

    @classmethod
    def of(cls, noise: Univariate, signal: Univariate) -> Self | None:
        """Return the law of the ratio; None if its turns are not all found."""
        cells = _cells(*_sufficient(noise, signal))
        try:
            pieces = [
                piece for cell in cells if cell.is_shared for piece in pieces_in(cell, _score(cell))
            ]
        except (InvalidInput, NoClosedForm, Undecided):
            return None
        return cls(
            ScoreLaw(pieces), total([cell.masses()[NULL] for cell in cells if not cell.other])
        )

    def levels(self) -> list[Level[arb]]:
        """Return the values that the ratio takes on a whole interval."""
        scores = [from_expr(piece.formula) for piece in self.law.pieces if not piece.trend]
        levels = []
        for score in map(to_ball, ascending(scores)):
            noise, signal = (
                [self.law.above(truth, score, share) for share in (0, 1)] for truth in (NULL, OTHER)
            )
            at = noise[1] - noise[0], signal[1] - signal[0]
            levels.append(Level(*(own + to_ball(self.only_noise) for own in noise), *signal, *at))
        return levels

    def rival_wins(self, count: int) -> arb:
        """Return the chance that one given rival wins, at a ratio that is none of the levels."""

        def others_lose(piece: ScorePiece, x: arb) -> arb:
            noise = self.law.at_point(NULL, piece, x) + to_ball(self.only_noise)
            return self.law.at_point(OTHER, piece, x) * noise ** (count - 2)

        everywhere = -arb("inf")
        pieces = (piece for piece in self.law.pieces if piece.trend)
        parts = (self.law.integral(own, everywhere, partial(others_lose, own)) for own in pieces)
        return sum(parts, arb(0))


def _score(cell: CommonCell) -> Expr:
    if cell.is_simple:
        return -cell.log_ratio()
    return sympy.log(shown(cell.null) / shown(cell.other))
