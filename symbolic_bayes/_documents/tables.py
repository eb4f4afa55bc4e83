"""Lay out notes and tables as text or as HTML. Users' text stays text in both."""

import html
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .printers import as_latex, as_plain, one_line


class Label(NamedTuple):
    """A user's own text."""

    value: object


class Table(NamedTuple):
    """Each cell is our text, a ``Label``, a SymPy object, or a list of those to be run together."""

    header: Sequence[Any]
    rows: Sequence[Sequence[Any]]


Block = Any  # a Table, or one cell to stand as a line


def abridged(count: int, row: Callable[[int], list[Any]], most: int = 12) -> list[list[Any]]:
    """Return so many rows of a table, or the first and the last few."""
    if count <= most:
        return [row(k) for k in range(count)]
    first, last = list(map(row, range(most // 2))), list(map(row, range(count - most // 6, count)))
    return [*first, [f"... {count - len(first + last)} more", *[""] * (len(first[0]) - 1)], *last]


def listed(cells: Sequence[Any], last: str = " and ") -> list[Any]:
    """Return cells with commas between them, and ``last`` before the last."""
    parts = [part for cell in cells for part in (", ", cell)][1:]
    return [*parts[:-2], last, parts[-1]] if len(cells) > 1 else parts


def plain(cell: Any) -> str:
    """Return one cell as text."""
    if isinstance(cell, list):
        return "".join(map(plain, cell))
    if isinstance(cell, Label):
        return one_line(cell.value)
    return cell if isinstance(cell, str) else as_plain(cell)


def aligned(table: Table, text: Callable[[Any], str] = plain) -> str:
    """Return a table as text, in columns."""
    header, *rows = ([text(cell) for cell in row] for row in (table.header, *table.rows))
    widths = [max(map(len, column)) for column in zip(header, *rows)]
    rule = ["-" * (len(title) if width > 60 else width) for title, width in zip(header, widths)]
    return "\n".join(
        "  ".join(map(str.ljust, row, widths)).rstrip() for row in (header, rule, *rows)
    )


def text_of(blocks: Sequence[Block]) -> str:
    """Return blocks as text."""
    parts = (
        f"\n{aligned(block)}\n" if isinstance(block, Table) else plain(block) for block in blocks
    )
    return re.sub(r"\n{3,}", "\n\n", "\n".join(parts)).strip()


def _marked_up(cell: Any) -> str:
    if isinstance(cell, list):
        return "".join(map(_marked_up, cell))
    if isinstance(cell, Label):
        return f"<code>{html.escape(plain(cell))}</code>"  # MathJax leaves code alone
    return html.escape(cell if isinstance(cell, str) else f"$\\displaystyle {as_latex(cell)}$")


def html_of(blocks: Sequence[Block]) -> str:
    """Return blocks as HTML."""

    def row(tag: str, cells: Sequence[Any]) -> str:
        return "".join(
            f'<{tag} style="text-align:left">{_marked_up(cell)}</{tag}>' for cell in cells
        )

    return "\n".join(
        f"<table><thead><tr>{row('th', block.header)}</tr></thead>"
        f"<tbody>{''.join('<tr>' + row('td', r) + '</tr>' for r in block.rows)}</tbody></table>"
        if isinstance(block, Table)
        else f"<p>{_marked_up(block)}</p>"
        for block in blocks
    )
