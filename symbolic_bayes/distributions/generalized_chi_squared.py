"""The law of a weighted sum of chi-squares and a normal variable."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import sympy
from sympy import Expr, S

from .._exact.computed import NumericConstant, check_bits, fingerprint
from .._exact.containers import Points
from .._exact.quantities import from_expr, sign, to_ball, to_double
from .._exact.special import GammaP, GammaQ, Phi
from .._inputs.numbers import exact
from .._numerics import arb, converge, has_bits, precision
from .._numerics.contour import Form, upper_tail
from .._numerics.ladder import DOUBLE_BITS
from ..errors import InvalidInput, NoClosedForm


@dataclass(frozen=True, init=False)
class GeneralizedChiSquared:
    """The law of offset + sd * z + the sum of weights[j] * chi2(dof[j], noncentrality[j]).

    The terms are independent, z is standard normal, and chi2(f, l) has mean f + l. Weights may have either
    sign, and degrees of freedom need not be whole. ``cdf`` and ``sf`` are SymPy numbers: ``N`` gives any
    number of digits of them, to relative accuracy in both tails.

    >>> law = GeneralizedChiSquared([2, -1], [1, 3], [4, 0])
    >>> law.mean, law.variance
    (7, 78)
    >>> sympy.N(law.cdf(0), 20), sympy.N(law.sf(10000), 10)
    (0.21284119679622012724, 2.086907948e-1028)
    """

    weights: tuple[Expr, ...]
    dof: tuple[Expr, ...]
    noncentrality: tuple[Expr, ...]
    sd: Expr
    offset: Expr

    def __init__(
        self, weights: Any, dof: Any = 1, noncentrality: Any = 0, sd: Any = 0, offset: Any = 0
    ):
        weights = _numbers(weights, "weights", 1)
        fields = {
            "weights": weights,
            "dof": _numbers(dof, "dof", len(weights)),
            "noncentrality": _numbers(noncentrality, "noncentrality", len(weights)),
            "sd": exact(sd, "sd"),
            "offset": exact(offset, "offset"),
        }
        for name in ("dof", "noncentrality"):
            if len(fields[name]) != len(weights):
                raise InvalidInput(
                    f"there are {len(weights)} weights but {name} has {len(fields[name])} values; "
                    "give one for each weight"
                )
        self.__dict__.update(fields)
        if any(f.is_positive is False for f in self.dof):
            raise InvalidInput(
                f"every dof must be above 0, but got {self.dof}; leave such a term out"
            )
        if any(value.is_negative for value in (*self.noncentrality, self.sd)):
            raise InvalidInput(
                f"noncentrality and sd cannot be negative, but got {self.noncentrality} and {self.sd}"
            )

    @property
    def _terms(self) -> list[tuple[Expr, Expr, Expr]]:
        return [term for term in zip(self.weights, self.dof, self.noncentrality) if term[0] != 0]

    @property
    def mean(self) -> Expr:
        """The expected value."""
        return sympy.Add(self.offset, *(w * (f + shift) for w, f, shift in self._terms))

    @property
    def variance(self) -> Expr:
        """The variance."""
        return sympy.Add(self.sd**2, *(2 * w**2 * (f + 2 * shift) for w, f, shift in self._terms))

    def cdf(self, x: Any) -> Any:
        """Return P(X <= x); for a list or an array of points, a SymPy tuple."""
        return self._tail(x, -1)

    def sf(self, x: Any) -> Any:
        """Return P(X > x), which keeps its digits where 1 - cdf(x) would lose them."""
        return self._tail(x, 1)

    def _tail(self, x: Any, side: int) -> Any:
        """Return the chance that side * (X - x) is above 0."""
        if _is_list(x):
            return Points(*(self._tail(point, side) for point in x))
        x, terms = exact(x, "x", infinite=True), self._terms
        if x.is_infinite:
            return S.One if side * x < 0 else S.Zero
        gap = side * (self.offset - x)
        if not terms and self.sd != 0:
            return Phi(gap / self.sd)
        if symbols := sympy.Tuple(gap, self.sd, *terms).free_symbols:
            names = ", ".join(sorted(map(str, symbols)))
            raise NoClosedForm(f"this law has no formula; give numbers for {names}")
        signs, lead = {side * sign(from_expr(w)) for w, _, _ in terms}, sign(from_expr(gap))
        if self.sd == 0 and len(signs := signs | {lead} - {0}) < 2:
            return S.One if signs == {1} or (not signs and side < 0) else S.Zero
        if (
            self.sd == 0
            and len({w for w, _, _ in terms}) == 1
            and all(term[2] == 0 for term in terms)
        ):
            weight, shape = side * terms[0][0], sum(f for _, f, _ in terms) / 2
            return (GammaQ if weight > 0 else GammaP)(shape, -gap / (2 * weight))
        rows = [(side * w, f, 4 * w**2 * shift) for w, f, shift in terms]
        rows += [(S.Zero, S.Zero, self.sd**2)] * (self.sd != 0)
        offset = sympy.Add(gap, *(side * w * shift for w, _, shift in terms))
        return NumericConstant(
            "ChiSquaredTail", fingerprint(rows, offset), partial(_positive, rows, offset)
        )


def _positive(rows: list[tuple[Expr, ...]], offset: Expr, bits: int) -> arb:
    check_bits(bits)
    columns, constant = [list(map(from_expr, column)) for column in zip(*rows)], from_expr(offset)

    def tail(convert: Any) -> arb:
        weights, dof, variances = (
            np.array([convert(value) for value in column]) for column in columns
        )
        shift = convert(constant)
        return upper_tail(
            Form(weights, dof, variances, shift, abs(shift) if convert is to_double else 0)
        )

    sizes = [
        abs(to_double(value)) for column in (*columns, [constant]) for value in column if value != 0
    ]
    if bits <= DOUBLE_BITS and all(1e-100 < size < 1e100 for size in sizes):
        with precision(64):
            if has_bits(ball := tail(to_double), bits) and not ball.is_zero():
                return ball
    return converge(partial(tail, to_ball), bits, "a generalised chi-square tail")


def _is_list(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str) and np.ndim(value) > 0


def _numbers(values: Any, name: str, count: int) -> tuple[Expr, ...]:
    """Read a list, or one number that stands for ``count`` equal ones."""
    return (
        tuple(exact(v, name) for v in values)
        if _is_list(values)
        else (exact(values, name),) * count
    )
