"""Rule out, in doubles, the triples of classes that surely never tie for the lead."""

import itertools

import numpy as np

MARGIN = 1e-4  # far above rounding, for roots that are at least this far apart
BLOCK = 4096


def _times(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Multiply polynomials, each a column of ascending coefficients."""
    product = np.zeros((len(a) + len(b) - 1, a.shape[1]))
    for k, row in enumerate(a):
        product[k : k + len(b)] += row * b
    return product


def _may_lead(scores: np.ndarray, triples: np.ndarray) -> np.ndarray:
    first, second = ((scores[triples[:, k]] - scores[triples[:, 0]]).T for k in (1, 2))
    line = first * second[0] - second * first[0]
    slope, rest = line[1:3], line[3:]
    resultant = first[0] * _times(rest, rest) + _times(first[3:], _times(slope, slope))
    resultant -= _times(first[1:3], _times(rest, slope))
    size = np.abs(first).max(axis=0) * np.abs(second).max(axis=0)
    doubtful = ~(np.abs(resultant[4]) > 1e-8 * np.abs(resultant).max(axis=0))
    doubtful |= ~(np.abs(slope[1]) > 1e-8 * size) | ~(
        np.abs(first[0]) > 1e-8 * np.abs(first).max(axis=0)
    )
    companions = np.tile(np.eye(4, k=-1), (len(triples), 1, 1))
    companions[:, :, 3] = np.where(doubtful, 0, -resultant[:4] / resultant[4]).T
    roots = np.linalg.eigvals(companions).T
    for one, other in itertools.combinations(roots, 2):
        doubtful |= np.abs(one - other) < MARGIN * (1 + np.abs(one))
    for root in roots:
        x = root.real
        y = -(rest[0] + (rest[1] + rest[2] * x) * x) / (slope[0] + slope[1] * x)
        values = scores @ np.stack([y * y, y, x * y, np.ones_like(x), x, x * x])
        tied = np.take_along_axis(values, triples.T, axis=0)
        slack = MARGIN * (1 + np.abs(tied[0])) + 1000 * np.ptp(tied, axis=0)
        doubtful |= (root.imag == 0) & ~(values.max(axis=0) > tied[0] + slack)
    return doubtful


def possible_triples(scores: np.ndarray) -> list[list[int]]:
    """From one conic a row, return the triples of rows that may share the largest value somewhere."""
    triples = np.array(list(itertools.combinations(range(len(scores)), 3)))
    with np.errstate(all="ignore"):
        blocks = np.array_split(triples, 1 + len(triples) // BLOCK)
        return np.concatenate([block[_may_lead(scores, block)] for block in blocks]).tolist()
