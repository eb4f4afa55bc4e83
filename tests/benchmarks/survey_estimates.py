"""Check that standard errors are honest: survey_estimates.py FIRST_SEED COUNT.

Each random problem has an error that is known to many digits. Its estimate is simulated, and never
taken from those digits. An honest z-score, the miss over the standard error, has a root mean square
of 1 at most, and is beyond 2 once in 20 times and beyond 3 once in 200.
"""

import collections
import sys
from unittest import mock

import numpy as np

import symbolic_bayes as sb
from symbolic_bayes._solvers.space.estimation import simulation

TOLERANCE = 1e-3


def shape(rng, size):
    root = rng.normal(size=(size, size + 2))
    return root @ root.T / size * 10 ** rng.uniform(-0.5, 0.5)


def normals(rng, size, gap):
    count = rng.integers(2, 4)
    return [
        sb.MultivariateNormal(gap * rng.normal(size=size), shape(rng, size)) for _ in range(count)
    ], None


def students(rng, size, gap):
    dof = rng.choice([1, 3, 8, 30])
    return [
        sb.MultivariateT(gap**2 * rng.normal(size=size), shape(rng, size), dof) for _ in range(2)
    ], None


def gammas(rng, size, gap):
    k, scales = rng.choice([0.5, 2, 7]), (1, round(1 + gap**2, 2))
    sums = [sb.Gamma(size * k, scale) for scale in scales]
    return [sb.Independent([sb.Gamma(k, scale)] * size) for scale in scales], sums


def counts(rng, size, gap):
    means = [round(1 + k * gap**2) + k for k in range(rng.integers(2, 5))]
    sums = [sb.Poisson(size * mean) for mean in means]
    return [sb.Independent([sb.Poisson(mean)] * size) for mean in means], sums


def mixtures(rng, size, gap):
    means = np.round(3 * gap * rng.normal(size=(2, 2)), 2)
    direction = np.linalg.qr(rng.normal(size=(size, 1)))[0][:, 0]
    classes = [[sb.MultivariateNormal(m * direction, np.eye(size)) for m in row] for row in means]
    on_line = [[sb.Normal(m, 1) for m in row] for row in means]
    return list(map(sb.Mixture, classes)), list(map(sb.Mixture, on_line))


KINDS = normals, students, gammas, counts, mixtures


def check(seed):
    """Return the kind of a problem, its error and the estimate."""
    rng, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    classes, reduced = kind(rng, int(rng.integers(3, 8)), 10 ** rng.uniform(-0.5, 0.8))
    priors = rng.integers(1, 10, len(classes)).tolist()
    error = float(sb.Problem(reduced or classes, priors, normalize=True).error_value(8))
    with mock.patch.object(simulation, "_from_digits", return_value=None):
        estimate = sb.Problem(classes, priors, normalize=True).error_estimate(TOLERANCE, seed)
    return kind.__name__, error, estimate


def main(first, count):
    scores, vague = collections.defaultdict(list), collections.Counter()
    for seed in range(first, first + count):
        kind, error, (value, standard_error) = check(seed)
        z = abs(value - error) / standard_error
        for name in (kind, "rare" if error < 1e-4 else "common", "all"):
            scores[name].append(z)
            vague[name] += standard_error > error / 10
        if z > 3.5 or standard_error > error / 10:
            print(f"{seed} ({kind}): {value:.4g} with {standard_error:.2g}, for {error:.4g}")
    print("kind       count   rms  >2  >3  worst  no digit")
    for name, found in sorted(scores.items()):
        z = np.array(found)
        print(
            f"{name:10} {len(z):5} {np.sqrt(np.mean(z * z)):5.2f} {sum(z > 2):3} {sum(z > 3):3} "
            f"{z.max():6.1f} {vague[name]:9}"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
