"""Maple and Mathematica text, read back and evaluated in mpmath; LaTeX, compiled."""

import math
import operator
import re
import shutil
import subprocess
from functools import cache

import mpmath as mp
import numpy as np
import pytest
import sympy
from scipy import stats

import symbolic_bayes as sb
from symbolic_bayes.exporting.systems import Maple
from symbolic_bayes.learning import fit, linear_discriminant
from tests.oracles.running import places

AWKWARD = ['a_b & 5% "*/\n# $', "(* nhóm Một *) \\end{align*}"]
UNIT = "MultivariateNormal([0, 0], [[1, 0], [0, 1]])"
SHIFTED = "MultivariateNormal([{}], [[1, 0], [0, 1]])".format
PROBLEMS = {
    "labels": ({"classes": dict(zip(AWKWARD, ["Normal(0, 1)", "Normal(2, 1.5)"]))}, [()]),
    "lambert": ({"classes": ["Gamma(2, 2)", "Gamma(5.5, 1)"]}, [()]),
    "isolated": ({"classes": ["LogNormal(0, 0.5)", "Normal(2, 0.5)", "Cauchy(9, 1)"]}, [()]),
    "algebraic": ({"classes": ["Beta(4, 2)", "Beta(1, 1)", "Uniform(2, 3)"]}, [()]),
    "student": ({"classes": ["StudentT(3)", "Rice(2, 1)"]}, [()]),
    "discrete": ({"classes": ["Poisson(2)", "Binomial(9, 0.6)"], "reject": 0.2}, [()]),
    "general": (
        {"classes": ["Normal(0, 1)", "Normal(mu_1, D)"], "priors": ["gamma", "1 - gamma"]},
        [("3/2", "3/10", 2), (1, "1/2", -1), (2, "1/100", 0)],
    ),
    "general-lambert": ({"classes": ["Gamma(a, 1)", "Gamma(2, 2)"]}, [(5,), ("1/2",), (2,)]),
    "general-exp": ({"classes": ["LogNormal(0, 1)", "LogNormal(a, b)"]}, [(1, 2), (1, 1)]),
    "far": ({"classes": ["LogNormal(0, 1)", "LogNormal(1, 0.99)"]}, [()]),
    "general-loss": ({"classes": ["Poisson(1)", "Poisson(4)"], "loss": [[0, 1], ["L", 0]]}, [(3,)]),
    "open": ({"classes": ["Normal(m, 1)", "Logistic(0, 1)"], "reject": 0.4}, [(2,)]),
    "plane": ({"classes": [UNIT, "MultivariateNormal([1, 2], [[2, 0.5], [0.5, 1]])"]}, [()]),
    "polygons": ({"classes": [UNIT, SHIFTED("2, 0"), SHIFTED("1, 3")]}, [()]),
    "general-plane": ({"classes": [UNIT, SHIFTED("m, 1")]}, [(2,)]),
    "singular": ({"classes": [UNIT, "MultivariateNormal([0, 1], [[1, 2], [2, 4]])"]}, [()]),
    "names": (
        {"classes": [UNIT, SHIFTED("2, 1")], "variables": list(map(sympy.Symbol, AWKWARD))},
        [()],
    ),
}


def _maple_piecewise(*parts):
    return next((value for test, value in zip(parts[::2], parts[1::2]) if test()), parts[-1])()


def _bracketed_root(equation, low, high):
    return mp.findroot(equation, (low, high), solver="anderson", verify=False)


def _root(*parts):
    if len(parts) == 1:
        return mp.findroot(*parts[0])
    coefficients = mp.taylor(parts[0], 0, 8, chop=True)
    roots = mp.polyroots(np.trim_zeros(coefficients, "b")[::-1], maxsteps=200)
    return sorted(root for root in roots if mp.im(root) == 0)[int(parts[1]) - 1]


def _integral(function, low, high):
    return mp.quad(function, [low, low + 10, high] if high == mp.inf else [low, high])


