"""What a picture of a problem shows besides the problem itself."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from .._solvers.spec import ProblemSpec
from .._solvers.statistic import Reduction, reduction_of
from ..distributions.independent import Independent
from ..problem import Problem

if TYPE_CHECKING:
    import numpy as np


Measure = Literal["error", "risk"]


class LabelledPoints(NamedTuple):
    """An n by d array of points, and the index of each one's class."""

    points: "np.ndarray"
    classes: "np.ndarray"


@dataclass(frozen=True)
class Scene:
    """A problem, with any samples that it was fitted to and a last line for the title.

    A handout that numbers the classes or names the boundaries in its own way passes ``numbers`` and
    ``boundary_stem``.
    """

    problem: Problem
    samples: LabelledPoints | None = None
    caveat: str = ""
    numbers: Sequence[Hashable] | None = None
    boundary_stem: str | None = None

    @property
    def labels(self) -> Sequence[Hashable]:
        """What the classes are called."""
        return self.numbers or self.problem.labels

    @property
    def stem(self) -> str:
        """The letter of the boundaries' names: that of the variable, if it is a single letter."""
        name = self.boundary_stem or self.problem.variables[0].name
        return name if len(name) == 1 and name.isascii() and name.isalpha() else "x"


def reduction_to_show(spec: ProblemSpec) -> Reduction | None:
    """Return the problem in a sufficient statistic, if it is to be shown in place of the spec.

    It is for a vector with no coordinates, and for three or more like observations.
    """
    if spec.is_vector_form:
        return reduction_of(spec)
    laws = spec.classes
    alike = all(isinstance(law, Independent) and len(set(law.components)) == 1 for law in laws)
    return reduction_of(spec) if alike and spec.dimension > 2 else None
