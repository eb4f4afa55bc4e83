"""Time 3 to 8 normal classes: python -m tests.benchmarks.survey_several_normals FIRST_SEED COUNT.

They have 4 to 30 dimensions. Each answer is checked against a simulation, which shows gross faults;
``survey_inversion`` checks the last digits.
"""

import collections
import sys
import time

import numpy as np
import sympy

import symbolic_bayes as sb

COUNTS = 3, 4, 3, 5, 4, 3, 6, 4, 3, 8
SAMPLING_ERROR = 0.01  # five standard errors of a simulated entry


def drawn(seed):
    """Return the classes, which overlap much or little."""
    rng = np.random.default_rng(seed)
    count, size = COUNTS[seed % len(COUNTS)], int(rng.integers(4, 31))
    roots = rng.normal(size=(count, size, 2 * size + 2)) / (4 * size + 4) ** 0.5
    means = rng.choice([0.5, 2, 2, 4]) * rng.normal(size=(count, size)) / size**0.5
    return list(map(sb.MultivariateNormal, means, np.eye(size) / 2 + roots @ roots.mT))


def timed(question, classes):
    """Return the answer for a new problem, or None if it is refused, and the time taken."""
    start = time.process_time()
    try:
        answer = question(sb.Problem(classes))
    except sb.Undecided:
        answer = None
    return answer, time.process_time() - start


def verdicts(classes):
    """Yield each question, its verdict and its time."""
    estimate, seconds = timed(sb.Problem.error_estimate, classes)
    yield "error_estimate", "answered", seconds
    yield "repr", "answered", timed(repr, classes)[1]
    digits, margin = 10 if len(classes) == 3 else 6, 5 * estimate.standard_error + 1e-6
    checks = [
        ("error_value", lambda problem: problem.error_value(digits), estimate.value, margin),
        (
            "confusion",
            lambda problem: sympy.N(problem.confusion),
            estimate.confusion,
            SAMPLING_ERROR,
        ),
    ]
    for name, question, simulated, tolerance in checks:
        answer, seconds = timed(question, classes)
        if answer is None:
            yield name, "refused", seconds
        else:
            is_right = np.abs(np.array(answer, float) - simulated).max() <= tolerance
            yield name, "right" if is_right else "WRONG", seconds


def main(first, count):
    rows = collections.defaultdict(list)
    sb.Problem(drawn(0)).error_estimate()  # which loads SciPy
    for seed in range(first, first + count):
        classes = drawn(seed)
        for name, verdict, seconds in verdicts(classes):
            rows[min(len(classes), 5), name].append((verdict, seconds))
            if verdict == "WRONG" or seconds > 1:
                shape = f"{len(classes)} in {classes[0].dimension}-D"
                print(seed, shape, name, verdict, f"{seconds:.1f} s", flush=True)
    for (size, name), own in sorted(rows.items()):
        tally, seconds = zip(*own)
        times = np.percentile(seconds, [50, 99]).round(2)
        label = size if size < 5 else "5 to 8"
        print(label, name, dict(collections.Counter(tally)), "seconds at 50% and 99%:", times)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
