"""The one shape in which every density is held: a sum of weighted kernels, each an exponential."""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cmp_to_key
from typing import NamedTuple, TypeVar

import sympy
from sympy import Expr, S

from .._exact.forms import exponential, product, substitute
from .._exact.quantities import (
    INFINITY,
    ONE,
    ZERO,
    Quantity,
    Value,
    compare,
    less,
    log,
    sign,
    size_bound,
    symbols_in,
    to_expr,
)
from .._numerics import arb, fmpq

X = sympy.Symbol("x", real=True)
Key = TypeVar("Key")


class Exponent(NamedTuple):
    """polynomial[0] + polynomial[1]*x + ... + multiples of basis functions, such as 3*log(x)."""

    polynomial: Sequence[Value]
    basis_functions: dict[Expr, Value]

    def minus(self, other: "Exponent", shift: Value = ZERO) -> "Exponent":
        """Return self - other + shift, without the basis functions that cancel."""
        ours, theirs = self.polynomial, other.polynomial
        polynomial = list(map(operator.sub, ours, theirs))
        if len(ours) != len(theirs):
            polynomial += [*ours[len(theirs) :], *(-b for b in theirs[len(ours) :])]
        is_zero = type(polynomial[0]) is not Quantity and not polynomial[0]
        polynomial[0] = shift if is_zero else polynomial[0] + shift
        if not (self.basis_functions or other.basis_functions):
            return Exponent(polynomial, {})
        gaps = dict(self.basis_functions)
        for basis_function, coefficient in other.basis_functions.items():
            own = gaps.get(basis_function)
            gaps[basis_function] = -coefficient if own is None else own - coefficient
        return Exponent(polynomial, {f: c for f, c in gaps.items() if _is_kept(f, gaps)})

    def expr(self) -> Expr:
        """Write the exponent out in ``X``."""
        powers = (to_expr(coefficient) * X**k for k, coefficient in enumerate(self.polynomial))
        return sympy.Add(
            *powers,
            *(to_expr(c) * basis_function for basis_function, c in self.basis_functions.items()),
        )

    def key(self) -> frozenset[object]:
        """Return a key that is equal for exponents that differ only by a constant."""
        parts = (*enumerate(self.polynomial[1:]), *self.basis_functions.items())
        return frozenset(
            (part, to_expr(c) if type(c) is Quantity else str(c)) for part, c in parts if c
        )


def _is_kept(basis_function: Expr, coefficients: dict[Expr, Value]) -> bool:
    """Whether a coefficient is not 0, or is the symbolic slope of a parabola in a logarithm.

    The roots of a parabola hold whatever its slope, so that needs no cases.
    """
    coefficient = coefficients[basis_function]
    is_slope = type(basis_function) is sympy.log and symbols_in(coefficient)
    if is_slope and sign(coefficients.get(basis_function**2, ZERO)):
        return True
    return sign(coefficient) != 0


@dataclass(slots=True, eq=False)
class ExpTerm:
    """The kernel of a density: scale*norm*exp(exponent)*factor, analytic from ``low`` to ``high``.

    ``scale`` and ``norm`` are positive. Kernels of one family share ``norm`` where they can, so
    that it cancels exactly. ``factor`` is whatever may vanish or change sign, and usually 1.
    """

    scale: Value
    norm: Value
    exponent: Exponent
    factor: Expr
    low: Value
    high: Value
    shown: Callable[[], Expr]  # the whole kernel in X, as the user would write it
    mass: Callable[[Value, Value], Value] | None = None  # between two points of its interval
    breakpoints: Callable[[], list[Value]] = list  # where its peaks are, roughly


class Term(NamedTuple):
    """weight*kernel."""

    weight: Value
    kernel: ExpTerm


def opaque_kernel(
    formula: Expr,
    low: Value,
    high: Value,
    mass: Callable[[Value, Value], Value],
    breakpoints: Callable[[], list[Value]],
) -> ExpTerm:
    """Return the kernel of a formula that is not taken apart, but is all ``factor``."""
    flat = Exponent([ZERO], {})
    return ExpTerm(ONE, ONE, flat, formula, low, high, lambda: formula, mass, breakpoints)


def divided(top: Value, bottom: Value) -> Value:
    """Return top/bottom, which for two of Python's integers would be a float."""
    return fmpq(top) / bottom if isinstance(top, int) else top / bottom


