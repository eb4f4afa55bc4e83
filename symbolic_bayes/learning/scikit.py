"""The ``Problem`` behind one of scikit-learn's normal classifiers."""

from typing import Any

import numpy as np
from sympy import Symbol

from .._inputs.tables import column_names
from ..distributions.multivariate.normal import MultivariateNormal
from ..errors import InvalidInput
from ..problem import Problem
from .fitted import FittedProblem


def _linear(model: Any) -> tuple[Any, ...]:
    """The 'svd' solver does not predict with the covariance that it stores, so match it to ``coef_``."""
    if not hasattr(model, "covariance_"):
        raise InvalidInput("this LDA kept no covariance; fit it again with store_covariance=True")
    spread, gaps = (
        np.atleast_2d(model.covariance_).astype(float),
        (model.means_[1:] - model.means_[0]).T,
    )
    slopes = (model.coef_[1:] - model.coef_[0] if len(model.coef_) > 1 else model.coef_).T.astype(
        float
    )
    if model.solver == "svd" and slopes.any():
        spread = spread * (np.sum(slopes * gaps) / np.sum(slopes * (spread @ slopes)))
        own, wanted = spread @ slopes, gaps.astype(float)
        for side, images in (
            (-1, own),
            (1, wanted),
        ):  # the least change after which spread @ slopes is gaps
            spread = (
                spread + side * images @ np.linalg.pinv(slopes.T @ images, rtol=1e-11) @ images.T
            )
    return "shared", model.means_, [spread] * len(model.means_), model.priors_


def _quadratic(model: Any) -> tuple[Any, ...]:
    roots = (
        axes.astype(float) * np.sqrt(variances)
        for axes, variances in zip(model.rotations_, model.scalings_)
    )
    return "normal", model.means_, [root @ root.T for root in roots], model.priors_


def _naive(model: Any) -> tuple[Any, ...]:
    return "diagonal", model.theta_, list(map(np.diag, model.var_)), model.class_prior_


def from_sklearn(model: Any) -> FittedProblem:
    """Return the problem whose posteriors are those of a fitted LDA, QDA or GaussianNB.

    >>> from sklearn.naive_bayes import GaussianNB
    >>> from_sklearn(GaussianNB().fit([[0], [2], [4], [6]], ["a", "a", "b", "b"])).boundaries
    (3,)
    """
    from sklearn import discriminant_analysis, naive_bayes

    readers = {
        discriminant_analysis.LinearDiscriminantAnalysis: _linear,
        discriminant_analysis.QuadraticDiscriminantAnalysis: _quadratic,
        naive_bayes.GaussianNB: _naive,
    }
    read, kind = (
        next((r for k, r in readers.items() if isinstance(model, k)), None),
        type(model).__name__,
    )
    if read is None:
        names = ", ".join(known.__name__ for known in readers)
        raise InvalidInput(
            f"from_sklearn takes a fitted {names}, not {kind}; from a Pipeline, pass its last step"
        )
    if not hasattr(model, "classes_"):
        raise InvalidInput(f"this {kind} is not fitted; call its fit first")
    name, means, covariances, priors = read(model)
    named = hasattr(model, "feature_names_in_")
    columns = column_names(dict.fromkeys(model.feature_names_in_, 0) if named else means)
    classes = {}
    for label, mean, spread in zip(model.classes_.tolist(), means, covariances):
        classes[label] = law = MultivariateNormal(mean, (spread + spread.T) / 2)
        for column in (column for place, column in enumerate(columns) if place not in law.free):
            raise InvalidInput(
                f"in class {label!r}, column {column!r} is constant or a combination of earlier ones; "
                "remove it, or fit with shrinkage"
            )
    problem = Problem(classes, list(priors), variables=tuple(map(Symbol, columns)), normalize=True)
    return FittedProblem.of(problem, name, None, named, f"Read from scikit-learn's {kind}.")
