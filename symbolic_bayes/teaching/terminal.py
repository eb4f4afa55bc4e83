"""A derivation as plain text."""

import re
import textwrap
from collections.abc import Sequence

import sympy

from .._documents.printers import as_text
from .._documents.tables import aligned, plain
from .legibility import added, chain_of, legible
from .model import Block, Formula, Step, Table

WIDTH = 97
GLUE = "\0"  # stands for a space at which no line may end


def text_of(title: str, steps: Sequence[Step]) -> str:
    """Return numbered steps under a title."""
    parts = [f"{title}\n{'=' * len(title)}"]
    for number, step in enumerate(steps, 1):
        body = "\n".join(map(_block, step.blocks)).replace(GLUE, " ")
        parts.append(f"{number}. {step.title}\n{textwrap.indent(body, '   ')}".rstrip())
    return "\n\n".join(parts)


def _block(block: Block) -> str:
    if isinstance(block, Table):
        return textwrap.indent(aligned(block, _plain), "    ") + "\n"
    if not isinstance(block, Formula):
        return _wrapped(re.sub(" ([=<>≤≥]) ", rf"{GLUE}\1{GLUE}", _plain(block)), "", "")
    signs, sides = chain_of(block)
    branches = (
        sides[-1][0].args
        if isinstance(sides[-1][0], sympy.Piecewise) and len(sides[-1]) == 1
        else ()
    )
    first, *others = (_in_terms(added(map(_text, terms))) for terms in sides)
    links = [f"{sign}{GLUE}{side}" for sign, side in zip(signs, others)]
    if branches and links:
        links[-1:] = (
            f"{signs[-1]} {as_text(value)},  {'otherwise' if case == sympy.true else f'if {as_text(case)}'}"
            for value, case in branches
        )
    where = "" if block.where is None else f"    {_plain(block.where)}"
    line = " ".join([first, *links]) + where
    if len(links) < 2 or (len(line) <= WIDTH - 4 and not branches):
        return _wrapped(line, "    ", " " * 8)
    links[-1] += where
    margin = " " * (5 + len(first) if len(first) < 20 else 6)
    lines = [_wrapped(f"{first} {links[0]}", "    ", margin + "  ")]
    return "\n".join(lines + [_wrapped(link, margin, margin + "  ") for link in links[1:]])


def _in_terms(text: str) -> str:
    """Let a sum break only between its terms, and a matrix between its rows, as far as these fit a line."""
    parts, depth = [""], 0
    for word in text.split(" "):
        if (word in ("+", "-") and not depth) or parts[-1].endswith(";"):
            parts.append("")
        parts[-1] += f" {word}"
        depth += sum(map(word.count, "([")) - sum(map(word.count, ")]"))
    return " ".join(
        part[1:].replace(" ", GLUE if len(part) < WIDTH - 20 else " ") for part in parts
    )


def _plain(cell: Block) -> str:
    return _text(legible(cell))


def _text(cell: Block) -> str:
    if isinstance(cell, list):
        return "".join(map(_text, cell))
    return as_text(cell) if isinstance(cell, sympy.Basic) else plain(cell)


def _wrapped(text: str, first: str, later: str) -> str:
    return textwrap.fill(
        text,
        WIDTH,
        initial_indent=first,
        subsequent_indent=later,
        break_long_words=False,
        break_on_hyphens=False,
    )
