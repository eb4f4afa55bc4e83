"""Trained models as rules, against their own predictions."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

import symbolic_bayes as sb
from symbolic_bayes import MultivariateNormal, Problem

CLASSES = {
    "c": MultivariateNormal([5, 0], [[1, 0], [0, 9]]),
    "a": MultivariateNormal([7, 0], [[2, 2], [2, 9]]),
    "b": MultivariateNormal([5, 6], [[0.5, 0], [0, 4]]),
}
TRUTHS = [Problem(dict(list(CLASSES.items())[:count]), variables="u v") for count in (2, 3)]
MODELS = [
    LogisticRegression(),
    RidgeClassifier(),
    LinearDiscriminantAnalysis(),
    QuadraticDiscriminantAnalysis(),
    SVC(kernel="linear"),
    make_pipeline(StandardScaler(), GaussianNB()),
    make_pipeline(MinMaxScaler(), PCA(1, whiten=True), LinearSVC()),
    make_pipeline(RobustScaler(), MaxAbsScaler(), LogisticRegression()),
    GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=2),
    sb.learning.BayesClassifier(),
]


def counted_error(truth, predict):
    X, y = truth.sample(100_000, seed=2)
    return approx(np.mean(predict(X) != y), abs=5e-3)


@pytest.mark.slow
@pytest.mark.parametrize("truth", TRUTHS, ids=["two", "three"])
@pytest.mark.parametrize("model", MODELS, ids=str)
def test_models_that_are_exact(model, truth):
    found = truth.evaluate(model.fit(*truth.sample(60)))
    assert found.standard_error == 0
    assert float(found.error) == counted_error(truth, model.predict)


def test_any_other_model_is_simulated():
    model = DecisionTreeClassifier(random_state=0).fit(*TRUTHS[1].sample(200))
    found = TRUTHS[1].evaluate(model)
    assert found.status == "estimated"
    assert float(found.error) == counted_error(TRUTHS[1], model.predict)


@pytest.mark.parametrize("model", [LogisticRegression(), DecisionTreeClassifier(max_depth=2)])
def test_columns_are_matched_by_name(model):
    def table(X):
        return pd.DataFrame({"v": X[:, 1], "u": X[:, 0]})

    X, y = TRUTHS[0].sample(200)
    found = TRUTHS[0].evaluate(model.fit(table(X), y))
    assert float(found.error) == counted_error(TRUTHS[0], lambda X: model.predict(table(X)))


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["pairwise", "one-vs-rest"])
def test_a_linear_discriminant(scheme):
    rule = sb.learning.linear_discriminant(*TRUTHS[1].sample(30), scheme)
    assert float(TRUTHS[1].evaluate(rule).error) == counted_error(TRUTHS[1], rule.classify)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (LogisticRegression(), "not fitted"),
        (LinearRegression().fit([[0, 0], [1, 1]], [0, 1]), "no classifier"),
        (LogisticRegression().fit([[0], [1]], ["a", "c"]), "dimension"),
        (LogisticRegression().fit([[0, 0], [1, 1]], ["a", "z"]), "labels"),
    ],
)
def test_unsuitable_models_are_refused(model, cause):
    with pytest.raises(sb.InvalidInput, match=cause):
        TRUTHS[0].evaluate(model)
