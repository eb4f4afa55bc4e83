"""The search and regression beside their peers.

Usage: python tests/benchmarks/genetic.py [search|linear] [seed]

Times are CPU seconds on one thread. A minimum counts as solved within 1e-6. The control is the
hybrid search with one generation: it draws as many points, and scans and descends alike, but does
not evolve.
"""

import os
import statistics
import sys
import time

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
import sympy
from scipy import optimize
from sympy import cos, exp, pi, sqrt

from symbolic_bayes import genetic, regression

SIZE, RUNS = 10, 5
FUNCTIONS = {
    "Rastrigin": (5.12, lambda z: sum(t**2 + 10 - 10 * cos(2 * pi * t) for t in z)),
    "Ackley": (
        32.768,
        lambda z: (
            20
            + sympy.E
            - 20 * exp(-sqrt(sum(t**2 for t in z) / len(z)) / 5)
            - exp(sum(cos(2 * pi * t) for t in z) / len(z))
        ),
    ),
    "Rosenbrock": (
        5,
        lambda z: sum(100 * (b + 1 - (a + 1) ** 2) ** 2 + a**2 for a, b in zip(z, z[1:])),
    ),
    "Griewank": (
        600,
        lambda z: (
            1
            + sum(t**2 for t in z) / 4000
            - sympy.prod(cos(t / sqrt(i + 1)) for i, t in enumerate(z))
        ),
    ),
}


def timed(job, *inputs, **options):
    start = time.process_time()
    answer = job(*inputs, **options)
    return time.process_time() - start, answer


def search(rng):
    symbols = sympy.symbols(f"t:{SIZE}")
    methods = {
        "hybrid": {},
        "control": {"generations": 1, "population": 8000},
        "classic": {"method": "classic"},
    }
    print(
        f"{f'solved of {RUNS}, seconds a run':28}",
        *(f"{name:>15}" for name in [*methods, "dual_annealing"]),
    )
    for rotated in (False, True):
        for name, (reach, function) in FUNCTIONS.items():
            rows = []
            for seed in range(RUNS):
                turn = (
                    np.linalg.qr(rng.normal(size=(SIZE, SIZE)))[0].round(3)
                    if rotated
                    else np.eye(SIZE, dtype=int)
                )
                f = function(
                    list(turn @ (symbols - rng.uniform(-reach / 2, reach / 2, SIZE).round(3)))
                )
                value, box = (
                    sympy.lambdify([symbols], f, "math", cse=True),
                    [(-reach, reach)] * SIZE,
                )
                runs = [
                    timed(
                        genetic.minimize,
                        f,
                        dict(zip(symbols, box)),
                        seed=seed,
                        progress=False,
                        **options,
                    )
                    for options in methods.values()
                ]
                peer_time, peer = timed(optimize.dual_annealing, value, box, seed=seed)
                rows.append(
                    [(value(r.point) < 1e-6, t) for t, r in runs]
                    + [(value(peer.x) < 1e-6, peer_time)]
                )
            cells = (
                f"{solved:8.0f} {seconds / RUNS:6.3f}" for solved, seconds in np.sum(rows, axis=0)
            )
            print(f"{name + ', shifted' + ', rotated' * rotated:28}", *cells, flush=True)


def linear(rng):
    """Each side gives the estimates and their standard errors."""

    def ours(names, frame, X, y):
        model = "c + " + " + ".join(f"b{name}*{name}" for name in names)
        fit = regression.fit(model, {"y": y} | dict(zip(names, X.T)))
        return fit.parameters["c"], fit.standard_errors["c"]

    def on_arrays(names, frame, X, y):
        fit = sm.OLS(y, sm.add_constant(X)).fit()
        return fit.params[0], fit.bse[0]

    def on_a_formula(names, frame, X, y):
        fit = smf.ols("y ~ " + " + ".join(names), frame).fit()
        return fit.params["Intercept"], fit.bse["Intercept"]

    print(f"{'rows, columns':17} {'ours':>11} {'statsmodels OLS':>19} {'with a formula':>19}")
    for rows, columns in (
        (100, 3),
        (1000, 10),
        (10_000, 10),
        (100_000, 10),
        (100_000, 50),
        (1_000_000, 10),
    ):
        names, times = [f"x{i}" for i in range(columns)], []
        for _ in range(6):
            X = rng.normal(5, 2, (rows, columns))
            y = X @ rng.normal(size=columns) + rng.normal(size=rows)
            frame = pd.DataFrame(X, columns=names).assign(y=y)
            seconds, found = zip(
                *(timed(job, names, frame, X, y) for job in (ours, on_arrays, on_a_formula))
            )
            assert np.allclose(found[1:], list(map(float, found[0])), rtol=1e-9, atol=1e-11)
            times.append(seconds)
        own, *others = (1e3 * statistics.median(side) for side in zip(*times[1:]))
        print(
            f"{rows:12,}, {columns:3} {own:8.1f} ms",
            *(f"{t:8.1f} ms {t / own:6.2f}x" for t in others),
        )


if __name__ == "__main__":
    for job in (search, linear):
        if job.__name__ in sys.argv[1:2] or not sys.argv[1:]:
            job(np.random.default_rng(int(sys.argv[2]) if sys.argv[2:] else 0))
