"""``BayesClassifier`` answers for every row, as scikit-learn's tools expect."""

import numpy as np
import pytest

import symbolic_bayes as sb
from symbolic_bayes.learning import BayesClassifier

ROWS, LABELS = np.array([[1.0], [2], [3], [11], [12], [14]]), list("aaabbb")


@pytest.mark.parametrize("family", [sb.Uniform, sb.Gamma, sb.Poisson, sb.Categorical])
def test_a_row_off_every_support_goes_with_the_nearest_training_row(family):
    rule = BayesClassifier(family).fit(ROWS, LABELS)
    rows = [[-5], [0], [1], [3.5], [9.5], [14], [20]]
    assert rule.predict(rows).tolist() == list("aaaabbb")
    assert rule.predict_proba(rows).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("family", [sb.Uniform, sb.Poisson])
def test_the_same_in_the_plane(family):
    rule = BayesClassifier(family).fit(np.hstack([ROWS, 2 * ROWS]), LABELS)
    assert rule.predict([[-1, 2.5], [2, 4], [12.5, 1e300]]).tolist() == list("aab")
