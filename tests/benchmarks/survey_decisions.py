"""Check random problems: survey_decisions.py KIND FIRST_SEED COUNT.

KIND is ``symbols``, ``detection`` or ``both``. A problem's time is that of its slowest question,
with the digits of the answer and without the checks.
"""

import collections
import random
import signal
import sys
import time
import traceback
import warnings
from pathlib import Path

import numpy as np
import sympy

sys.path.insert(0, str(Path(__file__).parents[2]))
import symbolic_bayes as sb
from tests.oracles import sorted_ratios, symbolic_survey

SECONDS = 20  # for one problem with its checks
QUESTIONS = "auc roc neyman_pearson minimax d_prime chernoff_bound bhattacharyya_bound"
timings = []  # of the present problem, as (seconds, question)


def time_out(*_):
    raise TimeoutError


def timed(question):
    def ask(*arguments):
        start = time.process_time()
        try:
            answer = question(*arguments)
            number = answer.detection if isinstance(answer, sb.detection.Test) else answer
            if isinstance(number, sympy.Expr) and number.is_number:
                float(number)
            return answer
        finally:
            timings.append((time.process_time() - start, question.__name__))

    return ask


@timed
def error(problem):
    return problem.error


def symbols(rng):
    problem, kinds = symbolic_survey.random_problem(rng)
    yield problem
    error(problem)
    symbolic_survey.check_formulas(problem, kinds, rng)
    lost = symbolic_survey.unreached(problem, kinds) if len(kinds) == 1 else []
    yield f"right, but lists an unreached case: {lost}" if lost else "right"


def detection(rng):
    problem, truth = sorted_ratios.random_pair(rng)
    yield problem
    sorted_ratios.check_detection(problem, truth, rng)
    yield "right"


def both(rng):
    problem, kinds = symbolic_survey.random_problem(rng)
    yield problem
    yield "right" if symbolic_survey.check_detection(problem, kinds, rng) else "no closed form"


def outcome(survey, seed):
    """Return the verdict on one problem, and its time. Print it if it is slow or not right."""
    steps = survey(random.Random(seed))
    spec = next(steps).spec
    timings.clear()
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
    try:
        verdict = next(steps)
    except sb.NoClosedForm:
        verdict = "no closed form"
    except Exception as failure:
        frames = traceback.extract_tb(failure.__traceback__)
        places = [
            f"{Path(f.filename).name}:{f.lineno}"
            for f in frames
            if "site-packages" not in f.filename
        ]
        notes = getattr(failure, "__notes__", "")
        verdict = f"{type(failure).__name__}: {failure!s:.200} {notes} {places[1:][-7:]}"
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    slow = [f"{name} {seconds:.1f} s" for seconds, name in timings if seconds > 1]
    if slow or ":" in verdict:
        print(seed, slow, spec.classes, spec.priors, spec.costs, verdict, flush=True)
    return verdict.split(":")[0], max(timings)[0]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGVTALRM, time_out)
    for name in QUESTIONS.split():
        setattr(sb.detection, name, timed(getattr(sb.detection, name)))
    first, count = map(int, sys.argv[2:])
    survey = globals()[sys.argv[1]]
    verdicts, seconds = zip(*(outcome(survey, seed) for seed in range(first, first + count)))
    print(dict(collections.Counter(verdicts)))
    print(
        f"median {np.median(seconds):.2f} s, slowest 1% from {np.quantile(seconds, 0.99):.2f} s, "
        f"{sum(spent > 1 for spent in seconds)} over a second"
    )
