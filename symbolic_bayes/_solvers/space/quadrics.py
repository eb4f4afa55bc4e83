"""The kind and the canonical form of a quadric, decided exactly."""

from dataclasses import dataclass, field

import sympy
from sympy import Eq, Expr, ImmutableMatrix, S, Symbol

from ..._exact import forms, matrices
from ..._exact.cases.declared import one_case
from ..._exact.quadratic_forms import QuadraticForm, coefficients, completed
from ..._exact.quantities import from_expr
from ..._inputs.numbers import exact
from ..._inputs.parsing import parse
from ..._inputs.symbols import by_name, read_variables
from ..._inputs.types import VariablesLike
from ..._numerics.caching import cached_property
from ...errors import InvalidInput, NoClosedForm
from .kinds import Kind, kind_of

MAX_TERM_LENGTH = 100  # characters; a canonical form with longer terms is shown in decimals


@dataclass(frozen=True)
class Quadric:
    """The points where ``x.T * matrix * x + 2 * vector.T * x + constant`` is 0.

    After a rotation and a shift the equation is sum(eigenvalue * u**2) + remainder = slope * w,
    where w is one more axis. ``quadric`` makes these records.

    Attributes
    ----------
    kind : Kind
        What the set is, such as ``"ellipse"``.
    variables : tuple of Symbol
        The coordinates x.
    signature : tuple of int
        How many eigenvalues of ``matrix`` are positive, negative and 0.
    matrix, vector, constant : Matrix, Matrix, Expr
        The coefficients.
    centre : Matrix or None
        A centre of symmetry, if there is one.
    remainder : Expr
        The left side at the centre; 0 if there is no centre.
    slope : Expr
        The coefficient of w, which is 0 exactly when there is a centre.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> circle = sb.quadric("x^2 - 2*x + y^2 = 3")
    >>> circle.signature, list(circle.centre), circle.remainder
    ((2, 0, 0), [1, 0], -4)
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
        """The eigenvalues of ``matrix`` that are not 0, exactly.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.quadric("5*x^2 + 6*x*y + 5*y^2 = 8").eigenvalues
        (2, 8)
        """
        values = _all_eigenvalues(self.matrix)
        found = [value for value in values if value != 0]
        if len(values) - len(found) != self.signature[2]:  # some 0 is not written as one
            found = [
                value
                for value in found
                if value.has(sympy.I) or not matrices.vanishes(from_expr(value))
            ]
        if len(found) != sum(self.signature[:2]):
            raise NoClosedForm(
                "the eigenvalues have no formula; make the quadratic terms' coefficients rational"
            )
        return tuple(found)

    @cached_property
    def axes(self) -> tuple[Symbol, ...]:
        """The coordinates of the canonical form: u, v, w, or u1, u2, ...

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.quadric("x*y = 1").axes
        (u, v)
        """
        size = len(self.variables)
        parameters = sympy.Tuple(self.matrix, self.vector, self.constant).free_symbols
        if size <= 3 and set(by_name(parameters)).isdisjoint("uvw"):
            return tuple(map(Symbol, "uvw"[:size]))
        return tuple(Symbol(f"u{k + 1}") for k in range(size))

    @cached_property
    def canonical_form(self) -> Eq:
        """The equation in the principal axes. It is reached by a rigid motion, so lengths are true.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.quadric("x*y = 1").canonical_form
        Eq(u**2/2 - v**2/2, 1)
        """
        rank = len(self.eigenvalues)
        if rank == 0:
            left = self.axes[0] if self.slope != 0 else 0
            return Eq(left, int(self.remainder != 0), evaluate=False)
        positive, negative, _ = self.signature
        side = 1 if positive >= negative else -1
        if self.slope != 0:
            scale, right = side * self.slope, self.axes[rank]
        elif self.remainder != 0:
            scale, right = -self.remainder, 1
        else:
            scale, right = side, 0
        factors = [value / scale for value in self.eigenvalues]
        if all(factor.is_number for factor in factors):
            factors.sort(key=_axis_order)
        left = sympy.Add(*(factor * axis**2 for factor, axis in zip(factors, self.axes)))
        return Eq(left, right, evaluate=False)

    @property
    def _shown(self) -> Eq:
        left, right = self.canonical_form.args
        if len(str(left)) > MAX_TERM_LENGTH * len(self.axes):
            left = sympy.Add(*(_in_decimals(left.coeff(u**2)) * u**2 for u in self.axes))
        return Eq(left, right, evaluate=False)

    def __str__(self) -> str:
        return f"{self.kind}: {self._shown.lhs} = {self._shown.rhs}"

    def _repr_latex_(self) -> str:
        return rf"$\text{{{self.kind}: }}{sympy.latex(self._shown)}$"


def _in_decimals(factor: Expr) -> Expr:
    """Cardano's formula reaches a real root through complex numbers, which leave some rounding."""
    return sympy.re(factor.evalf(30)).evalf(6) if factor.is_number else factor.evalf(6)


