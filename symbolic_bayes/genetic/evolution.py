"""Selection, crossover and mutation, and the loop of generations that both methods share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from .coding import Code

CROSSOVER_RATE = 0.8


def fitness(values: np.ndarray) -> np.ndarray:
    """Scale values linearly into [0, 1], the lowest to 1. One that is not finite gets 0.

    >>> fitness(np.array([3.0, 1.0, 2.0, np.inf])).tolist()
    [0.0, 1.0, 0.5, 0.0]
    """
    finite = np.isfinite(values)
    if not finite.any():
        return np.ones(len(values))
    best, worst = values[finite].min() / 2, values[finite].max() / 2  # halves cannot overflow
    return np.where(finite, (worst - values / 2) / (worst - best) if best < worst else 1.0, 0.0)


def roulette(values: np.ndarray, rng: Generator) -> np.ndarray:
    """Choose parents with chances in proportion to their fitness."""
    wheel = np.cumsum(fitness(values))
    return np.searchsorted(wheel, wheel[-1] * rng.random(len(values)), side="right")


def tournament(values: np.ndarray, rng: Generator) -> np.ndarray:
    """Choose as each parent the better of two drawn at random."""
    first, second = rng.integers(len(values), size=(2, len(values)))
    return np.where(values[first] <= values[second], first, second)


def crossover(genes: np.ndarray, code: Code, cuts: int, rng: Generator) -> None:
    """Pair the two halves of a population, and swap their bits beyond each of ``cuts`` random places."""
    pairs = len(genes) // 2
    mothers, fathers = genes[:pairs], genes[pairs : 2 * pairs]
    places = rng.integers(1, max(2, code.ends[-1]), size=(cuts, pairs, 1))
    tails = (1 << np.minimum(np.maximum(code.ends - places, 0), code.bits)) - 1
    swapped = (mothers ^ fathers) & np.bitwise_xor.reduce(tails) * (
        rng.random((pairs, 1)) < CROSSOVER_RATE
    )
    mothers ^= swapped
    fathers ^= swapped


def mutate(genes: np.ndarray, code: Code, rng: Generator) -> None:
    """Flip each bit with chance 1/(bits in a chromosome)."""
    length = code.ends[-1]
    flips = rng.choice(
        len(genes) * length, rng.binomial(len(genes) * length, 1 / length), replace=False
    )
    rows, places = np.divmod(flips, length)
    columns = np.searchsorted(code.ends, places, side="right")
    np.bitwise_xor.at(genes, (rows, columns), 1 << (code.ends[columns] - 1 - places))


def blend(shares: np.ndarray, values: np.ndarray, rng: Generator) -> np.ndarray:
    """Breed from the best quarter as a whole: its mean, plus random mixes of its members' departures.

    Unlike the operators on bits, this favours no axes, so it follows a valley that runs across them.
    """
    parents = shares[values.argsort()[: max(len(values) // 4, 2)]]
    root = np.linalg.qr(parents - parents.mean(axis=0), "r") / np.sqrt(
        len(parents) - 1
    )  # of their covariance
    return parents.mean(axis=0) + 1.05 * rng.standard_normal((len(values), len(root))) @ root


@dataclass(frozen=True)
class Breeding:
    """The sizes and operators of one run."""

    population: int
    generations: int
    select: Callable[[np.ndarray, Generator], np.ndarray] = tournament
    cuts: int = 2
    blending: bool = False


def evolve(
    objective: Callable[[np.ndarray], np.ndarray], code: Code, breeding: Breeding, rng: Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the points and values of each generation. The best so far always survives."""
    genes = code.random(breeding.population, rng)
    for _ in range(breeding.generations):
        shares = code.decode(genes)
        points = code.place(shares)
        values = objective(points)
        yield points, values
        best = genes[values.argmin()]
        if breeding.blending:
            genes = code.encode(blend(shares, values, rng))
        else:
            genes = genes[breeding.select(values, rng)]
            crossover(genes, code, breeding.cuts, rng)
            mutate(genes, code, rng)
        genes[0] = best
