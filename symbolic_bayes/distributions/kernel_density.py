"""A kernel density estimate on the line (Rosenblatt 1956; Parzen 1962)."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from sympy import Expr, Symbol

from .._exact.quantities import INFINITY, ONE, Operation, Value, apply
from .._inputs.numbers import exact, exact_coordinates
from .._inputs.tables import read_points
from .._inputs.types import NumberLike
from .._inputs.values import to_value
from .._numerics.doubles import Doubles
from .._roots.kde.nodes import KernelMass, KernelSum
from .._roots.kde.sums import GaussianKDE
from .._roots.terms import Term, X, opaque_kernel
from ..errors import InvalidInput
from .univariate import Univariate

MAX_POINTS = 1_000_000


class KernelDensity(Univariate):
    """A kernel density estimate: the mean of normal densities, one at each of some points.

    Its formula prints as one function, and ``doit`` writes the sum out.

    Parameters
    ----------
    points : array_like
        The centres.
    bandwidth : number
        The standard deviation of each kernel.
    name : str, default "f"
        Tells the function from others in a formula.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> f = sb.learning.KernelDensity([0, 2], 1).pdf("x")
    >>> f, f.subs("x", 1).doit()
    (kde[f](x), sqrt(2)*exp(-1/2)/(2*sqrt(pi)))
    """

    def __init__(self, points: ArrayLike, bandwidth: NumberLike, name: object = "f") -> None:
        sample = read_points(points, [Symbol("x")], by_name=False).values
        centres, counts = np.unique(sample, return_counts=True)
        width = exact(bandwidth, "the bandwidth")
        if not (width.is_Rational and 1e-100 < width < 1e100):
            raise InvalidInput(
                f"the bandwidth must be a positive decimal or fraction, not {bandwidth}"
            )
        if not 0 < len(centres) <= MAX_POINTS or not np.abs(centres).max() < 1e100:
            raise InvalidInput(
                f"a kernel density takes from 1 to {MAX_POINTS:,} points, all below 1e100 in size"
            )
        self.kernels = GaussianKDE(str(name), centres, counts, width)

    def __repr__(self) -> str:
        return f"KernelDensity({self.kernels.size} points, bandwidth={float(self.bandwidth):.6g})"

    @property
    def bandwidth(self) -> Expr:
        """The standard deviation of each kernel."""
        return self.kernels.bandwidth

    def density(self, *point: Expr) -> Expr:
        return KernelSum.of(self.kernels, 0, *exact_coordinates(point))

    @property
    def free_symbols(self) -> set[Symbol]:
        return set()

    def substituted(self, values: Mapping[Symbol, Expr]) -> "KernelDensity":
        return self

    def _terms(self) -> list[Term]:
        kernel = opaque_kernel(self.density(X), -INFINITY, INFINITY, self._mass, self._breakpoints)
        return [Term(ONE, kernel)]

    def _draw(self, count: int, rng: np.random.Generator) -> Doubles:
        kernels = self.kernels
        centres = rng.choice(kernels.centres, (1, count), p=kernels.counts / kernels.size)
        return rng.normal(centres, float(self.bandwidth))

    def _mass(self, low: Value, high: Value) -> Value:
        if type(low) is float and type(high) is float:
            return ONE
        operation = Operation(self.kernels.mass, partial(KernelMass.of, self.kernels, 0))
        return apply(operation, low, high)

    def _breakpoints(self) -> list[Value]:
        """Return one centre from each stretch of a few bandwidths that holds any."""
        centres = self.kernels.centres
        _, indices = np.unique(
            (centres - centres[0]) // (6 * float(self.bandwidth)), return_index=True
        )
        return list(map(to_value, centres[indices].tolist()))
