"""Independent observations of one class, and the statistic that sums them up."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import sympy
from sympy import Expr, IndexedBase, S, Symbol

from ..._exact.computed import fingerprint
from ..._exact.forms import substitute
from ..._exact.quantities import Value, to_expr
from ...errors import InvalidInput
from ..distribution import Constraint, Distribution, on_support
from ..independent import MAX_COORDINATES, Independent
from ..univariate import Univariate
from .normal import NormalInMatrices, in_matrices, normal_statistic
from .observations import Observations
from .sufficiency import combined, combined_over, common_summary, describe
from .vector_form import Statistic, VectorForm

MAX_LISTED = 200  # coordinates of classes that are no products; a covariance is held in full


def repeated(law: Distribution, count: Expr) -> Distribution:
    """Return the law of ``count`` observations; with its coordinates listed, if they can be."""
    if count.is_integer is False or count.is_positive is False:
        raise InvalidInput(f"the number of observations must be 1, 2, 3, ..., not {count}")
    if isinstance(law, Repeated | Observations):
        return repeated(law.single, law.count * count)
    if count == 1:
        return law
    if not count.is_Integer or isinstance(law, VectorForm):
        return Repeated(law, count)
    size = count * law.dimension
    if isinstance(law, Univariate | Independent):
        listed = size <= MAX_COORDINATES
        return Independent(_coordinates(law) * int(count)) if listed else Repeated(law, count)
    if size > MAX_LISTED:
        return Repeated(law, count)
    if normal := in_matrices(law):
        mean = sympy.ImmutableMatrix([*normal.mean] * count)
        return NormalInMatrices(mean, sympy.diag(*[normal.covariance] * count)).substituted({})
    return Repeated(law, count) if law.is_singular else Observations(law, int(count))


def single_of(law: Distribution, count: Expr) -> Distribution | None:
    """Return the class that ``law`` is so many observations of, in any form of ``repeated``."""
    if isinstance(law, Repeated | Observations):
        return law.single if law.count == count else None
    if isinstance(law, VectorForm) or not count.is_Integer or law.dimension % count:
        return None
    if not isinstance(law, Independent) and in_matrices(law) is None:
        return None
    single = law.marginal(range(law.dimension // int(count)))
    return single if repeated(single, count) == law else None


def _coordinates(law: Distribution) -> list[Distribution]:
    """Return the independent parts of a class; the class itself, if it has none."""
    return list(law.components) if isinstance(law, Independent) else [law]


class Repeated(VectorForm):
    """``count`` independent observations of the class ``single``. The i-th is x[i], from 1."""

    def __init__(self, single: Distribution, count: Expr) -> None:
        self.single, self.count = single, count

    def __repr__(self) -> str:
        return f"{self.count} observations of {self.single}"

    @property
    def _key(self) -> tuple[Distribution, Expr]:
        return self.single, self.count

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.single.fingerprint, self.count)

    @property
    def _width(self) -> Expr:
        return self.single.size if isinstance(self.single, VectorForm) else S(self.single.dimension)

    @property
    def size(self) -> Expr:
        return self.count * self._width

    @property
    def discrete(self) -> bool:
        return self.single.discrete

    @property
    def free_symbols(self) -> set[Symbol]:
        return self.single.free_symbols | self.count.free_symbols

    def constraints(self) -> list[Constraint]:
        # Observations of observations multiply their counts, and each of those is positive.
        factors = sympy.Mul.make_args(self.count)
        counts = factors if all(factor.is_Symbol for factor in factors) else [self.count]
        own = [Constraint(count, False) for count in counts if count.free_symbols]
        return [*self.single.constraints(), *own]

    def substituted(self, values: Mapping[Symbol, Expr]) -> Distribution:
        return repeated(self.single.substituted(values), substitute(self.count, values))

    def vector(self, name: str) -> IndexedBase:
        return IndexedBase(name, real=True)

    def alike(self, other: Distribution) -> Repeated:
        single = single_of(other, self.count)
        if single is None:
            raise InvalidInput(
                f"every class must have {self.count} observations, but one is {other}; "
                "call repeated on the problem of single observations"
            )
        return Repeated(single, self.count)

    @property
    def limits(self) -> tuple[Symbol, Expr, Expr]:
        """The index of an observation, named unlike any parameter, with its two ends."""
        taken = {symbol.name for symbol in self.free_symbols}
        name = next((letter for letter in "ijt" if letter not in taken), "index")
        return Symbol(name, integer=True), S.One, self.count

    def observation(self, point: Expr) -> list[Expr]:
        """Return the i-th observation, as the arguments of the single class's formulas."""
        index = self.limits[0]
        if isinstance(self.single, VectorForm):
            return [self.single.vector(f"{point.name}_{index}")]
        if isinstance(self.single, Univariate):
            return [point[index]]
        return [point[index, axis + 1] for axis in range(self.single.dimension)]

    def density(self, *point: Expr) -> Expr:
        return sympy.Product(
            self.single.density(*self.observation(self._whole(point))), self.limits
        )

    def log_density(self, *point: Expr) -> Expr:
        return _total(self.single.log_density(*self.observation(self._whole(point))), self.limits)

    def log_ratio_expr(self, other: Distribution, odds: Value, variables: Sequence[Symbol]) -> Expr:
        observation = self.observation(self._whole(variables))
        ours, theirs = (
            on_support(law.single.log_density(*observation), S.NegativeInfinity)[0]
            for law in (self, self.alike(other))
        )
        constant, term = sympy.expand(ours - theirs).as_independent(*observation, as_Add=True)
        total = _total(sympy.factor_terms(term), self.limits)
        return sympy.log(to_expr(odds)) + self.count * constant + total

    def statistic_of(self, classes: Sequence[VectorForm], point: Expr) -> Statistic | None:
        singles = [self.alike(law).single for law in classes]
        normals = [normal for law in singles if (normal := in_matrices(law))]
        if len(normals) == len(singles):
            return self._normal_statistic(normals, point)
        columns = list(zip(*map(_coordinates, singles)))
        if len(columns) != self._width or None in (found := list(map(common_summary, columns))):
            return None
        summaries = [column for column in found if column]
        formulas = [
            combined_over(column[0], coordinate, self.limits)
            for column, coordinate in zip(summaries, self.observation(point))
        ]
        laws = [[summary.law(self.count) for summary in row] for row in zip(*summaries)]
        if len(formulas) == 1:
            return Statistic(formulas[0], [row[0] for row in laws], describe(summaries[0][0]))
        joint = [Independent(row) for row in laws]
        return Statistic(sympy.Tuple(*formulas), joint, "one summary of each coordinate")

    def _normal_statistic(self, normals: list[NormalInMatrices], point: Expr) -> Statistic | None:
        first = normals[0]
        one = normal_statistic(normals, first.vector(f"{point.name}_{self.limits[0]}"), self.count)
        if one is not None:
            formula, words = _total(one.formula, self.limits), f"the sum of {one.description}"
            return Statistic(formula, one.laws, words, one.definitions)
        if isinstance(self.single, VectorForm) or len({law.covariance for law in normals}) > 1:
            return None
        means = (sympy.Sum(x, self.limits) / self.count for x in self.observation(point))
        laws = [
            NormalInMatrices(law.mean, law.covariance / self.count).substituted({})
            for law in normals
        ]
        return Statistic(sympy.Tuple(*means), laws, "the mean of the observations")


def _total(term: Expr, limits: tuple[Symbol, Expr, Expr]) -> Expr:
    """Return a sum over the observations."""
    return S.Zero if term == 0 else SumOverObservations(term, limits)


class SumOverObservations(sympy.Sum):
    """A sum that stays as it is written. A vector x_i holds its index only in its name."""

    def doit(self, **hints: object) -> Expr:
        return self if self.function.has(sympy.MatrixSymbol) else super().doit(**hints)


def listed_statistic(classes: Sequence[Distribution], point: Sequence[Symbol]) -> Statistic | None:
    """Return the sufficient statistic of classes whose listed coordinates all have one law."""
    singles = []
    for law in classes:
        coordinates = _coordinates(law)
        if len(coordinates) != len(point) or any(part != coordinates[0] for part in coordinates):
            return None
        singles.append(coordinates[0])
    if (summaries := common_summary(singles)) is None:
        return None
    laws = [summary.law(S(len(point))) for summary in summaries]
    return Statistic(combined(summaries[0], point), laws, describe(summaries[0]))
