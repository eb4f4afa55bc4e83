"""Split typed or pasted mathematics into tokens, and step through them."""

import re
import unicodedata
from typing import Literal, NamedTuple, NoReturn

from ..errors import InvalidInput

MAX_LENGTH = 200_000

TYPOGRAPHY = str.maketrans(
    {
        **dict.fromkeys("−–—‐‑", "-"),
        **dict.fromkeys("×·⋅∙∗", "*"),
        **dict.fromkeys("÷⁄∕", "/"),
        **dict.fromkeys("≤⩽", "<="),
        **dict.fromkeys("≥⩾", ">="),
        **{"≠": "!=", "∞": " oo ", "∧": " and ", "∨": " or ", "¬": " not ", "→": "->"},
        **{"ℯ": " math.e ", "ⅇ": " math.e ", "\ufeff": "", "\u200b": ""},
    }
)
NUMBER = r"(?:[0-9]+(?:_[0-9]{3})*(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
MODULES = {"np": "numpy", "sym": "sympy"} | {m: m for m in ("numpy", "math", "sympy", "sp", "sb")}
TOKEN = re.compile(
    rf"#.*|(?P<number>{NUMBER})"
    rf"|(?:(?P<module>{'|'.join(MODULES)})\.)?(?P<name>[^\W\d]\w*)"
    r"|(?P<mark>\*\*|&&|\|\||:=|->|[<>=!]=|<>|\S)"
)
ROOTS = {"√": 2, "∛": 3, "∜": 4}
COMMA_OUT_OF_PLACE = "a comma is out of place; write decimals with a point"


class Token(NamedTuple):
    """A number, a name or a mark, and where it ends. ``module`` is the numpy of np.exp."""

    kind: Literal["number", "name", "mark", "end"]
    text: str
    end: int
    module: str = ""

    def __str__(self) -> str:
        return repr(self.text) if self.text else "the end"


def spelt_out(text: str) -> str:
    """Spell out typeset mathematics: signs, superscripts, fractions, italic and wide letters.

    >>> spelt_out("1½·𝑥⁻²")
    '(1+1/2)*x^(-2)'
    """
    if text.isascii():
        return text
    text = text.translate(TYPOGRAPHY)
    kinds: dict[str, str] = {}
    for character in set(text):
        tag = unicodedata.decomposition(character).partition(" ")[0]
        kinds[tag] = kinds.get(tag, "") + character
    if raised := kinds.get("<super>"):
        text = re.sub(f"[{raised}]+", _exponent, text)
    if fractions := kinds.get("<fraction>"):
        text = re.sub(rf"(?:(?<![\w.])([0-9]+) ?)?([{fractions}])", _mixed_number, text)
    for letter in kinds.get("<font>", "") + kinds.get("<wide>", ""):
        text = text.replace(letter, _compatible(letter))
    return text


def _compatible(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(TYPOGRAPHY)


def _exponent(raised: re.Match[str]) -> str:
    """Raised letters and digits multiply. They are spaced out, so as not to merge into a name."""
    parts = re.findall("[0-9]+|.", _compatible(raised[0]))
    return f"^({' '.join(parts) if any(map(str.isalpha, parts)) else ''.join(parts)})"


def _mixed_number(match: re.Match[str]) -> str:
    whole = f"{match[1]}+" if match[1] else ""
    return f"({whole}{_compatible(match[2])})"


class Cursor:
    """The tokens of a text, and the ``place`` of the next one to read."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise InvalidInput(
                f"the text has {len(text)} characters, and the limit is {MAX_LENGTH}; use SymPy"
            )
        self.text = spelt_out(text)
        self.position = 0
        self.tokens: list[Token] = []
        for match in TOKEN.finditer(self.text):
            if match["number"]:
                self.tokens.append(Token("number", match[0], match.end()))
            elif match["name"]:
                module = MODULES.get(match["module"], "")
                self.tokens.append(Token("name", match["name"], match.end(), module))
            elif match["mark"]:
                self.tokens.append(Token("mark", match[0], match.end()))
        self.end = Token("end", "", len(self.text))

    def token(self, ahead: int = 0) -> Token:
        """Return the next token, or one further on, without passing it."""
        position = self.position + ahead
        return self.tokens[position] if position < len(self.tokens) else self.end

    def peek(self, ahead: int = 0) -> str:
        """Return the text of that token; "" at the end."""
        return self.token(ahead).text

    def take(self, *marks: str) -> str:
        """Pass and return the next token if it is one of ``marks``; return "" if not."""
        text = self.peek()
        if text not in marks:
            return ""
        self.position += 1
        return text

    def expect(self, mark: str) -> None:
        """Pass the token that must come next; "" stands for the end."""
        token = self.token()
        if token.text == mark:
            self.position += 1
        elif token.text == "if":
            self.fail("write a formula by cases as piecewise(condition, value, otherwise)")
        elif token.kind in ("name", "number") or token.text in ("(", *ROOTS):
            self.fail(f"an operator is missing before {token}; write a product with *")
        elif token.text == "~":
            self.fail("write a class on its own, as in Normal(mean, sd), without X ~")
        elif token.text == ",":
            self.fail(COMMA_OUT_OF_PLACE)
        else:
            self.fail(f"expected {repr(mark) if mark else 'the end'}, not {token}")

    def after_brackets(self, ahead: int) -> int:
        """Return how far ahead the token is that follows the bracket which opens there."""
        depth = 0
        while text := self.peek(ahead):
            depth += {"(": 1, "[": 1, ")": -1, "]": -1}.get(text, 0)
            ahead += 1
            if not depth:
                break
        return ahead

    def fail(self, cause: str) -> NoReturn:
        """Refuse the text, and quote it."""
        raise InvalidInput(f"cannot read {self.excerpt()!r}: {cause}") from None

    def excerpt(self) -> str:
        """Return the text around the present place."""
        end = self.token().end
        return self.text[max(0, end - 40) : end + 20].strip()
