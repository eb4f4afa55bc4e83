"""A derivation as a whole LaTeX document for pdflatex."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from ..display.tables import plain
from .model import Block, Formula, Label, Step, Table
from .typesetting import SIGNS, displayed, inline, width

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
_MATH = SIGNS | {
    "−": "-",
    "±": r"\pm",
    "×": r"\times",
    "¹": "{}^{1}",
    "⁻": "{}^{-}",
    "∞": r"\infty",
    "∈": r"\in",
    "→": r"\to",
    "√": r"\surd",
    "∫": r"\int",
    "∑": r"\sum",
}
_GREEK_AS_LATIN = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo"))
_VIETNAMESE = re.compile("[ƠơƯưẠ-ỹ]")
_IN_T1 = re.compile("[«»ÐÞðþĄąĐđĘęĮįŊŋŲų‚„‹›]")
_KNOWN = re.compile("[\xa0-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-žȘ-ț–—‘’“”…€•]")


def document_of(title: str, steps: Sequence[Step]) -> str:
    """Return numbered steps under a title."""
    parts = [f"\\section*{{{_cell(title)}}}"]
    for number, step in enumerate(steps, 1):
        parts.append(f"\\subsection*{{{number}. {_cell(step.title)}}}" + "".join(map(_block, step.blocks)))
    body = unicodedata.normalize("NFC", "\n\n".join(parts))
    body = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", body)
    return f"{PREAMBLE}{_letters(body)}\\begin{{document}}\n{body}\n\\end{{document}}\n"


def _block(block: Block) -> str:
    if isinstance(block, Formula):
        math = displayed(block)
        return f"\n\\[ {math} \\]" if width(math) < 30 else f"\n\\[ \\fit{{$\\displaystyle {math}$}} \\]"
    if not isinstance(block, Table):
        return f"\n\n{_cell(block)}"
    header, *rows = (" & ".join(map(_cell, row)) + r" \\" for row in (block.header, *block.rows))
    columns = "l" * len(block.header)
    opening = r"\begin{center}\renewcommand{\arraystretch}{1.35}\fit{\begin{tabular}" + f"{{{columns}}}"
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


def _letters(body: str) -> str:
    """Return the lines of the preamble that the letters in a document call for."""
    lines = []
    if (vietnamese := _VIETNAMESE.search(body)) or _IN_T1.search(body):
        lines += [r"\usepackage{lmodern}", rf"\usepackage[{'T5,' if vietnamese else ''}T1]{{fontenc}}"]
    for letter in sorted(set(body)):
        if letter in _MATH or not (letter.isascii() or _KNOWN.match(letter) or _IN_T1.match(letter)):
            lines.append(rf"\DeclareUnicodeCharacter{{{ord(letter):04X}}}{{{_spelt(letter)}}}")
    return "".join(f"{line}\n" for line in lines)


def _spelt(letter: str) -> str:
    """Return LaTeX for a letter that pdflatex does not know; failing that, its number in Unicode."""
    name = unicodedata.name(letter, "")
    if _VIETNAMESE.match(letter):
        return rf"{{\fontencoding{{T5}}\selectfont {_accented(letter)}}}"
    if letter in _MATH:
        return rf"\ensuremath{{{_MATH[letter]}}}"
    if greek := re.fullmatch("GREEK (SMALL|CAPITAL) LETTER ([A-Z]+)", name) if "Α" <= letter <= "ω" else None:
        word = greek[2].replace("LAMDA", "LAMBDA").lower()
        return _GREEK_AS_LATIN.get(
            letter, rf"\ensuremath{{\{word if greek[1] == 'SMALL' else word.title()}}}"
        )
    if (base := unicodedata.normalize("NFKC", letter)).isascii() and name.startswith(
        ("SUBSCRIPT", "SUPERSCRIPT")
    ):
        return rf"\ensuremath{{{{}}{'_' if name.startswith('SUB') else '^'}{{{base}}}}}"
    return rf"{{[U+{ord(letter):04X}]}}"


def _accented(letter: str) -> str:
    """Write a Vietnamese letter in vntex's commands: a tone over a vowel, such as \\'\\ecircumflex."""
    base, *marks = list(unicodedata.normalize("NFD", letter))
    shapes = {"\u0302": "circumflex", "\u0306": "breve", "\u031b": "horn"}
    tones = {"\u0300": "\\`", "\u0301": "\\'", "\u0303": "\\~", "\u0309": "\\h", "\u0323": "\\d"}
    shape = "".join(shapes.get(mark, "") for mark in marks)
    vowel = f"\\{base}{shape.upper() if base.isupper() else shape}" if shape else base
    return "".join(tones.get(mark, "") for mark in marks) + f"{{{vowel}}}"
