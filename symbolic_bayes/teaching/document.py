"""A derivation as a whole LaTeX document for pdflatex."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from .._documents.lines import width
from .._documents.tables import plain
from .letters import declarations
from .model import Block, Formula, Label, Step, Table
from .typesetting import displayed, inline

PREAMBLE = r"""\documentclass[11pt,a4paper]{article}
\usepackage[margin=2.3cm]{geometry}
\usepackage{amsmath,amssymb,graphicx}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6ex}
\raggedright
% \fit shrinks whatever is wider than the line.
\newsavebox{\fitted}
\newcommand{\fit}[1]{\sbox{\fitted}{#1}%
  \ifdim\wd\fitted>0.98\linewidth\resizebox{0.98\linewidth}{!}{\usebox{\fitted}}\else\usebox{\fitted}\fi}
"""
_ESCAPES = {mark: f"\\{mark}" for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    '"': r"\texttt{\char34}",
    "`": r"\texttt{\char18}",
    "[": "{[}",
    "*": "{*}",
    **{mark: f"${mark}$" for mark in "<>|"},
}


def document_of(title: str, steps: Sequence[Step]) -> str:
    """Return numbered steps under a title."""
    parts = [f"\\section*{{{_cell(title)}}}"]
    for number, step in enumerate(steps, 1):
        parts.append(
            f"\\subsection*{{{number}. {_cell(step.title)}}}" + "".join(map(_block, step.blocks))
        )
    body = unicodedata.normalize("NFC", "\n\n".join(parts))
    body = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", body)
    return f"{PREAMBLE}{declarations(body)}\\begin{{document}}\n{body}\n\\end{{document}}\n"


def _block(block: Block) -> str:
    if isinstance(block, Formula):
        math = displayed(block)
        return (
            f"\n\\[ {math} \\]"
            if width(math) < 30
            else f"\n\\[ \\fit{{$\\displaystyle {math}$}} \\]"
        )
    if not isinstance(block, Table):
        return f"\n\n{_cell(block)}"
    header, *rows = (" & ".join(map(_cell, row)) + r" \\" for row in (block.header, *block.rows))
    columns = "l" * len(block.header)
    opening = (
        r"\begin{center}\renewcommand{\arraystretch}{1.35}\fit{\begin{tabular}" + f"{{{columns}}}"
    )
    return "\n".join(
        ["", opening, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}}\end{center}"]
    )


def _cell(cell: Any) -> str:
    if isinstance(cell, list):
        return "".join(map(_cell, cell))
    if not isinstance(cell, Label | str):
        math = inline(cell)
        return f"\\({math}\\)" if width(math) < 30 else f"\\fit{{\\({math}\\)}}"
    words = ("".join(_ESCAPES.get(mark, mark) for mark in word) for word in plain(cell).split(" "))
    return " ".join(word if len(word) < 30 else f"\\fit{{{word}}}" for word in words)
