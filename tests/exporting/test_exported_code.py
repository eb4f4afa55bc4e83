"""Exported Python, C, Octave and R, run against ``classify`` and the exact boundaries."""

import ast
import math
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import symbolic_bayes as sb
from tests.oracles.running import LANGUAGES, places, run

every_language = pytest.mark.parametrize("language", LANGUAGES)
AWKWARD = ['a_b & 5% "*/\n#', "nhóm Một ??/", "it's \\", "(* %{ *)\r\u2028"]
BELOW, ABOVE = math.nextafter(1, 0), math.nextafter(1, 2)
LINE = [*np.linspace(-6, 12, 37), -1e3, 0.1, 0.3, 40.0, 1e3, math.nan, math.inf]


def cases(names, everywhere):
    """Octave and R are slow to start, so they run just enough problems to use all the code."""
    pairs = [
        pytest.param(name, *language.values, marks=language.marks)
        for name in names
        for language in LANGUAGES
        if name in everywhere.split() or language.values[0] in ("python", "c")
    ]
    return pytest.mark.parametrize(("name", "language"), pairs)


NUMERIC = {
    "labels": lambda: sb.Problem(
        {label: sb.Normal(k, 1 + k / 3) for k, label in enumerate(AWKWARD)}
    ),
    "isolated": lambda: sb.Problem([sb.LogNormal(0, 0.5), sb.Gamma(5, 1), sb.Cauchy(9, 1)]),
    "gaps": lambda: sb.Problem(
        [sb.Uniform(-1, 0), sb.Uniform(0.3, 2), "piecewise(x > 1, exp(1 - x))"]
    ),
    "discrete": lambda: sb.Problem([sb.Poisson(2), sb.Binomial(9, 0.6)], reject=0.2),
    "loss": lambda: sb.Problem(
        ["Mixture([Normal(-2, 1), Normal(2, 1)])", "Normal(0, 1)"], loss=[[0, 1], [5, 0]]
    ),
    "many": lambda: sb.Problem([sb.Normal(k / 7, 1) for k in range(150)]),
    "overflow": lambda: sb.Problem([sb.LogNormal(0, 1), sb.LogNormal(1, 0.999)]),
    "one-winner": lambda: sb.Problem([sb.Normal(0, 1), sb.Normal(0, 1)], [0.2, 0.8]),
    "endless": lambda: sb.Problem(
        [
            f"exp(-x^2/2)*(1 + {wave}/2)/sqrt(2*pi)"
            for wave in ("sin(3*x)", "sin(2*x)*cos(sqrt(2)*x)")
        ]
    ),
}


@pytest.mark.slow
@cases(NUMERIC, "labels gaps discrete many endless overflow")
def test_numeric_rules_agree_to_the_last_bit(name, language, tmp_path):
    problem = NUMERIC[name]()
    ends = problem.solution.classifier.thresholds
    ends = ends if problem.proved else [end for end in ends if abs(end) < 5]
    points = [*(LINE if problem.proved else LINE[:37]), *ends, *np.nextafter(ends, -math.inf)]
    assert run(problem, language, tmp_path, points) == [places(problem, points)]


