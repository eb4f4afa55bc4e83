"""``minimize`` and ``maximize``: their options, and the record of what they found."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from sympy import Symbol

from .._encoding import encodable
from .._inputs.options import read_seed, read_whole_number
from .._inputs.types import SeedLike
from .._numerics.doubles import Doubles
from ..errors import InvalidInput
from .attainment import describe, require_attained
from .evolution import GAOptions, roulette, tournament
from .methods import Schedule, default_population
from .objective import BoundsLike, Objective, ObjectiveLike, read_objective

MAX_GROWN = 20  # variables; with more, larger runs cost much and seldom help
FEW_VARIABLES = 5  # up to here, runs on a formula are so cheap that more of them are made
CLASSIC_DECIMALS = 6


@dataclass(frozen=True, eq=False)
class Optimum:
    """The best point found. A search proves nothing about the points that it did not try.

    Attributes
    ----------
    point : ndarray
        Its coordinates, in the order of ``variables``.
    value : float
        The objective there.
    history : ndarray
        The best value so far, after each generation and each local finish.
    variables : tuple of Symbol
        In the order of the bounds.
    kind : {"minimum", "maximum"}
    method : {"hybrid", "classic"}
    evaluations : int
        How many points were tried.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.genetic.minimize("(u - 2)^2 + 1", {"u": (0, 5)})
    minimum 1 at u = 2 (hybrid search, ... evaluations)
    """

    point: Doubles
    value: float
    history: Doubles = field(repr=False)
    variables: tuple[Symbol, ...]
    kind: str
    method: str
    evaluations: int

    def __repr__(self) -> str:
        return encodable(
            f"{self.kind} {self.value:.10g} at {describe(self.variables, self.point)} "
            f"({self.method} search, {self.evaluations} evaluations)"
        )


def minimize(
    f: ObjectiveLike,
    bounds: BoundsLike,
    method: Literal["hybrid", "classic"] = "hybrid",
    seed: SeedLike = 0,
    *,
    population: int | None = None,
    generations: int | None = None,
    restarts: int | None = None,
    cuts: int | None = None,
    decimals: int | None = None,
    vectorized: bool = False,
    progress: bool = True,
) -> Optimum:
    """Search for the least value of a function on a box, by a genetic algorithm.

    Parameters
    ----------
    f : str, Expr or callable
        A formula, or a function of a vector. Points where it is undefined are passed over.
    bounds : mapping or list of pairs
        ``{symbol: (low, high)}``, or a pair for each coordinate of a callable's vector. An end may
        be infinite or ``None``.
    method : {"hybrid", "classic"}, default "hybrid"
        The classic search has a binary code, roulette selection and a hill climb. The hybrid one
        has Gray code, tournaments, restarts and a finish by L-BFGS-B.
    seed : int or Generator, default 0
        One seed gives one answer.
    population : int, optional
        By default 100, and 10 more for each variable.
    generations : int, optional
        In each run. By default as many as that population if classic, and else a fifth as many.
    restarts : int, optional
        Runs after the first. By default none if classic, and else until two runs agree.
    cuts : int, optional
        Points of crossover: by default 1 if classic, and else 2.
    decimals : int, optional
        The resolution of a binary code: by default 6 if classic.
    vectorized : bool, default False
        Whether the callable takes many points at once, as a row for each variable.
    progress : bool, default True
        Whether a long search shows a progress bar.

    Returns
    -------
    Optimum
        The best point found, with its value and the history of the search.

    Raises
    ------
    Undecided
        If the objective runs away to infinity, has a pole, or underflows to 0.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.genetic.minimize("x^2 + 10*sin(3*x)", {"x": (-10, 10)}).point.round(5).tolist()
    [-0.51221]
    """
    settings = _Settings(method, population, generations, restarts, cuts, decimals)
    return _optimize("minimum", f, bounds, settings, seed, vectorized, progress)


def maximize(
    f: ObjectiveLike,
    bounds: BoundsLike,
    method: Literal["hybrid", "classic"] = "hybrid",
    seed: SeedLike = 0,
    *,
    population: int | None = None,
    generations: int | None = None,
    restarts: int | None = None,
    cuts: int | None = None,
    decimals: int | None = None,
    vectorized: bool = False,
    progress: bool = True,
) -> Optimum:
    """Search for the greatest value of a function on a box, by a genetic algorithm.

    Parameters
    ----------
    f : str, Expr or callable
        A formula, or a function of a vector.
    bounds : mapping or list of pairs
        ``{symbol: (low, high)}``, or a pair for each coordinate of a callable's vector.
    method, seed, population, generations, restarts, cuts, decimals, vectorized, progress
        As in `minimize`.

    Returns
    -------
    Optimum
        The best point found, with its value and the history of the search.

    Examples
    --------
    >>> import math
    >>> import symbolic_bayes as sb
    >>> top = sb.genetic.maximize(lambda p: p[0] * math.exp(-p[0]), [(0, math.inf)])
    >>> round(top.value, 9)
    0.367879441
    """
    settings = _Settings(method, population, generations, restarts, cuts, decimals)
    return _optimize("maximum", f, bounds, settings, seed, vectorized, progress)


@dataclass(frozen=True)
class _Settings:
    """The options as the user gave them; None asks for the default."""

    method: str
    population: int | None
    generations: int | None
    restarts: int | None
    cuts: int | None
    decimals: int | None

    def schedule(self, objective: Objective) -> Schedule:
        """Check the options, and fill in the defaults for this objective."""
        if self.method not in ("hybrid", "classic"):
            raise InvalidInput(f"method must be 'hybrid' or 'classic', not {self.method!r}")
        dimension = len(objective.low)
        size = default_population(dimension)
        population = _option(self.population, "population", size, 2, 10**5)
        decimals = _option(self.decimals, "decimals", CLASSIC_DECIMALS, 0, 15)
        if self.method == "classic":
            generations = _option(self.generations, "generations", size, 1, 10**6)
            cuts = _option(self.cuts, "cuts", 1, 1, 100)
            count = 1 + _option(self.restarts, "restarts", 0, 0, 10**4)
            options = GAOptions(population, generations, roulette, cuts)
            return Schedule(True, [options] * count, count, decimals)

        generations = _option(self.generations, "generations", size // 5, 1, 10**6)
        cuts = _option(self.cuts, "cuts", 2, 1, 100)
        least = 8 if objective.gradient and dimension <= FEW_VARIABLES else 3
        count = 1 + _option(self.restarts, "restarts", 2 * least - 1, 0, 10**4)
        may_grow = self.population is None and self.generations is None and dimension <= MAX_GROWN
        runs = []
        for run in range(count):
            if run % 2 == 0:
                runs.append(GAOptions(population, generations, tournament, cuts))
            elif run >= least and may_grow:
                # The first runs disagreed. A larger, longer one averages over the local minima.
                runs.append(GAOptions(2 * size, 7 * size // 10, blending=True))
            else:
                runs.append(GAOptions(population, generations, blending=True))
        least_runs = least if self.restarts is None else count
        return Schedule(False, runs, least_runs, None if self.decimals is None else decimals)


def _option(given: object, name: str, default: int, least: int, most: int) -> int:
    return default if given is None else read_whole_number(given, name, least, most)


def _optimize(
    kind: str,
    f: object,
    bounds: object,
    settings: _Settings,
    seed: object,
    vectorized: bool,
    progress: bool,
) -> Optimum:
    sign = 1 if kind == "minimum" else -1
    objective, variables = read_objective(f, bounds, sign, vectorized)
    schedule, rng = settings.schedule(objective), read_seed(seed)
    with np.errstate(all="ignore"):
        found, history = schedule.search(objective, rng, progress)
        require_attained(objective, found, variables, kind)
    values = sign * np.array(history) + 0.0  # + 0.0 turns -0 to 0
    return Optimum(
        found.point.copy(),
        float(values[-1]),
        values,
        variables,
        kind,
        settings.method,
        objective.evaluations,
    )
