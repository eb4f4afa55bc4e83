"""The paper's procedures, and worksheets as their authors type them."""

import mpmath
import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Rational, log, sqrt

import symbolic_bayes as sb
from symbolic_bayes.maple import run_maple
from symbolic_bayes.maple.laws import LAWS

x, m1, m2, s1, s2 = sympy.symbols("x m1 m2 s1 s2")
WORKSHEET = """restart: with(Statistics): Digits := 30:
q := 0.5:   # the first prior; or one half
g1 := x -> q*exp(-x^2/2)/sqrt(2*Pi):
g2 := x -> (1 - q)*PDF(Normal(2, 1), x):
saiso([g1(x),
       g2(x)]);
"""


@pytest.mark.parametrize(
    "text",
    [
        WORKSHEET,
        "\ufeff" + WORKSHEET.replace("\n", "\r\n"),
        WORKSHEET.replace("\n", "\r"),
        "".join(f"> {line}\n" for line in WORKSHEET.splitlines()),
        "".join(f"[> {line}\n" for line in WORKSHEET.splitlines()),
        "(* two\nlines; *)" + WORKSHEET.replace("PDF", "Statistics:-PDF").replace("->", "→"),
        WORKSHEET.replace("g1 := x ->", "g1(x) :=").replace("g2", "g[2]").rstrip(";\n"),
        WORKSHEET.replace("q := 0.5", "X := RandomVariable(Normal(2, 1))")
        .replace("PDF(Normal(2, 1)", "PDF(X")
        .replace("saiso", "q := evalf(1/2): saiso"),
    ],
)
def test_a_worksheet_runs_however_it_was_saved(text):
    (error,) = run_maple(text)
    with mpmath.workdps(40):
        assert abs(error / mpmath.ncdf(-1) - 1) < 1e-29


def test_only_statements_with_a_semicolon_are_shown():
    shown = run_maple("restart; with(Statistics); a := 0.25; b := 2: a + b; f := t -> a*t;")
    t = sympy.Symbol("t")
    assert shown == [Rational(1, 4), Rational(9, 4), sympy.Lambda(t, t / 4)]


def test_evalf_rounds_only_what_is_shown():
    shown = run_maple("c := evalf[3](Pi); evalf(%, 20); Digits := 5: 2*c - Pi; evalf([1/3]);")
    assert list(map(str, shown)) == ["3.14", "3.1415926535897932385", "3.14", "[0.33333]"]


def test_names_are_looked_up_when_they_are_used():
    text = "f := x -> a*x: g := a + 1: a := 2: [f(3), g]; a := 'a': f(3); restart: g;"
    assert run_maple(text) == [[6, 3], 3 * sympy.Symbol("a"), sympy.Symbol("g")]


def test_maples_constants_and_functions():
    shown = run_maple("sqrt(E)^2; gamma; h := unapply(y^2, y): h(3); Beta(1, 2); GAMMA(4);")
    assert shown == [sympy.Symbol("E"), sympy.EulerGamma, 9, Rational(1, 2), 6]


DENSITIES = {
    "Bernoulli(0.3)": stats.bernoulli(0.3).pmf(1),
    "Beta(2, 1)": 2,
    "Binomial(4, 0.3)": stats.binom(4, 0.3).pmf(1),
    "Cauchy(2, 3)": stats.cauchy(2, 3).pdf(1),
    "ChiSquare(3)": stats.chi2(3).pdf(1),
    "Erlang(2, 3)": stats.erlang(3, scale=2).pdf(1),
    "Exponential(2)": stats.expon(scale=2).pdf(1),
    "FRatio(2, 3)": stats.f(2, 3).pdf(1),
    "Gamma(2, 3)": stats.gamma(3, scale=2).pdf(1),
    "Geometric(0.3)": stats.geom(0.3, loc=-1).pmf(1),
    "Gumbel(2, 3)": stats.gumbel_r(2, 3).pdf(1),
    "InverseGaussian(2, 3)": stats.invgauss(2 / 3, scale=3).pdf(1),
    "Laplace(2, 3)": stats.laplace(2, 3).pdf(1),
    "Logistic(2, 3)": stats.logistic(2, 3).pdf(1),
    "LogNormal(2, 3)": stats.lognorm(3, scale=np.exp(2)).pdf(1),
    "Maxwell(2)": stats.maxwell(scale=2).pdf(1),
    "NegativeBinomial(2, 0.3)": stats.nbinom(2, 0.3).pmf(1),
    "Normal(2, 3)": stats.norm(2, 3).pdf(1),
    "Pareto(0.5, 3)": stats.pareto(3, scale=0.5).pdf(1),
    "Poisson(2)": stats.poisson(2).pmf(1),
    "Rayleigh(2)": stats.rayleigh(scale=2).pdf(1),
    "StudentT(3)": stats.t(3).pdf(1),
    "Triangular(0, 5, 2)": stats.triang(0.4, 0, 5).pdf(1),
    "Uniform(-2, 3)": 0.2,
    "Weibull(2, 3)": stats.weibull_min(3, scale=2).pdf(1),
}