# What each system's manual says that its functions mean.
MAPLE = {
    **{name: getattr(mp, name) for name in "exp sqrt ln erfc floor factorial binomial".split()},  # noqa: SIM905
    **{"Pi": mp.pi, "infinity": mp.inf, "undefined": mp.nan, "true": True, "max": max, "abs": abs},
    **{"Beta": mp.beta, "BesselI": mp.besseli, "hypergeom": mp.hyper, "arctan": mp.atan},
    "GAMMA": lambda a, z=0: mp.gammainc(a, z),
    "LambertW": lambda *parts: mp.lambertw(parts[-1], int(parts[0]) if parts[1:] else 0),
    "piecewise": _maple_piecewise,
    "RootOf": _bracketed_root,
    "Int": _integral,
}
MATHEMATICA = {
    **{
        name.title(): getattr(mp, name)
        for name in ["exp", "sqrt", "log", "erfc", "floor", "factorial", "binomial"]
    },  # noqa: SIM905
    **{"Pi": mp.pi, "E": mp.e, "Infinity": mp.inf, "Indeterminate": mp.nan, "Max": max, "Abs": abs},
    **{"Beta": mp.beta, "BesselI": mp.besseli, "Gamma": mp.gammainc, "ArcTan": mp.atan},
    "GammaRegularized": lambda *parts: mp.gammainc(*parts, regularized=True),
    "BetaRegularized": lambda z, a, b: mp.betainc(a, b, 0, z, regularized=True),
    "OwenT": lambda h, a: (
        mp.quad(lambda t: mp.exp(-h * h * (1 + t * t) / 2) / (1 + t * t), [0, a]) / 2 / mp.pi
    ),
    "ProductLog": MAPLE["LambertW"],
    "Root": _root,
}


class Reader:
    """Evaluates either language by recursive descent. An unknown name raises KeyError."""

    LEVELS = [("=", "==", "<>", "!=", "<", "<=", ">", ">="), ("+", "-"), ("*", "/")]
    OPERATORS = {
        "=": "eq",
        "==": "eq",
        "<>": "ne",
        "!=": "ne",
        "<": "lt",
        "<=": "le",
        ">": "gt",
        ">=": "ge",
    }
    OPERATORS |= {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "^": "pow"}

    def __init__(self, text, language):
        maple = language == "maple"
        self.call, self.list = ("()", "[]") if maple else ("[]", "{}")
        self.names = dict(MAPLE if maple else MATHEMATICA)
        text = re.sub(r"#.*" if maple else r"\(\*(?:(?!\(\*).)*?\*\)", "", text)
        word = r"[A-Za-z]\w*" if maple else "[a-zA-Z][a-zA-Z0-9]*"
        head = rf"({word}) := (?:\((.*?)\) -> )?" if maple else rf"({word})(?:\[(.*?)\] :| )= "
        self.token = rf"\d+(?:\.\d+)?|{word}|_Z|#1|\.\.|[<>=!]=|<>|\S"
        *statements, rest = re.split(r":\n" if maple else r";\n", text)
        assert not rest.strip()
        for statement in statements:
            name, arguments, body = re.fullmatch(
                head + "(.*)", statement.strip(), re.DOTALL
            ).groups()
            arguments = (
                [a if maple else a.removesuffix("_") for a in arguments.split(", ")]
                if arguments
                else []
            )
            assert name not in self.names and not self.names.keys() & set(arguments)
            self.define(name, arguments, body)

    def define(self, name, arguments, body):
        self.tokens = [*re.findall(self.token, body, re.ASCII), ""]
        value = self.item()
        assert self.tokens == [""]
        self.names[name] = lambda *values: value(dict(zip(arguments, values, strict=True)))

    def take(self, *marks):
        return self.tokens.pop(0) if self.tokens[0] in marks else None

    def item(self):
        value = self.chain(0)
        if self.take("&"):
            return lambda scope: lambda z: value(scope | {"#1": z})
        return value

    def joined(self, mark, left, right):
        method = getattr(operator, self.OPERATORS[mark])
        return lambda scope: method(left(scope), right(scope))

    def chain(self, level):
        if level == len(self.LEVELS):
            return self.power()
        if level == 1 and self.tokens[0] == "-":  # Maple allows a sign only at the start of a sum
            self.tokens.insert(0, "0")
        left = self.chain(level + 1)
        while mark := self.take(*self.LEVELS[level]):
            left = self.joined(mark, left, self.chain(level + 1))
        return left

    def power(self):
        base = self.atom()
        return self.joined("^", base, self.atom()) if self.take("^") else base

    def items(self, closing):
        found = []
        while not self.take(closing):
            if self.tokens[0].startswith("unknown") and self.tokens[1] == "=":
                found.append(self.tokens.pop(0))
                self.take("=")
            found.append(self.item())
            assert self.take(",", "..") or self.tokens[0] == closing
        return found

    def atom(self):
        token = self.tokens.pop(0)
        if token == "(":
            (inner,) = self.items(")")
            return inner
        if token == self.list[0]:
            items = self.items(self.list[1])

            def listed(scope):
                return [item(scope) for item in items]

            listed.items = items
            return listed
        if token[0].isdigit():
            return lambda scope: mp.mpf(token)
        assert re.match(r"[A-Za-z]|_Z|#1", token), token
        if self.take(self.call[0]):
            parts = self.items(self.call[1])
            return lambda scope: self.apply(token, parts, scope)
        return lambda scope: scope[token] if token in scope else self.names[token]

    def apply(self, name, parts, scope):
        def of(variable):
            return lambda z: parts[0](scope | {variable: z})

        match name:
            case "And" | "Or":
                return (all if name == "And" else any)(part(scope) for part in parts)
            case "Not":
                return not parts[0](scope)
            case "piecewise":
                return self.names[name](*(lambda part=part: part(scope) for part in parts))
            case "Piecewise":
                pairs = (pair.items for pair in parts[0].items)
                return next((value for value, test in pairs if test(scope)), parts[1])(scope)
            case "RootOf":
                return self.names[name](of("_Z"), parts[1](scope), parts[2](scope))
            case "Int":
                return self.names[name](of(parts[1]), parts[2](scope), parts[3](scope))
            case "Integrate":
                return _integral(of("unknown"), *(end(scope) for end in parts[1].items[1:]))
        return self.names[name](*(part(scope) for part in parts))


