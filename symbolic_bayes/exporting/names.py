"""Users' text in generated code: names that are legal, and comments that stay comments."""

import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from sympy import Symbol

from .._encoding import greek_name

MAX_NAME = 50  # MATLAB allows 63 characters


def quoted(value: object) -> str:
    """Return a label or a name in quotes, on one line.

    >>> print(quoted('nhóm "A"\\n'))
    'nhóm "A"\\n'
    """
    return repr(str(value))


def _ascii(name: str) -> str:
    """Drop accents, spell Greek letters out, and join the words that are left."""
    letters = []
    for mark in unicodedata.normalize("NFKD", name).translate(str.maketrans("đĐ", "dD")):
        if not unicodedata.combining(mark):
            letters.append(greek_name(mark) or mark)
    return "_".join(re.findall("[A-Za-z0-9]+", "".join(letters)))[:MAX_NAME]


def _spellings(name: str) -> Iterator[str]:
    """Yield ever less similar names in ASCII. Mathematica bars underscores and a first capital."""
    stem = _ascii(name) or "p"
    joined = stem.replace("_", "")
    prefixed = "p" + joined[:1].upper() + joined[1:]
    yield from (stem, f"{stem}_", joined, prefixed)
    for number in itertools.count(2):
        yield from (f"{stem}{number}", f"{prefixed}{number}")


def legal_names(symbols: Iterable[Symbol], is_free: Callable[[str], bool]) -> dict[Symbol, str]:
    """Return a distinct name for each symbol: its own if that ``is_free``, and else one like it.

    >>> list(legal_names(map(Symbol, ["độ dài", "μ", "mu"]), str.isascii).values())
    ['do_dai', 'mu_', 'mu']
    """
    symbols = list(symbols)
    taken, names = {symbol.name for symbol in symbols}, {}
    for symbol in symbols:
        name = symbol.name
        if not is_free(name):
            name = next(each for each in _spellings(name) if each not in taken and is_free(each))
            taken.add(name)
        names[symbol] = name
    return names
