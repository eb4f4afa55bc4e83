"""Check formulas in symbols against numbers, on random problems."""

import contextlib
import itertools

import numpy as np
import sympy
from sympy import Rational

import symbolic_bayes as sb
from symbolic_bayes import detection
from symbolic_bayes._exact.prints_as import unguarded
from tests.oracles.digits import assert_all_digits

# The first few values of each kind are drawn most often, so that parameters coincide.
VALUES = {
    "place": ["0", "1", "-1", "1/2", "107", "-107", *(f"{k}/10" for k in range(-29, 30, 4))],
    "size": ["1", "2", "1/2", "3", *(f"{k}/10" for k in range(1, 50, 3))],
    "probability": ["1/2", "1", "0", "1/4", "3/4", *(f"{k}/20" for k in range(1, 20, 2))],
    "count": ["1", "2", "3", "7"],
}
# Families whose members cross in closed form; a capital marks a parameter that the classes share.
KIN = [
    ["Normal(place, size)"],
    ["Normal(place, SIZE)", "Laplace(place, size)", "Exponential(size)"],
    ["LogNormal(place, size)", "Pareto(size, size)"],
    ["Gamma(size, size)", "Exponential(size)", "ChiSquared(size)"],
    ["Rayleigh(size)", "Maxwell(size)", "Nakagami(size, size)"],
    ["Uniform(0, size)", "Exponential(size)", "Normal(place, size)"],
    ["Weibull(size, SIZE)"],
    ["GammaInverse(size, size)"],
    ["Cauchy(place, size)"],
    ["Logistic(place, SIZE)"],
    ["Gumbel(SIZE, place)"],
    ["Pareto(size, size)"],
    ["Beta(size, SIZE)"],
    ["Poisson(size)"],
    ["Binomial(COUNT, probability)"],
    ["Geometric(probability)"],
    ["NegativeBinomial(SIZE, probability)"],
    ["Bernoulli(probability)"],
]


def value_of(rng, kind, ends=True):
    values = [value for value in VALUES[kind] if ends or kind != "probability" or value not in "01"]
    return Rational(rng.choice(rng.choice([values[:4], values])))


def random_problem(rng):
    """Return a problem, and the kind of each of its symbols."""
    kinds, shared, share = {}, {}, rng.choice([0.2, 0.5, 0.8])

    def parameter(kind, symbolic=False):
        if kind not in VALUES:
            return (
                Rational(kind)
                if kind.isdigit()
                else shared.setdefault(kind, parameter(kind.lower()))
            )
        if not symbolic and (rng.random() > share or len(kinds) > 2):
            return value_of(rng, kind, ends=False)
        kinds[symbol := sympy.Symbol(f"p{len(kinds)}")] = kind
        return symbol

    def member(family):
        name, arguments = family.rstrip(")").split("(")
        return getattr(sb, name)(*map(parameter, arguments.split(", ")))

    classes = list(map(member, rng.choices(rng.choice(KIN), k=rng.choice([2] * 7 + [3]))))
    prior = parameter("probability", symbolic=not any(part.free_symbols for part in classes))
    priors = [prior, *[(1 - prior) / (len(classes) - 1)] * (len(classes) - 1)]
    costs = rng.choice(
        [{}] * 6
        + [{"reject": 0.25}, {"loss": np.triu([2] * len(classes), 1) + np.tri(len(classes), k=-1)}]
    )
    problem = sb.Problem(classes, priors, **costs)
    return problem, {symbol: kinds[symbol] for symbol in problem.parameters}


def check_formulas(problem, kinds, rng, points=4):
    """Plain ``subs`` gives what the problem with those values gives."""
    for _ in range(points):
        point = {symbol: value_of(rng, kind) for symbol, kind in kinds.items()}
        try:
            special = problem.subs(point)
        except sb.InvalidInput:
            continue
        try:
            assert_all_digits([problem.error.subs(point)], [special.error_value(25)], 18)
            assert_all_digits(problem.boundaries.subs(point), special.boundaries, 18)
            if all(
                0 < point[symbol] < 1 for symbol, kind in kinds.items() if kind == "probability"
            ):
                (case,) = [
                    case for case in problem.cases if case.condition.subs(point) == sympy.true
                ]
                assert case.winners == special.winners, (
                    f"winners {case.winners}, not {special.winners}"
                )
        except Exception as error:
            error.add_note(f"at {point}")
            raise


def check_detection(problem, kinds, rng):
    """The same for the formulas of detection. Return how many there are."""
    calls = [
        *(
            detection.auc,
            detection.d_prime,
            detection.chernoff_bound,
            detection.bhattacharyya_bound,
        ),
        lambda problem: detection.neyman_pearson(problem, 0.05).detection,
        lambda problem: detection.neyman_pearson(problem, 0.7).threshold,
        lambda problem: detection.minimax(problem).risk,
    ]
    formulas = {}
    for call in calls:
        with contextlib.suppress(sb.NoClosedForm, sb.InvalidInput):
            formulas[call] = call(problem)
    for call in [*formulas] * 3:
        point = {symbol: value_of(rng, kind) for symbol, kind in kinds.items()}
        try:
            expected = float(call(problem.subs(point)))
        except sb.InvalidInput:
            continue
        found = float(formulas[call].subs(point))
        assert np.isclose(found, expected, 1e-12, 0), (
            f"call {calls.index(call)} at {point}: {found}, not {expected}"
        )
    return len(formulas)


def unreached(problem, kinds):
    """Return the cases without an equality that no point of a wide grid satisfies."""
    half = np.geomspace(1e-9, 1e9, {1: 20001, 2: 401}.get(len(kinds), 61))
    axes = {
        "place": np.r_[-half, half],
        "size": half,
        "probability": half / (1 + half),
        "count": np.arange(1.0, 60),
    }
    grid = np.array(list(itertools.product(*(axes[kind] for kind in kinds.values())))).T
    conditions = (
        unguarded(case.condition) for case in problem.cases if not case.condition.has(sympy.Eq)
    )
    with np.errstate(all="ignore"):
        return [
            condition
            for condition in conditions
            if not np.any(
                np.all(
                    np.broadcast_arrays(
                        *sympy.lambdify(list(kinds), list(sympy.And.make_args(condition)))(*grid)
                    ),
                    axis=0,
                )
            )
        ]
