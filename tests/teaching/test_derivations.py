"""What a derivation says is true, and each form of it keeps users' text as text."""

import re
import shutil
import subprocess
import sys

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy.core.function import AppliedUndef

import symbolic_bayes as sb
from symbolic_bayes import detection
from symbolic_bayes._documents import Formula, Label
from symbolic_bayes.teaching import Lesson, Step
from tests.oracles.digits import assert_digits

N, M, P = sb.Normal, sb.MultivariateNormal, sb.Problem
mu, q = sympy.symbols("mu q")
s = sympy.Symbol("s", positive=True)
AWKWARD = ['a_b & 5% "*/\n#$x$ <b>|\\input{x} `[^~', "Bệnh nhân Ưu tú ẶỹĐ", "α 中 ß ą", "w" * 300]
ON_THE_LINE = {
    "quadratic": lambda: P({"noise": N(0, 1), "signal": N(2, 1.5)}, [0.3, 0.7]),
    "lambert": lambda: P([sb.Gamma(2, 2), sb.Gamma(5, 1)]),
    "substituted": lambda: P([sb.LogNormal(0, 1), sb.LogNormal(1, 0.5)]),
    "lambert in a square": lambda: P([sb.Rayleigh(1), sb.Maxwell(2)]),
    "cleared": lambda: P([sb.Beta(2, 2), sb.Beta(5, 5)]),
    "logistic": lambda: P([sb.Logistic(0, 1), sb.Logistic(2, 1)], [0.4, 0.6]),
    "mixture": lambda: P([sb.Mixture([N(-2, 1), N(2, 1)]), N(0, 1)]),
    "periodic": lambda: P(
        [sb.Density("(1 + cos(x))/(2*pi)", support=(0, "2*pi")), sb.Uniform(0, "2*pi")]
    ),
    "pieces": lambda: P([N(0, 1), sb.Laplace(0, 2)]),
    "isolated": lambda: P([sb.LogNormal(0, 0.5), N(2, 0.5), sb.Cauchy(9, 1)]),
    "gaps": lambda: P([sb.Uniform(0, 1), sb.Uniform(0.5, 3), sb.Uniform(4, 5)]),
    "identical": lambda: P([N(0, 1), N(0, 1)]),
    "no root": lambda: P([N(0, 1), N(0, 2)], [0.1, 0.9]),
    "prior 0": lambda: P([N(0, 1), N(2, 1)], [0, 1]),
    "counts": lambda: P([sb.Poisson(3), sb.Poisson(7)]),
    "table": lambda: P(
        [sb.Categorical([0.5, 0.3, 0.2]), sb.Categorical([0.1, 0.3, 0.6])], reject=0.4
    ),
    "loss": lambda: P([N(100, 15), N(140, 15)], [0.95, 0.05], loss=[[0, 1], [20, 0]]),
    "reject": lambda: P([N(0, 1), N(2, 1)], reject=0.2),
    "long decimals": lambda: P([N(0.1234567891234, 1.2345678912345), N(np.e, 0.5**0.5)]),
    "many": lambda: P([N(k, 1 + k % 3 / 4) for k in range(60)]),
}
OTHERS = {
    "cases": lambda: P([N(0, 1), N(mu, s)], [q, 1 - q]),
    "counts in symbols": lambda: P([sb.Poisson(1), sb.Poisson(s)]),
    "conic": lambda: P([M([0, 0], np.eye(2)), M([2, 1], [[4, 1], [1, 3]])], loss=[[0, 1], [2, 0]]),
    "arcs": lambda: P(
        [M([0, 0], np.eye(2)), M([3, 0], [[2, 1], [1, 2]]), M([0, 3], np.eye(2) / 4)]
    ),
    "shells": lambda: P([M([0] * 3, np.eye(3)), M([0] * 3, 4 * np.eye(3))]),
    "simulated": lambda: P(
        [sb.Independent([sb.Exponential(k), N(k, 1), N(0, k)]) for k in (1, 2, 3)]
    ),
    "twenty": lambda: P([M([0] * 20, np.eye(20)), M([0.1] * 20, np.diag(np.linspace(1, 2, 20)))]),
    "means in symbols": lambda: P([M([0, 0], np.eye(2)), M([mu, 1], np.eye(2))]),
    "product": lambda: P([sb.Independent([sb.Exponential(k), N(k, 1)]) for k in (1, 2)]),
    "test": lambda: detection.neyman_pearson(ON_THE_LINE["quadratic"](), 0.05),
    "coin": lambda: detection.neyman_pearson(ON_THE_LINE["counts"](), 0.05),
    "minimax": lambda: detection.minimax(P([sb.Uniform(0, 1), sb.Uniform(0.5, 1.5)])),
    "roc": lambda: detection.roc(P([N(0, 1), N(s, 1)])),
    "labels": lambda: P({label: N(2 * k, 1) for k, label in enumerate(AWKWARD)}),
    "names": lambda: P(
        [N(0, 1), N(sympy.Symbol(AWKWARD[0]), 1)], variables=[sympy.Symbol("độ cao_%")]
    ),
}
needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def equations(lesson):
    return [item for step in lesson.steps for item in step.math if isinstance(item, sympy.Eq)]


