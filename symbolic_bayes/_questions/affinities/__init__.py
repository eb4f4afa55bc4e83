"""The Hellinger transform of some classes: their affinity, and Chernoff's bound on two of them."""

from collections import Counter
from collections.abc import Sequence

import sympy
from sympy import Expr, S

from ..._exact.cases.polishing import polished
from ..._exact.computed import NumericConstant
from ..._exact.quantities import from_expr, guarded, to_expr
from ..._exact.tidying import tidy
from ..._solvers.space.patterns.blocks import independent_coordinates
from ...distributions.distribution import Distribution
from ...distributions.multivariate.normal import MultivariateNormal
from ...distributions.univariate import Univariate
from ...distributions.vectors.repeated import Repeated
from ...errors import Undecided
from .line import LineTransform
from .normals import NormalsTransform
from .products import ProductTransform
from .transform import HellingerTransform

Classes = tuple[Distribution, ...]


def transform_of(classes: Sequence[Distribution]) -> HellingerTransform:
    """Return the transform of classes on the line, of normal classes, or of products of those."""
    if transform := _as_one_factor(classes):
        return transform
    factors = []
    for laws, count in _factors(tuple(classes)).items():
        if (transform := _as_one_factor(laws)) is None:
            raise Undecided(
                "in several dimensions this is found for normal classes, and for classes with "
                "independent coordinates; write them all as one of those, or take a marginal"
            )
        if len(set(laws)) > 1:  # a law that all the classes share gives a factor of 1
            factors.append((transform, count))
    return ProductTransform(classes, factors)


def short_form(formula: Expr) -> Expr:
    """Join the powers of a formula in symbols, or make one of numbers keep its digits."""
    if formula.has(NumericConstant):
        return formula
    if not formula.free_symbols:
        return to_expr(guarded(from_expr(formula)))
    formula = formula.replace(sympy.Pow, lambda base, exponent: tidy(base) ** exponent)
    return polished(sympy.powsimp(formula, combine="exp"))


def _as_one_factor(classes: Sequence[Distribution]) -> HellingerTransform | None:
    on_line = [law for law in classes if isinstance(law, Univariate)]
    if len(on_line) == len(classes):
        return LineTransform(on_line)
    normals = [law for law in classes if isinstance(law, MultivariateNormal)]
    return NormalsTransform(normals) if len(normals) == len(classes) else None


def _factors(classes: Classes) -> dict[Classes, Expr]:
    """Count the independent parts of a point by their laws under the classes."""
    repeated = [law for law in classes if isinstance(law, Repeated)]
    if len(repeated) == len(classes):
        once = _factors(tuple(law.single for law in repeated))
        return {laws: count * repeated[0].count for laws, count in once.items()}
    columns = Counter(zip(*map(independent_coordinates, classes)))
    return {laws: S(count) for laws, count in columns.items()} or {classes: S.One}