def _all_eigenvalues(matrix: ImmutableMatrix) -> list[Expr]:
    if matrix.is_diagonal():
        return list(matrix.diagonal())
    if matrix.rows == 2:
        half, gap = matrix.trace() / 2, (matrix[0, 0] - matrix[1, 1]) / 2
        root = forms.power(sympy.expand(gap**2 + matrix[0, 1] ** 2), S.Half)
        return [half - root, half + root]
    if all(entry.is_Rational for entry in matrix):
        return matrix.charpoly(Symbol("lambda")).real_roots()
    return matrix.eigenvals(multiple=True, error_when_incomplete=False)


def _axis_order(factor: Expr) -> tuple[bool, Expr]:
    """Positive terms come first, and among them the longest axis."""
    value = sympy.re(factor.evalf(30))
    return bool(value < 0), abs(value)


def quadric(equation: str | sympy.Basic | int, variables: VariablesLike | None = None) -> Quadric:
    """Classify an equation of degree two at most, exactly.

    Parameters
    ----------
    equation : str, Eq or Expr
        The equation, such as ``Problem.boundary_equation(a, b)``. An expression is set equal to 0.
    variables : str or sequence of Symbol, optional
        The coordinates. By default they are all the symbols, in order of name.

    Returns
    -------
    Quadric
        The kind, the signature and the canonical form of x.T A x + 2 b.T x + c = 0.

    Raises
    ------
    NoClosedForm
        If the kind depends on the values of other symbols.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> curve = sb.quadric("5*x^2 + 6*x*y + 5*y^2 = 8", "x y")
    >>> curve.kind, curve.canonical_form
    ('ellipse', Eq(u**2/4 + v**2, 1))
    >>> sb.quadric("x*y = z").kind
    'hyperbolic paraboloid'
    """
    expr = _left_side(equation)
    if expr.has(S.Infinity, S.NegativeInfinity):
        raise InvalidInput("the equation has an infinite coefficient; give finite numbers")
    own = by_name(expr.free_symbols)
    if variables is None and not own:
        raise InvalidInput("the equation has no symbols; name its coordinates with variables=")
    given = read_variables(sorted(own) if variables is None else variables) or ()
    coordinates = tuple(own.get(symbol.name, symbol) for symbol in given)
    if (form := coefficients(expr, coordinates)) is None:
        raise InvalidInput(
            f"{str(expr)[:100]} is not a polynomial of degree 2 or less in {coordinates}; "
            "for two normal classes pass Problem.boundary_equation(a, b)"
        )
    with one_case():
        return _classified(form, coordinates)


def _left_side(equation: str | sympy.Basic | int) -> Expr:
    """Return the expression that an equation sets to 0."""
    given = parse(equation) if isinstance(equation, str) else equation
    if isinstance(given, bool | sympy.logic.boolalg.BooleanAtom):
        return S.Zero if given else S.One
    if isinstance(given, sympy.Rel):
        return exact(given.lhs, "the equation") - exact(given.rhs, "the equation")
    return exact(given.as_expr() if isinstance(given, sympy.Poly) else given, "the equation")


def _classified(form: QuadraticForm, variables: tuple[Symbol, ...]) -> Quadric:
    squares = completed(form)
    rest = (
        S.Zero if matrices.vanishes(squares.remainder) else matrices.short_expr(squares.remainder)
    )
    if squares.centre is None:
        centre, remainder, slope = None, S.Zero, 2 * forms.power(rest, S.Half)
    else:
        centre = ImmutableMatrix([matrices.short_expr(entry) for entry in squares.centre])
        remainder, slope = rest, S.Zero
    return Quadric(
        kind_of(squares),
        variables,
        (squares.signs.count(1), squares.signs.count(-1), squares.signs.count(0)),
        matrices.to_matrix(form.matrix),
        matrices.to_matrix(form.vector),
        matrices.short_expr(form.constant),
        centre,
        remainder,
        slope,
    )
