"""A document as Markdown, with formulas between dollar signs."""

import html
import re
from collections.abc import Iterable

from .._encoding import stream_encoding
from .html import data_uri
from .model import Block, Cell, Formula, Picture, Section, Table, Title
from .terminal import plain
from .typesetting import Math, displayed, runs

# Signs in LaTeX that a Markdown reader could take for HTML, or for the edge of a column.
_SPELT_OUT = {"<": r"\lt ", ">": r"\gt ", r"\|": r"\Vert ", "|": r"\vert "}


def markdown_of(blocks: Iterable[Block]) -> str:
    """Return blocks as Markdown. What standard output cannot encode is written as an entity."""
    text, encoding = "\n\n".join(map(_block, blocks)) + "\n", stream_encoding()
    return text.encode(encoding, "xmlcharrefreplace").decode(encoding)


def _block(block: Block) -> str:
    match block:
        case Title():
            return f"## {_cell(block.text)}"
        case Section():
            return "\n\n".join([f"### {_cell(block.heading)}", *map(_block, block.blocks)])
        case Formula():
            return f"$$\n{_inert(displayed(block))}\n$$"
        case Picture():
            return f"![picture]({data_uri(block)})"
        case Table():
            header, *rows = ([_cell(cell) for cell in row] for row in (block.header, *block.rows))
            rule = ["--:" if side == "r" else ":--" for side in block.alignments]
            return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return _cell(block)


def _inert(math: str) -> str:
    for sign, command in _SPELT_OUT.items():
        math = math.replace(sign, command)
    return math


def _cell(cell: Cell) -> str:
    return "".join(
        f"${_inert(run.latex).strip()}$" if isinstance(run, Math) else _words(plain(run))
        for run in runs(cell)
    )


def _words(text: str) -> str:
    escaped = html.escape(text, quote=False)
    escaped = re.sub(r"[\\`*_\[\]|$~]", lambda mark: f"&#{ord(mark[0])};", escaped)
    # MathJax leaves code alone, so dollar signs and backslashes there stay text; nor is it a link.
    return f"<code>{escaped}</code>" if re.search(r"[$\\]|://|www\.|@", text) else escaped
