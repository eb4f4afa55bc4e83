"""Linear least squares: in fractions, by a QR factorisation in doubles, or by the genetic search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np
from sympy import Expr, Float, S, Symbol

from .._arrays.fractions import to_rational
from .._exact.forms import height
from .._inputs.tables import Table
from .._inputs.tables.cells import Fractions
from .._numerics import fmpq, fmpq_mat
from .._numerics.caching import cached_property
from ..errors import InvalidInput, Undecided
from ..genetic.climbing import best, descend
from ..genetic.coding import Code
from ..genetic.evolution import Breeding, roulette
from ..genetic.objective import Objective
from ..genetic.search import classic
from .design import in_doubles, in_fractions

ORDINARY_CELLS, ORDINARY_TERMS = 60_000, 40  # up to here the default is exact
MAX_EXACT_CELLS, MAX_EXACT_TERMS = 5_000_000, 120
MAX_GENETIC_TERMS = 100
# Doubles lose half as many digits as the variance inflation has: this leaves ten.
MAX_INFLATION = 1e12
BLOCK = 2048  # rows factorised at a time, so that they stay in the cache


@dataclass(frozen=True, eq=False)
class Solution:
    """The weights w that minimise ``rss`` = |Aw - b|^2. Its numbers are fractions or doubles."""

    weights: np.ndarray
    rss: Any
    total: Any  # the sum of squares of b: about its mean if ``centred``
    centred: bool  # whether the columns of A can make a constant
    gram: np.ndarray  # A'A
    moments: np.ndarray  # A'b
    inverse: np.ndarray  # of A'A
    method: str  # "exact", "30 digits", "floating point" or "genetic"
    root: np.ndarray | None = None  # W with WW' = inverse, which loses fewer digits than that does
    history: np.ndarray | None = None  # the least rss so far in a search

    @cached_property
    def inflation(self) -> np.ndarray:
        """For each column, its squared length over that of the part which the others cannot make."""
        return np.diag(self.gram) * np.diag(self.inverse)

    @property
    def digits(self) -> int:
        """How many digits a number that is not exact is given to."""
        return 30 if self.method in ("exact", "30 digits") else 15

    def number(self, value: Any) -> Expr:
        """Return one of its numbers for SymPy: a ``Rational`` only if it is exact."""
        if self.method == "exact":
            return to_rational(fmpq(value))
        return Float(to_rational(value) if isinstance(value, fmpq) else float(value), self.digits)

    def readable(self) -> list[Expr]:
        """Return the weights, each a short fraction or else a decimal long enough to predict with."""
        digits = 30 if self.weights.dtype == object and max(self.inflation) > 10**12 else 15
        return [shortened(self.number(weight), digits) for weight in self.weights]


def shortened(number: Expr, digits: int) -> Expr:
    """Return a whole number or a short fraction as it is, and any other number as a decimal."""
    short = number.is_Integer or (number.is_Rational and height(number) < 1000)
    return number if short else number.evalf(digits)


@dataclass(frozen=True)
class LinearSystem:
    """Fit ``target`` by a sum of multiples of ``terms``: formulas in the table's columns, ``symbols``."""

    terms: Sequence[Expr]
    target: Expr
    symbols: Sequence[Symbol]
    table: Table
    names: Sequence[object]  # of the terms, for messages
    where: str = ""  # which rows these are, likewise

    def solve(self, solver: str, rng: np.random.Generator) -> Solution:
        """Solve by "exact", "genetic", or "auto": exact unless the table is large and doubles suffice."""
        count = len(self.terms)
        cells = len(self.table) * (count + 1)
        columns = [
            in_doubles(f, self.symbols, self.table.values) for f in (*self.terms, self.target)
        ]
        if solver == "genetic":
            if count > MAX_GENETIC_TERMS:
                raise InvalidInput(
                    f"the genetic solver takes {MAX_GENETIC_TERMS} terms; use the default"
                )
            return _searched(self.solve("auto", rng), np.column_stack(columns), self.terms, rng)
        if solver == "auto" and (cells > ORDINARY_CELLS or count > ORDINARY_TERMS):
            solution = factorised(columns)
            if (solution.inflation < MAX_INFLATION).all() and np.isfinite(solution.total):
                return solution
            plain = all(term.is_Atom for term in self.terms) and np.isfinite(solution.gram).all()
            if plain and (solution.inflation > 1e28).any():  # no need to read every cell exactly
                self._refuse(solution.inflation > 1e20)
        if cells > MAX_EXACT_CELLS or count > MAX_EXACT_TERMS:
            cause = "the terms are too nearly collinear for doubles, and " * (solver == "auto")
            raise InvalidInput(
                f"{cause}the exact solver takes {MAX_EXACT_CELLS} cells and {MAX_EXACT_TERMS} terms, not "
                f"{cells} and {count}; centre the columns, remove terms, and use the default solver"
            )
        fractions = self.table.exact()
        solution = self._in_fractions(fractions)
        if max(solution.inflation) > 10**10:
            self._require_independent(solution, fractions)
        return solution

    def _in_fractions(self, columns: Sequence[Fractions]) -> Solution:
        count, rows = len(self.terms), len(self.table)
        formulas = *self.terms, self.target, S.One
        design, unrounded = zip(*(in_fractions(f, self.symbols, columns, rows) for f in formulas))
        matrix, units = (
            fmpq_mat([x.above.tolist() for x in design]),
            np.array([x.below for x in design], object),
        )
        sums = np.array((matrix * matrix.transpose()).tolist(), dtype=object) / np.outer(
            units, units
        )
        gram = fmpq_mat(sums[:count, :count].tolist())
        try:
            inverted = gram.inv()
        except ZeroDivisionError:
            reduced = np.array(gram.rref()[0].tolist(), dtype=object)
            first = np.flatnonzero(np.diag(reduced) == 0)[0]
            self._refuse((reduced[:, first] != 0) | (np.arange(count) == first))
        # The last two columns are the target and a constant; each is fitted by the terms.
        solved = np.array(
            (inverted * fmpq_mat(sums[:count, count:].tolist())).tolist(), dtype=object
        )
        rss, left_of_constant = np.diag(sums)[count:] - (solved * sums[:count, count:]).sum(axis=0)
        centred = left_of_constant * 10**100 < rows
        total = sums[count, count] - (sums[count, -1] ** 2 / rows if centred else 0)
        inverse, method = (
            np.array(inverted.tolist(), dtype=object),
            "exact" if all(unrounded) else "30 digits",
        )
        return Solution(
            solved[:, 0],
            rss,
            total,
            centred,
            sums[:count, :count],
            sums[:count, count],
            inverse,
            method,
        )

    def _require_independent(self, solution: Solution, columns: Sequence[Fractions]) -> None:
        """Refuse terms that only rounding tells apart, as when one column was computed from others.

        Their inflation collapses when the last bits of the floats are shaken; that of powers of x stays.
        """
        rng, shaken = np.random.default_rng(0), []
        for cells, (above, below) in zip(self.table.cells, columns):
            inexact = cells.dtype.kind == "f" or any(isinstance(cell, float) for cell in cells)
            unit = 2 ** (29 if cells.dtype == np.float32 else 56)
            noise = rng.integers(-256, 256, len(cells)) * (above % below != 0) * inexact
            shaken.append(Fractions(above * (unit + noise).astype(object), below * unit))
        ratios = solution.inflation / self._in_fractions(shaken).inflation
        lost = (ratios > 4) | (
            solution.inflation > (10**90 if solution.method == "30 digits" else 10**9999)
        )
        if lost.any():
            self._refuse(lost)

    def _refuse(self, involved: np.ndarray) -> NoReturn:
        names = [str(name) for name, flag in zip(self.names, involved) if flag]
        if len(names) == 1:
            raise InvalidInput(
                f"{names[0]} is 0 in every row, or collinear with the rest; remove it"
            )
        raise InvalidInput(
            f"{', '.join(names[:-1])} and {names[-1]} are collinear{self.where}: one is a combination of "
            "the others; remove one, or check for a constant or misspelt column"
        )


