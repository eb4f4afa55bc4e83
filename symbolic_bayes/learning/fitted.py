"""A problem whose classes were estimated from samples."""

import enum
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Expr, Float, Symbol

from .._documents import Block
from .._inputs.tables import PointArray, read_points
from .._inputs.types import NumberLike, PointsLike, SubstitutionsLike, VariablesLike
from .._numerics.doubles import Doubles
from .._questions.decimals import shortened
from ..errors import Undecided
from ..problem import Problem

if TYPE_CHECKING:
    from .._solvers.line.solution import Case
    from .._solvers.space.methods.plane.arcs import Arc

OPTIMISM = (
    "This error is the fitted model's own. It takes the estimates for the truth, so it is "
    "optimistic: expect more mistakes on new data."
)


class Model(enum.StrEnum):
    """How the classes of a ``FittedProblem`` were estimated."""

    NORMAL = "normal"
    SHARED = "shared"
    DIAGONAL = "diagonal"
    EQUAL_MEANS = "equal-means"
    KDE = "kde"
    FAMILY = "family"  # a family's member of greatest likelihood
    UNLABELLED = "unlabelled"  # the textbook cut at the mean of the rows
    MIXTURE = "mixture"  # two classes of one sd, with fitted shares
    GAUSSIAN_MIXTURE = "gaussian-mixture"  # any number of classes, with fitted covariances

    @property
    def has_labels(self) -> bool:
        """Whether the rows came with their classes."""
        return self not in (Model.UNLABELLED, Model.MIXTURE, Model.GAUSSIAN_MIXTURE)


class Samples(NamedTuple):
    """The n by d training rows, and the index of each row's class."""

    values: Doubles
    classes: NDArray[np.intp]


class FittedProblem(Problem):
    """A ``Problem`` learned from samples, which prints its long numbers as six digits.

    Nothing is rounded: ``N`` gives any number of digits of a formula, and ``doit`` writes its
    numbers out. ``fit``, ``fit_unlabelled`` and ``from_sklearn`` return one.

    Attributes
    ----------
    model : str
        How the classes were estimated, such as ``"shared"`` or ``"kde"``.
    samples : pair of arrays or None
        The n by d rows and the index of each row's class, if they are known.
    notes : tuple of str
        Where the problem came from, and what its error means.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> problem = sb.learning.fit([1.21, 1.93, 3.17, 5.03, 6.11, 6.98], list("aaabbb"), "shared")
    >>> problem.boundaries, problem.error
    ((4.07167,), Phi(-1.99997))
    """

    model: Model
    samples: Samples | None
    notes: tuple[str, ...]
    _named: bool  # whether the variables are the names of the training table's columns

    @classmethod
    def _of(
        cls, problem: Problem, model: Model, samples: Samples | None, origin: str, named: bool
    ) -> Self:
        """Return a problem with the record of where it came from."""
        fitted = cls.from_spec(problem.spec)
        vars(fitted).update(model=model, samples=samples, notes=(origin, OPTIMISM), _named=named)
        return fitted

    def _blocks(self) -> Iterable[Block]:
        return [*super()._blocks(), *self.notes]

    def subs(
        self, values: SubstitutionsLike | Symbol | str, value: NumberLike | None = None
    ) -> "FittedProblem":
        return self._of(
            super().subs(values, value), self.model, self.samples, self.notes[0], self._named
        )

    def marginal(self, variables: VariablesLike) -> "FittedProblem":
        smaller, samples = super().marginal(variables), self.samples
        if samples is not None:
            axes = [self.variables.index(x) for x in smaller.variables]
            samples = samples._replace(values=samples.values[:, axes])
        return self._of(smaller, self.model, samples, self.notes[0], self._named)

    def _read_points(self, points: PointsLike) -> PointArray:
        """Insist on the training table's names, even if they happen to be x and y."""
        return read_points(points, self.variables, self._named or None)

    # The members of Problem again, with short numbers. They inherit its docstrings.

    @property
    def g_max(self) -> Expr:
        return shortened(super().g_max)

    @property
    def regions(self) -> dict[Hashable, sympy.Basic]:
        return {label: shortened(region) for label, region in super().regions.items()}

    @property
    def boundaries(self) -> sympy.Basic:
        return shortened(super().boundaries)

    @property
    def cases(self) -> tuple["Case", ...]:
        return tuple(
            replace(
                case,
                boundaries=shortened(case.boundaries),
                error=shortened(case.error),
                named_error=shortened(case.named_error),
            )
            for case in super().cases
        )

    @property
    def arcs(self) -> tuple["Arc", ...]:
        return tuple(replace(arc, equation=shortened(arc.equation)) for arc in super().arcs)

    def discriminant(self, label: Hashable) -> Expr:
        return shortened(super().discriminant(label))

    def boundary_equation(self, first: Hashable, second: Hashable) -> sympy.Eq:
        return shortened(super().boundary_equation(first, second))

    @property
    def error(self) -> Expr:
        self._require_digits()
        return shortened(super().error)

    @property
    def risk(self) -> Expr:
        self._require_digits()
        return shortened(super().risk)

    @property
    def confusion(self) -> sympy.Matrix:
        self._require_digits()
        return shortened(super().confusion)

    @property
    def overlap(self) -> Expr:
        self._require_digits()
        return shortened(super().overlap)

    def error_value(self, digits: int | None = None) -> Float:
        self._require_digits()
        return super().error_value(digits)

    def _require_digits(self) -> None:
        if self.model is Model.KDE and self.spec.dimension > 1:
            raise Undecided(
                "the digits are slow to find for kernels in several dimensions; use error_estimate"
            )