@cache
def problem_of(name):
    return sb.Problem(**PROBLEMS[name][0])


@pytest.mark.slow
@pytest.mark.parametrize("language", ["maple", "mathematica"])
@pytest.mark.parametrize("name", PROBLEMS)
def test_read_back(name, language):
    general = problem_of(name)
    names = Reader(sb.export(general, language), language).names
    error, g_max = ("bayes_error", "g_max") if language == "maple" else ("bayesError", "gMax")
    size = len(general.variables)
    points = (
        [-7, -0.75, 0.25, 0.875, 1.5, 2.5, 4, 7, 30]
        if size == 1
        else [(0, 0), (1, 3), (2.5, -1), (-4, 2)]
    )
    for values in PROBLEMS[name][1]:
        problem = general.subs(dict(zip(general.parameters, values)))
        numbers = list(map(mp.mpf, values))
        found = [names["classify"](*map(mp.mpf, np.ravel(x).tolist()), *numbers) for x in points]
        assert found == places(problem, points)
        if name == "open":
            assert error not in names and "boundaries" not in names
            continue
        assert math.isclose(names[error](*numbers), problem.error_value(10), rel_tol=1e-8)
        if size == 1:
            assert names["boundaries"](*numbers) == pytest.approx(
                list(map(float, problem.boundaries))
            )
            assert [
                problem.spec.decisions[int(k)] if k >= 0 else None
                for k in names["winners"](*numbers)
            ] == list(problem.winners)
            assert math.isclose(names[g_max](mp.mpf(3), *numbers), problem.g_max.subs(problem.x, 3))
        if "risk" in names:
            assert math.isclose(names["risk"](*numbers), problem.risk)


@pytest.mark.parametrize("language", ["maple", "mathematica"])
@pytest.mark.parametrize("scheme", ["pairwise", "one-vs-rest"])
def test_discriminants_are_read_back(scheme, language):
    rng, labels = np.random.default_rng(0), np.arange(30) % 3
    rule = linear_discriminant(
        (rng.normal(size=(30, 2)) + np.eye(3, 2)[labels]).round(2), labels, scheme
    )
    classify, points = (
        Reader(sb.export(rule, language), language).names["classify"],
        rng.normal(size=(20, 2)),
    )
    assert [classify(*map(mp.mpf, x)) for x in points.tolist()] == rule.classify(points).tolist()


