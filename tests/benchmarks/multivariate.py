"""Several dimensions beside the peers: python tests/benchmarks/multivariate.py [seed].

Times are median CPU seconds on one thread, for the whole job from float arrays to the answer.
"""

import math
import os
import statistics
import sys
import time
import warnings
from functools import partial

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import gx2
import numpy as np
import sympy
from scipy import integrate

import symbolic_bayes as sb


def normals(rng, count, size):
    roots = rng.normal(size=(count, size, 2 * size + 2)) / math.sqrt(2 * size + 2)
    return [(rng.normal(size=size) / math.sqrt(size), root @ root.T) for root in roots]


def alike(rng, count, size):
    """Classes that overlap however many dimensions they have."""
    (_, common), *laws = normals(rng, count + 1, size)
    return [(mean, common + spread / math.sqrt(size)) for mean, spread in laws]


def problem(laws):
    return sb.Problem([sb.MultivariateNormal(*law) for law in laws])


def by_gx2(laws):
    flat = [*laws[0], *laws[1]]
    return np.ravel(gx2.norm_err(*flat, gx2.norm_class_opt_bd(*flat)))[0]


def by_dblquad(laws):
    rows = [(*m, *np.linalg.inv(s)[np.triu_indices(2)], np.linalg.slogdet(s)[1]) for m, s in laws]
    rows = np.array(rows).tolist()

    def top(x, y):
        forms = [
            a * (x - m) ** 2 + 2 * b * (x - m) * (y - n) + c * (y - n) ** 2 + k
            for m, n, a, b, c, k in rows
        ]
        return math.exp(-min(forms) / 2)

    return 1 - integrate.dblquad(top, -12, 12, -12, 12)[0] / (2 * math.pi * len(laws))


def by_counting(laws, tolerance=1e-4, block=8192):
    """Plain Monte Carlo in blocks that fit the cache, until the standard error is reached."""
    rng, roots = np.random.default_rng(0), [np.linalg.cholesky(spread) for _, spread in laws]
    scorers = [
        (m[:, None], np.linalg.inv(r), 2 * np.log(r.diagonal()).sum())
        for (m, _), r in zip(laws, roots)
    ]
    wrong = count = 0
    while not wrong or wrong * (count - wrong) / count**3 > tolerance**2:
        for truth, root in enumerate(roots):
            points = root @ rng.standard_normal((len(root), block)) + scorers[truth][0]
            scores = [
                np.square(inverse @ (points - m)).sum(axis=0) + k for m, inverse, k in scorers
            ]
            wrong, count = (
                wrong + int((np.min(scores, axis=0) < scores[truth]).sum()),
                count + block,
            )
    return wrong / count


def others():
    """Pairs of classes that are not normal, each with a square that holds their mass."""
    product, normal = sb.Independent, sb.MultivariateNormal
    blobs = [normal([0, 0], np.eye(2)), normal([3, 2], [[1, 0.3], [0.3, 0.5]])]
    return {
        "exponentials": (
            lambda t: [product([sb.Exponential(k)] * 2) for k in (1 + t, 1)],
            0,
            np.inf,
        ),
        "gammas": (
            lambda t: [
                product([sb.Gamma(2, t), sb.Gamma(3, 1)]),
                product([sb.Gamma(4, 1), sb.Gamma(2, 2)]),
            ],
            0,
            np.inf,
        ),
        "logistics": (
            lambda t: [product([sb.Logistic(k, 1), sb.Logistic(k * t, 1 + k)]) for k in (0, 1)],
            -60,
            60,
        ),
        "Cauchys": (
            lambda t: [product([sb.Cauchy(k, 1), sb.Cauchy(k * t, 1 + k)]) for k in (0, 1)],
            -np.inf,
            np.inf,
        ),
        "Laplace and normal": (lambda t: [product([sb.Laplace(0, t)] * 2), blobs[1]], -20, 20),
        "uniform and normal": (lambda t: [product([sb.Uniform(-t, 2)] * 2), blobs[0]], -10, 10),
        "mixture and normal": (
            lambda t: [sb.Mixture(blobs), normal([t, 0], [[2, -0.5], [-0.5, 1]])],
            -10,
            10,
        ),
    }


def beside_dblquad(rng, name, classes, low, high):
    """The peer's integrand is compiled before the clock starts."""

    def draw():
        t = round(rng.uniform(0.7, 1.4), 2)
        pair = sb.Problem(classes(t))
        return t, sympy.lambdify(
            pair.variables, [law.density(*pair.variables) / 2 for law in pair.classes], "math"
        )

    def peer(given):
        return integrate.dblquad(lambda y, x: min(given[1](x, y)), low, high, low, high)[0]

    for digits in (10, 15):
        ours = partial(lambda n, given: sb.Problem(classes(given[0])).error_value(n), digits)
        race(f"{name} in the plane, {digits} digits | dblquad", draw, ours, peer, 3)


def race(name, draw, ours, peer, runs):
    """The first run warms both sides up."""
    times, gaps = [], []
    for _ in range(runs + 1):
        laws, row, answers = draw(), [], []
        for job in (ours, peer):
            start = time.process_time()
            answers.append(float(job(laws)))
            row.append(time.process_time() - start)
        times.append(row)
        gaps.append(abs(answers[0] - answers[1]))
    own, other = map(statistics.median, zip(*times[1:]))
    ratio = statistics.median(b / a for a, b in times[1:])
    gap = "" if math.isnan(gaps[0]) else f"answers differ by {max(gaps):.0e}"
    print(f"{name:58} {own * 1e3:9.2f} ms {other * 1e3:9.2f} ms {ratio:7.2f}x  {gap}", flush=True)


def main(rng):
    def error(digits):
        return lambda laws: problem(laws).error_value(digits)

    def one_eigh(laws):
        return np.linalg.eigh(laws[0][1])[0][0] * math.nan

    for size in (2, 8, 50):
        race(
            f"2 normals in {size}-D, 12 digits | gx2",
            lambda n=size: normals(rng, 2, n),
            error(12),
            by_gx2,
            21,
        )
    for digits in (12, 15):
        name = f"2 normals in 500-D, {digits} digits | one eigendecomposition"
        race(name, lambda: alike(rng, 2, 500), error(digits), one_eigh, 3)
    race(
        "3 normals in the plane, 10 digits | dblquad",
        lambda: normals(rng, 3, 2),
        error(10),
        by_dblquad,
        3,
    )
    for name, case in others().items():
        beside_dblquad(rng, name, *case)
    for count, size in ((3, 3), (5, 6), (3, 20)):
        name = f"{count} normals in {size}-D, standard error 1e-4 | plain Monte Carlo"
        race(
            name,
            lambda k=count, n=size: alike(rng, k, n),
            lambda laws: problem(laws).error_estimate().value,
            by_counting,
            1,
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(np.random.default_rng(int(sys.argv[1]) if sys.argv[1:] else 0))
