"""Numerical sections on random problems: python tests/benchmarks/survey_plane.py FIRST_SEED COUNT.

Each problem has a twin with the same error and confusion, but another method or other axes. The
times are the CPU seconds that each error takes.
"""

import collections
import sys
import time

import numpy as np
import sympy
from mpmath.libmp import prec_to_dps

import symbolic_bayes as sb

MOST_DIGITS = 15


def family(rng, scale):
    place, width, shape = (round(rng.uniform(*ends), 2) for ends in ((-2, 2), (0.4, 2.5), (0.6, 6)))
    place, width = (sympy.Rational(str(value)) * scale for value in (place, width))
    laws = [law(place, width) for law in (sb.Normal, sb.Laplace, sb.Logistic, sb.Cauchy)]
    laws += [sb.Gamma(shape, width), sb.Weibull(width, shape), sb.Exponential(1 / width)]
    laws += [
        sb.Uniform(place, place + 3 * width),
        sb.Mixture([laws[0], sb.Normal(-place, width / 5)]),
    ]
    laws += [sb.Beta(shape / 2, round(rng.uniform(0.3, 3), 2))] if scale == 1 else []
    return laws[rng.integers(len(laws))]


def normal(rng, spread):
    root = rng.normal(size=(2, 3)) * np.exp(rng.normal() * spread / 3)
    return (rng.normal(size=2) * spread).round(2), (root @ root.T + np.eye(2) / 50).round(3)


def disguised(rng, count):
    """Normal classes, one of them written as a mixture."""
    spread = rng.choice([0.5, 1.5, 4])
    laws = [sb.MultivariateNormal(*normal(rng, spread)) for _ in range(count)]
    return [sb.Mixture([laws[0]] * 2), *laws[1:]], laws


def noisy(rng, count):
    """Classes on the line, with a coordinate of noise."""
    scale, order = sympy.Integer(10) ** int(rng.integers(-6, 7)), rng.choice([1, -1])
    laws, noise = [family(rng, scale) for _ in range(count)], family(rng, 1)
    return [sb.Independent([law, noise][::order]) for law in laws], laws


def products(rng, count):
    """Products, and the same with the coordinates exchanged."""
    pairs = [[family(rng, 1), family(rng, 1)] for _ in range(count)]
    return ([sb.Independent(pair[::order]) for pair in pairs] for order in (1, -1))


def mixtures(rng, count):
    """Mixtures of normals, and the same sheared."""
    parts = [[normal(rng, 1.5) for _ in range(rng.integers(2, 4))] for _ in range(count)]
    return (
        [
            sb.Mixture(
                [sb.MultivariateNormal((a @ m).round(2), (a @ s @ a.T).round(3)) for m, s in row]
            )
            for row in parts
        ]
        for a in (np.eye(2), np.array([[0, 1], [1, 1]]))
    )


def formulas(rng, count):
    """Student laws with one number of degrees of freedom, as formulas, and the same sheared."""
    x, y = sympy.symbols("x y")
    freedom, rows = (
        sympy.Integer(rng.integers(1, 6)),
        rng.integers([-2, -2, 1], [3, 3, 3], (count, 3)).tolist(),
    )
    return (
        [
            (1 + ((u - a) ** 2 + (v - b) ** 2) / (freedom * s**2)) ** (-1 - freedom / 2)
            / (2 * sympy.pi * s**2)
            for a, b, s in rows
        ]
        for u, v in ((x, y), (y, x + y))
    )


def timed_error(problem, digits, times):
    start = time.process_time()
    try:
        return problem.error_value(digits)
    finally:
        times.append(time.process_time() - start)


def check(seed, times):
    rng = np.random.default_rng(seed)
    kind = (disguised, noisy, products, mixtures, formulas)[seed % 5]
    count, digits = int(rng.choice([2, 2, 3])), int(rng.choice([8, 12, 15]))
    reject = 0.3 if rng.random() < 0.15 and count == 2 else None
    twins = [sb.Problem(classes, reject=reject) for classes in kind(rng, count)]
    try:
        pairs = [[timed_error(p, digits, times) for p in twins]]
        if seed % 3 == 0:
            pairs.append([sympy.N(p.confusion[0, 1], digits) for p in twins])
    except sb.Undecided as error:
        return "undecided", f"{kind.__name__}, {digits} digits: {error}"
    details = f"{kind.__name__}, {digits} digits: {pairs}"
    # N gives fewer digits than were asked for if no more settle.
    given = [
        min(digits, *(prec_to_dps(value._prec) for value in pair if value), MOST_DIGITS)
        for pair in pairs
    ]
    if any(abs(a - b) > abs(b) * 10.0**-own for (a, b), own in zip(pairs, given)):
        return "wrong", details
    return "right" if min(given) == digits else "fewer digits", details


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    check(2, [])  # the first problem pays for the imports
    tally, times = collections.Counter(), []
    for seed in range(first, first + count):
        start = time.process_time()
        verdict, details = check(seed, times)
        seconds, slowest = time.process_time() - start, max(times[-2:])
        tally[verdict] += 1
        if slowest > 1 or seconds > 5 or verdict != "right":
            print(seed, verdict, f"{slowest:.1f} s, {seconds:.1f} s in all", details, flush=True)
    median, slow = np.percentile(times, [50, 99])
    print(dict(tally), f"{np.mean(np.array(times) < 1):.1%} of {len(times)} within a second")
    print(f"median {median:.2f} s, slowest 1% from {slow:.2f} s, slowest {max(times):.2f} s")
