"""The Hellinger transform of some classes: their affinity, and Chernoff's bound on two of them."""

from collections import Counter
from collections.abc import Sequence

import sympy
from sympy import Expr, S

from ..._exact.cases.polishing import polished
from ..._exact.computed import NumericConstant
from ..._exact.quantities import from_expr, guarded, to_expr
from ..._exact.tidying import tidy
from ..._numerics import arb, fmpq
from ..._solvers.space.patterns.blocks import independent_coordinates
from ..._solvers.space.reduction import by_support
from ..._solvers.space.statistics import singles_of, smallest_statistic
from ...distributions.distribution import Distribution
from ...distributions.multivariate.normal import MultivariateNormal
from ...distributions.univariate import Univariate
from ...distributions.vectors.repeated import Repeated
from ...errors import Undecided
from .line import LineTransform
from .normals import NormalsTransform
from .plane import PlaneTransform
from .products import ProductTransform
from .transform import HellingerTransform, Weights

Classes = tuple[Distribution, ...]


def transform_of(classes: Sequence[Distribution]) -> HellingerTransform:
    """Return the transform of some classes, in as few coordinates as tell them apart."""
    on_line = [law for law in classes if isinstance(law, Univariate)]
    if len(on_line) == len(classes):
        return LineTransform(on_line)
    if factors := _factors(tuple(classes)):
        # A law that all the classes share gives a factor of 1.
        differing = [(laws, count) for laws, count in factors.items() if len(set(laws)) > 1]
        return ProductTransform(classes, [(transform_of(laws), n) for laws, n in differing])
    normals = [law for law in classes if isinstance(law, MultivariateNormal)]
    if len(normals) == len(classes):
        return NormalsTransform(normals)
    if len(by_support(classes)) > 1:
        return DisjointTransform(classes)
    if len(set(classes)) == 1:
        return ProductTransform(classes, [])
    if statistic := smallest_statistic(classes):
        return transform_of(statistic.laws)
    if classes[0].dimension == 2 and not classes[0].discrete_axes:
        return PlaneTransform(classes)
    raise Undecided(
        "this is an integral or a sum over all the coordinates, which no method does for these "
        "classes: they are not all normal, not products, and not continuous ones that differ in "
        "one plane; take a marginal, or use error_estimate"
    )


class DisjointTransform(HellingerTransform):
    """Classes on different affine subspaces, which share no mass."""

    def affinity_formula(self) -> Expr:
        return S.Zero

    def least_formula(self, weights: Weights) -> Expr:
        return S.Zero

    def enclose(self, exponents: Sequence[fmpq], bits: int) -> arb:
        return arb(0)


def short_form(formula: Expr) -> Expr:
    """Join the powers of a formula in symbols, or make one of numbers keep its digits."""
    if formula.has(NumericConstant):
        return formula
    if not formula.free_symbols:
        return to_expr(guarded(from_expr(formula)))
    formula = formula.replace(sympy.Pow, lambda base, exponent: tidy(base) ** exponent)
    return polished(sympy.powsimp(formula, combine="exp"))


def _repeated_factors(singles: Sequence[Distribution], count: Expr | int) -> dict[Classes, Expr]:
    once = _factors(tuple(singles)) or {tuple(singles): S.One}
    return {laws: own * count for laws, own in once.items()}


def _factors(classes: Classes) -> dict[Classes, Expr]:
    """Count the independent parts of a point by their laws; none if it is best taken whole."""
    repeated = [law for law in classes if isinstance(law, Repeated)]
    if len(repeated) == len(classes):
        return _repeated_factors([law.single for law in repeated], repeated[0].count)
    if observations := singles_of(classes):
        return _repeated_factors(*observations)
    if all(isinstance(law, MultivariateNormal) for law in classes):
        return {}
    columns = Counter(zip(*map(independent_coordinates, classes)))
    return {laws: S(count) for laws, count in columns.items()}
