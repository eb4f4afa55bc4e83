"""Cut vertical lines into pieces, on each of which the densities are smooth and one choice is the best."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ....._arrays.compiler import ArrayFunction
from ....._numerics.arithmetic import Arithmetic
from ...rule import leaders
from .contests import Changes, changes, nudge, padded, polish
from .frame import Frame, X, Y

MARKS = np.array([-4.5, 0, 4.5])  # where every bump is cut, in its own widths
_STEPS = np.concatenate([np.arange(0, 3, 0.1), np.arange(3, 6, 0.3), np.arange(6, 47, 2)])


class Pieces(NamedTuple):
    """For each line: its ascending ``cuts``, and the choice that wins below, between and above them.

    A winner is -1 where there is no density. Lines with the same order of winners and edges have the same
    ``signatures``: one for all that is dense enough to matter, and one for what is denser still.
    """

    cuts: np.ndarray
    winners: np.ndarray
    signatures: np.ndarray


class Layout:
    """Searches in one kind of float, on a grid that resolves every class ``fineness`` times over.

    Nothing matters where the log densities are below ``floor``.
    """

    def __init__(self, frame: Frame, floats: Arithmetic, floor: float, fineness: int) -> None:
        self.frame, self.floats, self.floor, self.unit = frame, floats, floor, frame.units[1]
        self.scores = partial(frame.scores, arithmetic=floats)
        self.graphs: list[ArrayFunction] = []  # the edges that can be solved for y
        self.uprights: list[Any] = []  # those that have no y, as contests
        self.curves: list[Any] = []  # the others, as contests
        for edge in frame.edges:
            if (slope := edge.expr.diff(Y)) != 0 and slope.is_number:
                self.graphs.append(ArrayFunction(-edge.expr.xreplace({Y: 0}) / slope, (X,)))
            else:
                sides = partial(_sides, edge, arithmetic=floats)
                (self.uprights if slope == 0 else self.curves).append(sides)
        places = np.arange(0.3, (len(_STEPS) - 1) * fineness) / fineness
        steps = np.interp(places, range(len(_STEPS)), _STEPS)
        rungs = np.sinh(np.concatenate([-steps[::-1], steps * 1.01])).astype(floats.dtype)
        across, self.ladder = (rungs[np.abs(rungs) < reach] for reach in self._reaches())
        self.abscissae = np.sort((frame.columns[:, :1] + frame.columns[:, 2:] * across).ravel())

    def _reaches(self) -> list[float]:
        """Return how many widths from the columns, and from the ridges, there is anything that matters."""
        if self.curves:  # the mass may cling to one, out of sight of any grid
            return [np.inf, np.inf]
        steps = np.sinh(np.concatenate([-_STEPS[::2], _STEPS[::2]])).astype(self.floats.dtype)
        x = (self.frame.columns[:, :1] + self.frame.columns[:, 2:] * steps).ravel()
        dense = self.frame.logs(x[:, None], self.heights(x, steps), self.floats) > self.floor - 10
        sizes = (np.abs(steps[at % len(steps)]).max(initial=8) for at in dense.nonzero()[1:])
        return [size * (2 if size < 200 else 100) for size in sizes]

    def heights(self, x: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """Return, for each line, the places so many depths from each ridge."""
        base, tilt, depth = self.frame.ridges.T
        return ((base + np.outer(x, tilt))[:, :, None] + np.outer(depth, steps)).reshape(len(x), -1)

    def _search(self, x: np.ndarray, known: np.ndarray) -> list[tuple[Any, Changes]]:
        """Return the changes of each curved edge and of the decision, given the places of the other edges."""
        grid = np.sort(self.heights(x, self.ladder), axis=1)
        found: list[tuple[Any, Changes]] = [
            (f, changes(f, x, grid, self.unit)) for f in self.curves
        ]
        if not self.frame.rule:
            return found
        known = np.hstack(
            [known, *(padded(len(x), *change[:2], grid[:, 0]) for _, change in found)]
        )
        beside = [known + nudge(known, self.unit) * step for step in (-(2.0**24), -1, 1, 2.0**24)]
        turns = changes(self.scores, x, np.sort(np.hstack([grid, *beside]), axis=1), self.unit)
        gaps = np.abs(known[turns.lines] - turns.places[:, None]).min(axis=1, initial=np.inf)
        apart = gaps > nudge(turns.places, self.unit) * (2**12 if self.curves else 1.5)
        # Further out than this, the scores are all rounding.
        apart &= self.frame.logs(x[turns.lines], turns.places, self.floats).max(axis=0) > -1e9
        return [*found, (self.scores, Changes(*(part[apart] for part in turns)))]

    def pieces(
        self, x: np.ndarray, exact: Any = None, arithmetic: Arithmetic | None = None
    ) -> Pieces:
        """Cut the lines at ``x``; or, in another arithmetic, those at ``exact``, which ``x`` rounds."""
        marks = self.heights(x, MARKS)
        if len(self.frame.ridges) > 3:  # rounded, the marks of overlapping ridges fall together
            steps = np.repeat(np.exp2(np.floor(np.log2(6 * self.frame.ridges[:, 2]))), 3)
            marks = np.round(marks / steps) * steps
        known = self._on_graphs(x, self.floats, marks[:, :1])
        found = [pair for pair in self._search(x, known) if len(pair[1].lines)]
        rough = np.hstack([marks, known, *(padded(len(x), *c[:2], marks[:, 0]) for _, c in found)])
        order = np.arange(len(x))[:, None], rough.argsort(axis=1)
        cuts = rough = rough[order]
        if arithmetic:
            fine = [arithmetic.array(marks)]
            fine.append(self._on_graphs(exact, arithmetic, fine[0][:, :1]))
            for contest, change in found:
                scores = partial(contest, exact[change.lines], arithmetic=arithmetic)
                places = polish(scores, change, self.unit, arithmetic)
                fine.append(padded(len(x), change.lines, places, fine[0][:, 0]))
            cuts = np.hstack(fine)[order]
        return Pieces(cuts, *self._judge(x[:, None], rough))

    def _on_graphs(self, x: np.ndarray, arithmetic: Arithmetic, filler: np.ndarray) -> np.ndarray:
        found = np.hstack(
            [filler[:, :0], *(graph.value([x[:, None]], arithmetic) for graph in self.graphs)]
        )
        return np.where(np.abs(found) < 1e300, arithmetic.middle(found), filler)

    def _judge(self, x: np.ndarray, cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the winners and the signatures."""
        step, count = 2 * nudge(cuts, self.unit), cuts.shape[1]
        span = cuts[:, -1:] - cuts[:, :1]
        ends = np.hstack([cuts[:, :1] - span, cuts, cuts[:, -1:] + span])
        # Far out in heavy tails the scores may agree to rounding, so a long piece is judged near the mass.
        centre, width = self.heights(x[:, 0], MARKS[1:2])[:, :1], self.frame.ridges[:, 2].max()
        reach = 16 * (np.abs(np.clip(centre, ends[:, :-1], ends[:, 1:]) - centre) + width)
        inside = np.clip(
            ends[:, :-1] * 0.5858 + ends[:, 1:] * 0.4142, centre - reach, centre + reach
        )
        logs = self.frame.logs(
            x, np.hstack([cuts - 2**20 * step, cuts + 2**20 * step, inside]), self.floats
        )
        below, above, top = np.split(logs.max(axis=0), [count, 2 * count], axis=1)
        scores = self.frame.scores_of(logs[..., 2 * count :], self.floats)
        winners = np.where(top > -np.inf, leaders(scores), -1)
        states = winners + 2.0
        for k, edge in enumerate(self.frame.edges):
            states += np.sin(k + 1) * (edge.value((x, inside), self.floats) > 0)
        # A piece off the support counts if its neighbour does, as it shows which edge bounds that.
        for part in (top[:, 1:], top[:, :-1]):
            np.maximum(part, np.maximum(below, above), out=part)
        top[:, 1:-1][np.diff(cuts) < step[:, 1:]] = -np.inf
        best = scores.max(axis=0)
        tied = (scores > best - 64 * nudge(best, 1)).sum(axis=0) > 1
        top[tied & (top < self.frame.lowest - 20)] = -np.inf  # the winner there is noise
        return winners, np.stack([_hashed(states, top > self.floor + k) for k in (0, 4)], axis=1)


def _hashed(states: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Return a number for each row, that stands for the order of its runs of equal states."""
    lines, states = np.nonzero(seen)[0], states[seen]
    fresh = np.ones(len(lines), bool)
    fresh[1:] = (lines[1:] != lines[:-1]) | (states[1:] != states[:-1])
    lines, states = lines[fresh], states[fresh]
    ranks = 1 + np.arange(len(lines)) - lines.searchsorted(lines)
    return np.bincount(lines, np.sin(states * ranks), len(seen))


def _sides(edge: ArrayFunction, x: np.ndarray, y: np.ndarray, arithmetic: Arithmetic) -> np.ndarray:
    """An edge as a contest between its two sides, magnified so that no small value passes for a tie."""
    value = edge.value((x, y), arithmetic) * 2.0**300
    value = value if arithmetic.in_balls else np.fmax(value, -1e300).clip(max=1e300)
    return np.stack([value * 0, value])
