"""Symbolic parameters: one formula, right under plain substitution of any admissible values."""

import random
from functools import cache

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, beta, exp, log, sqrt

import symbolic_bayes as sb
from tests.oracles.digits import assert_all_digits, assert_digits
from tests.oracles.symbolic_survey import check_formulas, random_problem, unreached

a, b, c, d, q, x = sympy.symbols("a b c d q x")
PLACE = st.sampled_from(["-1", "0", "1/2", "1", "107", "-107"]) | st.integers(-300, 300).map(
    "{}/100".format
)
SIZE = st.sampled_from(["1/2", "1", "2", "3"]) | st.integers(5, 400).map("{}/100".format)
CHANCE = st.sampled_from(["1/2", "1/4", "3/4", "1/3", "2/3"]) | st.integers(1, 99).map(
    "{}/100".format
)
FAMILIES = {
    "normal": (["Normal(a, b)", "Normal(c, d)"], {a: PLACE, b: SIZE, c: PLACE, d: SIZE}),
    "lognormal": (["LogNormal(0, b)", "LogNormal(c, d)"], {b: SIZE, c: PLACE, d: SIZE}),
    "exponential": (["Exponential(a)", "Exponential(b)"], {a: SIZE, b: SIZE}),
    "gamma": (["Gamma(a, b)", "Gamma(c, d)"], dict.fromkeys([a, b, c, d], SIZE)),
    "rayleigh": (["Rayleigh(a)", "Rayleigh(b)"], {a: SIZE, b: SIZE}),
    "weibull": (["Weibull(a, c)", "Weibull(b, c)"], {a: SIZE, b: SIZE, c: SIZE}),
    "laplace": (["Laplace(a, b)", "Laplace(c, b)"], {a: PLACE, b: SIZE, c: PLACE}),
    "laplace scales": (["Laplace(0, b)", "Laplace(0, d)"], {b: SIZE, d: SIZE}),
    "cauchy": (["Cauchy(a, b)", "Cauchy(c, d)"], {a: PLACE, b: SIZE, c: PLACE, d: SIZE}),
    "logistic": (["Logistic(0, b)", "Logistic(a, b)"], {a: PLACE, b: SIZE}),
    "pareto": (["Pareto(a, b)", "Pareto(c, d)"], dict.fromkeys([a, b, c, d], SIZE)),
    "uniform": (["Uniform(0, b)", "Uniform(c, c + d)"], {b: SIZE, c: PLACE, d: SIZE}),
    "beta": (["Beta(a, a)", "Beta(b, b)"], {a: SIZE, b: SIZE}),
    "poisson": (["Poisson(a)", "Poisson(b)"], {a: SIZE, b: SIZE}),
    "binomial": (
        ["Binomial(c, a)", "Binomial(c, b)"],
        {a: CHANCE, b: CHANCE, c: st.integers(1, 8)},
    ),
    "geometric": (["Geometric(a)", "Geometric(b)"], {a: CHANCE, b: CHANCE}),
    "normal and exponential": (["Normal(a, 1)", "Exponential(b)"], {a: PLACE, b: SIZE}),
    "typed": (
        ["piecewise(x > 0, a^2*x*exp(-a*x))", "piecewise(x > 0, b*exp(-b*x))"],
        {a: SIZE, b: SIZE},
    ),
    "typed bells": (["exp(-x^2/(2*b^2))/(b*sqrt(2*Pi))", "Normal(a, 1)"], {a: PLACE, b: SIZE}),
}


@cache
def general(family):
    return sb.Problem(FAMILIES[family][0], [q, 1 - q])


