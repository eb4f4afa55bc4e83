"""The ``Problem`` behind one of scikit-learn's normal models."""

from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from sympy import Symbol

from .._inputs.tables import column_names
from ..distributions.multivariate.normal import MultivariateNormal
from ..errors import InvalidInput
from ..problem import Problem
from .fitted import FittedProblem, Model
from .gaussian_mixtures import Doubles

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

RANK_TOLERANCE = 1e-11  # slopes this close to dependent differ only by rounding


class _Estimates(NamedTuple):
    model: Model
    labels: Iterable[Hashable]
    priors: Doubles
    means: Doubles
    covariances: Iterable[Doubles]


def _linear(lda: "BaseEstimator") -> _Estimates:
    if "covariance_" not in vars(lda):
        raise InvalidInput("this LDA kept no covariance; fit it again with store_covariance=True")
    covariance = np.atleast_2d(lda.covariance_).astype(float)
    gaps = (lda.means_[1:] - lda.means_[0]).T.astype(float)
    slopes = (lda.coef_[1:] - lda.coef_[0] if len(lda.coef_) > 1 else lda.coef_).T.astype(float)
    if lda.solver == "svd" and slopes.any():
        covariance = _with_slopes(covariance, slopes, gaps)
    covariances = [covariance] * len(lda.means_)
    return _Estimates(Model.SHARED, lda.classes_.tolist(), lda.priors_, lda.means_, covariances)


def _with_slopes(covariance: Doubles, slopes: Doubles, gaps: Doubles) -> Doubles:
    """Change a covariance least, so that covariance @ slopes = gaps.

    The 'svd' solver does not predict with the covariance that it stores.
    """

    def part_along(images: Doubles) -> Doubles:
        return images @ np.linalg.pinv(slopes.T @ images, rtol=RANK_TOLERANCE) @ images.T

    scaled = covariance * (np.sum(slopes * gaps) / np.sum(slopes * (covariance @ slopes)))
    return scaled - part_along(scaled @ slopes) + part_along(gaps)


def _quadratic(qda: "BaseEstimator") -> _Estimates:
    axes = zip(qda.rotations_, qda.scalings_)
    roots = [rotation.astype(float) * np.sqrt(variances) for rotation, variances in axes]
    covariances = [root @ root.T for root in roots]
    return _Estimates(Model.NORMAL, qda.classes_.tolist(), qda.priors_, qda.means_, covariances)


def _naive(bayes: "BaseEstimator") -> _Estimates:
    labels, covariances = bayes.classes_.tolist(), map(np.diag, bayes.var_)
    return _Estimates(Model.DIAGONAL, labels, bayes.class_prior_, bayes.theta_, covariances)


def _mixture(mixture: "BaseEstimator") -> _Estimates:
    count, size = mixture.means_.shape
    covariances = mixture.covariances_
    if mixture.covariance_type == "tied":
        covariances = [covariances] * count
    elif mixture.covariance_type != "full":
        covariances = [np.eye(size) * variances for variances in covariances]
    labels = range(count)
    return _Estimates(Model.GAUSSIAN_MIXTURE, labels, mixture.weights_, mixture.means_, covariances)


def _estimates(model: object) -> _Estimates:
    from sklearn import discriminant_analysis, exceptions, mixture, naive_bayes
    from sklearn.utils.validation import check_is_fitted

    readers: dict[type, Callable[[BaseEstimator], _Estimates]] = {
        discriminant_analysis.LinearDiscriminantAnalysis: _linear,
        discriminant_analysis.QuadraticDiscriminantAnalysis: _quadratic,
        naive_bayes.GaussianNB: _naive,
        mixture.GaussianMixture: _mixture,
    }
    for kind, read in readers.items():
        if isinstance(model, kind):
            try:
                check_is_fitted(model)
            except exceptions.NotFittedError:
                raise InvalidInput(f"this {kind.__name__} is not fitted; call its fit") from None
            return read(model)
    raise InvalidInput(
        f"from_sklearn takes a fitted {', '.join(kind.__name__ for kind in readers)}, not "
        f"{type(model).__name__}; from a Pipeline, pass its last step"
    )


def from_sklearn(model: object) -> FittedProblem:
    """Return the problem whose posteriors are those of a fitted model of scikit-learn.

    Parameters
    ----------
    model : estimator
        A ``LinearDiscriminantAnalysis`` that stored its covariance, a
        ``QuadraticDiscriminantAnalysis``, a ``GaussianNB`` or a ``GaussianMixture``.

    Returns
    -------
    FittedProblem
        The model's normal classes, with its shrinkage or smoothing. The components of a mixture
        get the labels 0, 1, ...

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> from sklearn.naive_bayes import GaussianNB
    >>> model = GaussianNB().fit([[0], [2], [4], [6]], ["a", "a", "b", "b"])
    >>> sb.learning.from_sklearn(model).boundaries
    (3,)
    """
    found = _estimates(model)
    features = vars(model).get("feature_names_in_")
    columns = column_names(found.means if features is None else dict.fromkeys(features, 0))
    classes = {}
    for label, mean, covariance in zip(found.labels, found.means, found.covariances):
        law = MultivariateNormal(mean, (covariance + covariance.T) / 2)
        if law.is_singular:
            column = columns[min(set(range(len(columns))).difference(law.independent_axes))]
            raise InvalidInput(
                f"in class {label!r}, column {column!r} is constant or a combination of earlier "
                "ones; remove it, or fit with shrinkage"
            )
        classes[label] = law
    problem = Problem(classes, found.priors, variables=map(Symbol, columns), normalize=True)
    origin = f"Read from scikit-learn's {type(model).__name__}."
    return FittedProblem._of(problem, found.model, None, origin, features is not None)
