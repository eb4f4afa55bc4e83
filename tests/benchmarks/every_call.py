"""CPU seconds and peak memory of each call.

python tests/benchmarks/every_call.py [part of a row's name]

Each call gets a fresh result, and each row a process of its own. A dash is a call that is refused.
"""

import io
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time

import matplotlib
import numpy as np
import sympy

import symbolic_bayes as sb
from symbolic_bayes import detection, learning, regression

matplotlib.use("Agg")
rng = np.random.default_rng(0)


def number(low=1, high=2.5):
    return round(rng.uniform(low, high), 2)


def normals(count):
    return sb.Problem([sb.Normal(number(0, 1.3 * count), number()) for _ in range(count)])


def ellipses(count, size):
    spreads = (
        root @ root.T / size + np.eye(size) for root in rng.normal(size=(count, size, 2 * size))
    )
    return sb.Problem(
        [sb.MultivariateNormal(rng.normal(size=size).round(2), s.round(2)) for s in spreads]
    )


def samples(rows, columns, classes=2):
    labels = np.arange(rows) % classes
    return rng.normal(size=(rows, columns)) + labels[:, None], labels


def parabola(rows):
    t = rng.uniform(0, 9, rows).round(2)
    return regression.fit("a + b*t + c*t^2", {"t": t, "y": (t**2 + rng.normal(size=rows)).round(2)})


PROBLEMS = {
    "2 normals": lambda: normals(2),
    "7 normals": lambda: normals(7),
    "70 normals": lambda: normals(70),
    "3 families": lambda: sb.Problem(
        [sb.LogNormal(0, number() / 3), sb.Normal(2, 0.5), sb.Cauchy(4, 1)]
    ),
    "3 Poissons": lambda: sb.Problem([sb.Poisson(number(k, k + 2)) for k in (1, 4, 8)]),
    "2 in 8-D": lambda: ellipses(2, 8),
    "2 in 80-D": lambda: ellipses(2, 80),
    "3 in 2-D": lambda: ellipses(3, 2),
    "30 in 2-D": lambda: ellipses(30, 2),
    "4 in 5-D": lambda: ellipses(4, 5),
}
RESULTS = PROBLEMS | {
    "2 normals in 3 symbols": lambda: sb.Problem(
        [sb.Normal(0, number()), "Normal(mu, s)"], ["q", "1 - q"]
    ),
    "Neyman-Pearson test": lambda: detection.neyman_pearson(normals(2), 0.05),
    "ROC": lambda: detection.roc(normals(2)),
    "normal fit, 150 × 4": lambda: learning.fit(*samples(150, 4, 3)),
    "shared fit, 1,500 × 40": lambda: learning.fit(*samples(1500, 40), "shared"),
    "kernel fit, 200": lambda: learning.fit(*samples(200, 1), "kde"),
    "kernel fit, 2,000": lambda: learning.fit(*samples(2000, 1), "kde"),
    "kernel fit, 200 × 2": lambda: learning.fit(*samples(200, 2), "kde"),
    "discriminant, 1,500 × 4": lambda: learning.linear_discriminant(*samples(1500, 4, 3)),
    "regression, 1,000": lambda: parabola(1000),
}
ANSWERS = {
    "error_value": lambda p: p.error_value(),
    "g_max, regions": lambda p: (p.g_max, p.regions),
    "N(error, 30)": lambda p: sympy.N(p.error, 30),
    "N(confusion)": lambda p: sympy.N(p.confusion),
    "classify 1e5": lambda p: p.classify(rng.integers(0, 9, (10**5, len(p.variables)))),
    "posterior 1e5": lambda p: p.posterior(rng.integers(0, 9, (10**5, len(p.variables)))),
}
OUTPUTS = {
    "print": repr,
    "explain": lambda result: sb.explain(result).latex(),
    "plot": lambda result: sb.plot(result).figure.savefig(io.BytesIO()),
    **{
        language: lambda result, language=language: sb.export(result, language)
        for language in ("python", "c", "octave", "r", "maple", "mathematica", "latex")
    },
}
COMMANDS = ["", "--json", "--explain", "--export c", "--plot rule.png"]


def seconds(call, result):
    start = time.process_time()
    try:
        call(result)
    except (sb.InvalidInput, sb.NoClosedForm, sb.Undecided):
        return f"– {spent:.1f}" if (spent := time.process_time() - start) > 0.1 else "–"
    return f"{time.process_time() - start:.3f}"


def row(name, calls):
    for call in calls.values():  # load what the call needs
        seconds(call, normals(2)), seconds(call, ellipses(2, 2))
    times = [seconds(call, RESULTS[name]()) for call in calls.values()]
    show(name, *times, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)


def command(options):
    """A small process starts it, as a child's peak memory counts that of its parent."""
    start = (
        "import os, subprocess, sys; print(*os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)[2][:3])"
    )
    words = [
        sys.executable,
        "-c",
        start,
        sys.executable,
        "-c",
        "from symbolic_bayes.cli import main; main()",
    ]
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.check_output(
            [*words, "Normal(0,1)", "Gamma(2,1)", *options.split()], cwd=folder
        )
    user, system, memory = map(float, output.splitlines()[-1].split())
    show(f"symbolic-bayes {options}", f"{user + system:.2f}", round(memory / 1024))


def show(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*titles):
    print()
    show(*titles, "MB")
    show("---", *["---:"] * len(titles))


if __name__ == "__main__":
    wanted = "".join(sys.argv[1:])
    if wanted in "command":
        header("Command, from its start", "Seconds")
        for options in COMMANDS:
            command(options)
    for names, calls in ((PROBLEMS, ANSWERS), (RESULTS, OUTPUTS)):
        header("Result", *calls)
        for name in (name for name in names if wanted in name):
            process = multiprocessing.get_context("fork").Process(target=row, args=(name, calls))
            process.start()
            process.join()
