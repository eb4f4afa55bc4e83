"""One dimension beside the peers: python tests/benchmarks/univariate.py [seed].

Each row is the median CPU time of the whole job on fresh inputs, and the peer's right digits.
"""

import math
import random
import statistics
import subprocess
import sys
import time
import timeit
import warnings
from functools import partial

import mpmath
import numpy as np
import sympy
from scipy import integrate, special, stats

import symbolic_bayes as sb


def log_gamma(power, scale, constant, t):
    return power * math.log(t) - t / scale - constant


def log_rice(nu, s, t):
    return math.log(t / s**2 * special.i0e(t * nu / s**2)) - (t - nu) ** 2 / (2 * s**2)


# Log densities on plain floats, as a user of quad would write them, and the range of integration.
LOG_DENSITIES = {
    sb.Normal: (
        lambda m, s: lambda t: -(((t - m) / s) ** 2) / 2 - math.log(s * 2.5066282746310002),
        -math.inf,
    ),
    sb.Gamma: (
        lambda k, s: partial(log_gamma, k - 1, s, math.lgamma(k) + k * math.log(s)),
        0,
    ),
    sb.Weibull: (
        lambda s, k: lambda t: math.log(k / s) + (k - 1) * math.log(t / s) - (t / s) ** k,
        0,
    ),
    sb.Rice: (lambda nu, s: partial(log_rice, nu, s), 0),
    sb.Cauchy: (lambda m, s: lambda t: math.log(s / math.pi / ((t - m) ** 2 + s * s)), -math.inf),
}


def ours(families, rows, digits=15):
    return sb.Problem([family(*row) for family, row in zip(families, rows)]).error_value(digits)


def typed(_, rows, digits):
    return sb.saiso([f"exp(-(x - {m})^2/(2*{s}^2))/({s}*sqrt(2*Pi))/2" for m, s in rows], digits)


def counts(_, rows, digits):
    (n, p), (rate, _) = rows
    return sb.Problem([sb.Binomial(int(10 * n), round(p / 10, 3)), sb.Poisson(rate)]).error_value(
        digits
    )


def by_sums(_, rows):
    ((n, p), (rate, _)), k = rows, np.arange(60)
    return (
        np.minimum(
            stats.binom.pmf(k, int(10 * n), round(p / 10, 3)), stats.poisson.pmf(k, rate)
        ).sum()
        / 2
    )


def by_scipy(families, rows):
    logs = [LOG_DENSITIES[family][0](*row) for family, row in zip(families, rows)]
    area = integrate.quad(
        lambda t: math.exp(max([log(t) for log in logs])), LOG_DENSITIES[families[0]][1], math.inf
    )
    return 1 - area[0] / len(rows)


def by_mpmath(_, rows):
    (m, s), bell = rows
    with mpmath.workdps(30):
        ends = [-mpmath.inf, mpmath.inf]
        return (
            1
            - mpmath.quad(
                lambda t: max(mpmath.sech((t - m) / (2 * s)) ** 2 / (4 * s), mpmath.npdf(t, *bell)),
                ends,
            )
            / 2
        )


def timed(job, *inputs):
    start = time.process_time()
    answer = job(*inputs)
    return time.process_time() - start, answer


def race(name, rng, families, peer, digits=15, runs=25, job=ours):
    results = []
    for _ in range(runs + 1):
        rows = [
            (round(rng.uniform(1, 3 + len(families)), 3), round(rng.uniform(0.7, 2.5), 3))
            for _ in families
        ]
        (mine, value), (theirs, rough) = (
            timed(job, families, rows, digits),
            timed(peer, families, rows),
        )
        results.append((mine, theirs, -math.log10(abs(float(rough / value - 1)) + 10.0**-digits)))
    mine, theirs, right = map(statistics.median, zip(*results[1:]))
    print(
        f"{name:44}{mine * 1e3:9.2f} ms{theirs * 1e3:9.2f} ms{theirs / mine:7.1f}x"
        f"   peer digits {right:.0f}"
    )


def formulas(rows):
    problem = sb.Problem([sb.Normal(*row) for row in rows])
    return problem.g_max, problem.boundaries, sympy.N(problem.error, 30)


def by_sympy(rows):
    t = sympy.Symbol("t", real=True)
    area = sympy.integrate(
        sympy.Max(*(sympy.exp(-(((t - m) / s) ** 2) / 2) / s for m, s in rows)),
        (t, -sympy.oo, sympy.oo),
    )
    return sympy.N(1 - area / sympy.sqrt(2 * sympy.pi) / len(rows), 30)


def side_by_side(name, first, second, runs=5):
    """By the clock, so that child processes count."""
    mine, theirs = (
        statistics.median(timeit.repeat(job, number=1, repeat=runs)) for job in (first, second)
    )
    print(f"{name:44}{mine * 1e3:9.2f} ms{theirs * 1e3:9.2f} ms{theirs / mine:7.1f}x")


def main(seed=0):
    rng = random.Random(seed)
    for count, family in [
        (2, sb.Normal),
        (7, sb.Normal),
        (2, sb.Gamma),
        (2, sb.Cauchy),
        (2, sb.Weibull),
    ]:
        race(f"{count} {family.__name__} | SciPy quad", rng, [family] * count, by_scipy)
    race("Normal and Cauchy | SciPy quad", rng, [sb.Normal, sb.Cauchy], by_scipy)
    race("2 Rice | SciPy quad", rng, [sb.Rice] * 2, by_scipy)
    race("2 normals as text | SciPy quad", rng, [sb.Normal] * 2, by_scipy, job=typed)
    race("Binomial and Poisson | SciPy pmf", rng, [sb.Binomial, sb.Poisson], by_sums, job=counts)
    race(
        "Logistic and Normal, 30 digits | mpmath quad",
        rng,
        [sb.Logistic, sb.Normal],
        by_mpmath,
        30,
        7,
    )
    for count in (1000, 10_000):
        rows = [
            (round(rng.uniform(0, count), 3), round(rng.uniform(0.5, 3), 3)) for _ in range(count)
        ]
        print(f"{count} normals: {timed(ours, [sb.Normal] * count, rows)[0]:.2f} s")
    rows = [(0, 1), (2, sympy.Rational(3, 2)), (5, sympy.Rational(1, 2))]
    side_by_side(
        "3 normals, formulas | SymPy integrate(Max)",
        partial(formulas, rows),
        partial(by_sympy, rows),
        1,
    )
    points, seven = (
        np.random.default_rng(seed).normal(4, 3, 10**6),
        [(k, 1 + k / 5) for k in range(7)],
    )
    side_by_side(
        "classify 1e6 points | NumPy argmax",
        lambda: sb.Problem([sb.Normal(*row) for row in seven]).classify(points),
        lambda: np.argmax([-(((points - m) / s) ** 2) / 2 - math.log(s) for m, s in seven], axis=0),
    )
    imports = (
        partial(subprocess.run, [sys.executable, "-c", f"import {name}"])
        for name in ("symbolic_bayes", "sympy")
    )
    side_by_side("import | import sympy", *imports)
    general = sb.Problem(["Normal(a, b)", "Normal(c, d)"], ["q", "1 - q"])
    print(f"two symbolic normals: {timed(lambda: general.error)[0]:.2f} s")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*map(int, sys.argv[1:]))
