"""A derivation as plain text."""

import textwrap
from collections.abc import Sequence

from ..display import tables
from .model import Block, Formula, Step, Table
from .typesetting import legible

WIDTH = 100


def text_of(title: str, steps: Sequence[Step]) -> str:
    """Return numbered steps under a title."""
    parts = [f"{title}\n{'=' * len(title)}"]
    for number, step in enumerate(steps, 1):
        body = textwrap.indent("\n".join(map(_block, step.blocks)), "   ")
        parts.append(f"{number}. {step.title}\n{body}".rstrip())
    return "\n\n".join(parts)


def _block(block: Block) -> str:
    if isinstance(block, Table):
        rows = [[_plain(cell) for cell in row] for row in (block.header, *block.rows)]
        return textwrap.indent(tables.text_of([Table(rows[0], rows[1:])]), "    ")
    if not isinstance(block, Formula):
        return _wrapped(_plain(block), "", "")
    first, *others = map(_plain, block.sides)
    links = [f"{sign} {side}" for sign, side in zip(block.signs, others)]
    where = "" if block.where is None else f"   {_plain(block.where)}"
    if len(line := " ".join([first, *links]) + where) <= WIDTH - 7 or len(links) < 2:
        return _wrapped(line, "    ", " " * 8)
    margin = " " * (5 + len(first) if len(first) < 20 else 6)
    lines = [_wrapped(f"{first} {links[0]}", "    ", margin + "  ")]
    return "\n".join(lines + [_wrapped(link, margin, margin + "  ") for link in links[1:]]) + where


def _plain(cell: Block) -> str:
    return tables.plain(legible(cell))


def _wrapped(text: str, first: str, later: str) -> str:
    return textwrap.fill(
        text,
        WIDTH - 3,
        initial_indent=first,
        subsequent_indent=later,
        break_long_words=False,
        break_on_hyphens=False,
    )
