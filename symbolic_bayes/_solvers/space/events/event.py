"""A condition on a point, and the polynomials of degree two that it compares with 0."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import sympy
from sympy import Expr, S, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from ...._exact import matrices
from ...._exact.quadratic_forms import QuadraticForm, coefficients
from ...._exact.quantities import Value, from_expr, sign, to_double, to_expr
from ...._numerics import fmpq
from ....errors import Undecided

INFINITIES = (S.Infinity, S.NegativeInfinity)
MAX_CELLS = 500  # of a condition; each costs some milliseconds
MAX_PIECES = 2  # conditions in Piecewise formulas, such as supports; more take many seconds
MAX_CORNERS = 3  # each Abs, Max or Min that is written out doubles the comparisons


@dataclass(frozen=True, eq=False)
class QuadraticFunction:
    """x.T ``matrix`` x + ``slopes``.T x + ``constant``. A linear one has no matrix."""

    slopes: np.ndarray
    constant: Value
    matrix: np.ndarray | None = None

    @classmethod
    def of(cls, form: QuadraticForm) -> Self:
        """Return the same polynomial as a form."""
        is_linear = all(map(matrices.vanishes, form.matrix.flat))
        return cls(2 * form.vector, form.constant, None if is_linear else form.matrix)

    @property
    def coefficients(self) -> np.ndarray:
        """All of them but the constant, as one vector."""
        return self.slopes if self.matrix is None else np.append(self.slopes, self.matrix)

    @property
    def fingerprint(self) -> list[fmpq | Expr]:
        """Its numbers, to name it by. Fractions stay in flint, which prints long ones sooner."""
        values = (self.constant, *self.coefficients)
        return [value if isinstance(value, fmpq) else to_expr(value) for value in values]

    def scaled(self, factor: Value) -> Self:
        """Return a multiple of the polynomial."""
        matrix = None if self.matrix is None else self.matrix * factor
        return type(self)(self.slopes * factor, self.constant * factor, matrix)

    def curvature_bound(self, covariance: np.ndarray) -> Value:
        """Return a power of 2 that is over four times each eigenvalue of covariance @ matrix."""
        assert self.matrix is not None
        product = covariance @ matrices.to_doubles(self.matrix)
        size = math.sqrt(abs(np.sum(product * product.T)))
        return fmpq(2) ** (math.frexp(size)[1] + 2)

    def shifted(self, origin: np.ndarray) -> Self:
        """Return the polynomial of u, where x = origin + u."""
        if self.matrix is None:
            return replace(self, constant=self.constant + self.slopes @ origin)
        pull = self.matrix @ origin
        constant = self.constant + (self.slopes + pull) @ origin
        return replace(self, slopes=self.slopes + 2 * pull, constant=constant)

    def composed(self, columns: np.ndarray) -> Self:
        """Return the polynomial of u, where x = columns @ u."""
        slopes = matrices.times(self.slopes[None], columns)[0]
        if self.matrix is None:
            return replace(self, slopes=slopes)
        matrix = matrices.times(columns.T, matrices.times(self.matrix, columns))
        return replace(self, slopes=slopes, matrix=matrix)

    def formula(self, point: Sequence[Expr]) -> Expr:
        """Write the polynomial out."""
        terms = [to_expr(slope) * x for slope, x in zip(self.slopes, point)]
        if self.matrix is not None:
            for i, j in np.argwhere(np.tril(self.matrix != 0)):
                factor = self.matrix[i, j] * (1 if i == j else 2)
                terms.append(sympy.Mul(to_expr(factor), point[i], point[j]))
        return sympy.Add(*terms, to_expr(self.constant))

    def in_doubles(self) -> Callable[[np.ndarray], np.ndarray]:
        """Return the polynomial as a function of the columns of a d by n array."""
        slopes, constant = matrices.to_doubles(self.slopes), to_double(self.constant)
        if self.matrix is None:
            return lambda columns: slopes @ columns + constant
        matrix = matrices.to_doubles(self.matrix)
        return lambda columns: ((matrix @ columns + slopes[:, None]) * columns).sum(0) + constant

    def __reduce__(self) -> tuple[Callable[..., "QuadraticFunction"], tuple[object, ...]]:
        """Pickle the fields in SymPy, as exact values cannot be."""
        matrix = None if self.matrix is None else matrices.to_matrix(self.matrix).tolist()
        return _read_back, (list(map(to_expr, self.slopes)), to_expr(self.constant), matrix)


def _read_back(
    slopes: list[Expr], constant: Expr, matrix: list[list[Expr]] | None
) -> QuadraticFunction:
    rows = None if matrix is None else matrices.from_exprs(matrix)
    return QuadraticFunction(matrices.from_exprs([slopes])[0], from_expr(constant), rows)


@dataclass(frozen=True)
class Event:
    """A condition on the ``variables``.

    It may instead compare some ``scores`` with numbers. Each is a symbol that stands for a quadric,
    as a trained rule may have thousands of coefficients, which SymPy is slow to write and read.
    """

    condition: Boolean
    variables: tuple[Symbol, ...]
    scores: Mapping[Symbol, QuadraticFunction] = field(default_factory=dict)

    @property
    def relations(self) -> list[Relational]:
        """The comparisons in the condition, in a fixed order."""
        return list(sympy.ordered(self.condition.atoms(Relational)))

    @property
    def fingerprint(self) -> Boolean:
        """A condition without scores or parameters, with each variable named by its axis."""
        names = {x: Symbol(f"x{axis}") for axis, x in enumerate(self.variables)}
        return put_in(self.condition, names)

    def axes_of(self, part: sympy.Basic) -> list[int]:
        """Return the coordinates that a part of a condition without scores speaks of."""
        symbols = part.free_symbols
        return [axis for axis, x in enumerate(self.variables) if x in symbols]

    def is_linear(self, relation: Relational) -> bool:
        """Whether a comparison without scores has a hyperplane for its boundary."""
        return all((relation.lhs - relation.rhs).diff(x).is_number for x in self.variables)

    def written_out(self) -> "Event":
        """Return the event in the variables alone."""
        used = self.condition.free_symbols.intersection(self.scores)
        formulas = {score: self.scores[score].formula(self.variables) for score in used}
        return Event(put_in(self.condition, formulas), self.variables)

    def settled(self) -> "Event":
        """Return the event with each comparison that no coordinate can change decided."""
        truths = {}
        for relation in self.relations:
            if any(side in INFINITIES for side in relation.args):
                sides = (side if side in INFINITIES else 0 for side in relation.args)
                truths[relation] = relation.func(*sides)
            elif relation.free_symbols.isdisjoint((*self.variables, *self.scores)):
                truths[relation] = relation.func(sign(from_expr(relation.lhs - relation.rhs)), 0)
        return replace(self, condition=self.condition.xreplace(truths))

    def without_corners(self) -> "Event":
        """Return the event with a few Abs, Max and Min written as the cases that they stand for."""
        corners = self.condition.atoms(sympy.Abs, sympy.Max, sympy.Min)
        if len(corners) > MAX_CORNERS:
            return self
        cases = {relation: _by_cases(relation, self.variables) for relation in self.relations}
        return replace(self, condition=self.condition.xreplace(cases))

    def without_pieces(self) -> "Event":
        """Return the event with its outermost Piecewise formulas written as their cases."""
        formulas = self.condition.atoms(sympy.Piecewise)
        cases = {case for formula in formulas for _, case in formula.args} - {S.true}
        if len(cases) > MAX_PIECES:
            raise Undecided("the condition has too many parts to be integrated")
        parts = []
        for truths in itertools.product((True, False), repeat=len(cases)):
            holds = dict(zip(sympy.ordered(cases), truths))
            values = {
                formula: next((own for own, case in formula.args if holds.get(case, True)), S.NaN)
                for formula in formulas
            }
            where = (case if truth else ~case for case, truth in holds.items())
            parts.append(sympy.And(*where, put_in(self.condition, values)))
        return replace(self, condition=sympy.Or(*parts))

    def quadrics(self) -> dict[Relational, QuadraticFunction] | None:
        """Return the left side less the right of each comparison; None unless all are quadrics."""
        found = {}
        for relation in self.relations:
            if relation.lhs in self.scores:
                score = self.scores[relation.lhs]
                found[relation] = replace(score, constant=score.constant - from_expr(relation.rhs))
            elif form := coefficients(relation.lhs - relation.rhs, self.variables):
                found[relation] = QuadraticFunction.of(form)
            else:
                return None
        return found


def put_in(condition: Boolean, values: Mapping[Symbol, Expr]) -> Boolean:
    """Substitute in a condition, without SymPy's slow attempts to decide its comparisons."""
    if not values:
        return condition

    def changed(old: Relational) -> Boolean:
        sides = old.lhs.xreplace(values), old.rhs.xreplace(values)
        if any(side.has(sympy.nan, sympy.zoo) for side in sides):
            return sympy.false  # a comparison that is undefined holds nowhere
        return old.func(*sides, evaluate=False)

    return condition.xreplace({old: changed(old) for old in condition.atoms(Relational)})


