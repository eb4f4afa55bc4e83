"""``fit`` as a scikit-learn classifier."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..errors import InvalidInput
from .fitting import fit


class BayesClassifier(ClassifierMixin, BaseEstimator):
    """The plug-in Bayes rule, for scikit-learn's tools. Once fitted, ``problem_`` is its ``Problem``.

    ``model``, ``priors`` and ``loss`` are those of ``fit``, and ``bandwidth`` is for the model "kde".

    >>> rule = BayesClassifier("shared").fit([[1], [2], [3], [5], [6], [7]], list("aaabbb"))
    >>> rule.predict([[3.5], [4.5]]).tolist(), rule.problem_.error
    (['a', 'b'], Phi(-2))
    """

    def __init__(
        self, model: Any = "normal", priors: Any = None, loss: Any = None, bandwidth: Any = None
    ) -> None:
        self.model, self.priors, self.loss, self.bandwidth = model, priors, loss, bandwidth

    def fit(self, X: Any, y: Any) -> "BayesClassifier":
        """Estimate the classes."""
        X, y = validate_data(self, X, y, ensure_min_samples=2, dtype=np.float64)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) < 2:
            raise InvalidInput("the labels name only one class; give rows of at least two")
        table = dict(zip(self.feature_names_in_, X.T)) if hasattr(self, "feature_names_in_") else X
        options = {} if self.bandwidth is None else {"bandwidth": self.bandwidth}
        self.problem_ = fit(table, y, self.model, self.priors, loss=self.loss, **options)
        return self

    def _points(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "problem_")
        return validate_data(self, X, reset=False, dtype=np.float64)

    def predict(self, X: Any) -> np.ndarray:
        """Return the label of each row."""
        points = self._points(X)
        return self.classes_[self.problem_.solution.decide(points)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the chance of each of ``classes_`` at each row."""
        points = self._points(X)
        return self.problem_.solution.posteriors(points)
