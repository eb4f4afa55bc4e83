"""Normal classes from samples. Data with few decimals give exact fractions, and others doubles."""

from itertools import accumulate

import numpy as np

from .._inputs.tables import DataTable, Labels, read_table
from .._inputs.tables.cells import LARGEST_EXACT_INTEGER, FractionColumn
from .._numerics.caching import cached_property
from ..distributions.continuous.whole_line import is_normal
from ..distributions.distribution import Distribution
from ..distributions.multivariate.normal import MultivariateNormal
from ..errors import InvalidInput

LARGEST_SIZE = 1e100  # squares and their sums then stay well inside the range of a double
UNITS = 10.0 ** np.arange(7)  # data with up to six decimals are taken exactly
LARGEST_DECIMAL = 1e15  # in its unit: a double then tells each such decimal from the next
MAX_EXACT_COLUMNS = 12  # inverting a larger matrix of fractions is slow
FLOAT32_ROUNDING = float(np.finfo(np.float32).eps)


def as_normal(law: Distribution) -> Distribution:
    """Return a ``Normal`` as a ``MultivariateNormal``, and any other class as it is."""
    return MultivariateNormal([law.mean], [[law.sd**2]]) if is_normal(law) else law


class SampleMoments:
    """The mean of each class, and its scatter: the sum of (x - mean)(x - mean)' over its rows."""

    def __init__(self, table: DataTable, labels: Labels) -> None:
        self.table, self.labels, self.counts = table, labels, labels.counts
        table.require_resolved()
        small_codes = labels.codes.astype(np.min_scalar_type(len(self.counts)))  # sorted sooner
        order = np.argsort(small_codes, kind="stable")
        self.rows = [order[end - n : end] for n, end in zip(self.counts, accumulate(self.counts))]
        self.sizes = np.maximum(table.values.max(axis=0), -table.values.min(axis=0))
        for name, size in zip(table.names, self.sizes.tolist()):
            if not 1 / LARGEST_SIZE < size < LARGEST_SIZE:
                raise InvalidInput(f"column {name!r} is beyond 1e100 or below 1e-100; rescale it")
        self.is_single = [cells.dtype == np.float32 for cells in table.cells]

    @cached_property
    def _moments(self) -> list[tuple[np.ndarray, np.ndarray]]:
        values, unit = self.table.values, _unit(self.table.values)
        parts = (values.T.take(rows, axis=1).T for rows in self.rows)
        return [_exactly(part, unit) if unit else _in_doubles(part) for part in parts]

    @property
    def means(self) -> list[np.ndarray]:
        return [mean for mean, _ in self._moments]

    @property
    def scatters(self) -> list[np.ndarray]:
        return [scatter for _, scatter in self._moments]

    def _normals(
        self, means: list[np.ndarray], covariances: list[np.ndarray], is_pooled: bool = False
    ) -> list[MultivariateNormal]:
        laws = MultivariateNormal._of_estimates(means, covariances)
        for label, law in zip(self.labels.classes, laws):
            if law.is_singular or any(self.is_single):
                where = "within every class" if is_pooled else f"in class {label!r}"
                self._require_regular(law, where)
        return laws

    def _require_regular(self, law: MultivariateNormal, where: str) -> None:
        """Name any column that makes a covariance singular."""
        axes = law.independent_axes
        fixed = [place not in axes for place in range(law.dimension)]
        if not any(fixed):  # is rounding all that is left of some column?
            rounding = np.where(self.is_single, FLOAT32_ROUNDING * self.sizes, 0)
            fixed = (abs(law.whitening.matrix) @ rounding > 1).tolist()
        if any(fixed):
            raise InvalidInput(
                f"column {self.table.names[fixed.index(True)]!r} is constant, or a combination of "
                f"earlier columns, {where}, so the covariance cannot be inverted; remove the "
                "column, or add rows in which it varies"
            )

    def separate(self) -> list[MultivariateNormal]:
        """Return classes with an unbiased covariance each."""
        purpose = "a covariance of its own, unlike model='shared',"
        self.labels.require_rows(len(self.table.names) + 1, purpose)
        return self._unbiased(self.scatters)

    def diagonal(self) -> list[MultivariateNormal]:
        """Return classes with unbiased variances and no correlations."""
        self.labels.require_rows(2, "a variance")
        identity = np.eye(len(self.table.names), dtype=int)
        return self._unbiased([scatter * identity for scatter in self.scatters])

    def _unbiased(self, scatters: list[np.ndarray]) -> list[MultivariateNormal]:
        for label, rows, scatter in zip(self.labels.classes, self.rows, scatters):
            if 0 in scatter.diagonal().tolist():
                self.table.require_varying(rows, f" in class {label!r}")
        return self._normals(self.means, [own / (n - 1) for own, n in zip(scatters, self.counts)])

    def shared(self) -> list[MultivariateNormal]:
        """Return classes with the pooled covariance."""
        size, rows, count = len(self.table.names), len(self.table), len(self.counts)
        if rows - count < size:
            raise InvalidInput(
                f"a pooled covariance of {size} columns needs at least {size + count} rows for "
                f"{count} classes, but there are {rows}; add rows, or remove columns"
            )
        pooled = np.sum(self.scatters, axis=0) / (rows - count)
        return self._normals(self.means, [pooled] * count, is_pooled=True)

    def equal_means(self, mean: object = None) -> list[MultivariateNormal]:
        """Return classes about one mean, by default the grand mean. Scatters are divided by n."""
        size = len(self.table.names)
        self.labels.require_rows(size, f"a covariance in {size} dimensions")
        sums = [own * n for own, n in zip(self.means, self.counts)]
        centre = np.sum(sums, axis=0) / len(self.table) if mean is None else self._read_mean(mean)
        covariances = [
            scatter / n + np.outer(own - centre, own - centre)
            for own, scatter, n in zip(self.means, self.scatters, self.counts)
        ]
        return self._normals([centre] * len(covariances), covariances)

    def _read_mean(self, mean: object) -> np.ndarray:
        names = self.table.names
        given = read_table(
            [mean] * len(names) if np.isscalar(mean) else mean, names, self.table.named
        )
        if len(given) != 1:
            raise InvalidInput(
                f"the common mean must be one point of {len(names)} coordinates; give just one"
            )
        if np.abs(given.values).max() > LARGEST_SIZE:
            raise InvalidInput("the common mean is beyond 1e100; give it in the data's units")
        if self.means[0].dtype == object:
            return np.hstack([column.each() for column in given.exact()])
        return given.values[0]


