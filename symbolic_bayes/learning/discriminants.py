"""Linear discriminants by least squares (Hồ Minh Đích, 2011, chapter 3)."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import sympy
from sympy import Expr, S, Symbol

from .._inputs.tables import Labels, Table, read_samples, read_table
from .._inputs.tables.cells import to_fractions
from .._numerics.caching import cached_property
from ..errors import InvalidInput
from ..genetic.search import generator
from ..regression.linear import LinearSystem, Solution
from ..regression.results import rounded

MAX_CLASSES = 100


@dataclass(frozen=True, eq=False, repr=False)
class LinearDiscriminant:
    """Functions g(x) = w0 + w'x, keyed by a pair of labels (pairwise) or by one (one-vs-rest).

    The function of (a, b) votes for a where it is not negative, and the most votes win. With one
    function a class, the largest wins. Ties go to the earliest class.

    >>> linear_discriminant([1, 2, 4, 5], ["low", "low", "tall", "tall"])
    Least-squares discriminant: pairwise, exact; 4 of 4 training rows right
    g(low, tall) = 9/5 - 3*x/5
    """

    table: Table
    truth: Labels
    scheme: str
    solutions: dict[Hashable, Solution]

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
        """Return the weights of the function that is positive where a beats b."""
        if a not in self.labels or b not in self.labels or a == b:
            raise InvalidInput(f"name two different classes of {self.labels}, not {a!r} and {b!r}")
        if self.scheme == "one-vs-rest":
            return self.solutions[a].weights - self.solutions[b].weights
        return (
            self.solutions[a, b].weights
            if (a, b) in self.solutions
            else -self.solutions[b, a].weights
        )

    def classify(self, X: Any) -> Any:
        """Return the label of each row, or of one point. A DataFrame's columns are matched by name."""
        points = read_table(X, self.table.names, self.table.named)
        codes = self.winners(points)
        return self.truth.decode(codes[0] if points.single else codes)

    def signed_distance(self, X: Any, *pair: Hashable) -> Any:
        """Return g/|w|: the distance to the plane between two classes, positive on the first one's side.

        With more than two classes, name the two: ``signed_distance(X, a, b)``.
        """
        if len(pair := pair or self.labels) != 2:
            raise InvalidInput(f"name two of the classes {self.labels}: signed_distance(X, a, b)")
        points, weights = (
            read_table(X, self.table.names, self.table.named),
            self.plane(*pair).astype(float),
        )
        if not weights[1:].any():
            raise InvalidInput(
                f"no plane parts {pair[0]!r} from {pair[1]!r}, since their function is constant"
            )
        distances = (weights[0] + points.values @ weights[1:]) / np.hypot.reduce(
            weights[1:], initial=0
        )
        return float(distances[0]) if points.single else distances

    def winners(self, points: Table) -> np.ndarray:
        """Return the position of each row's class. The largest function is the one that wins every vote."""
        votes, sizes = np.zeros((len(self.labels), len(points)), dtype=np.int8), abs(points.values)
        for (i, a), (j, b) in combinations(enumerate(self.labels), 2):
            doubles = (weights := self.plane(a, b)).astype(float)
            values = doubles[0] + points.values @ doubles[1:]
            wins = values >= 0
            if weights.dtype == object:  # rounding may not move a point across an exact plane
                close = np.flatnonzero(
                    abs(values) < 1e-12 * (abs(doubles[0]) + sizes @ abs(doubles[1:]))
                )
                if len(close):
                    columns = [to_fractions(column[close]).each() for column in points.cells]
                    wins[close] = weights[1:] @ columns + weights[0] >= 0
            votes[i] += wins
            votes[j] += ~wins
        return votes.argmax(axis=0)

    @property
    def right(self) -> int:
        """How many training rows it classifies rightly; a share of new rows will tend to be lower."""
        return int(np.sum(self.winners(self.table) == self.truth.codes))

    def __repr__(self) -> str:
        methods = " and ".join(sorted({each.method for each in self.solutions.values()}))
        score = f"{self.right} of {len(self.table)} training rows right"
        lines = [f"Least-squares discriminant: {self.scheme}, {methods}; {score}"]
        for key, function in self.functions.items():
            sides: Any = key if self.scheme == "pairwise" else [key]
            name = ", ".join(map(str, sides))
            lines.append(f"g({name}) = {rounded(function)}")
        return "\n".join(lines)


def linear_discriminant(
    X: Any, y: Any, scheme: str = "pairwise", solver: str = "exact", seed: Any = 0
) -> LinearDiscriminant:
    """Fit w0 + w'x by least squares: to +1 and -1 for each pair of classes, or to 1 and 0 for each class.

    The ``"exact"`` solver solves the normal equations: in fractions, or in doubles if the table is
    large and they suffice. The ``"genetic"`` solver reaches the same weights by a search.

    >>> rule = linear_discriminant([[0, 0], [1, 0], [2, 3], [3, 4]], ["a", "a", "b", "b"])
    >>> rule.functions, rule.classify([3, 2])
    ({('a', 'b'): x1/5 - 2*x2/3 + 13/15}, 'a')
    """
    if scheme not in ("pairwise", "one-vs-rest"):
        raise InvalidInput(f"scheme must be 'pairwise' or 'one-vs-rest', not {scheme!r}")
    if solver not in ("exact", "genetic"):
        raise InvalidInput(f"solver must be 'exact' or 'genetic', not {solver!r}")
    (table, truth), rng = read_samples(X, y), generator(seed)
    if len(truth.classes) > MAX_CLASSES:
        raise InvalidInput(
            f"there are {len(truth.classes)} classes, and the limit is {MAX_CLASSES}; group them"
        )

    def solve(rows: np.ndarray, targets: np.ndarray, where: str) -> Solution:
        part = read_table(
            dict(enumerate([*(column[rows] for column in table.cells), targets[rows]]))
        )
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
    solutions: dict[Hashable, Solution] = {}
    if scheme == "pairwise":
        for a, b in combinations(members, 2):
            solutions[a, b] = solve(
                members[a] | members[b], 2 * members[a] - 1, f" in classes {a!r} and {b!r}"
            )
    else:
        for label, inside in members.items():
            solutions[label] = solve(np.ones(len(table), dtype=bool), inside, "")
    return LinearDiscriminant(table, truth, scheme, solutions)