def triangle(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Return the square R of the QR factorisation of these columns."""
    top: Any = np.zeros((len(columns), len(columns)))
    for start in range(0, len(columns[0]), BLOCK):
        top = np.linalg.qr(
            np.hstack([top.T, [column[start : start + BLOCK] for column in columns]]).T, "r"
        )
    return top


def factorised(columns: Sequence[np.ndarray]) -> Solution:
    """Fit the last column by the others, in doubles."""
    count, target = len(columns) - 1, columns[-1]
    full = triangle([*columns, np.ones(len(target))])
    with np.errstate(all="ignore"):
        top, right = full[:count, :count], full[:count, count]
        gram, lengths = top.T @ top, np.linalg.norm(top, axis=0)
        # A pivot of exactly 0 becomes one of rounding size, and shows as a vast inflation.
        root = np.linalg.inv(
            top + np.diag(np.where(np.diag(top) == 0, 1e-17 * lengths + 1e-150, 0))
        )
        centred = bool(np.sum(full[count:, -1] ** 2) < 1e-20 * len(target))
        total = np.sum((target - centred * target.mean()) ** 2)
        rss, gram = full[count, count] ** 2, gram + np.diag(np.where(abs(top).any(axis=0), 0, 1.0))
        return Solution(
            root @ right,
            rss,
            total,
            centred,
            gram,
            top.T @ right,
            root @ root.T,
            "floating point",
            root,
        )


def _searched(
    direct: Solution, design: np.ndarray, terms: Sequence[Expr], rng: np.random.Generator
) -> Solution:
    """Find the weights by the classic search on standardised columns. The statistics are ``direct``'s."""
    count = len(terms)
    constant = np.array([term.is_number for term in (*terms, Symbol("target"))])
    means = np.where(constant, 0, design.mean(axis=0)) * constant.any()
    spreads = np.sqrt(np.mean((design - means) ** 2, axis=0))
    spreads[spreads == 0] = 1
    # |Aw - b|^2 = |Rw - c|^2 + a constant, so a trial costs the same for any number of rows.
    full = triangle(list(((design - means) / spreads).T))
    top, right = full[:count, :count], full[:count, count]

    def gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
        return (misfit := top @ point - right) @ misfit, 2 * misfit @ top

    ends, size = np.full(count, np.inf), 100 + 10 * count
    objective = Objective(
        lambda points: np.sum((points @ top.T - right) ** 2, axis=1), -ends, ends, gradient
    )
    code = Code(np.full(count, -4.0), np.full(count, 4.0), decimals=6)
    trail = list(classic(objective, code, Breeding(size, size, roulette, 1), rng))
    for _ in range(5):  # the hill climb is slow in a narrow valley
        trail.append(descend(objective, best(*trail), limit=5000))
    found = trail[-1].point
    if abs(np.linalg.solve(top, top @ found - right)).max() > 1e-8 * max(1, abs(found).max()):
        raise Undecided(
            "the genetic search did not converge, as the terms are nearly collinear; solve exactly"
        )
    weights = found * spreads[-1] / spreads[:-1]
    weights[constant[:-1]] += (means[-1] - weights @ means[:-1]) / design[0, constant]
    history = np.minimum.accumulate([step.value for step in trail]) * spreads[-1] ** 2 + float(
        direct.rss
    )
    return replace(direct, weights=weights, method="genetic", history=history)
