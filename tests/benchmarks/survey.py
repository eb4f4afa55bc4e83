"""Check random problems on the line against a dense scan.

Usage: survey.py FIRST_SEED COUNT [derived | formulas | extremes].

Problems of families are also checked at 25 digits: the formula against the number, and one in four
by mpmath's quadrature. "derived" draws moved, truncated and noncentral laws, and histograms.
"formulas" draws pairs of typed formulas, most of them with no distribution function.
"extremes" draws parameters and priors of any size, where SciPy can check only the winners.
"""

import collections
import os
import random
import signal
import sys
import time
import traceback
import warnings
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))
import symbolic_bayes as sb
from tests.oracles.dense_scan import check_against_scan, random_problem
from tests.oracles.derived_laws import derived_problem
from tests.oracles.digits import assert_digits
from tests.oracles.extremes import check_extreme, extreme_problem
from tests.oracles.mpmath_error import error_by_mpmath
from tests.oracles.random_formulas import check_against_sums, random_formulas

SECONDS = int(os.environ.get("SECONDS_EACH", 60))
TIMES, CHECKED = [], []


def time_out(*_):
    raise TimeoutError


def families(seed):
    rng = random.Random(seed)
    arguments, truth = random_problem(
        rng,
        count=rng.choice([2] * 14 + [3, 3, 3, 4, 7, 20]),
        scale=rng.choice([1, 1, 1, 1e-9, 1e-3, 1e3, 1e9]),
        discrete=rng.random() < 0.12,
        mixtures=rng.choice([0, 0, 0, 0.5]),
        typed=rng.choice([0, 0, 0, 0.7]),
    )

    def check(problem):
        value = problem.error_value(28)
        check_against_scan(problem, truth)
        assert_digits(problem.error, value, 25)
        if seed % 4 == 0:
            check_by_mpmath(problem)

    return dict(zip(["classes", "priors"], arguments)), check


def derived(seed):
    arguments, truth = derived_problem(random.Random(seed))

    def check(problem):
        check_against_scan(problem, truth)
        if seed % 4 == 0 and problem.proved:
            check_by_mpmath(problem)

    return dict(zip(["classes", "priors"], arguments)), check


def check_by_mpmath(problem):
    """Check the 25th digit, unless mpmath doubts its own."""
    wanted = error_by_mpmath(problem)
    if wanted is not None:
        assert_digits(problem.error_value(28), wanted, 25)
        CHECKED.append(problem)


def formulas(seed):
    rng = random.Random(seed)
    scale = rng.choice([1, 1, 1, 1e-6, 1e6])
    arguments = {"classes": random_formulas(rng, scale), "normalize": True}
    return arguments, lambda problem: check_against_sums(problem, scale)


def extremes(seed):
    arguments, truth = extreme_problem(random.Random(seed))
    return dict(zip(["classes", "priors"], arguments)), partial(check_extreme, truth=truth)


def outcome(draw, seed):
    arguments, check = draw(seed)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
    try:
        start = time.process_time()
        try:
            problem = sb.Problem(**arguments)
            problem.error_value()
        finally:
            TIMES.append(time.process_time() - start)
        if TIMES[-1] > 0.5:
            print(seed, f"took {TIMES[-1]:.1f} s", str(problem.classes)[:300], flush=True)
        check(problem)
        repr(problem)
        return "right" if problem.proved else "right, not proved complete"
    except Exception as error:
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if "symbolic_bayes" in frame.filename
        ]
        places = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames[-4:]]
        print(seed, repr(error)[:200], *places, "\n   ", str(arguments)[:300], flush=True)
        return type(error).__name__
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGVTALRM, time_out)
    first, count = map(int, sys.argv[1:3])
    draw = {kind.__name__: kind for kind in (derived, formulas, extremes)}.get(
        sys.argv[-1], families
    )
    print(dict(collections.Counter(outcome(draw, seed) for seed in range(first, first + count))))
    TIMES.sort()
    print(
        f"median {TIMES[count // 2]:.3f} s, slowest percent from {TIMES[count * 99 // 100]:.2f} s"
    )
    print(f"{sum(spent > 1 for spent in TIMES)} over a second; {len(CHECKED)} checked by mpmath")