# The arguments of Problem, then values for its parameters, which are sorted by name.
CLOSED = {
    "normal": (
        {"classes": ["Normal(0, 1)", "Normal(mu, s)"], "priors": ["q", "1 - q"]},
        [(2, 0.3, 1.5), (2, 0.5, 1), (-1, 0.9, 0.5), (0, 0.5, 1), (0, 0.01, 2), (2, 0.25, BELOW)]
        + [(-2, 0.75, ABOVE), (0, 0.5, BELOW), (1e-9, 0.5, 1 + 1e-9), (3, 0.5, 1e-12)],
    ),
    "normals": (
        {"classes": ["Normal(m1, s1)", "Normal(m2, s2)"]},
        [
            (0, 2, 1, 3),
            (5.1, 5.1, 0.7, math.nextafter(0.7, 1)),
            (1e9, 1e9 + 3, 1.25, 1.5),
            (1, 3, 2, 2),
        ]
        + [(0.3, 1.7, 0.3, math.nextafter(0.3, 0))],
    ),
    "lambert": (
        {"classes": ["Gamma(a, 1)", "Gamma(3, t)"]},
        [
            (5, 2),
            (5, 0.5),
            (0.5, 2),
            (1, 0.5),
            (3, 2),
            (4, 1),
            (3.001, 2),
            (3 - 1e-12, 0.5),
            (5, BELOW),
        ]
        + [(5, ABOVE), (3 + 1e-13, 1), (400, 2)],
    ),
    "shapes": (
        {"classes": ["Gamma(a, 1)", "Gamma(b, 1)"]},
        [(2, 7), (4.3, 4.3 + 1e-14), (900, 800)],
    ),
    "lognormals": (
        {"classes": ["LogNormal(0, 1)", "LogNormal(a, b)"]},
        [(2, 1.5), (1, ABOVE), (1, BELOW), (-1, 1 + 1e-9), (0, BELOW), (1, 1), (1, 0.99)],
    ),
    "betas": ({"classes": ["Beta(a, 2)", "Beta(b, 2)"]}, [(2, 7), (1.7, 1.7 + 1e-14)]),
    "rates": (
        {"classes": ["Exponential(a)", "Exponential(b)"]},
        [(1, 2), (0.3, 0.3 + 1e-16), (2, 2)],
    ),
    "rayleigh": ({"classes": ["Rayleigh(a)", "Rayleigh(b)"]}, [(1, 2), (3, 3 - 1e-15)]),
    "cauchy": (
        {"classes": ["Cauchy(0, 1)", "Cauchy(m, s)"]},
        [(1, 2), (0, BELOW), (3, ABOVE), (1, 1)],
    ),
    "counts": (
        {"classes": ["Poisson(a)", "Poisson(b)"]},
        [(1, 4), (7.5, 2), (3, 3), (2.5, 2.5 + 1e-15)],
    ),
    "count-tie": (
        {"classes": ["Binomial(8, 1/4)", "Binomial(8, p)"]},
        [(0.75,), (0.125,), (0.25,)],
    ),
    "support": ({"classes": ["Uniform(0, a)", "Exponential(1)"]}, [(0.5,), (1,), (4,)]),
    "gap": ({"classes": ["Uniform(0, 1)", "Uniform(a, a + 2)"]}, [(3,), (1,), (0.5,), (-4,)]),
    "reject": (
        {"classes": ["Normal(0, 1)", "Normal(m, 1)"], "reject": "c"},
        [(0.25, 2), (0.5, 2), (2, -1)],
    ),
    "loss": (
        {"classes": ["Normal(0, 1)", "Normal(2, 1)"], "loss": [[0, 1], ["L", 0]]},
        [(5,), (1,), (0,)],
    ),
    "typed": ({"classes": ["k*exp(-k*abs(x))/2", "Laplace(0, 1)"]}, [(2,), (1 - 1e-13,), (1,)]),
}
OPEN = {
    "mixture": (
        {
            "classes": [
                "Mixture([Normal(-m, 1), Gamma(3, m)], [w, 1 - w])",
                "Logistic(1, 2)",
                "StudentT(m)",
            ]
        },
        [(2, 0.25), (1, 0.5)],
    ),
    "special": (
        {
            "classes": [
                "Rice(a, 1)",
                "Beta(a, 2)",
                "Weibull(2, a)",
                "Gumbel(2, 5)",
                "GammaInverse(a, 1)",
            ]
        },
        [(3,), (1.5,)],
    ),
    "skew": (
        {
            "classes": ["exp(-x^2/2)*(1 + erf(a*x))/sqrt(2*pi)", "1/(2*cosh(pi*x/2))"],
            "priors": [0.8, 0.2],
        }
        | {"loss": [[0, 2], [1, 0]], "reject": 0.4},
        [(2,), (0.5,)],
    ),
    "end": ({"classes": ["Rice(a, 1)", "Rayleigh(1.5)"]}, [(3,), (0.5,)]),
    "counts": (
        {"classes": ["NegativeBinomial(r, 0.4)", "Poisson(r)", "Geometric(1/r)"]},
        [(3,), (6.5,)],
    ),
}
SYMBOLIC = CLOSED | {f"open-{name}": case for name, case in OPEN.items()}


