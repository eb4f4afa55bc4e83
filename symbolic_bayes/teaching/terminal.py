"""A derivation as plain text."""

import textwrap
from collections.abc import Sequence

import sympy

from ..display import tables
from .legibility import added, chain_of, legible
from .model import Block, Formula, Step, Table
from .printers import as_text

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
        widths = [max(map(len, column)) for column in zip(*rows)]
        rows.insert(1, ["-" * width for width in widths])
        return "\n".join(f"    {'  '.join(map(str.ljust, row, widths))}".rstrip() for row in rows)
    if not isinstance(block, Formula):
        return _wrapped(_plain(block), "", "")
    signs, sides = chain_of(block)
    branches = sides[-1][0].args if isinstance(sides[-1][0], sympy.Piecewise) and len(sides[-1]) == 1 else ()
    first, *others = (added(map(_text, terms)) for terms in sides)
    links = [f"{sign} {side}" for sign, side in zip(signs, others)]
    if branches and links:
        links[-1:] = (
            f"{signs[-1]} {as_text(value)},  {'otherwise' if case == sympy.true else f'if {as_text(case)}'}"
            for value, case in branches
        )
    where = "" if block.where is None else f"    {_plain(block.where)}"
    line = " ".join([first, *links]) + where
    if len(links) < 2 or (len(line) <= WIDTH - 7 and not branches):
        return _wrapped(line, "    ", " " * 8)
    links[-1] += where
    margin = " " * (5 + len(first) if len(first) < 20 else 6)
    lines = [_wrapped(f"{first} {links[0]}", "    ", margin + "  ")]
    return "\n".join(lines + [_wrapped(link, margin, margin + "  ") for link in links[1:]])


def _plain(cell: Block) -> str:
    return _text(legible(cell))


def _text(cell: Block) -> str:
    if isinstance(cell, list):
        return "".join(map(_text, cell))
    return as_text(cell) if isinstance(cell, sympy.Basic) else tables.plain(cell)


def _wrapped(text: str, first: str, later: str) -> str:
    return textwrap.fill(
        text,
        WIDTH - 3,
        initial_indent=first,
        subsequent_indent=later,
        break_long_words=False,
        break_on_hyphens=False,
    )
