"""Linear discriminants by least squares (Hồ Minh Đích, 2011, chapter 3)."""

import math
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import overload

import numpy as np
import sympy
from sympy import Expr, S, Symbol

from .._documents import Block, Label, Printable, rounded
from .._inputs.options import read_seed
from .._inputs.tables import DataTable, Labels, labelled, read_samples, read_table
from .._inputs.tables.cells import to_fractions
from .._inputs.types import LabelsLike, PointsLike, Rows, SeedLike, TableLike
from .._inputs.values import to_value
from .._numerics.caching import cached_property
from .._numerics.progress import progress
from .._questions import rules
from .._questions.reading import read_rule
from .._solvers.space.events.event import QuadraticFunction
from .._solvers.spec import ProblemSpec
from ..errors import InvalidInput
from ..regression.linear import LinearSystem
from ..regression.solution import LeastSquares

MAX_CLASSES = 100  # each pair of them has a vote
NEAR_THE_PLANE = 1e-12  # relative to the terms of g(x): a thousand times their rounding


@dataclass(frozen=True, eq=False, repr=False)
class LinearDiscriminant(Printable):
    """Functions g(x) = w0 + w'x, keyed by a pair of labels (pairwise) or by one (one-vs-rest).

    The function of (a, b) votes for a where it is not negative, and the most votes win. With one
    function a class, the largest wins. Ties go to the earliest class.

    ``linear_discriminant`` returns one.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.learning.linear_discriminant([1, 2, 4, 5], ["low", "low", "tall", "tall"])
    Least-squares discriminant: pairwise, exact; 4 of 4 training rows right
    g(low, tall) = 9/5 - 3*x/5
    """

    table: DataTable
    truth: Labels
    scheme: str
    solutions: dict[Hashable, LeastSquares]

    @property
    def labels(self) -> tuple[Hashable, ...]:
        """The classes, in order."""
        return self.truth.classes

    @property
    def variables(self) -> tuple[Symbol, ...]:
        """One symbol for each column."""
        return self.table.symbols

    @property
    def weights(self) -> dict[Hashable, tuple[Expr, ...]]:
        """(w0, w1, ...) of each function; fractions, if it was solved exactly."""
        return {key: tuple(map(each.number, each.weights)) for key, each in self.solutions.items()}

    @cached_property
    def functions(self) -> dict[Hashable, Expr]:
        """The functions as SymPy expressions, with long fractions as decimals."""
        terms = (S.One, *self.variables)
        return {
            key: sympy.Add(*map(sympy.Mul, each.readable(), terms))
            for key, each in self.solutions.items()
        }

    def plane(self, a: Hashable, b: Hashable) -> np.ndarray:
        """Return the function that is positive where one class beats another.

        Parameters
        ----------
        a, b : hashable
            The two labels.

        Returns
        -------
        ndarray
            The weights (w0, w1, ...).
        """
        if a not in self.labels or b not in self.labels or a == b:
            raise InvalidInput(f"name two different classes of {self.labels}, not {a!r} and {b!r}")
        if self.scheme == "one-vs-rest":
            return np.subtract(self.solutions[a].weights, self.solutions[b].weights)
        if (a, b) in self.solutions:
            return self.solutions[a, b].weights
        return np.negative(self.solutions[b, a].weights)

    def _read(self, X: PointsLike) -> DataTable:
        return read_table(X, self.table.names, self.table.named)

    def classify(self, X: PointsLike) -> Hashable | np.ndarray:
        """Return the class that wins the most votes.

        Parameters
        ----------
        X : point, array, mapping or DataFrame
            Named columns are matched with those of the training rows.

        Returns
        -------
        label or ndarray
            One label, or an array with one for each row.
        """
        points = self._read(X)
        codes = self.winners(points)
        return self.labels[codes[0]] if points.single else labelled(codes, self.labels)

    @overload
    def signed_distance(self, X: float | Mapping[str, float], *pair: Hashable) -> float: ...
    @overload
    def signed_distance(self, X: Rows, *pair: Hashable) -> np.ndarray: ...
    @overload
    def signed_distance(self, X: PointsLike, *pair: Hashable) -> float | np.ndarray: ...
    def signed_distance(self, X: PointsLike, *pair: Hashable) -> float | np.ndarray:
        """Return g(x)/|w|, the distance to the plane between two classes.

        Parameters
        ----------
        X : point, array, mapping or DataFrame
            Named columns are matched with those of the training rows.
        *pair : hashable
            The two labels, which are needed if there are more than two.

        Returns
        -------
        float or ndarray
            The distance of each point, which is positive on the first class's side.
        """
        pair = pair or self.labels
        if len(pair) != 2:
            raise InvalidInput(f"name two of the classes {self.labels}: signed_distance(X, a, b)")
        points, weights = self._read(X), self.plane(*pair).astype(float)
        if not weights[1:].any():
            raise InvalidInput(
                f"no plane parts {pair[0]!r} from {pair[1]!r}, since their function is constant"
            )
        distances = (weights[0] + points.values @ weights[1:]) / math.hypot(*weights[1:])
        return float(distances[0]) if points.single else distances

    def winners(self, points: DataTable) -> np.ndarray:
        """Count the votes. With one function a class, the largest wins every vote.

        Parameters
        ----------
        points : DataTable
            Rows that have already been read.

        Returns
        -------
        ndarray
            The index in ``labels`` of each row's class.
        """
        votes, sizes = np.zeros((len(self.labels), len(points)), dtype=np.int8), abs(points.values)
        for (i, a), (j, b) in progress(list(combinations(enumerate(self.labels), 2)), "votes"):
            weights = self.plane(a, b)
            doubles = weights.astype(float)
            values = doubles[0] + points.values @ doubles[1:]
            wins = values >= 0
            if weights.dtype == object:  # rounding may not move a point across an exact plane
                terms = abs(doubles[0]) + sizes @ abs(doubles[1:])
                close = np.flatnonzero(abs(values) < NEAR_THE_PLANE * terms)
                if len(close):
                    columns = [to_fractions(column[close]).each() for column in points.cells]
                    wins[close] = weights[1:] @ columns + weights[0] >= 0
            votes[i] += wins
            votes[j] += ~wins
        return votes.argmax(axis=0)

    @property
    def right(self) -> int:
        """How many training rows it classifies rightly. It will do less well on new ones."""
        return int(np.sum(self.winners(self.table) == self.truth.codes))

    def _blocks(self) -> Iterator[Block]:
        methods = " and ".join(sorted({each.method for each in self.solutions.values()}))
        score = f"{self.right} of {len(self.table)} training rows right"
        yield f"Least-squares discriminant: {self.scheme}, {methods}; {score}"
        for key, function in self.functions.items():
            sides = key if self.scheme == "pairwise" and isinstance(key, tuple) else (key,)
            name = ", ".join(map(str, sides))
            yield [Label(f"g({name})"), " = ", rounded(function)]


