"""CPU seconds and peak memory of each call on a fresh problem: python tests/benchmarks/every_call.py."""

import io
import random
import resource
import time

import matplotlib
import numpy as np
import sympy

import symbolic_bayes as sb

matplotlib.use("Agg")
rng, draws = random.Random(0), np.random.default_rng(0)


def normals(count):
    return [
        sb.Normal(round(rng.uniform(0, 1.3 * count), 2), round(rng.uniform(1, 2.5), 2)) for _ in range(count)
    ]


def ellipses(count, size):
    roots = draws.normal(size=(count, size, 2 * size))
    return [
        sb.MultivariateNormal(
            draws.normal(size=size).round(2), (root @ root.T / size + np.eye(size)).round(2)
        )
        for root in roots
    ]


PROBLEMS = {
    "2 normals": lambda: normals(2),
    "7 normals": lambda: normals(7),
    "70 normals": lambda: normals(70),
    "3 families": lambda: [sb.LogNormal(0, rng.uniform(0.4, 0.6)), sb.Normal(2, 0.5), sb.Cauchy(4, 1)],
    "2 in 8-D": lambda: ellipses(2, 8),
    "3 in 2-D": lambda: ellipses(3, 2),
}
CALLS = {
    "error_value": lambda p: p.error_value(),
    "print": repr,
    "g_max, regions": lambda p: (p.g_max, p.regions),
    "N(error, 30)": lambda p: sympy.N(p.error, 30),
    "N(confusion)": lambda p: sympy.N(p.confusion),
    "classify 1e5": lambda p: p.classify(draws.random((10**5, len(p.variables)))),
    "posterior 1e5": lambda p: p.posterior(draws.random((10**5, len(p.variables)))),
    "explain": lambda p: sb.explain(p).latex(),
    "plot": lambda p: sb.plot(p).figure.savefig(io.BytesIO()),
    "export to C": lambda p: sb.export(p, "c"),
}

if __name__ == "__main__":
    print("| Call |", " | ".join(PROBLEMS), "|\n|---|" + "---:|" * len(PROBLEMS))
    for name, call in CALLS.items():
        times = []
        for classes in (PROBLEMS["3 families"], PROBLEMS["3 in 2-D"], *PROBLEMS.values()):  # two to warm up
            start = time.process_time()
            call(sb.Problem(classes()))
            times.append(f"{time.process_time() - start:.3f}")
        print(f"| {name} |", " | ".join(times[2:]), "|", flush=True)
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
