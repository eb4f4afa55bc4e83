"""The classic and the hybrid search, and the record of what they found."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sympy import Symbol

from ..errors import InvalidInput, Undecided
from .climbing import Found, best, descend, fittest, hill_climb, scale, sweep
from .coding import Code
from .evolution import Breeding, evolve, roulette, tournament
from .objective import Objective, read_objective

CLIMBERS = 3  # the best few individuals, which start the hill climb
PATIENCE = 50  # classic generations without progress, after which it starts
MAX_GROWN = 20  # variables; with more, larger runs cost much and seldom help
QUIET_SECONDS = 2  # a shorter run shows no progress bar


@dataclass(frozen=True, eq=False)
class Optimum:
    """The best point found, in the order of ``variables``. A search proves nothing about the rest.

    ``history`` is the best value so far after each generation and each local finish.

    >>> minimize("(u - 2)^2 + 1", {"u": (0, 5)})
    minimum 1 at u = 2 (hybrid search, ... evaluations)
    """

    point: np.ndarray
    value: float
    history: np.ndarray = field(repr=False)
    variables: tuple[Symbol, ...]
    kind: str  # "minimum" or "maximum"
    method: str
    evaluations: int

    def __repr__(self) -> str:
        place = ", ".join(f"{symbol} = {x:.7g}" for symbol, x in zip(self.variables, self.point))
        return f"{self.kind} {self.value:.10g} at {place} ({self.method} search, {self.evaluations} evaluations)"


def minimize(f: Any, bounds: Any, method: str = "hybrid", seed: Any = 0, **options: Any) -> Optimum:
    """Search for the least value of a formula, or of a callable on a vector. One seed, one answer.

    ``bounds`` is ``{symbol: (low, high)}``, or a list of pairs for a callable; an end may be infinite
    or ``None``. ``method`` is ``"hybrid"`` or ``"classic"``. The options are ``population``,
    ``generations``, ``restarts``, ``cuts`` (1 for one-point crossover), ``decimals`` (of the binary
    code), ``vectorized`` (the callable takes a row for each variable) and ``progress``.

    >>> minimize("x^2 + 10*sin(3*x)", {"x": (-10, 10)}).point.round(5).tolist()
    [-0.51221]
    """
    return _optimize(f, bounds, 1, method, seed, **options)


def maximize(f: Any, bounds: Any, method: str = "hybrid", seed: Any = 0, **options: Any) -> Optimum:
    """Search for the greatest value. The arguments are those of ``minimize``.

    >>> round(maximize(lambda p: p[0] * math.exp(-p[0]), [(0, math.inf)]).value, 9)
    0.367879441
    """
    return _optimize(f, bounds, -1, method, seed, **options)


def generator(seed: Any) -> np.random.Generator:
    """Return NumPy's generator for a seed."""
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InvalidInput(f"seed must be a whole number from 0 up, not {seed!r:.60}") from None


def classic(
    objective: Objective, code: Code, breeding: Breeding, rng: np.random.Generator
) -> Iterator[Found]:
    """Evolve until the generations stop improving, then let the best few climb."""
    record = []
    for points, values in evolve(objective, code, breeding, rng):
        yield fittest(points, values)
        record.append(values.min())
        if len(record) > PATIENCE and record[-PATIENCE - 1] - record[-1] <= 1e-9 * abs(record[-1]):
            break
    for row in np.unique(values, return_index=True)[1][:CLIMBERS]:
        yield hill_climb(objective, Found(values[row], points[row]))


