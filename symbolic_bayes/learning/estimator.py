"""``fit`` as a scikit-learn classifier."""

from typing import Self

import numpy as np
from scipy.spatial import KDTree
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .._inputs.scikit import require_fitted
from .._inputs.types import LabelsLike, MatrixLike, NumberLike, TableLike, VectorLike
from .._questions.bayes_rules import RuleOfProblem
from .._questions.reading import read_rule
from .._questions.rules import GivenRule
from .._questions.scikit import read_model
from .._solvers.spec import ProblemSpec
from ..distributions.distribution import Distribution
from ..errors import InvalidInput
from .fitted import Model
from .fitting import fit


class BayesClassifier(ClassifierMixin, BaseEstimator):
    """The plug-in Bayes rule, for scikit-learn's pipelines and cross-validation.

    A row that no fitted class could have produced is answered as the nearest training row is.

    Parameters
    ----------
    model : str or family, default "normal"
        As in ``fit``.
    priors : list or mapping, optional
        By default the share of each class among the rows.
    loss : matrix, optional
        The cost of each decision under each true class.
    bandwidth : number, optional
        The standard deviation of a kernel, for the model "kde".

    Attributes
    ----------
    problem_ : FittedProblem
        The fitted problem.
    classes_ : ndarray
        The sorted labels.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> rule = sb.learning.BayesClassifier("shared")
    >>> rule = rule.fit([[1], [2], [3], [5], [6], [7]], list("aaabbb"))
    >>> rule.predict([[3.5], [4.5]]).tolist(), rule.problem_.error
    (['a', 'b'], Phi(-2))
    """

    def __init__(
        self,
        model: str | type[Distribution] = "normal",
        priors: VectorLike | None = None,
        loss: MatrixLike | None = None,
        bandwidth: NumberLike | None = None,
    ) -> None:
        self.model, self.priors, self.loss, self.bandwidth = model, priors, loss, bandwidth

    def fit(self, X: TableLike, y: LabelsLike) -> Self:
        """Estimate the classes.

        Parameters
        ----------
        X : array or DataFrame
            One row for each sample.
        y : array
            The label of each row.

        Returns
        -------
        BayesClassifier
            This classifier.
        """
        rows, labels = validate_data(self, X, y, ensure_min_samples=2, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(self.classes_) < 2:
            raise InvalidInput("the labels name only one class; give rows of at least two")
        features = vars(self).get("feature_names_in_")
        table = rows if features is None else dict(zip(features, rows.T))
        options = {} if self.bandwidth is None else {"bandwidth": self.bandwidth}
        self.problem_ = fit(table, labels, self.model, self.priors, loss=self.loss, **options)
        return self

    def predict(self, X: TableLike) -> np.ndarray:
        """Classify rows.

        Parameters
        ----------
        X : array or DataFrame
            Rows with the columns of the training set.

        Returns
        -------
        ndarray
            The label of each row.
        """
        rows = self._rows(X)
        return np.asarray(self.problem_.classify(rows), self.classes_.dtype)

    def predict_proba(self, X: TableLike) -> np.ndarray:
        """Return the posterior probabilities.

        Parameters
        ----------
        X : array or DataFrame
            Rows with the columns of the training set.

        Returns
        -------
        ndarray
            A row for each, with a column for each of ``classes_``.
        """
        rows = self._rows(X)
        return self.problem_.posterior(rows)

    def _rows(self, X: TableLike) -> np.ndarray:
        """Read rows, and move those that have no posterior to the nearest training row."""
        check_is_fitted(self, "problem_")
        rows = validate_data(self, X, reset=False, dtype=np.float64)
        if self.problem_.model is not Model.FAMILY or self.problem_.samples is None:
            return rows  # the other models have a density everywhere
        lost = ~self._has_posterior(rows)
        if lost.any():
            training = self.problem_.samples.values
            scales = training.std(axis=0)  # not 0, as fit refuses a constant column
            training = training[self._has_posterior(training)]
            # Clipping keeps the distances from overflowing, and changes no order on the line.
            inside = rows[lost].clip(training.min(axis=0), training.max(axis=0))
            rows = rows.copy()
            rows[lost] = training[KDTree(training / scales).query(inside / scales)[1]]
        return rows

    def _has_posterior(self, rows: np.ndarray) -> np.ndarray:
        """Whether the largest density at each row is positive and finite."""
        pairs = zip(self.problem_.classes, self.problem_.priors)
        with np.errstate(all="ignore"):
            logs = [law.log_densities(rows.T) for law, prior in pairs if prior != 0]
        return np.isfinite(np.max(logs, axis=0))


@read_rule.register
def _as_rule(classifier: BayesClassifier, spec: ProblemSpec) -> GivenRule:
    """Let ``Problem.evaluate`` use the fitted problem, unless that leaves some rows unanswered."""
    require_fitted(classifier)
    if classifier.problem_.model is Model.FAMILY:
        return read_model(classifier, spec)
    return read_rule(RuleOfProblem(classifier.problem_.solution), spec)
