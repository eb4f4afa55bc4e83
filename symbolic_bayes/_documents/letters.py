"""Teach pdflatex the letters beyond ASCII that a document holds."""

import re
import unicodedata

from .._encoding import greek_name
from .typesetting import SIGNS

_MATH = SIGNS | {
    "−": "-",
    "±": r"\pm",
    "×": r"\times",
    "¹": "{}^{1}",
    "⁻": "{}^{-}",
    "∞": r"\infty",
}
_MATH |= {
    "∈": r"\in",
    "→": r"\to",
    "←": r"\leftarrow",
    "·": r"\cdot",
    "²": "{}^{2}",
    "√": r"\surd",
    "∫": r"\int",
    "∑": r"\sum",
}
_GREEK_AS_LATIN = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo"))
_VIETNAMESE = re.compile("[ƠơƯưẠ-ỹ]")
_IN_T1 = re.compile("[«»ÐÞðþĄąĐđĘęĮįŊŋŲų‚„‹›]")
_KNOWN = re.compile("[\xa0-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-žȘ-ț–—‘’“”…€•]")


def font_packages(body: str) -> str:
    """Return the lines of the preamble that the letters in a document call for."""
    if _VIETNAMESE.search(body):
        return "\\usepackage{lmodern}\n\\usepackage[T5,T1]{fontenc}\n"
    return "\\usepackage{lmodern}\n\\usepackage[T1]{fontenc}\n" if _IN_T1.search(body) else ""


def spelt_out(body: str) -> str:
    """Write as commands the signs and the letters that pdflatex does not know."""

    def known(letter: str) -> bool:
        return letter not in _MATH and bool(_KNOWN.match(letter) or _IN_T1.match(letter))

    return "".join(
        letter if letter.isascii() or known(letter) else _spelt(letter) for letter in body
    )


def _spelt(letter: str) -> str:
    """Return LaTeX for a letter that pdflatex does not know, or else its number in Unicode."""
    name = unicodedata.name(letter, "")
    if _VIETNAMESE.match(letter):
        return rf"\text{{\fontencoding{{T5}}\selectfont {_accented(letter)}}}"
    if letter in _MATH:
        return rf"\ensuremath{{{_MATH[letter]}}}"
    if greek := greek_name(letter):
        return _GREEK_AS_LATIN.get(letter, rf"\ensuremath{{\{greek}}}")
    base = unicodedata.normalize("NFKC", letter)
    if base.isascii() and name.startswith(("SUBSCRIPT", "SUPERSCRIPT")):
        return rf"\ensuremath{{{{}}{'_' if name.startswith('SUB') else '^'}{{{base}}}}}"
    return rf"{{[U+{ord(letter):04X}]}}"


def _accented(letter: str) -> str:
    """Write a Vietnamese letter in vntex's commands: a tone over a vowel."""
    base, *marks = list(unicodedata.normalize("NFD", letter))
    shapes = {"\u0302": "circumflex", "\u0306": "breve", "\u031b": "horn"}
    tones = {"\u0300": "\\`", "\u0301": "\\'", "\u0303": "\\~", "\u0309": "\\h", "\u0323": "\\d"}
    shape = "".join(shapes.get(mark, "") for mark in marks)
    vowel = f"\\{base}{shape.upper() if base.isupper() else shape}" if shape else base
    return "".join(tones.get(mark, "") for mark in marks) + f"{{{vowel}}}"
