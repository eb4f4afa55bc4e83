"""Selection, crossover and mutation, and the loop of generations that both methods share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from .._numerics.doubles import Doubles
from .encoding import Encoding, Genes

CROSSOVER_RATE = 0.8
BLEND_EXPANSION = 1.05  # children spread a little wider than their parents, lest they stall

Indices = NDArray[np.intp]


def fitness(values: Doubles) -> Doubles:
    """Scale values linearly into [0, 1], the lowest to 1. One that is not finite gets 0.

    >>> fitness(np.array([3.0, 1.0, 2.0, np.inf])).tolist()
    [0.0, 1.0, 0.5, 0.0]
    """
    finite = np.isfinite(values)
    if not finite.any():
        return np.ones(len(values))
    best, worst = values[finite].min() / 2, values[finite].max() / 2  # halves cannot overflow
    scaled = (worst - values / 2) / (worst - best) if best < worst else 1.0
    return np.where(finite, scaled, 0.0)


def roulette(values: Doubles, rng: Generator) -> Indices:
    """Choose parents with probabilities in proportion to their fitness."""
    wheel = np.cumsum(fitness(values))
    return np.searchsorted(wheel, wheel[-1] * rng.random(len(values)), side="right")


def tournament(values: Doubles, rng: Generator) -> Indices:
    """Choose as each parent the better of two drawn at random."""
    first, second = rng.integers(len(values), size=(2, len(values)))
    return np.where(values[first] <= values[second], first, second)


def crossover(genes: Genes, encoding: Encoding, cuts: int, rng: Generator) -> None:
    """Pair the two halves of a population, and swap their bits beyond each of some random cuts."""
    pairs = len(genes) // 2
    mothers, fathers = genes[:pairs], genes[pairs : 2 * pairs]
    positions = rng.integers(1, max(2, encoding.gene_ends[-1]), size=(cuts, pairs, 1))
    bits_beyond = np.minimum(np.maximum(encoding.gene_ends - positions, 0), encoding.bits)
    mask = np.bitwise_xor.reduce((1 << bits_beyond) - 1)
    is_crossed = rng.random((pairs, 1)) < CROSSOVER_RATE
    swapped = np.where(is_crossed, (mothers ^ fathers) & mask, 0)
    mothers ^= swapped
    fathers ^= swapped


def mutate(genes: Genes, encoding: Encoding, rng: Generator) -> None:
    """Flip each bit with probability 1/(bits in a chromosome)."""
    length = encoding.gene_ends[-1]
    total = len(genes) * length
    flips = rng.choice(total, rng.binomial(total, 1 / length), replace=False)
    rows, positions = np.divmod(flips, length)
    columns = np.searchsorted(encoding.gene_ends, positions, side="right")
    np.bitwise_xor.at(genes, (rows, columns), 1 << (encoding.gene_ends[columns] - 1 - positions))


def blend(fractions: Doubles, values: Doubles, rng: Generator) -> Doubles:
    """Draw children from the normal distribution fitted to the best quarter.

    Unlike the operators on bits, this favours no axes, so it follows a slanting valley.
    """
    parents = fractions[values.argsort()[: max(len(values) // 4, 2)]]
    mean = parents.mean(axis=0)
    covariance_root = np.linalg.qr(parents - mean, "r") / np.sqrt(len(parents) - 1)
    normals = rng.standard_normal((len(values), len(covariance_root)))
    return mean + BLEND_EXPANSION * normals @ covariance_root


@dataclass(frozen=True)
class GAOptions:
    """The sizes and operators of one run of the genetic algorithm."""

    population: int
    generations: int
    select: Callable[[Doubles, Generator], Indices] = tournament
    cuts: int = 2
    blending: bool = False


def evolve(
    objective: Callable[[Doubles], Doubles], encoding: Encoding, options: GAOptions, rng: Generator
) -> Iterator[tuple[Doubles, Doubles]]:
    """Yield the points and values of each generation. The best so far always survives."""
    genes = encoding.random(options.population, rng)
    for _ in range(options.generations):
        fractions = encoding.decode(genes)
        points = encoding.points_at(fractions)
        values = objective(points)
        yield points, values
        best = genes[values.argmin()]
        if options.blending:
            genes = encoding.encode(blend(fractions, values, rng))
        else:
            genes = genes[options.select(values, rng)]
            crossover(genes, encoding, options.cuts, rng)
            mutate(genes, encoding, rng)
        genes[0] = best