def values_for(family, data):
    return {
        symbol: Rational(data.draw(kind))
        for symbol, kind in (FAMILIES[family][1] | {q: CHANCE}).items()
    }


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
@given(data=st.data())
def test_formula_matches_the_numeric_path(family, data):
    problem, point = general(family), values_for(family, data)
    special = problem.subs(point)
    assert_digits(problem.error.subs(point), special.error_value(30), 20)
    (case,) = [case for case in problem.cases if case.condition.subs(point) == sympy.true]
    assert case.winners == special.winners
    assert_all_digits([edge.subs(point) for edge in case.boundaries], special.boundaries, 20)
    assert_all_digits(problem.boundaries.subs(point), special.boundaries, 20)


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
@settings(max_examples=3)
@given(data=st.data())
def test_confusion_regions_and_g_max_follow(family, data):
    problem, point = general(family), values_for(family, data)
    special = problem.subs(point)
    assert_all_digits(problem.confusion.subs(point), special.confusion, 15)
    at = 2 if special.classes[0].discrete else Rational(7, 11)
    assert_digits(problem.g_max.subs(point).subs(x, at), special.g_max.subs(x, at), 15)
    assert (at in problem.regions[1].subs(point)) == (at in special.regions[1])


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
@settings(max_examples=3)
@given(data=st.data())
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_lambdify(family, data):
    problem, point = general(family), values_for(family, data)
    doubles = [
        np.float64(value) + k * 1e-3 * (s != c) for k, (s, value) in enumerate(point.items(), 1)
    ]
    special = problem.subs(dict(zip(point, doubles)))
    assert _lambdified(family)(*doubles) == pytest.approx(float(special.error), rel=1e-6, abs=1e-12)


@cache
def _lambdified(family):
    return sympy.lambdify([*FAMILIES[family][1], q], general(family).error)


def same(found, wanted):
    return sympy.simplify(sympy.expand_log((found - wanted).doit(), force=True)) == 0


def case_where(problem, point):
    (case,) = [case for case in problem.cases if case.condition.subs(point) == sympy.true]
    return case


m1, m2 = sympy.symbols("mu1 mu2", real=True)
s1, s2 = sympy.symbols("sigma1 sigma2", positive=True)


@pytest.mark.slow
def test_the_papers_normals():
    assert sb.Problem([sb.Normal(m1, s1), sb.Normal(m2, s1)]).cases[0].boundaries == (
        (m1 + m2) / 2,
    )
    case = case_where(
        sb.Problem([sb.Normal(m1, s1), sb.Normal(m2, s2)]), {m1: 0, m2: 1, s1: 1, s2: 2}
    )
    radical = s1 * s2 * sqrt((m1 - m2) ** 2 + 2 * (s2**2 - s1**2) * log(s2 / s1))
    for side, found in zip((-1, 1), case.boundaries, strict=True):
        assert same(found, (m1 * s2**2 - m2 * s1**2 + side * radical) / (s2**2 - s1**2))
    assert case.winners == (1, 0, 1)
    case = case_where(sb.Problem([sb.Normal(m1, s1), sb.Normal(m1, s2)]), {s1: 1, s2: 2})
    for side, found in zip((-1, 1), case.boundaries, strict=True):
        assert same(found, m1 + side * s1 * s2 * sqrt(2 * log(s2 / s1) / (s2**2 - s1**2)))


@pytest.mark.slow
def test_the_papers_exponentials_and_gammas():
    case = case_where(sb.Problem([sb.Exponential(a), sb.Exponential(b)]), {a: 2, b: 1})
    assert (case.boundaries, case.winners) == ((log(a / b) / (a - b),), (0, 1))
    gammas = sb.Problem([sb.Gamma(a, b), sb.Gamma(c, d)])
    constant = log(sympy.gamma(a) * b**a / (sympy.gamma(c) * d**c))
    assert same(
        gammas.boundary_equation(0, 1).lhs, (a - c) * log(x) - (1 / b - 1 / d) * x - constant
    )
    roots = case_where(gammas, {a: 2, b: 2, c: 5, d: 1}).boundaries
    assert [len(root.atoms(sympy.LambertW).pop().args) for root in roots] == [1, 2]


