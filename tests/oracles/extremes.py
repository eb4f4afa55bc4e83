"""Random problems with shapes from 0.02 to 2,000, priors to 1e-12, and nearly equal classes."""

import numpy as np
import sympy

from tests.oracles.dense_scan import CONTINUOUS, DISCRETE, log_heights
from tests.oracles.digits import assert_digits


def extreme_problem(rng):
    """Return the arguments of a Problem, and for each class its weighted law in SciPy."""
    discrete = rng.random() < 0.15

    def size(low, high):
        return float(f"{10 ** rng.uniform(low, high):.{rng.choice([1, 2, 3, 15])}g}")

    def parameters():
        if discrete:
            return [
                int(size(0, 5)),
                rng.choice([size(-6, -0.1), round(1 - size(-6, -0.1), 7)]),
                size(-3, 5),
            ]
        return [rng.choice([-1, 1]) * size(-3, 3), size(-3, 3), size(-1.7, 3.3), size(-1.7, 3.3)]

    table = DISCRETE if discrete else CONTINUOUS
    families = [
        family for name, family in table.items() if name not in ("Triangular", "Categorical")
    ]
    family, first = rng.choice(families), parameters()
    pairs = [family(*first)]
    for _ in range(rng.choice([1, 1, 1, 2])):
        near, k = list(first), rng.randrange(discrete, len(first))
        near[k] = float(f"{near[k] * (1 - 10.0 ** -rng.randint(1, 11)):.15g}")
        other, values = rng.choice(families), parameters()
        other, values = rng.choice(
            [(family, near), (family, values), (other, first), (other, values)]
        )
        pairs.append(other(*values))
    weights = [rng.choice([1, 1, 1, 2, 10 ** rng.randint(1, 12)]) for _ in pairs]
    priors = [sympy.Rational(weight, sum(weights)) for weight in weights]
    return ([ours for ours, _ in pairs], priors), [
        [(float(q), law)] for q, (_, law) in zip(priors, pairs)
    ]


def check_extreme(problem, truth):
    """The winners at SciPy's quantiles, and the formula of the error against its number."""
    assert_digits(problem.error, problem.error_value(22), 20)
    tails = np.array([1e-9, 1e-6, 1e-3, 0.03, 0.2, 0.41])
    with np.errstate(all="ignore"):
        x = np.concatenate(
            [quantile(tails) for ((_, law),) in truth for quantile in (law.ppf, law.isf)]
        )
        x = (
            x[abs(x) < 1e15]
            if problem.classes[0].discrete
            else x[abs(np.log10(abs(x))) < 150] * (1 + 1e-7)
        )
        logs = log_heights(truth, x)
        best, second = np.sort(logs, axis=0)[:-3:-1]
        clear = (best - second > 1e-6 * (1 + abs(best))) & (abs(best) < 600)
    winners = logs.argmax(axis=0)[clear]
    assert (problem.classify(x[clear]) == winners).all()
    assert (problem.posterior(x[clear]).argmax(axis=1) == winners).all()