def step(lesson, title):
    return next(step for step in lesson.steps if step.title == title)


def assert_true(problem):
    """Put the real densities and boundaries into the lesson's equations, and test each."""
    lesson, x = sb.explain(problem), problem.x
    first = 0 if problem.labels[0] == 0 else 1
    curves = {
        sympy.Function(f"g_{k}"): sympy.Lambda(x, prior * law.density(x))
        for k, (prior, law) in enumerate(zip(problem.priors, problem.classes), first)
    }
    points = {
        sympy.Symbol(f"x_{k}"): sympy.N(point, 20) for k, point in enumerate(problem.boundaries, 1)
    }
    known, checked = points | {sympy.Symbol("P_e"): problem.error_value(20)}, 0

    def area_under_the_maximum():
        if problem.classes[0].discrete:
            return sum(max(float(g(k)) for g in curves.values()) for k in range(60))
        grid = np.linspace(-20, 80, 200_001)[1:] - 2.5e-4  # midpoints, so that none is on a jump
        heights = [float(q) * law.pdf(grid) for q, law in zip(problem.priors, problem.classes)]
        edges = [law.cdf(np.array([-20.0, 80.0])) for law in problem.classes]
        beyond = sum(float(q) * (low + 1 - high) for q, (low, high) in zip(problem.priors, edges))
        return np.max(heights, axis=0).sum() * 5e-4 + beyond

    def number(side):
        def total(part):
            _, low, high = part.limits[0]
            if part.function.name == "g_max":
                return area_under_the_maximum()
            curve = sympy.lambdify(x, curves[part.function.func](x), "mpmath")
            if isinstance(part, sympy.Sum):
                return mpmath.fsum(curve(k) for k in range(low, min(high, 200) + 1))
            marks = (k for k in (-8, 0, 8, 100, 140) if low < k < high)
            return mpmath.quad(curve, [float(low), *marks, float(high)])

        side = side.xreplace(known)
        side = side.xreplace(
            {part: sympy.Float(total(part)) for part in side.atoms(sympy.Integral, sympy.Sum)}
        )
        return float(
            side.replace(
                lambda part: part.func in curves, lambda call: curves[call.func](*call.args)
            )
        )

    for equation in equations(lesson):
        if equation.lhs in known or isinstance(equation.lhs, sympy.Integral | sympy.Sum):
            by_grid = "g_max" in str(equation)
            wanted = pytest.approx(number(equation.rhs), rel=2e-6, abs=1e-4 if by_grid else 1e-12)
            assert number(equation.lhs) == wanted, equation
            checked += 1
    assert checked >= 2


@pytest.mark.slow
@pytest.mark.parametrize("name", ON_THE_LINE)
def test_every_boundary_integral_and_error_shown_is_right(name):
    assert_true(ON_THE_LINE[name]())


