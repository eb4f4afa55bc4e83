"""A document as HTML, with LaTeX for MathJax."""

import base64
from collections.abc import Iterable, Sequence
from html import escape

from .model import Block, Cell, Formula, Label, Picture, Section, Table, Title
from .terminal import plain
from .typesetting import Math, displayed, runs


def html_of(blocks: Iterable[Block]) -> str:
    """Return blocks as HTML."""
    return "\n".join(map(_block, blocks))


def data_uri(picture: Picture) -> str:
    """Return an address that holds the picture itself, so that a page needs no second file."""
    return f"data:image/png;base64,{base64.b64encode(picture.png()).decode()}"


def _block(block: Block) -> str:
    match block:
        case Title():
            return f"<h2>{_cell(block.text)}</h2>"
        case Section():
            return f"<h3>{_cell(block.heading)}</h3>\n{html_of(block.blocks)}"
        case Formula():
            return f"<p>$${escape(displayed(block))}$$</p>"
        case Picture():
            return f'<img alt="picture" src="{data_uri(block)}">'
        case Table():
            head = _row("th", block.header, block.alignments)
            body = "".join(_row("td", row, block.alignments) for row in block.rows)
            return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"
    return f"<p>{_cell(block)}</p>"


def _row(tag: str, cells: Sequence[Cell], alignments: str) -> str:
    sides = ("right" if side == "r" else "left" for side in alignments)
    marked = (
        f'<{tag} style="text-align:{side}">{_cell(cell)}</{tag}>'
        for cell, side in zip(cells, sides)
    )
    return f"<tr>{''.join(marked)}</tr>"


def _cell(cell: Cell) -> str:
    return "".join(map(_run, runs(cell)))


def _run(run: str | Label | Math) -> str:
    if isinstance(run, Math):
        return escape(rf"$\displaystyle {run.latex}$")
    if isinstance(run, Label):
        return f"<code>{escape(plain(run))}</code>"  # MathJax leaves code alone
    return escape(run)
