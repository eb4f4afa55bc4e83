"""Find where the largest of several functions of y switches, along many vertical lines at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ....._numerics.arithmetic import DOUBLES, Arithmetic
from ...rule import argmax_with_ties

# Takes x and y, which broadcast. Returns the values of each function, along a new first axis.
Scores = Callable[[np.ndarray, np.ndarray], np.ndarray]
Wins = set[tuple[int, float, int]]  # a line, a place on it, and the function that is best there
ROUNDING = 64 * np.finfo(float).eps  # a relative change that the rounding of a formula cannot hide
MAX_STEPS = 80  # each cuts a bracket to a quarter at least
MAX_IN_A_BRACKET = 32  # switches; more are the flicker of a tie
MAX_ZOOMS = 16  # each is twelvefold, so these reach rounding
POLISHING_STEP = 2.0**-26  # of the finest scale: the square root of the rounding of doubles
LEAST_RELATIVE_STEP = 2.0**-36  # of a place, so that its rounding cannot swallow the step
SAFE_MOVE, LONGEST_MOVE = 1 / 64, 256  # in those steps: even at a jump, and where all is smooth
FLAT = 0.5  # of the slopes beside it; a cubic with three roots in two cells has a third at most
CLEAR_RISE = 1000  # multiples of ``resolution``; the slope of a smaller rise may be noise
MAX_CROSSINGS = 16  # more in one row are a ripple, which only a finer grid everywhere resolves
MAX_REFINEMENTS = 3  # each is sixteenfold, and a hidden S holds the fourth power of its size
_AROUND_CROSSING = np.arange(-4, 6)
_REFINED = np.linspace(0, 1, 145)  # across those nine cells
# Quarters of a bracket, and a point low in it, as a boundary often hugs the start of a support.
_FIXED = np.array([0, 1 / 64, 1 / 4, 1 / 2, 3 / 4, 1])
_AROUND_GUESS = np.array([-1, -1 / 64, 1 / 64, 1])
_ZOOM = np.linspace(0, 1, 25)


class GridTooCoarse(Exception):
    """A search has missed a region, or cannot be sure that it has not."""


@dataclass(frozen=True)
class Switches:
    """On each of ``lines``, at each of ``places``, function ``after`` overtakes ``before``."""

    lines: np.ndarray
    places: np.ndarray
    before: np.ndarray
    after: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> "Switches":
        return Switches(
            self.lines[chosen], self.places[chosen], self.before[chosen], self.after[chosen]
        )

    def by_line(self, places: np.ndarray, filler: np.ndarray) -> np.ndarray:
        """Gather a value for each switch into a row for each line, padded with its ``filler``."""
        order = np.argsort(self.lines, kind="stable")
        lines, counts = self.lines[order], np.bincount(self.lines, minlength=len(filler))
        rows = np.repeat(filler[:, None], counts.max(initial=0), axis=1)
        rows[lines, np.arange(len(lines)) - (np.cumsum(counts) - counts)[lines]] = places[order]
        return rows


def resolution(numbers: np.ndarray, unit: float) -> np.ndarray:
    """Return the least step from each number that clears rounding; near 0, that of ``unit``."""
    return (np.abs(numbers) + unit) * ROUNDING


def find_switches(scores: Scores, x: np.ndarray, grid: np.ndarray, unit: float) -> Switches:
    """Return every switch of the largest function, given a row of ascending y for each x."""
    on_grid, size = scores(x[:, None], grid), grid.shape[1]
    winners = argmax_with_ties(on_grid)
    # The points of all the lines in one row, with the best function at each.
    lines, places, best = np.arange(len(x)).repeat(size), grid.ravel(), winners.ravel()
    extra = sorted(_hidden_wins(scores, x, grid, on_grid, winners, MAX_REFINEMENTS))
    if extra:
        slots = [line * size + grid[line].searchsorted(place) for line, place, _ in extra]
        columns = zip((lines, places, best), zip(*extra))
        lines, places, best = (np.insert(old, slots, new) for old, new in columns)
    return switches_between(scores, x, lines, places, best, unit)


def switches_between(
    scores: Scores,
    x: np.ndarray,
    lines: np.ndarray,
    places: np.ndarray,
    best: np.ndarray,
    unit: float,
) -> Switches:
    """Return the switches between neighbouring points of a line whose ``best`` functions differ."""
    at = np.flatnonzero((best[1:] != best[:-1]) & (lines[1:] == lines[:-1]))
    lines, low, high, before, last = lines[at], places[at], places[at + 1], best[at], best[at + 1]
    found = [(lines[:0], low[:0], before[:0], last[:0])]
    for _ in range(MAX_IN_A_BRACKET):  # other functions may be the largest between the two
        if not len(lines):
            break
        roots, beyond, after = _first_switch(scores, x[lines], low, high, before, unit)
        found.append((lines, roots, before, after))
        more = after != last
        lines, low, high, before, last = (a[more] for a in (lines, beyond, high, after, last))
    return Switches(*map(np.concatenate, zip(*found)))


def _first_switch(
    scores: Scores, x: np.ndarray, low: np.ndarray, high: np.ndarray, best: np.ndarray, unit: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return where ``best`` is overtaken in each bracket, a place just beyond, and by which.

    Each step cuts a bracket in quarters, which is safe at a jump, and also closely round the
    guess of regula falsi, which is quick where the functions are smooth.
    """
    roots, beyond, after = low.copy(), high.copy(), best.copy()
    active, first_width, width = np.arange(len(x)), high - low, high - low
    guess, guess_error = np.full(len(x), 1 / 2), np.full(len(x), 1 / 8)  # as shares of the width
    for _ in range(MAX_STEPS):
        rows, cuts = np.arange(len(active)), _trial_points(low, high, guess, guess_error)
        values = scores(x[active, None], cuts)
        winners, own = argmax_with_ties(values), best[active]
        is_overtaken = winners != own[:, None]
        is_overtaken[:, 0], is_overtaken[:, -1] = False, True
        at = is_overtaken.argmax(axis=1)
        low, high, rival = cuts[rows, at - 1], cuts[rows, at], winners[rows, at]
        gap_low, gap_high = (values[own, rows, k] - values[rival, rows, k] for k in (at - 1, at))

        guess, width = (gap_low / (gap_low - gap_high)).clip(0, 1), high - low
        guess[np.isnan(guess)] = 1 / 2
        # A switch within rounding of 0 is put there, where a pole may be.
        roots[active] = np.where((low <= 0) & (high >= 0), 0, low + width * guess)
        beyond[active], after[active] = high, rival

        level = np.minimum(np.abs(values[own, rows, at]), np.abs(values[rival, rows, at]))
        # The share of the bracket that rounding hides, in the places or in the values.
        hidden = np.fmax(resolution(low, unit) / width, resolution(level, 1) / (gap_low - gap_high))
        more = hidden < 1 / 3
        if not more.any():
            break
        # A chord's error shrinks in proportion to the bracket; the lower power leaves a margin.
        guess_error = np.maximum((width / first_width[active]) ** 0.8 / 8, hidden)
        active, low, high, width, guess, guess_error = (
            a[more] for a in (active, low, high, width, guess, guess_error)
        )
    return roots, beyond, after