@pytest.mark.slow
@settings(max_examples=8)
@given(st.lists(st.tuples(st.integers(-4, 4), st.integers(1, 3)), min_size=2, max_size=4))
def test_derivations_of_random_normals_are_right(parameters):
    assert_true(P([N(*pair) for pair in parameters]))


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["quadratic", "lambert", "substituted", "cleared", "logistic", "counts"]
)
def test_the_ratio_and_its_logarithm_are_those_of_the_densities(name):
    problem = ON_THE_LINE[name]()
    lesson, point = sb.explain(problem), sympy.S(2 if name == "counts" else "2/3")
    first, second = (
        prior * law.density(point) for prior, law in zip(problem.priors, problem.classes)
    )
    for title, truth in (
        ("The ratio", first / second),
        ("Its logarithm", sympy.log(first / second)),
    ):
        assert_digits(step(lesson, title).math[-1].rhs.subs(problem.x, point), truth, 20)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("quadratic", "As D > 0, there are two roots"),
        ("no root", "As D < 0, there is no real root"),
        ("lambert", "both real branches"),
        ("substituted", "Put u = log(x)"),
        ("pieces", "(dropped: outside x < 0)"),
        ("isolated", "(dropped: class 2 is better than both there)"),
        ("reject", "(dropped: reject is better than both there)"),
        ("gaps", "A density jumps at 1, 3 and 4"),
        ("loss", "g₀(x) > 20*g₁(x)"),
        ("counts in symbols", "x₁ = floor("),
        ("conic", "the boundary is an ellipse"),
        ("shells", "Gamma(shape=1.5, scale=8)"),
        ("simulated", "estimated by simulation"),
        ("coin", "at random"),
    ],
)
def test_reasons_are_given(name, words):
    assert words in " ".join(str(sb.explain((ON_THE_LINE | OTHERS)[name]())).split())


def test_a_tangency_is_dropped():
    assert "the curves touch" in str(
        sb.explain(P([sb.Beta(2, 2), sb.Uniform(0, 1)], ["2/5", "3/5"]))
    )


@pytest.mark.slow
def test_each_worked_case_holds_at_values_of_its_own():
    problem = OTHERS["cases"]()
    lesson, values = sb.explain(problem), {mu: 1, s: 3, q: sympy.Rational(2, 5)}
    worked = next(
        step
        for step in lesson.steps
        if step.title[:4] == "Case" and "s > 1" in str(Lesson("", [step]))
    )
    named = [e for e in worked.math if isinstance(e, sympy.Eq) and e.lhs.is_Symbol]
    parts = [e.args for e in reversed(named) if e.lhs.name in ("r", "xi", "chi")]
    roots = {e.lhs: e.rhs.subs(parts).subs(values) for e in named if e.lhs.name[:2] == "x_"}
    error = [e.rhs for e in worked.math if str(getattr(e, "lhs", "")) == "P_e"][-1]
    truth = mpmath.quad(
        lambda x: min(0.4 * mpmath.npdf(x), 0.6 * mpmath.npdf(x, 1, 3)),
        [-40, *map(float, roots.values()), 40],
    )
    assert float(error.subs(values).subs(roots)) == pytest.approx(float(truth), rel=1e-12)
    assert "They agree." in str(lesson)


def test_many_classes_and_long_fractions_stay_short():
    assert len(str(sb.explain(ON_THE_LINE["many"]())).splitlines()) < 110
    assert not re.search(r"(?<![.\d])\d{9}", str(sb.explain(ON_THE_LINE["long decimals"]())))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["quadratic", "loss", "cases", "conic", "test"])
def test_the_exercise_sheet_gives_nothing_away(name):
    result = (ON_THE_LINE | OTHERS)[name]()
    lesson, sheet = sb.explain(result), sb.explain(result, answers=False)
    assert sheet.steps[0] == lesson.steps[0] and len(sheet.steps) >= 5
    assert not equations(Lesson("", sheet.steps[1:])) and not re.search(
        r"≈|\.\d{3}|Case \d", str(sheet)
    )


