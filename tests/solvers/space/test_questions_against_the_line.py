"""A problem on the line, embedded in the plane, answers every question as the line does.

Each embedding keeps x, so that one rule and one score serve both. The point x lies at (x, 2*x).
"""

from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pytest
import sympy
from sympy import Matrix, Rational, diag

import symbolic_bayes as sb
from symbolic_bayes import detection
from symbolic_bayes.distributions.mixtures import map_leaves

TURN = Matrix([[1, 0], [2, 3]])
X = np.array([1.0, 2.0, 3.0, 5.0, 8.0])
m = sympy.Symbol("m", positive=True)
VALUE = {m: Rational(5, 2)}

CLASSES = {
    "shift": lambda m: [sb.Normal(0, 1), sb.Normal(m, 1)],
    "spread": lambda m: [sb.Normal(0, 1), sb.Normal(m, 2)],
    "energy": lambda m: [sb.Normal(0, 1), sb.Normal(0, 1 + m)],
    "gammas": lambda m: [sb.Gamma(2, 1), sb.Gamma(2, 1 + m)],
    "mixture": lambda m: [sb.Mixture([sb.Normal(0, 1), sb.Normal(5, 2)]), sb.Normal(m, 1)],
    "student": lambda m: [sb.StudentT(3), sb.StudentT(3, m, 1)],
    "counts": lambda m: [sb.Poisson(1), sb.Poisson(1 + m)],
    "three": lambda m: [sb.Normal(-1, 1), sb.Normal(0, 2), sb.Normal(m, 1)],
}
OPTIONS = {
    "plain": {},
    "symbol": {},
    "loss": {"priors": [0.3, 0.7], "loss": [[0, 3], [1, 0]]},
    "reject": {"reject": 0.3},
}


def with_noise(law):
    return sb.Independent([law, sb.Poisson(4) if law.discrete else sb.Logistic(0, 1)])


def slanted(law):
    return sb.MultivariateNormal(TURN * Matrix([law.mean, 0]), TURN * diag(law.sd**2, 1) * TURN.T)


def flat(law):
    """All the mass is on the line y = 2*x."""
    along = Matrix([1, 2])
    if isinstance(law, sb.Normal):
        return sb.MultivariateNormal(along * law.mean, along * along.T * law.sd**2)
    return sb.MultivariateT(along * law.location, along * along.T * law.scale**2, law.dof)


EMBEDDINGS = {
    "noise": (with_noise, list(CLASSES)),
    "inside": (lambda law: map_leaves(law, with_noise), ["mixture"]),
    "slanted": (
        lambda law: map_leaves(law, slanted),
        ["shift", "spread", "energy", "mixture", "three"],
    ),
    "flat": (flat, ["spread", "student"]),
}


def points(p):
    return X if len(p.variables) == 1 else np.c_[X, 2 * X]


def at_points(p, formula):
    rows = [dict(zip(p.variables, (int(x), 2 * int(x)))) for x in X]
    return [formula.subs(VALUE).subs(row) for row in rows]


def in_region(p, region):
    if isinstance(region.subs(VALUE), sympy.Set):
        return [int(x) in region.subs(VALUE) for x in X]
    return [bool(holds) for holds in at_points(p, region)]


def rates(found):
    return [found.error, found.risk, found.excess, *found.confusion]


def best_linear(p):
    found = p.best_linear()
    return [*rates(found), p.evaluate(found.rule).risk, *in_region(p, found.rule)]


def cuts(p):
    regions = ["x <= 1", "x > 1"] if len(p.labels) == 2 else ["x <= 1", "1 < x <= 2", "x > 2"]
    return dict(zip(p.labels, regions))


def exported(p):
    namespace = {}
    exec(sb.export(p, "python"), namespace)
    given = [2.5] * len(p.parameters)
    return [namespace["classify"](point, *given) == 0 for point in points(p).tolist()]


def is_drawn(result):
    axes = sb.plot(result)
    plt.close("all")
    return axes is not None