@pytest.mark.slow
def test_the_papers_betas():
    equation = sb.Problem([sb.Beta(a, b), sb.Beta(c, d)]).boundary_equation(0, 1)
    assert same(
        equation.lhs, (a - c) * log(x) + (b - d) * log(1 - x) - log(beta(a, b) / beta(c, d))
    )
    case = case_where(sb.Problem([sb.Beta(a, a), sb.Beta(b, b)]), {a: 5, b: 2})
    m = (beta(a, a) / beta(b, b)) ** (1 / (a - b))
    assert [point.doit() for point in case.boundaries] == [
        ((1 + k * sqrt(1 - 4 * m)) / 2).doit() for k in (-1, 1)
    ]
    assert case.winners == (1, 0, 1)


def test_mirror_cases_merge():
    assert str(sb.Problem([sb.Normal(0, 1), sb.Normal(a, 1)]).error) == "Phi(-Abs(a)/2)"
    assert str(sb.Problem([sb.Normal(0, 1)] * 2, [q, 1 - q]).error) == "Min(q, 1 - q)"


def test_odds_are_written_plainly():
    problem = sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)], [q, 1 - q])
    assert problem.boundaries == (log(q / (1 - q)) / 2 + 1,)


@pytest.mark.slow
def test_many_levels():
    gap, sd = sympy.symbols("gap sd", positive=True)
    levels = sb.Problem([sb.Normal(k * gap, sd) for k in range(16)])
    assert levels.error == Rational(15, 8) * sb.Phi(-gap / (2 * sd))
    assert levels.boundaries == tuple((2 * k + 1) * gap / 2 for k in range(15))


@pytest.mark.slow
@pytest.mark.parametrize(
    "classes",
    [
        ["Normal(0, 1)", "Normal(a, 1)"],
        ["Normal(0, 1)", "Normal(1, a)"],
        ["Gamma(2, a)", "Gamma(5, 1)"],
        ["Exponential(a)", "Exponential(1)"],
    ],
)
def test_sensitivity(classes):
    problem, step = sb.Problem(classes), Rational(1, 10**12)
    slope = (
        problem.subs(a, 2 + step).error_value(40) - problem.subs(a, 2 - step).error_value(40)
    ) / (2 * step)
    assert_digits(problem.error.diff(a).subs(a, 2), slope, 15)


@pytest.mark.slow
@pytest.mark.parametrize("family", ["exponential", "gamma", "beta", "pareto"])
def test_values_next_to_degenerate_ones_do_not_hang(family):
    point = dict.fromkeys(FAMILIES[family][1], 1) | {b: 1 - Rational(1, 10**16), q: Rational(1, 2)}
    point |= {c: 1 + Rational(1, 10**15)} if family == "gamma" else {}
    assert_digits(
        general(family).error.subs(point), general(family).subs(point).error_value(30), 20
    )


def test_boundaries_read_floats_as_decimals():
    point = {a: 0, b: 1, c: 1.7, d: 0.9999999999999999, q: 0.3}
    assert_all_digits(
        general("normal").boundaries.subs(point), general("normal").subs(point).boundaries, 20
    )


@pytest.mark.slow
def test_symbolic_costs():
    cost = sympy.Symbol("cost", positive=True)
    problem = sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)], loss=[[0, 1], [cost, 0]])
    assert problem.boundaries == (1 - log(cost) / 2,)
    doubtful = sb.Problem([sb.Normal(-1, 1), sb.Normal(1, 1)], reject=cost)
    for value in (Rational(1, 4), Rational(1, 2), 1, 3):
        assert_digits(doubtful.risk.subs(cost, value), doubtful.subs(cost, value).risk, 20)


def test_weighted_formulas_in_symbols():
    bells = [
        q * exp(-(x**2) / 2) / sqrt(2 * sympy.pi),
        (1 - q) * exp(-((x - a) ** 2) / 2) / sqrt(2 * sympy.pi),
    ]
    problem = sb.Problem.from_weighted(bells)
    assert problem.priors == (q, 1 - q)
    assert_digits(
        problem.error.subs({a: 2, q: Rational(3, 10)}), "0.13874852997086576779259965492787", 30
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 5, 8, 78, 142, 179])
def test_random_problems(seed):
    rng = random.Random(seed)
    check_formulas(*random_problem(rng), rng)


