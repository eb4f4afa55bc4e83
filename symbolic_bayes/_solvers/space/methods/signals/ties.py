"""Forced choice among M coordinates, where the likelihood ratio takes some values with mass.

The rule names the earliest coordinate of the largest ratio. One coordinate holds the signal, and
the rest hold noise.
"""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple

from ....._exact.quantities import ONE, ZERO, Value
from ....._numerics import arb
from ...discrete.lattice import Atom, Number, by_ratio, raised


class Level(NamedTuple, Generic[Number]):
    """The probability that the ratio is below a value, and at most it, for noise and for signal."""

    noise_below: Number
    noise_up_to: Number
    signal_below: Number
    signal_up_to: Number
    noise_at: Number
    signal_at: Number


def levels_of(atoms: Sequence[Atom], convert: Callable[[Value], Number]) -> list[Level[Number]]:
    """Return the levels at which a rival can win, from masses under noise and under the signal."""
    levels, noise, signal = [], convert(ZERO), convert(ZERO)
    for atom in by_ratio(atom for atom in atoms if atom.null != 0):
        at = convert(atom.null), convert(atom.other)
        levels.append(Level(noise, noise + at[0], signal, signal + at[1], *at))
        noise, signal = levels[-1].noise_up_to, levels[-1].signal_up_to
    return levels


def rival_wins(level: Level[Number], count: int, rival: int, is_earlier: bool) -> Number:
    """Return the probability that one rival wins at a level. An earlier one wins a tie."""
    before = rival if is_earlier else rival - 1  # the other coordinates of noise
    signal = level.signal_up_to if is_earlier else level.signal_below
    noise = raised(level.noise_below, before) * raised(level.noise_up_to, count - 2 - before)
    return level.noise_at * signal * noise


def any_rival_wins(level: Level[Number], count: int) -> Number:
    """Return the probability of a mistake at a level, averaged over the places of the signal."""
    below, up_to = (raised(own, count - 1) for own in (level.noise_below, level.noise_up_to))
    is_largest = up_to * level.signal_up_to - below * level.signal_below
    share = ONE * _noise_peaks_at(level, count) / (count * level.noise_at)
    return is_largest - level.signal_at * share


def _noise_peaks_at(level: Level[Number], count: int) -> Number:
    """Return the probability that so many coordinates of noise have a level as their largest."""
    up_to, share = raised(level.noise_up_to, count), level.noise_at / level.noise_up_to
    if isinstance(share, arb) and 2 * share < 1:  # the plain difference would cancel
        return -up_to * (count * (-share).log1p()).expm1()
    return up_to - raised(level.noise_below, count)