def sample_shares(p):
    points, labels = p.sample(4000)
    return round(float(np.mean(p.classify(points) != labels) - p.error_value(5)), 1) + 0.0


def detected(test):
    return [test.false_alarm, test.detection]


QUESTIONS = {
    "error": lambda p: [p.error, p.risk, *p.confusion],
    "named_error": lambda p: p.named_error.formula.subs(
        [line.args for line in reversed(p.named_error.definitions)]
    ),
    "error_value": lambda p: [p.error_value(20), p.error_value(), p.status == "proved", p.proved],
    "error_by_quadrature": lambda p: p.error_by_quadrature(13),
    "error_estimate": lambda p: abs(p.error_estimate(1e-3).value - float(p.error)) < 5e-3,
    "regions": lambda p: [in_region(p, region) for region in p.regions.values()],
    "boundary_equation": lambda p: list(
        map(sympy.sign, at_points(p, p.boundary_equation(0, 1).lhs))
    ),
    "discriminant": lambda p: at_points(p, p.discriminant(0) - p.discriminant(1)),
    "classify": lambda p: [p.spec.decisions.index(k) for k in p.classify(points(p))],
    "posterior": lambda p: p.posterior(points(p)).tolist(),
    "sample": sample_shares,
    "overlap": lambda p: [p.overlap, p.l1_distance],
    "affinity": lambda p: p.affinity,
    "error_bounds": lambda p: list(p.error_bounds()),
    "evaluate": lambda p: rates(p.evaluate(cuts(p))),
    "evaluate_a_symbol": lambda p: p.evaluate("x > t").error.subs("t", Rational(3, 2)),
    "evaluate_a_problem": lambda p: rates(p.evaluate(sb.Problem(p.classes, normalize=True))),
    "best_linear": best_linear,
    "reduced": lambda p: [p.reduced.risk, len(p.reduced.variables), p.statistic.has(*p.variables)],
    "marginal": lambda p: p.marginal("x").risk,
    "repeated": lambda p: p.repeated(2).error,
    "repeated_n": lambda p: p.repeated("n").error.subs("n", 3),
    "average": lambda p: p.average({m: sb.Uniform(1, 2)}),
    "sweep": lambda p: sb.sweep(p, {m: [1, 2]}).tolist(),
    "solve_for": lambda p: sb.solve_for(p, m, 0.1),
    "neyman_pearson": lambda p: detected(detection.neyman_pearson(p, 0.05)),
    "minimax": lambda p: detected(detection.minimax(p)),
    "auc": lambda p: [detection.auc(p), detection.auc(p, score="x")],
    "chernoff_bound": lambda p: [detection.chernoff_bound(p), detection.bhattacharyya_bound(p)],
    "d_prime": detection.d_prime,
    "print": lambda p: bool(repr(p) and p._repr_html_()),
    "explain": lambda p: bool(str(sb.explain(p))),
    "explain_a_rule": lambda p: bool(str(sb.explain(p.best_linear()))),
    "export": exported,
    "plot": is_drawn,
    "plot_a_rule": lambda p: is_drawn(p.best_linear()),
}
# These ignore the costs, or are slow and use them only through the other questions.
WITHOUT_COSTS = {"overlap", "affinity", "neyman_pearson", "auc", "d_prime", "plot", "plot_a_rule"}


@cache
def problem(classes, options, embedding=None):
    laws = CLASSES[classes](m if options == "symbol" else VALUE[m])
    if embedding is not None:
        laws = list(map(EMBEDDINGS[embedding][0], laws))
    return sb.Problem(laws, **OPTIONS[options])


def plain(answer):
    """Return an answer as a flat list of floats."""
    if isinstance(answer, list):
        return [value for part in answer for value in plain(part)]
    return [float(answer.subs(VALUE) if isinstance(answer, sympy.Expr) else answer)]


@cache
def on_the_line(question, classes, options):
    """Return the line's answer; None if it refuses."""
    try:
        return plain(QUESTIONS[question](problem(classes, options)))
    except (sb.InvalidInput, sb.NoClosedForm):
        return None


