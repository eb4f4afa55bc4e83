"""Formulas in messages, and LaTeX in which users' names stay text."""

import re

import sympy

from .internals import unevaluated

LONGEST_NUMBER, LONGEST_TEXT = 10**30, 200
_ESCAPES = {mark: f"\\{mark}" for mark in "&%$#_{}"} | {
    "\\": r"\backslash ",
    "^": r"\wedge ",
    "~": r"\sim ",
    "<": "<",
    ">": ">",
    "|": "|",
}
_ORDINARY_NAME = re.compile(r"[A-Za-z]+[0-9]*(_[A-Za-z0-9]+)*|[Α-ω][0-9]*")


def in_brief(expr: sympy.Basic) -> str:
    """Return the start of a formula for a message, with long numbers rounded.

    >>> in_brief(sympy.log(sympy.Integer(7) ** 9000))
    'log(7.63e+7605)'
    """
    long = (z for z in expr.atoms(sympy.Rational) if max(abs(z.p), z.q) > LONGEST_NUMBER)
    short = _replaced(expr, {z: z.evalf(3) for z in long})
    text = sympy.sstr(short, order="none")
    return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}..."


def _replaced(expr: sympy.Basic, numbers: dict[sympy.Basic, sympy.Basic]) -> sympy.Basic:
    if not expr.args or not expr.has(*numbers):
        return numbers.get(expr, expr)
    return unevaluated(expr.func, *(_replaced(part, numbers) for part in expr.args))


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


def latex(expr: sympy.Basic, **settings: object) -> str:
    """Return SymPy's LaTeX, with any symbol that is not an ordinary name set as text."""
    names = {}
    for symbol in expr.atoms(sympy.Symbol):
        name = symbol.name
        if not _is_mathematical(name):
            names[symbol] = rf"\,{latex_text(name)}"
        elif len(name) > 2 and name.isalpha() and sympy.latex(symbol) == name:
            names[symbol] = rf"\,\mathit{{{name}}}"  # or b*load would read "bload"
    return sympy.latex(expr, symbol_names=names, **{"ln_notation": True} | settings)


def raised(text: str, exponent: str | None) -> str:
    """Return LaTeX in brackets under the exponent that SymPy hands to ``_latex``, if any."""
    return text if exponent is None else rf"\left({text}\right)^{{{exponent}}}"
