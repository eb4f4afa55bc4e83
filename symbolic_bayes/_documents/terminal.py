"""A document as plain text."""

import re
import textwrap
from collections.abc import Callable, Iterable

import sympy
from sympy import Basic

from .._encoding import encodable
from .model import Block, Cell, Formula, Label, Picture, Section, Table, Title, parts_of
from .printers import added, as_plain, as_text, one_line

WIDTH = 97  # of a line within a section, which with its indent makes 100 columns
GLUE = "\0"  # stands for a space at which no line may end
INDENT = " " * 4


def text_of(blocks: Iterable[Block]) -> str:
    """Return blocks as text, in the characters that standard output can encode."""
    return re.sub(r"\n{3,}", "\n\n", "\n".join(map(_block, blocks))).strip()


def plain(cell: Cell, printer: Callable[[Basic], str] = as_plain) -> str:
    """Return one cell as text."""
    texts = []
    for part in parts_of(cell):
        if isinstance(part, Label):
            texts.append(one_line(part.value))
        else:
            texts.append(part if isinstance(part, str) else printer(part))
    return "".join(texts)


def _in_python(cell: Cell) -> str:
    return encodable(plain(cell))


def _in_signs(cell: Cell) -> str:
    return encodable(plain(cell, as_text))


def _block(block: Block) -> str:
    match block:
        case Title():
            title = encodable(block.text)
            return f"{title}\n{'=' * len(title)}\n"
        case Section():
            shown = (part for part in block.blocks if not isinstance(part, Picture))
            body = textwrap.indent("\n".join(map(_in_section, shown)), "   ")
            return f"\n{encodable(block.heading)}\n{body}".rstrip() + "\n" if body else ""
        case Table():
            return f"\n{_columns(block, _in_python)}\n"
        case Formula():
            return _formula(block, _in_python)
        case Picture():
            return ""
    return _in_python(block)


def _in_section(block: Block) -> str:
    if isinstance(block, Table):
        return textwrap.indent(_columns(block, _in_signs), INDENT) + "\n"
    if isinstance(block, Formula):
        return _formula(block, _in_signs)
    return _wrapped(re.sub(" ([=<>≤≥]) ", rf"{GLUE}\1{GLUE}", _in_signs(block)), "", "")


def _columns(table: Table, text: Callable[[Cell], str]) -> str:
    header, *rows = ([text(cell) for cell in row] for row in (table.header, *table.rows))
    widths = [max(map(len, column)) for column in zip(header, *rows)]
    rule = ["-" * (len(title) if width > 60 else width) for title, width in zip(header, widths)]
    pads = [str.rjust if side == "r" else str.ljust for side in table.alignments]
    return "\n".join(
        "  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths)).rstrip()
        for row in (header, rule, *rows)
    )


def _formula(formula: Formula, text: Callable[[Cell], str]) -> str:
    """Write a chain on one line if it fits, and else each link, or each branch, on its own."""
    signs = [text(sign) for sign in formula.signs]
    first, *others = (_unbroken(added(map(text, terms))) for terms in formula.sides)
    links = [f"{sign}{GLUE}{side}" for sign, side in zip(signs, others)]
    *rest, last = formula.sides[-1]
    has_branches = bool(links) and not rest and isinstance(last, sympy.Piecewise)
    if has_branches:
        links.pop()
        for value, case in last.args:
            condition = "otherwise" if case == sympy.true else f"if {text(case)}"
            links.append(f"{signs[-1]} {text(value)},  {condition}")
    where = "" if formula.where is None else INDENT + text(formula.where)
    line = " ".join([first, *links]) + where
    if len(links) < 2 or (len(INDENT + line) <= WIDTH and not has_branches):
        return _wrapped(line, INDENT, 2 * INDENT)
    links[-1] += where
    margin = " " * (len(f"{INDENT}{first} ") if len(first) < 20 else 6)
    lines = [_wrapped(f"{first} {links[0]}", INDENT, margin + "  ")]
    return "\n".join(lines + [_wrapped(link, margin, margin + "  ") for link in links[1:]])


def _unbroken(text: str) -> str:
    """Let a sum break only between its terms, and a matrix between its rows, where these fit."""
    parts, depth = [""], 0
    for word in text.split(" "):
        if (word in ("+", "-") and not depth) or parts[-1].endswith(";"):
            parts.append("")
        parts[-1] += f" {word}"
        depth += sum(map(word.count, "([")) - sum(map(word.count, ")]"))
    return " ".join(
        part[1:].replace(" ", GLUE if len(part) < WIDTH - 20 else " ") for part in parts
    )


def _wrapped(text: str, first: str, later: str) -> str:
    return textwrap.fill(
        text,
        WIDTH,
        initial_indent=first,
        subsequent_indent=later,
        break_long_words=False,
        break_on_hyphens=False,
    ).replace(GLUE, " ")
