"""Find where the largest of several functions changes, along many lines at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ....._numerics.arithmetic import Arithmetic
from ...rule import leaders

# From a column of lines, and a row of places on each, to an array of scores for each contestant.
Contest = Callable[[np.ndarray, np.ndarray], np.ndarray]
_QUARTERS, _AROUND, _ZOOM = (
    np.linspace(0, 1, 5),
    np.array([-1, -1 / 64, 1 / 64, 1]),
    np.linspace(0, 1, 25),
)


class Changes(NamedTuple):
    """On each of ``lines``, at each of ``places``, the lead passes from ``before`` to ``after``."""

    lines: np.ndarray
    places: np.ndarray
    before: np.ndarray
    after: np.ndarray


def nudge(places: np.ndarray, unit: float) -> np.ndarray:
    """Return a step that clears rounding."""
    return (np.abs(places) + unit) * (64 * np.finfo(places.dtype).eps)


def changes(contest: Contest, x: np.ndarray, grid: np.ndarray, unit: float) -> Changes:
    """Return every change of the lead, given a row of ascending places on each line.

    A contestant that nearly leads at a grid point is followed to its best place, so that a narrow win between
    two points is not missed.
    """
    scores = contest(x[:, None], grid)
    lines, places, best = (
        np.arange(len(x)).repeat(grid.shape[1]),
        grid.ravel(),
        leaders(scores).ravel(),
    )
    if wins := sorted(_narrow_wins(contest, x, grid, scores)):
        at = np.array(
            [line * grid.shape[1] + grid[line].searchsorted(place) for line, place, _ in wins]
        )
        lines, places, best = (
            np.insert(old, at, new) for old, new in zip((lines, places, best), zip(*wins))
        )
    at = np.flatnonzero((best[1:] != best[:-1]) & (lines[1:] == lines[:-1]))
    lines, low, end, before, last = lines[at], places[at], places[at + 1], best[at], best[at + 1]
    found = [(lines[:0], low[:0], before[:0], last[:0])]
    for _ in range(2 * len(scores)):  # a third may lead between the two
        if not len(lines):
            break
        roots, high, after = _close_in(contest, x[lines], low, end, before, unit)
        found.append((lines, roots, before, after))
        more = after != last
        lines, low, end, before, last = lines[more], high[more], end[more], after[more], last[more]
    return Changes(*map(np.concatenate, zip(*found)))


def _close_in(
    contest: Contest,
    x: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    leader: np.ndarray,
    unit: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return where ``leader`` loses the lead in each bracket, a place just beyond, and who leads there.

    Each step cuts a bracket in quarters, and closely round the root of its chord.
    """
    roots, beyond, after = low.copy(), high.copy(), leader.copy()
    active, start, width = np.arange(len(x)), high - low, high - low
    guess, spread = np.full((2, len(x)), [[0.5], [0.125]], low.dtype)
    for _ in range(80):
        rows, shares = np.arange(len(active)), np.empty((len(active), 9), low.dtype)
        shares[:, :5], shares[:, 5:] = (
            _QUARTERS,
            (guess[:, None] + spread[:, None] * _AROUND).clip(0, 1),
        )
        shares.sort(axis=1)
        cuts = np.where(shares < 1, low[:, None] + width[:, None] * shares, high[:, None])
        best = leaders(scores := contest(x[active, None], cuts))
        lost = best != leader[active, None]
        lost[:, 0], lost[:, -1] = False, True
        at = lost.argmax(axis=1)
        low, high, own, rival = cuts[rows, at - 1], cuts[rows, at], leader[active], best[rows, at]
        ahead, behind = (scores[own, rows, k] - scores[rival, rows, k] for k in (at - 1, at))
        guess, width = (ahead / (ahead - behind)).clip(0, 1), high - low
        guess[np.isnan(guess)] = 0.5
        roots[active] = np.where((low <= 0) & (high >= 0), 0, low + width * guess)
        beyond[active], after[active] = high, rival
        # The share of the bracket that rounding hides, in the places or in the scores.
        level = np.minimum(np.abs(scores[own, rows, at]), np.abs(scores[rival, rows, at]))
        hidden = np.fmax(nudge(low, unit) / width, nudge(level, 1) / (ahead - behind))
        if not (more := hidden < 1 / 3).any():
            break
        spread = np.maximum((width / start[active]) ** 0.8 / 8, hidden)
        active, low, high, width, guess, spread = (
            a[more] for a in (active, low, high, width, guess, spread)
        )
    return roots, beyond, after