def _trial_points(
    low: np.ndarray, high: np.ndarray, guess: np.ndarray, guess_error: np.ndarray
) -> np.ndarray:
    """Return an ascending row for each bracket: fixed points, and four near its guess."""
    shares = np.empty((len(low), len(_FIXED) + len(_AROUND_GUESS)))
    shares[:, : len(_FIXED)] = _FIXED
    shares[:, len(_FIXED) :] = (guess[:, None] + guess_error[:, None] * _AROUND_GUESS).clip(0, 1)
    shares.sort(axis=1)
    return np.where(shares < 1, low[:, None] + (high - low)[:, None] * shares, high[:, None])


def _hidden_wins(
    scores: Scores,
    x: np.ndarray,
    grid: np.ndarray,
    values: np.ndarray,
    winners: np.ndarray,
    refinements: int,
) -> Wins:
    """Return more points, with the best function at each, that show switches which a grid hides."""
    wins = _wins_between_points(scores, x, grid, values)
    lines, at = _flat_crossings(grid, values, winners)
    if not refinements or not len(lines):
        return wins
    low, high = grid[lines[:, None], _around(at, grid)[:, [0, -1]]].T
    finer = low[:, None] + (high - low)[:, None] * _REFINED
    values = scores(x[lines, None], finer)
    winners = argmax_with_ties(values)
    rows, before = _crossings(winners)
    for side in (before, before + 1):
        wins.update(zip(lines[rows], finer[rows, side], winners[rows, side]))
    kept = np.unique(rows)
    lines, finer, values, winners = lines[kept], finer[kept], values[:, kept], winners[kept]
    deeper = _hidden_wins(scores, x[lines], finer, values, winners, refinements - 1)
    return wins | {(lines[row], place, winner) for row, place, winner in deeper}