def _by_cases(relation: Boolean, variables: Sequence[Symbol]) -> Boolean:
    corners = relation.atoms(sympy.Abs, sympy.Max, sympy.Min)
    corner = next((part for part in sympy.ordered(corners) if part.has(*variables)), None)
    if corner is None:
        return relation
    first, *others = corner.args
    second = -first if isinstance(corner, sympy.Abs) else corner.func(*others)
    takes_first = first <= second if isinstance(corner, sympy.Min) else first >= second
    cases = (takes_first, first), (~takes_first, second)
    parts = (case & relation.xreplace({corner: value}) for case, value in cases)
    joined = sympy.Or(*parts)
    return joined.xreplace({part: _by_cases(part, variables) for part in joined.atoms(Relational)})


def cells_of(condition: Boolean) -> list[dict[Relational, bool]]:
    """Cut a condition into exclusive cells. Each says which comparisons hold, and which fail."""
    cells = []
    for cell in _cells(condition):
        cells.append(cell)
        if len(cells) > MAX_CELLS:
            raise Undecided("the condition has too many parts to be summed")
    return cells


def _cells(condition: Boolean) -> Iterator[dict[Relational, bool]]:
    if condition is S.true:
        yield {}
    elif condition is not S.false:
        relation = next(sympy.ordered(condition.atoms(Relational)))
        for holds in (True, False):
            truths = {relation: S(holds), relation.negated: S(not holds)}
            for rest in _cells(condition.xreplace(truths)):
                yield {relation: holds, **rest}