@pytest.mark.parametrize("law", DENSITIES)
def test_a_law_has_maples_parameters(law):
    assert float(run_maple(f"PDF({law}, 1);")[0]) == pytest.approx(DENSITIES[law], rel=1e-12)


def test_every_law_is_checked():
    assert {law.split("(")[0] for law in DENSITIES} == {
        n.removesuffix("Distribution") for n in LAWS
    }


def test_the_error_of_counts_is_a_sum():
    (error,) = run_maple("saiso([0.4*PDF(Geometric(1/2), k), 0.6*PDF(Poisson(2), k)]);")
    k = np.arange(100)
    wanted = np.minimum(0.4 * 0.5 ** (k + 1), 0.6 * stats.poisson(2).pmf(k)).sum()
    assert float(error) == pytest.approx(wanted, rel=1e-13)


@pytest.mark.parametrize(
    "text",
    [
        "p := PDF(Poisson(l), x): q := PDF(Poisson(m), x): l := 30: m := 40: saiso([p/2, q/2]);",
        "f := unapply(PDF(Poisson(l), t)/2, l, t): saiso([f(30, x), f(40, x)]);",
        "f(t) := PDF(Poisson(l), t)/2: l := 30: p := f(x): l := 40: saiso([p, f(x)]);",
    ],
)
def test_counts_are_still_summed_after_a_substitution(text):
    wanted = stats.poisson([[30], [40]]).pmf(np.arange(200)).min(axis=0).sum() / 2
    assert float(run_maple(text)[0]) == pytest.approx(wanted, rel=1e-12)


@pytest.mark.parametrize(
    "functions",
    [
        "(f(30, x) + f(31, x))/2, f(40, x)",
        "f(30, x - 1), f(40, x - 1)",
        "PDF(Poisson(30), x - 1)/2, PDF(Poisson(40), x - 1)/2",
    ],
)
def test_counts_that_cannot_be_summed_are_not_integrated(functions):
    with pytest.raises(sb.InvalidInput, match="discrete law"):
        run_maple(f"f(l, t) := PDF(Poisson(l), t)/2: saiso([{functions}]);")


def test_a_product_of_densities_is_a_class_in_the_plane():
    text = "g := m -> PDF(Normal(m, 1), x)*PDF(Normal(m, 1), y)/2: saiso([g(0), g(2)]);"
    assert float(run_maple(text)[0]) == pytest.approx(stats.norm.cdf(-(2**0.5)), rel=1e-13)


def test_the_advice_to_normalize_can_be_followed():
    with pytest.raises(sb.InvalidInput, match="normalize=True"):
        run_maple("saiso([exp(-x^2/2), exp(-(x-2)^2/2)]);")
    (error,) = run_maple("saiso([exp(-x^2/2), exp(-(x-2)^2/2)], normalize=True);")
    assert float(error) == pytest.approx(stats.norm.cdf(-1))


def test_nhandang_in_a_worksheet():
    text = "f1 := (x, y) -> exp(-x^2-y^2): Nhandang([f1(x, y), f1(x - 3, y), 2, 0]);"
    assert str(run_maple(text)[0].lhs) == "f[2]"


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ("saiso := proc(L) end proc:", "built in"),
        ("for i from 1 to 3 do", "programming"),
        ("plot(x, x = 0..1);", "plot is not defined"),
        ("with(plots):", "Statistics"),
        ("f := x -> __import__('os'):", "__import__"),
        ("b := 1 c := 2;", "end the statement"),
        ("a(2);", "not a function"),
        ("e^x;", "exp"),
        ("sqrt(2*pi);", "write Pi"),
        ("Pi := 3:", "constant"),
        ("Digits := 0:", "digits"),
        ("PDF(Moyal(0, 1), x);", "not a law"),
        ("PDF(Normal(0, -1), x);", "sd > 0"),
        ("PDF(Normal(0), x);", "Normal"),
        ("g := x -> g(x): g(1);", "nested"),
        ("b := b + 1: b;", "nested"),
        ("b := 9^90:" + "b := b*b:" * 40, "too l"),
        ("b := x:" + "b := sin(b) + cos(b):" * 40, "too long"),
    ],
    ids=lambda value: value[:25],
)
def test_anything_else_is_refused_with_its_line(last, cause):
    with pytest.raises(sb.InvalidInput, match=f"line 3: .*{cause}"):
        run_maple(f"a := 1:  # fine\n\n{last}\n")