def _crossings(winners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the row and the lower column of each change of winner, but for those of a ripple."""
    changes = winners[:, 1:] != winners[:, :-1]
    rows, columns = np.nonzero(changes & (changes.sum(axis=1, keepdims=True) <= MAX_CROSSINGS))
    return rows, columns


def _around(at: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Return for each cell the columns of its own two points, and of a few on either side."""
    return (at[:, None] + _AROUND_CROSSING).clip(0, grid.shape[1] - 1)


def _flat_crossings(
    grid: np.ndarray, values: np.ndarray, winners: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the line and the lower point of each crossing that may be three crossings.

    Where a boundary bends into an S, the gap between two functions is like a cubic. Its slope then
    dips, near the crossing, far below the slopes on both sides.
    """
    lines, at = _crossings(winners)
    points = lines[:, None], _around(at, grid)
    lower = values[winners[lines, at][:, None], *points]
    gaps = values[winners[lines, at + 1][:, None], *points] - lower
    steps = np.diff(grid[points])
    slopes = np.diff(gaps) / steps
    below = np.fmax.accumulate(slopes, axis=1)
    above = np.fmax.accumulate(slopes[:, ::-1], axis=1)[:, ::-1]
    beside = np.minimum(below, above)
    rises = beside * steps
    is_flat = (slopes < FLAT * beside) & (np.abs(gaps[:, 1:]) < rises)
    is_flat &= rises > CLEAR_RISE * resolution(lower[:, 1:], 1)
    found = is_flat.any(axis=1)
    return lines[found], at[found]


def _wins_between_points(
    scores: Scores, x: np.ndarray, grid: np.ndarray, values: np.ndarray
) -> Wins:
    """Return the line, place and function of wins that are too narrow for the grid.

    Wherever a function's deficit has a local minimum that might reach 0, zoom in on it.
    """
    top = values.max(axis=0)
    deficits = top - values
    inner = deficits[..., 1:-1]
    is_minimum = (inner < deficits[..., :-2]) & (inner <= deficits[..., 2:]) & (inner > 0)
    who, lines, at = np.nonzero(is_minimum)
    three = at[:, None] + np.arange(3)
    places, deficits = grid[lines[:, None], three], deficits[who[:, None], lines[:, None], three]
    rounding = resolution(top[lines, at + 1], 1) / 2
    wins: Wins = set()
    for _ in range(MAX_ZOOMS):
        # Between the three points the deficit cannot drop by more, if it is convex.
        steps = np.diff(places)
        drop = 2 * np.nansum(np.abs(np.diff(deficits)) / steps, axis=1) * steps.max(axis=1)
        may_win = (rounding < deficits[:, 1]) & (deficits[:, 1] < drop) & (drop < np.inf)
        if not may_win.any():
            break
        who, lines, places, rounding = (a[may_win] for a in (who, lines, places, rounding))
        rows, grid = np.arange(len(who)), places[:, :1] + (places[:, 2:] - places[:, :1]) * _ZOOM
        values = scores(x[lines, None], grid)
        deficits = values.max(axis=0) - values[who, rows]
        at = deficits[:, 1:-1].argmin(axis=1) + 1
        won = argmax_with_ties(values[:, rows, at]) == who
        wins.update(zip(lines[won], grid[rows, at][won], who[won]))
        three = at[:, None] + np.arange(-1, 2)
        places, deficits = grid[rows[:, None], three], deficits[rows[:, None], three]
    return wins


def polished(
    scores: Callable[[np.ndarray, Arithmetic], np.ndarray],
    found: Switches,
    unit: float,
    arithmetic: Arithmetic,
) -> np.ndarray:
    """Return the places of switches in a finer arithmetic. One that strays is left as it was.

    The first step solves a parabola through three points, since a line that nearly touches a
    boundary has a double root. The later steps are Newton's, with that parabola's slope.
    """
    start, columns = arithmetic.array(found.places), np.arange(len(found.places))
    if arithmetic == DOUBLES:
        return start

    def gap(points: np.ndarray) -> np.ndarray:
        values = scores(points, arithmetic)
        gaps = values[found.after, ..., columns] - values[found.before, ..., columns]
        return arithmetic.middle(gaps).T

    step = arithmetic.array(np.abs(found.places) * LEAST_RELATIVE_STEP + unit * POLISHING_STEP)
    below, first, above = gap(np.stack([start - step, start, start + step]))
    slope, bend = (above - below) * 0.5, (above + below) * 0.5 - first  # by the step
    discriminant = arithmetic.middle(slope * slope - 4 * bend * first)
    has_root = discriminant > 0
    root = np.sqrt(np.where(has_root, discriminant, first * 0))
    root_slope = np.where(slope < 0, -root, root)
    move = np.where(has_root, 2 * first, slope) / np.where(has_root, slope + root_slope, 2 * bend)
    places = arithmetic.middle(start - move * step)
    for _ in range(arithmetic.bits // DOUBLES.bits):
        left = gap(places)
        places = arithmetic.middle(np.where(has_root, places - left / root_slope * step, places))
    # At a jump the move is about one step, and the gap does not shrink.
    moved = arithmetic.middle(np.abs(places - start) / step)
    is_smooth = ~has_root | (np.abs(left) * 16 < np.abs(first))
    # Within a step of a break curve the parabola is false, and even a short move may do harm.
    is_nearer = np.abs(left) <= np.abs(first)
    is_better = (is_nearer & (moved < SAFE_MOVE)) | (is_smooth & (moved < LONGEST_MOVE))
    return np.where(is_better & (found.places != 0), places, start)