@cache
def solved(name):
    """Return a problem, its values, and the problem at each, taken as exact doubles."""
    arguments, settings = SYMBOLIC[name]
    problem = sb.Problem(**arguments)
    exact = [dict(zip(problem.parameters, map(sympy.Rational, each))) for each in settings]
    return problem, settings, list(map(problem.subs, exact))


@pytest.mark.slow
@cases(SYMBOLIC, "normal lambert counts gap reject open-end open-mixture open-special open-skew")
def test_parameters_are_arguments(name, language, tmp_path):
    problem, settings, fixed = solved(name)
    points = [x + 1 / 64 for x in LINE] + list(range(1, 9))
    points += [0, -1e18, 1e18, 1e200] * (name in ("normal", "reject", "loss", "support", "gap"))
    points += [0] * (name in ("lambert", "open-end"))
    assert run(problem, language, tmp_path, points, settings) == [
        places(each, points) for each in fixed
    ]


@pytest.mark.slow
@cases(CLOSED, "normals lambert count-tie lognormals")
def test_boundaries_keep_their_digits_next_to_degenerate_values(name, language, tmp_path):
    problem, settings, fixed = solved(name)
    found = run(problem, language, tmp_path, [0], settings, boundaries=True)
    assert found == [
        pytest.approx(list(map(float, each.boundaries)), rel=1e-12, abs=0) for each in fixed
    ]


@cache
def in_python(name):
    module = {}
    exec(sb.export(solved(name)[0], "python"), module)
    return module


@pytest.mark.slow
@given(st.integers(-40, 40), st.integers(1, 15), st.integers(1, 53), st.sampled_from([-1, 1]))
def test_the_normal_roots_at_any_distance_from_equal_variances(eighths, sixteenths, bits, side):
    values = {"mu": eighths / 8, "q": sixteenths / 16, "s": 1 + side * 2.0**-bits}
    exact = solved("normal")[0].subs(
        {name: sympy.Rational(value) for name, value in values.items()}
    )
    wanted = pytest.approx(list(map(float, exact.boundaries)), rel=1e-12, abs=1e-14)
    assert in_python("normal")["boundaries"](**values) == wanted


@pytest.mark.slow
@every_language
def test_parameters_out_of_range_give_no_class(language, tmp_path):
    problem, wrong = (
        solved("normal")[0],
        [(0, 0.5, -1), (0, 0.5, 0), (0, 1.5, 2), (math.nan, 0.5, 2)],
    )
    assert run(problem, language, tmp_path, [0], [*wrong, (0, 0, 2), (0, 1, 2)]) == [[-1]] * 4 + [
        [1],
        [0],
    ]
    assert np.isnan(run(problem, language, tmp_path, [0], wrong, boundaries=True)).all()


@pytest.mark.slow
@every_language
def test_any_symbol_can_be_a_parameter(language, tmp_path):
    names = [
        "lambda",
        "int",
        "end",
        "function",
        "x",
        "ln",
        "độ dài",
        "do_dai",
        "μ",
        "1 */\n'",
        "NAN",
        "M_PI",
    ]
    symbols = sorted(
        map(sympy.Symbol, [*names, "c", "T", "_", "logs", "gamma", "ﬁ", "fi", "part1"]), key=str
    )
    laws = [sb.Mixture([sb.Normal(symbol, 1), sb.Cauchy(symbol, 1)]) for symbol in symbols]
    means = range(len(symbols))
    assert run(sb.Problem(laws, variables="t"), language, tmp_path, means, [means]) == [list(means)]


def fitted(model):
    rng = np.random.default_rng(1)
    X = np.concatenate(
        [rng.normal(k, 1 + k / 2, (25, 4)) @ rng.normal(0, 1, (4, 4)) for k in range(3)]
    )
    means = [X[k : k + 25].mean(axis=0) for k in (0, 25, 50)]
    spreads = [np.cov(X if model == "shared" else X[k : k + 25], rowvar=False) for k in (0, 25, 50)]
    laws = [sb.MultivariateNormal(*pair) for pair in zip(means, spreads)]
    return sb.Problem(laws, [0.2, 0.3, 0.5], variables=list(map(sympy.Symbol, AWKWARD)))


