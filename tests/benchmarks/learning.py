"""Learning, beside scikit-learn, SciPy and simulation: python tests/benchmarks/learning.py

Each row is the median CPU time of the whole job on fresh inputs.
"""

import statistics
import time

import numpy as np
import sympy
from scipy import integrate, special, stats
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from symbolic_bayes.learning import expected_error, fit

rng = np.random.default_rng(0)


def race(name, draw, ours, peer, runs=5, gap=2e-3):
    """The first run warms both sides up, and is not counted."""
    times = []
    for inputs in (draw() for _ in range(runs + 1)):
        marks, answers = [time.process_time()], []
        for job in (ours, peer):
            answers.append(np.asarray(job(*inputs), float))
            marks.append(time.process_time())
        assert np.mean(abs(answers[0] - answers[1])) < gap, "the answers differ"
        times.append(np.diff(marks))
    mine, theirs = (statistics.median(side) for side in zip(*times[1:]))
    print(f"{name:72} {mine * 1e3:8.1f} ms {theirs * 1e3:9.1f} ms {theirs / mine:7.1f}x")


def classifying(rows, dimension, points):
    def draw():
        labels = np.arange(rows) % 3
        X = rng.normal(size=(rows, dimension)) * (1 + labels[:, None] / 2) + labels[:, None]
        return X, labels, rng.normal(1, 2, (points, dimension))

    race(
        f"fit {rows:,} rows in {dimension}-D, classify {points:,} | scikit-learn QDA",
        draw,
        lambda X, y, new: fit(X, y).classify(new),
        lambda X, y, new: QuadraticDiscriminantAnalysis().fit(X, y).predict(new),
        gap=0.04,  # its covariances divide by n, and ours by n - 1
    )


def simulated(dimension, n1, n2, distance, batch=500):
    """Train rules in batches, each judged exactly, until the third digit is 95% sure."""
    means, errors = np.outer([0.5, -0.5], np.eye(dimension)[0]) * distance, np.empty(0)
    while not len(errors) or 2 * errors.std() / len(errors) ** 0.5 > 5e-4:
        rows = [rng.normal(size=(batch, n, dimension)) + mean for n, mean in zip((n1, n2), means)]
        m1, m2 = (part.mean(axis=1) for part in rows)
        gaps = np.concatenate([rows[0] - m1[:, None], rows[1] - m2[:, None]], axis=1)
        weights = np.linalg.solve(gaps.mT @ gaps, (m1 - m2)[..., None])[..., 0]
        margins = ((means[:, None] - (m1 + m2) / 2) * weights).sum(axis=2) / np.linalg.norm(
            weights, axis=1
        )
        errors = np.append(errors, special.ndtr([-margins[0], margins[1]]).mean(axis=0))
    return errors.mean()


def mean_error(*shape):
    race(
        f"mean error for N, n1, n2 = {shape}, 12 digits | simulation, 3 digits",
        lambda: (*shape, round(rng.uniform(1.5, 2.5), 3)),
        lambda *inputs: sympy.N(expected_error(*inputs), 12),
        simulated,
    )


def by_quadrature(first, second):
    densities = stats.gaussian_kde(first), stats.gaussian_kde(second)
    return (
        integrate.quad(lambda x: min(f(x)[0] for f in densities), -5, 40, epsabs=1e-10, limit=500)[
            0
        ]
        / 2
    )


def kernels(count):
    race(
        f"kernels, {count:,} a class: boundaries and 15 digits | SciPy quad, no boundaries",
        lambda: (rng.gamma(2, 2, count), rng.gamma(5, 1, count)),
        lambda *parts: fit(np.concatenate(parts), np.repeat([0, 1], count), "kde").error_value(),
        by_quadrature,
    )


if __name__ == "__main__":
    for sizes in ((600, 4, 10**6), (150, 4, 150), (10**6, 10, 1000), (3000, 100, 10**5)):
        classifying(*sizes)
    for shape in ((2, 5, 5), (5, 10, 10), (10, 30, 20), (50, 100, 100)):
        mean_error(*shape)
    for count in (1000, 10_000):
        kernels(count)
