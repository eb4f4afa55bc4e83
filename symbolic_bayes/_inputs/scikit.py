"""Read the normal classes behind a fitted model of scikit-learn."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.exceptions import NotFittedError
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.validation import check_is_fitted

from .._numerics.doubles import Doubles
from ..errors import InvalidInput

RANK_TOLERANCE = 1e-11  # slopes this close to dependent differ only by rounding


class NormalModel(NamedTuple):
    """The estimates of a model whose classes are normal."""

    labels: Iterable[Hashable]
    priors: Doubles
    means: Doubles
    covariances: Iterable[Doubles]


def require_fitted(model: BaseEstimator) -> None:
    """Refuse a model that has not been trained."""
    try:
        check_is_fitted(model)
    except NotFittedError:
        raise InvalidInput(f"this {type(model).__name__} is not fitted; call its fit") from None


def _linear(lda: BaseEstimator) -> NormalModel:
    if "covariance_" not in vars(lda):
        raise InvalidInput("this LDA kept no covariance; fit it again with store_covariance=True")
    covariance = np.atleast_2d(lda.covariance_).astype(float)
    gaps = (lda.means_[1:] - lda.means_[0]).T.astype(float)
    slopes = (lda.coef_[1:] - lda.coef_[0] if len(lda.coef_) > 1 else lda.coef_).T.astype(float)
    if lda.solver == "svd" and slopes.any():
        covariance = _with_slopes(covariance, slopes, gaps)
    covariances = [covariance] * len(lda.means_)
    return NormalModel(lda.classes_.tolist(), lda.priors_, lda.means_, covariances)


def _with_slopes(covariance: Doubles, slopes: Doubles, gaps: Doubles) -> Doubles:
    """Change a covariance least, so that covariance @ slopes = gaps.

    The 'svd' solver does not predict with the covariance that it stores.
    """

    def part_along(images: Doubles) -> Doubles:
        return images @ np.linalg.pinv(slopes.T @ images, rtol=RANK_TOLERANCE) @ images.T

    scaled = covariance * (np.sum(slopes * gaps) / np.sum(slopes * (covariance @ slopes)))
    return scaled - part_along(scaled @ slopes) + part_along(gaps)


def _quadratic(qda: BaseEstimator) -> NormalModel:
    axes = zip(qda.rotations_, qda.scalings_)
    roots = [rotation.astype(float) * np.sqrt(variances) for rotation, variances in axes]
    covariances = [root @ root.T for root in roots]
    return NormalModel(qda.classes_.tolist(), qda.priors_, qda.means_, covariances)


def _naive(bayes: BaseEstimator) -> NormalModel:
    labels, covariances = bayes.classes_.tolist(), map(np.diag, bayes.var_)
    return NormalModel(labels, bayes.class_prior_, bayes.theta_, covariances)


def _mixture(mixture: BaseEstimator) -> NormalModel:
    count, size = mixture.means_.shape
    covariances = mixture.covariances_
    if mixture.covariance_type == "tied":
        covariances = [covariances] * count
    elif mixture.covariance_type != "full":
        covariances = [np.eye(size) * variances for variances in covariances]
    return NormalModel(range(count), mixture.weights_, mixture.means_, covariances)


READERS: dict[type, Callable[[BaseEstimator], NormalModel]] = {
    LinearDiscriminantAnalysis: _linear,
    QuadraticDiscriminantAnalysis: _quadratic,
    GaussianNB: _naive,
    GaussianMixture: _mixture,
}
