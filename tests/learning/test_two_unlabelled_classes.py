"""Two classes of one spread from rows without labels: the textbook cut, and fitted shares."""

import numpy as np
import pytest
from scipy import special
from sklearn.mixture import GaussianMixture

import symbolic_bayes as sb
from symbolic_bayes.learning import (
    NoSeparation,
    fit_unlabelled,
    self_learning_approximation,
)


def clouds(rng, count, dimension, distance):
    return (
        rng.normal(size=(count, dimension))
        + np.outer(rng.choice([-0.5, 0.5], count), np.eye(dimension)[0]) * distance
    )


@pytest.mark.parametrize("sd", [1, None])
@pytest.mark.parametrize("dimension", [1, 4])
def test_self_learning_finds_the_classes(dimension, sd):
    X = clouds(np.random.default_rng(0), 4000, dimension, 3) + 7
    means = [np.array(law.mean, float).ravel() for law in fit_unlabelled(X, sd).classes]
    assert means[1] - means[0] == pytest.approx(3 * np.eye(dimension)[0], abs=0.15)
    assert (means[0] + means[1]) / 2 == pytest.approx(X.mean(axis=0))
    turned = fit_unlabelled(X, sd, direction=-np.ones(dimension))
    assert (turned.classify(X) != fit_unlabelled(X, sd).classify(X)).all()


@pytest.mark.slow
def test_self_learning_in_many_dimensions_has_its_first_order_error():
    rng, excesses = np.random.default_rng(1), []
    for _ in range(300):
        first, second = (
            law.arrays[0]
            for law in fit_unlabelled(clouds(rng, 400, 5, 2), 1, significance=1).classes
        )
        axis = (second - first) / np.linalg.norm(second - first)
        cut = axis @ (first + second) / 2
        excesses.append(
            special.ndtr([cut - abs(axis[0]), -cut - abs(axis[0])]).mean() - special.ndtr(-1)
        )
    assert np.mean(excesses) == pytest.approx(
        float(self_learning_approximation(5, 400, 2) - sb.Phi(-1)), rel=0.15
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "count, dimension, sd", [(10, 1, 1), (100, 5, 1), (30, 2, None), (12, 1, None), (200, 1, None)]
)
def test_noise_passes_at_the_stated_rate(count, dimension, sd):
    rng, passed = np.random.default_rng(2), 0
    for _ in range(200):
        try:
            passed += bool(fit_unlabelled(clouds(rng, count, dimension, 0), sd, significance=0.1))
        except NoSeparation:
            continue
    assert 8 <= passed <= 34


def test_one_cloud_is_no_separation():
    X = np.random.default_rng(0).normal(size=(500, 2))
    for rows, sd in ((X, 1), (X, None), (X, 2), (X, 0.3), (X * [3, 1], None), (X[:, 0], None)):
        with pytest.raises(NoSeparation):
            fit_unlabelled(rows, sd)
    for lopsided in (np.exp(X[:, 0]), X[:, 0] ** 2, X[:, 0] * X[:, 1]):
        with pytest.raises(NoSeparation):
            fit_unlabelled(lopsided)
    with pytest.raises(sb.InvalidInput, match="pass sd"):
        fit_unlabelled([0, 1] * 20)
    with pytest.raises(sb.InvalidInput, match="sd must be"):
        fit_unlabelled(X, sd=0)


@pytest.mark.parametrize("count", [30, 50, 100, 2000])
@pytest.mark.parametrize("distance", [5, 8, 100])
def test_classes_far_apart_are_found_without_sd(count, distance):
    values = np.random.default_rng(0).normal(size=count) + distance * (np.arange(count) % 2)
    assert float(fit_unlabelled(values).boundaries[0]) == pytest.approx(distance / 2, abs=0.3)


@pytest.mark.parametrize("dimension, sd", [(1, 1), (1, None), (4, 1), (4, None)])
@pytest.mark.parametrize("share, distance", [(0.3, 3), (0.1, 3), (0.21, 5), (0.97, 6), (0.8, 1e6)])
def test_classes_of_unequal_size_get_nearly_the_bayes_rule(dimension, sd, share, distance):
    rng = np.random.default_rng(0)
    X, upper = rng.normal(size=(2000, dimension)), rng.random(2000) < share
    X[:, 0] += distance * upper
    rule, cut = fit_unlabelled(X, sd), distance / 2 + np.log((1 - share) / share) / distance
    assert np.mean(rule.classify(X) != (X[:, 0] > cut)) < 0.015
    assert float(rule.priors[1]) == pytest.approx(share, abs=0.03)


def test_fitted_shares_are_those_of_greatest_likelihood():
    rng = np.random.default_rng(1)
    values = 1e9 + 7 * (rng.normal(size=300) + 5 * (rng.random(300) < 0.25))
    rule = fit_unlabelled(values)
    peer = GaussianMixture(2, covariance_type="tied", tol=1e-12, random_state=0).fit(
        values[:, None] - 1e9
    )
    chances = peer.predict_proba(values[:, None] - 1e9)[:, peer.means_.argmax()]
    assert rule.posterior(values)[:, 1] == pytest.approx(chances, abs=0.005)
    assert "fitted shares" in repr(rule)
    assert np.array_equal(rule.samples[1], rule.classify(values))
