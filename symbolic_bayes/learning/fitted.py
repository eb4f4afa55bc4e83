"""A problem whose classes were estimated from samples."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Float

from .._inputs.tables import read_table
from ..distributions.family import Family
from ..distributions.multivariate.joint import Independent
from ..distributions.multivariate.normal import MultivariateNormal
from ..errors import Undecided
from ..problem import Problem
from .decimals import DIGITS, shortened

OPTIMISM = (
    "This error is the fitted model's own. It takes the estimates for the truth, so it is optimistic: "
    "expect more mistakes on new data."
)


def _short(name: str) -> Any:
    member = getattr(Problem, name)

    def value(problem: "FittedProblem") -> Any:
        if name not in ("g_max", "boundaries"):
            problem._require_digits()
        return shortened(member.fget(problem))

    return property(value, doc=member.__doc__)


class FittedProblem(Problem):
    """A ``Problem`` that remembers its ``model`` and its ``samples``, and prints long numbers as six digits.

    Nothing is rounded: ``N`` gives any number of digits of a formula, and ``doit`` writes its numbers out.
    ``samples`` is the n by d array with the place of each row's label, or None if the rows are not known.

    >>> from symbolic_bayes.learning import fit
    >>> problem = fit([1.21, 1.93, 3.17, 5.03, 6.11, 6.98], list("aaabbb"), "shared")
    >>> problem.boundaries, problem.error
    ((4.07167,), Phi(-1.99997))
    """

    model: str
    samples: tuple[np.ndarray, np.ndarray] | None
    notes: tuple[str, ...]
    by_name: bool  # whether the variables are the names of the training table's columns

    @classmethod
    def of(
        cls, problem: Problem, model: str, samples: Any, by_name: bool, *notes: str
    ) -> "FittedProblem":
        """Return a problem with the record of where it came from."""
        fitted: Any = cls.from_spec(problem.spec)
        vars(fitted).update(model=model, samples=samples, by_name=by_name, notes=(*notes, OPTIMISM))
        return fitted

    g_max, boundaries, error, risk = map(_short, ("g_max", "boundaries", "error", "risk"))
    confusion, overlap = map(_short, ("confusion", "overlap"))

    @property
    def regions(self) -> dict[Hashable, Any]:
        """Where each label is decided: a SymPy set on the line, and a condition in several dimensions."""
        return {label: shortened(region) for label, region in super().regions.items()}

    @property
    def cases(self) -> tuple[Any, ...]:
        """Records with ``condition``, ``boundaries``, ``winners`` and ``error``."""
        parts = "boundaries", "error", "named_error"
        return tuple(
            replace(case, **{p: shortened(getattr(case, p)) for p in parts})
            for case in super().cases
        )

    @property
    def arcs(self) -> tuple[Any, ...]:
        """Normal classes in the plane: the pieces of conic that really separate two regions."""
        return tuple(replace(arc, equation=shortened(arc.equation)) for arc in super().arcs)

    def error_value(self, digits: int = 15) -> Float:
        """Return the error to so many significant digits, however small it is, without building formulas."""
        self._require_digits()
        return super().error_value(digits)

    def _require_digits(self) -> None:
        if self.model == "kde" and len(self.variables) > 1:
            raise Undecided(
                "the digits are slow to find for kernels in several dimensions; use error_estimate"
            )

    def discriminant(self, label: Hashable) -> Expr:
        """Return log(q f) for one class."""
        return shortened(super().discriminant(label))

    def boundary_equation(self, first: Hashable, second: Hashable) -> sympy.Eq:
        """Return the equation of the points where two decisions are equally good, on the supports of both."""
        return shortened(super().boundary_equation(first, second))

    def _points(self, points: Any) -> Any:
        """Read a table as the training table was read; plain arrays and single points go as they are."""
        records = isinstance(points, list) and points and hasattr(points[0], "items")
        if not (
            records
            or hasattr(points, "items")
            or getattr(getattr(points, "dtype", None), "names", None)
        ):
            return points
        table = read_table(points, self.variables, self.by_name)
        values = table.values if len(self.variables) > 1 else table.values[:, 0]
        return values[0] if table.single else values

    def classify(self, points: Any) -> Any:
        """Return the label of one point, or an array of labels. Named columns are matched by name."""
        return super().classify(self._points(points))

    def posterior(self, points: Any) -> Any:
        """Return P(class | point), a row for each point. Named columns are matched by name."""
        return super().posterior(self._points(points))

    def subs(self, values: Any, value: Any = None) -> "FittedProblem":
        """Return the problem with values put in for symbolic priors or costs."""
        return self.of(
            super().subs(values, value), self.model, self.samples, self.by_name, *self.notes[:-1]
        )

    def describe(self, part: Any) -> str:
        """Return how the summary shows a class."""
        if isinstance(part, Independent):
            return f"Independent([{', '.join(map(self.describe, part.components[:4]))}])"
        if isinstance(part, MultivariateNormal):
            mean, covariance = (_listed(array[:12]) for array in part.arrays)
            return f"MultivariateNormal(mean={mean}, covariance={covariance})"
        if isinstance(part, Family):
            pairs = (f"{name}={_listed(value)}" for name, value in zip(part.names, part.parameters))
            return f"{type(part).__name__}({', '.join(pairs)})"
        return repr(part)


def _listed(numbers: Any) -> str:
    return (
        f"[{', '.join(map(_listed, numbers))}]"
        if np.ndim(numbers)
        else f"{float(numbers):.{DIGITS}g}"
    )