def assert_same_answer(question, classes, options, embedding):
    expected = on_the_line(question, classes, options)
    if expected is not None:
        found = plain(QUESTIONS[question](problem(classes, options, embedding)))
        assert found == pytest.approx(expected, rel=1e-11, abs=1e-14), question


@pytest.mark.slow
@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize(("classes", "embedding"), [("gammas", "noise"), ("energy", "slanted")])
def test_each_question(question, classes, embedding):
    options = "symbol" if question in ("average", "sweep", "solve_for") else "plain"
    assert on_the_line(question, classes, options) is not None or question == "d_prime"
    assert_same_answer(question, classes, options, embedding)


# Costs take one route for every class, and three symbolic classes are slow to explain.
ONLY_FOR = {
    "symbol": set(CLASSES) - {"three"},
    "loss": {"spread", "gammas", "counts", "student"},
    "reject": {"shift", "mixture", "three"},
}
PROBLEMS = [
    (classes, options, embedding)
    for embedding, (_, kinds) in EMBEDDINGS.items()
    for classes in kinds
    for options in OPTIONS
    if classes in ONLY_FOR.get(options, CLASSES)
]


@pytest.mark.slow
@pytest.mark.parametrize(("classes", "options", "embedding"), PROBLEMS)
def test_each_problem(classes, options, embedding):
    for question in QUESTIONS:
        if options in ("plain", "symbol") or question not in WITHOUT_COSTS:
            assert_same_answer(question, classes, options, embedding)


@pytest.mark.parametrize(
    "noise", ["exp(-x**4)/(2*gamma(5/4))", "Mixture([Normal(0, 1), Laplace(0, 1)])"]
)
def test_a_shared_coordinate_may_be_written_twice(noise):
    assert (
        sb.Problem([sb.Independent([sb.Gamma(k, 1), noise]) for k in (2, 3)]).statistic.name == "x"
    )


def test_counts_beside_continuous_noise_may_coincide():
    classes = [sb.Independent([sb.Poisson(rate), sb.Normal(0, 1)]) for rate in (1, m)]
    assert sb.Problem(classes).error.subs(m, 1) == Rational(1, 2)


@pytest.mark.parametrize("end", [0, 1])
def test_a_probability_at_an_end(end):
    coins = [sb.Bernoulli("p"), sb.Bernoulli(0.25)]
    plane = sb.Problem([sb.Independent([coin, sb.Normal(0, 1)]) for coin in coins], [0.4, 0.6])
    assert plane.confusion.subs("p", end) == sb.Problem(coins, [0.4, 0.6]).confusion.subs("p", end)


def test_a_lesson_gives_the_statistic_in_the_variables_of_the_problem():
    classes = [sb.MultivariateT([k, 2 * k, 3 * k], sympy.eye(3), 3) for k in (0, 1)]
    solution = sb.Problem(classes).solution
    assert str(solution.method.statistic(solution.spec.variables)) == "x + 2*y + 3*z"


@pytest.mark.slow
def test_a_mean_that_has_no_formula_follows_the_shape_of_the_rule():
    classes = [sb.Mixture([sb.Gamma(2, 1), sb.Gamma(9, 1)]), sb.Weibull(m, 2), sb.Exponential(1)]
    line, plane = (
        sb.Problem(laws).average({m: sb.Uniform(1, 2)}).evalf(8)
        for laws in (classes, list(map(with_noise, classes)))
    )
    assert float(plane) == pytest.approx(float(line), rel=1e-7)


@pytest.mark.parametrize("embedding", ["inside", "slanted"])
def test_the_rule_of_other_classes(embedding):
    trained = CLASSES["mixture"](Rational(3, 2))
    embedded = sb.Problem(list(map(EMBEDDINGS[embedding][0], trained)))
    line = problem("mixture", "plain").evaluate(sb.Problem(trained))
    plane = problem("mixture", "plain", embedding).evaluate(embedded)
    assert float(plane.error) == pytest.approx(float(line.error), rel=1e-14)
