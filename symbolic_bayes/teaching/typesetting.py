"""Formulas in LaTeX, broken into lines that fit a page."""

from typing import Any

from .._documents.lines import filled, terms_of, width
from .._documents.printers import as_latex
from .._documents.tables import Label, plain
from .._exact.printing import latex_text
from .legibility import added, chain_of, legible
from .model import Formula

LINE = 74  # the width of a line, in characters
SIGNS = {"≈": r"\approx", "≠": r"\ne", "≤": r"\le", "≥": r"\ge"}


def inline(cell: Any) -> str:
    """Return a cell as LaTeX for math mode."""
    return _in_math(legible(cell))


def _in_math(cell: Any) -> str:
    if isinstance(cell, list):
        return "".join(map(_in_math, cell))
    if isinstance(cell, str) and cell.strip() in (*SIGNS, *"=<>"):
        return f" {SIGNS.get(cell.strip(), cell.strip())} "
    if isinstance(cell, Label | str):
        text = plain(cell)
        return r"\ " * text.startswith(" ") + latex_text(text) + r"\ " * text.endswith(" ")
    return as_latex(cell)


def displayed(formula: Formula) -> str:
    """Return a formula as LaTeX for display mode, on as many lines as it needs."""
    signs, sides = chain_of(formula)
    first, *others = (terms_of(added(map(_in_math, terms))) for terms in sides)
    links = [[f"{SIGNS.get(sign, sign)} {side[0]}", *side[1:]] for sign, side in zip(signs, others)]
    where = [] if formula.where is None else [rf"\qquad {inline(formula.where)}"]
    whole = " ".join([*first, *(term for link in links for term in link), *where])
    if width(whole) <= LINE:
        return whole
    head = " ".join(first) if links and width(" ".join(first)) < LINE / 3 else ""
    groups = links if head else [first, *links]
    if len(groups) > 1 and width(" ".join(groups[-1])) < 5:
        groups[-2:] = [[*groups[-2][:-1], " ".join([groups[-2][-1], *groups[-1]])]]
    groups[-1] += where
    lines = [line for group in groups for line in filled(group, LINE - width(head))]
    return f"\\begin{{aligned}}\n{head} &" + " \\\\\n&".join(lines) + "\n\\end{aligned}"
