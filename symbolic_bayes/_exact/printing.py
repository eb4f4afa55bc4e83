"""LaTeX in which users' names stay text."""

import re
from typing import Any

import sympy

_ESCAPES = {mark: f"\\{mark}" for mark in "&%$#_{}"} | {
    "\\": r"\backslash ",
    "^": r"\wedge ",
    "~": r"\sim ",
    "<": "<",
    ">": ">",
    "|": "|",
}
_ORDINARY_NAME = re.compile(r"[A-Za-z]+[0-9]*(_[A-Za-z0-9]+)*|[Α-ω][0-9]*")


def latex_text(text: object) -> str:
    """Return any text as LaTeX for math mode, in a form that both TeX and MathJax read.

    >>> print(latex_text("5% a_b"))
    \\text{5}{\\%}\\text{ a}{\\_}\\text{b}
    """
    parts = re.split(r"([&%$#_{}\\^~<>|])", " ".join(str(text).split()))
    return "".join(
        f"{{{_ESCAPES[part]}}}" if part in _ESCAPES else f"\\text{{{part}}}"
        for part in parts
        if part
    )


def _is_mathematical(name: str) -> bool:
    """mu_1 has a subscript, but sepal_length is one name."""
    head, _, tail = name.partition("_")
    word = tail and len(head) > 2 and sympy.latex(sympy.Symbol(head)) == head
    return bool(_ORDINARY_NAME.fullmatch(name)) and not word


def latex(expr: Any, **settings: Any) -> str:
    """Return SymPy's LaTeX, with any symbol that is not an ordinary name set as text."""
    symbols = expr.atoms(sympy.Symbol)
    names = {
        symbol: rf"\,{latex_text(symbol.name)}"
        for symbol in symbols
        if not _is_mathematical(symbol.name)
    }
    words = (
        s
        for s in symbols
        if s not in names and len(s.name) > 2 and s.name.isalpha() and sympy.latex(s) == s.name
    )
    names |= {
        symbol: rf"\,\mathit{{{symbol.name}}}" for symbol in words
    }  # or b*load would read "bload"
    return sympy.latex(expr, symbol_names=names, **{"ln_notation": True} | settings)
