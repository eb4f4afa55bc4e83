"""A derivation as Markdown, which is also what Jupyter shows."""

import html
import re
from collections.abc import Sequence
from typing import Any

from .._documents.tables import plain
from .model import Block, Formula, Label, Step, Table
from .typesetting import displayed, inline


def markdown_of(title: str, steps: Sequence[Step]) -> str:
    """Return numbered steps under a title."""
    parts = [f"## {_cell(title)}"]
    for number, step in enumerate(steps, 1):
        parts += [f"### {number}. {_cell(step.title)}", *map(_block, step.blocks)]
    return "\n\n".join(parts) + "\n"


def _block(block: Block) -> str:
    if isinstance(block, Formula):
        return f"$$\n{_inert(displayed(block))}\n$$"
    if not isinstance(block, Table):
        return _cell(block)
    header, *rows = ([_cell(cell) for cell in row] for row in (block.header, *block.rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, [":--"] * len(header), *rows))


def _inert(math: str) -> str:
    """Spell out the signs in LaTeX that a Markdown reader could take for HTML or for a column's edge."""
    return (
        math.replace("<", r"\lt ")
        .replace(">", r"\gt ")
        .replace(r"\|", r"\Vert ")
        .replace("|", r"\vert ")
    )


def _cell(cell: Any) -> str:
    if isinstance(cell, list):
        return "".join(map(_cell, cell))
    if not isinstance(cell, Label | str):
        return f"${_inert(inline(cell)).strip()}$"
    text = re.sub(
        r"[\\`*_\[\]|$~]", lambda mark: f"&#{ord(mark[0])};", html.escape(plain(cell), quote=False)
    )
    # MathJax leaves code alone, so dollar signs and backslashes there stay text.
    return f"<code>{text}</code>" if re.search(r"[$\\]|://|www\.|@", plain(cell)) else text
