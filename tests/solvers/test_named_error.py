"""The error in named parts is the error, for every kind of problem, and is shorter."""

import pytest
import sympy
from sympy import Rational, count_ops, eye

import symbolic_bayes as sb
from symbolic_bayes import MultivariateNormal as MVN
from symbolic_bayes import Normal
from tests.oracles.digits import assert_digits
from tests.oracles.exercises import EXERCISES, POINT, d, m0, m1, n, q, s0, s1

GENERAL = [Normal(m0, s0), Normal(m1, s1)]
PROBLEMS = {
    "two-normals": lambda: sb.Problem(GENERAL, assume=s0 < s1),
    "several-cases": lambda: sb.Problem(GENERAL),
    "numbers": lambda: sb.Problem([Normal(0, 1), Normal(2, 1.5)], [0.3, 0.7]),
    "numbers-in-space": lambda: sb.Problem([MVN([0, 0], eye(2)), MVN([1, 2], eye(2))], [0.3, 0.7]),
    **{
        name: EXERCISES[name].problem
        for name in ("on-off", "two-means-prior", "binomials", "n-normals-prior", "spheres")
    },
}


def named(problem):
    return problem.named_error


def written_out(parts):
    formula = parts.formula
    for line in reversed(parts.definitions):
        formula = formula.subs(line.lhs, line.rhs)
    return formula


@pytest.mark.slow
@pytest.mark.parametrize("name", PROBLEMS)
def test_the_parts_make_up_the_error(name):
    problem = PROBLEMS[name]()
    assert_digits(written_out(named(problem)).subs(POINT), problem.error.subs(POINT), 25)


def test_two_general_normals_fit_on_a_blackboard():
    parts = named(PROBLEMS["two-normals"]())
    assert sum(map(count_ops, [parts.formula, *(line.rhs for line in parts.definitions)])) <= 50


def test_a_short_formula_has_no_names():
    assert named(PROBLEMS["on-off"]()).definitions == []


def test_the_distance_is_named_first():
    first = named(PROBLEMS["two-means-prior"]()).definitions[0]
    assert str(first) == "Eq(Delta, (-m0 + m1)/s)"


@pytest.mark.slow
@pytest.mark.parametrize("mean, sd", [("x_1", "r"), ("x1", "c"), ("t_2", "x_2")])
def test_names_are_not_the_users(mean, sd):
    problem = sb.Problem([f"Normal({mean}, {sd})", "Normal(0, 1)"], assume=f"{sd} > 1")
    parts, values = named(problem), dict(zip(sympy.symbols([mean, sd]), (Rational(1, 2), 3)))
    names = {line.lhs.name.replace("_", "") for line in parts.definitions}
    assert not names & {mean.replace("_", ""), sd.replace("_", "")}
    values = {symbol: values[sympy.Symbol(symbol.name)] for symbol in problem.parameters}
    assert_digits(written_out(parts).subs(values), problem.subs(values).error, 25)


@pytest.mark.slow
def test_matrix_symbols_keep_their_distance_apart_from_a_prior_of_that_name():
    means = sympy.MatrixSymbol("mu0", d, 1), sympy.MatrixSymbol("mu1", d, 1)
    classes = [MVN(mean, sympy.MatrixSymbol("Sigma", d, d)) for mean in means]
    prior = sympy.Symbol("Delta", positive=True)
    for own, name in ((q, "Delta"), (prior, "delta")):
        parts = named(sb.Problem(classes, [own, 1 - own]).repeated(n))
        assert parts.definitions[0].lhs.name == name