def hybrid(
    objective: Objective, code: Code, breeding: Breeding, rng: np.random.Generator
) -> Iterator[Found]:
    """Evolve, then take turns to descend and to sweep for a better valley."""
    trail = []
    for points, values in evolve(objective, code, breeding, rng):
        trail.append(found := fittest(points, values))
        yield found
    if not math.isinf(
        trail[0].value
    ):  # the population may since have left a narrow valley for a wide one
        found = best(found, descend(objective, trail[0], 1e-4, 20))
    start = found.value
    count = (
        max(128, 2048 // len(found.point))
        if objective.gradient
        else max(64, 512 // len(found.point))
    )
    for turn in range(10):
        swept = sweep(objective, code, found, count, rng)
        if math.isinf(swept.value) or (
            turn and not swept.value < found.value - 1e-9 * (start - found.value)
        ):
            break
        yield (found := descend(objective, swept, 1e-9))


def _optimize(
    f: Any,
    bounds: Any,
    sign: int,
    method: str,
    seed: Any,
    population: int | None = None,
    generations: int | None = None,
    restarts: int | None = None,
    cuts: int | None = None,
    decimals: int | None = None,
    vectorized: bool = False,
    progress: bool = True,
) -> Optimum:
    from tqdm import tqdm

    if method not in ("hybrid", "classic"):
        raise InvalidInput(f"method must be 'hybrid' or 'classic', not {method!r}")
    objective, variables = read_objective(f, bounds, sign, vectorized)
    size, rng, plain = 100 + 10 * len(variables), generator(seed), method == "classic"
    sizes = (
        _whole("population", population, size, 2, 10**5),
        _whole("generations", generations, size if plain else size // 5, 1, 10**6),
    )
    cuts = _whole("cuts", cuts, 1 if plain else 2, 1, 100)
    least = (
        8 if objective.gradient and len(variables) <= 5 else 3
    )  # runs are cheap on a small formula
    runs = 1 + _whole("restarts", restarts, 0 if plain else 2 * least - 1, 0, 10**4)
    decimals = _whole("decimals", decimals, 6, 0, 15) if plain or decimals is not None else None
    plans = [Breeding(*sizes, roulette if plain else tournament, cuts)] * runs
    for run in range(1, 0 if plain else runs, 2):
        # Where the first runs disagree, a large population given time to contract sees through the ripples.
        grown = run >= least and population is generations is None and len(variables) <= MAX_GROWN
        plans[run] = Breeding(*((2 * size, 7 * size // 10) if grown else sizes), blending=True)
    found, history, ends = (
        Found(math.inf, objective.low),
        [],
        [],
    )  # ends: the last value of each run
    total = sum(plan.generations for plan in plans)
    bar = tqdm(
        total=total, unit="generation", leave=False, delay=QUIET_SECONDS, disable=not progress
    )
    with np.errstate(all="ignore"), bar:
        vast = objective.high - objective.low > 1e4  # half the runs look at their small values too
        for run, plan in enumerate(plans):
            code = Code(objective.low, objective.high, decimals, vast & (run % 4 > 1))
            for step, better in enumerate(
                (classic if plain else hybrid)(objective, code, plan, rng)
            ):
                found = best(found, better)
                history.append(found.value)
                bar.update(step < plan.generations)
            ends.append(better.value)
            agreed = sum(
                end - found.value <= 1e-6 * (history[0] - found.value) < math.inf for end in ends
            )
            if restarts is None and len(ends) >= least and agreed >= 2:
                break
        if math.isinf(found.value):
            raise InvalidInput(
                f"the objective is not finite and real at any of {objective.evaluations} points tried; "
                "check it, or narrow the bounds to where it is defined"
            )
        if not plain:
            found = hill_climb(
                objective, descend(objective, found), 1e-4, 100
            )  # for kinks and poles
        kind = "minimum" if sign > 0 else "maximum"
        _require_attained(objective, found, variables, kind)
    values = sign * np.array([*history, found.value]) + 0.0
    return Optimum(
        found.point.copy(),
        float(values[-1]),
        values,
        variables,
        kind,
        method,
        objective.evaluations,
    )


def _whole(name: str, given: Any, default: int, least: int, most: int) -> int:
    if given is not None and not (hasattr(given, "__index__") and least <= given <= most):
        raise InvalidInput(
            f"{name} must be a whole number from {least} to {most}, not {given!r:.60}"
        )
    return default if given is None else int(given)


def _require_attained(
    objective: Objective, found: Found, variables: tuple[Symbol, ...], kind: str
) -> None:
    """Refuse a point that is only on the way to infinity, or to a pole."""
    point, low, high = found.point, objective.low, objective.high
    far = np.isinf(np.where(point > 0, high, low)) & (abs(point) > 1e9)
    if found.value < -1e300 or (far.any() and objective(point[None] * (1 + far))[0] < found.value):
        name = variables[np.argmax(abs(point))]
        raise Undecided(
            f"no {kind} was found: the objective keeps improving as |{name}| grows; bound it"
        )
    if found.value == 0 and _underflows(objective, point):
        raise Undecided(
            f"no {kind} was found: the objective underflows to 0; take its logarithm, or narrow the bounds"
        )
    steps = np.diag(1e-9 * scale(objective, point))
    sides = abs(objective(np.vstack([point + steps, point - steps]).clip(low, high))).reshape(2, -1)
    steep = found.value < -1e6 and (sides.min(axis=0) < -found.value / 100).any()
    if steep or np.all(objective.function(point.round(9).clip(low, high)[None]) == -np.inf):
        place = ", ".join(
            f"{symbol} = {x:.7g}" for symbol, x in zip(variables, point.round(9) + 0.0)
        )
        raise Undecided(
            f"no {kind} was found: the objective is unbounded near {place}; exclude that point"
        )


def _underflows(objective: Objective, point: np.ndarray) -> bool:
    """Whether the values round a point are 0 only because doubles cannot hold them."""
    near = (point + np.diag(1e-3 * scale(objective, point))).clip(objective.low, objective.high)
    if objective(near).any():
        return False
    try:
        with np.errstate(under="raise"):
            return bool(objective(near).any())  # a callable's failure comes back as +inf
    except FloatingPointError:
        return True
