"""Check random normal classes in several dimensions: survey_normals.py FIRST_SEED COUNT.

The errors at 12 and 15 digits, which may come from doubles, are compared with a reference in balls.
It has the classes and the coordinates in the other order. It is itself checked by plain simulation
and, for two classes where that converges, to 1e-7 by a Fourier inversion that shares no code with
the package. The times are the CPU seconds that each error at 12 or 15 digits takes.
"""

import collections
import signal
import sys
import time

import numpy as np
import sympy

import symbolic_bayes as sb

SECONDS = 30
DRAWS = 20_000
INVERTED, TIMES = [], []


def covariance(rng, size, decades):
    turn = np.linalg.qr(rng.normal(size=(size, size)))[0]
    return turn * 10 ** rng.uniform(-decades, decades, size) @ turn.T


def draw(seed):
    """Return a name for the kind of problem, and its means, covariances and priors."""
    rng = np.random.default_rng(seed)
    count = 2 if seed % 4 else rng.integers(3, 9)
    size = 2 if count > 2 else rng.choice([1, 2, 2, 2, 3, 3, 4, 5, 8, 12, 20, 30])
    kind = rng.choice(
        ["plain", "plain", "far", "near", "thin", "shared", "one mean", "rare", "low rank"]
    )
    means = rng.normal(size=(count, size)) * (1.5 if count > 2 else 2 / size**0.5)
    spreads = np.array([covariance(rng, size, 4 if kind == "thin" else 0.5) for _ in means])
    priors = rng.uniform(0.2, 1, count)
    if kind == "far":
        means *= 10 ** rng.uniform(0.5, 1.3 if count > 2 else 2)
    elif kind == "near":
        spreads = spreads[0] + spreads * 10 ** rng.uniform(-12, -2)
        means, priors = means * 10 ** rng.uniform(-6, 0), priors ** rng.integers(2)
    elif kind == "shared":
        spreads[:] = spreads[0]
    elif kind == "one mean":
        means[:] = means[0]
    elif kind == "rare":
        means, priors[0] = 3 * means, 10 ** rng.uniform(-12, -3)
    elif kind == "low rank":
        spreads = spreads[0] + np.array([np.outer(v, v) for v in rng.normal(size=means.shape)])
    units = 10.0 ** rng.integers(-9, 10, size if rng.random() < 0.5 else 1) * np.ones(size)
    means = (means + rng.choice([0, 0, 0, 1e3, 1e6])) * units
    spreads = (spreads + spreads.transpose(0, 2, 1)) / 2 * np.outer(units, units)
    return f"{kind}, {count} classes in {size}-D", means, spreads, priors


def build(means, spreads, priors):
    return sb.Problem(
        list(map(sb.MultivariateNormal, means, spreads)), list(priors), normalize=True
    )


def simulate(means, spreads, priors):
    """Return the share of mistakes among random points, with NumPy alone."""
    rng, roots, priors = (
        np.random.default_rng(0),
        np.linalg.cholesky(spreads),
        priors / priors.sum(),
    )
    error = 0
    for i, prior in enumerate(priors):
        gaps = roots[i] @ rng.normal(size=(means.shape[1], DRAWS))
        white = np.linalg.solve(roots, gaps + (means[i] - means)[:, :, None])
        heights = np.log(priors) - np.log(roots.diagonal(0, 1, 2)).sum(axis=1)
        error += prior * np.mean(
            (heights[:, None] - (white**2).sum(axis=1) / 2).argmax(axis=0) != i
        )
    return error


def by_inversion(means, spreads, priors):
    """Return the error of two classes by Gil-Pelaez's integral in doubles; None if too slow."""
    priors, units = priors / priors.sum(), spreads[0].diagonal() ** 0.5
    roots, error = np.linalg.cholesky(spreads / np.outer(units, units)), 0
    for i, j in ((0, 1), (1, 0)):  # log(g_i/g_j) = sum(w*z**2 + b*z) + c, for standard normal z
        mixing, gap = (
            np.linalg.solve(roots[j], part) for part in (roots[i], (means[i] - means[j]) / units)
        )
        squares, turn = np.linalg.eigh(mixing.T @ mixing)
        w, b = (squares - 1) / 2, turn.T @ mixing.T @ gap
        c = gap @ gap / 2 + np.log(priors[i] / priors[j]) - np.log(squares).sum() / 2
        spread = np.sqrt(2 * w @ w + b @ b)
        halves = np.arange(100_000) + 0.5
        t = halves[:, None] * np.pi / (abs(c + w.sum()) + 20 * spread)
        bent = 1 - 2j * t * w
        transform = np.exp(1j * t[:, 0] * c - (np.log(bent) + (t * b) ** 2 / bent).sum(axis=1) / 2)
        if abs(transform[-1]) > 1e-8 or spread < 1e-4 or squares.max() > 1e6 * squares.min():
            return None
        error += priors[i] * (0.5 - (transform.imag / halves).sum() / np.pi)
    return error


def timed_error(problem, digits):
    start = time.process_time()
    try:
        return build(*problem).error_value(digits)
    finally:
        TIMES.append(time.process_time() - start)


def check(means, spreads, priors):
    """Return the worst miss, in units of the last digit asked for."""
    found = {digits: timed_error((means, spreads, priors), digits) for digits in (12, 15)}
    reference = build(means[::-1, ::-1], spreads[::-1, ::-1, ::-1], priors[::-1])
    truth = reference.error_value(30 if len(means) == 2 else 20)
    if abs(simulate(means, spreads, priors) - truth) > 5 * (truth / DRAWS) ** 0.5 + 3 / DRAWS:
        return np.inf
    if len(means) == 2 and (inverted := by_inversion(means, spreads, priors)) is not None:
        INVERTED.append(abs(inverted - truth))
        if INVERTED[-1] > 1e-7:
            return np.inf
    unit = 10 ** sympy.floor(sympy.log(truth, 10).evalf() + 1)
    return max(float(abs(truth - value) / unit) * 10**digits for digits, value in found.items())


def time_out(*_):
    raise TimeoutError


def main(first, count):
    signal.signal(signal.SIGALRM, time_out)
    counts, worst = collections.Counter(right=0, Undecided=0, wrong=0), 0
    build(*draw(0)[1:]).error_value(15)  # the first problem pays for the imports
    for seed in range(first, first + count):
        name, *problem = draw(seed)
        earlier = len(TIMES)
        signal.alarm(SECONDS)
        try:
            worst = max(worst, miss := check(*problem))
            outcome, note = "right" if miss <= 1 else "wrong", f"{miss:.2g} units"
        except Exception as error:
            outcome, note = type(error).__name__, str(error)
        signal.alarm(0)
        counts[outcome] += 1
        seconds = max(TIMES[earlier:])
        if seconds > 1 or outcome != "right":
            print(f"{seed} ({name}): {outcome} in {seconds:.1f} s, {note}", flush=True)
    print(dict(counts), f"worst miss: {worst:.2g} units of the last digit")
    print(f"{len(INVERTED)} also by inversion, within {float(max(INVERTED, default=0)):.1g}")
    median, slow = np.percentile(TIMES, [50, 99])
    print(f"{np.mean(np.array(TIMES) < 1):.1%} of {len(TIMES)} within a second")
    print(f"median {median:.3f} s, slowest 1% from {slow:.2f} s, slowest {max(TIMES):.2f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
