"""Lay out notes and tables as text or as HTML. Users' text stays text in both."""

import html
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import sympy
from sympy.printing.str import StrPrinter

from ..symbolic.printing import latex

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Label(NamedTuple):
    """A user's own text."""

    value: object


class Table(NamedTuple):
    """Each cell is our text, a ``Label``, a SymPy object, or a list of those to be run together."""

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]


Block = Any  # a Table, or one cell to stand as a line


class _Printer(StrPrinter):
    def _print_Symbol(self, symbol: sympy.Symbol) -> str:
        numbered = re.fullmatch(r"([A-Za-z]+)_([0-9]+)", symbol.name)
        return numbered[1] + numbered[2].translate(SUBSCRIPTS) if numbered else _one_line(symbol.name)

    def _print_Relational(self, relation: Any) -> str:
        mark = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}.get(relation.rel_op, relation.rel_op)
        return f"{self._print(relation.lhs)} {mark} {self._print(relation.rhs)}"

    def _print_And(self, condition: Any) -> str:
        parts = sorted(condition.args, key=lambda part: (sympy.count_ops(part), str(part)))
        return " and ".join(
            f"({self._print(part)})" if isinstance(part, sympy.Or) else self._print(part) for part in parts
        )


def _one_line(value: object) -> str:
    return str(value) if str(value).isprintable() else repr(str(value))


def plain(cell: Any) -> str:
    """Return one cell as text."""
    if isinstance(cell, list):
        return "".join(map(plain, cell))
    if isinstance(cell, Label):
        return _one_line(cell.value)
    return cell if isinstance(cell, str) else _Printer({"full_prec": False}).doprint(cell)


def text_of(blocks: Sequence[Block]) -> str:
    """Return blocks as text, with the columns of each table aligned."""
    parts = []
    for block in blocks:
        if not isinstance(block, Table):
            parts.append(plain(block))
            continue
        rows = [list(block.header), *([plain(cell) for cell in row] for row in block.rows)]
        widths = [max(map(len, column)) for column in zip(*rows)]
        rows.insert(
            1, ["-" * (len(title) if width > 60 else width) for title, width in zip(block.header, widths)]
        )
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        parts += ["", *lines, ""]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(parts)).strip()


def _marked_up(cell: Any) -> str:
    if isinstance(cell, list):
        return "".join(map(_marked_up, cell))
    if isinstance(cell, Label):
        return f"<code>{html.escape(plain(cell))}</code>"  # MathJax leaves code alone
    return html.escape(cell if isinstance(cell, str) else f"$\\displaystyle {latex(cell, full_prec=False)}$")


def html_of(blocks: Sequence[Block]) -> str:
    """Return blocks as HTML."""

    def row(tag: str, cells: Sequence[Any]) -> str:
        return (
            "<tr>"
            + "".join(f'<{tag} style="text-align:left">{_marked_up(c)}</{tag}>' for c in cells)
            + "</tr>"
        )

    return "\n".join(
        f"<table><thead>{row('th', block.header)}</thead>"
        f"<tbody>{''.join(row('td', r) for r in block.rows)}</tbody></table>"
        if isinstance(block, Table)
        else f"<p>{_marked_up(block)}</p>"
        for block in blocks
    )
