"""The likelihood ratio of signal to noise in one coordinate, and how often a rival's is larger."""

from functools import partial
from typing import Self

import sympy
from sympy import Expr, S

from ....._exact import matrices
from ....._exact.quantities import (
    HALF,
    ZERO,
    Value,
    ascending,
    compare,
    from_expr,
    less,
    rough_ball,
    to_ball,
    to_double,
    total,
)
from ....._numerics import arb, current_bits
from ....._numerics.caching import cached_property
from ....._roots.terms import X, shown
from .....distributions.continuous import ChiSquared, Gamma, NoncentralChiSquared, Rayleigh, Rice
from .....distributions.univariate import Univariate
from .....distributions.vectors.sufficiency import common_summary
from .....errors import InvalidInput, NoClosedForm, Undecided
from ....line.common_cells import CommonCell, common_cells
from ....line.score_pieces import NULL, OTHER, ScoreLaw, ScorePiece, pieces_in
from ....spec import ProblemSpec
from ...discrete import lattice
from ...discrete.lattice import Atom
from .ties import Level

MAX_TERMS = 1024  # of an alternating sum, which loses a bit for each
FAR = 8  # times the mean plus the bits: there a chi-square tail is far below any error
ELEMENTARY = sympy.exp, sympy.log, sympy.cosh, sympy.sinh


def closed_form(noise: Univariate, signal: Univariate, count: int) -> Value | None:
    """Return the probability that one given rival wins, for signals detected by their energy."""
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
            top, bottom = sympy.fraction(ratio)
            right = sympy.Mul(*(k * top / (bottom + k * top) for k in range(1, count)))
            return from_expr((1 - right) / (count - 1))
        if less(from_expr(ratio), 1):
            return from_expr(ratio / (1 + (count - 1) * ratio))
    return None


def _sufficient(noise: Univariate, signal: Univariate) -> tuple[Univariate, Univariate]:
    """Return the laws of a statistic in which the ratio is monotone, if one is known."""
    summaries = common_summary([noise, signal])
    if summaries is None:
        return noise, signal
    first, second = (summary.law(S.One) for summary in summaries)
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
        if (only := _EnergyPiece.of(noise, signal)) is not None:
            return cls(ScoreLaw([only]), ZERO)
        cells = _cells(*_sufficient(noise, signal))
        scores = [(cell, _score(cell)) for cell in cells if cell.is_shared]
        functions = (own for _, score in scores for own in score.atoms(sympy.Function))
        if not all(isinstance(own, ELEMENTARY) for own in functions):
            return None  # the search for turns and limits might never end
        try:
            pieces = [piece for cell, score in scores for piece in pieces_in(cell, score)]
            if len(pieces) > 1:
                for piece in pieces:
                    piece.range  # noqa: B018 (decline now if a limit is not found)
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
            below, up_to = (own + to_ball(self.only_noise) for own in noise)
            levels.append(Level(below, up_to, signal[0], signal[1], *at))
        return levels

    def rival_wins(self, count: int) -> arb:
        """Return the probability that one given rival wins, at a ratio that is no level."""

        def others_lose(piece: ScorePiece, x: arb) -> arb:
            noise = self.law.at_point(NULL, piece, x) + to_ball(self.only_noise)
            return self.law.at_point(OTHER, piece, x) * noise ** (count - 2)

        everywhere = -arb("inf")
        pieces = (piece for piece in self.law.pieces if piece.trend)
        parts = (self.law.integral(own, everywhere, partial(others_lose, own)) for own in pieces)
        return sum(parts, arb(0))


class _EnergyPiece(ScorePiece):
    """Chi-square laws that differ only in noncentrality, whose ratio is known to be monotone."""

    @classmethod
    def of(cls, noise: Univariate, signal: Univariate) -> Self | None:
        """Return the one piece for such laws, or for the envelopes that they are the squares of."""
        first, second = map(_as_energy, (noise, signal))
        if first is None or second is None or first[:2] != second[:2]:
            return None
        laws = (
            NoncentralChiSquared(dof, noncentrality) if noncentrality else ChiSquared(dof)
            for dof, _, noncentrality in (first, second)
        )
        (cell,) = _cells(*laws)
        return cls(cell, _score(cell), compare(from_expr(first[2]), from_expr(second[2])))

    @cached_property
    def has_formula(self) -> list[bool]:
        return [True, True]  # a series is as quick

    def mass_beyond(self, truth: int, cut: Value) -> arb:
        """Far beyond both laws, where the series would be long, the tails count for nothing."""
        centre = max(map(to_double, self.cell.breakpoints()), default=0)
        is_far = rough_ball(cut) > FAR * (centre + current_bits())
        return super().mass_beyond(truth, self.cell.high if is_far else cut)


def _as_energy(law: Univariate) -> tuple[Expr, Expr | None, Expr] | None:
    """Return the degrees of freedom, the scale if it is an envelope, and the noncentrality."""
    if type(law) is Rayleigh:
        return S(2), law.sigma, S.Zero
    if type(law) is Rice:
        return S(2), law.sigma, (law.nu / law.sigma) ** 2
    if type(law) is ChiSquared:
        return law.dof, None, S.Zero
    if type(law) is NoncentralChiSquared:
        return law.dof, None, law.noncentrality
    return None


def _score(cell: CommonCell) -> Expr:
    if cell.is_simple:
        return -cell.log_ratio()
    return sympy.log(shown(cell.null) / shown(cell.other))
