"""Nonlinear least squares with no starting values: search, choose among equal fits, check convergence."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np
import sympy
from sympy import Symbol

from .._arrays.gradient import Differentiable
from .._exact.forms import substitute
from .._inputs.tables import Table
from ..errors import InvalidInput, Undecided
from ..genetic.climbing import Found, hill_climb
from ..genetic.coding import Code
from ..genetic.evolution import Breeding, evolve
from ..genetic.objective import Objective
from .design import in_doubles, in_fractions
from .guesses import place, plausible_values
from .linear import Solution, factorised
from .model import Model
from .surface import Surface
from .waves import folding

MAX_PARAMETERS = 40
SEARCH_ROWS = 400  # a longer table is searched on a sample, and finished on all rows
CANDIDATES = 24  # brought down together
KINKS = (sympy.Abs, sympy.Max, sympy.Min, sympy.Piecewise, sympy.Heaviside, sympy.sign)


def solve_nonlinear(
    model: Model,
    table: Table,
    bounds: Mapping[Symbol, tuple[float, float]],
    rng: np.random.Generator,
) -> Solution:
    """Return the least-squares parameters, with the statistics of the model linearised there."""
    if len(model.parameters) > MAX_PARAMETERS:
        raise InvalidInput(
            f"a nonlinear model may have {MAX_PARAMETERS} parameters; fit it in parts"
        )
    linear = model.linear_parameters()
    curved = [parameter for parameter in model.parameters if parameter not in linear]
    order = curved + linear
    program = Differentiable(model.formula, [*order, *model.variables], len(order))
    values = table.values[:, : len(model.variables)]
    target = in_doubles(model.response, model.columns, table.values)
    box = np.array([bounds.get(parameter, (-np.inf, np.inf)) for parameter in order])
    with np.errstate(all="ignore"):
        pools = [
            plausible_values(model, parameter, values, target, ends)
            for parameter, ends in zip(curved, box)
        ]
        fold = folding(model, curved, values, box, place(pools, rng.random((200, len(curved)))))
        whole, *samples = (
            Surface(program, len(curved), values[rows], target[rows], fold)
            for rows in _samples(len(table), rng)
        )
        points, rss, history = _search(samples[0] if samples else whole, pools, rng)
        for surface in [*samples[1:], whole]:
            few = (
                _distinct(rss, 1 + 20_000 // len(surface.target)) if samples else slice(CANDIDATES)
            )
            points, rss = surface.descend(points[few], 100 if samples else 1000, 1e-14)
        if np.isinf(rss).all():
            raise InvalidInput(
                f"{model.formula} is not finite and real in every row for any parameters tried; "
                "check the model against the data, or give bounds"
            )
        ties = points[rss <= rss.min() * (1 + 1e-9) + whole.noise]
        point = _preferred(
            whole, ties, box, [[order.index(p) for p in group] for group in _groups(model, curved)]
        )
        kinked = model.formula.has(*KINKS)
        point, settled = _finished(whole, point, kinked)
        residuals, jacobian = _linearised(whole, point)
        tiny = residuals @ residuals < 1e12 * whole.noise and len(table) <= 10 * SEARCH_ROWS
        if tiny:  # rounding shows in such small residuals, so take them exactly
            misfit = substitute(
                model.response - model.formula, dict(zip(order, map(sympy.Rational, point)))
            )
            above, below = in_fractions(misfit, model.columns, table.exact(), len(table))[0]
            residuals = (above / below).astype(float)
        back = [order.index(parameter) for parameter in model.parameters]
        local = factorised([*jacobian[back], residuals])
        if not kinked:  # on the way to infinity, one more step still changes the slopes
            further = point + local.weights[np.argsort(back)]
            change = np.linalg.norm(_linearised(whole, further)[1] - jacobian, axis=1)
            settled = settled and (change <= 1e-3 * np.linalg.norm(jacobian, axis=1)).all()
            point = further if settled and tiny else point
        _require_converged(model, point[back], local, settled)
    total, rss = (
        np.sum((target - target.mean()) ** 2),
        residuals @ residuals if kinked else local.rss,
    )
    trail = np.array(history) * len(table) / min(len(table), SEARCH_ROWS)
    return replace(local, weights=point[back], rss=rss, total=total, centred=True, history=trail)


def _samples(rows: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Return all the rows, then ever larger samples of them: the first to search on, the rest to sift."""
    shuffled = rng.permutation(rows)
    return [
        np.arange(rows),
        *(shuffled[:size] for size in (SEARCH_ROWS, 10 * SEARCH_ROWS) if size < rows),
    ]


