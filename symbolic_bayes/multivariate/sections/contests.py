"""Find where the largest of several functions changes, along many lines at once."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arithmetic import Arithmetic

# From the numbers of some lines and a place on each, to a row of scores for each contestant.
Contest = Callable[[np.ndarray, np.ndarray], np.ndarray]
GOLDEN = (math.sqrt(5) - 1) / 2


class Changes(NamedTuple):
    """On each of ``lines``, at each of ``places``, the lead passes from ``before`` to ``after``."""

    lines: np.ndarray
    places: np.ndarray
    before: np.ndarray
    after: np.ndarray


def leaders(scores: np.ndarray) -> np.ndarray:
    """Return the first contestant that is within rounding of the best, in each column."""
    top, slack = scores.max(axis=0), 16 * np.finfo(scores.dtype).eps
    least = np.minimum(top * (1 - slack), top * (1 + slack))
    least -= slack * (top != 0)
    places, behind = np.zeros(len(top), np.min_scalar_type(len(scores))), True
    for row in scores[:-1]:  # much quicker than argmax down the columns
        places += (behind := behind & (row < least))
    return places.astype(np.intp)


def changes(contest: Contest, grid: np.ndarray, unit: float) -> Changes:
    """Return every change of the lead, given a row of ascending places on each line.

    A contestant that nearly leads at a grid point is followed to its best place, so that a narrow win between
    two points is not missed.
    """
    lines, places = np.repeat(np.arange(len(grid)), grid.shape[1]), grid.ravel()
    scores = contest(lines, places)
    best = leaders(scores)
    if len((extra := _near_misses(contest, grid, scores))[0]):
        best = np.concatenate([best, leaders(contest(*extra))])
        lines, places = np.concatenate([lines, extra[0]]), np.concatenate([places, extra[1]])
        order = np.lexsort((places, lines))
        lines, places, best = lines[order], places[order], best[order]
    at = np.flatnonzero((best[1:] != best[:-1]) & (lines[1:] == lines[:-1]))
    lines, low, end, before, last = lines[at], places[at], places[at + 1], best[at], best[at + 1]
    found = [(lines[:0], low[:0], before[:0], last[:0])]
    for _ in range(2 * len(scores)):  # a third may lead between the two
        if not len(lines):
            break
        low, high = _bisect(contest, lines, low, end, before, unit)
        after = leaders(contest(lines, high))
        found.append((lines, np.where((low <= 0) & (high >= 0), 0, high), before, after))
        more = after != last
        lines, low, end, before, last = lines[more], high[more], end[more], after[more], last[more]
    return Changes(*map(np.concatenate, zip(*found)))


def _bisect(
    contest: Contest, lines: np.ndarray, low: np.ndarray, high: np.ndarray, leader: np.ndarray, unit: float
) -> tuple[np.ndarray, np.ndarray]:
    """Shrink each bracket to the last place where ``leader`` leads; a few take many cuts a step."""
    eps, count = np.finfo(low.dtype).eps, 15 if len(lines) < 200 else 3 if len(lines) < 1000 else 1
    rows, shares = np.arange(len(lines)), np.arange(count + 2) / (count + 1)
    for _ in range(150):
        if not (high - low > eps * (np.abs(low) + unit / 1024)).any():
            break
        cuts = low[:, None] + (high - low)[:, None] * shares
        cuts[:, -1] = high
        lost = (
            leaders(contest(np.repeat(lines, count), cuts[:, 1:-1].ravel())).reshape(-1, count)
            != leader[:, None]
        )
        first = np.where(lost.any(axis=1), lost.argmax(axis=1), count)
        low, high = cuts[rows, first], cuts[rows, first + 1]
    return low, high


def _near_misses(contest: Contest, grid: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the lines and places at which losers come nearest to the lead, by golden section."""
    top = scores.max(axis=0)
    gaps = (top - scores).reshape(len(scores), *grid.shape)
    left, middle, right = gaps[..., :-2], gaps[..., 1:-1], gaps[..., 2:]
    noise = 64 * np.finfo(scores.dtype).eps * np.abs(top).reshape(grid.shape)[:, 1:-1]
    close = (
        (middle > noise) & (middle <= left) & (middle <= right) & (middle < 4 * (left + right - 2 * middle))
    )
    who, lines, at = np.nonzero(close & (left + right < np.inf))
    low, high, columns = grid[lines, at], grid[lines, at + 2], np.arange(len(who))

    def lead(places: np.ndarray) -> np.ndarray:
        found = contest(lines, places).copy()
        own, found[who, columns] = found[who, columns], -np.inf
        return own - found.max(axis=0)

    if not len(who):
        return lines, low
    inner = low + GOLDEN * (high - low)
    height = lead(inner)
    for _ in range(int(0.7 * np.finfo(scores.dtype).nmant)):
        fresh = high - GOLDEN * (high - low)
        value = lead(fresh)
        better = value > height
        low, high = np.where(better, low, high), np.where(better, inner, fresh)
        inner, height = np.where(better, fresh, inner), np.where(better, value, height)
    return lines[height > 0], inner[height > 0]


def polish(
    gap: Callable[[np.ndarray], np.ndarray], places: np.ndarray, unit: float, arithmetic: Arithmetic
) -> np.ndarray:
    """Move rough roots of ``gap`` onto it, by Newton steps with one slope. One that strays is put back."""
    digits = np.finfo(places.dtype).nmant
    step = arithmetic.array((np.abs(places) / 1024 + unit) * 2.0 ** -(digits // 2))
    start = roots = arithmetic.array(places)
    slope = (gap(roots + step) - gap(roots - step)) / (2 * step)
    first = left = gap(roots)
    for _ in range(arithmetic.bits // digits):
        left = gap(roots := arithmetic.middle(roots - left / slope))
    # Near a fold the rough root is far off. At a jump the step is as long, but the gap does not shrink.
    moved, shrunk = np.abs(roots - start), np.abs(left) < np.abs(first) / 16
    return np.where(((moved < step / 64) | (shrunk & (moved < step * 64))) & (places != 0), roots, start)


def padded(count: int, lines: np.ndarray, places: np.ndarray, filler: np.ndarray) -> np.ndarray:
    """Gather places into a row for each line; short rows are filled with that line's ``filler``."""
    order = np.argsort(lines, kind="stable")
    lines, sizes = lines[order], np.bincount(lines, minlength=count)
    rows = np.repeat(filler[:, None], sizes.max(initial=0), axis=1)
    rows[lines, np.arange(len(lines)) - (np.cumsum(sizes) - sizes)[lines]] = places[order]
    return rows
