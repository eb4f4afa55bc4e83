"""Linear least squares: in fractions, by QR in doubles, or by the genetic search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray
from sympy import Expr, S, Symbol

from .._inputs.tables import DataTable
from .._inputs.tables.cells import FractionColumn
from .._numerics import fmpq, fmpq_mat, fmpz_mat
from .._numerics.doubles import Doubles
from ..errors import InvalidInput, Undecided
from ..genetic.climbing import best, descend
from ..genetic.encoding import Encoding
from ..genetic.evolution import GAOptions, roulette
from ..genetic.methods import classic, default_population
from ..genetic.objective import Objective
from .design import in_doubles, in_fractions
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
    names: Sequence[object]  # of the terms, for messages
    where: str = ""  # which rows these are, likewise
    scale: Expr = S.One  # multiplies each row: the reciprocal of its error bar

    @property
    def _formulas(self) -> list[Expr]:
        """The scaled terms, then the target and a constant."""
        formulas = [*self.terms, self.target, S.One]
        return formulas if self.scale is S.One else [self.scale * each for each in formulas]

    def solve(self, solver: str, rng: np.random.Generator) -> LeastSquares:
        """Solve by "exact", "genetic", or "auto": exactly, unless the table is large."""
        count, values = len(self.terms), self.table.values
        cells = len(values) * (count + 1)
        # This also refuses a row in which some term has no value.
        *columns, constant = (in_doubles(each, self.symbols, values) for each in self._formulas)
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
        fractions = self.table.exact()
        solution = self._in_fractions(fractions)
        if max(solution.inflation) > SUSPECT_INFLATION:
            self._require_independent(solution, fractions)
        return solution

    def _in_fractions(self, columns: Sequence[FractionColumn]) -> LeastSquares:
        count, rows = len(self.terms), len(self.table)
        design, unrounded = zip(
            *(in_fractions(formula, self.symbols, columns, rows) for formula in self._formulas)
        )
        numerators = fmpz_mat([column.above.tolist() for column in design])
        denominators = np.array([fmpq(column.below) for column in design], object)
        sums = as_array(numerators * numerators.transpose()) / np.outer(denominators, denominators)
        # The last two columns are the target and a constant; each is fitted by the terms.
        gram, moments = sums[:count, :count], sums[:count, count:]
        solved = self._solved(fmpq_mat(gram.tolist()), fmpq_mat(moments.tolist()))
        rss, misfit_of_constant = np.diag(sums)[count:] - (solved * moments).sum(axis=0)
        centred = misfit_of_constant * 10 ** (2 * CONSTANT_DIGITS) < sums[-1, -1]
        total = sums[count, count]
        if centred:
            total -= sums[count, -1] ** 2 / sums[-1, -1]
        return LeastSquares(
            weights=solved[:, 0],
            rss=rss,
            total=total,
            centred=centred,
            gram=gram,
            moments=moments[:, 0],
            method=Solver.EXACT if all(unrounded) else Solver.ROUNDED_TERMS,
        )

    def _solved(self, gram: fmpq_mat, moments: fmpq_mat) -> Numbers:
        try:
            return as_array(gram.solve(moments))
        except ZeroDivisionError:
            reduced = as_array(gram.rref()[0])
            dependent = np.flatnonzero(np.diag(reduced) == 0)[0]
            self._refuse((reduced[:, dependent] != 0) | (np.arange(len(reduced)) == dependent))

    def _require_independent(
        self, solution: LeastSquares, columns: Sequence[FractionColumn]
    ) -> None:
        """Refuse terms that only rounding tells apart, as when a column was computed from others.

        Their inflation falls when the last bits of the floats are changed at random. That of terms
        which are truly distinct, such as powers of x, does not.
        """
        rng, jittered = np.random.default_rng(0), []
        for cells, (above, below) in zip(self.table.cells, columns):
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
    return replace(direct, weights=weights, method=Solver.GENETIC, history=history)