@pytest.mark.slow
@pytest.mark.parametrize("end", [0, 1, 1.0])
def test_a_prior_of_0_or_1(end):
    for problem in (general("normal"), sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)], [q, 1 - q])):
        point = {a: 0, b: 1, c: 2, d: 1, q: end}
        assert (
            problem.error.subs(point),
            problem.error.subs(q, end),
            problem.risk.subs(point),
        ) == (0, 0, 0)
        assert problem.boundaries.subs(point) == ()
        assert problem.confusion.subs(point) == sympy.Matrix([[int(end), 1 - int(end)]] * 2)
        assert problem.g_max.subs(point | {x: 1}) == exp(-Rational(1, 2)) / sqrt(2 * sympy.pi)
    assert general("normal").error.subs(point | {q: 2}) is sympy.nan


def test_a_certain_success_one_symbol_at_a_time():
    error = general("geometric").error.subs(b, Rational(1, 4)).subs(a, 1)
    assert error.subs(q, Rational(1, 2)) == Rational(1, 8)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("classes", "priors"),
    [
        (["Pareto(0.5, 3)", "Pareto(1, a)"], None),
        (["Pareto(a, 1)", "Pareto(2.5, 2)"], [0.75, 0.25]),
        (["Logistic(1, a)", "Logistic(0, a)"], [0.75, 0.25]),
    ],
)
def test_every_case_is_reached(classes, priors):
    assert not unreached(sb.Problem(classes, priors), {a: "size"})


def test_neighbouring_cases_that_agree_are_one():
    problem = sb.Problem([sb.Normal(-1, 1), sb.Normal(1, 1)], reject=a)
    assert [str(case.condition) for case in problem.cases] == [
        "a >= 1/2",
        "(a > 0) & (a < 1/2)",
        "a <= 0",
    ]
    assert problem.error.subs(a, 7) == sb.Phi(-1)


@pytest.mark.slow
def test_too_many_cases():
    with pytest.raises(sb.NoClosedForm, match="too many cases"):
        _ = sb.Problem(["Normal(a, b)", "Normal(c, d)", "Normal(e, f)"]).error


def test_no_closed_form_names_the_symbols():
    problem = sb.Problem([sb.Normal(a, 1), sb.Logistic(0, b)])
    with pytest.raises(sb.NoClosedForm, match="values to a, b"):
        _ = problem.error
    assert problem.boundary_equation(0, 1).free_symbols == {a, b, x}
    assert "give values to a, b" in repr(problem)


@pytest.mark.parametrize("values", [{b: -1}, {q: 2}, {"e": 1}, {a: float("nan")}])
def test_values_out_of_range(values):
    with pytest.raises(sb.InvalidInput):
        general("normal").subs(values)


@pytest.mark.slow
@pytest.mark.parametrize(
    "classes", [["LogNormal(a, b)", "LogNormal(1, 4.6)"], ["Beta(a, 2.5)", "Beta(2, 2.5)"]]
)
def test_formulas_that_sympy_would_rewrite(classes):
    problem = sb.Problem(classes)
    values = {symbol: sympy.Rational(3, 2) for symbol in problem.error.free_symbols}
    assert_digits(problem.error.subs(values), problem.subs(values).error_value(22), 20)


def test_a_parameter_cannot_become_the_variable():
    with pytest.raises(sb.InvalidInput, match="both a variable and a parameter"):
        sb.Problem(["Normal(0, 1)", "Normal(m, 1)"]).subs({"m": "x"})


def test_a_formula_is_only_as_sure_as_its_functions():
    problem = sb.Problem(["Gamma(10**9, 1)", "Gamma(10**9, s)"], assume="s > 1")
    assert problem.status == "converged"