@pytest.mark.slow
@needs_tex
def test_all_lessons_compile_within_the_page(tmp_path):
    steps = [step for make in (ON_THE_LINE | OTHERS).values() for step in sb.explain(make()).steps]
    whole = Lesson("All", steps)
    assert "DISAGREE" not in str(whole) and all(
        isinstance(step.math, sympy.Tuple) for step in steps
    )
    (tmp_path / "all.tex").write_text(whole.latex(), encoding="utf-8")
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True
    )
    assert run.returncode == 0, run.stdout[-800:]
    assert (
        b"Overfull" not in run.stdout
        and b"Missing character" not in (tmp_path / "all.log").read_bytes()
    )


@pytest.mark.slow
@needs_tex
def test_every_latin_greek_and_vietnamese_letter_compiles(tmp_path):
    letters = " ".join(
        chr(code) for code in (*range(33, 0x250), *range(0x370, 0x400), *range(0x1E00, 0x1F00))
    )
    texts = [letters[k : k + 40] for k in range(0, len(letters), 40)]
    blocks = [block for text in texts for block in (Label(text), Formula(sympy.Symbol(text)))]
    (tmp_path / "all.tex").write_text(
        Lesson("All", [Step("Letters", blocks)]).latex(), encoding="utf-8"
    )
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True
    )
    assert run.returncode == 0, run.stdout[-800:]


@pytest.mark.slow
def test_plain_letters_need_no_font_packages():
    assert "fontenc" not in sb.explain(ON_THE_LINE["quadratic"]()).latex()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["labels", "names"])
def test_users_text_stays_text(name):
    lesson = sb.explain(OTHERS[name]())
    markdown = lesson.markdown()
    assert "<b>" not in markdown and r"\input" not in markdown + lesson.latex()
    for table in re.findall(r"(?:^\|.*\n)+", markdown, re.M):
        assert len({row.count("|") for row in table.splitlines()}) == 1
    assert all(
        len(re.findall(r"(?<!\\)\$", paragraph)) % 2 == 0 for paragraph in markdown.split("\n\n")
    )


def test_other_things_are_refused():
    with pytest.raises(sb.InvalidInput, match="Problem.*but got Normal"):
        sb.explain(N(0, 1))


@pytest.mark.slow
def test_a_derivation_on_the_line_loads_no_heavy_package():
    code = "import sys, symbolic_bayes as sb\n"
    code += "str(sb.explain(sb.Problem(['Normal(0, 1)', 'Normal(2, 3)'])))\n"
    code += "print({'scipy', 'sklearn', 'matplotlib', 'pandas'} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
        == "set()\n"
    )


@pytest.mark.slow
def test_a_derivation_has_the_cases_of_its_problem_and_no_others():
    problem = sb.Problem(["LogNormal(0, 1)", "LogNormal(1, b)"])
    worked = [step for step in sb.explain(problem).steps if step.title.startswith("Case")]
    assert len(worked) == len(problem.cases) == 3
    assert sorted(len(step.math.atoms(sympy.Integral)) for step in worked) == [2, 3, 3]


@pytest.mark.slow
def test_a_word_with_an_underscore_is_no_subscript():
    page = sb.explain(sb.Problem(["Normal(mu_1, 1)", "Normal(mean_weight, 1)"])).latex()
    assert r"\mu_{1}" in page and "mean_{weight}" not in page


@pytest.mark.slow
def test_a_root_is_not_compared_with_a_far_end_and_no_nan_is_shown():
    lesson = sb.explain(sb.Problem(["Pareto(0.5, 3)", "Pareto(1, a)"]))
    assert "Suppose that a > 3." in str(lesson) and "nan" not in str(lesson)
    assert len(step(lesson, "Case 1").math.atoms(sympy.Integral)) == 2


def test_discrete_classes_in_the_plane_are_summed():
    problem = sb.Problem([sb.Independent([sb.Bernoulli(p), sb.Poisson(5 * p)]) for p in (0.2, 0.7)])
    assert "running sum" in str(sb.explain(problem))