def bell(mean, sd):
    return f"exp(-(x - {mean})^2/(2*{sd}^2))/({sd}*sqrt(2*Pi))"


@pytest.mark.slow
@pytest.mark.parametrize("write", [bell, "Normal({}, {})".format])
def test_g_max_has_the_papers_roots(write):
    envelope = sb.g_max([write(m1, s1), write(m2, s2)], assume="0 < s1 < s2")
    radical = s1 * s2 * sqrt((m1 - m2) ** 2 + 2 * (s2**2 - s1**2) * log(s2 / s1))
    papers = [(m1 * s2**2 - m2 * s1**2 + side * radical) / (s2**2 - s1**2) for side in (-1, 1)]
    values = {m1: 1, m2: 3, s1: 2, s2: 5}
    ours = [float(condition.rhs.subs(values)) for _, condition in envelope.args[:2]]
    assert ours == pytest.approx([float(root.subs(values)) for root in papers])


@pytest.mark.slow
@pytest.mark.parametrize(("mean", "sd"), [(2, 1), (0, 1), (-1, 3), (0, Rational(1, 2))])
def test_g_max_holds_in_every_case(mean, sd):
    envelope = sb.g_max([bell(0, 1), bell(m2, s2)]).subs({m2: mean, s2: sd})
    grid = np.linspace(-3, 3, 7)
    wanted = np.maximum(stats.norm.pdf(grid), stats.norm.pdf(grid, mean, float(sd)))
    assert [float(envelope.subs(x, point)) for point in grid] == pytest.approx(wanted)


def test_entries_of_lists():
    values = run_maple(
        "q := [0.25, 0.75]: m := [[0, 1], [2, 1]]:"
        "g := (i, x) -> q[i]*exp(-(x - m[i][1])^2/2)/sqrt(2*Pi):"
        "q[-1]; saiso([g(1, x), g(2, x)]);"
    )
    cut = 1 - np.log(3) / 2
    error = stats.norm.sf(cut) / 4 + 3 * stats.norm.cdf(cut - 2) / 4
    assert list(map(float, values)) == pytest.approx([0.75, error], rel=1e-13)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("q[3];", "entries 1 to 2"),
        ("q[0];", "entries 1 to 2"),
        ("q[1] := 3;", "assign the whole list"),
        ("saiso([g, g]);", "without its argument"),
    ],
)
def test_a_refusal_quotes_its_own_line(statement, cause):
    with pytest.raises(sb.InvalidInput) as refusal:
        run_maple(f"q := [1, 2]: g := x -> x:\r\n{statement}\r\nq;")
    assert str(refusal.value).startswith(f"line 2: cannot read {statement!r}")
    assert cause in str(refusal.value)


def test_the_procedures_normalize_a_density_that_asks_for_it():
    law = sb.Density("exp(-x^2)", normalize=True)  # its peak is 0.56
    assert sb.Nhandang([law, "0.8*exp(-x^2)", 0]).lhs.indices == (2,)


def test_a_count_has_no_mass_between_the_integers():
    with pytest.raises(sb.InvalidInput, match="no density"):
        sb.Nhandang([sb.Poisson(2), sb.Poisson(3), 2.5])


def test_restart_may_follow_a_function_that_was_never_called():
    assert sb.run_maple("h := x -> x: g := x -> h(x): restart: 1;") == [1]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("[evalf(Pi, 20), evalf(Pi, 5), 1/3];", "[3.1415926535897932385, 3.1416, 1/3]"),
        ("q := [evalf(Pi, 8), evalf(Pi, 3)]: q[1];", "3.1415927"),
        ("evalf([1/3, [2/3]], 3);", "[0.333, [0.667]]"),
        ("q := [a, 1/3]: a := evalf(Pi, 3): q;", "[3.14, 1/3]"),
    ],
)
def test_each_entry_of_a_list_has_its_own_digits(text, shown):
    assert str(run_maple(text)[0]) == shown


def test_a_subscript_is_not_mistaken_for_part_of_another_name():
    with pytest.raises(sb.InvalidInput, match="one name"):
        run_maple("q[1] := 2: q1 := 3: q[1];")


def test_an_entry_of_a_list_is_no_name():
    assert run_maple("q := [2, 5]: q1 := 3: q[1]; q1;") == [2, 3]


def test_a_function_may_return_a_list():
    assert run_maple("f := x -> [x, 1]; f(2);")[1] == [2, 1]
