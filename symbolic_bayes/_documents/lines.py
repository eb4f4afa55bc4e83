"""Break LaTeX into lines that fit a page."""

import re


def filled(terms: list[str], room: float) -> list[str]:
    """Return terms on lines of so many characters, the later ones indented."""
    lines = [terms[0]]
    for term in terms[1:]:
        if width(lines[-1] + term) <= room:
            lines[-1] += f" {term}"
        else:
            lines.append(rf"\quad {{}} {term}")
    return lines


def terms_of(text: str) -> list[str]:
    """Cut LaTeX before each plus, minus and union that is outside all brackets."""
    depth, cuts = 0, [0]
    for token in re.finditer(r"\\[A-Za-z]+|\\.|[{}]|(?<= )[-+](?= )", text):
        depth += (token[0] in ("{", r"\left", r"\begin")) - (token[0] in ("}", r"\right", r"\end"))
        if not depth and token.start() and token[0] in ("+", "-", r"\cup", r"\vee"):
            cuts.append(token.start())
    return [text[start:stop].strip() for start, stop in zip(cuts, [*cuts[1:], len(text)])]


def width(text: str) -> float:
    """Estimate the width of LaTeX, in characters."""
    text = re.sub(
        r"\\(left|right|displaystyle|text|operatorname|limits|mathrm|begin\{\w+\}|end\{\w+\})",
        "",
        text,
    )
    text = re.sub(r"\\(?!frac)[A-Za-z]+", "mm", text).replace(" ", "")
    text = re.sub(r"[-+=<>]", "mm", text)
    while True:
        before = text
        text = re.sub(
            r"\\frac\{([^{}]*)\}\{([^{}]*)\}", lambda m: max(m[1], m[2], key=len) + "m", text
        )
        text = re.sub(r"[_^]\{([^{}]*)\}", lambda m: "m" * round(0.7 * len(m[1])), text)
        if text == before:
            text = re.sub(r"(?<!\\frac)(?<!\})\{([^{}]*)\}", r"\1", text)
        if text == before:
            text = re.sub(r"(?<!\\frac)\{([^{}]*)\}", r"\1", text, count=1)
        if text == before:
            return max(map(len, text.split("\\\\")))