def _narrow_wins(
    contest: Contest, x: np.ndarray, grid: np.ndarray, scores: np.ndarray
) -> set[tuple]:
    """Return the line, place and leader of wins between grid points, by zooming in on each near miss."""
    top = scores.max(axis=0)
    gaps = top - scores
    middle = gaps[..., 1:-1]
    who, lines, at = np.nonzero(
        (middle < gaps[..., :-2]) & (middle <= gaps[..., 2:]) & (middle > 0)
    )
    three = at[:, None] + np.arange(3)
    places, gaps = grid[lines[:, None], three], gaps[who[:, None], lines[:, None], three]
    noise = nudge(top[lines, at + 1], 1) / 2
    wins: set[tuple] = set()
    for _ in range(16):
        steps = np.diff(places)
        dip = np.nansum(np.abs(np.diff(gaps)) / steps, axis=1) * steps.max(axis=1)
        if not (close := (noise < gaps[:, 1]) & (gaps[:, 1] < 2 * dip) & (dip < np.inf)).any():
            break
        who, lines, places, noise = who[close], lines[close], places[close], noise[close]
        rows, grid = np.arange(len(who)), places[:, :1] + (places[:, 2:] - places[:, :1]) * _ZOOM
        scores = contest(x[lines, None], grid)
        gaps = scores.max(axis=0) - scores[who, rows]
        at = gaps[:, 1:-1].argmin(axis=1) + 1
        won = leaders(scores[:, rows, at]) == who
        wins.update(zip(lines[won], grid[rows, at][won], who[won]))
        places, gaps = (
            part[rows[:, None], at[:, None] + np.arange(-1, 2)] for part in (grid, gaps)
        )
    return wins


def polish(
    scores: Callable[[np.ndarray], np.ndarray], found: Changes, unit: float, arithmetic: Arithmetic
) -> np.ndarray:
    """Refine changes in an arithmetic, by Newton steps with one slope. One that strays is put back."""
    _, places, before, after = found

    def gap(points: np.ndarray) -> np.ndarray:
        rows, columns = scores(points), np.arange(len(points))
        return rows[after, columns] - rows[before, columns]

    digits = np.finfo(places.dtype).nmant
    step = arithmetic.array((np.abs(places) / 1024 + unit) * 2.0 ** -(digits // 2))
    start = roots = arithmetic.array(places)
    slope = (gap(roots + step) - gap(roots - step)) / (2 * step)
    first = left = gap(roots)
    for _ in range(arithmetic.bits // digits):
        left = gap(roots := arithmetic.middle(roots - left / slope))
    # Near a fold the rough root is far off. At a jump the step is as long, but the gap does not shrink.
    moved, shrunk = np.abs(roots - start), np.abs(left) < np.abs(first) / 16
    return np.where(
        ((moved < step / 64) | (shrunk & (moved < step * 64))) & (places != 0), roots, start
    )


def padded(count: int, lines: np.ndarray, places: np.ndarray, filler: np.ndarray) -> np.ndarray:
    """Gather places into a row for each line; short rows are filled with that line's ``filler``."""
    order = np.argsort(lines, kind="stable")
    lines, sizes = lines[order], np.bincount(lines, minlength=count)
    rows = np.repeat(filler[:, None], sizes.max(initial=0), axis=1)
    rows[lines, np.arange(len(lines)) - (np.cumsum(sizes) - sizes)[lines]] = places[order]
    return rows
