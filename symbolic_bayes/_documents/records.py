"""How a result prints, in a terminal and in Jupyter."""

from collections.abc import Iterable, Mapping

import sympy
from sympy import Expr

from .html import html_of
from .model import Block, Cell, Table
from .rounding import readable
from .terminal import text_of


class Printable:
    """A result that prints as the blocks of its ``_blocks``. A dataclass needs ``repr=False``.

    >>> class Half(Printable):
    ...     def _blocks(self):
    ...         yield quantities({"error": sympy.S.Half})
    >>> Half()
    quantity  decimal  exact
    --------  -------  -----
    error     0.5      1/2
    """

    def _blocks(self) -> Iterable[Block]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return text_of(self._blocks())

    def _repr_html_(self) -> str:
        return html_of(self._blocks())


def quantities(values: Mapping[str, Expr | float], digits: int = 15) -> Table:
    """Return a table of named values: each as a decimal, and exactly where that is short."""
    rows: list[list[Cell]] = []
    for name, given in values.items():
        value = sympy.sympify(given, strict=True)
        if not value.is_number:
            rows.append([name, "", value])
        else:
            is_exact = not value.has(sympy.Float) and readable(value)
            rows.append([name, sympy.N(value, digits), value if is_exact else ""])
    header = ["quantity", "decimal", "exact"]
    used = [0, *(k for k in (1, 2) if any(row[k] != "" for row in rows))]
    return Table([header[k] for k in used], [[row[k] for k in used] for row in rows])
