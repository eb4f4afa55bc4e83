"""The ``Problem`` behind one of scikit-learn's normal models."""

from typing import TYPE_CHECKING

from sympy import Symbol

from .._inputs.tables import column_names
from ..distributions.multivariate.normal import MultivariateNormal
from ..errors import InvalidInput
from ..problem import Problem
from .fitted import FittedProblem, Model

if TYPE_CHECKING:
    from .._inputs.scikit import NormalModel


def _estimates(model: object) -> tuple[Model, "NormalModel"]:
    from sklearn import discriminant_analysis, mixture, naive_bayes

    from .._inputs import scikit

    kinds = {
        discriminant_analysis.LinearDiscriminantAnalysis: Model.SHARED,
        discriminant_analysis.QuadraticDiscriminantAnalysis: Model.NORMAL,
        naive_bayes.GaussianNB: Model.DIAGONAL,
        mixture.GaussianMixture: Model.GAUSSIAN_MIXTURE,
    }
    for kind, name in kinds.items():
        if isinstance(model, kind):
            scikit.require_fitted(model)
            return name, scikit.READERS[kind](model)
    raise InvalidInput(
        f"from_sklearn takes a fitted {', '.join(kind.__name__ for kind in kinds)}, not "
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
    kind, found = _estimates(model)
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
    return FittedProblem._of(problem, kind, None, origin, features is not None)
