"""Rules learned from samples, and the errors that learning costs."""

from typing import TYPE_CHECKING

from ..distributions.kernel_density import KernelDensity
from .anderson import AndersonStatistic
from .discriminants import LinearDiscriminant, linear_discriminant
from .equal_means import diagonalise, equal_means_error
from .fitted import FittedProblem
from .fitting import fit
from .generalisation import true_error, true_error_estimate
from .sample_sizes import LearningCurve, expected_error, learning_curve, sample_size
from .scikit import from_sklearn
from .self_learning import self_learning_approximation, self_learning_error
from .separation import NoSeparation
from .unlabelled import fit_unlabelled

if TYPE_CHECKING:
    from .estimator import BayesClassifier as BayesClassifier

__all__ = [
    "AndersonStatistic",
    "FittedProblem",
    "KernelDensity",
    "LearningCurve",
    "LinearDiscriminant",
    "NoSeparation",
    "diagonalise",
    "equal_means_error",
    "expected_error",
    "fit",
    "fit_unlabelled",
    "from_sklearn",
    "learning_curve",
    "linear_discriminant",
    "sample_size",
    "self_learning_approximation",
    "self_learning_error",
    "true_error",
    "true_error_estimate",
]


def __getattr__(name: str) -> object:
    """Load ``BayesClassifier`` when it is asked for, as it needs scikit-learn."""
    if name != "BayesClassifier":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .estimator import BayesClassifier

    return BayesClassifier