def like_terms_added(terms: Iterable[tuple[Key, Value]]) -> dict[Key, Value]:
    """Return the sum of the coefficients of each key."""
    sums: dict[Key, Value] = {}
    for key, coefficient in terms:
        sums[key] = sums[key] + coefficient if key in sums else coefficient
    return sums


def size_ratio(first: Term, second: Term) -> Value:
    """Return the ratio of the constants in front of two terms' exponentials."""
    (weight, ours), (other, theirs) = first, second
    ratio = ONE if weight is other else divided(weight, other)
    for top, bottom in ((ours.scale, theirs.scale), (ours.norm, theirs.norm)):
        # Equal formulas must cancel here, as SymPy leaves powers whose exponents are sums.
        has_symbols = type(top) is Quantity and symbols_in(top)
        if not (top is bottom or (has_symbols and to_expr(top) == to_expr(bottom))):
            ratio = divided(top if ratio is ONE else ratio * top, bottom)
    return ratio


def log_ratio(first: Term, second: Term) -> Exponent:
    """Return log(first/second) for two terms of one sign, less their factors."""
    return first.kernel.exponent.minus(second.kernel.exponent, log(size_ratio(first, second)))


def log_ratio_of(terms: Sequence[Term]) -> Exponent:
    """Return the log of the positive one of two terms over the size of the negative one."""
    positive, (weight, kernel) = terms if sign(terms[0].weight) > 0 else reversed(terms)
    return log_ratio(positive, Term(-weight, kernel))


def is_negligible(term: Term, low: Value, high: Value, depth: int) -> bool:
    """Whether a term is known to have a mass below 2**-depth between two points."""
    weight, kernel = term
    if kernel.mass is None:
        return False
    # A tail is known to vanish at an end only if it is given the kernel's own.
    low = low if less(kernel.low, low) else kernel.low
    high = high if less(high, kernel.high) else kernel.high
    return size_bound(weight * kernel.mass(low, high), depth) < arb(2) ** -depth


def shown(terms: Sequence[Term]) -> Expr:
    """Write a sum of terms out in ``X``."""
    return sympy.Add(*(product(to_expr(weight), kernel.shown()) for weight, kernel in terms))


def relative(term: Term, unit: Term) -> Expr:
    """Write term/unit out in ``X``, with the factor of ``unit`` left undivided."""
    exponent = term.kernel.exponent.minus(unit.kernel.exponent)
    return to_expr(size_ratio(term, unit)) * exponential(exponent.expr()) * term.kernel.factor


def in_new_variable(term: Term, x: Expr) -> Term:
    """Return a term with an expression put in for ``X``. It has no interval and no mass."""
    weight, kernel = term
    constant, *rest = kernel.exponent.polynomial
    parts = [(X**k, c) for k, c in enumerate(rest, 1)]
    parts += kernel.exponent.basis_functions.items()
    multiples = like_terms_added((f.xreplace({X: x}), c) for f, c in parts)
    exponent = Exponent([constant], {f: c for f, c in multiples.items() if sign(c)})
    factor = kernel.factor.xreplace({X: x})

    def written() -> Expr:
        return substitute(kernel.shown(), {X: x})

    moved = ExpTerm(kernel.scale, kernel.norm, exponent, factor, -INFINITY, INFINITY, written)
    return Term(weight, moved)


def overlay(terms: Sequence[Term]) -> tuple[list[Value], list[list[Term]]]:
    """Return the ends of all the terms, from -oo to oo, and the terms between each two."""
    ends = [end for _, kernel in terms for end in (kernel.low, kernel.high)]
    ends = [end for end in ends if type(end) is not float]
    points, indices = [-INFINITY], {}
    for end in sorted(ends, key=cmp_to_key(compare)):
        if compare(points[-1], end):
            points.append(end)
        indices[id(end)] = len(points) - 1
    cells: list[list[Term]] = [[] for _ in points]
    for term in terms:
        first, stop = indices.get(id(term.kernel.low), 0), indices.get(id(term.kernel.high))
        for cell in cells[first:stop]:
            cell.append(term)
    return [*points, INFINITY], cells


def is_plain(term: Term) -> bool:
    """Whether a term is a bare exponential, and so of one sign."""
    return term.kernel.factor is S.One
