"""Check random problems: survey_decisions.py KIND FIRST_SEED COUNT.

KIND is ``symbols``, ``detection`` or ``both``.
"""

import collections
import random
import signal
import sys
import time
import traceback
import warnings
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))
import symbolic_bayes as sb
from tests.oracles import sorted_ratios, symbolic_survey

SECONDS = 15


def time_out(*_):
    raise TimeoutError


def symbols(rng):
    problem, kinds = symbolic_survey.random_problem(rng)
    yield problem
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
    steps, start = survey(random.Random(seed)), time.process_time()
    spec = next(steps).spec
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
    try:
        verdict = next(steps)
    except sb.NoClosedForm:
        verdict = "no closed form"
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [
            f"{Path(f.filename).name}:{f.lineno}"
            for f in frames
            if "site-packages" not in f.filename
        ]
        verdict = f"{error!r:.200} {getattr(error, '__notes__', '')} {places[1:][-7:]}"
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    if (spent := time.process_time() - start) > 4 or ":" in verdict:
        print(
            seed,
            f"{spent:.1f} s",
            spec.classes,
            spec.priors,
            spec.costs.loss,
            spec.costs.reject,
            verdict,
            flush=True,
        )
    return verdict.split(":")[0]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGVTALRM, time_out)
    first, count = map(int, sys.argv[2:])
    seeds = range(first, first + count)
    print(dict(collections.Counter(outcome(globals()[sys.argv[1]], seed) for seed in seeds)))
