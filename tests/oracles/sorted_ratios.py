"""An oracle for detection from SciPy's distribution functions: thin cells, sorted by ratio."""

import numpy as np
import pytest
import sympy

import symbolic_bayes as sb
from symbolic_bayes import detection
from tests.oracles.dense_scan import random_problem


def random_pair(rng):
    """Return two classes, often with a loss, and the weighted components of each in SciPy."""
    scale, discrete = rng.choice([1, 1, 1, 1e-6, 1e6]), rng.random() < 0.2
    arguments, truth = random_problem(rng, 2, scale, discrete, mixtures=rng.choice([0, 0.5]))
    loss = [[rng.choice([0, 0, -3, 1]), rng.choice([2, 5])], [rng.choice([1, 4, 30]), 0]]
    return sb.Problem(*arguments, loss=rng.choice([None, loss])), truth


def masses(truth):
    """Return the mass of each class in each cell, the highest ratio first."""
    laws = [law for parts in truth for _, law in parts]
    if hasattr(laws[0], "pmf"):
        rows = [sum(w * law.pmf(np.arange(3000)) for w, law in parts) for parts in truth]
    else:
        tails = np.r_[np.geomspace(1e-12, 0.01, 60), np.linspace(0.01, 0.5, 100)]
        x = np.unique(
            np.concatenate([np.r_[law.ppf(tails), law.isf(tails), law.support()] for law in laws])
        )
        x = x[np.isfinite(x)]
        x = np.unique(np.linspace(x[:-1], x[1:], 30))
        rows = [sum(w * np.diff(law.cdf(x)) for w, law in parts).clip(0) for parts in truth]
    null, other = (row / row.sum() for row in rows)
    order = np.argsort(np.arctan2(null, other))
    return null[order], other[order]


def check_detection(problem, truth, rng):
    with np.errstate(all="ignore"):
        null, other = masses(truth)
    alarms, hits = np.r_[0, null.cumsum()], np.r_[0, other.cumsum()]

    def near(value):
        return pytest.approx(value, abs=3e-5)

    assert float(detection.auc(problem)) == near(np.trapezoid(hits, alarms)), "auc"
    curve = detection.roc(problem)
    assert np.trapezoid(curve.detection, curve.false_alarm) == pytest.approx(
        np.trapezoid(hits, alarms), abs=1e-3
    )
    inner = curve.false_alarm > 1e-4
    assert curve.detection[inner] == near(np.interp(curve.false_alarm[inner], alarms, hits)), "roc"

    size = rng.choice([0.001, 0.05, 0.5, 0.9])
    test = detection.neyman_pearson(problem, size)
    assert float(test.detection) == near(np.interp(size, alarms, hits)), f"detection at {size}"
    weight = float(1 / (1 + test.threshold))
    best = np.max(weight * hits - (1 - weight) * alarms)
    assert weight * float(test.detection) - (1 - weight) * size == near(best), (
        f"threshold at {size}"
    )
    repr(test)

    (right, alarm), (missed, found) = np.array(problem.spec.costs.loss or [[0, 1], [1, 0]], float)
    risks = right + (alarm - right) * alarms, missed + (found - missed) * hits
    least = max(np.interp(0, risks[0] - risks[1], risks[0]), found)
    test = detection.minimax(problem)
    assert float(test.risk) / 10 == near(least / 10), "minimax"
    assert float(test.risk) == near(max(map(float, test.risks))), "the greater risk"
    q = float(sympy.N(test.priors[0]))
    assert np.min(q * risks[0] + (1 - q) * risks[1]) / 10 == near(least / 10), (
        "least favourable priors"
    )

    q, r = map(float, problem.priors)
    both = (null > 0) & (other > 0)
    first, second = q * (alarm - right) * null[both], r * (missed - found) * other[both]
    bounds = [
        q * right + r * found + np.sum(first**s * second ** (1 - s)) for s in np.linspace(0, 1, 401)
    ]
    assert float(detection.bhattacharyya_bound(problem)) == pytest.approx(bounds[200], abs=1e-3), (
        "Bhattacharyya"
    )
    chernoff = float(
        detection.chernoff_bound(problem)
    )  # SciPy's far tails are 0, which counts near s = 0 or 1
    assert chernoff > min(bounds) - 1e-3 and chernoff < min(bounds[80:-80]) + 3e-3, "Chernoff"