def linear_discriminant(
    X: TableLike, y: LabelsLike, scheme: str = "pairwise", solver: str = "exact", seed: SeedLike = 0
) -> LinearDiscriminant:
    """Fit linear functions g(x) = w0 + w'x to labelled rows by least squares.

    Parameters
    ----------
    X : array, list, mapping or DataFrame
        One row for each sample.
    y : sequence or str
        The label of each row, or the name of the column of ``X`` that holds them.
    scheme : {"pairwise", "one-vs-rest"}, default "pairwise"
        Whether to fit +1 and -1 for each pair of classes, or 1 and 0 for each class.
    solver : {"exact", "genetic"}, default "exact"
        The first solves the normal equations: in fractions, or in doubles if the table is large
        and they suffice. The second reaches the same weights by a search.
    seed : int, default 0
        The seed of that search.

    Returns
    -------
    LinearDiscriminant
        The functions, and the rule that they make.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> rule = sb.learning.linear_discriminant([[0, 0], [1, 0], [2, 3], [3, 4]], list("aabb"))
    >>> rule.functions, rule.classify([3, 2])
    ({('a', 'b'): x1/5 - 2*x2/3 + 13/15}, 'a')
    """
    if scheme not in ("pairwise", "one-vs-rest"):
        raise InvalidInput(f"scheme must be 'pairwise' or 'one-vs-rest', not {scheme!r}")
    if solver not in ("exact", "genetic"):
        raise InvalidInput(f"solver must be 'exact' or 'genetic', not {solver!r}")
    (table, truth), rng = read_samples(X, y), read_seed(seed)
    if len(truth.classes) > MAX_CLASSES:
        raise InvalidInput(
            f"there are {len(truth.classes)} classes, and the limit is {MAX_CLASSES}; group them"
        )

    def solve(rows: np.ndarray, targets: np.ndarray, where: str) -> LeastSquares:
        columns = [column[rows] for column in (*table.cells, targets)]
        part = read_table(dict(enumerate(columns)))
        if len(part) <= len(table.names):
            raise InvalidInput(
                f"{len(part)} rows{where} cannot determine {len(table.names) + 1} weights; add rows"
            )
        table.require_varying(rows, where)
        *variables, target = part.symbols
        names = ["the constant", *(f"column {name!r}" for name in table.names)]
        system = LinearSystem([S.One, *variables], target, part.symbols, part, names, where)
        return system.solve("auto" if solver == "exact" else solver, rng)

    members = {label: truth.codes == code for code, label in enumerate(truth.classes)}
    solutions: dict[Hashable, LeastSquares] = {}
    if scheme == "pairwise":
        for a, b in progress(list(combinations(members, 2)), "pairs of classes"):
            where = f" in classes {a!r} and {b!r}"
            solutions[a, b] = solve(members[a] | members[b], 2 * members[a] - 1, where)
    else:
        for label, inside in progress(members.items(), "classes"):
            solutions[label] = solve(np.ones(len(table), dtype=bool), inside, "")
    return LinearDiscriminant(table, truth, scheme, solutions)


@read_rule.register
def _as_rule(discriminant: LinearDiscriminant, spec: ProblemSpec) -> rules.GivenRule:
    """Let ``Problem.evaluate`` try a discriminant."""
    decisions = rules.matched_decisions(discriminant.labels, spec)
    axes = rules.matched_axes(discriminant.variables, spec)
    by_votes = discriminant.scheme != "one-vs-rest"
    if by_votes and len(decisions) > rules.MAX_VOTED_CLASSES:
        return rules.GivenRule(
            rules.certain(decisions), locate=partial(_locate, discriminant, axes)
        )
    leads = {}
    for (i, a), (j, b) in combinations(enumerate(discriminant.labels), 2):
        constant, *slopes = map(to_value, discriminant.plane(a, b))
        leads[i, j] = QuadraticFunction(np.array(slopes, object), constant)
    return rules.reordered(rules.by_pairwise_margins(decisions, leads, by_votes), axes)


def _locate(discriminant: LinearDiscriminant, axes: list[int], columns: np.ndarray) -> np.ndarray:
    return discriminant.winners(read_table(columns[axes].T, discriminant.table.names, False))