def _unit(values: np.ndarray) -> int:
    """Return a power of ten that makes the data whole, with exact sums of squares; or else 0."""
    if values.shape[1] > MAX_EXACT_COLUMNS:
        return 0
    first_rows = values[:8].reshape(-1, 1)  # they rule out most units at little cost
    for unit in UNITS[(np.rint(first_rows * UNITS) / UNITS == first_rows).all(axis=0)]:
        if (np.rint(values * unit) / unit == values).all():
            widest = np.ptp(values, axis=0).max() * unit + 1
            squares_fit = len(values) * widest**2 < LARGEST_EXACT_INTEGER
            return int(unit) if squares_fit and np.abs(values).max() * unit < LARGEST_DECIMAL else 0
    return 0


def _exactly(values: np.ndarray, unit: int) -> tuple[np.ndarray, np.ndarray]:
    whole, count = np.rint(values * unit), len(values)
    gaps = whole - whole[0]
    first, sums, products = (
        part.astype(np.int64).astype(object) for part in (whole[0], gaps.sum(axis=0), gaps.T @ gaps)
    )
    mean = FractionColumn(first * count + sums, count * unit)
    scatter = FractionColumn(products * count - sums * sums[:, None], count * unit**2)
    return mean.each(), scatter.each()


def _in_doubles(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    gaps = values - values[0]  # so that a constant column has a variance of exactly 0
    shift = gaps.sum(axis=0) / len(gaps)
    gaps -= shift
    return values[0] + shift, gaps.T @ gaps
