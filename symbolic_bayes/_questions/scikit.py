"""A fitted classifier of scikit-learn as a rule: by its coefficients, or else by its predictions.

Models are known by their exact type, as a subclass may predict in its own way.
"""

import sys
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn import linear_model, preprocessing, svm
from sklearn.base import BaseEstimator, is_classifier
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sympy import Symbol

from .._exact import matrices
from .._inputs.scikit import READERS, require_fitted
from .._inputs.tables import column_names
from .._numerics.doubles import Doubles
from .._solvers.space.events.event import QuadraticFunction
from .._solvers.spec import ProblemSpec
from ..distributions.multivariate.normal import MultivariateNormal, all_regular
from ..distributions.multivariate.parameters import as_values
from ..errors import InvalidInput
from .reading import indices_of
from .rules import (
    MAX_VOTED_CLASSES,
    ClassPair,
    GivenRule,
    by_pairwise_margins,
    certain,
    log_odds_of_pairs,
    matched_axes,
    matched_decisions,
    reordered,
)

LINEAR = (
    LinearDiscriminantAnalysis,
    linear_model.LogisticRegression,
    linear_model.LogisticRegressionCV,
    linear_model.Perceptron,
    linear_model.RidgeClassifier,
    linear_model.RidgeClassifierCV,
    linear_model.SGDClassifier,
    svm.LinearSVC,
)
AffineMap = tuple[np.ndarray, np.ndarray]  # exact M and s, of the map from x to M x + s


def read_model(model: BaseEstimator, spec: ProblemSpec) -> GivenRule:
    """Return the rule of a fitted classifier, or of a mixture's components."""
    *transforms, last = _steps(model)
    if not (is_classifier(last) or isinstance(last, GaussianMixture)):
        raise InvalidInput(
            f"a {type(last).__name__} is no classifier; give one that predicts labels"
        )
    labels = (
        range(last.n_components) if isinstance(last, GaussianMixture) else model.classes_.tolist()
    )
    first = (*transforms, last)[0]
    features = getattr(first, "feature_names_in_", None)
    names = features
    if names is None:
        names = column_names(np.empty((1, getattr(first, "n_features_in_", spec.dimension))))
    axes = matched_axes([Symbol(str(name)) for name in names], spec)
    decisions = matched_decisions(list(labels), spec)
    locate = partial(_locate, model, axes, features, list(labels))
    maps = [_affine(step) for step in transforms]
    margins = None if any(found is None for found in maps) else _margins(last)
    if margins is None:
        return GivenRule(certain(decisions), locate=locate)
    for matrix, shift in filter(None, reversed(maps)):
        margins = {pair: margin.shifted(shift).composed(matrix) for pair, margin in margins.items()}
    rule = by_pairwise_margins(decisions, margins, by_votes=isinstance(last, svm.SVC | svm.NuSVC))
    return replace(reordered(rule, axes), locate=locate)


def _steps(model: BaseEstimator) -> list[BaseEstimator]:
    """Return the fitted transformers, and then the classifier."""
    if type(model) is Pipeline:
        steps = (step for _, step in model.steps if step not in (None, "passthrough"))
        return [inner for step in steps for inner in _steps(step)]
    require_fitted(model)
    is_search = type(model) in (GridSearchCV, RandomizedSearchCV) and model.refit
    return _steps(model.best_estimator_) if is_search else [model]


def _exactly(numbers: Doubles) -> np.ndarray:
    return as_values(np.array(numbers, float))


def _affine(step: BaseEstimator) -> AffineMap | None:
    """Return what a transformer does, if it is affine."""
    kind = type(step)
    if kind is preprocessing.MinMaxScaler and not step.clip:
        return matrices.identity(len(step.scale_)) * _exactly(step.scale_), _exactly(step.min_)
    if kind is PCA:
        deviations = np.sqrt(step.explained_variance_)[:, None] if step.whiten else 1
        matrix = _exactly(step.components_ / deviations)
        return matrix, -(matrix @ _exactly(step.mean_))
    if kind is preprocessing.StandardScaler:
        centre, scale = step.mean_ if step.with_mean else None, step.scale_
    elif kind is preprocessing.RobustScaler:
        centre, scale = step.center_, step.scale_
    elif kind is preprocessing.MaxAbsScaler and not step.get_params().get("clip"):
        centre, scale = None, step.scale_
    else:
        return None
    size = step.n_features_in_
    matrix = matrices.identity(size) * _exactly(np.ones(size) if scale is None else 1 / scale)
    return matrix, -(matrix @ _exactly(np.zeros(size) if centre is None else centre))


def _margins(model: BaseEstimator) -> Mapping[ClassPair, QuadraticFunction] | None:
    """Return the function by which each class beats each later one, if those are quadrics."""
    kind = type(model)
    is_linear_svm = kind in (svm.SVC, svm.NuSVC) and model.kernel == "linear"
    if kind in LINEAR or is_linear_svm:
        dense = model.coef_.toarray() if issparse(model.coef_) else model.coef_
        count, slopes = len(model.classes_), np.atleast_2d(_exactly(dense))
        constants = _exactly(np.broadcast_to(model.intercept_, len(slopes)))
        pairs = list(combinations(range(count), 2))
        if count == 2:
            return {(0, 1): QuadraticFunction(-slopes[0], -constants[0])}
        if not is_linear_svm:
            return {
                (i, j): QuadraticFunction(slopes[i] - slopes[j], constants[i] - constants[j])
                for i, j in pairs
            }
        if count <= MAX_VOTED_CLASSES and not model.break_ties:
            return dict(zip(pairs, map(QuadraticFunction, slopes, constants)))
    elif kind in READERS:
        found = READERS[kind](model)
        shapes = ((covariance + covariance.T) / 2 for covariance in found.covariances)
        classes, priors = list(map(MultivariateNormal, found.means, shapes)), _exactly(found.priors)
        if all_regular(classes) and found.priors.all():
            return log_odds_of_pairs(classes, priors)
    return None


def _locate(
    model: BaseEstimator,
    axes: list[int],
    features: Sequence[str] | None,
    labels: list[object],
    columns: Doubles,
) -> NDArray[np.intp]:
    """Predict from a table like the one that the model was trained on."""
    rows = columns[axes].T
    if features is not None and "pandas" in sys.modules:
        rows = sys.modules["pandas"].DataFrame(rows, columns=features)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        return indices_of(np.asarray(model.predict(rows)), labels.index)