UNIT = "MultivariateNormal([0, 0], [[1, 0], [0, 1]])"
SEVERAL = {
    "fitted": lambda: fitted("normal"),
    "shared": lambda: fitted("shared"),
    "ties": lambda: sb.Problem([UNIT, "MultivariateNormal([1, 1], [[1, 0], [0, 1]])"]),
    "costs": lambda: sb.Problem(
        [UNIT, f"Mixture([{UNIT}, MultivariateNormal([2, 1], [[1, 0.5], [0.5, 2]])])"],
        loss=[[0, 1], [1.5, 0]],
        reject=0.45,
    ),
    "products": lambda: sb.Problem(
        ["Independent([Poisson(1), Gamma(2, 1)])", "Independent([Poisson(3), Uniform(-1, 2)])"]
    ),
    "formulas": lambda: sb.Problem(
        ["piecewise(x^2 + y^2 < 4, 1/(4*pi))", "exp(-abs(x) - abs(y - 1))/4"]
    ),
    "singular": lambda: sb.Problem([UNIT, "MultivariateNormal([0, 1], [[1, 2], [2, 4]])"]),
}


@pytest.mark.slow
@cases(SEVERAL, "fitted shared costs singular")
def test_several_dimensions(name, language, tmp_path):
    problem, rng = SEVERAL[name](), np.random.default_rng(0)
    shape = 60, len(problem.variables)
    far = rng.normal(0, 1e18 if name in ("shared", "ties") else 1e3, (5, shape[1]))
    points = [
        *rng.normal(0, 3, shape),
        *rng.integers(-2, 6, shape) / 2,
        *far,
        [math.nan] * shape[1],
    ]
    wanted = places(problem, points)
    assert len(set(wanted)) > 2
    assert run(problem, language, tmp_path, points) == [wanted]


@pytest.mark.slow
@every_language
def test_parameters_in_several_dimensions(language, tmp_path):
    problem = sb.Problem([UNIT, "MultivariateNormal([m, 0], [[1, r], [r, 1]])"], ["q", "1 - q"])
    points, values = np.random.default_rng(0).normal(0, 2, (50, 2)), {"m": 1, "q": 0.4, "r": -0.6}
    found = run(problem, language, tmp_path, points, [values.values(), (1, 0.4, 1.5)])
    assert found == [places(problem.subs(values), points), [-1] * 50]


def test_python_needs_only_math():
    nodes = ast.walk(ast.parse(sb.export(solved("lambert")[0], "Python")))
    assert [node.module for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)] == [
        "math"
    ]


def test_what_cannot_be_exported_is_named():
    problem = NUMERIC["labels"]()
    with pytest.raises(sb.InvalidInput, match="'fortran'; choose one of python, c"):
        sb.export(problem, "fortran")
    with pytest.raises(sb.InvalidInput, match="but got Normal"):
        sb.export(sb.Normal(0, 1), "c")
    with pytest.raises(sb.InvalidInput, match="no form for besselj"):
        sb.export(
            sb.Problem(["piecewise(0 < x < 1, besselj(0, x))", "Normal(m, 1)"], normalize=True), "c"
        )


@pytest.mark.slow
def test_a_problem_is_exported_without_loading_learning():
    code = "import sys, symbolic_bayes as sb; "
    code += "sb.export(sb.Problem(['Normal(0, 1)', 'Normal(2, 3)']), 'c'); "
    code += "print('symbolic_bayes.learning' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
        == "False\n"
    )


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("classes", "values", "points"),
    [
        (["Beta(6, a)", "Beta(4.2, 2.7)"], [2, 6], [0, 0.5, 1, 1.5]),
        (["Gumbel(0.001, a)", "Exponential(1000)"], [1], [-1e6, -0.002, 0.001, 1]),
        (["Geometric(a)", "Bernoulli(1/2)"], [0.5, 1], [0, 1, 3]),
    ],
)
def test_ends_of_supports_and_ranges_and_a_tail_that_overflows(
    classes, values, points, language, tmp_path
):
    problem = sb.Problem(classes)
    wanted = [places(problem.subs("a", value), points) for value in values]
    assert run(problem, language, tmp_path, points, [[value] for value in values]) == wanted


def test_a_count_must_be_whole(tmp_path):
    problem = sb.Problem(["Binomial(n, 0.2)", "Poisson(2)"])
    assert run(problem, "python", tmp_path, [1], [[2.5], [3]]) == [[-1], [0]]
