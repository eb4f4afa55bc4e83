"""The kind and the canonical form of a quadric, decided exactly."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np
import sympy
from sympy import Eq, Expr, ImmutableMatrix, Symbol

from ..._exact import forms, matrices, tidying
from ..._exact.quantities import ONE, ZERO, Value, from_expr, log, symbols_in, to_expr
from ..._inputs.numbers import exact, without_floats
from ..._inputs.parsing import parse
from ..._numerics.caching import cached_property
from ...errors import InvalidInput, NoClosedForm
from ..pointwise import with_short_logarithms


class Kind(StrEnum):
    """What a quadric is as a set of real points. A circle is an ellipse, and a double line is a line."""

    EMPTY = "empty"
    EVERYTHING = "everything"
    POINT = "point"
    LINE = "line"
    PLANE = "plane"
    HYPERPLANE = "hyperplane"
    FLAT = "flat"
    TWO_POINTS = "two points"
    PARALLEL_LINES = "parallel lines"
    PARALLEL_PLANES = "parallel planes"
    PARALLEL_HYPERPLANES = "parallel hyperplanes"
    INTERSECTING_LINES = "intersecting lines"
    INTERSECTING_PLANES = "intersecting planes"
    INTERSECTING_HYPERPLANES = "intersecting hyperplanes"
    ELLIPSE = "ellipse"
    HYPERBOLA = "hyperbola"
    PARABOLA = "parabola"
    ELLIPSOID = "ellipsoid"
    HYPERBOLOID = "hyperboloid"  # with two or more squares of each sign
    HYPERBOLOID_OF_ONE_SHEET = "hyperboloid of one sheet"
    HYPERBOLOID_OF_TWO_SHEETS = "hyperboloid of two sheets"
    ELLIPTIC_PARABOLOID = "elliptic paraboloid"
    HYPERBOLIC_PARABOLOID = "hyperbolic paraboloid"
    CONE = "cone"
    ELLIPTIC_CYLINDER = "elliptic cylinder"
    HYPERBOLIC_CYLINDER = "hyperbolic cylinder"
    PARABOLIC_CYLINDER = "parabolic cylinder"
    CONICAL_CYLINDER = "conical cylinder"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Quadric:
    """The points where ``x.T * matrix * x + 2 * vector.T * x + constant`` is 0.

    ``signature`` counts the positive, negative and zero eigenvalues of ``matrix``. After a rotation and a
    shift the equation is sum(eigenvalue * u**2) + ``remainder`` = ``slope`` * w, where w is one more axis.
    ``centre`` is a centre of symmetry, or None if there is none; ``slope`` is 0 exactly when there is one.
    """

    kind: Kind
    variables: tuple[Symbol, ...]
    signature: tuple[int, int, int]
    matrix: ImmutableMatrix = field(repr=False)
    vector: ImmutableMatrix = field(repr=False)
    constant: Expr = field(repr=False)
    centre: ImmutableMatrix | None = field(repr=False)
    remainder: Expr = field(repr=False)
    slope: Expr = field(repr=False)

    @cached_property
    def eigenvalues(self) -> tuple[Expr, ...]:
        """The eigenvalues of ``matrix`` that are not 0, exactly."""
        matrix, unknown = self.matrix, Symbol("lambda")
        if matrix.is_diagonal():
            found = list(matrix.diagonal())
        elif matrix.rows == 2:
            half, gap = matrix.trace() / 2, (matrix[0, 0] - matrix[1, 1]) / 2
            root = forms.power(sympy.expand(gap**2 + matrix[0, 1] ** 2), sympy.S.Half)
            found = [half - root, half + root]
        elif all(entry.is_Rational for entry in matrix):
            found = matrix.charpoly(unknown).real_roots()
        else:
            found = matrix.eigenvals(multiple=True, error_when_incomplete=False)
        found = [
            value
            for value in found
            if value.has(sympy.I) or matrices.known_sign(from_expr(value)) != 0
        ]
        if len(found) != sum(self.signature[:2]):
            raise NoClosedForm(
                "the eigenvalues have no formula; make the quadratic terms' coefficients rational"
            )
        return tuple(found)

    @cached_property
    def axes(self) -> tuple[Symbol, ...]:
        """The coordinates of the canonical form: u, v, w, or u1, u2, ..."""
        size, taken = len(self.variables), {symbol.name for symbol in self._parameters}
        names = (
            "uvw"[:size]
            if size <= 3 and taken.isdisjoint("uvw")
            else [f"u{k + 1}" for k in range(size)]
        )
        return tuple(map(Symbol, names))

    @property
    def _parameters(self) -> set[Symbol]:
        return sympy.Tuple(self.matrix, self.vector, self.constant).free_symbols

    @cached_property
    def canonical_form(self) -> Eq:
        """The equation in the principal axes. It is reached by a rigid motion, so lengths are true."""
        rank, (positive, negative, _) = len(self.eigenvalues), self.signature
        side = 1 if positive >= negative else -1
        if not rank:
            return Eq(
                self.axes[0] if self.slope != 0 else 0, int(self.remainder != 0), evaluate=False
            )
        if self.slope != 0:
            scale, right = side * self.slope, self.axes[rank]
        else:
            scale, right = (-self.remainder, 1) if self.remainder != 0 else (side, 0)
        factors = [value / scale for value in self.eigenvalues]
        if all(factor.is_number for factor in factors):
            factors.sort(key=lambda factor: _axis_order(sympy.re(factor.evalf(30))))
        return Eq(
            sympy.Add(*(k * axis**2 for k, axis in zip(factors, self.axes))), right, evaluate=False
        )

    def __str__(self) -> str:
        return f"{self.kind}: {self._shown.lhs} = {self._shown.rhs}"

    @property
    def _shown(self) -> Eq:
        """The canonical form, in decimals if its numbers are very long."""
        left, right = self.canonical_form.args
        return Eq(
            left.evalf(6) if len(str(left)) > 100 * len(self.axes) else left, right, evaluate=False
        )

    def _repr_latex_(self) -> str:
        return rf"$\text{{{self.kind}: }}{sympy.latex(self._shown)}$"


def _axis_order(factor: Expr) -> tuple[bool, Expr]:
    """Positive terms come first, and among them the longest axis."""
    return bool(factor < 0), abs(factor)


def quadric(equation: Any, variables: Any = None) -> Quadric:
    """Classify an equation of degree at most 2; an expression is set equal to 0.

    ``variables`` are the coordinates: by default all the symbols, in order of name.

    >>> curve = quadric("5*x^2 + 6*x*y + 5*y^2 = 8", "x y")
    >>> curve.kind, curve.canonical_form
    ('ellipse', Eq(u**2/4 + v**2, 1))
    >>> quadric("x*y = z").kind
    'hyperbolic paraboloid'
    """
    equation = parse(equation) if isinstance(equation, str) else equation
    if equation in (sympy.true, sympy.false) and not isinstance(equation, Expr):
        equation = int(not equation)
    if isinstance(equation, sympy.Rel):
        equation = without_floats(equation.lhs) - without_floats(equation.rhs)
    expr = exact(
        equation.as_expr() if isinstance(equation, sympy.Poly) else equation, "the equation"
    )
    own = {symbol.name: symbol for symbol in expr.free_symbols}
    if variables is None or isinstance(variables, str | Symbol):
        variables = sorted(own) if variables is None else str(variables).replace(",", " ").split()
    coordinates = tuple(own.get(str(v), Symbol(v) if isinstance(v, str) else v) for v in variables)
    if not coordinates or len({v for v in coordinates if isinstance(v, Symbol)}) != len(
        coordinates
    ):
        raise InvalidInput(f"variables must be a list of different symbols, not {coordinates}")
    if (parts := coefficients(expr, coordinates)) is None:
        raise InvalidInput(
            f"{str(expr)[:100]} is not a polynomial of degree 2 or less in {coordinates}; "
            "for two normal classes pass Problem.boundary_equation(a, b)"
        )
    return classify(*parts, coordinates)


def coefficients(
    expr: Expr, variables: tuple[Symbol, ...]
) -> tuple[np.ndarray, np.ndarray, Value] | None:
    """Return A, b and c if ``expr`` is x.T A x + 2 b.T x + c, and None if it is no such polynomial."""
    if not expr.is_polynomial(*variables) or _degree(expr, variables) > 8:
        return None
    size = len(variables)
    bordered = np.full((size + 1, size + 1), ZERO, object)
    constants = {
        part: sympy.Dummy() for part in expr.atoms(sympy.Function) if not part.has(*variables)
    }
    back = {dummy: part for part, dummy in constants.items()}
    for powers, factor in sympy.Poly(expr.xreplace(constants), *variables).terms():
        if sum(powers) > 2:
            return None
        i, j = [*(k for k, power in enumerate(powers) for _ in range(power)), size, size][:2]
        bordered[i, j] = bordered[j, i] = from_expr(factor.xreplace(back) / (1 if i == j else 2))
    return bordered[:size, :size], bordered[:size, size], bordered[size, size]


def _degree(expr: Expr, variables: tuple[Symbol, ...]) -> int:
    """Bound the degree of a polynomial without expanding it."""
    if not expr.has(*variables) or expr.is_Symbol:
        return int(expr in variables)
    if expr.is_Pow:
        return int(expr.exp) * _degree(expr.base, variables)
    degrees = [_degree(part, variables) for part in expr.args]
    return max(degrees) if expr.is_Add else sum(degrees)


def log_ratio(first: Any, second: Any, odds: Value = ONE) -> tuple[np.ndarray, np.ndarray, Value]:
    """Return A, b and c for log(odds * f_first/f_second): equation 15 of Tài and Dũng (2009).

    The two laws are normal, and not singular.
    """
    matrix, vector, constant = (a - b for a, b in zip(first.exponent, second.exponent))
    volumes = matrices.tidied(second.determinant / first.determinant)
    return matrix, vector, constant + log(volumes) / 2 + log(odds)


def lead(first: Any, second: Any, odds: Value, variables: Sequence[Symbol]) -> Expr:
    """Write the same out, term by term."""
    matrix, vector, constant = (a - b for a, b in zip(first.exponent, second.exponent))
    terms = [matrices.tidy(2 * b) * x for b, x in zip(vector, variables)]
    for i, j in np.argwhere(np.tril(matrix != 0)):
        terms.append(
            sympy.Mul(
                matrices.tidy(matrix[i, j] * (1 if i == j else 2)), variables[i], variables[j]
            )
        )
    volumes = matrices.tidy(second.determinant / first.determinant)
    logs = sympy.log(volumes) / 2 + sympy.log(tidying.shortest(to_expr(odds), matrices.tidy(odds)))
    return sympy.Add(*terms, matrices.tidy(constant), with_short_logarithms(logs))


def kind_between(first: Any, second: Any, odds: Value) -> Kind:
    """Return the kind of the quadric on which the same is 0."""
    return _kind(*reduce_form(*log_ratio(first, second, odds)))


def reduce_form(
    matrix: np.ndarray, vector: np.ndarray, constant: Value
) -> tuple[list[int], Any, Value]:
    """Complete the squares. Return their signs, a centre, and the value there.

    If there is no centre, return None in its place, and the squared length of the part of ``vector`` that
    no square takes up.
    """
    squares = matrices.complete_squares(matrix)
    signs = [matrices.required_sign(pivot) for pivot in squares.pivots]
    linear, flat = squares.basis @ vector, [k for k, sign in enumerate(signs) if sign == 0]
    tops = (sympy.numer(sympy.together(to_expr(linear[k]))) for k in flat if symbols_in(linear[k]))
    if any(top.is_nonzero for top in tops) or any(matrices.required_sign(linear[k]) for k in flat):
        null = squares.basis[flat]
        return (
            signs,
            None,
            linear[flat] @ matrices.solve(null @ null.T, linear[flat][:, None])[:, 0],
        )
    steps = np.array(
        [-b / pivot if sign else ZERO for b, pivot, sign in zip(linear, squares.pivots, signs)]
    )
    return signs, steps @ squares.basis, constant + steps @ linear


def classify(
    matrix: np.ndarray, vector: np.ndarray, constant: Value, variables: tuple[Symbol, ...]
) -> Quadric:
    """Return the quadric with these exact coefficients."""
    signs, centre, rest = reduce_form(matrix, vector, constant)
    return Quadric(
        _kind(signs, centre, rest),
        variables,
        (signs.count(1), signs.count(-1), signs.count(0)),
        matrices.to_matrix(matrix),
        matrices.to_matrix(vector),
        matrices.tidy(constant),
        None if centre is None else ImmutableMatrix([matrices.tidy(entry) for entry in centre]),
        sympy.S.Zero if centre is None or matrices.is_zero(rest) else matrices.tidy(rest),
        2 * forms.power(matrices.tidy(rest), sympy.S.Half) if centre is None else sympy.S.Zero,
    )


def _kind(signs: list[int], centre: Any, rest: Value) -> Kind:
    positive, negative, flat = map(signs.count, (1, -1, 0))
    level = None if centre is None else matrices.required_sign(rest)
    rank, definite = positive + negative, not (positive and negative)
    size = rank + flat
    wall = ("point", "line", "plane", "hyperplane")[min(size, 4) - 1]
    if level is None:
        if rank == 0 or size == 2:
            return Kind.PARABOLA if rank else Kind(wall)
        if flat > 1:
            return Kind.PARABOLIC_CYLINDER
        return Kind.ELLIPTIC_PARABOLOID if definite else Kind.HYPERBOLIC_PARABOLOID
    if level == 0:
        if rank < 2:
            return Kind(wall) if rank else Kind.EVERYTHING
        if definite:
            return (Kind.POINT, Kind.LINE, Kind.PLANE, Kind.FLAT)[min(flat, 3)]
        return (
            Kind(f"intersecting {wall}s")
            if rank == 2
            else Kind.CONICAL_CYLINDER
            if flat
            else Kind.CONE
        )
    if not (real := negative if level > 0 else positive):
        return Kind.EMPTY
    if rank == 1:
        return Kind(f"parallel {wall}s") if flat else Kind.TWO_POINTS
    if flat:
        return Kind.ELLIPTIC_CYLINDER if definite else Kind.HYPERBOLIC_CYLINDER
    if size == 2:
        return Kind.ELLIPSE if definite else Kind.HYPERBOLA
    if definite:
        return Kind.ELLIPSOID
    if min(positive, negative) > 1:
        return Kind.HYPERBOLOID
    return Kind.HYPERBOLOID_OF_TWO_SHEETS if real == 1 else Kind.HYPERBOLOID_OF_ONE_SHEET
