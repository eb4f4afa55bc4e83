"""Classes from rows without labels: unequal spreads where the rows ask for them, and only there."""

import contextlib

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy import special, stats
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import symbolic_bayes as sb
from symbolic_bayes.learning import NoSeparation, fit_unlabelled, from_sklearn, true_error


def quantiles(count):
    return special.ndtri((np.arange(count) + 0.5) / count)


@pytest.mark.parametrize(
    ("first", "mean", "sd"),
    [(1000, 8, 5), (200, 13, 5), (1800, 13, 5), (500, 6, 2), (1500, 9, 0.2)],
)
def test_unequal_spreads_on_the_line(first, mean, sd):
    rule = fit_unlabelled(np.r_[quantiles(first), mean + sd * quantiles(2000 - first)])
    truth = sb.Problem(
        [sb.Normal(0, 1), sb.Normal(mean, sd)], [first, 2000 - first], normalize=True
    )
    assert float(true_error(rule, truth)) <= 1.02 * float(truth.error) + 1e-9
    assert float(rule.error) == pytest.approx(float(truth.error), rel=0.1, abs=1e-9)


@pytest.mark.parametrize(
    "covariances",
    [
        [0.1 * np.eye(2), 2 * np.eye(2)],
        [np.diag([0.3, 30])] * 2,
        [np.diag([0.1, 4]), [[1, 0.8], [0.8, 1]]],
    ],
    ids=["round", "long and parallel", "turned"],
)
def test_unequal_spreads_in_the_plane(covariances):
    rng, means = np.random.default_rng(0), ([0, 0], [4, 0])
    pairs = list(zip(means, covariances))
    rule = fit_unlabelled(np.vstack([rng.multivariate_normal(*pair, 600) for pair in pairs]))
    truth = sb.Problem([sb.MultivariateNormal(*pair) for pair in pairs])
    assert float(true_error(rule, truth)) < 1.2 * float(truth.error) + 1e-4


def test_equal_spreads_keep_the_textbook_rule():
    rng = np.random.default_rng(1)
    rows = rng.normal(size=(400, 3)) + np.repeat([[0, 0, 0], [4, 0, 0]], 200, axis=0)
    assert fit_unlabelled(rows).model == "unlabelled"


def test_three_classes_reach_the_likelihood_of_scikit_learn():
    rng = np.random.default_rng(2)
    rows = np.r_[rng.normal(0, 0.5, 500), rng.normal(3, 1, 300), rng.normal(8, 1.5, 200)][:, None]
    peer = GaussianMixture(3, tol=1e-9, max_iter=999, random_state=0).fit(rows)
    wanted = peer.predict_proba(rows)[:, peer.means_[:, 0].argsort()]
    assert fit_unlabelled(rows, classes=3).posterior(rows) == pytest.approx(wanted, abs=0.02)


def test_the_species_of_iris_are_found():
    iris = load_iris()
    table = pd.DataFrame(iris.data, columns=list("abcd"))
    assert np.mean(fit_unlabelled(table, classes=3).classify(table) == iris.target) > 0.95


def test_a_known_sd_holds_for_every_class():
    rule = fit_unlabelled([0, 1, 10, 11, 20, 21], sd=1, classes=3, direction=-1)
    assert [(float(law.mean), law.sd) for law in rule.classes] == [(20.5, 1), (10.5, 1), (0.5, 1)]


@pytest.mark.parametrize(("sd", "variance"), [(0.1, "1/100"), ("1/3", "1/9"), ("pi/9", "pi**2/81")])
def test_a_known_sd_is_exact_in_the_plane(sd, variance):
    rule = fit_unlabelled([[0, 0], [0.1, 0], [5, 5], [5, 5.1]], sd=sd)
    assert [law.covariance for law in rule.classes] == [sympy.S(variance) * sympy.eye(2)] * 2


def test_too_many_classes_are_refused_unless_insisted_on():
    rows = np.r_[quantiles(200), 6 + quantiles(200)]
    with pytest.raises(NoSeparation, match="significance=1"):
        fit_unlabelled(rows, classes=3)
    assert len(fit_unlabelled(rows, classes=3, significance=1).labels) == 3


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("shape", [np.exp, np.square, np.sinh, lambda z: np.round(z * z)])
def test_one_lopsided_cloud_is_not_two_classes(shape, classes):
    with pytest.raises(NoSeparation):
        fit_unlabelled(shape(quantiles(1000)), classes=classes)


@pytest.mark.parametrize("classes", [1, 2.5, 21, "2"])
def test_a_bad_number_of_classes(classes):
    with pytest.raises(sb.InvalidInput, match="classes must be a whole number"):
        fit_unlabelled(quantiles(100), classes=classes)


@pytest.mark.parametrize("kind", ["full", "tied", "diag", "spherical"])
def test_a_gaussian_mixture_of_scikit_learn(kind):
    rows = load_iris().data
    model = GaussianMixture(3, covariance_type=kind, random_state=0).fit(rows)
    assert from_sklearn(model).posterior(rows) == pytest.approx(model.predict_proba(rows), abs=1e-9)


@pytest.mark.parametrize("seed", [0, 2, 28])
def test_a_small_skewed_cloud_is_not_rescued_as_two_spreads(seed):
    with pytest.raises(NoSeparation):
        fit_unlabelled(np.random.default_rng(seed).lognormal(0, 0.6, 60))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("law", "most"),
    # The outliers of a heavy tail look just like a rare class, which must not be refused.
    [(stats.expon(), 2), (stats.lognorm(0.6), 2), (stats.gamma(3), 4), (stats.t(3), 9)],
    ids=["exponential", "log-normal", "gamma", "t"],
)
def test_most_skewed_or_heavy_tailed_clouds_are_refused(law, most):
    rng, passed = np.random.default_rng(5), 0
    for shape in [60, 200, (60, 3)] * 10:
        with contextlib.suppress(NoSeparation):
            passed += bool(fit_unlabelled(law.rvs(shape, rng)))
    assert passed <= most


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("count", "rare", "distance"), [(30, 1, 12), (50, 5, 6), (100, 4, 7), (500, 50, 3)]
)
def test_a_rare_class_is_not_refused_as_a_skewed_cloud(count, rare, distance, seed):
    values = np.random.default_rng(seed).normal(size=count) + distance * (np.arange(count) < rare)
    assert float(fit_unlabelled(values).priors[1]) == pytest.approx(rare / count, rel=0.3)


@pytest.mark.parametrize(
    "values", [[1, 2, 3, 2, 1, 2, 3, 2, 20, 21, 22], [0, 0.5, 1] * 6 + [9, 10]]
)
def test_a_few_rows_beyond_a_wide_gap_are_a_class(values):
    assert fit_unlabelled(values).classify(values).tolist() == [int(x > 5) for x in values]


def test_the_cultivars_of_wine_are_found_though_two_classes_have_more_parameters():
    rows, cultivars = load_wine(return_X_y=True)
    assert adjusted_rand_score(cultivars, fit_unlabelled(rows, classes=3).classify(rows)) > 0.8
