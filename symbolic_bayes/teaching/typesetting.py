"""Formulas in LaTeX, broken into lines that fit a page."""

import re
from typing import Any

from ..display.tables import Label, plain
from ..symbolic.printing import latex, latex_text
from .model import Formula

LINE = 74  # the width of a line, in characters
SIGNS = {"≈": r"\approx", "≠": r"\ne", "≤": r"\le", "≥": r"\ge"}


def legible(cell: Any) -> Any:
    """Return a cell as it is to be shown."""
    return cell


def inline(cell: Any) -> str:
    """Return a cell as LaTeX for math mode."""
    if isinstance(cell, list):
        return "".join(map(inline, cell))
    if isinstance(cell, Label | str):
        text = plain(cell)
        return r"\ " * text.startswith(" ") + latex_text(text) + r"\ " * text.endswith(" ")
    return latex(legible(cell), full_prec=False)


def displayed(formula: Formula) -> str:
    """Return a formula as LaTeX for display mode, on as many lines as it needs."""
    first, *others = (_terms(inline(side)) for side in formula.sides)
    links = [[f"{SIGNS.get(sign, sign)} {side[0]}", *side[1:]] for sign, side in zip(formula.signs, others)]
    where = [] if formula.where is None else [rf"\qquad {inline(formula.where)}"]
    whole = " ".join([*first, *(term for link in links for term in link), *where])
    if width(whole) <= LINE:
        return whole
    head = " ".join(first) if links and width(" ".join(first)) < LINE / 3 else ""
    groups = links if head else [first, *links]
    groups[-1] += where
    lines = [line for group in groups for line in _filled(group, LINE - width(head))]
    return f"\\begin{{aligned}}\n{head} &" + " \\\\\n&".join(lines) + "\n\\end{aligned}"


def _filled(terms: list[str], room: float) -> list[str]:
    lines = [terms[0]]
    for term in terms[1:]:
        if width(lines[-1] + term) <= room:
            lines[-1] += f" {term}"
        else:
            lines.append(rf"\quad {{}} {term}")
    return lines


def _terms(text: str) -> list[str]:
    """Cut LaTeX before each plus, minus and union that is outside all brackets."""
    depth, cuts = 0, [0]
    for token in re.finditer(r"\\[A-Za-z]+|\\.|[{}]|(?<= )[-+](?= )", text):
        depth += (token[0] in ("{", r"\left", r"\begin")) - (token[0] in ("}", r"\right", r"\end"))
        if not depth and token.start() and token[0] in ("+", "-", r"\cup", r"\wedge", r"\vee"):
            cuts.append(token.start())
    return [text[start:stop].strip() for start, stop in zip(cuts, [*cuts[1:], len(text)])]


def width(text: str) -> float:
    """Estimate the width of LaTeX, in characters."""
    text = re.sub(r"\\(left|right|text|operatorname|limits|mathrm|begin\{\w+\}|end\{\w+\})", "", text)
    text = re.sub(r"\\(?!frac)[A-Za-z]+", "mm", text).replace(" ", "")
    text = re.sub(r"[-+=<>]", "mm", text)
    while True:
        before = text
        text = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", lambda m: max(m[1], m[2], key=len) + "m", text)
        text = re.sub(r"[_^]\{([^{}]*)\}", lambda m: "m" * round(0.7 * len(m[1])), text)
        if text == before:
            text = re.sub(r"(?<!\\frac)(?<!\})\{([^{}]*)\}", r"\1", text)
        if text == before:
            text = re.sub(r"(?<!\\frac)\{([^{}]*)\}", r"\1", text, count=1)
        if text == before:
            return max(map(len, text.split("\\\\")))
