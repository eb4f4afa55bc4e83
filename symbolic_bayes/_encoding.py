"""Spell out the characters that standard output cannot encode, as on Windows with cp1252."""

import sys
import unicodedata

_SPELLINGS = {
    "≈": "~=",
    "≠": "!=",
    "≤": "<=",
    "≥": ">=",
    "−": "-",
    "±": "+/-",
    "×": "*",
    "·": "*",
    "∞": "oo",
    "∫": "Integral",
    "√": "sqrt",
    "∈": "in",
    "→": "->",
    "⁻¹": "^-1",
    "²": "^2",
    "Σ[": "Sum[",
    "…": "...",
}


def stream_encoding() -> str:
    """Return the encoding of standard output. A stream that has none takes any text."""
    return getattr(sys.stdout, "encoding", None) or "utf-8"


def encodable(text: str) -> str:
    """Return text that can be printed: ≤ as <= and Φ as Phi, but only where the stream needs it."""
    if _fits(text):
        return text
    for sign, spelling in _SPELLINGS.items():
        if not _fits(sign):
            text = text.replace(sign, spelling)
    return "".join(letter if _fits(letter) else _spelt(letter) for letter in text)


def greek_name(letter: str) -> str | None:
    """Return the name of a plain Greek letter as LaTeX and SymPy spell it, such as Phi or mu."""
    match unicodedata.name(letter, "").replace("LAMDA", "LAMBDA").split():
        case ["GREEK", "SMALL", "LETTER", name] if "α" <= letter <= "ω":
            return name.lower()
        case ["GREEK", "CAPITAL", "LETTER", name] if "Α" <= letter <= "Ω":
            return name.title()
    return None


def _fits(text: str) -> bool:
    try:
        text.encode(stream_encoding())
    except UnicodeEncodeError:
        return False
    return True


def _spelt(letter: str) -> str:
    if name := greek_name(letter):
        return name
    simpler = unicodedata.normalize("NFKC", letter)  # a subscript becomes a digit
    return simpler if _fits(simpler) else ascii(letter)[1:-1]
