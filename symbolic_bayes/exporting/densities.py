"""The logarithm of each prior times density, as code can work it out in doubles."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import sympy
from sympy import Add, Expr, Rational, S, Symbol
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean

from .._arrays.values import nearest_double
from .._exact.forms import piecewise
from .._exact.functions import portable
from .._exact.quantities import to_expr
from .._solvers.spec import ProblemSpec
from ..distributions.distribution import Distribution
from ..distributions.independent import Independent
from ..distributions.mixtures import Mixture
from ..distributions.multivariate.elliptical import Elliptical
from ..distributions.multivariate.normal import MultivariateNormal
from ..distributions.vectors.observations import Observations, split
from . import runtime
from .logarithms import ArrayName, Index, log_size, log_sum, runtime_call

OFF_SUPPORT = Rational(1, 10**9)  # relative: how far off its subspace a singular class reaches
MAX_LINEAR_GAP = 1e3  # standard deviations; means further apart would cancel in a linear function
SQUARE = sympy.Dummy(positive=True)


def is_whole(x: Expr) -> Boolean:
    """Return the condition that a value is a whole number."""
    return sympy.Eq(x, runtime_call(portable.floor_of, x), evaluate=False)


class LogWeights:
    """``logs`` has a formula for each class, up to a shared term. Matrices go in ``tables``."""

    def __init__(self, spec: ProblemSpec) -> None:
        self.tables: dict[str, list[float]] = {}
        self.variables = spec.variables
        densities = self._linear(spec.classes)
        if densities is None:
            densities = [self._log(law, self.variables) for law in spec.classes]
        priors = list(map(to_expr, spec.priors))
        self.logs = densities
        if len(set(priors)) > 1:
            pairs = zip(priors, densities)
            self.logs = [S.NegativeInfinity if q == 0 else log_size(q) + log for q, log in pairs]

    def _stored(self, table: str, numbers: Iterable[float]) -> tuple[Expr, Expr, Expr]:
        """Add numbers to a table. Return the table, where they start, and the dimension."""
        start = len(self.tables.setdefault(table, []))
        self.tables[table] += map(float, numbers)
        return ArrayName(Str(table)), Index(start), Index(len(self.variables))

    def _linear(self, laws: Sequence[Distribution]) -> list[Expr] | None:
        """With one covariance the squares cancel, and leaving them out keeps far points right."""
        normals = [law for law in laws if isinstance(law, MultivariateNormal)]
        if len(normals) < len(laws) or any(law.free_symbols or law.is_singular for law in normals):
            return None
        first = normals[0]
        if not all(map(first.shares_shape, normals)):
            return None
        centre, matrix = first.arrays[0], first.whitening.matrix
        gaps = [matrix @ _offsets(law, centre) for law in normals]
        if max(abs(gap - gaps[0]).max() for gap in gaps) > MAX_LINEAR_GAP:
            return None
        origin = self._stored("CENTRE", centre)[0]
        rows = ([-(gap @ gap) / 2, *(gap @ matrix)] for gap in gaps)
        point = ArrayName(Str("x"))
        return [
            runtime_call(runtime.linear, point, origin, *self._stored("SLOPES", row))
            for row in rows
        ]

    def _log(self, law: Distribution, point: Sequence[Symbol]) -> Expr:
        if isinstance(law, Mixture):
            return log_sum(law.weights, [self._log(part, point) for part in law.components])
        if isinstance(law, Independent):
            logs, start = [], 0
            for part in law.components:
                logs.append(self._log(part, point[start : start + part.dimension]))
                start += part.dimension
            return Add(*logs)
        if isinstance(law, Observations):
            return Add(*(self._log(law.single, own) for own in split(point, law.count)))
        if isinstance(law, Elliptical):
            log = self._elliptical(law, point)
            return only_where(log, _near_support(law, point)) if law.is_singular else log
        return log_size(law.density(*point))

    def _elliptical(self, law: Elliptical, point: Sequence[Symbol]) -> Expr:
        """Return the log density of the independent coordinates."""
        axes = law.independent_axes
        if not axes:
            return S.Zero
        if law.free_symbols or len(point) == 1 or tuple(point) != tuple(self.variables):
            return log_size(law.reduced.density(*(point[k] for k in axes)))
        matrix, log_determinant, _ = law.reduced.whitening
        whitening = np.zeros((law.dimension, law.dimension))
        whitening[np.ix_(axes, axes)] = matrix
        centre = law.arrays[0]
        numbers = [*centre, *_offsets(law, centre), *whitening[np.tril_indices(law.dimension)]]
        table = self._stored("ELLIPSES", numbers)
        square = runtime_call(runtime.squared_distance, ArrayName(Str("x")), *table)
        return _log_generator(law.reduced, square) - sympy.Float(log_determinant / 2)


def _offsets(law: Elliptical, origin: Sequence[float]) -> np.typing.NDArray[np.float64]:
    """Return the exact location less some doubles, so that a large offset costs no digits."""
    gaps = (to_expr(value) - Rational(start) for value, start in zip(law.mean_values, origin))
    return np.array(list(map(nearest_double, gaps)))


def _log_generator(law: Elliptical, square: Expr) -> Expr:
    """Return the log density of the standard law of this family, at a squared distance."""
    if isinstance(law, MultivariateNormal):
        return -square / 2 - sympy.Float(law.dimension * math.log(2 * math.pi) / 2)
    return log_size(standard_density(law)).xreplace({SQUARE: square})


def standard_density(law: Elliptical) -> Expr:
    """Return the density of the standard law of this family, at the squared distance ``SQUARE``."""
    standard = law.with_parameters(np.zeros(law.dimension), np.eye(law.dimension))
    return standard.density(sympy.sqrt(SQUARE), *[S.Zero] * (law.dimension - 1))


def only_where(log: Expr, condition: Boolean) -> Expr:
    """Return the logarithm of a density that is 0 unless a condition holds."""
    return log if condition is S.true else piecewise([(log, condition), (S.NegativeInfinity, True)])


def _near_support(law: Elliptical, point: Sequence[Symbol]) -> Boolean:
    """Return the equations of a singular law's subspace, each with room for rounding."""
    sizes = []
    for k, x in enumerate(point):
        reach = abs(law.location[k]) + sympy.Pow(law.shape[k, k], S.Half, evaluate=False)
        if reach.is_number:
            reach = sympy.Float(nearest_double(reach))
        sizes.append(sympy.Abs(x, evaluate=False) + reach)
    tests = []
    for equation in sympy.And.make_args(law.affine_support(*point)):
        gap = equation.lhs - equation.rhs
        room = OFF_SUPPORT * Add(*(abs(gap.diff(x)) * size for x, size in zip(point, sizes)))
        tests.append(sympy.Le(sympy.Abs(gap, evaluate=False), room, evaluate=False))
    return sympy.And(*tests)
