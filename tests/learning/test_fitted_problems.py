"""Problems fitted to samples, against NumPy, SciPy and scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy import stats
from sklearn import datasets
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.estimator_checks import parametrize_with_checks

import symbolic_bayes as sb
from symbolic_bayes.learning import BayesClassifier, diagonalise, fit, from_sklearn
from tests.oracles.digits import assert_digits

IRIS, CODES = datasets.load_iris(return_X_y=True, as_frame=True)
SPECIES = CODES.map(dict(enumerate(["setosa", "versicolor", "virginica"])))
WINE = datasets.load_wine(return_X_y=True)
PAIR = [0, 0, 0, 1, 1, 1]


def test_iris_overlap_as_published():
    assert_digits(fit(IRIS[50:], SPECIES[50:]).overlap, "0.049317571374493766", 14)


@pytest.mark.parametrize(
    "X, y", [(IRIS.to_numpy(), CODES.to_numpy()), WINE], ids=["exact", "doubles"]
)
@pytest.mark.parametrize("model", ["normal", "shared", "diagonal", "equal-means"])
def test_normal_estimates(model, X, y):
    problem, parts = fit(X, y, model), [X[y == k] for k in range(3)]
    pooled = sum(np.cov(part.T) * (len(part) - 1) for part in parts) / (len(X) - 3)
    for law, prior, part in zip(problem.classes, problem.priors, parts):
        gaps = part - X.mean(axis=0)
        spread = {
            "normal": np.cov(part.T),
            "shared": pooled,
            "diagonal": np.diag(part.var(axis=0, ddof=1)),
            "equal-means": gaps.T @ gaps / len(part),
        }[model]
        assert law.arrays[0] == pytest.approx(
            (X if model == "equal-means" else part).mean(axis=0), rel=1e-13
        )
        assert law.arrays[1] == pytest.approx(spread, rel=1e-10)
        assert prior == sympy.Rational(len(part), len(X))


def test_short_decimals_are_exact():
    """In doubles these two variances differ, which would add a boundary far away."""
    assert fit([0.1, 0.2, 0.3, 0.7, 0.8, 0.9], PAIR).boundaries == (sympy.S.Half,)
    assert fit(np.array([1, 2, 3, 5, 6, 7]) + 10**12, PAIR).error == sb.Phi(-2)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["normal", sb.Gamma, sb.LogNormal, sb.Rice])
def test_formulas_are_short_and_keep_their_digits(model):
    problem = fit(np.random.default_rng(0).gamma(np.repeat([2, 6], 50)), [0] * 50 + [1] * 50, model)
    exact = sb.Problem.from_spec(problem.spec)
    shown = (
        problem.boundaries,
        problem.g_max,
        problem.error,
        problem.regions,
        problem.boundary_equation(0, 1),
    )
    assert max(len(str(part)) for part in shown) < 260
    assert "optimistic" in repr(problem) and "optimistic" in problem._repr_html_()
    at = {problem.x: 3}
    for ours, theirs in (
        (problem.error, exact.error_value(28)),
        (problem.boundaries[-1], exact.boundaries[-1]),
        (problem.g_max.subs(at), exact.g_max.subs(at)),
        (problem.discriminant(1).subs(at), exact.discriminant(1).subs(at)),
    ):
        assert_digits(ours, theirs, 25)


@pytest.mark.slow
def test_formulas_in_the_plane():
    problem = fit(IRIS.iloc[:, 2:], SPECIES)
    equation = problem.boundary_equation("versicolor", "virginica")
    assert [x.name for x in problem.variables] == list(IRIS.columns[2:])
    assert len(str(equation)) < 200 and sb.quadric(equation, problem.variables).kind == "ellipse"
    point = dict(zip(problem.variables, (4, 1)))
    assert [label for label, region in problem.regions.items() if region.subs(point)] == [
        "versicolor"
    ]
    copy = pickle.loads(pickle.dumps(problem))
    assert (
        copy.boundary_equation("versicolor", "virginica") == equation
        and copy.notes == problem.notes
    )


def test_columns_are_matched_by_name():
    problem = fit(IRIS.assign(species=SPECIES), "species")
    wanted = problem.classify(IRIS.to_numpy())
    shuffled = IRIS[IRIS.columns[::-1]].assign(note="seen")
    assert (problem.classify(shuffled) == wanted).all()
    assert (problem.classify(shuffled.to_dict("records")) == wanted).all()
    assert problem.classify(shuffled.iloc[70]) == wanted[70]
    with pytest.raises(sb.InvalidInput, match="no column 'sepal length"):
        problem.classify(IRIS.rename(columns=str.upper))


def test_priors_and_costs():
    q = sympy.Symbol("q")
    general = fit([1, 2, 3, 5, 6, 7], list("aaabbb"), priors={"b": 1 - q, "a": q})
    assert general.subs(q, 0.8).boundaries == (4 + sympy.log(4) / 4,)
    assert fit([1, 2, 3, 5, 6, 7], PAIR, reject=0.1).classify(4) is sb.REJECT


@pytest.mark.slow
def test_equal_means_on_common_axes():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.normal(size=(30, 3)) @ rng.normal(size=(3, 3)) for _ in range(2)]) + 5
    problem = fit(X, [0] * 30 + [1] * 30, "equal-means", [0.3, 0.7], mean=5)
    found, (first, second) = diagonalise(problem), (law.arrays[1] for law in problem.classes)
    assert first == pytest.approx((X[:30] - 5).T @ (X[:30] - 5) / 30)
    assert found.axes.T @ first @ found.axes == pytest.approx(np.eye(3), abs=1e-10)
    assert found.axes.T @ second @ found.axes == pytest.approx(np.diag(found.ratios), abs=1e-9)
    rule = sympy.lambdify(problem.variables, found.rule.subs(found.coordinates))
    assert (rule(*X.T) == (problem.classify(X) == 0)).all()


FAMILIES = {
    sb.Normal: ((1, 2), stats.norm),
    sb.LogNormal: ((1, 0.5), lambda m, s: stats.lognorm(s, scale=np.exp(m))),
    sb.Laplace: ((1, 2), stats.laplace),
    sb.Logistic: ((1e3, 2), stats.logistic),
    sb.Cauchy: ((1, 1e-3), stats.cauchy),
    sb.StudentT: ((3, 1, 2), stats.t),
    sb.Gumbel: ((2, 1), lambda s, m: stats.gumbel_r(m, s)),
    sb.Exponential: ((2,), lambda rate: stats.expon(scale=1 / rate)),
    sb.Gamma: ((0.3, 2), lambda k, s: stats.gamma(k, scale=s)),
    sb.ChiSquared: ((3,), stats.chi2),
    sb.GammaInverse: ((3, 2), lambda k, s: stats.invgamma(k, scale=s)),
    sb.GaussianInverse: ((2, 3), lambda m, k: stats.invgauss(m / k, scale=k)),
    sb.Weibull: ((2, 3), lambda s, k: stats.weibull_min(k, scale=s)),
    sb.Rayleigh: ((2,), lambda s: stats.rayleigh(scale=s)),
    sb.Maxwell: ((2,), lambda s: stats.maxwell(scale=s)),
    sb.Nakagami: ((2, 3), lambda k, spread: stats.nakagami(k, scale=spread**0.5)),
    sb.Pareto: ((2, 3), lambda m, k: stats.pareto(k, scale=m * (1 - 1e-14))),
    sb.FDistribution: ((4, 6), stats.f),
    sb.Beta: ((2, 5), stats.beta),
    sb.Uniform: ((1, 3), lambda a, b: stats.uniform(a, (b - a) * (1 + 1e-14))),
    sb.Triangular: ((1, 5, 2), lambda a, b, c: stats.triang((c - a) / (b - a), a, b - a)),
    sb.NoncentralChiSquared: ((3, 4), stats.ncx2),
    sb.Rice: ((3, 1), lambda nu, s: stats.rice(nu / s, scale=s)),
    sb.Bernoulli: ((0.3,), stats.bernoulli),
    sb.Poisson: ((3,), stats.poisson),
    sb.Geometric: ((0.3,), stats.geom),
    sb.NegativeBinomial: ((3, 0.4), stats.nbinom),
}


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)
def test_the_likelihood_is_largest(family):
    truth, frozen = FAMILIES[family]
    values = frozen(*truth).rvs(600, random_state=5)
    problem = fit(values, [0] * 300 + [1] * 300, family)
    found = np.array(problem.classes[0].parameters, float)

    def likelihood(parameters):
        law = frozen(*parameters)
        return (law.logpmf if family.discrete else law.logpdf)(values[:300]).sum()

    nearby = [found * (1 + side * 1e-5 * unit) for unit in np.eye(len(found)) for side in (-1, 1)]
    assert likelihood(found) >= max(map(likelihood, [truth, *nearby])) - 1e-10
    assert 0.4 < problem.error_value(5) <= 0.5


@pytest.mark.slow
def test_every_family_of_the_library_is_checked():
    exported = (getattr(sb, name) for name in sb.__all__)
    ours = {kind for kind in exported if isinstance(kind, type) and issubclass(kind, sb.Family)}
    assert ours == {*FAMILIES, sb.Binomial, sb.Family}


def test_counts_and_known_parameters():
    assert fit([1, 2, 3, 5, 6, 7], PAIR, sb.Binomial, n=10).classes[0] == sb.Binomial(10, 0.2)
    assert fit([1, 1, 2, 2, 2, 3], PAIR, "categorical").error == sympy.Rational(1, 6)
    assert fit([2, 3, 4, 5, 6, 9], PAIR, sb.Pareto, minimum=1).classes[1].minimum == 1
    naive = fit(IRIS, SPECIES, sb.Gamma)
    assert naive.classes[1].components[2] == fit(IRIS.iloc[:, 2], SPECIES, sb.Gamma).classes[1]
    assert np.mean(naive.classify(IRIS) == SPECIES) > 0.94


@pytest.mark.slow
@pytest.mark.parametrize("X, y", [WINE, (IRIS[50:], SPECIES[50:]), (WINE[0][:, :1], WINE[1])])
@pytest.mark.parametrize(
    "make",
    [
        lambda k: LinearDiscriminantAnalysis(store_covariance=True),
        lambda k: LinearDiscriminantAnalysis(
            store_covariance=True, priors=[0.1] * (k - 1) + [1.1 - k / 10]
        ),
        lambda k: LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.2),
        lambda k: QuadraticDiscriminantAnalysis(reg_param=0.1),
        lambda k: GaussianNB(var_smoothing=1e-3),
    ],
)
def test_from_sklearn(make, X, y):
    model = make(len(set(y))).fit(X, y)
    problem = from_sklearn(model)
    assert problem.posterior(X) == pytest.approx(model.predict_proba(X), abs=1e-10)
    assert (problem.classify(X) == model.predict(X)).all()


@pytest.mark.slow
@parametrize_with_checks([BayesClassifier(model) for model in ("normal", "shared", "kde")])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.slow
def test_cross_validation():
    ours, theirs = (
        cross_val_score(model, IRIS, SPECIES)
        for model in (BayesClassifier("shared"), LinearDiscriminantAnalysis())
    )
    assert ours.tolist() == theirs.tolist()
    assert BayesClassifier().fit(IRIS, SPECIES).problem_.variables[0].name == IRIS.columns[0]


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: fit([1, 2, None, 5, 6, 7], PAIR), "row 2 of column 'x' is missing"),
        (lambda: fit({"a": [1, 2, "x", 5, 6, 7]}, PAIR), "row 2 of column 'a' holds 'x'"),
        (lambda: fit(IRIS.assign(one=1), SPECIES), "column 'one' is constant"),
        (lambda: fit([1, 1, 1, 5, 6, 7], PAIR), "constant in class 0"),
        (lambda: fit([1, 1, 1, 5, 5, 5], PAIR, "shared"), "within every class"),
        (
            lambda: fit(IRIS.assign(sum=IRIS.sum(axis=1)), SPECIES),
            "column 'sum' .* in class 'setosa'",
        ),
        (lambda: fit(IRIS.assign(third=IRIS.iloc[:, 0] / 3), SPECIES, "shared"), "column 'third'"),
        (lambda: fit(IRIS[:53], SPECIES[:53]), "class 'versicolor' has 3 rows"),
        (lambda: fit(IRIS[48:53], SPECIES[48:53], "shared"), "needs at least 6 rows"),
        (lambda: fit([1e200, 2, 3, 5, 6, 7], PAIR), "rescale"),
        (lambda: fit(IRIS, SPECIES, "qda"), "must be one of 'normal'"),
        (lambda: fit(IRIS, SPECIES, sb.Gamma(1, 1)), "without parameters"),
        (lambda: fit(IRIS, SPECIES, bandwidth=1), "no option 'bandwidth'"),
        (lambda: fit(IRIS, SPECIES, "kde", bandwidth=-1), "bandwidth must be a positive"),
        (lambda: fit([1, 2, 3, 5, 0, 7], PAIR, sb.Gamma), "column 'x', row 4 is 0"),
        (lambda: fit([1, 2, 3, 5, 6, 7], PAIR, sb.Binomial), "pass n="),
        (lambda: fit([1, 2, 3, 5, 6, 7], PAIR, sb.NegativeBinomial), "class 0, .* fit a Poisson"),
        (lambda: from_sklearn(LinearDiscriminantAnalysis().fit(*WINE)), "store_covariance=True"),
        (lambda: from_sklearn(GaussianNB()), "not fitted"),
        (lambda: from_sklearn("lda"), "not str"),
        (lambda: diagonalise(fit(IRIS[50:], SPECIES[50:])), "one mean"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(sb.InvalidInput, match=words):
        call()


LENGTHS = {
    "a": [1.1, 2.3, 3.2, 2.9, 5.4, 6.1, 7.7, 6.3],
    "b": [0.4, 0.1, 0.9, 0.3, 1.2, 0.7, 0.8, 1.9],
}
KINDS = list("sssstttt")


def test_the_label_column_in_any_table():
    frame = pd.DataFrame(LENGTHS | {"kind": KINDS})
    expected = fit(LENGTHS, KINDS).error_value()
    for table in (frame.to_dict("records"), frame.to_records(index=False)):
        assert fit(table, "kind").error_value() == expected
        assert fit(table, "kind").classify(table).tolist() == KINDS
    assert fit(frame.to_numpy(), 2).error_value() == expected


def test_single_precision():
    frame = pd.DataFrame(LENGTHS)
    assert fit(frame.astype("float32"), KINDS).classes[0].mean == fit(frame, KINDS).classes[0].mean
    with pytest.raises(sb.InvalidInput, match="'inches' is constant, or a combination"):
        fit(frame.assign(inches=frame["a"] / 2.54).astype("float32"), KINDS, "shared")


def test_what_doubles_would_lose_is_refused():
    with pytest.raises(sb.InvalidInput, match="subtract an offset"):
        fit(np.array([1, 20, 300, 200, 900, 700, 800, 500]) + 10**18, KINDS)
    with pytest.raises(sb.InvalidInput, match="row 1"):
        fit(LENGTHS["a"], KINDS).classify(np.ma.masked_equal([1, -999], -999))


@pytest.mark.parametrize(
    ("model", "option"), [("equal-means", "mean"), ("kde", "bandwidth")], ids=["mean", "bandwidth"]
)
def test_an_option_whose_square_is_no_double_is_refused(model, option):
    rows = np.random.default_rng(0).normal(size=(20, 2))
    with pytest.raises(sb.InvalidInput, match=f"{option} is beyond 1e100"):
        sb.learning.fit(rows, np.arange(20) % 2, model, **{option: 1e200})
