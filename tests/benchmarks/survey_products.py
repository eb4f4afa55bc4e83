"""Two random products: python tests/benchmarks/survey_products.py FIRST_SEED COUNT.

The inverted transform is checked against the integral over the plane, a sufficient statistic or a
simulation. An answer is wrong if the truth lies outside its own ball.
"""

import collections
import sys
import time

import numpy as np
import sympy
from survey_plane import family

import symbolic_bayes as sb
from symbolic_bayes._numerics import arb, precision
from symbolic_bayes._solvers.space.methods.independent_coordinates import IndependentCoordinates
from symbolic_bayes._solvers.space.methods.iterated.integral import integrate
from symbolic_bayes._solvers.space.rule import rule_of

BITS = 38  # more than ten digits


def problem_of(rng, classes):
    prior = sympy.Rational(int(rng.choice([50, 50, 1, rng.integers(5, 96)])), 100)
    return sb.Problem(classes, [prior, 1 - prior])


def plane(rng):
    """Any two families on each axis, so that supports are often nested or overlap."""
    problem = problem_of(rng, [sb.Independent([family(rng, 1) for _ in "xy"]) for _ in "01"])
    rule = rule_of(problem.spec)
    return problem, lambda weights: integrate(problem.classes, rule, weights, 42)[0]


def sufficient(rng):
    """From nearly equal to far apart, and from two observations to a million."""
    gap = sympy.Rational(int(rng.integers(10, 100)), 10 ** int(rng.integers(1, 7)))
    laws = [
        [sb.Normal(5, 2), sb.Normal(5 + gap, 2)],
        [sb.Normal(0, 1), sb.Normal(0, 1 + gap)],
        [sb.Exponential(1), sb.Exponential(1 + gap)],
        [sb.Gamma(0.4, 1), sb.Gamma(0.4, 1 + gap)],
        [sb.Poisson(3), sb.Poisson(3 + gap)],
        [sb.Bernoulli(0.3), sb.Bernoulli(sympy.Rational(3, 10) / (1 + gap))],
        [sb.Uniform(0, 1), sb.Uniform(0, 1 + gap)],
    ][rng.integers(7)]
    count = int(rng.choice([2, 3, 10, 200, 20_000, 10**6]))
    problem = problem_of(rng, laws).repeated(count)

    def truth(weights):
        entries = zip(problem.confusion, weights.flat)
        exact = sum(entry * sympy.Rational(str(weight)) for entry, weight in entries)
        return arb(str(sympy.N(exact, 25))) * arb(1, 1e-22)

    return problem, truth


def simulated(rng):
    """Several coordinates, of which some are counts."""
    pairs = [[family(rng, 1), family(rng, 1)] for _ in range(rng.integers(1, 4))]
    pairs += [[sb.Poisson(round(rng.uniform(1, 6), 2)) for _ in "01"]] * int(rng.integers(3))
    problem = problem_of(rng, list(map(sb.Independent, zip(*pairs, pairs[0], pairs[0]))))

    def truth(weights):
        if (weights == rule_of(problem.spec).risks).all():
            value, error = problem.error_estimate(2e-4)
            return arb(value, 5 * error + 1e-6)
        return arb(0, 1)

    return problem, truth


def verdicts(problem, truth):
    """Yield the verdict and the time for the error, and for an entry of the confusion matrix."""
    rule = rule_of(problem.spec)
    method = IndependentCoordinates(problem.spec.classes, rule)
    for name, weights in (("error", rule.risks), ("confusion", rule.single(0, 1))):
        start = time.process_time()
        try:
            found = method.enclose(weights, BITS - 4)
        except sb.Undecided as refusal:
            yield f"{name} refused", time.process_time() - start, refusal
            continue
        seconds = time.process_time() - start
        try:
            true = truth(weights)
        except sb.Undecided:
            yield f"{name} unchecked", seconds, ""
        else:
            is_right = found.overlaps(true)
            yield f"{name} {'right' if is_right else 'WRONG'}", seconds, (found, true)


def main(first, count):
    tally, times = collections.Counter(), []
    for seed in range(first, first + count):
        kind = (plane, sufficient, sufficient, simulated)[seed % 4]
        problem, truth = kind(np.random.default_rng(seed))
        with precision(100):
            for verdict, seconds, details in verdicts(problem, truth):
                tally[verdict] += 1
                times.append(seconds)
                if not verdict.endswith("right") or seconds > 1:
                    print(seed, verdict, f"{seconds:.1f} s", details, problem.classes, flush=True)
    print(dict(tally), "seconds at 50%, 99% and 100%:", np.percentile(times, [50, 99, 100]))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
