"""Normal classes from samples. Data with few decimals give exact fractions, and others doubles."""

from itertools import accumulate, compress
from typing import Any

import numpy as np

from .._inputs.tables import Labels, Table, read_table
from .._numerics import fmpq
from ..distributions.multivariate.normal import MultivariateNormal
from ..errors import InvalidInput

UNITS = np.array([float(10**decimals) for decimals in range(7)])
MAX_EXACT_COLUMNS = 12
_fractions = np.frompyfunc(lambda whole: fmpq(int(whole)), 1, 1)


class Moments:
    """The mean of each class, and its scatter: the sum of (x - mean)(x - mean)' over its rows."""

    def __init__(self, table: Table, labels: Labels) -> None:
        self.table, self.labels, self.counts = table, labels, labels.counts
        table.require_resolved()
        order = np.argsort(labels.codes.astype(np.min_scalar_type(len(self.counts))), kind="stable")
        self.rows = [order[end - n : end] for n, end in zip(self.counts, accumulate(self.counts))]
        self.sizes = sizes = np.maximum(table.values.max(axis=0), -table.values.min(axis=0))
        for place in np.flatnonzero(~((sizes > 1e-100) & (sizes < 1e100)))[:1]:
            raise InvalidInput(
                f"column {table.names[place]!r} is beyond 1e100 or below 1e-100; rescale it"
            )
        unit, parts = (
            _unit(table.values),
            (table.values.T.take(rows, axis=1).T for rows in self.rows),
        )
        pairs = [_exactly(part, unit) if unit else _rounded(part) for part in parts]
        self.means, self.scatters = (list(part) for part in zip(*pairs))

    def law(self, mean: np.ndarray, covariance: np.ndarray, where: str) -> MultivariateNormal:
        """Return a normal class, or name the column that makes its covariance singular."""
        law = MultivariateNormal(mean, covariance)
        fixed = [place not in law.free for place in range(len(mean))]
        if not any(fixed) and any(cells.dtype == np.float32 for cells in self.table.cells):
            rounding = [
                2.0**-23 * (cells.dtype == np.float32) for cells in self.table.cells
            ] * self.sizes
            fixed = abs(law.whitening.matrix) @ rounding > 1  # all that is left of the column
        for name in compress(self.table.names, fixed):
            raise InvalidInput(
                f"column {name!r} is constant, or a combination of earlier columns, {where}, so the "
                "covariance cannot be inverted; remove the column, or add rows in which it varies"
            )
        return law

    def separate(self, diagonal: bool = False) -> list[MultivariateNormal]:
        """Return classes with an unbiased covariance each, or only its diagonal."""
        size = len(self.table.names)
        if diagonal or size == 1:
            self.labels.require_rows(2, "a variance")
        else:
            self.labels.require_rows(
                size + 1, f"a covariance in {size} dimensions (model='shared' needs fewer)"
            )
        for label, rows, scatter in zip(self.labels.classes, self.rows, self.scatters):
            if (scatter.diagonal() == 0).any():
                self.table.require_varying(rows, f" in class {label!r}")
        kept = np.eye(size, dtype=int) if diagonal else 1
        parts = zip(self.labels.classes, self.means, self.scatters, self.counts)
        return [
            self.law(mean, S * kept / (n - 1), f"in class {label!r}") for label, mean, S, n in parts
        ]

    def shared(self) -> list[MultivariateNormal]:
        """Return classes with the pooled covariance."""
        size, rows, count = len(self.table.names), len(self.table), len(self.counts)
        if rows - count < size:
            raise InvalidInput(
                f"a pooled covariance of {size} columns needs at least {size + count} rows for {count} "
                f"classes, but there are {rows}; add rows, or remove columns"
            )
        pooled = np.sum(self.scatters, axis=0) / (rows - count)
        return [self.law(mean, pooled, "within every class") for mean in self.means]

    def equal_means(self, mean: Any = None) -> list[MultivariateNormal]:
        """Return classes about one mean, the grand mean by default, with n as the divisor of each scatter."""
        size = len(self.table.names)
        self.labels.require_rows(size, f"a covariance in {size} dimensions")
        centre = np.sum([own * n for own, n in zip(self.means, self.counts)], axis=0) / len(
            self.table
        )
        if mean is not None:
            given = read_table(
                [mean] * size if np.isscalar(mean) else mean, self.table.names, self.table.named
            )
            if len(given) != 1:
                raise InvalidInput(
                    f"the common mean must be one point of {size} coordinates; give just one"
                )
            centre = (
                np.hstack([x.each() for x in given.exact()])
                if centre.dtype == object
                else given.values[0]
            )
        parts = zip(self.labels.classes, self.means, self.scatters, self.counts)
        return [
            self.law(centre, S / n + np.outer(own - centre, own - centre), f"in class {label!r}")
            for label, own, S, n in parts
        ]


def _unit(values: np.ndarray) -> int:
    """Return a power of ten that makes the data whole, with sums of squares exact in doubles; or 0."""
    sample = values[:8].reshape(-1, 1)
    for unit in UNITS[(np.rint(sample * UNITS) / UNITS == sample).all(axis=0)]:
        if values.shape[1] <= MAX_EXACT_COLUMNS and (np.rint(values * unit) / unit == values).all():
            small = len(values) * (np.ptp(values, axis=0).max() * unit + 1) ** 2 < 2**53
            return int(unit) if small and np.abs(values).max() * unit < 1e15 else 0
    return 0


def _exactly(values: np.ndarray, unit: int) -> tuple[np.ndarray, np.ndarray]:
    whole, count = np.rint(values * unit), len(values)
    gaps = whole - whole[0]
    sums, products = _fractions(gaps.sum(axis=0)), _fractions(gaps.T @ gaps)
    return (_fractions(whole[0]) + sums / count) / unit, (
        products - np.outer(sums, sums) / count
    ) / unit**2


def _rounded(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    gaps = values - values[0]  # so that a constant column has a variance of exactly 0
    shift = gaps.sum(axis=0) / len(gaps)
    gaps -= shift
    return values[0] + shift, gaps.T @ gaps