@pytest.mark.slow
@pytest.mark.parametrize(
    "classes",
    [
        [N(0, 1), N(2, 1)],
        [N(0, 1), N(2, 1.5)],
        [sb.Rayleigh(1), sb.Rayleigh(3)],
        [sb.Logistic(0, 1), sb.Gamma(3, 1)],
        [sb.Poisson(3), sb.Poisson(7)],
        [sb.Uniform(0, 1), sb.Uniform(0.5, 1.5)],
        [M([0, 0], np.eye(2)), M([1, 2], np.eye(2))],
    ],
)
@pytest.mark.parametrize(("size", "loss"), [(0.1, None), (None, None), (None, [[0.25, 1], [3, 0]])])
def test_the_equation_of_a_threshold_holds_at_the_solution_shown(classes, size, loss):
    test = (
        detection.neyman_pearson(P(classes), size)
        if size
        else detection.minimax(P(classes, loss=loss))
    )
    lesson = sb.explain(test)
    known = {e.lhs: e.rhs for e in equations(lesson) if e.lhs.is_Symbol and e.rhs.is_number}
    goal, *solution = step(lesson, "The threshold").math
    assert goal.free_symbols and float((goal.lhs - goal.rhs).subs(known)) == pytest.approx(
        0, abs=2e-6
    )
    for e in [*solution, *step(lesson, "The two probabilities").math]:
        if e.lhs in known and not e.rhs.atoms(AppliedUndef, sympy.MatrixSymbol):
            assert float(e.rhs.subs(known)) == pytest.approx(float(known[e.lhs]), rel=2e-5), e
    assert "DISAGREE" not in str(lesson)


def test_a_roc_of_straight_lines_lists_its_corners():
    text = str(sb.explain(detection.roc(P([sb.Uniform(0, 1), sb.Uniform(0, 2)]))))
    assert "P_D 0.0 0.5 1.0" in " ".join(text.split())


def test_a_threshold_in_symbols_is_derived_in_one_case():
    text = str(sb.explain(detection.neyman_pearson(P([N(0, 1), N(mu, 1)]), 0.05)))
    assert "Suppose that mu > 0" in text and "Φ(-x₁) = 0.05" in text


def test_text_breaks_between_terms_and_claims_no_gap_in_a_whole_line():
    lines = str(sb.explain(P([N(k, 1 + k / 10) for k in range(7)]))).splitlines()
    assert all(line.count("(") == line.count(")") and len(line) <= 100 for line in lines)
    assert "elsewhere" not in str(sb.explain(ON_THE_LINE["pieces"]()))


@pytest.mark.slow
def test_a_method_is_told_when_nothing_was_solved_before():
    code = (
        "import symbolic_bayes as sb\n"
        "classes = [sb.Independent([sb.Bernoulli(p), sb.Poisson(5 * p)]) for p in (0.2, 0.7)]\n"
        "assert 'running sum' in str(sb.explain(sb.Problem(classes)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.slow
def test_polynomials_of_high_degree_are_not_multiplied_out():
    posteriors = sb.Problem([sb.Beta(31, 71), sb.Beta(4500, 5500)])
    assert "The two agree." in str(sb.explain(posteriors))


@pytest.mark.slow
def test_decimal_priors_are_written_alike_for_every_class():
    lesson = str(sb.explain(P([N(0, 1), N(mu, 1), N(2, 1)], [0.5, 0.25, 0.25])))
    assert "4*0.25" not in lesson
    assert "log(0.5/0.25)" in lesson


def test_a_working_that_holds_in_part_of_its_case_says_so():
    lesson = str(sb.explain(P([N(0, 1), N(1, 1)], reject=s)))
    assert "Suppose that s ≥ 1/2. The working is for s > 1;" in lesson


def test_a_certain_class_in_symbols_has_no_error():
    assert "P_e = 0" in str(sb.teaching.explain(P([N(0, 1), N(mu, 1)], [1, 0])))


def test_a_hyperboloid_of_two_sheets_is_one_surface():
    problem = P([M([0, 0, 0], np.eye(3)), M([0, 0, 0], np.diag([4, 0.8, 0.8]))])
    assert "is a hyperboloid of two sheets." in " ".join(str(sb.teaching.explain(problem)).split())
