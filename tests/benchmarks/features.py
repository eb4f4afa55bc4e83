"""CPU seconds of each feature, at its usual size and at ten times that.

python tests/benchmarks/features.py [part of a row's name]
"""

import sys
import time

import numpy as np
import sympy

import symbolic_bayes as sb
from symbolic_bayes import detection

rng = np.random.default_rng(1)
g, n = sympy.Symbol("g", positive=True), sympy.Symbol("n", positive=True, integer=True)


def number(low, high):
    return round(rng.uniform(low, high), 3)


def covariance(size):
    root = rng.normal(size=(size, 2 * size + 2))
    return np.eye(size) / 2 + root @ root.T / (4 * size + 4)


def normals(count, size):
    means = 2 * rng.normal(size=(count, size)) / size**0.5
    return sb.Problem([sb.MultivariateNormal(mean, covariance(size)) for mean in means])


def students(size):
    means = rng.normal(size=(2, size)) / size**0.5
    return sb.Problem([sb.MultivariateT(mean, covariance(size), 5) for mean in means])


def on_the_line(count):
    return sb.Problem([sb.Normal(number(0, count), number(0.5, 2)) for _ in range(count)])


def product(size, family):
    return sb.Problem([sb.Independent([family() for _ in range(size)]) for _ in range(2)])


def logistics(count):
    return sb.Problem([sb.Logistic(0, 1), sb.Logistic(number(1, 3) / count**0.5, 1)]).repeated(
        count
    )


def signals(count):
    return sb.Problem([sb.MultivariateNormal(6 * row, np.eye(count)) for row in np.eye(count)])


def fading(branches):
    link = sb.Problem([sb.Normal(-sympy.sqrt(2 * g), 1), sb.Normal(sympy.sqrt(2 * g), 1)])
    return link.average({g: sb.Gamma(branches, "t")})


def observations_needed(exponent):
    problem = sb.Problem([sb.Exponential(1), sb.Exponential(number(1.2, 2))]).repeated(n)
    return sb.solve_for(problem, n, error=10.0**-exponent)


def hyperplane(size):
    problem = normals(2, size)
    return problem.evaluate(sum(problem.variables) > 0).error.n()


def cut_offs(count):
    problem = on_the_line(count)
    cells = {k: sympy.Interval.Ropen(k, k + 1) for k in range(1, count - 1)}
    ends = {0: problem.x < 1, count - 1: problem.x >= count - 1}
    return problem.evaluate(cells | ends).error.n()


def on_arrays(count):
    error = sb.Problem(["Normal(0, 1)", "Normal(m, s)"]).error
    return sympy.lambdify(sorted(error.free_symbols, key=str), error)(
        *rng.uniform(0.3, 3, (2, count))
    )


FEATURES = {
    "3 normals in d dimensions, 10 digits": (5, lambda d: normals(3, d).error_value(10)),
    "4 normals in d dimensions, 6 digits": (5, lambda d: normals(4, d).error_value(6)),
    "2 Students in d dimensions, 13 digits": (5, lambda d: students(d).error_value(13)),
    "d gamma coordinates, 10 digits": (
        10,
        lambda d: product(d, lambda: sb.Gamma(number(2, 4), 1)).error_value(10),
    ),
    "d binary features": (
        4,
        lambda d: product(d, lambda: sb.Bernoulli(number(0.2, 0.8))).error_value(),
    ),
    "n logistic observations, 10 digits": (100, lambda count: logistics(count).error_value(10)),
    "Neyman-Pearson test on them": (100, lambda k: detection.neyman_pearson(logistics(k), 0.01)),
    "k orthogonal signals": (25, lambda count: signals(count).error_value()),
    "`evaluate` of k intervals": (3, cut_offs),
    "`evaluate` of a hyperplane in d dimensions": (5, hyperplane),
    "`best_linear` in d dimensions": (5, lambda d: normals(2, d).best_linear().error.n()),
    "`error_bounds` of k normals": (3, lambda k: [b.n() for b in on_the_line(k).error_bounds()]),
    "`average` over k fading branches": (2, fading),
    "`solve_for` n, at an error of 10^-k": (3, observations_needed),
    "`lambdify` of an error, at n points": (100_000, on_arrays),
    "Maple export of k normals": (70, lambda count: sb.export(on_the_line(count), "maple")),
}


def seconds(job, size):
    start = time.process_time()
    try:
        job(size)
    except sb.Undecided:
        return f"refused in {time.process_time() - start:.2g}"
    return f"{time.process_time() - start:.2g}"


if __name__ == "__main__":
    print("| Job | Usual size | Seconds | At ten times the size |\n|---|---:|---:|---:|")
    for name, (size, job) in FEATURES.items():
        if "".join(sys.argv[1:]) in name:
            seconds(job, size)  # loads what the job needs
            print(
                f"| {name} | {size} | {seconds(job, size)} | {seconds(job, 10 * size)} |",
                flush=True,
            )
