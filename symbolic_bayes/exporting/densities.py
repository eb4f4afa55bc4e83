"""The logarithm of each prior times density, as code can work it out in doubles."""

import math
from collections.abc import Sequence
from typing import Any

import sympy
from sympy import Add, Expr, S, Symbol

from .._exact.forms import piecewise
from .._exact.quantities import to_expr
from .._solvers.spec import ProblemSpec
from ..distributions.mixtures import Mixture
from .doubles import double
from .logarithms import call, log_size, log_sum, unguarded

FLAT = sympy.Rational(
    1, 10**9
)  # how far off its flat a point of a singular class may be, as in classify
NEAR = 1e3  # in standard deviations; means that are further apart would cancel in a linear function


def _name(text: str) -> Expr:
    return call("name", Symbol(text))


def is_whole(x: Symbol) -> Any:
    """Return the condition that a coordinate is a whole number."""
    return sympy.Eq(x, call("floor_of", x), evaluate=False)


class LogWeights:
    """``logs`` has a formula for each class, up to a shared term. Numeric normals go in ``tables``."""

    def __init__(self, spec: ProblemSpec) -> None:
        self.tables: dict[str, list[float]] = {}
        self.variables = spec.variables
        densities = self._linear(spec.classes) or [
            self._log(law, self.variables) for law in spec.classes
        ]
        priors = list(map(to_expr, spec.priors))
        self.logs = [
            (0 if len(set(priors)) == 1 else log_size(prior)) + log
            if prior != 0
            else S.NegativeInfinity
            for prior, log in zip(priors, densities)
        ]

    def _stored(self, table: str, numbers: Sequence[float]) -> tuple[Expr, Expr, Expr]:
        """Add numbers to a table. Return the table, where they start, and the dimension."""
        start = len(self.tables.setdefault(table, []))
        self.tables[table] += map(float, numbers)
        return _name(table), call("int", start), call("int", len(self.variables))

    def _linear(self, laws: Sequence[Any]) -> list[Expr] | None:
        """With one covariance the squares cancel, and leaving them out keeps far points right."""
        if not all(_is_numeric_normal(law) and not law.is_singular for law in laws):
            return None
        if not all(map(laws[0].shares_covariance, laws)):
            return None
        centre, matrix = laws[0].arrays[0], laws[0].whitening.matrix
        gaps = [matrix @ (law.arrays[0] - centre) for law in laws]
        if max(abs(gap).max() for gap in gaps) > NEAR:
            return None
        origin = self._stored("CENTRE", centre)[0]
        rows = ([-(gap @ gap) / 2, *(gap @ matrix)] for gap in gaps)
        return [call("linear", _name("x"), origin, *self._stored("SLOPES", row)) for row in rows]

    def _log(self, law: Any, point: Sequence[Symbol]) -> Expr:
        if isinstance(law, Mixture):
            return log_sum(law.weights, [self._log(part, point) for part in law.components])
        if hasattr(law, "components"):
            logs = (self._log(part, [x]) for part, x in zip(law.components, point))
            return _only(Add(*logs), sympy.And(*(is_whole(point[k]) for k in law.discrete_axes)))
        if hasattr(law, "covariance"):
            log = self._normal(law) if _is_numeric_normal(law) else law.log_density(*point)
            return _only(log, _on_flat(law, point)) if law.is_singular else log
        return log_size(unguarded(law.density(*point)))

    def _normal(self, law: Any) -> Expr:
        if not law.free:
            return S.Zero
        matrix, log_determinant, _ = law.reduced.whitening
        places = {coordinate: k for k, coordinate in enumerate(law.free)}
        triangle = (
            matrix[places[i], places[j]] if i in places and j in places else 0
            for i in range(law.dimension)
            for j in range(i + 1)
        )
        constant = -(log_determinant + len(places) * math.log(2 * math.pi)) / 2
        return call(
            "log_normal",
            _name("x"),
            *self._stored("NORMALS", [constant, *law.arrays[0], *triangle]),
        )


def _is_numeric_normal(law: Any) -> bool:
    return hasattr(law, "covariance") and not law.free_symbols


def _only(log: Expr, condition: Any) -> Expr:
    return log if condition is S.true else piecewise([(log, condition), (S.NegativeInfinity, True)])


def _on_flat(law: Any, point: Sequence[Symbol]) -> Any:
    """Return the equations of a singular normal's flat, each with room for rounding."""

    def size(x: Symbol) -> Expr:
        k = point.index(x)
        reach = sympy.Abs(law.mean[k]) + sympy.Pow(law.covariance[k, k], S.Half, evaluate=False)
        return call("fabs", x) + (sympy.Float(double(reach)) if reach.is_number else reach)

    gaps = (equation.lhs - equation.rhs for equation in sympy.And.make_args(law.support(*point)))
    return sympy.And(
        *(
            sympy.Le(
                call("fabs", gap),
                FLAT * Add(*(abs(gap.diff(x)) * size(x) for x in point)),
                evaluate=False,
            )
            for gap in gaps
        )
    )
