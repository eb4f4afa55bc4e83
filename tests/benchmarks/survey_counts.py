"""Two random products of counts: python -m tests.benchmarks.survey_counts FIRST_SEED COUNT.

Each is checked against a sum over its outcomes. So that the truth can be had, the products are no
larger than two lists can hold, and the inversion is forbidden to list them. An answer is wrong if
the truth lies outside its own ball.
"""

import collections
import math
import sys
import time
from unittest import mock

import numpy as np
import sympy

import symbolic_bayes as sb
from symbolic_bayes._numerics import arb, bits_for, precision
from symbolic_bayes._solvers.space.hellinger.atoms import Atoms
from symbolic_bayes._solvers.space.methods.independent_coordinates import IndependentCoordinates
from symbolic_bayes._solvers.space.rule import rule_of
from tests.oracles.counts import mistakes, table

BITS = bits_for(10)
ORACLE_ROUNDING = 1e-14


def feature(rng, family, decimals):
    """Return a family and its parameters under each class. Few decimals make ratios coincide."""

    def chance(low=0.1, high=0.9):
        return round(rng.uniform(low, high), decimals)

    def categories():
        first = chance(0.1, 0.4), chance(0.1, 0.4)
        return [*first, round(1 - sum(first), decimals)]

    size = int(rng.integers(2, 9))
    parameters = {
        "Bernoulli": lambda: [chance()],
        "Categorical": categories,
        "Poisson": lambda: [round(rng.uniform(1, 7), decimals - 1)],
        "Binomial": lambda: [size, chance()],
        "Geometric": lambda: [chance(0.45)],
        "NegativeBinomial": lambda: [2, chance(0.55)],
    }[family]
    return family, parameters(), parameters()


def distinct(rng, scale):
    sizes = {"Bernoulli": 34, "Categorical": 22, "Binomial": 12, "Poisson": 7, "Geometric": 7}
    family, decimals = rng.choice([*sizes, "NegativeBinomial"]), int(rng.choice([1, 2, 3]))
    return [feature(rng, family, decimals) for _ in range(int(scale * sizes.get(family, 6)))]


def mixed(rng, scale):
    families = ["Bernoulli"] * 5 + ["Categorical", "Poisson", "Binomial", "Geometric"] * 2
    return [feature(rng, family, 2) for family in families[: int(scale * len(families))]]


def repeated(rng, scale):
    family = rng.choice(["Bernoulli", "Categorical", "Poisson"])
    first = feature(rng, "Categorical", 2)
    return [first] * 2 * int(scale * rng.integers(15, 60)) + [feature(rng, family, 2)] * 3


def whole_rates(rng, scale):
    """Their logs are sums of those of 2, 3 and 5, so that very many outcomes share a ratio."""
    rates = rng.integers(1, 7, (int(scale * 20), 2)).tolist()
    return [("Poisson", [first], [second]) for first, second in rates]


def near_lattice(rng, scale):
    """The log ratios are multiples of one step, to within a disturbance of any size."""
    step, noise = 10.0 ** -rng.integers(1, 7), 10.0 ** -rng.integers(4, 12)
    count = int(scale * 32)
    weights = step * np.round(rng.uniform(0.1, 1.5, count) / step) + noise * rng.normal(size=count)
    chances = (1 / (1 + np.exp(weights / 2))).round(14).tolist()
    return [("Bernoulli", [p], [round(1 - p, 14)]) for p in chances]


def evenly_spaced(rng, scale):
    gap = 10.0 ** -rng.integers(3, 9)
    return [("Bernoulli", [round(0.3 + k * gap, 9)], [0.6]) for k in range(int(scale * 34))]


KINDS = distinct, mixed, repeated, whole_rates, distinct, near_lattice, evenly_spaced


def drawn(seed):
    """Return a problem, and its two mistakes. Two in three have a continuous feature too."""
    rng = np.random.default_rng(seed)
    extra, laws = {}, []
    if seed % 3 == 1:
        extra = {"rate": float(rng.choice([1.02, 1.1, 1.5, 3]))}
        laws = [[sb.Exponential(1), sb.Exponential(extra["rate"])]]
    if seed % 3 == 2:
        extra = {"shift": 10.0 ** -int(rng.integers(2, 9))}
        laws = [[sb.Normal(0, 1), sb.Normal(extra["shift"], 1)]]
    features = KINDS[seed % len(KINDS)](rng, 0.65 if "shift" in extra else 1)
    for family, *sides in features:
        make = getattr(sb, family)
        laws.append([make(own) if family == "Categorical" else make(*own) for own in sides])
    prior = sympy.Rational(int(rng.choice([50, 50, 2, rng.integers(5, 96)])), 100)
    problem = sb.Problem(list(map(sb.Independent, zip(*laws))), [prior, 1 - prior])
    odds = np.longdouble(prior.p) / (prior.q - prior.p)
    return problem, mistakes([table(*own) for own in features], odds, **extra)


def verdicts(problem, truth):
    """Yield what was asked, whether its ball holds the truth, its digits, and the time taken."""
    rule, error = rule_of(problem.spec), np.array(problem.priors, float) @ truth
    asked = ("error", rule.risks, error), ("miss", rule.single(1, 0), truth.miss)
    for name, weights, true in asked:
        start = time.process_time()
        found = IndependentCoordinates(problem.spec.classes, rule).enclose_quickly(weights, BITS)
        seconds = time.process_time() - start
        digits = -math.log10(float(found.rad()) / true)
        yield name, found.overlaps(true * arb(1, ORACLE_ROUNDING)), digits, seconds


def main(first, count):
    rows = collections.defaultdict(list)
    for seed in range(first, first + count):
        problem, truth = drawn(seed)
        with precision(100), mock.patch.object(Atoms, "halves", return_value=None):
            for name, is_right, digits, seconds in verdicts(problem, truth):
                rows[name].append((is_right, digits, seconds))
                if not is_right or seconds > 1 or digits < (10 if name == "error" else 4):
                    verdict = "right" if is_right else "WRONG"
                    print(seed, name, verdict, f"{digits:.1f} digits, {seconds:.1f} s", flush=True)
    for name, own in rows.items():
        right, digits, seconds = np.transpose(own)
        print(f"{name}: {right.sum():.0f} of {len(own)} right; at 0%, 10%, 50%, 90% and 100%:")
        for label, values in (("digits", digits), ("seconds", seconds)):
            print(f"  {label}", np.percentile(values, [0, 10, 50, 90, 100]).round(2))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
