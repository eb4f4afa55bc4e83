"""What repeated observations and normals in matrix symbols have in common."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, NoReturn

import sympy
from sympy import Expr, Symbol

from ..._exact.computed import fingerprint
from ..._exact.quantities import no_closed_form
from ...errors import InvalidInput
from ..distribution import Distribution

if TYPE_CHECKING:
    from ..._numerics.doubles import Doubles


class Statistic(NamedTuple):
    """A sufficient statistic of some classes, and its law under each of them.

    The laws may hold the names that ``definitions`` explain. ``description`` is in words.
    """

    formula: Expr | sympy.Tuple
    laws: Sequence[Distribution]
    description: str
    definitions: tuple[sympy.Eq, ...] = ()

    def renamed(self, names: Mapping[Symbol, Symbol]) -> Statistic:
        """Return the same with other names for what the definitions explain."""
        lines = (sympy.Eq(names[line.lhs], line.rhs, evaluate=False) for line in self.definitions)
        laws = [law.substituted(names) for law in self.laws]
        return self._replace(laws=laws, definitions=tuple(lines))


class VectorForm(Distribution):
    """A class whose formulas take one whole vector. Nothing that needs coordinates works on it."""

    @property
    @abstractmethod
    def size(self) -> Expr:
        """The number of coordinates, which may hold symbols."""

    @abstractmethod
    def vector(self, name: str) -> Expr:
        """Return the symbol for a whole point."""

    @abstractmethod
    def alike(self, other: Distribution) -> VectorForm:
        """Return another class of the same problem in this form, or refuse it."""

    @abstractmethod
    def statistic_of(self, classes: Sequence[VectorForm], point: Expr) -> Statistic | None:
        """Return a sufficient statistic with a known law for these classes, if there is one."""

    @property
    def dimension(self) -> int:
        if not self.size.is_Integer:
            raise no_closed_form(self.size.free_symbols, "this needs the number of coordinates")
        return int(self.size)

    @property
    def fingerprint(self) -> str:
        return fingerprint(self._key)

    def needs_coordinates(self) -> NoReturn:
        """Refuse a job that works on points, and say what to do instead."""
        if self.free_symbols:
            raise no_closed_form(self.free_symbols, "this needs numbers")
        raise InvalidInput(
            f"{self.size} coordinates are too many to list; work out the problem's statistic, "
            "and use its reduced problem"
        )

    def _whole(self, point: Sequence[Expr]) -> Expr:
        """Return the one vector that a formula is asked at."""
        if len(point) != 1 or not isinstance(point[0], sympy.MatrixExpr | sympy.IndexedBase):
            self.needs_coordinates()
        return point[0]

    def log_densities(self, columns: Doubles) -> NoReturn:
        self.needs_coordinates()

    @property
    def sampler(self) -> NoReturn:
        self.needs_coordinates()

    def _repr_latex_(self) -> str | None:
        return None


def with_variables(
    classes: Sequence[Distribution], name: str = "x"
) -> tuple[list[Distribution], tuple[Symbol, ...]]:
    """Return classes in one form with their variables: one vector, or else x1, x2, ..."""
    vectors = [law for law in classes if isinstance(law, VectorForm)]
    if vectors:
        return [vectors[0].alike(law) for law in classes], (vectors[0].vector(name),)
    size = classes[0].dimension
    names = [name] if size == 1 else [f"{name}{k + 1}" for k in range(size)]
    return list(classes), tuple(map(Symbol, names))