def _search(
    surface: Surface, pools: list[np.ndarray], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, list[float]]:
    """Restart until several runs end at one least value. Return the candidates, best first."""
    size = len(pools)

    def objective(shares: np.ndarray) -> np.ndarray:
        return surface.project(place(pools, shares))[1]

    def lowered(trials: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        return surface.descend(trials[_distinct(surface.project(trials)[1], count)], 40, 1e-8)

    code, found, history = Code(np.zeros(size), np.ones(size)), [], []
    for run in range(12 + 4 * size):
        generations = list(evolve(objective, code, Breeding(60 + 20 * size, 2 + 2 * size), rng))
        history += [values.min() for _, values in generations]
        starts = [
            shares[_distinct(values, CANDIDATES // 2)]
            for shares, values in (generations[0], generations[-1])
        ]
        points, rss = surface.descend(place(pools, np.vstack(starts)), 40, 1e-8)
        for _ in range(4):  # redraw one or two parameters of the best, to move a peak or a period
            redrawn = rng.random((400, size)) < 0.5 / size
            redrawn[np.arange(400), np.arange(400) % size] = True
            more, lower = lowered(
                np.where(
                    redrawn, place(pools, rng.random((400, size))), points[rss.argmin(), :size]
                ),
                12,
            )
            gained = lower.min() < rss.min() * (1 - 1e-4)
            points, rss = np.vstack([points, more]), np.concatenate([rss, lower])
            if not gained:
                break
        found.append((points, rss))
        history.append(rss.min())
        ends = np.array([rss.min() for _, rss in found])
        if run >= 2 + size // 2 and np.sum(ends < ends.min() * (1 + 1e-6) + surface.noise) >= 3:
            break
    points, rss = (np.concatenate(parts) for parts in zip(*found))
    return points[rss.argsort()], np.sort(rss), list(np.minimum.accumulate(history))


def _distinct(values: np.ndarray, count: int) -> np.ndarray:
    """Return the places of the lowest values, one for each that differs."""
    return np.unique(np.log(values).round(4), return_index=True)[1][:count]


def _groups(model: Model, curved: list[Symbol]) -> list[tuple[Symbol, ...]]:
    """Return the nonlinear parameters of each term of the formula: a peak's place and width, say."""
    terms = (term for part in model.formula.atoms(sympy.Add) for term in part.args)
    return sorted({tuple(p for p in curved if term.has(p)) for term in terms} - {()}, key=str)


def _preferred(
    surface: Surface, points: np.ndarray, box: np.ndarray, groups: list[list[int]]
) -> np.ndarray:
    """Choose among the equal fits that symmetry makes: in bounds, positive, small, then ascending."""
    size = surface.curved
    swaps = [a + b for a, b in combinations(groups, 2) if len(a) == len(b) and not set(a) & set(b)]

    def rank(point: np.ndarray) -> tuple:
        outside, curved = (point < box[:, 0]) | (point > box[:, 1]), point[:size]
        return (
            outside.sum(),
            np.count_nonzero(point[size:] < 0),
            np.count_nonzero(curved < 0),
            float(f"{abs(curved).sum():.5g}"),
            *(float(f"{x:.5g}") for x in curved),
        )

    point = min(points, key=rank)
    least = surface.project(point[None])[1][0]
    for _ in range(4 * size):
        # Flip one sign or all, move a phase by half a turn, or swap two terms.
        moved = [-point, point + np.pi, np.pi - point]
        trials = [
            np.where(axis, new, old)
            for old in (point, -point)
            for new in moved
            for axis in np.eye(size, len(point), dtype=bool)
        ]
        trials.append(-point)
        for places in swaps:
            trials.append(point.copy())
            trials[-1][places] = point[np.roll(places, len(places) // 2)]
        blocks = np.array_split(np.array(trials), min(len(trials), 1 + len(surface.target) // 4000))
        others, rss = map(np.concatenate, zip(*map(surface.project, blocks)))
        chosen = min([point, *others[rss <= least * (1 + 1e-9) + surface.noise]], key=rank)
        if rank(chosen) == rank(point):
            break
        point = chosen
    return point


def _linearised(surface: Surface, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    residuals, jacobian = surface.linearise(point[None])
    return residuals[0], np.where(np.isnan(jacobian[0]), 0, jacobian[0])  # as for (x/b)^c at x = 0


def _finished(surface: Surface, point: np.ndarray, kinked: bool) -> tuple[np.ndarray, bool]:
    """Take Gauss-Newton steps. Say whether the residuals end at right angles to the Jacobian."""

    def examine(point: np.ndarray) -> tuple[float, Solution]:
        residuals, jacobian = _linearised(surface, point)
        local = factorised([*jacobian, residuals])
        return abs(local.weights @ local.moments), local

    gain, local = examine(point)
    for _ in range(60):
        left, after = examine(point + local.weights)
        if not (
            left < gain and left + after.rss <= (gain + local.rss) * (1 + 1e-9) + surface.noise
        ):
            break
        point, gain, local = point + local.weights, left, after
    if (settled := gain <= 1e-12 * local.rss + surface.noise) or not kinked:
        return point, settled
    ends = np.full(
        surface.curved, np.inf
    )  # the least value may sit on a corner, where no slope is 0
    objective = Objective(lambda points: surface.project(points)[1], -ends, ends)
    start = Found(objective(point[None])[0], point[: surface.curved])
    top = hill_climb(objective, start, 1e-3)
    return surface.project(top.point[None])[0][0], np.allclose(
        top.point, start.point, rtol=1e-2, atol=1e-6
    )


def _require_converged(model: Model, point: np.ndarray, local: Solution, settled: bool) -> None:
    where = ", ".join(
        f"{parameter} = {value:.6g}" for parameter, value in zip(model.parameters, point)
    )
    if vague := [
        str(p) for p, inflation in zip(model.parameters, local.inflation) if not inflation < 1e22
    ]:
        raise InvalidInput(
            f"the data cannot determine {', '.join(vague)}: other values fit as well as {where}; "
            "remove a parameter, or check for a constant or misspelt column"
        )
    if not settled:
        raise Undecided(
            f"the fit did not converge, and was still moving at {where}; the best fit may lie at "
            "infinity: try a simpler model, or move the variables' origin into the data"
        )
