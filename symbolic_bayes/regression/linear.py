"""Linear least squares: in fractions, by QR in doubles, or by the genetic search."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray
from sympy import Expr, S, Symbol

from .._inputs.tables import DataTable
from .._inputs.tables.cells import FractionColumn
from .._numerics import fmpq_mat
from .._numerics.caching import cached_property
from .._numerics.doubles import Doubles
from ..errors import InvalidInput, Undecided
from ..genetic.climbing import best, descend
from ..genetic.encoding import Encoding
from ..genetic.evolution import GAOptions, roulette
from ..genetic.methods import classic, default_population
from ..genetic.objective import Objective
from .design import in_doubles, in_fractions
from .products import products_of_decimals, products_of_fractions
from .solution import (
    MAX_INFLATION,
    LeastSquares,
    Numbers,
    Solver,
    as_array,
    qr_triangle,
    solve_by_qr,
)

ORDINARY_CELLS, ORDINARY_TERMS = 60_000, 40  # up to here the default is exact
MAX_EXACT_CELLS, MAX_EXACT_TERMS = 5_000_000, 120
MAX_GENETIC_TERMS = 100

# Variance inflations: 1/(1 - R**2) for each term, when it is regressed on the others.
SUSPECT_INFLATION = 10**10  # from here, test whether only the data's rounding tells terms apart
COLLINEAR_IN_DOUBLES = 1e28  # 14 digits cancel, which is all that doubles have
INVOLVED_IN_DOUBLES = 1e20  # the terms above this are then named in the refusal
COLLINEAR_WHEN_ROUNDED = 10**90  # terms of 77 digits would leave fewer than 30
# That test moves each float by up to JITTER/2**bits of itself, which is a few dozen ulps.
JITTER, SINGLE_BITS, DOUBLE_BITS = 256, 29, 56
LEAST_DROP = 4  # the factor by which an inflation must then fall, for the term to be collinear
CONSTANT_DIGITS = 50  # terms that match a constant so closely make one, but for their rounding

SEARCH_REACH = 4.0  # standardised weights are seldom larger, and the finish may go beyond
DESCENTS = 5  # by L-BFGS-B after the search, whose hill climb is slow in a narrow valley
SEARCH_TOLERANCE = 1e-8  # of the standardised weights


@dataclass(frozen=True)
class LinearSystem:
    """Fit ``target`` by a sum of multiples of ``terms``, which are formulas in the ``symbols``."""

    terms: Sequence[Expr]
    target: Expr
    symbols: Sequence[Symbol]  # of the table's columns
    table: DataTable
    names: Iterable[object]  # of the terms; read only for a refusal
    where: str = ""  # which rows these are, likewise
    scale: Expr = S.One  # multiplies each row: the reciprocal of its error bar

    @cached_property
    def _formulas(self) -> list[Expr]:
        """The scaled terms, then the target and a constant."""
        formulas = [*self.terms, self.target, S.One]
        return formulas if self.scale is S.One else [self.scale * each for each in formulas]

    @cached_property
    def _design(self) -> list[Doubles]:
        """Those formulas on each row. This refuses a row in which one has no value."""
        values = self.table.values
        own = dict(zip(self.symbols, values.T))
        return [
            own[each] if each.is_Symbol else in_doubles(each, self.symbols, values)
            for each in self._formulas
        ]

    def solve(self, solver: str, rng: np.random.Generator) -> LeastSquares:
        """Solve by "exact", "genetic", or "auto": exactly, unless the table is large."""
        count = len(self.terms)
        cells = len(self.table) * (count + 1)
        *columns, constant = self._design
        if solver == "genetic":
            if count > MAX_GENETIC_TERMS:
                raise InvalidInput(
                    f"the genetic solver takes {MAX_GENETIC_TERMS} terms; use the default"
                )
            is_constant = np.array([term.is_number for term in self._formulas[:count]])
            return _search(self.solve("auto", rng), np.column_stack(columns), is_constant, rng)
        if solver == "auto" and (cells > ORDINARY_CELLS or count > ORDINARY_TERMS):
            solution = solve_by_qr(columns, constant)
            if (solution.inflation < MAX_INFLATION).all() and np.isfinite(float(solution.total)):
                return solution
            # Plain columns that are collinear need not be read exactly to tell so.
            is_plain = all(term.is_Atom for term in self.terms) and np.isfinite(solution.gram).all()
            if is_plain and (solution.inflation > COLLINEAR_IN_DOUBLES).any():
                self._refuse(solution.inflation > INVOLVED_IN_DOUBLES)
        if cells > MAX_EXACT_CELLS or count > MAX_EXACT_TERMS:
            limit = (
                f"the exact solver takes {MAX_EXACT_CELLS:,} cells and {MAX_EXACT_TERMS} terms, "
                f"not {cells:,} and {count}"
            )
            if solver == "exact":
                raise InvalidInput(f"{limit}; use the default solver")
            raise InvalidInput(
                f"the terms are too nearly collinear for doubles, and {limit}; centre the columns, "
                "or remove terms"
            )
        sums = products_of_decimals(np.array(self._design)) if self._has_plain_columns else None
        if sums is None:
            solution = self._in_fractions(self.table.exact())
        else:
            solution = self._from_sums(sums, Solver.EXACT)
        if max(solution.inflation) > SUSPECT_INFLATION:
            self._require_independent(solution)
        return solution

    @property
    def _has_plain_columns(self) -> bool:
        """Whether the doubles of the design stand for its exact values."""
        is_plain = all(each.is_Symbol or each is S.One for each in self._formulas)
        return is_plain and self.table.is_in_doubles

    def _in_fractions(self, columns: Sequence[FractionColumn]) -> LeastSquares:
        rows = len(self.table)
        design, unrounded = zip(
            *(in_fractions(formula, self.symbols, columns, rows) for formula in self._formulas)
        )
        method = Solver.EXACT if all(unrounded) else Solver.ROUNDED_TERMS
        return self._from_sums(products_of_fractions(design), method)

    def _from_sums(self, sums: Numbers, method: Solver) -> LeastSquares:
        count = len(self.terms)
        # The last two columns are the target and a constant; each is fitted by the terms.
        gram, moments = sums[:count, :count], sums[:count, count:]
        right = fmpq_mat(moments.tolist())
        solved = self._solved(fmpq_mat(gram.tolist()), right)
        explained = right.transpose() * solved
        rss, misfit_of_constant = (
            sums[count, count] - explained[0, 0],
            sums[-1, -1] - explained[1, 1],
        )
        centred = misfit_of_constant * 10 ** (2 * CONSTANT_DIGITS) < sums[-1, -1]
        total = sums[count, count]
        if centred:
            total -= sums[count, -1] ** 2 / sums[-1, -1]
        return LeastSquares(
            weights=as_array(solved)[:, 0],
            rss=rss,
            total=total,
            centred=centred,
            gram=gram,
            moments=moments[:, 0],
            method=method,
        )

    def _solved(self, gram: fmpq_mat, moments: fmpq_mat) -> fmpq_mat:
        try:
            return gram.solve(moments)
        except ZeroDivisionError:
            reduced = as_array(gram.rref()[0])
            dependent = np.flatnonzero(np.diag(reduced) == 0)[0]
            self._refuse((reduced[:, dependent] != 0) | (np.arange(len(reduced)) == dependent))

    def _require_independent(self, solution: LeastSquares) -> None:
        """Refuse terms that only rounding tells apart, as when a column was computed from others.

        Their inflation falls when the last bits of the floats are changed at random. That of terms
        which are truly distinct, such as powers of x, does not.
        """
        rng, jittered = np.random.default_rng(0), []
        for cells, (above, below) in zip(self.table.cells, self.table.exact()):
            has_floats = cells.dtype.kind == "f" or any(isinstance(cell, float) for cell in cells)
            is_rounded = (above % below != 0) & has_floats
            unit = 2 ** (SINGLE_BITS if cells.dtype == np.float32 else DOUBLE_BITS)
            noise = np.where(is_rounded, rng.integers(-JITTER, JITTER, len(cells)), 0)
            jittered.append(FractionColumn(above * (unit + noise).astype(object), below * unit))
        collinear = solution.inflation / self._in_fractions(jittered).inflation > LEAST_DROP
        if solution.method is Solver.ROUNDED_TERMS:
            collinear |= solution.inflation > COLLINEAR_WHEN_ROUNDED
        if collinear.any():
            self._refuse(collinear)

    def _refuse(self, involved: NDArray[np.bool_]) -> NoReturn:
        names = [str(name) for name, flag in zip(self.names, involved) if flag]
        if len(names) == 1:
            raise InvalidInput(
                f"{names[0]} is 0 in every row, or collinear with the rest; remove it"
            )
        raise InvalidInput(
            f"{', '.join(names[:-1])} and {names[-1]} are collinear{self.where}: one is a "
            "combination of the others; remove one, or check for a constant or misspelt column"
        )


def _search(
    direct: LeastSquares, design: Doubles, is_constant: NDArray[np.bool_], rng: np.random.Generator
) -> LeastSquares:
    """Find the weights by the classic search on standardised columns, the last being the target.

    The statistics are those of the ``direct`` solution.
    """
    count = len(is_constant)
    means = np.zeros(count + 1)
    if is_constant.any():
        means = np.where([*is_constant, False], 0, design.mean(axis=0))
    deviations = np.sqrt(np.mean((design - means) ** 2, axis=0))
    deviations[deviations == 0] = 1
    # |Aw - b|^2 = |Rw - c|^2 + a constant, so a trial costs the same for any number of rows.
    full = qr_triangle(list(((design - means) / deviations).T))
    triangle, right = full[:count, :count], full[:count, count]

    def squares(points: Doubles) -> Doubles:
        return np.sum((points @ triangle.T - right) ** 2, axis=1)

    def gradient(point: Doubles) -> tuple[float, Doubles]:
        misfit = triangle @ point - right
        return float(misfit @ misfit), 2 * misfit @ triangle

    objective = Objective(squares, np.full(count, -np.inf), np.full(count, np.inf), gradient)
    reach, size = np.full(count, SEARCH_REACH), default_population(count)
    encoding = Encoding(-reach, reach, decimals=6)
    trail = list(classic(objective, encoding, GAOptions(size, size, roulette, cuts=1), rng))
    for _ in range(DESCENTS):
        trail.append(descend(objective, best(*trail), max_calls=5000))
    found = trail[-1].point
    distance = abs(np.linalg.solve(triangle, triangle @ found - right)).max()
    if distance > SEARCH_TOLERANCE * max(1, abs(found).max()):
        raise Undecided(
            "the genetic search did not converge, as the terms are nearly collinear; solve exactly"
        )
    weights = found * deviations[-1] / deviations[:-1]
    weights[is_constant] += (means[-1] - weights @ means[:-1]) / design[0, :-1][is_constant]
    least_so_far = np.minimum.accumulate([candidate.value for candidate in trail])
    history = least_so_far * deviations[-1] ** 2 + float(direct.rss)
    is_perfect = direct.is_within_rounding or not direct.rss  # a weight of 0 is found only nearly
    return replace(
        direct,
        weights=weights,
        method=Solver.GENETIC,
        history=history,
        is_within_rounding=is_perfect,
    )
