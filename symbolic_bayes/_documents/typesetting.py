"""The mathematics of a document as LaTeX: within a sentence, or displayed on lines that fit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sympy import Basic

from .._exact.printing import latex_text
from .lines import filled, terms_of, width
from .model import Cell, Formula, Label, parts_of
from .printers import added, as_latex
from .terminal import plain

LINE = 74  # the width of a line, in characters
SIGNS = {"≈": r"\approx", "≠": r"\ne", "≤": r"\le", "≥": r"\ge", "×": r"\times", "−": "-"}
_BETWEEN = re.compile(r" ([=<>≤≥≈≠×+−]) ")
_AGAINST_NUMBER = re.compile(r" ([=<>≤≥≈≠]) (\d+)(?=$|[ ,;:)]|\.(?!\d))")


@dataclass
class Math:
    """LaTeX for math mode."""

    latex: str


def runs(cell: Cell) -> Iterator[str | Label | Math]:
    """Yield the words and the mathematics of a cell, keeping a < x ≤ 1 in one piece."""
    parts = [part for part in parts_of(cell) if part != ""]
    math: list[str] = []
    for part, following in zip(parts, [*parts[1:], None]):
        if isinstance(part, Basic):
            math.append(as_latex(part))
            continue
        if math and isinstance(part, str):
            if (sign := _BETWEEN.fullmatch(part)) and isinstance(following, Basic):
                math.append(SIGNS.get(sign[1], sign[1]))
                continue
            if relation := _AGAINST_NUMBER.match(part):
                math += [SIGNS.get(relation[1], relation[1]), relation[2]]
                part = part[relation.end() :]
        if math:
            yield Math(" ".join(math))
        math = []
        yield part
    if math:
        yield Math(" ".join(math))


def inline(cell: Cell) -> str:
    """Return a cell, with any words in it, as LaTeX for math mode."""
    pieces = []
    for run in runs(cell):
        if isinstance(run, Math):
            pieces.append(run.latex)
        else:
            text = plain(run)
            before, after = (r"\ " if end == " " else "" for end in (text[:1], text[-1:]))
            pieces.append(before + latex_text(text) + after)
    return "".join(pieces)


def displayed(formula: Formula) -> str:
    """Return a formula as LaTeX for display mode, on as many lines as it needs."""
    first, *others = (terms_of(added(map(inline, terms))) for terms in formula.sides)
    links = [
        [f"{SIGNS.get(sign, sign)} {side[0]}", *side[1:]]
        for sign, side in zip(formula.signs, others)
    ]
    where = [] if formula.where is None else [rf"\qquad {inline(formula.where)}"]
    whole = " ".join([*first, *(term for link in links for term in link), *where])
    if width(whole) <= LINE:
        return whole
    head = " ".join(first) if links and width(" ".join(first)) < LINE / 3 else ""
    groups = links if head else [first, *links]
    if len(groups) > 1 and width(" ".join(groups[-1])) < 5:  # "= 0" does not get a line to itself
        ending = groups.pop()
        groups[-1][-1] += " " + " ".join(ending)
    groups[-1] += where
    lines = [line for group in groups for line in filled(group, LINE - width(head))]
    return f"\\begin{{aligned}}\n{head} &" + " \\\\\n&".join(lines) + "\n\\end{aligned}"
