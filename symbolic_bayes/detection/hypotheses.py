"""What the detection calls need to know of two classes, whatever their dimension.

To serve a new kind of problem, subclass ``Hypotheses`` and list it in ``choice.KINDS``. Symbols
need no code of their own: ``parametric`` runs these same methods in each case, where
``quantities.sign`` answers for the symbols. A method with no formula in symbols raises
``NoClosedForm``.
"""

from abc import ABC, abstractmethod
from typing import Self

from sympy import Expr

from .._numerics.doubles import Doubles
from .._solvers.spec import ProblemSpec
from .goals import Target
from .results import Test


class Hypotheses(ABC):
    """A null class and another, with one way of testing between them.

    ``spec`` has equal priors and no costs. The methods are called at the base precision.
    """

    def __init__(self, spec: ProblemSpec) -> None:
        self.spec = spec

    @classmethod
    @abstractmethod
    def attempt(cls, spec: ProblemSpec) -> Self | None:
        """Return the hypotheses, or None if the classes are not of this kind."""

    @classmethod
    def needs_no_statistic(cls, spec: ProblemSpec) -> bool:
        """Whether this kind answers for the classes as they are, with no sufficient statistic."""
        return False

    @abstractmethod
    def test(self, goal: Target) -> Test:
        """Return the likelihood-ratio test that meets a goal."""

    def roc_formula(self, goal: Target) -> Expr:
        """Return the best detection, for a Neyman-Pearson goal whose size is a symbol."""
        return self.test(goal).detection

    @abstractmethod
    def roc_points(self) -> tuple[Doubles, Doubles]:
        """Return false alarms and detections from (0, 0) to (1, 1), close enough to draw."""

    @abstractmethod
    def auc(self, limit: Expr) -> Expr:
        """Return the area under the ROC up to a false alarm, where ``roc_formula`` gives none."""
