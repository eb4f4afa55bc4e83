"""A problem on the line agrees with itself embedded in the plane."""

import json
from pathlib import Path

import numpy as np
import pytest
import sympy
from sympy import Matrix, Rational, diag

import symbolic_bayes as sb
from symbolic_bayes._numerics import precision, to_float
from symbolic_bayes._solvers.space.methods.discrete_sum import DiscreteSum
from symbolic_bayes._solvers.space.methods.iterated.integral import integrate
from tests.oracles.digits import assert_digits

CASES = json.loads((Path(__file__).parents[1] / "line" / "line_problems.json").read_text())
# The integral over the plane refuses these as past its work limit.
TOO_FINE = (
    "hidden-spike",
    "shared-component",
    "beta-tiny-prior",
    "exponential-rate-ratio",
    "normal-error-1e-400",
)
INTEGRABLE = [case for case in CASES if case["id"] not in TOO_FINE]
TURN = Matrix([[1, 0], [2, 3]])  # keeps x, and mixes it into the other coordinate
a, b, d, q = sympy.symbols("a b d q")
c, s = sympy.symbols("c s", positive=True)


def with_noise(line):
    """Add a coordinate that all the classes share."""
    noise = sb.Bernoulli(0.3) if line.classes[0].discrete else sb.Normal(0, 1)
    return sb.Problem([sb.Independent([law, noise]) for law in line.classes], line.priors)


def both(normals, **options):
    line = sb.Problem([sb.Normal(mean, sd) for mean, sd in normals], **options)
    slanted = [
        sb.MultivariateNormal(TURN * Matrix([mean, 0]), TURN * diag(sd**2, 1) * TURN.T)
        for mean, sd in normals
    ]
    return line, sb.Problem(slanted, **options)


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_reference_errors(case):
    plane = with_noise(sb.Problem(case["classes"], case["priors"]))
    assert_digits(plane.error_value(22), case["error"], 20)


@pytest.mark.slow
@pytest.mark.parametrize("case", INTEGRABLE, ids=[case["id"] for case in INTEGRABLE])
def test_reference_errors_without_dropping_the_noise(case):
    solution = with_noise(sb.Problem(case["classes"], case["priors"])).solution
    classes, rule = solution.spec.classes, solution.rule
    with precision(80):
        if method := DiscreteSum.attempt(classes, rule):
            ball = method.enclose(rule.risks, 33)
        else:
            ball = integrate(classes, rule, rule.risks[:, rule.choices], 33)[0]
        assert_digits(to_float(ball, 33), case["error"], 8)


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES[::5], ids=[case["id"] for case in CASES[::5]])
def test_reference_decisions(case):
    line = sb.Problem(case["classes"], case["priors"])
    x = line.classes[0].sampler.draw(np.linspace([0.01], [0.99], 50).T)[0][0]
    assert list(with_noise(line).classify(np.c_[x, np.zeros(50)])) == list(line.classify(x))


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"priors": [0.2, 0.3, 0.5]},
        {"reject": 0.3},
        {"loss": [[0, 1, 4], [2, 0, 1], [3, 1, 0]]},
    ],
    ids=str,
)
def test_costs(options):
    line, plane = both([(-1, 1), (1, 2), (3, 1)], **options)
    assert_digits(plane.risk, line.risk, 25)
    assert np.array(plane.confusion, float) == pytest.approx(np.array(line.confusion, float))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("normals", "options", "values"),
    [
        ([(-1, 1), (1, 1)], {"reject": c}, [{c: "1/4"}, {c: "1/2"}, {c: "3/4"}]),
        ([(0, 1), (d, 1)], {"priors": [q, 1 - q]}, [{d: k, q: "3/10"} for k in (-2, 0, 1)]),
        ([(0, 1), (2, 1)], {"loss": [[0, a], [b, 0]]}, [{a: k, b: 2} for k in (-1, 0, 3)]),
        ([(0, 1), (0, s)], {}, [{s: "1/2"}, {s: 1}, {s: 3}]),
        ([(0, 1), (1, 1), (d, 1)], {}, [{d: k} for k in (-1, 0, "1/2", 1, 4)]),
    ],
    ids=["reject", "shift", "loss", "spread", "order"],
)
def test_symbols_split_into_the_same_cases(normals, options, values):
    line, plane = both(normals, **options)
    for given in values:
        exact = {symbol: Rational(value) for symbol, value in given.items()}
        assert_digits(plane.risk.subs(exact), line.subs(exact).risk, 20)


def test_the_confusion_of_classes_that_coincide_follows_the_tie_rule():
    _, plane = both([(0, 1), (d, 1)])
    assert plane.confusion.subs(d, 0) == Matrix([[1, 0], [1, 0]])


def test_an_assumption_removes_a_case():
    _, plane = both([(-1, 1), (1, 1)], reject=c, assume=c > 1)
    assert plane.risk == sb.Phi(-1)


@pytest.mark.parametrize("options", [{}, {"reject": 0.5}, {"loss": [[0, 2], [2, 0]]}], ids=str)
def test_one_tie_rule(options):
    line, plane = both([(-1, 1), (1, 1)], **options)
    x = np.array([-1e-15, -1e-300, 0, 1e-300, 1e-15])
    assert list(plane.classify(np.c_[x, np.ones(5)])) == list(line.classify(x))


def test_student_classes_with_one_shape_are_projected():
    shape = TURN * TURN.T
    plane = sb.Problem([sb.MultivariateT(TURN * Matrix([m, 0]), shape, 4) for m in (0, 1, 3)])
    line = sb.Problem([sb.StudentT(4, m, 1) for m in (0, 1, 3)])
    assert_digits(plane.error, line.error, 30)


def test_student_classes_with_unequal_priors_are_not():
    """The other coordinate then tells how far out a point is, which helps."""
    priors = [0.2, 0.8]
    plane = sb.Problem([sb.MultivariateT([m, 0], sympy.eye(2), 3) for m in (0, 2)], priors)
    line = sb.Problem([sb.StudentT(3, m, 1) for m in (0, 2)], priors)
    assert plane.error_value(6) < line.error_value(6) - 1e-4


def test_repeated_observations_are_solved_by_their_statistic():
    listed = sb.Problem([sb.Independent([sb.Exponential(rate)] * 5) for rate in (1, 2, 4)])
    summed = sb.Problem([sb.Gamma(5, Rational(1, rate)) for rate in (1, 2, 4)])
    assert_digits(listed.error, summed.error, 30)


def test_a_symbol_may_put_classes_on_one_support():
    flat = sympy.ones(2)
    error = sb.Problem([sb.MultivariateNormal([m, 0], flat) for m in (0, d)]).error
    assert [error.subs(d, value) for value in (0, 1)] == [Rational(1, 2), 0]


def test_the_statistic_of_a_reduction_has_the_laws_that_it_is_given():
    _, plane = both([(1, 1), (2, 2), (4, 1)])
    method = plane.solution.method
    at_means = [method.statistic(list(law.mean)) for law in plane.classes]
    assert at_means == [law.quantile(Rational(1, 2)) for law in method.classes]