def test_names_that_the_systems_have_taken_are_changed():
    assert "classify := (x, D_, gamma_, mu_1)" in sb.export(problem_of("general"), "maple")
    assert "classify[x_, pD_, gamma_, mu1_]" in sb.export(problem_of("general"), "mathematica")


def test_latex_holds_the_answer():
    text = sb.export(sb.Problem({"fast": "Exponential(2)", "slow": "Exponential(1)"}), "latex")
    assert r"x_{1} &= \ln{\left(2 \right)}" in text
    assert r"\text{slow} \text{ if } x_{1} < x" in text
    assert r"P_e &= \frac{3}{8}" in text


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_and_fits_the_page(tmp_path):
    body = "\n".join(sb.export(problem_of(name), "latex") for name in PROBLEMS)
    preamble = r"\documentclass{article}\usepackage{amsmath,lmodern}\usepackage[T5]{fontenc}"
    (tmp_path / "rules.tex").write_text(
        f"{preamble}\\begin{{document}}\n{body}\\end{{document}}", "utf-8"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "rules.tex"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stdout[-800:]
    assert next(tmp_path.glob("*.pdf")).read_bytes().startswith(b"%PDF")
    assert b"Overfull \\hbox" not in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("language", ["maple", "mathematica"])
@pytest.mark.parametrize(("size", "options"), [(1, {}), (2, {}), (2, {"reject": 0.3})])
def test_kernels_are_written_once_and_read_back(size, options, language):
    rng, labels = np.random.default_rng(0), np.arange(240) % 2
    rule = fit((rng.normal(size=(240, size)) + labels[:, None]).round(2), labels, "kde", **options)
    text, points = sb.export(rule, language), rng.normal(size=(12, size))
    names = Reader(text, language).names
    assert len(re.findall(r"kernel\d[(\[]x\d? [-+]", text)) == 240
    assert [names["classify"](*map(mp.mpf, x)) for x in points.tolist()] == places(
        rule, points.squeeze()
    )
    truth = stats.gaussian_kde(rule.samples[0][labels == 1].T)(points[0])[0]
    assert math.isclose(names["density1"](*map(mp.mpf, points[0].tolist())), truth, rel_tol=1e-8)
    assert len(sb.export(rule, "latex")) < 2000


@pytest.mark.parametrize("language", ["maple", "mathematica"])
def test_large_fitted_classes_are_sums_of_squares(language):
    rng = np.random.default_rng(0)
    means, shapes = rng.normal(size=(2, 9)), [np.cov(rng.normal(size=(9, 30))) for _ in range(2)]
    problem = sb.Problem([sb.MultivariateNormal(*pair) for pair in zip(means, shapes)])
    log_g = Reader(sb.export(problem, language), language).names[
        "log_g1" if language == "maple" else "logG1"
    ]
    truth = stats.multivariate_normal(means[1], shapes[1]).logpdf(means[0]) - math.log(2)
    assert float(log_g(*map(mp.mpf, means[0].tolist()))) == pytest.approx(truth, rel=1e-12)


def test_the_latex_of_a_large_class_has_its_whitening():
    shape = np.cov(np.random.default_rng(0).normal(size=(9, 30))).round(3)
    problem = sb.Problem([sb.MultivariateNormal([k] * 9, shape) for k in (0, 1)])
    text = sb.export(problem, "latex").replace("\\\\\n&\\quad {} ", "")
    rows = np.zeros((9, 9))
    for row, form in zip(rows, re.findall(r"z_\{\d\} &\\approx (.*)", text)):
        for weight, axis in re.findall(r"(-?[\d.]+)u_\{(\d)\}", form.replace(" ", "")):
            row[int(axis) - 1] = float(weight)
    assert rows @ shape @ rows.T == pytest.approx(np.eye(9), abs=1e-4)


def test_many_boundaries_are_decimals_in_latex():
    problem = sb.Problem([sb.Normal(3 * k, 1 + k % 2) for k in range(50)])
    shown = re.findall(r"x_\{\d+\} &\\approx (\S+)", sb.export(problem, "latex"))
    assert list(map(float, shown)) == pytest.approx(list(map(float, problem.boundaries)), rel=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("language", ["maple", "mathematica"])
def test_many_boundaries_stay_exact_and_their_error_is_a_decimal(language):
    problem = sb.Problem([sb.Normal(3 * k, 1 + k % 2) for k in range(45)])
    text = sb.export(problem, language)
    names = Reader(text, language).names
    assert names["boundaries"]() == pytest.approx(list(map(float, problem.boundaries)))
    assert len(re.findall(r"\d\.\d", text)) == 1
    error = names["bayes_error" if language == "maple" else "bayesError"]()
    assert error == pytest.approx(float(problem.error_value(15)))


def many_classes():
    shapes = [[[2 + k % 3, 0.5, 0], [0.5, 1, 0.25], [0, 0.25, 1 + k]] for k in range(13)]
    return sb.Problem(
        [sb.MultivariateNormal([k, -k / 4, 0], shape) for k, shape in enumerate(shapes)]
    )


@pytest.mark.slow
@pytest.mark.parametrize("language", ["maple", "mathematica"])
def test_many_classes_are_exact_sums_of_squares(language):
    text = sb.export(many_classes(), language)
    log_g = Reader(text, language).names["log_g5" if language == "maple" else "logG5"]
    law = stats.multivariate_normal([5, -1.25, 0], [[4, 0.5, 0], [0.5, 1, 0.25], [0, 0.25, 6]])
    assert float(log_g(*map(mp.mpf, (1, 2, 3)))) == pytest.approx(
        law.logpdf([1, 2, 3]) - math.log(13), rel=1e-13
    )
    assert not re.search(r"\d\.\d", text)


@pytest.mark.slow
def test_the_latex_of_many_classes_has_their_centres_and_constants():
    text = sb.export(many_classes(), "latex")
    law = stats.multivariate_normal(cov=[[3, 0.5, 0], [0.5, 1, 0.25], [0, 0.25, 2]])
    assert f"- {math.log(13) - law.logpdf([0, 0, 0]):.6g}" in text
    assert r"+ \frac{1}{4}" in text


def test_a_slow_error_is_left_out():
    shapes = [np.diag([1, 2, 3 + k]) + 0.5 for k in range(4)]
    problem = sb.Problem([sb.MultivariateNormal(*pair) for pair in zip(np.eye(4, 3), shapes)])
    assert "bayes_error" not in sb.export(problem, "maple")


def test_formulas_of_very_many_terms_are_refused():
    problem = sb.Problem([sb.MultivariateNormal([k] * 120, np.eye(120) + 0.5) for k in (0, 1)])
    with pytest.raises(sb.InvalidInput, match="export to Python"):
        sb.export(problem, "maple")


def test_the_latex_of_many_classes_does_not_reuse_the_names_of_variables():
    problem = sb.Problem(many_classes().classes, variables=sympy.symbols("u1 z1 r"))
    lines = sb.export(problem, "latex").splitlines()
    assert lines[4:6] == [r"\text{where } d^2 &= \sum_{j=1}^{3} w_j^2 \\", r"v_{1} &= u_{1} \\"]


def three_constellations():
    normals = [sb.MultivariateNormal([k, k % 2, 0], np.eye(3)) for k in range(15)]
    return [sb.Mixture(normals[k::3], [0.2] * 5) for k in range(3)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "classes",
    [lambda: many_classes().classes, three_constellations],
    ids=["squares", "kernels"],
)
def test_a_class_with_a_prior_of_0_never_wins(classes):
    laws = classes()
    problem = sb.Problem(laws, [0] + [sympy.Rational(1, len(laws) - 1)] * (len(laws) - 1))
    classify = Reader(sb.export(problem, "maple"), "maple").names["classify"]
    assert classify(*map(mp.mpf, (0, 0, 0))) == problem.classify([0, 0, 0]) != 0


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (sympy.acot, "(arctan(1/x))"),
        (sympy.zeta, "Zeta(x)"),
        (lambda x: sympy.zeta(3, x), "Zeta(0, 3, x)"),
    ],
)
def test_functions_that_maple_defines_otherwise(call, text):
    x = sympy.Symbol("x")
    assert Maple({x: "x"}).doprint(call(x)) == text
