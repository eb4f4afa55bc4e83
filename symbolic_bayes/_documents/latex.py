"""A document as a whole file for pdflatex."""

import re
import unicodedata
from collections.abc import Iterable

from .._exact.printing import latex_text
from .letters import font_packages, spelt_out
from .lines import width
from .model import Block, Cell, Formula, Picture, Section, Table, Title
from .terminal import plain
from .typesetting import Math, displayed, runs

PREAMBLE = r"""\documentclass[11pt,a4paper]{article}
\usepackage[margin=2.3cm]{geometry}
\usepackage{amsmath,amssymb,graphicx}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6ex}
\setlength{\jot}{1.2ex}
\raggedright
% \fit shrinks whatever is wider than the line.
\newsavebox{\fitted}
\newcommand{\fit}[1]{\sbox{\fitted}{#1}%
  \ifdim\wd\fitted>0.98\linewidth\resizebox{0.98\linewidth}{!}{\usebox{\fitted}}%
  \else\usebox{\fitted}\fi}
"""
TIKZ = r"""% Without TikZ the pictures are left out.
\IfFileExists{tikz.sty}{\usepackage{tikz}}{}
"""
NARROW = 30  # characters; nothing shorter can be wider than the line, so it needs no \fit
_ORDINARY_WORD = re.compile(r"[^&%$#_{}\\^~<>|]*")


def latex_of(blocks: Iterable[Block]) -> str:
    """Return blocks as a LaTeX file."""
    body = unicodedata.normalize("NFC", "\n\n".join(map(_block, blocks)))
    body = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", body)
    packages = font_packages(body)
    if r"\begin{tikzpicture}" in body:
        packages += TIKZ
    return f"{PREAMBLE}{packages}\\begin{{document}}\n{spelt_out(body)}\n\\end{{document}}\n"


def words(text: str) -> str:
    """Return any text as LaTeX for text mode."""
    return " ".join(map(_word, text.split(" ")))


def _word(word: str) -> str:
    latex = word if _ORDINARY_WORD.fullmatch(word) else rf"\({latex_text(word)}\)"
    return latex if len(word) < NARROW else rf"\fit{{{latex}}}"


def _block(block: Block) -> str:
    match block:
        case Title():
            return rf"\section*{{{_cell(block.text)}}}"
        case Section():
            # A blank line before a display would leave an empty line on the page.
            parts = (
                ("\n" if isinstance(part, Formula) else "\n\n") + _block(part)
                for part in block.blocks
            )
            return rf"\subsection*{{{_cell(block.heading)}}}" + "".join(parts)
        case Formula():
            math = displayed(block)
            if width(math) >= NARROW:
                math = rf"\fit{{$\displaystyle {math}$}}"
            return rf"\[ {math} \]"
        case Picture():
            return f"\\ifdefined\\tikzpicture\n{_centred(block.tikz())}\n\\fi"
        case Table():
            return _centred(_tabular(block))
    return _cell(block)


def _centred(box: str) -> str:
    return f"\\begin{{center}}\\fit{{{box}}}\\end{{center}}"


def _tabular(table: Table) -> str:
    # The empty group keeps a cell that starts with [ or * from being read as an option of \\.
    header, *rows = (
        "{}" + " & ".join(map(_cell, row)) + r" \\" for row in (table.header, *table.rows)
    )
    opening = rf"\renewcommand{{\arraystretch}}{{1.35}}\begin{{tabular}}{{{table.alignments}}}"
    return "\n".join([opening, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}"])


def _cell(cell: Cell) -> str:
    pieces = []
    for run in runs(cell):
        if not isinstance(run, Math):
            pieces.append(words(plain(run)))
        elif width(run.latex) < NARROW:
            pieces.append(rf"\({run.latex}\)")
        else:
            pieces.append(rf"\fit{{\({run.latex}\)}}")
    return "".join(pieces)
