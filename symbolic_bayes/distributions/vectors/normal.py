"""Normal classes in matrix symbols (Võ Văn Tài and Tô Anh Dũng 2009, equations 15 to 18)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import sympy
from sympy import Expr, MatrixExpr, MatrixSymbol, S, Symbol

from ..._exact.forms import without_floats
from ..._exact.matrix_nodes import bilinear, is_abstract, is_null, split_scale
from ..._exact.quantities import Value, to_expr
from ..._inputs.matrices import read_entries
from ...errors import InvalidInput
from ..continuous import Gamma, Normal
from ..distribution import Constraint, Distribution, domain_of
from ..univariate import on_the_line
from .vector_form import Statistic, VectorForm

DISTANCE = sympy.Dummy("Delta", positive=True)  # Mahalanobis's; a problem gives it its letter


class NormalInMatrices(VectorForm):
    """What ``MultivariateNormal`` gives for a mean or covariance that has no entries.

    The covariance is taken to be symmetric and positive definite.
    """

    def __init__(self, mean: object, covariance: object) -> None:
        self.mean, self.covariance = _as_matrix(mean), _as_matrix(covariance)
        if self.mean.cols != 1 or self.covariance.shape != (self.mean.rows, self.mean.rows):
            raise InvalidInput(
                f"the mean is {self.mean.rows} by {self.mean.cols} and the covariance "
                f"{self.covariance.rows} by {self.covariance.cols}; make them d by 1 and d by d"
            )
        if is_abstract(self.mean) and not is_abstract(self.covariance):
            _require_positive_definite(self.covariance)

    def __repr__(self) -> str:
        mean, covariance = (
            part.tolist() if isinstance(part, sympy.MatrixBase) else part for part in self._key
        )
        return f"MultivariateNormal(mean={mean}, covariance={covariance})"

    @property
    def _key(self) -> sympy.Tuple:
        return sympy.Tuple(self.mean, self.covariance)

    @property
    def size(self) -> Expr:
        return S(self.mean.rows)

    @property
    def discrete_axes(self) -> tuple[int, ...]:
        return ()

    @property
    def discrete(self) -> bool:
        return False

    @property
    def free_symbols(self) -> set[Symbol]:
        return self._key.free_symbols | self.size.free_symbols

    def constraints(self) -> list[Constraint]:
        scale = split_scale(self.covariance)[0]
        positive = [Constraint(part, False) for part in (self.size, scale) if part.free_symbols]
        return [*domain_of(scale), *positive]

    def vector(self, name: str) -> MatrixSymbol:
        return MatrixSymbol(name, self.size, 1)

    def alike(self, other: Distribution) -> NormalInMatrices:
        found = in_matrices(other)
        if found is None or found.size != self.size:
            raise InvalidInput(
                f"with matrix symbols every class must be a MultivariateNormal of size "
                f"{self.size}, but one is {other}; give the matrices entries, or match the sizes"
            )
        return found

    def substituted(self, values: Mapping[Symbol, Expr]) -> Distribution:
        from ..multivariate.normal import MultivariateNormal

        # A matrix symbol changes with its size, so it must be found before the size is replaced.
        mean, covariance = (part.xreplace(values) for part in self._key)
        if is_abstract(mean) or is_abstract(covariance):
            return NormalInMatrices(mean.doit(), covariance.doit())
        law = MultivariateNormal(mean.doit(), covariance.doit())
        return on_the_line(law, "a class") if mean.rows == 1 else law

    def _precision(self) -> MatrixExpr:
        scale, shape = split_scale(self.covariance)
        inverse = shape if shape.is_Identity else sympy.Inverse(shape)
        return inverse if scale == 1 else sympy.MatMul(1 / scale, inverse)

    def _log_determinant(self) -> Expr:
        scale, shape = split_scale(self.covariance)
        rest = S.Zero if shape.is_Identity else sympy.log(sympy.det(shape))
        return self.size * sympy.log(scale) + rest

    def squared_distance(self, point: MatrixExpr) -> Expr:
        """Return the squared Mahalanobis distance from the mean to a point."""
        offset = _difference(point, self.mean)
        return bilinear(offset, self._precision(), offset)

    def log_density(self, *point: Expr) -> Expr:
        terms = (
            self.squared_distance(self._whole(point)),
            self._log_determinant(),
            self.size * sympy.log(2 * S.Pi),
        )
        return sympy.Add(*(-term / 2 for term in terms))

    def density(self, *point: Expr) -> Expr:
        scale, shape = split_scale(self.covariance)
        determinant = S.One if shape.is_Identity else sympy.det(shape)
        volume = (2 * S.Pi * scale) ** (self.size / 2) * sympy.sqrt(determinant)
        return sympy.exp(-self.squared_distance(self._whole(point)) / 2) / volume

    def log_ratio_expr(self, other: Distribution, odds: Value, variables: Sequence[Symbol]) -> Expr:
        """Return equation 18 for one covariance, and equation 17 for two."""
        rival, x = self.alike(other), self._whole(variables)
        log_odds = sympy.log(to_expr(odds))
        ours, theirs = self._precision(), rival._precision()
        if self.covariance == rival.covariance:
            gap = _difference(self.mean, rival.mean)
            centre = bilinear(gap, ours, _sum(self.mean, rival.mean))
            return bilinear(gap, ours, x) - centre / 2 + log_odds
        constant = self._log_determinant() - rival._log_determinant()
        constant += bilinear(self.mean, ours, self.mean) - bilinear(rival.mean, theirs, rival.mean)
        linear = bilinear(self.mean, ours, x) - bilinear(rival.mean, theirs, x)
        return -bilinear(x, _difference(ours, theirs), x) / 2 + linear - constant / 2 + log_odds

    def statistic_of(self, classes: Sequence[VectorForm], point: Expr) -> Statistic | None:
        return normal_statistic([self.alike(law) for law in classes], point)


def normal_statistic(
    classes: Sequence[NormalInMatrices], point: MatrixExpr, count: Expr = S.One
) -> Statistic | None:
    """Return a statistic of one point whose sum over ``count`` observations is sufficient.

    The laws are those of the sum.
    """
    first = classes[0]
    scales, shapes = zip(*(_scale_and_shape(law.covariance) for law in classes))
    if len(set(shapes)) > 1:
        return None
    if all(is_null(_difference(law.mean, first.mean)) for law in classes):
        radius = NormalInMatrices(first.mean, shapes[0]).squared_distance(point)
        laws = [Gamma(count * first.size / 2, 2 * scale) for scale in scales]
        return Statistic(radius, laws, "the squared distance from the common mean")
    if len(classes) == 2 and scales[0] == scales[1]:
        return _linear_statistic(first, classes[1], point, count)
    return None


def _linear_statistic(
    first: NormalInMatrices, second: NormalInMatrices, point: MatrixExpr, count: Expr
) -> Statistic:
    """Return the log likelihood ratio, which is normal with mean ±Δ²/2 and variance Δ²."""
    gap, precision = _difference(first.mean, second.mean), first._precision()
    midpoint = sympy.MatMul(S.Half, _sum(first.mean, second.mean))
    formula = bilinear(gap, precision, sympy.MatAdd(point, -midpoint))
    distance = sympy.sqrt(bilinear(gap, precision, gap))
    definitions: tuple[sympy.Eq, ...] = ()
    if distance.has(sympy.Trace):
        definitions, distance = (sympy.Eq(DISTANCE, distance, evaluate=False),), DISTANCE
    centre, deviation = count * distance**2 / 2, sympy.sqrt(count) * distance
    laws = [Normal(centre, deviation), Normal(-centre, deviation)]
    return Statistic(formula, laws, "the log likelihood ratio", definitions)


def in_matrices(law: Distribution) -> NormalInMatrices | None:
    """Return any multivariate normal in this form, and None for another class."""
    from ..multivariate.normal import MultivariateNormal

    if isinstance(law, MultivariateNormal):
        return NormalInMatrices(law.mean, law.covariance)
    return law if isinstance(law, NormalInMatrices) else None


def _require_positive_definite(covariance: MatrixExpr) -> None:
    from ..multivariate.normal import MultivariateNormal

    if MultivariateNormal([0] * covariance.rows, covariance).is_singular:
        raise InvalidInput("a singular covariance needs a mean with entries; give the mean some")


def _as_matrix(given: object) -> MatrixExpr:
    if isinstance(given, MatrixExpr):
        return without_floats(given)
    return read_entries(given, "a mean or covariance")


def _scale_and_shape(covariance: MatrixExpr) -> tuple[Expr, MatrixExpr]:
    """Split a covariance so that proportional ones get the same shape."""
    if not isinstance(covariance, sympy.MatrixBase):
        return split_scale(covariance)
    shape = (covariance / covariance[0, 0]).applyfunc(sympy.cancel)
    identity = shape == sympy.eye(shape.rows)
    return covariance[0, 0], sympy.Identity(shape.rows) if identity else shape


def _sum(first: MatrixExpr, second: MatrixExpr) -> MatrixExpr:
    if is_null(first) or is_null(second):
        return second if is_null(first) else first
    return (first + second).doit()


def _difference(first: MatrixExpr, second: MatrixExpr) -> MatrixExpr:
    if first == second:
        return sympy.ZeroMatrix(*first.shape)
    return _sum(first, -second)
